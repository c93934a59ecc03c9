//! Makes the scorecards.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use shared::clock::week_of;
use shared::record::{Audit, Criteria, Figures, Sample, Scorecard, Verification};
use shared::text::counted;

use crate::actions;
use crate::figures::{self, JobWeek};
use crate::history::Job;
use crate::runs::Run;
use crate::targets::Targets;
use crate::week::Week;

/// How many calibration cases a scorecard cites.
const CITED: usize = 10;
const SAMPLES: usize = 5;
/// How many weeks the verification rate looks back, so that one missed audit does not fail it for ever.
const VERIFIED_WEEKS: usize = 4;

/// What a week is judged by.
pub struct Scoring<'a> {
    pub week: Week,
    /// The week to compare with, if all of it was read.
    pub before: Option<Week>,
    pub targets: Option<&'a Targets>,
    /// Whether anything may be concluded from absence.
    pub is_complete: bool,
}

impl Scoring<'_> {
    /// The overall scorecard, and then the jobs'.
    pub fn cards(&self, jobs: &[Job], audits: Vec<Audit>) -> Vec<Scorecard> {
        let jobs: Vec<&Job> = jobs.iter().filter(|job| self.is_job(job)).collect();
        let weeks = |week| jobs.iter().map(|job| self.job_week(job, week)).collect::<Vec<_>>();
        let (now, before) = (weeks(self.week), self.before.map(weeks).unwrap_or_default());

        let mut cards = vec![self.card(None, &now, figures::of(&now), &figures::of(&before))];
        for (index, (job, week)) in jobs.iter().zip(&now).enumerate() {
            let actions = actions::of(job, self);
            if week.is_empty() && actions.is_empty() && before.get(index).is_none_or(JobWeek::is_empty) {
                continue;
            }
            if !week.is_empty() && !self.lists(job) {
                cards[0].unmatched.push(job.name.clone());
            }
            let earlier = before.get(index).map(figures::of_one).unwrap_or_default();
            cards.push(Scorecard {
                target: week.target.as_ref().map(|target| target.name.clone()),
                samples: samples(week),
                actions,
                last_failure: week.last_failure(),
                out_of_range: week.out_of_range().collect(),
                ..self.card(Some(&job.name), &now[index..=index], figures::of_one(week), &earlier)
            });
        }
        let (overall, verification) = (&mut cards[0], self.verification(&jobs, &audits));
        overall.criteria = Some(Criteria::of(&overall.figures, &verification));
        overall.verification = Some(verification);
        if let Some(audit) = audits.into_iter().rfind(|audit| audit.week == overall.week) {
            overall.set_audit(audit);
        }
        cards
    }

    /// Every tagged program in a log has runs, and a daemon is not a job that failed to review itself.
    fn is_job(&self, job: &Job) -> bool {
        !job.reviews.is_empty() || self.lists(job) || job.runs.iter().any(Run::is_scheduled)
    }

    fn lists(&self, job: &Job) -> bool {
        self.targets.is_some_and(|targets| targets.lists(&job.key))
    }

    fn job_week<'a>(&self, job: &'a Job, week: Week) -> JobWeek<'a> {
        JobWeek::new(job, week, self.targets.and_then(|targets| targets.of(&job.key)))
    }

    fn card(&self, job: Option<&str>, weeks: &[JobWeek<'_>], figures: Figures, before: &Figures) -> Scorecard {
        let mut text =
            format!("{}, {}: {}", job.unwrap_or("all jobs"), self.week.name(), counted(figures.reviews, "review"));
        text.extend(figures.runs.map(|runs| format!(", {}", counted(runs, "run"))));
        text.extend(figures.mean_score.map(|score| format!(", mean score {score}")));
        if figures.miscalibrated > 0 {
            text += &format!(", {} kinder than the logs", figures.miscalibrated);
        }
        Scorecard {
            text,
            week: self.week.name(),
            from: self.week.monday,
            to: self.week.last,
            job: job.map(str::to_owned),
            change: figures::change(&figures, before),
            figures,
            calibration: weeks.iter().flat_map(JobWeek::miscalibrations).take(CITED).collect(),
            ..Scorecard::default()
        }
    }

    fn verification(&self, jobs: &[&Job], audits: &[Audit]) -> Verification {
        let first = (1..VERIFIED_WEEKS).fold(self.week, |week, _| week.previous()).monday;
        let mut weeks: BTreeMap<String, (u64, bool)> = BTreeMap::new();
        for review in jobs.iter().flat_map(|job| &job.reviews).filter(|review| review.said.day >= first) {
            let (reviews, verified) = weeks.entry(week_of(review.said.day)).or_default();
            *reviews += 1;
            *verified |= review.review.verified;
        }
        let mut verification = Verification::default();
        for (week, (reviews, verified)) in weeks {
            if verified || audits.iter().any(|audit| audit.week == week && audit.covers(reviews)) {
                verification.verified.push(week);
            } else if week != self.week.name() || self.week.has_reached_sunday() {
                verification.unverified.push(week);
            }
        }
        verification
    }
}

/// Problems first, and then what was said most often.
fn samples(week: &JobWeek<'_>) -> Vec<Sample> {
    let mut counts = BTreeMap::new();
    for review in &week.reviews {
        let event = &review.said.event;
        let said = (&event.text, &event.cause, &event.fix, review.score().map(f64::to_bits));
        *counts.entry((!review.review.problem, said)).or_insert(0) += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|((is_fine, _), count)| (*is_fine, Reverse(*count)));
    counts.truncate(SAMPLES);
    let sample = |((_, (text, cause, fix, score)), count): ((_, (&String, &Option<_>, &Option<_>, Option<_>)), _)| {
        Sample { text: text.clone(), cause: cause.clone(), fix: fix.clone(), score: score.map(f64::from_bits), count }
    };
    counts.into_iter().map(sample).collect()
}
