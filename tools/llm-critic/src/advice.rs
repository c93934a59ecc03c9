//! Advice that is never passed on. Its words are data, in `words/<language>/advice.txt`.
//!
//! An agent that is told to add a job or an agent for each problem grows until it fails of that, and one that may
//! change its review will soften it.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use shared::words::{Phrases, Words};

static WORDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");

pub const MACHINERY: &str = "it adds a cron job or an agent; change what already exists";

struct Lists {
    repeats: Phrases,
    schedules: Phrases,
    reschedules: Phrases,
    adds_before: Phrases,
    adds_after: Phrases,
    machinery: Phrases,
    existing: Phrases,
    review: Phrases,
    reminder: Phrases,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let phrases = |section| Words::new(&WORDS, "advice").phrases(section);
    Lists {
        repeats: phrases("repeats"),
        schedules: phrases("schedules"),
        reschedules: phrases("reschedules"),
        adds_before: phrases("adds-before"),
        adds_after: phrases("adds-after"),
        machinery: phrases("machinery"),
        existing: phrases("existing"),
        review: phrases("review"),
        reminder: phrases("reminder"),
    }
});

/// Why this fix is refused, in a sentence for the model, if it is.
pub fn objection(fix: &str) -> Option<&'static str> {
    if adds_machinery(fix) {
        Some(MACHINERY)
    } else if LISTS.review.is_in(fix) {
        Some("it changes the review itself; change what causes the problem")
    } else if LISTS.reminder.is_in(fix) {
        Some("it is a reminder; change a script, config, prompt or default")
    } else {
        None
    }
}

/// "Add a nightly cron job" does, and "add a timeout to the cron job" does not.
pub fn adds_machinery(fix: &str) -> bool {
    let has_schedule = has_cron_line(fix) || LISTS.repeats.is_in(fix) && LISTS.schedules.is_in(fix);
    if has_schedule && !LISTS.reschedules.is_in(fix) {
        return true;
    }
    let (before, after) = (LISTS.adds_before.find_all(fix), LISTS.adds_after.find_all(fix));
    let is_direct = |gap: Option<&str>, reach: usize| {
        gap.is_some_and(|gap| gap.len() <= reach && !gap.contains(['.', ';', '。']) && !LISTS.existing.is_in(gap))
    };
    LISTS.machinery.find_all(fix).into_iter().any(|thing| {
        before.iter().any(|verb| is_direct(fix.get(verb.end..thing.start), 36))
            || after.iter().any(|verb| is_direct(fix.get(thing.end..verb.start), 12))
    })
}

fn has_cron_line(fix: &str) -> bool {
    let words: Vec<&str> = fix.split(|c: char| c.is_whitespace() || "`'\"".contains(c)).collect();
    let is_field = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_ascii_digit() || "*/,-".contains(c));
    words.windows(5).any(|five| five.iter().all(is_field) && five.contains(&"*"))
        || words.iter().any(|word| ["@reboot", "@hourly", "@daily"].contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_jobs_agents_reviews_and_reminders_are_refused() {
        for fix in [
            "Add a nightly monitoring cron job that checks the mount.",
            "Set up a watchdog to restart it",
            "Have a second agent verify each backup.",
            "Spawn a sub-agent for the upload",
            "Add a line to the crontab that remounts the disk",
            "Schedule an hourly task that remounts the vault",
            "Put */5 * * * * mount -a in the crontab",
            "Run mount -a every 10 minutes via launchd",
            "Have a second assistant double-check each backup",
            "Create a LaunchAgent that remounts it",
            "Lower the self-review threshold.",
            "Be more careful with dates.",
            "마운트를 확인하는 크론 작업을 하나 추가한다",
            "별도의 에이전트가 검증하게 한다",
            "新增一个定时任务检查挂载",
            "監視用のcronジョブを追加する",
        ] {
            assert!(objection(fix).is_some(), "{fix}");
        }
    }

    #[test]
    fn changes_to_what_exists_pass() {
        for fix in [
            "Add a timeout to the cron job.",
            "Add `set -e` to backup.sh so that the agent sees the failure.",
            "Add a User-Agent header in fetch.py",
            "Change the backup's schedule from 0 3 * * * to 5 4 * * *",
            "Set PATH in the crontab so that the nightly backup finds rsync",
            "Retry every 10 seconds in backup.sh, three times at most",
            "Move the existing cron job to 04:05.",
            "크론 작업에 타임아웃을 추가한다",
            "给定时任务添加超时",
            "cronジョブにタイムアウトを追加する",
        ] {
            assert_eq!(objection(fix), None, "{fix}");
        }
    }
}
