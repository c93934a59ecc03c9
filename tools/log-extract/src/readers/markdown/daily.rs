//! Finds the incidents, fixes and lessons in notes where most lines are none of these.
//!
//! An incident starts at a line that reports a problem, or at a "Problem" label or sub-heading. It takes the cause and
//! the fix that follow, among its siblings or its children, until the next one starts.

use shared::record::Kind;

use super::entry::{Entry, Writer, join};
use super::judge::{Setting, Verdict, judge};
use super::label::{self, Field, Role};
use super::place::Genre;
use super::remedy::{self, Mood};
use super::scope::{Scope, Topic};
use super::tree::Node;
use super::{echo, register};

/// Reads sibling nodes.
pub fn read(nodes: &[Node], scope: &Scope<'_>, writer: &mut Writer<'_, '_>) {
    Section::new(nodes, scope, writer).read();
}

struct Section<'a, 'w, 'sink> {
    nodes: &'a [Node],
    scope: &'a Scope<'a>,
    writer: &'a mut Writer<'w, 'sink>,
    /// The incident that a cause or a fix would belong to.
    open: Option<Entry>,
    /// Whether a cause or a fix stands among the nodes, which makes a list of problems beside it one incident.
    has_remedy: bool,
    problem_labels: usize,
    found: bool,
}

impl<'a, 'w, 'sink> Section<'a, 'w, 'sink> {
    fn new(nodes: &'a [Node], scope: &'a Scope<'a>, writer: &'a mut Writer<'w, 'sink>) -> Self {
        let has_remedy = nodes.iter().any(|node| {
            matches!(node.role(), Some(Role::Cause | Role::Repair))
                || (scope.subject.is_some() && node.role() == Some(Role::Rule))
        });
        let mut labels =
            nodes.iter().filter(|node| node.role() == Some(Role::Problem)).map(|node| &node.fields[0].label);
        let first = labels.next();
        let problem_labels = usize::from(first.is_some()) + labels.filter(|label| Some(*label) == first).count();
        Self { nodes, scope, writer, open: None, has_remedy, problem_labels, found: false }
    }

    /// Says whether it found an incident.
    fn read(mut self) -> bool {
        for node in self.nodes.iter().filter(|node| node.is_prose() && !node.block.struck) {
            if !echo::is_restated(&node.text) {
                self.take(node);
            }
        }
        self.close();
        self.found
    }

    fn take(&mut self, node: &'a Node) {
        if self.writer.sink.options.user_calls_it_a_failure(&node.block.text) && node.role().is_none() {
            return self.start_at_line(node);
        }
        if node.id.is_some() && node.is_heading() {
            self.close();
            return register::read(std::slice::from_ref(node), self.scope, self.writer);
        }
        let is_to_do = node.checkbox() == Some(false) || echo::without_carry_mark(&node.text).is_some();
        match node.role() {
            _ if is_to_do => {}
            _ if node.is_row() && node.fields.len() > 1 => self.take_row(node),
            Some(Role::Problem) => self.take_problem(node),
            Some(role @ (Role::Cause | Role::Repair | Role::Rule | Role::Correction)) => self.take_answer(node, role),
            Some(Role::Plan) => {}
            Some(_) if self.open.is_some() && !node.is_heading() && node.stamp.is_empty() => self.attach(node, None),
            _ if node.is_heading() => self.take_heading(node),
            _ => self.take_line(node),
        }
    }

    fn take_problem(&mut self, node: &'a Node) {
        let Some(inner) = self.scope.inside(node) else { return };
        let value = &node.fields[0].value;
        let is_stated = |text: &str| states_a_problem(text, self.scope.setting);
        let has_own_fields = node.children.iter().any(|child| {
            child.is_title() && child.role().is_none()
                || child.is_row()
                || child.children.iter().any(|field| field.role().is_some())
        });
        if value.is_empty() && (!self.has_remedy || has_own_fields)
            || (node.is_heading()
                && !value.is_empty()
                && node.children.iter().any(|child| child.role() == Some(Role::Problem)))
        {
            self.close();
            let mut list = Section::new(&node.children, &inner, self.writer);
            list.nodes
                .iter()
                .filter(|child| child.is_prose() && !child.block.struck)
                .for_each(|child| list.take(child));
            // The last of them is still open to a cause or a fix that follows the list.
            (self.open, self.found) = (list.open.take(), self.found || list.found);
            return;
        }
        let first = if value.is_empty() {
            node.children.iter().find(|child| is_stated(&child.text))
        } else {
            Some(node).filter(|_| is_stated(value))
        };
        let Some(first) = first else {
            self.close();
            return self.note(node);
        };
        // "Symptom" and then "Error" are one incident, as are a failing line and the "Error" under it.
        let continues = node.stamp.is_empty()
            && self.open.as_ref().is_some_and(|open| {
                open.fields.iter().all(|field| {
                    field.label != node.fields[0].label && !matches!(field.role, Some(Role::Repair | Role::Rule))
                }) && (self.problem_labels == 1 && self.scope.subject.is_some()
                    || open.fields.iter().any(|field| field.role == Some(Role::Problem) && !field.label.is_empty()))
            });
        if !continues {
            self.close();
            let title = self
                .scope
                .title()
                .filter(|_| self.problem_labels == 1 && self.scope.job.is_none() && node.stamp.is_empty());
            self.open =
                Some(Entry { line: first.block.line, title: title.map(str::to_owned), ..Entry::at(node, self.scope) });
        }
        self.attach(node, None);
    }

    /// A cause, a fix or a lesson.
    fn take_answer(&mut self, node: &'a Node, role: Role) {
        let is_own_section = node.is_heading() && self.scope.subject.is_none() && self.problem_labels == 0;
        if is_own_section {
            self.close();
        }
        if self.open.is_some() {
            return self.attach(node, None);
        }
        let mut entry = Entry::at(node, self.scope);
        entry.absorb(node, None);
        let heading =
            self.scope.title().filter(|title| self.scope.job.is_none() && judge(title, Setting::Troubled).is_problem());
        let explains_trouble = || entry.values(Role::Cause).any(|cause| judge(cause, self.scope.setting).is_problem());
        if role == Role::Correction && !node.is_title() {
            let text = entry.joined(Role::Correction).unwrap_or_default();
            entry
                .fields
                .retain(|field| field.role != Some(Role::Correction) || remedy::mood(&field.value) == Mood::Order);
            self.write(Kind::Correction, text, &entry);
        } else if let (Some(heading), Some(subject), false) = (heading, self.scope.subject, self.found) {
            entry.line = subject.block.line;
            entry.add(Field { role: Some(Role::Problem), ..Field::plain(heading) });
            self.open = Some(entry);
        } else if role == Role::Cause
            && (self.scope.setting == Setting::Troubled || node.fields[0].is_root_cause() || explains_trouble())
        {
            entry.title = self.scope.title().map(str::to_owned);
            self.open = Some(entry);
        } else if node.fields[0].value.is_empty() {
            self.descend(node);
        } else {
            let is_rule = role == Role::Rule || remedy::mood(&node.fields[0].value) == Mood::Order;
            let kind = if is_rule {
                Kind::Lesson
            } else if role == Role::Repair {
                Kind::Fix
            } else {
                Kind::Note
            };
            self.writer.plain(kind, &entry.joined(role).unwrap_or_default(), &entry);
        }
    }

    fn take_row(&mut self, node: &'a Node) {
        self.close();
        let problem = node.fields.iter().find(|field| field.role == Some(Role::Problem));
        let is_reported =
            self.scope.setting != Setting::Outside && !matches!(self.scope.topic, Some(Topic::Todo | Topic::Plans));
        if is_reported
            && problem.is_some_and(|field| {
                states_a_problem(&field.value, Setting::Plain) && field.value.contains(char::is_alphabetic)
            })
        {
            let mut entry = Entry::at(node, self.scope);
            entry.title = node
                .fields
                .first()
                .filter(|field| matches!(field.role, None | Some(Role::Job)))
                .map(|field| field.value.clone());
            entry.absorb(node, None);
            self.open = Some(entry);
        } else if problem.is_some_and(|field| field.value.trim() == "0") {
            self.note(node);
        } else {
            self.take_line(node);
        }
        self.close();
    }

    fn take_heading(&mut self, node: &'a Node) {
        // Between a problem and its fix there may be "Investigation" or "Timeline", which is more of the same incident.
        let is_step = self.has_remedy
            && self.problem_labels == 1
            && node.stamp.is_empty()
            && node.children.iter().all(|child| child.role() != Some(Role::Problem));
        if is_step && self.open.is_some() {
            return;
        }
        self.close();
        let Some(inner) = self.scope.inside(node) else { return };
        if Section::new(&node.children, &inner, self.writer).read() {
            self.found = true;
        } else if let Some(title) =
            inner.title().filter(|_| inner.subject.is_some_and(|subject| std::ptr::eq(subject, node)))
        {
            // The heading may be all that says so.
            let is_clear = || {
                node.children.iter().any(|child| {
                    label::is_nothing(&child.fields[0].value) && child.is_prose()
                        || judge(&child.text, Setting::Plain) == Verdict::Clear
                })
            };
            if inner.job.is_none() && inner.topic.is_none() && says_it_failed(title, self.scope.setting) && !is_clear()
            {
                let entry = Entry { end_line: node.end_line, ..Entry::at(node, self.scope) };
                self.write(Kind::Failure, title.to_owned(), &entry);
            }
        }
    }

    fn take_line(&mut self, node: &'a Node) {
        let lead = if node.is_row() || node.role().is_some() { &node.text } else { &node.fields[0].value };
        let is_timed = node.stamp.time.is_some() || node.is_status;
        let setting = if self.scope.setting == Setting::Plain && is_timed && lead.contains('❌') {
            Setting::Troubled
        } else {
            self.scope.setting
        };
        let verdict = judge(lead, setting);
        let has_answer = || {
            node.fields
                .iter()
                .chain(node.children.iter().map(|child| &child.fields[0]))
                .any(|field| matches!(field.role, Some(Role::Cause | Role::Repair)))
        };
        let is_problem = match self.scope.topic {
            _ if node.checkbox().is_some() || label::is_placeholder(lead) => false,
            // "Two jobs failed:" only introduces them.
            _ if node.is_title()
                && node.children.iter().any(|child| {
                    child.role() == Some(Role::Problem) || judge(&child.text, Setting::Troubled).is_problem()
                }) =>
            {
                false
            }
            Some(Topic::Todo | Topic::Plans) => false,
            Some(Topic::Rules) => {
                verdict.is_problem()
                    && (node.fields.len() > 1 || lead.contains('→'))
                    && self.writer.place.genre != Genre::Memory
            }
            Some(Topic::Problems) if verdict == Verdict::Silent => {
                !lead.starts_with('✅')
                    && !node.is_row()
                    && node.role().is_none()
                    && states_a_problem(lead, setting)
                    && (node.is_item() || !self.found && self.open.is_none())
            }
            _ => {
                verdict.is_problem()
                    || (verdict == Verdict::Silent && judge(lead, Setting::Troubled).is_problem() && has_answer())
            }
        };
        if is_problem {
            return self.start_at_line(node);
        }
        if let Some(remedy) = lead.strip_prefix('→').or_else(|| lead.strip_prefix("->")).filter(|_| self.open.is_some())
        {
            let told = remedy::split(lead, 0).remedy.map_or((remedy.trim(), Mood::Report), |told| told);
            self.open.iter_mut().for_each(|open| open.remedies.push((told.0.to_owned(), told.1)));
            return;
        }
        // A cause or a fix further down is about something else, unless the section is one incident.
        if self.scope.subject.is_none() || node.stamp.time.is_some() {
            self.close();
        }
        let is_rule = || match self.scope.topic {
            Some(Topic::Rules) => true,
            None => self.writer.place.genre == Genre::Memory && remedy::mood(lead) == Mood::Order,
            _ => false,
        };
        let entry = Entry::at(node, self.scope);
        if let Some(rule) = node.fields.iter().find(|field| field.role == Some(Role::Rule)) {
            self.writer.plain(Kind::Lesson, &rule.value, &Entry { context: Some(lead.clone()), ..entry });
        } else if node.is_title() {
        } else if is_rule() {
            self.writer.plain(Kind::Lesson, &node.text, &entry);
        } else if verdict == Verdict::Repaired
            && !matches!(self.scope.topic, Some(Topic::Todo | Topic::Plans))
            && self.keeps_incidents()
        {
            self.writer.plain(Kind::Fix, &node.text, &entry);
        } else {
            self.note(node);
        }
        self.descend(node);
    }

    fn start_at_line(&mut self, node: &'a Node) {
        self.close();
        let mut entry = Entry::at(node, self.scope);
        let whole = node.is_row() || node.role().is_some();
        let lead = if whole { &node.text } else { &node.fields[0].value };
        entry.add(Field { role: Some(Role::Problem), ..Field::plain(lead) });
        node.fields
            .iter()
            .skip(usize::from(!node.is_row()))
            .filter(|field| field.role != Some(Role::Problem))
            .for_each(|field| entry.add(field.clone()));
        for child in &node.children {
            let is_plain = child.role().is_none() && child.is_prose();
            match remedy::split(&format!("- {}", child.text), 0).remedy.filter(|_| child.text.starts_with(['→', '-']))
            {
                Some((remedy, mood)) => entry.remedies.push((remedy.to_owned(), mood)),
                None if is_plain && remedy::mood(&child.text) == Mood::Order => {
                    entry.remedies.push((child.text.clone(), Mood::Order))
                }
                None if is_plain && judge(&child.text, Setting::Plain) == Verdict::Repaired => {
                    entry.remedies.push((child.text.clone(), Mood::Report))
                }
                None if is_plain && (node.is_title() || judge(&child.text, Setting::Plain).is_problem()) => {
                    entry.absorb(child, Some(Role::Problem))
                }
                None => entry.absorb(child, None),
            }
        }
        entry.end_line = node.end_line;
        self.open = Some(entry);
    }

    fn attach(&mut self, node: &Node, role: Option<Role>) {
        if let Some(open) = &mut self.open {
            open.absorb(node, role);
        }
    }

    fn descend(&mut self, node: &'a Node) {
        if let Some(mut inner) = self.scope.inside(node).filter(|_| !node.children.is_empty()) {
            if inner.topic == Some(Topic::Problems) && !node.is_title() {
                inner.topic = None;
            }
            self.found |= Section::new(&node.children, &inner, self.writer).read();
        }
    }

    fn note(&mut self, node: &Node) {
        let is_task = node.checkbox().is_some()
            || self.scope.topic == Some(Topic::Todo)
            || self.writer.place.genre == Genre::Tasks;
        if !is_task && !node.is_title() && self.writer.sink.options.wants(Kind::Note) {
            self.writer.plain(Kind::Note, &node.text, &Entry::at(node, self.scope));
        }
    }

    fn close(&mut self) {
        let Some(mut entry) = self.open.take() else { return };
        let Some(statement) = entry.joined(Role::Problem).or_else(|| entry.joined(Role::Cause)) else { return };
        let problem = entry.without_remedy(&statement);
        let text = match entry.title.as_deref().filter(|title| !problem.contains(title)) {
            Some(title) => format!("{title}: {problem}"),
            None => problem,
        };
        let is_correction = entry.values(Role::Correction).next().is_some();
        self.write(if is_correction { Kind::Correction } else { Kind::Failure }, text, &entry);
    }

    fn write(&mut self, kind: Kind, text: String, entry: &Entry) {
        self.found = true;
        if text.is_empty() {
        } else if self.keeps_incidents() || self.writer.sink.options.user_calls_it_a_failure(&text) {
            self.writer.problem(kind, text, entry);
        } else if self.writer.place.genre == Genre::Memory {
            let orders = entry.remedies.iter().filter(|(_, mood)| *mood == Mood::Order).map(|(rule, _)| rule.as_str());
            match join(entry.values(Role::Rule).chain(orders)) {
                Some(rule) => self.writer.plain(
                    Kind::Lesson,
                    &rule,
                    &Entry { context: Some(text), line: entry.line, stamp: entry.stamp, ..Entry::default() },
                ),
                None => self.writer.plain(Kind::Note, &text, entry),
            }
        }
    }

    /// Memory files and task lists only restate what the daily notes hold.
    fn keeps_incidents(&self) -> bool {
        !matches!(self.writer.place.genre, Genre::Memory | Genre::Tasks)
    }
}

/// Whether what stands under a "Problem" label is one. In several languages that word also means "question".
fn states_a_problem(text: &str, setting: Setting) -> bool {
    let verdict = judge(text, setting);
    !label::is_nothing(text)
        && !label::is_placeholder(text)
        && !text.ends_with(['?', '？'])
        && verdict != Verdict::Clear
        && (setting != Setting::Outside || verdict.is_problem())
}

/// "Error review" and "Failures" name a topic; "Backup failed" reports something.
fn says_it_failed(title: &str, setting: Setting) -> bool {
    let ends_report = |end: usize| {
        !title[end..].starts_with(shared::words::is_cjk) && !title[..end].ends_with('s') && title.chars().count() > 6
    };
    let has_verb =
        || super::cue::Cues::of(title).hits.iter().any(|hit| hit.is(super::cue::Cue::Failed) && hit.span.start > 0);
    matches!(judge(title, setting), Verdict::Problem(end) if ends_report(end)) && has_verb()
}
