//! Feeds a transcript's entries to its agent's dialect, and notices when none of them is understood.

use std::io::BufRead;

use anyhow::{Result, ensure};
use chrono::{DateTime, TimeDelta, Utc};
use serde::Deserialize;
use shared::text::Lines;

use super::conversation::Conversation;
use super::json::{self, Text};
use crate::input::Input;
use crate::sink::Sink;

/// What to say of a store that has entries, none of which can be used.
pub const NOT_UNDERSTOOD: &str = "nothing in it is understood: it is damaged, or the agent's format has changed; \
                                  upgrade Thrice, or leave it out with --exclude";

/// One agent's way of writing a conversation down.
pub trait Dialect {
    /// Whether a line may hold evidence, told without parsing it. Most bytes of a transcript are bookkeeping.
    fn is_worth_parsing(&self, line: &str) -> bool;

    /// Whether an entry of this type is known to hold no evidence.
    fn is_bookkeeping(kind: &str, line: &str) -> bool;

    /// Tells the conversation what the entry says.
    fn translate(&mut self, line: &str, number: u64, conversation: &mut Conversation<'_, '_>)
    -> serde_json::Result<()>;
}

/// Reads a transcript file.
pub fn read(dialect: impl Dialect, input: Input, sink: &mut Sink<'_>) -> Result<()> {
    if ended_before_since(&input, sink) {
        return Ok(());
    }
    let mut transcript = Transcript::new(dialect, Conversation::new(sink, None));
    let read = transcript.lines(input.lines());
    let understanding = transcript.finish();
    read?;
    understanding.insist()
}

/// A file that has not been written since `--since` holds nothing newer. Its modification time is believed only if its
/// first entry agrees, since copies and restored backups can have any.
fn ended_before_since(input: &Input, sink: &Sink<'_>) -> bool {
    let is_old = || {
        let since = sink.options.since?;
        let modified = DateTime::<Utc>::from(input.path.metadata().ok()?.modified().ok()?);
        let stamp = input.head.split_once(r#""timestamp":"#)?.1.split('"').nth(1)?;
        let started = DateTime::parse_from_rfc3339(stamp).ok()?;
        Some(started <= modified && since.signed_duration_since(modified) > TimeDelta::hours(1))
    };
    is_old().unwrap_or(false)
}

/// Whether a store's entries made sense.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Understanding {
    /// It holds only bookkeeping, as a session does before its first message.
    #[default]
    NothingToRead,
    /// It holds unknown or damaged entries, and no others.
    Lost,
    Understood,
}

impl Understanding {
    pub fn insist(self) -> Result<()> {
        ensure!(self != Self::Lost, NOT_UNDERSTOOD);
        Ok(())
    }
}

/// A conversation being read, from a file or from rows.
pub struct Transcript<'s, 'a, D> {
    dialect: D,
    conversation: Conversation<'s, 'a>,
    has_strange_entries: bool,
    /// A line that is cut short is reported only when another follows: the agent may be writing the last one now.
    cut_line: Option<u64>,
    count: u64,
}

impl<'s, 'a, D: Dialect> Transcript<'s, 'a, D> {
    pub fn new(dialect: D, conversation: Conversation<'s, 'a>) -> Self {
        Self { dialect, conversation, has_strange_entries: false, cut_line: None, count: 0 }
    }

    pub fn lines(&mut self, mut lines: Lines<impl BufRead>) -> Result<()> {
        while let Some((number, line)) = lines.next_line()? {
            match line {
                Ok(line) => self.entry(number, &line),
                Err(long) => self.skip(number, long),
            }
        }
        Ok(())
    }

    pub fn entry(&mut self, number: u64, line: &str) {
        self.count += 1;
        let line = line.trim_ascii();
        if line.is_empty() {
            return;
        }
        if let Some(cut) = self.cut_line.take() {
            self.skip(cut, "the entry is cut short");
        }
        let result = match (line.starts_with('{'), line.ends_with('}')) {
            (false, _) => return self.skip(number, "not a JSON object"),
            (true, false) => return self.cut_line = Some(number),
            _ if self.dialect.is_worth_parsing(line) => self.dialect.translate(line, number, &mut self.conversation),
            _ => Ok(()),
        };
        match result {
            Err(error) if error.is_eof() => self.cut_line = Some(number),
            Err(error) if !is_bookkeeping::<D>(line) => self.skip(number, error),
            _ if self.has_strange_entries || self.conversation.has_begun() => {}
            _ => self.has_strange_entries = !is_bookkeeping::<D>(line),
        }
    }

    pub fn skip(&mut self, number: u64, cause: impl std::fmt::Display) {
        self.has_strange_entries = true;
        self.conversation.sink.warn(Some(number), format_args!("skipped: {cause}"));
    }

    pub fn finish(mut self) -> Understanding {
        let has_begun = self.conversation.has_begun();
        self.conversation.end_turn();
        self.conversation.sink.count_lines(self.count);
        match (has_begun, self.has_strange_entries) {
            (true, _) => Understanding::Understood,
            (false, true) => Understanding::Lost,
            (false, false) => Understanding::NothingToRead,
        }
    }
}

fn is_bookkeeping<D: Dialect>(line: &str) -> bool {
    #[derive(Deserialize)]
    struct Typed<'a> {
        #[serde(borrow)]
        r#type: Option<Text<'a>>,
        payload: Option<Text<'a>>,
    }
    serde_json::from_str::<Typed<'_>>(line).is_ok_and(|outer| {
        let inner = outer.payload.and_then(Text::parse::<Typed<'_>>).and_then(|payload| payload.r#type);
        D::is_bookkeeping(&json::text(inner.or(outer.r#type)), line)
    })
}
