//! Finds the line of a program's output that says why it failed. The wordings are in `words/<language>/cause.txt`.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use crate::words::{Phrases, Words};

static LANGUAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
static WORDS: Words = Words::new(&LANGUAGES, "cause");

/// A section of the word lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wording {
    Reason,
    Label,
    Failure,
    WrapUp,
    Aside,
    Healthy,
}

const SECTIONS: [(&str, Wording); 6] = [
    ("reason", Wording::Reason),
    ("label", Wording::Label),
    ("failure", Wording::Failure),
    ("wrap-up", Wording::WrapUp),
    ("aside", Wording::Aside),
    ("healthy", Wording::Healthy),
];
/// The wordings that can give a line a rank.
const SUSPECT: [Wording; 4] = [Wording::Reason, Wording::Label, Wording::Failure, Wording::WrapUp];

/// All sections in one automaton, since building one takes longer than a night's searching with it.
static PHRASES: LazyLock<(Phrases, Vec<Wording>)> = LazyLock::new(|| {
    let entries = |(section, wording)| WORDS.entries(section).map(move |phrase| (phrase, wording));
    let (phrases, wordings): (Vec<_>, _) = SECTIONS.into_iter().flat_map(entries).unzip();
    (Phrases::new(phrases), wordings)
});

/// The wordings in a line: the earliest first, and of those the longest.
struct Found(Vec<(Wording, Range<usize>)>);

impl Found {
    fn of(line: &str) -> Self {
        let (phrases, wordings) = &*PHRASES;
        let mut hits: Vec<_> = phrases.matches(line).map(|(index, range)| (wordings[index], range)).collect();
        hits.sort_unstable_by_key(|(_, range)| (range.start, Reverse(range.end)));
        Self(hits)
    }

    /// Where these wordings are, without overlaps.
    fn places(&self, wanted: &[Wording]) -> impl Iterator<Item = &Range<usize>> {
        let mut end = 0;
        let all = self.0.iter().filter(|(wording, _)| wanted.contains(wording)).map(|(_, range)| range);
        all.filter(move |range| {
            let is_clear = range.start >= end;
            if is_clear {
                end = range.end;
            }
            is_clear
        })
    }

    fn has(&self, wanted: Wording) -> bool {
        self.0.iter().any(|(wording, _)| *wording == wanted)
    }

    fn starts_at(&self, wanted: Wording, start: usize) -> bool {
        self.0.iter().any(|(wording, range)| *wording == wanted && range.start == start)
    }
}

/// How well a line explains a failure, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// `make: *** [all] Error 2`
    WrapUp,
    /// `could not sync`
    Failure,
    /// `fatal: bad object`, or `connection refused`
    LabelOrReason,
    /// `fatal: disk quota exceeded`, or `KeyError: 'id'`
    Explained,
    /// `OSError: No space left on device`
    ExceptionWithReason,
}

/// The line that states the cause, wherever it is in the output, or `None` if no line reads like one.
///
/// Of equally good lines it is the last, since a program outlives the errors before it. Colour codes hide words, so
/// pass [`without_colour`] output.
pub fn line(output: &str) -> Option<&str> {
    let mut best: Option<(Rank, &str)> = None;
    for line in lines(output).rev() {
        let to_beat = best.map(|(rank, _)| rank);
        // Only an exception outranks an explained error, which spares most of a long output the search.
        if to_beat < Some(Rank::Explained) || names_exception(line) {
            best = rank(line, &Found::of(line)).filter(|rank| Some(*rank) > to_beat).map(|rank| (rank, line)).or(best);
        }
    }
    best.map(|(_, line)| line)
}

/// Whether the line has the form of a program's own error message (`fatal: …`, `curl: … refused`, `KeyError: …`), and
/// does not merely hold an error word. That is the evidence needed where no exit code says that something failed.
pub fn is_error_message(line: &str) -> bool {
    let line = line.trim();
    let found = Found::of(line);
    let Some(rank) = rank(line, &found) else { return false };
    let opening = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    // `main.go:12: return err` is a search hit, so a speaker's name has no colon of its own.
    let after_speaker = line.split_once(": ").filter(|(name, _)| !name.contains([' ', ':', '"', '\'', '(']));
    found.starts_at(Wording::Label, line.len() - opening.len())
        || names_exception(opening)
        || after_speaker.is_some_and(|(_, rest)| rank >= Rank::LabelOrReason || rest.starts_with("***"))
}

/// Whether the line says that something failed, and is no warning, stack frame or count of zero.
pub fn tells_of_failure(line: &str) -> bool {
    let line = line.trim();
    rank(line, &Found::of(line)).is_some()
}

/// The text without the escape sequences that colour it at a terminal.
pub fn without_colour(text: &str) -> Cow<'_, str> {
    let Some((before, rest)) = text.split_once('\u{1b}') else { return Cow::Borrowed(text) };
    let after_sequences = rest.split('\u{1b}').map(|piece| match piece.strip_prefix('[') {
        Some(sequence) => sequence.split_once(|c| matches!(c, '@'..='~')).map_or("", |(_, after)| after),
        None => piece,
    });
    Cow::Owned(std::iter::once(before).chain(after_sequences).collect())
}

/// A progress bar redraws its line after a bare carriage return.
fn lines(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    output.lines().flat_map(|line| line.split('\r')).map(str::trim)
}

fn rank(line: &str, found: &Found) -> Option<Rank> {
    let mut healthy = found.places(&[Wording::Healthy]).peekable();
    let is_denied = |hit: &Range<usize>| {
        while healthy.next_if(|range| range.end <= hit.start).is_some() {}
        healthy.peek().is_some_and(|range| range.contains(&hit.start))
    };
    if found.places(&SUSPECT).all(is_denied) || is_aside(line, found) {
        return None;
    }
    // A heading such as `Caused by:` or `npm ERR!` only announces the cause.
    let has_label =
        found.places(&[Wording::Label]).next().map(|label| line[label.end..].contains(char::is_alphanumeric));
    Some(match (names_exception(line), has_label, found.has(Wording::Reason)) {
        (true, _, true) => Rank::ExceptionWithReason,
        (_, Some(true), true) => Rank::Explained,
        (_, _, true) => Rank::LabelOrReason,
        (_, Some(false), _) => Rank::WrapUp,
        _ if found.has(Wording::WrapUp) => Rank::WrapUp,
        (true, ..) => Rank::Explained,
        (_, Some(true), _) => Rank::LabelOrReason,
        _ => Rank::Failure,
    })
}

/// A warning, a stack frame, a passing test, or source code that a compiler quotes (`12 | bail!("failed")`).
fn is_aside(line: &str, found: &Found) -> bool {
    let is_quoted_source = line.trim_start_matches(|c: char| c.is_ascii_digit() || " >".contains(c)).starts_with('|');
    let start = line.len() - line.trim_start_matches(['[', '(']).len();
    is_quoted_source || line.ends_with("... ok") || found.starts_at(Wording::Aside, start)
}

/// Whether the line starts as `KeyError: 'id'` or `java.io.IOException: closed` do, also after pytest's `E`.
pub fn names_exception(line: &str) -> bool {
    let name = line
        .trim_start_matches("E ")
        .trim_start()
        .split_once(':')
        .filter(|(_, rest)| rest.starts_with(' '))
        .map_or("", |(name, _)| name);
    let kind = name.strip_suffix("Error").or_else(|| name.strip_suffix("Exception"));
    kind.is_some_and(|kind| !kind.is_empty() && kind.chars().all(|c| c.is_ascii_alphanumeric() || "._$".contains(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_wins_over_what_surrounds_it() {
        for (before, cause, after) in [
            ("1\n2", "fatal: disk quota exceeded", "(Command exited with code 2)"),
            ("Traceback (most recent call last):\n  File \"a.py\"\n    raise KeyError(x)", "KeyError: 'id'", ""),
            ("warning: cannot find cache", "error[E0308]: mismatched types", "error: could not compile `a`"),
            ("", "Error: connect ECONNREFUSED 127.0.0.1:5432", "    at fail (net.js:1)\nnpm ERR! A complete log is"),
            ("", "cp: cannot stat 'a': No such file or directory", "make: *** [all] Error 1"),
            ("Error: sync failed\nCaused by:", "Permission denied (os error 13)", "cleanup: 0 errors"),
            ("시작", "백업 실패", "끝"),
        ] {
            assert_eq!(line(&format!("{before}\n{cause}\n{after}")), Some(cause));
        }
    }

    #[test]
    fn healthy_output_has_no_cause() {
        assert_eq!(line("42 passed, 0 failed\ntest reports_error ... ok\n오류 없음\nWARNING: cannot lock"), None);
    }

    #[test]
    fn an_error_word_is_not_an_error_message() {
        assert!(is_error_message("curl: (7) Failed to connect to localhost port 8080: Connection refused"));
        assert!(is_error_message(&without_colour("\u{1b}[1;31merror\u{1b}[0m: no such table")));
        for text in ["return errors.New(\"timeout\")", "a.go:3: // connection refused", "fix: handle failed uploads"] {
            assert!(!is_error_message(text), "{text}");
        }
    }
}
