//! Tells a rule for next time from a report of what was done once.
//!
//! Rules go into the agent's prompt, so a text is an order only if its wording shows it.

use super::cue::{Cue, Cues, Hit};
use super::judge::{Reading, Setting};
use super::label;

/// In letters. A longer text has more to say than that a matter is open.
const LONGEST_EXCUSE: usize = 60;

/// How a remedy is worded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    /// "Check the mount first."
    Order,
    /// "Remounted the disk."
    Report,
    /// "A smaller model."
    Neutral,
}

pub fn mood(text: &str) -> Mood {
    mood_of(&Cues::of(text))
}

/// The instruction in an entry of a corrections file that has no field for one: all of it, or what it quotes.
pub fn instruction(text: &str) -> Option<&str> {
    let reading = Reading::of(text);
    let is_problem = reading.verdict(Setting::Plain).is_problem();
    // "No emoji in commit messages" forbids, as "No reply was sent" does not.
    let forbids = text.starts_with("No ") && reading.mood == Mood::Neutral;
    let is_order = |said: &&str| label::after_objection(said).is_some() || mood(said) == Mood::Order;
    let quoted = || {
        let start = text.find(['"', '“', '「', '«']).filter(|at| text[..*at].trim_end().ends_with([':', '：', ',']))?;
        Some(&text[start..]).filter(is_order)
    };
    let whole = || Some(text).filter(|text| !is_problem && (forbids || is_order(text)));
    quoted().or_else(whole)
}

pub fn mood_of(cues: &Cues<'_>) -> Mood {
    let first = cues.text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    let starts_past = cues.starts_with(Cue::Built) || is_participle(first);
    let words_a_rule = !starts_past && cues.hits.iter().any(|hit| is_rule_word(cues, hit));
    // "Add a retry" is done once and then over.
    if words_a_rule || (starts_as_order(cues) && !cues.starts_with(Cue::Chore)) {
        Mood::Order
    } else if starts_past || cues.has(Cue::Happened) || cues.has(Cue::Done) || cues.has(Cue::Repaired) {
        Mood::Report
    } else {
        Mood::Neutral
    }
}

/// "Don't match on titles" is an order, and "the titles don't match" is not.
fn is_rule_word(cues: &Cues<'_>, hit: &Hit) -> bool {
    let (before, after) = (cues.text[..hit.span.start].trim_end(), cues.text[hit.span.end..].trim_start());
    let starts_clause = !before.ends_with(|c: char| c.is_alphanumeric() || "`\")".contains(c))
        || before.ends_with(" and")
        || before.ends_with("should");
    let ends_sentence = after.is_empty() || after.starts_with(['.', '。', '!', '！', '(', '（', ';', '"', '」']);
    let follows_objection =
        label::after_objection(cues.text).is_some_and(|rest| cues.text[hit.span.start..].trim_end() == rest);
    let follows_condition = before.ends_with([',', '→']) && cues.starts_with(Cue::IfBefore);
    if hit.is(Cue::Imperative) && cues.text[hit.span.clone()].is_ascii() {
        follows_condition || follows_objection || (hit.is(Cue::Rule) && starts_clause)
    } else {
        hit.is(Cue::Rule) || (hit.is(Cue::RuleEnd) && ends_sentence)
    }
}

/// Most English verbs are nouns too, so "Check failed" and "Run 3 of the sync crashed" must not pass for orders.
pub fn starts_as_order(cues: &Cues<'_>) -> bool {
    let Some(verb) = cues.hits.first().filter(|_| cues.starts_with(Cue::Imperative)) else { return false };
    let rest = &cues.text[verb.span.end..];
    // In "Test читал…" and "retry 최대 2회" the English word is a borrowed noun.
    let is_borrowed = cues.text[verb.span.clone()].is_ascii()
        && rest.trim_start().starts_with(|c: char| c.is_alphabetic() && c > 'ɏ');
    let is_subject = is_borrowed || rest.split(' ').take(3).any(|word| word.ends_with(':')) || rest.starts_with(" of ");
    let has_own_verb =
        cues.hits[1..].iter().take_while(|hit| !hit.is(Cue::IfBefore) && !hit.is(Cue::Rule)).any(|hit| {
            let gap = &cues.text[verb.span.end.min(hit.span.start)..hit.span.start];
            let object_first = [" the ", " a ", " an ", " all ", " any ", " every ", " for ", " that "]
                .iter()
                .any(|word| gap.starts_with(word));
            let is_adjective = gap == " "
                && cues.text[hit.span.end..]
                    .split(' ')
                    .nth(1)
                    .is_some_and(|next| next.len() > 3 && next.ends_with('s'));
            let is_past = hit.is(Cue::Failed) || (hit.is(Cue::Status) && hit.is(Cue::Witness));
            is_past && !object_first && !is_adjective
        });
    verb.is(Cue::Rule) || !(is_subject || has_own_verb)
}

/// Whether a text under "Prevention" or "改进措施" only says what was done, as "Added a check" does.
pub fn is_work_done(cues: &Cues<'_>) -> bool {
    // Chinese verbs show no tense, but a tick does.
    let is_past = cues.text.starts_with('✅') || !cues.text.starts_with(shared::words::is_cjk);
    // An English lesson may well have a "was" in it, whereas 已执行 and 했음 close a piece of work.
    let is_closed = cues.hits.iter().any(|hit| hit.is(Cue::Done) && !cues.text[hit.span.clone()].is_ascii());
    (is_closed || is_past && (cues.starts_with(Cue::Built) || cues.starts_with(Cue::Repaired)))
        && mood_of(cues) == Mood::Report
        && !cues.has(Cue::Rule)
}

/// Whether what stands in a remedy's place says only that there is none yet: "still investigating", "원인 불명".
pub fn is_unsettled(cues: &Cues<'_>) -> bool {
    let is_acted_on = cues.starts_with(Cue::Built) || cues.has(Cue::Repaired) || mood_of(cues) == Mood::Order;
    cues.has(Cue::Unsettled) && !is_acted_on && label::letters(cues.text) <= LONGEST_EXCUSE
}

/// "restarted", but not "need" or "speed".
pub fn is_participle(word: &str) -> bool {
    word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed")
}
