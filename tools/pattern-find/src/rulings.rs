//! What the ledger has decided about patterns, and a person's way to add to it.
//!
//! Each pattern that the ledger names gets a placeholder variant, to which its members are joined. So a ruling holds
//! when some of those members are gone, and when all are: its stored wordings then stand in for the notes.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::ledger::{self, Decision, Entry, Judge, Ledger, Link};
use shared::record::{Event, Members};
use shared::{id, stream};

use crate::catalog::{Catalog, Form, Id, Variants};
use crate::partition::Partition;

pub struct Rulings<'a> {
    /// A person's before a model's, and then the latest first: the order in which they prevail.
    links: Vec<&'a Link>,
    /// Every pattern named, those whose id matters most first.
    known: Vec<&'a Members>,
    /// The variants of the events that are named.
    events: HashMap<&'a str, Vec<Id>>,
    stand_ins: HashMap<&'a str, Id>,
}

impl<'a> Rulings<'a> {
    pub fn new(entries: &'a [Entry]) -> Self {
        let links = entries.iter().rev().filter_map(|entry| match &entry.decision {
            Decision::Link(link) => Some(link),
            _ => None,
        });
        let mut links: Vec<_> = links.collect();
        links.sort_by_key(|link| std::cmp::Reverse(link.by));
        let mut known: Vec<_> = entries.iter().flat_map(named).collect();
        known.sort_by_key(|(rank, _)| *rank);
        let known: Vec<_> = known.into_iter().map(|(_, members)| members).collect();
        let events =
            known.iter().flat_map(|members| &members.makeup.events).map(|id| (id.as_str(), Vec::new())).collect();
        Self { links, known, events, stand_ins: HashMap::default() }
    }

    /// Remembers an event's variant if the ledger names that event.
    pub fn notice(&mut self, event: &Event, variant: Option<Id>) {
        if let Some(variants) = event.id.as_deref().and_then(|id| self.events.get_mut(id)) {
            variants.extend(variant.filter(|variant| !variants.contains(variant)));
        }
    }

    pub fn add_stand_ins(&mut self, catalog: &mut Catalog) {
        self.ids().for_each(|pattern| catalog.add_placeholder(pattern));
        for text in self.known.iter().flat_map(|members| &members.makeup.wordings) {
            if !self.stand_ins.contains_key(text.as_str()) {
                self.stand_ins.extend(catalog.add_stand_in(text).map(|id| (text.as_str(), id)));
            }
        }
    }

    /// The ids that the ledger knows. A group that has several keeps the first.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.known.iter().filter_map(|members| members.pattern.parse().ok())
    }

    /// Joins and separates as the ledger says. `families` are tonight's templates and keys, by their ids.
    pub fn apply(&self, variants: &Variants, families: &HashMap<Id, Vec<usize>>, partition: &mut Partition) {
        let resolve = |members| self.resolve(members, variants, families);
        for link in &self.links {
            let mut sides = [resolve(&link.a), resolve(&link.b)];
            // When a shape is split from its own pattern, it is on both sides, and belongs to the narrower one.
            sides.sort_by_key(Vec::len);
            let [narrow, wide] = &sides;
            let (Some(&a), Some(&b)) = (narrow.first(), wide.first()) else { continue };
            if link.same {
                partition.join(a, b);
            } else {
                partition.separate(a, b);
            }
            let text_of = |place: &usize| match &variants.all[*place].form {
                Form::Wording(wording) => Some(wording.text),
                _ => None,
            };
            let texts: Vec<_> = narrow.iter().filter_map(text_of).collect();
            let stand_ins = [&link.a, &link.b].into_iter().flat_map(|members| &members.makeup.wordings);
            let echoes = stand_ins.filter(|text| texts.contains(&id::hash([text])));
            let echoes = echoes.filter_map(|text| variants.place(*self.stand_ins.get(text.as_str())?));
            narrow.iter().copied().chain(echoes).for_each(|place| _ = partition.join(a, place));
            wide.iter().for_each(|place| _ = partition.join(b, *place));
        }
        for members in &self.known {
            let places = resolve(members);
            places.iter().for_each(|place| _ = partition.join(places[0], *place));
        }
    }

    /// The places of a pattern's placeholder, and then of its members.
    fn resolve(&self, members: &Members, variants: &Variants, families: &HashMap<Id, Vec<usize>>) -> Vec<usize> {
        let Ok(pattern) = members.pattern.parse::<Id>() else { return Vec::new() };
        let shapes = members.makeup.shapes.iter().filter_map(|shape| shape.parse().ok());
        let events = members.makeup.events.iter().filter_map(|id| self.events.get(id.as_str())).flatten().copied();
        let stand_ins = members.makeup.wordings.iter().filter_map(|text| self.stand_ins.get(text.as_str()).copied());
        let mut places: Vec<_> = shapes.chain(events).chain([pattern]).filter_map(|id| variants.place(id)).collect();
        places.extend(families.get(&pattern).into_iter().flatten());
        places.retain(|place| !matches!(variants.all[*place].form, Form::Remedy(_)));
        if places.iter().any(|place| !variants.all[*place].is_note) || places.is_empty() {
            places.retain(|place| !variants.all[*place].is_note);
            places.extend(stand_ins.filter_map(|id| variants.place(id)));
        }
        places.sort_unstable();
        places.dedup();
        variants.place(pattern.placeholder()).into_iter().chain(places).collect()
    }
}

/// The patterns that an entry names, each with how much it matters that it keeps its id.
fn named(entry: &Entry) -> Vec<(u8, &Members)> {
    match &entry.decision {
        Decision::Lesson(lesson) => vec![(0, &lesson.members)],
        Decision::Dismiss { members } => vec![(1, members)],
        Decision::Proposal(proposal) => proposal.members.iter().map(|members| (2, members)).collect(),
        Decision::Link(link) => vec![(3, &link.a), (3, &link.b)],
        _ => Vec::new(),
    }
}

/// Appends a person's ruling on two patterns to the ledger.
pub fn record(a: Id, b: Id, same: bool, clock: &Clock) -> Result<Outcome> {
    ensure!(a != b, "both ids are {a}; name two different patterns");
    let mut ledger = Ledger::lock()?;
    let findings = ledger::last_findings()?;
    let members = |id: Id| {
        let pattern = id.to_string();
        let reported = findings.iter().find(|finding| finding.pattern == pattern).map(|finding| finding.as_members());
        let mut decided = ledger.entries.iter().rev().flat_map(named).map(|(_, members)| members);
        reported.or_else(|| decided.find(|members| members.pattern == pattern).cloned()).unwrap_or_else(|| {
            if !findings.is_empty() && !findings.iter().any(|finding| finding.members.shapes.contains(&pattern)) {
                cli::say(format_args!("{id} was not in the last report, so check it for a typing error"));
            }
            Members { pattern, ..Members::default() }
        })
    };
    let link = Link { a: members(a), b: members(b), same, by: Judge::Person };
    ledger.append(clock.now(), vec![Decision::Link(link)])?;
    drop(ledger);
    let ruling = if same { "are one pattern" } else { "stay apart" };
    stream::print(&format!("{a} and {b} {ruling} from the next run on.\n"))?;
    Ok(Outcome::Success)
}
