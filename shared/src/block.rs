//! The marked-block editor. A block is the lines between two marker comments; bytes outside it never change.
//!
//! ```text
//! <!-- thrice:lessons:start v1 -->
//! …
//! <!-- thrice:lessons:end -->
//! ```

use std::ops::Range;

use anyhow::{Result, bail, ensure};

const VERSION: u32 = 1;
const OPEN: &str = "<!-- thrice:";

/// One kind of block, by the name in its markers. A file holds at most one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block(pub &'static str);

/// A line that opens or closes a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker<'a> {
    /// The block's name and format version.
    Start(&'a str, u32),
    /// The block's name.
    End(&'a str),
}

impl<'a> Marker<'a> {
    /// Reads a marker that stands alone on its line. One that is quoted within a line is only text.
    pub fn parse(line: &'a str) -> Option<Self> {
        let inside = line.trim_start_matches('\u{feff}').trim().strip_prefix(OPEN)?.strip_suffix("-->")?.trim_end();
        match inside.split_once(':')? {
            (name, "end") => Some(Self::End(name)),
            (name, rest) => Some(Self::Start(name, rest.strip_prefix("start v")?.parse().ok()?)),
        }
    }
}

/// A line that opens or closes fenced code.
#[derive(Clone, Copy)]
pub(crate) struct Fence<'a> {
    pub indent: &'a str,
    pub marks: &'a str,
    pub info: &'a str,
}

impl<'a> Fence<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let words = line.trim_start_matches([' ', '\t']);
        let mark = words.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let (marks, info) = words.split_at(words.len() - words.trim_start_matches(mark).len());
        let indent = &line[..line.len() - words.len()];
        (marks.len() >= 3 && !info.contains('`')).then_some(Self { indent, marks, info: info.trim() })
    }

    fn closes(self, opener: Self) -> bool {
        self.info.is_empty() && self.marks.starts_with(opener.marks)
    }
}

struct Place {
    whole: Range<usize>,
    body: Range<usize>,
}

impl Block {
    /// The lessons in an agent's memory file.
    pub const LESSONS: Self = Self("lessons");

    /// The block's body, with `\n` line endings, or `None` if the file has no such block.
    pub fn read(self, file: &str) -> Result<Option<String>> {
        Ok(self.find(file)?.map(|place| file[place.body].replace("\r\n", "\n")))
    }

    /// The file with the block's body replaced, or with the block added at its end, in the file's own line endings.
    pub fn write(self, file: &str, body: &str) -> Result<String> {
        let is_plain = body.lines().all(|line| Marker::parse(line).is_none()) && self.find(body).is_ok();
        ensure!(is_plain, "a block cannot hold a marker line");
        let newline = crate::file::newline(file);
        let body: String = body.lines().flat_map(|line| [line, newline]).collect();
        if let Some(place) = self.find(file)? {
            return Ok([&file[..place.body.start], &body, &file[place.body.end..]].concat());
        }
        let gap = match file.lines().next_back() {
            None => 0,
            Some(_) if !file.ends_with('\n') => 2,
            Some(last) => usize::from(!last.trim().is_empty()),
        };
        let name = self.0;
        Ok(format!(
            "{file}{}{OPEN}{name}:start v{VERSION} -->{newline}{body}{OPEN}{name}:end -->{newline}",
            newline.repeat(gap)
        ))
    }

    /// The file without the block and its markers.
    pub fn remove(self, file: &str) -> Result<String> {
        Ok(self
            .find(file)?
            .map_or_else(|| file.to_owned(), |place| [&file[..place.whole.start], &file[place.whole.end..]].concat()))
    }

    fn find(self, file: &str) -> Result<Option<Place>> {
        let name = self.0;
        let ours = format!("{OPEN}{name}:");
        let (mut starts, mut ends, mut offset) = (Vec::new(), Vec::new(), 0);
        // The open code fence, and how many starts and ends came before it.
        let mut open: Option<(Fence<'_>, usize, usize)> = None;
        for (line, number) in file.split_inclusive('\n').zip(1..) {
            let span = offset..offset + line.len();
            offset = span.end;
            if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") {
                bail!("line {number} is a merge-conflict marker; resolve the conflict first");
            }
            match (Fence::of(line), open) {
                (Some(fence), Some((opener, starts_before, ends_before))) if fence.closes(opener) => {
                    // A whole pair in a closed fence is a quoted example. Half of one means that a fence was left open.
                    if starts.len() - starts_before == ends.len() - ends_before {
                        starts.truncate(starts_before);
                        ends.truncate(ends_before);
                    }
                    open = None;
                }
                (Some(fence), _) if open.is_none_or(|(opener, ..)| fence.marks == opener.marks) => {
                    open = Some((fence, starts.len(), ends.len()));
                }
                _ => {}
            }
            match Marker::parse(line) {
                Some(Marker::Start(found, version)) if found == name => {
                    ensure!(
                        version <= VERSION,
                        "line {number}: a newer Thrice wrote this block (v{version}); upgrade Thrice"
                    );
                    starts.push((number, span));
                }
                Some(Marker::End(found)) if found == name => ends.push((number, span)),
                _ if line.trim_start().starts_with(&ours) => {
                    bail!("line {number}: the marker is damaged; mend it or remove the block")
                }
                _ => {}
            }
        }
        match (starts.as_slice(), ends.as_slice()) {
            ([], []) => Ok(None),
            ([(_, start)], [(_, end)]) if start.end <= end.start => {
                Ok(Some(Place { whole: start.start..end.end, body: start.end..end.start }))
            }
            _ => {
                let lines =
                    |markers: &[(usize, Range<usize>)]| markers.iter().map(|(line, _)| *line).collect::<Vec<_>>();
                bail!(
                    "the thrice:{name} block needs one start marker and then one end marker, but starts are on lines {:?} \
                     and ends on lines {:?}; mend them or remove the block",
                    lines(&starts),
                    lines(&ends)
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_takes_the_line_endings_of_its_file() {
        let once = Block::LESSONS.write("\u{feff}mine\r\nno newline", "a\n").unwrap() + "after";
        let twice = Block::LESSONS.write(&once, "b\nc").unwrap();
        assert_eq!(
            twice,
            "\u{feff}mine\r\nno newline\r\n\r\n<!-- thrice:lessons:start v1 -->\r\nb\r\nc\r\n<!-- thrice:lessons:end -->\r\nafter"
        );
        assert_eq!(Block::LESSONS.read(&twice).unwrap().unwrap(), "b\nc\n");
    }

    #[test]
    fn markers_in_a_closed_fence_are_only_an_example() {
        let block = Block::LESSONS.write("", "a\n").unwrap();
        let quoting = format!("```markdown\n{block}```\n");
        let written = Block::LESSONS.write(&quoting, "b\n").unwrap();
        assert!(written.starts_with(&quoting));
        assert_eq!(Block::LESSONS.read(&written).unwrap().unwrap(), "b\n");
        for left_open in [format!("```\n{block}"), format!("```\n{block}```sh\nls\n```\n")] {
            assert_eq!(Block::LESSONS.read(&left_open).unwrap().unwrap(), "a\n");
        }
    }

    #[test]
    fn damaged_doubled_and_newer_blocks_are_refused() {
        let good = Block::LESSONS.write("", "a\n").unwrap();
        for bad in
            [good.repeat(2), good.replace(":end", ":edn"), good.replace("v1", "v2"), format!("<<<<<<< HEAD\n{good}")]
        {
            assert!(Block::LESSONS.write(&bad, "b\n").is_err(), "{bad}");
        }
    }
}
