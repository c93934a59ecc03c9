//! Decides whether a line reports that something went wrong.
//!
//! A failure word alone is right half the time. So each one is read in its clause, which may deny it, make it a
//! condition, use it as a name or say that it was repaired; and a weak word needs the heading or another word to agree.

use shared::words::is_cjk;

use super::cue::{Cue, Cues, Hit};
use super::remedy::{self, Mood};
use super::{label, printed};

/// A line that comes this late to its failure is mostly about something else.
const ASIDE_AFTER_CHARS: usize = 160;

/// What the headings above a line make likely.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting {
    #[default]
    Plain,
    /// The heading speaks of trouble.
    Troubled,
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
    let mut line = Cues::of(text);
    line.hits.extend(printed::errors(&line));
    line.hits.sort_by_key(|hit| hit.span.start);
    if is_unreal(&line) {
        return Verdict::Unreal;
    }
    let tally = Tally::of(&line);
    let is_ours = line.has(Cue::Own) || !(setting == Setting::Outside || line.has(Cue::Hearsay));
    let is_praise = text.starts_with('✅') || (text.contains('✅') && !line.has(Cue::Failed));
    let is_aside = tally.first.is_some_and(|end| text[..end].chars().count() > ASIDE_AFTER_CHARS);
    let needed = 2 + u32::from(is_praise || is_aside) - u32::from(setting == Setting::Troubled && !is_praise);
    match tally.first {
        _ if !is_ours => Verdict::Silent,
        _ if tally.is_repaired => Verdict::Repaired,
        _ if line.has(Cue::AllClear) && !line.has(Cue::Failed) && !line.has(Cue::But) => Verdict::Clear,
        Some(end) if tally.has_word && tally.weight >= needed => Verdict::Problem(end),
        _ if line.starts_with(Cue::IfBefore) => Verdict::Unreal,
        _ if line.starts_with(Cue::Repaired) && line.hits[0].span.end + 4 < text.len() => Verdict::Repaired,
        None if tally.denied_until.is_some() => Verdict::Clear,
        _ => Verdict::Silent,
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
    is_repaired: bool,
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
                tally.is_repaired = true;
            } else if let weight @ 1.. = word.weight() {
                // Weak words agree only within a sentence; any long paragraph has two of them.
                let agrees = weight > 1 || tally.weight != 1 || shares_sentence(counted_until);
                tally.weight += if agrees { weight } else { 0 };
                tally.has_word |= !hit.is(Cue::Cross);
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
    let is_order = |line: &Cues<'_>| remedy::starts_as_order(line) && !line.starts_with(Cue::Failed);
    let is_question = text.ends_with(['?', '？']) && !text.contains(['。', '→', '—']) && !text.contains(". ");
    is_question
        || line.starts_with(Cue::Plan)
        || is_order(line)
        || (after_cross.len() < text.len() && remedy::mood(after_cross) == Mood::Order)
}

/// A failure word in its line.
struct Word<'a> {
    line: &'a Cues<'a>,
    hit: &'a Hit,
    index: usize,
}

impl Word<'_> {
    /// The text between it and each earlier word with this cue in its sentence, nearest first.
    fn before(&self, cue: Cue) -> impl Iterator<Item = &str> {
        let earlier = self.line.hits[..self.index].iter().rev().take(12).take_while(|hit| !hit.is(Cue::But));
        let gaps = earlier
            .filter(move |hit| hit.is(cue))
            .filter_map(|hit| self.line.text.get(hit.span.end..self.hit.span.start));
        gaps.take_while(|gap| !ends_sentence(gap))
    }

    fn after(&self, cue: Cue) -> impl Iterator<Item = &str> {
        let later = self.line.hits[self.index + 1..].iter().take(12).take_while(|hit| !hit.is(Cue::But));
        let gaps = later
            .filter(move |hit| hit.is(cue))
            .filter_map(|hit| self.line.text.get(self.hit.span.end..hit.span.start));
        gaps.take_while(|gap| !ends_sentence(gap))
    }

    fn in_clause(&self, cue: Cue) -> bool {
        self.before(cue).chain(self.after(cue)).any(|gap| !ends_clause(gap))
    }

    fn rest(&self) -> &str {
        &self.line.text[self.hit.span.end..]
    }

    /// `denied_until` is the end of the last denied word, whose denial covers a list: "no errors, crashes or timeouts".
    fn is_denied(&self, denied_until: Option<usize>) -> bool {
        let value = self.rest().trim_start_matches(|c: char| c.is_ascii_alphabetic());
        if let Some(count) = value.strip_prefix('=') {
            return starts_with_zero(count);
        }
        let before = &self.line.text[..self.hit.span.start];
        let is_listed = |gap: &str| {
            ["or", "nor", "/", "、", "或", "和", "и", "ou"].contains(&gap.trim_matches([' ', ',']))
                || (gap == ", " && (self.rest().starts_with(" or ") || self.rest().starts_with(", or ")))
        };
        let counted = value.trim_start_matches([' ', '율', '率', '数', '수', '次', 'は']);
        let counted = ["count", "rate", "카운트", "횟수", "건수", "件数"]
            .iter()
            .find_map(|noun| counted.strip_prefix(noun))
            .unwrap_or(counted);
        denied_until.and_then(|end| before.get(end..)).is_some_and(is_listed)
            || ends_with_zero(before)
            || value
                .trim_start()
                .strip_prefix([':', '：'])
                .is_some_and(|value| value.contains(char::is_alphabetic) && label::is_nothing(value))
            || starts_with_zero(counted.trim_start_matches([' ', ':', '：', '|']))
            || self.before(Cue::NotBefore).any(|gap| is_near(gap, 3) && !Cues::of(gap).has(Cue::Because))
            || self.after(Cue::NotAfter).any(|gap| is_near(&gap.replace([':', '：'], " "), 1))
    }

    fn is_past(&self) -> bool {
        self.line.text[self.hit.span.clone()].split(' ').any(|word| word.ends_with("ed"))
    }

    fn is_supposed(&self) -> bool {
        // In "when I retried, it failed" the past tense outweighs the "when".
        let is_past = self.is_past();
        self.before(Cue::IfBefore).any(|gap| !is_past || is_near(gap, 4))
            || self.after(Cue::IfAfter).any(|gap| is_near(gap, 1))
            || self.before(Cue::GuardBefore).any(|gap| is_near(gap, if is_past { 1 } else { 4 }))
    }

    fn is_a_name(&self) -> bool {
        let value = self.rest().trim_start_matches([' ', ':', '=', '：']);
        let is_set = self.hit.is(Cue::Setting)
            && (value.starts_with("to ")
                || (value.starts_with(|c: char| c.is_ascii_digit()) && self.rest().starts_with([':', '=', '：'])));
        let is_noun = !self.hit.is(Cue::Failed) || self.line.text[self.hit.span.clone()].starts_with(is_cjk);
        let before = &self.line.text[..self.hit.span.start];
        let is_quoted_name = before
            .rsplit_once(['"', '“'])
            .is_some_and(|(outside, _)| ["the ", "called ", "named "].iter().any(|word| outside.ends_with(word)));
        is_set
            || is_quoted_name
            || value.starts_with('#') && self.hit.is(Cue::Vague)
            || (is_noun && self.after(Cue::GuardAfter).any(|gap| gap.trim_matches([' ', '-', 'の', '的']).is_empty()))
    }

    fn is_repaired(&self) -> bool {
        // "Backup failed and I fixed it" tells of the failure. "Fixed the failed backup" tells only of the repair.
        let is_told = self.hit.is(Cue::Failed) && !self.line.text[self.hit.span.clone()].starts_with(is_cjk);
        let is_object = |gap: &str| {
            let between = Cues::of(gap);
            !ends_clause(gap.trim_start_matches([':', '：']))
                && !between.has(Cue::Because)
                && !between.has(Cue::Witness)
        };
        self.before(Cue::Repaired).any(is_object) || (!is_told && self.after(Cue::Repaired).any(|gap| is_near(gap, 1)))
    }

    /// Two make a problem.
    fn weight(&self) -> u32 {
        let is_label = self
            .rest()
            .split([':', '：'])
            .next()
            .is_some_and(|label| label.len() < self.rest().len() && is_near(label, 1))
            && self.rest().trim_end_matches([':', '：', ' ']).len() > 12;
        let is_built = self.before(Cue::Built).next().is_some() && self.before(Cue::Because).next().is_none();
        if self.hit.is(Cue::Failed) {
            // "Removed the three broken jobs": the word only describes what was worked on.
            return if self.before(Cue::Built).any(|gap| is_near(gap, 3) && !gap.contains(" and ")) { 0 } else { 2 };
        }
        if is_built {
            0
        } else if self.hit.is(Cue::Trouble) {
            2
        } else if self.hit.is(Cue::Cross) {
            1
        } else {
            let count = self.line.text[..self.hit.span.start].trim_end().rsplit(' ').next().unwrap_or_default();
            let is_counted = count.parse::<u16>().is_ok() && self.line.text[self.hit.span.start..].starts_with("fail");
            1 + u32::from(is_label || is_counted || self.in_clause(Cue::Witness))
        }
    }
}

fn ends_sentence(gap: &str) -> bool {
    gap.contains(['。', ';', '；', '!', '！', '→', '—', '|']) || [". ", "->", " - "].iter().any(|end| gap.contains(end))
}

fn ends_clause(gap: &str) -> bool {
    gap.contains([',', '，', '、', '(', ')', '（', '）', ':', '：']) || ends_sentence(gap)
}

/// Whether a gap stays in one clause and holds at most so many words, taking two CJK characters as one.
fn is_near(gap: &str, words: usize) -> bool {
    let halves = gap
        .split(' ')
        .map(|word| if word.contains(is_cjk) { word.chars().count() } else { 2 * usize::from(!word.is_empty()) });
    !ends_clause(gap) && halves.sum::<usize>() <= 2 * words
}

fn starts_with_zero(text: &str) -> bool {
    text.strip_prefix('0').is_some_and(|rest| {
        !rest.strip_prefix(['.', ':']).unwrap_or(rest).trim_start_matches('0').starts_with(|c: char| c.is_ascii_digit())
            && !rest.starts_with(|c: char| c.is_ascii_alphanumeric())
    })
}

/// `0 errors`, `0회 실패`, `0 new errors`.
fn ends_with_zero(text: &str) -> bool {
    let text = text.trim_end();
    let text =
        ["new", "critical", "tests", "jobs", "runs"].iter().find_map(|word| text.strip_suffix(word)).unwrap_or(text);
    let count = text.trim_end_matches([' ', '회', '건', '개', '个', '次', '件', '条', 'の', '%']);
    count
        .strip_suffix('0')
        .is_some_and(|rest| !rest.ends_with(|c: char| c.is_ascii_alphanumeric() || ".:=".contains(c)))
}
