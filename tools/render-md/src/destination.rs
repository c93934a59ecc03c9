//! Where the page goes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shared::block::Block;
use shared::clock::{self, Clock};
use shared::{file, stream};

use crate::Args;
use crate::sections::Page;

/// The path with `{date}` and `{week}` filled in for the day that the page is about.
pub fn page_path(path: &Path, page: &Page, clock: &Clock) -> PathBuf {
    clock::expand_for(path, page.day.unwrap_or(clock.today()))
}

pub fn deliver(page: &Page, args: &Args, clock: &Clock) -> Result<()> {
    if let Some(path) = &args.output {
        let change =
            file::edit(&page_path(path, page, clock), args.dry_run, |old| Block::REPORT.write(old, &page.markdown))?;
        if args.dry_run {
            return stream::print(&change.diff());
        }
    }
    // The markers keep a report that is redirected into the notes from being read back as evidence.
    let prints = if args.quiet { page.news } else { args.output.is_none() };
    if prints { stream::print(&Block::REPORT.write("", &page.markdown)?) } else { Ok(()) }
}
