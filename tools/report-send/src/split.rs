//! Cuts a text into messages.

use shared::block::Marker;

/// Telegram's limit. Whether it counts characters or UTF-16 units is disputed, and units are safe either way.
const MAX_UNITS: usize = 4096;

/// The text without Thrice's marker lines, cut at line ends. Telegram refuses a blank message, so there is none.
pub fn messages(text: &str) -> Vec<String> {
    let (mut messages, mut units) = (Vec::<String>::new(), 0);
    for piece in text.lines().filter(|line| Marker::parse(line).is_none()).flat_map(pieces) {
        let length = piece.encode_utf16().count();
        match messages.last_mut().filter(|_| units + 1 + length <= MAX_UNITS) {
            Some(message) => {
                message.extend(["\n", piece]);
                units += 1 + length;
            }
            None if piece.trim().is_empty() => units = MAX_UNITS,
            None => {
                messages.push(piece.to_owned());
                units = length;
            }
        }
    }
    messages.iter_mut().for_each(|message| message.truncate(message.trim_end().len()));
    messages
}

/// A line, or the parts of one that is too long for a message, cut after a space where there is one.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let (line, mut units) = (rest.take()?, 0);
        let overflow = line.char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > MAX_UNITS
        });
        let Some((limit, _)) = overflow else { return Some(line) };
        let cut = line[..limit].rfind(' ').filter(|space| *space > limit / 2).map_or(limit, |space| space + 1);
        rest = Some(&line[cut..]);
        Some(&line[..cut])
    })
}
