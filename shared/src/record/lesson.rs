//! What the ledger keeps about lessons.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Author, Members};

/// A lesson in one memory file, whole, as it stood after a decision.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Lesson {
    /// The memory file's real path.
    pub memory: String,
    /// Its pattern.
    pub members: Members,
    /// The pattern's text.
    pub text: String,
    /// The rule.
    pub fix: String,
    /// Who wrote the rule.
    pub fix_by: Author,
    /// The day on which this rule was written.
    pub since: NaiveDate,
    /// The entry as it stands in the block.
    pub entry: String,
    /// Where it is.
    pub state: LessonState,
}

/// Where a lesson is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LessonState {
    /// In the block.
    Active,
}

/// A change to a person's file.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Write {
    /// The file's real path.
    pub file: String,
}
