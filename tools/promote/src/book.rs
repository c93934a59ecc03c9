//! One memory file's lessons: as the ledger has them, as the file has them, and as they are to be.

use std::collections::BTreeMap;

use anyhow::Result;
use shared::block::Block;
use shared::clock::{Clock, Time};
use shared::ledger::Decision;
use shared::record::{Author, Finding, Lesson, LessonState, Members, Write};
use shared::redact;
use shared::text::{clip, counted, one_line};

use crate::entry::{self, FIX, PATTERN};
use crate::memory::Memory;
use crate::past::Past;
use crate::sheet::Sheet;

#[derive(Clone)]
pub struct Book<'a> {
    pub memory: &'a Memory,
    pub clock: Clock,
    file: &'a str,
    /// The block's entries when the file was read; `None` if it had no block.
    found: Option<Sheet>,
    sheet: Sheet,
    recorded: BTreeMap<String, Lesson>,
    /// The lessons once a person's own changes were taken in, which is what an undo goes back to.
    opened: BTreeMap<String, Lesson>,
    pub lessons: BTreeMap<String, Lesson>,
    /// The entries that leave for the archive.
    pub archived: Vec<String>,
    pub notices: Vec<String>,
    pub dismissed: Option<Members>,
    /// The write that is being undone.
    pub undoing: Option<Write>,
}

impl<'a> Book<'a> {
    /// Reads the block, and takes in what a person or the agent did to it since the last run.
    pub fn open(file: &'a str, memory: &'a Memory, past: &Past, clock: Clock) -> Result<Self> {
        let body = Block::LESSONS.read(file)?;
        let recorded = past.lessons_in(&memory.key);
        let mut book = Self {
            memory,
            clock,
            file,
            found: None,
            sheet: body.as_deref().map(Sheet::parse).unwrap_or_default(),
            lessons: recorded.clone(),
            recorded,
            opened: BTreeMap::new(),
            archived: Vec::new(),
            notices: Vec::new(),
            dismissed: None,
            undoing: None,
        };
        if body.is_some() {
            book.take_in_edits();
            book.found = Some(book.sheet.clone());
        } else {
            book.restore();
        }
        book.opened = book.lessons.clone();
        Ok(book)
    }

    fn take_in_edits(&mut self) {
        let now = self.clock.now();
        for id in self.lessons.keys() {
            self.sheet.claim(id, |text| entry::id_in(text) == Some(&entry::shown_id(id)));
        }
        // Entries that the ledger does not know came from another machine, or from a run that was killed halfway.
        for id in self.sheet.unclaimed_ids() {
            if self.sheet.get(&id).is_none() && self.sheet.claim(&id, |text| entry::id_in(text) == Some(&id)) {
                let text = redact::secrets(self.sheet.get(&id).unwrap_or_default()).into_owned();
                let field = |label| entry::field(&text, label).unwrap_or_default().to_owned();
                let unknown = Finding { pattern: id.clone(), text: field(PATTERN), ..Finding::default() };
                let lesson = self.new_lesson(&unknown, &field(FIX), Author::Human);
                self.lessons.insert(id, Lesson { entry: text, ..lesson });
            }
        }
        for (id, lesson) in &mut self.lessons {
            let is_active = lesson.state == LessonState::Active;
            if is_active && self.sheet.get(id).is_none() {
                // A person may have cut the Evidence line, and the id with it.
                let same = |text: &str, label| {
                    entry::field(text, label).is_some_and(|v| Some(v) == entry::field(&lesson.entry, label))
                };
                self.sheet.claim(id, |text| same(text, PATTERN) || same(text, FIX));
            }
            match self.sheet.get(id) {
                Some(text) => take_in_entry(lesson, &redact::secrets(text), now),
                None if is_active && !stands_in(self.file, id) => {
                    restart(lesson, LessonState::Deleted, now);
                    self.notices.push(format!(
                        "{} was deleted by hand; it returns only after three new incidents.",
                        name(lesson)
                    ));
                }
                None => {}
            }
        }
    }

    fn restore(&mut self) {
        let lost =
            self.lessons.iter().filter(|(id, lesson)| lesson.state == LessonState::Active && !stands_in(self.file, id));
        let count = lost.map(|(id, lesson)| self.sheet.put(id, &lesson.entry)).count();
        if count > 0 {
            let path = self.memory.path.display();
            self.notices.push(format!(
                "The block was gone from {path}; {} restored from the ledger.",
                counted(count, "lesson")
            ));
        }
    }

    /// A lesson for a finding, not yet in the book.
    pub fn new_lesson(&self, finding: &Finding, fix: &str, fix_by: Author) -> Lesson {
        Lesson {
            memory: self.memory.key.clone(),
            members: finding.as_members(),
            text: redact::secrets(&finding.text).into_owned(),
            fix: redact::secrets(fix).into_owned(),
            fix_by,
            entry: entry::write(finding, fix),
            edited: false,
            state: LessonState::Active,
            since: self.clock.now(),
            last_incident: finding.days.last().copied(),
            relapses: Vec::new(),
            former_fixes: Vec::new(),
        }
    }

    /// Whether a person already has these words in the file, outside the block.
    pub fn already_says(&self, rule: &str) -> bool {
        Block::LESSONS
            .remove(self.file)
            .is_ok_and(|own| own.lines().any(|line| line.trim_start_matches([' ', '-', '*']).trim() == rule))
    }

    /// Puts a lesson in the block, whether or not it fits.
    pub fn put(&mut self, lesson: Lesson) {
        let id = lesson.members.pattern.clone();
        if self.sheet.get(&id).is_some()
            || !stands_in(self.file, &id)
            || self.found.as_ref().is_some_and(|f| f.get(&id).is_some())
        {
            self.sheet.put(&id, &lesson.entry);
        }
        self.lessons.insert(id, lesson);
    }

    /// Puts a lesson in the block, archiving those of weaker authors if that makes room. If it does not, nothing
    /// changes and the limit is returned.
    pub fn try_put(&mut self, lesson: Lesson) -> Result<(), String> {
        let (mut trial, author) = (self.clone(), lesson.fix_by);
        trial.put(lesson);
        while let Some(limit) = trial.limit_passed() {
            if !trial.archive_weakest(Some(author), &limit) {
                return Err(limit);
            }
        }
        *self = trial;
        Ok(())
    }

    pub fn take_out(&mut self, id: &str, state: LessonState) {
        self.sheet.remove(id);
        if let Some(lesson) = self.lessons.get_mut(id) {
            restart(lesson, state, self.clock.now());
        }
    }

    /// Takes out the lessons whose rule is a fix that is no longer approved.
    pub fn withdraw(&mut self, fixes: &[String]) {
        let is_withdrawn =
            |lesson: &&Lesson| lesson.state == LessonState::Active && !lesson.edited && fixes.contains(&lesson.fix);
        for lesson in self.lessons.values().filter(is_withdrawn).cloned().collect::<Vec<_>>() {
            self.notices.push(format!("{} was taken out, since its approval was undone.", name(&lesson)));
            self.take_out(&lesson.members.pattern, LessonState::Deleted);
        }
    }

    /// Archives lessons until the block fits again, as it may not after the budget shrank or the file grew.
    pub fn fit(&mut self) {
        // When a person's own text is already too long, giving up every lesson would not mend it.
        let own = Block::LESSONS.remove(self.file).unwrap_or_default();
        let passed = self.memory.limit_passed_by(&own);
        let hopeless = passed.is_some();
        if let Some(limit) = passed.filter(|_| !self.sheet.is_blank()) {
            let path = self.memory.path.display();
            self.notices.push(format!(
                "Even without its lessons {path} passes {limit}, so the agent may not see them; shorten it."
            ));
        }
        while let Some(limit) = if hopeless { self.budget_passed() } else { self.limit_passed() } {
            if !self.archive_weakest(None, &limit) {
                break;
            }
        }
    }

    /// Built-in advice goes first, then the agent's rules, then a person's; of equals, the one quiet for longest.
    fn archive_weakest(&mut self, weaker_than: Option<Author>, limit: &str) -> bool {
        let in_block = self.lessons.iter().filter_map(|(id, lesson)| Some((lesson, self.sheet.get(id)?)));
        let weakest =
            in_block.filter(|(lesson, _)| weaker_than.is_none_or(|author| lesson.fix_by < author)).min_by_key(
                |(lesson, _)| (lesson.fix_by, lesson.edited, lesson.relapses.last().copied().or(lesson.last_incident)),
            );
        let Some((lesson, text)) = weakest else { return false };
        let id = lesson.members.pattern.clone();
        self.archived.push(text.to_owned());
        self.notices.push(format!("{} went to the archive, to stay within {limit}.", name(lesson)));
        self.take_out(&id, LessonState::Archived);
        true
    }

    fn budget_passed(&self) -> Option<String> {
        let size = Block::LESSONS.write("", &self.sheet.body()).map_or(0, |block| block.chars().count());
        (size > self.memory.budget && !self.sheet.is_blank())
            .then(|| format!("the block's budget of {} characters", self.memory.budget))
    }

    fn limit_passed(&self) -> Option<String> {
        self.budget_passed().or_else(|| self.memory.limit_passed_by(&self.text().ok()?))
    }

    /// The file's new text.
    pub fn text(&self) -> Result<String> {
        let made_at = self.undoing.as_ref().and_then(|write| write.made_block_at);
        match (self.sheet.is_blank(), &self.found, made_at) {
            (true, None, _) => Ok(self.file.to_owned()),
            (true, Some(_), Some(length)) => {
                // The blank line that was put before the block goes with it.
                let rest = Block::LESSONS.remove(self.file)?;
                let is_only_the_gap = rest.get(length..).is_some_and(|gap| gap.trim().is_empty());
                Ok(if is_only_the_gap { rest[..length].to_owned() } else { rest })
            }
            (_, Some(found), _) if found.body() == self.sheet.body() => Ok(self.file.to_owned()),
            _ => Block::LESSONS.write(self.file, &self.sheet.body()),
        }
    }

    /// What the ledger must be told.
    pub fn decisions(&self) -> Vec<Decision> {
        let changed = self.lessons.iter().filter(|(id, lesson)| self.recorded.get(*id) != Some(lesson));
        let mut decisions: Vec<Decision> =
            changed.map(|(_, lesson)| Decision::Lesson(Box::new(lesson.clone()))).collect();
        decisions.extend(self.dismissed.clone().map(|members| Decision::Dismiss { members }));
        let file = self.memory.key.clone();
        if self.undoing.is_some() {
            decisions.push(Decision::Undo { file });
            return decisions;
        }
        let mut write = Write {
            file,
            dismissed: self.dismissed.as_ref().map(|members| members.pattern.clone()),
            ..Write::default()
        };
        for id in self.lessons.keys() {
            match (self.found.as_ref().and_then(|found| found.get(id)), self.sheet.get(id)) {
                (None, Some(_)) => write.added.push(id.clone()),
                (Some(old), new) if Some(old) != new => write.replaced.extend(self.opened.get(id).cloned()),
                _ => {}
            }
        }
        write.made_block_at = self.found.is_none().then_some(self.file.len());
        if !write.added.is_empty() || !write.replaced.is_empty() || write.dismissed.is_some() {
            decisions.push(Decision::Write(write));
        }
        decisions
    }
}

/// Whether a lesson's entry is anywhere in the file, as it is when an agent's rewrite drops only the markers.
fn stands_in(file: &str, id: &str) -> bool {
    file.contains(&format!("(id {})", entry::shown_id(id)))
}

/// Takes a lesson's entry as it stands in the file. A formatter's changes are not a person's.
fn take_in_entry(lesson: &mut Lesson, text: &str, now: Time) {
    let words = |text: &str| one_line(&text.replace(['*', '_', '-', '+', '\\'], " "));
    if lesson.state != LessonState::Active {
        restart(lesson, LessonState::Active, now);
    }
    if words(text) != words(&lesson.entry) {
        let fix = entry::field(text, FIX);
        if let Some(fix) = fix.filter(|fix| Some(words(fix)) != entry::field(&lesson.entry, FIX).map(words)) {
            // When the edit was made is not known, so the lesson keeps its date and its record.
            lesson.former_fixes.push(std::mem::replace(&mut lesson.fix, fix.to_owned()));
        }
        (lesson.edited, lesson.fix_by) = (true, Author::Human);
    }
    text.clone_into(&mut lesson.entry);
}

/// Gives a lesson another rule, which starts with a clean record.
pub fn change_fix(lesson: &mut Lesson, fix: &str, by: Author, now: Time) {
    lesson.former_fixes.push(std::mem::replace(&mut lesson.fix, redact::secrets(fix).into_owned()));
    lesson.fix_by = by;
    restart(lesson, LessonState::Active, now);
}

fn restart(lesson: &mut Lesson, state: LessonState, now: Time) {
    lesson.last_incident = lesson.last_incident.max(lesson.relapses.drain(..).next_back());
    (lesson.state, lesson.since) = (state, now);
}

fn name(lesson: &Lesson) -> String {
    format!("Lesson {} (\"{}\")", lesson.members.pattern, clip(&one_line(&lesson.fix), 60))
}
