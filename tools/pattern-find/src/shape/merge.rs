//! Merges shapes that are alike but for one word, when the data shows that word to vary.
//!
//! Each word of each shape gets a key: a hash of everything in the shape but that word. Sorting the keys brings
//! together the shapes that differ there alone, so no two shapes are ever compared.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::mask::Writer;
use super::vocabulary::List;
use super::{Shape, WILDCARD, token};

/// The words that shapes must share, and the values that the other must take unless one of them is a wildcard.
const MIN_SHARED_WORDS: usize = 3;
const MIN_VALUES: usize = 6;
/// A round opens one more word of a shape.
const MAX_ROUNDS: usize = 4;

#[derive(Clone, Copy)]
struct Opening {
    key: u64,
    shape: u32,
    place: u16,
    is_wildcard: bool,
}

pub fn templates(shapes: &[Shape<'_>]) -> Vec<String> {
    let mut templates: Vec<Cow<'_, str>> = shapes.iter().map(|shape| shape.text.into()).collect();
    for _ in 0..MAX_ROUNDS {
        // Shapes that have already met count as one value from here on.
        let (mut numbers, mut distinct) = (HashMap::default(), Vec::<Shape<'_>>::new());
        let number = |(text, shape): (_, &Shape<'_>)| {
            let number = *numbers.entry(text).or_insert(distinct.len());
            match distinct.get_mut(number) {
                Some(known) => known.failure |= shape.failure,
                None => distinct.push(Shape { text, failure: shape.failure }),
            }
            number
        };
        let numbered: Vec<usize> = templates.iter().map(AsRef::as_ref).zip(shapes).map(number).collect();
        let opened = round(&distinct);
        if opened.iter().all(Option::is_none) {
            break;
        }
        for (template, number) in templates.iter_mut().zip(numbered) {
            if let Some(opened) = &opened[number] {
                *template = opened.clone().into();
            }
        }
    }
    templates.into_iter().map(Cow::into_owned).collect()
}

/// For each shape with a word that varies, the shape with a wildcard there.
fn round(shapes: &[Shape<'_>]) -> Vec<Option<String>> {
    let mut openings = Vec::new();
    shapes.iter().zip(0..).for_each(|(shape, number)| add_openings(shape, number, &mut openings));
    openings.sort_unstable_by_key(|opening| opening.key);
    // The word with the most values goes first, and of equals the last, so the order of the input has no say.
    let mut best = vec![None; shapes.len()];
    for alike in openings.chunk_by(|a, b| a.key == b.key) {
        if alike.len() >= MIN_VALUES || alike.iter().any(|opening| opening.is_wildcard) {
            for opening in alike.iter().filter(|opening| !opening.is_wildcard) {
                let best = &mut best[opening.shape as usize];
                *best = Some((alike.len(), opening.place)).max(*best);
            }
        }
    }
    shapes.iter().zip(best).map(|(shape, best)| best.map(|(_, place)| opened(shape.text, place))).collect()
}

fn add_openings(shape: &Shape<'_>, number: u32, openings: &mut Vec<Opening>) {
    let hash = |place: u16, is_word: bool, text: &str| FixedState::default().hash_one((place, is_word, text));
    let (first, mut rest, mut whole, mut words, mut place) = (openings.len(), shape.text, 0_u64, 0, 0_u16);
    while let Some(token::Token { gap, word, .. }) = token::next(&mut rest) {
        let (own, is_wildcard) = (hash(place, true, word), word == WILDCARD);
        whole = whole.wrapping_add(own).wrapping_add(hash(place, false, gap));
        // A run of Chinese or Japanese is several words.
        words += if is_wildcard { 0 } else { 1 + usize::from(!word.is_ascii() && word.len() >= 12) };
        if !(shape.failure && is_cause(gap, word, rest)) {
            openings.push(Opening { key: own, shape: number, place, is_wildcard });
        }
        place = place.saturating_add(1);
    }
    whole = whole.wrapping_add(hash(place, false, rest));
    let mut kept = first;
    for at in first..openings.len() {
        let opening = openings[at];
        if words - usize::from(!opening.is_wildcard) >= MIN_SHARED_WORDS {
            openings[kept] = Opening { key: whole.wrapping_sub(opening.key), ..opening };
            kept += 1;
        }
    }
    openings.truncate(kept);
}

/// A code that masking kept, `ENOENT`, `KeyError`, "refused", a clause of Chinese or Japanese, the last word after a
/// colon, or the command of a bare exit code.
fn is_cause(gap: &str, word: &str, rest: &str) -> bool {
    let is_errno =
        word.len() > 3 && !word.contains(char::is_lowercase) && (word.starts_with('E') || word.starts_with("SIG"));
    word != WILDCARD
        && (is_errno
            || word.bytes().any(|byte| byte.is_ascii_digit())
            || word.ends_with("Error")
            || word.ends_with("Exception")
            || List::Cause.has_end_of(word)
            || (!word.is_ascii() && word.len() >= 12)
            || (gap == ": " && rest.is_empty())
            || (rest.ends_with(')') && rest.bytes().filter(|byte| *byte == b' ').count() <= 1 && !rest.contains('(')))
}

fn opened(mut shape: &str, place: u16) -> String {
    let mut template = String::with_capacity(shape.len());
    let mut writer = Writer::new(&mut template);
    let mut at = 0;
    while let Some(token::Token { gap, word, .. }) = token::next(&mut shape) {
        if at == usize::from(place) || word == WILDCARD {
            writer.variable(gap);
        } else {
            writer.word(gap, word);
        }
        at += 1;
    }
    writer.finish(shape);
    template
}
