//! YAML in and out. The only module that names `serde_yaml`, whose upstream is archived.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// How deep `[` and `{` may nest. The parser takes quadratic time to reach its own limit.
const MAX_DEPTH: usize = 128;

/// Parses one document. The error gives the line, the column and the cause.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_yaml::from_str(shallow(text)?)?)
}

/// [`parse`] for a map that people edit, where a repeated key would otherwise silently replace the first.
pub fn parse_unique<T: DeserializeOwned>(text: &str) -> Result<T> {
    parse::<serde_yaml::Value>(text)?;
    parse(text)
}

fn shallow(text: &str) -> Result<&str> {
    let mut depth = 0_usize;
    for (line, number) in text.lines().zip(1..) {
        let (mut rest, mut last_mark, mut after_space) = (line.as_bytes(), b':', true);
        while let [byte, after @ ..] = rest {
            rest = after;
            match byte {
                // Brackets in a quoted key or value are text. A quote within a plain one, as in "it's", opens nothing.
                b'"' | b'\'' if b":-?,[{'".contains(&last_mark) => rest = after_quoted(rest, *byte).unwrap_or(rest),
                b'#' if after_space => break,
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            after_space = byte.is_ascii_whitespace();
            if !after_space {
                last_mark = *byte;
            }
            ensure!(depth <= MAX_DEPTH, "brackets nest more than {MAX_DEPTH} deep at line {number}");
        }
    }
    Ok(text.trim_start_matches('\u{feff}'))
}

/// What follows the closing quote, if that is on this line.
fn after_quoted(mut rest: &[u8], quote: u8) -> Option<&[u8]> {
    loop {
        match rest.split_first()? {
            (b'\\', after) if quote == b'"' => rest = after.get(1..)?,
            (byte, after) if *byte == quote => return Some(after),
            (_, after) => rest = after,
        }
    }
}

/// Writes one document.
pub fn write(value: &impl Serialize) -> Result<String> {
    Ok(serde_yaml::to_string(value)?)
}

/// Writes a struct of structs with each string in double quotes, on one line. Shell scripts can then `grep` it, and no
/// YAML 1.1 parser takes `no` for a boolean or `07:30` for a number.
pub(crate) fn write_quoted(value: &impl Serialize) -> Result<String> {
    let mut text = String::new();
    write_fields(&mut text, &serde_json::to_value(value)?, "");
    Ok(text)
}

fn write_fields(text: &mut String, mapping: &Value, indent: &str) {
    for (key, value) in mapping.as_object().into_iter().flatten() {
        if value.as_object().is_some_and(|fields| !fields.is_empty()) {
            *text += &format!("{}{indent}{key}:\n", if indent.is_empty() { "\n" } else { "" });
            write_fields(text, value, &format!("{indent}  "));
        } else {
            *text += &format!("{indent}{key}: ");
            // JSON is YAML, but for the characters that YAML forbids or reads as line breaks.
            for c in value.to_string().chars() {
                match c {
                    '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                        *text += &format!("\\u{:04x}", u32::from(c));
                    }
                    c => text.push(c),
                }
            }
            text.push('\n');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_survives_quoting() {
        let text: String = ('\0'..='\u{ffff}').chain(['🙂']).chain(['['; 200]).collect();
        let value = serde_json::json!({"section": {"text": text}});
        assert!(parse::<Value>(&write_quoted(&value).unwrap()).unwrap() == value);
    }

    #[test]
    fn deep_nesting_is_refused_before_parsing() {
        for key in ["a", r#""a""#, r#""a\"""#, "'it''s'", "it's", "c#"] {
            let error = parse::<Value>(&format!("{key}: {}", "[".repeat(1 << 20))).unwrap_err();
            assert!(error.to_string().contains("128 deep at line 1"), "{key}");
        }
    }
}
