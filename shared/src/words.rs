//! Word lists, which are data: `words/<language>/<topic>.txt` in the crate that uses them, compiled in.
//!
//! A file has `[section]` lines, each followed by entries, one a line or several separated by ` | `. Lines that start
//! with `#` are comments. A section is the union of all languages, since people mix them within a line.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use include_dir::Dir;

type Sections = foldhash::HashMap<&'static str, Vec<&'static str>>;

/// One topic's lists.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    languages: &'static Dir<'static>,
    topic: &'static str,
}

impl Words {
    /// The lists in each language's `<topic>.txt`.
    pub const fn new(languages: &'static Dir<'static>, topic: &'static str) -> Self {
        Self { languages, topic }
    }

    /// A section's lines as written, for one whose entries hold ` | ` themselves, such as regular expressions.
    pub fn lines(self, section: &str) -> impl Iterator<Item = &'static str> {
        self.sections().get(section).into_iter().flatten().copied()
    }

    /// Every section's lines. A topic is split once, since a reader may ask for dozens of its sections.
    fn sections(self) -> &'static Sections {
        static SPLIT: Mutex<Vec<(Words, &'static Sections)>> = Mutex::new(Vec::new());
        let mut split = SPLIT.lock().unwrap_or_else(PoisonError::into_inner);
        let is_this = |other: &Self| std::ptr::eq(other.languages, self.languages) && other.topic == self.topic;
        if let Some((_, sections)) = split.iter().find(|(other, _)| is_this(other)) {
            return sections;
        }
        let mut sections = Sections::default();
        let files = self.languages.dirs().flat_map(Dir::files);
        for file in files.filter(|file| file.path().file_stem().is_some_and(|stem| stem == self.topic)) {
            let mut section = "";
            for line in file.contents_utf8().unwrap_or_default().lines().map(str::trim_ascii) {
                let name = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
                match name.filter(|name| name.bytes().all(|byte| byte.is_ascii_lowercase() || b"-.".contains(&byte))) {
                    Some(name) => section = name,
                    None if line.is_empty() || line.starts_with('#') => {}
                    None => sections.entry(section).or_default().push(line),
                }
            }
        }
        let sections = Box::leak(Box::new(sections));
        split.push((self, sections));
        sections
    }

    /// A section's entries.
    pub fn entries(self, section: &str) -> impl Iterator<Item = &'static str> {
        self.lines(section).flat_map(|line| line.split(" | ")).map(str::trim)
    }

    /// A matcher for a section's entries.
    pub fn phrases(self, section: &str) -> Phrases {
        Phrases::new(self.entries(section))
    }
}

/// Finds phrases in text, whatever their letter case.
///
/// In scripts that use spaces a phrase matches whole words only, unless a `*` at that end opens it (`fail*`). Korean,
/// Chinese and Japanese phrases match anywhere.
#[derive(Debug)]
pub struct Phrases {
    /// The ASCII phrases and the others. Building an automaton is most of a short run, and English text needs only one.
    halves: [Half; 2],
    longest: usize,
}

#[derive(Debug, Default)]
struct Half {
    spellings: Vec<Spelling>,
    automaton: OnceLock<AhoCorasick>,
}

#[derive(Debug)]
struct Spelling {
    text: String,
    /// Of its phrase.
    index: usize,
    /// Whether a word may go on before it, and after it.
    open: (bool, bool),
}

impl Phrases {
    /// A matcher for these phrases, which are written in lower case.
    pub fn new<'a>(phrases: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut halves, mut longest) = (<[Half; 2]>::default(), 0);
        for (index, phrase) in phrases.into_iter().enumerate() {
            let bare = phrase.trim_matches('*');
            let is_open = |starred: bool, edge: Option<char>| starred || !edge.is_some_and(is_word_char);
            let open = (
                is_open(phrase.starts_with('*'), bare.chars().next()),
                is_open(phrase.ends_with('*'), bare.chars().next_back()),
            );
            for mut text in spellings(bare) {
                text.make_ascii_lowercase();
                longest = longest.max(text.len());
                halves[usize::from(!text.is_ascii())].spellings.push(Spelling { text, index, open });
            }
        }
        Self { halves, longest }
    }

    /// Whether any phrase occurs.
    pub fn is_in(&self, text: &str) -> bool {
        self.hits(text).next().is_some()
    }

    /// Where phrases occur, from left to right. Of those that overlap, the earliest and then the longest is kept.
    pub fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        let mut hits: Vec<_> = self.hits(text).collect();
        hits.sort_unstable_by_key(|hit| (hit.start, std::cmp::Reverse(hit.end)));
        hits.dedup_by(|next, kept| next.start < kept.end);
        hits
    }

    /// What follows the longest phrase that starts the text.
    pub fn strip_prefix<'t>(&self, text: &'t str) -> Option<&'t str> {
        // One character past the longest phrase shows whether a word goes on.
        let reach = (self.longest + 4..text.len()).find(|end| text.is_char_boundary(*end)).unwrap_or(text.len());
        self.hits(&text[..reach]).filter(|hit| hit.start == 0).map(|hit| hit.end).max().map(|end| &text[end..])
    }

    /// Whether the text is one of the phrases and nothing else.
    pub fn equals(&self, text: &str) -> bool {
        text.len() <= self.longest && self.strip_prefix(text) == Some("")
    }

    fn hits<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.matches(text).map(|(_, range)| range)
    }

    /// Every hit, overlapping ones too and in no set order, with the index of its phrase.
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
        // An automaton that folds case itself takes twice as long to build. Lowering ASCII moves no offset.
        let lower = text.to_ascii_lowercase();
        let mut hits = Vec::new();
        for half in self.halves[..if text.is_ascii() { 1 } else { 2 }].iter().filter(|half| !half.spellings.is_empty())
        {
            hits.extend(half.automaton().find_overlapping_iter(&lower).filter_map(|hit| {
                let Spelling { index, open: (open_before, open_after), .. } = half.spellings[hit.pattern().as_usize()];
                let starts = open_before || !text[..hit.start()].ends_with(is_word_char);
                let ends = open_after || !text[hit.end()..].starts_with(is_word_char);
                (starts && ends).then(|| (index, hit.range()))
            }));
        }
        hits.into_iter()
    }
}

impl Half {
    fn automaton(&self) -> &AhoCorasick {
        self.automaton.get_or_init(|| {
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false);
            let built = builder.build(self.spellings.iter().map(|spelling| &spelling.text));
            built.expect("word lists are far below the automaton's limits")
        })
    }
}

/// Whether a character is Korean, Chinese or Japanese, where words are not set apart, or take endings freely.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}')
}

/// Whether a character is part of a word, in a script that sets words apart.
pub fn is_word_char(c: char) -> bool {
    c == '_' || (c.is_alphanumeric() && !is_cjk(c))
}

/// The ways to write a phrase, for a matcher that folds ASCII case only. Keyboards differ in their apostrophes too.
pub fn spellings(phrase: &str) -> Vec<String> {
    let mut all = vec![phrase.to_owned()];
    all.extend(phrase.contains('\'').then(|| phrase.replace('\'', "’")));
    if phrase.chars().any(|c| !c.is_ascii() && !is_cjk(c) && c.is_lowercase()) {
        let mut chars = phrase.chars();
        all.push(chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect());
        all.push(phrase.to_uppercase());
    }
    all.dedup();
    all.retain(|spelling| !spelling.is_empty());
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_whole_words_except_in_cjk() {
        let phrases = Phrases::new(["error", "fail*", "실패", "ошибка", "didn't"]);
        for text in ["An ERROR.", "Failing", "백업실패함", "error가 남", "Ошибка", "didn’t run"] {
            assert!(phrases.is_in(text), "{text}");
        }
        for text in ["terror", "errors", "on_failure"] {
            assert!(!phrases.is_in(text), "{text}");
        }
    }

    #[test]
    fn the_longest_phrase_wins() {
        let phrases = Phrases::new(["no", "no problem"]);
        assert_eq!(phrases.strip_prefix("No problem, thanks"), Some(", thanks"));
        assert_eq!(phrases.find_all("no problems, no problem"), [0..2, 13..23]);
        assert!(phrases.equals("NO") && !phrases.equals("no way"));
    }
}
