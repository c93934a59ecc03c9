//! Proposals: those that wait for a person, and what became of the others.

use anyhow::Result;
use shared::clock::Clock;
use shared::markdown::{code, inline};
use shared::record::{ChangeType, Proposal, ProposalState, Summary};
use shared::stream::Line;
use shared::text::counted;

use super::coverage::place;
use super::{Page, Section, list};

/// How many are listed under each heading.
const LISTED: usize = 30;
const ACTION_CHARS: usize = 400;
const QUOTE_CHARS: usize = 160;

#[derive(Default)]
pub struct Proposals {
    waiting: Vec<Proposal>,
    decided: Vec<Proposal>,
    skipped: Vec<Proposal>,
}

impl Section for Proposals {
    fn take(&mut self, line: Line<'_>) -> Result<bool> {
        if line.kind != "proposal" {
            return Ok(false);
        }
        let proposal: Proposal = line.parse()?;
        match (proposal.change, proposal.state) {
            (ChangeType::Skip, _) => self.skipped.push(proposal),
            (_, None | Some(ProposalState::Pending)) => self.waiting.push(proposal),
            (_, Some(ProposalState::Approved | ProposalState::Rejected)) => self.decided.push(proposal),
        }
        Ok(true)
    }

    fn render(&self, page: &mut Page, _summary: &Summary, _clock: &Clock) {
        if self.waiting.is_empty() && self.decided.is_empty() && self.skipped.is_empty() {
            return;
        }
        page.add("## Proposed changes");
        let mut waiting: Vec<&Proposal> = self.waiting.iter().collect();
        waiting.sort_by_key(|proposal| !proposal.news);
        add_list(page, "", waiting.into_iter().map(in_full).collect());
        if self.waiting.iter().any(|proposal| proposal.state.is_none()) {
            page.add("Nothing is queued until it has passed through `change-gate add`.");
        } else if !self.waiting.is_empty() {
            page.add("Nothing changes until you decide: `change-gate show ID`, then `approve ID` or `reject ID`.");
        }
        add_list(page, "Already decided:", self.decided.iter().map(decided).collect());
        let unanswered: Vec<String> = self.skipped.iter().filter_map(unanswered).collect();
        let needless = self.skipped.len() - unanswered.len();
        add_list(page, "The model gave no usable advice on these:", unanswered);
        if needless > 0 {
            page.add(format!("The model proposed no change for {}.", counted(needless, "item")));
        }
        let is_untold = |proposal: &Proposal| proposal.news && proposal.reason.is_some();
        page.news |= self.waiting.iter().any(|proposal| proposal.news) || self.skipped.iter().any(is_untold);
    }
}

fn add_list(page: &mut Page, lead: &str, items: Vec<String>) {
    let Some(list) = list(items, LISTED) else { return };
    if !lead.is_empty() {
        page.add(lead);
    }
    page.add(list);
}

fn headline(proposal: &Proposal, remark: &str) -> String {
    let id = if proposal.id.is_empty() { String::new() } else { code(&proposal.id, 64) + " " };
    let change = proposal.change.name().replace('_', " ");
    format!("{id}**{change}**{remark}: {}", inline(proposal.what_to_do(), ACTION_CHARS))
}

fn in_full(proposal: &Proposal) -> String {
    let mut lines = vec![headline(proposal, if proposal.news { " (new)" } else { "" })];
    if proposal.text != proposal.what_to_do() && !proposal.text.is_empty() {
        lines.push(format!("Problem: {}", inline(&proposal.text, QUOTE_CHARS)));
    }
    if let Some((model, registry)) = proposal.model.as_ref().zip(proposal.registry) {
        lines.push(format!("Model: {} {}", code(model, QUOTE_CHARS), registry.describe(proposal.download_bytes)));
    }
    if let Some((key, value)) = proposal.key.as_ref().zip(proposal.value.as_ref()) {
        let file = proposal.config.as_ref().map(|file| format!(" in {}", code(file, QUOTE_CHARS))).unwrap_or_default();
        lines.push(format!("Sets {}{file}", code(&format!("{key} = {value}"), QUOTE_CHARS)));
    }
    lines.extend(proposal.lacks().filter(|_| proposal.state.is_some()).map(|lack| format!("To approve: {lack}")));
    let places = proposal.evidence.iter().filter_map(|cited| Some(place(cited.file.as_ref()?, cited.line)));
    let places: Vec<String> = places.take(3).collect();
    if !places.is_empty() {
        lines.push(format!("Evidence: {}", places.join(", ")));
    }
    lines.join("\n  - ")
}

fn decided(proposal: &Proposal) -> String {
    let day = proposal.since.map(|time| format!(" {}", time.date_naive())).unwrap_or_default();
    headline(proposal, &format!(" ({}{day})", proposal.state.map_or("", ProposalState::name)))
}

fn unanswered(proposal: &Proposal) -> Option<String> {
    Some(format!("{} ({})", inline(&proposal.text, QUOTE_CHARS), inline(proposal.reason.as_ref()?, QUOTE_CHARS)))
}
