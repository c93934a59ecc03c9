//! Logs of one entry a line, in text, logfmt or JSON, with the stack traces that break that rule.
//!
//! A file may mix them, as when a program that logs JSON crashes.

use std::borrow::Cow;
use std::sync::mpsc::sync_channel;

use anyhow::Result;
use shared::block::Marker;
use shared::id;
use shared::text::{Block, Blocks, TooLong, pieces};

use super::entry::Entry;
use super::meaning::{Meaning, Says};
use super::plain::plain;
use super::stamp::Stamp;
use super::story::{Place, Story};
use super::trace::{self, Trace};
use super::{fields, header, json, name};
use crate::input::Input;
use crate::options::Options;
use crate::sink::Sink;

const BLOCK_BYTES: u64 = 1 << 20;
/// What one thread parses at a time. A smaller file starts no thread.
const PIECE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Anything,
    /// A line that starts like JSON and is not valid is named and skipped.
    Json,
}

pub fn recognises(input: &Input) -> bool {
    let is_binary =
        |c: &char| *c == char::REPLACEMENT_CHARACTER || (c.is_control() && !"\t\n\r\u{1b}\u{8}".contains(*c));
    // A crash or `copytruncate` leaves a run of NULs of any length, which counts as one. UTF-16 has one for each letter.
    let parts = || input.head.trim_matches('\0').split_inclusive('\0').filter(|part| *part != "\0");
    let sample = || parts().flat_map(str::chars).take(4096);
    let is_container = input.head.starts_with("SQLite format") || input.head.get(257..262) == Some("ustar");
    let is_text = sample().filter(is_binary).count() <= 2 + sample().count() / 5 && !is_container;
    let has_lines = !input.head.trim().is_empty()
        && sample().filter(|c| *c == '\0').count() <= sample().filter(|c| *c == '\n').count();
    let is_data = name::has_extension(&input.path, &["csv", "tsv", "jsonl", "ndjson"]);
    is_text
        && has_lines
        && !is_data
        && (input.named || name::is_of_a_log(&std::path::absolute(&input.path).unwrap_or_default()))
}

pub fn read(input: Input, sink: &mut Sink<'_>, expected: Expected) -> Result<()> {
    let options = sink.options;
    let head = with_plain_spaces(plain(input.head.as_str().into()));
    let sample = head.lines().filter_map(|line| entry(line, expected)?.stamp);
    let mut reader =
        Reader { story: Story::new(&input.path, &head, sample, sink), number: 0, in_report: false, open: None };
    reader.story.learn_tags(head.lines().filter_map(|line| entry(line, expected)));
    let mut blocks = Blocks::new(input.body, BLOCK_BYTES);
    let ended = loop {
        match blocks.next_block() {
            Ok(Some(Block::Lines(text))) => reader = reader.block(&with_plain_spaces(plain(text)), expected, options),
            Ok(Some(Block::TooLong)) => {
                reader.number += 1;
                reader.story.sink.warn(Some(reader.number), format_args!("skipped: {TooLong}"));
            }
            other => break other.map(drop),
        }
    };
    reader.close();
    reader.story.finish(reader.number);
    Ok(ended?)
}

/// No-break spaces come with a pasted log, and newer locales put a narrow one before "AM".
pub fn with_plain_spaces(text: Cow<'_, str>) -> Cow<'_, str> {
    const NO_BREAK: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];
    // These are their first bytes, so a block without them costs one vectorised search.
    let found = memchr::memchr2_iter(0xc2, 0xe2, text.as_bytes()).any(|at| text[at..].starts_with(NO_BREAK));
    if found { text.replace(NO_BREAK, " ").into() } else { text }
}

/// `None` for a line that should be JSON and is not.
fn entry(line: &str, expected: Expected) -> Option<Entry<'_>> {
    if line.starts_with('{') {
        match json::entry(line) {
            None if expected == Expected::Anything => {}
            entry => return entry,
        }
    }
    let outer = header::parse(line);
    let inner = match outer.message {
        Cow::Borrowed(message) if message.starts_with("{\"") => json::entry(message),
        Cow::Borrowed(message) => fields::logfmt(message),
        Cow::Owned(_) => None,
    };
    Some(match inner {
        Some(inner) => Entry {
            stamp: outer.stamp.or(inner.stamp),
            level: inner.level.or(outer.level),
            job: inner.job.or(outer.job),
            ..inner
        },
        None => outer,
    })
}

struct Line<'a> {
    text: &'a str,
    judged: Option<(Entry<'a>, Meaning)>,
}

fn lines<'a>(piece: &'a str, expected: Expected, options: &Options) -> Vec<Line<'a>> {
    let mut lines = Vec::with_capacity(piece.len() / 64);
    lines.extend(pieces(piece, 0).map(|line| {
        // A progress bar redraws its line, and only the last drawing stays.
        let line = line.trim_ascii_end();
        let text = memchr::memrchr(b'\r', line.as_bytes()).map_or(line, |at| &line[at + 1..]);
        let judged = entry(text, expected).map(|mut entry| {
            let meaning = Meaning::of(&entry, options);
            if entry.stamp.is_none() && (meaning.says == Says::Start || text.starts_with(['=', '-', '#', '*'])) {
                entry.stamp = header::time_within(text);
            }
            (entry, meaning)
        });
        Line { text, judged }
    }));
    lines
}

/// An entry that the next line may still add to.
struct Open<'a> {
    entry: Entry<'a>,
    meaning: Meaning,
    place: Place,
    trace: Option<Box<Trace>>,
}

struct Reader<'a, 's, 'o> {
    story: Story<'s, 'o>,
    number: u64,
    /// Whether this is inside one of our own reports, which cron lines append to logs.
    in_report: bool,
    open: Option<Open<'a>>,
}

impl<'a, 's, 'o> Reader<'a, 's, 'o> {
    /// Parses the pieces side by side, and takes their lines in order.
    fn block(mut self, text: &'a str, expected: Expected, options: &Options) -> Reader<'static, 's, 'o> {
        let mut pieces = pieces(text, PIECE_BYTES);
        let first = pieces.next().unwrap_or_default();
        if first.len() == text.len() {
            self.take_all(lines(first, expected, options));
        } else {
            rayon::in_place_scope_fifo(|scope| {
                let start = |piece| {
                    let (send, parsed) = sync_channel(1);
                    scope.spawn_fifo(move |_| drop(send.send(lines(piece, expected, options))));
                    parsed
                };
                let others: Vec<_> = pieces.map(start).collect();
                self.take_all(lines(first, expected, options));
                others.into_iter().flatten().for_each(|lines| self.take_all(lines));
            });
        }
        let open = self.open.map(|Open { entry, meaning, place, trace }| Open {
            entry: entry.into_owned(),
            meaning,
            place,
            trace,
        });
        Reader { story: self.story, number: self.number, in_report: self.in_report, open }
    }

    fn take_all(&mut self, lines: Vec<Line<'a>>) {
        for Line { text, judged } in lines {
            self.number += 1;
            if let Some(marker) = Some(text).filter(|text| text.starts_with('<')).and_then(Marker::parse) {
                self.in_report = matches!(marker, Marker::Start(..));
                continue;
            }
            // A report that was cut short ends at the next line that starts with a time.
            self.in_report = self.in_report
                && Stamp::leading(text.trim_start_matches('[')).is_none_or(|(stamp, _)| stamp.millis.is_none());
            match judged {
                _ if text.is_empty() || self.in_report || json::is_our_record(text) => {}
                Some((entry, _)) if self.continues(text, &entry) => {}
                Some((mut entry, meaning)) => {
                    self.close();
                    let trace = Trace::opened_by(if entry.stamp.is_none() && entry.job.is_none() {
                        text
                    } else {
                        &entry.message
                    });
                    if trace.as_ref().is_some_and(|trace| trace.cause.is_some()) {
                        entry.message = "".into();
                    }
                    let place = Place { line: self.number, end_line: self.number, hash: id::hash([text]) };
                    self.open = Some(Open { entry, meaning, place, trace: trace.map(Box::new) });
                }
                None => self.story.sink.warn(Some(self.number), "skipped: not valid JSON"),
            }
        }
    }

    /// Adds the line to the open entry, if it is part of that one's trace.
    fn continues(&mut self, text: &str, entry: &Entry<'_>) -> bool {
        let Some(open) = &mut self.open else { return false };
        let failed = open.meaning.says == Says::Failure;
        let taken = if entry.stamp.is_none() && entry.job.is_none() && !text.starts_with("{\"") {
            match &mut open.trace {
                Some(trace) => (entry.level.is_none() || trace.awaits_cause()) && trace.take(text),
                None => {
                    let is_bare = open.entry.stamp.is_none() && open.entry.level.is_none();
                    let follows = open.place.end_line + 1 == self.number;
                    let explained = failed && follows && !trace::names_an_exception(&open.entry.message);
                    let trace = match Trace::opened_by(text) {
                        Some(trace) => (explained && !is_bare).then_some(trace),
                        None if text.starts_with([' ', '\t']) => {
                            Trace::continuing(text, failed && entry.level.is_none())
                        }
                        None => {
                            Trace::continuing(text, explained && open.entry.stamp.is_some() && entry.level.is_none())
                        }
                    };
                    open.trace = trace.map(Box::new);
                    open.trace.is_some()
                }
            }
        } else if (failed || open.trace.is_some()) && entry.job == open.entry.job {
            // Syslog, Docker and pm2 put their header before every line of a trace.
            let body = with_indent(text, &entry.message);
            match &mut open.trace {
                Some(trace) if trace.awaits_cause() => {
                    (body.starts_with([' ', '\t'])
                        || entry.level == open.entry.level
                        || trace::names_an_exception(body))
                        && trace.take(body)
                }
                Some(trace) => (entry.level.is_none() || trace::is_frame(body)) && trace.take(body),
                None if trace::is_frame(body) => {
                    open.trace = Trace::continuing(body, true).map(Box::new);
                    true
                }
                None => false,
            }
        } else {
            false
        };
        if taken {
            open.place.end_line = self.number;
        }
        taken
    }

    fn close(&mut self) {
        let Some(Open { mut entry, mut meaning, place, trace }) = self.open.take() else { return };
        if let Some(trace) = trace {
            let is_opener = trace.cause.is_some() && Trace::opened_by(&entry.message).is_some();
            entry.message = trace::named(if is_opener { "" } else { &entry.message }, trace.cause.as_deref()).into();
            if trace.cause.is_some() || !trace.awaits_cause() {
                meaning.says = Says::Failure;
            }
        }
        self.story.take(&entry, meaning, place);
    }
}

/// The message with the indentation that it had after its header.
fn with_indent<'a>(line: &'a str, message: &'a str) -> &'a str {
    let Some(header) = line.strip_suffix(message) else { return message };
    let indent = header.len() - header.trim_ascii_end().len();
    &line[header.len() - indent.saturating_sub(1)..]
}
