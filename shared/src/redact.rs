//! Takes secrets out of text. Their shapes are data, in `words/secrets.txt`.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Captures, Regex, RegexBuilder};

use crate::text::{clip, lossy};

/// What stands in a secret's place.
pub const MARK: &str = "[redacted]";

/// No shape matches fewer bytes than `://:x@`.
const SHORTEST: usize = 6;

struct Shape {
    source: &'static str,
    /// Built only when one of the shape's literals is seen, which on most nights is never.
    regex: OnceLock<Regex>,
}

struct Shapes {
    shapes: Vec<Shape>,
    literals: AhoCorasick,
    shape_of_literal: Vec<usize>,
}

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| {
    let (mut shapes, mut literals, mut shape_of_literal) = (Vec::new(), Vec::new(), Vec::new());
    let rows = include_str!("../words/secrets.txt").lines().filter(|line| !line.starts_with('#'));
    for (triggers, source) in rows.filter_map(|line| line.split_once(" => ")) {
        for literal in triggers.split(" | ") {
            literals.push(literal);
            shape_of_literal.push(shapes.len());
        }
        shapes.push(Shape { source, regex: OnceLock::new() });
    }
    let literals = AhoCorasick::builder().ascii_case_insensitive(true).build(literals).expect("the list is small");
    Shapes { shapes, literals, shape_of_literal }
});

impl Shape {
    fn regex(&self) -> &Regex {
        self.regex
            .get_or_init(|| RegexBuilder::new(self.source).unicode(false).build().expect("a test builds every shape"))
    }

    fn redact(&self, text: &str) -> Option<String> {
        let replace = |found: &Captures<'_>| {
            let whole = found.get_match();
            let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
            let around = |range| &text.as_bytes()[range];
            if is_placeholder(&lossy(secret.as_bytes())) {
                return whole.as_bytes().to_vec();
            }
            [around(whole.start()..secret.start()), MARK.as_bytes(), around(secret.end()..whole.end())].concat()
        };
        match self.regex().replace_all(text.as_bytes(), replace) {
            Cow::Owned(bytes) if bytes != text.as_bytes() => Some(lossy(&bytes).into_owned()),
            _ => None,
        }
    }
}

/// A variable, a blank to fill in, a mask, or a word that says what is wrong with the secret.
fn is_placeholder(value: &str) -> bool {
    const STATES: &str = "expired invalid missing required incorrect none null true false empty unset undefined revoked \
                          not no yes wrong failed error unauthorized denied rejected changed";
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    let word = value.trim_end_matches(['.', ':', ')']);
    is_variable
        || ["<", "{{", "[redacted", "***", "..."].iter().any(|start| value.starts_with(start))
        || STATES.split(' ').any(|state| state.eq_ignore_ascii_case(word))
}

/// The text with each secret replaced by [`MARK`]. It is borrowed if it held none.
pub fn secrets(text: &str) -> Cow<'_, str> {
    let Shapes { shapes, literals, shape_of_literal } = &*SHAPES;
    if text.len() < SHORTEST || !literals.is_match(text) {
        return Cow::Borrowed(text);
    }
    let mut suspects: Vec<usize> =
        literals.find_overlapping_iter(text).map(|hit| shape_of_literal[hit.pattern().as_usize()]).collect();
    suspects.sort_unstable();
    suspects.dedup();
    suspects.into_iter().fold(Cow::Borrowed(text), |text, shape| shapes[shape].redact(&text).map_or(text, Cow::Owned))
}

/// Redacts and then clips. The other order could leave the start of a secret that no longer has its shape.
pub fn excerpt(text: &str, limit: usize) -> String {
    clip(&secrets(text), limit).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_builds() {
        assert!(SHAPES.shapes.iter().all(|shape| !shape.regex().is_match(b"")));
    }

    #[test]
    fn secrets_go_and_their_surroundings_stay() {
        let body = "Zq7".repeat(14);
        for (before, prefix, after) in [
            ("use ", "sk-ant-api03-", " instead"),
            ("키는", "ghp_", "입니다"),
            ("GET https://api.telegram.org/bot", "1234567890:AA", "/sendMessage"),
            ("Authorization: Bearer ", "", " refused"),
            ("psql postgres://app:", "", "@db/x"),
            ("DB_PASSWORD=", "", " make"),
            (r#"{"apiKey": ""#, "", r#""}"#),
            ("curl x?access_token=", "", "&page=2"),
            ("tool --token ", "", " run"),
            ("curl -u admin:", "", " x"),
            ("the API key is ", "", ", keep it"),
            ("비밀번호: ", "", " 로 접속"),
        ] {
            assert_eq!(secrets(&format!("{before}{prefix}{body}{after}")), format!("{before}{MARK}{after}"));
        }
    }

    #[test]
    fn lookalikes_stay() {
        for text in [
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
            "Failed password for root from 10.0.0.1 port 22",
            "token: expired",
            "max_tokens=4096 tokens: 123456789",
            "export API_KEY=$OPENAI_KEY",
            "task-due-and-a-long-hyphenated-name-goes-here",
            "Pattern-Key: outing.closed_day",
            "cat /etc/passwd: No such file; PWD=/home/user",
            "Unexpected token: identifier",
        ] {
            assert_eq!(secrets(text), text);
        }
    }
}
