//! The words of a line that bear on whether it reports a problem or states a rule, found in one pass.

use std::ops::Range;
use std::sync::LazyLock;

use super::PROSE;
use super::lexicon::Lexicon;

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
    GuardLater,
    General,
    Witness,
    Status,
    Numbered,
    Exit,
    Built,
    Repaired,
    Happened,
    Done,
    Unsettled,
    Yesterday,
    Anew,
    Plan,
    Rule,
    RuleEnd,
    Imperative,
    Chore,
    Own,
    Hearsay,
    But,
    Because,
}

const SECTIONS: [(Cue, &str); 35] = [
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
    (Cue::GuardLater, "guard-later"),
    (Cue::General, "general"),
    (Cue::Witness, "witness"),
    (Cue::Status, "status"),
    (Cue::Numbered, "numbered"),
    (Cue::Exit, "exit"),
    (Cue::Built, "built"),
    (Cue::Repaired, "repaired"),
    (Cue::Happened, "happened"),
    (Cue::Done, "done"),
    (Cue::Unsettled, "unsettled"),
    (Cue::Yesterday, "yesterday"),
    (Cue::Anew, "anew"),
    (Cue::Plan, "plan"),
    (Cue::Rule, "rule"),
    (Cue::RuleEnd, "rule-end"),
    (Cue::Imperative, "imperative"),
    (Cue::Chore, "chore"),
    (Cue::Own, "own"),
    (Cue::Hearsay, "hearsay"),
    (Cue::But, "but"),
    (Cue::Because, "because"),
];

static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::new(PROSE, SECTIONS.map(|(cue, section)| (cue as u32, section))));

/// A phrase that was found, with all that it signals.
#[derive(Clone, Debug)]
pub struct Hit {
    pub span: Range<usize>,
    cues: u64,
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
#[derive(Clone)]
pub struct Cues<'a> {
    pub text: &'a str,
    pub hits: Vec<Hit>,
}

impl<'a> Cues<'a> {
    /// Words in code spans, paths and identifiers are names, and signal nothing.
    pub fn of(text: &'a str) -> Self {
        let text = &text[..(0..=text.len().min(SEARCHED_BYTES)).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)];

        let (mut hits, mut ticks, mut counted_to) = (Vec::new(), 0, 0);
        for (span, cues) in LEXICON.find(text) {
            ticks += text[counted_to..span.start].matches('`').count();
            counted_to = span.start;
            if ticks % 2 == 0 && !is_in_name(text, &span) {
                hits.push(Hit { span, cues });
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
        || after.starts_with(".*")
        || before.strip_suffix('.').is_some_and(|stem| {
            stem.ends_with(|c: char| c.is_ascii_lowercase())
                && text[span.clone()].starts_with(|c: char| c.is_ascii_lowercase())
        })
}
