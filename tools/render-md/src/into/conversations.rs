//! The day's conversations in a daily note: what was asked, done, failed and corrected.
//!
//! Entries are only ever added to, since a transcript can shrink and the note is then the only record.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::NaiveDate;
use shared::block::Block;
use shared::clock::Clock;
use shared::markdown::{code, inline};
use shared::record::{Event, Kind, Origin, Source};
use shared::text::counted;

use super::entries::{self, Entry};
use super::outcome;

const BLOCK: Block = Block("conversations");
const HEADING: &str = "## Conversations";
const TEXT_LIMIT: usize = 200;
const QUOTE_LIMIT: usize = 100;
const FAILURES_SHOWN: usize = 3;

pub fn is_part(event: &Event) -> bool {
    let is_trouble = matches!(event.kind, Kind::Failure | Kind::Correction | Kind::Interrupt);
    event.kind == Kind::Turn || is_trouble && event.source == Some(Source::Transcript)
}

/// A turn and what came of it, or an event whose turn did not arrive.
pub struct Exchange<'a> {
    id: String,
    first: &'a Event,
    troubles: Vec<&'a Event>,
    pub day: NaiveDate,
}

/// The exchanges that a person had a part in. Heartbeats and other scheduled turns would drown them.
pub fn exchanges<'a>(events: &'a [Event], clock: &Clock) -> Vec<Exchange<'a>> {
    let mut turns = BTreeMap::<&str, Vec<&Event>>::new();
    for event in events {
        turns.entry(event.turn.as_deref().or(event.id.as_deref()).unwrap_or(&event.text)).or_default().push(event);
    }
    let exchange = |(turn, mut events): (&str, Vec<&'a Event>)| {
        // Of two copies of one turn, the one that got further comes first.
        events.sort_by_key(|event| {
            (
                event.kind != Kind::Turn,
                std::cmp::Reverse(event.calls.len()),
                event.kind,
                event.time,
                event.line,
                &event.text,
            )
        });
        let first = events[0];
        let is_scheduled = first.job.is_some()
            || first.kind == Kind::Turn && matches!(first.origin, Some(Origin::Agent | Origin::Tool));
        let is_corrected = events.iter().any(|event| event.kind == Kind::Correction);
        // A failing test or build is ordinary work, unless the turn left it failing.
        let unmended = outcome::unmended(first);
        let stayed = |event: &Event| event.id.is_some() && unmended.iter().any(|call| call.event == event.id);
        events.retain(|event| event.kind != Kind::Turn && (!event.routine || stayed(event)));
        let is_wanted = (is_corrected || !is_scheduled) && (first.kind == Kind::Turn || !events.is_empty());
        Some(Exchange { id: entries::id([turn]), first, troubles: events, day: first.local_day(clock)? })
            .filter(|_| is_wanted)
    };
    turns.into_iter().filter_map(exchange).collect()
}

/// The note with these exchanges in its block. Unless it is one day's, entries show their date too.
pub fn write(note: &str, exchanges: &[Exchange<'_>], is_daily: bool, clock: &Clock) -> Result<String> {
    let (mut entries, mut seen) = entries::parse(&BLOCK.read(note)?.unwrap_or_default());
    entries.retain(|entry| entry.text != HEADING);
    let places: HashMap<String, usize> =
        entries.iter().zip(0..).filter_map(|(entry, at)| Some((entry.id()?.to_owned(), at))).collect();
    let mut in_order: Vec<_> = exchanges.iter().collect();
    in_order.sort_by_key(|exchange| (exchange.day, exchange.first.time, exchange.first.line));
    for exchange in in_order {
        let is_new = seen.insert(exchange.id.clone());
        match places.get(&exchange.id) {
            Some(at) => exchange.complete(&mut entries[*at]),
            None if is_new => {
                let mut entry = Entry {
                    text: exchange.headline(is_daily, clock),
                    tags: vec![exchange.id.clone()],
                    ..Entry::default()
                };
                exchange.complete(&mut entry);
                entries.push(entry);
            }
            // A person deleted it.
            None => {}
        }
    }
    let list: String = entries.iter().map(Entry::markdown).collect();
    BLOCK.write(note, &format!("{HEADING}\n\n{list}{}", entries::remember(&seen)))
}

impl Exchange<'_> {
    fn headline(&self, is_daily: bool, clock: &Clock) -> String {
        let event = self.first;
        let date = (!is_daily).then(|| self.day.to_string());
        let time = event.time.map(|time| clock.local(time).format("%H:%M").to_string());
        let project = event.project.as_deref().map(|project| format!("({})", inline(project, 40)));
        let what = match (event.kind, event.origin) {
            (Kind::Turn, Some(Origin::Guest)) => format!("A guest asked: {}", code(&event.text, QUOTE_LIMIT)),
            (Kind::Turn, Some(Origin::Agent | Origin::Tool)) => "In a background run".to_owned(),
            (Kind::Turn, _) => format!("Asked: {}", inline(&event.text, TEXT_LIMIT)),
            _ => "In a conversation".to_owned(),
        };
        format!("- {}", [date, time, project, Some(what)].into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    /// Adds what the entry lacks. Its tags list the lines that it was given, so that edited ones do not come back.
    fn complete(&self, entry: &mut Entry) {
        self.update_reply(entry);
        let mut failures = Vec::new();
        for line in self.troubles.iter().map(|event| trouble(event)) {
            let (mark, is_failure) = (mark(&line), line.starts_with("  - Failed"));
            if is_failure && !failures.contains(&mark) {
                failures.push(mark.clone());
            }
            if !entry.tags.contains(&mark) && (!is_failure || failures.len() <= FAILURES_SHOWN) {
                entry.tags.push(mark);
                entry.below.push(line);
            }
        }
    }

    /// A turn may be flushed while it runs, so its reply is replaced by a later one, unless a person has edited it.
    fn update_reply(&self, entry: &mut Entry) {
        let Some(reply) = self.first.reply.as_deref() else { return };
        let calls: u64 = self.first.calls.iter().map(|call| u64::from(call.repeats) + 1).sum();
        let after = if calls == 0 { String::new() } else { format!(" ({})", counted(calls, "call")) };
        let label = if outcome::is_done(self.first) { "Done" } else { "Replied" };
        let line = format!("  - {label}{after}: {}", inline(reply, TEXT_LIMIT));
        let tag = format!("{}/{calls}", mark(&line));
        let Some(known) = entry.tags.iter_mut().find(|tag| tag.contains('/')) else {
            entry.tags.push(tag);
            return entry.below.insert(0, line);
        };
        let (old_mark, old_calls) = known.split_once('/').unwrap_or_default();
        let unedited = entry.below.iter_mut().find(|old| mark(old) == old_mark);
        if let Some(old) = unedited.filter(|_| old_calls.parse().is_ok_and(|old_calls: u64| old_calls <= calls)) {
            (*old, *known) = (line, tag);
        }
    }
}

fn mark(line: &str) -> String {
    entries::id([line])[..4].to_owned()
}

/// Tool output and a guest's words are quoted, so that the agent does not take them for its owner's.
fn trouble(event: &Event) -> String {
    let call = event.command.as_deref().or(event.tool.as_deref()).map(|call| code(call, 60) + ": ").unwrap_or_default();
    match event.kind {
        Kind::Correction if event.origin == Some(Origin::Guest) => {
            format!("  - A guest objected: {}", code(&event.text, QUOTE_LIMIT))
        }
        Kind::Correction => format!("  - Corrected: {}", inline(&event.text, TEXT_LIMIT)),
        Kind::Interrupt => format!("  - Stopped: {call}{}", code(&event.text, QUOTE_LIMIT)),
        _ => format!("  - Failed: {call}{}", code(&event.text, QUOTE_LIMIT)),
    }
}
