//! Nests an outline's blocks under the heading, label or item that they belong to, and reads each one's stamp and fields.

use std::cell::OnceCell;

use chrono::NaiveDate;
use shared::outline::{Block, Shape};

use super::heading::Heading;
use super::judge::Reading;
use super::label::{self, Field, Role};
use super::stamp::{self, Stamp};

/// A block with what stands under it.
pub struct Node {
    pub block: Block,
    pub stamp: Stamp,
    /// An entry's id, such as `ERR-20260423-001`.
    pub id: Option<String>,
    /// Its words without the stamp and the id.
    pub text: String,
    /// The same words, cut at their labels. There is always one.
    pub fields: Vec<Field>,

    /// The day in its "Date" field, if it is one.
    pub date_field: Option<NaiveDate>,
    pub end_line: u64,
    pub children: Vec<Node>,
    reading: OnceCell<Reading>,
    heading: OnceCell<Heading>,
}

impl Node {
    pub fn role(&self) -> Option<Role> {
        self.fields[0].role
    }

    /// What its [`lead`](Self::lead) says.
    pub fn reading(&self) -> Reading {
        *self.reading.get_or_init(|| Reading::of(self.lead()))
    }

    /// What it says of the nodes below it.
    pub fn heading(&self) -> &Heading {
        self.heading.get_or_init(|| Heading::of(self))
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.block.shape, Shape::Heading(_))
    }

    /// Such a heading starts an entry, however deep its level.
    pub fn is_dated_heading(&self) -> bool {
        self.is_heading() && self.role().is_none() && (self.stamp.day.is_some() || self.id.is_some())
    }

    /// "Problem 2: the browser hangs".
    pub fn heads_a_problem(&self) -> bool {
        self.is_heading() && self.role() == Some(Role::Problem) && !self.fields[0].value.is_empty()
    }

    pub fn is_item(&self) -> bool {
        matches!(self.block.shape, Shape::Item(_))
    }

    pub fn is_row(&self) -> bool {
        matches!(self.block.shape, Shape::Row(_))
    }

    pub fn checkbox(&self) -> Option<bool> {
        if let Shape::Item(checked) = self.block.shape { checked } else { None }
    }

    /// Whether it only names what follows: a heading, a line in bold, or one that ends in a colon.
    pub fn is_title(&self) -> bool {
        let is_bold = self.block.shape == Shape::Line && self.block.bold == self.block.text.len();
        self.is_heading()
            || is_bold
            || self.text.ends_with([':', '：'])
            || self.fields[0].value.is_empty() && self.role().is_some()
    }

    /// What it says before any cause or fix that it goes on to give.
    pub fn lead(&self) -> &str {
        if self.is_row() || self.role().is_some() { &self.text } else { &self.fields[0].value }
    }

    /// Its words as a title, without emoji or numbering.
    pub fn title(&self) -> Option<&str> {
        let words = if self.heads_a_problem() && self.id.is_none() { &self.fields[0].value } else { &self.text };
        let title = words.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"[【「".contains(c));
        Some(label::unnumbered(title).trim_end_matches(|c: char| ":： \u{fe0f}".contains(c) || is_emoji(c)))
            .filter(|title| title.contains(char::is_alphabetic))
    }

    /// Whether it holds words of the writer's, unlike code, a rule or a table's header.
    pub fn is_prose(&self) -> bool {
        !matches!(self.block.shape, Shape::Code | Shape::Rule | Shape::Header(_))
    }

    fn new(block: Block, columns: &[String], today: NaiveDate) -> Self {
        let (id, words) = take_id(&block.text);
        let (mut stamp, text) = match &block.shape {
            Shape::Heading(_) => stamp::in_heading(words, today),
            Shape::Item(_) | Shape::Line => {
                let (stamp, rest) = stamp::leading(words, today);
                (stamp, rest.to_owned())
            }
            _ => (Stamp::default(), words.to_owned()),
        };
        if let Some((_, numbers)) = id.and_then(|id| id.split_once('-')) {
            stamp = stamp.within(stamp::in_id(numbers));
        }
        let fields = match &block.shape {
            Shape::Heading(_) => label::fields(&text, text.len()),
            Shape::Item(_) | Shape::Line => {
                label::fields(&text, block.bold.saturating_sub(block.text.len() - text.len()))
            }
            _ => vec![Field::plain(&text)],
        };
        let id = id.map(str::to_owned);
        let date = fields.first().filter(|field| field.role == Some(Role::Date));
        let date_field = date.and_then(|field| stamp::leading(&field.value, today).0.day);
        let mut node = Self {
            stamp,
            id,
            text,
            fields,
            date_field,
            end_line: block.line,
            block,
            children: Vec::new(),
            reading: OnceCell::new(),
            heading: OnceCell::new(),
        };
        node.read_cells(columns, today);
        node
    }

    fn read_cells(&mut self, columns: &[String], today: NaiveDate) {
        let Shape::Row(cells) = &self.block.shape else { return };
        let (mut fields, mut words) = (Vec::new(), Vec::new());
        for (column, cell) in columns.iter().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            let (stamp, rest) = stamp::leading(cell, today);
            let field = Field::labelled(column, cell).unwrap_or_else(|| Field::plain(cell));

            if !stamp.is_empty() && rest.is_empty() {
                self.stamp =
                    if self.stamp.day.is_some() && stamp.day.is_some() { self.stamp } else { self.stamp.within(stamp) };
            } else if cell.contains(|c: char| !c.is_ascii_digit()) || !words.is_empty() {
                words.push(cell.as_str());
                fields.push(field);
            }
        }
        self.text = words.join(" | ");
        // A table of two columns may hold a field a row.
        let sideways =
            || Field::labelled(&cells[0], &cells[1]).filter(|_| fields.iter().all(|field| field.role.is_none()));
        self.fields = match (cells.len() == 2).then(sideways).flatten() {
            Some(field) => vec![field],
            None if fields.is_empty() => vec![Field::plain("")],
            None => fields,
        };
    }

    /// Whether `next` stands under this node.
    fn holds(&self, next: &Self) -> bool {
        let (own, other) = (&self.block, &next.block);
        match (&own.shape, &other.shape) {
            (Shape::Heading(level), Shape::Heading(inner)) => inner > level,
            (Shape::Heading(_), _) => true,
            (_, Shape::Heading(_) | Shape::Rule) => false,
            (Shape::Item(_), Shape::Item(_)) => other.depth > own.depth,
            (Shape::Item(_), _) => other.depth >= own.depth,
            (Shape::Line, _) if other.depth < own.depth + usize::from(next.is_item()) => false,
            (Shape::Line, Shape::Line) if other.depth == own.depth => {
                let is_value = next.role().is_none() && next.stamp.is_empty() && !next.is_title();
                let is_first = self.is_title() && self.children.is_empty();
                let is_open = other.continues && (self.role().is_some() || self.is_title());

                is_value && (is_first || is_open || (other.quoted && !own.quoted && self.is_title()))
            }
            (Shape::Line, _) => self.is_title() || (self.role().is_some() && other.line <= self.last_line() + 1),
            _ => false,
        }
    }

    fn last_line(&self) -> u64 {
        self.children.last().map_or(self.end_line, |child| child.end_line)
    }
}

/// The document's top-level nodes.
pub fn grow(blocks: Vec<Block>, today: NaiveDate) -> Vec<Node> {
    let (mut roots, mut open, mut columns) = (Vec::new(), Vec::<Node>::new(), Vec::new());
    let mut close = |open: &mut Vec<Node>| {
        let Some(mut node) = open.pop() else { return };
        node.end_line = node.last_line();
        promote_account(&mut node.children);
        open.last_mut().map_or(&mut roots, |parent| &mut parent.children).push(node);
    };
    for (block, end_line) in unwrapped(blocks) {
        if let Shape::Header(cells) = &block.shape {
            columns.clone_from(cells);
        }
        let node = Node { end_line, ..Node::new(block, &columns, today) };
        while open.last().is_some_and(|parent| !parent.holds(&node)) {
            close(&mut open);
        }
        open.push(node);
    }
    while !open.is_empty() {
        close(&mut open);
    }
    roots
}

/// "What happened" states a problem when a cause stands beside it, and nothing else does.
fn promote_account(siblings: &mut [Node]) {
    let has_cause = siblings.iter().any(|node| node.role() == Some(Role::Cause) && !node.fields[0].is_reason());
    if has_cause && siblings.iter().all(|node| node.role() != Some(Role::Problem)) {
        let accounts = siblings.iter_mut().map(|node| &mut node.fields[0]).filter(|field| field.is_account());
        accounts.for_each(|field| field.role = Some(Role::Problem));
    }
}

/// Joins the lines of a sentence that an editor wrapped, and gives each block its last line.
fn unwrapped(blocks: Vec<Block>) -> Vec<(Block, u64)> {
    let mut joined: Vec<(Block, u64)> = Vec::with_capacity(blocks.len());
    for block in blocks {
        let goes_on = block.continues
            && block.text.starts_with(char::is_lowercase)
            && !block.text.split(' ').next().is_some_and(|word| word.ends_with(':'));
        match joined.last_mut() {
            Some((last, end))
                if goes_on && *end + 1 == block.line && last.text.len() > 40 && !last.text.ends_with(['.', ':']) =>
            {
                last.text.push(' ');
                last.text.push_str(&block.text);
                *end = block.line;
            }
            _ => {
                let end = block.line;
                joined.push((block, end));
            }
        }
    }
    joined
}

fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
}

/// Splits off a leading `[ERR-20260423-001]`, with or without its brackets.
fn take_id(text: &str) -> (Option<&str>, &str) {
    let start = text.trim_start_matches('[');
    let end = start.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(start.len());
    match start[..end].split_once('-') {
        Some(("ERR" | "LRN" | "COR" | "CORR" | "FEAT", number)) if number.starts_with(|c: char| c.is_ascii_digit()) => {
            (Some(&start[..end]), start[end..].trim_start_matches([']', ' ', ':', '—', '-', '|']))
        }
        _ => (None, text),
    }
}
