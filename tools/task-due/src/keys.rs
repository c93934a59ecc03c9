//! Gives each task its key in the state file: one that is already there for it, or else its title.

use std::collections::{BTreeSet, HashMap, HashSet};

use shared::words::{Words, is_cjk};

use crate::checklist::Task;
use crate::state::folded;

/// The tasks' keys, in their order, all different.
pub fn assign(tasks: &[Task], known: &[&str]) -> Vec<String> {
    let names = distinct_names(tasks);
    let mut free: BTreeSet<&str> = known.iter().copied().collect();
    let mut keys: Vec<Option<&str>> = names.iter().map(|name| free.take(name.as_str())).collect();
    let mut by_spelling: HashMap<String, &str> = free.iter().map(|key| (folded(key), *key)).collect();
    for (key, name) in keys.iter_mut().zip(&names).filter(|(key, _)| key.is_none()) {
        *key = by_spelling.remove(&folded(name)).and_then(|found| free.take(found));
    }
    // An agent's own key is shorter than the title: `inbox` for "Inbox sweep". Sharing a key would skip a task, so
    // it must be half of the title, and one that fits two titles equally goes to neither.
    let noise: HashSet<&str> = Words::new(&crate::WORDS, "checklist").entries("key-noise").collect();
    let idle: HashSet<&str> = Words::new(&crate::WORDS, "checklist").entries("title-noise").collect();
    let telling = |name: &str| {
        let mut words = words(name);
        words.retain(|word| !noise.contains(word.as_str()) && !idle.contains(word.as_str()));
        words
    };
    let titles: Vec<Vec<String>> = names.iter().map(|name| telling(name)).collect();
    let mut claims = Vec::new();
    for key in free.into_iter().filter(|key| !key.contains(char::is_whitespace)) {
        let wanted = telling(key);
        let has = |title: &[String], word: &String| {
            title.iter().any(|own| own == word || word.contains(is_cjk) && own.contains(word))
        };
        let mut fits: Vec<usize> = (0..titles.len())
            .filter(|task| !wanted.is_empty() && wanted.iter().all(|word| has(&titles[*task], word)))
            .filter(|task| size(&titles[*task]) <= 2 * size(&wanted))
            .collect();
        if fits.len() > 1 {
            fits.retain(|task| size(&titles[*task]) == size(&wanted));
        }
        if let [task] = fits[..] {
            claims.push((std::cmp::Reverse(wanted.len()), task, key));
        }
    }
    claims.sort_unstable();
    for (_, task, key) in claims {
        keys[task].get_or_insert(key);
    }
    keys.into_iter().zip(&names).map(|(key, name)| key.unwrap_or(name).to_owned()).collect()
}

/// How many words these are, where two Korean, Chinese or Japanese characters count as one.
fn size(words: &[String]) -> usize {
    words.iter().map(|word| word.chars().filter(|c| is_cjk(*c)).count().div_ceil(2).max(1)).sum()
}

/// Tasks of one title are told apart by their cadence, and failing that by a number.
fn distinct_names(tasks: &[Task]) -> Vec<String> {
    let mut titles = HashMap::<&str, usize>::new();
    tasks.iter().for_each(|task| *titles.entry(&task.title).or_default() += 1);
    let mut seen = HashMap::<String, usize>::new();
    let name = |task: &Task| {
        let name = match &task.cadence {
            Some(cadence) if titles[task.title.as_str()] > 1 => format!("{} ({})", task.title, cadence.text),
            _ => task.title.clone(),
        };
        match *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name} #{count}"),
        }
    };
    tasks.iter().map(name).collect()
}

/// The words of a title or of a `camelCase`, `snake_case` or `kebab-case` key, in lower case and in the singular.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let lower = spaced.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned()).collect()
}
