//! Findings: one for each pattern, with how often it happened and what is known about it.

use std::cmp::Reverse;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Evidence, Kind, Origin, Record, Sign, SignDetail, Source, is_default};
use crate::clock::Time;

/// A pattern, counted.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Finding {
    /// Always `finding`.
    #[serde(default)]
    pub kind: FindingKind,
    /// The pattern's id.
    pub pattern: String,
    /// Its template, or its most telling wording.
    pub text: String,
    /// Incidents in the window.
    #[serde(default)]
    pub count: u32,
    /// Raw events, whatever their dates.
    #[serde(default)]
    pub events: u64,
    /// The days in the window that had an incident.
    #[serde(default)]
    pub days: Vec<NaiveDate>,
    /// The incidents in the window, oldest first.
    #[serde(default)]
    pub incidents: Vec<Incident>,
    /// How often it happens.
    #[serde(default)]
    pub status: Frequency,
    /// For machine text: `text` with its variable parts masked, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    /// The field whose value this is, with `recurrence-count --by`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// What its events mostly are: `failure`, `correction`, `note` and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<Kind>,
    /// Who wrote `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Where its events came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    /// The first day on which it was seen, in the window or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_day: Option<NaiveDate>,
    /// The last such day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_day: Option<NaiveDate>,
    /// What explains it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signs: Vec<Sign>,
    /// The evidence for each sign.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sign_details: Vec<SignDetail>,
    /// Why it happens, if someone wrote that down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The best rule for next time that someone wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Who wrote `fix`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix_by: Option<Author>,
    /// The rule written last, which may be `fix` itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_rule: Option<Rule>,
    /// One-time repairs, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<Evidence>,
    /// The built-in advice of its leading sign.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// The writer's own name for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The job, if all its events that name one agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// The project, if it was seen in one only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The command, if all its events that name one agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// For a pattern of one event: the last line of that event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u64>,
    /// A few citations, spread over the days.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// Patterns that are possibly the same mistake.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<Similar>,
    /// What it is made of, by which the ledger finds it again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: Makeup,
    /// What `promote` did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    /// Why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The day on which its lesson's present fix was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson_since: Option<NaiveDate>,
    /// Whether `promote` did or noticed something about it in this run that it had not before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub news: bool,
    /// Whether a person dismissed it, or took its lesson out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dismissed: bool,
    /// Fields of the user's own, which pass through.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Finding {
    /// The pattern as the ledger names it.
    pub fn as_members(&self) -> Members {
        Members { pattern: self.pattern.clone(), makeup: self.members.clone() }
    }

    /// Its place among findings: the smallest matters most.
    pub fn rank(&self) -> Reverse<(bool, u32, u64)> {
        rank(self.has(Sign::Failing), self.count, self.events)
    }

    /// Every id that ties a [`Members`] to it.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.members.ids(&self.pattern)
    }

    /// Whether a person has to do something: a job is down, a fix did not hold, success was claimed falsely, or it
    /// recurs and has no lesson.
    pub fn needs_decision(&self) -> bool {
        let is_unresolved = match self.action {
            Some(Action::Relapsed) => true,
            Some(Action::Holding | Action::Updated) => false,
            // The lesson is about reporting. What failed behind the report is still broken.
            Some(Action::Promoted) => self.has(Sign::FalseSuccess),
            Some(Action::Skipped) | None => {
                // One note about a fault that was mended long ago may only be recalling it.
                let is_sure = self.count > 1 || self.origin == Some(Origin::Tool);
                let is_alarming =
                    self.has(Sign::FalseSuccess) || (self.has(Sign::Relapse) && !self.tried.is_empty() && is_sure);
                self.lesson_since.is_none() && (self.status == Frequency::Recurring || (self.count > 0 && is_alarming))
            }
        };
        !self.dismissed && !self.is_ad_hoc() && (is_unresolved || self.has(Sign::Failing) || self.has(Sign::Silent))
    }

    /// Whether it counts something other than a mistake, and so is never promoted.
    pub fn is_ad_hoc(&self) -> bool {
        self.of == Some(Kind::Note) || self.by.is_some()
    }

    /// Whether it has this sign.
    pub fn has(&self, sign: Sign) -> bool {
        self.signs.contains(&sign)
    }
}

/// A failing job leads whatever its count. Raw events break ties, and rank patterns that have no incident in the window.
pub fn rank(failing: bool, count: u32, events: u64) -> Reverse<(bool, u32, u64)> {
    Reverse((failing, count, events))
}

impl Record for Finding {
    fn kind(&self) -> &str {
        "finding"
    }
}

/// The `kind` of a [`Finding`].
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// The only value.
    #[default]
    Finding,
}

/// One occasion on which a mistake happened, however many events it left.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Incident {
    /// The local date.
    pub day: NaiveDate,
    /// When it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// The id of its first event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

/// How often a pattern happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frequency {
    /// No incident in the window.
    #[default]
    Quiet,
    /// One.
    OneOff,
    /// More, but fewer than the threshold.
    Watching,
    /// The threshold or more.
    Recurring,
}

impl Frequency {
    /// The status of a pattern with this many incidents.
    pub fn of(count: u32, min: u32) -> Self {
        match count {
            0 => Self::Quiet,
            _ if count >= min => Self::Recurring,
            1 => Self::OneOff,
            _ => Self::Watching,
        }
    }

    /// Its name in records.
    pub fn name(self) -> &'static str {
        ["quiet", "one-off", "watching", "recurring"][self as usize]
    }
}

/// Who wrote a fix, from the weakest claim on the memory file to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// It is a sign's built-in advice.
    Advice,
    /// The agent, in its notes or a self-review.
    Agent,
    /// The agent's owner, who said, typed or approved it.
    Human,
}

/// A rule for next time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Rule {
    /// When it was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<NaiveDate>,
    /// Who wrote it.
    pub by: Author,
    /// The rule.
    pub text: String,
}

/// What `promote` did about a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It became a lesson.
    Promoted,
    /// Its lesson got a new fix.
    Updated,
    /// It has not happened since its lesson.
    Holding,
    /// It happened again after its lesson.
    Relapsed,
    /// Nothing; `reason` says why.
    Skipped,
}

/// Another pattern that may be the same mistake.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Similar {
    /// Its id.
    pub pattern: String,
    /// Its text.
    pub text: String,
}

/// A bounded sample of what a pattern is made of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Makeup {
    /// Ids of its events.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    /// Ids of its unmerged shapes and wordings, besides the one that is the pattern's own id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<String>,
    /// Prose wordings, against which new ones can be compared when the old notes are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wordings: Vec<String>,
}

impl Makeup {
    fn ids<'a>(&'a self, pattern: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::once(pattern).chain(self.shapes.iter().chain(&self.events).map(String::as_str))
    }
}

/// A pattern's id with its [`Makeup`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Members {
    /// The id that it had at the time.
    pub pattern: String,
    /// What it was made of.
    #[serde(flatten)]
    pub makeup: Makeup,
}

impl Members {
    /// Every id that ties another record to this pattern: its own, its shapes' and its events'.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.makeup.ids(&self.pattern)
    }
}
