//! `review-score`: review and run events in, scorecards out.
//!
//! The [`history`] sorts events by job, and joins each job's [`runs`] to their failures and reviews. For one [`week`],
//! [`figures`] counts them against the [`targets`], [`actions`] follows up what the jobs said they would do, and
//! [`card`] puts both on scorecards, which [`table`] can flatten. Nothing here writes a file.

mod actions;
mod card;
mod figures;
mod history;
mod runs;
mod table;
mod targets;
mod week;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::ledger::{self, Decision};
use shared::record::{Audit, Summary, Trouble};
use shared::stream::{self, Output};

use crate::card::Scoring;
use crate::history::History;
use crate::targets::Targets;
use crate::week::Week;

/// Scores a week of job self-reviews against each job's targets, and against what its logs show.
///
/// In: events on stdin, of which it uses reviews, runs and failures. Out: a scorecard for the week and one for each
/// job. It holds the reviews, and two weeks of runs, in memory.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract ~/openclaw | review-score --targets targets-by-cron.yaml | render-md -o 'memory/weekly-review/{week}.md'
  log-extract ~/openclaw | review-score --week last --csv > last-week.csv"
)]
struct Args {
    /// YAML with each job's duration_sec and tokens, and a _default
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// The ISO week to score: 2026-W06, a date in it, or last [default: this week]
    #[arg(long)]
    week: Option<String>,
    /// Print a table, a row for each job and one for all
    #[arg(long)]
    csv: bool,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let asked = Week::named(args.week.as_deref(), clock.today())
        .and_then(|week| Ok((week, args.targets.as_deref().map(Targets::read).transpose()?)));
    let (week, targets) = match asked {
        // The next stage can then name the cause, and not just an empty pipe.
        Err(error) if !args.csv => {
            let mut summary = Summary::default();
            summary.fail(Trouble::new(format!("{error:#}")));
            return Output::default().finish(summary);
        }
        asked => asked?,
    };
    let (mut history, mut output) = (History::new(week, clock), Output::default());
    let mut summary = stream::read(|line| match line.event_kind() {
        Some(kind) => Ok(history.take(kind, line)?),
        None if args.csv || line.kind == "scorecard" => Ok(()),
        None => output.pass(line),
    })?;
    let audits = audits(&mut summary);
    let jobs = history.into_jobs(&mut summary);
    let since = summary.filters.since;
    if let Some(since) = since.filter(|since| *since > week.monday) {
        summary.warn(Trouble::new(format!("--since left out the days of {} before {since}", week.name())));
    }
    let scoring = Scoring {
        week,
        before: Some(week.previous()).filter(|before| since.is_none_or(|since| since <= before.monday)),
        targets: targets.as_ref(),
        is_complete: summary.is_complete(),
    };
    let cards = scoring.cards(&jobs, audits);
    if args.csv {
        shared::csv::print(table::rows(&cards))?;
        return Ok(summary.outcome());
    }
    cards.iter().try_for_each(|card| output.write(card))?;
    output.finish(summary)
}

/// The outside verdicts, oldest first. A damaged ledger is an error, but the week is still scored.
fn audits(summary: &mut Summary) -> Vec<Audit> {
    let entries = ledger::read().unwrap_or_else(|error| {
        summary.fail(Trouble::new(format!("{error:#}")));
        Vec::new()
    });
    let audit = |decision| if let Decision::Audit(audit) = decision { Some(audit) } else { None };
    entries.into_iter().filter_map(|entry| audit(entry.decision)).collect()
}
