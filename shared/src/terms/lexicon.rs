//! The listed words and phrases of `words/<language>/terms.txt`.

use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use include_dir::{Dir, include_dir};

use super::Class;
use super::piece::{Piece, Script, pieces};
use crate::id;
use crate::words::Words;

static LANGUAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
const WORDS: Words = Words::new(&LANGUAGES, "terms");
const NAMED: [(&str, Class); 4] =
    [("common-synonym", Class::Common), ("synonym", Class::Word), ("fault", Class::Fault), ("cause", Class::Cause)];

/// One for the phrases that start in each script, so that a run pays only for the languages that it meets.
static TABLES: [OnceLock<Table>; 6] = [const { OnceLock::new() }; 6];
static ENDINGS: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.entries("ending").collect());
static CODE_LABELS: LazyLock<Vec<Vec<Piece>>> = LazyLock::new(|| WORDS.entries("code-label").map(pieces).collect());

/// What a listed phrase stands for. A stop word stands for nothing.
type Meaning = Option<(&'static str, Class)>;
/// By the hash of a phrase's pieces. The start of a longer phrase has an entry too, with no value.
type Table = HashMap<u64, Option<Meaning>>;

fn table_number(text: &str) -> usize {
    text.chars().next().filter(|first| !first.is_ascii()).map_or(0, |first| match Script::of(first) {
        Script::Spaced | Script::Gap => 1,
        Script::Han => 2,
        Script::Hangul => 3,
        Script::Hiragana => 4,
        Script::Katakana => 5,
    })
}

fn table(number: usize) -> Table {
    let stop = WORDS.entries("stop").map(|phrase| (phrase, None));
    let common = WORDS.entries("common").map(|phrase| (phrase, Some((phrase, Class::Common))));
    let named = NAMED.into_iter().flat_map(|(section, class)| {
        let lines = WORDS.lines(section).filter_map(|line| line.split_once(": "));
        lines.flat_map(move |(name, phrases)| phrases.split(" | ").map(move |phrase| (phrase, Some((name, class)))))
    });
    let mut table = Table::default();
    for (phrase, meaning) in stop.chain(common).chain(named).filter(|(phrase, _)| table_number(phrase) == number) {
        let pieces = pieces(phrase);
        for (length, hash) in hashes(&pieces) {
            let entry = table.entry(hash).or_default();
            if length == pieces.len() {
                *entry = Some(meaning);
            }
        }
    }
    table
}

/// The longest listed phrase at the start, and its length in pieces.
pub fn longest(pieces: &[Piece]) -> Option<(usize, Meaning)> {
    let first = pieces.first()?;
    let number = table_number(&first.text);
    let table = TABLES[number].get_or_init(|| table(number));
    let known = hashes(pieces).map_while(|(length, hash)| Some((length, *table.get(&hash)?)));
    // One Hangul syllable starts too many unrelated words to count unless it stands alone.
    let is_syllable = first.script == Script::Hangul && pieces.get(1).is_some_and(|next| next.joined);
    known
        .filter_map(|(length, meaning)| Some((length, meaning?)))
        .filter(|(length, _)| *length > 1 || !is_syllable)
        .last()
}

/// A Korean word less its longest listed ending. Many nouns of two syllables end like a particle (결과, 차이), so
/// those keep theirs unless it can only be one.
pub fn without_ending(word: &str) -> &str {
    let mut cuts = word.char_indices().enumerate().filter(|(_, (at, _))| ENDINGS.contains(&word[*at..]));
    let is_sure = |ending: &str| ending.chars().count() > 1 || ending.starts_with(['을', '를', '은', '는', '에']);
    cuts.find(|(kept, (at, _))| *kept != 1 || is_sure(&word[*at..])).map_or(word, |(_, (at, _))| &word[..at])
}

/// Whether a number after these pieces is an error code.
pub fn ends_with_code_label(before: &[Piece]) -> bool {
    CODE_LABELS.iter().any(|label| {
        before.len() >= label.len() && before.iter().rev().zip(label.iter().rev()).all(|(a, b)| a.text == b.text)
    })
}

/// The hash of each start of the pieces, with its length.
fn hashes(pieces: &[Piece]) -> impl Iterator<Item = (usize, u64)> {
    pieces.iter().enumerate().scan(0_u64, |hash, (place, piece)| {
        *hash = id::hash([&hash.to_le_bytes()[..], piece.text.as_bytes()]);
        Some((place + 1, *hash))
    })
}
