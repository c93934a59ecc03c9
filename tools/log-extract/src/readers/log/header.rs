//! Splits a line of text into its header and its message.
//!
//! Logging libraries write the same few things in any order: a time, a level, tags in brackets, a program with its
//! process id, a logger's name. So there is no list of layouts. Fields are read from the left, and each is certainly
//! header, possibly header (a host, a number), or prose. The message starts after the last certain one.

use super::entry::{Entry, Level};
use super::lexicon;
use super::name::can_be_a_job;
use super::stamp::{Date, Stamp};

/// How many possible fields in a row may wait for a certain one.
const MAX_UNCERTAIN: u8 = 5;
const MAX_UNCERTAIN_AFTER_LEVEL: u8 = 2;
const MAX_FIELDS: usize = 20;
const MAX_BRACKET_BYTES: usize = 200;

pub fn parse(line: &str) -> Entry<'_> {
    let mut header = Header { line, ..Header::default() };
    for _ in 0..MAX_FIELDS {
        let most = if header.level.is_some() { MAX_UNCERTAIN_AFTER_LEVEL } else { MAX_UNCERTAIN };
        if header.field().is_none() || header.uncertain > most {
            break;
        }
    }
    let Header { stamp, level, mut job, message, .. } = header;
    let mut message = &line[message..];
    if message.len() < line.len() {
        message = message.trim_start_matches([' ', '\t', '|', ':', ',']);
        if message.starts_with(['-', '—', '–']) {
            message = ["- ", "-- : ", "-- ", "— ", "– "]
                .iter()
                .find_map(|dash| message.strip_prefix(dash))
                .unwrap_or(message);
        }
    }
    if job == Some("systemd") {
        job = message.split([' ', ':']).find_map(|word| word.strip_suffix(".service")).or(job);
    }
    let message = if message.is_empty() { line } else { message };
    Entry { stamp, level, job: job.map(Into::into), message: message.trim_ascii().into(), ..Entry::default() }
}

#[derive(Default)]
struct Header<'a> {
    line: &'a str,
    at: usize,
    /// Where the last certain field ended.
    message: usize,
    stamp: Option<Stamp>,
    level: Option<Level>,
    job: Option<&'a str>,
    /// Possible fields since the last certain one, and the last of them that could name a job.
    uncertain: u8,
    name: Option<&'a str>,
    /// Whether one of them is an ordinary word, which only some fields can follow.
    worded: bool,
    /// Whether a host and a program come next, as they do in syslog.
    syslog: bool,
    /// Whether the level was a single letter, after which comes a tag or a source file.
    lettered: bool,
}

impl<'a> Header<'a> {
    /// Reads one field. `None` ends the header.
    fn field(&mut self) -> Option<()> {
        let bytes = self.line.as_bytes();
        let mut piped = false;
        while let byte @ (b' ' | b'\t' | b'|' | b',') = *bytes.get(self.at)? {
            piped |= byte == b'|';
            self.at += 1;
        }
        let rest = &self.line[self.at..];
        let first = bytes[self.at];
        if matches!(first, b'[' | b'(' | b'<') {
            return self.bracket(rest);
        }
        let may_be_a_time = first.is_ascii_digit() || (first.is_ascii_uppercase() && self.level.is_none());
        if may_be_a_time && (self.stamp.is_none() || self.level.is_none()) && self.time(rest).is_some() {
            return Some(());
        }
        let length = rest.bytes().position(|byte| matches!(byte, b' ' | b'\t' | b'|')).unwrap_or(rest.len());
        let (word, after) = rest.split_at(length);
        if self.level_word(word, after).is_some() {
            return Some(());
        }
        if self.stamp.is_some() && self.program(word).is_some() {
            return None;
        }
        if piped && self.message > 0 && after.trim_ascii_start().starts_with('|') {
            self.job = self.job.or(Some(word).filter(|word| can_be_a_job(word) && !word.contains(['.', ':'])));
            return self.certain(length);
        }
        if self.level.is_some() && self.is_logger(word, after) {
            self.certain(length);
            return (!word.ends_with([':', ']'])).then_some(());
        }
        self.possible(word, after)
    }

    fn certain(&mut self, length: usize) -> Option<()> {
        self.at += length;
        self.message = self.at;
        (self.uncertain, self.name, self.worded) = (0, None, false);
        Some(())
    }

    fn possible(&mut self, word: &'a str, after: &str) -> Option<()> {
        self.at += word.len();
        if word.bytes().all(|byte| b"-=*#:>".contains(&byte)) {
            // After a level, `[thread] - ` and `name - ` end the header; before one, dashes only set fields apart.
            self.worded &= word != "-";
            if self.level.is_some() && self.uncertain == 1 && self.line[..self.at - word.len()].ends_with("] ") {
                self.certain(0);
            }
            return Some(());
        }
        self.uncertain += 1;
        let is_plain =
            word.strip_suffix([':', ',']).unwrap_or(word).bytes().all(|b| b.is_ascii_alphabetic() || !b.is_ascii());
        let is_shouted = self.uncertain > 1 && !self.worded && word.bytes().all(|byte| byte.is_ascii_uppercase());
        if is_plain && !is_shouted {
            // Only syslog has two words in a row: a host, and a program with a space in its name.
            if self.level.is_some() || (self.worded && !(self.syslog && self.uncertain == 2)) {
                return None;
            }
            self.worded = true;
        }
        if after.starts_with(" - ") || after.starts_with(" | ") || after.starts_with("  ") || after.starts_with('\t') {
            self.name = Some(word).filter(|word| !word.contains('.'));
        }
        Some(())
    }

    fn time(&mut self, rest: &str) -> Option<()> {
        if self.at == 0 && self.glog(rest).is_some() {
            return Some(());
        }
        let (stamp, length) = Stamp::leading(rest)?;
        let is_whole = stamp.date != Date::Missing && stamp.millis.is_some();
        let is_epoch = matches!(stamp.date, Date::Epoch(_));
        // `expires 2026-03-04` is prose. `=== Backup 2026-03-04 03:00 ===` is too, but it dates what follows.
        let prefix = self.line[..self.at].trim_end_matches([' ', '\t', '|', ':']);
        let is_prefixed = self.worded && self.stamp.is_none();
        if (is_prefixed && (rest.len() == length || !is_one_name(prefix))) || (self.uncertain > 0 && !is_whole) {
            return None;
        }
        if self.stamp.is_none() && !is_epoch {
            self.job = self.job.or(self.name.or(is_prefixed.then_some(prefix)).filter(|name| can_be_a_job(name)));
        }
        // A second time is header where one logger wraps another, or spells out an epoch. After words it is a value.
        let is_value = |first: Stamp| is_epoch || (self.uncertain > 0 && !matches!(first.date, Date::Epoch(_)));
        if (is_epoch && self.level.is_some()) || self.stamp.is_some_and(is_value) {
            return None;
        }
        self.stamp = match self.stamp {
            Some(day @ Stamp { millis: None, .. }) if stamp.date == Date::Missing => {
                Some(Stamp { date: day.date, ..stamp })
            }
            Some(first) if first.millis.is_some() => Some(first),
            _ => Some(stamp),
        };
        self.syslog = matches!(stamp.date, Date::Yearless(..));
        self.certain(length)
    }

    /// `E0304 03:00:00.123456`
    fn glog(&mut self, rest: &str) -> Option<()> {
        let level = Level::lettered(rest.as_bytes()[0])?;
        let date = rest.get(1..5)?.parse::<u16>().ok()?;
        let (time, length) = Stamp::leading(rest.get(5..)?.strip_prefix(' ')?)?;
        self.stamp = Some(Stamp { date: Date::Yearless((date / 100) as u8, (date % 100) as u8), ..time });
        (self.level, self.lettered) = (Some(level), true);
        self.certain(6 + length)
    }

    fn level_word(&mut self, word: &'a str, after: &str) -> Option<()> {
        if let [letter] | [letter, b'/', ..] | [letter, b','] = *word.as_bytes() {
            let placed = match word.len() {
                1 => self.stamp.is_some() && self.uncertain > 0,
                _ => word.ends_with(['(', ':']) || (self.at == 0 && after.starts_with(" [")),
            };
            if let Some(level) = Level::lettered(letter).filter(|_| placed && !self.worded && self.level.is_none()) {
                (self.level, self.lettered) = (Some(level), true);
                return self.certain(word.len().min(2));
            }
        }
        let name = &word[..word.bytes().position(|byte| byte == b':').unwrap_or(word.len())];
        let tail = &word[name.len()..];
        // Monolog writes `channel.ERROR:`.
        let bare = if tail == ":" { name.rsplit('.').next()? } else { name };
        let level = Level::named(bare)?;
        let shouted = bare.bytes().all(|byte| byte.is_ascii_uppercase());
        let in_column = after.starts_with("  ") || after.starts_with(['\t', '|']) || after.starts_with(" [");
        let lower_case = self.stamp.is_some() && level < Level::Error && bare.starts_with(char::is_lowercase);
        let marked = !tail.is_empty() || in_column || after.starts_with(" - ") || after.starts_with(" | ");
        let fits = match (self.uncertain, self.level) {
            (0, None) => shouted || (bare == name && (marked || lower_case)),
            (0, Some(_)) => shouted || (bare == name && tail == ":"),
            (_, None) => shouted && self.stamp.is_some() && (!self.worded || self.name.is_some()),
            _ => false,
        };
        if !fits {
            return None;
        }
        self.level = self.level.max(Some(level));
        self.job = self.job.or(self.name.filter(|name| can_be_a_job(name)));
        self.syslog = false;
        // Python's default is `LEVEL:logger:message`.
        let logger = tail.get(1..).and_then(|tail| tail.split_once(':')).filter(|(_, text)| !text.starts_with("//"));
        self.certain(name.len() + tail.len().min(1) + logger.map_or(0, |(logger, _)| logger.len() + 1))
    }

    /// `sshd[42]:`, or `kernel:` after a host. Only a level or a tag can follow it.
    fn program(&mut self, word: &'a str) -> Option<()> {
        let named = word.strip_suffix(':').or(Some(word).filter(|_| self.syslog && word.ends_with(']')))?;
        let with_id = named.strip_suffix(']').and_then(|named| named.rsplit_once('['));
        let name = match with_id {
            Some((name, id)) if self.level.is_none() && id.bytes().all(|byte| byte.is_ascii_digit()) => name,
            // `Mar 4 03:00:00 backup failed: …` has no host.
            None if self.uncertain == 1 && self.level.is_none() && (self.syslog || named == "kernel") => {
                Some(named).filter(|name| !lexicon::has_cue(name))?
            }
            _ => return None,
        };
        let name = name.split('(').next()?.rsplit('/').next()?;
        self.job = Some(name).filter(|name| !name.is_empty()).or(self.job);
        self.certain(word.len());
        self.syslog = false;
        let next = self.line[self.at..].trim_ascii_start();
        let (word, after) = next.split_at(next.find(' ').unwrap_or(next.len()));
        self.at = self.line.len() - next.len();
        if word.starts_with('[') {
            self.bracket(next);
        } else if !word.is_empty() {
            self.level_word(word, after);
        }
        Some(())
    }

    /// `org.example.Store:`, `app::store:`, `store.go:42]`, and `store - ` or `app.store [request]`.
    fn is_logger(&self, word: &str, after: &str) -> bool {
        // Every line's first word comes here, and most are followed by a space and a letter.
        let is_marked = matches!(word.as_bytes().last(), Some(b':' | b']'));
        if !is_marked && after.as_bytes().get(1).is_none_or(u8::is_ascii_alphanumeric) {
            return false;
        }
        let name = word.trim_end_matches([':', ']']);
        let set_apart = [" - ", " : ", " -- "].iter().any(|mark| after.starts_with(mark));
        if !(is_marked || set_apart || after.starts_with(" [") || after.starts_with("  ")) {
            return false;
        }
        let last = name.rsplit('.').next().unwrap_or(name);
        let is_source_line = last.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') || name.contains(['=', '"', '\'']) {
            return false;
        }
        if name.ends_with("Error") || name.ends_with("Exception") || name.contains("://") {
            return false;
        }
        let is_dotted = last.len() < name.len();
        match word.as_bytes().last() {
            Some(b']') => self.lettered && is_source_line,
            Some(b':') => self.lettered || name.contains("::") || (is_dotted && last.starts_with(char::is_uppercase)),
            _ => (is_dotted || is_source_line || name.starts_with("__")) && !name.contains('/'),
        }
    }

    fn bracket(&mut self, rest: &'a str) -> Option<()> {
        let inside = bracketed(rest)?;
        let (length, square, tag) = (inside.len() + 2, rest.starts_with('['), inside.trim_ascii());
        if let Some((stamp, end)) = Stamp::leading(tag).filter(|_| self.stamp.is_none_or(|day| day.millis.is_none())) {
            let date = self.stamp.filter(|_| stamp.date == Date::Missing).map_or(stamp.date, |day| day.date);
            self.stamp = Some(Stamp { date, ..stamp });
            self.level = self.level.or_else(|| tag[end..].split([' ', ':', '/']).find_map(Level::named));
            self.job = self.job.or(self.name.filter(|name| can_be_a_job(name)));
            // An access log starts with its client, which is no part of the message either.
            return self.certain(length);
        }
        if self.worded && self.stamp.is_none() {
            return None;
        }
        // Apache writes `[core:error]`, and Minecraft `[main/INFO]`.
        let level = match tag.as_bytes() {
            [letter] => Level::lettered(*letter),
            bytes => {
                Level::named(&tag[bytes.iter().rposition(|byte| matches!(byte, b':' | b'/')).map_or(0, |at| at + 1)..])
            }
        };
        if level.is_some() && (self.level.is_none() || self.uncertain == 0) {
            self.level = self.level.max(level);
            return self.certain(length);
        }
        if self.worded || !square {
            return None;
        }
        let is_verdict = ["ok", "success", "done", "pass", "fail", "failed", "failure", "start", "end", "retry"]
            .iter()
            .any(|verdict| tag.eq_ignore_ascii_case(verdict));
        if is_verdict || rest[length..].starts_with('(') {
            return None;
        }
        if self.job.is_none() && self.uncertain == 0 && can_be_a_job(tag) {
            self.job = Some(tag);
            return self.certain(length);
        }
        // `[Errno 28]` and `[2/3]` belong to the message; threads, uptimes and request ids do not.
        let is_count = tag.contains('/') && tag.len() <= 5;
        let is_context = (!tag.contains(' ') && !is_count) || (tag.len() > 30 && !tag.contains(": "));
        if is_context && self.uncertain == 0 && self.message > 0 {
            return self.certain(length);
        }
        self.at += length;
        self.uncertain += 1;
        Some(())
    }
}

/// `web` or `NOTICE`, as a tool that joins several logs puts before each line; `Started` begins a sentence.
fn is_one_name(prefix: &str) -> bool {
    let is_sentence = prefix.contains(char::is_uppercase) && prefix.contains(char::is_lowercase);
    prefix.is_ascii() && !prefix.contains(' ') && !is_sentence && !lexicon::has_cue(prefix)
}

/// What stands between the bracket that starts the text and its partner.
fn bracketed(text: &str) -> Option<&str> {
    let open = text.as_bytes()[0];
    let close = if open == b'(' { b')' } else { open + 2 };
    let mut depth = 0;
    let end = text.bytes().take(MAX_BRACKET_BYTES).position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    })?;
    Some(&text[1..end])
}

/// The time in a line that has no header, such as `=== Backup started Wed Mar 4 03:00:00 UTC 2026 ===`.
pub fn time_within(message: &str) -> Option<Stamp> {
    let starts = message.match_indices([' ', '(', '[']).take(8).map(|(at, _)| &message[at + 1..]);
    starts.filter_map(Stamp::leading).map(|(stamp, _)| stamp).find(|stamp| {
        stamp.millis.is_some()
            && matches!(stamp.date, Date::Full(..) | Date::Yearless(..) | Date::Unordered(_, _, Some(_), _))
    })
}
