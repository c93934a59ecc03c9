//! `review-log`: a job's self-review in, a YAML file and its record out.
//!
//! The [`answers`] come from the command line, by position or by name. With a command after `--`, [`job`] runs it and
//! measures what a job would otherwise estimate. [`store`] gives the review a file of its own, never an existing one.

mod answers;
mod job;
mod store;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use chrono::TimeDelta;
use clap::Parser;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::file;
use shared::stream::Output;

use crate::answers::Answers;

/// Records a scheduled job's review of itself.
///
/// In: the job's name and its answers, by position or by flag, or a command to run and measure. Out: a new file,
/// memory/self-review/DATE/NAME_HHMMSS.yaml, and its record on stdout. With a command, the output and exit status are
/// the command's own.
#[derive(Debug, Parser)]
#[command(
    version,
    override_usage = "\
review-log [OPTIONS] NAME [SCORE TOKENS_IN TOKENS_OUT STATUS WHAT_WENT_WRONG WHY NEXT_ACTION]
       review-log [OPTIONS] NAME -- COMMAND...",
    after_help = "\
Examples:
  review-log briefing 6 900 1100 ok 'Missed the rain' 'Read only the temperature' 'Check rain first' | jq .file
  review-log nightly-backup -- du -sh ~/openclaw | tee -a backup.log"
)]
struct Args {
    #[command(flatten)]
    answers: Answers,
    /// The workspace, under which memory/self-review is [default: ~/openclaw]
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// Run this, and record its duration, status and error line
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let mut draft = args.answers.draft(&clock, !args.command.is_empty())?;
    let workspace = file::at_home(&args.dir.unwrap_or_else(|| "~/openclaw".into())).context("give --dir");
    let Some((program, arguments)) = args.command.split_first() else {
        let mut output = Output::default();
        output.write(&store::keep(draft, &workspace?, clock.now(), &clock)?)?;
        output.close()?;
        return Ok(Outcome::Success);
    };
    let ending = job::run(program, arguments)?;
    draft.measured(&ending);
    let finished = clock.local(clock.now() + TimeDelta::seconds(ending.duration.as_secs() as i64));
    if let Err(error) = workspace.and_then(|workspace| store::keep(draft, &workspace, finished, &clock)) {
        cli::say(format_args!("the review was not recorded: {error:#}"));
    }
    Ok(ending.pass_on())
}
