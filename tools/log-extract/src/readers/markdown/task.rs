//! To-dos: every checkbox, the bullets under a to-do heading, and every entry of a task list.

use std::sync::LazyLock;

use shared::id;
use shared::outline::Shape;
use shared::record::{Event, Kind};
use shared::words::Phrases;

use super::entry::{Entry, Writer};
use super::label::{self, Role};
use super::place::Genre;
use super::scope::{Scope, Topic};
use super::tree::Node;
use super::{NAMES, echo};

static DONE: LazyLock<Phrases> = LazyLock::new(|| NAMES.phrases("status.done"));

pub fn read(nodes: &[Node], scope: &Scope<'_>, writer: &mut Writer<'_, '_>) {
    if !writer.sink.options.wants(Kind::Task) {
        return;
    }
    for node in nodes.iter().filter(|node| node.is_prose() && !node.block.quoted && !echo::is_restated(&node.text)) {
        let Some(mut inner) = scope.inside(node) else { continue };
        if is_task(node, scope, &inner, writer.place.genre) {
            write(node, scope, writer);
            // Below a task, only a checkbox is another.
            inner.in_task = true;
        }
        read(&node.children, &inner, writer);
    }
}

fn is_task(node: &Node, scope: &Scope<'_>, inner: &Scope<'_>, genre: Genre) -> bool {
    let is_marked = ["TODO:", "TODO ", "TODO："].iter().any(|mark| node.text.starts_with(mark)) && !node.is_title();
    // The boxes in a review or a lesson are checklists, which nobody means to finish.
    let holds_tasks = scope.topic == Some(Topic::Todo) || matches!(genre, Genre::Tasks | Genre::Notes | Genre::Memory);
    if holds_tasks && (node.checkbox().is_some() || is_marked) {
        return true;
    }
    let is_listed = match scope.topic {
        Some(Topic::Todo) => matches!(genre, Genre::Tasks | Genre::Notes | Genre::Memory),
        Some(Topic::Rules) => false,
        _ => genre == Genre::Tasks,
    };
    let has_status = |fields: &[label::Field]| fields.iter().any(|field| field.role == Some(Role::Status));
    !scope.in_task
        && match node.block.shape {
            Shape::Heading(level) => {
                let is_entry = !node.stamp.is_empty() && !node.children.iter().any(|child| child.checkbox().is_some())
                    || node.children.iter().any(|child| !child.is_row() && has_status(&child.fields));
                genre == Genre::Tasks && level > 1 && is_entry && !node.text.is_empty() && inner.topic == scope.topic
            }
            Shape::Item(_) => {
                let groups_tasks = node.is_title() && !node.children.is_empty();
                let is_field = matches!(node.role(), Some(Role::Status | Role::Date | Role::Detail));
                (is_listed && !groups_tasks && !is_field) || echo::without_carry_mark(&node.text).is_some()
            }
            Shape::Row(_) => is_listed && has_status(&node.fields),
            _ => false,
        }
}

fn write(node: &Node, scope: &Scope<'_>, writer: &mut Writer<'_, '_>) {
    let words = if node.is_row() { &node.fields[0].value } else { &node.text };
    let words = echo::without_carry_mark(words).unwrap_or_else(|| words.clone());
    let text = words.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"[(@#~/.「".contains(c));
    let (state, text) = match text.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        Some((state, rest)) if !state.contains(char::is_lowercase) => (state, rest),
        _ => ("", text.strip_prefix("TODO").map_or(text, |rest| rest.trim_start_matches([':', '：', ' ']))),
    };
    let text = text.trim_end_matches(['✅', ' ']);
    if label::is_nothing(text) || label::is_placeholder(text) {
        return;
    }
    let fields = node.fields.iter().chain(node.children.iter().map(|child| &child.fields[0]));
    let mut states =
        fields.filter(|field| field.role == Some(Role::Status)).map(|field| field.value.as_str()).chain([state]);
    let is_done = node.block.struck
        || words.starts_with('✅')
        || words.ends_with('✅')
        || states.any(|state| DONE.strip_prefix(state).is_some())
        || node.checkbox().unwrap_or(scope.topic == Some(Topic::Done));
    let entry = Entry { end_line: node.end_line, ..Entry::at(node, scope) };
    let project = writer.place.project.clone();
    // Only the words count, so that a task is the same wherever it is carried over, and once it is ticked.
    let wording: String = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let hash = id::hash(["task", project.as_deref().unwrap_or_default(), &wording]);
    let event = Event { done: Some(is_done), project, ..writer.event(Kind::Task, text.to_owned(), &entry) };
    writer.sink.emit(hash, event);
}
