//! Signs: what explains a pattern, the evidence for it, and the advice that it brings.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

/// A sign. They are in order of how much they matter to a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sign {
    /// A job's last three runs all failed.
    Failing,
    /// A job with a regular rhythm stopped running while its log went on.
    Silent,
    /// It came back on a later day than a repair or correction.
    Relapse,
    /// It fails just after a change, and rarely otherwise.
    AfterChange,
    /// A failure, then a claim or an `ok` status, and the failed thing never worked in between.
    FalseSuccess,
    /// A claim of work that no call in the turn did.
    Unverified,
    /// The same call fails again and again, with no edit between.
    Loop,
    /// The person interrupted, refused a call, or had the work undone.
    Overruled,
    /// The same or a different call then worked.
    Recovered,
}

impl Sign {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Silent => "silent",
            Self::Relapse => "relapse",
            Self::AfterChange => "after-change",
            Self::FalseSuccess => "false-success",
            Self::Unverified => "unverified",
            Self::Loop => "loop",
            Self::Overruled => "overruled",
            Self::Recovered => "recovered",
        }
    }

    /// Its built-in advice. None of it adds a cron job or an agent.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Failing => "Run the job by hand and repair it now: waiting for its next run has not helped.",
            Self::Silent => "Check that the job is still scheduled and enabled, and that the scheduler can start it.",
            Self::Relapse => {
                "Another reminder will not help. Change the config, prompt, delegation or default that allows the mistake."
            }
            Self::AfterChange => "After a restart or deploy, wait until the service says it is ready before using it.",
            Self::FalseSuccess => {
                "Read the exit code and error output before reporting. If this step failed, say so; never report success or stay silent."
            }
            Self::Unverified => {
                "Say that tests passed, or that something was deployed or sent, only after doing it and reading the result."
            }
            Self::Loop => "After the same call fails twice, stop and change something, or report the failure.",
            Self::Overruled => "Ask before doing this, or write down when it is allowed.",
            Self::Recovered => "If what worked afterwards is safe, make it the first thing to try.",
        }
    }

    /// Whether its advice is specific enough to be a lesson with no rule from anyone else.
    pub fn advice_is_a_rule(self) -> bool {
        matches!(self, Self::FalseSuccess | Self::AfterChange | Self::Unverified)
    }
}

/// Why a sign was given.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct SignDetail {
    /// The sign.
    pub sign: Sign,
    /// What was seen, in one sentence.
    pub text: String,
    /// Both halves: the failure and the claim, the change and the failure, the repair and the return.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// For `recovered`: the different call that worked. It may be `--no-verify` or `sudo`, so it is only suggested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worked: Option<String>,
}

/// A place where a person can check a statement.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Evidence {
    /// The file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line or row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The local date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<NaiveDate>,
    /// What stands there.
    pub text: String,
}
