//! Scorecards: one week of self-reviews, judged per job and overall.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Audit, Basis, Evidence, GOOD_SCORE, Record, is_default};

/// One job's week or, without `job`, the week of all jobs.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(tag = "kind", rename = "scorecard")]
pub struct Scorecard {
    /// The figures, in one sentence.
    pub text: String,
    /// The ISO week, as `2026-W06`.
    pub week: String,
    /// Its Monday.
    pub from: NaiveDate,
    /// Its Sunday, or today if that is earlier.
    pub to: NaiveDate,
    /// The job. The overall scorecard has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// What was counted.
    #[serde(flatten)]
    pub figures: Figures,
    /// The key in the targets file by which the job is judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// This week's means and rates less those of the week before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub change: Change,
    /// The first few reviews that were kinder than their run's log. `miscalibrated` counts them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calibration: Vec<Miscalibration>,
    /// For a job: the week's last failed run, or else its last review with an `error` status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_failure: Option<Evidence>,
    /// For a job: the reviews whose score is not from 1 to 10.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub out_of_range: Vec<Evidence>,
    /// For a job: a few of the different things that its reviews said, problems first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Sample>,
    /// For a job: the next actions of last week and of this one, and what came of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<NextAction>,
    /// Overall: the four criteria.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub criteria: Option<Criteria>,
    /// Overall: which recent weeks were checked from outside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
    /// Overall: the jobs that have no entry of their own in the targets file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    /// Overall: the outside verdict on this week. Set it with [`Scorecard::set_audit`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
}

impl Scorecard {
    /// Adds the outside verdict and, if that covers the week, counts it as verified, once however often it is called.
    pub fn set_audit(&mut self, audit: Audit) {
        if !self.audit.insert(audit).covers(self.figures.reviews) {
            return;
        }
        let verification = self.verification.get_or_insert_default();
        verification.unverified.retain(|week| *week != self.week);
        if !verification.verified.contains(&self.week) {
            verification.verified.push(self.week.clone());
        }
        self.criteria = Some(Criteria::of(&self.figures, verification));
    }
}

impl Record for Scorecard {
    fn kind(&self) -> &str {
        "scorecard"
    }
}

/// A week's counts and means. What could not be measured is left out.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Figures {
    /// Self-reviews.
    pub reviews: u64,
    /// Runs in the run history or the logs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    /// Those of them that show a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_runs: Option<u64>,
    /// The percentage of those runs that have a review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording_rate: Option<f64>,
    /// Reviews that say that something went wrong.
    pub problems: u64,
    /// The mean of the scores from 1 to 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_score: Option<f64>,
    /// Scores outside that range.
    #[serde(skip_serializing_if = "is_default")]
    pub unusable_scores: u64,
    /// Reviews that said that they were too easy.
    pub leniency_admitted: u64,
    /// Reviews whose leniency flag was only the logger's default.
    pub leniency_default: u64,
    /// Reviews that were kinder than their run's log.
    pub miscalibrated: u64,
    /// Seconds a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_sec: Option<Usage>,
    /// Output tokens a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Usage>,
}

/// What runs used, against their target.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Usage {
    /// The mean.
    pub mean: f64,
    /// `measured` only if every value in the mean was.
    pub basis: Basis,
    /// How many values that is.
    pub count: u64,
    /// For a job: its target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
    /// How many of the values were above their job's target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over: Option<u64>,
    /// For a job: whether the mean is within the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub met: Option<bool>,
}

/// The difference from the week before, where both weeks have the figure on the same basis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Change {
    /// Of the mean score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_score: Option<f64>,
    /// Of the recording rate, in percentage points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording_rate: Option<f64>,
    /// Of the mean duration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_sec: Option<f64>,
    /// Of the mean tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<f64>,
}

/// A review that scored itself well, or reported nothing wrong, for a run whose log shows a failure.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Miscalibration {
    /// The score that it gave itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// Whether it named a problem.
    pub problem: bool,
    /// The review.
    pub review: Evidence,
    /// The failure.
    pub failure: Evidence,
}

/// Something that a job's reviews said.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Sample {
    /// What went wrong, or that nothing did.
    pub text: String,
    /// Why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The next action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The score that went with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// How many reviews said just this.
    pub count: u64,
}

/// What a job said that it would do about a problem.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct NextAction {
    /// The action.
    pub text: String,
    /// The problem; empty if the review named none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub problem: String,
    /// When it was first set.
    pub day: NaiveDate,
    /// When it is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<NaiveDate>,
    /// What came of it.
    pub state: ActionState,
    /// The later days on which the problem came back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub returned: Vec<NaiveDate>,
    /// How it was last worded then, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned_as: Option<String>,
}

/// What came of a next action, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionState {
    /// Its deadline passed, and the problem was still there or the job has not been seen since.
    Overdue,
    /// The problem came back.
    Returned,
    /// It is too early to say, not everything was read, or there is no problem to look for.
    Open,
    /// The job has run successfully since, without the problem.
    Held,
}

/// The recent weeks that have reviews, by whether anyone but the jobs checked them.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Verification {
    /// Weeks with an audit, or with a review that names its reviewer.
    pub verified: Vec<String>,
    /// The others. A week is not among them before its Sunday.
    pub unverified: Vec<String>,
}

/// The four criteria of a healthy review habit.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Criteria {
    /// Over 50% of runs have a review.
    pub recording_rate: Criterion,
    /// The mean score is 7.0 or more.
    pub mean_score: Criterion,
    /// All recent weeks were checked from outside.
    pub verification_rate: Criterion,
    /// Over 20% of reviews admit leniency. Unknown if every flag was the default.
    pub leniency_rate: Criterion,
}

impl Criteria {
    /// Judges a week.
    pub fn of(figures: &Figures, verification: &Verification) -> Self {
        let verified = verification.verified.len() as u64;
        let weeks = verified + verification.unverified.len() as u64;
        let answered = figures.leniency_default < figures.reviews;
        let leniency = percentage(figures.leniency_admitted, figures.reviews).filter(|_| answered);
        Self {
            recording_rate: Criterion::new(figures.recording_rate, 50.0, f64::gt),
            mean_score: Criterion::new(figures.mean_score, GOOD_SCORE, f64::ge),
            verification_rate: Criterion::new(percentage(verified, weeks), 100.0, f64::ge),
            leniency_rate: Criterion::new(leniency, 20.0, f64::gt),
        }
    }
}

/// A figure against its goal.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Criterion {
    /// The figure, if it could be measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The goal.
    pub goal: f64,
    /// How they compare.
    pub result: Attainment,
}

impl Criterion {
    fn new(value: Option<f64>, goal: f64, meets: fn(&f64, &f64) -> bool) -> Self {
        let judge = |value| if meets(&value, &goal) { Attainment::Met } else { Attainment::Missed };
        Self { value, goal, result: value.map_or(Attainment::Unknown, judge) }
    }
}

/// Whether a goal was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attainment {
    /// It was.
    Met,
    /// It was not.
    Missed,
    /// It could not be measured.
    Unknown,
}

/// `part` as a percentage of `whole`, if there is any.
pub fn percentage(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| rounded(100.0 * part as f64 / whole as f64))
}

/// A figure to two decimal places, as scorecards hold it.
pub fn rounded(figure: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (figure * 100.0).round() / 100.0 + 0.0
}
