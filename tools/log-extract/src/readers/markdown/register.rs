//! Reads corrections, errors and learnings files, in which every entry counts and the work is to find its bounds.
//!
//! An entry is a heading with fields, a dated or bare bullet, a table's row, or a run of labelled lines.

use shared::outline::Shape;
use shared::record::Kind;

use super::echo;
use super::entry::{Entry, Writer, is_quotation, join, titled};
use super::heading::Topic;
use super::judge::{Setting, judge};
use super::label::{self, Field, Role};
use super::mood::{Mood, instruction, mood};
use super::place::Genre;
use super::scope::Scope;
use super::tree::Node;

/// Reads sibling nodes that belong to no entry yet.
pub fn read(nodes: &[Node], scope: &Scope<'_>, writer: &mut Writer<'_, '_>) {
    let mut open: Option<Entry> = None;
    let has_field_headings = nodes.iter().any(|node| node.is_heading() && node.role() == Some(Role::Problem))
        && nodes.iter().any(|node| node.is_heading() && matches!(node.role(), Some(Role::Cause | Role::Repair)));
    for node in nodes {
        let is_field =
            node.role().is_some() && node.id.is_none() && !node.is_row() && (!node.is_heading() || has_field_headings);
        let repeats = |entry: &Entry| {
            entry.fields.iter().take(8).any(|field| is_opening(field) && field.label == node.fields[0].label)
        };
        let goes_on = node.stamp.is_empty() && (is_field || node.block.continues || node.block.shape == Shape::Code);
        match open.as_mut() {
            Some(entry) if goes_on && !repeats(entry) => {
                entry.absorb(node, None);
                continue;
            }
            _ => open.take().into_iter().for_each(|entry| write(entry, scope, writer)),
        }
        if !node.is_prose() || node.block.struck || node.checkbox() == Some(false) || echo::is_restated(&node.text) {
            continue;
        }
        if is_entry(node, is_field, scope, writer) {
            open = begin(node, scope);
            // What follows a heading's section is never more of it.
            if node.is_heading() && !is_field || node.is_row() {
                open.take().into_iter().for_each(|entry| write(entry, scope, writer));
            }
            for deeper in node.children.iter().filter(|child| child.is_dated_heading()) {
                read(std::slice::from_ref(deeper), scope, writer);
            }
        } else if let Some(inner) = scope.inside(node) {
            read(&node.children, &inner, writer);
        }
    }
    open.into_iter().for_each(|entry| write(entry, scope, writer));
}

/// Whether a second field with this label starts the next entry.
fn is_opening(field: &Field) -> bool {
    matches!(field.role, Some(Role::Problem | Role::Summary | Role::Context | Role::Correction | Role::Date))
}

fn tells_something(field: &Field) -> bool {
    matches!(
        field.role,
        Some(Role::Problem | Role::Summary | Role::Cause | Role::Repair | Role::Rule | Role::Correction | Role::Quote)
    )
}

fn is_entry(node: &Node, is_field: bool, scope: &Scope<'_>, writer: &Writer<'_, '_>) -> bool {
    if node.id.is_some() || is_field || writer.sink.options.user_calls_it_a_failure(&node.block.text) {
        return true;
    }
    if node.is_row() {
        return node.fields.iter().any(tells_something) || node.stamp.day.is_some();
    }
    if node.is_title() && (node.is_heading() || !node.children.is_empty()) {
        return heads_one_entry(node);
    }
    // A paragraph with no date describes the file, and so may a bullet in a file of errors.
    let is_listed = node.is_item()
        && (writer.place.genre != Genre::Errors || node.reading().verdict(Setting::Troubled).is_problem());
    !node.block.quoted
        && (is_listed
            || scope.stamp_of(node).day.is_some() && (scope.subject.is_none() || !node.stamp.is_empty())
            || node.fields.len() > 1)
}

/// A heading may instead gather entries: a day, a month, a subject, or the file's title.
fn heads_one_entry(node: &Node) -> bool {
    let children = || node.children.iter().filter(|child| child.is_prose());
    let is_own_entry = |child: &Node| {
        child.id.is_some() && child.is_heading()
            || child.is_row()
                && child.fields.len() > 1
                && child.fields.iter().any(|field| field.role == Some(Role::Problem))
            || (!child.stamp.is_empty() && (child.is_heading() || node.stamp.is_empty() || node.text.is_empty()))
            || (child.role().is_none() && child.children.iter().any(|field| field.role() == Some(Role::Problem)))
    };
    let mut openings = children().map(|child| &child.fields[0]).filter(|field| is_opening(field));
    let opens_twice = openings.next().is_some_and(|first| openings.any(|field| field.label == first.label));
    let has_fields = children().any(|child| tells_something(&child.fields[0]) && !child.is_row());
    let is_file_title = node.block.shape == Shape::Heading(1) && node.stamp.is_empty();
    let is_month = !node.text.contains(char::is_alphabetic) && node.stamp.is_empty();
    if is_file_title || is_month || opens_twice {
        return false;
    }
    let has_entries = children().any(is_own_entry);
    if has_fields {
        // A bare day may hold a bullet with its lesson, and then another.
        let starts_with_bullet = children().next().is_some_and(|first| first.is_item() && first.role().is_none());
        return !(node.text.is_empty() && (starts_with_bullet || has_entries));
    }
    let is_named =
        node.text.contains(char::is_alphabetic) && (node.role().is_none() || !node.fields[0].value.is_empty());
    let is_told =
        children().next().is_some_and(|first| first.block.shape == Shape::Line && !label::is_nothing(&first.text));
    is_named && !has_entries && (!node.stamp.is_empty() || is_told && !children().any(Node::is_heading))
}

fn begin(node: &Node, scope: &Scope<'_>) -> Option<Entry> {
    scope.inside(node)?;
    let mut entry = Entry::at(node, scope);
    let title = match node.role() {
        None if node.is_title() => Some(node.title()),
        Some(_) if node.is_heading() && node.id.is_some() => Some(node.title()),
        Some(_) if node.is_heading() && !node.fields[0].value.is_empty() => Some(Some(node.fields[0].value.as_str())),
        _ => None,
    };
    if let Some(title) = title {
        entry.title = title.map(str::to_owned);
        node.children.iter().filter(|child| !child.is_dated_heading()).for_each(|child| entry.absorb(child, None));
    } else if label::is_placeholder(&node.block.text) && node.stamp.is_empty() {
        return None;
    } else {
        entry.absorb(node, None);
    }
    Some(entry)
}

fn write(mut entry: Entry, scope: &Scope<'_>, writer: &mut Writer<'_, '_>) {
    if let Some(logged) = writer.logged(&entry) {
        entry.stamp = logged.within(entry.stamp);
    }
    // A script's `## [LRN-…] correction` has its category where a title would be.
    let is_category = |title: &&str| {
        !title.contains(' ') && title.is_ascii() && entry.id.as_ref().is_some_and(|id| id.starts_with("LRN"))
    };
    let category = entry.title.as_deref().filter(is_category).or(entry.values(Role::Category).next()).map(label::bare);
    let title = entry.title.as_deref().filter(|title| !is_category(title)).map(without_severity);
    let has_problem = entry.values(Role::Problem).next().is_some();
    let statement = take_statement(&mut entry, title.is_some());
    let has_content = statement.is_some() || entry.fields.iter().any(tells_something);
    if !has_content && (entry.has_blank || title.is_none() || entry.stamp.is_empty()) {
        return;
    }
    // A script's digest counts mistakes, and tells none.
    let is_digest = !entry.has_remedy() && entry.fields.iter().filter(|field| field.is_count()).count() >= 3;
    let texts = [title.as_deref(), statement.as_deref()];
    let kind =
        if is_digest { Kind::Note } else { kind_of(&entry, category.as_deref(), has_problem, texts, scope, writer) };
    if matches!(kind, Kind::Lesson | Kind::Note) {
        let rule = entry.joined(Role::Rule).or(statement).or(title.clone()).or_else(|| entry.joined(Role::Repair));
        entry.context = title.or(entry.context);
        return writer.plain(kind, &rule.unwrap_or_default(), &entry);
    }
    let statement = statement.map(|statement| entry.without_remedy(&statement));
    let text = match (title.as_deref(), statement) {
        (title, Some(statement)) => titled(title, statement),
        (Some(title), None) => entry.without_remedy(title),
        (None, None) => [Role::Context, Role::Cause, Role::Rule, Role::Repair]
            .into_iter()
            .find_map(|role| entry.joined(role))
            .unwrap_or_default(),
    };
    if !entry.has_remedy() && entry.values(Role::Correction).next().is_none() {
        // An instruction is its own fix. The first line is asked last, since it is more likely the mistake.
        let order = entry
            .prose()
            .skip(1)
            .chain(entry.prose().take(1))
            .chain(title.as_deref())
            .find_map(instruction)
            .map(str::to_owned);
        entry.remedies.extend(order.map(|order| (order, Mood::Order)));
    }
    entry.context = entry.joined(Role::Context).or(entry.context);
    writer.problem(kind, text, &entry);
}

/// What went wrong, from the first kind of field that says so.
fn take_statement(entry: &mut Entry, has_title: bool) -> Option<String> {
    let lead = entry.prose().next().map(str::to_owned);
    if let Some(told) = join(entry.values(Role::Summary).take(1).chain(entry.values(Role::Problem))) {
        // With no heading, the line that opens the entry is its title.
        let opening =
            entry.fields.first().filter(|first| !has_title && matches!(first.role, None | Some(Role::Context)));
        return Some(titled(opening.map(|first| first.value.trim_end_matches('.')), told));
    }
    let Some(correction) = entry.joined(Role::Correction).filter(|_| lead.is_none()) else {
        return lead.or_else(|| entry.joined(Role::Quote));
    };
    // With no other field to say what went wrong, "Correction" says it. Worded as an instruction, it is the remedy too.
    let is_only_the_mistake = match mood(&correction) {
        Mood::Order => false,
        Mood::Report if !is_quotation(&correction) => true,
        _ => judge(&correction, Setting::Troubled).is_problem(),
    };
    entry.fields.retain(|field| !(is_only_the_mistake && field.role == Some(Role::Correction)));
    Some(correction)
}

fn kind_of(
    entry: &Entry,
    category: Option<&str>,
    has_problem: bool,
    texts: [Option<&str>; 2],
    scope: &Scope<'_>,
    writer: &Writer<'_, '_>,
) -> Kind {
    let prefix = entry.id.as_deref().and_then(|id| id.split('-').next());
    let texts = || texts.into_iter().flatten();
    match (prefix, category, writer.place.genre) {
        (Some("ERR"), ..) => Kind::Failure,
        (Some("COR" | "CORR"), ..) => Kind::Correction,
        _ if texts().any(|text| writer.sink.options.user_calls_it_a_failure(text))
            && writer.place.genre != Genre::Corrections =>
        {
            Kind::Failure
        }
        (Some("FEAT"), ..) | (_, Some("success"), _) => Kind::Note,
        (_, Some("correction" | "user_feedback"), _) => Kind::Correction,
        (Some(_), Some("error" | "failure" | "bug" | "mistake"), _) => Kind::Failure,
        (_, Some("best_practice" | "knowledge_gap" | "insight"), _) => Kind::Lesson,
        _ if scope.is_future() && entry.stamp.is_empty() && !has_problem => Kind::Note,
        _ if scope.topic == Some(Topic::Rules) && entry.stamp.is_empty() && !has_problem => Kind::Lesson,
        (None, _, Genre::Corrections) => Kind::Correction,
        (None, _, Genre::Errors) => Kind::Failure,
        _ if entry.values(Role::Correction).next().is_some() => Kind::Correction,
        _ if has_problem
            || entry.stamp.day.is_some() && texts().any(|text| judge(text, Setting::Plain).is_problem()) =>
        {
            Kind::Failure
        }
        // An undated line with no label and no word of a rule is more likely the file's index or its notes on itself.
        (None, ..) if entry.stamp.is_empty() && !entry.has_remedy() && !texts().any(is_maxim) => Kind::Note,
        _ => Kind::Lesson,
    }
}

fn is_maxim(text: &str) -> bool {
    mood(text) == Mood::Order || (label::letters(text) >= 24 && !text.contains(['→', ':', '：']))
}

/// "wrong-unit | HIGH" and "发错群 ✅ 已修复" without what would change when the entry is triaged.
fn without_severity(title: &str) -> String {
    let is_severity = |part: &&str| ["low", "medium", "high", "critical"].contains(&part.to_lowercase().as_str());
    let parts: Vec<&str> = title.split('|').map(str::trim).filter(|part| !is_severity(part)).collect();
    let title = parts.join(" | ");
    title.split(['✅', '⚠', '🔴']).next().unwrap_or(&title).trim_end().to_owned()
}
