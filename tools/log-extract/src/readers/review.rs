//! Job self-reviews: one YAML file, one `review` event. The layout itself is [`ReviewFile`], shared with its writer.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use chrono::{NaiveDate, NaiveTime};
use shared::record::ReviewFile;
use shared::{id, text};

use super::{Claim, Format};
use crate::input::{Input, plain_name};
use crate::sink::Sink;

pub static REVIEW: Format = Format { name: "review", in_walk, recognises, read };

const MAX_BYTES: usize = 256 << 10;
const SECTIONS: [&str; 6] = ["metrics:", "auto_metrics:", "self_reflection:", "bias_check:", "targets:", "meta:"];

/// Nearly all other YAML is configuration, which a walk must not open, so the path has to say "review".
fn in_walk(path: &Path) -> Claim {
    let stem = yaml_stem(path).filter(|stem| folder_day(path).is_some() || !stem.contains("targets"));
    let is_review = stem
        .is_some_and(|stem| in_review_folder(path) || (folder_day(path).is_some() && time_in_name(&stem).is_some()));
    if is_review { Claim::Open } else { Claim::Pass }
}

/// A YAML file needs only a review's place or one of its fields, so that a damaged one is named, not read as a log.
fn recognises(input: &Input) -> bool {
    let has_field = || ["cron_name", "what_went_wrong"].iter().any(|field| input.head.contains(field));
    if yaml_stem(&input.path).is_some() {
        let by_place = folder_day(&input.path).is_some() && in_review_folder(&input.path);
        return has_field() || (by_place && !input.head.trim().is_empty());
    }
    let first = input.head.lines().find(|line| !line.trim().is_empty() && !line.starts_with(['#', '-', '%']));
    first.is_some_and(|first| SECTIONS.iter().any(|section| first.starts_with(section))) && has_field()
}

fn read(input: Input, sink: &mut Sink<'_>) -> Result<()> {
    let folder_day = folder_day(&input.path);
    // The folder is named in the writer's zone, which can be over a day from ours.
    let latest = folder_day.and_then(|day| day.succ_opt()?.succ_opt());
    if latest.is_some() && sink.options.is_too_old(None, latest) {
        return Ok(());
    }
    let yaml = text::read_all(input.body.take(MAX_BYTES as u64 + 1))?;
    ensure!(yaml.len() <= MAX_BYTES, "larger than a self-review's limit of {} KiB", MAX_BYTES >> 10);
    sink.count_lines(yaml.lines().count() as u64);
    let (mut event, mut hash, complaints) = ReviewFile::parse(&yaml)?.event(sink.clock());
    complaints.into_iter().for_each(|complaint| sink.warn(None, complaint));
    if event.time.is_none() {
        let time = yaml_stem(&input.path).as_deref().and_then(time_in_name);
        event.time = folder_day.zip(time).map(|(day, time)| sink.clock().at(day.and_time(time)));
        event.day = folder_day;
        hash =
            id::hash([id::event(hash), folder_day.unwrap_or_default().and_time(time.unwrap_or_default()).to_string()]);
        if folder_day.is_none() {
            sink.warn(None, "metrics.timestamp is not a time like 2026-03-04T02:00:00Z, so the review has no date");
        }
    }
    sink.emit(hash, event);
    Ok(())
}

fn yaml_stem(path: &Path) -> Option<String> {
    let name = plain_name(path);
    name.strip_suffix(".yaml").or(name.strip_suffix(".yml")).map(str::to_owned)
}

fn in_review_folder(path: &Path) -> bool {
    let is_named_so = |folder| plain_name(folder).replace(['-', '_', ' '], "").starts_with("selfreview");
    // `self-review/x.yaml`, `self-review/DATE/x.yaml` or `self-review/archive/DATE/x.yaml`.
    path.ancestors().skip(1).take(if folder_day(path).is_some() { 3 } else { 1 }).any(is_named_so)
}

fn folder_day(path: &Path) -> Option<NaiveDate> {
    path.parent()?.file_name()?.to_str()?.parse().ok()
}

/// The `HHMMSS` of `NAME_HHMMSS` or `NAME_HHMMSS_2`.
fn time_in_name(stem: &str) -> Option<NaiveTime> {
    NaiveTime::parse_from_str(stem.rsplit('_').take(2).find(|part| part.len() == 6)?, "%H%M%S").ok()
}
