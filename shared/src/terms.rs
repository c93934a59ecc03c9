//! Splits prose into the terms by which notes are compared.
//!
//! Text becomes pieces: stemmed words where a script has spaces, single characters where it has none. The lexicon
//! (`words/<language>/terms.txt`) then claims the longest runs of pieces that it knows, so that "timed out", 超时 and
//! 타임아웃 are one term. What is left is a word, a Korean word less its ending, or overlapping pairs of Han characters.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use include_dir::{Dir, include_dir};
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::id;
use crate::words::Words;

static LANGUAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
const WORDS: Words = Words::new(&LANGUAGES, "terms");
static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::new);

/// Longer tokens are data, not words.
const MAX_TOKEN_BYTES: usize = 200;

/// How much a term can say about which mistake a note describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// An everyday word.
    Common,
    /// Two neighbouring Han characters, which may or may not be a word.
    Pair,
    /// A word inside a name, which says less than it would alone, since the name is counted too.
    Part,
    /// Any other word.
    Word,
    /// An identifier, file name or job name, whole. Its parts are terms too.
    Name,
    /// What went wrong, in a word that is looser than a cause: "stuck", "stale", "garbled".
    Fault,
    /// A reason for failing: a status code, an errno or exception name, or a phrase that means one.
    Cause,
}

/// One term of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its normal form.
    pub text: String,
    /// Its class.
    pub class: Class,
}

/// The meaningful terms of a text, in lower case and in order, with repeats.
pub fn of(text: &str) -> Vec<String> {
    classified(text).into_iter().map(|term| term.text).collect()
}

/// The same terms, each with its class.
pub fn classified(text: &str) -> Vec<Term> {
    let pieces = pieces(text);
    let mut terms = Vec::new();
    let mut rest = &pieces[..];
    while let Some(first) = rest.first() {
        terms.extend(first.name.clone());
        let (length, term) = match LEXICON.longest(rest) {
            Some((length, meaning)) => {
                terms.extend(rest[1..length].iter().filter_map(|piece| piece.name.clone()));
                (length, meaning.map(|(text, class)| Term { text: text.to_owned(), class }))
            }
            None => unlisted(rest, pieces.len() - rest.len(), &pieces),
        };
        terms.extend(term.map(|term| match term.class {
            Class::Word if first.in_name => Term { class: Class::Part, ..term },
            _ => term,
        }));
        rest = &rest[length..];
    }
    terms
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Script {
    /// Any script that sets its words apart, with digits and the marks that join an identifier.
    Spaced,
    Han,
    Hangul,
    Hiragana,
    Katakana,
    Gap,
}

impl Script {
    fn of(c: char) -> Self {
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

struct Piece {
    text: String,
    script: Script,
    /// Whether it goes on from the piece before, in the same script and with no gap.
    joined: bool,
    /// The identifier that starts here.
    name: Option<Term>,
    in_name: bool,
}

fn pieces(text: &str) -> Vec<Piece> {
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
fn is_quantity(part: &str) -> bool {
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

/// The term at the start of `rest`, which the lexicon does not know, and how many pieces it takes.
fn unlisted(rest: &[Piece], place: usize, all: &[Piece]) -> (usize, Option<Term>) {
    let term = |text: &str, class| Some(Term { text: text.to_owned(), class });
    let first = &rest[0];
    let run = || 1 + rest[1..].iter().take_while(|piece| piece.joined).count();
    let text = |length: usize| rest[..length].iter().map(|piece| piece.text.as_str()).collect::<String>();
    match first.script {
        Script::Spaced if first.text.bytes().all(|byte| byte.is_ascii_digit()) => {
            let is_code = first.text != "0" && first.text != "1" && LEXICON.ends_with_code_label(&all[..place]);
            (1, is_code.then(|| Term { text: format!("code{}", first.text), class: Class::Cause }))
        }
        Script::Spaced if is_quantity(&first.text) || first.text.chars().count() < 2 => (1, None),
        Script::Spaced => (1, term(&first.text, Class::Word)),
        Script::Han => {
            let is_free =
                |at: usize| rest.get(at).is_some_and(|next| next.joined) && LEXICON.longest(&rest[at..]).is_none();
            match (is_free(1), is_free(2)) {
                (true, more) => (if more { 1 } else { 2 }, term(&text(2), Class::Pair)),
                (false, _) => (1, term(&first.text, Class::Common)),
            }
        }
        Script::Katakana => (run(), term(text(run()).trim_end_matches('ー'), Class::Word).filter(|_| run() > 1)),
        Script::Hangul => {
            let word = text(run());
            let stem = LEXICON.without_ending(&word);
            let class = if stem.chars().count() > 1 { Class::Word } else { Class::Common };
            // After a listed word or an identifier (백업을, cron에서), one syllable is a particle whatever it is.
            let is_particle = stem.is_empty() || (first.joined && class == Class::Common);
            (run(), term(stem, class).filter(|_| !is_particle))
        }
        Script::Hiragana | Script::Gap => (1, None),
    }
}

/// What a listed phrase stands for. A stop word stands for nothing.
type Meaning = Option<(&'static str, Class)>;

#[derive(Default)]
struct Lexicon {
    /// By the hash of a phrase's pieces. The start of a longer phrase has an entry too, with no value.
    phrases: HashMap<u64, Option<Meaning>>,
    endings: HashSet<&'static str>,
    code_labels: Vec<Vec<String>>,
}

impl Lexicon {
    fn new() -> Self {
        let texts = |phrase| pieces(phrase).into_iter().map(|piece| piece.text).collect();
        let mut lexicon = Self {
            endings: WORDS.entries("ending").collect(),
            code_labels: WORDS.entries("code-label").map(texts).collect(),
            ..Self::default()
        };
        WORDS.entries("stop").for_each(|phrase| lexicon.add(phrase, None));
        WORDS.entries("common").for_each(|phrase| lexicon.add(phrase, Some((phrase, Class::Common))));
        let named = [
            ("common-synonym", Class::Common),
            ("synonym", Class::Word),
            ("fault", Class::Fault),
            ("cause", Class::Cause),
        ];
        for (section, class) in named {
            for (name, phrases) in WORDS.lines(section).filter_map(|line| line.split_once(": ")) {
                phrases.split(" | ").for_each(|phrase| lexicon.add(phrase, Some((name, class))));
            }
        }
        lexicon
    }

    fn add(&mut self, phrase: &str, meaning: Meaning) {
        let pieces = pieces(phrase);
        for (length, hash) in hashes(&pieces) {
            let entry = self.phrases.entry(hash).or_default();
            if length == pieces.len() {
                *entry = Some(meaning);
            }
        }
    }

    /// The longest listed phrase at the start, and its length in pieces.
    fn longest(&self, pieces: &[Piece]) -> Option<(usize, Meaning)> {
        let known = hashes(pieces).map_while(|(length, hash)| Some((length, *self.phrases.get(&hash)?)));
        // One Hangul syllable starts too many unrelated words to count unless it stands alone.
        let is_syllable = pieces[0].script == Script::Hangul && pieces.get(1).is_some_and(|next| next.joined);
        known
            .filter_map(|(length, meaning)| Some((length, meaning?)))
            .filter(|(length, _)| *length > 1 || !is_syllable)
            .last()
    }

    /// A Korean word less its longest listed ending. Many nouns of two syllables end like a particle (결과, 차이), so
    /// those keep theirs unless it can only be one.
    fn without_ending<'a>(&self, word: &'a str) -> &'a str {
        let mut cuts = word.char_indices().enumerate().filter(|(_, (at, _))| self.endings.contains(&word[*at..]));
        let is_sure = |ending: &str| ending.chars().count() > 1 || ending.starts_with(['을', '를', '은', '는', '에']);
        cuts.find(|(kept, (at, _))| *kept != 1 || is_sure(&word[*at..])).map_or(word, |(_, (at, _))| &word[..at])
    }

    fn ends_with_code_label(&self, before: &[Piece]) -> bool {
        let ends_with =
            |label: &Vec<String>| before.iter().rev().take(label.len()).map(|piece| &piece.text).eq(label.iter().rev());
        self.code_labels.iter().any(ends_with)
    }
}

/// The hash of each start of the pieces, with its length.
fn hashes(pieces: &[Piece]) -> impl Iterator<Item = (usize, u64)> {
    pieces.iter().enumerate().scan(0_u64, |hash, (place, piece)| {
        *hash = id::hash([&hash.to_le_bytes()[..], piece.text.as_bytes()]);
        Some((place + 1, *hash))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings_numbers_and_stop_words_make_no_difference() {
        assert_eq!(of("The snapshots were pruned at 03:10 (3x)"), of("pruning a snapshot"));
        assert_eq!(of("환율을 가계부에서"), of("환율 가계부는"));
        assert_eq!(of("ＷＥＢ＿ＦＥＴＣＨ"), of("web-fetch"));
    }

    #[test]
    fn a_cause_is_one_term_in_every_language() {
        for text in ["timed out", "ETIMEDOUT", "超时", "타임아웃이", "タイムアウトした", "таймаут"]
        {
            assert_eq!(classified(text), [Term { text: "timeout".into(), class: Class::Cause }], "{text}");
        }
    }

    #[test]
    fn text_without_spaces_is_split() {
        assert_eq!(of("人民网的ダッシュボード"), ["人民", "民网", "ダッシュボード"]);
    }
}
