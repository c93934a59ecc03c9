//! The counting rules: how many incidents a pattern's events stand for.

use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta};
use shared::clock::Time;
use shared::id;
use shared::record::{Event, Incident, Kind, Source};

use crate::sample;

/// Failures closer than this are one incident.
const GAP: TimeDelta = TimeDelta::hours(2);

/// What makes events one stretch. Within a source and a day, that is all that the rules need to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    /// Timed failures of one clock hour. No gap within it can reach [`GAP`], so its first and last time say it all.
    Hour(i64),
    /// The corrections of one exchange.
    Exchange(u64),
    /// Daily notes, which write one incident up several times, and whatever else has no time.
    WholeDay,
}

#[derive(Debug)]
struct Stretch {
    key: (Option<Source>, NaiveDate, Slot),
    first: Option<Time>,
    last: Option<Time>,
    /// Of the first event.
    id: Option<Box<str>>,
}

/// When a pattern's events happened, in space that does not grow with a burst of them.
#[derive(Debug, Default)]
pub struct Occurrences(Vec<Stretch>);

impl Occurrences {
    pub fn add(&mut self, event: &Event, day: NaiveDate) {
        let slot = match (event.source, event.kind, event.time) {
            (Some(Source::Notes | Source::Memory), ..) => Slot::WholeDay,
            (_, Kind::Correction, time) => {
                let name = event.turn.as_ref().or(event.id.as_ref());
                Slot::Exchange(
                    name.map_or_else(|| id::hash([&event.text, &format!("{time:?}")]), |name| id::hash([name])),
                )
            }
            (_, _, Some(time)) => Slot::Hour(time.timestamp().div_euclid(3600)),
            (_, _, None) => Slot::WholeDay,
        };
        let (key, id) = ((event.source, day, slot), event.id.as_deref());
        match sample::search(&self.0, &key, |stretch| stretch.key) {
            Ok(place) => {
                let stretch = &mut self.0[place];
                stretch.last = stretch.last.max(event.time);
                if (event.time, id) < (stretch.first, stretch.id.as_deref()) {
                    (stretch.first, stretch.id) = (event.time, id.map(Box::from));
                }
            }
            Err(place) => {
                sample::insert(
                    &mut self.0,
                    place,
                    Stretch { key, first: event.time, last: event.time, id: id.map(Box::from) },
                );
            }
        }
    }

    /// The incidents, oldest first. One incident shows in several sources, so a day counts as its busiest source.
    pub fn incidents(&self) -> Vec<Incident> {
        let mut by_day: BTreeMap<NaiveDate, Vec<Incident>> = BTreeMap::new();
        let weight =
            |incidents: &[Incident]| (incidents.len(), incidents.iter().any(|incident| incident.time.is_some()));
        for source in self.0.chunk_by(|a, b| a.key.0 == b.key.0) {
            let mut outage = None;
            for day in source.chunk_by(|a, b| a.key.1 == b.key.1) {
                let (found, busiest) = (of_one_day(day, &mut outage), by_day.entry(day[0].key.1).or_default());
                if weight(&found) > weight(busiest) {
                    *busiest = found;
                }
            }
        }
        by_day.into_values().flatten().collect()
    }

    /// When each unbroken run of machine-timed failures began, whatever its source.
    pub fn onsets(&self) -> Vec<Time> {
        let timed = self.0.iter().filter(|stretch| matches!(stretch.key.2, Slot::Hour(_)));
        let mut spans: Vec<(Time, Time)> = timed.filter_map(|stretch| stretch.first.zip(stretch.last)).collect();
        spans.sort_unstable();
        // Shorter than the incident gap, so that two restarts in one afternoon are two onsets.
        spans.dedup_by(|next, kept| {
            let joins = next.0 - kept.1 < GAP / 4;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        spans.into_iter().map(|(first, _)| first).collect()
    }
}

/// One source's incidents on one day. `outage` is the start and end of the latest unbroken run, carried between days.
fn of_one_day(stretches: &[Stretch], outage: &mut Option<(Time, Time)>) -> Vec<Incident> {
    let incident = |stretch: &Stretch| Incident {
        day: stretch.key.1,
        time: stretch.first,
        id: stretch.id.as_deref().map(String::from),
    };
    let (mut failures, mut corrections, mut untimed) = (Vec::new(), Vec::new(), None);
    for stretch in stretches {
        match (stretch.key.2, stretch.first.zip(stretch.last)) {
            (Slot::Hour(_), Some((first, last))) => {
                let began = outage.filter(|(_, end)| first - *end < GAP).map(|(start, _)| start);
                *outage = Some((began.unwrap_or(first), last));
                match began {
                    None => failures.push(incident(stretch)),
                    // An outage counts again on each day that it lasts, but a burst that straddles midnight does not.
                    Some(start) if failures.is_empty() && last - start >= GAP => failures.push(incident(&stretches[0])),
                    Some(_) => {}
                }
            }
            (Slot::Exchange(_), _) => corrections.push(incident(stretch)),
            _ => untimed = Some(incident(stretch)),
        }
    }
    corrections.sort();
    // A failure and the correction that it drew are one incident.
    [failures, corrections, untimed.into_iter().collect()].into_iter().rev().max_by_key(Vec::len).unwrap_or_default()
}
