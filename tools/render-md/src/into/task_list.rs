//! The one task list. The block is its own memory: a comment on each line holds the task's id and dates.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use chrono::NaiveDate;
use shared::block::Block;
use shared::clock::Clock;
use shared::file;
use shared::markdown::inline;
use shared::record::{Event, Kind, Source, Summary};

use super::entries::{self, Entry};
use crate::todo::{self, NO_PROJECT, RECENT_DAYS, RECENT_TASKS, Todo};

pub const BLOCK: Block = Block("tasks");
const OPEN: &str = "## Open tasks";
const FINISHED: &str = "## Recently finished";
const NOTHING: &str = "Nothing is open.";
const PARTIAL: &str = "Not every source could be read, so this list may lack tasks.";
const SEPARATOR: &str = " · ";
const CANCELLED: &str = "cancelled";
const UNDATED: &str = "finished earlier";

/// How a closed task ended.
#[derive(Clone, Copy, Default)]
enum Ending {
    #[default]
    Finished,
    /// It was ticked when it was first seen, and nothing says since when.
    Undated,
    Cancelled,
}

/// A task in the list.
#[derive(Default)]
struct Item {
    id: String,
    /// As Markdown, like `project` and `source`.
    text: String,
    project: Option<String>,
    source: String,
    since: NaiveDate,
    finished: Option<NaiveDate>,
    ending: Ending,
    /// Whether it was ticked where it came from, and not here.
    ticked_at_source: bool,
    /// Whether the list is its only lasting record: it came from a conversation, or was typed here.
    is_kept: bool,
    tail: String,
    below: Vec<String>,
}

#[derive(Default)]
struct List {
    items: Vec<Item>,
    /// Finished tasks that are out of view, but whose source may still show them as open.
    closed: BTreeMap<String, NaiveDate>,
    /// Lines that a person wrote in the block.
    remarks: Vec<String>,
}

/// The file at `path`, whose text is `old`, with its block brought up to date.
pub fn write(old: &str, path: &Path, events: &[Event], summary: &Summary, clock: &Clock) -> Result<String> {
    let body = BLOCK.read(old)?;
    let mut list = List::read(body.as_deref().unwrap_or_default(), clock);
    let is_intact = summary.partial.is_none() && summary.errors.is_empty();
    let filters = &summary.filters;
    let has_all_tasks = filters.kind.is_empty() || filters.kind.iter().any(|kind| kind == Kind::Task.name());
    let is_complete = is_intact && has_all_tasks && summary.is_unfiltered();

    let mut known = by_id(std::mem::take(&mut list.items));
    let target = file::resolve(path)?;
    let files: BTreeSet<&str> = events.iter().filter_map(|event| event.file.as_deref()).collect();
    let own: Vec<_> =
        files.into_iter().filter(|name| file::resolve(Path::new(name)).is_ok_and(|file| file == target)).collect();
    for todo in todo::gather(events, clock) {
        let id = entries::id([todo.wording.as_str(), todo.project.unwrap_or_default()]);
        let listed = known.remove(&id).or_else(|| known.remove(&entries::id([todo.wording.as_str(), ""])));
        let is_outside_the_block =
            todo.copies.iter().any(|copy| copy.file.as_deref().is_some_and(|file| own.contains(&file)));
        // With no date, a tick that was never seen open could be years old.
        let is_old_news = todo.is_done && todo.ticked.is_none() && body.is_some();
        if listed.is_some() || !(is_outside_the_block || is_old_news) {
            list.take(id, listed, &todo, is_complete, clock);
        }
    }
    let stays = |item: &Item| !is_complete || item.is_kept || item.finished.is_some() || !item.below.is_empty();
    list.items.extend(known.into_values().filter(stays));
    BLOCK.write(old, &list.markdown(is_intact, clock))
}

/// A task that was typed twice becomes one with the notes of both. Any other that shares an id gets a new one.
fn by_id(items: Vec<Item>) -> HashMap<String, Item> {
    let mut known = HashMap::<String, Item>::new();
    for (place, mut item) in items.into_iter().enumerate() {
        if let Some(first) = known.get_mut(&item.id) {
            if todo::wording(&first.text) == todo::wording(&item.text) && first.finished == item.finished {
                first.since = first.since.min(item.since);
                first.is_kept |= item.is_kept;
                first.tail += &item.tail;
                first.below.append(&mut item.below);
                continue;
            }
            item.is_kept = true;
        }
        while known.contains_key(&item.id) {
            item.id = entries::id([item.id.as_str(), &place.to_string()]);
        }
        known.insert(item.id.clone(), item);
    }
    known
}

impl List {
    fn read(body: &str, clock: &Clock) -> Self {
        let (entries, seen) = entries::parse(body);
        let closed = seen
            .iter()
            .filter_map(|word| word.split_once('@'))
            .filter_map(|(id, day)| Some((id.to_owned(), day.parse().ok()?)));
        let (mut list, mut project) = (Self { closed: closed.collect(), ..Self::default() }, None);
        // A heading counts as a remark until a task stands under it.
        let mut bare_heading = None;
        for entry in entries {
            if let Some(name) = entry.text.strip_prefix("### ") {
                project = Some(name.to_owned()).filter(|name| name != NO_PROJECT);
                bare_heading = project.is_some().then_some(list.remarks.len());
                list.remarks.extend(bare_heading.map(|_| entry.markdown()));
            } else if [OPEN, FINISHED, NOTHING, PARTIAL].contains(&entry.text.as_str()) {
                (project, bare_heading) = (None, None);
                list.remarks.extend(entry.below.iter().map(|line| format!("{line}\n")));
            } else if let Some(item) = Item::read(&entry, project.clone(), clock) {
                list.items.push(item);
                if let Some(place) = bare_heading.take() {
                    list.remarks.remove(place);
                }
            } else {
                list.remarks.push(entry.markdown());
            }
        }
        list
    }

    /// Joins what the sources say of a task to what the list knew.
    fn take(&mut self, id: String, listed: Option<Item>, todo: &Todo<'_>, is_complete: bool, clock: &Clock) {
        let today = clock.today();
        let is_renewed = |finished: NaiveDate| !todo.is_done && todo.renewed.is_some_and(|renewed| renewed > finished);
        if listed.is_none() && self.closed.get(&id).is_some_and(|finished| !is_renewed(*finished)) {
            return;
        }
        self.closed.remove(&id);
        let was_listed = listed.is_some();
        let text = || todo.title().replace(SEPARATOR, ", ");
        let mut item = listed.unwrap_or_else(|| Item {
            text: text(),
            since: todo.since.or(todo.ticked).unwrap_or(today),
            ..Item::default()
        });
        let has_tick = todo.copies.iter().any(|copy| copy.done == Some(true));
        match item.finished {
            Some(finished) if is_renewed(finished) => {
                (item.finished, item.since) = (None, todo.renewed.unwrap_or(today))
            }
            Some(_) if item.ticked_at_source && !has_tick && is_complete => item.finished = None,
            Some(_) => {}
            // Any copy that was ticked since the task was listed closes it, even if a later note still carries it.
            None if todo.is_done || was_listed && todo.ticked.is_some_and(|ticked| ticked >= item.since) => {
                item.finished = Some(todo.ticked.filter(|_| !was_listed).unwrap_or(today));
                item.ticked_at_source = true;
                item.ending = match todo.ticked {
                    _ if todo.is_cancelled() => Ending::Cancelled,
                    None if !was_listed => Ending::Undated,
                    _ => Ending::Finished,
                };
            }
            None => {}
        }
        item.ticked_at_source &= item.finished.is_some();
        item.is_kept |= todo.copies.iter().any(|copy| copy.source == Some(Source::Transcript));
        item.project = todo.project.map(|project| inline(project, 80));
        item.source = todo::source(todo.latest).unwrap_or_default();
        if let Some(finished) = item.finished.filter(|_| !todo.is_done) {
            self.closed.insert(id.clone(), finished);
        }
        self.items.push(Item { id, ..item });
    }

    fn markdown(mut self, is_intact: bool, clock: &Clock) -> String {
        let (mut finished, mut open): (Vec<_>, Vec<_>) =
            self.items.into_iter().partition(|item| item.finished.is_some());
        let place = |item: &Item| (item.source.len(), item.source.clone(), item.id.clone());
        open.sort_by_cached_key(|item| (item.project.is_none(), item.project.clone(), item.since, place(item)));
        let is_old = |item: &Item| item.finished < Some(clock.days_ago(RECENT_DAYS));
        let latest_first = |item: &Item| (std::cmp::Reverse(item.finished), place(item));
        // Daily notes tick off much that was never a to-do, and that must not crowd out what was.
        let was_never_open = |item: &Item| item.ticked_at_source && item.finished == Some(item.since);
        finished.sort_by_cached_key(|item| (is_old(item), was_never_open(item), latest_first(item)));
        let recent = finished.iter().take(RECENT_TASKS).take_while(|item| !is_old(item)).count();
        for item in finished.drain(recent..).filter(|item| !item.ticked_at_source) {
            self.closed.extend(item.finished.map(|day| (item.id, day)));
        }
        finished.sort_by_cached_key(latest_first);
        for item in finished.iter().chain(&open) {
            self.closed.remove(&item.id);
        }
        let lines = |items: &[Item]| items.iter().map(|item| item.entry(clock).markdown()).collect::<String>();
        let mut parts = vec![format!("{OPEN}\n")];
        parts.extend((!is_intact).then(|| format!("{PARTIAL}\n")));
        parts.extend((is_intact && open.is_empty()).then(|| format!("{NOTHING}\n")));
        let projects: BTreeSet<&str> = open.iter().filter_map(|item| item.project.as_deref()).collect();
        self.remarks
            .retain(|remark| remark.trim_end().strip_prefix("### ").is_none_or(|name| !projects.contains(name)));
        parts.extend((!self.remarks.is_empty()).then(|| self.remarks.concat()));
        for items in open.chunk_by(|a, b| a.project == b.project) {
            parts.push(format!("### {}\n\n{}", items[0].project.as_deref().unwrap_or(NO_PROJECT), lines(items)));
        }
        parts.extend((!finished.is_empty()).then(|| format!("{FINISHED}\n\n{}", lines(&finished))));
        parts.join("\n") + &entries::remember(&self.closed.iter().map(|(id, day)| format!("{id}@{day}")).collect())
    }
}

impl Item {
    fn read(entry: &Entry, project: Option<String>, clock: &Clock) -> Option<Self> {
        let (mark, rest) = entry.text.strip_prefix(['-', '*', '+'])?.trim_start().strip_prefix('[')?.split_once(']')?;
        let is_ticked = match mark.trim() {
            "" => false,
            "x" | "X" | "v" | "✓" | "✔" | "✅" | "-" => true,
            _ => return None,
        };
        // Our parts of the line are written afresh. Whatever else is on it is the person's.
        let is_age = |part: &&str| {
            ["new today", CANCELLED, UNDATED].contains(part)
                || matches!(part.split_once(' '), Some((days, "day old" | "days old")) if days.parse::<u32>().is_ok())
                || part.len() == 19 && part.starts_with("finished 2")
        };
        let mut parts: Vec<&str> = rest.trim().split(SEPARATOR).collect();
        let ending = match mark.trim() {
            "-" => Ending::Cancelled,
            _ if parts[1..].contains(&UNDATED) => Ending::Undated,
            _ => Ending::Finished,
        };
        let source = parts.pop_if(|last| {
            entry.id().is_some() && rest.trim().contains(SEPARATOR) && last.starts_with('`') && last.ends_with('`')
        });
        if let Some(age) = parts.iter().rposition(is_age).filter(|age| *age > 0 && entry.id().is_some()) {
            parts.remove(age);
        }
        let text = parts.join(SEPARATOR);
        let date = |name: &str| entry.tags.iter().find_map(|tag| tag.strip_prefix(name)?.parse::<NaiveDate>().ok());
        let has = |name: &str| entry.tags.iter().any(|tag| tag == name);
        Some(Self {
            id: entry.id().map_or_else(
                || entries::id([todo::wording(&text).as_str(), project.as_deref().unwrap_or_default()]),
                str::to_owned,
            ),
            text,
            project,
            source: source.unwrap_or_default().to_owned(),
            since: date("").unwrap_or(clock.today()),
            finished: is_ticked.then(|| date("done=").unwrap_or(clock.today())),
            ending,
            ticked_at_source: is_ticked && has("source"),
            is_kept: entry.id().is_none() || has("keep"),
            tail: entry.tail.clone(),
            below: entry.below.clone(),
        })
    }

    fn entry(&self, clock: &Clock) -> Entry {
        let (mark, when) = match (self.finished, self.ending) {
            (Some(day), Ending::Finished) => ('x', format!("finished {day}")),
            (Some(_), Ending::Undated) => ('x', UNDATED.to_owned()),
            (Some(_), Ending::Cancelled) => ('-', CANCELLED.to_owned()),
            (None, _) => (' ', todo::age(self.since, clock)),
        };
        let parts: Vec<&str> =
            [&self.text, &when, &self.source].into_iter().filter(|part| !part.is_empty()).map(String::as_str).collect();
        let tags = [
            Some(self.id.clone()),
            Some(self.since.to_string()),
            self.finished.map(|day| format!("done={day}")),
            self.ticked_at_source.then(|| "source".to_owned()),
            self.is_kept.then(|| "keep".to_owned()),
        ];
        Entry {
            text: format!("- [{mark}] {}", parts.join(SEPARATOR)),
            tags: tags.into_iter().flatten().collect(),
            tail: self.tail.clone(),
            below: self.below.clone(),
        }
    }
}
