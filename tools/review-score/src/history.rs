//! Sorts the events by job.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};
use foldhash::{HashMap, HashSet};
use shared::clock::Clock;
use shared::record::{Event, Evidence, Kind, Review, SCORES, Sign, Summary, Trouble, job_key};
use shared::stream::{BadLine, Line};
use shared::text::counted;

use crate::runs::{self, Run};
use crate::week::Week;

/// An event that has a date.
pub struct Dated {
    pub day: NaiveDate,
    pub event: Event,
}

impl Dated {
    pub fn evidence(&self) -> Evidence {
        Evidence { day: Some(self.day), ..self.event.evidence() }
    }
}

/// A job's review of itself.
pub struct SelfReview {
    pub said: Dated,
    pub review: Review,
    /// Which of the job's runs it is about.
    pub run: Option<usize>,
}

impl SelfReview {
    /// Whether `review-log` ran the job itself, so that this is the record of a run.
    pub fn is_measured(&self) -> bool {
        self.said.event.exit_code.is_some()
    }

    /// Its score, if that is one from 1 to 10.
    pub fn score(&self) -> Option<f64> {
        self.review.score.filter(|score| SCORES.contains(score))
    }
}

/// All that is known of one job, oldest first.
pub struct Job {
    pub key: String,
    pub name: String,
    pub reviews: Vec<SelfReview>,
    pub runs: Vec<Run>,
    pub failures: Vec<Dated>,
}

#[derive(Default)]
struct Events {
    reviews: Vec<Dated>,
    runs: Vec<Dated>,
    failures: Vec<Dated>,
}

/// The events so far.
pub struct History {
    week: Week,
    clock: Clock,
    by_job: BTreeMap<String, Events>,
    /// A transcript's failures may name no job, only the turn that a run shares.
    failures_by_turn: HashMap<String, Vec<Dated>>,
    seen: HashSet<String>,
    unplaced_reviews: u64,
}

impl History {
    pub fn new(week: Week, clock: Clock) -> Self {
        let (by_job, failures_by_turn, seen) = Default::default();
        Self { week, clock, by_job, failures_by_turn, seen, unplaced_reviews: 0 }
    }

    pub fn take(&mut self, kind: Kind, line: Line<'_>) -> Result<(), BadLine> {
        if !matches!(kind, Kind::Review | Kind::Run | Kind::Failure) {
            return Ok(());
        }
        let mut event: Event = line.parse()?;
        if kind == Kind::Review && event.review.is_none() {
            // Another program's review has the common fields, and perhaps a score beside them.
            let score = line.parse::<serde_json::Value>()?["score"].as_f64();
            event.review = Some(Box::new(Review { problem: event.is_problem(), score, ..Review::default() }));
        }
        let day = event.local_day(&self.clock);
        if kind == Kind::Review && (day.is_none() || event.job.is_none()) {
            self.unplaced_reviews += 1;
        }
        // An older review may hold an action that is due now. A run may start the day before its review.
        let first = if kind == Kind::Review { NaiveDate::MIN } else { self.week.previous().monday - Days::new(1) };
        let Some(day) = day.filter(|day| (first..=self.week.last).contains(day)) else { return Ok(()) };
        let is_harmless = kind == Kind::Failure && (event.routine || event.signs.contains(&Sign::Recovered));
        let is_of_no_job = event.job.is_none() && (kind != Kind::Failure || event.turn.is_none());
        if is_harmless || is_of_no_job || event.id.as_ref().is_some_and(|id| !self.seen.insert(id.clone())) {
            return Ok(());
        }
        let list = match (event.job.as_deref().map(|job| self.by_job.entry(job_key(job)).or_default()), kind) {
            (Some(events), Kind::Review) => &mut events.reviews,
            (Some(events), Kind::Run) => &mut events.runs,
            (Some(events), _) => &mut events.failures,
            (None, _) => self.failures_by_turn.entry(event.turn.clone().unwrap_or_default()).or_default(),
        };
        list.push(Dated { day, event });
        Ok(())
    }

    /// The jobs, in the order of their keys.
    pub fn into_jobs(mut self, summary: &mut Summary) -> Vec<Job> {
        if self.unplaced_reviews > 0 {
            let reviews = counted(self.unplaced_reviews, "review");
            summary.warn(Trouble::new(format!("{reviews} with no date or no job could not be scored")));
        }
        let job = |(key, mut events): (String, Events)| {
            let turns = events.runs.iter().filter_map(|run| run.event.turn.as_ref());
            events.failures.extend(turns.filter_map(|turn| self.failures_by_turn.remove(turn)).flatten());
            [&mut events.reviews, &mut events.runs, &mut events.failures].into_iter().for_each(|list| sort(list));
            let name = events.reviews.last().or(events.runs.last())?.event.job.clone()?;
            let with_review = |mut said: Dated| {
                let review = said.event.review.take().map(|review| *review).unwrap_or_default();
                SelfReview { said, review, run: None }
            };
            let mut reviews: Vec<_> = events.reviews.into_iter().map(with_review).collect();
            let runs = runs::join(events.runs, &events.failures, &mut reviews);
            Some(Job { key, name, reviews, runs, failures: events.failures })
        };
        self.by_job.into_iter().filter_map(job).collect()
    }
}

/// By time, and then by content, so that the order of the input changes nothing.
fn sort(events: &mut [Dated]) {
    events.sort_by(|a, b| {
        let when = |dated: &Dated| (dated.day, dated.event.time);
        let (x, y) = (&a.event, &b.event);
        when(a).cmp(&when(b)).then_with(|| (&x.file, x.line, &x.id, &x.text).cmp(&(&y.file, y.line, &y.id, &y.text)))
    });
}
