//! A time as a field of a log, state file or review holds it.

use chrono::{DateTime, NaiveDate, NaiveDateTime};

use crate::clock::{Clock, Time};

/// Reads RFC 3339 and its looser relatives, RFC 2822, a bare date, or an epoch. A time with no zone is local.
pub fn parse(text: &str, clock: &Clock) -> Option<Time> {
    let text = text.trim();
    if let Ok(time) = DateTime::parse_from_rfc3339(text) {
        return Some(clock.local(time));
    }
    if let Ok(number) = text.parse::<f64>() {
        return from_epoch(number, clock);
    }
    year_first(text, clock).or_else(|| DateTime::parse_from_rfc2822(text).ok().map(|time| clock.local(time)))
}

/// Reads epoch seconds, milliseconds, microseconds or nanoseconds, told apart by size. Numbers that would fall before
/// 1973, such as the 0 that stands for "never", are not times.
pub fn from_epoch(number: f64, clock: &Clock) -> Option<Time> {
    let units_per_second = [1.0, 1e3, 1e6, 1e9].into_iter().find(|units| (1e8..1e11).contains(&(number / units)))?;
    DateTime::from_timestamp_millis((number * 1e3 / units_per_second).round() as i64).map(|time| clock.local(time))
}

fn year_first(text: &str, clock: &Clock) -> Option<Time> {
    let (date, rest) = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"]
        .iter()
        .filter(|_| text.bytes().take_while(u8::is_ascii_digit).count() == 4)
        .find_map(|layout| NaiveDate::parse_and_remainder(text, layout).ok())?;
    let rest = rest.trim_start_matches(['T', 't', ' ', '_']).replace(',', ".");
    if rest.is_empty() {
        return Some(clock.start_of(date));
    }
    let (time, zone) = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"]
        .iter()
        .find_map(|layout| chrono::NaiveTime::parse_and_remainder(&rest, layout).ok())?;
    let wall = NaiveDateTime::new(date, time);
    match offset_seconds(zone) {
        Some(offset) => Some(clock.local(wall.and_local_timezone(chrono::FixedOffset::east_opt(offset)?).single()?)),
        // Other abbreviations are ambiguous (CST, IST), and nearly always name the writer's own zone.
        None => zone.trim().chars().all(|c| c.is_ascii_uppercase()).then(|| clock.at(wall)),
    }
}

/// The offset that `Z`, `UTC`, `GMT+8`, `+09:00`, `-0500`, `KST` or `JST` names.
pub fn offset_seconds(zone: &str) -> Option<i32> {
    let zone = zone.trim();
    let signed = match zone {
        "Z" | "z" | "UTC" | "GMT" => return Some(0),
        "KST" | "JST" => return Some(9 * 3600),
        _ => zone.trim_start_matches("UTC").trim_start_matches("GMT"),
    };
    let (sign, digits) =
        signed.strip_prefix('+').map(|rest| (1, rest)).or(signed.strip_prefix('-').map(|r| (-1, r)))?;
    let number = i32::from(digits.replace(':', "").parse::<u16>().ok()?);
    let (hours, minutes) = if digits.len() <= 2 { (number, 0) } else { (number / 100, number % 100) };
    (hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_instant_agree() {
        let clock = Clock::new(None, Some("Asia/Seoul")).unwrap();
        for text in [
            "1778068800",
            "1778068800000",
            "1778068800000000",
            "2026-05-06T12:00:00.000Z",
            "2026-05-06 12:00:00 UTC",
            "2026-05-06T21:00",
            "2026/5/6 9:00 PM",
            "2026-05-06 20:00:00,000 GMT+8",
            "2026-05-06T07:00:00-0500",
            "Wed, 06 May 2026 12:00:00 +0000",
        ] {
            assert_eq!(
                parse(text, &clock).map(|t| t.to_rfc3339()).as_deref(),
                Some("2026-05-06T21:00:00+09:00"),
                "{text}"
            );
        }
        for text in ["0", "OK", "", "NaN", "06/05/2026", "2026-05-06 later"] {
            assert_eq!(parse(text, &clock), None, "{text}");
        }
    }
}
