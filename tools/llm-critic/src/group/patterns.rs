//! Tonight's prose patterns, and the lessons that had no event tonight.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use foldhash::HashMap;
use shared::clock::Clock;
use shared::ledger::{Decision, Entry};
use shared::record::{Event, Kind, Makeup, Members};
use shared::redact;

/// How many events, shapes and wordings a link keeps of a pattern.
const SAMPLE: usize = 8;
const WORDING_CHARS: usize = 400;

#[derive(Default)]
pub struct Pattern {
    pub members: Members,
    /// What the model reads: texts, with their causes.
    pub wordings: Vec<String>,
    pub last_day: Option<NaiveDate>,
    pub is_tonight: bool,
    /// Of patterns that are joined, the lowest keeps its id: first a lesson's, then any that the ledger knows.
    pub seniority: (u8, usize),
    of_notes: bool,
}

impl Pattern {
    /// Whether it belongs on the lists of notes, or on those of problems. The two never share a pattern.
    pub fn is_comparable(&self, of_notes: bool) -> bool {
        self.of_notes == of_notes && !self.wordings.is_empty()
    }
}

/// Patterns, which other modules name by their place in `all`.
#[derive(Default)]
pub struct Patterns {
    pub all: Vec<Pattern>,
    /// The place of every id of a pattern, a shape or an event.
    places: HashMap<String, usize>,
    /// Events by pattern, until [`Self::complete`] puts them in an order that does not depend on the input's.
    events: BTreeMap<String, Vec<Event>>,
}

impl Patterns {
    pub fn add(&mut self, mut event: Event, clock: &Clock) {
        if let Some(pattern) = event.pattern.take().filter(|_| event.is_prose()) {
            event.day = event.local_day(clock);
            self.events.entry(pattern).or_default().push(event);
        }
    }

    /// Ends the input, and adds what the ledger knows.
    pub fn complete(&mut self, entries: &[Entry]) {
        for (id, mut events) in std::mem::take(&mut self.events) {
            events.sort_by(|a, b| (a.day, &a.text, &a.id).cmp(&(b.day, &b.text, &b.id)));
            let ids = events.iter().flat_map(|event| event.shape.iter().chain(&event.id));
            self.places.extend(ids.chain([&id]).map(|id| (id.clone(), self.all.len())));
            self.all.push(pattern(id, &events));
        }
        for (line, entry) in entries.iter().enumerate() {
            let (rank, members) = match &entry.decision {
                Decision::Lesson(lesson) => (0, Some(&lesson.members)),
                Decision::Dismiss { members, .. } => (1, Some(members)),
                Decision::Proposal(proposal) => (1, proposal.members.as_ref()),
                Decision::Link(link) => (2, Some(&link.a)),
                _ => continue,
            };
            let Some(members) = members else { continue };
            match self.resolve(members) {
                Some(place) => self.all[place].seniority = self.all[place].seniority.min((rank, line)),
                None if rank == 0 && !members.makeup.wordings.is_empty() => {
                    self.places.extend(members.ids().map(|id| (id.to_owned(), self.all.len())));
                    let (members, wordings) = (members.clone(), members.makeup.wordings.clone());
                    self.all.push(Pattern { members, wordings, seniority: (rank, line), ..Pattern::default() });
                }
                None => {}
            }
        }
    }

    /// The pattern that has this id, or a shape or event of this id.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    /// The pattern that a decision is about.
    pub fn resolve(&self, members: &Members) -> Option<usize> {
        members.ids().find_map(|id| self.find(id))
    }
}

fn pattern(id: String, events: &[Event]) -> Pattern {
    let telling = || events.iter().filter(|event| event.is_problem() || event.kind == Kind::Note);
    let with_cause = |event: &Event| match event.cause.as_ref().filter(|cause| !event.text.contains(*cause)) {
        Some(cause) => format!("{} (cause: {cause})", event.text),
        None => event.text.clone(),
    };
    let makeup = Makeup {
        events: sample(events.iter().filter_map(|event| event.id.clone())),
        shapes: sample(events.iter().filter_map(|event| event.shape.clone())),
        wordings: sample(telling().map(|event| redact::excerpt(&event.text, WORDING_CHARS))),
    };
    Pattern {
        members: Members { pattern: id, makeup },
        wordings: sample(telling().map(|event| redact::excerpt(&with_cause(event), WORDING_CHARS))),
        last_day: events.last().and_then(|event| event.day),
        is_tonight: true,
        seniority: (u8::MAX, 0),
        of_notes: events.iter().all(|event| event.kind == Kind::Note),
    }
}

fn sample(values: impl Iterator<Item = String>) -> Vec<String> {
    let mut sample = Vec::new();
    for value in values {
        if !sample.contains(&value) {
            sample.push(value);
        }
        if sample.len() == SAMPLE {
            break;
        }
    }
    sample
}
