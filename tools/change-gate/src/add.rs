//! `add`: each change enters the queue once, whatever became of it and however often it is proposed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde_json::{Value, json};
use shared::cli::Outcome;
use shared::clock::Clock;
use shared::http::Server;
use shared::ledger::{self, Decision, Ledger};
use shared::record::{self, ChangeType, Proposal, ProposalState};
use shared::stream::{self, BadLine, Line, Output};
use shared::terms::{self, Class};
use shared::{id, redact};

use crate::{config, registry, wording};

const MAX_CHARS: usize = 2000;

pub fn run(registry: &Server, clock: &Clock) -> Result<Outcome> {
    let (mut output, mut arrived) = (Output::default(), Vec::new());
    let summary = stream::read(|line| {
        match is_proposal(line).then(|| line.parse::<Proposal>()).transpose()? {
            Some(proposal) if proposal.change != ChangeType::Skip => {
                arrived.push((cleaned(proposal)?, line.json.to_owned()))
            }
            _ => output.pass(line)?,
        }
        Ok(())
    })?;
    // The registry may take its time, so it is asked before the ledger is locked.
    let queue = Queue::new(record::proposals(&ledger::read()?));
    let unseen = arrived.iter_mut().map(|(proposal, _)| proposal).filter(|proposal| queue.twin(proposal).is_none());
    unseen.for_each(|proposal| registry::look_up(registry, proposal));

    let mut ledger = Ledger::lock()?;
    let mut queue = Queue::new(record::proposals(&ledger.entries));
    let (mut decisions, mut shown, mut lines) = (Vec::new(), HashSet::new(), Vec::new());
    for (proposal, json) in arrived {
        let place = queue.twin(&proposal).unwrap_or_else(|| {
            decisions.push(Decision::Proposal(Box::new(proposal.clone())));
            queue.push(Proposal { since: Some(clock.now()), news: true, ..proposal })
        });
        if queue.all[place].state == Some(ProposalState::Pending) && shown.insert(place) {
            lines.push(with_own_fields(&queue.all[place], &json)?);
        }
    }
    ledger.append(clock.now(), decisions)?;
    drop(ledger);
    lines.iter().try_for_each(|line| output.write_json("proposal", &[line.as_bytes()]))?;
    output.finish(summary)
}

/// A model's bare `{"type", "action"}` is one too.
fn is_proposal(line: Line<'_>) -> bool {
    let is_bare =
        |record: Value| record["kind"].is_null() && record["type"].is_string() && record["action"].is_string();
    line.kind == "proposal" || line.kind == "note" && line.parse().is_ok_and(is_bare)
}

/// The queued proposals, found by their ids and by what they would do.
#[derive(Default)]
struct Queue {
    all: Vec<Proposal>,
    places: HashMap<String, usize>,
}

impl Queue {
    fn new(proposals: Vec<Proposal>) -> Self {
        let mut queue = Self::default();
        for proposal in proposals.into_iter().filter(|proposal| proposal.state.is_some()) {
            queue.push(proposal);
        }
        queue
    }

    fn push(&mut self, proposal: Proposal) -> usize {
        self.places.extend([proposal.id.clone(), substance(&proposal)].map(|name| (name, self.all.len())));
        self.all.push(proposal);
        self.all.len() - 1
    }

    fn twin(&self, proposal: &Proposal) -> Option<usize> {
        self.places.get(&proposal.id).or_else(|| self.places.get(&substance(proposal))).copied()
    }
}

/// An id of the change itself, so that a rejected one cannot return from another entry.
fn substance(proposal: &Proposal) -> String {
    let plain = |text: &str| text.trim_end_matches('.').to_lowercase();
    let names_its_object = || terms::classified(proposal.what_to_do()).iter().any(|term| term.class == Class::Name);
    let what = match proposal {
        Proposal { model: Some(model), .. } => model.to_lowercase(),
        Proposal { config, key: Some(key), value: Some(value), .. } => json!([config, key, value]).to_string(),
        _ if proposal.members.is_some() || names_its_object() => plain(proposal.what_to_do()),
        // "Add a retry" is another change for each problem that it answers.
        _ => json!([plain(proposal.what_to_do()), plain(&proposal.text)]).to_string(),
    };
    let pattern = proposal.members.as_ref().map_or("", |members| &members.pattern);
    id::short(id::hash([proposal.change.name(), &what, pattern]))
}

/// A proposal fit for the ledger. Anyone may have written it, so it brings no state of its own and no secret.
fn cleaned(given: Proposal) -> Result<Proposal, BadLine> {
    let clean = |text: &str| redact::excerpt(text.trim(), MAX_CHARS);
    let mut proposal = Proposal {
        text: clean(if given.text.trim().is_empty() { &given.action } else { &given.text }),
        action: clean(given.what_to_do()),
        state: Some(ProposalState::Pending),
        registry: None,
        download_bytes: None,
        since: None,
        backup: None,
        news: false,
        ..given
    };
    proposal.evidence.iter_mut().for_each(|cited| cited.text = clean(&cited.text));
    if proposal.action.is_empty() {
        return Err(BadLine("the proposal has no action".into()));
    }
    settle(&mut proposal);
    let given = proposal.model.take().and_then(|name| name.parse().ok());
    if proposal.change == ChangeType::ModelChange {
        proposal.model = wording::model(&proposal.action, given).map(|name| name.to_string());
    }
    // An id is typed into commands and names a backup.
    let is_plain =
        |id: &str| id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if !proposal.id.starts_with(|c: char| c.is_ascii_alphanumeric()) || !is_plain(&proposal.id) {
        proposal.id = substance(&proposal);
    }
    Ok(proposal)
}

/// Takes the setting from the action if the proposal has none, and withholds a value that may be a secret.
fn settle(proposal: &mut Proposal) {
    let lacks_setting = proposal.change == ChangeType::ConfigUpdate && proposal.value.is_none() && !proposal.withheld;
    if let Some(found) = wording::assignment(&proposal.action).filter(|_| lacks_setting) {
        proposal.withheld = found.written.contains(redact::MARK);
        proposal.value = Some(found.value()).filter(|_| !proposal.withheld);
        proposal.key.get_or_insert_with(|| found.key.to_owned());
        proposal.config = proposal.config.take().or(found.file.map(str::to_owned));
    }
    let secret = proposal.value.take_if(|value| config::is_secret(proposal.key.as_deref().unwrap_or_default(), value));
    proposal.withheld |= secret.is_some();
    if let Some(secret) = secret.as_ref().and_then(Value::as_str).filter(|secret| secret.len() > 3) {
        let cited = proposal.evidence.iter_mut().map(|cited| &mut cited.text);
        for text in cited.chain([&mut proposal.text, &mut proposal.action]) {
            *text = text.replace(secret, redact::MARK);
        }
    }
}

/// The queue's record, with the fields of the user's own that the arriving one had.
fn with_own_fields(queued: &Proposal, arrived: &str) -> Result<String> {
    let (line, mut record) = (Line { kind: "proposal", json: arrived }, json!(queued));
    let known = json!(line.parse::<Proposal>()?);
    for (name, value) in line.parse::<serde_json::Map<String, Value>>()? {
        if known.get(&name).is_none() && record.get(&name).is_none() {
            record[name] = value;
        }
    }
    Ok(record.to_string())
}
