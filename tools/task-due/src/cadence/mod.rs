//! Cadences in natural language: text becomes [`token`]s, those the parts of a [`phrase`], and those a [`Schedule`].

mod phrase;
mod token;

use std::ops::Range;

use chrono::{NaiveTime, TimeDelta, WeekdaySet};
use shared::clock::Clock;
use shared::timestamp;

use self::phrase::Parts;
use self::token::{Token, Unit};
use crate::schedule::{Calendar, Hours, Period, Rhythm, Schedule};

/// No cadence is longer than this, so longer text is not searched for one.
const LONGEST_TEXT: usize = 400;

/// Abbreviations that name one zone. People write "EST" all year, so each follows its region's daylight saving.
const ZONES: [(&[&str], &str); 10] = [
    (&["ET", "EST", "EDT"], "America/New_York"),
    (&["CDT"], "America/Chicago"),
    (&["MDT"], "America/Denver"),
    (&["PT", "PST", "PDT"], "America/Los_Angeles"),
    (&["BRT"], "America/Sao_Paulo"),
    (&["CET", "CEST"], "Europe/Berlin"),
    (&["МСК"], "Europe/Moscow"),
    (&["HKT"], "Asia/Hong_Kong"),
    (&["SGT"], "Asia/Singapore"),
    (&["AEDT"], "Australia/Sydney"),
];

/// A cadence as it was written.
#[derive(Clone, Debug)]
pub struct Cadence {
    pub text: String,
    /// `None` when it was not understood.
    pub schedule: Option<Schedule>,
}

impl Cadence {
    /// Both together, as in "Weekly review (Friday)". Where they disagree, this one holds.
    pub fn with(self, other: &Self, clock: &Clock) -> Self {
        let both = stated(&format!("{}; {}", self.text, other.text), clock);
        let says_it_all = |one: &Self| match (&one.schedule, &both.schedule) {
            (Some(one), Some(both)) => one.is_same_as(both),
            (one, _) => one.is_some(),
        };
        if says_it_all(&self) || self.schedule.is_none() && both.schedule.is_none() {
            self
        } else if says_it_all(other) {
            other.clone()
        } else {
            both
        }
    }

    /// Whether it is a cadence and nothing else, and so can hardly be a remark that happens to name a time.
    pub fn is_plain(&self) -> bool {
        let recurs = |schedule: &Schedule| schedule.hours.is_none() || schedule.weekdays != WeekdaySet::ALL;
        self.schedule.as_ref().is_some_and(recurs)
            && token::lex(&self.text).iter().all(|(token, _)| *token != Token::Other)
    }

    /// This cadence below a heading with another: "10:00" under "Mondays" is on Mondays only.
    pub fn under(self, above: &Self, clock: &Clock) -> Self {
        let is_only_a_time =
            self.schedule.as_ref().is_some_and(|own| own.weekdays == WeekdaySet::ALL && own.has_times());
        let is_calendar = above
            .schedule
            .as_ref()
            .is_some_and(|above| matches!(above.rhythm, Rhythm::Calendar(_)) && !above.has_times());
        if is_only_a_time && is_calendar { self.with(above, clock) } else { self }
    }
}

/// Reads text that is known to be a cadence, such as the value of a `Schedule:` field.
pub fn stated(text: &str, clock: &Clock) -> Cadence {
    let schedule = (text.len() <= LONGEST_TEXT && !is_cron(text))
        .then(|| schedule(phrase::read(text, &token::lex(text)), true, clock));
    Cadence { text: text.trim().to_owned(), schedule: schedule.flatten() }
}

/// Reads text that may be a cadence, such as what a title has in brackets.
pub fn possible(text: &str, clock: &Clock) -> Option<Cadence> {
    if is_cron(text) {
        return Some(stated(text, clock));
    }
    let tokens = (text.len() <= LONGEST_TEXT).then(|| token::lex(text))?;
    let parts = phrase::read(text, &tokens);
    let is_bare = tokens.iter().all(|(token, _)| *token != Token::Other);
    let has_time = !parts.times.is_empty() || parts.window.is_some() || !parts.weekdays.is_empty();
    let is_marked = parts.marked || parts.unread || is_bare && parts.count.is_some();
    let starts_with_it = tokens.first().is_some_and(|(token, _)| *token != Token::Other);
    let schedule = schedule(parts, (is_bare || has_time && starts_with_it) && !text.contains('<'), clock);
    (schedule.is_some() || is_marked).then(|| Cadence { text: text.trim().to_owned(), schedule })
}

/// Whether it holds a cron expression, whose numbers and weekdays would be misread as words.
fn is_cron(text: &str) -> bool {
    let fields = text.split_whitespace().map(|field| field.trim_matches('`'));
    let fields: Vec<&str> = fields.collect();
    let is_field = |field: &&str| field.chars().all(|c| c.is_ascii_digit() || "*/,-".contains(c));
    fields.windows(5).any(|five| five[..3].iter().all(is_field) && five.iter().any(|field| field.contains('*')))
}

/// Finds a cadence among other words, as in "Check the mail every 2 hours", and where it stands.
pub fn within(text: &str, clock: &Clock) -> Option<(Cadence, Range<usize>)> {
    let tokens = (text.len() <= LONGEST_TEXT).then(|| token::lex(text))?;
    let has_since = tokens.iter().any(|(token, _)| *token == Token::Since);
    let is_idle = |token: &Token| {
        matches!(token, Token::Filler | Token::To | Token::UntilAfter | Token::Other | Token::Initial(_))
    };
    let runs = tokens.split(|(token, _)| *token == Token::Other && !has_since);
    runs.into_iter().find_map(|run| {
        let first = run.iter().position(|(token, _)| !is_idle(token))?;
        let last = run.iter().rposition(|(token, _)| !is_idle(token) && !matches!(token, Token::At | Token::Until))?;
        let place = run[first].1.start..run[last.max(first)].1.end;
        let parts = phrase::read(text, run);
        let is_all = run.len() == tokens.len() && !has_since;
        let has_time = !parts.times.is_empty() && (run[first].0 == Token::At || place.start == 0);
        let is_sure = has_time
            || parts.confined
            || !parts.weekdays.is_empty() && (parts.marked || !parts.times.is_empty())
            || parts.marked && !parts.dayparts.is_empty();
        let schedule = schedule(parts, is_all || is_sure, clock)?;
        Some((Cadence { text: text[place.clone()].to_owned(), schedule: Some(schedule) }, place))
    })
}

/// Adds the parts up. Unless the text is `sure` to be a cadence, a time or a length alone is not one.
fn schedule(mut parts: Parts, sure: bool, clock: &Clock) -> Option<Schedule> {
    if parts.unread || parts.dates.iter().any(|date| !(1..=31).contains(date)) {
        return None;
    }
    let has_days = !parts.weekdays.is_empty() || !parts.dates.is_empty();
    let has_time = !parts.times.is_empty() || !parts.dayparts.is_empty() || parts.window.is_some();
    let is_alone = sure && !parts.marked && !has_time && !has_days;
    let span = parts.span.filter(|(_, unit)| {
        parts.count.is_some() || parts.since || is_alone || *unit == Unit::Month && !parts.dates.is_empty()
    });
    let period = parts.period.or(span);
    // "First" and "Friday, 2026-03-13" name one occasion.
    let is_sure = sure && !parts.has_year && parts.dates.is_empty();
    if period.is_none() && !parts.always && !(is_sure && (has_days || has_time)) {
        return None;
    }
    let unknown_zone = parts.zone.clone().filter(|word| zone_name(word).is_none());
    let zone = match parts.zone.as_deref().and_then(zone_name) {
        Some(name) => Clock::new(Some(&clock.now().to_rfc3339()), Some(&name)).ok()?,
        None => *clock,
    };
    let hours = parts.window.map(|(from, to)| Hours { from, to });
    let count = parts.count.unwrap_or(1.0);
    let interval = |minutes: f64| {
        let seconds = (minutes * 60.0 / count).round();
        (1.0..4e8).contains(&seconds).then(|| Rhythm::Interval(TimeDelta::seconds(seconds as i64)))
    };
    let is_shift = hours.is_some_and(|hours| hours.length() > TimeDelta::hours(3));
    let rhythm = match period {
        Some((n, Unit::Minute)) => interval(n)?,
        Some((n, Unit::Hour)) => interval(n * 60.0)?,
        None if parts.always && parts.times.is_empty() || is_shift && !parts.marked && parts.count.is_none() => {
            Rhythm::Always
        }
        _ => {
            let period = match period {
                Some((n, Unit::Day)) => Period::Days(whole(n)?),
                Some((n, Unit::Week)) => Period::Weeks(whole(n)?),
                Some((n, Unit::Month)) => Period::Months(whole(n)?),
                Some((n, Unit::Quarter)) => Period::Months(whole(n * 3.0)?),
                Some((n, _)) => Period::Months(whole(n * 12.0)?),
                None => Period::Days(1),
            };
            if count > 1.0 && period != Period::Days(1) && !has_days {
                interval(period.days() * 24.0 * 60.0)?
            } else {
                let per_day = if period == Period::Days(1) { whole(count)? } else { 1 };
                let mut times = if parts.times.is_empty() { parts.dayparts } else { parts.times };
                times.extend(hours.map(|hours| hours.from).filter(|_| times.is_empty() && per_day == 1));
                times.sort_unstable();
                times.dedup();
                parts.confined |= hours.is_some();
                Rhythm::Calendar(Calendar { period, per_day, times, dates: parts.dates, lapses: parts.confined })
            }
        }
    };
    let weekdays = if parts.weekdays.is_empty() { WeekdaySet::ALL } else { parts.weekdays };
    Some(Schedule { rhythm, weekdays, hours, zone, unknown_zone })
}

fn whole(number: f64) -> Option<u32> {
    (number.fract() == 0.0 && (1.0..=400.0).contains(&number)).then_some(number as u32)
}

/// The zone that a word names. Other abbreviations are ambiguous, and nearly always the writer's own zone.
fn zone_name(word: &str) -> Option<String> {
    match timestamp::offset_seconds(word) {
        // These names count hours westwards. There is none for a half hour, so that cadence is not understood.
        Some(seconds) => Some(format!("Etc/GMT{:+}", f64::from(-seconds) / 3600.0)),
        None if word.contains('/') => Some(word.to_owned()),
        None => ZONES.iter().find(|(names, _)| names.contains(&word)).map(|(_, zone)| (*zone).to_owned()),
    }
}

/// Reads `--active-hours`.
pub fn hours(text: &str) -> Result<Hours, &'static str> {
    let whole_hour =
        |hour: &str| NaiveTime::from_hms_opt(hour.trim().parse::<u32>().ok().filter(|hour| *hour <= 24)? % 24, 0, 0);
    let whole_hours = || text.split_once('-').and_then(|(from, to)| whole_hour(from).zip(whole_hour(to)));
    let window = phrase::read(text, &token::lex(text)).window.or_else(whole_hours);
    window.map(|(from, to)| Hours { from, to }).ok_or("expected two times of day, like 08:00-22:00")
}
