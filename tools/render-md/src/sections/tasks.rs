//! To-dos, `task-due`'s verdicts and the notes that `note-distill` kept.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use shared::clock::{Clock, Time};
use shared::markdown::inline;
use shared::record::{Event, Kind, Summary};
use shared::stream::Line;

use super::{Page, Section, list};
use crate::todo::{self, NO_PROJECT, RECENT_DAYS, RECENT_TASKS, TEXT_LIMIT, Todo};

/// How many kept notes a topic shows.
const NOTES_SHOWN: usize = 5;

/// The fields that `task-due` and `note-distill` add to an event.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Added {
    due: Option<bool>,
    why: String,
    role: Option<String>,
    next: Option<Time>,
    topic: Option<String>,
    score: i64,
    reasons: Vec<String>,
    action: Option<String>,
}

#[derive(Default)]
pub struct Tasks {
    todos: Vec<Event>,
    verdicts: Vec<(Event, Added)>,
    topics: BTreeMap<String, Vec<(Event, Added)>>,
}

impl Section for Tasks {
    fn take(&mut self, line: Line<'_>) -> Result<bool> {
        let is_task = line.event_kind() == Some(Kind::Task);
        let may_be_distilled = line.event_kind() == Some(Kind::Note) && line.json.contains("\"topic\"");
        if !is_task && !may_be_distilled {
            return Ok(false);
        }
        // Another program may use these names for something else.
        let added: Added = line.parse().unwrap_or_default();
        match (&added.topic, added.due) {
            (_, Some(_)) if is_task => self.verdicts.push((line.parse()?, added)),
            _ if is_task => self.todos.push(line.parse()?),
            (Some(topic), _) => {
                let note = line.parse()?;
                self.topics.entry(topic.clone()).or_default().push((note, added));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn render(&self, page: &mut Page, _summary: &Summary, clock: &Clock) {
        self.render_verdicts(page, clock);
        self.render_todos(page, clock);
        self.render_topics(page);
    }
}

impl Tasks {
    fn render_verdicts(&self, page: &mut Page, clock: &Clock) {
        for (heading, due) in [("## Due now", true), ("## Not due yet", false)] {
            let line = |(task, added): &(Event, Added)| {
                let role = added.role.as_deref().map(|role| format!(" ({})", inline(role, 40))).unwrap_or_default();
                let next = added.next.map(|next| format!("; next {}", clock.local(next).format("%a %Y-%m-%d %H:%M")));
                format!(
                    "- {}{role}: {}{}\n",
                    inline(&task.text, TEXT_LIMIT),
                    inline(&added.why, TEXT_LIMIT),
                    next.unwrap_or_default()
                )
            };
            let lines: String = self.verdicts.iter().filter(|(_, added)| added.due == Some(due)).map(line).collect();
            if !lines.is_empty() {
                page.add(heading);
                page.add(lines);
                page.news |= due;
            }
        }
    }

    /// To-dos are no news: the same ones would be mailed every night.
    fn render_todos(&self, page: &mut Page, clock: &Clock) {
        let (mut finished, open): (Vec<_>, Vec<_>) =
            todo::gather(&self.todos, clock).into_iter().partition(|todo| todo.is_done);
        let line = |todo: &Todo<'_>| {
            let when = if todo.is_cancelled() {
                Some("cancelled".to_owned())
            } else if todo.is_done {
                todo.ticked.map(|day| format!("finished {day}"))
            } else {
                todo.since.map(|day| todo::age(day, clock))
            };
            let parts: Vec<_> = [Some(todo.title()), when, todo::source(todo.latest)].into_iter().flatten().collect();
            let closed = if todo.is_cancelled() { '-' } else { 'x' };
            format!("- [{}] {}\n", if todo.is_done { closed } else { ' ' }, parts.join(" · "))
        };
        if !open.is_empty() {
            page.add("## Open tasks");
        }
        for todos in open.chunk_by(|a, b| a.project == b.project) {
            page.add(format!("### {}", inline(todos[0].project.unwrap_or(NO_PROJECT), 80)));
            page.add(todos.iter().map(line).collect::<String>());
        }
        finished.retain(|todo| todo.ticked.is_none_or(|day| day >= clock.days_ago(RECENT_DAYS)));
        finished.sort_by_key(|todo| std::cmp::Reverse(todo.ticked));
        if !finished.is_empty() {
            page.add("## Recently finished");
            page.add(finished.iter().take(RECENT_TASKS).map(line).collect::<String>());
        }
    }

    fn render_topics(&self, page: &mut Page) {
        if !self.topics.is_empty() {
            page.add("## Worth keeping");
        }
        for (topic, notes) in &self.topics {
            let is_new = |added: &Added| added.action.as_deref() == Some("added");
            let mut best: Vec<_> = notes.iter().collect();
            best.sort_by_key(|(note, added)| std::cmp::Reverse((is_new(added), added.score, note.day)));
            let line = |(note, added): &&(Event, Added)| {
                let why = inline(&format!("score {}: {}", added.score, added.reasons.join(", ")), TEXT_LIMIT);
                let source = todo::source(note).map(|source| format!(" · {source}")).unwrap_or_default();
                format!(
                    "{}{} · {why}{source}",
                    if is_new(added) { "New: " } else { "" },
                    inline(&note.text, TEXT_LIMIT)
                )
            };
            page.add(format!("### {}", inline(topic, 80)));
            page.add(list(best.iter().map(line), NOTES_SHOWN).unwrap_or_default());
            page.news |= notes.iter().any(|(_, added)| is_new(added));
        }
    }
}
