//! Proposed changes, a person's verdicts on them, and the queue that the two add up to.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Evidence, Members, Record, is_default};
use crate::clock::Time;
use crate::ledger::{Decision, Entry};

/// A change that waits for a person.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(tag = "kind", rename = "proposal")]
pub struct Proposal {
    /// Its id. `change-gate add` makes one where there is none.
    #[serde(default)]
    pub id: String,
    /// What sort of change it is.
    #[serde(rename = "type")]
    pub change: ChangeType,
    /// The problem.
    #[serde(default)]
    pub text: String,
    /// What to do.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// For a `model_change`: the Ollama model to pull.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// What the registry said of that model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registry: Option<Availability>,
    /// The size of its download.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download_bytes: Option<u64>,
    /// For a `config_update`: the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// The key in it, as `a.b.c` or a JSON pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The key's new value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Whether a value was given, and dropped because it may be a secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withheld: bool,
    /// What it rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// The pattern that it would fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<Members>,
    /// The model or command that proposed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// For a `skip` that the model did not choose: what was wrong with its replies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Where it stands in the queue. In the ledger, one with no state is only a model's answer, kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ProposalState>,
    /// When it came to stand there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
    /// The copy of the config file from before it was applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<String>,
    /// Whether it was made or queued in this run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub news: bool,
}

impl Proposal {
    /// What to do: its `action`, or the `text` of one that was written with nothing else.
    pub fn what_to_do(&self) -> &str {
        if self.action.is_empty() { &self.text } else { &self.action }
    }

    /// What keeps it from being approved as it is, and what to do about that.
    pub fn lacks(&self) -> Option<&'static str> {
        match self.change {
            ChangeType::ModelChange if self.model.is_none() => {
                Some("it names no model; add --model NAME:TAG, or --by-hand")
            }
            ChangeType::ConfigUpdate if self.withheld && self.value.is_none() => {
                Some("its value was withheld, since it may be a secret; set it yourself, and use --by-hand")
            }
            ChangeType::ConfigUpdate if self.key.is_none() || self.value.is_none() => {
                Some("it names no key and value; add --set KEY=VALUE, or --by-hand")
            }
            _ => None,
        }
    }
}

impl Record for Proposal {
    fn kind(&self) -> &str {
        "proposal"
    }
}

/// What sort of change a proposal is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeType {
    /// Use another model.
    ModelChange,
    /// Change a script or a prompt. It is text for a person, and is never applied or run.
    CodeFix,
    /// Set one key in a config file.
    ConfigUpdate,
    /// Nothing to do.
    #[default]
    Skip,
}

impl ChangeType {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::ModelChange, Self::CodeFix, Self::ConfigUpdate, Self::Skip];

    /// Its name in records.
    pub fn name(self) -> &'static str {
        ["model_change", "code_fix", "config_update", "skip"][self as usize]
    }
}

/// Whether a model can be downloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Availability {
    /// The registry has this name and tag.
    Exists,
    /// It says that it does not.
    Absent,
    /// It gave no answer, or was not asked.
    Unknown,
}

impl Availability {
    /// In words, to follow the model's name.
    pub fn describe(self, download_bytes: Option<u64>) -> String {
        match (self, download_bytes) {
            (Self::Exists, Some(bytes)) => format!("is in the registry ({:.1} GB)", bytes as f64 / 1e9),
            (Self::Exists, None) => "is in the registry".to_owned(),
            (Self::Absent, _) => "is not in the registry".to_owned(),
            (Self::Unknown, _) => "could not be checked in the registry".to_owned(),
        }
    }
}

/// Where a queued proposal stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProposalState {
    /// It waits, for the first time or after an undo.
    Pending,
    /// A person approved it.
    Approved,
    /// A person rejected it.
    Rejected,
}

impl ProposalState {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        ["pending", "approved", "rejected"][self as usize]
    }
}

/// A person's ruling on a proposal.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Verdict {
    /// The proposal's id.
    pub id: String,
    /// Where it stands now.
    pub state: ProposalState,
    /// The copy of the config file that the approval changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<String>,
}

/// Every proposal in the ledger as it stands now, oldest first. Those with a `state` are the queue.
pub fn proposals(entries: &[Entry]) -> Vec<Proposal> {
    let (mut all, mut places) = (Vec::<Proposal>::new(), HashMap::<&str, usize>::default());
    for entry in entries {
        match &entry.decision {
            Decision::Proposal(proposal) => {
                let since = proposal.state.map(|_| entry.time);
                let next = Proposal { since, news: false, ..(**proposal).clone() };
                match places.get(proposal.id.as_str()) {
                    // A model's answer never replaces what a person has seen in the queue.
                    Some(&place) if all[place].state.is_some() && next.state.is_none() => {}
                    Some(&place) => all[place] = next,
                    None => {
                        places.insert(&proposal.id, all.len());
                        all.push(next);
                    }
                }
            }
            Decision::Verdict(verdict) => {
                if let Some(proposal) = places.get(verdict.id.as_str()).map(|&place| &mut all[place]) {
                    (proposal.state, proposal.since) = (Some(verdict.state), Some(entry.time));
                    proposal.backup.clone_from(&verdict.backup);
                }
            }
            _ => {}
        }
    }
    all
}

/// A fix for a pattern that a person has approved and not undone.
#[derive(Clone, Debug)]
pub struct ApprovedFix {
    /// The pattern.
    pub members: Members,
    /// The fix.
    pub fix: String,
    /// When it was approved.
    pub time: Time,
}

/// The approved fixes that stand, oldest first.
pub fn approved_fixes(entries: &[Entry]) -> Vec<ApprovedFix> {
    let approved = proposals(entries).into_iter().filter(|proposal| proposal.state == Some(ProposalState::Approved));
    let mut approved: HashMap<String, Proposal> = approved.map(|proposal| (proposal.id.clone(), proposal)).collect();
    let latest_first = entries.iter().rev().filter_map(|entry| {
        let Decision::Verdict(verdict) = &entry.decision else { return None };
        let proposal = approved.remove(&verdict.id)?;
        Some(ApprovedFix { fix: proposal.what_to_do().to_owned(), members: proposal.members?, time: entry.time })
    });
    let mut fixes: Vec<ApprovedFix> = latest_first.collect();
    fixes.reverse();
    fixes
}
