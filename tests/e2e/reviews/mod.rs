//! Job self-reviews: writing them, reading them, scoring a week, and its page.

mod logging;
mod page;
mod reading;
mod scoring;
mod wrapping;

use serde_json::{Value, json};
use thrice_tests::{Home, Run, jsonl};

const SCORE: &str = "log-extract openclaw | review-score";

/// Has `review-log` record a review at a UTC time such as `2026-03-09T07:00`.
fn log(home: &Home, time: &str, arguments: &str) {
    home.run(&format!("review-log --now {time}:00Z {arguments}")).ok();
}

/// A run in a scheduler's history.
fn run_at(time: &str, job: &str, status: &str) -> Value {
    json!({"kind": "run", "text": format!("{job} {status}"), "time": format!("{time}:00Z"), "source": "cron", "job": job,
           "status": status, "turn": time, "duration_ms": 20_000, "tokens_out": 900})
}

/// Scores the reviews in `~/openclaw` together with other events.
fn score_with(home: &Home, events: impl IntoIterator<Item = Value>, flags: &str) -> Run {
    home.pipe(jsonl(events), &format!("(cat; log-extract openclaw) | review-score {flags}")).ok()
}

/// A job's scorecard, or the overall one for `""`.
#[track_caller]
fn card(run: &Run, job: &str) -> Value {
    let found = run.of("scorecard").into_iter().find(|card| card["job"].as_str().unwrap_or_default() == job);
    found.unwrap_or_else(|| panic!("no scorecard for {job:?} in:\n{}", run.stdout))
}
