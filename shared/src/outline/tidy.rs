//! Rewrites what agents write as the Markdown that they meant, and remembers where each line came from.

use foldhash::HashMap;

use crate::block::{Fence, Marker};

const BULLETS: [char; 6] = ['•', '・', '◦', '▪', '‣', '●'];

/// A tidied document.
#[derive(Default)]
pub struct Tidy {
    pub text: String,
    /// Where each line of `text` starts, and its number in the original.
    starts: Vec<(usize, u64)>,
}

impl Tidy {
    pub fn new(document: &str) -> Self {
        // A no-break space, as French typing and pasted text leave, would unmake a heading or a bullet.
        let mut document = super::with_line_feeds(document.trim_start_matches('\u{feff}'));
        for space in ["\u{a0}", "\u{202f}"] {
            if document.contains(space) {
                document = document.replace(space, " ").into();
            }
        }
        let mut lines: Vec<&str> = document.lines().collect();
        let front_matter = front_matter_length(&lines);
        lines[..front_matter].fill("");
        blank_marked_blocks(&mut lines);
        let last_comment_end = lines.iter().rposition(|line| line.contains("-->"));
        let mut tidy = Self::default();
        let (mut at, mut unclosed_until) = (0, 0);
        while let Some(&line) = lines.get(at) {
            if let Some(fence) = Fence::of(line) {
                at = tidy.push_code(&lines, at, fence, &mut unclosed_until);
                continue;
            }
            let mut rest = line;
            if line.trim_start().starts_with("<!--") {
                rest = "";
                // A comment that is never closed would hide the rest of the file.
                while last_comment_end.is_some_and(|last| at <= last) {
                    if let Some((_, after)) = lines[at].split_once("-->") {
                        rest = after.trim_start();
                        break;
                    }
                    at += 1;
                }
            }
            for part in unexpanded_lines(rest) {
                tidy.push_prose(part, at);
            }
            at += 1;
        }
        tidy
    }

    /// The original line of a place in `text`.
    pub fn line_at(&self, offset: usize) -> u64 {
        let after = self.starts.partition_point(|&(start, _)| start <= offset);
        self.starts.get(after.saturating_sub(1)).map_or(1, |&(_, line)| line)
    }

    fn push(&mut self, parts: &[&str], index: usize) {
        self.starts.push((self.text.len(), index as u64 + 1));
        self.text.extend(parts.iter().copied().chain(["\n"]));
    }

    fn last_line_is_contained(&self) -> bool {
        self.starts.last().is_some_and(|&(start, _)| starts_container(&self.text[start..]))
    }

    fn push_prose(&mut self, line: &str, index: usize) {
        let is_frame = |c: char| ('\u{2500}'..='\u{257f}').contains(&c);
        let line = if line.trim_start().starts_with(is_frame) {
            line.trim_matches(|c: char| is_frame(c) || c.is_whitespace())
        } else {
            line
        };
        let words = line.trim();
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        // An unindented field below a list, quote or table is no part of it, whatever CommonMark says.
        let is_field = || words.starts_with("**") || words.chars().take(30).any(|c| c == ':' || c == '：');
        if indent.is_empty() && !starts_container(words) && self.last_line_is_contained() && is_field() {
            self.push(&[], index);
        }
        match words.strip_prefix(BULLETS) {
            Some(item) => self.push(&[indent, "- ", item.trim_start()], index),
            // Under a line of text, these would turn it into a heading.
            None if words == "---" => self.push(&[indent, "***"], index),
            None if words == "-" => self.push(&[], index),
            // An HTML block would swallow the Markdown below it.
            None if words.starts_with('<') && words.ends_with('>') => self.push(&[], index),
            None if words.starts_with('<') => self.push(&[indent, "\\", words], index),
            None => self.push(&[line], index),
        }
    }

    /// Copies the code block that opens at `start`, and returns the index of the line after it.
    ///
    /// `unclosed_until` is how far an earlier fence searched in vain, so that no line is searched again and again.
    fn push_code(&mut self, lines: &[&str], start: usize, fence: Fence<'_>, unclosed_until: &mut usize) -> usize {
        let (mut heading, mut closer) = (None, None);
        let mut at = start + 1;
        while let Some(&line) = lines.get(at).filter(|_| heading.is_none() || at >= *unclosed_until) {
            match Fence::of(line).filter(|other| other.marks.starts_with(fence.marks)) {
                Some(other) if other.info.is_empty() => {
                    closer = Some(at);
                    break;
                }
                Some(_) if heading.is_some() && !matches!(fence.info, "markdown" | "md") => break,
                _ if heading.is_none() && is_heading(line) => heading = Some(at),
                _ => {}
            }
            at += 1;
        }
        if closer.is_none() {
            *unclosed_until = at.max(*unclosed_until);
        }
        let end = closer.or(heading).unwrap_or(lines.len());
        // One indent throughout, or a fence in a list item would end at its first unindented line.
        self.push(&[fence.indent, fence.marks], start);
        for (line, index) in lines[start + 1..end].iter().zip(start + 1..) {
            self.push(&[fence.indent, line.strip_prefix(fence.indent).unwrap_or(line)], index);
        }
        self.push(&[fence.indent, fence.marks], end);
        end + usize::from(closer.is_some())
    }
}

fn starts_container(line: &str) -> bool {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", " ", "\t", ">", "|"].iter().any(|mark| line.starts_with(mark))
        || line.starts_with(BULLETS)
        || (numbered.len() < line.len() && (numbered.starts_with(". ") || numbered.starts_with(") ")))
}

/// A single `#` starts a comment in most code, so it counts only before a date.
fn is_heading(line: &str) -> bool {
    line.starts_with("# 20") || (line.starts_with("##") && line.trim_start_matches('#').starts_with(' '))
}

fn front_matter_length(lines: &[&str]) -> usize {
    let is_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains([' ', '*', '#']));
    match lines {
        [first, second, ..] if first.trim_end() == "---" && is_key(second) => {
            let mut inside = lines[1..].iter().take_while(|line| !is_heading(line));
            inside.position(|line| matches!(line.trim_end(), "---" | "...")).map_or(0, |end| end + 2)
        }
        _ => 0,
    }
}

/// Blanks Thrice's blocks and OpenClaw's (`<!-- openclaw:dreaming:rem:start -->`). One of ours that has lost its end
/// runs to the end of the file, since our own words must never come back as evidence.
fn blank_marked_blocks(lines: &mut [&str]) {
    let mut starts: HashMap<&str, usize> = HashMap::default();
    let (mut ours_since, mut spans) = (HashMap::default(), Vec::new());
    for (at, &line) in lines.iter().enumerate().filter(|(_, line)| line.contains("<!--")) {
        let theirs = line.trim().strip_prefix("<!-- openclaw:").and_then(|rest| rest.rsplit_once(':'));
        match (Marker::parse(line), theirs) {
            (Some(Marker::Start(name, _)), _) => drop(ours_since.entry(name).or_insert(at)),
            (Some(Marker::End(name)), _) => spans.extend(ours_since.remove(name).map(|start| (start, at + 1))),
            (_, Some((name, "start -->"))) => drop(starts.insert(name, at)),
            (_, Some((name, "end -->"))) => spans.extend(starts.remove(name).map(|start| (start, at + 1))),
            _ => {}
        }
    }
    spans.extend(ours_since.into_values().map(|start| (start, lines.len())));
    spans.sort_unstable();
    let mut blank_until = 0;
    for (start, end) in spans {
        lines[start.max(blank_until)..end.max(blank_until)].fill("");
        blank_until = blank_until.max(end);
    }
}

/// The lines that `echo "a\n- b"` was meant to write. A `\n` in a code span or a path is left alone.
fn unexpanded_lines(line: &str) -> Vec<&str> {
    let (mut parts, mut start, mut in_code) = (Vec::new(), 0, false);
    for at in memchr::memchr2_iter(b'\\', b'`', line.as_bytes()) {
        in_code ^= line.as_bytes()[at] == b'`';
        let Some(next) = line[at..].strip_prefix("\\n").filter(|_| !in_code) else { continue };
        let word = next.trim_start_matches(|c: char| c.is_alphanumeric() || c == ' ');
        let starts_a_field = word.starts_with([':', '：']) && !next.starts_with(char::is_lowercase);
        let starts_a_block = ["- ", "* ", "**", "#", "\\n"].iter().any(|mark| next.trim_start().starts_with(mark))
            || (next.starts_with(|c: char| c.is_ascii_digit()) && word.starts_with(". "));
        if starts_a_block || starts_a_field || next.is_empty() || (start == at && at > 0) {
            parts.push(&line[start..at]);
            start = at + 2;
        }
    }
    parts.push(&line[start..]);
    parts
}
