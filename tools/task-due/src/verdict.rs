//! Whether a task is due, and why, as a record.

use chrono::TimeDelta;
use serde::Serialize;
use shared::clock::{Clock, Time};
use shared::record::{Kind, Record};
use shared::redact;

use crate::checklist::Task;
use crate::schedule::Hours;
use crate::state::Last;

/// Two machines' clocks may differ by this much. A recorded time further ahead is a mistake, and would stop the task.
const CLOCK_SKEW: TimeDelta = TimeDelta::minutes(10);

#[derive(Debug, Serialize)]
pub struct Verdict {
    kind: Kind,
    text: String,
    key: String,
    pub due: bool,
    why: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cadence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Time>,
    #[serde(skip_serializing_if = "String::is_empty")]
    instructions: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    guidance: String,
    file: String,
    line: u64,
}

impl Record for Verdict {
    fn kind(&self) -> &str {
        self.kind.name()
    }
}

/// What all tasks of a checklist share.
pub struct Judge<'a> {
    pub file: &'a str,
    pub guidance: &'a str,
    pub active: Option<Hours>,
    pub clock: &'a Clock,
}

impl Judge<'_> {
    pub fn verdict(&self, task: &Task, key: &str, recorded: &Last) -> Verdict {
        let now = self.clock.now();
        let (last, history) = match recorded {
            Last::At(time) if *time > now + CLOCK_SKEW => {
                (None, format!("the recorded time, {time}, is in the future"))
            }
            Last::At(time) => (Some(*time), format!("last done {} ago", roughly(now - *time))),
            Last::Unreadable(text) => (None, format!("the recorded {} is not a time", redact::excerpt(text, 40))),
            Last::Never => (None, "never done".to_owned()),
        };
        let (turn, rule) = match task.cadence.as_ref().map(|cadence| (&cadence.schedule, &cadence.text)) {
            None => (Some(now), "no cadence, so every time".to_owned()),
            Some((None, text)) => (Some(now), format!("the cadence \"{text}\" is not understood, so every time")),
            Some((Some(schedule), text)) => (schedule.next(last, self.active), text.clone()),
        };
        let next = turn.map(|turn| self.active.map_or(turn, |hours| hours.next(turn.max(now), self.clock)));
        let due = next.is_some_and(|next| next <= now);
        let waits = if !due && turn.is_some_and(|turn| turn <= now) { "; outside the active hours" } else { "" };
        let safe = |text: &str| redact::secrets(text).into_owned();
        Verdict {
            kind: Kind::Task,
            text: task.title.clone(),
            key: key.to_owned(),
            due,
            why: safe(&format!("{rule}; {history}{waits}")),
            cadence: task.cadence.as_ref().map(|cadence| safe(&cadence.text)),
            role: task.role.as_deref().map(safe),
            last,
            next: next.filter(|_| !due).map(|next| self.clock.local(next)),
            instructions: safe(&task.instructions),
            guidance: if due { self.guidance.to_owned() } else { String::new() },
            file: self.file.to_owned(),
            line: task.line,
        }
    }
}

fn roughly(time: TimeDelta) -> String {
    match time.num_minutes().max(0) {
        minutes @ ..120 => shared::text::counted(minutes, "minute"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}
