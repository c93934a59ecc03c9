//! Dates and times as people write them in paths, in headings and at the start of a line.

use std::path::Path;
use std::sync::LazyLock;

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime};
use foldhash::{HashMap, HashSet};
use shared::clock::{Clock, Time};
use shared::timestamp::offset_seconds;

use super::NAMES;

/// How far into a heading a stamp is looked for.
const SEARCHED_BYTES: usize = 300;

/// Each language lists its twelve months in order, a line each.
static MONTHS: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
    let months = NAMES.lines("months").zip((1..=12).cycle());
    months.flat_map(|(names, month)| names.split(" | ").map(move |name| (name, month))).collect()
});
static WEEKDAYS: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.entries("weekdays").collect());

/// When something was written down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub day: Option<NaiveDate>,
    pub time: Option<NaiveTime>,
    /// Seconds east of UTC, if a zone was named.
    offset: Option<i32>,
}

impl Stamp {
    pub fn on(day: Option<NaiveDate>) -> Self {
        Self { day, ..Self::default() }
    }

    pub fn is_empty(self) -> bool {
        self.day.is_none() && self.time.is_none()
    }

    /// This stamp, completed by the one around it. A time belongs to its own day only.
    pub fn within(self, outer: Self) -> Self {
        let timed =
            if self.time.is_some() || self.day.is_some_and(|day| Some(day) != outer.day) { self } else { outer };
        Self { day: self.day.or(outer.day), ..timed }
    }

    pub fn instant(self, clock: &Clock) -> Option<Time> {
        let wall = self.day?.and_time(self.time?);
        match self.offset.and_then(FixedOffset::east_opt) {
            Some(offset) => wall.and_local_timezone(offset).single(),
            None => Some(clock.at(wall)),
        }
    }
}

/// The stamp that starts a line, and the rest of the line.
pub fn leading(line: &str, today: NaiveDate) -> (Stamp, &str) {
    let start = line.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"“#$❌".contains(c));
    match stamp(start, today) {
        // "2 May be enough" and "10:30に会議" start no entry.
        Some((found, rest)) if !rest.starts_with(char::is_alphanumeric) => (found, without_separators(rest)),
        _ => (Stamp::default(), line),
    }
}

/// What remains of "(14:00~14:30)" or "at 09:00 —" once the times are out, and what it becomes.
const LEFT_BY_A_STAMP: [(&str, &str); 12] = [
    ("(~)", ""),
    ("（~）", ""),
    ("( → )", ""),
    (" at  ", " "),
    ("( ", "("),
    ("（ ", "（"),
    ("(, ", "("),
    ("（，", "（"),
    (" )", ")"),
    ("()", ""),
    ("（）", ""),
    ("  ", " "),
];

/// The first date and time anywhere in a heading, and the heading without any.
pub fn in_heading(heading: &str, today: NaiveDate) -> (Stamp, String) {
    let (mut first, mut title, mut rest) = (Stamp::default(), String::new(), heading);
    while let Some(c) = rest.chars().next().filter(|_| heading.len() - rest.len() < SEARCHED_BYTES) {
        // `v2026.4.9` is a version.
        let starts_word =
            !title.trim_end_matches('-').ends_with(|c: char| c.is_ascii_alphanumeric() || "./:".contains(c));
        if let Some((found, after)) = Some(rest).filter(|_| starts_word).and_then(|rest| stamp(rest, today)) {
            first = Stamp { day: first.day.or(found.day), ..if first.time.is_some() { first } else { found } };
            rest = after;
            if title.ends_with(['(', '（', '[', '【']) && rest.starts_with([')', '）', ']', '】']) {
                title.pop();
                rest = rest.trim_start_matches([')', '）', ']', '】']);
            }
        } else {
            title.push(c);
            rest = &rest[c.len_utf8()..];
        }
    }
    title.push_str(rest);
    if !first.is_empty() {
        title = LEFT_BY_A_STAMP.iter().fold(title, |title, (left, tidied)| title.replace(left, tidied));
    }
    let title = without_separators(&title).trim_end_matches([' ', '-', '—', '–', '|', ',', '&', '·']);
    (first, title.to_owned())
}

/// The day in a file's name, or in the folders just above it: `2026-03-04/`, `2026/03/04/`, `2026-03/04.md`.
pub fn in_path(path: &Path, today: NaiveDate) -> Option<NaiveDate> {
    let stem = path.file_stem()?.to_string_lossy();
    let folders = path.ancestors().skip(1).take(3).filter_map(Path::file_name).map(|name| name.to_string_lossy());
    let names: Vec<_> = [stem].into_iter().chain(folders).map(|name| name.replace('_', "-")).collect();
    let in_name = |name: &str| {
        let starts = name.char_indices().filter(|&(at, c)| {
            c.is_ascii_digit() && !name[..at].ends_with(|c: char| c.is_ascii_digit() || c == 'v' || c == '.')
        });
        starts.map(|(at, _)| &name[at..]).find_map(|rest| numeric_date(rest).map(|(day, _)| day).or(compact_date(rest)))
    };
    let across = |range: std::ops::Range<usize>| {
        let joined = names.get(range)?.iter().rev().map(String::as_str).collect::<Vec<_>>().join("-");
        numeric_date(&joined).map(|(day, _)| day)
    };
    // A dated folder with more to its name is a backup or a checkout, and dates nothing inside it.
    let whole_folder = || numeric_date(names.get(1)?).filter(|(_, rest)| rest.is_empty()).map(|(day, _)| day);
    let spelled = || written_date(&names[0], today).filter(|_| names[0].contains("20")).map(|(day, _)| day);
    in_name(&names[0])
        .or_else(whole_folder)
        .or_else(spelled)
        .or_else(|| [0..2, 0..3, 1..3, 1..4].into_iter().find_map(across))
}

/// The `date:` of a note's front matter.
pub fn in_front_matter(document: &str, today: NaiveDate) -> Option<NaiveDate> {
    let mut keys = document.strip_prefix("---")?.lines().skip(1).take_while(|line| line.trim_end() != "---");
    let value = keys.find_map(|line| line.strip_prefix("date:").or_else(|| line.strip_prefix("created:")))?;
    date(value.trim_start_matches([' ', '"', '\'']), today).map(|(day, _)| day)
}

/// The stamp of an id such as `ERR-20260423-001` or `CORR-20260422-1630`, given what follows its first hyphen.
pub fn in_id(numbers: &str) -> Stamp {
    let time = numbers.rsplit('-').next().filter(|last| last.len() == 4 && !last.starts_with("000"));
    let day = compact_date(numbers).or_else(|| numeric_date(numbers).map(|(day, _)| day));
    Stamp { day, time: time.and_then(|time| NaiveTime::parse_from_str(time, "%H%M").ok()), offset: None }
}

fn without_separators(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || "])）】:：|-—–,.·&~".contains(c))
}

fn stamp(text: &str, today: NaiveDate) -> Option<(Stamp, &str)> {
    let Some((day, rest)) =
        date(text, today).or_else(|| date(after_weekday(text)?.trim_start_matches([',', ' ']), today))
    else {
        return time(text);
    };
    let rest = after_weekday(rest).unwrap_or(rest);
    let (timed, rest) = time(rest.trim_start_matches([' ', 'T', ',', ']', '['])).unwrap_or((Stamp::default(), rest));
    Some((Stamp { day: Some(day), ..timed }, rest))
}

fn after_weekday(text: &str) -> Option<&str> {
    let inside = text.trim_start_matches([' ', '(', '（']);
    let (name, rest) = word(inside)?;
    let is_bracketed = text[..text.len() - inside.len()].contains(['(', '（']);
    let rest = if is_bracketed { rest.strip_prefix([')', '）'])? } else { rest };
    WEEKDAYS.contains(name.as_str()).then_some(rest)
}

fn date(text: &str, today: NaiveDate) -> Option<(NaiveDate, &str)> {
    numeric_date(text).or_else(|| written_date(text, today))
}

/// `2026-03-06`, `2026/3/6`, `06.03.2026`. With the year last, the day comes first unless it cannot.
fn numeric_date(text: &str) -> Option<(NaiveDate, &str)> {
    let (first, rest) = number(text)?;
    let separator = rest.chars().next().filter(|c| "-/.".contains(*c))?;
    let (second, rest) = number(&rest[1..])?;
    let (third, rest) = number(rest.strip_prefix(separator)?)?;
    let is_version = separator == '.' && first > 31 && text.len() - rest.len() < 10;
    let day = calendar(first, second, third).or(calendar(third, second, first)).or(calendar(third, first, second));
    day.filter(|_| !is_version).map(|day| (day, rest))
}

fn compact_date(text: &str) -> Option<NaiveDate> {
    let (digits, _) = number(text)?;
    calendar(digits / 10_000, digits / 100 % 100, digits % 100)
}

/// `2026年3月6日`, `3월 6일`, `March 5, 2026`, `9 марта 2026`, `5 de março de 2026`.
fn written_date(text: &str, today: NaiveDate) -> Option<(NaiveDate, &str)> {
    fn counted(text: &str, units: [char; 2]) -> Option<(u32, &str)> {
        number(text.trim_start()).and_then(|(count, rest)| Some((count, rest.strip_prefix(units)?)))
    }
    fn month(text: &str) -> Option<(u32, &str)> {
        word(text).and_then(|(name, rest)| Some((*MONTHS.get(name.as_str())?, rest)))
    }
    fn next(text: &str) -> &str {
        let text = text.trim_start_matches([' ', ',', '.']);
        text.strip_prefix("de ").unwrap_or(text)
    }
    fn ordinal(text: &str) -> Option<(u32, &str)> {
        let (day, rest) = number(text).filter(|(_, rest)| !rest.starts_with(':') || rest.starts_with(": "))?;
        Some((day, ["st", "nd", "rd", "th", "er"].iter().find_map(|end| rest.strip_prefix(end)).unwrap_or(rest)))
    }
    let eastern = || {
        let (year, rest) = counted(text, ['年', '년']).map_or((None, text), |(year, rest)| (Some(year), rest));
        let (month, rest) = counted(rest, ['月', '월'])?;
        counted(rest, ['日', '일']).map(|(day, rest)| (year, month, day, rest))
    };
    let western = || {
        let day_first =
            || ordinal(text).and_then(|(day, rest)| month(next(rest)).map(|(month, rest)| (month, day, rest)));
        let month_first =
            || month(text).and_then(|(month, rest)| ordinal(next(rest)).map(|(day, rest)| (month, day, rest)));
        let (month, day, rest) = day_first().or_else(month_first)?;
        let year = number(next(rest)).filter(|(year, _)| *year > 1900);
        Some((year.map(|(year, _)| year), month, day, year.map_or(rest, |(_, rest)| rest)))
    };
    let (year, month, day, rest) =
        Some(text).filter(|text| !text.starts_with(' ')).and_then(|_| eastern().or_else(western))?;
    let latest = || {
        let mut years = (0..=4).filter_map(|back| NaiveDate::from_ymd_opt(today.year() - back, month, day));
        years.find(|day| *day <= today)
    };
    year.map_or_else(latest, |year| calendar(year, month, day)).map(|day| (day, rest))
}

/// `7:05`, `2:40 PM UTC`, `14:00~14:30`, `23:40:00.5-05:00`.
fn time(text: &str) -> Option<(Stamp, &str)> {
    let (hour, rest) = number(text)?;
    let after_colon = rest.strip_prefix(':')?;
    let (minute, mut rest) = number(after_colon).filter(|(_, rest)| after_colon.len() - rest.len() == 2)?;
    let seconds = rest.strip_prefix(':').and_then(number);
    if let Some((_, after)) = seconds {
        rest = after.strip_prefix('.').map_or(after, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    } else if let Some(end) = rest.trim_start().strip_prefix(['~', '-', '–', '〜', '～']) {
        let is_clock = |(_, rest): &(u32, &str)| rest.starts_with(':');
        rest = number(end.trim_start())
            .filter(is_clock)
            .and_then(|(_, rest)| number(&rest[1..]))
            .map_or(rest, |end| end.1);
    }
    let half = word(rest.trim_start()).filter(|(name, _)| name == "am" || name == "pm");
    let hour = half.as_ref().map_or(hour, |(name, _)| hour % 12 + if name == "pm" { 12 } else { 0 });
    let (offset, rest) = zone(half.map_or(rest, |(_, rest)| rest));
    let time = NaiveTime::from_hms_opt(hour, minute, seconds.map_or(0, |(seconds, _)| seconds))?;
    Some((Stamp { day: None, time: Some(time), offset }, rest))
}

fn zone(text: &str) -> (Option<i32>, &str) {
    let start = text.trim_start();
    let end = start.find(|c: char| !c.is_alphanumeric() && !"+-:".contains(c)).unwrap_or(start.len());
    let name = start[..end].trim_end_matches([':', '-']);
    let rest = &start[name.len()..];
    match offset_seconds(name) {
        Some(offset) => (Some(offset), rest),
        None if name == "МСК" || name == "MSK" => (Some(3 * 3600), rest),
        // These are ambiguous, and nearly always name the writer's own zone.
        None if ["CST", "CDT", "EST", "EDT", "PST", "PDT", "CET", "CEST", "BST", "IST", "BRT"].contains(&name) => {
            (None, rest)
        }
        None => (None, text),
    }
}

fn calendar(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(i32::try_from(year).ok().filter(|year| (1990..2200).contains(year))?, month, day)
}

fn number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take(12).take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// The first word in lower case, if it is short enough to name a month or a weekday.
fn word(text: &str) -> Option<(String, &str)> {
    let length: usize = text.chars().take(13).take_while(|c| c.is_alphabetic()).map(char::len_utf8).sum();
    (length > 0).then(|| (text[..length].to_lowercase(), &text[length..]))
}
