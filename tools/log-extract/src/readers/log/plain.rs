//! Makes a log's text plain.

use std::borrow::Cow;

use shared::cause::without_colour;

const ESCAPE: u8 = 0x1b;

/// The text without a terminal's colour codes, and without the NULs that a crash or `copytruncate` leaves.
pub fn plain(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr::memchr2(ESCAPE, 0, text.as_bytes()).is_none() {
        return text;
    }
    // Line by line, so that a code which was cut short cannot swallow a line ending.
    let mut plain = text.split('\n').map(without_colour).collect::<Vec<_>>().join("\n");
    plain.retain(|c| c != '\0');
    plain.into()
}
