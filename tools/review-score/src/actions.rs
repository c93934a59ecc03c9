//! Follows up what a job said that it would do.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use shared::record::{ActionState, Event, NextAction, Status};
use shared::terms::{self, Class};
use shared::timeline::{self, Since};

use crate::card::Scoring;
use crate::history::{Job, SelfReview};

/// The most actions followed for a job, from earlier weeks and again from this one. Each is compared with every
/// problem, and a job that words its action anew on each run has thousands.
const MAX_ACTIONS: usize = 20;

/// A problem in one wording.
struct Problem<'a> {
    event: &'a Event,
    terms: HashSet<String>,
    /// Those of its terms that are a reason for failing, such as a status code.
    reasons: HashSet<String>,
    why: HashSet<String>,
    action: HashSet<String>,
}

impl<'a> Problem<'a> {
    fn of(event: &'a Event) -> Self {
        let terms = terms::classified(&event.text);
        let set = |text: &Option<String>| text.iter().flat_map(|text| terms::of(text)).collect();
        Self {
            event,
            reasons: terms.iter().filter(|term| term.class == Class::Cause).map(|term| term.text.clone()).collect(),
            terms: terms.into_iter().map(|term| term.text).collect(),
            why: set(&event.cause),
            action: set(&event.fix),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        let (a, b) = (self.event, other.event);
        // HTTP 401 is not 429, however alike the rest is.
        let conflict = !self.reasons.is_subset(&other.reasons) && !other.reasons.is_subset(&self.reasons);
        // A job that rewords its problem gives itself away by explaining and answering it as before.
        let is_explained_alike = self.why.len() > 1 && self.why == other.why;
        let is_answered_alike = !self.action.is_empty()
            && self.action == other.action
            && (overlap(&self.why, &other.why)
                || self.action.len() > 1 && (self.why.is_empty() || other.why.is_empty()));
        a.text == b.text
            || a.pattern.is_some() && a.pattern == b.pattern
            || !conflict && (overlap(&self.terms, &other.terms) || is_explained_alike || is_answered_alike)
    }
}

/// Both are one job's, so half their terms in common is enough.
fn overlap(a: &HashSet<String>, b: &HashSet<String>) -> bool {
    let common = a.intersection(b).count();
    common > 0 && 2 * common >= a.len() + b.len() - common
}

/// The last days on which a job ran at all, and ran without failing.
struct LastRuns {
    any: Option<NaiveDate>,
    good: Option<NaiveDate>,
}

impl LastRuns {
    fn of(job: &Job) -> Self {
        let reviewed = job.reviews.iter().filter(|review| review.said.event.status != Some(Status::Skipped));
        let reviewed = reviewed.map(|review| {
            let has_failed = review.run.is_some_and(|run| job.runs[run].failure.is_some());
            (review.said.day, !has_failed && review.said.event.status != Some(Status::Error))
        });
        let all = reviewed.chain(job.runs.iter().map(|run| (run.day, run.failure.is_none())));
        Self {
            any: all.clone().map(|(day, _)| day).max(),
            good: all.filter(|(_, is_good)| *is_good).map(|(day, _)| day).max(),
        }
    }
}

/// The actions that were set last week or this week, or that fall due from this week on, oldest first.
pub fn of(job: &Job, scoring: &Scoring<'_>) -> Vec<NextAction> {
    let week = scoring.week;
    let is_current = |review: &&SelfReview| {
        review.said.day >= week.previous().monday || review.review.deadline.is_some_and(|due| due >= week.monday)
    };
    // Saying it again does not move its deadline.
    let mut said = HashSet::default();
    let is_new =
        |review: &&SelfReview| review.said.event.fix.as_ref().is_some_and(|fix| said.insert(fix.to_lowercase()));
    let (earlier, new): (Vec<_>, Vec<_>) =
        job.reviews.iter().filter(is_current).filter(is_new).partition(|review| review.said.day < week.monday);
    let followed: Vec<_> =
        [earlier, new].iter().flat_map(|all| all.rchunks(MAX_ACTIONS).next()).flatten().copied().collect();
    let Some(first) = followed.first() else { return Vec::new() };

    let admitted = job.reviews.iter().filter(|review| review.review.problem).map(|review| &review.said);
    let mut problems: HashMap<_, (Problem<'_>, BTreeSet<NaiveDate>)> = HashMap::default();
    for dated in admitted.chain(&job.failures).filter(|dated| dated.day > first.said.day) {
        let wording = (&dated.event.text, &dated.event.pattern, &dated.event.cause, &dated.event.fix);
        problems.entry(wording).or_insert_with(|| (Problem::of(&dated.event), BTreeSet::new())).1.insert(dated.day);
    }
    let last_runs = LastRuns::of(job);

    let follow = |review: &SelfReview| {
        let (event, day, deadline) = (&review.said.event, review.said.day, review.review.deadline);
        let text = event.fix.clone().unwrap_or_default();
        let mut action = NextAction {
            text,
            problem: String::new(),
            day,
            deadline,
            state: ActionState::Open,
            returned: Vec::new(),
            returned_as: None,
        };
        if review.review.problem {
            action.problem.clone_from(&event.text);
            let problem = Problem::of(event);
            let again: Vec<_> = problems.values().filter(|(other, _)| problem.is_same(other)).collect();
            if let Since::Returned(days) =
                timeline::since(day, again.iter().flat_map(|(_, days)| days).copied(), week.last)
            {
                action.returned = days;
                let latest = again.iter().map(|(other, days)| (days.last(), &other.event.text)).max();
                action.returned_as = latest.map(|(_, text)| text.clone()).filter(|text| *text != event.text);
            }
            action.state = state(&action, &last_runs, scoring);
        }
        action
    };
    followed.into_iter().map(follow).collect()
}

fn state(action: &NextAction, last_runs: &LastRuns, scoring: &Scoring<'_>) -> ActionState {
    let is_past_due = |day: NaiveDate| action.deadline.is_some_and(|due| due < day);
    match action.returned.last() {
        Some(last) if is_past_due(*last) => ActionState::Overdue,
        Some(_) => ActionState::Returned,
        None if !scoring.is_complete => ActionState::Open,
        None if last_runs.good > Some(action.day) => ActionState::Held,
        None if last_runs.any <= Some(action.day) && is_past_due(scoring.week.last) => ActionState::Overdue,
        None => ActionState::Open,
    }
}
