//! An event's `time` and `day` as JSON. Chrono's own serde goes through its general formatter and parser, which took a
//! tenth of each stage's time.

use std::borrow::Cow;

use chrono::{DateTime, Datelike, NaiveDate, SecondsFormat};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use crate::clock::Time;

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub fn write_time<S: Serializer>(time: &Option<Time>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_some(&time.map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true)))
}

pub fn write_day<S: Serializer>(day: &Option<NaiveDate>, serializer: S) -> Result<S::Ok, S::Error> {
    let Some(day) = day else { return serializer.serialize_none() };
    let (year, month, day) = (day.year().clamp(0, 9999).unsigned_abs(), day.month(), day.day());
    let digit = |number: u32| b'0' + (number % 10) as u8;
    let [a, b, c, d, e, f, g, h] =
        [year / 1000, year / 100, year / 10, year, month / 10, month, day / 10, day].map(digit);
    serializer.serialize_str(str::from_utf8(&[a, b, c, d, b'-', e, f, b'-', g, h]).unwrap_or_default())
}

pub fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
    let parse = |Text(text)| {
        DateTime::parse_from_rfc3339(&text)
            .map_err(|_| D::Error::custom("`time` is not like 2026-03-04T02:00:00+09:00"))
    };
    Option::deserialize(deserializer)?.map(parse).transpose()
}

pub fn read_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<NaiveDate>, D::Error> {
    let day = |text: &str| {
        let number = |digits: &str| digits.parse::<u16>().ok();
        let (year, month, day) = (number(text.get(..4)?)?, number(text.get(5..7)?)?, number(text.get(8..)?)?);
        NaiveDate::from_ymd_opt(year.into(), month.into(), day.into())
    };
    let parse = |Text(text)| day(&text).ok_or_else(|| D::Error::custom("`day` is not like 2026-03-04"));
    Option::deserialize(deserializer)?.map(parse).transpose()
}
