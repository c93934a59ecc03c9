//! Scores a note by one test: is this useful later, in another context?

use std::sync::LazyLock;

use shared::record::{Event, Kind};
use shared::words::{Phrases, Words, is_cjk};

const WORDS: Words = Words::new(&crate::WORDS, "worth");
/// In letters, of which a Korean, Chinese or Japanese one counts as several.
const TOO_SHORT: usize = 16;
const TOO_LONG: usize = 600;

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
    Figures,
    Fragment,
}

impl Reason {
    pub fn points(self) -> i32 {
        match self {
            Self::Decision | Self::Cause | Self::Preference | Self::Rule | Self::HowTo | Self::Returns(3..) => 4,
            Self::Limit | Self::Advice | Self::Returns(_) => 2,
            Self::Explained | Self::Concrete => 1,
            Self::Chatter | Self::Figures => -2,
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
            Self::Figures => "mostly figures",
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
    let has_code = text.contains('`');
    let is_recipe = has_code && AIM.strip_prefix(text).is_some();
    let is_rule = event.kind == Kind::Lesson || event.rule;
    let by_form = [(event.cause.is_some(), Reason::Cause), (is_rule, Reason::Rule), (is_recipe, Reason::HowTo)];
    let mut reasons: Vec<Reason> = by_form.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect();
    let by_words = IN_TEXT.iter().filter(|(_, cue)| cue.is_in(text)).map(|(reason, _)| *reason);
    for reason in by_words.chain(event.context.as_deref().and_then(heading_reason)) {
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    if has_code {
        reasons.push(Reason::Concrete);
    }
    // A weak cue alone is everyday wording. Advice that gives its reason or its command is a rule.
    let has = |wanted: &[Reason]| wanted.iter().any(|reason| reasons.contains(reason));
    if has(&[Reason::Advice]) && has(&[Reason::Explained, Reason::Concrete, Reason::Limit]) && !has(&[Reason::Rule]) {
        reasons.retain(|reason| *reason != Reason::Advice);
        reasons.insert(0, Reason::Rule);
    }
    let letters: usize = text.chars().filter(|c| c.is_alphabetic()).map(|c| if is_cjk(c) { 2 } else { 1 }).sum();
    if text.bytes().filter(u8::is_ascii_digit).count() * 3 > letters {
        reasons.push(Reason::Figures);
    }
    if !(TOO_SHORT..TOO_LONG).contains(&letters) || text.ends_with([':', '：', '?', '？']) {
        reasons.push(Reason::Fragment);
    }
    reasons
}

/// What a heading says that its notes are. A long one is a title, in which such a word means little.
pub fn heading_reason(heading: &str) -> Option<Reason> {
    let innermost = heading.rsplit(" > ").next().filter(|heading| heading.chars().filter(|c| c.is_alphabetic()).count() <= 30)?;
    IN_HEADING.iter().find(|(_, cue)| cue.is_in(innermost)).map(|(reason, _)| *reason)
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
