//! Notes, and the one [`Insight`] that several wordings of the same thing make.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::NaiveDate;
use shared::clock::Clock;
use shared::id;
use shared::record::{Event, Kind, Origin, Source};
use shared::text::clip;

use crate::likeness::{Index, Wording};
use crate::worth::{self, Reason};

const STORY_CHARS: usize = 100;
const REMEDY_CHARS: usize = 180;
const ROUTINE_LABELS: usize = 12;
const ROUTINE_VARIANTS: usize = 4;

pub struct Note {
    pub event: Event,
    /// The record as it arrived.
    pub json: String,
    /// What happened, why, and what to do, together.
    pub text: String,
    pub day: Option<NaiveDate>,
    pub reasons: Vec<Reason>,
    may_gain: bool,
}

impl Note {
    /// `None` for what is not a note by the agent or its owner, or has no chance of `least` points.
    pub fn new(event: Event, json: &str, least: i32, clock: &Clock) -> Option<Self> {
        // Memory files are loaded anyway. What a tool or a guest said must not become something that the agent trusts.
        let is_written_down = matches!(event.source, None | Some(Source::Notes | Source::Corrections | Source::Other));
        let is_trusted = !matches!(event.origin, Some(Origin::Tool | Origin::Guest));
        let is_prose = matches!(
            event.kind,
            Kind::Note | Kind::Lesson | Kind::Fix | Kind::Failure | Kind::Correction | Kind::Claim | Kind::Change
        );
        if !(is_written_down && is_trusted && is_prose) {
            return None;
        }
        let (text, own_words) = worded(&event);
        let reasons = worth::reasons(&event, &own_words);
        let may_gain = worth::may_gain_by_returning(&text, &reasons);
        let day = event.local_day(clock);
        (may_gain || worth::score(&reasons) >= least).then(|| Self {
            event,
            json: json.to_owned(),
            text,
            day,
            reasons,
            may_gain,
        })
    }

    /// The same wherever and whenever these words are written.
    pub fn id(&self) -> String {
        let letters: String = self.text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        id::short(id::hash([letters]))
    }
}

/// What happened, why, and what to do, as one text; and the same without the labels added here, which are no cues.
fn worded(event: &Event) -> (String, String) {
    let parts = [("Cause", &event.cause), (if event.fix_is_rule() { "Rule" } else { "Fix" }, &event.fix)];
    let parts =
        parts.map(|(label, field)| Some((label, field.as_deref().filter(|field| !event.text.contains(field))?)));
    // The rule comes last, so a long story before it must not use up the entry.
    let shortened = |part| if parts[1].is_some() { clip(part, STORY_CHARS) } else { part.into() };
    let mut text = shortened(event.text.trim()).into_owned();
    let mut own_words = text.clone();
    for (label, field) in parts.into_iter().flatten() {
        let field = if label == "Cause" { shortened(field) } else { clip(field, REMEDY_CHARS) };
        text = format!("{} — {label}: {field}", text.trim_end_matches(['.', '。']));
        own_words = format!("{own_words}. {field}");
    }
    (text, own_words)
}

pub struct Insight {
    /// The best of its wordings, and of equals the earliest.
    pub note: Note,
    /// The ids of all of them.
    pub ids: BTreeSet<String>,
    pub days: BTreeSet<NaiveDate>,
    pub score: i32,
}

/// Joins the notes that say the same, oldest first.
pub fn insights(mut notes: Vec<Note>) -> Vec<Insight> {
    notes.sort_by(|a, b| {
        (a.day, &a.event.file, a.event.line, &a.text).cmp(&(b.day, &b.event.file, b.event.line, &b.text))
    });
    mark_routine(&mut notes);
    let (mut index, mut groups) = (Index::<usize>::default(), Vec::<Vec<Note>>::new());
    for note in notes {
        let wording = Wording::of(&note.text);
        match index.find(&wording) {
            Some(group) => groups[*group].push(note),
            None => {
                index.add(wording, groups.len());
                groups.push(vec![note]);
            }
        }
    }
    groups.into_iter().filter_map(Insight::new).collect()
}

/// Scripts and templates write the same form over and over, and its words then say nothing about the one note.
fn mark_routine(notes: &mut [Note]) {
    let label = |note: &Note| worth::label(&note.text).map(str::to_lowercase);
    let form = |note: &Note| note.text.replace(|c: char| c.is_ascii_digit(), "");
    // "Decision: not promoted, since…" is the same box ticked again.
    let opening = |note: &Note| {
        let rest = &note.text[worth::label(&note.text)?.len()..];
        Some((label(note), rest.split([' ', ';', ',', '.']).take(3).collect::<String>()))
    };
    let mut openings = HashMap::<_, HashSet<&str>>::new();
    let mut labels = HashMap::<_, (HashSet<&str>, HashSet<_>)>::new();
    let mut forms = HashMap::<_, HashSet<&str>>::new();
    for note in notes.iter() {
        let (texts, days) = labels.entry(label(note)).or_default();
        texts.insert(&note.text);
        days.insert(note.day);
        openings.entry(opening(note)).or_default().insert(&note.text);
        forms.entry(form(note)).or_default().insert(&note.text);
    }
    // Someone who writes "Decision:" once a week means it. A log with that field in every entry does not.
    labels.retain(|label, (texts, days)| label.is_some() && texts.len() >= ROUTINE_LABELS.max(days.len() * 2));
    forms.retain(|_, texts| texts.len() >= ROUTINE_VARIANTS);
    openings.retain(|opening, texts| opening.is_some() && texts.len() >= ROUTINE_VARIANTS);
    let is_routine: Vec<bool> = notes
        .iter()
        .map(|note| {
            labels.contains_key(&label(note))
                || forms.contains_key(&form(note))
                || openings.contains_key(&opening(note))
        })
        .collect();
    for (note, _) in notes.iter_mut().zip(is_routine).filter(|(_, is_routine)| *is_routine) {
        note.reasons.push(Reason::Routine);
        note.may_gain = false;
    }
}

/// The insights that score at least `least`, and of each day's, only the best few.
pub fn best(insights: &[Insight], least: i32, per_day: usize) -> Vec<&Insight> {
    let mut ranked: Vec<_> = insights.iter().zip(0..).filter(|(insight, _)| insight.score >= least).collect();
    ranked.sort_by_key(|(insight, _)| Reverse((insight.score, insight.note.text.len().min(200))));
    let mut taken = HashMap::<_, usize>::new();
    ranked.retain(|(insight, _)| {
        let Note { day, event, .. } = &insight.note;
        *taken.entry((*day, event.file.as_ref().filter(|_| day.is_none()))).and_modify(|count| *count += 1).or_insert(1)
            <= per_day
    });
    ranked.sort_by_key(|(_, place): &(_, usize)| *place);
    ranked.into_iter().map(|(insight, _)| insight).collect()
}

impl Insight {
    fn new(notes: Vec<Note>) -> Option<Self> {
        let ids = notes.iter().map(Note::id).collect();
        let days: BTreeSet<_> = notes.iter().filter_map(|note| note.day).collect();
        let is_routine = notes.len() >= days.len() * 2 + 2;
        let mut note = notes.into_iter().min_by_key(|note| -worth::score(&note.reasons))?;
        if days.len() > 1 && note.may_gain && !is_routine {
            // An address or a price that is written down again and again is no passing figure.
            note.reasons.retain(|reason| *reason != Reason::Figures);
            note.reasons.push(Reason::Returns(days.len()));
        }
        Some(Self { score: worth::score(&note.reasons), note, ids, days })
    }
}
