//! Splits prose into sentences, and finds the cues in each.
//!
//! In the word lists `^` stands for the start of a sentence, and `$` for its end. Sections are searched in layers.
//! Within a layer the longest of overlapping phrases wins, so "no errors" keeps "errors" from counting; phrases of
//! different layers may overlap, as "no," and ", use" do. The section `nothing` is in every layer, only to outweigh.

use std::borrow::Cow;
use std::cmp::Reverse;

use shared::words::{Phrases, Words};

/// Phrases, each of which is one or more kinds of cue.
pub struct Lexicon<C> {
    phrases: Phrases,
    /// Per phrase: its layer and its cue, or `None` for one that only outweighs.
    meanings: Vec<Option<(usize, C)>>,
    layers: usize,
}

/// A sentence and its cues.
pub struct Sentence<'t, C> {
    pub text: &'t str,
    cues: Vec<C>,
}

impl<C: Copy + PartialEq> Sentence<'_, C> {
    pub fn has(&self, cue: C) -> bool {
        self.cues.contains(&cue)
    }

    pub fn is_question(&self) -> bool {
        self.text.ends_with(['?', '？'])
    }
}

impl<C: Copy> Lexicon<C> {
    pub fn new(words: Words, layers: &[&[(&str, C)]]) -> Self {
        let mut entries: Vec<_> = words.entries("nothing").map(|phrase| (phrase, None)).collect();
        for (layer, sections) in layers.iter().enumerate() {
            for &(section, cue) in *sections {
                entries.extend(words.entries(section).map(|phrase| (phrase, Some((layer, cue)))));
            }
        }
        let (phrases, meanings): (Vec<_>, _) = entries.into_iter().unzip();
        Self { phrases: Phrases::new(phrases), meanings, layers: layers.len() }
    }

    fn cues_in(&self, marked: &str) -> Vec<C> {
        let mut hits: Vec<_> = self.phrases.matches(marked).collect();
        hits.sort_unstable_by_key(|(_, range)| (range.start, Reverse(range.end)));
        let mut cues = Vec::new();
        for layer in 0..self.layers {
            let mut kept = &(0..0);
            for (index, range) in &hits {
                let meaning = self.meanings[*index];
                // One phrase may be in several sections.
                if meaning.is_none_or(|(own, _)| own == layer) && (range.start >= kept.end || range == kept) {
                    kept = range;
                    cues.extend(meaning.map(|(_, cue)| cue));
                }
            }
        }
        cues
    }

    /// The writer's own sentences: not code blocks, nor quoted lines.
    pub fn sentences<'t>(&self, text: &'t str) -> impl Iterator<Item = Sentence<'t, C>> {
        let mut is_code = false;
        let prose = text.lines().map(str::trim).filter(move |line| {
            let is_fence = line.starts_with("```");
            is_code ^= is_fence;
            !is_code && !is_fence && !line.starts_with('>')
        });
        let mut marked = String::new();
        prose.flat_map(split).filter_map(move |text| {
            let own = without_quotations(text);
            let body = own.trim_matches(|c: char| !c.is_alphanumeric());
            marked.clear();
            marked.push('^');
            marked.extend(body.split(['*', '`']).chain(["$"]));
            (!body.is_empty()).then(|| Sentence { text, cues: self.cues_in(&marked) })
        })
    }
}

/// Words in quotation marks are mentioned, not said: `make the button say "Undo that"`.
fn without_quotations(sentence: &str) -> Cow<'_, str> {
    const MARKS: [char; 5] = ['"', '“', '”', '「', '」'];
    match sentence.matches(MARKS).count() {
        0 | 1 => sentence.into(),
        _ => sentence.split(MARKS).step_by(2).collect::<Vec<_>>().join("…").into(),
    }
}

/// A full stop ends a sentence only before a space, so that `deploy.yml` stays whole.
fn split(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let mut ends = rest.match_indices(['.', '!', '?', '。', '！', '？']).map(|(at, mark)| (at + mark.len(), mark));
        let end = ends.find(|(end, mark)| !mark.is_ascii() || rest[*end..].starts_with(' '));
        let (sentence, after) = rest.split_at(end.map_or(rest.len(), |(end, _)| end));
        rest = after;
        (!sentence.is_empty()).then(|| sentence.trim())
    })
}
