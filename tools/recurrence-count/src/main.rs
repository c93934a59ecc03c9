//! `recurrence-count`: grouped events in, one finding for each pattern out.
//!
//! Events are folded into a [`tally::Tally`] for their pattern, and runs and changes into the [`history`]. Neither
//! keeps the events, and neither depends on their order. At the end [`incident`] turns each tally's times into
//! incidents, the [`signs`] that need several days are added, and [`print`] writes the findings.

mod census;
mod history;
mod incident;
mod print;
mod remedy;
mod sample;
mod signs;
mod tally;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use shared::cli::{self, Outcome};
use shared::clock::{Clock, DaySpan};
use shared::ledger;
use shared::record::{Trouble, Window, approved_fixes};
use shared::stream::{self, Line};

use crate::census::Census;
use crate::print::Printer;

/// Counts the incidents of each pattern, and adds the signs that show across days.
///
/// In: events from pattern-find. Out: one finding for each pattern, the most pressing first; a table at a terminal.
/// Memory grows with the number of patterns, and by about 20 bytes for each event.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract ~/.openclaw | pattern-find | recurrence-count --top 10
  log-extract --agents | recurrence-count --by project --csv"
)]
struct Args {
    /// How many incidents in the window make a pattern recurring
    #[arg(long, value_name = "N", default_value_t = Window::MIN, value_parser = clap::value_parser!(u32).range(1..))]
    min: u32,
    /// How many whole days before today count, with today so far: 14d, 2w
    #[arg(long, value_name = "DAYS", default_value = "14d")]
    window: DaySpan,
    /// Count by the value of this field and not by pattern, most events first
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,
    /// Print only the first N findings
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

// Each event is a dozen short strings, and the system allocator would spend a fifth of the time on them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let window = Window { from: clock.days_ago(args.window.0), to: clock.today(), min: args.min };
    // Never dropped: freeing each of many tallies takes longer than letting the process end.
    let mut census = ManuallyDrop::new(Census::new(clock, window, args.by));
    let mut printer = Printer::new(args.csv);
    let prepare = |line: Line<'_>| Ok(line.event()?.map(Box::new));
    let mut summary = stream::read_prepared(prepare, |line, event| match event {
        Some(event) => census.add(event, line),
        None => printer.pass(line),
    })?;
    summary.window = Some(window);
    match ledger::read() {
        Ok(entries) => approved_fixes(&entries).into_iter().for_each(|fix| census.add_approved(fix)),
        // pattern-find reads the same file, and will have named it.
        Err(_) if !summary.errors.is_empty() => {}
        Err(error) => summary.fail(Trouble::new(format!("{error:#}"))),
    }
    let (count, finding) = census.findings(summary.is_complete());
    let shown = args.top.map_or(count, |top| top.min(count));
    if shown < count {
        summary.partial.get_or_insert(format!("--top kept {shown} of {count} findings"));
    }
    printer.finish(shown, finding, summary)
}
