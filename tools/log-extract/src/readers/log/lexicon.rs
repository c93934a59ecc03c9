//! Finds the phrases of all lists in one pass, and says which list each is from.
//!
//! `shared::words::Phrases` would need a pass for each list. Here a table of how phrases begin dismisses nearly every
//! position with one look-up, and costs next to nothing to build.

use std::ops::Range;
use std::sync::LazyLock;

use shared::words::{is_word_char, spellings};

use super::LISTS;

/// The lists of `words/*/log.txt`, which explains them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Failure,
    Trouble,
    GivingUp,
    Harmless,
    AllWell,
    Success,
    Passed,
    Recovered,
    Start,
    End,
    Retry,
    Attempt,
    Exit,
    Http,
    Change,
    Changed,
    Ready,
    Fallback,
    Tolerated,
    Repairing,
    Repaired,
}

const SECTIONS: [(&str, Cue); 21] = [
    ("failure", Cue::Failure),
    ("trouble", Cue::Trouble),
    ("giving-up", Cue::GivingUp),
    ("harmless", Cue::Harmless),
    ("all-well", Cue::AllWell),
    ("success", Cue::Success),
    ("passed", Cue::Passed),
    ("recovered", Cue::Recovered),
    ("start", Cue::Start),
    ("end", Cue::End),
    ("retry", Cue::Retry),
    ("attempt", Cue::Attempt),
    ("exit", Cue::Exit),
    ("http", Cue::Http),
    ("change", Cue::Change),
    ("changed", Cue::Changed),
    ("ready", Cue::Ready),
    ("fallback", Cue::Fallback),
    ("tolerated", Cue::Tolerated),
    ("repairing", Cue::Repairing),
    ("repaired", Cue::Repaired),
];
const SLOTS: usize = 1 << 15;

struct Phrase {
    text: String,
    /// Whether a word may go on after it.
    open: bool,
    /// Its [`head`], and which bits of that it fills.
    head: u64,
    mask: u64,
    cue: Cue,
}

struct Lexicon {
    /// By slot, the longest first.
    phrases: Vec<(usize, Phrase)>,
    /// For each slot, the place of its first phrase counted from 1, or 0.
    first: Vec<u16>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut phrases = Vec::new();
    for (section, cue) in SECTIONS {
        for entry in LISTS.entries(section) {
            let bare = entry.trim_end_matches('*');
            let open = bare.len() < entry.len() || !bare.ends_with(is_word_char);
            for text in spellings(bare) {
                let mask = u64::MAX >> (64 - 8 * text.len().clamp(1, 8));
                phrases.push((
                    slot(text.as_bytes()),
                    Phrase { head: head(text.as_bytes()) & mask, mask, text, open, cue },
                ));
            }
        }
    }
    phrases.sort_by_key(|(slot, phrase)| (*slot, std::cmp::Reverse(phrase.text.len())));
    let mut first = vec![0; SLOTS];
    for (place, (slot, _)) in phrases.iter().enumerate().rev() {
        first[*slot] = place as u16 + 1;
    }
    Lexicon { phrases, first }
});

/// Each byte's part in a slot: five bits, whatever its case, and none for a byte that ends a word.
const FOLDED: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        if (byte as u8).is_ascii_digit() {
            // Past the letters, so that a number does not look like the start of a word.
            table[byte] = 27 + byte as u8 % 5;
        } else if byte >= 0x80 || (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_' {
            table[byte] = byte as u8 & 31;
        }
        byte += 1;
    }
    table
};

fn slot(bytes: &[u8]) -> usize {
    (0..3).fold(0, |slot, at| slot << 5 | usize::from(bytes.get(at).map_or(0, |byte| FOLDED[usize::from(*byte)])))
}

/// The first eight bytes without their letter case, by which one comparison dismisses most phrases.
fn head(bytes: &[u8]) -> u64 {
    let short = || bytes.iter().rev().fold(0, |head, byte| head << 8 | u64::from(*byte));
    bytes.first_chunk().map_or_else(short, |first| u64::from_le_bytes(*first)) | u64::from_le_bytes([0x20; 8])
}

/// Where a phrase may start: at each ASCII word, and at each character of any other script.
///
/// The marks for 64 bytes are made first, in loops that the compiler turns into vector instructions, since a branch
/// on every byte would be mispredicted at every word.
fn starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (mut chunks, mut end, mut marks, mut carried) = (bytes.chunks(64), 0, 0_u64, 0);
    std::iter::from_fn(move || {
        while marks == 0 {
            let (chunk, mut padded) = (chunks.next()?, [0; 64]);
            padded[..chunk.len()].copy_from_slice(chunk);
            let words = bits(&padded, |byte| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10));
            marks = (words & !(words << 1 | carried)) | bits(&padded, |byte| byte >= 0xc0);
            (end, carried) = (end + 64, words >> 63);
        }
        let start = end - 64 + marks.trailing_zeros() as usize;
        marks &= marks - 1;
        Some(start)
    })
}

/// A bit for each byte that passes the test.
fn bits(bytes: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    // Multiplying by this gathers the lowest bits of eight bytes into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut passed = [0; 64];
    passed.iter_mut().zip(bytes).for_each(|(passed, byte)| *passed = u8::from(test(*byte)));
    let eights = passed.as_chunks::<8>().0.iter().rev();
    eights.fold(0, |bits, eight| bits << 8 | u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56)
}

/// Calls `each` for the phrases in the text, from left to right. Of those that overlap, the first and longest counts.
pub fn scan(text: &str, mut each: impl FnMut(Cue, Range<usize>)) {
    let Lexicon { phrases, first } = &*LEXICON;
    let (bytes, first) = (text.as_bytes(), &first[..SLOTS]);
    let mut free_from = 0;
    for start in starts(bytes) {
        let key = slot(&bytes[start..]);
        let place = first[key];
        if place == 0 || start < free_from {
            continue;
        }
        let Some((before, rest)) = text.split_at_checked(start) else { continue };
        let head = head(rest.as_bytes());
        let mut candidates = phrases[usize::from(place) - 1..].iter().take_while(|(slot, _)| *slot == key);
        let found = candidates.find(|(_, Phrase { text, open, head: own, mask, .. })| {
            head & mask == *own
                && rest.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text))
                && (*open || !rest[text.len()..].starts_with(is_word_char))
        });
        if let Some((_, phrase)) = found.filter(|_| !(before.ends_with(is_word_char) && rest.starts_with(is_word_char)))
        {
            let ending = rest[phrase.text.len()..].chars().take_while(|c| is_word_char(*c));
            let ending = if phrase.text.ends_with(is_word_char) { ending.map(char::len_utf8).sum() } else { 0 };
            free_from = before.len() + phrase.text.len() + ending;
            each(phrase.cue, before.len()..free_from);
        }
    }
}

pub fn has_cue(text: &str) -> bool {
    let mut found = false;
    scan(text, |_, _| found = true);
    found
}
