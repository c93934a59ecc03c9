//! Finds the line of a program's output that says why it failed. The wordings are in `words/<language>/cause.txt`.

use std::borrow::Cow;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use crate::words::{Phrases, Words};

static LANGUAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
static WORDS: Words = Words::new(&LANGUAGES, "cause");

/// Every wording that can give a line a rank, so that one scan finds the few lines worth a closer look.
static SUSPECT: LazyLock<Phrases> = LazyLock::new(|| {
    Phrases::new(["reason", "label", "failure", "wrap-up"].into_iter().flat_map(|section| WORDS.entries(section)))
});
static REASON: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("reason"));
static LABEL: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("label"));
static WRAP_UP: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("wrap-up"));
static ASIDE: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("aside"));
static HEALTHY: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("healthy"));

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
    lines(output).filter_map(|line| Some((rank(line)?, line))).max_by_key(|(rank, _)| *rank).map(|(_, line)| line)
}

/// Whether the line has the form of a program's own error message (`fatal: …`, `curl: … refused`, `KeyError: …`), and
/// does not merely hold an error word. That is the evidence needed where no exit code says that something failed.
pub fn is_error_message(line: &str) -> bool {
    let line = line.trim();
    let Some(rank) = rank(line) else { return false };
    let opening = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    // `main.go:12: return err` is a search hit, so a speaker's name has no colon of its own.
    let after_speaker = line.split_once(": ").filter(|(name, _)| !name.contains([' ', ':', '"', '\'', '(']));
    LABEL.strip_prefix(opening).is_some()
        || names_exception(opening)
        || after_speaker.is_some_and(|(_, rest)| rank >= Rank::LabelOrReason || rest.starts_with("***"))
}

/// Whether the line says that something failed, and is no warning, stack frame or count of zero.
pub fn tells_of_failure(line: &str) -> bool {
    rank(line.trim()).is_some()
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
fn lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().flat_map(|line| line.split('\r')).map(str::trim)
}

fn rank(line: &str) -> Option<Rank> {
    if !SUSPECT.is_in(line) || is_aside(line) {
        return None;
    }
    let healthy = HEALTHY.find_all(line);
    let is_denied = |at: usize| {
        let next = healthy.partition_point(|range| range.end <= at);
        healthy.get(next).is_some_and(|range| range.contains(&at))
    };
    if !healthy.is_empty() && SUSPECT.find_all(line).iter().all(|hit| is_denied(hit.start)) {
        return None;
    }
    // A heading such as `Caused by:` or `npm ERR!` only announces the cause.
    let has_label = LABEL.find_all(line).first().map(|label| line[label.end..].contains(char::is_alphanumeric));
    Some(match (names_exception(line), has_label, REASON.is_in(line)) {
        (true, _, true) => Rank::ExceptionWithReason,
        (_, Some(true), true) => Rank::Explained,
        (_, _, true) => Rank::LabelOrReason,
        (_, Some(false), _) => Rank::WrapUp,
        _ if WRAP_UP.is_in(line) => Rank::WrapUp,
        (true, ..) => Rank::Explained,
        (_, Some(true), _) => Rank::LabelOrReason,
        _ => Rank::Failure,
    })
}

/// A warning, a stack frame, a passing test, or source code that a compiler quotes (`12 | bail!("failed")`).
fn is_aside(line: &str) -> bool {
    let is_quoted_source = line.trim_start_matches(|c: char| c.is_ascii_digit() || " >".contains(c)).starts_with('|');
    is_quoted_source || line.ends_with("... ok") || ASIDE.strip_prefix(line.trim_start_matches(['[', '('])).is_some()
}

/// `KeyError: 'id'`, `java.io.IOException: closed`, also after pytest's `E`.
fn names_exception(line: &str) -> bool {
    let name = line.trim_start_matches("E ").trim_start().split_once(": ").map_or("", |(name, _)| name);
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
