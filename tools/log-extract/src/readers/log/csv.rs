//! CSV logs, as programs write them and as spreadsheets save them.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail};
use csv::{ByteRecord, ReaderBuilder};
use shared::id;
use shared::text::{MAX_LINE_BYTES, lossy};

use super::fields::{Field, Fields, Role};
use super::meaning::Meaning;
use super::name;
use super::story::{Place, Story};
use crate::input::Input;
use crate::sink::Sink;

/// How many rows of titles may stand above the header.
const MAX_TITLE_ROWS: usize = 20;

/// The bytes that end a cell and a row.
type Dialect = (u8, u8);

/// Where the header is, and what it says.
struct Table {
    dialect: Dialect,
    /// The rows up to and including the header.
    rows_above: usize,
    header: ByteRecord,
    columns: Vec<Option<Field>>,
}

impl Table {
    fn find(head: &str) -> Option<Self> {
        // With `\n` as the terminator, line numbers are right for CRLF too, and cells are trimmed anyway.
        let terminator = if head.contains('\n') { b'\n' } else { b'\r' };
        let with = |delimiter| {
            let dialect = (delimiter, terminator);
            rows(head.as_bytes(), dialect)
                .into_byte_records()
                .map_while(Result::ok)
                .take(MAX_TITLE_ROWS)
                .zip(1..)
                .find_map(|(header, rows_above)| {
                    let columns: Vec<_> = header.iter().map(|name| Field::named(&lossy(name))).collect();
                    let has = |role| columns.iter().flatten().any(|field| field.role == role);
                    let says_something = [Role::Message, Role::Error, Role::Status, Role::Exit].into_iter().any(has);
                    (says_something && columns.iter().flatten().count() >= 2).then_some(Self {
                        dialect,
                        rows_above,
                        header,
                        columns,
                    })
                })
        };
        b",;\t|".iter().copied().filter_map(with).max_by_key(|table| table.columns.iter().flatten().count())
    }

    fn fields<'a>(&self, row: &'a ByteRecord) -> Fields<'a> {
        let mut fields = Fields::default();
        for (column, cell) in self.columns.iter().zip(row) {
            column.iter().for_each(|field| fields.set(*field, lossy(cell.trim_ascii())));
        }
        fields
    }

    fn sample(&self, head: &str) -> Vec<ByteRecord> {
        rows(head.as_bytes(), self.dialect).into_byte_records().map_while(Result::ok).skip(self.rows_above).collect()
    }
}

fn rows<R: Read>(bytes: R, (delimiter, terminator): Dialect) -> csv::Reader<R> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .terminator(csv::Terminator::Any(terminator))
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes)
}

pub fn recognises(input: &Input) -> bool {
    let is_csv = name::has_extension(&input.path, &["csv", "tsv"]);
    // Reading says what a named file lacks.
    if is_csv && input.named {
        return !input.head.trim().is_empty();
    }
    Table::find(&input.head).is_some_and(|table| {
        let of_a_log = || table.sample(&input.head).iter().any(|row| table.fields(row).are_of_a_log());
        (is_csv || table.rows_above == 1) && of_a_log()
    })
}

pub fn read(input: Input, sink: &mut Sink<'_>) -> Result<()> {
    let table = Table::find(&input.head).context("no header row; it needs columns such as time, level and message")?;
    let sample = table.sample(&input.head);
    let mut story =
        Story::new(&input.path, &input.head, sample.iter().filter_map(|row| table.fields(row).stamp()), sink);
    let mut reader = rows(Bounded { bytes: input.body, in_row: 0, ended: false }, table.dialect);
    let read = take_rows(&mut reader, &table, &mut story);
    story.finish(reader.position().line() - 1);
    read
}

fn take_rows(reader: &mut csv::Reader<Bounded>, table: &Table, story: &mut Story<'_, '_>) -> Result<()> {
    let (mut row, mut number, mut last_line) = (ByteRecord::new(), 0, 0);
    loop {
        reader.get_mut().in_row = 0;
        if !reader.read_byte_record(&mut row).with_context(|| format!("line {}", last_line + 1))? {
            return Ok(());
        }
        // The reader's own position for a row is that of the empty lines above it.
        let breaks = memchr::memchr_iter(b'\n', row.as_slice()).count() as u64;
        let line = (reader.position().line() - 1).saturating_sub(breaks).max(last_line + 1);
        (number, last_line) = (number + 1, line + breaks);
        if number <= table.rows_above || row == table.header || row.as_slice().trim_ascii().is_empty() {
            continue;
        }
        // Only a row that is never closed takes in the file's last line ending.
        if breaks > 1 && row.as_slice().ends_with(b"\n") && reader.get_ref().ended {
            bail!("line {line}: a quote is never closed, so the rows after it cannot be read");
        }
        let fields = table.fields(&row);
        if let Some(time) = fields.get(Role::Time).or(fields.get(Role::Date)).filter(|_| fields.stamp().is_none()) {
            story
                .sink
                .warn(Some(line), format_args!("{time:?} is not a time like 2026-03-04 03:00:00; the row is undated"));
        }
        let entry =
            fields.into_entry(|| row.iter().map(|cell| lossy(cell.trim_ascii())).collect::<Vec<_>>().join(" ").into());
        let meaning = Meaning::of(&entry, story.sink.options);
        if entry.stamp.is_none() {
            story.forget_time();
        }
        // From what the row says, so that saving the file from a spreadsheet keeps the ids.
        let hash = id::hash([entry.job.as_deref().unwrap_or_default(), &entry.message]);
        story.take(&entry, meaning, Place { line, end_line: last_line, hash });
    }
}

/// Keeps a quote that is never closed from drawing the rest of the file into memory.
struct Bounded {
    bytes: Box<dyn BufRead>,
    in_row: usize,
    ended: bool,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.in_row > MAX_LINE_BYTES {
            return Err(io::Error::other(format!(
                "a row is longer than the limit of {} MiB; is a quote left open?",
                MAX_LINE_BYTES >> 20
            )));
        }
        let count = self.bytes.read(buffer)?;
        (self.in_row, self.ended) = (self.in_row + count, count == 0);
        Ok(count)
    }
}
