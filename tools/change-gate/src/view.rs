//! Proposals as text for a person, and as records for a pipe.

use std::io::{self, IsTerminal};

use anyhow::Result;
use serde_json::json;
use shared::cli::Outcome;
use shared::record::{ChangeType, Proposal, ProposalState, Summary};
use shared::stream::{self, Output};
use shared::text::one_line;

use crate::config::{Allowed, Setting};

pub fn list(queue: &[Proposal]) -> Result<Outcome> {
    if io::stdout().is_terminal() {
        let lines: String = queue.iter().map(in_a_line).collect();
        stream::print(if lines.is_empty() { "Nothing waits for a decision.\n" } else { &lines })?;
        return Ok(Outcome::Success);
    }
    let (mut output, mut summary) = (Output::default(), Summary::default());
    queue.iter().try_for_each(|proposal| output.write(proposal))?;
    summary.read.add("ledger", 1);
    output.finish(summary)
}

/// A proposal just after a verdict, with the diff or download that the verdict caused.
pub fn decided(proposal: &Proposal, effect: &str) -> Result<()> {
    if !io::stdout().is_terminal() {
        let mut record = json!(proposal);
        if !effect.is_empty() {
            record["effect"] = effect.into();
        }
        return stream::print(&format!("{record}\n"));
    }
    let left_to_do = match proposal.change {
        _ if proposal.state != Some(ProposalState::Approved) => "",
        ChangeType::CodeFix => "Nothing was changed: making a code fix is up to you.\n",
        ChangeType::ModelChange => "No config was changed: point the job at the model yourself.\n",
        ChangeType::ConfigUpdate | ChangeType::Skip => "",
    };
    stream::print(&format!("{effect}{}{left_to_do}", in_a_line(proposal)))
}

fn in_a_line(proposal: &Proposal) -> String {
    let state = proposal.state.map_or("", ProposalState::name);
    format!("{}  {state:8}  {:13}  {}\n", proposal.id, proposal.change.name(), one_line(proposal.what_to_do()))
}

/// Its model, with what the registry said.
pub fn model(proposal: &Proposal) -> Option<String> {
    Some(format!("{}, which {}", proposal.model.as_ref()?, proposal.registry?.describe(proposal.download_bytes)))
}

pub fn in_full(proposal: &Proposal, allowed: &Allowed) -> String {
    let state = proposal
        .state
        .zip(proposal.since)
        .map(|(state, since)| format!("{} since {}", state.name(), since.date_naive()));
    let setting = proposal.key.as_ref().zip(proposal.value.as_ref()).map(|(key, value)| format!("{key} = {value}"));
    let fields = [
        ("Id", Some(proposal.id.clone())),
        ("Type", Some(proposal.change.name().to_owned())),
        ("State", state),
        ("Problem", Some(proposal.text.clone()).filter(|text| *text != proposal.action)),
        ("Action", Some(proposal.what_to_do().to_owned())),
        ("Pattern", proposal.members.as_ref().map(|members| members.pattern.clone())),
        ("Model", model(proposal)),
        ("File", proposal.config.clone()),
        ("Setting", setting),
        ("Backup", proposal.backup.clone()),
        ("By", proposal.by.clone()),
    ];
    let evidence = proposal.evidence.iter().map(|cited| {
        let line = cited.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = cited.file.as_ref().map(|file| format!("{file}{line}: ")).unwrap_or_default();
        ("Evidence", Some(format!("{place}{}", cited.text)))
    });
    // On one line, a log's text can neither pose as a field nor steer the terminal.
    let line = |(label, value): (&str, Option<String>)| Some(format!("{label:9} {}\n", one_line(&value?)));
    let mut text: String = fields.into_iter().chain(evidence).filter_map(line).collect();
    if proposal.change == ChangeType::ConfigUpdate && proposal.state == Some(ProposalState::Pending) {
        let diff = Setting::of(proposal, allowed).and_then(|setting| setting.diff());
        let refusal = |error| format!("It cannot be applied: {}\n", one_line(&format!("{error:#}")));
        text += &format!("\n{}", diff.unwrap_or_else(refusal));
    }
    shared::redact::secrets(&text).into_owned()
}
