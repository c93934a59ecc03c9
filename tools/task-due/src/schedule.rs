//! When a task is next due. Knows nothing of words or files.

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, TimeDelta, WeekdaySet};
use shared::clock::{Clock, Time};

/// The usual time between heartbeats.
const BEAT: TimeDelta = TimeDelta::minutes(30);
/// Every calendar has a day within this many.
const HORIZON_DAYS: usize = 400;

/// A part of each day, which may run past midnight. It includes `from` and not `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hours {
    pub from: NaiveTime,
    pub to: NaiveTime,
}

impl Hours {
    const ALL: Self = Self { from: NaiveTime::MIN, to: NaiveTime::MIN };

    pub fn length(self) -> TimeDelta {
        let length = self.to - self.from;
        if length > TimeDelta::zero() { length } else { length + TimeDelta::days(1) }
    }

    /// The first moment within these hours, from `time` on.
    pub fn next(self, time: Time, clock: &Clock) -> Time {
        let wall = clock.local(time).naive_local();
        let today = wall.date().and_time(self.from);
        let opened = if today <= wall { today } else { today - TimeDelta::days(1) };
        if wall - opened < self.length() { time } else { clock.at(opened + TimeDelta::days(1)).max(time) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    Days(u32),
    Weeks(u32),
    Months(u32),
}

impl Period {
    /// Its length, roughly.
    pub fn days(self) -> f64 {
        match self {
            Self::Days(n) => n.into(),
            Self::Weeks(n) => (n * 7).into(),
            Self::Months(n) => (n * 30).into(),
        }
    }

    /// The day this period after `day`, less `short` of its units.
    fn after(self, day: NaiveDate, short: u32) -> Option<NaiveDate> {
        match self {
            Self::Days(n) => day.checked_add_days(Days::new((n - short).into())),
            Self::Weeks(n) => day.checked_add_days(Days::new(((n - short) * 7).into())),
            Self::Months(n) => day.checked_add_months(Months::new(n - short)),
        }
    }
}

/// A rhythm that follows the wall clock, so that daylight saving does not shift it.
#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    pub period: Period,
    pub per_day: u32,
    /// In order; empty for any time.
    pub times: Vec<NaiveTime>,
    /// Days of the month, or with weekdays, which of them in the month.
    pub dates: Vec<u32>,
    /// Whether a missed turn is dropped at the end of its day. Otherwise it is made up, once.
    pub lapses: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rhythm {
    Always,
    Interval(TimeDelta),
    Calendar(Calendar),
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub rhythm: Rhythm,
    pub weekdays: WeekdaySet,
    pub hours: Option<Hours>,
    /// The clock of the zone that its times are in.
    pub zone: Clock,
    /// An ambiguous name for that zone, which was taken to mean the local one.
    pub unknown_zone: Option<String>,
}

impl Schedule {
    /// When the task is due, given when it was `last` done: now or earlier if it is due already.
    pub fn next(&self, last: Option<Time>, active: Option<Hours>) -> Option<Time> {
        let now = self.zone.now();
        match &self.rhythm {
            Rhythm::Always => self.allowed_from(now),
            Rhythm::Interval(interval) => {
                // A task is recorded when it ends, a little after its heartbeat. Without this grace, "every 30
                // minutes" would miss every second half-hourly heartbeat.
                let grace = (*interval / 10).min(TimeDelta::minutes(5));
                self.allowed_from(last.map_or(now, |last| last + *interval - grace).max(now))
            }
            Rhythm::Calendar(calendar) => self.next_turn(calendar, last.map(|last| self.zone.local(last)), active),
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.rhythm, self.weekdays, self.hours, self.zone.now().offset())
            == (&other.rhythm, other.weekdays, other.hours, other.zone.now().offset())
    }

    /// Whether it names times of day.
    pub fn has_times(&self) -> bool {
        matches!(&self.rhythm, Rhythm::Calendar(calendar) if !calendar.times.is_empty())
    }

    fn allowed_from(&self, mut time: Time) -> Option<Time> {
        for _ in 0..8 {
            time = self.zone.local(self.hours.unwrap_or(Hours::ALL).next(time, &self.zone));
            if self.weekdays.contains(time.weekday()) {
                return Some(time);
            }
            time = self.zone.start_of(time.date_naive().succ_opt()?);
        }
        None
    }

    fn next_turn(&self, calendar: &Calendar, last: Option<Time>, active: Option<Hours>) -> Option<Time> {
        let (times, rest) = self.times_and_rest(calendar, active);
        let names_days = self.weekdays != WeekdaySet::ALL || !calendar.dates.is_empty();
        let today_began = self.last_beat_before_today(active);
        let after = match last {
            Some(last) if calendar.lapses => last.max(today_began),
            last => last.unwrap_or(today_began),
        };
        let first_day = match last.map(|last| last.date_naive()) {
            None => after.date_naive(),
            Some(day) if calendar.period == Period::Days(1) => day,
            // The named days supply the last unit: the Monday after one week is "every second Monday".
            Some(day) if names_days && !calendar.lapses && !matches!(calendar.period, Period::Days(_)) => {
                Some(calendar.period.after(day, 1)?)
                    .filter(|later| *later > day)
                    .map_or(Some(day), |later| later.succ_opt())?
            }
            Some(day) => calendar.period.after(day, 0)?,
        };
        let days = first_day
            .max(after.date_naive().pred_opt()?)
            .iter_days()
            .take(HORIZON_DAYS)
            .filter(|day| self.falls_on(calendar, *day));
        let mut turns = days.flat_map(|day| times.iter().map(move |time| self.zone.at(day.and_time(*time))));
        let turn = turns.find(|turn| *turn > after)?;
        Some(last.map_or(turn, |last| turn.max(last + rest)))
    }

    /// The times of day at which turns begin, and how long the task rests after it was done.
    fn times_and_rest(&self, calendar: &Calendar, active: Option<Hours>) -> (Vec<NaiveTime>, TimeDelta) {
        if !calendar.times.is_empty() {
            return (calendar.times.clone(), TimeDelta::zero());
        }
        let hours = self.hours.or(active).filter(|_| calendar.per_day > 1).unwrap_or(Hours::ALL);
        let step = hours.length() / calendar.per_day as i32;
        let mut times: Vec<_> = (0..calendar.per_day as i32).map(|turn| hours.from + step * turn).collect();
        times.sort_unstable();
        (times, step / 2)
    }

    /// A turn after this moment had no heartbeat yesterday, so it counts as today's.
    fn last_beat_before_today(&self, active: Option<Hours>) -> Time {
        let midnight = self.zone.today().and_time(NaiveTime::MIN);
        let closed = active
            .filter(|hours| hours.from < hours.to)
            .map(|hours| midnight - TimeDelta::days(1) + (hours.to - NaiveTime::MIN));
        self.zone.at(closed.unwrap_or(midnight) - BEAT)
    }

    fn falls_on(&self, calendar: &Calendar, day: NaiveDate) -> bool {
        let is_date = |date: &u32| match self.weekdays {
            WeekdaySet::ALL => day.day() == (*date).min(day.num_days_in_month().into()),
            _ => day.day0() / 7 + 1 == *date,
        };
        self.weekdays.contains(day.weekday()) && (calendar.dates.is_empty() || calendar.dates.iter().any(is_date))
    }
}
