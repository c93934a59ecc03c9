//! Scores a note by one test: is this useful later, in another context?

use std::ops::Range;
use std::sync::LazyLock;

use shared::record::{Event, Kind};
use shared::words::{Phrases, Words, is_cjk};

const WORDS: Words = Words::new(&crate::WORDS, "worth");
/// In letters, of which a Korean, Chinese or Japanese one counts as several.
const SHORTEST: usize = 28;
const SHORTEST_INCIDENT: usize = 44;
const LONGEST_LABEL: usize = 22;
const LONGEST_FACT: usize = 90;
const RAMBLING: usize = 330;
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
    /// It stands under "Lessons" or "Decisions", which also gather much that is neither.
    Filed,
    Explained,
    Concrete,
    /// A fact written on this many days.
    Returns(usize),
    Chatter,
    Tentative,
    /// It tells what was done that day, or to which ticket.
    Episode,
    Rambling,
    /// Its label, or all but its numbers, is in so many notes that it is a form being filled in.
    Routine,
    Figures,
    Fragment,
}

impl Reason {
    pub fn points(self) -> i32 {
        match self {
            Self::Decision | Self::Cause | Self::Preference | Self::Rule | Self::HowTo | Self::Returns(3..) => 4,
            Self::Filed => 3,
            Self::Limit | Self::Advice | Self::Returns(_) => 2,
            Self::Explained | Self::Concrete => 1,
            Self::Chatter | Self::Episode | Self::Rambling | Self::Figures | Self::Routine => -2,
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
            Self::Filed => "under a telling heading",
            Self::Episode => "tells of one day",
            Self::Rambling => "too long",
            Self::Explained => "gives a reason",
            Self::Concrete => "names a command or path",
            Self::Chatter => "status chatter",
            Self::Tentative => "a plan, a guess or news",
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

static IN_TEXT: LazyLock<[(Reason, Phrases); 11]> = LazyLock::new(|| {
    let sections = [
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
        (Reason::Episode, "episode"),
    ];
    sections.map(|(reason, section)| (reason, WORDS.phrases(section)))
});
static TELLING_HEADING: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("telling-heading"));
static PASSING_HEADING: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("passing-heading"));
static OUTSIDE_HEADING: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("outside-heading"));
static LEANING: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("leaning"));
static AIM: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("aim"));
static FACT: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("fact"));
static CONTRAST: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("contrast"));

/// What speaks for and against a note, whose fields make up `text`.
pub fn reasons(event: &Event, text: &str) -> Vec<Reason> {
    let is_cued = |cue: &Phrases| cue.find_all(text).into_iter().any(|hit| is_meant(text, hit));
    let mut reasons: Vec<_> = IN_TEXT.iter().filter(|(_, cue)| is_cued(cue)).map(|(reason, _)| *reason).collect();
    let has = |wanted: &[Reason]| wanted.iter().any(|reason| reasons.contains(reason));
    let (letters, has_code) = (letters(text), text.contains('`'));
    // A weak cue alone is everyday wording. Advice that gives its reason is a rule.
    let is_rule = event.fix_is_rule()
        || has(&[Reason::Advice])
            && (event.kind == Kind::Lesson || has(&[Reason::Explained]) || has_code && has(&[Reason::Limit]));
    let heading = event.context.as_deref().and_then(heading_reason);
    // The cause of one day's bug is of use later if it comes with what to do, or says how something always behaves.
    let is_lasting = event.fix_is_rule() || event.fix.is_some() || has(&[Reason::Limit, Reason::Advice]);
    let by_form = [
        (event.cause.is_some() && is_lasting).then_some(Reason::Cause),
        is_rule.then_some(Reason::Rule),
        (has_code && AIM.strip_prefix(text).is_some()).then_some(Reason::HowTo),
        heading.or((event.kind == Kind::Lesson).then_some(Reason::Filed)),
        (has_code && !text.starts_with('`')).then_some(Reason::Concrete),
        has_ticket(text).then_some(Reason::Episode),
        (letters > RAMBLING).then_some(Reason::Rambling),
        (text.bytes().filter(u8::is_ascii_digit).count() * 6 > letters || text.contains(" | "))
            .then_some(Reason::Figures),
        (!stands_alone(text) || (event.fix.is_some() && letters < SHORTEST_INCIDENT)).then_some(Reason::Fragment),
    ];
    for reason in by_form.into_iter().flatten() {
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    // The story that leads up to a rule is no mark against the rule.
    let tells_story = |reason: &Reason| event.fix_is_rule() && matches!(reason, Reason::Chatter | Reason::Episode);
    reasons.retain(|reason| !(is_rule && *reason == Reason::Advice || tells_story(reason)));
    reasons.sort_by_key(|reason| -reason.points());
    reasons
}

/// A cue that is a label must start its sentence: "Fix: …" gives one, and "Sync fix: …" is a title.
fn is_meant(text: &str, cue: Range<usize>) -> bool {
    let before = text[..cue.start].trim_end();
    let is_quoted = before.matches('"').count() % 2 == 1 || before.matches('`').count() % 2 == 1;
    let ends_title = text[cue].ends_with([':', '：']) && before.ends_with(char::is_alphanumeric);
    !is_quoted && !ends_title
}

/// `#2206`, `17:45`.
fn has_ticket(text: &str) -> bool {
    text.as_bytes().windows(4).any(|bytes| {
        matches!(bytes, [b'#', b'0'..=b'9', b'0'..=b'9', _] | [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9'])
    })
}

/// Whether it can be understood with nothing around it.
fn stands_alone(text: &str) -> bool {
    // "Genre: RPG" is one field of something larger, and "`a.md` — the plan" one of a list of files.
    let said = label(text).map_or(text, |label| &text[label.len()..]);
    let is_listed_file = text.split([' ', '`']).find(|word| !word.is_empty()).is_some_and(|word| {
        word.contains(['.', '/'])
            && word.is_ascii()
            && text
                .split_once(word)
                .is_some_and(|(_, rest)| rest.trim_start_matches(['`', ' ']).starts_with(['—', '-', '(', '（', ':']))
    });
    letters(said) >= SHORTEST
        && !is_listed_file
        && !text.starts_with(['"', '“', '→', '['])
        && !text.ends_with([':', '：', '?', '？'])
        && LEANING.strip_prefix(text).is_none()
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).map(|c| if is_cjk(c) { 2 } else { 1 }).sum()
}

/// The field name that a note starts with, as in "Decision: …".
pub fn label(text: &str) -> Option<&str> {
    text.split_once([':', '：']).map(|(label, _)| label).filter(|label| letters(label) < LONGEST_LABEL)
}

/// What a heading says that its notes are. In a longer title such a word means little.
pub fn heading_reason(heading: &str) -> Option<Reason> {
    let is_mostly = |cue: &Phrases| {
        let named: usize = cue.find_all(heading).into_iter().map(|hit| letters(&heading[hit])).sum();
        named > 0 && letters(heading) <= named + HEADING_SLACK
    };
    if is_mostly(&PASSING_HEADING) || OUTSIDE_HEADING.is_in(heading) {
        Some(Reason::Tentative)
    } else {
        is_mostly(&TELLING_HEADING).then_some(Reason::Filed)
    }
}

/// Whether a note states how something is. Only that gains by returning: a routine's log returns every day.
pub fn may_gain_by_returning(text: &str, reasons: &[Reason]) -> bool {
    let is_against = |reason: &Reason| reason.points() < 0 && *reason != Reason::Figures;
    !reasons.iter().any(is_against)
        && (reasons.iter().any(|reason| reason.points() > 1)
            || (letters(text) <= LONGEST_FACT && !text.contains(['%', '—']) && FACT.is_in(text)))
}

/// What follows a "not" or an "instead of".
pub fn rejected(text: &str) -> Option<&str> {
    CONTRAST.find_all(text).first().map(|cue| &text[cue.end..])
}
