//! What is put to a model, how much room it takes, and how the answer is found in a reply.

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};
use shared::{redact, text};

/// How many opening braces of a reply are tried as the start of its JSON.
const STARTS_TRIED: usize = 200;

/// One question. Every call starts afresh with it.
pub struct Question {
    /// The fixed prompt. It describes the reply in words, since a schema is not shown to the model.
    pub prompt: &'static str,
    /// Lines made with [`quoted`].
    pub packet: String,
    /// The JSON Schema of the reply.
    pub schema: Value,
}

/// Users' text for a packet: redacted, bounded, and a JSON string on one line, so that it cannot pose as another item.
pub fn quoted(text: &str, limit: usize) -> String {
    Value::from(text::clip(&text::one_line(&redact::secrets(text)), limit)).to_string()
}

/// Refuses text that a weak model has copied from the prompt's description of the reply.
pub fn original(text: &str, prompt: &str) -> Result<(), String> {
    let is_copy = text.len() > 20 && prompt.to_lowercase().contains(text.to_lowercase().trim_end_matches('.'));
    if is_copy { Err("it copies the instructions; write about the data".to_owned()) } else { Ok(()) }
}

/// A generous guess at the tokens in a text. Too low a guess would have the server refuse the prompt.
pub fn tokens(text: &str) -> usize {
    let sixths = |c: char| match c.len_utf8() {
        1 if c.is_ascii_digit() => 6,
        1 => 2,
        2 => 4,
        _ => 8,
    };
    text.chars().map(sixths).sum::<usize>().div_ceil(6)
}

/// As many of the first lines as fit in `room` tokens.
pub fn fitting(lines: impl IntoIterator<Item = String>, mut room: usize) -> Vec<String> {
    let fits = |line: &String| room.checked_sub(tokens(line) + 1).map(|left| room = left).is_some();
    lines.into_iter().take_while(fits).collect()
}

/// The last JSON object of the right form in a reply, whatever fences, chatter or thinking surround it, checked.
///
/// The last, because a model that quotes the prompt's example or corrects itself gives its answer afterwards. The error
/// is a sentence for the model.
pub fn answer_in<R: DeserializeOwned, T>(reply: &str, check: impl Fn(R) -> Result<T, String>) -> Result<T, String> {
    let mut rest = reply.rsplit("</think>").next().unwrap_or(reply);
    let mut last = None;
    for _ in 0..STARTS_TRIED {
        let Some(start) = rest.find('{') else { break };
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(Ok(object)) = values.next() else {
            rest = &rest[start + 1..];
            continue;
        };
        rest = &rest[start + values.byte_offset()..];
        let parsed = R::deserialize(object).map_err(|error| format!("the JSON has the wrong form: {error}"));
        // An object of another form, as in a closing remark, does not displace the answer.
        if parsed.is_ok() || !matches!(last, Some(Ok(_))) {
            last = Some(parsed);
        }
    }
    last.unwrap_or_else(|| Err("it held no complete JSON object".to_owned())).and_then(check)
}
