//! `render-md`: records in, Markdown out.
//!
//! Each of the [`sections`] takes the records of its kind and turns them into Markdown, and
//! knows nothing of where that goes. [`destination`] prints the page, or puts it in a file's marked block.

mod destination;
mod sections;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use shared::cli::{self, Outcome};
use shared::clock::Clock;

/// Turns records into a short Markdown report.
///
/// In: any records on stdin. Out: Markdown, with a section for each kind that it was given, and what was read and
/// skipped at the end.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract --agents | pattern-find | recurrence-count | render-md
  log-extract --kind task ~/projects | render-md --into active-tasks.md"
)]
struct Args {
    /// Write the report to this file, keeping any text in it that is not Thrice's; takes {date} and {week}
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Print nothing unless there is news or an error; with -o, print the report as well when there is
    #[arg(short, long)]
    quiet: bool,
    /// Show the change to the file as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let (page, summary) = sections::report(&clock)?;
    destination::deliver(&page, &args, &clock)?;
    Ok(summary.outcome())
}
