//! `note-distill`: notes in, the ones worth keeping out.
//!
//! Each [`note`] is scored for its [`worth`], and those that are alike ([`likeness`]) become one insight. An insight
//! that scores high enough gets a [`topic`], and is added to that topic's file in the knowledge [`folder`].

mod folder;
mod likeness;
mod note;
mod topic;
mod worth;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use include_dir::{Dir, include_dir};
use serde_json::json;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::file::Lock;
use shared::record::{Kind, Trouble};
use shared::stream::{self, Line, Output};

use crate::folder::Folder;
use crate::note::{Insight, Note};

static WORDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");

/// Keeps the notes that are useful later, in another context.
///
/// In: events from `log-extract --all`. Out: the decisions, causes, preferences, how-tos and returning facts among
/// them, each once, with its score, its reasons and its topic.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract --all memory/ | note-distill --into knowledge/ | render-md
  log-extract --all memory/ | note-distill | jq -r 'select(.score) | [.score, .topic, .text] | @tsv'"
)]
struct Args {
    /// Add them to <topic>.md in this folder, and keep its index.md
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
    /// Keep the notes that score at least this
    #[arg(long, value_name = "N", default_value_t = 4, allow_negative_numbers = true)]
    min_score: i32,
    /// Keep at most this many of one day's notes, the best first
    #[arg(long, value_name = "N", default_value_t = 5)]
    per_day: usize,
    /// Show the changes to the folder as a diff, and write nothing
    #[arg(long, requires = "into")]
    dry_run: bool,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let (mut output, mut notes) = (Output::default(), Vec::new());
    let mut summary = stream::read(|line| {
        match line.event_kind() {
            Some(_) => notes.extend(Note::new(line.parse()?, line.json, args.min_score, &clock)),
            None if args.dry_run => {}
            None => output.pass(line)?,
        }
        Ok(())
    })?;
    let insights = note::insights(notes);
    let kept = note::best(&insights, args.min_score, args.per_day);
    let filed = match file(&kept, &args) {
        Ok((_, diff)) if args.dry_run => return stream::print(&diff).map(|()| summary.outcome()),
        Ok((filed, _)) => filed,
        Err(error) => {
            summary.fail(Trouble::new(format!("{error:#}")));
            Vec::new()
        }
    };
    for (insight, topic, is_new) in filed {
        let reasons: Vec<_> = insight.note.reasons.iter().map(|reason| reason.name()).collect();
        let record = Line { kind: Kind::Note.name(), json: &insight.note.json }.with([
            ("kind", json!(Kind::Note)),
            ("text", json!(insight.note.text)),
            ("score", json!(insight.score)),
            ("reasons", json!(reasons)),
            ("topic", json!(topic)),
            ("days", json!(Some(&insight.days).filter(|days| days.len() > 1))),
            ("action", json!(args.into.as_ref().map(|_| if is_new { "added" } else { "known" }))),
        ])?;
        output.write_json(Kind::Note.name(), &[record.as_bytes()])?;
    }
    if args.dry_run { Ok(Outcome::Failed) } else { output.finish(summary) }
}

/// An insight, its topic, and whether it is new there.
type Filed<'a> = (&'a Insight, String, bool);

/// Gives each insight its topic, adds the new ones to the folder if there is one, and says what changed.
fn file<'a>(kept: &[&'a Insight], args: &Args) -> Result<(Vec<Filed<'a>>, String)> {
    let take_lock = |path: &PathBuf| {
        let lock = || std::fs::create_dir_all(path).map_err(Into::into).and_then(|()| Lock::folder(path));
        lock().with_context(|| path.display().to_string())
    };
    let _lock = args.into.as_ref().filter(|_| !args.dry_run).map(take_lock).transpose()?;
    let folder = args.into.as_deref().map(Folder::open).transpose()?.unwrap_or_default();
    let topics = topic::assign(kept, &folder.topics());
    let place = |(insight, topic): (&&'a Insight, String)| match folder.topic_of(insight) {
        Some(known) => (*insight, known.to_owned(), false),
        None => (*insight, topic, true),
    };
    let filed: Vec<_> = kept.iter().zip(topics).map(place).collect();
    let changes = if args.into.is_some() { folder.add(&filed, args.dry_run)? } else { Vec::new() };
    Ok((filed, changes.iter().filter(|_| args.dry_run).map(|change| change.diff()).collect()))
}
