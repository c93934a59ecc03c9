//! Jobs that a line names in its message: `backup: done`, and the commands that cron says it ran.

use std::sync::LazyLock;

use super::entry::Entry;
use super::name::can_be_a_job;
use super::{LISTS, lexicon, subject};

const SAMPLED_LINES: usize = 50;
const MAX_COMMAND_BYTES: usize = 120;

/// The word before a message's first colon.
pub fn prefix(message: &str) -> Option<&str> {
    message.split_once(' ')?.0.strip_suffix(':')
}

pub fn names_a_job(prefix: &str) -> bool {
    !prefix.contains(['.', '/', ':'])
        && can_be_a_job(prefix)
        && !subject::is_step(prefix)
        && !subject::is_whole(prefix)
        && !lexicon::has_cue(prefix)
        && !prefix.ends_with("Error")
        && !prefix.ends_with("Exception")
}

/// Programs start their complaints in the same way, so a prefix is a tag only in a log where every timed line has one.
pub fn are_prefixes<'a>(entries: impl Iterator<Item = Entry<'a>>) -> bool {
    let is_tagged = |entry: Entry<'_>| entry.job.is_none() && prefix(&entry.message).is_some_and(names_a_job);
    let mut timed = entries.take(SAMPLED_LINES).filter(|entry| entry.stamp.is_some()).peekable();
    timed.peek().is_some() && timed.all(is_tagged)
}

pub fn is_cron(job: &str) -> bool {
    ["cron", "crond", "cronie"].iter().any(|name| job.eq_ignore_ascii_case(name))
}

/// The script or program in `(root) CMD (cd /srv && nice ./backup.sh --full)`. Its flags are left out, so that a job
/// stays the same when they are edited.
pub fn cron_command(message: &str) -> Option<&str> {
    static PREAMBLE: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("shell-preamble").collect());
    static WRAPPERS: LazyLock<Vec<&str>> = LazyLock::new(|| LISTS.entries("shell-wrapper").collect());
    let (_, command) = message.strip_prefix('(')?.split_once(") CMD (")?;
    let is_in = |list: &[&str], word: &str| word.rsplit('/').next().is_some_and(|name| list.contains(&name));
    let is_program = |word: &&str| {
        !word.starts_with(|c: char| c.is_ascii_digit() || "-<>".contains(c))
            && !word.contains('=')
            && !word.ends_with(".lock")
            && !is_in(&WRAPPERS, word)
    };
    command.split(['&', '|', ';']).find_map(|step| {
        let mut words = step.split([' ', '\t', '(', ')', '{', '}', '"', '\'']).filter(|word| !word.is_empty());
        words.find(is_program).filter(|word| !is_in(&PREAMBLE, word) && word.len() <= MAX_COMMAND_BYTES)
    })
}
