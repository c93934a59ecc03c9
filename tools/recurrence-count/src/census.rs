//! Sorts events into tallies, and makes the findings from them in order of rank.

use std::collections::hash_map::Entry;

use anyhow::Result;
use foldhash::HashMap;
use serde_json::Value;
use shared::clock::Clock;
use shared::id;
use shared::record::{self, ApprovedFix, Event, Finding, Kind, Sign, SignDetail, Similar, Window};
use shared::stream::Line;

use crate::history::History;
use crate::signs::{after_change::Changes, failing, relapse, silent};
use crate::tally::Tally;

/// The tallies, by a name and by a number that is short enough to keep for each failure.
#[derive(Default)]
pub struct Tallies {
    numbers: HashMap<Box<str>, u32>,
    /// Boxed, since a growing list is copied.
    all: Vec<(Box<str>, Box<Tally>)>,
}

impl Tallies {
    fn number(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            let number = self.all.len() as u32;
            self.numbers.insert(name.into(), number);
            self.all.push((name.into(), Box::default()));
            number
        })
    }

    pub fn get(&self, number: u32) -> (&str, &Tally) {
        let (name, tally) = &self.all[number as usize];
        (name, tally)
    }

    fn get_mut(&mut self, number: u32) -> &mut Tally {
        &mut self.all[number as usize].1
    }
}

pub struct Census {
    clock: Clock,
    window: Window,
    by: Option<String>,
    tallies: Tallies,
    /// With `--by`: the events that are neither problems nor notes, which are counted when there is nothing else.
    bystanders: Tallies,
    history: History,
    /// The hash of each id, as bytes so that it needs no padding, and whether it has counted as an incident.
    seen: HashMap<[u8; 8], bool>,
}

/// A finding that is not made yet, since all of them together would take several times the tallies' memory.
enum Pending {
    Tally(u32),
    Made(Box<Finding>),
}

impl Census {
    pub fn new(clock: Clock, window: Window, by: Option<String>) -> Self {
        let (tallies, bystanders, history, seen) = Default::default();
        Self { clock, window, by, tallies, bystanders, history, seen }
    }

    pub fn add(&mut self, event: &mut Event, line: Line<'_>) -> Result<()> {
        event.day = event.local_day(&self.clock);
        let has_happened = event.time.is_none_or(|time| time <= self.clock.now()) && event.day <= Some(self.window.to);
        let in_window = has_happened && event.day >= Some(self.window.from);
        let counts = event.is_problem() || matches!(event.kind, Kind::Interrupt | Kind::Note);
        if let Some(field) = &self.by {
            let (is_new, is_incident) = first_of_its_id(&mut self.seen, event, in_window);
            let tallies = if counts || field == "kind" { &mut self.tallies } else { &mut self.bystanders };
            for value in values(&line.parse()?, field) {
                let number = tallies.number(&value);
                tallies.get_mut(number).events += u64::from(is_new);
                tallies.get_mut(number).count(&mut event.clone(), is_incident, &self.window);
            }
            return Ok(());
        }
        if has_happened {
            self.history.add(event);
        }
        let counts = counts || (event.kind == Kind::Claim && event.signs.contains(&Sign::Unverified));
        let number = match &event.pattern {
            Some(pattern) => self.tallies.number(pattern),
            // Without pattern-find, the same text is the same pattern. An interrupt has nothing to go by.
            None if counts && event.kind != Kind::Interrupt => self.tallies.number(&id::short(id::hash([&event.text]))),
            None => return Ok(()),
        };
        let tally = self.tallies.get_mut(number);
        if has_happened {
            tally.learn(event);
        }
        let ordinary_work = event.routine && !event.signs.contains(&Sign::FalseSuccess);
        if counts && !ordinary_work {
            self.history.add_failure(event, number);
            let (is_new, is_incident) = first_of_its_id(&mut self.seen, event, in_window);
            tally.events += u64::from(is_new);
            tally.count(event, is_incident, &self.window);
        }
        Ok(())
    }

    pub fn add_approved(&mut self, approved: ApprovedFix) {
        let Tallies { numbers, all } = &mut self.tallies;
        let by_id = approved.members.ids().find_map(|id| numbers.get(id)).map(|number| *number as usize);
        if let Some(place) =
            by_id.or_else(|| all.iter().position(|(_, tally)| tally.has_shape(&approved.members.pattern)))
        {
            all[place].1.rare_mut().remedies.add_approved(approved.fix, self.clock.local(approved.time).date_naive());
        }
    }

    /// How many findings there are, and a function that makes the one at a place, from the most pressing on.
    /// `complete` says whether anything may be concluded from absence.
    pub fn findings(&mut self, complete: bool) -> (usize, impl Fn(usize) -> Finding + Sync) {
        self.seen = HashMap::default();
        self.history.settle();
        if self.tallies.all.is_empty() {
            std::mem::swap(&mut self.tallies, &mut self.bystanders);
        }
        let this = &*self;
        let (failing, mut made) = failing::find(&this.history, &this.tallies, &this.window);
        if complete {
            made.extend(silent::find(&this.history, &this.window));
        }
        let counted = this.tallies.all.iter().zip(0..).filter(|((_, tally), _)| tally.events > 0);
        let mut ranked: Vec<_> = counted
            .map(|((_, tally), number)| {
                let count = if this.by.is_some() { 0 } else { tally.occurrences.incidents().len() as u32 };
                (record::rank(failing.contains_key(&number), count, tally.events), Pending::Tally(number))
            })
            .chain(made.into_iter().map(|made| (made.rank(), Pending::Made(Box::new(made)))))
            // The start of a name settles nearly every tie, without following a pointer for each comparison.
            .map(|(rank, pending)| {
                ((rank, this.name(&pending).as_bytes().first_chunk().copied().map(u64::from_be_bytes)), pending)
            })
            .collect();
        ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| this.name(&a.1).cmp(this.name(&b.1))));
        let changes = Changes::new(&this.history, &this.window);
        (ranked.len(), move |place: usize| {
            with_advice(match &ranked[place].1 {
                Pending::Made(finding) => (**finding).clone(),
                Pending::Tally(number) => this.finding(*number, failing.get(number), &changes),
            })
        })
    }

    fn name<'a>(&'a self, pending: &'a Pending) -> &'a str {
        match pending {
            Pending::Tally(number) => self.tallies.get(*number).0,
            Pending::Made(finding) => &finding.pattern,
        }
    }

    fn finding(&self, number: u32, failing: Option<&SignDetail>, changes: &Changes<'_>) -> Finding {
        let (name, tally) = self.tallies.get(number);
        let mut finding = tally.finding(name, &self.window);
        if let Some(field) = &self.by {
            let pattern = id::short(id::hash([field, name]));
            return Finding { pattern, text: name.to_owned(), template: None, by: Some(field.clone()), ..finding };
        }
        if finding.of != Some(Kind::Note) {
            let across_days = [failing.cloned(), relapse::find(tally, &finding), changes.find(number, tally)];
            finding.sign_details.extend(across_days.into_iter().flatten());
        }
        let others = tally.rare().into_iter().flat_map(|rare| rare.similar.iter());
        let others = others.filter_map(|pattern| Some(self.tallies.get(*self.tallies.numbers.get(pattern.as_str())?)));
        finding.similar = others
            .filter(|(pattern, other)| *pattern != name && other.events > 0)
            .map(|(pattern, other)| Similar { pattern: pattern.to_owned(), text: other.text().0.to_owned() })
            .collect();
        finding
    }
}

/// Whether the event is new, and whether it is the first of its id in the window. Those without an id are all new.
fn first_of_its_id(seen: &mut HashMap<[u8; 8], bool>, event: &Event, in_window: bool) -> (bool, bool) {
    let Some(id) = &event.id else { return (true, in_window) };
    match seen.entry(id::hash([id]).to_le_bytes()) {
        Entry::Vacant(unseen) => (true, *unseen.insert(in_window)),
        // A journal or another machine may have dated the earlier copy otherwise.
        Entry::Occupied(mut counted) => (false, in_window && !counted.insert(true)),
    }
}

fn with_advice(mut finding: Finding) -> Finding {
    finding.sign_details.sort();
    finding.signs = finding.sign_details.iter().map(|detail| detail.sign).collect();
    finding.advice = finding.signs.first().map(|sign| sign.advice().to_owned());
    finding
}

/// The values of a field, which may be nested (`review.score`). Each element of an array is one.
fn values(record: &Value, field: &str) -> Vec<String> {
    let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match field.split('.').fold(record, |value, name| &value[name]) {
        Value::Null => vec!["(none)".to_owned()],
        Value::Array(items) => items.iter().map(show).collect(),
        value => vec![show(value)],
    }
}
