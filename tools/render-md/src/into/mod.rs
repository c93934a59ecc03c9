//! `--into`: keeps a block in a person's file up to date. The records decide which: the [`task_list`], the day's
//! [`conversations`], or the report.

mod conversations;
mod entries;
mod outcome;
mod task_list;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use shared::clock::{self, Clock};
use shared::file::{self, Change};
use shared::record::{Event, Kind, Summary};
use shared::stream::Line;

use crate::destination;
use crate::sections::Page;

/// What arrived on stdin, as far as `--into` cares.
#[derive(Default)]
pub struct Arrivals {
    tasks: Vec<Event>,
    conversation: Vec<Event>,
    has_other_events: bool,
    /// Whether a later stage's records came: findings, scorecards, due tasks.
    has_results: bool,
}

impl Arrivals {
    pub fn watch(&mut self, line: Line<'_>) -> Result<()> {
        #[derive(Deserialize)]
        struct Verdict {
            due: Option<bool>,
        }
        match line.event_kind() {
            None => self.has_results = true,
            Some(Kind::Task) if line.parse::<Verdict>().is_ok_and(|verdict| verdict.due.is_some()) => {
                self.has_results = true
            }
            Some(Kind::Task) => self.tasks.push(line.parse()?),
            Some(Kind::Turn | Kind::Failure | Kind::Correction | Kind::Interrupt) => match line.parse()? {
                event if conversations::is_part(&event) => self.conversation.push(event),
                _ => self.has_other_events = true,
            },
            Some(_) => self.has_other_events = true,
        }
        Ok(())
    }

    /// Updates the file, or with `{date}` in its path, each day's.
    pub fn write(
        &self,
        path: &Path,
        page: &Page,
        summary: &Summary,
        dry_run: bool,
        clock: &Clock,
    ) -> Result<Vec<Change>> {
        let asked_for = |kind: Kind| summary.filters.kind.iter().any(|name| name == kind.name());
        let is_daily = path.to_string_lossy().contains("{date}");
        let today = destination::page_path(path, page, clock);
        let has_list = || {
            file::read_exact(&today)
                .and_then(|old| task_list::BLOCK.read(&old))
                .with_context(|| today.display().to_string())
        };
        let is_conversation = !self.conversation.is_empty() || asked_for(Kind::Turn);
        let is_tasks = !self.tasks.is_empty() || asked_for(Kind::Task) || !is_daily && has_list()?.is_some();
        let is_empty = self.tasks.is_empty() && self.conversation.is_empty() && !self.has_other_events;
        let report = || Ok(vec![destination::write_report(&today, page, summary, dry_run)?]);
        if self.has_results {
            report()
        } else if is_empty && (!summary.errors.is_empty() || is_daily) {
            // A stage that died says nothing about what the file should hold, and a quiet day needs no note.
            Ok(Vec::new())
        } else if is_conversation && (is_daily || !is_tasks) {
            self.flush(path, is_daily, dry_run, clock)
        } else if is_tasks {
            Ok(vec![file::edit(&today, dry_run, |old| task_list::write(old, &today, &self.tasks, summary, clock))?])
        } else {
            report()
        }
    }

    /// Each exchange goes to the note of its own day, so that what was said just before midnight is not lost.
    fn flush(&self, path: &Path, is_daily: bool, dry_run: bool, clock: &Clock) -> Result<Vec<Change>> {
        let mut notes = BTreeMap::<PathBuf, Vec<_>>::new();
        for exchange in conversations::exchanges(&self.conversation, clock) {
            notes.entry(clock::expand_for(path, exchange.day)).or_default().push(exchange);
        }
        // One damaged note does not keep the others from being written.
        let changes: Vec<_> = notes
            .iter()
            .map(|(path, exchanges)| {
                file::edit(path, dry_run, |old| conversations::write(old, exchanges, is_daily, clock))
            })
            .collect();
        changes.into_iter().collect()
    }
}
