//! Where the page goes.

use anyhow::Result;
use shared::block::Block;
use shared::clock::Clock;
use shared::{file, stream};

use crate::Args;
use crate::sections::Page;

pub fn deliver(page: &Page, args: &Args, clock: &Clock) -> Result<()> {
    if let Some(path) = &args.output {
        let change = file::edit(&clock.expand(path), args.dry_run, |old| Block::REPORT.write(old, &page.markdown))?;
        if args.dry_run {
            return stream::print(&change.diff());
        }
    }
    // The markers keep a report that is redirected into the notes from being read back as evidence.
    let prints = if args.quiet { page.news } else { args.output.is_none() };
    if prints { stream::print(&Block::REPORT.write("", &page.markdown)?) } else { Ok(()) }
}
