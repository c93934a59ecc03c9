//! What the ledger keeps about lessons, and about writes that can be undone.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Author, Members, is_default};
use crate::clock::Time;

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
    /// The entry as it stands in the block.
    pub entry: String,
    /// Whether a person changed the entry, after which Thrice does not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edited: bool,
    /// Where it is.
    pub state: LessonState,
    /// When it got its present rule or state.
    pub since: Time,
    /// The day of the last incident known by then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_incident: Option<NaiveDate>,
    /// The days on which the mistake returned after that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relapses: Vec<NaiveDate>,
    /// Rules that it had before, which are not taken up again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_fixes: Vec<String>,
}

/// Where a lesson is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LessonState {
    /// In the block.
    Active,
    /// Taken out by a person.
    Deleted,
    /// Moved to the archive to make room.
    Archived,
}

/// What one run of `promote` changed in one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Write {
    /// The file's real path.
    pub file: String,
    /// The ids of the lessons that it put into the block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<String>,
    /// The lessons that it changed or took out, as they were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<Lesson>,
    /// If it made the block: the file's length in bytes before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made_block_at: Option<usize>,
    /// The pattern that it dismissed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dismissed: Option<String>,
    /// The corrections that it moved to the archive: each one's mark there, and the line where it began.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pruned: Vec<(String, usize)>,
    /// After pruning: a hash of the file, which tells whether those lines still mean the same places.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<String>,
}
