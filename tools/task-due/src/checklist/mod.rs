//! Finds the tasks in a checklist. The text becomes a [`tree`], and each node's [`label`] says what it is.
//!
//! A heading is one task, with all below it as its instructions, except for parts with a cadence of their own. Under a
//! heading that only gathers ("Daily", "Checklist", the file's title), each item is a task.

mod label;
mod tree;

use anyhow::{Result, ensure};
use shared::clock::Clock;
use shared::outline::Shape;
use shared::text;

use self::label::Label;
use self::tree::Node;
use crate::cadence::Cadence;

/// OpenClaw's own limit is 256 KiB.
const MAX_BYTES: usize = 1 << 20;
const MAX_TASKS: usize = 1000;
const TITLE_LIMIT: usize = 80;

#[derive(Debug)]
pub struct Task {
    pub title: String,
    pub line: u64,
    pub instructions: String,
    pub cadence: Option<Cadence>,
    pub role: Option<String>,
}

#[derive(Debug, Default)]
pub struct Checklist {
    pub tasks: Vec<Task>,
    /// The lines that belong to no task, and so hold for all.
    pub guidance: Vec<String>,
}

/// What a heading hands down to the tasks below it.
#[derive(Clone, Default)]
struct Inherited {
    cadence: Option<Cadence>,
    role: Option<String>,
}

pub fn parse(document: &str, clock: &Clock) -> Result<Checklist> {
    ensure!(document.len() <= MAX_BYTES, "larger than the limit of {} MiB", MAX_BYTES >> 20);
    let root = tree::parse(document)?;
    let mut checklist = Checklist::default();
    checklist.visit(&root, Label::default(), &Inherited::default(), clock);
    if checklist.tasks.is_empty() {
        checklist.take_prose(&root, clock);
    }
    ensure!(checklist.tasks.len() <= MAX_TASKS, "more than the limit of {MAX_TASKS} tasks");
    checklist.tasks.sort_by_key(|task| task.line);
    Ok(checklist)
}

impl Checklist {
    fn visit(&mut self, node: &Node, label: Label, above: &Inherited, clock: &Clock) {
        let is_closed = node.block.struck
            || node.block.shape == Shape::Item(Some(true)) && label.cadence.is_none() && above.cadence.is_none();
        if is_closed || !node.is_top() && label.title.is_empty() && node.children.is_empty() {
            return;
        }
        let is_title = node.is_top() && (!label.is_explicit || node.children.iter().all(Node::is_section));
        let is_plain_lead_in = node.is_lead_in() && label.cadence.is_none() && node.block.bold == 0;
        // "Daily" with nothing below it is an empty group, but "Check (daily)" is a task.
        let can_gather = !node.children.is_empty() || node.is_section() && !label.is_explicit;
        let gathers = is_title || (label.is_group || is_plain_lead_in) && can_gather;
        let is_guidance = node.is_section() && label.is_guidance();
        let cadence = match (label.cadence, &above.cadence) {
            (Some(_), Some(above)) if label.is_hint && !node.is_section() => Some(above.clone()),
            (Some(own), Some(above)) => Some(own.under(above, clock)),
            (own, above) => own.or_else(|| above.clone()),
        };
        let here = Inherited { cadence, role: label.role.or_else(|| above.role.clone()) };
        let (mut lines, known) = (Vec::new(), self.tasks.len());
        if gathers && !is_guidance {
            for child in &node.children {
                let label = Label::read(child, clock);
                let is_item = matches!(child.block.shape, Shape::Item(_))
                    && !label::is_field(&child.block.text)
                    && !label::is_rule(&child.block.text);
                if child.is_section() || is_item || label.is_explicit {
                    self.visit(child, label, &here, clock);
                } else if !matches!(child.block.shape, Shape::Header(_)) {
                    self.collect(child, &here, &mut lines, clock);
                }
            }
        } else {
            lines.extend((!node.is_section()).then(|| node.source.trim_start().to_owned()));
            self.collect_below(node, &here, &mut lines, clock);
        }
        let has_parts = self.tasks.len() > known;
        if is_guidance || gathers && (has_parts || is_title || here.cadence.is_none()) {
            self.guidance.extend((is_guidance && !lines.is_empty()).then(|| node.source.clone()));
            self.guidance.append(&mut lines);
        } else if !lines.is_empty() || !has_parts && !gathers {
            self.add(node, &label.title, lines.join("\n"), here);
        }
    }

    /// Gathers instructions, and makes tasks of the parts that have their own cadence.
    fn collect_below(&mut self, node: &Node, here: &Inherited, lines: &mut Vec<String>, clock: &Clock) {
        let start = lines.len();
        for child in &node.children {
            let may_be_task = child.is_section() || matches!(child.block.shape, Shape::Item(_) | Shape::Row(_));
            let label = (may_be_task && !label::is_field(&child.block.text)).then(|| Label::read(child, clock));
            let stands_alone = |label: &Label| match (&label.cadence, &child.block.shape) {
                (None, _) => false,
                (Some(_), Shape::Heading(_) | Shape::Row(_)) => true,
                (Some(own), _) => {
                    let restates = here.cadence.as_ref().is_some_and(|above| above.text.contains(&own.text));
                    (label.is_explicit || child.is_lead_in() && label.is_group) && own.is_plain() && !restates
                }
            };
            match label.filter(stands_alone) {
                Some(label) => self.visit(child, label, here, clock),
                None => self.collect(child, here, lines, clock),
            }
        }
        // A table whose rows all became tasks leaves its header behind.
        if lines.len() == start + 1 && node.children.iter().any(|child| matches!(child.block.shape, Shape::Header(_))) {
            lines.pop();
        }
    }

    fn collect(&mut self, node: &Node, here: &Inherited, lines: &mut Vec<String>, clock: &Clock) {
        lines.push(node.source.clone());
        let with_heading = lines.len();
        self.collect_below(node, here, lines, clock);
        if node.is_section() && !node.children.is_empty() && lines.len() == with_heading {
            lines.pop();
        }
    }

    /// A checklist may be a sentence or two and no list.
    fn take_prose(&mut self, root: &Node, clock: &Clock) {
        let below_titles = root
            .children
            .iter()
            .flat_map(|child| if child.is_top() { &child.children[..] } else { std::slice::from_ref(child) });
        if let Some(first) = below_titles
            .into_iter()
            .find(|node| node.block.shape == Shape::Line && !node.block.quoted && !label::is_rule(&node.block.text))
        {
            let label = Label::read(first, clock);
            let instructions = std::mem::take(&mut self.guidance).join("\n");
            self.add(first, &label.title, instructions, Inherited { cadence: label.cadence, role: label.role });
        }
    }

    fn add(&mut self, node: &Node, title: &str, instructions: String, here: Inherited) {
        let title = shared::redact::secrets(if title.is_empty() { &node.block.text } else { title });
        let title = text::clip(&text::one_line(&title.replace('`', "")), TITLE_LIMIT).into_owned();
        self.tasks.push(Task { title, line: node.block.line, instructions, cadence: here.cadence, role: here.role });
    }
}
