//! The words of a heading, a label or a status that say what it names, found in one pass.

use std::ops::Range;
use std::sync::LazyLock;

use super::NAMES;
use super::lexicon::Lexicon;

/// What a word names. The word lists say more of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Todo,
    Plans,
    Rules,
    Done,
    Outside,
    Troubled,
    Describing,
    Routine,
    Generic,
    Explanation,
    Echo,
    Carried,
    DoneStatus,
    CancelledStatus,
    Cause,
    Rule,
    Repair,
}

const SECTIONS: [(Name, &str); 17] = [
    (Name::Todo, "heading.todo"),
    (Name::Plans, "heading.plans"),
    (Name::Rules, "heading.rules"),
    (Name::Done, "heading.done"),
    (Name::Outside, "heading.outside"),
    (Name::Troubled, "heading.troubled"),
    (Name::Describing, "heading.describing"),
    (Name::Routine, "heading.routine"),
    (Name::Generic, "heading.generic"),
    (Name::Explanation, "heading.explanation"),
    (Name::Echo, "heading.echo"),
    (Name::Carried, "carried"),
    (Name::DoneStatus, "status.done"),
    (Name::CancelledStatus, "status.cancelled"),
    (Name::Cause, "stem.cause"),
    (Name::Rule, "stem.rule"),
    (Name::Repair, "stem.repair"),
];

static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::new(NAMES, SECTIONS.map(|(name, section)| (name as u32, section))));

/// The naming words of a text.
pub struct Names(Vec<(Range<usize>, u64)>);

impl Names {
    pub fn of(text: &str) -> Self {
        Self(LEXICON.find(text).collect())
    }

    pub fn spans(&self, name: Name) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().filter(move |(_, names)| names & (1 << name as u32) != 0).map(|(span, _)| span.clone())
    }

    pub fn has(&self, name: Name) -> bool {
        self.spans(name).next().is_some()
    }
}
