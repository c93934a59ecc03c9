//! Proposed changes, and a person's verdicts on them.

use serde::{Deserialize, Serialize};

use super::Members;

/// A change that waits for a person.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Proposal {
    /// Its id.
    pub id: String,
    /// What to do.
    pub text: String,
    /// The pattern that it would fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<Members>,
}

/// A person's ruling on a proposal.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Verdict {
    /// The proposal's id.
    pub id: String,
}

/// A fix for a pattern that a person has approved and not undone.
#[derive(Clone, Debug)]
pub struct ApprovedFix {
    /// The pattern.
    pub members: Members,
    /// The fix.
    pub fix: String,
    /// When it was approved.
    pub time: crate::clock::Time,
}

/// The approved fixes that stand, oldest first.
pub fn approved_fixes(_entries: &[crate::ledger::Entry]) -> Vec<ApprovedFix> {
    Vec::new()
}
