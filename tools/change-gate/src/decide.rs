//! A person's verdicts: approve, reject and undo.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use shared::clock::Clock;
use shared::ledger::{self, Decision, Entry, Ledger};
use shared::ollama::ModelName;
use shared::record::{self, Availability, ChangeType, Proposal, ProposalState, Verdict};
use shared::stream;

use crate::config::{self, Setting};
use crate::{Reach, pull, registry, view};

/// The arguments of `approve`.
#[derive(Debug, clap::Args)]
pub struct Approval {
    /// The proposal
    id: String,
    /// For a model_change: pull this model, where the proposal names none or a wrong one
    #[arg(long, value_name = "NAME")]
    model: Option<ModelName>,
    /// For a config_update: set this key, where the proposal names none or a wrong one
    #[arg(long, value_name = "KEY=VALUE")]
    set: Option<String>,
    /// For a config_update: the file, where several are allowed
    #[arg(long)]
    config: Option<String>,
    /// Pull and edit nothing: you have made the change yourself
    #[arg(long)]
    by_hand: bool,
    /// Only print the diff, or what would be pulled
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation at a terminal
    #[arg(long, short)]
    yes: bool,
}

/// The queued proposal with this id, or the only one whose id starts so.
pub fn find(entries: &[Entry], id: &str) -> Result<Proposal> {
    let mut found = record::proposals(entries);
    found.retain(|proposal| proposal.state.is_some() && !id.is_empty() && proposal.id.starts_with(id));
    if found.iter().any(|proposal| proposal.id == id) {
        found.retain(|proposal| proposal.id == id);
    }
    ensure!(found.len() < 2, "{} proposals start with {id}; give more of the id", found.len());
    found.pop().with_context(|| format!("no proposal {id} is in the queue; see `change-gate list --all`"))
}

fn find_pending(entries: &[Entry], id: &str) -> Result<Proposal> {
    let proposal = find(entries, id)?;
    match proposal.state.filter(|state| *state != ProposalState::Pending) {
        Some(state) => bail!("{id} is already {}; `change-gate undo {id}` takes that back", state.name()),
        None => Ok(proposal),
    }
}

pub fn approve(approval: &Approval, reach: &Reach, clock: &Clock) -> Result<()> {
    let mut proposal = approval.amended(find_pending(&ledger::read()?, &approval.id)?)?;
    let (mut setting, mut effect) = (None, String::new());
    match proposal.change {
        _ if approval.by_hand => {}
        ChangeType::CodeFix | ChangeType::Skip => {}
        ChangeType::ConfigUpdate => {
            let planned = setting.insert(Setting::of(&proposal, &reach.allowed)?);
            effect = planned.diff()?;
            proposal.config = Some(planned.file.display().to_string());
        }
        ChangeType::ModelChange => {
            registry::look_up(&reach.registry, &mut proposal);
            let model = proposal.model.as_ref().context(proposal.lacks().unwrap_or_default())?;
            ensure!(
                proposal.registry != Some(Availability::Absent),
                "{model} is not in the registry; add --model NAME:TAG"
            );
            effect = format!("pull {}\n", view::model(&proposal).unwrap_or_default());
        }
    }
    if approval.dry_run {
        return stream::print(&effect);
    }
    let was_shown = !effect.is_empty() && !approval.yes && confirmed(&effect)?;
    if let Some(model) = proposal.model.as_ref().filter(|_| !approval.by_hand) {
        pull::pull(&reach.ollama, model)
            .with_context(|| format!("cannot pull {model}, so the proposal still waits"))?;
    }
    // A download or a person may have taken long, so the proposal is looked at again under the lock.
    let mut ledger = Ledger::lock()?;
    find_pending(&ledger.entries, &proposal.id)?;
    let backup = setting.map(|setting| setting.apply(&proposal.id, &effect)).transpose()?;
    let amended = Decision::Proposal(Box::new(proposal.clone()));
    let verdict = Verdict { id: proposal.id.clone(), state: ProposalState::Approved, backup };
    ledger.append(clock.now(), vec![amended, Decision::Verdict(verdict)])?;
    report(ledger, &proposal.id, if was_shown { "" } else { &effect })
}

impl Approval {
    /// The proposal with what the person's flags put right.
    fn amended(&self, mut proposal: Proposal) -> Result<Proposal> {
        let is = |change| proposal.change == change;
        ensure!(self.model.is_none() || is(ChangeType::ModelChange), "--model is only for a model_change");
        let names_setting = self.set.is_some() || self.config.is_some();
        ensure!(!names_setting || is(ChangeType::ConfigUpdate), "--set and --config are only for a config_update");
        proposal.model = self.model.as_ref().map(ModelName::to_string).or(proposal.model);
        proposal.config = self.config.clone().or(proposal.config);
        if let Some(set) = &self.set {
            let (key, value) = set.split_once('=').context("--set takes KEY=VALUE")?;
            let value = serde_json::from_str(value).unwrap_or_else(|_| Value::from(value));
            ensure!(!config::is_secret(key, &value), "the ledger keeps no secret; set it yourself, and use --by-hand");
            (proposal.key, proposal.value) = (Some(key.to_owned()), Some(value));
        }
        Ok(proposal)
    }
}

/// At a terminal, shows what is about to happen and fails unless the person agrees. Says whether anyone was asked.
fn confirmed(effect: &str) -> Result<bool> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(false);
    }
    write!(io::stderr(), "{effect}Go ahead? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(answer.trim_start().starts_with(['y', 'Y']), "nothing was changed");
    Ok(true)
}

pub fn reject(id: &str, clock: &Clock) -> Result<()> {
    let mut ledger = Ledger::lock()?;
    let id = find_pending(&ledger.entries, id)?.id;
    let verdict = Verdict { id: id.clone(), state: ProposalState::Rejected, backup: None };
    ledger.append(clock.now(), vec![Decision::Verdict(verdict)])?;
    report(ledger, &id, "")
}

pub fn undo(id: &str, dry_run: bool, by_hand: bool, clock: &Clock) -> Result<()> {
    let mut ledger = Ledger::lock()?;
    let proposal = find(&ledger.entries, id)?;
    ensure!(proposal.state != Some(ProposalState::Pending), "{id} still waits, so there is nothing to undo");
    let effect = match &proposal.backup {
        Some(backup) if !by_hand => Setting::applied_by(&proposal)?.revert(backup.as_ref(), dry_run)?,
        _ => String::new(),
    };
    if dry_run {
        drop(ledger);
        return stream::print(&effect);
    }
    let verdict = Verdict { id: proposal.id.clone(), state: ProposalState::Pending, backup: None };
    ledger.append(clock.now(), vec![Decision::Verdict(verdict)])?;
    if let Some(backup) = &proposal.backup {
        // It may hold secrets, and has served its purpose. One that is already gone is no fault.
        let _ = std::fs::remove_file(backup);
    }
    report(ledger, &proposal.id, &effect)
}

/// Prints the proposal as it now stands, once the lock is released.
fn report(ledger: Ledger, id: &str, effect: &str) -> Result<()> {
    let proposal = find(&ledger.entries, id)?;
    drop(ledger);
    view::decided(&proposal, effect)
}
