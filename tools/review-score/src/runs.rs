//! Joins one job's runs to their failures and their reviews.

use chrono::{NaiveDate, TimeDelta};
use foldhash::HashMap;
use shared::record::{Event, Evidence, Kind, Origin, Source, Status};

use crate::history::{Dated, SelfReview};

/// How far apart a scheduler and a log may put one moment.
const SKEW_SEC: i64 = 60;
/// How long after its run a review may be written.
const REVIEW_WITHIN_SEC: i64 = 3600;

/// One run, however many sources tell of it.
pub struct Run {
    pub day: NaiveDate,
    /// Its start and end, in epoch seconds.
    span: Option<(i64, i64)>,
    /// The event of the most trusted source. `None` for a failure that no run covers, which is not counted as a run.
    pub event: Option<Event>,
    /// What shows that it failed.
    pub failure: Option<Evidence>,
}

impl Run {
    pub fn is_scheduled(&self) -> bool {
        self.event.as_ref().is_some_and(|event| event.source == Some(Source::Cron))
    }

    /// A log's run is `ok` only if it ended well or recovered. A scheduler's `ok` is just what it was told.
    fn has_recovered(&self) -> bool {
        self.event.as_ref().is_some_and(|event| event.source == Some(Source::Log) && event.status == Some(Status::Ok))
    }

    fn distance(&self, time: i64) -> Option<i64> {
        self.span.map(|(start, end)| (start - time).max(time - end).max(0))
    }
}

/// The runs, oldest first, with each review pointed at its own.
pub fn join(events: Vec<Dated>, failures: &[Dated], reviews: &mut [SelfReview]) -> Vec<Run> {
    let measured = reviews.iter().filter(|review| review.is_measured()).map(measured_run);
    let ran = events.into_iter().chain(measured).filter(|run| run.event.status != Some(Status::Skipped));
    let mut runs: Vec<Run> =
        ran.map(|Dated { day, event }| Run { day, span: span(&event), event: Some(event), failure: None }).collect();
    runs.sort_by_key(|run| run.span);
    add_failures(&mut runs, failures);
    let runs = merged(runs);
    // One review a run: where a log shows only failures, the next run's review must not answer for them.
    let mut closest: HashMap<usize, (i64, usize)> = HashMap::default();
    for (index, review) in reviews.iter_mut().enumerate() {
        let found = review.said.event.time.and_then(|time| nearest(&runs, time.timestamp(), REVIEW_WITHIN_SEC));
        if review.is_measured() {
            // The job may have reviewed the same run from within, and that review is the one to calibrate.
            review.run = found.map(|(_, run)| run);
        } else if let Some((distance, run)) = found {
            let best = closest.entry(run).or_insert((distance, index));
            *best = (*best).min((distance, index));
        }
    }
    closest.into_iter().for_each(|(run, (_, review))| reviews[review].run = Some(run));
    runs
}

/// The run that ended with this review.
fn measured_run(review: &SelfReview) -> Dated {
    let said = &review.said.event;
    let duration_ms = review.review.duration_sec.map(|seconds| (seconds * 1000.0) as u64);
    let length = TimeDelta::try_seconds((duration_ms.unwrap_or(0) / 1000) as i64);
    let event = Event {
        time: said.time.zip(length).and_then(|(end, length)| end.checked_sub_signed(length)),
        duration_ms,
        source: Some(Source::Review),
        status: Some(if said.exit_code == Some(0) { Status::Ok } else { Status::Error }),
        file: said.file.clone(),
        line: said.line,
        ..Event::new(Kind::Run, &said.text)
    };
    Dated { day: review.said.day, event }
}

fn span(event: &Event) -> Option<(i64, i64)> {
    let start = event.time?.timestamp();
    Some((start, start + (event.duration_ms.unwrap_or(0) / 1000) as i64))
}

fn add_failures(runs: &mut Vec<Run>, failures: &[Dated]) {
    let turns = runs.iter().enumerate().filter_map(|(index, run)| Some((run.event.as_ref()?.turn.clone()?, index)));
    let by_turn: HashMap<String, usize> = turns.collect();
    let mut uncovered = Vec::new();
    // What a person noted about a job is not its log.
    let is_logged = |event: &Event| {
        event.origin == Some(Origin::Tool)
            || !matches!(event.source, Some(Source::Notes | Source::Corrections | Source::Memory))
    };
    for failure in failures.iter().filter(|failure| is_logged(&failure.event)) {
        let by_time = || Some(nearest(runs, failure.event.time?.timestamp(), SKEW_SEC)?.1);
        match failure.event.turn.as_ref().and_then(|turn| by_turn.get(turn).copied()).or_else(by_time) {
            Some(run) if runs[run].has_recovered() => {}
            Some(run) => drop(runs[run].failure.get_or_insert_with(|| failure.evidence())),
            None => uncovered.push(Run {
                day: failure.day,
                span: span(&failure.event),
                event: None,
                failure: Some(failure.evidence()),
            }),
        }
    }
    for run in runs.iter_mut().filter(|run| run.failure.is_none()) {
        let failed = run.event.as_ref().filter(|event| event.status == Some(Status::Error));
        run.failure = failed.map(|event| Evidence { day: Some(run.day), ..event.evidence() });
    }
    runs.extend(uncovered);
    runs.sort_by_key(|run| run.span);
}

/// A scheduler's history and a log tell of the same run. Two runs in one file, or two that `review-log` measured, are
/// always two.
fn merged(runs: Vec<Run>) -> Vec<Run> {
    let mut kept: Vec<Run> = Vec::with_capacity(runs.len());
    for run in runs {
        let is_same = |last: &&mut Run| {
            let overlaps = run.span.and_then(|(start, _)| last.distance(start)).is_some_and(|gap| gap <= SKEW_SEC);
            let events = last.event.as_ref().zip(run.event.as_ref());
            overlaps
                && events
                    .is_some_and(|(a, b)| a.source != b.source || a.file != b.file && a.source != Some(Source::Review))
        };
        match kept.last_mut().filter(is_same) {
            Some(last) => {
                last.span = last.span.zip(run.span).map(|((start, end), (_, other))| (start, end.max(other)));
                if run.is_scheduled() {
                    last.event = run.event;
                }
                last.failure = last.failure.take().or(run.failure);
            }
            None => kept.push(run),
        }
    }
    kept
}

/// The distance to, and the index of, the run that is nearest to `time` and ended at most `reach` seconds before it.
fn nearest(runs: &[Run], time: i64, reach: i64) -> Option<(i64, usize)> {
    let next = runs.partition_point(|run| run.span.is_none_or(|(start, _)| start <= time));
    let within = |index: usize, reach| Some((runs.get(index)?.distance(time).filter(|gap| *gap <= reach)?, index));
    next.checked_sub(1).and_then(|index| within(index, reach)).into_iter().chain(within(next, SKEW_SEC)).min()
}
