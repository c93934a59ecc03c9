//! The two passes over the records: one to learn what there is, and one to write them out with what was found.

use std::mem::ManuallyDrop;
use std::sync::LazyLock;

use anyhow::Result;
use memchr::memmem::Finder;
use serde::de::IgnoredAny;
use serde_json::Value;
use shared::cli::Outcome;
use shared::clock::Clock;
use shared::ledger;
use shared::record::{Event, SignDetail, Trouble};
use shared::stream::{self, BadLine, Line, Output};

use crate::catalog::{self, Catalog};
use crate::rulings::Rulings;
use crate::signs::Watch;
use crate::spool::{Spool, Tag};
use crate::{grouping, naming};

/// The fields that this tool owns. What an earlier run put there is replaced.
const OWN_FIELDS: [&str; 6] = ["pattern", "shape", "template", "similar", "signs", "sign_details"];

pub fn annotate(clock: &Clock) -> Result<Outcome> {
    let (entries, damage) = ledger::read().map_or_else(|error| (Vec::new(), Some(error)), |entries| (entries, None));
    let mut rulings = Rulings::new(&entries);
    let (mut spool, mut catalog, mut watch) = (Spool::default(), Catalog::default(), Watch::default());
    let mut summary = stream::read_prepared(prepare, |line, prepared| {
        let Some(Prepared { event, shape, tidied }) = prepared.as_deref() else {
            return spool.push(Tag::default(), line.kind, line.json);
        };
        let variant = catalog.add(event, shape.as_deref(), event.local_day(clock));
        rulings.notice(event, variant);
        spool.push(Tag { variant, turn: watch.notice(event) }, line.kind, tidied.as_deref().unwrap_or(line.json))
    })?;
    if let Some(error) = damage {
        summary.fail(Trouble::new(format!("{error:#} (grouped without its decisions)")));
    }

    let turns = watch.gather(&mut spool, |event, conduct| {
        catalog.add_conduct(conduct, event.local_day(clock));
        rulings.notice(event, Some(conduct));
    })?;
    rulings.add_stand_ins(&mut catalog);
    // Never dropped: the next stage waits for this one to end, and freeing many variants takes a while.
    let variants = ManuallyDrop::new(catalog.finish());
    let fields = naming::fields(&variants, grouping::group(&variants, &rulings), &rulings);

    let mut output = Output::default();
    spool.replay(|tag, kind, json| {
        let seen = turns.signs(tag, kind, json)?;
        let variant = tag.variant.or(seen.conduct).and_then(|id| variants.place(id));
        let fields = variant.map_or(&[][..], |place| &fields[place]);
        let open = &json[..json.len() - "}".len()];
        output.write_json(kind, &[open, fields, sign_fields(&seen.details)?.as_bytes(), b"}"])
    })?;
    output.finish(summary)
}

/// What can be learnt of an event from its line alone.
struct Prepared {
    event: Event,
    shape: Option<String>,
    tidied: Option<String>,
}

fn prepare(line: Line<'_>) -> Result<Option<Box<Prepared>>, BadLine> {
    let Some(event) = line.event()? else { return line.parse::<IgnoredAny>().map(|_| None) };
    let tidied = (!is_tidy(line, &event)).then(|| tidy(line)).transpose()?;
    Ok(Some(Box::new(Prepared { shape: catalog::shape_of(&event), event, tidied })))
}

/// Whether the line is as Thrice writes it and has none of our fields, so that they can simply be put at its end.
fn is_tidy(line: Line<'_>, event: &Event) -> bool {
    // A field that is null or empty parses as if it were absent, and would then stand in the line twice.
    static FOREIGN: LazyLock<[Finder<'_>; 3]> = LazyLock::new(|| ["null", "[]", "\\u"].map(Finder::new));
    [&event.pattern, &event.shape, &event.template].iter().all(|field| field.is_none())
        && event.similar.len() + event.signs.len() + event.sign_details.len() == 0
        && line.json.starts_with(r#"{"kind":""#)
        && !FOREIGN.iter().any(|mark| mark.find(line.json.as_bytes()).is_some())
}

fn tidy(line: Line<'_>) -> Result<String, BadLine> {
    line.with(OWN_FIELDS.map(|name| (name, Value::Null)).into_iter().chain([("kind", line.kind.into())]))
}

fn sign_fields(details: &[SignDetail]) -> Result<String> {
    if details.is_empty() {
        return Ok(String::new());
    }
    let signs: Vec<_> = details.iter().map(|detail| detail.sign).collect();
    Ok(format!(r#","signs":{},"sign_details":{}"#, serde_json::to_string(&signs)?, serde_json::to_string(details)?))
}
