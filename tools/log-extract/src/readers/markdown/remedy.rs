//! Finds the remedy in a line, and tells a rule for next time from a report of what was done once.
//!
//! The difference matters, since rules go into the agent's prompt.

use shared::words::is_cjk;

use super::cue::{Cue, Cues};
use super::judge::{Setting, judge};
use super::label::is_outside_code;

const ARROWS: [&str; 5] = ["→", "->", "=>", "⇒", "➡"];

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
    let cues = Cues::of(text);
    let first = text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    let starts_past =
        cues.starts_with(Cue::Built) || (first.len() > 4 && first.ends_with("ed") && !first.ends_with("eed"));
    if starts_as_order(&cues) || (cues.has(Cue::Rule) && !starts_past) {
        Mood::Order
    } else if starts_past || cues.has(Cue::Happened) || cues.has(Cue::Repaired) {
        Mood::Report
    } else {
        Mood::Neutral
    }
}

/// Most English verbs are nouns too, so "Check failed" and "Run 3 of the sync crashed" must not pass for orders.
pub fn starts_as_order(cues: &Cues<'_>) -> bool {
    let Some(verb) = cues.hits.first().filter(|_| cues.starts_with(Cue::Imperative)) else { return false };
    let rest = &cues.text[verb.span.end..];
    let is_subject = rest.split(' ').take(3).any(|word| word.ends_with(':')) || rest.starts_with(" of ");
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

/// A line cut into what went wrong and what to do about it.
pub struct Told<'a> {
    pub problem: &'a str,
    pub remedy: Option<(&'a str, Mood)>,
}

/// Looks for a remedy after byte `from`, where the problem was stated.
pub fn split(text: &str, from: usize) -> Told<'_> {
    let cuts = |marks: &'static [&'static str]| {
        let mut cuts: Vec<_> = marks.iter().flat_map(|mark| text[from..].match_indices(mark).take(16)).collect();
        cuts.sort_unstable();
        let pieces = cuts.into_iter().map(|(at, mark)| {
            (text[..from + at].trim_end(), text[from + at + mark.len()..].trim_start_matches([' ', '\u{fe0f}']))
        });
        pieces.filter(|(before, after)| is_outside_code(before) && after.contains(char::is_alphabetic))
    };
    // An arrow also means "then" and "result": what follows it may be more of the problem.
    for (problem, after) in cuts(&ARROWS) {
        let step = ARROWS.iter().fold(after, |step, arrow| step.split(arrow).next().unwrap_or(step));
        let mood = mood(step);
        let is_value = step.starts_with(|c: char| c.is_ascii_digit() || "`\"$".contains(c))
            || problem.ends_with(|c: char| c.is_ascii_digit()) && step.len() < 8;
        let is_result =
            judge(step, Setting::Troubled).is_problem() || is_value || Cues::of(step).starts_with(Cue::NotBefore);
        if mood == Mood::Order || !is_result || Cues::of(step).has(Cue::Repaired) {
            // In a chain of arrows, a step that shows no mood is one more thing that happened.
            let is_last = step.len() == after.len() && !ARROWS.iter().any(|arrow| problem.contains(arrow));
            let mood = match mood {
                Mood::Neutral if reads_as_result(step) => Mood::Report,
                Mood::Neutral if is_last => Mood::Order,
                Mood::Neutral => continue,
                mood => mood,
            };
            return Told { problem, remedy: Some((after, mood)) };
        }
    }
    for (problem, after) in cuts(&[". ", "; ", "。", "；", " — ", " – ", " - ", "，", ", "]) {
        let sentence =
            after.split(['。', '；', '，', ';']).next().and_then(|rest| rest.split(". ").next()).unwrap_or(after);
        let cues = Cues::of(sentence);
        let after_comma = text[problem.len()..].starts_with([',', '，']);
        let is_order = cues.starts_with(Cue::Rule) || (!after_comma && mood(sentence) == Mood::Order);
        if judge(sentence, Setting::Plain).is_problem() {
            continue;
        } else if is_order {
            return Told { problem, remedy: Some((after, Mood::Order)) };
        } else if cues.hits.iter().any(|hit| hit.is(Cue::Repaired) && hit.span.start < 20)
            || cues.starts_with(Cue::Built)
        {
            return Told { problem: text, remedy: Some((after, Mood::Report)) };
        }
    }
    Told { problem: text, remedy: None }
}

/// The remedy of a line that is only "→ remedy".
pub fn after_leading_arrow(line: &str) -> Option<(String, Mood)> {
    let (remedy, mood) = ARROWS.iter().find(|arrow| line.starts_with(*arrow)).and_then(|_| split(line, 0).remedy)?;
    Some((remedy.to_owned(), mood))
}

/// Whether a text under "Prevention" or "改进措施" only says what was done, as "Added a check" does.
pub fn is_work_done(text: &str) -> bool {
    let cues = Cues::of(text);
    let is_past = text.starts_with('✅') || !cues.text.starts_with(is_cjk);
    is_past
        && (cues.starts_with(Cue::Built) || cues.starts_with(Cue::Repaired))
        && mood(text) == Mood::Report
        && !cues.has(Cue::Rule)
}

/// What follows "because" or "due to".
pub fn cause(text: &str) -> Option<&str> {
    let because = Cues::of(text).hits.into_iter().find(|hit| hit.is(Cue::Because))?;
    let rest = text[because.span.end..].split(['。', ';', '；']).next()?.split(". ").next()?;
    Some(rest.trim_matches([' ', '.', ':'])).filter(|cause| !cause.is_empty())
}

/// "Gateway restarted", "digest sent late": a past participle says what became of something.
fn reads_as_result(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed"))
}
