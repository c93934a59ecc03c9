//! Writes a person's file and the ledger together, under the ledger's lock.
//!
//! The archive is written first, then the file, then the ledger. So a run that is killed in between loses nothing: the
//! next one finds an entry that the ledger does not know, and takes it in.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use shared::block::Block;
use shared::clock::Clock;
use shared::ledger::{self, Decision, Ledger};
use shared::{file, state};

use crate::book::Book;
use crate::memory::Memory;
use crate::past::Past;

/// What was moved out of a memory or corrections file.
pub const ARCHIVE: Block = Block("archive");
/// In the state folder, since an agent may load every Markdown file beside its memory file.
const LESSON_ARCHIVE: &str = "lessons-archive.md";

pub struct Store {
    pub clock: Clock,
    pub past: Past,
    /// `None` in a dry run.
    ledger: Option<Ledger>,
}

impl Store {
    pub fn open(clock: Clock, dry_run: bool) -> Result<Self> {
        let ledger = if dry_run { None } else { Some(Ledger::lock()?) };
        let past = match &ledger {
            Some(ledger) => Past::new(&ledger.entries),
            None => Past::new(&ledger::read()?),
        };
        Ok(Self { clock, past, ledger })
    }

    /// Lets `change` work on a memory file's lessons, and returns its result with the notices.
    pub fn change<T>(
        &mut self,
        memory: &Memory,
        mut change: impl FnMut(&mut Book<'_>, &Past) -> Result<T>,
    ) -> Result<(T, Vec<String>)> {
        let mut outcome = None;
        self.edit(&memory.path, |old| {
            let mut book = Book::open(old, memory, &self.past, self.clock)?;
            let result = change(&mut book, &self.past)?;
            if !book.archived.is_empty() && self.ledger.is_some() {
                let heading = format!("From {} on {}:", shared::markdown::code(&memory.key, 500), self.clock.today());
                let entries = shared::redact::secrets(&book.archived.join("\n")).into_owned();
                self.archive(&state::folder()?.join(LESSON_ARCHIVE), &[format!("{heading}\n\n{entries}\n\n")])?;
            }
            let text = book.text();
            outcome = Some((result, book.decisions(), book.notices));
            text
        })?;
        let (result, decisions, notices) = outcome.expect("an edit that succeeds has run its change");
        self.record(decisions)?;
        Ok((result, notices))
    }

    /// Edits a file, or shows the diff in a dry run. A write that the ledger could not record is not made.
    pub fn edit(&self, path: &Path, mut change: impl FnMut(&str) -> Result<String>) -> Result<()> {
        let change = file::edit(path, self.ledger.is_none(), |old| {
            let new = change(old)?;
            self.ledger.iter().filter(|_| new != old).try_for_each(Ledger::ensure_writable)?;
            Ok(new)
        })?;
        // Stdout carries the records.
        if self.ledger.is_none() {
            std::io::stderr().write_all(change.diff().as_bytes())?;
        }
        Ok(())
    }

    /// Adds to an archive's block the pieces that it does not have yet.
    pub fn archive(&self, path: &Path, pieces: &[String]) -> Result<()> {
        self.edit(path, |old| {
            let kept = ARCHIVE.read(old)?.unwrap_or_default();
            let new: String = pieces.iter().filter(|piece| !kept.contains(*piece)).map(String::as_str).collect();
            ARCHIVE.write(old, &(kept + &new))
        })
    }

    pub fn record(&mut self, decisions: Vec<Decision>) -> Result<()> {
        if let Some(ledger) = &mut self.ledger {
            ledger.append(self.clock.now(), decisions)?;
            self.past = Past::new(&ledger.entries);
        }
        Ok(())
    }

    pub fn is_dry_run(&self) -> bool {
        self.ledger.is_none()
    }
}
