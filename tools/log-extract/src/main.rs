//! `log-extract`: files in, events out.
//!
//! The [`walk`] turns paths into files worth opening. Each becomes an [`input::Input`], which one of the [`readers`]
//! recognises and translates into events. A [`sink::Sink`] dates, filters and redacts those, and [`extract`] prints
//! them in a fixed order, with what the [`journal`] remembers. Readers know nothing of flags, threads or stdout.

mod extract;
mod input;
mod installed;
mod journal;
mod options;
mod ordered;
mod readers;
mod sink;
mod walk;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::record::Kind;

use crate::options::{Options, Since};

/// Reads an agent's notes, transcripts and logs, and prints what happened as events.
///
/// In: files, folders or stdin, in any supported format, also gzipped. Out: one JSON event a line, with secrets
/// redacted, and then a summary of what was read and skipped.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract --agents | pattern-find | recurrence-count | render-md
  log-extract --since 7d ~/.openclaw | jq -r 'select(.kind == \"correction\").text'"
)]
struct Args {
    /// Files and folders to read; - is stdin [default: stdin]
    paths: Vec<PathBuf>,
    /// Also read the standard folders of the installed agents
    #[arg(long)]
    agents: bool,
    /// Read everything as this format
    #[arg(long, value_parser = PossibleValuesParser::new(readers::FORMATS.map(|format| format.name)))]
    format: Option<String>,
    /// Leave out events before this: 14d, 2w, 12h or a date
    #[arg(long, value_name = "WHEN")]
    since: Option<Since>,
    /// Print only these kinds of event
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    /// Also print every other line or entry, as a note
    #[arg(long)]
    all: bool,
    /// Leave out files and folders whose name or path matches
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Your own wording for a failure
    #[arg(long = "match", value_name = "REGEX")]
    matches: Vec<String>,
    /// The date of lines that have none
    #[arg(long, value_name = "DATE")]
    day: Option<NaiveDate>,
    /// Remember events from transcripts, run histories and logs for 90 days, and print them when their source is gone
    #[arg(long)]
    journal: bool,
    /// Only show which files would be read, as what, and which are skipped and why
    #[arg(long)]
    list: bool,
}

// Each event is a dozen short strings, and the system allocator would spend a fifth of the time on them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let options = Options::new(&args, clock)?;
    let mut paths = args.paths;
    if args.agents {
        paths.extend(installed::folders()?);
    }
    if paths.is_empty() {
        ensure!(!std::io::stdin().is_terminal(), "name a file or folder, or use --agents; see --help");
        paths.push(input::STDIN.into());
    }
    let plan = walk::plan(&paths, &options);
    if args.list { extract::list(plan, &options) } else { extract::print(plan, &options, args.journal) }
}
