//! Follows up what a job said that it would do.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use shared::record::{ActionState, Event, NextAction};
use shared::terms;
use shared::timeline::{self, Since};

use crate::card::Scoring;
use crate::history::{Job, SelfReview};

/// The most actions followed for a job, from earlier weeks and again from this one. Each is compared with every
/// problem, and a job that words its action anew on each run has thousands.
const MAX_ACTIONS: usize = 20;

/// A problem in one wording.
struct Problem<'a> {
    pattern: Option<&'a str>,
    terms: HashSet<String>,
}

impl<'a> Problem<'a> {
    fn of(event: &'a Event) -> Self {
        Self { pattern: event.pattern.as_deref(), terms: terms::of(&event.text).into_iter().collect() }
    }

    /// Both are one job's, so half their terms in common is enough.
    fn is_same(&self, other: &Self) -> bool {
        let common = self.terms.intersection(&other.terms).count();
        let all = self.terms.len() + other.terms.len() - common;
        (self.pattern.is_some() && self.pattern == other.pattern) || (common > 0 && 2 * common >= all)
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
        let wording = (dated.event.text.as_str(), dated.event.pattern.as_deref());
        problems.entry(wording).or_insert_with(|| (Problem::of(&dated.event), BTreeSet::new())).1.insert(dated.day);
    }
    let last_seen = job.reviews.iter().map(|review| review.said.day).chain(job.runs.iter().map(|run| run.day)).max();

    let follow = |review: &SelfReview| {
        let (event, day, deadline) = (&review.said.event, review.said.day, review.review.deadline);
        let text = event.fix.clone().unwrap_or_default();
        let mut action =
            NextAction { text, problem: String::new(), day, deadline, state: ActionState::Open, returned: Vec::new() };
        if review.review.problem {
            action.problem.clone_from(&event.text);
            let problem = Problem::of(event);
            let again = problems.iter().filter(|((text, _), (other, _))| *text == event.text || problem.is_same(other));
            if let Since::Returned(days) =
                timeline::since(day, again.flat_map(|(_, (_, days))| days).copied(), week.last)
            {
                action.returned = days;
            }
            action.state = state(&action, last_seen > Some(day), scoring);
        }
        action
    };
    followed.into_iter().map(follow).collect()
}

fn state(action: &NextAction, has_run_since: bool, scoring: &Scoring<'_>) -> ActionState {
    let is_past_due = |day: NaiveDate| action.deadline.is_some_and(|due| due < day);
    match action.returned.last() {
        Some(last) if is_past_due(*last) => ActionState::Overdue,
        Some(_) => ActionState::Returned,
        None if !scoring.is_complete => ActionState::Open,
        None if has_run_since => ActionState::Held,
        None if is_past_due(scoring.week.last) => ActionState::Overdue,
        None => ActionState::Open,
    }
}
