//! Decides whether a line reports that something went wrong.
//!
//! A failure word alone is right half the time. So each [`Word`] is read in its clause, a weak one needs the heading or
//! another word to agree, and a statement about the world at large reports nothing.

use super::cue::{Cue, Cues};
use super::mood::{self, Mood};
use super::printed;
use super::word::{Word, ends_sentence};

/// A line that comes this late to its failure is mostly about something else.
const ASIDE_AFTER_CHARS: usize = 160;
/// A statement this long that names nothing of the writer's, in no past tense, is about how things are in general.
const ESSAY_BYTES: usize = 100;

/// What the headings above a line make likely.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting {
    #[default]
    Plain,
    /// The heading speaks of trouble.
    Troubled,
    /// A design, a procedure or a policy, which tells how failures are met and not that they happened.
    Describing,
    /// News, research or release notes: the failures are other people's.
    Outside,
}

/// What a line says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Something went wrong, and the words that say so end at this byte.
    Problem(usize),
    /// Something was repaired.
    Repaired,
    /// It denies that anything went wrong.
    Clear,
    /// It is a plan, a rule or a question.
    Unreal,
    /// None of these.
    Silent,
}

impl Verdict {
    pub fn is_problem(self) -> bool {
        matches!(self, Self::Problem(_))
    }
}

pub fn judge(text: &str, setting: Setting) -> Verdict {
    Reading::of(text).verdict(setting)
}

/// All that a line's own words decide, so that it is read once wherever it is then weighed.
#[derive(Clone, Copy)]
pub struct Reading {
    /// The verdict, if no heading can change it.
    settled: Option<Verdict>,
    /// The verdict if its failure words weigh too little.
    otherwise: Verdict,
    /// Where the first failure word that counts ends.
    first: Option<usize>,
    weight: u32,
    is_essay: bool,
    is_own: bool,
    is_told: bool,
    is_praise: bool,
    is_aside: bool,
    /// Whether it says that what it names was repaired.
    pub is_repaired: bool,
    pub mood: Mood,
}

impl Reading {
    pub fn of(text: &str) -> Self {
        Self::of_cues(Cues::of(text))
    }

    pub fn of_cues(mut line: Cues<'_>) -> Self {
        let (text, mood) = (line.text, mood::mood_of(&line));
        let printed = printed::errors(&line);
        let is_own = line.has(Cue::Own) || !printed.is_empty();
        let is_concrete = is_own || text.contains(['`', '⚠', '❌', '🔴', '_']);
        line.hits.extend(printed);
        line.hits.sort_by_key(|hit| hit.span.start);
        let tally = Tally::of(&line);
        let is_general = tally.is_general && !is_concrete;
        let is_condition = line.starts_with(Cue::IfBefore);
        let settled = match () {
            () if is_unreal(&line) || (is_condition && text.contains('→') && !tally.is_told) => Some(Verdict::Unreal),
            () if line.has(Cue::Hearsay) && !is_own => Some(Verdict::Silent),
            () if tally.states_fault => tally.repaired_until.map(Verdict::Problem),
            () if tally.repaired_until.is_some() => Some(Verdict::Repaired),
            () if line.has(Cue::AllClear) && !line.has(Cue::Failed) && !line.has(Cue::But) => Some(Verdict::Clear),
            () => None,
        };
        let otherwise = match tally.first {
            _ if is_condition => Verdict::Unreal,
            _ if line.starts_with(Cue::Repaired) && line.hits[0].span.end + 4 < text.len() => Verdict::Repaired,
            None if tally.denied_until.is_some() => Verdict::Clear,
            _ => Verdict::Silent,
        };
        let is_closed_row = text.rsplit_once(" | ").is_some_and(|(_, last)| last.starts_with('✅'));
        Self {
            settled,
            otherwise,
            first: tally.first.filter(|_| tally.has_word && !(is_general && text.contains('%'))),
            is_essay: is_general && !tally.is_told && text.len() > ESSAY_BYTES,
            weight: tally.weight,
            is_own,
            is_told: tally.is_told,
            is_praise: text.starts_with('✅') || is_closed_row || (text.contains('✅') && !line.has(Cue::Failed)),
            is_aside: tally.first.is_some_and(|end| text[..end].chars().count() > ASIDE_AFTER_CHARS),
            is_repaired: tally.repaired_until.is_some() || line.starts_with(Cue::Repaired),
            mood,
        }
    }

    pub fn verdict(self, setting: Setting) -> Verdict {
        let needed = match setting {
            _ if self.is_praise => 3,
            Setting::Describing if !self.is_told => 5,
            Setting::Plain | Setting::Outside if self.is_essay => u32::MAX,
            _ => 2 + u32::from(self.is_aside) - u32::from(setting == Setting::Troubled),
        };
        match (self.settled, self.first) {
            (Some(Verdict::Unreal), _) => Verdict::Unreal,
            _ if setting == Setting::Outside && !self.is_own => Verdict::Silent,
            (Some(verdict), _) => verdict,
            (None, Some(end)) if self.weight >= needed => Verdict::Problem(end),
            _ => self.otherwise,
        }
    }
}

/// What a line's failure words add up to.
#[derive(Default)]
struct Tally {
    weight: u32,
    /// Where the first word that counts ends.
    first: Option<usize>,
    /// Whether more than a ❌ counts.
    has_word: bool,
    /// Whether a word that counts is in the past tense, or has a witness.
    is_told: bool,
    /// Whether every word that counts suits a general statement, as "fails" and "failures" do.
    is_general: bool,
    /// Where the first word ends that names something repaired.
    repaired_until: Option<usize>,
    /// Whether the line goes on to say what was wrong with it.
    states_fault: bool,
    denied_until: Option<usize>,
}

impl Tally {
    fn of(line: &Cues<'_>) -> Self {
        let (mut tally, mut supposed_until, mut counted_until) = (Self::default(), None, None);
        for (index, hit) in line.hits.iter().enumerate() {
            if ![Cue::Failed, Cue::Trouble, Cue::Vague, Cue::Cross].iter().any(|cue| hit.is(*cue)) {
                continue;
            }
            let word = Word { line, hit, index };
            let shares_sentence = |end: Option<usize>| {
                end.and_then(|end| line.text.get(end..hit.span.start)).is_some_and(|gap| !ends_sentence(gap))
            };
            if word.is_denied(tally.denied_until) {
                tally.denied_until = Some(hit.span.end);
            } else if word.is_supposed() || (shares_sentence(supposed_until) && !word.is_past()) {
                supposed_until = Some(hit.span.end);
            } else if word.is_a_name() {
                continue;
            } else if tally.weight < 2 && word.is_repaired() {
                let named = *tally.repaired_until.get_or_insert(hit.span.end);
                tally.states_fault |= word.heads_an_account() || word.is_apart_from(named);
            } else if let weight @ 1.. = word.weight() {
                tally.states_fault |= tally.repaired_until.is_some_and(|end| word.explains(end));
                // Weak words agree only within a sentence; any long paragraph has two of them.
                let agrees = weight > 1 || tally.weight != 1 || !tally.has_word || shares_sentence(counted_until);
                tally.weight += if agrees { weight } else { 0 };
                tally.has_word |= !hit.is(Cue::Cross);
                tally.is_told |= word.is_past() || word.in_clause(Cue::Witness);
                tally.is_general = (tally.is_general || tally.first.is_none())
                    && hit.is(Cue::General)
                    && line.text[hit.span.clone()].is_ascii();
                tally.first.get_or_insert(hit.span.end);
                counted_until = Some(hit.span.end);
            }
        }
        tally
    }
}

fn is_unreal(line: &Cues<'_>) -> bool {
    let text = line.text;
    let after_cross = text.trim_start_matches(['❌', '🚫', ' ']);
    let is_order = |line: &Cues<'_>| mood::starts_as_order(line) && !line.starts_with(Cue::Failed);
    let is_question = text.ends_with(['?', '？']) && !text.contains(['。', '→', '—']) && !text.contains(". ");
    is_question
        || line.starts_with(Cue::Plan)
        || is_order(line)
        || (after_cross.len() < text.len() && mood::mood(after_cross) == Mood::Order)
}
