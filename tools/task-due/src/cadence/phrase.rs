//! Reads a run of tokens as the parts of a cadence. One grammar serves every language.

use chrono::{NaiveTime, Timelike, Weekday, WeekdaySet};

use super::token::{Placed, Token, Unit};

const WEEKEND: WeekdaySet = WeekdaySet::from_array([Weekday::Sat, Weekday::Sun]);

/// What a text says about when, before it is known whether that adds up.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// "Every heartbeat".
    pub always: bool,
    /// "Every 2 days". Of a range, the shorter end.
    pub period: Option<(f64, Unit)>,
    /// "2 days", with nothing to say that it is a period.
    pub span: Option<(f64, Unit)>,
    /// "Twice".
    pub count: Option<f64>,
    pub since: bool,
    pub has_year: bool,
    pub weekdays: WeekdaySet,
    /// Whether the weekdays only confine the task ("weekdays"), and are not appointments ("every Monday").
    pub confined: bool,
    /// Days of the month; 31 is the last day of any.
    pub dates: Vec<u32>,
    pub times: Vec<NaiveTime>,
    pub dayparts: Vec<NaiveTime>,
    pub window: Option<(NaiveTime, NaiveTime)>,
    pub zone: Option<String>,
    /// Whether it has a word that only a cadence has, such as "every".
    pub marked: bool,
    /// Whether it says something about when that could not be read.
    pub unread: bool,
}

pub fn read(text: &str, placed: &[Placed]) -> Parts {
    let (tokens, words) = simplify(text, placed);
    let mut parts = Parts::default();
    let (mut at, mut excepting) = (0, false);
    while at < tokens.len() {
        let rest = &tokens[at..];
        let zone =
            words[at..].iter().zip(rest).take(7).find(|(_, token)| **token == Token::Zone).map(|(word, _)| *word);
        let used = parts.period(rest).or_else(|| parts.days(rest, excepting)).or_else(|| parts.time(rest, zone));
        if used.is_none() {
            match rest[0] {
                Token::Since => parts.since = true,
                Token::Number(1970.0..2200.0) => parts.has_year = true,
                Token::Except => excepting = true,
                Token::Vague | Token::ExceptAfter => parts.unread = true,
                Token::Every => parts.marked = true,
                // A last day is no rhythm, and must not pass for the day on which the task is due.
                Token::Until => {
                    parts.unread |= matches!(rest.get(1), Some(Token::Weekday(_) | Token::Weekend | Token::LastDay))
                }
                _ => {}
            }
        }
        if excepting && rest[0] != Token::Except {
            parts.unread |= !matches!(rest[0], Token::Weekday(_) | Token::Weekend | Token::Workdays);
            excepting = false;
        }
        at += used.unwrap_or(1);
    }
    parts
}

/// Drops fillers, joins Chinese numerals and ranges of numbers, and settles which characters are weekdays.
fn simplify<'t>(text: &'t str, placed: &[Placed]) -> (Vec<Token>, Vec<&'t str>) {
    use Token::{At, Every, Initial, Number, To};
    let placed: Vec<_> = placed.iter().filter(|(token, _)| *token != Token::Filler).collect();
    let (mut tokens, mut words) = (Vec::new(), Vec::<&str>::new());
    for (index, (token, span)) in placed.iter().enumerate() {
        let word = &text[span.clone()];
        let ahead = |steps: usize| placed.get(index + steps).map(|(token, _)| *token);
        let next = if ahead(1) == Some(To) { ahead(2) } else { ahead(1) };
        let is_character = word.chars().count() == 1 && !word.is_ascii();
        let in_list = matches!(tokens[..], [.., Token::Weekday(_)] | [.., Token::Weekday(_), To]);
        let after_week = matches!(tokens[..], [.., Every, Token::Unit(Unit::Week)]);
        let initial = match *token {
            Initial(day) => Some(day),
            Token::Unit(Unit::Month) if is_character => Some(Weekday::Mon),
            Token::Unit(Unit::Day) if is_character && !matches!(next, Some(Initial(_))) => Some(Weekday::Sun),
            Number(n) if is_character && in_list && !matches!(next, Some(Token::OClock | Token::Times)) => {
                Weekday::try_from((n as u8).wrapping_sub(1)).ok()
            }
            _ => None,
        };
        let token = match initial {
            Some(day) if in_list || after_week || matches!(next, Some(Initial(_))) => Token::Weekday(day),
            _ => *token,
        };
        let ends_a_range = match tokens.last() {
            Some(Token::Weekday(_)) => matches!(next, Some(Token::Weekday(_))),
            last => matches!(last, Some(Number(_) | Token::Clock(_) | Token::Am | Token::Pm | Token::OClock)),
        };
        let token = if token == Token::Until && ends_a_range { To } else { token };
        // "At 9, 15 and 21" is at each of them.
        if matches!((&tokens[..], token), ([.., At, Number(_)], Number(_)))
            && word.is_ascii()
            && !matches!(next, Some(Token::Unit(_) | Token::Times))
        {
            tokens.push(At);
            words.push("");
        }
        match (tokens.as_mut_slice(), token) {
            ([.., Number(tens)], Number(n)) if is_character && words.last().is_some_and(|word| !word.is_ascii()) => {
                *tens = if n == 10.0 { *tens * n } else { *tens + n };
            }
            ([.., Number(_), To], Number(_)) if matches!(next, Some(Token::Unit(_) | Token::Times)) => {
                tokens.pop();
                words.pop();
            }
            // Russian uses one word for "at 9" and "(twice) a day".
            ([.., Token::Times], At) => {}
            ([.., To, Token::Weekday(_)], Token::UntilAfter) => {}
            ([.., last @ Token::Weekday(_)], Token::UntilAfter) => *last = Token::Vague,
            (_, Token::UntilAfter) => {}
            _ => {
                tokens.push(token);
                words.push(word);
            }
        }
    }
    close_gaps(&mut tokens);
    (tokens, words)
}

/// A gap of one day is every second day. People disagree about longer ones, so those get the shorter reading.
fn close_gaps(tokens: &mut [Token]) {
    use Token::{Gap, GapAfter, Number};
    for at in 0..tokens.len() {
        if let [Gap, Number(n @ 1.0), Token::Unit(unit), ..] | [Number(n @ 1.0), Token::Unit(unit), GapAfter, ..] =
            &mut tokens[at..]
            && matches!(unit, Unit::Day | Unit::Week | Unit::Month)
        {
            *n = 2.0;
        }
        tokens[at] = match tokens[at] {
            Gap => Token::Every,
            GapAfter => Token::EveryAfter,
            other => other,
        };
    }
}

impl Parts {
    /// Reads how often, and says how many tokens that took.
    fn period(&mut self, tokens: &[Token]) -> Option<usize> {
        use Token::{Beat, Every, EveryAfter, Number, Times};
        match *tokens {
            [Every, Beat, ..] | [Beat, EveryAfter, ..] => {
                (self.always, self.marked) = (true, true);
                return Some(2);
            }
            [Number(count), Times, ..] => {
                self.count.get_or_insert(count);
                return Some(2);
            }
            [Times, Number(_) | Token::Unit(_), ..] => {
                self.count.get_or_insert(1.0);
                return Some(1);
            }
            _ => {}
        }
        let before = usize::from(tokens[0] == Every);
        let (length, used) = match tokens[before..] {
            [Number(hours), Token::Unit(Unit::Hour), Number(minutes), Token::Unit(Unit::Minute), ..] => {
                ((hours * 60.0 + minutes, Unit::Minute), 4)
            }
            [Number(hours), Token::Unit(Unit::Hour), Token::HalfPast, ..] => ((hours + 0.5, Unit::Hour), 3),
            [Number(n), Token::Unit(unit), ..] => ((n, unit), 2),
            [Token::Unit(unit), ..] => ((1.0, unit), 1),
            [Number(n), Token::Weekday(_), ..] if before == 1 => ((n, Unit::Week), 1),
            _ => return None,
        };
        let after = usize::from(
            matches!(tokens.get(before + used), Some(EveryAfter))
                || before == 0 && used > 1 && tokens[used..] == [Every],
        );
        match (self.period, length) {
            (Some((_, Unit::Month | Unit::Quarter)), (date, Unit::Day)) if before + after == 0 && used == 2 => {
                self.dates.push(date as u32)
            }
            _ if before == 1 || after == 1 && used > 1 => {
                self.period.get_or_insert(length);
                self.marked = true;
            }
            _ if used > 1 || self.span.is_none() => self.span = Some(length),
            _ => {}
        }
        Some(before + used + after)
    }

    /// Reads on which days.
    fn days(&mut self, tokens: &[Token], excepting: bool) -> Option<usize> {
        let (mut days, mut used, mut confined) = (WeekdaySet::EMPTY, 0, false);
        loop {
            let (more, length) = match tokens[used..] {
                [Token::Weekday(from), Token::To, Token::Weekday(to), ..] => {
                    confined = true;
                    (WeekdaySet::ALL.iter(from).take(to.days_since(from) as usize + 1).collect(), 3)
                }
                [Token::Weekday(day), ..] => (WeekdaySet::single(day), 1),
                [Token::Workdays, ..] => (WeekdaySet::ALL.difference(WEEKEND), 1),
                [Token::Weekend, ..] => (WEEKEND, 1),
                _ => break,
            };
            confined |= matches!(tokens[used], Token::Workdays | Token::Weekend);
            (days, used) = (days.union(more), used + length);
        }
        if used == 0 {
            let (date, used) = match *tokens {
                [Token::Number(date), Token::Ordinal, ..] => (date as u32, 2),
                [Token::Number(date), Token::To, Token::Ordinal, ..] => (date as u32, 3),
                [Token::LastDay, ..] => (31, 1),
                _ => return None,
            };
            self.dates.push(date);
            return Some(used);
        }
        let after = tokens.get(used) == Some(&Token::ExceptAfter);
        if excepting || after {
            let allowed = if self.weekdays.is_empty() { WeekdaySet::ALL } else { self.weekdays };
            (self.weekdays, self.confined) = (allowed.difference(days), true);
        } else {
            (self.weekdays, self.confined) = (self.weekdays.union(days), self.confined || confined);
        }
        Some(used + usize::from(after))
    }

    /// Reads at what time, or between which. `zone` is one that is named close behind.
    fn time(&mut self, tokens: &[Token], zone: Option<&str>) -> Option<usize> {
        if tokens[0] == Token::Until {
            let (end, used) = clock(&tokens[1..])?;
            self.window.get_or_insert((NaiveTime::MIN, end));
            return Some(used + 1);
        }
        let between = usize::from(tokens[0] == Token::Between);
        let Some((start, mut used)) = clock(&tokens[between..]).map(|(time, used)| (time, used + between)) else {
            let Token::Daypart(hour) = tokens[0] else { return None };
            self.dayparts.extend(NaiveTime::from_hms_opt(hour, 0, 0));
            return Some(1);
        };
        let to = usize::from(tokens.get(used) == Some(&Token::To));
        let end = clock(&tokens[used + to..]).filter(|_| to + between > 0);
        used += end.map_or(0, |(_, length)| to + length);
        // "08:00 BRT (11:00 UTC)" gives one time twice.
        match (self.zone.as_deref(), zone) {
            (Some(first), Some(zone)) if first != zone => return Some(used),
            (None, Some(zone)) => self.zone = Some(zone.to_owned()),
            _ => {}
        }
        match end {
            Some((end, _)) => drop(self.window.get_or_insert((start, end))),
            None => self.times.push(start),
        }
        Some(used)
    }
}

/// The time of day that the tokens start with, and how many they are.
fn clock(tokens: &[Token]) -> Option<(NaiveTime, usize)> {
    use Token::{Am, At, Clock, Daypart, HalfPast, Number, OClock, Pm};
    let is_half = |token: &&Token| matches!(token, Daypart(_) | Am | Pm);
    let before = tokens.first().filter(is_half);
    let mut used = usize::from(before.is_some());
    let at = tokens.get(used) == Some(&At);
    used += usize::from(at);
    let (hour, minute, length) = match tokens[used..] {
        [Clock(time), ..] => (time.hour(), time.minute(), 1),
        [Number(hour), OClock, HalfPast, ..] => (hour as u32, 30, 3),
        [Number(hour), OClock, Number(minute), Token::Unit(Unit::Minute), ..] => (hour as u32, minute as u32, 4),
        [Number(hour), OClock, ..] => (hour as u32, 0, 2),
        [Number(hour), Token::Unit(Unit::Hour), ..] if at => (hour as u32, 0, 2),
        [Number(_), Token::Unit(_) | Token::Ordinal | Token::Times, ..] => return None,
        [Number(hour), Am | Pm, ..] => (hour as u32, (hour.fract() * 100.0).round() as u32, 1),
        // In "9, 15, 21시", one word makes hours of all the numbers.
        [Number(hour), Number(_), ..]
            if tokens[used..].iter().find(|token| !matches!(token, Number(_))) == Some(&OClock) =>
        {
            (hour as u32, 0, 1)
        }
        [Number(hour), ..] if at => (hour as u32, (hour.fract() * 100.0).round() as u32, 1),
        _ => return None,
    };
    used += length;
    // In "오전 9시, 오후 6시" the second half of the day belongs to the second time.
    let after = tokens.get(used).filter(is_half).filter(|half| {
        before.is_none() && (matches!(half, Am | Pm) || !matches!(tokens.get(used + 1), Some(Clock(_) | Number(_))))
    });
    let hour = match before.or(after) {
        Some(Am | Daypart(0 | 6)) if hour == 12 => 0,
        Some(Daypart(18 | 21)) if hour == 12 => 0,
        Some(Daypart(21)) if hour < 6 => hour,
        Some(Daypart(12)) if hour > 9 => hour,
        Some(Pm | Daypart(12..)) if hour < 12 => hour + 12,
        _ => hour,
    };
    Some((NaiveTime::from_hms_opt(hour, minute, 0)?, used + usize::from(after.is_some())))
}
