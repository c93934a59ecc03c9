//! Masks what varies by its form, and writes each run of such parts as one wildcard.

use super::WILDCARD;
use super::token::{self, Token};
use super::vocabulary::List;

const MAX_QUOTED_BYTES: usize = 300;

/// Appends the text's shape. In a failure, the codes that name its cause stay.
pub fn append(text: &str, failure: bool, shape: &mut String) {
    let mut writer = Writer::new(shape);
    let (mut rest, mut previous, mut earlier) = (text, "", "");
    while let Some(token) = token::next(&mut rest) {
        let Token { gap, word, .. } = token;
        let from_word = &text[text.len() - rest.len() - word.len()..];
        let length = quoted(gap, from_word, failure).or_else(|| address(word, rest));
        if let Some(length) = length {
            rest = &from_word[length..];
            writer.variable(gap);
        } else if is_user(earlier, previous, token) || rest == "…" {
            writer.variable(gap);
        } else if !varies(token, rest, writer.after_variable) || (failure && is_code(previous, token, rest)) {
            writer.word(gap, word);
        } else if let Some(script) = script(word).filter(|_| failure && previous.is_empty()) {
            writer.word(gap, script);
        } else {
            writer.variable(gap);
        }
        (earlier, previous) = (previous, word);
    }
    writer.finish(rest);
}

fn varies(token: Token<'_>, rest: &str, after_variable: bool) -> bool {
    let word = token.word;
    if token.is_plain() {
        let is_dated = || after_variable || token::words(rest).take(2).any(|next| next.starts_with(char::is_numeric));
        return (after_variable && matches!(token.gap, "" | " ") && List::Unit.has(word) && !rest.starts_with('='))
            || List::Value.has(word)
            || (word.starts_with(|c: char| c.is_ascii_uppercase()) && List::Date.has(word) && is_dated())
            || (word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit()));
    }
    if word.ends_with("Error") || word.ends_with("Exception") {
        return false;
    }
    if token.has_digit() {
        // `init2()` is a function.
        return !List::Name.has(word) && !rest.starts_with("()");
    }
    let slashes = word.matches(['/', '\\']).count();
    let dots = word.matches('.').count();
    let is_path = slashes >= 2 || (slashes == 1 && (dots > 0 || word.starts_with(['/', '~', '\\'])));
    // Capitals mark a class or a constant, as in `intent.action.SCREEN_ON`.
    let is_host = dots >= 2 && !word.contains(char::is_uppercase);
    let is_host_or_file = is_host || word.rsplit_once('.').is_some_and(|(_, ending)| List::Ending.has(ending));
    is_path || (is_host_or_file && !rest.starts_with('(')) || (token.has_at() && !word.starts_with('@'))
}

/// `for user alice`, `invalid user alice`: a log seldom has enough users for merging to see that they vary.
fn is_user(earlier: &str, previous: &str, token: Token<'_>) -> bool {
    previous == "user"
        && matches!(token.gap, " " | " '" | " \"")
        && List::BeforeUser.has(earlier)
        && !List::NoUser.has(token.word)
}

/// The length of a quoted path, file name or short value (`tag="View Lock"`), spaces and all, that starts the text.
fn quoted(gap: &str, text: &str, failure: bool) -> Option<usize> {
    let closing = match gap.chars().next_back()? {
        quote @ ('"' | '\'' | '`') => quote,
        '‘' => '’',
        '“' => '”',
        '「' => '」',
        _ => return None,
    };
    let (length, _) = text.char_indices().take(MAX_QUOTED_BYTES).find(|(_, c)| *c == closing)?;
    let quoted = &text[..length];
    let starts_as_path = quoted.split(' ').next()?.contains(['/', '\\']);
    let ends_as_file = quoted.rsplit_once('.').is_some_and(|(_, end)| List::Ending.has(end) || List::Script.has(end));
    // The apostrophe of `can't` opens nothing.
    let is_closed = !text[length + closing.len_utf8()..].starts_with(|c: char| c.is_ascii_alphanumeric());
    // In a failure, `error="disk full"` is the cause.
    let is_value = !failure && gap.starts_with('=') && quoted.matches(' ').count() < 3;
    ((starts_as_path || ends_as_file || is_value) && gap != "'" && is_closed && !quoted.contains(": "))
        .then_some(length)
}

/// The length of a URL, a Windows path, or a MAC or IPv6 address, all of which go on past a colon.
fn address(word: &str, rest: &str) -> Option<usize> {
    let after = rest.strip_prefix(':')?;
    let whole = if after.starts_with("//") || (word.len() == 1 && after.starts_with(['\\', '/'])) {
        let ends = |c: char| c.is_whitespace() || "\"'<>)],，。）".contains(c);
        rest[..rest.find(ends).unwrap_or(rest.len())].trim_end_matches(['.', ':', ';'])
    } else {
        let is_group = word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let groups = rest.bytes().take_while(|byte| is_group && (byte.is_ascii_hexdigit() || *byte == b':'));
        let groups = rest[..groups.count()].trim_end_matches(':');
        let is_whole = !rest[groups.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
        Some(groups).filter(|groups| is_whole && groups.matches(':').count() >= 2)?
    };
    Some(word.len() + whole.len())
}

/// `backup.sh` for `/opt/jobs/backup.sh`, which at the start of a message says who is speaking.
fn script(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?;
    let is_script = name.rsplit_once('.').is_some_and(|(_, ending)| List::Script.has(ending));
    (is_script && !name.contains(|c: char| c.is_ascii_digit())).then_some(name)
}

/// An exit code, an HTTP status, an errno, or a compiler's or database's `TS2345` and `ORA-00942`.
fn is_code(previous: &str, token: Token<'_>, rest: &str) -> bool {
    let word = token.word.strip_suffix("/FAILURE").unwrap_or(token.word);
    let number = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let letters = word.len() - number.len();
    let number = number.strip_prefix('-').unwrap_or(number);
    if !number.bytes().all(|byte| byte.is_ascii_digit()) || !(1..=5).contains(&number.len()) {
        return false;
    }
    let is_announced = List::BeforeCode.has_end_of(previous) && !token.gap.contains([',', ';', '.', '#']);
    if letters > 0 {
        return number.len() >= 3
            && (is_announced || word.starts_with("ORA-") || (letters == 1 && word.starts_with('E')));
    }
    let mut ahead = rest;
    let next = token::next(&mut ahead).filter(|next| matches!(next.gap, "" | " ")).map_or("", |next| next.word);
    let is_a_count = List::Unit.has(next) || (next.ends_with('s') && next.starts_with(char::is_lowercase));
    if is_a_count || rest.strip_prefix(':').is_some_and(|minutes| minutes.starts_with(char::is_numeric)) {
        return false;
    }
    let is_status = matches!(word.parse(), Ok(400..=431 | 451 | 499..=511 | 520..=530));
    let is_set_apart = (token.gap.ends_with('(') && rest.starts_with(')')) || rest.starts_with(" {");
    is_announced
        || (previous == "with" && number.len() <= 3 && next.is_empty())
        || (is_status
            && (is_set_apart
                || previous.is_empty()
                || previous.starts_with("HTTP/")
                || List::BeforeStatus.has(previous)
                || (List::AfterStatus.has(next)
                    && (next.starts_with(char::is_uppercase)
                        || token.gap.contains(':')
                        || !next.is_ascii()
                        || next == "error"))))
}

/// Writes a shape, with single spaces, and with one wildcard for variables that only punctuation separates.
pub struct Writer<'a> {
    shape: &'a mut String,
    start: usize,
    after_variable: bool,
    /// Brackets that opened within a run of variables, whose partners go too.
    swallowed: usize,
}

impl<'a> Writer<'a> {
    pub fn new(shape: &'a mut String) -> Self {
        Self { start: shape.len(), shape, after_variable: false, swallowed: 0 }
    }

    pub fn word(&mut self, gap: &str, word: &str) {
        self.gap(gap);
        self.shape.push_str(word);
        self.after_variable = false;
    }

    pub fn variable(&mut self, gap: &str) {
        let step = |depth: usize, byte| match byte {
            b'(' | b'[' | b'{' => Some(depth + 1),
            b')' | b']' | b'}' => depth.checked_sub(1),
            b'"' | b'\'' => None,
            _ => Some(depth),
        };
        match self.after_variable.then(|| gap.bytes().try_fold(self.swallowed, step)).flatten() {
            Some(depth) => self.swallowed = depth,
            // `<1 s` is a value like any other.
            None => self.word(gap.strip_suffix(" <").map_or(gap, |_| &gap[..gap.len() - 1]), WILDCARD),
        }
        self.after_variable = true;
    }

    pub fn finish(mut self, gap: &str) {
        self.gap(gap);
        let kept = self.shape[self.start..].trim_end_matches([' ', '.']).len();
        self.shape.truncate(self.start + kept);
    }

    fn gap(&mut self, mut gap: &str) {
        if gap == " " && self.shape.len() > self.start {
            return self.shape.push(' ');
        }
        if self.after_variable {
            gap = gap.strip_prefix(" ()").unwrap_or(gap);
        }
        for c in gap.chars() {
            match c {
                ')' | ']' | '}' if self.swallowed > 0 => self.swallowed -= 1,
                '.' if self.shape[self.start..].ends_with("...") => {}
                c if !c.is_whitespace() && !c.is_control() => self.shape.push(c),
                _ if self.shape.len() > self.start && !self.shape.ends_with(' ') => self.shape.push(' '),
                _ => {}
            }
        }
    }
}
