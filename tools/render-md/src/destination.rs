//! Where the page goes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shared::block::Block;
use shared::clock::{self, Clock};
use shared::file::{self, Change};
use shared::record::Summary;
use shared::stream;

use crate::Args;
use crate::sections::Page;

const BLOCK: Block = Block("report");

/// The path with `{date}` and `{week}` filled in for the day that the page is about.
pub fn page_path(path: &Path, page: &Page, clock: &Clock) -> PathBuf {
    clock::expand_for(path, page.day.unwrap_or(clock.today()))
}

/// Puts the page in the file's block. A run that failed and read nothing does not replace a report that is there.
pub fn write_report(path: &Path, page: &Page, summary: &Summary, dry_run: bool) -> Result<Change> {
    let has_died = !summary.errors.is_empty() && summary.read.total() == 0;
    file::edit(path, dry_run, |old| {
        if has_died && BLOCK.read(old)?.is_some() { Ok(old.to_owned()) } else { BLOCK.write(old, &page.markdown) }
    })
}

pub fn deliver(page: &Page, summary: &Summary, args: &Args, clock: &Clock) -> Result<()> {
    if let Some(path) = &args.output {
        let change = write_report(&page_path(path, page, clock), page, summary, args.dry_run)?;
        if args.dry_run {
            return stream::print(&change.diff());
        }
    }
    // The markers keep a report that is redirected into the notes from being read back as evidence.
    let prints = if args.quiet { page.news } else { args.output.is_none() };
    if prints { stream::print(&BLOCK.write("", &page.markdown)?) } else { Ok(()) }
}
