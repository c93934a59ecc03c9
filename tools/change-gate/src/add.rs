//! `add`: each change enters the queue once, whatever became of it and however often it is proposed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde_json::{Value, json};
use shared::cli::Outcome;
use shared::clock::Clock;
use shared::http::Server;
use shared::ledger::{self, Decision, Ledger};
use shared::ollama::ModelName;
use shared::record::{self, ChangeType, Proposal, ProposalState};
use shared::stream::{self, BadLine, Line, Output};
use shared::{id, redact, text};

use crate::{config, registry};

const MAX_CHARS: usize = 2000;

pub fn run(registry: &Server, clock: &Clock) -> Result<Outcome> {
    let (mut output, mut arrived) = (Output::default(), Vec::new());
    let summary = stream::read(|line| {
        match (line.kind == "proposal").then(|| line.parse::<Proposal>()).transpose()? {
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
    let what = match proposal {
        Proposal { model: Some(model), .. } => model.to_lowercase(),
        Proposal { config, key: Some(key), value: Some(value), .. } => json!([config, key, value]).to_string(),
        _ => proposal.what_to_do().trim_end_matches('.').to_lowercase(),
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
    proposal.value.take_if(|value| config::is_secret(proposal.key.as_deref().unwrap_or_default(), value));
    let named = proposal.model.take().map_or_else(|| model_in(&proposal.action), |name| name.parse().ok());
    proposal.model = named.filter(|_| proposal.change == ChangeType::ModelChange).map(|name| name.to_string());
    // An id is typed into commands and names a backup.
    let is_plain =
        |id: &str| id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if !proposal.id.starts_with(|c: char| c.is_ascii_alphanumeric()) || !is_plain(&proposal.id) {
        proposal.id = substance(&proposal);
    }
    Ok(proposal)
}

/// The `name:tag` that a sentence asks for: its only one, or the one after "to" or an arrow.
fn model_in(action: &str) -> Option<ModelName> {
    let names = |text: &str| -> Vec<ModelName> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-./:".contains(c));
        let words = words.map(|word| word.trim_end_matches(['.', ':']));
        let tagged = words.filter(|word| word.contains(':') && word.starts_with(|c: char| c.is_ascii_alphabetic()));
        tagged.filter_map(|word| word.parse().ok()).collect()
    };
    let flat = text::one_line(action);
    let after =
        [" to ", " with ", "→", "->", "대신", "에서"].into_iter().filter_map(|word| Some(flat.split_once(word)?.1));
    [flat.as_str()].into_iter().chain(after).map(names).find(|names| names.len() == 1)?.pop()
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
