//! What a short correction asks for and what it rejects.
//!
//! "No, use pnpm" has too few terms to match anything by overlap, while "use pnpm, not npm" and "use npm, not pnpm"
//! have all of theirs in common.

use std::sync::LazyLock;

use shared::terms::Class;
use shared::words::Phrases;

use super::WORDS;
use super::bag::Bag;
use super::story::clauses;

struct Cues {
    rejects_next: Phrases,
    rejects_previous: Phrases,
    asks: Phrases,
    limits: Phrases,
    reports: Phrases,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| Cues {
    rejects_next: WORDS.phrases("rejects-next"),
    rejects_previous: WORDS.phrases("rejects-previous"),
    asks: WORDS.phrases("asks"),
    limits: WORDS.phrases("limits"),
    reports: WORDS.phrases("reports"),
});

/// Anything longer has terms enough to be compared as other notes are.
const MAX_BYTES: usize = 200;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instruction {
    wanted: Vec<u64>,
    rejected: Vec<u64>,
}

impl Instruction {
    pub fn of(text: &str) -> Option<Self> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let (mut asked, mut offered, mut rejected) = (Vec::new(), Vec::new(), Vec::new());
        // "Used npm instead of pnpm" tells what happened, and means the opposite of what it would as an order.
        for clause in clauses(text).filter(|clause| !CUES.reports.is_in(clause)) {
            let (refusal, rest) = split(clause);
            rejected.extend(refusal.map(core));
            if CUES.asks.is_in(rest) { asked.push(core(rest)) } else { offered.push(core(rest)) }
        }
        // In "pnpm, not npm" only the contrast says that something is asked for.
        let wanted = if asked.is_empty() && !rejected.is_empty() { offered } else { asked };
        let (wanted, rejected) = (Bag::of(wanted), Bag::of(rejected));
        let only = |ours: &Bag, theirs: &Bag| {
            let is_all_common = ours.subjects().next().is_none() && ours.len() > 1;
            let telling =
                ours.iter().filter(|(term, class)| (is_all_common || *class != Class::Common) && !theirs.has(*term));
            telling.map(|(term, _)| term).collect::<Vec<_>>()
        };
        let instruction = Self { wanted: only(&wanted, &rejected), rejected: only(&rejected, &wanted) };
        (instruction.wanted.len() + instruction.rejected.len() > 0).then_some(instruction)
    }

    /// Whether both ask for the same thing, or one only rejects what the other does too.
    pub fn agrees_with(&self, other: &Self) -> bool {
        if self.wanted.is_empty() || other.wanted.is_empty() {
            !self.rejected.is_empty() && self.rejected == other.rejected
        } else {
            self.wanted == other.wanted
        }
    }

    /// Whether one asks for what the other rejects.
    pub fn opposes(&self, other: &Self) -> bool {
        let meet = |a: &[u64], b: &[u64]| a.iter().any(|term| b.contains(term));
        let covers =
            |rejected: &[u64], wanted: &[u64]| !wanted.is_empty() && wanted.iter().all(|term| rejected.contains(term));
        (meet(&self.wanted, &other.rejected) && meet(&other.wanted, &self.rejected))
            || covers(&self.rejected, &other.wanted)
            || covers(&other.rejected, &self.wanted)
    }
}

/// What a clause rejects, and the rest of it.
fn split(clause: &str) -> (Option<&str>, &str) {
    match (CUES.rejects_previous.find_all(clause).first(), CUES.rejects_next.find_all(clause).first()) {
        (Some(cue), _) => (Some(&clause[..cue.start]), &clause[cue.end..]),
        (None, Some(cue)) => (Some(&clause[cue.end..]), &clause[..cue.start]),
        (None, None) => (None, clause),
    }
}

/// "Use pnpm", of "use pnpm in this repo".
fn core(part: &str) -> &str {
    let cuts = CUES.limits.find_all(part).into_iter().map(|cue| &part[..cue.start]);
    cuts.into_iter().find(|before| Bag::of([*before]).subjects().next().is_some()).unwrap_or(part)
}
