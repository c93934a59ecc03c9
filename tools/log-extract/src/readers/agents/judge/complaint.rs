//! Whether a program that exited with 0 ended on an error message of its own, or on a tally of failed checks.
//!
//! No exit code backs this up, so the line must have the form of an error and not only its words, and nothing but the
//! rest of that error may follow it.

use std::sync::LazyLock;

use foldhash::HashSet;
use shared::cause;
use shared::words::{Phrases, is_cjk};

use super::CALLS;

/// How many lines may follow the error: a stack trace, advice, a parting word.
const MAX_LINES_AFTER: usize = 30;
/// Some test runners print their tally first, and the details after it.
const TALLY_LINES: usize = 60;
const MAX_LINE_BYTES: usize = 1000;

static SPEAKERS: LazyLock<HashSet<&str>> = LazyLock::new(|| CALLS.entries("output.speaker").collect());
static LABELS: LazyLock<Vec<&str>> = LazyLock::new(|| CALLS.entries("output.label").collect());
static PARTING: LazyLock<Vec<&str>> = LazyLock::new(|| CALLS.entries("output.parting").collect());
static VERDICTS: LazyLock<Vec<&str>> = LazyLock::new(|| CALLS.entries("output.verdict").collect());
static TALLY: LazyLock<HashSet<&str>> = LazyLock::new(|| CALLS.entries("output.tally").collect());
static WENT_ON: LazyLock<Phrases> = LazyLock::new(|| CALLS.phrases("output.went-on"));

/// The line that states the error on which the output ends.
pub fn closing_error(output: &str) -> Option<&str> {
    let mut lines = output.lines().rev().filter(|line| !line.trim().is_empty()).peekable();
    for _ in 0..=MAX_LINES_AFTER {
        let line = lines.next().filter(|line| line.len() <= MAX_LINE_BYTES)?.trim_end();
        let message = without_stamp(line);
        if is_labelled(message) || (is_spoken(message) && !lines.peek().is_some_and(|above| is_row(above))) {
            // `Error: upload failed` may only sum up the line above it.
            let above = lines.map(without_stamp).take(MAX_LINES_AFTER);
            let errors = above.take_while(|line| is_labelled(line) || is_spoken(line));
            let is_reason = |line: &&str| is_spoken(line) || cause::names_exception(line);
            let cause = std::iter::once(message).chain(errors).find(is_reason).unwrap_or(message);
            return (!WENT_ON.is_in(message)).then_some(cause);
        }
        if !is_aftermath(message) {
            return None;
        }
    }
    None
}

/// Whether the output of a test, a build or a linter has its verdict that something failed.
pub fn has_failing_tally(output: &str) -> bool {
    let mut lines = output.lines().rev().take(TALLY_LINES).filter(|line| line.len() <= MAX_LINE_BYTES);
    lines.any(|line| is_verdict(line.trim()) || (counts_failures(line) && cause::tells_of_failure(line)))
}

fn is_verdict(line: &str) -> bool {
    let is_whole = |rest: &str| !rest.starts_with(char::is_alphanumeric) && !rest.contains("# TODO");
    VERDICTS.iter().any(|verdict| line.strip_prefix(verdict).is_some_and(is_whole))
}

/// `2 failed, 1 passed` or `Failures: 2`, in a line that holds nothing but counts, since a test's name or log may
/// hold any words.
fn counts_failures(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_bad =
        |word: &str| matches!(word, "fail" | "failed" | "failing" | "failure" | "failures" | "error" | "errors");
    let count_of = |(index, word): (usize, &&str)| {
        let is_label =
            [':', '='].iter().any(|mark| line.contains(&format!("{word}{mark}"))) || words.len() == 2 && index == 0;
        words.get(if is_label { index + 1 } else { index.checked_sub(1)? })?.parse::<u32>().ok()
    };
    words.iter().all(|word| is_number(word) || is_bad(word) || TALLY.contains(word))
        && words.iter().enumerate().filter(|(_, word)| is_bad(word)).filter_map(count_of).any(|count| count > 0)
}

/// The line without the time that a script's logger put before it.
fn without_stamp(line: &str) -> &str {
    let message = line.trim_start_matches(|c: char| c.is_ascii_digit() || "[]-/:.,+TZ ".contains(c));
    let stamp = &line[..line.len() - message.len()];
    match stamp.rfind(' ') {
        Some(end) if stamp[..end].matches(':').count() >= 2 => &line[end + 1..],
        _ => line,
    }
}

/// `ERROR: no feed`, `[FATAL] no feed` or `KeyError: 'id'`, but not a figure such as `Error: 0.03 ms`.
fn is_labelled(line: &str) -> bool {
    let line = line.strip_prefix(['❌', '✗', '✖']).map_or(line, str::trim_start);
    // The labels without a colon are a logger's levels, which are in capitals.
    let after = |label: &&str| {
        let (start, rest) = line.split_at_checked(label.len())?;
        let is_label = if label.ends_with([':', ']']) { start.eq_ignore_ascii_case(label) } else { start == *label };
        (is_label && (label.ends_with([':', '：', ']']) || rest.starts_with(' '))).then_some(rest)
    };
    let is_wordy = |rest: &str| {
        let words = rest.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).count();
        let is_figure =
            rest.trim_start().starts_with(|c: char| c.is_ascii_digit()) || words < 2 && !rest.contains(is_cjk);
        !is_figure || cause::tells_of_failure(rest)
    };
    match LABELS.iter().find_map(after) {
        Some(rest) => is_wordy(rest) && cause::tells_of_failure(line),
        None => {
            let says = |(_, rest): (&str, &str)| rest.contains(|c: char| c.is_alphabetic() && c != 'e');
            !line.starts_with(char::is_whitespace)
                && cause::names_exception(line)
                && line.split_once(':').is_some_and(says)
        }
    }
}

/// `curl: (7) …` or `/mnt/x: not mounted`, but not `redis: not running`, which is a report on something else.
fn is_spoken(line: &str) -> bool {
    let Some((name, rest)) = line.split_once(':') else { return false };
    let is_path = name.starts_with(['/', '~']) || name.starts_with("./") || name.ends_with(".sh");
    let is_numbered = name == "curl" && rest.starts_with(" (");
    is_numbered || ((is_path || SPEAKERS.contains(name)) && cause::is_error_message(line))
}

/// `/mnt/a: mounted`, which makes a list of states of the `/mnt/b: not mounted` below it.
fn is_row(line: &str) -> bool {
    let name = line.split_once(": ").map(|(name, _)| name);
    name.is_some_and(|name| !name.contains(' ') && !name.eq_ignore_ascii_case("warning"))
        && !cause::tells_of_failure(line)
}

/// A stack frame, the fields that Node prints after one, or a word on giving up.
fn is_aftermath(line: &str) -> bool {
    let text = line.trim_start();
    let is_detail = text.len() < line.len()
        && (text.starts_with("at ")
            || text.split_once(": ").is_some_and(|(key, _)| {
                matches!(key, "errno" | "code" | "syscall" | "path" | "address" | "port" | "hostname")
            }));
    let starts_with = |start: &&str| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    is_detail || line == "}" || (PARTING.iter().any(starts_with) && !WENT_ON.is_in(text))
}
