//! The summary that ends every stream: what was looked at, so that "nothing found" means something.

use std::collections::BTreeMap;
use std::fmt;
use std::io::IsTerminal;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::cli::{self, Outcome};
use crate::clock::Clock;
use crate::redact;
use crate::text::counted;

/// How many warnings, errors, notices or leaks a summary lists. The rest are only counted.
const LISTED: usize = 50;

/// What a pipeline read, skipped and ran into. Every stage passes it on, and several add up.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(tag = "kind", rename = "summary", default)]
pub struct Summary {
    /// The rest, in one sentence.
    pub text: String,
    /// Files read, by format.
    pub read: Counts,
    /// Lines and rows read.
    pub lines: u64,
    /// Files passed over, by reason.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: Counts,
    /// What narrowed the reading.
    #[serde(skip_serializing_if = "is_default")]
    pub filters: Filters,
    /// Records that the last stage wrote, by kind.
    pub wrote: Counts,
    /// The days that `recurrence-count` counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Window>,
    /// The memory file that `promote` keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    /// Why it is not known that everything arrived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial: Option<String>,
    /// What could not be read or done. Any of these makes every later stage exit 2.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Trouble>,
    /// Bad lines, and other things that were worked around.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Trouble>,
    /// What a stage did that its user should hear of once, such as restoring a block.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Trouble>,
    /// Where a secret was found and redacted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub leaks: Vec<Trouble>,
    /// How many entries of those four lists were left out.
    #[serde(skip_serializing_if = "is_default")]
    pub unlisted: u64,
}

/// The flags that kept `log-extract` from writing everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Filters {
    /// The first day read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<NaiveDate>,
    /// The only kinds written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kind: Vec<String>,
    /// Globs of the files left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
}

/// The days that count, and how many incidents in them make a pattern recurring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Window {
    /// The first day.
    pub from: NaiveDate,
    /// The last, which is today.
    pub to: NaiveDate,
    /// The threshold.
    pub min: u32,
}

impl Window {
    /// The default length: this many whole local days before today, plus today so far.
    pub const DAYS: u32 = 14;
    /// The default threshold.
    pub const MIN: u32 = 3;

    /// The default window that ends today.
    pub fn standard(clock: &Clock) -> Self {
        Self { from: clock.days_ago(Self::DAYS), to: clock.today(), min: Self::MIN }
    }
}

/// A message, with the place that it is about.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Trouble {
    /// What happened.
    pub text: String,
    /// The file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The tool that met it.
    #[serde(default)]
    pub tool: String,
    /// Whether `promote` saw this leak on its last run too, so that it is no news.
    #[serde(default, skip_serializing_if = "is_default")]
    pub told: bool,
}

impl Trouble {
    /// A message from the running tool. Parsers quote their input in errors, so it is redacted.
    pub fn new(text: impl AsRef<str>) -> Self {
        let text = redact::excerpt(text.as_ref(), 500);
        Self { text, file: None, line: None, tool: cli::tool().to_owned(), told: false }
    }

    /// The same, about a place.
    pub fn at(self, file: &str, line: Option<u64>) -> Self {
        Self { file: Some(redact::secrets(file).into_owned()), line, ..self }
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: {}", self.text),
            (Some(file), None) => write!(f, "{file}: {}", self.text),
            (None, _) => f.write_str(&self.text),
        }
    }
}

/// How many there are of each name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Counts(pub BTreeMap<String, u64>);

impl Counts {
    /// Counts `more` of this name.
    pub fn add(&mut self, name: &str, more: u64) {
        match self.0.get_mut(name) {
            Some(count) => *count = count.saturating_add(more),
            None if more > 0 => drop(self.0.insert(name.to_owned(), more)),
            None => {}
        }
    }

    /// All of them together.
    pub fn total(&self) -> u64 {
        self.0.values().copied().fold(0, u64::saturating_add)
    }

    fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, count)| self.add(name, *count));
    }
}

impl Summary {
    /// Records an error, and names it on stderr.
    pub fn fail(&mut self, trouble: Trouble) {
        cli::say(&trouble);
        list(&mut self.errors, &mut self.unlisted, trouble);
    }

    /// Records a warning. It is on stderr only at a terminal, since cron mails whatever goes there.
    pub fn warn(&mut self, trouble: Trouble) {
        if self.warnings.len() < LISTED && std::io::stderr().is_terminal() {
            cli::say(&trouble);
        }
        list(&mut self.warnings, &mut self.unlisted, trouble);
    }

    /// Records something that the report should mention.
    pub fn notice(&mut self, trouble: Trouble) {
        list(&mut self.notices, &mut self.unlisted, trouble);
    }

    /// Records where a secret was found.
    pub fn leak(&mut self, trouble: Trouble) {
        list(&mut self.leaks, &mut self.unlisted, trouble);
    }

    /// Adds another summary to this one, printing nothing.
    pub fn add(&mut self, other: Self) {
        self.read.add_all(&other.read);
        self.skipped.add_all(&other.skipped);
        self.wrote.add_all(&other.wrote);
        self.lines = self.lines.saturating_add(other.lines);
        self.unlisted = self.unlisted.saturating_add(other.unlisted);
        self.filters.since = self.filters.since.max(other.filters.since);
        self.filters.kind.extend(other.filters.kind);
        self.filters.exclude.extend(other.filters.exclude);
        self.window = self.window.or(other.window);
        self.memory = self.memory.take().or(other.memory);
        self.partial = self.partial.take().or(other.partial);
        for (ours, theirs) in [
            (&mut self.errors, other.errors),
            (&mut self.warnings, other.warnings),
            (&mut self.notices, other.notices),
            (&mut self.leaks, other.leaks),
        ] {
            theirs.into_iter().for_each(|trouble| list(ours, &mut self.unlisted, trouble));
        }
    }

    /// Whether anything may be concluded from absence: that a fix held, or that a job fell silent.
    pub fn is_complete(&self) -> bool {
        self.partial.is_none() && self.errors.is_empty() && self.filters.kind.is_empty()
    }

    /// Whether no file and no day was left out on purpose, so that what is absent here is absent everywhere.
    pub fn is_unfiltered(&self) -> bool {
        self.filters.since.is_none() && self.filters.exclude.is_empty()
    }

    /// The exit code that it calls for. Cron's `sh` has no `pipefail`, so every stage fails for the ones before it.
    pub fn outcome(&self) -> Outcome {
        match self.errors.first() {
            None => Outcome::Success,
            Some(first) => {
                if first.tool != cli::tool() {
                    cli::say(format_args!("{} failed: {first}", first.tool));
                }
                Outcome::Failed
            }
        }
    }

    /// This stage's own summary, joined to what it was `told` and checked against the records that `arrived`.
    pub(crate) fn checked_against(self, told: Option<Self>, arrived: Counts) -> Self {
        let (came, promised) = (arrived.total(), told.as_ref().map(|told| told.wrote.total()));
        let partial = match &told {
            None => Some("no summary arrived, so a filter dropped it or a stage died".to_owned()),
            Some(told) if told.wrote == arrived => None,
            Some(told) => {
                Some(format!("records were filtered on the way: {} written, {came} arrived", told.wrote.total()))
            }
        };
        let mut all = told.unwrap_or_default();
        all.add(Self { partial, ..self });
        if promised.is_none() && came == 0 {
            let cause = all.warnings.first().map_or("the stage before wrote nothing".to_owned(), Trouble::to_string);
            all.fail(Trouble::new(format!("no records on stdin ({cause})")));
        }
        all
    }

    /// The `text` field.
    pub(crate) fn describe(&self) -> String {
        let mut text = format!("read {} ({})", counted(self.read.total(), "file"), counted(self.lines, "line"));
        for (count, noun) in [(self.errors.len(), "error"), (self.warnings.len(), "warning")] {
            if count > 0 {
                text += &format!(", {}", counted(count, noun));
            }
        }
        text + if self.partial.is_some() { ", partial coverage" } else { "" }
    }
}

fn list(list: &mut Vec<Trouble>, unlisted: &mut u64, trouble: Trouble) {
    if list.len() >= LISTED {
        *unlisted = unlisted.saturating_add(1);
    } else if !list.contains(&trouble) {
        list.push(trouble);
    }
}
