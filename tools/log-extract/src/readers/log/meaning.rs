//! What an entry says, judged by its level and its words alone.

use std::ops::Range;
use std::sync::LazyLock;

use shared::words::{is_cjk, is_word_char};

use super::entry::{Entry, Level};
use super::lexicon::{self, Cue};
use super::{LISTS, trace};
use crate::options::Options;

/// Further into a line than this there is only payload.
const READ_BYTES: usize = 2000;
/// A line that says "done" after more words than this is telling of something else.
const MAX_SUBJECT_WORDS: usize = 5;

static NONE_BEFORE: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("none-before").collect());
static NONE_AFTER: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("none-after").collect());
static FILLER: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("filler").collect());
static NUMBERED: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("numbered").collect());
static LOOKING: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("looking").collect());
static ATTRIBUTIVE: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("attributive").collect());

/// In rising order of precedence, for a line that says several things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Says {
    #[default]
    Nothing,
    Start,
    End,
    /// "ok", of the run or of one step.
    Passed,
    Change,
    Success,
    /// A change in the past tense, which may end one that was under way.
    Changed,
    Ready,
    AllWell,
    Recovered,
    Failure,
}

/// What a line says about trying again, in rising order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attempt {
    /// "attempt 2"
    Numbered,
    /// "attempt 2 of 3", "retrying"
    MoreToCome,
    /// "attempt 3 of 3", "giving up"
    Last,
}

/// What a line says was done about a failure: its own, or one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// "using defaults": the work does not need what failed.
    Tolerated,
    /// "falling back to the mirror"
    Fallback,
    /// "restarting", "remounting", which may or may not help.
    Mending,
    /// "mounted /mnt/x"
    Repaired,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Meaning {
    pub says: Says,
    pub attempt: Option<Attempt>,
    pub remedy: Option<Remedy>,
    pub exit_code: Option<i32>,
}

impl Meaning {
    pub fn of(entry: &Entry<'_>, options: &Options) -> Self {
        let end = (0..=entry.message.len().min(READ_BYTES)).rfind(|end| entry.message.is_char_boundary(*end));
        let text = &entry.message[..end.unwrap_or(0)];
        let mut meaning = Self { exit_code: entry.exit_code, ..Self::default() };

        let by_level = entry.level >= Some(Level::Error) && !is_none(text);
        let by_name = entry.level.is_none_or(|level| level >= Level::Warn) && trace::names_an_exception(text);
        if by_level || by_name || entry.succeeded == Some(false) || options.user_calls_it_a_failure(&entry.message) {
            meaning.says = Says::Failure;
        } else if entry.succeeded == Some(true) {
            meaning.says = Says::Passed;
        }
        if entry.level.is_none_or(|level| level > Level::Debug) {
            lexicon::scan(text, |cue, at| meaning.take(cue, text, at, entry.level));
        }
        meaning
    }

    /// Whether this is a failure that says itself that it does not matter to the run.
    pub fn is_tolerated(self) -> bool {
        self.says == Says::Failure && self.remedy == Some(Remedy::Tolerated)
    }

    /// In a failure's own line only a clause after the failure counts: "could not fall back" mends nothing.
    fn take_remedy(&mut self, cue: Cue, before: &str, after: &str) {
        let remedy = match cue {
            Cue::Failure | Cue::Trouble | Cue::GivingUp if self.remedy != Some(Remedy::Tolerated) => {
                return self.remedy = None;
            }
            Cue::Tolerated => Remedy::Tolerated,
            Cue::Fallback => Remedy::Fallback,
            Cue::Repairing | Cue::Change | Cue::Changed => Remedy::Mending,
            Cue::Repaired if self.says != Says::Failure && (opens(before) || closes(after)) => Remedy::Repaired,
            _ => return,
        };
        let is_apart = match remedy {
            Remedy::Tolerated => true,
            Remedy::Fallback if opens(before) => true,
            _ => self.says != Says::Failure || ends_a_clause(before),
        };
        let is_asked = after.contains('?') || is_looked_for(before, after);
        if is_apart && !is_asked && !has_none_before(before) && !is_part_of_a_name(before, after) {
            self.remedy = Some(remedy);
        }
    }

    fn take(&mut self, cue: Cue, text: &str, at: Range<usize>, level: Option<Level>) {
        let (before, after) = (&text[..at.start], &text[at.end..]);
        self.take_remedy(cue, before, after);
        let adds_detail = matches!(cue, Cue::GivingUp | Cue::Retry | Cue::Attempt | Cue::Exit);
        if (self.says == Says::Failure && !adds_detail) || is_part_of_a_name(before, after) {
            return;
        }
        let only_informs = matches!(level, Some(Level::Info | Level::Notice));
        let is_verdict = || opens(before) || (closes(after) && word_count(before) <= MAX_SUBJECT_WORDS);
        let says = match cue {
            Cue::Failure if !is_negated(before, after) => Says::Failure,
            Cue::Trouble if !only_informs && !is_setting(after) && !is_negated(before, after) => Says::Failure,
            Cue::Trouble if after.starts_with(": ") && !is_setting(after) && !is_negated(before, after) => {
                Says::Failure
            }
            Cue::GivingUp => {
                self.attempt = Some(Attempt::Last);
                Says::Failure
            }
            Cue::Retry => return self.attempt = self.attempt.max(Some(Attempt::MoreToCome)),
            Cue::Attempt => return self.attempt = self.attempt.max(attempt(after)),
            Cue::Exit => match number(after).filter(|(code, rest)| *code < 256 && closes(rest)) {
                Some((0, _)) => Says::Passed,
                Some((code, _)) => {
                    self.exit_code = Some(code as i32);
                    Says::Failure
                }
                None => Says::Nothing,
            },
            Cue::Http => match number(after) {
                // In a server's own log, a 404 is the client's mistake.
                Some((400..=499, _)) if only_informs || after.starts_with('"') => Says::Nothing,
                Some((400..=431 | 500..=504 | 520..=529, rest)) if !counts_something(rest) => Says::Failure,
                _ => Says::Nothing,
            },
            Cue::Failure | Cue::Trouble | Cue::Harmless => Says::Nothing,

            Cue::AllWell | Cue::Success | Cue::Passed if level == Some(Level::Warn) => Says::Nothing,
            Cue::AllWell => Says::AllWell,
            Cue::Recovered => Says::Recovered,
            // "Check succeeded for disk 3" is about one item of many.
            Cue::Success if after.starts_with(" for ") && !text[at].contains(' ') && is_verdict() => Says::Passed,
            Cue::Success if closes(after) && word_count(before) <= MAX_SUBJECT_WORDS => Says::Success,
            Cue::Success if opens(before) => Says::Passed,
            Cue::Passed if is_verdict() => Says::Passed,
            Cue::Start if is_verdict() => Says::Start,
            Cue::End if is_verdict() => Says::End,
            Cue::Change if word_count(before) <= MAX_SUBJECT_WORDS && !after.starts_with('=') => Says::Change,
            Cue::Changed if word_count(before) <= MAX_SUBJECT_WORDS => Says::Changed,
            Cue::Ready if word_count(before) <= 3 && !after.starts_with('=') && (closes(after) || has_digit(after)) => {
                Says::Ready
            }
            _ => Says::Nothing,
        };
        if says > self.says && (says == Says::Failure || !has_none_before(before)) {
            self.says = says;
        }
    }
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn word_count(text: &str) -> usize {
    text.split(' ').filter(|word| word.contains(char::is_alphanumeric)).count()
}

/// `error.log`, `/var/crash/`, `--fail`, `on-failure`, `retry(`.
fn is_part_of_a_name(before: &str, after: &str) -> bool {
    let joined = |mark: Option<char>, next: Option<char>| {
        matches!(mark, Some('/' | '.' | '-' | '\\')) && next.is_some_and(|c| c.is_ascii_alphabetic())
    };
    let (mut left, mut right) = (before.chars().rev(), after.chars());
    before.ends_with("--")
        || after.starts_with("()")
        || joined(left.next(), left.next())
        || joined(right.next(), right.next())
}

fn opens(before: &str) -> bool {
    !before.contains(char::is_alphanumeric)
}

/// Korean, Chinese and Japanese put the verb last, so there the mark may be anywhere.
fn ends_a_clause(before: &str) -> bool {
    const MARKS: [char; 11] = [',', ';', '.', '(', '-', '—', '–', '→', '，', '、', '。'];
    let before = before.trim_end();
    before.ends_with(MARKS)
        || ["and", "so", "now"].iter().any(|word| strip_last_word(before, word).is_some())
        || (before.ends_with(is_cjk) && before.contains(MARKS))
}

/// Whether the statement ends here, but for details such as `in 3 s` or `(12 files)`.
fn closes(after: &str) -> bool {
    let next = after.trim_start_matches(' ');
    let is_ending = after.starts_with(is_cjk) && !after.trim_end().contains(' ');
    is_ending
        || !next.starts_with(char::is_alphabetic)
        || ["in ", "at ", "after ", "with ", "without ", "on ", "for "].iter().any(|word| next.starts_with(word))
        || next.split(' ').next().is_some_and(|word| word.contains('='))
}

/// `timeout=30`, `timeout: 30s`, `timeout set to`; but `error: 404 from the feed` and `errors=3` report something.
fn is_setting(after: &str) -> bool {
    let has_unit = |rest: &str| {
        ["s", "ms", "m", "sec", "seconds"].contains(&rest.trim_start().split([' ', ',', ')']).next().unwrap_or(""))
    };
    after.starts_with(" set to")
        || number(after).is_some_and(|(value, rest)| {
            if rest.is_empty() { value >= 10 && after.starts_with('=') } else { has_unit(rest) }
        })
}

/// `returned 404 rows`
fn counts_something(rest: &str) -> bool {
    let word = rest.trim_start().split([' ', ',', '.', ';']).next().unwrap_or("");
    word.ends_with('s') && word.starts_with(char::is_lowercase)
}

/// The number that follows, and what follows that.
fn number(after: &str) -> Option<(u32, &str)> {
    let start = after.trim_start_matches([' ', ':', '=', '#', '(', '[', '"']);
    let rest = start.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((start[..start.len() - rest.len()].parse().ok()?, rest))
}

fn attempt(after: &str) -> Option<Attempt> {
    let (this, rest) = number(after)?;
    let total = rest.trim_start().strip_prefix('/').or(rest.strip_prefix(" of")).and_then(number);
    Some(total.map_or(Attempt::Numbered, |(total, _)| if this < total { Attempt::MoreToCome } else { Attempt::Last }))
}

fn is_negated(before: &str, after: &str) -> bool {
    let next = after.trim_start_matches("(s)").trim_start_matches(['"', ' ']);
    has_none_before(before)
        || has_none_after(next, 3)
        || counts_none_before(before)
        || counts_none_after(after)
        || is_looked_for(before, after)
}

fn has_none_after(text: &str, fillers: u8) -> bool {
    let mut rests =
        FILLER.iter().filter_map(|word| text.strip_prefix(word).filter(|rest| !rest.starts_with(char::is_lowercase)));
    is_none(text.trim_start_matches([' ', ':', '=', '：']))
        || (fillers > 0 && rests.any(|rest| has_none_after(rest.trim_start_matches(' '), fillers - 1)))
}

/// `0 loaded units failed`, `0 of 12 failed`, `none of the jobs have failed`.
fn counts_none_before(before: &str) -> bool {
    let mut rest = before.trim_end_matches(' ');
    let (mut is_count, mut counted) = (false, 0);
    while let Some((start, word)) = rest.rsplit_once(' ').filter(|_| counted < 4) {
        if !word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            break;
        }
        let is_verb = counted == 0 && ["have", "were", "are"].contains(&word);
        is_count |= counted == 0 && (is_verb || counts_something(word) || word.parse::<u32>().is_ok());
        (rest, counted) = (start, counted + usize::from(!is_verb));
        let is_quantity = ["0", "no", "none", "zero"].iter().any(|none| strip_last_word(rest, none).is_some());
        if !is_count || is_quantity {
            return is_count && (counted <= 2 || word == "of") && has_none_before(rest);
        }
    }
    rest.rsplit(' ').next().and_then(|last| last.strip_prefix("0/")).is_some_and(|total| total.parse::<u32>().is_ok())
}

/// `failed login attempts: 0`, and `실패한 작업 없음`, where an ending makes the word describe the next one.
fn counts_none_after(after: &str) -> bool {
    if after.starts_with(is_cjk) {
        let Some(noun) = ATTRIBUTIVE.iter().find_map(|ending| after.strip_prefix(ending)) else { return false };
        let mut places = noun.char_indices().take(10).take_while(|(_, c)| is_cjk(*c) || " :：0".contains(*c));
        return places.any(|(at, _)| is_none(&noun[at..]));
    }
    let (nouns, value) = after.split_at(after.bytes().take_while(|b| b.is_ascii_lowercase() || *b == b' ').count());
    value.strip_prefix([':', '=']).is_some_and(|value| is_none(value.trim_start()))
        && nouns.split_whitespace().take(2).any(counts_something)
        && !nouns.split_whitespace().any(|word| ["to", "with", "after", "on"].contains(&word))
}

/// `checking for failed jobs`, `listing failed units`, `checking whether it is mounted`; but not `checking disk failed`.
fn is_looked_for(before: &str, after: &str) -> bool {
    let mut words = before.split(' ').skip_while(|word| !word.contains(char::is_alphabetic) || word.ends_with(':'));
    if !words.next().is_some_and(|verb| LOOKING.iter().any(|known| known.eq_ignore_ascii_case(verb))) {
        return false;
    }
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !FILLER.contains(word)).collect();
    !words.iter().any(|word| word.ends_with([':', ',', '.', ';', '-', '…']))
        && (words.iter().any(|word| ["if", "whether"].contains(word))
            || words.last().map_or(counts_something(after), |last| *last == "for"))
}

fn has_none_before(before: &str) -> bool {
    let before = before.trim_end_matches(' ');
    let unfilled = FILLER.iter().find_map(|word| strip_last_word(before, word));
    [Some(before), unfilled].into_iter().flatten().any(|before| {
        NONE_BEFORE.iter().any(|none| {
            strip_last_word(before, none)
                .is_some_and(|rest| *none != "0" || !NUMBERED.iter().any(|noun| strip_last_word(rest, noun).is_some()))
        })
    })
}

#[inline]
fn strip_last_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    // ASCII letters differ from their capitals in this bit alone, and most words already differ in their last.
    if text.bytes().next_back().filter(u8::is_ascii).map(|byte| byte | 0x20)
        != word.bytes().next_back().filter(u8::is_ascii).map(|byte| byte | 0x20)
    {
        return None;
    }
    let (rest, last) = text.split_at_checked(text.len().checked_sub(word.len())?)?;
    let same = last.eq_ignore_ascii_case(word) || (!word.is_ascii() && !last.is_ascii() && last.to_lowercase() == word);
    let alone = || word.starts_with(is_cjk) || !rest.ends_with(|c| is_word_char(c) || ".-/#:=".contains(c));
    (same && alone()).then(|| rest.trim_end_matches(' '))
}

/// Whether the text starts with a value that means "none". `failed: no route` and `error: 0 bytes read` do not.
fn is_none(text: &str) -> bool {
    NONE_AFTER.iter().any(|none| {
        let Some((_, rest)) = text.split_at_checked(none.len()).filter(|(value, _)| value.eq_ignore_ascii_case(none))
        else {
            return false;
        };
        let next = rest.trim_start_matches([' ', '.']);
        let is_next_field =
            rest.starts_with(' ') && next.split(' ').next().is_some_and(|word| word.contains([':', '=']));
        none.ends_with(is_cjk) && (*none != "无" || next.is_empty())
            || next.is_empty()
            || next.starts_with([',', ';', ')', '}', '|', '，', '、'])
            || (*none != "-" && (is_next_field || next.starts_with(['(', '/'])))
    })
}
