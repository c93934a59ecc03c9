//! The distinct variants among the events: all that grouping needs, however many events there are.
//!
//! Whatever is kept of a variant's events is a minimum, a maximum or a union, so neither their order nor a repeat of
//! one can change it.

use std::collections::hash_map::Entry;
use std::fmt;
use std::str::FromStr;

use chrono::NaiveDate;
use foldhash::HashMap;
use shared::id;
use shared::record::{Event, Kind, Origin};

use crate::across::Sightings;
use crate::prose::Wording;
use crate::shape;

/// The id of a variant or a pattern: the 48 bits of a hash that [`id::short`] prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

impl Id {
    pub fn of(hash: u64) -> Self {
        Self(hash & !0xffff)
    }

    /// The id of a shape, and of a template that reads the same.
    pub fn of_shape(shape: &str, is_note: bool) -> Self {
        Self::of(id::hash([if is_note { "note" } else { "problem" }, shape]))
    }

    /// The id of the variant that stands for the pattern of this id, whether or not any event does.
    pub fn placeholder(self) -> Self {
        Self(self.0 | 1)
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&id::short(self.0))
    }
}

impl FromStr for Id {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_id = text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let bits = u64::from_str_radix(text, 16).ok().filter(|_| is_id);
        bits.map(|bits| Self(bits << 16)).ok_or("a pattern's id is 12 hex digits; copy it from the report")
    }
}

/// One way in which something was said.
pub struct Variant {
    pub id: Id,
    /// Notes never share a pattern with problems.
    pub is_note: bool,
    /// The first day on which it was seen.
    pub first: Option<NaiveDate>,
    pub form: Form,
}

pub enum Form {
    /// Machine text, with what is known of its failures if it had any.
    Shape(Box<str>, Option<Box<Sightings>>),
    /// Prose.
    Wording(Box<Wording>),
    /// A fix or a lesson, which may join a problem's pattern but never makes or bridges one.
    Remedy(Box<Wording>),
    /// Something that the agent claimed or was stopped from doing, which needs no error message.
    Conduct,
    /// A pattern that the ledger or a key names.
    Placeholder,
}

/// The shape of an event that is grouped as machine text. A log's claims and changes are grouped like its notes.
pub fn shape_of(event: &Event) -> Option<String> {
    let is_log_line = matches!(event.kind, Kind::Claim | Kind::Change) && event.origin == Some(Origin::Tool);
    ((is_log_line || event.kind == Kind::Note || event.is_problem()) && !event.is_prose()).then(|| {
        let mut shape = String::with_capacity(event.text.len());
        shape::of(event, &mut shape);
        shape
    })
}

#[derive(Default)]
pub struct Catalog {
    variants: HashMap<Id, Variant>,
}

impl Catalog {
    /// Enters an event with its [`shape_of`], if it is of a kind that is grouped by its text.
    pub fn add(&mut self, event: &Event, shape: Option<&str>, day: Option<NaiveDate>) -> Option<Id> {
        let is_remedy = matches!(event.kind, Kind::Fix | Kind::Lesson);
        let variant = match shape {
            Some(shape) => self.add_shape(event, shape, day),
            None if is_remedy || event.kind == Kind::Note || event.is_problem() => self.add_prose(event, is_remedy),
            None => return None,
        };
        variant.seen(day);
        Some(variant.id)
    }

    pub fn add_conduct(&mut self, id: Id, day: Option<NaiveDate>) {
        self.enter(id, false, || Form::Conduct).seen(day);
    }

    pub fn add_placeholder(&mut self, pattern: Id) {
        self.enter(pattern.placeholder(), false, || Form::Placeholder);
    }

    /// Enters a wording that the ledger kept, unless it says nothing by itself.
    pub fn add_stand_in(&mut self, text: &str) -> Option<Id> {
        let wording = Wording::new(&Event::new(Kind::Correction, text));
        let id = Id::of(id::hash(["stand-in", text]));
        wording.has_content().then(|| self.enter(id, false, || Form::Wording(Box::new(wording))).id)
    }

    pub fn finish(mut self) -> Variants {
        let named = self.variants.values().filter_map(|variant| match &variant.form {
            Form::Wording(wording) | Form::Remedy(wording) => wording.names,
            _ => None,
        });
        named.collect::<Vec<_>>().into_iter().for_each(|pattern| self.add_placeholder(pattern));
        let mut all: Vec<_> = self.variants.into_values().collect();
        all.sort_unstable_by_key(|variant| variant.id);
        Variants { places: all.iter().enumerate().map(|(place, variant)| (variant.id, place)).collect(), all }
    }

    fn add_shape(&mut self, event: &Event, shape: &str, day: Option<NaiveDate>) -> &mut Variant {
        let is_note = !event.is_problem();
        let id = Id::of_shape(shape, is_note);
        let new = || Variant { id, is_note, first: None, form: Form::Shape(shape.into(), None) };
        let variant = self.variants.entry(id).or_insert_with(new);
        if let (Form::Shape(_, sightings), false) = (&mut variant.form, is_note) {
            sightings.get_or_insert_default().add(event, day);
        }
        variant
    }

    fn add_prose(&mut self, event: &Event, is_remedy: bool) -> &mut Variant {
        let beside = [&event.cause, &event.fix, &event.key, &event.context, &event.job];
        let parts =
            [event.kind.name(), &event.text].into_iter().chain(beside.map(|field| field.as_deref().unwrap_or("")));
        let mut id = Id::of(id::hash(parts));
        let form = if is_remedy { Form::Remedy } else { Form::Wording };
        if let Entry::Vacant(vacant) = self.variants.entry(id) {
            let wording = Wording::new(event);
            if wording.has_content() || event.kind == Kind::Note {
                let is_note = event.kind == Kind::Note;
                vacant.insert(Variant { id, is_note, first: None, form: form(Box::new(wording)) });
            } else {
                // "No, that's wrong" is about something else each time, so each event is a variant of its own.
                let place = || format!("{:?}", (&event.file, event.line, event.time, event.day, &event.turn));
                id = Id::of(id::hash([id.to_string(), event.id.clone().unwrap_or_else(place)]));
            }
        }
        self.enter(id, false, || form(Box::new(Wording::new(event))))
    }

    fn enter(&mut self, id: Id, is_note: bool, form: impl FnOnce() -> Form) -> &mut Variant {
        self.variants.entry(id).or_insert_with(|| Variant { id, is_note, first: None, form: form() })
    }
}

impl Variant {
    fn seen(&mut self, day: Option<NaiveDate>) {
        self.first = self.first.into_iter().chain(day).min();
    }
}

/// Every variant, in the order of their ids. Grouping knows a variant by its place here, which input order cannot move.
pub struct Variants {
    pub all: Vec<Variant>,
    places: HashMap<Id, usize>,
}

impl Variants {
    pub fn place(&self, id: Id) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// The wordings of problems, or of notes, with their places.
    pub fn wordings(&self, of_notes: bool) -> impl Iterator<Item = (usize, &Wording)> {
        self.all.iter().enumerate().filter_map(move |(place, variant)| match &variant.form {
            Form::Wording(wording) if variant.is_note == of_notes => Some((place, &**wording)),
            _ => None,
        })
    }
}
