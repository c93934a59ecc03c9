//! The ledger: an append-only record of decisions. Where two disagree, the later one holds.
//!
//! Order is that of the lines, never of their times, so a clock that was moved back changes nothing.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::clock::Time;
use crate::file::Lock;
use crate::record::{Audit, Finding, Lesson, Members, Proposal, Verdict};
use crate::state::{self, StateFile};

const LEDGER: StateFile = StateFile { name: "ledger", version: 1 };
const LAST_FINDINGS: StateFile = StateFile { name: "last-findings", version: 1 };

/// One line of the ledger.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    /// When it was decided.
    pub time: Time,
    /// What was decided.
    #[serde(flatten)]
    pub decision: Decision,
}

/// A decision. Patterns are named by their [`Members`], so that they can be found again when their group has grown.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "decision", rename_all = "snake_case")]
pub enum Decision {
    /// A lesson's new state in one memory file.
    Lesson(Box<Lesson>),
    /// `promote` changed a person's file. It holds what is needed to undo that.
    Write(crate::record::Write),
    /// The latest write to this file that still stood was undone.
    Undo {
        /// The file.
        file: String,
    },
    /// A person does not want to hear of this pattern again.
    Dismiss {
        /// The pattern.
        members: Members,
    },
    /// Two patterns are, or are not, the same mistake.
    Link(Link),
    /// A model has compared these patterns with one another, so they need not be sent again.
    Compared {
        /// The patterns' ids.
        patterns: Vec<String>,
    },
    /// A change was queued, or a model's answer was kept so that it is not asked twice.
    Proposal(Box<Proposal>),
    /// A person ruled on a proposal.
    Verdict(Verdict),
    /// A week's self-reviews were checked from outside.
    Audit(Audit),
}

/// A ruling on two patterns.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Link {
    /// One pattern.
    pub a: Members,
    /// The other.
    pub b: Members,
    /// Whether they are the same mistake.
    pub same: bool,
    /// Who ruled.
    pub by: Judge,
}

/// Who made a ruling. A person's outranks a model's, whichever came later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    /// `llm-critic`.
    Model,
    /// The user.
    Person,
}

/// Every entry, oldest first. It takes no lock.
pub fn read() -> Result<Vec<Entry>> {
    read_records(LEDGER)
}

/// The ledger, locked for a read-then-append.
#[derive(Debug)]
pub struct Ledger {
    /// Every entry, oldest first.
    pub entries: Vec<Entry>,
    _lock: Lock,
}

impl Ledger {
    /// Waits for the lock and reads the ledger. Finish reading stdin first, and drop this before writing stdout.
    pub fn lock() -> Result<Self> {
        let lock = state::lock()?;
        Ok(Self { entries: read()?, _lock: lock })
    }

    /// Fails as [`Ledger::append`] would in a read-only folder, before anything else has been changed.
    pub fn ensure_writable(&self) -> Result<()> {
        LEDGER.rewrite().map(drop)
    }

    /// Adds decisions: all of them or none.
    pub fn append(&mut self, time: Time, decisions: Vec<Decision>) -> Result<()> {
        if decisions.is_empty() {
            return Ok(());
        }
        let added: Vec<Entry> = decisions.into_iter().map(|decision| Entry { time, decision }).collect();
        let mut next = LEDGER.rewrite()?;
        LEDGER.read(|line| next.line(line))?;
        added.iter().try_for_each(|entry| next.record(entry))?;
        next.commit()?;
        self.entries.extend(added);
        Ok(())
    }
}

/// The findings that `promote` last saw. They let a command that a report prints name a pattern by its id alone.
pub fn last_findings() -> Result<Vec<Finding>> {
    read_records(LAST_FINDINGS)
}

/// Replaces the [`last_findings`].
pub fn keep_findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Result<()> {
    let mut next = LAST_FINDINGS.rewrite()?;
    findings.into_iter().try_for_each(|finding| next.record(finding))?;
    next.commit()
}

fn read_records<T: serde::de::DeserializeOwned>(file: StateFile) -> Result<Vec<T>> {
    let mut records = Vec::new();
    file.read(|line| {
        records.push(serde_json::from_str(line)?);
        Ok(())
    })?;
    Ok(records)
}
