//! What a heading, list item or table row says of itself: its title, its cadence and its role.

use std::sync::LazyLock;

use shared::clock::Clock;
use shared::outline::Shape;
use shared::words::{Phrases, Words, is_cjk};

use super::tree::Node;
use crate::cadence::{self, Cadence};

const WORDS: Words = Words::new(&crate::WORDS, "checklist");
static CADENCE_LABEL: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.entries("cadence-label").collect());
static ROLE_LABEL: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.entries("role-label").collect());
static TITLE_LABEL: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.entries("title-label").collect());
static ROLE: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.entries("role").collect());
static GUIDANCE: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.entries("guidance").collect());
static GUIDANCE_END: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.entries("guidance-end").collect());
static RULE: LazyLock<[Vec<&str>; 4]> =
    LazyLock::new(|| ["rule-start", "errand", "rule-end", "all-quiet"].map(|name| WORDS.entries(name).collect()));
static GROUP: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("group"));

#[derive(Debug, Default)]
pub struct Label {
    /// Without the cadence, the role, a number or decoration.
    pub title: String,
    pub cadence: Option<Cadence>,
    /// Whether the cadence is set apart, in brackets or a field, and is not just words in a sentence.
    pub is_explicit: bool,
    /// Whether the cadence is only a word in the name, as in "Weekly report".
    pub is_hint: bool,
    pub role: Option<String>,
    /// Whether it only gathers tasks, as "Daily" or "Checklist" do.
    pub is_group: bool,
}

impl Label {
    pub fn read(node: &Node, clock: &Clock) -> Self {
        let (mut label, mut cadences) = (Self::default(), Vec::new());
        let text = match &node.block.shape {
            Shape::Row(cells) => label.take_cells(&node.columns, cells, &mut cadences, clock),
            _ => field(&node.block.text, &TITLE_LABEL).unwrap_or(&node.block.text),
        };
        let text = label.take_brackets(text, &mut cadences, clock);
        label.take_fields(node, &mut cadences, clock);
        label.is_explicit = !cadences.is_empty();
        // Remarks in a sentence, each in its brackets, do not add up to a cadence.
        if cadences.len() > 2 && node.children.is_empty() {
            return Self { title: lead(bare(&node.block.text), "").to_owned(), ..Self::default() };
        }
        let mut title = bare(&text).to_owned();
        label.is_group = is_generic(&title);
        if let Some((cadence, place)) = cadence::within(&title, clock) {
            let (before, after) = (&title[..place.start], &title[place.end..]);
            let rest = bare(&format!("{} {}", before.trim_end(), after.trim_start())).to_owned();
            let is_set_apart = after.trim_start().starts_with([':', '：', '—', '–', '-'])
                || before.trim_end().ends_with([':', '：', '—', '–', '-']);
            // "Daily" in "Daily backup" is part of its name, and in "Read the daily notes" not even a cadence.
            let is_adjective = !cadence.text.contains(|c: char| c.is_whitespace() || c.is_numeric())
                && !is_set_apart
                && !bare(after).is_empty();
            if !is_adjective || before.is_empty() || cadence.text.contains(is_cjk) {
                label.is_group = is_generic(&rest);
                label.is_hint = is_adjective && !label.is_group && cadences.is_empty();
                label.is_explicit |= is_set_apart && before.is_empty();
                if !is_adjective && !label.is_group && (cadences.is_empty() || is_set_apart) {
                    title = rest;
                }
                cadences.push(cadence);
            }
        }
        label.title =
            if node.is_section() { title } else { lead(&title, &node.block.text[..node.block.bold]).to_owned() };
        label.cadence = cadences.into_iter().reduce(|first, second| first.with(&second, clock));
        label
    }

    /// Whether it heads rules or notes for all tasks.
    pub fn is_guidance(&self) -> bool {
        let title = self.title.split(['(', '（']).next().unwrap_or_default();
        let is_named_so = is_one_of(title, &GUIDANCE) || GUIDANCE_END.iter().any(|end| bare(title).ends_with(end));
        self.cadence.is_none() && (is_named_so || is_rule(title))
    }

    /// Reads a row's cadence and role, and gives its title.
    fn take_cells<'c>(
        &mut self,
        columns: &[String],
        cells: &'c [String],
        cadences: &mut Vec<Cadence>,
        clock: &Clock,
    ) -> &'c str {
        let column = |labels: &[&str]| {
            columns.iter().position(|name| {
                is_one_of(name, labels) || name.split_whitespace().next().is_some_and(|first| is_one_of(first, labels))
            })
        };
        let (when, who) = (column(&CADENCE_LABEL), column(&ROLE_LABEL));
        let cell = |index: Option<usize>| cells.get(index?).filter(|cell| cell.contains(char::is_alphanumeric));
        cadences.extend(cell(when).map(|text| cadence::stated(text, clock)));
        self.role = cell(who).cloned();
        let first_other = || {
            (0..cells.len()).find(|index| {
                Some(*index) != when && Some(*index) != who && cells[*index].contains(char::is_alphabetic)
            })
        };
        cell(column(&TITLE_LABEL).filter(|index| Some(*index) != when).or_else(first_other)).map_or("", String::as_str)
    }

    /// Gives the text without the brackets that hold a cadence or a role.
    fn take_brackets(&mut self, mut text: &str, cadences: &mut Vec<Cadence>, clock: &Clock) -> String {
        let mut kept = String::new();
        while let Some((before, inside, after)) = bracket(text) {
            let parts = inside.split_inclusive([',', ';', '，', '、', '|']);
            let (roles, others): (Vec<_>, Vec<_>) = parts.partition(|part| role(part).is_some());
            let others = others.concat();
            let others = others.trim().trim_end_matches([',', ';', '，', '、', '|']);
            let cadence = field(others, &CADENCE_LABEL)
                .map(|text| cadence::stated(text, clock))
                .or_else(|| cadence::possible(others, clock));
            let is_taken = cadence.is_some() || others.is_empty();
            kept.push_str(if is_taken { before.trim_end() } else { &text[..text.len() - after.len()] });
            self.role = self.role.take().or(roles.first().and_then(|part| role(part)));
            cadences.extend(cadence);
            text = after;
        }
        kept + text
    }

    /// Reads the `Schedule:` and `Role:` fields below a title, or a cadence in the first line there.
    fn take_fields(&mut self, node: &Node, cadences: &mut Vec<Cadence>, clock: &Clock) {
        let texts = || {
            node.children
                .iter()
                .filter(|child| child.is_lead_in() || !child.is_section())
                .map(|child| child.block.text.as_str())
        };
        self.role = self
            .role
            .take()
            .or_else(|| texts().find_map(|text| field(text, &ROLE_LABEL)).map(|role| bare(role).to_owned()));
        if node.is_top() {
            return;
        }
        cadences.extend(
            texts().filter_map(|text| field(text, &CADENCE_LABEL)).take(3).map(|text| cadence::stated(text, clock)),
        );
        if let Some(first) =
            node.children.first().filter(|_| cadences.is_empty() && node.is_section() && !is_generic(&node.block.text))
        {
            let text = bare(&first.block.text);
            let is_prose = first.block.shape == Shape::Line
                && (!first.is_lead_in() || node.children.iter().filter(|child| child.is_lead_in()).count() == 1);
            let found = cadence::within(text, clock).filter(|(cadence, place)| {
                let is_phrase = cadence.text.contains(|c: char| c.is_whitespace() || c.is_numeric());
                let is_all =
                    is_generic(&text[..place.start]) && is_generic(&text[place.end..]) && first.children.is_empty();
                let is_alone = matches!(first.block.shape, Shape::Item(_)) && texts().count() == 1;
                is_all && !matches!(first.block.shape, Shape::Heading(_))
                    || is_phrase && (is_prose || is_alone && bracket(text).is_none())
            });
            cadences.extend(found.map(|(cadence, _)| cadence));
        }
    }
}

/// Whether a line is a `Schedule:` or `Role:` field.
pub fn is_field(text: &str) -> bool {
    field(text, &CADENCE_LABEL).or_else(|| field(text, &ROLE_LABEL)).is_some()
}

/// Whether a line forbids something, or says what to reply when all is quiet. Neither can ever be done.
pub fn is_rule(text: &str) -> bool {
    let [rule_start, errand, rule_end, all_quiet] = &*RULE;
    let text = bare(text).to_lowercase().replace('’', "'").replace('`', "");
    let starts = |words: &[&str]| {
        let mut rests = words.iter().filter_map(|word| Some((word, text.strip_prefix(word)?)));
        rests.any(|(word, rest)| word.ends_with(is_cjk) || !rest.starts_with(char::is_alphanumeric))
    };
    // "Check the mail; if there is none, reply HEARTBEAT_OK" is a task.
    let first = text.split([',', ';', '.', ':', '(', '，', '；', '。', '：', '、', '—']).next().unwrap_or_default();
    let is_task = errand.iter().any(|word| first.contains(word));
    !is_task
        && (starts(rule_start)
            || rule_end.iter().any(|end| first.ends_with(end))
            || text.contains("heartbeat_ok") && all_quiet.iter().any(|word| first.contains(word)))
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.contains(&bare(text).to_lowercase().as_str())
}

fn field<'t>(text: &'t str, labels: &[&str]) -> Option<&'t str> {
    let (label, value) = text.split_once([':', '：'])?;
    Some(value.trim().trim_matches('"')).filter(|value| !value.is_empty() && is_one_of(label, labels))
}

fn role(text: &str) -> Option<String> {
    field(text, &ROLE_LABEL).or(Some(text).filter(|text| is_one_of(text, &ROLE))).map(|role| bare(role).to_owned())
}

/// The text before, in and after the first pair of brackets.
fn bracket(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(['(', '（', '[', '【'])?;
    let (inside, after) = rest.split_once([')', '）', ']', '】'])?;
    Some((before, inside, after))
}

/// Whether no word of a title names a task.
fn is_generic(title: &str) -> bool {
    let mut at = 0;
    let mut is_blank_before = |hit: std::ops::Range<usize>| {
        !title[std::mem::replace(&mut at, hit.end)..hit.start].contains(char::is_alphabetic)
    };
    GROUP.find_all(title).into_iter().chain(std::iter::once(title.len()..title.len())).all(&mut is_blank_before)
}

/// The text without emoji, punctuation and a number such as `2.` around it, which change when a list is tidied.
fn bare(text: &str) -> &str {
    let is_trim = |c: char| !c.is_alphanumeric() && !"`()（）[]\"?？/~%>".contains(c);
    let text = text.trim_matches(is_trim);
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    match after_number.strip_prefix(['.', ')', '、', '\u{fe0f}']) {
        Some(rest) if after_number.len() < text.len() && !rest.starts_with(|c: char| c.is_ascii_digit()) => {
            rest.trim_matches(is_trim)
        }
        _ => text,
    }
}

/// A list item's name: its bold lead, or what comes before its explanation.
fn lead<'t>(text: &'t str, bold: &str) -> &'t str {
    let bold = bare(bold);
    if !bold.is_empty() && text.starts_with(bold) {
        return &text[..bold.len()];
    }
    let end = [": ", "：", " — ", " – ", " - ", ". ", "。"].iter().filter_map(|mark| text.find(mark)).min();
    Some(bare(&text[..end.unwrap_or(text.len())])).filter(|lead| !is_generic(lead)).unwrap_or(text)
}
