//! One to-do from all its copies: agents carry the same line over from note to note.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;
use shared::clock::Clock;
use shared::markdown::code;
use shared::record::Event;
use shared::text::counted;

/// The same words after a pause of this many days are a new task, such as next week's chore, and not a carry-over.
const PAUSE_DAYS: i64 = 7;
pub const TEXT_LIMIT: usize = 200;
/// How long a finished task stays in view, and how many do.
pub const RECENT_DAYS: u32 = 7;
pub const RECENT_TASKS: usize = 20;
pub const NO_PROJECT: &str = "General";

pub struct Todo<'a> {
    /// Its letters and digits, in lower case.
    pub wording: String,
    pub project: Option<&'a str>,
    /// The copy to show: the latest of those that decide its state.
    pub latest: &'a Event,
    pub copies: Vec<&'a Event>,
    /// Whether a copy is ticked, and no later one is open.
    pub is_done: bool,
    /// The day of the last ticked copy.
    pub ticked: Option<NaiveDate>,
    /// The day of the first open copy after that.
    pub since: Option<NaiveDate>,
    /// The day on which it was last taken up anew.
    pub renewed: Option<NaiveDate>,
}

/// The distinct to-dos, by project, oldest first.
pub fn gather<'a>(events: &'a [Event], clock: &Clock) -> Vec<Todo<'a>> {
    let mut by_wording = BTreeMap::<String, Vec<&Event>>::new();
    for event in events {
        by_wording.entry(wording(&event.text)).or_default().push(event);
    }
    let mut todos = Vec::new();
    for (wording, copies) in by_wording {
        let mut by_project = HashMap::<Option<&str>, Vec<&Event>>::new();
        // A daily note that repeats one project's task does not make a second task.
        let mut projects = copies.iter().filter_map(|copy| copy.project.as_deref());
        let only = projects.next().filter(|first| projects.all(|other| other == *first));
        copies.iter().for_each(|copy| by_project.entry(copy.project.as_deref().or(only)).or_default().push(copy));
        todos
            .extend(by_project.into_iter().map(|(project, copies)| Todo::new(wording.clone(), project, copies, clock)));
    }
    todos.sort_by_key(|todo| {
        (todo.project.is_none(), todo.project, todo.since, &todo.latest.file, todo.latest.line, &todo.latest.text)
    });
    todos
}

pub fn wording(text: &str) -> String {
    let wording: String = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if wording.is_empty() { text.to_owned() } else { wording }
}

impl<'a> Todo<'a> {
    fn new(wording: String, project: Option<&'a str>, mut copies: Vec<&'a Event>, clock: &Clock) -> Self {
        let is_ticked = |copy: &Event| copy.done == Some(true);
        // A list with no date is kept up to date, so its tick is the last word; an open copy in one may be stale.
        copies.sort_by_key(|copy| {
            let day = copy.local_day(clock).or(is_ticked(copy).then_some(NaiveDate::MAX));
            (day, is_ticked(copy), copy.time, &copy.file, copy.line, &copy.text)
        });
        let last_tick = copies.iter().rposition(|copy| is_ticked(copy));
        let open_days: Vec<_> =
            copies[last_tick.map_or(0, |at| at + 1)..].iter().filter_map(|copy| copy.local_day(clock)).collect();
        let after_pause =
            open_days.windows(2).rfind(|pair| (pair[1] - pair[0]).num_days() >= PAUSE_DAYS).map(|pair| pair[1]);
        let latest = copies[copies.len() - 1];
        Self {
            wording,
            project,
            latest,
            is_done: is_ticked(latest),
            ticked: last_tick.and_then(|at| copies[at].local_day(clock)),
            since: open_days.first().copied(),
            renewed: after_pause.or(open_days.first().copied()),
            copies,
        }
    }
}

/// Where an event is written, as a code span.
pub fn source(event: &Event) -> Option<String> {
    let line = event.line.map(|line| format!(":{line}")).unwrap_or_default();
    event.file.as_ref().map(|file| code(&format!("{file}{line}"), 300))
}

pub fn age(since: NaiveDate, clock: &Clock) -> String {
    match (clock.today() - since).num_days() {
        ..=0 => "new today".to_owned(),
        days => format!("{} old", counted(days, "day")),
    }
}
