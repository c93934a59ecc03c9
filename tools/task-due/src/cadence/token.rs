//! Turns words of any language into the few tokens that cadences are made of.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use chrono::{NaiveTime, Weekday};
use include_dir::{Dir, File};
use shared::timestamp;
use shared::words::is_cjk;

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
    /// "Every", counting what is left out between two turns: 每隔一天 is every second day.
    Gap,
    /// The same, put last: 1日おき.
    GapAfter,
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
    /// "To" that may also stand alone, as a limit: "until Friday".
    Until,
    UntilAfter,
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
    ("gap", Token::Gap),
    ("gap-after", Token::GapAfter),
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
    ("until", Token::Until),
    ("until-after", Token::UntilAfter),
    ("between", Token::Between),
    ("since", Token::Since),
    ("except", Token::Except),
    ("except-after", Token::ExceptAfter),
    ("vague", Token::Vague),
    ("filler", Token::Filler),
    ("other", Token::Other),
];

/// No entry has more characters than this.
const LONGEST_ENTRY: usize = 24;

/// Each entry's section. A checklist has few words, and an automaton would take longer to build than they to look up.
///
/// The lists are read in one pass: asking for each of their ninety sections in turn would be most of the tool's run time.
static VOCABULARY: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let files = crate::WORDS.dirs().flat_map(Dir::files).filter(|file| file.path().ends_with("cadence.txt"));
    let lines = files.filter_map(File::contents_utf8).flat_map(str::lines).map(str::trim);
    let (mut sections, mut section) = (HashMap::with_capacity(1024), "");
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(name) => section = name,
            None => sections.extend(line.split('|').map(|entry| (entry.trim(), section))),
        }
    }
    sections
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

/// The length and the section of the longest entry that starts the text and does not end within a word.
fn entry(text: &str) -> Option<(usize, &'static str)> {
    let (mut lower, mut longest) = (String::new(), None);
    for (at, c) in text.char_indices().take(LONGEST_ENTRY) {
        lower.extend(if c == '’' { '\'' } else { c }.to_lowercase());
        let end = at + c.len_utf8();
        if !is_within_a_word(text, end) {
            longest = VOCABULARY.get(lower.as_str()).map(|section| (end, *section)).or(longest);
        }
    }
    longest
}

fn is_within_a_word(text: &str, at: usize) -> bool {
    let is_letter = |c: char| c == '_' || c.is_alphanumeric() && !is_cjk(c);
    text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter)
}

fn words(text: &str, within: Range<usize>, tokens: &mut Vec<Placed>) {
    let (mut at, part) = (within.start, &text[within.clone()]);
    for (offset, _) in part.char_indices() {
        let start = within.start + offset;
        let found = (start >= at && !is_within_a_word(part, offset)).then(|| entry(&part[offset..]));
        let Some((length, section)) = found.flatten() else { continue };
        let hit = start..start + length;
        gap(text, at..hit.start, tokens);
        at = hit.end;
        for name in section.split('.') {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_can_be_found_and_spells_known_tokens() {
        for (entry, section) in VOCABULARY.iter() {
            let is_known = |name| name == "half-hour" || NAMED.iter().any(|(known, _)| *known == name);
            assert!(entry.chars().count() <= LONGEST_ENTRY && section.split('.').all(is_known), "[{section}] {entry}");
        }
    }
}
