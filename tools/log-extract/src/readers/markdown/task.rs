//! To-dos: every checkbox, the bullets under a to-do heading, and every entry of a task list.

use shared::id;
use shared::outline::Shape;
use shared::record::{Event, Kind, Status};

use super::cue::{Cue, Cues};
use super::echo;
use super::entry::{Entry, Writer};
use super::heading::Topic;
use super::label::{self, Role};
use super::name::{Name, Names};
use super::place::Genre;
use super::scope::Scope;
use super::tree::Node;

pub fn read<'a>(nodes: &'a [Node], scope: &Scope<'a>, writer: &mut Writer<'_, '_>) {
    if !writer.sink.options.wants(Kind::Task) {
        return;
    }
    for node in nodes.iter().filter(|node| node.is_prose() && !node.block.quoted && !echo::is_restated(&node.text)) {
        let Some(mut inner) = scope.inside(node) else { continue };
        if is_task(node, scope, &inner, writer.place.genre) {
            write(node, scope, writer);
            // Below a task, only a checkbox is another.
            inner.task = Some(node);
        } else if is_ticked_off(node, scope, writer) {
            write(node, scope, writer);
        }
        read(&node.children, &inner, writer);
    }
}

fn is_task(node: &Node, scope: &Scope<'_>, inner: &Scope<'_>, genre: Genre) -> bool {
    let is_marked = ["TODO:", "TODO ", "TODO："].iter().any(|mark| node.text.starts_with(mark)) && !node.is_title();
    // The boxes in a review or a lesson are checklists, which nobody means to finish.
    let holds_tasks = scope.topic == Some(Topic::Todo)
        || genre == Genre::Tasks
        || (matches!(genre, Genre::Notes | Genre::Memory) && !scope.in_routine && scope.topic != Some(Topic::Rules));
    if holds_tasks && (node.checkbox().is_some() || is_marked) {
        return true;
    }
    let is_listed = match scope.topic {
        Some(Topic::Todo) => matches!(genre, Genre::Tasks | Genre::Notes | Genre::Memory),
        Some(Topic::Rules) => false,
        _ => genre == Genre::Tasks,
    };
    let has_status = |fields: &[label::Field]| fields.iter().any(|field| field.role == Some(Role::Status));
    scope.task.is_none()
        && match node.block.shape {
            Shape::Heading(level) => {
                let is_entry = !node.stamp.is_empty() && !node.children.iter().any(|child| child.checkbox().is_some())
                    || node.children.iter().any(|child| !child.is_row() && has_status(&child.fields));
                genre == Genre::Tasks && level > 1 && is_entry && !node.text.is_empty() && inner.topic == scope.topic
            }
            Shape::Item(_) => {
                let groups_tasks = node.is_title() && !node.children.is_empty();
                (is_listed && !groups_tasks && !is_remark(node, scope, genre))
                    || echo::without_carry_mark(&node.text).is_some()
            }
            Shape::Row(_) => is_listed && has_status(&node.fields),
            _ => false,
        }
}

/// In a daily note, `- ✅ Send the invoice` closes an earlier day's to-do.
fn is_ticked_off(node: &Node, scope: &Scope<'_>, writer: &Writer<'_, '_>) -> bool {
    let is_daily = writer.place.genre == Genre::Notes && writer.place.day.is_some();
    is_daily
        && node.is_item()
        && node.block.depth == 1
        && node.text.starts_with('✅')
        && scope.task.is_none()
        && !scope.in_routine
}

/// Whether a bullet among to-dos only says how something stands: a field, an address, a count, or what has happened.
fn is_remark(node: &Node, scope: &Scope<'_>, genre: Genre) -> bool {
    if matches!(node.role(), Some(Role::Status | Role::Date | Role::Detail | Role::Cause | Role::Context | Role::Key)) {
        return true;
    }
    let cues = Cues::of(&node.text);
    if cues.starts_with(Cue::Imperative) || cues.starts_with(Cue::Plan) || node.text.contains('✅') || node.block.struck
    {
        return false;
    }
    let value = node.text.split_once(": ").or_else(|| node.text.split_once('：')).map(|(_, value)| value.trim());
    let is_datum = |value: &str| {
        let first = value.split(' ').next().unwrap_or_default();
        (first.len() == value.len() && value.is_ascii() && value.contains(['@', '/', '.', '`']))
            || first.starts_with(['~', '$'])
            || first.parse::<f64>().is_ok()
    };
    let is_path = node.text.starts_with('`')
        && node.text.split('`').nth(2).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("));
    // Under a subject's own heading, the notes on it outnumber the steps.
    let is_about_subject = scope.topic_is_far
        && (value.is_some() || genre == Genre::Memory)
        && (genre != Genre::Tasks || scope.topic.is_none() && node.block.bold == 0);
    value.is_some_and(is_datum)
        || is_path
        || is_about_subject
        || (genre != Genre::Tasks && cues.has(Cue::Done) && !cues.has(Cue::But))
}

fn write(node: &Node, scope: &Scope<'_>, writer: &mut Writer<'_, '_>) {
    let (mark, text) = worded(node);
    if label::is_nothing(&text) || label::is_placeholder(&text) {
        return;
    }
    let fields = node.fields.iter().chain(node.children.iter().map(|child| &child.fields[0]));
    let states: Vec<_> = fields
        .filter(|field| field.role == Some(Role::Status))
        .map(|field| &field.value)
        .chain([&mark])
        .map(|state| Names::of(state))
        .collect();
    let is = |name| states.iter().any(|state| state.spans(name).any(|span| span.start == 0));
    let words = if node.is_row() { &node.fields[0].value } else { &node.text };
    let is_finished = words.starts_with('✅')
        || words.ends_with('✅')
        || is(Name::DoneStatus)
        || node.checkbox().unwrap_or(scope.topic == Some(Topic::Done));
    let is_cancelled = is(Name::CancelledStatus) || (node.block.struck && !is_finished);
    let entry = Entry { end_line: node.end_line, ..Entry::at(node, scope) };
    let project = writer.place.project.clone();
    let parent = scope.task.map(|parent| worded(parent).1);
    let [own, parents] = [Some(&text), parent.as_ref()].map(|text| text.map(|text| identity(text)).unwrap_or_default());
    let hash = id::hash(["task", project.as_deref().unwrap_or_default(), &parents, &own]);
    let event = writer.event(Kind::Task, text, &entry);
    let event = Event {
        done: Some(is_finished || is_cancelled),
        status: is_cancelled.then_some(Status::Skipped),
        project,
        context: parent.clone().or(event.context.clone()),
        key: parent,
        ..event
    };
    writer.sink.emit(hash, event);
}

/// A task's `[STATE]`, and its words without that or any other mark.
fn worded(node: &Node) -> (String, String) {
    let words = if node.is_row() { &node.fields[0].value } else { &node.text };
    let words = echo::without_carry_mark(words).unwrap_or_else(|| words.clone());
    let text = words.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"[(@#~/.「".contains(c));
    let (state, text) = match text.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        Some((state, rest)) if !state.contains(char::is_lowercase) => (state, rest),
        _ => ("", text.strip_prefix("TODO").map_or(text, |rest| rest.trim_start_matches([':', '：', ' ']))),
    };
    (state.to_owned(), text.trim_end_matches(['✅', ' ']).to_owned())
}

/// What stays the same when a task is carried over or ticked: its letters, and the marks of `C++`, `1.5` and `-5`.
fn identity(text: &str) -> String {
    let counts = |&(at, c): &(usize, char)| {
        let before_digit = || text[at + c.len_utf8()..].starts_with(|next: char| next.is_ascii_digit());
        c.is_alphanumeric() || "+#".contains(c) || (".-".contains(c) && before_digit())
    };
    text.char_indices().filter(counts).flat_map(|(_, c)| c.to_lowercase()).collect()
}
