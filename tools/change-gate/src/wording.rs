//! Reads the model or the setting that a proposal gives only in its sentence. In doubt it reads none, and the person
//! names it when approving. Its words are data, in `words/<language>/action.txt`.

use std::ops::Range;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde_json::Value;
use shared::ollama::ModelName;
use shared::words::{Phrases, Words};

static LANGUAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
pub const WORDS: Words = Words::new(&LANGUAGES, "action");
/// How many bytes may stand between a name and the word before it that speaks of it.
const REACH: usize = 30;

struct Cues {
    before: Phrases,
    take: Phrases,
    link: Phrases,
    switch: Phrases,
    take_after: Phrases,
    leave_after: Phrases,
    family: Phrases,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| Cues {
    before: Phrases::new(["take", "link", "leave"].into_iter().flat_map(|section| WORDS.entries(section))),
    take: WORDS.phrases("take"),
    link: WORDS.phrases("link"),
    switch: WORDS.phrases("switch"),
    take_after: WORDS.phrases("take-after"),
    leave_after: WORDS.phrases("leave-after"),
    family: WORDS.phrases("family"),
});

/// What a sentence says to do with a model.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Take,
    Leave,
    Unclear,
}

/// The model to pull: the `given` one, unless the action says to leave it, or else the one that it says to take.
pub fn model(action: &str, given: Option<ModelName>) -> Option<ModelName> {
    let named = models(action);
    let is_left = |model: &ModelName| named.iter().any(|(other, role)| *role == Role::Leave && other.is(model));
    let mut taken = named.iter().filter(|(_, role)| *role == Role::Take).map(|(model, _)| model);
    let only = taken.next().filter(|first| taken.all(|other| other.is(first)));
    given.into_iter().chain(only.cloned()).find(|model| !is_left(model))
}

fn models(action: &str) -> Vec<(ModelName, Role)> {
    let (mut found, mut at, mut gap_from) = (Vec::new(), 0, 0);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-./:".contains(c);
    for piece in action.split_inclusive(|c| !is_in_name(c)) {
        let word = piece.trim_end_matches(|c| !is_in_name(c)).trim_end_matches(['.', ':', '-']);
        let place = at..at + word.len();
        at += piece.len();
        let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic())
            && (word.contains(':')
                || CUES.family.strip_prefix(word).is_some()
                || action[..place.start].ends_with("ollama pull "));
        if let Some(model) = word.parse().ok().filter(|_| is_name) {
            found.push((model, role(action, gap_from, &place)));
            gap_from = place.end;
        }
    }
    found
}

fn role(action: &str, gap_from: usize, name: &Range<usize>) -> Role {
    let clause = action[gap_from..name.start].rsplit([',', ';', '.', '，', '；', '。']).next().unwrap_or_default();
    let after = action[name.end..].trim_start_matches([' ', '`', '"', '\'']);
    let cue = CUES.before.find_all(clause).pop().filter(|cue| clause.len() - cue.end <= REACH);
    match cue.map(|cue| &clause[cue]) {
        _ if CUES.leave_after.strip_prefix(after).is_some() => Role::Leave,
        Some(cue) if CUES.link.equals(cue) => {
            if CUES.switch.is_in(action) {
                Role::Take
            } else {
                Role::Unclear
            }
        }
        Some(cue) => {
            if CUES.take.equals(cue) {
                Role::Take
            } else {
                Role::Leave
            }
        }
        None if CUES.take_after.strip_prefix(after).is_some() || action.trim_end_matches('.').len() == name.len() => {
            Role::Take
        }
        None => Role::Unclear,
    }
}

/// A setting as a sentence gives it.
pub struct Assignment<'a> {
    pub file: Option<&'a str>,
    pub key: &'a str,
    pub written: &'a str,
}

impl Assignment<'_> {
    pub fn value(&self) -> Value {
        serde_json::from_str(self.written).unwrap_or_else(|_| self.written.trim_matches(['"', '\'']).into())
    }
}

/// Reads "Set KEY to VALUE in FILE" and its like. Any further word, such as a unit, could change the meaning.
pub fn assignment(action: &str) -> Option<Assignment<'_>> {
    let is = |section, word: &str| WORDS.entries(section).any(|entry| entry.eq_ignore_ascii_case(word));
    let words = action.trim_end_matches('.').split(|c: char| c.is_whitespace() || c == '=');
    let mut words: Vec<&str> = words
        .map(|word| word.trim_matches(['`', ',']))
        .filter(|word| !word.is_empty() && !is("filler", word))
        .collect();
    let is_file = |word: &str| [".json", ".yaml", ".yml"].iter().any(|ending| word.ends_with(ending));
    let place = words.windows(2).position(|pair| pair[0].eq_ignore_ascii_case("in") && is_file(pair[1]));
    let file = place.and_then(|at| words.drain(at..at + 2).next_back());
    let (verb, key, written) = match words[..] {
        [verb, key, "to", value] | [verb, key, "from", _, "to", value] => (verb, key, value),
        [verb, key, value] if action.contains('=') => (verb, key, value),
        _ => return None,
    };
    let is_key = key.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c)) && !is_file(key) && key != "it";
    (is("set", verb) && is_key).then_some(Assignment { file, key, written })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_model_is_the_one_to_take_or_none() {
        for (action, expected) in [
            ("Switch from big:70b to small:4b.", "small:4b"),
            ("Use `small:4b` instead of big:70b", "small:4b"),
            ("Replace big:70b with small:4b", "small:4b"),
            ("big:70b → small:4b", "small:4b"),
            ("big:70b is too slow; try mistral", "mistral:latest"),
            ("ollama pull llama3.2", "llama3.2:latest"),
            ("把 big:70b 换成 small:4b", "small:4b"),
            ("big:70b 대신 small:4b를 사용", "small:4b"),
            ("big:70bからsmall:4bに変更する", "small:4b"),
            ("Stop using big:70b", ""),
            ("Do not use big:70b", ""),
            ("Use a smaller model than big:70b", ""),
            ("Send fewer requests to big:70b", ""),
            ("Try small:4b, or try tiny:1b", ""),
        ] {
            assert_eq!(model(action, None).map(|name| name.to_string()).unwrap_or_default(), expected, "{action}");
        }
        assert_eq!(model("Stop using big:70b", "big:70b".parse().ok()), None);
    }

    #[test]
    fn a_setting_is_read_only_from_a_plain_sentence() {
        let read = |action| assignment(action).map(|found| json!([found.file, found.key, found.value()]));
        assert_eq!(read("Set timeout to 300 in c.json."), Some(json!(["c.json", "timeout", 300])));
        assert_eq!(read("In c.yaml, change the `a.b` from x to \"7\""), Some(json!(["c.yaml", "a.b", "7"])));
        assert_eq!(read("set retry=true"), Some(json!([null, "retry", true])));
        assert_eq!(
            [read("Set timeout to 5 minutes"), read("Set it to 5"), read("Talk back to me")],
            [None, None, None]
        );
    }
}
