//! What is kept of one distinct piece of prose.

use std::sync::LazyLock;

use shared::id;
use shared::record::{Event, Kind};
use shared::terms::Class;
use shared::text::clip;
use shared::words::Phrases;

use super::WORDS;
use super::bag::{Bag, MAX_CHARS, terms_of};
use super::instruction::Instruction;
use super::story::{Moral, clauses, without_aftermath};
use crate::catalog::Id;

static AGAIN: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("again"));
static EXPLAINS: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("explains"));

/// Fewer terms than this are a label, not a story.
const MIN_STORY: usize = 3;
const OPENING: usize = 3;

pub struct Wording {
    pub kind: Kind,
    /// A hash of its text.
    pub text: u64,
    /// A hash of its heading, if that names a subject.
    pub heading: Option<u64>,
    /// The terms of what happened, and of its cause.
    pub terms: Bag,
    /// The other terms of its heading, aftermath, fix and job.
    pub around: Bag,
    /// Each two terms that stand side by side in its text.
    pub phrases: Bag,
    /// The first few terms of its text.
    pub opening: Bag,
    pub instruction: Option<Instruction>,
    pub moral: Moral,
    /// The id of its key.
    pub key: Option<Id>,
    /// The pattern whose id it has for a key.
    pub names: Option<Id>,
    pub job: Option<Box<str>>,
    /// Whether it says that this has happened before.
    pub again: bool,
    /// Whether another clause follows the one that first says so.
    pub goes_on: bool,
    /// Whether it goes on to give a reason.
    pub explains: bool,
    /// Whether its text says nothing, so that its terms are those of its context, and only the same ones can match.
    pub borrowed: bool,
}

impl Wording {
    pub fn new(event: &Event) -> Self {
        let text = clip(&event.text, MAX_CHARS);
        let instructs = matches!(event.kind, Kind::Correction | Kind::Lesson);
        let rule = event.fix.as_deref().filter(|_| event.fix_is_rule());
        let (mut ordered, story) = told(&text);
        let own: Bag = ordered.iter().copied().chain(event.cause.iter().flat_map(|cause| terms_of(cause))).collect();
        let beside = [&event.context, &event.fix, &event.job].into_iter().flatten().map(String::as_str);
        let around = Bag::of(beside.chain([&text[story.len()..]]));
        let is_empty = own.len() < 2 && own.iter().all(|(_, class)| class == Class::Common);
        // "Timed out", under a heading that says what did.
        let needs_subject = event.kind != Kind::Correction && own.subjects().next().is_none();
        let terms = match (is_empty, around.subjects().count()) {
            (_, 1..) if needs_subject => own.iter().chain(around.iter()).collect(),
            (true, 2..) => around.clone(),
            (true, _) => Bag::default(),
            (false, _) => own,
        };
        let key = event.key.as_deref().map(|key| key.trim_matches(|c: char| !c.is_alphanumeric()));
        let names = key.and_then(|key| key.parse().ok());
        let again = AGAIN.is_in(&text);
        ordered.retain(|(_, class)| *class != Class::Part);
        Self {
            kind: event.kind,
            heading: event
                .context
                .as_deref()
                .filter(|heading| Bag::of([*heading]).subjects().next().is_some())
                .map(|heading| id::hash([heading])),
            text: id::hash([&event.text]),
            around: around.iter().filter(|(term, _)| !terms.has(*term)).collect(),
            terms,
            phrases: ordered.windows(2).map(|two| (two[0].0.rotate_left(1) ^ two[1].0, Class::Pair)).collect(),
            opening: ordered.iter().copied().take(OPENING).collect(),
            instruction: rule.and_then(Instruction::of).or_else(|| instructs.then(|| Instruction::of(&text)).flatten()),
            moral: Moral::of(&text, rule.or((event.kind == Kind::Lesson).then_some(&text))),
            key: key.filter(|_| names.is_none()).and_then(|key| key_id(key, event.kind == Kind::Note)),
            names,
            job: event.job.as_deref().map(Box::from),
            again,
            goes_on: again
                && clauses(story)
                    .filter(|clause| !clause.trim().is_empty())
                    .skip_while(|clause| !AGAIN.is_in(clause))
                    .count()
                    > 1,
            explains: EXPLAINS.is_in(story.trim_end_matches(|c: char| !c.is_alphanumeric())),
            borrowed: is_empty && !needs_subject,
        }
    }

    /// Whether anything could tie it to another wording.
    pub fn has_content(&self) -> bool {
        !self.terms.is_empty() || self.key.is_some() || self.names.is_some()
    }
}

/// What happened, as terms and as text. What follows a mere label, as in "Problem: had to resend", is no aftermath.
fn told(text: &str) -> (Vec<(u64, Class)>, &str) {
    let story = without_aftermath(text);
    let terms = terms_of(story);
    if terms.len() < MIN_STORY && story.len() < text.len() { (terms_of(text), text) } else { (terms, story) }
}

/// `Disk_Full` and `disk-full` are one key. `#bug` and `#123` name no mistake.
fn key_id(key: &str, is_note: bool) -> Option<Id> {
    let key = key.to_lowercase();
    let words: Vec<_> = key.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_letter = key.parse().is_ok_and(char::is_alphabetic);
    let is_telling = words.len() > 1 || is_letter || terms_of(&key).iter().any(|(_, class)| *class != Class::Common);
    is_telling.then(|| Id::of(id::hash([if is_note { "note key" } else { "key" }].into_iter().chain(words))))
}
