//! What a line is about, as far as its words tell. Only failures and what follows them come here.

use std::sync::LazyLock;

use foldhash::HashSet;
use shared::words::{Phrases, is_cjk};

use super::{LISTS, lexicon};

/// A longer start of a line is a sentence, and no name.
const MAX_NAME_WORDS: usize = 3;

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1)
}

/// Whether a word stands for the whole run, as "all" and "job" do.
pub fn is_whole(word: &str) -> bool {
    static WHOLE: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("whole").collect());
    WHOLE.iter().any(|whole| whole.eq_ignore_ascii_case(word))
}

/// Whether a word is a program or a step that any job may have, such as "rsync" or "upload".
pub fn is_step(word: &str) -> bool {
    static STEPS: LazyLock<HashSet<&str>> = LazyLock::new(|| LISTS.entries("step").collect());
    STEPS.contains(word.to_lowercase().as_str())
}

/// Whether the text says how something is ("healthy", "down"), and not how work went.
pub fn is_state(text: &str) -> bool {
    static STATE: LazyLock<Phrases> = LazyLock::new(|| LISTS.phrases("state"));
    STATE.is_in(text)
}

/// Whether two texts have a telling word in common, whatever its ending.
pub fn is_shared(one: &str, other: &str) -> bool {
    static SMALL: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("small").collect());
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    words(&one).filter(|word| !SMALL.contains(word)).any(|word| {
        if word.starts_with(is_cjk) {
            return word.char_indices().nth(1).is_some_and(|(at, c)| other.contains(&word[..at + c.len_utf8()]));
        }
        let is_stem = |stem: &str, of: &str| stem == of || (stem.len() > 3 && of.starts_with(stem));
        words(&other).any(|known| is_stem(known, word) || is_stem(word, known))
    })
}

/// The work that a line names before its verdict: `mail fetch` of "mail fetch failed", and `mail` of "mail: refused".
/// There is none in "rsync failed", "/mnt/x not mounted" or "Job complete", which any job may say.
pub fn named(line: &str) -> Option<&str> {
    static LACK: LazyLock<Phrases> = LazyLock::new(|| LISTS.phrases("lack"));
    let mut end = line.find(": ");
    lexicon::scan(line, |_, at| end = Some(end.map_or(at.start, |end| end.min(at.start))));
    let (name, verdict) = line.split_at(end?);
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_".contains(c));
    let is_own = |word| !is_step(word) && !is_whole(word);
    // "vault not mounted" names a thing that the work needs, and not the work.
    let verdict = verdict.split(':').next()?;
    let is_work = !is_state(verdict) && !LACK.is_in(verdict);
    let is_short = name.split_whitespace().count() <= MAX_NAME_WORDS;
    (is_plain && is_short && is_work && name.split_whitespace().any(is_own)).then_some(name)
}
