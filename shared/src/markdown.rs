//! Puts users' text into Markdown so that it stays text.

use crate::text::{clip, one_line};

/// The text on one line of at most `limit` characters, unable to start a block, a link, an image, a tag or a comment.
///
/// Only what could act is escaped, and code spans are kept, because people and models read these files raw.
pub fn inline(text: &str, limit: usize) -> String {
    let flat = one_line(text);
    let text = clip(&flat, limit);
    let parts: Vec<&str> = text.split('`').collect();
    // Spans are kept only when single backticks pair up, so that no parser can see other spans than we do.
    let has_spans = parts.len() % 2 == 1 && !text.contains("``");
    let mut out = String::with_capacity(text.len() + 8);
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            out.push_str(if has_spans { "`" } else { "\\`" });
        }
        if has_spans && index % 2 == 1 {
            out.push_str(&without_comment_marks(part));
        } else {
            escape_into(&mut out, part, index == 0);
        }
    }
    out
}

/// The text as one code span of at most `limit` characters.
pub fn code(text: &str, limit: usize) -> String {
    let text = without_comment_marks(&clip(&one_line(text), limit));
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// [`inline`], for a table cell.
pub fn cell(text: &str, limit: usize) -> String {
    inline(text, limit).replace('|', "\\|")
}

/// Agents strip or search for comments without parsing Markdown, so a code span does not protect these.
fn without_comment_marks(text: &str) -> String {
    text.replace("<!--", "<! --").replace("-->", "-- >")
}

fn escape_into(out: &mut String, text: &str, starts_line: bool) {
    let chars: Vec<char> = without_comment_marks(text).chars().collect();
    let leading_digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    for (at, &c) in chars.iter().enumerate() {
        let (before, after) = (at.checked_sub(1).map(|i| chars[i]), chars.get(at + 1).copied());
        let both_sides = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let acts = match c {
            '\\' => after.is_none_or(|next| next.is_ascii_punctuation()),
            '<' => after.is_none_or(|next| !next.is_whitespace()),
            '*' => !both_sides(char::is_whitespace),
            '_' => !both_sides(char::is_alphanumeric),
            '~' => after == Some('~') || before == Some('~'),
            '(' | '[' if before == Some(']') => true,
            // Claude Code loads the file that `@path` names.
            '@' => before.is_none_or(char::is_whitespace) && after.is_some_and(|next| !next.is_whitespace()),
            '#' | '>' | '-' | '+' | '=' | '|' | '[' => starts_line && at == 0,
            '.' | ')' => starts_line && at > 0 && at == leading_digits && after.is_none_or(|next| next == ' '),
            _ => false,
        };
        if acts {
            out.push('\\');
        }
        out.push(c);
    }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn ordinary_text_is_left_readable() {
        for text in ["use `uv pip` for my_project, 2 * 3 > 5", r"C:\pantry [job] failed (twice) in ~/x", "1.5 GB"] {
            assert_eq!(inline(text, 99), text);
        }
    }

    #[test]
    fn text_never_becomes_structure() {
        let texts = [
            "# a\n## b",
            "1. x",
            "![a](http://b)",
            "<img src=x>",
            "`a` <!-- b",
            "``` x",
            "**a** _b_",
            "\\`<b>`",
            "[a]: b",
        ];
        for written in texts.iter().flat_map(|text| [inline(text, 99), code(text, 99)]) {
            let plain = |event: Event<'_>| {
                matches!(
                    event,
                    Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)
                )
            };
            assert!(Parser::new_ext(&written, Options::ENABLE_STRIKETHROUGH).all(plain), "{written}");
            assert!(!written.contains("<!--") && !written.contains('\n'), "{written}");
        }
    }
}
