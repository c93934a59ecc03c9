//! Splits text into words and the gaps between them.

use shared::words::is_cjk;

use super::WILDCARD;

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
const DOT: u8 = 4;
const SLASH: u8 = 8;
const AT: u8 = 16;
const JOINER: u8 = 32;

/// What each ASCII byte is within a word; 0 for one that ends it.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0_u8);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => LETTER,
            b'0'..=b'9' => DIGIT,
            b'.' => DOT,
            b'/' | b'\\' => SLASH,
            b'@' => AT,
            b'-' | b'+' | b'%' | b'~' | b'$' => JOINER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// A word, and what stands before it.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub gap: &'a str,
    pub word: &'a str,
    classes: u8,
}

impl Token<'_> {
    /// Letters alone, as most words are.
    pub fn is_plain(&self) -> bool {
        self.classes & !JOINER == LETTER
    }

    pub fn has_digit(&self) -> bool {
        self.classes & DIGIT != 0
    }

    pub fn has_at(&self) -> bool {
        self.classes & AT != 0
    }
}

/// Takes the next token off `rest`. When there is none, `rest` is the last gap.
pub fn next<'a>(rest: &mut &'a str) -> Option<Token<'a>> {
    let (text, mut start) = (*rest, 0);
    let bytes = text.as_bytes();
    let class_at = |at: usize| bytes.get(at).map_or(0, |byte| CLASSES[usize::from(*byte)]);
    let (end, classes) = loop {
        let byte = *bytes.get(start)?;
        let class = class_at(start);
        // A sign or a dot starts a word only before more of it: `-1`, `./run`, `~/notes`.
        let leads = |next| if class == DOT { next == SLASH } else { next & (LETTER | DIGIT | SLASH) != 0 };
        if class & (LETTER | DIGIT) != 0 || (class != 0 && leads(class_at(start + 1))) {
            break spelled(text, start);
        } else if byte == b'<' && text[start..].starts_with(WILDCARD) {
            break (start + WILDCARD.len(), DIGIT);
        } else if byte.is_ascii() {
            start += 1;
        } else if text[start..].starts_with(is_cjk) {
            break (text[start..].find(|c| !is_cjk(c)).map_or(text.len(), |length| start + length), LETTER);
        } else if text[start..].starts_with(char::is_alphanumeric) {
            break spelled(text, start);
        } else {
            start += text[start..].chars().next()?.len_utf8();
        }
    };
    *rest = &text[end..];
    Some(Token { gap: &text[..start], word: &text[start..end], classes })
}

/// The end and the classes of a word in a script that uses spaces.
fn spelled(text: &str, start: usize) -> (usize, u8) {
    let (bytes, mut end, mut classes) = (text.as_bytes(), start, 0);
    while let Some(&byte) = bytes.get(end) {
        let class = CLASSES[usize::from(byte)];
        if class & !DOT != 0 {
            (end, classes) = (end + 1, classes | class);
        } else if byte.is_ascii() {
            // A dot that ends a sentence, or leads to a value (`retries....3`), is no part of the word.
            if class != DOT || bytes.get(end + 1).is_none_or(|next| CLASSES[usize::from(*next)] & !DOT == 0) {
                break;
            }
            (end, classes) = (end + 1, classes | DOT);
        } else {
            // A path may hold any script.
            let is_letter = |c: &char| c.is_alphanumeric() && (classes & SLASH != 0 || !is_cjk(*c));
            let Some(letter) = text[end..].chars().next().filter(is_letter) else { break };
            (end, classes) = (end + letter.len_utf8(), classes | LETTER);
        }
    }
    (end, classes)
}

pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || next(&mut text).map(|token| token.word))
}
