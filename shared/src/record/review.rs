//! Job self-reviews, and the outside check of them.

mod file;
mod wording;

use std::ops::RangeInclusive;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

pub use self::file::{Remarks, ReviewFile};
pub use self::wording::{figure_in, job_key, says_nothing, status_named};
use super::is_default;

/// The scores that a job may give itself.
pub const SCORES: RangeInclusive<f64> = 1.0..=10.0;
/// The score from which a job thinks well of itself, and which its mean should reach.
pub const GOOD_SCORE: f64 = 7.0;

/// What a `review` event holds beyond the common fields. It has no free text, so nothing here needs redacting.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Review {
    /// Whether it says that something went wrong.
    pub problem: bool,
    /// The score as written, which in an old file may be outside [`SCORES`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// How long the job took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_sec: Option<f64>,
    /// Input tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_in: Option<u64>,
    /// Output tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_out: Option<u64>,
    /// Where each of those numbers came from.
    #[serde(skip_serializing_if = "is_default")]
    pub basis: Bases,
    /// When the next action is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<NaiveDate>,
    /// Its answer to "am I being too easy?".
    pub too_easy: Leniency,
    /// Whether the file names someone who checked it.
    #[serde(skip_serializing_if = "is_default")]
    pub verified: bool,
}

/// Where a number came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// A program timed or counted it.
    Measured,
    /// The job said so.
    #[serde(other)]
    Supplied,
}

impl Basis {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        if self == Self::Measured { "measured" } else { "supplied" }
    }
}

/// The [`Basis`] of each number that a review has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Bases {
    /// Of the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Basis>,
    /// Of the duration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_sec: Option<Basis>,
    /// Of the input tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_in: Option<Basis>,
    /// Of the output tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_out: Option<Basis>,
}

/// A job's answer to "am I being too easy on myself?".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Leniency {
    /// It said yes.
    Admitted,
    /// It said no.
    Denied,
    /// It did not say: the flag is the logger's constant.
    #[default]
    #[serde(other)]
    Default,
}

/// A separate model's verdict on one week's self-reviews.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Audit {
    /// The ISO week, as `2026-W06`.
    pub week: String,
    /// Whether the reviews were fair.
    pub verdict: Fairness,
    /// The reasons.
    pub text: String,
    /// The jobs that it found too easy on themselves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<String>,
    /// The model or command that gave it.
    pub model: String,
    /// The last day that it saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<NaiveDate>,
    /// How many reviews the week had by then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviews: Option<u64>,
}

impl Audit {
    /// Whether it vouches for a week that now has this many reviews: it saw most of them.
    pub fn covers(&self, reviews: u64) -> bool {
        self.reviews.is_none_or(|seen| seen > reviews / 2)
    }
}

/// Whether self-reviews match what happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fairness {
    /// They do.
    Fair,
    /// They are too kind.
    Lenient,
    /// They are too hard.
    Harsh,
}
