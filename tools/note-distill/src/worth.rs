//! Scores a note by one test: is this useful later, in another context?

use std::sync::LazyLock;

use shared::record::{Event, Kind};
use shared::words::{Phrases, Words, is_cjk};

const WORDS: Words = Words::new(&crate::WORDS, "worth");
/// In letters, of which a Korean, Chinese or Japanese one counts as several.
const TOO_SHORT: usize = 16;
const SENTENCE: usize = 22;
const FULL_SENTENCE: usize = 30;
const TOO_LONG: usize = 500;
/// How many letters a heading may have besides its cue: "Key technical decisions".
const HEADING_SLACK: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Decision,
    Cause,
    Preference,
    Rule,
    HowTo,
    Limit,
    Advice,
    Explained,
    Concrete,
    /// A fact written on this many days.
    Returns(usize),
    Chatter,
    Tentative,
    /// Its label, or all but its numbers, is in so many notes that it is a form being filled in.
    Routine,
    Figures,
    Fragment,
}

impl Reason {
    pub fn points(self) -> i32 {
        match self {
            Self::Decision | Self::Cause | Self::Preference | Self::Rule | Self::HowTo | Self::Returns(3..) => 4,
            Self::Limit | Self::Advice | Self::Returns(_) => 2,
            Self::Explained | Self::Concrete => 1,
            Self::Chatter | Self::Figures | Self::Routine => -2,
            Self::Tentative => -3,
            Self::Fragment => -6,
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Returns(days) => return format!("returns on {days} days"),
            Self::Decision => "decision",
            Self::Cause => "cause",
            Self::Preference => "preference",
            Self::Rule => "rule",
            Self::HowTo => "how-to",
            Self::Limit => "limit",
            Self::Advice => "advice",
            Self::Explained => "gives a reason",
            Self::Concrete => "names a command or path",
            Self::Chatter => "status chatter",
            Self::Tentative => "a plan or a guess",
            Self::Routine => "routine entry",
            Self::Figures => "figures or a table row",
            Self::Fragment => "does not stand alone",
        }
        .to_owned()
    }
}

/// The strongest reason counts in full, and each further one a point, so that a long line cannot win by its length.
pub fn score(reasons: &[Reason]) -> i32 {
    let mut points: Vec<i32> = reasons.iter().map(|reason| reason.points()).collect();
    points.sort_unstable_by_key(|points| -points);
    points.iter().enumerate().map(|(rank, points)| if rank == 0 { *points } else { 1.min(*points) }).sum()
}

type Cues = Vec<(Reason, Phrases)>;

fn cues(sections: &[(Reason, &str)]) -> Cues {
    sections.iter().map(|(reason, section)| (*reason, WORDS.phrases(section))).collect()
}

static IN_TEXT: LazyLock<Cues> = LazyLock::new(|| {
    cues(&[
        (Reason::Decision, "decision"),
        (Reason::Cause, "cause"),
        (Reason::Preference, "preference"),
        (Reason::Rule, "rule"),
        (Reason::HowTo, "how-to"),
        (Reason::Limit, "limit"),
        (Reason::Advice, "advice"),
        (Reason::Explained, "reason"),
        (Reason::Chatter, "chatter"),
        (Reason::Tentative, "plan"),
    ])
});
static IN_HEADING: LazyLock<Cues> = LazyLock::new(|| {
    cues(&[
        (Reason::Tentative, "passing-heading"),
        (Reason::Decision, "decision-heading"),
        (Reason::Preference, "preference-heading"),
        (Reason::Rule, "rule-heading"),
        (Reason::HowTo, "how-to-heading"),
    ])
});
static AIM: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("aim"));
static FACT: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("fact"));
static CONTRAST: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("contrast"));

/// What speaks for and against a note, whose fields make up `text`.
pub fn reasons(event: &Event, text: &str) -> Vec<Reason> {
    let mut reasons: Vec<_> = IN_TEXT.iter().filter(|(_, cue)| cue.is_in(text)).map(|(reason, _)| *reason).collect();
    let has = |wanted: &[Reason]| wanted.iter().any(|reason| reasons.contains(reason));
    let (letters, has_code) = (letters(text), text.contains('`'));
    // "Genre: RPG" is one field of something larger.
    let is_statement = letters >= if label(text).is_some() { FULL_SENTENCE + SENTENCE } else { SENTENCE };
    let is_filed_as_rule = event.kind == Kind::Lesson || event.rule;
    // A weak cue alone is everyday wording. Advice that gives its reason or its command is a rule.
    let is_rule = has(&[Reason::Advice]) && (is_filed_as_rule || has_code || has(&[Reason::Explained, Reason::Limit]))
        || is_filed_as_rule
            && letters >= FULL_SENTENCE
            && !text.contains(" | ")
            && (event.kind != Kind::Lesson || label(text).is_none());
    let by_form = [
        (event.cause.is_some() && letters >= SENTENCE).then_some(Reason::Cause),
        is_rule.then_some(Reason::Rule),
        (has_code && AIM.strip_prefix(text).is_some()).then_some(Reason::HowTo),
        event.context.as_deref().and_then(heading_reason).filter(|reason| is_statement || reason.points() < 0),
        has_code.then_some(Reason::Concrete),
        (text.bytes().filter(u8::is_ascii_digit).count() * 4 > letters || text.contains(" | "))
            .then_some(Reason::Figures),
        (!(TOO_SHORT..TOO_LONG).contains(&letters) || text.ends_with([':', '：', '?', '？']))
            .then_some(Reason::Fragment),
    ];
    for reason in by_form.into_iter().flatten() {
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    reasons.retain(|reason| !(is_rule && *reason == Reason::Advice));
    reasons.sort_by_key(|reason| -reason.points());
    reasons
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).map(|c| if is_cjk(c) { 2 } else { 1 }).sum()
}

/// The field name that a note starts with, as in "Decision: …".
pub fn label(text: &str) -> Option<&str> {
    text.split_once([':', '：']).map(|(label, _)| label).filter(|label| letters(label) < SENTENCE)
}

/// What a heading says that its notes are. In a longer title such a word means little.
pub fn heading_reason(heading: &str) -> Option<Reason> {
    let is_mostly = |cue: &Phrases| {
        let named: usize = cue.find_all(heading).into_iter().map(|hit| letters(&heading[hit])).sum();
        named > 0 && letters(heading) <= named + HEADING_SLACK
    };
    IN_HEADING.iter().find(|(_, cue)| is_mostly(cue)).map(|(reason, _)| *reason)
}

/// Whether a note states how something is. Only that gains by returning: a routine's log returns every day.
pub fn may_gain_by_returning(text: &str, reasons: &[Reason]) -> bool {
    let is_against = |reason: &Reason| reason.points() < 0 && *reason != Reason::Figures;
    !reasons.iter().any(is_against) && (reasons.iter().any(|reason| reason.points() > 1) || FACT.is_in(text))
}

/// What follows a "not" or an "instead of".
pub fn rejected(text: &str) -> Option<&str> {
    CONTRAST.find_all(text).first().map(|cue| &text[cue.end..])
}
