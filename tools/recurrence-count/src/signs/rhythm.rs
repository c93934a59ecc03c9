//! Whether a job runs regularly, and how long it may stay away.

use chrono::{Datelike, TimeDelta, Timelike, Weekday, WeekdaySet};
use shared::clock::Time;

use crate::history::Run;

const DAY: i64 = 86_400;
/// Only this many of the latest runs are judged, so that a changed schedule is learnt.
const RECENT: usize = 2000;

/// A job's rhythm. Its lengths count only the days of the week on which it works, so a weekend is no gap.
pub struct Rhythm {
    days: WeekdaySet,
    /// The median gap between runs, in seconds.
    usual: i64,
    /// The longest gap that it has had twice, such as the night of a job with active hours.
    longest: i64,
    /// The median gap by the calendar.
    pub period: TimeDelta,
    /// From the first run judged to the last.
    pub span: TimeDelta,
}

impl Rhythm {
    pub fn of(runs: &[Run]) -> Option<Self> {
        let runs = &runs[runs.len().saturating_sub(RECENT)..];
        let [first, _, .., last] = runs else { return None };
        let span = last.start - first.start;
        let seen: WeekdaySet = runs.iter().map(|run| run.start.weekday()).collect();
        let weekdays = WeekdaySet::ALL.difference(WeekdaySet::from_array([Weekday::Sat, Weekday::Sun]));
        let sorted_gaps = |days| {
            let mut gaps: Vec<i64> =
                runs.windows(2).map(|pair| working_seconds(days, pair[0].start, pair[1].start)).collect();
            gaps.sort_unstable();
            gaps
        };
        let each_twice = seen.iter(Weekday::Mon).all(|day| {
            let mut dates = runs.iter().map(|run| run.start.date_naive()).filter(|date| date.weekday() == day);
            dates.next().zip(dates.next_back()).is_some_and(|(earliest, latest)| earliest < latest)
        });
        // The fewest working days that fit, since those expect the least. A day not seen yet may be one of them.
        let calendars = [each_twice.then_some(seen), Some(weekdays.union(seen)), Some(WeekdaySet::ALL)];
        calendars.into_iter().flatten().find_map(|days| {
            let gaps = sorted_gaps(days);
            is_regular(&gaps).then(|| {
                let period = TimeDelta::seconds(sorted_gaps(WeekdaySet::ALL)[gaps.len() / 2]);
                Self { days, usual: gaps[gaps.len() / 2], longest: gaps[gaps.len() - 2], period, span }
            })
        })
    }

    /// Whether two runs have been missed between these times.
    pub fn is_overdue(&self, last: Time, now: Time) -> bool {
        working_seconds(self.days, last, now) > self.longest + self.usual + self.usual / 20
    }

    pub fn works_on(&self, day: Weekday) -> bool {
        self.days.contains(day)
    }
}

/// Regular gaps come in a few lengths: one for most jobs, two for "at 09:00 and 18:00".
fn is_regular(sorted_gaps: &[i64]) -> bool {
    let (mut sizes, mut rest) = (Vec::new(), sorted_gaps);
    while let [shortest, ..] = rest {
        let alike = rest.partition_point(|gap| *gap <= shortest + shortest / 8 + 20).max(1);
        sizes.push(alike);
        rest = &rest[alike..];
    }
    sizes.sort_unstable();
    // Among a few gaps, pairs of like ones come by chance.
    let lengths = (sorted_gaps.len() / 4).clamp(1, 3);
    let covered: usize = sizes.iter().rev().take(lengths).filter(|size| **size > 1).sum();
    covered * 4 >= sorted_gaps.len() * 3
}

/// Wall-clock seconds, so that daylight saving does not bend a daily rhythm.
fn working_seconds(days: WeekdaySet, from: Time, to: Time) -> i64 {
    let position = |time: Time| {
        let weekday = time.weekday();
        let weeks = i64::from(time.num_days_from_ce() - 1).div_euclid(7);
        let earlier = (0..weekday.num_days_from_monday() as u8)
            .filter(|day| Weekday::try_from(*day).is_ok_and(|day| days.contains(day)));
        let today = if days.contains(weekday) { time.num_seconds_from_midnight().into() } else { 0 };
        (weeks * i64::from(days.len()) + earlier.count() as i64) * DAY + today
    };
    (position(to) - position(from)).max(0)
}
