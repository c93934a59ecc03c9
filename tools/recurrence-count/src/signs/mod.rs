//! The signs that show only across days, a file each.

pub mod after_change;
pub mod failing;
pub mod relapse;
mod rhythm;
pub mod silent;

use chrono::{NaiveDate, TimeDelta};
use shared::id;
use shared::record::{Finding, Frequency, Incident, Kind, Origin, SignDetail, Window};

use crate::history::Job;

/// A finding about a job itself, for a sign that has no error message to go by. It counts once a day.
fn about_job(job: &Job, text: String, mut days: Vec<NaiveDate>, detail: SignDetail, window: &Window) -> Finding {
    days.retain(|day| *day >= window.from);
    days.dedup();
    Finding {
        pattern: id::short(id::hash([detail.sign.name(), &job.name])),
        text,
        count: days.len() as u32,
        status: Frequency::of(days.len() as u32, window.min),
        incidents: days.iter().map(|&day| Incident { day, time: None, id: None }).collect(),
        of: Some(Kind::Run),
        origin: Some(Origin::Agent),
        sources: job.source.into_iter().collect(),
        first_day: days.first().copied(),
        last_day: days.last().copied(),
        days,
        job: Some(job.name.clone()),
        evidence: detail.evidence.clone(),
        sign_details: vec![detail],
        ..Finding::default()
    }
}

/// A length of time in the unit that a person would use.
fn roughly(span: TimeDelta) -> String {
    let seconds = span.num_seconds();
    let (unit, name) = [(86_400, "day"), (3600, "hour"), (60, "minute")]
        .into_iter()
        .find(|(unit, _)| seconds * 100 >= unit * 95)
        .unwrap_or((1, "second"));
    shared::text::counted((seconds + unit / 2) / unit, name)
}
