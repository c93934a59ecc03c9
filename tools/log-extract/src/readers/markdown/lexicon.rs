//! Many word lists behind one matcher, which costs less to build and to run than one for each.

use std::ops::Range;

use foldhash::HashMap;
use shared::words::{Phrases, Words};

/// Finds the phrases of up to 64 sections. The longest wins across them: 无法 is a failure though 无 negates.
pub struct Lexicon {
    phrases: Phrases,
    sections: HashMap<&'static str, u64>,
}

impl Lexicon {
    /// Each section comes with the number of its bit.
    pub fn new<'a>(words: Words, lists: impl IntoIterator<Item = (u32, &'a str)>) -> Self {
        let (mut phrases, mut sections) = (Vec::new(), HashMap::default());
        for (bit, section) in lists {
            for phrase in words.entries(section) {
                phrases.push(phrase);
                *sections.entry(phrase.trim_matches('*')).or_default() |= 1 << bit;
            }
        }
        Self { phrases: Phrases::new(phrases), sections }
    }

    /// Each phrase in a text, from left to right, with the bits of the sections that list it.
    pub fn find(&self, text: &str) -> impl Iterator<Item = (Range<usize>, u64)> {
        self.phrases.find_all(text).into_iter().filter_map(move |span| {
            let phrase = &text[span.clone()];
            let respelled = || self.sections.get(phrase.to_lowercase().replace('’', "'").as_str());
            Some((span, *self.sections.get(phrase).or_else(respelled)?))
        })
    }
}
