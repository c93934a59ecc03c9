//! `--prune`: moves old one-off entries from a corrections file to an archive beside it, and back again.

use std::collections::BTreeSet;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::NaiveDate;
use shared::file::{self, Replacement};
use shared::ledger::Decision;
use shared::record::{Finding, Source, Summary, Trouble, Write};
use shared::text::counted;
use shared::{id, terms};

use crate::store::{ARCHIVE, Store};
use crate::{memory, review};

const AGE_DAYS: u32 = 30;
/// Starts the line above each entry in the archive, which goes on with its mark and its date.
const MOVED: &str = "<!-- moved ";

/// An entry to move.
struct Old<'a> {
    lines: Range<usize>,
    day: NaiveDate,
    text: &'a str,
}

/// Whether a finding is a single entry of a corrections file, which nothing else resembles or has answered.
pub fn is_one_off(finding: &Finding) -> bool {
    finding.events == 1
        && finding.sources == [Source::Corrections]
        && finding.similar.is_empty()
        && finding.by.is_none()
}

pub fn run(path: &Path, findings: &[Finding], summary: &mut Summary, store: &mut Store) -> Result<()> {
    let mode = path.metadata().with_context(|| path.display().to_string())?.permissions().mode();
    if !summary.is_complete() || !summary.is_unfiltered() {
        summary
            .notice(Trouble::new("Nothing was pruned: not everything was read, so no entry is known to be a one-off."));
        return Ok(());
    }
    let mut write = Write { file: memory::key(path)?, ..Write::default() };
    let (old, archive) = (old_entries(&write.file, findings, store), archive_of(Path::new(&write.file)));
    store.edit(path, |text| {
        // It is read only for its refusal of a file with merge conflicts.
        ARCHIVE.read(text)?;
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let (mut kept, mut pieces, mut next) = (String::new(), Vec::new(), 0);
        write.pruned.clear();
        for entry in &old {
            let Some(span) = span_of(entry, &lines).filter(|span| span.start >= next) else { continue };
            let moved = lines[span.clone()].concat().replace("\r\n", "\n");
            let mark = id::short(id::hash([&moved, &entry.day.to_string()]));
            pieces.push(format!(
                "{MOVED}{mark}, dated {} -->\n{moved}{}",
                entry.day,
                if moved.ends_with('\n') { "" } else { "\n" }
            ));
            write.pruned.push((mark, span.start));
            kept += &lines[next..span.start].concat();
            next = span.end;
        }
        kept += &lines[next..].concat();
        if !pieces.is_empty() {
            if !archive.exists() && !store.is_dry_run() {
                // The archive is as private as the file.
                Replacement::begin(&archive, mode & 0o666)?.commit()?;
            }
            store.archive(&archive, &pieces)?;
        }
        write.left = Some(id::short(id::hash([&kept])));
        Ok(kept)
    })?;
    if !write.pruned.is_empty() {
        let count = counted(write.pruned.len(), "old one-off correction");
        summary.notice(Trouble::new(format!("Moved {count} to {}.", archive.display())));
        store.record(vec![Decision::Write(write)])?;
    }
    Ok(())
}

fn old_entries<'a>(key: &str, findings: &'a [Finding], store: &Store) -> Vec<Old<'a>> {
    let taught: BTreeSet<usize> =
        store.past.lessons().flat_map(|lesson| review::positions(&lesson.members, findings)).collect();
    let one_offs =
        findings.iter().enumerate().filter(|(place, finding)| is_one_off(finding) && !taught.contains(place));
    let mut old: Vec<Old<'_>> = one_offs
        .filter_map(|(_, finding)| {
            let evidence = finding.evidence.first()?;
            let day = evidence.day.filter(|day| *day < store.clock.days_ago(AGE_DAYS))?;
            let (first, last) = (evidence.line?.checked_sub(1)?, finding.end_line.or(evidence.line)?);
            let is_here = memory::key(Path::new(evidence.file.as_ref()?)).is_ok_and(|file| file == key);
            is_here.then_some(Old { lines: first as usize..last as usize, day, text: &evidence.text })
        })
        .collect();
    old.sort_by_key(|entry| entry.lines.start);
    old
}

/// The entry's lines, if they still say what was read: the agent may have written to the file since.
fn span_of(entry: &Old<'_>, lines: &[&str]) -> Option<Range<usize>> {
    let here: BTreeSet<String> = terms::of(&lines.get(entry.lines.clone())?.concat()).into_iter().collect();
    let expected = terms::of(entry.text);
    let is_same = expected.iter().filter(|term| here.contains(*term)).count() * 10 > expected.len() * 8;
    // An entry set off by blank lines takes those after it along, so that they do not pile up.
    let is_blank = |line: &&&str| line.trim().is_empty();
    let follows_blank = lines[..entry.lines.start].last().is_none_or(|line| is_blank(&line));
    let blanks = if follows_blank { lines[entry.lines.end..].iter().take_while(is_blank).count() } else { 0 };
    is_same.then(|| entry.lines.start..entry.lines.end + blanks)
}

/// Puts the entries back: where they were if the file is as it was left, and else at its end, under their dates.
pub fn undo(write: &Write, store: &mut Store) -> Result<()> {
    let (path, archive) = (Path::new(&write.file), archive_of(Path::new(&write.file)));
    let body = ARCHIVE.read(&file::read_exact(&archive)?)?.unwrap_or_default();
    let piece = |mark: &str| {
        let start = body
            .find(&format!("{MOVED}{mark}"))
            .with_context(|| format!("{}: entry {mark} is gone", archive.display()))?;
        anyhow::Ok(&body[start..body[start..].find(&format!("\n{MOVED}")).map_or(body.len(), |end| start + end + 1)])
    };
    let pieces: Vec<&str> = write.pruned.iter().map(|(mark, _)| piece(mark)).collect::<Result<_>>()?;
    store.edit(path, |text| {
        let newline = file::newline(text);
        let is_as_left = write.left == Some(id::short(id::hash([text])));
        let mut lines: Vec<String> = text.split_inclusive('\n').map(String::from).collect();
        for (piece, (_, start)) in pieces.iter().zip(&write.pruned) {
            let (heading, entry) = piece.split_once('\n').unwrap_or_default();
            let day = heading.rsplit(' ').nth(1).unwrap_or_default();
            let (entry, place) =
                if is_as_left { (entry.to_owned(), *start) } else { (format!("\n## {day}\n\n{entry}"), usize::MAX) };
            let place = place.min(lines.len());
            lines.splice(place..place, entry.lines().map(|line| format!("{line}{newline}")));
        }
        Ok(lines.concat())
    })?;
    store.edit(&archive, |old| {
        ARCHIVE.write(old, &pieces.iter().fold(body.clone(), |body, piece| body.replacen(piece, "", 1)))
    })?;
    store.record(vec![Decision::Undo { file: write.file.clone() }])
}

/// `corrections.archive.md` for `corrections.md`.
fn archive_of(path: &Path) -> PathBuf {
    path.with_extension("archive.md")
}
