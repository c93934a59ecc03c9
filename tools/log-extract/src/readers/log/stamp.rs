//! A time as a log line writes it, which may lack its year, its date or its zone.
//!
//! This runs on every line, so it reads bytes once from left to right, where trying layouts in turn would cost more
//! than all the rest together.

use shared::timestamp::offset_seconds;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// These are ambiguous or follow daylight saving, and nearly always name the reader's own zone.
const LOCAL_ZONES: [&str; 22] = [
    "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT", "CET", "CEST", "EET", "EEST", "BST", "IST", "MSK", "HKT",
    "SGT", "AEST", "AEDT", "NZST", "NZDT", "BRT",
];
pub const DAY_MILLIS: i64 = 86_400_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Date {
    /// Year, month and day.
    Full(u16, u8, u8),
    /// Month and day.
    Yearless(u8, u8),
    /// Numbers whose order only the rest of the file can tell, as in `03/04/2026`, and their separator.
    Unordered(u8, u8, Option<u16>, u8),
    /// Days since 1970.
    Epoch(u32),
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub date: Date,
    /// Since midnight.
    pub millis: Option<u32>,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
}

impl Stamp {
    /// The stamp that starts the text, and its length.
    pub fn leading(text: &str) -> Option<(Self, usize)> {
        let mut cursor = Cursor { text, at: 0 };
        let stamp = if cursor.peek().is_ascii_digit() { cursor.numeric() } else { cursor.worded() }?;
        (!cursor.peek().is_ascii_alphanumeric()).then_some((stamp, cursor.at))
    }

    /// A spreadsheet's count of days since 1899, which it saves for a cell that lost its date format.
    pub fn serial(text: &str) -> Option<Self> {
        const UNIX_EPOCH: f64 = 25_569.0;
        let days = text.replace(',', ".").parse::<f64>().ok().filter(|days| (40_000.0..60_000.0).contains(days))?;
        let seconds = ((days.fract() * 86_400.0).round() as u32).min(86_399);
        Some(Self {
            date: Date::Epoch((days - UNIX_EPOCH) as u32),
            millis: (seconds > 0).then_some(seconds * 1000),
            offset: None,
        })
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    fn one_of<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<u8> {
        let byte = self.peek();
        let found = bytes.iter().copied().find(|known| *known == byte)?;
        self.at += 1;
        Some(found)
    }

    fn skip<const N: usize>(&mut self, bytes: &[u8; N]) {
        while self.one_of(bytes).is_some() {}
    }

    fn literal(&mut self, choices: &[&str]) -> Option<usize> {
        let found = choices.iter().position(|choice| self.rest().starts_with(choice.as_bytes()))?;
        self.at += choices[found].len();
        Some(found)
    }

    /// Moves on only if `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// The value of the digits here, and how many there are.
    fn digits(&mut self) -> (u64, usize) {
        let (start, mut value) = (self.at, 0_u64);
        while self.peek().is_ascii_digit() {
            value = value.wrapping_mul(10).wrapping_add((self.peek() - b'0').into());
            self.at += 1;
        }
        (value, self.at - start)
    }

    fn up_to(&mut self, most: u8) -> Option<u8> {
        let (value, count) = self.digits();
        (matches!(count, 1 | 2) && value <= most.into()).then_some(value as u8)
    }

    fn year(&mut self) -> Option<u16> {
        let (value, count) = self.digits();
        (count == 4 && (1970..2200).contains(&value)).then_some(value as u16)
    }

    fn letters(&mut self) -> &'a str {
        let start = self.at;
        while self.peek().is_ascii_alphabetic() {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// Which of the names stands here, whole or shortened, counted from 1.
    fn name(&mut self, names: &[&str]) -> Option<u8> {
        self.attempt(|cursor| {
            let word = cursor.letters().as_bytes();
            let start = word.first_chunk::<3>()?.map(|letter| letter | 0x20);
            let place = names.iter().position(|name| name.as_bytes()[..3] == start)?;
            names[place].as_bytes().get(..word.len())?.eq_ignore_ascii_case(word).then_some(place as u8 + 1)
        })
    }

    fn numeric(&mut self) -> Option<Stamp> {
        let start = *self;
        let (value, count) = self.digits();
        match count {
            1 | 2 if self.peek() == b':' => {
                *self = start;
                self.clock(Date::Missing)
            }
            1 | 2 => self.after_small_number(value as u8),
            4 if (1970..2200).contains(&value) => self.after_year(value as u16),
            6 => self.time_of(compact_date(20_000_000 + value)?),
            8 => self.time_of(compact_date(value)?),
            14 => Some(Stamp { date: compact_date(value / 1_000_000)?, millis: compact_time(value), offset: None }),
            10 | 13 | 16 | 19 if start.peek() == b'1' => {
                let millis = match count {
                    10 => value * 1000 + u64::from(self.fraction()),
                    _ => value / 10_u64.pow(count as u32 - 13),
                };
                let (days, millis) = (millis / DAY_MILLIS as u64, millis % DAY_MILLIS as u64);
                Some(Stamp { date: Date::Epoch(days as u32), millis: Some(millis as u32), offset: Some(0) })
            }
            _ => None,
        }
    }

    fn after_year(&mut self, year: u16) -> Option<Stamp> {
        let separator = |cursor: &mut Self, units: &[&str]| {
            cursor.one_of(b"-/.").map(drop).or_else(|| cursor.literal(units).map(drop))?;
            cursor.one_of(b" ");
            Some(())
        };
        separator(self, &["年", "년"])?;
        let month = if self.peek().is_ascii_digit() { self.up_to(12) } else { self.name(&MONTHS) }?;
        separator(self, &["月", "월"])?;
        let date = Date::Full(year, month, self.up_to(31)?);
        if !self.peek().is_ascii() {
            self.literal(&["日", "일"]);
        }
        Some(self.time_or_none(date))
    }

    fn after_small_number(&mut self, first: u8) -> Option<Stamp> {
        let separator = self.one_of(b"-/. ")?;
        if let Some(month) = self.name(&MONTHS) {
            let year = self.attempt(|cursor| {
                cursor.one_of(b"-/. ")?;
                cursor
                    .attempt(Self::year)
                    .or_else(|| Some(2000 + u16::from(cursor.up_to(99)?)).filter(|_| separator != b' '))
            });
            return match year {
                Some(year) => Some(self.time_or_none(Date::Full(year, month, first))),
                None => self.time_of(Date::Yearless(month, first)),
            };
        }
        let second = self.up_to(31).filter(|_| separator != b' ')?;
        if self.one_of(&[separator]).is_none() {
            return self.time_of(Date::Unordered(first, second, None, separator));
        }
        if let Some(year) = self.attempt(Self::year) {
            return Some(self.time_or_none(Date::Unordered(first, second, Some(year), separator)));
        }
        // Without a time after it, `1.2.26` is a version; with slashes it is still a date.
        let date = Date::Unordered(first, second, Some(self.up_to(99)?.into()), separator);
        if separator == b'/' { Some(self.time_or_none(date)) } else { self.time_of(date) }
    }

    /// Syslog, `date`, RFC 2822 and `March 4, 2026`.
    fn worded(&mut self) -> Option<Stamp> {
        if !matches!(self.peek(), b'A' | b'D' | b'F' | b'J' | b'M' | b'N' | b'O' | b'S' | b'T' | b'W') {
            return None;
        }
        if self.name(&WEEKDAYS).is_some() {
            self.skip(b", ");
            if self.peek().is_ascii_digit() {
                return self.numeric().filter(|stamp| stamp.date != Date::Missing);
            }
        }
        let month = self.name(&MONTHS)?;
        self.skip(b" .-");
        let day = self.up_to(31)?;
        let year = |cursor: &mut Self| {
            cursor.skip(b", ");
            cursor.year()
        };
        if let Some(year) = self.attempt(year) {
            return Some(self.time_or_none(Date::Full(year, month, day)));
        }
        let stamp = self.time_of(Date::Yearless(month, day))?;
        let year = self.attempt(|cursor| year(cursor).filter(|_| !cursor.peek().is_ascii_alphanumeric()));
        Some(Stamp { date: year.map_or(stamp.date, |year| Date::Full(year, month, day)), ..stamp })
    }

    fn time_or_none(&mut self, date: Date) -> Stamp {
        self.attempt(|cursor| cursor.time_of(date)).unwrap_or(Stamp { date, millis: None, offset: None })
    }

    fn time_of(&mut self, date: Date) -> Option<Stamp> {
        self.one_of(b"T _-:,.|\t")?;
        self.skip(b" -");
        self.literal(&["at "]);
        self.clock(date)
    }

    fn clock(&mut self, date: Date) -> Option<Stamp> {
        let mut afternoon = None;
        if !self.peek().is_ascii() {
            afternoon = Some(self.literal(&["오전", "오후", "上午", "下午", "午前", "午後"])? % 2 == 1);
            self.skip(b" ");
        }
        let (first, count) = self.digits();
        let mut millis = if count == 6 {
            compact_time(first)?
        } else {
            let separator = self.one_of(b":.-").filter(|_| matches!(count, 1 | 2) && first < 24)?;
            let minutes = self.up_to(59)?;
            let seconds = self.attempt(|cursor| cursor.one_of(&[separator]).and_then(|_| cursor.up_to(60)));
            let seconds = seconds.or((separator == b':').then_some(0))?;
            (first as u32 * 3600 + u32::from(minutes) * 60 + u32::from(seconds.min(59))) * 1000
        };
        millis += self.fraction();
        let half = self.attempt(|cursor| {
            cursor.one_of(b" ");
            let letter = cursor.one_of(b"APap")?;
            cursor.one_of(b"Mm").filter(|_| !cursor.peek().is_ascii_alphanumeric()).map(|_| letter | 0x20 == b'p')
        });
        if let Some(afternoon) = afternoon.or(half) {
            const NOON: u32 = DAY_MILLIS as u32 / 2;
            millis = millis % NOON + u32::from(afternoon) * NOON;
        }
        Some(Stamp { date, millis: Some(millis), offset: self.attempt(Self::zone).flatten() })
    }

    fn fraction(&mut self) -> u32 {
        let read = |cursor: &mut Self| {
            cursor.one_of(b".,:")?;
            let (value, count) = cursor.digits();
            (1..=9).contains(&count).then(|| (value * 1000 / 10_u64.pow(count as u32)) as u32)
        };
        self.attempt(read).unwrap_or(0)
    }

    /// `Some(None)` is a zone that is taken to be the local one.
    fn zone(&mut self) -> Option<Option<i32>> {
        if self.one_of(b"Z").is_some() {
            return Some(Some(0));
        }
        let spaced = self.one_of(b" ").is_some();
        let name = self.letters();
        if matches!(name, "" | "UTC" | "GMT")
            && let Some(sign) = self.one_of(b"+-")
        {
            let (number, count) = self.digits();
            let (hours, minutes) = match (count, self.attempt(|c| c.one_of(b":").and_then(|_| c.up_to(59)))) {
                (4, None) => (number / 100, number % 100),
                (1 | 2, Some(minutes)) => (number, minutes.into()),
                (1 | 2, None) if !spaced || !name.is_empty() || count == 2 => (number, 0),
                _ => return None,
            };
            // Go writes both: `+0900 KST`.
            self.attempt(|cursor| cursor.one_of(b" ").and_then(|_| named_zone(cursor.letters())));
            let seconds = (hours <= 14 && minutes < 60).then_some((hours * 3600 + minutes * 60) as i32)?;
            return Some(Some(if sign == b'-' { -seconds } else { seconds }));
        }
        named_zone(name)
    }
}

fn named_zone(name: &str) -> Option<Option<i32>> {
    if !name.ends_with(['T', 'C', 'K']) {
        return None;
    }
    offset_seconds(name).map(Some).or_else(|| LOCAL_ZONES.contains(&name).then_some(None))
}

fn compact_date(number: u64) -> Option<Date> {
    let (year, month, day) = (number / 10_000, number / 100 % 100, number % 100);
    let fits = (1970..2100).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
    fits.then_some(Date::Full(year as u16, month as u8, day as u8))
}

fn compact_time(number: u64) -> Option<u32> {
    let (hours, minutes, seconds) = (number / 10_000 % 100, number / 100 % 100, number % 100);
    (hours < 24 && minutes < 60 && seconds < 60).then_some((hours * 3600 + minutes * 60 + seconds) as u32 * 1000)
}
