//! Chooses the file that an insight belongs in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use shared::terms::{self, Class};
use shared::words::{Phrases, Words};

use crate::note::{Insight, Note};
use crate::worth::{self, Reason};

const GENERAL: &str = "general";
const PREFERENCES: &str = "preferences";
const SORTS: [(Reason, &str); 5] = [
    (Reason::Rule, "working-rules"),
    (Reason::Advice, "working-rules"),
    (Reason::Decision, "decisions"),
    (Reason::Cause, "troubleshooting"),
    (Reason::HowTo, "how-to"),
];
/// A word from the headings becomes a topic when this many insights, from two days or more, are about it.
const OWN_TOPIC_INSIGHTS: usize = 3;
const NAME_LIMIT: usize = 40;

/// A topic for each insight. `existing` are the topics that have a file.
pub fn assign(insights: &[&Insight], existing: &[&str]) -> Vec<String> {
    let mut listed = BTreeMap::<&str, Vec<&str>>::new();
    for (name, words) in Words::new(&crate::WORDS, "topics").lines("topics").filter_map(|line| line.split_once(": ")) {
        listed.entry(name).or_default().extend(words.split(" | "));
    }
    let is_sort = |name: &str| [GENERAL, PREFERENCES].contains(&name) || SORTS.iter().any(|(_, sort)| *sort == name);
    let own = existing.iter().filter(|name| !listed.contains_key(*name) && !is_sort(name));
    let own: Vec<_> = own
        .map(|name| {
            (*name, Phrases::new([name.to_lowercase().as_str(), &name.to_lowercase().replace(['-', '_'], " ")]))
        })
        .collect();
    let listed: Vec<_> = listed.into_iter().map(|(name, words)| (name, Phrases::new(words))).collect();
    let known = |note: &Note| {
        let preference = note.reasons.contains(&Reason::Preference).then_some(PREFERENCES);
        best(&own, note).or(preference).or_else(|| best(&listed, note)).map(str::to_owned)
    };
    let topics: Vec<_> = insights.iter().map(|insight| known(&insight.note)).collect();
    let left: Vec<_> =
        insights.iter().zip(&topics).filter(|(_, topic)| topic.is_none()).map(|(insight, _)| &insight.note).collect();
    let subjects = subjects(&left);
    let fallback = |note: &Note| {
        let subject = heading_words(note)
            .into_iter()
            .filter_map(|word| Some((subjects.get(&word)?, word)))
            .max()
            .map(|(_, word)| word);
        let named = subject.or_else(|| note.event.project.clone()).map(|name| file_name(&name));
        named.filter(|name| !name.is_empty() && name != "index").unwrap_or_else(|| by_reason(note).to_owned())
    };
    insights.iter().zip(topics).map(|(insight, topic)| topic.unwrap_or_else(|| fallback(&insight.note))).collect()
}

/// With no subject to go by, what sort of note it is.
fn by_reason(note: &Note) -> &'static str {
    let sort = |reason: &Reason| SORTS.iter().find(|(sorted, _)| sorted == reason).map(|(_, topic)| *topic);
    note.reasons.iter().find_map(sort).unwrap_or(GENERAL)
}

/// The topic with the most words in the note; of equals, the one named first. The heading says most.
fn best<'t>(topics: &[(&'t str, Phrases)], note: &Note) -> Option<&'t str> {
    let heading = note.event.context.as_deref().unwrap_or_default();
    let weight = |(name, words): &(&'t str, Phrases)| {
        let hits = words.find_all(&note.text);
        let weight = hits.len().min(3) * 2 + usize::from(words.is_in(heading)) * 3;
        (weight > 0).then(|| (weight, Reverse(hits.first().map_or(usize::MAX, |hit| hit.start)), *name))
    };
    topics.iter().filter_map(weight).max().map(|(.., name)| name)
}

/// The owner's own subjects, such as a garden or a client, with how many notes are about each.
fn subjects(notes: &[&Note]) -> HashMap<String, usize> {
    let mut found = HashMap::<String, Vec<_>>::new();
    for note in notes {
        heading_words(note).into_iter().for_each(|word| found.entry(word).or_default().push(note.day));
    }
    found.retain(|_, days| days.len() >= OWN_TOPIC_INSIGHTS && days.iter().any(|day| *day != days[0]));
    found.into_iter().map(|(word, days)| (word, days.len())).collect()
}

/// The words that a note shares with its heading.
fn heading_words(note: &Note) -> BTreeSet<String> {
    let heading = note.event.context.as_deref().filter(|heading| worth::heading_reason(heading).is_none());
    let text = note.text.to_lowercase();
    let is_telling =
        |word: &&str| matches!(&terms::classified(word)[..], [term] if term.class == Class::Word) && word.len() > 3;
    heading
        .unwrap_or_default()
        .split(|c: char| !c.is_alphabetic())
        .filter(is_telling)
        .map(str::to_lowercase)
        .filter(|word| text.contains(word))
        .collect()
}

/// Letters, digits and hyphens only, so that no note can name a path.
fn file_name(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase().chars().take(NAME_LIMIT).collect()
}
