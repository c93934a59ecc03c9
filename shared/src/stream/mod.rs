//! Records on stdin and stdout, one JSON object a line.

mod input;

use std::io::{self, BufWriter, Stdout, Write};

use anyhow::Result;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::input::{has_input, read, read_prepared};
use crate::cli::Outcome;
use crate::record::{Counts, Event, Kind, Record, Summary};

/// One record as it arrived.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Its `kind`; `note` when it has none.
    pub kind: &'a str,
    /// The JSON object.
    pub json: &'a str,
}

/// A line that is not the record it should be. Returned from [`read`]'s callback, it skips that line only.
#[derive(Debug)]
pub struct BadLine(pub String);

impl std::fmt::Display for BadLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadLine {}

impl<'a> Line<'a> {
    /// The kind of event that this is, if it is one.
    pub fn event_kind(&self) -> Option<Kind> {
        Kind::from_name(self.kind)
    }

    /// The event, if it is one.
    pub fn event(&self) -> Result<Option<Event>, BadLine> {
        self.event_kind().map(|_| self.parse()).transpose()
    }

    /// The typed record.
    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T, BadLine> {
        serde_json::from_str(self.json).map_err(|error| BadLine(format!("not a valid {} record: {error}", self.kind)))
    }

    /// The JSON object with these fields set, and removed where they are null. All others are kept as they were.
    pub fn with(&self, fields: impl IntoIterator<Item = (&'static str, Value)>) -> Result<String, BadLine> {
        let mut object: Map<String, Value> = self.parse()?;
        for (name, value) in fields {
            match value {
                Value::Null => object.shift_remove(name),
                value => object.insert(name.to_owned(), value),
            };
        }
        Ok(Value::Object(object).to_string())
    }
}

/// Stdout, counting the records written so that the next stage can tell whether all of them arrived.
#[derive(Debug)]
pub struct Output {
    writer: BufWriter<Stdout>,
    wrote: Counts,
}

impl Default for Output {
    fn default() -> Self {
        Self { writer: BufWriter::with_capacity(1 << 16, io::stdout()), wrote: Counts::default() }
    }
}

impl Output {
    /// Writes a record.
    pub fn write(&mut self, record: &impl Record) -> Result<()> {
        self.wrote.add(record.kind(), 1);
        self.serialize(record)
    }

    /// Passes on a record that this tool has no use for.
    pub fn pass(&mut self, line: Line<'_>) -> Result<()> {
        line.parse::<IgnoredAny>()?;
        self.write_json(line.kind, &[line.json.as_bytes()])
    }

    /// Writes one record that is already valid JSON, given in pieces.
    pub fn write_json(&mut self, kind: &str, pieces: &[&[u8]]) -> Result<()> {
        self.wrote.add(kind, 1);
        pieces.iter().try_for_each(|piece| self.writer.write_all(piece))?;
        Ok(self.writer.write_all(b"\n")?)
    }

    /// Ends the stream with the summary, and gives the exit code that it calls for.
    pub fn finish(mut self, mut summary: Summary) -> Result<Outcome> {
        summary.wrote = std::mem::take(&mut self.wrote);
        summary.text = summary.describe();
        self.serialize(&summary)?;
        self.close()?;
        Ok(summary.outcome())
    }

    /// Ends the output of a tool that starts no pipeline, and so writes no summary.
    pub fn close(mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }

    fn serialize(&mut self, record: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.writer, record).map_err(io::Error::from)?;
        Ok(self.writer.write_all(b"\n")?)
    }
}

/// Prints text on stdout. Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    Ok(stdout.flush()?)
}
