//! A burst of one job's lines: where it ends, and how it went.

use shared::record::Status;

use super::calendar::Moment;
use super::meaning::{Meaning, Says};
use super::subject::{self, words};
use super::trouble::{Trouble, kept};

/// The silence that ends a run. It is under a minute so that a job which runs every minute has a run each time.
const GAP_SECONDS: i64 = 50;
/// The same after a closing line, while waiting to try again, and between an opening line and its closing one.
const GAP_AFTER_END_SECONDS: i64 = 5;
const GAP_BEFORE_RETRY_SECONDS: i64 = 1800;
const LONGEST_SECONDS: i64 = 6 * 3600;
/// More timed lines than this without a pause are a service at work, where a success says nothing of a failure.
const MAX_TIMED_LINES: u32 = 1000;
/// With no opening line, this many are enough to take a success for that of one item.
const BUSY_LINES: u32 = 50;
/// A job that was silent for long may also pause for a part of that, as a nightly backup does while it copies.
const SILENCE_PER_PAUSE: i64 = 20;
const LONGEST_PAUSE_SECONDS: i64 = 1800;
const FIRST_PAUSE_SECONDS: i64 = 200;
/// The run's first line again after this long is the next run.
const REPEAT_SECONDS: i64 = 20;

/// What a job's earlier runs say about where its next one ends.
#[derive(Default)]
pub struct Habit {
    last_millis: Option<i64>,
    /// The wordings of their first lines, the latest first.
    first_lines: [u64; 4],
    /// The shortest silence, in seconds, that was certainly between two runs.
    shortest_rest: Option<i64>,
    /// Whether the last run broke off after a failure, so that a success may have been its late end.
    broke_off: bool,
}

/// The job that a line is taken to be from.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub name: &'a str,
    /// Without a tag, the line may be from any job that writes to the file.
    pub is_tagged: bool,
}

pub struct Run {
    pub id: u64,
    pub start: Moment,
    pub line: u64,
    pub end_line: u64,
    /// Its place in the story's queue.
    pub slot: u64,
    last: Moment,
    timed_lines: u32,
    /// The longest silence within it, in seconds.
    pause: i64,
    /// The line that announced it.
    opening: Option<String>,
    /// Its first line, if that is set off like `=== backup ===`.
    banner: Option<String>,
    trouble: Trouble,
    ended: bool,
}

impl Run {
    pub fn new(id: u64, start: Moment, line: u64, slot: u64, message: &str, says: Says, habit: &mut Habit) -> Self {
        let silence = start.millis.zip(habit.last_millis).map(|(now, last)| (now - last) / 1000);
        let pause = silence.map_or(FIRST_PAUSE_SECONDS, |silence| silence / SILENCE_PER_PAUSE);
        if !(habit.broke_off && says == Says::Success) {
            habit.shortest_rest = habit.shortest_rest.into_iter().chain(silence).min();
        }
        let first_line = wording(message);
        let known = habit.first_lines.iter().position(|known| *known == first_line);
        habit.first_lines[..=known.unwrap_or(3)].rotate_right(1);
        habit.first_lines[0] = first_line;
        Self {
            id,
            start,
            line,
            end_line: line,
            slot,
            last: start,
            timed_lines: 0,
            pause: pause.clamp(GAP_SECONDS, LONGEST_PAUSE_SECONDS),
            opening: None,
            banner: message.ends_with(['=', '-', '#', '*']).then(|| kept(message)),
            trouble: Trouble::default(),
            ended: false,
        }
    }

    /// Whether this line of the job belongs to its next run.
    pub fn ends_before(&self, message: &str, meaning: Meaning, now: Moment, habit: &Habit) -> bool {
        let repeats = || meaning.attempt.is_none() && wording(message) == habit.first_lines[0];
        if meaning.says == Says::Start
            && (self.ended || self.opening.as_deref().is_some_and(|opening| wording(opening) == wording(message)))
            && meaning.attempt.is_none()
        {
            return true;
        }
        let (Some(millis), Some(last), Some(start)) = (now.millis, self.last.millis, self.start.millis) else {
            return self.ended || now.day != self.last.day || now.millis.is_some() != self.last.millis.is_some();
        };
        let gap = (millis - last).abs() / 1000;
        let patience = match meaning.says {
            _ if self.ended => GAP_AFTER_END_SECONDS,
            _ if self.opening.is_some() => LONGEST_SECONDS,
            _ if self.trouble.awaits_attempt() => GAP_BEFORE_RETRY_SECONDS,
            // A job that never runs so often is still at work, even if its good runs consist of this line alone.
            Says::Success
                if self.trouble.is_open() && habit.shortest_rest.is_some_and(|rest| gap < rest / SILENCE_PER_PAUSE) =>
            {
                LONGEST_PAUSE_SECONDS
            }
            _ if gap >= REPEAT_SECONDS && repeats() => 0,
            _ if gap > GAP_SECONDS
                && (meaning.says == Says::Start || habit.first_lines.contains(&wording(message))) =>
            {
                0
            }
            _ => self.pause,
        };
        gap > patience || (!self.is_service() && millis - start > LONGEST_SECONDS * 1000)
    }

    pub fn is_service(&self) -> bool {
        self.timed_lines > MAX_TIMED_LINES
    }

    /// Takes the run's next line, and says whether it claims success.
    pub fn take(&mut self, message: &str, job: Owner<'_>, meaning: Meaning, now: Moment, end_line: u64) -> bool {
        let says = meaning.says;
        self.timed_lines += u32::from(now != self.last && !self.is_service());
        (self.last, self.end_line) = (now, end_line);
        let claims = match says {
            Says::AllWell => true,
            _ if self.opening.is_none() && self.timed_lines > BUSY_LINES => false,
            Says::Success if self.trouble.is_open() => job.is_tagged || !self.is_about_other_work(message, job.name),
            // Between an opening line and any failure, "download complete" is only a step.
            Says::Success if self.opening.is_none() => true,
            Says::Success | Says::Passed => self.is_about_the_whole(message, job.name),
            _ => false,
        };
        if !self.is_service() {
            self.trouble.take(message, meaning, now.millis);
        }
        match says {
            Says::Start if self.opening.is_none() && self.timed_lines < 2 => self.opening = Some(kept(message)),
            Says::Ready => self.opening = None,
            _ => {}
        }
        self.ended |= claims || matches!(says, Says::End | Says::Ready);
        claims && !self.trouble.is_over() && !self.is_service()
    }

    /// The lines that say what the run is for.
    fn titles(&self) -> impl Iterator<Item = &str> {
        self.opening.iter().chain(&self.banner).map(String::as_str)
    }

    /// "memory ok" after "disk check failed" claims nothing, but "done" and "backup ok" in the backup's log do.
    fn is_about_the_whole(&self, message: &str, job: &str) -> bool {
        let Some(subject) = words(message).next() else { return true };
        let is_subject = |word: &str| word.eq_ignore_ascii_case(subject);
        let names_it = |word: &str| subject::is_whole(word) || words(job).any(|name| name.eq_ignore_ascii_case(word));
        words(message).nth(1).is_none()
            || ["done", "exit", "exited"].into_iter().any(is_subject)
            || words(message).take(2).any(names_it)
            || self.titles().flat_map(words).any(is_subject)
            || self.trouble.failures().filter_map(|failure| words(failure).next()).any(is_subject)
    }

    /// "Backup complete" after "mail fetch failed": each names its own work, and the backup is not what the run is for.
    fn is_about_other_work(&self, message: &str, job: &str) -> bool {
        let message = kept(message);
        subject::named(&message).is_some_and(|claimed| {
            let is_apart = |text: &str| !subject::is_shared(claimed, text);
            self.titles().chain([job]).all(is_apart)
                && self.trouble.failures().all(|failure| subject::named(failure).is_some() && is_apart(failure))
        })
    }

    pub fn teach(&self, habit: &mut Habit) {
        habit.last_millis = self.last.millis;
        habit.broke_off = self.trouble.is_open() && !self.ended;
    }

    pub fn status(&self) -> Status {
        match self.trouble.is_open() {
            _ if self.is_service() => Status::Unknown,
            true => Status::Error,
            false if self.opening.is_some() && self.line == self.end_line => Status::Unknown,
            false => Status::Ok,
        }
    }

    pub fn duration_ms(&self) -> Option<u64> {
        u64::try_from(self.last.millis? - self.start.millis?).ok().filter(|millis| *millis > 0)
    }
}

/// A hash of a line's first letters, which are the same from one run to the next.
fn wording(message: &str) -> u64 {
    let letters = message.bytes().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).take(14);
    letters.fold(1, |hash, letter| hash.wrapping_mul(31).wrapping_add(letter.into()))
}
