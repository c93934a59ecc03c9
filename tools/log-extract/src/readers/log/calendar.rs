//! Completes a stamp from what the rest of the file, its path and the clock say.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta};
use shared::clock::{Clock, Time};

use super::stamp::{DAY_MILLIS, Date, Stamp};

/// Every zone changes its offset on a quarter of an hour, so one look-up serves that long.
const QUARTER_MILLIS: u32 = 900_000;

/// When an entry was written, as far as that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// Since 1970; with no day, since some midnight, which still measures gaps.
    pub millis: Option<i64>,
    /// As written, and so not always the local day.
    pub day: Option<NaiveDate>,
}

impl Moment {
    pub fn time(self) -> Option<Time> {
        self.day.and(self.millis).and_then(DateTime::from_timestamp_millis).map(|time| time.fixed_offset())
    }
}

/// A date, a quarter of an hour of it, and the offset that was written with them.
type Quarter = (Date, u32, Option<i32>);

/// What comes first in a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    Month,
    Day,
    Year,
}

pub struct Calendar<'a> {
    clock: &'a Clock,
    today: NaiveDate,
    /// The day of lines that give none.
    day: Option<NaiveDate>,
    /// The orders that the file's dates allow, the likeliest first.
    orders: Vec<Order>,
    guessed: bool,
    last_millis: u32,
    /// The last one, with its day and the instant from which its times count.
    cached: Option<(Quarter, (NaiveDate, i64))>,
    /// What the reader should be told about the last date.
    pub doubt: Option<String>,
}

impl<'a> Calendar<'a> {
    /// `sample` is the stamps at the start of the file.
    pub fn new(clock: &'a Clock, day: Option<NaiveDate>, sample: impl Iterator<Item = Stamp>) -> Self {
        let today = clock.today();
        let mut dates: Vec<Date> =
            sample.map(|stamp| stamp.date).filter(|d| matches!(d, Date::Unordered(..))).collect();
        dates.dedup();
        // The right order reads every date, puts none in the future, and keeps them close together.
        let mut ranked = [Order::Month, Order::Day, Order::Year].map(|order| {
            let days: Vec<NaiveDate> = dates.iter().filter_map(|date| day_of(*date, order, today)).collect();
            let (first, last) = (days.iter().min().unwrap_or(&today), days.iter().max().unwrap_or(&today));
            let dotted = matches!(dates.first(), Some(Date::Unordered(_, _, Some(_), b'.')));
            let unusual = dotted && order == Order::Month;
            let evidence = (dates.len() - days.len(), *last > today, unusual, !days.contains(&day.unwrap_or(*last)));
            ((evidence, *last - *first), today - *last, order)
        });
        ranked.sort_by_key(|(evidence, age, _)| (*evidence, *age));
        let guessed = ranked[0].0 == ranked[1].0;
        let orders = ranked.map(|(.., order)| order).into();
        Self { clock, today, day, orders, guessed, last_millis: 0, cached: None, doubt: None }
    }

    /// The moment of a line that comes before any stamp.
    pub fn start(&self) -> Moment {
        Moment { millis: None, day: self.day }
    }

    /// `None` for a date that does not exist.
    pub fn moment(&mut self, stamp: Stamp) -> Option<Moment> {
        let millis = stamp.millis.unwrap_or(0);
        let past_midnight = i64::from(self.last_millis) - i64::from(millis) > DAY_MILLIS / 2;
        self.last_millis = millis;
        if stamp.date == Date::Missing {
            let Some(day) = self.day else { return Some(Moment { millis: Some(millis.into()), day: None }) };
            if past_midnight && day < self.today {
                self.day = day.succ_opt();
            }
        }
        let key = (stamp.date, millis / QUARTER_MILLIS, stamp.offset);
        let (day, midnight) = match self.cached {
            Some((cached, found)) if cached == key => found,
            _ => {
                let day = self.day(stamp.date)?;
                let wall = day.and_time(NaiveTime::MIN) + TimeDelta::milliseconds(millis.into());
                let instant = match stamp.offset {
                    Some(offset) => wall.and_utc().timestamp_millis() - i64::from(offset) * 1000,
                    None => self.clock.at(wall).timestamp_millis(),
                };
                self.day = Some(day);
                self.cached.insert((key, (day, instant - i64::from(millis)))).1
            }
        };
        Some(Moment { millis: stamp.millis.map(|millis| midnight + i64::from(millis)), day: Some(day) })
    }

    fn day(&mut self, date: Date) -> Option<NaiveDate> {
        if date == Date::Missing {
            return self.day;
        }
        let mut readings =
            self.orders.iter().enumerate().filter_map(|(at, o)| Some((at, day_of(date, *o, self.today)?)));
        let (place, day) = readings.next()?;
        let other = readings.find(|(_, other)| *other != day).filter(|_| self.guessed);
        if let Some((_, other)) = other {
            self.guessed = false;
            self.doubt = Some(format!("the date could be {day} or {other}; read as {day}; write dates year first"));
        } else if place > 0 && self.cached.is_some() {
            self.doubt = Some(format!("{day} has day and month in another order than was assumed for the lines above"));
        }
        self.orders.swap(0, place);
        Some(day)
    }
}

fn day_of(date: Date, order: Order, today: NaiveDate) -> Option<NaiveDate> {
    let of = |year: i32, month: u8, day: u8| NaiveDate::from_ymd_opt(year, month.into(), day.into());
    // Eight years reach back to any 29 February.
    let latest = |month, day| (0..=8).filter_map(|ago| of(today.year() - ago, month, day)).find(|day| *day <= today);
    let in_year = |year: Option<u16>, month, day| match year {
        Some(year) => of(i32::from(if year < 100 { 2000 + year } else { year }), month, day),
        None => latest(month, day),
    };
    match (date, order) {
        (Date::Full(year, month, day), _) => of(year.into(), month, day),
        (Date::Yearless(month, day), _) => latest(month, day),
        (Date::Epoch(days), _) => DateTime::from_timestamp(i64::from(days) * 86_400, 0).map(|time| time.date_naive()),
        (Date::Unordered(month, day, year, _), Order::Month) => in_year(year, month, day),
        (Date::Unordered(day, month, year, _), Order::Day) => in_year(year, month, day),
        (Date::Unordered(year, month, day, _), Order::Year) => {
            in_year(Some(year.into()), month, u8::try_from(day?).ok()?)
        }
        (Date::Missing, _) => None,
    }
}
