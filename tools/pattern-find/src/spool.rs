//! Where lines wait until their patterns are known: in memory while few, then in a file that has no name, so that it is
//! private and goes with the process.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use anyhow::{Context, Result};
use tempfile::SpooledTempFile;

use crate::catalog::Id;

const IN_MEMORY_BYTES: usize = 4 << 20;
const BUFFER_BYTES: usize = 1 << 17;

/// What was learnt of a line when it was read, which spares parsing it again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tag {
    /// Its variant in the catalog.
    pub variant: Option<Id>,
    /// Its turn, if it can have a sign or bear on one.
    pub turn: Option<u64>,
}

pub struct Spool {
    file: BufWriter<SpooledTempFile>,
    lines: u64,
}

impl Default for Spool {
    fn default() -> Self {
        Self { file: BufWriter::with_capacity(BUFFER_BYTES, SpooledTempFile::new(IN_MEMORY_BYTES)), lines: 0 }
    }
}

impl Spool {
    pub fn push(&mut self, tag: Tag, kind: &str, json: &str) -> Result<()> {
        let present = u64::from(tag.variant.is_some()) | u64::from(tag.turn.is_some()) << 1;
        let lengths = (kind.len() as u64) << 32 | (json.len() as u64) << 2 | present;
        let header = [lengths, tag.variant.map_or(0, Id::bits), tag.turn.unwrap_or(0)].map(u64::to_le_bytes);
        self.lines += 1;
        let parts = [header.as_flattened(), kind.as_bytes(), json.as_bytes()];
        parts.iter().try_for_each(|part| self.file.write_all(part)).with_context(advice)
    }

    /// Calls `each` with every line's tag, kind and JSON, in order.
    pub fn replay(&mut self, mut each: impl FnMut(Tag, &str, &[u8]) -> Result<()>) -> Result<()> {
        self.file.rewind().with_context(advice)?;
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, self.file.get_mut());
        let mut line = Vec::new();
        for _ in 0..self.lines {
            let (tag, kind_length) = read(&mut reader, &mut line).with_context(advice)?;
            let (kind, json) = line.split_at(kind_length);
            each(tag, std::str::from_utf8(kind)?, json)?;
        }
        Ok(())
    }
}

fn read(reader: &mut impl Read, line: &mut Vec<u8>) -> io::Result<(Tag, usize)> {
    let mut header = [[0; 8]; 3];
    reader.read_exact(header.as_flattened_mut())?;
    let [lengths, variant, turn] = header.map(u64::from_le_bytes);
    let kind_length = (lengths >> 32) as usize;
    line.resize(kind_length + (lengths as u32 >> 2) as usize, 0);
    reader.read_exact(line)?;
    let tag = Tag { variant: (lengths & 1 != 0).then(|| Id::of(variant)), turn: (lengths & 2 != 0).then_some(turn) };
    Ok((tag, kind_length))
}

fn advice() -> String {
    format!("cannot keep the input in {}; set TMPDIR to a folder with room for it", std::env::temp_dir().display())
}
