//! The one source of "now" and of the local zone.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use chrono::{DateTime, Days, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, SubsecRound, TimeDelta, Utc};
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, TimeZone};

/// An instant, with the offset in which it is shown.
pub type Time = DateTime<FixedOffset>;

/// The time at which the tool started, and the user's zone.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    now: Time,
    /// Leaked, so that a clock can be copied. A run makes a handful.
    zone: &'static TimeZone,
}

impl Clock {
    /// A clock at `now` (RFC 3339; default: the real time) in `zone` (default: `$TZ`, else the system's).
    pub fn new(now: Option<&str>, zone: Option<&str>) -> Result<Self> {
        let now = match now {
            Some(text) => DateTime::parse_from_rfc3339(text)
                .with_context(|| format!("--now or THRICE_NOW: {text:?} is not a time like 2026-03-04T02:00:00+09:00"))?
                .to_utc(),
            None => Utc::now().trunc_subsecs(0),
        };
        let zone = Box::leak(Box::new(zone.map_or_else(zone_from_environment, named_zone)?));
        let clock = Self { now: now.fixed_offset(), zone };
        Ok(Self { now: clock.local(now), ..clock })
    }

    /// The present, in the local offset.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The local date.
    pub fn today(&self) -> NaiveDate {
        self.now().date_naive()
    }

    /// The local date `days` days ago.
    pub fn days_ago(&self, days: u32) -> NaiveDate {
        self.today().checked_sub_days(Days::new(days.into())).unwrap_or(NaiveDate::MIN)
    }

    /// The same instant in the local offset.
    pub fn local<Z: chrono::TimeZone>(&self, time: DateTime<Z>) -> Time {
        time.with_timezone(&fixed(self.zone.to_offset(instant(time.timestamp()))))
    }

    /// The instant that a local wall-clock reading names. One that daylight saving repeats is its first occurrence,
    /// and one that it skips is moved forward by the length of the gap.
    pub fn at(&self, wall: NaiveDateTime) -> Time {
        let civil = TimeZone::UTC.to_datetime(instant(wall.and_utc().timestamp()));
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) = self.zone.to_ambiguous_timestamp(civil).offset();
        self.local(wall.checked_sub_signed(TimeDelta::seconds(offset.seconds().into())).unwrap_or(wall).and_utc())
    }

    /// The first instant of a local day.
    pub fn start_of(&self, day: NaiveDate) -> Time {
        self.at(day.and_time(NaiveTime::MIN))
    }
}

/// An output path with `{date}` and `{week}` filled in for `day`.
pub fn expand_for(path: &Path, day: NaiveDate) -> PathBuf {
    match path.to_str() {
        Some(text) => text.replace("{date}", &day.to_string()).replace("{week}", &week_of(day)).into(),
        None => path.to_owned(),
    }
}

/// The ISO week of a day, as `2026-W06`.
pub fn week_of(day: NaiveDate) -> String {
    day.format("%G-W%V").to_string()
}

fn instant(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

fn fixed(offset: jiff::tz::Offset) -> FixedOffset {
    FixedOffset::east_opt(offset.seconds()).unwrap_or_else(|| Utc.fix())
}

fn named_zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| anyhow!("unknown time zone {name:?}; use a name like Asia/Seoul"))
}

/// `TZ` may also be a file or a POSIX rule (`KST-9`). The C library would silently take a mistyped name for UTC.
fn zone_from_environment() -> Result<TimeZone> {
    match std::env::var("TZ").ok().filter(|name| !name.is_empty()) {
        Some(name) => TimeZone::try_system().or_else(|_| named_zone(&name)).context("TZ"),
        None => Ok(TimeZone::try_system().unwrap_or(TimeZone::UTC)),
    }
}

/// A number of whole days, as flags take it: `14`, `14d` or `2w`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DaySpan(pub u32);

impl FromStr for DaySpan {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let (digits, unit) = lower.split_at(lower.find(|c: char| !c.is_ascii_digit()).unwrap_or(lower.len()));
        match (digits.parse::<u16>(), unit.trim()) {
            (Ok(days), "" | "d" | "day" | "days") => Ok(Self(days.into())),
            (Ok(weeks), "w" | "week" | "weeks") => Ok(Self(u32::from(weeks) * 7)),
            _ => bail!("expected a number of days or weeks, like 14d or 2w"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(zone: &str, wall: &str) -> String {
        Clock::new(None, Some(zone)).unwrap().at(wall.parse().unwrap()).to_rfc3339()
    }

    #[test]
    fn daylight_saving_neither_loses_nor_doubles_a_wall_time() {
        assert_eq!(at("America/New_York", "2026-03-08T02:30:00"), "2026-03-08T03:30:00-04:00");
        assert_eq!(at("America/New_York", "2026-11-01T01:30:00"), "2026-11-01T01:30:00-04:00");
    }

    #[test]
    fn paths_take_the_local_date_and_iso_week() {
        let clock = Clock::new(Some("2026-12-31T16:00:00Z"), Some("asia/seoul")).unwrap();
        assert_eq!(expand_for(Path::new("{week}/{date}.md"), clock.today()), Path::new("2026-W53/2027-01-01.md"));
    }
}
