//! Job self-reviews, and the outside check of them.

use serde::{Deserialize, Serialize};

/// What a `review` event holds beyond the common fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Review {
    /// Whether it says that something went wrong.
    #[serde(default)]
    pub problem: bool,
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
