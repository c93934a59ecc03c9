//! The scheduler's history. One record shape serves `cron/runs/*.jsonl` and both tables that replaced it.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use shared::clock::Time;
use shared::record::{Event, Kind, Origin, Source, Status};
use shared::{cause, id, text};

use crate::input::Input;
use crate::readers::agents::json::{self, Text};
use crate::readers::agents::judge;
use crate::readers::agents::transcript::Understanding;
use crate::readers::agents::turn::brief;
use crate::sink::Sink;

const SUMMARY_LIMIT: usize = 300;

/// A finished run.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run<'a> {
    #[serde(borrow)]
    pub job_id: Option<Cow<'a, str>>,
    pub status: Option<Status>,
    pub run_at_ms: Option<i64>,
    /// The end.
    pub ts: Option<i64>,
    pub duration_ms: Option<u64>,
    error: Option<Text<'a>>,
    summary: Option<Text<'a>>,
    session_id: Option<Text<'a>>,
    delivery_error: Option<Text<'a>>,
    usage: Option<Usage>,
}

/// `total_tokens` is left alone: in some releases it is the size of the last prompt.
#[derive(Default, Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_read_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

struct KnownJob {
    name: String,
    is_own: bool,
    /// Its summary is only its own text again, which may well be "check whether the backup failed".
    is_reminder: bool,
}

/// Whether a job runs Thrice, by its name or by what it is told to do. Its reports quote the failures of earlier days.
pub fn is_own_job(name: &str, payload: &str) -> bool {
    name.to_lowercase().starts_with("thrice")
        || ["log-extract", "recurrence-count"].iter().any(|tool| payload.contains(tool))
}

/// The `turn` that a run shares with its transcript. The day is part of it since some jobs keep one session for good.
pub fn link(session: &str, start: Option<Time>) -> u64 {
    id::hash(["run", session, &start.map(|time| time.to_utc().date_naive().to_string()).unwrap_or_default()])
}

/// Turns runs into events.
#[derive(Default)]
pub struct History {
    jobs: HashMap<String, KnownJob>,
    links: HashSet<u64>,
    pub understanding: Understanding,
}

impl History {
    /// Takes a job from the job store. `definition` is JSON that holds its payload.
    pub fn learn(&mut self, id: &str, name: &str, definition: &str) {
        let (is_own, is_reminder) = (is_own_job(name, definition), definition.contains(r#""systemEvent""#));
        self.jobs.insert(id.to_owned(), KnownJob { name: name.to_owned(), is_own, is_reminder });
    }

    /// Notes an entry that is no run.
    pub fn skip(&mut self, line: u64, cause: impl std::fmt::Display, sink: &mut Sink<'_>) {
        self.understanding = self.understanding.max(Understanding::Lost);
        sink.warn(Some(line), format_args!("skipped: {cause}"));
    }

    /// `label` names the job if it has been deleted since. `at` has the place where the run is written.
    pub fn add(&mut self, run: &Run<'_>, label: Option<&str>, at: Event, sink: &mut Sink<'_>) {
        let ended = run.ts.map(|end| end.saturating_sub_unsigned(run.duration_ms.unwrap_or(0)));
        let (Some(job_id), Some(status), Some(start)) = (&run.job_id, run.status, run.run_at_ms.or(ended)) else {
            return self.skip(at.line.unwrap_or_default(), "a run needs a jobId, a status and a time", sink);
        };
        self.understanding = Understanding::Understood;
        let job = self.jobs.get(&**job_id);
        let name = job.map(|job| job.name.as_str()).filter(|name| !name.is_empty()).or(label).unwrap_or(job_id);
        let (summary, error) = (json::text(run.summary), json::text(run.error));
        let is_report = ["Thrice report", "Thrice weekly review", "<!-- thrice:report"]
            .iter()
            .any(|title| summary.trim_start_matches(['#', ' ']).starts_with(title));
        if is_report || job.map_or_else(|| is_own_job(name, ""), |job| job.is_own) {
            return;
        }
        let time = json::from_millis(start);
        let id = |what: &str| id::hash([what, job_id, &start.to_string()]);
        let joined = run.session_id.map(|session| link(&session.get(), time)).filter(|link| self.links.insert(*link));
        let turn = Some(id::event(joined.unwrap_or_else(|| id("turn"))));
        let common = Event {
            time,
            turn,
            job: Some(name.to_owned()),
            source: Some(Source::Cron),
            origin: Some(Origin::Tool),
            ..at
        };
        let said = if status == Status::Ok { [&*summary, &error, name] } else { [&*error, &summary, name] };
        let usage = run.usage.as_ref();
        let inputs =
            usage.into_iter().flat_map(|used| [used.input_tokens, used.cache_read_tokens, used.cache_write_tokens]);
        let event = Event {
            kind: Kind::Run,
            text: brief(said.into_iter().find(|text| !text.trim().is_empty()).unwrap_or_default(), SUMMARY_LIMIT),
            status: Some(status),
            duration_ms: run.duration_ms,
            tokens_in: inputs.flatten().reduce(u64::saturating_add),
            tokens_out: usage.and_then(|used| used.output_tokens),
            ..common.clone()
        };
        sink.emit(id("run"), event);
        let exit_code = json::number_after(&error, "exited with code ");
        let output = cause::without_colour(&summary);
        let failure = match status {
            Status::Error if exit_code.is_some() || error.is_empty() => Some(judge::command_cause(&output, exit_code)),
            Status::Error => Some(judge::provider_cause(&error)),
            Status::Ok if run.delivery_error.is_some() => Some(judge::provider_cause(&json::text(run.delivery_error))),
            Status::Ok if job.is_some_and(|job| job.is_reminder) => None,
            Status::Ok => judge::reported_failure(&output, sink.options).map(str::to_owned),
            Status::Skipped | Status::Unknown => None,
        };
        if let Some(text) = failure {
            sink.emit(id("failure"), Event { kind: Kind::Failure, text, exit_code, ..common });
        }
    }
}

/// Reads `cron/runs/<job>.jsonl`.
pub fn read(input: Input, sink: &mut Sink<'_>) -> Result<()> {
    let mut history = History::default();
    if let Err(error) = learn_jobs(&input.path, &mut history) {
        sink.warn(None, format_args!("its job is named by its id: {error:#}"));
    }
    let (mut lines, mut cut_line) = (input.lines(), None);
    while let Some((number, line)) = lines.next_line()? {
        sink.count_lines(1);
        if let Some(cut) = cut_line.take() {
            history.skip(cut, "the entry is cut short", sink);
        }
        match line.as_deref().map(|line| (line.trim().is_empty(), serde_json::from_str::<Run<'_>>(line))) {
            Ok((true, _)) => {}
            Ok((_, Ok(run))) => history.add(&run, None, Event { line: Some(number), ..Event::default() }, sink),
            Ok((_, Err(error))) if error.is_eof() => cut_line = Some(number),
            Ok((_, Err(error))) => history.skip(number, error, sink),
            Err(long) => history.skip(number, long, sink),
        }
    }
    history.understanding.insist()
}

fn learn_jobs(runs: &Path, history: &mut History) -> Result<()> {
    #[derive(Deserialize)]
    struct Store<'a> {
        #[serde(borrow)]
        jobs: Vec<Job<'a>>,
    }
    #[derive(Deserialize)]
    struct Job<'a> {
        #[serde(borrow)]
        id: Option<Text<'a>>,
        name: Option<Text<'a>>,
        payload: Option<Text<'a>>,
    }
    let stores = ["../jobs.json", "../jobs.json.migrated"].map(|name| runs.with_file_name(name));
    if let Some(path) = stores.iter().find(|path| path.is_file()) {
        let content = text::read_file(path)?;
        let store: Store<'_> = serde_json::from_str(&content).context("jobs.json")?;
        for job in store.jobs {
            history.learn(&json::text(job.id), &json::text(job.name), job.payload.map_or("", Text::raw));
        }
    }
    Ok(())
}
