//! `task-due`: a heartbeat checklist and its state in, the tasks that are due out.
//!
//! The [`checklist`] gives tasks, each with a [`cadence`] in words that becomes a [`schedule`]. [`keys`] ties them to
//! the [`state`] file, which knows when each was last done, and a [`verdict`] puts the two together.

mod cadence;
mod checklist;
mod keys;
mod schedule;
mod state;
mod verdict;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use include_dir::{Dir, include_dir};
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::stream::{self, Output};
use shared::{redact, text};

use crate::checklist::{Checklist, Task};
use crate::schedule::Hours;
use crate::state::Last;
use crate::verdict::Judge;

static WORDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
const STATE_NAME: &str = "heartbeat-state.json";
/// Every due task carries the guidance, so a long one would multiply.
const GUIDANCE_LIMIT: usize = 2000;

/// Prints the heartbeat tasks that are due.
///
/// In: a Markdown checklist whose tasks name their cadence, and the JSON file that says when each was last done. Out:
/// one JSON record for each due task, from top to bottom. Exits 1 when none is due.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  task-due HEARTBEAT.md --active-hours 08:00-22:00 | jq -r '.key + \": \" + .why'
  task-due HEARTBEAT.md --done 'Inbox sweep' && task-due HEARTBEAT.md --all | render-md"
)]
struct Args {
    /// The checklist; - is stdin [default: stdin]
    checklist: Option<PathBuf>,
    /// When each task was last done [default: memory/heartbeat-state.json beside the checklist]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Also print the tasks that are not due, with when each is next
    #[arg(long, conflicts_with = "done")]
    all: bool,
    /// Nothing is due outside these local hours, such as 08:00-22:00
    #[arg(long, value_name = "FROM-TO", value_parser = cadence::hours)]
    active_hours: Option<Hours>,
    /// Record that this task was done now, and print nothing; may be repeated
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    done: Vec<String>,
    /// Show the change to the state file as a diff, and write nothing
    #[arg(long, requires = "done")]
    dry_run: bool,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let path = args.checklist.as_deref().filter(|path| *path != "-");
    let name = path.map_or("stdin".into(), Path::to_string_lossy);
    let state_path = args.state.clone().unwrap_or_else(|| default_state(path));
    // Within a `while read` loop, stdin is the loop's and not a checklist.
    if args.checklist.is_none() && !args.done.is_empty() {
        return record(&args.done, &state_path, args.dry_run, &clock);
    }
    let Checklist { tasks, guidance } = checklist::parse(&read(path)?, &clock).with_context(|| name.to_string())?;
    let state = state::read(&state_path, &clock)?;
    let keys = keys::assign(&tasks, &state.keys().map(String::as_str).collect::<Vec<_>>());
    if !args.done.is_empty() {
        let key = |given: &String| key_for(given, &tasks, &keys).or(state.contains_key(given).then(|| given.clone()));
        let unknown = |given| anyhow!("{name} has no task with the key {given:?}; --all lists the keys");
        let done =
            args.done.iter().map(|given| key(given).ok_or_else(|| unknown(given))).collect::<Result<Vec<_>>>()?;
        return record(&done, &state_path, args.dry_run, &clock);
    }
    let guidance = redact::excerpt(&guidance.join("\n"), GUIDANCE_LIMIT);
    let judge = Judge { file: &name, guidance: &guidance, active: args.active_hours, clock: &clock };
    let (mut output, mut outcome) = (Output::default(), Outcome::No);
    for (task, key) in tasks.iter().zip(&keys) {
        if let Some(cadence) =
            task.cadence.as_ref().filter(|cadence| cadence.schedule.is_none() && io::stderr().is_terminal())
        {
            cli::say(format_args!("{name}:{}: the cadence {:?} is not understood", task.line, cadence.text));
        }
        let verdict = judge.verdict(task, key, state.get(key).unwrap_or(&Last::Never));
        if verdict.due {
            outcome = Outcome::Success;
        }
        if verdict.due || args.all {
            output.write(&verdict)?;
        }
    }
    output.close()?;
    Ok(outcome)
}

fn read(path: Option<&Path>) -> Result<String> {
    let Some(path) = path else {
        ensure!(!io::stdin().is_terminal(), "name a checklist, or give one on stdin; see --help");
        let document = text::read_all(text::decoded(io::stdin().lock())).context("stdin")?;
        // "Nothing is due" must not be the answer when the command before this one died.
        ensure!(!document.is_empty(), "no checklist on stdin (the stage before wrote nothing)");
        return Ok(document);
    };
    text::read_file(path)
}

/// Where OpenClaw's agents keep it, unless there is one right beside the checklist.
fn default_state(checklist: Option<&Path>) -> PathBuf {
    let folder = checklist.and_then(Path::parent).unwrap_or(Path::new(""));
    let (usual, beside) = (folder.join("memory").join(STATE_NAME), folder.join(STATE_NAME));
    if !usual.exists() && beside.exists() { beside } else { usual }
}

/// The key of the task that has this key or title, however it is spelt.
fn key_for(given: &str, tasks: &[Task], keys: &[String]) -> Option<String> {
    let folded = state::folded(given);
    let mut alike = tasks
        .iter()
        .zip(keys)
        .filter(|(task, key)| [&task.title, key].iter().any(|name| state::folded(name) == folded));
    let only_one_alike = || alike.next().filter(|_| alike.next().is_none()).map(|(_, key)| key);
    keys.iter().find(|key| *key == given).or_else(only_one_alike).cloned()
}

fn record(keys: &[String], path: &Path, dry_run: bool, clock: &Clock) -> Result<Outcome> {
    ensure!(keys.iter().all(|key| !key.trim().is_empty()), "--done needs a task's key, and was given an empty one");
    let change = state::record(path, keys, dry_run, clock)?;
    if dry_run {
        stream::print(&change.diff())?;
    }
    Ok(Outcome::Success)
}
