//! One to-do from all its copies: agents carry the same line over from note to note.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;
use shared::clock::Clock;
use shared::markdown::inline;
use shared::record::{Event, Status};
use shared::text::counted;

use crate::sections::coverage::place;

/// The same words after a pause of this many days are a new task, such as next week's chore, and not a carry-over.
const PAUSE_DAYS: i64 = 7;
pub const TEXT_LIMIT: usize = 200;
/// How long a finished task stays in view, and how many do.
pub const RECENT_DAYS: u32 = 7;
pub const RECENT_TASKS: usize = 20;
pub const NO_PROJECT: &str = "General";

pub struct Todo<'a> {
    /// The [`wording`] of its text, and of its parent's.
    pub wording: String,
    /// The task that it is a step of.
    parent: Option<&'a str>,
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
        // A daily note that repeats one project's task, or one task's step, does not make a second task.
        let project = only(copies.iter().filter_map(|copy| copy.project.as_deref()));
        let parent_of = |copy: &Event| copy.key.as_deref().map(self::wording);
        let parent = only(copies.iter().filter_map(|copy| parent_of(copy)));
        let mut by_place = HashMap::<_, Vec<&Event>>::new();
        for copy in copies {
            let place = (copy.project.as_deref().or(project), parent_of(copy).or_else(|| parent.clone()));
            by_place.entry(place).or_default().push(copy);
        }
        todos.extend(by_place.into_iter().map(|((project, parent), copies)| {
            Todo::new(format!("{wording}{}", parent.unwrap_or_default()), project, copies, clock)
        }));
    }
    todos.sort_by_key(|todo| {
        (todo.project.is_none(), todo.project, todo.since, &todo.latest.file, todo.latest.line, &todo.latest.text)
    });
    todos
}

fn only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|other| other == *first))
}

/// The letters and digits in lower case, with the marks that change what they mean: `C++`, `1.5`, `-5`, `$20`.
pub fn wording(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let counts = |at: &usize| {
        let before = at.checked_sub(1).map_or(' ', |before| chars[before]);
        let after = chars.get(at + 1).copied().unwrap_or(' ');
        match chars[*at] {
            '+' | '#' if before.is_ascii_alphabetic() || before == '+' => true,
            '-' | '+' => after.is_numeric() && !before.is_ascii_alphabetic(),
            '.' | ',' | ':' | '/' => before.is_numeric() && after.is_numeric(),
            c => c.is_alphanumeric() || "$€£¥₩%<>".contains(c),
        }
    };
    let wording: String = (0..chars.len()).filter(counts).flat_map(|at| chars[at].to_lowercase()).collect();
    if wording.is_empty() { text.to_owned() } else { wording }
}

impl<'a> Todo<'a> {
    fn new(wording: String, project: Option<&'a str>, mut copies: Vec<&'a Event>, clock: &Clock) -> Self {
        let is_ticked = |copy: &Event| copy.done == Some(true);
        let parent = copies.iter().filter_map(|copy| copy.key.as_deref()).min();
        // An open box beside a ticked one is another task. Only in a day's note does a tick further down close it.
        let mut last_open = HashMap::new();
        for copy in copies.iter().filter(|copy| !is_ticked(copy) && copy.file.is_some()) {
            let day = copy.local_day(clock);
            let line = last_open.entry((&copy.file, day)).or_insert(None);
            *line = (*line).max(if day.is_some() { copy.line } else { Some(u64::MAX) });
        }
        copies.retain(|copy| {
            !is_ticked(copy)
                || last_open.get(&(&copy.file, copy.local_day(clock))).is_none_or(|open| *open <= copy.line)
        });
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
            parent,
            project,
            latest,
            is_done: is_ticked(latest),
            ticked: last_tick.and_then(|at| copies[at].local_day(clock)),
            since: open_days.first().copied(),
            renewed: after_pause.or(open_days.first().copied()),
            copies,
        }
    }

    /// Its text as Markdown. A step names its task, without which "Update changelog" says little.
    pub fn title(&self) -> String {
        let parent = self.parent.map(|parent| format!(" (part of: {})", inline(parent, 80)));
        inline(&self.latest.text, TEXT_LIMIT) + &parent.unwrap_or_default()
    }

    /// Whether it was struck out, and so closed without being done.
    pub fn is_cancelled(&self) -> bool {
        self.is_done && self.latest.status == Some(Status::Skipped)
    }
}

/// Where an event is written, as a code span.
pub fn source(event: &Event) -> Option<String> {
    event.file.as_ref().map(|file| place(file, event.line))
}

pub fn age(since: NaiveDate, clock: &Clock) -> String {
    match (clock.today() - since).num_days() {
        ..=0 => "new today".to_owned(),
        days => format!("{} old", counted(days, "day")),
    }
}
