//! Text that is in a note but is not the writer's own account of the day: chats, restatements and shell debris.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use shared::outline::{Block, Shape};

use super::NAMES;
use super::label::Field;
use super::name::{Name, Names};

static SPEAKERS: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.entries("speakers").collect());

/// Whether the file is a conversation that OpenClaw saved. Those hold much talk about failures, and few failures.
pub fn is_saved_chat(blocks: &[Block]) -> bool {
    let is_part = |block: &Block| {
        ["Session Key", "Session ID", "Conversation Summary"].iter().any(|start| block.text.starts_with(start))
    };
    blocks.first().is_some_and(|first| first.text.starts_with("Session: ")) && blocks.iter().take(8).any(is_part)
}

/// Whether a program copied the line from an earlier day.
pub fn is_restated(line: &str) -> bool {
    line.starts_with("Candidate: ")
        || ["[auto-compact]", "[score=", "[confidence="].iter().any(|mark| line.contains(mark))
}

/// The line without its "(carryover, day 6)", if it has one.
pub fn without_carry_mark(line: &str) -> Option<String> {
    let names = line.contains(['(', '（', '[', ':', '：']).then(|| Names::of(line))?;
    let mark = names.spans(Name::Carried).find(|mark| {
        let before = line[..mark.start].trim_end();
        before.ends_with(['(', '（', '[']) || (before.is_empty() && line[mark.end..].starts_with([':', '：']))
    })?;
    let before = line[..mark.start].trim_end_matches([' ', '(', '（', '[']);
    let ends: &[char] = if mark.start == 0 { &[':', '：'] } else { &[')', '）', ']'] };
    let after = line[mark.end..].split_once(ends).map_or("", |(_, after)| after);
    Some(format!("{before}{after}").trim().to_owned())
}

pub fn remove_chats_and_debris(blocks: &mut Vec<Block>) {
    let mut keep = Vec::with_capacity(blocks.len());
    for section in blocks.chunk_by(|_, next| !matches!(next.shape, Shape::Heading(_))) {
        let chat = chat_in(section);
        keep.extend(section.iter().enumerate().map(|(at, block)| !chat.contains(&at) && !is_debris(block)));
    }
    let mut keep = keep.into_iter();
    blocks.retain(|_| keep.next().unwrap_or(true));
}

/// From a section's first turn to the end of its last.
fn chat_in(section: &[Block]) -> std::ops::Range<usize> {
    let mut turns: HashMap<&str, usize> = HashMap::default();
    section.iter().filter_map(speaker).for_each(|name| *turns.entry(name).or_default() += 1);
    let has_known_speaker = turns.keys().any(|name| SPEAKERS.contains(name.to_lowercase().as_str()));
    let takes_turns = (2..=4).contains(&turns.len()) && turns.values().any(|count| *count > 1);
    if !has_known_speaker && !takes_turns {
        return 0..0;
    }
    let first = section.iter().position(|block| speaker(block).is_some()).unwrap_or(0);
    let last = section.iter().rposition(|block| speaker(block).is_some()).unwrap_or(0);
    let opens_list = section[last].text.ends_with([':', '：']);
    let goes_on = |block: &&Block| block.continues || (opens_list && block.depth > 0);
    first..last + 1 + section[last + 1..].iter().take_while(goes_on).count()
}

/// The name that starts a line such as `assistant: …` or `[10:02] Mina: …`.
fn speaker(block: &Block) -> Option<&str> {
    let line = Some(block.text.as_str()).filter(|_| block.shape == Shape::Line)?;
    let line = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(line, |(_, rest)| rest);
    let is_clock = |word: &str| word.len() == 5 && word.contains(':') && word.starts_with(|c: char| c.is_ascii_digit());
    let line = line.split_once(' ').filter(|(word, _)| is_clock(word)).map_or(line, |(_, rest)| rest);
    let line = line.strip_prefix("System (untrusted)").map_or(line, |_| "System:");
    let name = line.split_once([':', '：'])?.0.trim_matches(['<', '>']);
    let is_name = (1..=24).contains(&name.len()) && name.chars().all(char::is_alphabetic);
    let is_known = || SPEAKERS.contains(name.to_lowercase().as_str());
    // `**System:** macOS` and an indented `Type: format` are fields, and `FAIL:` is a status.
    let is_bold = block.bold > 0 && block.text.get(..block.bold).is_some_and(|lead| lead.contains(name));
    let is_status = || name.bytes().all(|byte| byte.is_ascii_uppercase()) && !is_known();
    let is_field = || {
        block.depth > 0
            || is_status()
            || Field::labelled(name, "").is_some()
            || (is_bold && (name == "System" || !is_known()))
    };
    (is_name && !is_field()).then_some(name)
}

/// What a here-document leaves behind, and the escaped bullets of a pasted message.
fn is_debris(block: &Block) -> bool {
    let starts = ["echo \"", "echo '", "cat >", "cat <<", "- "];
    block.shape == Shape::Line && (block.text == "EOF" || starts.iter().any(|start| block.text.starts_with(start)))
}
