//! Markdown: daily notes, corrections and learnings files, memory files and task lists.
//!
//! A file's path gives its [`place`]: what sort of file it is, and its day. Its outline becomes a [`tree`] in which
//! each line knows its [`stamp`], its [`label`]led fields and, once asked, what it says as a line or as a [`heading`].
//! [`daily`] searches that tree for the [`onset`] of
//! incidents, asking [`judge`] about each line's [`cue`]s, while in a [`register`] every entry is one. Both fill in an
//! [`entry`], which becomes events.

mod cue;
mod daily;
mod echo;
mod entry;
mod heading;
mod judge;
mod label;
mod lexicon;
mod mood;
mod name;
mod onset;
mod place;
mod printed;
mod register;
mod remedy;
mod scope;
mod stamp;
mod task;
mod tree;
mod word;

use anyhow::Result;
use shared::words::Words;
use shared::{outline, text};

use self::entry::Writer;
use self::place::{Genre, Place};
use self::scope::Scope;
use super::{Format, WORDS};
use crate::input::{Input, plain_name};
use crate::sink::Sink;

pub static MARKDOWN: Format = Format { name: "markdown", in_walk: place::in_walk, recognises, read };

/// What sentences say.
const PROSE: Words = Words::new(&WORDS, "notes");
/// What labels, headings and files are called.
const NAMES: Words = Words::new(&WORDS, "notes-names");

fn recognises(input: &Input) -> bool {
    let name = plain_name(&input.path);
    if place::markdown_stem(&name).is_some() {
        return !input.head.trim().is_empty();
    }
    (!name.contains('.') || name.ends_with(".txt") || name.contains(".md."))
        && looks_like_markdown(&outline::with_line_feeds(&input.head))
}

/// A log may hold a banner or a list, so the marks must outnumber the lines that start as a log's do.
fn looks_like_markdown(head: &str) -> bool {
    let is_heading = |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let (mut lines, mut marked, mut logged) = (0, 0, 0);
    for line in head.lines().map(str::trim).filter(|line| !line.is_empty()).take(200) {
        let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let level = line.split([' ', ':']).next().unwrap_or_default();
        lines += 1;
        if is_heading(line)
            || ["- ", "* ", "• ", "**", "| ", ". "].iter().any(|mark| unnumbered.starts_with(mark))
            || ["CONTEXT", "REFLECTION", "LESSON"].contains(&level)
        {
            marked += 1;
        } else if line.starts_with(['[', '{', '\x1b'])
            || line.chars().take(20).filter(char::is_ascii_digit).count() >= 6
            || ["ERROR", "WARN", "WARNING", "INFO", "DEBUG", "FATAL", "Traceback"].contains(&level)
        {
            logged += 1;
        }
    }
    marked > logged && (marked * 2 >= lines || (is_heading(head.trim_start()) && logged * 4 <= lines))
}

fn read(input: Input, sink: &mut Sink<'_>) -> Result<()> {
    let document = text::read_all(input.body)?;
    let document = outline::with_line_feeds(&document);
    sink.count_lines(document.lines().count() as u64);
    let today = sink.clock().today();
    let mut blocks = outline::parse(&document)?;
    let place = Place::of(&input.path, &blocks, today);
    if place.genre == Genre::Checklist || echo::is_saved_chat(&blocks) {
        return Ok(());
    }
    echo::remove_chats_and_debris(&mut blocks);
    let nodes = tree::grow(blocks, today);
    let scope = Scope::of_file(&place, stamp::in_front_matter(&document, today));
    let mut writer = Writer { sink, place: &place };
    match place.genre {
        Genre::Corrections | Genre::Errors | Genre::Learnings => register::read(&nodes, &scope, &mut writer),
        _ => drop(daily::read(&nodes, &scope, &mut writer)),
    }
    task::read(&nodes, &scope, &mut writer);
    Ok(())
}
