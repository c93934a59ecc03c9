//! Named fields, as JSON, logfmt and CSV have them, turned into an entry.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::entry::{Entry, Level};
use super::name::can_be_a_job;
use super::plain::plain;
use super::stamp::{Date, Stamp};
use super::text::with_plain_spaces;
use super::{LISTS, header, trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Time,
    Date,
    Level,
    Job,
    Message,
    Error,
    Stack,
    Status,
    Exit,
}

const SECTIONS: [(&str, Role); 9] = [
    ("field.time", Role::Time),
    ("field.date", Role::Date),
    ("field.level", Role::Level),
    ("field.job", Role::Job),
    ("field.message", Role::Message),
    ("field.error", Role::Error),
    ("field.stack", Role::Stack),
    ("field.status", Role::Status),
    ("field.exit", Role::Exit),
];
const MAX_NAME_BYTES: usize = 24;

/// What a field is for, and how well its name says so: the lower the better.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub role: Role,
    rank: usize,
}

impl Field {
    /// `Log Level`, `log.level`, `LOG_LEVEL` and `Level (syslog)` are one name.
    pub fn named(name: &str) -> Option<Self> {
        static NAMES: LazyLock<HashMap<&[u8], Field>> = LazyLock::new(|| {
            let of = |(section, role)| {
                LISTS.entries(section).enumerate().map(move |(rank, name)| (name.as_bytes(), Field { role, rank }))
            };
            SECTIONS.into_iter().flat_map(of).collect()
        });
        let name = if name.is_ascii() { Cow::Borrowed(name) } else { name.to_lowercase().into() };
        let (mut key, mut length) = ([0; MAX_NAME_BYTES], 0);
        for byte in name.bytes().take_while(|byte| *byte != b'(').filter(|b| b.is_ascii_alphanumeric() || !b.is_ascii())
        {
            *key.get_mut(length)? = byte.to_ascii_lowercase();
            length += 1;
        }
        NAMES.get(&key[..length]).copied()
    }
}

/// The best value for each role.
#[derive(Default)]
pub struct Fields<'a>([Option<(usize, Cow<'a, str>)>; SECTIONS.len()]);

impl<'a> Fields<'a> {
    pub fn set(&mut self, Field { role, rank }: Field, value: Cow<'a, str>) {
        let slot = &mut self.0[role as usize];
        let fits = match role {
            Role::Job => can_be_a_job(&value),
            Role::Error => !["", "null", "none", "nil", "<nil>", "false", "0", "-", "n/a"]
                .iter()
                .any(|none| value.trim().eq_ignore_ascii_case(none)),
            _ => !value.trim().is_empty(),
        };
        if fits && slot.as_ref().is_none_or(|(best, _)| rank < *best) {
            *slot = Some((rank, value));
        }
    }

    pub fn get(&self, role: Role) -> Option<&str> {
        self.0[role as usize].as_ref().map(|(_, value)| value.trim())
    }

    fn take(&mut self, role: Role) -> Option<Cow<'a, str>> {
        self.0[role as usize].take().map(|(_, value)| value)
    }

    pub fn stamp(&self) -> Option<Stamp> {
        let read = |role| {
            let text = self.get(role)?;
            // A no-break space ends a stamp early, before its time or its "PM".
            let whole = Stamp::leading(text).filter(|(_, length)| *length == text.len());
            let stamp = whole.or_else(|| Stamp::leading(&with_plain_spaces(text.into())));
            stamp.map(|(stamp, _)| stamp).or_else(|| Stamp::serial(text))
        };
        match (read(Role::Time), read(Role::Date)) {
            (Some(time), Some(day)) if time.date == Date::Missing => Some(Stamp { date: day.date, ..time }),
            (time, day) => time.or(day),
        }
    }

    fn level(&self) -> Option<Level> {
        let level = self.get(Role::Level)?.trim_matches(['[', ']', ':', '.']);
        Level::named(level).or_else(|| level.parse().ok().map(Level::numbered)).or_else(|| match level.as_bytes() {
            [letter] => Level::lettered(*letter),
            _ => {
                ["panic", "dpanic", "alert"].iter().any(|name| level.eq_ignore_ascii_case(name)).then_some(Level::Fatal)
            }
        })
    }

    fn succeeded(&self) -> Option<bool> {
        static STATUSES: LazyLock<Vec<(&str, bool)>> = LazyLock::new(|| {
            let of = |(section, good)| LISTS.entries(section).map(move |status| (status, good));
            [("status.ok", true), ("status.error", false)].into_iter().flat_map(of).collect()
        });
        let status = self.get(Role::Status)?;
        let named = STATUSES.iter().find(|(name, _)| status.eq_ignore_ascii_case(name)).map(|(_, good)| *good);
        named.or(matches!(status.parse(), Ok(500..=599)).then_some(false))
    }

    /// Whether these are the fields of a log, and not of a list of things.
    pub fn are_of_a_log(&self) -> bool {
        let (dated, has_text) = (self.stamp().is_some(), self.get(Role::Message).or(self.get(Role::Error)).is_some());
        // A list of tasks has days and "done" too, but no times.
        let is_timed = self.stamp().is_some_and(|stamp| stamp.millis.is_some());
        let has_outcome = (is_timed && self.succeeded().is_some()) || self.get(Role::Exit).is_some();
        let has_level = self.level().is_some() && (dated || self.get(Role::Level).and_then(Level::named).is_some());
        // `message`, `msg`; a list of anything may have a date and a `description`.
        let is_message = self.0[Role::Message as usize].as_ref().is_some_and(|(rank, _)| *rank < 2 || *rank == 3);
        (has_level && has_text) || (dated && (is_message || self.get(Role::Error).is_some() || has_outcome))
    }

    /// `whole` gives the text of an entry that has no field for it.
    pub fn into_entry(mut self, whole: impl FnOnce() -> Cow<'a, str>) -> Entry<'a> {
        let exit_code = self.get(Role::Exit).and_then(|code| code.parse().ok());
        let (stamp, mut level, job) = (self.stamp(), self.level(), self.take(Role::Job));
        let has_error = self.get(Role::Error).or(self.get(Role::Stack)).is_some();
        let by_error = (has_error && level.is_none_or(|level| level >= Level::Warn)).then_some(false);
        let succeeded = exit_code
            .map(|code| code == 0)
            .filter(|good| !good)
            .or(self.succeeded())
            .or(by_error)
            .or(exit_code.map(|_| true));
        let mut message = plain(self.take(Role::Message).unwrap_or_default());
        if message.contains('\n') {
            let first = message.trim_start().lines().next().unwrap_or_default();
            let opens_trace = trace::Trace::opened_by(first).is_some();
            message = trace::named(if opens_trace { "" } else { first }, trace::cause_in(&message).as_deref()).into();
        }
        let error = self.get(Role::Error).filter(|error| *error != "true").map(|error| {
            let first = || error.lines().next().unwrap_or_default().to_owned();
            trace::cause_in(error).unwrap_or_else(first)
        });
        if let Some(cause) = error.or_else(|| trace::cause_in(self.get(Role::Stack)?)) {
            message = plain(trace::named(&message, Some(&cause)).into());
        }
        if message.is_empty() {
            message = match (self.get(Role::Status), exit_code) {
                (_, Some(code)) => format!("{} exit code {code}", job.as_deref().unwrap_or_default()).into(),
                (Some(status), _) if status.starts_with(char::is_alphabetic) && job.is_some() => {
                    let status = match status {
                        "true" => "ok",
                        "false" => "failed",
                        status => status,
                    };
                    format!("{} {status}", job.as_deref().unwrap_or_default()).into()
                }
                _ => whole(),
            };
        }
        // Docker and the journal wrap a program's own line, which has the level that counts.
        let inner = header::parse(&message);
        if inner.level.is_some() && level.is_none_or(|level| level == Level::Info) {
            let inner = inner.into_owned();
            level = inner.level;
            return Entry {
                stamp: stamp.or(inner.stamp),
                level,
                job: job.or(inner.job),
                message: inner.message,
                succeeded,
                exit_code,
            };
        }
        Entry { stamp, level, job, message, succeeded, exit_code }
    }
}

/// `time=… level=error msg="no route"`, if the text is that and nothing else.
pub fn logfmt(text: &str) -> Option<Entry<'_>> {
    let (mut fields, mut rest) = (Fields::default(), text);
    while !rest.is_empty() {
        let length = rest.bytes().position(|byte| !(byte.is_ascii_alphanumeric() || b"_.-@".contains(&byte)))?;
        let (name, value) = (&rest[..length], rest[length..].strip_prefix('=')?);
        let end = match value.strip_prefix('"') {
            Some(quoted) => {
                let mut escaped = false;
                let closes = |byte| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = byte == b'\\';
                        byte == b'"'
                    }
                };
                quoted.bytes().position(closes)? + 2
            }
            None => value.find(' ').unwrap_or(value.len()),
        };
        if let Some(field) = Field::named(name) {
            fields.set(field, unquoted(&value[..end]));
        }
        rest = value[end..].trim_ascii_start();
    }
    let is_entry = fields.level().is_some() || fields.get(Role::Message).is_some() || fields.stamp().is_some();
    is_entry.then(|| fields.into_entry(|| text.into()))
}

/// The text of a JSON string, or any other value as it is written.
pub fn unquoted(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|value| value.strip_suffix('"')) {
        Some(text) if text.contains('\\') => serde_json::from_str(value).map_or(text.into(), Cow::Owned),
        text => text.unwrap_or(value).into(),
    }
}
