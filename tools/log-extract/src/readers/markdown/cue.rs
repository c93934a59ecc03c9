//! The words of a line that bear on whether it reports a problem or states a rule, found in one pass.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use shared::words::Phrases;

use super::PROSE;

/// How much of a line is searched. It bounds the work, and a report of a failure comes to the point sooner.
const SEARCHED_BYTES: usize = 2000;

/// What a word signals. The word lists say more of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Failed,
    Trouble,
    Vague,
    Setting,
    Cross,
    Harmless,
    AllClear,
    NotBefore,
    NotAfter,
    IfBefore,
    IfAfter,
    GuardBefore,
    GuardAfter,
    Witness,
    Status,
    Numbered,
    Exit,
    Built,
    Repaired,
    Happened,
    Plan,
    Rule,
    Imperative,
    Own,
    Hearsay,
    But,
    Because,
}

const SECTIONS: [(Cue, &str); 27] = [
    (Cue::Failed, "failed"),
    (Cue::Trouble, "trouble"),
    (Cue::Vague, "vague"),
    (Cue::Setting, "setting"),
    (Cue::Cross, "cross"),
    (Cue::Harmless, "harmless"),
    (Cue::AllClear, "all-clear"),
    (Cue::NotBefore, "not-before"),
    (Cue::NotAfter, "not-after"),
    (Cue::IfBefore, "if-before"),
    (Cue::IfAfter, "if-after"),
    (Cue::GuardBefore, "guard-before"),
    (Cue::GuardAfter, "guard-after"),
    (Cue::Witness, "witness"),
    (Cue::Status, "status"),
    (Cue::Numbered, "numbered"),
    (Cue::Exit, "exit"),
    (Cue::Built, "built"),
    (Cue::Repaired, "repaired"),
    (Cue::Happened, "happened"),
    (Cue::Plan, "plan"),
    (Cue::Rule, "rule"),
    (Cue::Imperative, "imperative"),
    (Cue::Own, "own"),
    (Cue::Hearsay, "hearsay"),
    (Cue::But, "but"),
    (Cue::Because, "because"),
];

/// One matcher for all lists, so that the longest phrase wins across them: 无法 is a failure though 无 negates.
static LEXICON: LazyLock<(Phrases, HashMap<&str, u32>)> = LazyLock::new(|| {
    let (mut phrases, mut cues) = (Vec::new(), HashMap::default());
    for (cue, section) in SECTIONS {
        for phrase in PROSE.entries(section) {
            phrases.push(phrase);
            *cues.entry(phrase.trim_matches('*')).or_default() |= 1 << cue as u32;
        }
    }
    (Phrases::new(phrases), cues)
});

/// A phrase that was found, with all that it signals.
#[derive(Clone, Debug)]
pub struct Hit {
    pub span: Range<usize>,
    cues: u32,
}

impl Hit {
    pub fn new(span: Range<usize>, cue: Cue) -> Self {
        Self { span, cues: 1 << cue as u32 }
    }

    pub fn is(&self, cue: Cue) -> bool {
        self.cues & (1 << cue as u32) != 0
    }
}

/// A text and its cues, from left to right.
pub struct Cues<'a> {
    pub text: &'a str,
    pub hits: Vec<Hit>,
}

impl<'a> Cues<'a> {
    /// Words in code spans, paths and identifiers are names, and signal nothing.
    pub fn of(text: &'a str) -> Self {
        let text = &text[..(0..=text.len().min(SEARCHED_BYTES)).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)];
        let (phrases, cues) = &*LEXICON;
        let (mut hits, mut ticks, mut counted_to) = (Vec::new(), 0, 0);
        for span in phrases.find_all(text) {
            ticks += text[counted_to..span.start].matches('`').count();
            counted_to = span.start;
            let phrase = &text[span.clone()];
            let found = cues.get(phrase).or_else(|| cues.get(phrase.to_lowercase().replace('’', "'").as_str()));
            if ticks % 2 == 0 && !is_in_name(text, &span) {
                hits.extend(found.map(|&cues| Hit { span, cues }));
            }
        }
        Self { text, hits }
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.hits.iter().any(|hit| hit.is(cue))
    }

    /// Whether the first word has this cue.
    pub fn starts_with(&self, cue: Cue) -> bool {
        self.hits
            .first()
            .is_some_and(|hit| hit.is(cue) && !self.text[..hit.span.start].contains(|c: char| c.is_alphabetic()))
    }
}

/// `known-errors.md`, `logs/error`, `--fail`, `error-digest`.
fn is_in_name(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    // "pending/done/failed" and "成功/失败" list states.
    if before.strip_suffix('/').is_some_and(|word| !word.ends_with(' ')) {
        return true;
    }
    if !text[span.clone()].starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }

    let after = after.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let joins = |rest: &str, marks: &[char]| {
        rest.strip_prefix(marks).is_some_and(|next| next.starts_with(|c: char| c.is_ascii_lowercase()))
    };
    let is_path =
        || before.rsplit(' ').next().is_some_and(|word| word.starts_with(['/', '~', '.']) || word.contains("://"));
    let is_compound = before.ends_with('-') && !["auto-", "re-", "false-"].iter().any(|start| before.ends_with(start));
    (is_compound && !before.ends_with(" -") && before.len() > 1)
        || before.ends_with(['#', '@'])
        || (joins(after, &['.', '-', '_']) && !after.starts_with("-free"))
        || (before.ends_with('.') && is_path())
}
