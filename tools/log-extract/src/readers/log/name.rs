//! What a log's path says: that it is a log, whose it is, and of which day.

use std::path::Path;
use std::sync::LazyLock;

use chrono::NaiveDate;
use foldhash::HashSet;

use super::LISTS;
use crate::input::plain_name;

const MAX_JOB_BYTES: usize = 48;

/// The name without what rotation added: `backup.log.1.gz` and `backup.log-20260304` are `backup.log`.
fn unrotated(path: &Path) -> String {
    plain_name(path).trim_end_matches(".old").trim_end_matches(is_numbering).to_owned()
}

fn is_numbering(c: char) -> bool {
    c.is_ascii_digit() || "-_. ".contains(c)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    unrotated(path).rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

pub fn is_of_a_log(path: &Path) -> bool {
    let name = unrotated(path);
    let in_log_folder = path.parent().is_some_and(|folder| matches!(plain_name(folder).as_str(), "log" | "logs"));
    has_extension(path, &["log", "err"])
        || ["syslog", "nohup.out", "log.txt"].contains(&name.as_str())
        || ["_log", "-log.txt", "_log.txt", ".log.txt"].iter().any(|end| name.ends_with(end))
        || (in_log_folder && (has_extension(path, &["txt", "out"]) || !name.contains('.')))
}

/// `openclaw-2026-03-04.log`, also with a profile before the date or a rotation's number after it.
pub fn is_of_the_gateway(path: &Path) -> bool {
    let name = plain_name(path);
    let stem = name.split('.').next().unwrap_or_default();
    let date = stem.len().checked_sub("2026-03-04".len()).and_then(|at| stem.get(at..));
    name.starts_with("openclaw-")
        && has_extension(path, &["log"])
        && date.is_some_and(|date| date.parse::<NaiveDate>().is_ok())
}

/// The job that a log belongs to: `backup` for `backup-2026-03-04.log` and for `backup/2026-03-04.log`.
pub fn job(path: &Path) -> Option<String> {
    let name = plain_name(path);
    let stem = name.split('.').next()?.trim_matches(|c| "-_ ".contains(c));
    // Short numbers belong to the name (`s3`, `web-2`); a date does not.
    let dated = stem.as_bytes().windows(4).position(|year| year.iter().all(u8::is_ascii_digit));
    let stem = match dated {
        Some(0) => stem.trim_start_matches(is_numbering),
        Some(year) => stem[..year].trim_end_matches(['-', '_', ' ']),
        None => stem,
    };
    let stem = without_copy_marks(stem);
    let stem = ["-error", "-err", "-out", "_error", "_log", "-log"].iter().fold(stem, |s, end| s.trim_end_matches(end));
    let job = if stem.is_empty() { plain_name(path.parent()?) } else { stem.to_owned() };
    can_be_a_job(&job).then_some(job)
}

/// `backup-old`, `old_backup` and `backup copy 2` are what a person calls the earlier log of `backup`.
fn without_copy_marks(stem: &str) -> &str {
    const JOINTS: [char; 3] = ['-', '_', ' '];
    let stem = stem.split(" (").next().unwrap_or(stem);
    LISTS.entries("copy").fold(stem, |stem, mark| {
        let before = stem.trim_end_matches(is_numbering).strip_suffix(mark).filter(|rest| rest.ends_with(JOINTS));
        let after = stem.strip_prefix(mark).filter(|rest| mark == "old" && rest.starts_with(JOINTS));
        before.or(after).map_or(stem, |rest| rest.trim_matches(JOINTS))
    })
}

/// Whether a tag names a job, and not a thread, a request or the log itself.
pub fn can_be_a_job(tag: &str) -> bool {
    static NO_JOB: LazyLock<HashSet<&str>> = LazyLock::new(|| LISTS.entries("no-job").collect());
    static THREADS: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("thread").collect());
    let mut lower = [0; MAX_JOB_BYTES];
    let Some(lower) = lower.get_mut(..tag.len()) else { return false };
    let mut digits = 0;
    for (lower, byte) in lower.iter_mut().zip(tag.bytes()) {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b'_' | b'.' | b'/' | b':' | b' ')
        {
            return false;
        }
        digits += usize::from(byte.is_ascii_digit());
        *lower = byte.to_ascii_lowercase();
    }
    let Ok(lower) = std::str::from_utf8(lower) else { return false };
    tag.starts_with(char::is_alphabetic)
        && !NO_JOB.contains(lower)
        && (digits == 0 || (digits < 3 && !tag.contains(' ') && !THREADS.iter().any(|start| lower.contains(start))))
}

/// The last date in a path: `2026-03-04`, `20260304` or `2026/03/04`.
pub fn day(path: &Path) -> Option<NaiveDate> {
    let path = path.to_string_lossy();
    let mut starts = path.rmatch_indices("20").map(|(at, _)| at);
    starts.find_map(|at| {
        let stands_alone = !path[..at].ends_with(|c: char| c.is_ascii_digit());
        let layouts = [("%Y-%m-%d", 10), ("%Y_%m_%d", 10), ("%Y.%m.%d", 10), ("%Y/%m/%d", 10), ("%Y%m%d", 8)];
        let read = |(layout, length)| NaiveDate::parse_from_str(path.get(at..at + length)?, layout).ok();
        layouts.into_iter().filter(|_| stands_alone).find_map(read)
    })
}
