//! Counts a week, for one job or for all.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use shared::record::{Basis, Change, Event, Evidence, Figures, GOOD_SCORE, Leniency, Miscalibration, Review, Usage};
use shared::record::{Status, percentage, rounded};

use crate::history::{Job, SelfReview};
use crate::runs::Run;
use crate::targets::Target;
use crate::week::Week;

/// One job's week.
pub struct JobWeek<'a> {
    job: &'a Job,
    pub reviews: Vec<&'a SelfReview>,
    runs: Vec<&'a Run>,
    pub target: Option<Target>,
}

/// What a job's runs used, from one source.
struct Values {
    values: Vec<f64>,
    basis: Basis,
    target: Option<f64>,
}

impl<'a> JobWeek<'a> {
    pub fn new(job: &'a Job, week: Week, target: Option<Target>) -> Self {
        let reviews = job.reviews.iter().filter(|review| week.has(review.said.day)).collect();
        let runs = job.runs.iter().filter(|run| week.has(run.day) && run.event.is_some()).collect();
        Self { job, reviews, runs, target }
    }

    pub fn is_empty(&self) -> bool {
        self.reviews.is_empty() && self.runs.is_empty()
    }

    /// The reviews that were kinder than their run.
    pub fn miscalibrations(&self) -> impl Iterator<Item = Miscalibration> {
        let is_pleased =
            |review: &&&SelfReview| !review.review.problem || review.score().is_some_and(|score| score >= GOOD_SCORE);
        self.reviews.iter().filter(is_pleased).filter_map(|review| {
            let seen = (review.said.event.status == Some(Status::Error)).then(|| review.said.evidence());
            let failure = review.run.and_then(|run| self.job.runs[run].failure.clone()).or(seen)?;
            let (score, problem) = (review.score(), review.review.problem);
            Some(Miscalibration { score, problem, review: review.said.evidence(), failure })
        })
    }

    /// What the last failed run shows, or else the last review that ended in an error.
    pub fn last_failure(&self) -> Option<Evidence> {
        let admitted = || self.reviews.iter().rfind(|review| review.said.event.status == Some(Status::Error));
        self.runs.iter().rev().find_map(|run| run.failure.clone()).or_else(|| Some(admitted()?.said.evidence()))
    }

    /// The reviews whose score is not from 1 to 10.
    pub fn out_of_range(&self) -> impl Iterator<Item = Evidence> {
        self.reviews.iter().filter(|review| review.score().is_none()).filter_map(|review| {
            Some(Evidence { text: format!("score {}", review.review.score?), ..review.said.evidence() })
        })
    }

    /// Counted day by day, since a run history may cover less of the week than the reviews do.
    fn reviewed_runs(&self) -> u64 {
        let mut days: BTreeMap<NaiveDate, (u64, u64)> = BTreeMap::new();
        self.runs.iter().for_each(|run| days.entry(run.day).or_default().0 += 1);
        for review in &self.job.reviews {
            let day = review.run.map_or(review.said.day, |run| self.job.runs[run].day);
            days.entry(day).and_modify(|(_, reviews)| *reviews += 1);
        }
        days.into_values().map(|(runs, reviews)| runs.min(reviews)).sum()
    }

    fn durations(&self) -> Option<Values> {
        let of_run = |run: &Event| run.duration_ms.filter(|ms| *ms > 0).map(|ms| ms as f64 / 1000.0);
        let target = self.target.as_ref().and_then(|target| target.duration_sec);
        self.best(of_run, |review| (review.duration_sec, review.basis.duration_sec), target)
    }

    fn tokens(&self) -> Option<Values> {
        let of_review = |review: &Review| (review.tokens_out.map(|count| count as f64), review.basis.tokens_out);
        let target = self.target.as_ref().and_then(|target| target.tokens);
        self.best(|run| run.tokens_out.map(|count| count as f64), of_review, target)
    }

    /// The values of the most trusted source that has any. Measured and supplied ones are never mixed in one job.
    fn best(
        &self,
        of_run: impl Fn(&Event) -> Option<f64>,
        of_review: impl Fn(&Review) -> (Option<f64>, Option<Basis>),
        target: Option<f64>,
    ) -> Option<Values> {
        let runs = |scheduled| {
            let runs = self.runs.iter().filter(|run| run.is_scheduled() == scheduled);
            (runs.filter_map(|run| of_run(run.event.as_ref()?)).collect::<Vec<_>>(), Basis::Measured)
        };
        let reviews = |wanted| {
            let figures = self.reviews.iter().map(|review| of_review(&review.review));
            let values =
                figures.filter(|(_, basis)| basis.unwrap_or(Basis::Supplied) == wanted).flat_map(|(value, _)| value);
            // Callers pass 0 for what they do not know.
            (values.filter(|value| *value > 0.0 || wanted == Basis::Measured).collect(), wanted)
        };
        let sources = [runs(true), reviews(Basis::Measured), runs(false), reviews(Basis::Supplied)];
        let (values, basis) = sources.into_iter().find(|(values, _)| !values.is_empty())?;
        Some(Values { values, basis, target })
    }
}

/// The figures of these jobs together.
pub fn of(jobs: &[JobWeek<'_>]) -> Figures {
    let reviews = || jobs.iter().flat_map(|job| &job.reviews);
    let count = |test: fn(&Review) -> bool| reviews().filter(|review| test(&review.review)).count() as u64;
    let runs = || jobs.iter().flat_map(|job| &job.runs);
    let run_count = Some(runs().count() as u64).filter(|count| *count > 0);
    let scores: Vec<f64> = reviews().filter_map(|review| review.score()).collect();
    Figures {
        reviews: count(|_| true),
        runs: run_count,
        failed_runs: run_count.map(|_| runs().filter(|run| run.failure.is_some()).count() as u64),
        recording_rate: run_count.and_then(|runs| percentage(jobs.iter().map(JobWeek::reviewed_runs).sum(), runs)),
        problems: count(|review| review.problem),
        mean_score: mean(&scores),
        unusable_scores: count(|review| review.score.is_some()) - scores.len() as u64,
        leniency_admitted: count(|review| review.too_easy == Leniency::Admitted),
        leniency_default: count(|review| review.too_easy == Leniency::Default),
        miscalibrated: jobs.iter().flat_map(JobWeek::miscalibrations).count() as u64,
        duration_sec: usage(&jobs.iter().filter_map(JobWeek::durations).collect::<Vec<_>>()),
        tokens: usage(&jobs.iter().filter_map(JobWeek::tokens).collect::<Vec<_>>()),
    }
}

/// The figures of one job, which alone has a target to meet.
pub fn of_one(job: &JobWeek<'_>) -> Figures {
    let mut figures = of(std::slice::from_ref(job));
    let Some(target) = &job.target else { return figures };
    for (usage, target) in [(&mut figures.duration_sec, target.duration_sec), (&mut figures.tokens, target.tokens)] {
        *usage = usage.map(|usage| Usage { target, met: target.map(|target| usage.mean <= target), ..usage });
    }
    figures
}

fn usage(jobs: &[Values]) -> Option<Usage> {
    let all: Vec<f64> = jobs.iter().flat_map(|job| &job.values).copied().collect();
    let over =
        |job: &Values| job.target.map(|target| job.values.iter().filter(|value| **value > target).count() as u64);
    Some(Usage {
        mean: mean(&all)?,
        basis: if jobs.iter().all(|job| job.basis == Basis::Measured) { Basis::Measured } else { Basis::Supplied },
        count: all.len() as u64,
        target: None,
        over: jobs.iter().filter_map(over).reduce(|a, b| a + b),
        met: None,
    })
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| rounded(values.iter().sum::<f64>() / values.len() as f64))
}

/// How `now` differs from `before`. Counts are not compared, since a week may not be over.
pub fn change(now: &Figures, before: &Figures) -> Change {
    let less = |now: Option<f64>, before: Option<f64>| Some(rounded(now? - before?));
    let like_for_like = |now: Option<Usage>, before: Option<Usage>| {
        now.zip(before).filter(|(now, before)| now.basis == before.basis).map(|(a, b)| rounded(a.mean - b.mean))
    };
    Change {
        mean_score: less(now.mean_score, before.mean_score),
        recording_rate: less(now.recording_rate, before.recording_rate),
        duration_sec: like_for_like(now.duration_sec, before.duration_sec),
        tokens: like_for_like(now.tokens, before.tokens),
    }
}
