//! `pattern-find`: events in, the same events out, each with its pattern and the signs seen within its turn.
//!
//! No pattern is known until the last event has been read, so the [`stream`] of lines waits in a [`spool`] while the
//! [`catalog`] keeps each distinct variant: a [`shape`] of machine text or a wording of [`prose`]. Then [`grouping`]
//! joins variants in a [`partition`], strongest reason first: the ledger's [`rulings`], templates and keys, ties
//! [`across`] sources, shared terms. [`naming`] gives each group its id, and the lines go out with that and their
//! [`signs`].

mod across;
mod catalog;
mod grouping;
mod naming;
mod partition;
mod prose;
mod rulings;
mod shape;
mod signs;
mod spool;
mod stream;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use include_dir::{Dir, include_dir};
use shared::cli::{self, Outcome};
use shared::clock::Clock;

use crate::catalog::Id;

static LANGUAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");

/// Groups events that are the same mistake, and marks what went wrong within a turn or run.
///
/// In: events on stdin; {"text":"…"} alone is enough. Out: the same records in the same order, with `pattern` and,
/// where they apply, `shape`, `template`, `similar`, `signs` and `sign_details`. Large input waits in a temporary file.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract --agents | pattern-find | recurrence-count | render-md
  log-extract --all app.log | pattern-find | jq -r '.template // empty' | sort | uniq -c | sort -rn"
)]
struct Args {
    /// Record that two patterns are the same mistake; reads no input
    #[arg(long, num_args = 2, value_names = ["ID", "ID"], action = clap::ArgAction::Set, conflicts_with = "apart")]
    same: Vec<Id>,
    /// Record that two patterns, or a pattern and one of its shapes, are different mistakes; reads no input
    #[arg(long, num_args = 2, value_names = ["ID", "ID"], action = clap::ArgAction::Set)]
    apart: Vec<Id>,
}

// Each event is a dozen short strings, and the system allocator would spend a fifth of the time on them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    match (&args.same[..], &args.apart[..]) {
        (&[a, b], _) => rulings::record(a, b, true, &clock),
        (_, &[a, b]) => rulings::record(a, b, false, &clock),
        _ => stream::annotate(&clock),
    }
}
