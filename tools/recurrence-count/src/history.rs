//! The background against which patterns are judged: each job's runs, the changes, and how far each log reaches.

use std::sync::Arc;

use chrono::TimeDelta;
use foldhash::{HashMap, HashSet};
use shared::clock::Time;
use shared::id;
use shared::record::{Event, Evidence, Kind, Sign, Source, Status};

/// One run of a job.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub start: Time,
    duration_ms: u32,
    turn: Option<u64>,
    file: Option<Arc<str>>,
    line: Option<u64>,
    status: Status,
}

/// A restart, deploy or reload, or its "ready".
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub time: Time,
    pub ready: bool,
    pub evidence: Evidence,
}

/// A job as one source knows it. The scheduler and a log may each hold the same runs.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Job {
    pub name: String,
    pub source: Option<Source>,
}

#[derive(Debug, Default)]
pub struct History {
    /// Each in order of time, after [`History::settle`].
    pub runs: HashMap<Job, Vec<Run>>,
    pub changes: Vec<Change>,
    /// The names that were restarted or reloaded. A service with nothing to say has not stopped.
    pub services: HashSet<String>,
    /// A turn's hash, the number of a pattern that failed in it, and whether that was a false success.
    failures: Vec<(u64, u32, bool)>,
    files: HashSet<Arc<str>>,
    /// The latest time seen in each [`place`].
    reach: HashMap<u64, Time>,
    /// The last event's source, file and place.
    latest: Option<(Option<Source>, Option<String>, u64)>,
}

impl History {
    pub fn add(&mut self, event: &Event) {
        let Some(time) = event.time else { return };
        // Events come a file at a time.
        if self.latest.as_ref().is_none_or(|(source, file, _)| (source, file) != (&event.source, &event.file)) {
            self.latest = Some((event.source, event.file.clone(), place(event.source, event.file.as_deref())));
        }
        let reach = self.reach.entry(self.latest.as_ref().map_or(0, |(.., place)| *place)).or_insert(time);
        *reach = time.max(*reach);
        match (event.kind, &event.job) {
            (Kind::Change, service) => {
                self.services.extend(service.clone());
                self.changes.push(Change { time, ready: event.ready, evidence: event.evidence() });
            }
            (Kind::Run, Some(name)) => {
                let run = Run {
                    start: time,
                    duration_ms: event.duration_ms.unwrap_or(0).try_into().unwrap_or(u32::MAX),
                    turn: event.turn.as_ref().map(|turn| id::hash([turn])),
                    file: event.file.as_deref().map(|file| self.shared_name(file)),
                    line: event.line,
                    status: event.status.unwrap_or(Status::Unknown),
                };
                self.runs.entry(Job { name: name.clone(), source: event.source }).or_default().push(run);
            }
            _ => {}
        }
    }

    /// Notes that a job's run had a failure of this pattern.
    pub fn add_failure(&mut self, event: &Event, pattern: u32) {
        if let (Kind::Failure, Some(turn)) = (event.kind, &event.turn) {
            let failure = (id::hash([turn]), pattern, event.signs.contains(&Sign::FalseSuccess));
            if self.failures.last() != Some(&failure) {
                self.failures.push(failure);
            }
        }
    }

    fn shared_name(&mut self, file: &str) -> Arc<str> {
        self.files.get(file).cloned().unwrap_or_else(|| {
            let name: Arc<str> = file.into();
            self.files.insert(name.clone());
            name
        })
    }

    /// Puts everything in order and drops repeats.
    pub fn settle(&mut self) {
        for runs in self.runs.values_mut() {
            runs.sort_unstable();
            runs.dedup_by_key(|run| (run.start, run.turn));
        }
        self.changes.sort_unstable();
        self.changes.dedup();
        self.failures.sort_unstable();
        self.failures.dedup();
    }

    fn failures_in(&self, run: &Run) -> impl Iterator<Item = &(u64, u32, bool)> {
        let (turn, first) = (run.turn, self.failures.partition_point(|failure| Some(failure.0) < run.turn));
        self.failures[first..].iter().take_while(move |failure| Some(failure.0) == turn)
    }

    /// The numbers of the patterns that failed in a run.
    pub fn patterns_in(&self, run: &Run) -> impl Iterator<Item = u32> {
        self.failures_in(run).map(|failure| failure.1)
    }

    /// Whether a run failed: by its status, or behind an `ok` that was a false success.
    pub fn failed(&self, run: &Run) -> bool {
        run.status == Status::Error || self.failures_in(run).any(|failure| failure.2)
    }

    /// The latest time in the log or history where this run stands.
    pub fn reach(&self, job: &Job, run: &Run) -> Option<Time> {
        self.reach.get(&place(job.source, run.file.as_deref())).copied()
    }
}

impl Run {
    pub fn end(&self) -> Time {
        self.start.checked_add_signed(TimeDelta::milliseconds(self.duration_ms.into())).unwrap_or(self.start)
    }

    pub fn was_skipped(&self) -> bool {
        self.status == Status::Skipped
    }

    pub fn evidence(&self, what: &str) -> Evidence {
        let text = format!("{what} at {}", self.start.format("%Y-%m-%d %H:%M"));
        Evidence {
            file: self.file.as_deref().map(String::from),
            line: self.line,
            day: Some(self.start.date_naive()),
            text,
        }
    }
}

/// A log rotates into other names and a scheduler keeps a file for each job, so "its log" is a source and a folder.
fn place(source: Option<Source>, file: Option<&str>) -> u64 {
    let path = file.and_then(|file| file.split('#').next()).unwrap_or_default();
    id::hash([&[source.map_or(0, |source| source as u8 + 1)], path.rsplit_once('/').unwrap_or_default().0.as_bytes()])
}
