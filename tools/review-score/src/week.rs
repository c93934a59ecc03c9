//! The days that are scored.

use anyhow::{Context, Result, ensure};
use chrono::{Datelike, Days, NaiveDate, Weekday};
use shared::clock::week_of;

/// An ISO week, as far as it has gone.
#[derive(Clone, Copy, Debug)]
pub struct Week {
    pub monday: NaiveDate,
    /// Its Sunday, or today if that is earlier.
    pub last: NaiveDate,
}

impl Week {
    /// The week that `--week` names.
    pub fn named(name: Option<&str>, today: NaiveDate) -> Result<Self> {
        let name = name.unwrap_or("this").trim();
        let day = match name.to_lowercase().as_str() {
            "this" | "current" => Some(today),
            "last" | "previous" => today.checked_sub_days(Days::new(7)),
            text => text.parse().ok().or_else(|| {
                let (year, number) = text.split_once('w')?;
                NaiveDate::from_isoywd_opt(year.trim_end_matches('-').parse().ok()?, number.parse().ok()?, Weekday::Mon)
            }),
        };
        // With the year bounded, no later step back or forward can overflow.
        let day = day.filter(|day| (1970..=9999).contains(&day.year()));
        let day =
            day.with_context(|| format!("--week: {name:?} is not a week; give one like 2026-W06, a date, or last"))?;
        let days = day.week(Weekday::Mon);
        ensure!(days.first_day() <= today, "--week: {} has not begun; today is in {}", week_of(day), week_of(today));
        Ok(Self { monday: days.first_day(), last: days.last_day().min(today) })
    }

    pub fn name(self) -> String {
        week_of(self.monday)
    }

    pub fn previous(self) -> Self {
        Self { monday: self.monday - Days::new(7), last: self.monday - Days::new(1) }
    }

    pub fn has(self, day: NaiveDate) -> bool {
        (self.monday..=self.last).contains(&day)
    }

    pub fn has_reached_sunday(self) -> bool {
        self.last.weekday() == Weekday::Sun
    }
}
