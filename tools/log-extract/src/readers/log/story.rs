//! Takes a log's entries in order, and writes its events.
//!
//! Events come out in the order of their first lines, so a run stands before what happened in it. They wait in a short
//! queue until it is over.

use std::collections::VecDeque;
use std::path::Path;

use foldhash::HashMap;
use shared::record::{Event, Kind, Origin, Source, Status, Trouble};
use shared::{id, redact};

use super::calendar::{Calendar, Moment};
use super::entry::{Entry, Level};
use super::identity::Ids;
use super::meaning::{Meaning, Says};
use super::run::{Habit, Owner, Run};
use super::stamp::Stamp;
use super::{name, subject, tag};
use crate::sink::Sink;

/// A run that holds up more events than this is written after them.
const MAX_WAITING: usize = 4096;
/// With more jobs than this under way, the tags are not jobs, and all their runs are ended.
const MAX_JOBS: usize = 4096;
const MAX_WAITING_TEXT_BYTES: usize = 4096;
/// How long after a change a "started" or "restarted" is its "ready".
const READY_WITHIN_MILLIS: i64 = 600_000;

/// Where an entry is in its file, and a hash of what it says.
#[derive(Clone, Copy)]
pub struct Place {
    pub line: u64,
    pub end_line: u64,
    pub hash: u64,
}

/// An event in small, since thousands may wait.
struct Told {
    kind: Kind,
    id: u64,
    text: String,
    moment: Moment,
    lines: (u64, u64),
    job: Option<String>,
    turn: Option<u64>,
    level: Option<Level>,
    exit_code: Option<i32>,
    ready: bool,
    outcome: Option<(Status, Option<u64>)>,
}

enum Slot {
    /// Kept for the run of the job with this number.
    Reserved(usize),
    Filled(Told),
}

#[derive(Default)]
struct Job {
    /// Empty for lines that belong to no job.
    name: String,
    is_cron: bool,
    run: Option<Run>,
    habit: Habit,
    /// When a change began that is not ready yet.
    changing: Option<Moment>,
}

pub struct Story<'s, 'o> {
    pub sink: &'s mut Sink<'o>,
    calendar: Calendar<'o>,
    ids: Ids,
    now: Moment,
    /// The first is the file's own.
    jobs: Vec<Job>,
    numbers: HashMap<String, usize>,
    last_job: usize,
    /// Whether `backup: done` is a line of the job `backup`.
    has_prefixes: bool,
    queue: VecDeque<Slot>,
    /// How many slots have left the queue.
    written: u64,
}

impl<'s, 'o> Story<'s, 'o> {
    /// `sample` is the stamps in `head`, the start of the file.
    pub fn new(path: &Path, head: &str, sample: impl Iterator<Item = Stamp>, sink: &'s mut Sink<'o>) -> Self {
        let day = name::day(path).or(sink.options.day);
        let calendar = Calendar::new(sink.clock(), day, sample);
        let file =
            id::hash([head.lines().next().unwrap_or_default(), &day.map(|day| day.to_string()).unwrap_or_default()]);
        let name = name::job(path).unwrap_or_default();
        Self {
            sink,
            now: calendar.start(),
            calendar,
            ids: Ids::new(file),
            numbers: [(name.clone(), 0)].into_iter().collect(),
            jobs: vec![Job { name, ..Job::default() }],
            last_job: 0,
            has_prefixes: false,
            queue: VecDeque::new(),
            written: 0,
        }
    }

    /// Learns from the first entries how jobs are tagged. In a log that is named for its job, a prefix is a step of it.
    pub fn learn_tags<'a>(&mut self, entries: impl Iterator<Item = Entry<'a>>) {
        self.has_prefixes = self.jobs[0].name.is_empty() && tag::are_prefixes(entries);
    }

    /// An entry with no time has that of the one before, unless this is called in between.
    pub fn forget_time(&mut self) {
        self.now = Moment::default();
    }

    pub fn take(&mut self, entry: &Entry<'_>, mut meaning: Meaning, place: Place) {
        if let Some(stamp) = entry.stamp {
            self.advance(stamp, place.line);
        }
        let (mut number, now) = (self.job_of(entry), self.now);
        if self.jobs[number].is_cron
            && let Some(command) = tag::cron_command(&entry.message)
        {
            number = self.number_of(command);
            // The words of a command, such as `|| echo failed`, report nothing.
            let says = if meaning.says == Says::Change { Says::Change } else { Says::Start };
            meaning = Meaning { says, ..Meaning::default() };
        }
        let ends = |run: &Run| run.ends_before(&entry.message, meaning, now, &self.jobs[number].habit);
        if self.jobs[number].run.as_ref().is_some_and(ends) {
            self.end_run(number);
        }
        let job = &mut self.jobs[number];
        let run = job.run.get_or_insert_with(|| {
            let slot = self.written + self.queue.len() as u64;
            self.queue.push_back(Slot::Reserved(number));
            Run::new(
                self.ids.next(place.hash ^ id::hash(["run", &job.name])),
                now,
                place.line,
                slot,
                &entry.message,
                meaning.says,
                &mut job.habit,
            )
        });
        let owner = Owner { name: &job.name, is_tagged: number > 0 || entry.job.is_some() };
        let claims = run.take(&entry.message, owner, meaning, now, place.end_line);
        let turn = (!run.is_service()).then_some(run.id);
        let changing = || {
            job.changing.is_some_and(|since| {
                now.millis.zip(since.millis).is_none_or(|(now, since)| now - since < READY_WITHIN_MILLIS)
            })
        };
        let (kind, ready) = match meaning.says {
            Says::Failure => (Kind::Failure, false),
            Says::Ready => (Kind::Change, true),
            Says::Changed => (Kind::Change, changing()),
            Says::Change => (Kind::Change, false),
            Says::Start if changing() && entry.message.to_ascii_lowercase().contains("started") => (Kind::Change, true),
            _ if claims => (Kind::Claim, false),
            _ => (Kind::Note, false),
        };
        if kind == Kind::Change {
            job.changing = (meaning.says == Says::Change).then_some(now);
        }
        if self.sink.options.wants(kind) {
            let long = entry.message.len() > MAX_WAITING_TEXT_BYTES;
            self.queue.push_back(Slot::Filled(Told {
                kind,
                id: self.ids.next(place.hash),
                text: if long {
                    redact::excerpt(&entry.message, MAX_WAITING_TEXT_BYTES)
                } else {
                    entry.message.trim().to_owned()
                },
                moment: now,
                lines: (place.line, place.end_line),
                job: (!job.name.is_empty()).then(|| job.name.clone()),
                turn: turn.filter(|_| matches!(kind, Kind::Failure | Kind::Claim) && !meaning.is_tolerated()),
                level: entry.level,
                exit_code: meaning.exit_code.filter(|_| kind == Kind::Failure),
                ready,
                outcome: None,
            }));
        }
        self.write_due();
    }

    pub fn finish(mut self, lines: u64) {
        self.end_all_runs();
        self.sink.count_lines(lines);
    }

    fn advance(&mut self, stamp: Stamp, line: u64) {
        self.ids.advance(stamp);
        self.now = self.calendar.moment(stamp).unwrap_or_else(|| {
            self.sink.warn(Some(line), "no such date; the line is undated");
            Moment::default()
        });
        if let Some(doubt) = self.calendar.doubt.take() {
            let doubt = Trouble::new(doubt).at(self.sink.file(), Some(line));
            self.sink.summary().notice(doubt);
        }
    }

    /// A line with no header at all is the output of whatever wrote the line before.
    fn job_of(&mut self, entry: &Entry<'_>) -> usize {
        self.last_job = match entry.job.as_deref() {
            None if entry.stamp.is_none() => self.last_job,
            None if self.has_prefixes => match tag::prefix(&entry.message) {
                Some(name) if self.numbers.contains_key(name) || tag::names_a_job(name) => self.number_of(name),
                Some(name) if subject::is_step(name) => self.last_job,
                _ => 0,
            },
            None => 0,
            Some(name) => self.number_of(name),
        };
        self.last_job
    }

    fn number_of(&mut self, name: &str) -> usize {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            if self.jobs.len() >= MAX_JOBS {
                self.end_all_runs();
                self.jobs.truncate(1);
                self.numbers.retain(|_, number| *number == 0);
                self.last_job = 0;
            }
            self.numbers.insert(name.to_owned(), self.jobs.len());
            self.jobs.push(Job { name: name.to_owned(), is_cron: tag::is_cron(name), ..Job::default() });
            self.jobs.len() - 1
        })
    }

    fn end_all_runs(&mut self) {
        (0..self.jobs.len()).for_each(|number| self.end_run(number));
        self.write_due();
    }

    fn end_run(&mut self, number: usize) {
        let Job { name, run, habit, .. } = &mut self.jobs[number];
        let Some(run) = run.take() else { return };
        run.teach(habit);
        let told = Slot::Filled(Told {
            kind: Kind::Run,
            id: run.id,
            text: if name.is_empty() { "run".to_owned() } else { name.clone() },
            moment: run.start,
            lines: (run.line, run.end_line),
            job: (!name.is_empty()).then(|| name.clone()),
            turn: Some(run.id),
            level: None,
            exit_code: None,
            ready: false,
            outcome: Some((run.status(), run.duration_ms())),
        });
        match run.slot.checked_sub(self.written) {
            Some(place) => self.queue[place as usize] = told,
            None => self.queue.push_back(told),
        }
    }

    fn write_due(&mut self) {
        while let Some(first) = self.queue.front() {
            if let Slot::Reserved(number) = *first
                && self.queue.len() <= MAX_WAITING
                && self.jobs[number].run.as_ref().is_some_and(|run| !run.is_service())
            {
                return;
            }
            self.written += 1;
            // A run that cannot be placed in time says nothing about a job's rhythm or health.
            if let Some(Slot::Filled(told)) = self.queue.pop_front()
                && (told.kind != Kind::Run || told.moment.day.is_some())
            {
                self.sink.emit(told.id, told.into_event());
            }
        }
    }
}

impl Told {
    fn into_event(self) -> Event {
        let (time, (line, end_line)) = (self.moment.time(), self.lines);
        Event {
            time,
            day: self.moment.day.filter(|_| time.is_none()),
            line: Some(line),
            end_line: (end_line > line).then_some(end_line),
            source: Some(Source::Log),
            origin: Some(Origin::Tool),
            level: self.level.map(|level| level.name().to_owned()),
            job: self.job,
            turn: self.turn.map(id::event),
            exit_code: self.exit_code,
            ready: self.ready,
            status: self.outcome.map(|(status, _)| status),
            duration_ms: self.outcome.and_then(|(_, duration)| duration),
            ..Event::new(self.kind, self.text)
        }
    }
}
