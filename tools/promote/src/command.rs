//! What a person decides by hand: `--adopt`, `--dismiss` and `--undo`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use shared::ledger;
use shared::record::{Author, Finding, Lesson, LessonState, Write};

use crate::book::Book;
use crate::memory::{self, Memory};
use crate::past::Past;
use crate::store::Store;
use crate::{Args, entry, news, prune, review};

/// The fewest characters of an id that may stand for it.
const SHORTEST_PREFIX: usize = 4;

pub enum Command {
    Adopt { id: String, fix: Option<String> },
    Dismiss(String),
    Undo,
}

impl Command {
    pub fn from_args(args: &Args) -> Option<Self> {
        match (args.adopt.as_deref(), &args.dismiss) {
            (Some([id, fix @ ..]), _) => Some(Self::Adopt { id: id.clone(), fix: fix.first().cloned() }),
            (_, Some(id)) => Some(Self::Dismiss(id.clone())),
            _ => args.undo.then_some(Self::Undo),
        }
    }

    /// Whether it names an id that only piped findings could explain. Otherwise stdin is left alone: it may be an idle
    /// pipe, or the input of a shell loop.
    pub fn needs_findings(&self) -> Result<bool> {
        let (Self::Adopt { id, .. } | Self::Dismiss(id)) = self else { return Ok(false) };
        Ok(named(id, &ledger::last_findings()?, &Past::new(&ledger::read()?)).is_empty())
    }

    /// Carries it out, and gives the `decision` record that says so.
    pub fn run(&self, args: &Args, piped: &[Finding], store: &mut Store) -> Result<Value> {
        let (id, fix, verbs) = match self {
            Self::Undo => return undo(args, store),
            Self::Adopt { id, fix } => (id, fix.as_deref(), ["adopted", "would adopt"]),
            Self::Dismiss(id) => (id, None, ["dismissed", "would dismiss"]),
        };
        let mut findings = if piped.is_empty() { ledger::last_findings()? } else { piped.to_vec() };
        let (finding, seen_for) = find(id, &findings, &store.past)?;
        let path = args.memory.clone().or(seen_for).context("name the memory file with --memory")?;
        let memory = Memory::new(&path, args)?;
        findings.retain(|other| {
            other.pattern == finding.pattern || news::memory_of(other).is_none_or(|key| key == memory.key)
        });
        store.change(&memory, |book, _| {
            let lessons = lessons_for(book, &finding.pattern, &findings);
            let finding = under_id(&finding, lessons.first());
            if let Self::Adopt { .. } = self {
                return adopt(book, &finding, fix);
            }
            lessons.iter().for_each(|id| book.take_out(id, LessonState::Deleted));
            book.dismissed = Some(finding.as_members());
            Ok(())
        })?;
        let text = format!("{} {}", verbs[usize::from(args.dry_run)], finding.pattern);
        Ok(json!({"kind": "decision", "text": text, "pattern": finding.pattern, "file": path.display().to_string()}))
    }
}

/// The ids of the lessons that the nightly review checks against this pattern, those that stand first.
fn lessons_for(book: &Book<'_>, pattern: &str, findings: &[Finding]) -> Vec<String> {
    let is_its = |lesson: &&Lesson| {
        lesson.members.pattern == pattern
            || review::positions(&lesson.members, findings).iter().any(|place| findings[*place].pattern == pattern)
    };
    let mut lessons: Vec<&Lesson> = book.lessons.values().filter(is_its).collect();
    lessons.sort_by_key(|lesson| (lesson.state != LessonState::Active, lesson.members.pattern != pattern));
    lessons.into_iter().map(|lesson| lesson.members.pattern.clone()).collect()
}

/// The finding under its lesson's id, by which the file and the ledger know it. Its own id still leads to it.
fn under_id(finding: &Finding, id: Option<&String>) -> Finding {
    let mut finding = finding.clone();
    if let Some(id) = id.filter(|id| **id != finding.pattern) {
        finding.members.shapes.push(std::mem::replace(&mut finding.pattern, id.clone()));
    }
    finding
}

/// The findings and lessons whose id is this or starts so, each with the memory file for which it was last seen.
fn named(id: &str, findings: &[Finding], past: &Past) -> Vec<(Option<PathBuf>, Finding)> {
    let findings = findings.iter().map(|finding| (news::memory_of(finding).map(PathBuf::from), finding.clone()));
    let lessons = past.lessons().map(|lesson| {
        let finding = Finding { fix: Some(lesson.fix.clone()), ..review::without_incident(lesson) };
        (Some(PathBuf::from(&lesson.memory)), finding)
    });
    findings
        .chain(lessons)
        .filter(|(_, found)| found.pattern == id || (id.len() >= SHORTEST_PREFIX && found.pattern.starts_with(id)))
        .collect()
}

/// The one finding with this id, and the memory file for which it was last seen.
fn find(id: &str, findings: &[Finding], past: &Past) -> Result<(Finding, Option<PathBuf>)> {
    let mut matches = named(id, findings, past);
    if matches.iter().any(|(_, found)| found.pattern == id) {
        matches.retain(|(_, found)| found.pattern == id);
    }
    match matches.first() {
        None => bail!("no finding or lesson has the id {id}; take one from the latest report, or pipe the findings in"),
        Some((_, first)) if matches.iter().any(|(_, other)| other.pattern != first.pattern) => {
            bail!("more than one id starts with {id}; give more of it")
        }
        Some((_, first)) => Ok((first.clone(), matches.iter().find_map(|(memory, _)| memory.clone()))),
    }
}

fn adopt(book: &mut Book<'_>, finding: &Finding, typed: Option<&str>) -> Result<()> {
    let id = &finding.pattern;
    let fix = typed
        .map(str::trim)
        .filter(|fix| !fix.is_empty())
        .map(String::from)
        .or(review::rule_of(finding).map(|(fix, _)| fix));
    let fix = fix.with_context(|| format!("{id} has no rule for next time; give one: --adopt {id} 'what to do'"))?;
    let mut lesson = book.new_lesson(finding, &fix, Author::Human);
    if let Some(old) = book.lessons.get(id) {
        lesson.former_fixes =
            old.former_fixes.iter().chain([&old.fix]).filter(|former| **former != lesson.fix).cloned().collect();
        if old.state == LessonState::Active && entry::field(&old.entry, entry::FIX).is_some() {
            (lesson.entry, lesson.edited) = (entry::revise(&old.entry, id, finding, Some(&fix), None), old.edited);
        }
    }
    book.try_put(lesson)
        .map_err(|limit| anyhow!("the lesson would pass {limit}; dismiss another, or raise --budget or --limit"))
}

fn undo(args: &Args, store: &mut Store) -> Result<Value> {
    let named: Vec<String> =
        args.memory.iter().chain(&args.prune).map(|path| memory::key(path)).collect::<Result<_>>()?;
    let write = store.past.writes.iter().rfind(|write| named.is_empty() || named.contains(&write.file));
    let write = write.context("there is no write to undo")?.clone();
    if write.pruned.is_empty() {
        store.change(&Memory::new(write.file.as_ref(), args)?, |book, _| {
            take_back(book, &write);
            Ok(())
        })?;
    } else {
        prune::undo(&write, store)?;
    }
    let verb = if args.dry_run { "would undo" } else { "undid" };
    Ok(json!({"kind": "decision", "text": format!("{verb} the latest write to {}", write.file), "file": write.file}))
}

/// Entry by entry, so that what a person has since done to the others stays.
fn take_back(book: &mut Book<'_>, write: &Write) {
    // Counted as deleted, or the next night would write them again.
    write.added.iter().for_each(|id| book.take_out(id, LessonState::Deleted));
    for old in &write.replaced {
        let mut lesson: Lesson = old.clone();
        if let Some(new) = book.lessons.get(&old.members.pattern) {
            lesson.relapses.extend(new.relapses.iter().chain(&new.last_incident).filter(|day| {
                **day >= old.since.date_naive() && Some(**day) > old.relapses.last().copied().max(old.last_incident)
            }));
            lesson.relapses.sort_unstable();
            lesson.former_fixes.extend((new.fix != old.fix).then(|| new.fix.clone()));
        }
        book.put(lesson);
    }
    book.undoing = Some(write.clone());
}
