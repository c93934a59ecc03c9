//! Failures that need no failure word, because a program printed them.

use std::ops::Range;

use shared::words::is_cjk;

use super::cue::{Cue, Cues, Hit};

const HTTP_FAILURES: [&str; 15] =
    ["400", "401", "402", "403", "404", "408", "409", "413", "422", "429", "500", "502", "503", "504", "529"];

/// `ENOSPC`, `TypeError`, `ERR_TOO_MANY_REDIRECTS`, a bare 429, an exit code other than 0.
pub fn errors(line: &Cues<'_>) -> Vec<Hit> {
    let text = line.text;
    let follows = |cue, at: usize| {
        let last = line.hits.iter().rfind(|hit| hit.span.end <= at);
        last.is_some_and(|hit| hit.is(cue) && text[hit.span.end..at].chars().all(|c| " :=(`".contains(c)))
    };
    let (mut found, mut at) = (Vec::new(), 0);
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        let token = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let span = at..at + token.len();
        at += piece.len();
        let is_failure = match token.as_bytes() {
            [b'1'..=b'9', ..] if HTTP_FAILURES.contains(&token) => {
                (follows(Cue::Status, span.start) && !is_quantity(&text[span.end..]))
                    || (is_bare_status(text, &span) && !follows(Cue::Numbered, span.start))
            }
            [b'1'..=b'9', ..] => token.len() <= 3 && follows(Cue::Exit, span.start),
            [b'A'..=b'Z', ..] => is_error_name(token),
            _ => false,
        };
        found.extend(is_failure.then(|| Hit::new(span, Cue::Trouble)));
    }
    found
}

fn is_error_name(token: &str) -> bool {
    const STARTS: [&str; 13] = [
        "ERR_",
        "ENOSPC",
        "ENOENT",
        "ENOMEM",
        "ENOT",
        "ECONN",
        "EACCES",
        "EPERM",
        "EPIPE",
        "EADDR",
        "ETIMEDOUT",
        "EMFILE",
        "EROFS",
    ];
    STARTS.iter().any(|start| token.starts_with(start))
        || ["SIGKILL", "SIGSEGV", "EBUSY", "EAI_AGAIN", "EHOSTUNREACH"].contains(&token)
        || ["Error", "Exception"].iter().any(|end| token.len() > end.len() && token.ends_with(end))
}

/// Whether a unit or a counted noun follows a number: `404 MB`, `429 photos`, `403개`.
fn is_quantity(after: &str) -> bool {
    let next = after.trim_start();
    let word = next.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let links =
        ["", "on", "from", "for", "again", "when", "while", "at", "and", "after", "twice", "all", "in", "на", "при"];
    next.starts_with(['%', '+', '/', '개', '건', '명', '원', '个', '条', '件', '元', '円', '字', '次'])
        || (after.starts_with(['.', ',', '-']) && after[1..].starts_with(|c: char| c.is_ascii_digit()))
        || !(links.contains(&word)
            || word.starts_with(is_cjk)
            || (word.len() > 2 && word.starts_with(char::is_uppercase)))
}

fn is_bare_status(text: &str, span: &Range<usize>) -> bool {
    let before = &text[..span.start];
    let stands_alone = before.ends_with([' ', '(', '（']) || before.ends_with(is_cjk);
    let is_value = before.trim_end().ends_with([':', '：', '=', '|'])
        || before.trim_end_matches([' ', '→']).ends_with(|c: char| c.is_ascii_digit())
        || before.ends_with(" to ");
    stands_alone && !is_value && !text[span.clone()].ends_with("00") && !is_quantity(&text[span.end..])
}
