//! The knowledge folder: a file for each topic, an index, and a hidden list of what was ever written there.
//!
//! Entries are only added. The list is what lets a person reword, move or delete one without it coming back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shared::block::Block;
use shared::file::{self, Change};
use shared::markdown::{code, inline};
use shared::text::{self, counted};

use crate::likeness::{Index, Wording};
use crate::note::Insight;
use crate::worth;

const ENTRIES: Block = Block("knowledge");
const INDEX: Block = Block("index");
const WRITTEN: Block = Block("distilled");
const INDEX_FILE: &str = "index.md";
const WRITTEN_FILE: &str = ".distilled";
const SEPARATOR: &str = " · ";
const TEXT_LIMIT: usize = 400;
/// Shorter headings, such as "Notes", say nothing about a topic. In bytes.
const TELLING_SUBJECT: usize = 14;

#[derive(Default)]
pub struct Folder {
    path: PathBuf,
    /// Each topic's text.
    files: BTreeMap<String, String>,
    /// Every list item in those files, a person's too, with its topic.
    items: Index<String>,
    /// The topic that each id went to.
    written: BTreeMap<String, String>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let mut folder = Self { path: path.to_owned(), ..Self::default() };
        let listing = match fs::read_dir(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(folder),
            listing => {
                listing.and_then(Iterator::collect::<Result<Vec<_>, _>>).with_context(|| path.display().to_string())?
            }
        };
        for file in listing.iter().map(fs::DirEntry::path).filter(|file| file.is_file()) {
            let topic = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
            if let Some(topic) = topic.filter(|topic| !topic.eq_ignore_ascii_case("index") && !topic.starts_with('.')) {
                folder.files.insert(topic.to_owned(), text::read_file(&file)?);
            }
        }
        for (topic, text) in &folder.files {
            items(text).for_each(|item| folder.items.add(Wording::of(item), topic.clone()));
        }
        let list = path.join(WRITTEN_FILE);
        let body =
            file::read_exact(&list).and_then(|text| WRITTEN.read(&text)).with_context(|| list.display().to_string())?;
        let pairs = body.iter().flat_map(|body| body.lines()).filter_map(|line| line.split_once(' '));
        folder.written = pairs.map(|(id, topic)| (id.to_owned(), topic.to_owned())).collect();
        Ok(folder)
    }

    pub fn topics(&self) -> Vec<&str> {
        self.files.keys().map(String::as_str).collect()
    }

    /// The topic that has this insight, or had it until a person took it out.
    pub fn topic_of(&self, insight: &Insight) -> Option<&str> {
        let by_wording = || self.items.find(&Wording::of(&text::clip(&insight.note.text, TEXT_LIMIT)));
        insight.ids.iter().find_map(|id| self.written.get(id)).or_else(by_wording).map(String::as_str)
    }

    /// Adds the insights that are new to their topics' files, notes all as written, and renews the index.
    pub fn add(mut self, insights: &[(&Insight, String, bool)], dry_run: bool) -> Result<Vec<Change>> {
        let mut additions = BTreeMap::<&str, String>::new();
        for (insight, topic, is_new) in insights {
            self.written.extend(insight.ids.iter().map(|id| (id.clone(), topic.clone())));
            if *is_new {
                *additions.entry(topic).or_default() += &entry(insight);
            }
        }
        let mut changes = Vec::new();
        for (topic, lines) in additions {
            let change = file::edit(&self.path.join(format!("{topic}.md")), dry_run, |old| {
                let title = if old.is_empty() { format!("# {}\n", inline(topic, 80)) } else { String::new() };
                ENTRIES.write(&(title + old), &(ENTRIES.read(old)?.unwrap_or_default() + &lines))
            })?;
            self.files.insert(topic.to_owned(), change.new.clone());
            changes.push(change);
        }
        if !self.files.is_empty() || self.path.join(INDEX_FILE).exists() {
            changes.push(file::edit(&self.path.join(INDEX_FILE), dry_run, |old| INDEX.write(old, &self.index()))?);
        }
        // Last, so that a run that is killed before this loses nothing: the next finds its entries by their wording.
        if !self.written.is_empty() {
            let list: String = self.written.iter().map(|(id, topic)| format!("{id} {topic}\n")).collect();
            file::edit(&self.path.join(WRITTEN_FILE), dry_run, |old| WRITTEN.write(old, &list))?;
        }
        Ok(changes)
    }

    fn index(&self) -> String {
        let line = |(topic, text): (&String, &String)| {
            let target: String = topic
                .chars()
                .map(|c| {
                    if c.is_ascii() && !c.is_alphanumeric() && !"-_.".contains(c) {
                        format!("%{:02X}", c as u32)
                    } else {
                        c.into()
                    }
                })
                .collect();
            let about = subjects(text).into_iter().map(|subject| inline(subject, 40)).collect::<Vec<_>>().join("; ");
            let colon = if about.is_empty() { "" } else { ": " };
            format!(
                "- [{}]({target}.md), {}{colon}{about}\n",
                inline(&topic.replace(['[', ']'], ""), 80),
                counted(items(text).count(), "note")
            )
        };
        format!(
            "# Knowledge index\n\nOpen the one topic that you need.\n\n{}",
            self.files.iter().map(line).collect::<String>()
        )
    }
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines()
        .filter_map(|line| line.trim_start().strip_prefix("- ").or_else(|| line.trim_start().strip_prefix("* ")))
}

/// What each list item says, without its citation.
fn items(text: &str) -> impl Iterator<Item = &str> {
    lines(text).filter_map(|line| line.split(SEPARATOR).next())
}

/// The headings under which the latest entries were written.
fn subjects(text: &str) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let subjects = lines(text).rev().filter_map(|line| line.split(SEPARATOR).nth(1)?.strip_prefix("on "));
    subjects.filter(|subject| subject.len() >= TELLING_SUBJECT && seen.insert(*subject)).take(3).collect()
}

fn entry(insight: &Insight) -> String {
    let (note, event) = (&insight.note, &insight.note.event);
    let plain = |text: &str, limit| inline(&text.replace(SEPARATOR, ", "), limit);
    let heading = event
        .context
        .as_deref()
        .filter(|heading| worth::heading_reason(heading).is_none() && !note.text.contains(heading));
    let line = event.line.map(|line| format!(":{line}")).unwrap_or_default();
    let parts = [
        Some(plain(&note.text, TEXT_LIMIT)),
        heading.map(subject).filter(|subject| !subject.is_empty()).map(|subject| format!("on {}", plain(subject, 60))),
        note.day.map(|day| day.to_string()),
        event.file.as_ref().map(|file| code(&format!("{file}{line}"), 300)),
    ];
    format!("- {}\n", parts.into_iter().flatten().collect::<Vec<_>>().join(SEPARATOR))
}

/// A heading without its time, date and emoji.
fn subject(heading: &str) -> &str {
    let start = heading.trim_start_matches(|c: char| !c.is_alphabetic());
    let end = start.find(['(', '（', '[']).unwrap_or(start.len());
    start[..end].trim_end_matches(|c: char| !c.is_alphabetic())
}
