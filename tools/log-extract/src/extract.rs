//! Reads the planned files side by side, and prints their events in the plan's order.

use std::time::{Duration, Instant};

use anyhow::Result;
use foldhash::HashSet;
use indicatif::{ProgressBar, ProgressDrawTarget};
use serde_json::json;
use shared::cli::Outcome;
use shared::record::{Kind, Source, Summary, Trouble};
use shared::stream::Output;
use shared::{redact, state};

use crate::input::{Input, label};
use crate::journal::Journal;
use crate::options::Options;
use crate::ordered;
use crate::readers::{FORMATS, Format};
use crate::sink::{Batch, Sink, Written};
use crate::walk::{Plan, Planned};

const PROGRESS_AFTER: Duration = Duration::from_secs(1);

/// Prints every event, then what only the journal remembers, and then the summary.
pub fn print(plan: Plan, options: &Options, with_journal: bool) -> Result<Outcome> {
    let mut summary = summary_of(&plan, options);
    let mut output = Output::default();
    let mut seen = HashSet::default();
    // Trouble with the journal is an error, but tonight's events are printed all the same.
    let mut journal = with_journal.then(|| Journal::open(&plan.roots, options));
    in_order(&plan.files, options, |file, batch| {
        for record in batch.records.iter().filter(|record| may_repeat(record) || seen.insert(record.id)) {
            let json = &batch.json[record.span.clone()];
            output.write_json(record.kind.name(), &[json])?;
            if let Some(Ok(open)) = &mut journal
                && let Err(error) = open.keep(&file.path, record, json)
            {
                journal = Some(Err(error));
            }
        }
        summary.add(batch.summary);
        Ok(())
    });
    let mut remembered = 0_u64;
    match journal.map(|journal| journal?.save()) {
        Some(Ok(replay)) => replay.for_each(|kind, id, json| {
            remembered += 1;
            if seen.insert(id) { output.write_json(kind.name(), &[json.as_bytes()]) } else { Ok(()) }
        })?,
        Some(Err(error)) => summary.fail(Trouble::new(format!("{error:#}"))),
        None => {}
    }
    insist_on_input(&mut summary, &plan, remembered > 0);
    summary.read.add("journal", remembered.min(1));
    output.finish(summary)
}

/// Forks and archives repeat history, so an id is printed once. But logs are too long to remember, and counting ignores
/// a repeated id; and a to-do keeps its id wherever it is carried over, while only the last copy may be ticked.
fn may_repeat(record: &Written) -> bool {
    record.source == Some(Source::Log) || (record.kind == Kind::Task && record.source != Some(Source::Transcript))
}

/// Prints a `file` record for each file, saying what it would be read as or why it is skipped.
pub fn list(plan: Plan, options: &Options) -> Result<Outcome> {
    let mut summary = summary_of(&plan, options);
    let mut rows: Vec<_> = plan.skipped.iter().map(|(path, reason)| (path, Err(*reason))).collect();
    for file in &plan.files {
        match open(file, options).map(|opened| opened.map(|(format, _)| format.name)) {
            Ok(verdict) => {
                verdict.map_or_else(|reason| summary.skipped.add(reason, 1), |format| summary.read.add(format, 1));
                rows.push((&file.path, verdict));
            }
            Err(error) => summary.fail(Trouble::new(format!("{error:#}")).at(&label(&file.path), None)),
        }
    }
    rows.sort();
    let mut output = Output::default();
    for (path, verdict) in rows {
        let file = redact::secrets(&label(path)).into_owned();
        let record = match verdict {
            Ok(format) => json!({"kind": "file", "text": format!("read as {format}"), "file": file, "format": format}),
            Err(why) => json!({"kind": "file", "text": format!("skipped: {why}"), "file": file, "skipped": why}),
        };
        output.write_json("file", &[record.to_string().as_bytes()])?;
    }
    output.finish(summary)
}

fn summary_of(plan: &Plan, options: &Options) -> Summary {
    let mut summary = Summary { filters: options.filters.clone(), ..Summary::default() };
    plan.skipped.iter().for_each(|(_, reason)| summary.skipped.add(reason, 1));
    plan.errors.iter().for_each(|error| summary.fail(error.clone()));
    summary
}

/// "Nothing found" must never stand for "nothing looked at".
fn insist_on_input(summary: &mut Summary, plan: &Plan, is_remembered: bool) {
    if summary.read.total() > 0 || !summary.errors.is_empty() {
        return;
    }
    let roots = plan.roots.iter().map(|root| label(root)).collect::<Vec<_>>().join(", ");
    if is_remembered {
        summary.partial = Some(Trouble::new(format!("only the journal was read: nothing is left in {roots}")).text);
    } else {
        summary
            .fail(Trouble::new(format!("nothing was read: no log or note in {roots}; --list shows what was skipped")));
    }
}

/// The file with its format, or the reason to skip it.
fn open(file: &Planned, options: &Options) -> Result<Result<(&'static Format, Input), &'static str>> {
    let input = Input::open(&file.path, file.named)?;
    if input.head.starts_with(state::SIGNATURE) {
        return Ok(Err("Thrice's own state"));
    }
    match options.format.or_else(|| FORMATS.into_iter().find(|format| (format.recognises)(&input))) {
        Some(format) => Ok(Ok((format, input))),
        None if input.head.trim().is_empty() => Ok(Err("empty")),
        None if file.named => anyhow::bail!("not a format that can be recognised; --format names one"),
        None => Ok(Err("not a log or note")),
    }
}

fn read(file: &Planned, sink: &mut Sink<'_>) -> Result<()> {
    match open(file, sink.options)? {
        Ok((format, input)) => {
            (format.read)(input, sink)?;
            sink.summary().read.add(format.name, 1);
        }
        Err(reason) => sink.summary().skipped.add(reason, 1),
    }
    Ok(())
}

fn in_order(files: &[Planned], options: &Options, mut each: impl FnMut(&Planned, Batch) -> Result<()>) {
    let (started, progress) = (Instant::now(), ProgressBar::hidden());
    ordered::side_by_side(
        files.len(),
        |(), number, send| {
            let mut sink = Sink::new(options, &label(&files[number].path), send);
            if let Err(error) = read(&files[number], &mut sink) {
                sink.fail(error);
            }
            sink.flush();
        },
        |number, batches| {
            if let Err(error) = batches.into_iter().try_for_each(|batch| each(&files[number], batch)) {
                // Returning would wait for readers that may have gigabytes to go, or an endless stdin.
                shared::cli::abort(&error);
            }
            if progress.length().is_none() && started.elapsed() > PROGRESS_AFTER {
                progress.set_length(files.len() as u64);
                progress.set_draw_target(ProgressDrawTarget::stderr());
            }
            progress.inc(1);
        },
    );
    progress.finish_and_clear();
}
