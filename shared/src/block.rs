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

struct Place {
    whole: Range<usize>,
    body: Range<usize>,
}

impl Block {
    /// The lessons in an agent's memory file.
    pub const LESSONS: Self = Self("lessons");
    /// A report.
    pub const REPORT: Self = Self("report");
    /// What was moved out of a memory or corrections file.
    pub const ARCHIVE: Self = Self("archive");

    /// The block's body, with `\n` line endings, or `None` if the file has no such block.
    pub fn read(self, file: &str) -> Result<Option<String>> {
        Ok(self.find(file)?.map(|place| file[place.body].replace("\r\n", "\n")))
    }

    /// The file with the block's body replaced, or with the block added at its end, in the file's own line endings.
    pub fn write(self, file: &str, body: &str) -> Result<String> {
        let is_plain = body.lines().all(|line| Marker::parse(line).is_none()) && self.find(body).is_ok();
        ensure!(is_plain, "a block cannot hold a marker line");
        let newline = if file.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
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
        for (line, number) in file.split_inclusive('\n').zip(1..) {
            let span = offset..offset + line.len();
            offset = span.end;
            if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") {
                bail!("line {number} is a merge-conflict marker; resolve the conflict first");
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
    fn damaged_doubled_and_newer_blocks_are_refused() {
        let good = Block::LESSONS.write("", "a\n").unwrap();
        for bad in
            [good.repeat(2), good.replace(":end", ":edn"), good.replace("v1", "v2"), format!("<<<<<<< HEAD\n{good}")]
        {
            assert!(Block::LESSONS.write(&bad, "b\n").is_err(), "{bad}");
        }
    }
}
