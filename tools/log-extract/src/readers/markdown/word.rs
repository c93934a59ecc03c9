//! Reads one failure word in its clause, which may deny it, make it a condition, use it as a name or repair it.

use shared::words::is_cjk;

use super::cue::{Cue, Cues, Hit};
use super::label;

/// In letters.
const SHORTEST_ACCOUNT: usize = 20;
/// What stands before an explanation.
const SETS_OFF: [char; 5] = [':', '：', '—', '(', '（'];

/// A failure word in its line.
pub struct Word<'a> {
    pub line: &'a Cues<'a>,
    pub hit: &'a Hit,
    pub index: usize,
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

    pub fn in_clause(&self, cue: Cue) -> bool {
        self.before(cue).chain(self.after(cue)).any(|gap| !ends_clause(gap))
    }

    /// Whether a word with this cue is in the `gap` that ends at it.
    fn is_in_gap(&self, cue: Cue, gap: &str) -> bool {
        let earlier = self.line.hits[..self.index].iter().rev();
        earlier.take_while(|hit| hit.span.start + gap.len() >= self.hit.span.start).any(|hit| hit.is(cue))
    }

    fn rest(&self) -> &str {
        &self.line.text[self.hit.span.end..]
    }

    /// `denied_until` is the end of the last denied word, whose denial covers a list: "no errors, crashes or timeouts".
    pub fn is_denied(&self, denied_until: Option<usize>) -> bool {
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
            || self.before(Cue::NotBefore).any(|gap| is_near(gap, 3) && !self.is_in_gap(Cue::Because, gap))
            || self
                .after(Cue::NotAfter)
                .any(|gap| is_near(&gap.replace([':', '：'], " "), if self.hit.is(Cue::Failed) { 1 } else { 2 }))
    }

    /// Whether the `gap` that follows it says that it happened.
    fn is_witnessed_in(&self, gap: &str) -> bool {
        let mut later =
            self.line.hits[self.index + 1..].iter().take_while(|hit| hit.span.end <= self.hit.span.end + gap.len());
        later.any(|hit| hit.is(Cue::Witness))
    }

    pub fn is_past(&self) -> bool {
        self.line.text[self.hit.span.clone()].split(' ').any(|word| {
            word.ends_with("ed") || ["was", "were", "wasn't", "weren't", "did", "didn't", "had"].contains(&word)
        })
    }

    pub fn is_supposed(&self) -> bool {
        // In "when I retried, it failed" the past tense outweighs the "when".
        let is_past = self.is_past();
        self.before(Cue::IfBefore).any(|gap| !is_past || is_near(gap, 4))
            || self.after(Cue::IfAfter).any(|gap| is_near(gap, 1))
            || self
                .after(Cue::GuardLater)
                .next()
                .is_some_and(|gap| !gap.contains(['(', '（', ':']) && !self.is_witnessed_in(gap))
            || self
                .before(Cue::GuardBefore)
                .any(|gap| is_near(gap, if is_past { 1 } else { 4 }) && !self.is_in_gap(Cue::Witness, gap))
    }

    pub fn is_a_name(&self) -> bool {
        let value = self.rest().trim_start_matches([' ', ':', '=', '：']);
        let is_set = self.hit.is(Cue::Setting)
            && (value.starts_with("to ")
                || (value.starts_with(|c: char| c.is_ascii_digit()) && self.rest().starts_with([':', '=', '：'])));
        let is_noun = !self.hit.is(Cue::Failed) || self.line.text[self.hit.span.clone()].starts_with(is_cjk);
        let before = &self.line.text[..self.hit.span.start];
        let is_quoted_name = before
            .rsplit_once(['"', '“'])
            .is_some_and(|(outside, _)| ["the ", "called ", "named "].iter().any(|word| outside.ends_with(word)));
        // "error → retry" gives a case and its handling, and "host, port, timeout" lists settings.
        let is_case = !self.hit.is(Cue::Failed)
            && !before.contains(char::is_alphanumeric)
            && self.hit.is(Cue::General)
            && self.rest().trim_start().starts_with('→');
        let is_listed = self.hit.is(Cue::Setting) && before.ends_with(", ") && self.rest().starts_with([',', ')']);
        let is_changed = self.hit.is(Cue::Setting)
            && value.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).starts_with('→')
            && !value.starts_with('→');
        is_set
            || is_case
            || is_listed
            || is_changed
            || is_quoted_name
            || value.starts_with('#') && self.hit.is(Cue::Vague)
            || (is_noun && self.after(Cue::GuardAfter).any(|gap| gap.trim_matches([' ', '-', 'の', '的']).is_empty()))
    }

    pub fn is_repaired(&self) -> bool {
        // "Backup failed and I fixed it" tells of the failure. "Fixed the failed backup" tells only of the repair.
        let is_told = self.hit.is(Cue::Failed) && !self.line.text[self.hit.span.clone()].starts_with(is_cjk);
        let is_object = |gap: &str| {
            !ends_clause(gap.trim_start_matches([':', '：']))
                && !self.is_in_gap(Cue::Because, gap)
                && !self.is_in_gap(Cue::Witness, gap)
        };
        self.before(Cue::Repaired).any(is_object) || (!is_told && self.after(Cue::Repaired).any(|gap| is_near(gap, 1)))
    }

    /// Whether it heads an account of what was repaired: "Bug fixed: the parser read one page".
    pub fn heads_an_account(&self) -> bool {
        self.rest().split_once([':', '：']).is_some_and(|(label, account)| {
            let is_list = account.matches('、').count() > 1;
            is_near(label, 1) && !is_list && label::letters(account) >= SHORTEST_ACCOUNT
        })
    }

    /// Whether other words stand between it and the failure word that ends at `end`, as in "timeout bug" they do not.
    pub fn is_apart_from(&self, end: usize) -> bool {
        self.line.text.get(end..self.hit.span.start).is_some_and(|gap| !is_near(gap, 1))
    }

    /// Whether it tells more of the repaired fault that ends at `end`, and is not just the next in a list of them.
    pub fn explains(&self, end: usize) -> bool {
        let is_set_off = self.line.text.get(end..self.hit.span.start).is_some_and(|gap| gap.contains(SETS_OFF));
        !self.hit.is(Cue::Cross) && (is_set_off || self.hit.is(Cue::Failed) || self.in_clause(Cue::Witness))
    }

    /// Two make a problem.
    pub fn weight(&self) -> u32 {
        let is_label = self
            .rest()
            .split([':', '：'])
            .next()
            .is_some_and(|label| label.len() < self.rest().len() && is_near(label, 1))
            && self.rest().trim_end_matches([':', '：', ' ']).len() > 12;
        // In 更新失败 and 创建文档超时 the work is what failed.
        let is_outcome = self.line.text[self.hit.span.clone()].starts_with(is_cjk) && !self.rest().starts_with(is_cjk);
        let is_built = !is_outcome
            && self.before(Cue::Built).any(|gap| !self.is_in_gap(Cue::Witness, gap))
            && self.before(Cue::Because).next().is_none();
        if self.hit.is(Cue::Failed) {
            // "Removed the three broken jobs": the word only describes what was worked on.
            let describes = self.before(Cue::Built).any(|gap| is_near(gap, 3) && !gap.contains(" and "));
            return if describes && !is_outcome { 0 } else { 2 };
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

pub fn ends_sentence(gap: &str) -> bool {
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
