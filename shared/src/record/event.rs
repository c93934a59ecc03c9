//! Events: what `log-extract` found, one thing that happened each.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Evidence, Record, Review, Sign, SignDetail, dates, is_default, says_nothing};
use crate::clock::{Clock, Time};

/// What an event is.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Something went wrong
    Failure,
    /// A person corrected the agent, or an entry in a corrections file
    Correction,
    /// A person stopped the agent or refused a call
    Interrupt,
    /// A note that something was repaired
    Fix,
    /// A statement that all went well
    Claim,
    /// A restart, deploy, upgrade or config reload, or its "ready"
    Change,
    /// One turn of a conversation: its calls and their outcomes
    Turn,
    /// One run of a job
    Run,
    /// A job's self-review
    Review,
    /// A rule that someone wrote down
    Lesson,
    /// A to-do
    Task,
    /// Anything else
    #[default]
    Note,
}

impl Kind {
    const NAMES: [&str; 12] = [
        "failure",
        "correction",
        "interrupt",
        "fix",
        "claim",
        "change",
        "turn",
        "run",
        "review",
        "lesson",
        "task",
        "note",
    ];

    /// Its name in records.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The kind of that name.
    pub fn from_name(name: &str) -> Option<Self> {
        <Self as clap::ValueEnum>::value_variants().iter().copied().find(|kind| kind.name() == name)
    }
}

/// What sort of file an event came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// Daily notes and other Markdown.
    Notes,
    /// A corrections or learnings file.
    Corrections,
    /// A memory file.
    Memory,
    /// An agent's conversation.
    Transcript,
    /// A scheduler's history.
    Cron,
    /// A job's self-review.
    Review,
    /// A text, JSON or CSV log.
    Log,
    /// A value of the user's own.
    #[serde(other)]
    Other,
}

/// Who wrote an event's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The agent's owner.
    Human,
    /// The agent.
    Agent,
    /// A program, or a page that one fetched. Never the source of a rule.
    Tool,
    /// A speaker in a group chat, or anyone unknown. Never the source of a rule.
    #[serde(other)]
    Guest,
}

/// How a run or a turn ended, as it was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Recorded as a success, which it may not have been.
    #[serde(alias = "success", alias = "succeeded")]
    Ok,
    /// Recorded as a failure.
    #[serde(alias = "failed", alias = "failure")]
    Error,
    /// It did not run.
    Skipped,
    /// Nothing says how it ended.
    #[serde(other)]
    Unknown,
}

/// One thing that happened.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Event {
    /// What it is.
    #[serde(default)]
    pub kind: Kind,
    /// What was written. For a failure, the line that states the cause.
    pub text: String,
    /// Stable when lines move, a file is renamed or history is forked. Counting ignores a repeated id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// When; for a run or a turn, its start.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(default, serialize_with = "dates::write_time", deserialize_with = "dates::read_time")]
    pub time: Option<Time>,
    /// The local date.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(default, serialize_with = "dates::write_day", deserialize_with = "dates::read_day")]
    pub day: Option<NaiveDate>,
    /// Where a person can look it up; for a database, `path#conversation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its first line, or its row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Its last line, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u64>,
    /// What sort of file it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// Who wrote the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// A log line's level, in lower case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// Why it happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What was done about it, or should be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Whether it gives a rule for next time; see [`Event::rule_text`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<bool>,
    /// What surrounds it: a note's heading, or what the agent had just done when it was corrected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// The writer's own name for the mistake: `Pattern-Key:` or a `#tag`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The scheduled job or tagged program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// The project's folder name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Shared by all events of one turn, or of one run with its transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    /// The tool that was called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The command that ran, or the path that a file tool was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The command's exit code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// A failing test, build or linter in an interactive conversation, which matters only with `false-success`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub routine: bool,
    /// For a claim: what it says was done.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Deed>,
    /// For a change: whether this is its "ready".
    #[serde(default, skip_serializing_if = "is_default")]
    pub ready: bool,
    /// For a correction: whether the person had the work undone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undone: bool,
    /// For a task: whether it is finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub done: Option<bool>,
    /// For a run, turn or review: how it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// For a run or turn: the measured duration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// For a run or turn: measured input tokens, cached ones included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_in: Option<u64>,
    /// For a run or turn: measured output tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_out: Option<u64>,
    /// For a turn, whose `text` is the request: the agent's last words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<String>,
    /// For a turn: its calls, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// For a review: the rest of what the job said of itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Box<Review>>,
    /// The id of its group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// The id of its own shape or wording before any merging, if that is not `pattern`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    /// What the group's texts have in common.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    /// Patterns that are possibly the same mistake.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<String>,
    /// The signs seen within its turn or run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signs: Vec<Sign>,
    /// The evidence for each of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sign_details: Vec<SignDetail>,
}

impl Event {
    /// An event with nothing else known.
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), ..Self::default() }
    }

    /// Its `day`, or else the local date of its `time`.
    pub fn local_day(&self, clock: &Clock) -> Option<NaiveDate> {
        self.day.or_else(|| self.time.map(|time| clock.local(time).date_naive()))
    }

    /// Whether it says that something went wrong.
    pub fn is_problem(&self) -> bool {
        match self.kind {
            Kind::Failure | Kind::Correction => true,
            Kind::Review => self.review.as_ref().map_or_else(|| !says_nothing(&self.text), |review| review.problem),
            _ => false,
        }
    }

    /// Whether a person or an agent worded it, so that it is reworded each time. Machine text keeps its shape.
    pub fn is_prose(&self) -> bool {
        match (self.origin, self.source) {
            (Some(origin), _) => origin != Origin::Tool,
            (None, Some(Source::Notes | Source::Corrections | Source::Memory | Source::Review)) => true,
            (None, _) => self.kind == Kind::Correction || self.key.is_some(),
        }
    }

    /// The rule for next time that it gives. A reader says whether there is one. In a record made by hand, a `fix` is
    /// one, and so is a person's correction.
    pub fn rule_text(&self) -> Option<&str> {
        let is_instruction = self.kind == Kind::Correction && self.origin == Some(Origin::Human);
        let own = (self.kind == Kind::Lesson || is_instruction).then_some(self.text.as_str());
        self.fix.as_deref().or(own).filter(|_| self.rule.unwrap_or(self.kind != Kind::Fix))
    }

    /// Whether it has a `fix` that is a rule, and not a one-time repair.
    pub fn fix_is_rule(&self) -> bool {
        self.fix.is_some() && self.rule_text().is_some()
    }

    /// A citation of it.
    pub fn evidence(&self) -> Evidence {
        Evidence { file: self.file.clone(), line: self.line, day: self.day, text: self.text.clone() }
    }
}

impl Record for Event {
    fn kind(&self) -> &str {
        self.kind.name()
    }
}

/// One call within a turn, or several identical ones in a row.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Call {
    /// The tool's name.
    pub tool: String,
    /// The command that ran, or the path that a file tool was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// How it ended.
    pub outcome: CallOutcome,
    /// What it set out to do, as far as that can be told.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub does: Vec<Deed>,
    /// The id of the `failure` or `interrupt` event that it caused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// How many more times it was made straight afterwards, with the same outcome.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeats: u32,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CallOutcome {
    /// It worked, or its non-zero exit was an answer, as with `grep`.
    Ok,
    /// It failed.
    Failed,
    /// It failed, but the command hid its exit code, as `|| true` does.
    Masked,
    /// A person refused or interrupted it.
    Stopped,
    /// A policy kept it from running.
    Blocked,
    /// It went to the background, or has no result.
    #[serde(other)]
    Unknown,
}

/// A kind of work that a call can do and a claim can assert.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// Running tests.
    Test,
    /// Building or linting.
    Build,
    /// Deploying, publishing or pushing.
    Deploy,
    /// Sending a message.
    Send,
    /// Changing a file.
    Edit,
    /// Only looking: reading, listing, searching.
    Look,
    /// Something that could be any of these, such as a script or a subagent.
    #[serde(other)]
    Anything,
}
