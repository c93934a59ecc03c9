//! Finds the incidents, fixes and lessons in notes where most lines are none of these.
//!
//! An incident starts at a line that reports a problem, or at a "Problem" label or sub-heading. It takes the cause and
//! the fix that follow, among its siblings or its children, until the next one starts.

use shared::record::Kind;

use super::entry::{Entry, Writer, titled};
use super::heading::Topic;
use super::judge::{Setting, Verdict, judge};
use super::label::{self, Field, Role};
use super::mood::{Mood, mood};
use super::place::Genre;
use super::remedy;
use super::scope::Scope;
use super::stamp::Stamp;
use super::tree::Node;
use super::{echo, onset, register};

/// A report with fewer letters needs its heading to be understood.
const TERSE_LETTERS: usize = 24;

/// Reads sibling nodes, and says whether it found an incident among them or below.
pub fn read(nodes: &[Node], scope: &Scope<'_>, writer: &mut Writer<'_, '_>) -> bool {
    let mut section = Section::new(nodes, scope, writer);
    section.take_all(nodes);
    section.close();
    section.found
}

struct Section<'a, 'w, 'sink> {
    scope: &'a Scope<'a>,
    writer: &'a mut Writer<'w, 'sink>,
    /// The incident that a cause or a fix would belong to.
    open: Option<Entry>,
    /// Whether a cause or a fix stands among the nodes, which makes a list of problems beside it one incident.
    has_answer: bool,
    /// How often the first "Problem" label occurs among the nodes. Once, and the section is about that problem.
    problem_labels: usize,
    found: bool,
}

impl<'a, 'w, 'sink> Section<'a, 'w, 'sink> {
    fn new(nodes: &[Node], scope: &'a Scope<'a>, writer: &'a mut Writer<'w, 'sink>) -> Self {
        let has_answer = nodes.iter().any(|node| match node.role() {
            Some(Role::Cause | Role::Repair) => true,
            // A day's "Lessons" need not be about its "Problems".
            Some(Role::Rule) => scope.subject.is_some(),
            _ => false,
        });
        let mut labels =
            nodes.iter().filter(|node| node.role() == Some(Role::Problem)).map(|node| &node.fields[0].label);
        let problem_labels = labels.next().map_or(0, |first| 1 + labels.filter(|label| *label == first).count());
        Self { scope, writer, open: None, has_answer, problem_labels, found: false }
    }

    fn take_all(&mut self, nodes: &'a [Node]) {
        for node in nodes.iter().filter(|node| node.is_prose() && !node.block.struck) {
            if !echo::is_restated(&node.text) {
                self.take(node);
            }
        }
    }

    fn take(&mut self, node: &'a Node) {
        let is_matched = !node.is_heading() && self.writer.sink.options.user_calls_it_a_failure(&node.block.text);
        let is_to_do = node.checkbox() == Some(false) || echo::without_carry_mark(&node.text).is_some();
        // A review says what went wrong under its own label. The rest is metrics.
        let is_metric = self.scope.job.is_some() && self.problem_labels > 0;
        match node.role() {
            role if is_matched && (role.is_none() || self.open.is_none()) => self.start_at_line(node),
            _ if node.id.is_some() && node.is_heading() => {
                self.close();
                register::read(std::slice::from_ref(node), self.scope, self.writer);
            }
            _ if is_to_do => {}
            _ if node.is_row() && node.fields.len() > 1 => self.take_row(node),
            Some(Role::Problem) => self.take_problem(node),
            Some(role @ (Role::Cause | Role::Repair | Role::Rule | Role::Correction)) => self.take_answer(node, role),
            Some(Role::Plan) => {}
            Some(_) if self.open.is_some() && !node.is_heading() && node.stamp.is_empty() => self.attach(node),
            _ if is_metric => {}
            _ if node.is_heading() => self.take_heading(node),
            _ => self.take_line(node),
        }
    }

    fn take_problem(&mut self, node: &'a Node) {
        let Some(inner) = self.scope.inside(node) else { return };
        if onset::lists_problems(node, self.has_answer) {
            self.close();
            let mut list = Section::new(&node.children, &inner, self.writer);
            list.take_all(&node.children);
            // What follows the list may answer its last problem, but a lesson is not pinned on one of several.
            if !self.has_answer && (node.children.len() > 1 || node.children.iter().any(|only| only.text.contains('→')))
            {
                list.close();
            }
            (self.open, self.found) = (list.open.take(), self.found || list.found);
            return;
        }
        let is_answered = self.has_answer && self.scope.setting == Setting::Describing;
        let Some(first) = onset::first_statement(node, if is_answered { Setting::Plain } else { self.scope.setting })
        else {
            self.close();
            return self.note(node);
        };
        if !self.is_more_of_the_open_problem(node) {
            self.close();
            let is_subject = self.problem_labels == 1 && self.scope.job.is_none() && node.stamp.is_empty();
            let title = self.scope.title().filter(|_| is_subject).map(str::to_owned);
            self.open = Some(Entry { line: first.block.line, title, ..Entry::at(node, self.scope) });
        }
        self.attach(node);
    }

    /// "Symptom" and then "Error" are one incident, as are a failing line and the one "Error" of its section.
    fn is_more_of_the_open_problem(&self, node: &Node) -> bool {
        let Some(open) = self.open.as_ref().filter(|_| node.stamp.is_empty()) else { return false };
        let ends_it = |field: &Field| {
            field.label == node.fields[0].label || matches!(field.role, Some(Role::Repair | Role::Rule))
        };
        let is_labelled = open.fields.iter().any(|field| field.role == Some(Role::Problem) && !field.label.is_empty());
        !open.fields.iter().any(ends_it) && (is_labelled || (self.problem_labels == 1 && self.scope.subject.is_some()))
    }

    /// A cause, a fix, a lesson or a correction.
    fn take_answer(&mut self, node: &'a Node, role: Role) {
        if node.is_heading() && self.scope.subject.is_none() && self.problem_labels == 0 {
            self.close();
        }
        if self.open.is_some() {
            return self.attach(node);
        }
        let mut entry = Entry::at(node, self.scope);
        entry.absorb(node, None);
        let text = entry.joined(role).unwrap_or_default();
        let verdict = judge(&text, self.scope.setting);
        let is_about_trouble = if node.fields[0].is_reason() {
            verdict.is_problem()
        } else {
            self.scope.setting == Setting::Troubled || !matches!(verdict, Verdict::Silent | Verdict::Unreal)
        };
        let names_trouble = |subject: &&Node| subject.reading().verdict(Setting::Troubled).is_problem();
        let may_answer_it = self.scope.job.is_none() && !self.found && !node.fields[0].is_reason();
        let subject = self.scope.subject.filter(|_| may_answer_it).filter(names_trouble);
        if role == Role::Correction && !node.is_title() {
            entry.fields.retain(|field| field.role != Some(role) || mood(&field.value) == Mood::Order);
            self.write(Kind::Correction, text, &entry);
        } else if let Some(subject) = subject {
            entry.line = subject.block.line;
            entry.add(Field::with_role(Role::Problem, subject.title().unwrap_or_default()));
            self.open = Some(entry);
        } else if role == Role::Cause && (is_about_trouble || node.fields[0].is_root_cause()) {
            entry.title = self.scope.title().map(str::to_owned);
            self.open = Some(entry);
        } else if node.fields[0].value.is_empty() {
            self.descend(node);
        } else if role == Role::Rule {
            self.writer.plain(Kind::Lesson, &text, &entry);
        } else if role == Role::Repair && is_about_trouble {
            self.writer.plain(Kind::Fix, &text, &entry);
        } else {
            self.note(node);
        }
    }

    fn take_row(&mut self, node: &'a Node) {
        self.close();
        let problem = node.fields.iter().find(|field| field.role == Some(Role::Problem)).map(|field| &field.value);
        let is_stated = |text: &String| text.contains(char::is_alphabetic) && onset::is_statement(text, Setting::Plain);
        if self.scope.setting != Setting::Outside && !self.scope.is_future() && problem.is_some_and(is_stated) {
            let name = node.fields.first().filter(|field| matches!(field.role, None | Some(Role::Job)));
            let title = name.map(|field| field.value.clone());
            self.open = Some(Entry { title, ..Entry::at(node, self.scope) });
            self.attach(node);
        } else {
            self.take_line(node);
        }
        self.close();
    }

    fn take_heading(&mut self, node: &'a Node) {
        // Between a problem and its fix there may be "Investigation" or "Timeline", which is more of the same incident.
        let is_step = self.has_answer && self.problem_labels == 1 && node.stamp.is_empty();
        if is_step && self.open.is_some() && node.children.iter().all(|child| child.role() != Some(Role::Problem)) {
            return;
        }
        self.close();
        let Some(inner) = self.scope.inside(node) else { return };
        if read(&node.children, &inner, self.writer) {
            self.found = true;
        } else if self.writer.sink.options.user_calls_it_a_failure(&node.text) || onset::is_heading(node, &inner) {
            let entry = Entry { end_line: node.end_line, ..Entry::at(node, self.scope) };
            self.write(Kind::Failure, node.title().unwrap_or_default().to_owned(), &entry);
        }
    }

    fn take_line(&mut self, node: &'a Node) {
        let verdict = onset::verdict(node, self.scope, !self.found && self.open.is_none());
        if verdict.is_problem() {
            return self.start_at_line(node);
        }
        if let (Some(open), Some(remedy)) = (&mut self.open, remedy::after_leading_arrow(&node.text)) {
            return open.remedies.push(remedy);
        }
        // A cause or a fix further down is about something else, unless the section is one incident.
        let is_one_incident = self.scope.subject.is_some() || (self.has_answer && self.problem_labels == 1);
        if !is_one_incident || node.stamp.time.is_some() {
            self.close();
        }
        let rule = node.fields.iter().find(|field| field.role == Some(Role::Rule) && !node.is_row());
        if let Some(rule) = rule {
            let entry = Entry { context: Some(node.lead().to_owned()), ..Entry::at(node, self.scope) };
            self.writer.plain(Kind::Lesson, &rule.value, &entry);
        } else if onset::is_rule(node, self.scope, self.writer.place.genre == Genre::Memory) {
            self.writer.plain(Kind::Lesson, &node.text, &Entry::at(node, self.scope));
        } else if verdict == Verdict::Repaired && self.keeps_incidents() && !node.is_title() {
            self.writer.plain(Kind::Fix, &node.text, &Entry::at(node, self.scope));
        } else {
            self.note(node);
        }
        self.descend(node);
    }

    fn start_at_line(&mut self, node: &'a Node) {
        self.close();
        let mut entry = Entry { end_line: node.end_line, ..Entry::at(node, self.scope) };
        if let Some(day) = entry.stamp.day.and_then(|written| onset::retold_day(node.lead(), written)) {
            entry.stamp = Stamp::on(Some(day));
        }
        // "Status: failed" does not say what did, and nor does a short line under a heading that names the trouble.
        let is_field = matches!(node.role(), Some(Role::Status | Role::Context | Role::Summary));
        let is_terse = label::letters(node.lead()) < TERSE_LETTERS && self.scope.setting == Setting::Troubled;
        if (is_field || is_terse) && node.stamp.is_empty() && !node.is_row() {
            entry.title = entry.context.clone();
        }
        entry.add(Field::with_role(Role::Problem, label::without_filler(node.lead())));
        let others = node.fields.iter().skip(usize::from(!node.is_row()));
        others.filter(|field| field.role != Some(Role::Problem)).for_each(|field| entry.add(field.clone()));
        for child in &node.children {
            let text = &child.text;
            match (remedy::after_leading_arrow(text), child.reading().verdict(Setting::Plain)) {
                _ if child.role().is_some() || !child.is_prose() => entry.absorb(child, None),
                (Some(remedy), _) => entry.remedies.push(remedy),
                (_, Verdict::Problem(_)) => entry.absorb(child, Some(Role::Problem)),
                (_, Verdict::Repaired) => entry.remedies.push((text.clone(), Mood::Report)),
                _ if child.reading().mood == Mood::Order => entry.remedies.push((text.clone(), Mood::Order)),
                _ => entry.absorb(child, node.is_title().then_some(Role::Problem)),
            }
        }
        self.open = Some(entry);
    }

    fn attach(&mut self, node: &Node) {
        if let Some(open) = &mut self.open {
            open.absorb(node, None);
        }
    }

    fn descend(&mut self, node: &'a Node) {
        let Some(mut inner) = self.scope.inside(node).filter(|_| !node.children.is_empty()) else { return };
        // What is under one of a list of problems or rules is its detail, and not another.
        if matches!(inner.topic, Some(Topic::Problems | Topic::Rules)) && !node.is_title() {
            inner.topic = None;
        }
        self.found |= read(&node.children, &inner, self.writer);
    }

    fn note(&mut self, node: &Node) {
        let is_listed_task = self.scope.topic == Some(Topic::Todo) || self.writer.place.genre == Genre::Tasks;
        if self.writer.sink.options.wants(Kind::Note)
            && !(is_listed_task || node.checkbox().is_some() || node.is_title())
        {
            self.writer.plain(Kind::Note, &node.text, &Entry::at(node, self.scope));
        }
    }

    fn close(&mut self) {
        let Some(mut entry) = self.open.take() else { return };
        let Some(statement) = entry.joined(Role::Problem).or_else(|| entry.joined(Role::Cause)) else { return };
        let problem = entry.without_remedy(&statement);
        let text = titled(entry.title.as_deref(), problem);
        let is_correction = entry.values(Role::Correction).next().is_some();
        self.write(if is_correction { Kind::Correction } else { Kind::Failure }, text, &entry);
    }

    fn write(&mut self, kind: Kind, text: String, entry: &Entry) {
        // A bare "Errors" or "장애" is a label that lost its value.
        if text.is_empty() || (Field::labelled(&text, "").is_some() && !text.contains([' ', '(', '（'])) {
            return;
        }
        self.found = true;
        if self.keeps_incidents() || self.writer.sink.options.user_calls_it_a_failure(&text) {
            self.writer.problem(kind, text, entry);
        } else if self.writer.place.genre == Genre::Memory {
            match entry.rule_and_repair(Mood::Report).0 {
                Some(rule) => {
                    let lesson =
                        Entry { context: Some(text), line: entry.line, stamp: entry.stamp, ..Entry::default() };
                    self.writer.plain(Kind::Lesson, &rule, &lesson);
                }
                None => self.writer.plain(Kind::Note, &text, entry),
            }
        }
    }

    /// Memory files and task lists only restate what the daily notes hold.
    fn keeps_incidents(&self) -> bool {
        !matches!(self.writer.place.genre, Genre::Memory | Genre::Tasks)
    }
}
