//! `silent`: a job with a regular rhythm stopped running while its log went on.

use std::collections::BTreeMap;

use chrono::{Datelike, TimeDelta};
use shared::record::{Evidence, Finding, Sign, SignDetail, Window};

use super::rhythm::Rhythm;
use super::roughly;
use crate::history::{History, Job, Run};

const FEWEST_RUNS: usize = 5;

pub fn find(history: &History, window: &Window) -> Vec<Finding> {
    // A job is judged by the source that saw it last.
    let mut latest: BTreeMap<&str, (&Run, &Job, &[Run])> = BTreeMap::new();
    for (job, runs) in history.runs.iter().filter(|(job, _)| !history.services.contains(&job.name)) {
        let Some(last) = runs.last() else { continue };
        let kept = latest.entry(&job.name).or_insert((last, job, runs));
        *kept = (*kept).max((last, job, runs));
    }
    latest.into_values().filter_map(|(last, job, runs)| judge(job, runs, last, history, window)).collect()
}

fn judge(job: &Job, runs: &[Run], last: &Run, history: &History, window: &Window) -> Option<Finding> {
    let rhythm = Rhythm::of(runs).filter(|_| runs.len() >= FEWEST_RUNS)?;
    let reach = history.reach(job, last)?;
    // A job seen for less than two days may only keep office hours.
    let patience = TimeDelta::hours(if rhythm.span.num_days() < 2 { 24 } else { 3 });
    let first_missed = last.end().checked_add_signed(rhythm.period)?.date_naive();
    // A job that was removed on purpose leaves the report once its stop has left the window.
    if !rhythm.is_overdue(last.end(), reach) || reach - last.end() < patience || first_missed < window.from {
        return None;
    }
    let step = usize::try_from(rhythm.period.num_hours() + 12).ok()? / 24;
    let missed = first_missed.iter_days().step_by(step.max(1)).take_while(|day| *day <= reach.date_naive());
    let last_run = last.evidence("last run");
    let went_on = format!("the log goes on until {}", reach.format("%Y-%m-%d %H:%M"));
    let went_on = Evidence { file: last_run.file.clone(), line: None, day: Some(reach.date_naive()), text: went_on };
    let detail = SignDetail {
        sign: Sign::Silent,
        text: format!(
            "ran about every {}, then not for {}",
            roughly(rhythm.period).trim_start_matches("1 "),
            roughly(reach - last.end())
        ),
        evidence: vec![last_run, went_on],
        worked: None,
    };
    let days = missed.filter(|day| rhythm.works_on(day.weekday())).collect();
    Some(super::about_job(job, format!("{} stopped running", job.name), days, detail, window))
}
