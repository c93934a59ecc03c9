//! A log as blocks of whole lines of plain text, so that lines are borrowed and never copied.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use memchr::{memchr, memrchr};
use shared::cause::without_colour;
use shared::text::{MAX_LINE_BYTES, lossy};

const BLOCK_BYTES: u64 = 1 << 20;
const ESCAPE: u8 = 0x1b;

pub struct Blocks<R> {
    reader: R,
    buffer: Vec<u8>,
    /// How much of the buffer the last block was.
    used: usize,
    /// A failed read, held back until what came before it has been given out.
    error: Option<io::Error>,
}

pub enum Block<'a> {
    Lines(Cow<'a, str>),
    /// One line past the limit, which was passed over.
    TooLong,
}

impl<R: BufRead> Blocks<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), used: 0, error: None }
    }

    pub fn next_block(&mut self) -> io::Result<Option<Block<'_>>> {
        self.buffer.drain(..self.used);
        self.used = 0;
        while self.used == 0 {
            if let Some(error) = self.error.take() {
                return Err(error);
            }
            let start = self.buffer.len();
            let read = self.reader.by_ref().take(BLOCK_BYTES).read_to_end(&mut self.buffer);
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
        let text = plain(lossy(&self.buffer[..self.used]));
        // Where no line ends in `\n`, they end in `\r` alone.
        Ok(Some(Block::Lines(if text.contains('\n') { text } else { text.replace('\r', "\n").into() })))
    }
}

/// The text without a terminal's colour codes, and without the NULs that a crash or `copytruncate` leaves.
pub fn plain(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr::memchr2(ESCAPE, 0, text.as_bytes()).is_none() {
        return text;
    }
    // Line by line, so that a code which was cut short cannot swallow a line ending.
    let mut plain = text.split('\n').map(without_colour).collect::<Vec<_>>().join("\n");
    plain.retain(|c| c != '\0');
    plain.into()
}

/// Splits after the first line ending at or past each `size` bytes.
pub fn pieces(mut text: &str, size: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end =
            text.as_bytes().get(size..).and_then(|rest| memchr(b'\n', rest)).map_or(text.len(), |at| size + at + 1);
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}
