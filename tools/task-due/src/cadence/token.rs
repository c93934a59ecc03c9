//! Turns words of any language into the few tokens that cadences are made of.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use chrono::{NaiveTime, Weekday};
use shared::timestamp;
use shared::words::{Phrases, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Every,
    /// "Every" in a language that puts it last: 30분마다.
    EveryAfter,
    Beat,
    Number(f64),
    Unit(Unit),
    Times,
    Ordinal,
    LastDay,
    Weekday(Weekday),
    /// A weekday's first character, which is a weekday only in a list: 월·수·금.
    Initial(Weekday),
    Workdays,
    Weekend,
    Clock(NaiveTime),
    /// A part of the day, by the hour at which it starts.
    Daypart(u32),
    Am,
    Pm,
    OClock,
    HalfPast,
    At,
    To,
    Between,
    Since,
    Except,
    ExceptAfter,
    Zone,
    /// Speaks of frequency without giving one: "occasionally".
    Vague,
    /// A word that may stand within a cadence and adds nothing.
    Filler,
    /// Any other text.
    Other,
}

/// A token and the bytes that it came from.
pub type Placed = (Token, Range<usize>);

const NAMED: &[(&str, Token)] = &[
    ("every", Token::Every),
    ("every-after", Token::EveryAfter),
    ("beat", Token::Beat),
    ("minute", Token::Unit(Unit::Minute)),
    ("hour", Token::Unit(Unit::Hour)),
    ("day", Token::Unit(Unit::Day)),
    ("week", Token::Unit(Unit::Week)),
    ("month", Token::Unit(Unit::Month)),
    ("quarter", Token::Unit(Unit::Quarter)),
    ("year", Token::Unit(Unit::Year)),
    ("times", Token::Times),
    ("one", Token::Number(1.0)),
    ("two", Token::Number(2.0)),
    ("three", Token::Number(3.0)),
    ("four", Token::Number(4.0)),
    ("five", Token::Number(5.0)),
    ("six", Token::Number(6.0)),
    ("seven", Token::Number(7.0)),
    ("eight", Token::Number(8.0)),
    ("nine", Token::Number(9.0)),
    ("ten", Token::Number(10.0)),
    ("twelve", Token::Number(12.0)),
    ("fifteen", Token::Number(15.0)),
    ("twenty", Token::Number(20.0)),
    ("thirty", Token::Number(30.0)),
    ("ordinal", Token::Ordinal),
    ("last-day", Token::LastDay),
    ("monday", Token::Weekday(Weekday::Mon)),
    ("tuesday", Token::Weekday(Weekday::Tue)),
    ("wednesday", Token::Weekday(Weekday::Wed)),
    ("thursday", Token::Weekday(Weekday::Thu)),
    ("friday", Token::Weekday(Weekday::Fri)),
    ("saturday", Token::Weekday(Weekday::Sat)),
    ("sunday", Token::Weekday(Weekday::Sun)),
    ("tuesday-initial", Token::Initial(Weekday::Tue)),
    ("wednesday-initial", Token::Initial(Weekday::Wed)),
    ("thursday-initial", Token::Initial(Weekday::Thu)),
    ("friday-initial", Token::Initial(Weekday::Fri)),
    ("saturday-initial", Token::Initial(Weekday::Sat)),
    ("workdays", Token::Workdays),
    ("weekend", Token::Weekend),
    ("midnight", Token::Daypart(0)),
    ("morning", Token::Daypart(6)),
    ("noon", Token::Daypart(12)),
    ("afternoon", Token::Daypart(13)),
    ("evening", Token::Daypart(18)),
    ("night", Token::Daypart(21)),
    ("am", Token::Am),
    ("pm", Token::Pm),
    ("oclock", Token::OClock),
    ("half-past", Token::HalfPast),
    ("at", Token::At),
    ("to", Token::To),
    ("between", Token::Between),
    ("since", Token::Since),
    ("except", Token::Except),
    ("except-after", Token::ExceptAfter),
    ("vague", Token::Vague),
    ("filler", Token::Filler),
    ("other", Token::Other),
];

/// The sections whose words stand for several tokens.
const COMPOUND: &str = "every.beat every.hour every.day every.week every.month every.quarter every.year every.morning \
    every.evening every.night every.two.day every.two.week every.half-hour half-hour one.day two.day three.day one.week \
    one.times two.times three.times one.ordinal two.ordinal three.ordinal four.ordinal";

struct Vocabulary {
    phrases: Phrases,
    sections: HashMap<&'static str, &'static str>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let words = Words::new(&crate::WORDS, "cadence");
    let names = NAMED.iter().map(|(name, _)| *name).chain(COMPOUND.split_whitespace());
    let sections: HashMap<_, _> = names.flat_map(|name| words.entries(name).map(move |entry| (entry, name))).collect();
    Vocabulary { phrases: Phrases::new(sections.keys().copied()), sections }
});

/// The text's tokens, without spaces and punctuation.
pub fn lex(text: &str) -> Vec<Placed> {
    let (mut tokens, mut at, mut words_from) = (Vec::new(), 0, 0);
    while let Some(next) = text[at..].chars().next() {
        let starts_word = !text[..at].ends_with(|c: char| c.is_ascii_alphabetic());
        match figure(&text[at..]).or_else(|| starts_word.then(|| zone(&text[at..])).flatten()) {
            Some((token, length)) => {
                words(text, words_from..at, &mut tokens);
                tokens.push((token, at..at + length));
                at += length;
                words_from = at;
            }
            None => at += next.len_utf8(),
        }
    }
    words(text, words_from..at, &mut tokens);
    tokens
}

/// The number or `H:MM` that starts the text, in ordinary or full-width digits, and its length.
fn figure(text: &str) -> Option<(Token, usize)> {
    let digits = |text: &str| -> (String, usize) {
        let narrow = |c: char| {
            if ('０'..='９').contains(&c) { char::from_digit(c as u32 - '０' as u32, 10) } else { Some(c) }
        };
        let found: String = text.chars().map_while(|c| narrow(c).filter(char::is_ascii_digit)).collect();
        let length = text.chars().take(found.len()).map(char::len_utf8).sum();
        (found, length)
    };
    let (whole, end) = digits(text);
    let mark = text[end..].chars().next().filter(|mark| end > 0 && ":：.".contains(*mark));
    let (part, part_length) = mark.map(|mark| digits(&text[end + mark.len_utf8()..])).unwrap_or_default();
    let length = end + mark.map_or(0, char::len_utf8) + part_length;
    match mark {
        Some('.') if part_length > 0 => Some((Token::Number(format!("{whole}.{part}").parse().ok()?), length)),
        Some(_) if part.len() == 2 => {
            let hour = whole.parse().ok().map(|hour: u32| if hour == 24 { 0 } else { hour });
            let time = hour.and_then(|hour| NaiveTime::from_hms_opt(hour, part.parse().ok()?, 0));
            // An impossible time must not pass for a cadence without one.
            Some((time.map_or(Token::Vague, Token::Clock), length))
        }
        _ => Some((Token::Number(whole.parse().ok()?), end)),
    }
}

/// `Asia/Seoul`, `UTC+9`, `KST`, or an abbreviation such as `BRT`.
fn zone(text: &str) -> Option<(Token, usize)> {
    const AREAS: [&str; 8] =
        ["Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/"];
    let name = text
        .split(|c: char| !(c.is_alphanumeric() && (c.is_ascii() || "МСК".contains(c)) || "/_+-:".contains(c)))
        .next()?;
    let name = name.trim_end_matches([':', '-']);
    let is_abbreviation = (2..=4).contains(&name.len())
        && name.ends_with('T')
        && name != "SAT"
        && name != "AT"
        && name.bytes().all(|b| b.is_ascii_uppercase());
    let is_offset =
        name.len() > 1 && name.starts_with(char::is_alphabetic) && timestamp::offset_seconds(name).is_some();
    (AREAS.iter().any(|area| name.starts_with(area)) || is_abbreviation || is_offset || name == "МСК")
        .then_some((Token::Zone, name.len()))
}

fn words(text: &str, within: Range<usize>, tokens: &mut Vec<Placed>) {
    let mut at = within.start;
    for hit in VOCABULARY.phrases.find_all(&text[within.clone()]) {
        let hit = within.start + hit.start..within.start + hit.end;
        gap(text, at..hit.start, tokens);
        at = hit.end;
        let section = VOCABULARY.sections.get(text[hit.clone()].to_lowercase().replace('’', "'").as_str());
        for name in section.into_iter().flat_map(|section| section.split('.')) {
            match NAMED.iter().find(|(known, _)| *known == name) {
                Some((_, token)) => tokens.push((*token, hit.clone())),
                None => tokens
                    .extend([Token::Number(30.0), Token::Unit(Unit::Minute)].map(|half_hour| (half_hour, hit.clone()))),
            }
        }
    }
    gap(text, at..within.end, tokens);
}

fn gap(text: &str, span: Range<usize>, tokens: &mut Vec<Placed>) {
    match text[span.clone()].trim() {
        "-" | "–" | "~" | "〜" | "～" => tokens.push((Token::To, span)),
        "×" => tokens.push((Token::Times, span)),
        "/" => tokens.push((Token::Filler, span)),
        other if other.contains(char::is_alphanumeric) => tokens.push((Token::Other, span)),
        _ => {}
    }
}
