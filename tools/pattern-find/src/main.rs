//! `pattern-find`: events in, the same events out, each with the pattern that it belongs to.

mod shape;

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::record::{Event, Kind, Origin, Source};
use shared::stream::{self, Line, Output};
use shared::{id, terms};

/// Groups events that are the same mistake.
#[derive(Debug, Parser)]
#[command(version)]
struct Args {}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(_: Args, _: Clock) -> Result<Outcome> {
    let (mut lines, mut shapes) = (Vec::new(), BTreeMap::<(bool, String), bool>::new());
    let summary = stream::read(|line| {
        let mut unit = None;
        if line.event_kind().is_some() {
            let event: Event = line.parse()?;
            if event.is_problem() || matches!(event.kind, Kind::Note | Kind::Interrupt) {
                let written = matches!(event.source, Some(Source::Notes | Source::Corrections | Source::Memory | Source::Review));
                let prose = event.origin.map_or(written || event.kind == Kind::Correction, |origin| origin != Origin::Tool);
                let mut text = String::new();
                if prose {
                    text = event.key.clone().unwrap_or_else(|| terms::of(&event.text).join(" "));
                } else {
                    shape::of(&event, &mut text);
                    shapes.insert((event.kind == Kind::Note, text.clone()), event.kind != Kind::Note);
                }
                unit = Some((prose, (event.kind == Kind::Note, text)));
            }
        } else {
            line.parse::<serde::de::IgnoredAny>()?;
        }
        lines.push((line.kind.to_owned(), line.json.to_owned(), unit));
        Ok(())
    })?;
    let all: Vec<_> = shapes.iter().map(|((_, text), &failure)| shape::Shape { text, failure }).collect();
    let templates: BTreeMap<_, _> = shapes.keys().zip(shape::templates(&all)).collect();
    let mut output = Output::default();
    for (kind, json, unit) in &lines {
        let line = Line { kind, json };
        let Some((prose, unit)) = unit else {
            output.pass(line)?;
            continue;
        };
        let template = templates.get(unit).filter(|_| !prose);
        let pattern = id::short(id::hash([if unit.0 { "note" } else { "problem" }, template.unwrap_or(&unit.1)]));
        let fields = [("kind", kind.as_str().into()), ("pattern", pattern.into()), ("template", template.cloned().into())];
        output.write_json(kind, &[line.with(fields)?.as_bytes()])?;
    }
    output.finish(summary)
}
