//! Bytes to text, and text to a size that fits.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memrchr};

/// The longest line that any tool reads.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// The largest file that any tool reads whole: Markdown, YAML, JSON.
pub const MAX_DOCUMENT_BYTES: usize = 16 << 20;

/// UTF-8 without a byte-order mark, from UTF-8 or from UTF-16 that has one.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The whole of an already [`decoded`] document. Invalid UTF-8 becomes U+FFFD.
pub fn read_all(reader: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take(MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_DOCUMENT_BYTES, "larger than the limit of {} MiB", MAX_DOCUMENT_BYTES >> 20);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The text of a file that is only read. [`crate::file::edit`] is for one that is written back.
pub fn read_file(path: &Path) -> Result<String> {
    let read = || read_all(decoded(File::open(path)?));
    read().with_context(|| path.display().to_string())
}

/// Reads numbered lines of bounded length from already [`decoded`] input.
pub struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    number: u64,
}

/// A line longer than [`MAX_LINE_BYTES`]. It was passed over without being kept in memory.
#[derive(Debug)]
pub struct TooLong;

impl std::fmt::Display for TooLong {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)
    }
}

/// A line's number, from 1, and its text without the line ending.
pub type NumberedLine<'a> = (u64, Result<Cow<'a, str>, TooLong>);

impl<R: BufRead> Lines<R> {
    /// Starts at line 1.
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), number: 0 }
    }

    /// The next line. Invalid UTF-8 becomes U+FFFD.
    pub fn next_line(&mut self) -> io::Result<Option<NumberedLine<'_>>> {
        self.buffer.clear();
        if self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.buffer)? == 0 {
            return Ok(None);
        }
        self.number += 1;
        let line = self.buffer.strip_suffix(b"\n").unwrap_or(&self.buffer);
        if line.len() > MAX_LINE_BYTES {
            self.reader.skip_until(b'\n')?;
            return Ok(Some((self.number, Err(TooLong))));
        }
        Ok(Some((self.number, Ok(lossy(line.strip_suffix(b"\r").unwrap_or(line))))))
    }
}

/// Reads already [`decoded`] input in blocks of whole lines, which threads can share out and borrow their lines from.
pub struct Blocks<R> {
    reader: R,
    size: u64,
    buffer: Vec<u8>,
    /// How much of the buffer the last block was.
    used: usize,
    /// A failed read, held back until what came before it has been given out.
    error: Option<io::Error>,
}

/// What [`Blocks`] gives.
pub enum Block<'a> {
    /// Whole lines. Invalid UTF-8 has become U+FFFD.
    Lines(Cow<'a, str>),
    /// One line that is [`TooLong`].
    TooLong,
}

impl<R: BufRead> Blocks<R> {
    /// Blocks of about `size` bytes.
    pub fn new(reader: R, size: u64) -> Self {
        Self { reader, size, buffer: Vec::with_capacity(size as usize), used: 0, error: None }
    }

    /// The next block.
    pub fn next_block(&mut self) -> io::Result<Option<Block<'_>>> {
        self.buffer.drain(..self.used);
        self.used = 0;
        while self.used == 0 {
            if let Some(error) = self.error.take() {
                return Err(error);
            }
            let start = self.buffer.len();
            let read = self.reader.by_ref().take(self.size).read_to_end(&mut self.buffer);
            let more = &self.buffer[start..];
            let first_end = memchr(b'\n', more).map(|end| start + end + 1);
            if first_end.unwrap_or(self.buffer.len()) > MAX_LINE_BYTES + 1 {
                self.used = first_end.unwrap_or(self.buffer.len());
                if first_end.is_none() {
                    self.reader.skip_until(b'\n')?;
                }
                return Ok(Some(Block::TooLong));
            }
            self.used = match read {
                Ok(0) if start == 0 => return Ok(None),
                Ok(0) => start,
                _ => memrchr(b'\n', more).map_or(0, |end| start + end + 1),
            };
            self.error = read.err();
        }
        let text = lossy(&self.buffer[..self.used]);
        // Where no line ends in `\n`, they end in `\r` alone.
        Ok(Some(Block::Lines(if text.contains('\n') { text } else { text.replace('\r', "\n").into() })))
    }
}

/// Splits after the first line ending at or past each `size` bytes. With 0, that gives the lines.
pub fn pieces(mut text: &str, size: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end =
            text.as_bytes().get(size..).and_then(|rest| memchr(b'\n', rest)).map_or(text.len(), |at| size + at + 1);
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}

/// `String::from_utf8_lossy`, which alone is several times slower on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// At most `limit` characters, the last of them `…` when something was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let mut rest = text.char_indices().skip(limit.saturating_sub(1));
    match (rest.next(), rest.next()) {
        (Some((end, _)), Some(_)) => Cow::Owned(format!("{}…", text[..end].trim_end())),
        _ => Cow::Borrowed(text),
    }
}

/// The text on one line: runs of white space and control characters become one space. The marks that reorder text on
/// screen go too, since they could make a lesson read differently to a person than to a model.
pub fn one_line(text: &str) -> String {
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut line = String::with_capacity(text.len());
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// `1 file`, `2 files`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(0);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("백업 실패", 5), "백업 실패");
        assert_eq!(clip("백업 실패함", 5), "백업 실…");
    }

    #[test]
    fn an_overlong_line_is_passed_over_and_the_next_is_read() {
        let input = format!("{}\r\nlast", "x".repeat(MAX_LINE_BYTES + 5));
        let mut lines = Lines::new(input.as_bytes());
        assert!(matches!(lines.next_line().unwrap(), Some((1, Err(TooLong)))));
        assert!(matches!(lines.next_line().unwrap(), Some((2, Ok(text))) if text == "last"));
    }
}
