//! `promote`: findings in, lessons into the memory file, and the findings out with what was done.
//!
//! The [`past`] is what the ledger says. A [`book::Book`] joins that to the [`sheet`] of entries now in the file, and
//! keeps both within the [`memory`] file's limits. The nightly [`review`], or a person's [`command`], changes the book,
//! and [`store`] writes the file and the ledger. [`prune`] does the like for a corrections file.

mod book;
mod command;
mod entry;
mod memory;
mod news;
mod past;
mod prune;
mod review;
mod sheet;
mod store;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use foldhash::HashSet;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::ledger;
use shared::record::{Finding, Frequency, Summary, Trouble};
use shared::stream::{self, Line, Output};

use crate::command::Command;
use crate::memory::Memory;
use crate::store::Store;

/// Past this many findings, those that can have no effect on a file are passed on at once, to bound memory.
const HELD: usize = 1000;

/// Writes recurring findings into an agent's memory file as short lessons, and tells whether they hold.
///
/// In: findings from recurrence-count. Out: the same, with `action` and `reason`, and one more for each lesson that had
/// no incident. Only its own marked block in the file ever changes.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract ~/.openclaw | pattern-find | recurrence-count | promote --memory ~/.openclaw/workspace/AGENTS.md | render-md
  log-extract --agents | pattern-find | recurrence-count | promote --memory ~/.claude/rules/thrice.md --dry-run | render-md"
)]
struct Args {
    /// The file that the agent loads; --adopt, --dismiss and --undo default to the one used last
    #[arg(long, value_name = "FILE", required_unless_present_any = ["command", "prune"])]
    memory: Option<PathBuf>,
    /// The most characters that the block may take
    #[arg(long, value_name = "CHARS", default_value_t = 4000)]
    budget: usize,
    /// The most characters that the agent loads from the file [default: by the file's name and place]
    #[arg(long, value_name = "CHARS")]
    limit: Option<usize>,
    /// Show the changes as a diff on stderr, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Make a finding a lesson now, with your own rule if you give one
    #[arg(long, num_args = 1..=2, value_names = ["ID", "FIX"], group = "command")]
    adopt: Option<Vec<String>>,
    /// Never report or promote this pattern again, and take out its lesson
    #[arg(long, value_name = "ID", group = "command")]
    dismiss: Option<String>,
    /// Undo the latest write to the --memory or --prune file; repeat it to go further back
    #[arg(long, group = "command")]
    undo: bool,
    /// Move one-off corrections older than 30 days from this file to an archive beside it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["adopt", "dismiss"])]
    prune: Option<PathBuf>,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let command = Command::from_args(&args);
    let mut output = Output::default();
    if let Some(command) = &command
        && !(command.needs_findings()? && stream::has_input()?)
    {
        let said = command.run(&args, &[], &mut Store::open(clock, args.dry_run)?)?;
        output.write_json("decision", &[said.to_string().as_bytes()])?;
        return output.close().map(|()| Outcome::Success);
    }
    let (mut findings, mut summary) = read(&args, &mut output)?;
    if let Err(error) = decide(&args, command.as_ref(), &mut findings, &mut summary, clock) {
        summary.fail(Trouble::new(format!("{error:#}")));
    }
    for finding in &mut findings {
        if finding.action.is_none() {
            review::pass_over(finding, Some(review::threshold(&summary)));
        }
        output.write(finding)?;
    }
    output.finish(summary)
}

/// The findings that may matter to a file. All other records are passed on.
fn read(args: &Args, output: &mut Output) -> Result<(Vec<Finding>, Summary)> {
    // A damaged ledger is reported when it is read again, under the lock.
    let known: HashSet<String> = past::named_ids(&ledger::read().unwrap_or_default());
    let (mut findings, mut uncounted) = (Vec::new(), false);
    let parse = |line: Line<'_>| (line.kind == "finding").then(|| line.parse::<Box<Finding>>()).transpose();
    let mut summary = stream::read_prepared(parse, |line, parsed| {
        let Some(finding) = parsed else {
            uncounted |= line.event_kind().is_some();
            return output.pass(line);
        };
        (finding.action, finding.reason, finding.lesson_since, finding.news) = (None, None, None, false);
        let may_matter = findings.len() < HELD
            || (finding.status == Frequency::Recurring && review::rule_of(finding).is_some())
            || (args.prune.is_some() && prune::is_one_off(finding))
            || finding.ids().any(|id| known.contains(id));
        if may_matter {
            findings.push(std::mem::take(&mut **finding));
            return Ok(());
        }
        review::pass_over(finding, None);
        output.write(&**finding)
    })?;
    if uncounted && findings.is_empty() {
        summary.fail(Trouble::new("got events, not findings; put pattern-find | recurrence-count before promote"));
    }
    Ok((findings, summary))
}

fn decide(
    args: &Args,
    command: Option<&Command>,
    findings: &mut Vec<Finding>,
    summary: &mut Summary,
    clock: Clock,
) -> Result<()> {
    let mut store = Store::open(clock, args.dry_run)?;
    if args.dry_run {
        summary.notice(Trouble::new("This was a dry run: nothing was written."));
    }
    if let Some(command) = command {
        let said = command.run(args, findings, &mut store)?;
        summary.notice(Trouble::new(said["text"].as_str().unwrap_or_default()));
    }
    // Pruning goes first, since it relies on line numbers.
    let pruned = args.prune.as_ref().map(|path| prune::run(path, findings, summary, &mut store));
    if let Some(path) = &args.memory {
        let memory = Memory::new(path, args)?;
        summary.memory = Some(path.display().to_string());
        let (reviewed, notices) =
            store.change(&memory, |book, past| Ok(review::run(book, past, findings.clone(), summary)))?;
        *findings = reviewed;
        notices.into_iter().for_each(|notice| summary.notice(Trouble::new(notice)));
        news::mark(findings, &memory, args.dry_run)?;
    }
    if let Some(path) = args.memory.as_ref().or(args.prune.as_ref()) {
        news::mark_leaks(&mut summary.leaks, &memory::key(path)?, args.dry_run)?;
    }
    pruned.transpose().map(drop)
}
