//! The parts of a note that count for more or less than the rest.
//!
//! "Forgot to attach the invoice; they asked for it. Next time, check the draft" has a lapse, an aftermath and a lesson.
//! Two tellings of one mistake agree in the first or the last, and hardly ever in the second.

use std::sync::LazyLock;

use shared::words::Phrases;

use super::WORDS;
use super::bag::Bag;

struct Cues {
    lapse: Phrases,
    aftermath: Phrases,
    lesson: Phrases,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| Cues {
    lapse: WORDS.phrases("lapse"),
    aftermath: WORDS.phrases("aftermath"),
    lesson: WORDS.phrases("lesson"),
});

/// The cosine from which two lapses, or two lessons, are one.
const AGREEMENT: f32 = 0.7;
/// The least that they must have in common: two words.
const MIN_SHARED: f32 = 1.9;

/// What should have been done otherwise, as far as a note says so.
pub struct Moral {
    lapse: Bag,
    lesson: Bag,
}

impl Moral {
    /// `rule` is the lesson, if the reader found one beside the text.
    pub fn of(text: &str, rule: Option<&str>) -> Self {
        let lapse = CUES.lapse.is_in(text).then(|| {
            clauses(text).find_map(|clause| {
                let cue = CUES.lapse.find_all(clause).into_iter().next()?;
                Some(Bag::of([&clause[..cue.start], &clause[cue.end..]]))
            })
        });
        let lesson = rule.or_else(|| CUES.lesson.find_all(text).first().map(|cue| &text[cue.end..]));
        Self { lapse: lapse.flatten().unwrap_or_default(), lesson: Bag::of(lesson) }
    }

    pub fn has_lapse(&self) -> bool {
        self.lapse.iter().next().is_some()
    }

    pub fn lesson(&self) -> &Bag {
        &self.lesson
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        let agree = |a: &Bag, b: &Bag| {
            let shared = a.worth_in(b);
            shared >= MIN_SHARED
                && shared >= AGREEMENT * (a.worth_in(a) * b.worth_in(b)).sqrt()
                && a.subjects().any(|subject| b.has(subject))
        };
        agree(&self.lapse, &other.lapse) || agree(&self.lesson, &other.lesson)
    }
}

/// A note less the closing clauses that only tell who noticed or how it was put right.
pub fn without_aftermath(text: &str) -> &str {
    if !CUES.aftermath.is_in(text) {
        return text;
    }
    let is_aftermath = |clause: &&str| CUES.aftermath.is_in(clause) || !clause.contains(char::is_alphanumeric);
    let clauses: Vec<_> = clauses(text).collect();
    let first = clauses.iter().skip(1).copied().rev().take_while(is_aftermath).last();
    first.map_or(text, |clause| &text[..clause.as_ptr().addr() - text.as_ptr().addr()])
}

pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', '!', '?', '—', '→', '，', '、', '。', '；', '：', '！', '？', '\n'])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(": "))
}
