//! A block's body as entries that can be told apart on the next run, whatever a person did to them meanwhile.

use std::collections::BTreeSet;

const SEEN: &str = "<!-- seen: ";

/// A line at the margin, with the indented lines below it.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// The first line, up to our comment.
    pub text: String,
    /// The words of our comment, the id first. A line that a person wrote has none.
    pub tags: Vec<String>,
    /// What a person typed after the comment.
    pub tail: String,
    pub below: Vec<String>,
}

impl Entry {
    pub fn id(&self) -> Option<&str> {
        self.tags.first().map(String::as_str)
    }

    pub fn markdown(&self) -> String {
        let comment = if self.tags.is_empty() { String::new() } else { format!(" <!-- {} -->", self.tags.join(" ")) };
        let below: String = self.below.iter().flat_map(|line| [line, "\n"]).collect();
        format!("{}{comment}{}\n{below}", self.text, self.tail)
    }
}

/// An entry's id. Agents pay for every character of these files, and a block holds few entries, so it is short.
pub fn id<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    shared::id::short(shared::id::hash(parts))[..8].to_owned()
}

/// The entries, and the words that [`remember`] left.
pub fn parse(body: &str) -> (Vec<Entry>, BTreeSet<String>) {
    let (mut entries, mut seen) = (Vec::<Entry>::new(), BTreeSet::new());
    for line in body.lines().filter(|line| !line.trim().is_empty()) {
        if let Some(words) = line.trim().strip_prefix(SEEN) {
            seen.extend(words.trim_end_matches("-->").split_whitespace().map(str::to_owned));
            continue;
        }
        match (tagged(line), entries.last_mut()) {
            (None, Some(above)) if line.starts_with([' ', '\t']) && !above.text.starts_with('#') => {
                above.below.push(line.to_owned())
            }
            (entry, _) => entries.push(entry.unwrap_or_else(|| Entry { text: line.to_owned(), ..Entry::default() })),
        }
    }
    (entries, seen)
}

fn tagged(line: &str) -> Option<Entry> {
    let (text, rest) = line.split_once("<!-- ")?;
    let (tags, tail) = rest.split_once("-->")?;
    let tags: Vec<String> = tags.split_whitespace().map(str::to_owned).collect();
    let is_ours = tags.first().is_some_and(|id| id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    is_ours.then(|| Entry { text: text.trim().to_owned(), tags, tail: tail.to_owned(), below: Vec::new() })
}

/// A last line that keeps words about entries which are no longer shown.
pub fn remember(seen: &BTreeSet<String>) -> String {
    let words: String = seen.iter().flat_map(|word| [word, " "]).collect();
    if words.is_empty() { words } else { format!("\n{SEEN}{words}-->\n") }
}
