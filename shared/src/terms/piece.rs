//! Text as pieces: stemmed words where a script has spaces, and single characters where it has none.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::{Class, Term};

/// Longer tokens are data, not words.
const MAX_TOKEN_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// Any script that sets its words apart, with digits and the marks that join an identifier.
    Spaced,
    Han,
    Hangul,
    Hiragana,
    Katakana,
    Gap,
}

impl Script {
    pub fn of(c: char) -> Self {
        match c {
            '_' | '-' | '.' | '/' | '\'' | '’' => Self::Spaced,
            '\u{3041}'..='\u{309f}' => Self::Hiragana,
            '\u{30a1}'..='\u{30fa}' | 'ー' => Self::Katakana,
            '\u{3400}'..='\u{9fff}' | '々' => Self::Han,
            '\u{ac00}'..='\u{d7a3}' => Self::Hangul,
            _ if c.is_alphanumeric() => Self::Spaced,
            _ => Self::Gap,
        }
    }
}

pub struct Piece {
    pub text: String,
    pub script: Script,
    /// Whether it goes on from the piece before, in the same script and with no gap.
    pub joined: bool,
    /// The identifier that starts here.
    pub name: Option<Term>,
    pub in_name: bool,
}

pub fn pieces(text: &str) -> Vec<Piece> {
    // Full-width letters, half-width kana and the split Hangul of macOS all fold into their usual forms.
    let chars: Vec<char> = if text.is_ascii() { text.chars().collect() } else { text.nfkc().collect() };
    let mut pieces = Vec::new();
    for run in chars.chunk_by(|a, b| Script::of(*a) == Script::of(*b)) {
        match Script::of(run[0]) {
            Script::Gap => {}
            Script::Spaced => push_token(&String::from_iter(run), &mut pieces),
            script => pieces.extend(run.iter().enumerate().map(|(place, c)| Piece {
                text: c.to_string(),
                script,
                joined: place > 0,
                name: None,
                in_name: false,
            })),
        }
    }
    pieces
}

fn push_token(token: &str, pieces: &mut Vec<Piece>) {
    let token = token.replace('’', "'");
    let token = token.trim_matches(|c: char| !c.is_alphanumeric());
    let token = token.strip_suffix("'s").unwrap_or(token).replace('\'', "");
    if token.len() > MAX_TOKEN_BYTES {
        return;
    }
    // A path is known by its end: the folders above are shared by everything else in the workspace.
    let skipped = token.split('/').count().saturating_sub(2);
    for segment in token.split('/').skip(skipped) {
        let parts: Vec<&str> = segment.split(['_', '-', '.']).flat_map(humps).collect();
        let is_numeric = parts.iter().all(|part| is_quantity(part));
        if is_numeric && parts.len() > 1 {
            continue;
        }
        let mut name = (!is_numeric).then(|| name(segment, &parts)).flatten();
        let in_name = name.is_some();
        for part in parts {
            pieces.push(Piece { text: stem(part), script: Script::Spaced, joined: false, name: name.take(), in_name });
        }
    }
}

/// The parts of a camel-case word.
fn humps(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let hump = rest.as_bytes().windows(3).position(|three| {
            three[0].is_ascii_lowercase() && three[1].is_ascii_uppercase() && three[2].is_ascii_lowercase()
        });
        let part;
        (part, rest) = rest.split_at(hump.map_or(rest.len(), |place| place + 1));
        (!part.is_empty()).then_some(part)
    })
}

/// A number, with or without a unit, a version or a hash: what differs between two tellings of one mistake.
pub fn is_quantity(part: &str) -> bool {
    let digits = part.bytes().filter(u8::is_ascii_digit).count();
    part.trim_start_matches(['v', 'V', 'x']).starts_with(|c: char| c.is_ascii_digit())
        || (digits > 0 && part.len() >= 7 && (digits > 3 || part.bytes().all(|byte| byte.is_ascii_hexdigit())))
}

fn name(segment: &str, parts: &[&str]) -> Option<Term> {
    let is_error = segment.starts_with("ERR_") || matches!(parts, [_, .., "Error" | "Exception"]);
    let words: Vec<_> = parts.iter().filter(|part| !is_quantity(part)).map(|part| part.to_lowercase()).collect();
    // Without its joints, so that `web_fetch`, `web-fetch` and `WebFetch` are one name.
    (words.len() > 1).then(|| Term { text: words.concat(), class: if is_error { Class::Cause } else { Class::Name } })
}

fn stem(word: &str) -> String {
    let word = word.to_lowercase();
    let language = if word.starts_with(|c| matches!(c, 'а'..='ё')) { Algorithm::Russian } else { Algorithm::English };
    Stemmer::create(language).stem(&word).into_owned()
}
