//! Finds the remedy and the cause in a line that has no label for them.

use super::cue::{Cue, Cues};
use super::judge::{Reading, Setting};
use super::label::is_in_the_open;
use super::mood::{Mood, is_participle, is_unsettled, mood_of};

const ARROWS: [&str; 5] = ["→", "->", "=>", "⇒", "➡"];
const PAUSES: [&str; 9] = [". ", "; ", "。", "；", " — ", " – ", " - ", "，", ", "];

/// A line cut into what went wrong and what to do about it.
pub struct Told<'a> {
    pub problem: &'a str,
    pub remedy: Option<(&'a str, Mood)>,
}

/// Looks for a remedy after byte `from`, where the problem was stated.
pub fn split(text: &str, from: usize) -> Told<'_> {
    let told = after_arrow(text, from).or_else(|| in_later_sentence(text, from));
    told.unwrap_or(Told { problem: text, remedy: None })
}

/// An arrow also means "then", "result" and "changed to": what follows it may be more of the problem.
fn after_arrow(text: &str, from: usize) -> Option<Told<'_>> {
    cuts(text, from, &ARROWS).find_map(|(problem, after)| {
        let step = ARROWS.iter().fold(after, |step, arrow| step.split(arrow).next().unwrap_or(step));
        let cues = Cues::of(step);
        let is_value = step.starts_with(|c: char| c.is_ascii_digit() || "`\"$".contains(c))
            || problem.ends_with(|c: char| c.is_ascii_digit()) && step.len() < 8;
        let is_result = is_value
            || cues.starts_with(Cue::NotBefore)
            || Reading::of_cues(cues.clone()).verdict(Setting::Troubled).is_problem();
        // In a chain of arrows, a step that shows no mood is one more thing that happened.
        let is_only = step.len() == after.len() && !ARROWS.iter().any(|arrow| problem.contains(arrow));
        let is_tight = |c: char| c.is_ascii_alphanumeric();
        let joins_names = problem.ends_with(is_tight) && !text[problem.len()..].starts_with(' ');
        let mood = match mood_of(&cues) {
            _ if joins_names && after.starts_with(is_tight) && step.split(' ').nth(1).is_none() => return None,
            Mood::Order => Mood::Order,
            _ if is_unsettled(&cues) => return None,
            _ if is_result && !cues.has(Cue::Repaired) => return None,
            Mood::Neutral if step.split(|c: char| !c.is_ascii_alphabetic()).any(is_participle) => Mood::Report,
            Mood::Neutral if !is_only || (joins_names && !cues.starts_with(Cue::Chore)) => return None,
            mood => mood,
        };
        Some(Told { problem, remedy: Some((after, mood)) })
    })
}

fn in_later_sentence(text: &str, from: usize) -> Option<Told<'_>> {
    cuts(text, from, &PAUSES).find_map(|(problem, after)| {
        let sentence = after.split(['。', '；', '，', ';']).next()?.split(". ").next()?;
        let cues = Cues::of(sentence);
        let after_comma = text[problem.len()..].starts_with([',', '，']);
        let is_order = mood_of(&cues) == Mood::Order && (!after_comma || cues.starts_with(Cue::Rule));
        let is_repair =
            cues.hits.iter().any(|hit| hit.is(Cue::Repaired) && hit.span.start < 20) || cues.starts_with(Cue::Built);
        if !(is_order || is_repair) || Reading::of_cues(cues).verdict(Setting::Plain).is_problem() {
            None
        } else if is_order {
            Some(Told { problem, remedy: Some((after, Mood::Order)) })
        } else {
            Some(Told { problem: text, remedy: Some((after, Mood::Report)) })
        }
    })
}

/// What stands before and after each of these marks, except in code, brackets, a quotation or a table's inner cell.
fn cuts<'a>(text: &'a str, from: usize, marks: &[&str]) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let mut cuts: Vec<_> = marks.iter().flat_map(|mark| text[from..].match_indices(*mark).take(16)).collect();
    cuts.sort_unstable();
    let pieces = cuts.into_iter().map(move |(at, mark)| {
        (text[..from + at].trim_end(), text[from + at + mark.len()..].trim_start_matches([' ', '\u{fe0f}']))
    });
    pieces.filter(|(before, after)| {
        after.contains(char::is_alphabetic) && !after.contains(" | ") && is_in_the_open(before)
    })
}

/// The remedy of a line that is only "→ remedy".
pub fn after_leading_arrow(line: &str) -> Option<(String, Mood)> {
    let (remedy, mood) = ARROWS.iter().find(|arrow| line.starts_with(*arrow)).and_then(|_| split(line, 0).remedy)?;
    Some((remedy.to_owned(), mood))
}

/// What follows "because" or "due to".
pub fn cause(text: &str) -> Option<&str> {
    let because = Cues::of(text).hits.into_iter().find(|hit| hit.is(Cue::Because))?;
    let rest = text[because.span.end..].split(['。', ';', '；']).next()?.split(". ").next()?;
    Some(rest.trim_matches([' ', '.', ':'])).filter(|cause| !cause.is_empty())
}
