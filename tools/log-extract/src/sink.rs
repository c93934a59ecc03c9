//! Where readers put events. Every event is dated, filtered, redacted and clipped here, and nowhere else.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use chrono::NaiveDate;
use shared::clock::Clock;
use shared::record::{Event, Kind, Source, Summary, Trouble};
use shared::{id, redact, text};

use crate::options::Options;

/// The most characters kept of an event's text, and of its other fields.
const TEXT_LIMIT: usize = 1000;
const FIELD_LIMIT: usize = 500;
const BATCH_BYTES: usize = 1 << 16;

/// Finished events, and what there is to say about reading them.
#[derive(Default)]
pub struct Batch {
    pub json: Vec<u8>,
    pub records: Vec<Written>,
    pub summary: Summary,
}

/// What the printer and the journal need to know of an event without parsing it again.
pub struct Written {
    pub kind: Kind,
    pub id: u64,
    pub source: Option<Source>,
    pub day: Option<NaiveDate>,
    /// Its place in [`Batch::json`].
    pub span: Range<usize>,
}

/// Takes one file's events.
pub struct Sink<'a> {
    pub options: &'a Options,
    file: String,
    batch: Batch,
    send: &'a mut dyn FnMut(Batch),
}

impl<'a> Sink<'a> {
    pub fn new(options: &'a Options, file: &str, send: &'a mut dyn FnMut(Batch)) -> Self {
        Self { options, file: redact::secrets(file).into_owned(), batch: Batch::default(), send }
    }

    pub fn clock(&self) -> &'a Clock {
        &self.options.clock
    }

    /// The file, as records name it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Takes an event, with the hash from which its id is made. `file` and `day` are filled in if it has none.
    ///
    /// Give text whole. A reader that must shorten it first uses [`redact::excerpt`].
    pub fn emit(&mut self, id: u64, mut event: Event) {
        event.time = event.time.map(|time| self.clock().local(time));
        event.day = event.day.or(event.time.map(|time| time.date_naive())).or(self.options.day);
        if !self.options.wants(event.kind) || self.options.is_too_old(event.time, event.day) {
            return;
        }
        // Left out, it would mean a rule, as it does in a record made by hand.
        let could_be_a_rule = event.fix.is_some() || matches!(event.kind, Kind::Correction | Kind::Lesson);
        event.rule = could_be_a_rule.then_some(event.rule == Some(true));
        event.id = Some(id::event(id));
        event.file.get_or_insert_with(|| self.file.clone());
        if make_safe(&mut event) {
            let leak = Trouble::new("a secret was redacted; rotate it");
            self.batch.summary.leak(leak.at(event.file.as_deref().unwrap_or_default(), event.line));
        }
        let start = self.batch.json.len();
        serde_json::to_writer(&mut self.batch.json, &event).expect("an event is plain data, and a Vec takes any write");
        let Event { kind, source, day, .. } = event;
        self.batch.records.push(Written { kind, id, source, day, span: start..self.batch.json.len() });
        if self.batch.json.len() >= BATCH_BYTES {
            self.flush();
        }
    }

    /// Counts lines or rows as read.
    pub fn count_lines(&mut self, lines: u64) {
        self.batch.summary.lines += lines;
    }

    /// Notes a line that was skipped, or something else that was worked around.
    pub fn warn(&mut self, line: Option<u64>, message: impl Display) {
        self.batch.summary.warn(Trouble::new(message.to_string()).at(&self.file, line));
    }

    /// Records that the file, or a part of it, could not be read.
    pub fn fail(&mut self, message: impl Display) {
        self.batch.summary.fail(Trouble::new(format!("{message:#}")).at(&self.file, None));
    }

    pub fn summary(&mut self) -> &mut Summary {
        &mut self.batch.summary
    }

    /// Hands on a batch that another thread's sink made, after what this one holds.
    pub fn pass_on(&mut self, batch: Batch) {
        self.flush();
        (self.send)(batch);
    }
    pub fn flush(&mut self) {
        (self.send)(std::mem::take(&mut self.batch));
    }
}

/// Redacts and clips every field that holds a user's text, and says whether one held a secret.
fn make_safe(event: &mut Event) -> bool {
    let mut leaked = false;
    let mut clean = |field: &mut String, limit| {
        if let Cow::Owned(redacted) = redact::secrets(field) {
            *field = redacted;
        }
        // A reader may have redacted it already, in order to shorten it.
        leaked |= field.contains(redact::MARK);
        if let Cow::Owned(clipped) = text::clip(field, limit) {
            *field = clipped;
        }
    };
    clean(&mut event.text, TEXT_LIMIT);
    let Event { cause, fix, context, key, job, project, tool, command, reply, level, calls, .. } = event;
    for field in [cause, fix, context, key, job, project, tool, command, reply, level].into_iter().flatten() {
        clean(field, FIELD_LIMIT);
    }
    for call in calls {
        clean(&mut call.tool, FIELD_LIMIT);
        call.command.iter_mut().for_each(|command| clean(command, FIELD_LIMIT));
    }
    leaked
}
