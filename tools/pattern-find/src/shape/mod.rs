//! Machine text, grouped by shape.
//!
//! [`of`] looks at one event alone: it splits the text into [`token`]s and [`mask`]s those that vary by their form,
//! such as numbers, paths and hosts. [`templates`] looks at all shapes together, and [`merge`]s those that show a word
//! to vary, such as a user's name.

mod command;
mod mask;
mod merge;
mod token;
mod vocabulary;

use shared::cause;
use shared::record::{Event, Kind};

use self::vocabulary::List;

/// What stands for a part that varies.
const WILDCARD: &str = "<*>";
/// Further into a text than this there is only payload.
const READ_BYTES: usize = 2000;

/// Appends the event's shape: its text with the variable parts masked as `<*>`.
pub fn of(event: &Event, shape: &mut String) {
    let (start, failure) = (shape.len(), event.kind == Kind::Failure);
    let plain = cause::without_colour(&event.text);
    let text = (failure && plain.contains('\n')).then(|| cause::line(&plain)).flatten().unwrap_or(&plain);
    let end = (0..=text.len().min(READ_BYTES)).rfind(|end| text.is_char_boundary(*end)).unwrap_or(0);
    mask::append(without_header(&text[..end]), failure, shape);
    if failure && says_nothing(&shape[start..]) {
        let has_code = shape[start..].contains(|c: char| c.is_ascii_digit());
        let code = event.exit_code.filter(|_| !has_code).map(|code| format!("exit {code}"));
        let subject = event.command.as_deref().and_then(command::name).or(event.job.clone()).or(event.tool.clone());
        for detail in [code, subject].into_iter().flatten() {
            shape.extend([" (", &detail, ")"]);
        }
    }
}

/// A distinct shape, and whether any event of it was a failure, whose cause is part of its identity.
pub struct Shape<'a> {
    pub text: &'a str,
    pub failure: bool,
}

/// The template of each shape. Shapes with one template are one pattern. The result does not depend on their order.
pub fn templates(shapes: &[Shape<'_>]) -> Vec<String> {
    merge::templates(shapes)
}

/// `log-extract` takes a log's header off, but a tool's output or a record made by hand may still start with a time
/// and a level, and is the same failure with or without them.
fn without_header(text: &str) -> &str {
    let text = text.trim_ascii();
    let (mut rest, mut message) = (text, text);
    while let Some((field, after)) = rest.split_once(' ') {
        let bare = field.trim_matches(['[', ']', ':', ',']);
        let is_numeric = bare.starts_with(|c: char| c.is_ascii_digit());
        let is_time = is_numeric && bare.len() >= 8 && bare.bytes().all(|byte| b"0123456789-/:.,+TZ".contains(&byte));
        let is_marked = field.ends_with([':', ']']) || bare.bytes().all(|byte| byte.is_ascii_uppercase());
        rest = after.trim_ascii_start();
        if is_marked && List::Level.has(bare) {
            // The number in `ERROR 1045` is a cause only as long as the word stays.
            return if rest.starts_with(|c: char| c.is_ascii_digit()) && message == text { text } else { rest };
        } else if is_time && bare.matches(':').count() >= 2 {
            message = rest;
        } else if !is_time {
            break;
        }
    }
    message
}

/// `Exit code 1`, `Command failed`.
fn says_nothing(shape: &str) -> bool {
    token::words(shape).all(|word| !word.contains(char::is_alphabetic) || List::Bare.has(word))
}
