//! `render-md`: records in, Markdown out.
//!
//! Each of the [`sections`] takes the records of its kind and turns them into Markdown, and
//! knows nothing of where that goes. [`destination`] prints the page, or puts it in a file's marked block. With `--into`,
//! tasks and conversations go [`into`] blocks of their own, which are merged with what the file already holds.

mod destination;
mod into;
mod sections;
mod todo;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::stream;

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
    /// Keep a marked block in this file up to date: the task list for tasks, the day's conversations for turns, else
    /// the report; takes {date} and {week}
    #[arg(long, value_name = "PATH", conflicts_with = "output")]
    into: Option<PathBuf>,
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
    let mut arrivals = into::Arrivals::default();
    let (page, summary) =
        sections::report(&clock, |line| if args.into.is_some() { arrivals.watch(line) } else { Ok(()) })?;
    match &args.into {
        Some(path) => {
            let changes = arrivals.write(path, &page, &summary, args.dry_run, &clock)?;
            changes.iter().filter(|_| args.dry_run).try_for_each(|change| stream::print(&change.diff()))?;
        }
        None => destination::deliver(&page, &summary, &args, &clock)?,
    }
    Ok(summary.outcome())
}
