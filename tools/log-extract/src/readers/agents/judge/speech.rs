//! What a person's words amount to: a correction, with or without a rule for next time, or work left for later.

use std::sync::LazyLock;

use shared::redact;
use shared::words::{Phrases, Words, is_cjk};

use super::lexicon::{self, Lexicon};
use crate::readers::WORDS;

static CONVERSATION: Words = Words::new(&WORDS, "conversation");

/// People correct first and explain afterwards. Further on come pasted logs and specifications, full of "don't".
const OPENING_SENTENCES: usize = 3;
const MAX_SENTENCES: usize = 8;
const MAX_SENTENCE_BYTES: usize = 500;
/// After stopping the agent, an order this short is a reaction. A longer one is more often the next request.
const TERSE_BYTES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cue {
    /// "That's wrong", "I told you": a correction by itself.
    Rebuke,
    /// "No, …": a correction unless it answers a question.
    Denial,
    /// "Don't …", "… instead": a correction if it is about what the agent just did.
    Objection,
    Undo,
    /// "No problem", "no, thanks".
    Courtesy,
    /// "My mistake".
    OwnFault,
    Condition,
    /// "Always", "from now on".
    Standing,
    /// "Use …", "make sure …".
    Directive,
    /// "For now", "yet".
    ThisOnce,
    /// "It", "that": meaningless outside this conversation.
    Pointer,
    /// "Put it on the list".
    Deferral,
    /// "Tonight".
    Later,
    /// "Look into".
    Errand,
    /// "I'll".
    OwnPlan,
}

type Sentence<'t> = lexicon::Sentence<'t, Cue>;

static LEXICON: LazyLock<Lexicon<Cue>> = LazyLock::new(|| {
    let layers: [&[_]; 4] = [
        &[("rebuke", Cue::Rebuke), ("undo", Cue::Undo), ("own-fault", Cue::OwnFault), ("errand", Cue::Errand)],
        &[("denial", Cue::Denial), ("standing", Cue::Standing), ("this-once", Cue::ThisOnce), ("later", Cue::Later)],
        &[
            ("objection", Cue::Objection),
            ("courtesy", Cue::Courtesy),
            ("deferral", Cue::Deferral),
            ("condition", Cue::Condition),
        ],
        &[("directive", Cue::Directive), ("pointer", Cue::Pointer), ("own-plan", Cue::OwnPlan)],
    ];
    Lexicon::new(CONVERSATION, &layers)
});

/// What had just happened when the person spoke.
#[derive(Default)]
pub struct Situation {
    /// The agent's last commands and its reply.
    pub agent_did: String,
    pub agent_asked: bool,
    pub was_stopped: bool,
}

pub struct Heard {
    pub correction: Option<Correction>,
    /// The sentences that leave work for later.
    pub tasks: Vec<String>,
}

pub struct Correction {
    /// The part that would still make sense, and still hold, on another day.
    pub instruction: Option<String>,
    pub undone: bool,
}

/// `last_request` is what the person asked for in the turn before.
pub fn hear(words: &str, situation: &Situation, last_request: &str) -> Heard {
    // A secret that spans sentences has lost its shape once they are taken apart.
    let words = redact::secrets(words);
    let mut sentences: Vec<_> = LEXICON.sentences(&words).take(MAX_SENTENCES + 1).collect();
    let is_document = sentences.len() > MAX_SENTENCES;
    sentences.retain(|sentence| sentence.text.len() <= MAX_SENTENCE_BYTES);
    let left = (0..sentences.len()).filter(|index| !is_document && leaves_work(&sentences[*index]));
    let tasks = left.map(|index| with_subject(sentences[index].text, &sentences[..index], last_request)).collect();
    // A long first message is a specification, in which nothing can be a reaction.
    let is_reaction = !is_document || !situation.agent_did.is_empty();
    Heard { correction: correction(&sentences, situation).filter(|_| is_reaction), tasks }
}

fn correction(sentences: &[Sentence<'_>], situation: &Situation) -> Option<Correction> {
    let opening = &sentences[..sentences.len().min(OPENING_SENTENCES)];
    let first = opening.first()?;
    let any = |cue| opening.iter().any(|sentence| sentence.has(cue) && !sentence.has(Cue::Condition));
    if any(Cue::OwnFault) {
        return None;
    }
    let rules: Vec<&str> = sentences.iter().filter(|sentence| is_rule(sentence)).map(without_denial).collect();
    let has_acted = !situation.agent_did.is_empty();
    let undone = has_acted && any(Cue::Undo);
    let denies = first.has(Cue::Denial) && !any(Cue::Courtesy) && !first.is_question() && {
        let says_more = opening.len() > 1 || without_denial(first).contains(char::is_alphanumeric);
        if situation.agent_asked { any(Cue::Standing) && !rules.is_empty() } else { says_more }
    };
    let is_terse = first.text.len() <= TERSE_BYTES;
    let objects = (first.has(Cue::Objection) || (situation.was_stopped && is_terse && is_rule(first)))
        && !(first.has(Cue::ThisOnce) || first.has(Cue::Condition) || first.is_question() || situation.agent_asked)
        && (situation.was_stopped
            || is_about(first.text, &situation.agent_did)
            || (has_acted && first.has(Cue::Standing)));
    let lays_down_rule = opening.iter().any(|sentence| sentence.has(Cue::Objection) && sentence.has(Cue::Standing))
        && is_about(first.text, &situation.agent_did);
    let instruction = (!rules.is_empty()).then(|| rules[..rules.len().min(2)].join(" "));
    (any(Cue::Rebuke) || undone || denies || objects || lays_down_rule).then_some(Correction { instruction, undone })
}

fn is_rule(sentence: &Sentence<'_>) -> bool {
    let is_general = sentence.has(Cue::Standing) || (sentence.has(Cue::Directive) && !sentence.has(Cue::Pointer));
    let is_order = !sentence.is_question() && !sentence.has(Cue::ThisOnce) && !sentence.has(Cue::Undo);
    // "Never do that again" holds for good, but does not say what.
    is_general && is_order && topics(without_denial(sentence)).next().is_some()
}

/// `use uv.` from `No, use uv.`
fn without_denial<'t>(sentence: &Sentence<'t>) -> &'t str {
    static LEAD_IN: LazyLock<Phrases> = LazyLock::new(|| CONVERSATION.phrases("lead-in"));
    let mut rest = sentence.text;
    while let Some(after) =
        LEAD_IN.strip_prefix(rest).filter(|_| sentence.has(Cue::Denial) || sentence.has(Cue::Rebuke))
    {
        rest = after.trim_start_matches([' ', ',', '，', '、', ':', '-', '—']);
    }
    rest
}

fn leaves_work(sentence: &Sentence<'_>) -> bool {
    let is_deferred = sentence.has(Cue::Deferral) || (sentence.has(Cue::Later) && sentence.has(Cue::Errand));
    is_deferred && !sentence.has(Cue::OwnPlan) && !sentence.has(Cue::Rebuke) && !sentence.has(Cue::Standing)
}

/// "Look into it later" says nothing on a list, and would merge with every other such task.
fn with_subject(task: &str, before: &[Sentence<'_>], last_request: &str) -> String {
    static WORDING: LazyLock<foldhash::HashSet<String>> = LazyLock::new(|| {
        let sections = ["deferral", "later", "errand", "pointer", "filler"];
        sections.into_iter().flat_map(|section| CONVERSATION.entries(section)).flat_map(topics).collect()
    });
    let has_subject = |text: &str| topics(text).any(|topic| !WORDING.contains(&topic));
    if has_subject(task) {
        return task.to_owned();
    }
    match before.iter().rfind(|sentence| has_subject(sentence.text)) {
        Some(subject) => format!("{} {task}", subject.text),
        None if last_request.is_empty() => task.to_owned(),
        None => format!("{task} (about: {last_request})"),
    }
}

/// Whether the two texts share a topic, in the singular or the plural.
pub fn is_about(sentence: &str, agent_did: &str) -> bool {
    let singular =
        |topic: String| topic.strip_suffix('s').filter(|stem| stem.len() > 3).map(str::to_owned).unwrap_or(topic);
    let done: foldhash::HashSet<String> = topics(agent_did).map(singular).collect();
    topics(sentence).any(|topic| done.contains(&singular(topic)))
}

/// The words that say what a text is about. In Korean, Chinese and Japanese, pairs of characters stand in for them.
fn topics(text: &str) -> impl Iterator<Item = String> {
    static COMMON: LazyLock<foldhash::HashSet<&str>> = LazyLock::new(|| CONVERSATION.entries("common").collect());
    let words =
        text.split(|c: char| !c.is_alphanumeric() || is_cjk(c)).filter(|word| word.len() > 1).map(str::to_lowercase);
    let is_content = |c: char| is_cjk(c) && !matches!(c, '\u{3040}'..='\u{309f}');
    let pairs = text.chars().zip(text.chars().skip(1)).filter(move |(a, b)| is_content(*a) && is_content(*b));
    words.chain(pairs.map(|pair| String::from_iter([pair.0, pair.1]))).filter(|topic| !COMMON.contains(topic.as_str()))
}
