//! A log as blocks of whole lines of plain text, so that lines are borrowed and never copied.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use memchr::{memchr, memrchr};
use shared::text::{MAX_LINE_BYTES, lossy};

const BLOCK_BYTES: u64 = 1 << 20;
const ESCAPE: char = '\u{1b}';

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
        Ok(Some(Block::Lines(plain(lossy(&self.buffer[..self.used])))))
    }
}

/// The text without a terminal's colour codes, and without the NULs that a crash or `copytruncate` leaves.
pub fn plain(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr::memchr2(ESCAPE as u8, 0, text.as_bytes()).is_none() {
        return text;
    }
    let mut pieces = text.split(ESCAPE);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = match piece.as_bytes() {
            [b'[', rest @ ..] => {
                let parameters = rest.iter().take_while(|byte| (b' '..b'@').contains(byte)).count();
                1 + parameters + usize::from(rest.get(parameters).is_some_and(u8::is_ascii_graphic))
            }
            [b']', rest @ ..] => 1 + rest.iter().take_while(|byte| !byte.is_ascii_control()).count(),
            [b'(', b'B', ..] => 2,
            [b'\\', ..] => 1,
            _ => 0,
        };
        plain.push_str(piece[code..].trim_start_matches('\u{7}'));
    }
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
