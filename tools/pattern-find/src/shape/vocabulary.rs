//! The lists of `words/*/shape.txt`, which explains them.

use std::sync::LazyLock;

use foldhash::HashMap;

use shared::words::Words;

use crate::LANGUAGES;

const MAX_WORD_BYTES: usize = 18;

#[derive(Clone, Copy)]
pub enum List {
    Unit,
    Date,
    Value,
    Name,
    Ending,
    Script,
    Level,
    BeforeCode,
    BeforeStatus,
    AfterStatus,
    Cause,
    Bare,
    Wrapper,
    BeforeUser,
    NoUser,
}

const SECTIONS: [(&str, List); 15] = [
    ("unit", List::Unit),
    ("date", List::Date),
    ("value", List::Value),
    ("name", List::Name),
    ("ending", List::Ending),
    ("script", List::Script),
    ("level", List::Level),
    ("before-code", List::BeforeCode),
    ("before-status", List::BeforeStatus),
    ("after-status", List::AfterStatus),
    ("cause", List::Cause),
    ("bare", List::Bare),
    ("wrapper", List::Wrapper),
    ("before-user", List::BeforeUser),
    ("no-user", List::NoUser),
];

struct Vocabulary {
    /// A bit for each list that has the word.
    lists: HashMap<&'static [u8], u16>,
    /// The same for each first byte and length, which spares hashing most words.
    outlines: Vec<u16>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let (mut lists, mut outlines) = (HashMap::default(), vec![0; 1 << 10]);
    for (section, list) in SECTIONS {
        for word in Words::new(&LANGUAGES, "shape").entries(section) {
            *lists.entry(word.as_bytes()).or_default() |= list.bit();
            outlines[outline(word)] |= list.bit();
        }
    }
    Vocabulary { lists, outlines }
});

fn outline(word: &str) -> usize {
    usize::from(word.bytes().next().unwrap_or(0) & 31) << 5 | word.len() & 31
}

impl List {
    fn bit(self) -> u16 {
        1 << self as u16
    }

    /// Whether the word is in the list, whatever its letter case.
    pub fn has(self, word: &str) -> bool {
        let Vocabulary { lists, outlines } = &*VOCABULARY;
        if outlines[outline(word)] & self.bit() == 0 || word.len() > MAX_WORD_BYTES {
            return false;
        }
        let lower = &mut [0; MAX_WORD_BYTES][..word.len()];
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        lists.get(&*lower).is_some_and(|bits| bits & self.bit() != 0)
    }

    /// Chinese and Japanese set no space between words, so there the end of a run of them is looked up.
    pub fn has_end_of(self, word: &str) -> bool {
        self.has(word) || (!word.is_ascii() && word.char_indices().rev().take(5).any(|(at, _)| self.has(&word[at..])))
    }
}
