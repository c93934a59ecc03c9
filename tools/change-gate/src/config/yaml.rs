//! Replaces or adds one `key: value` line in YAML text, leaving every other line and so every comment.
//!
//! It knows only nested block mappings. The caller parses the result, which catches whatever else the file holds.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

pub fn set(text: &str, path: &[String], value: &Value) -> Result<String> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut section = 0..lines.len();
    for (step, depth) in path.iter().zip(1..) {
        let content: Vec<usize> = section.clone().filter(|&at| is_content(lines[at])).collect();
        let (Some(&first), Some(&last)) = (content.first(), content.last()) else { break };
        let margin = indent(lines[first]);
        let mut siblings = content.into_iter().filter(|&at| indent(lines[at]).len() <= margin.len());
        let found = siblings.find_map(|at| Some((at, after_key(lines[at], step)?)));
        let (at, line) = match (found, depth == path.len()) {
            (Some((at, _)), false) => {
                section = at + 1..siblings.next().unwrap_or(section.end);
                continue;
            }
            (None, false) => break,
            (Some((at, old)), true) => (at, replaced(lines[at], old, value)?),
            (None, true) => {
                (last, followed(lines[last], &format!("{margin}{}: {value}", name(step)), shared::file::newline(text)))
            }
        };
        return Ok([lines[..at].concat(), line, lines[at + 1..].concat()].concat());
    }
    bail!("the key has no line of its own, and rewriting the file could lose comments")
}

/// The line with a new value, which as JSON is YAML too.
fn replaced(line: &str, old: &str, value: &Value) -> Result<String> {
    ensure!(!old.contains(" #") && !old.contains("\t#"), "rewriting the key's line would lose its comment");
    Ok(format!("{} {value}{}", &line[..line.len() - old.len()], &old[old.trim_end_matches(['\r', '\n']).len()..]))
}

fn followed(line: &str, next: &str, newline: &str) -> String {
    if line.ends_with('\n') { [line, next, newline].concat() } else { [line, newline, next].concat() }
}

/// What follows the colon, if the line is this key's.
fn after_key<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let spelled = |quote: &str| line.trim_start().strip_prefix(quote)?.strip_prefix(key)?.strip_prefix(quote);
    let rest = ["", "\"", "'"].into_iter().find_map(|quote| spelled(quote)?.trim_start_matches(' ').strip_prefix(':'));
    rest.filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
}

fn name(key: &str) -> String {
    let is_plain = key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    if is_plain { key.to_owned() } else { Value::from(key).to_string() }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

fn is_content(line: &str) -> bool {
    !matches!(line.trim(), "" | "---" | "...") && !line.trim_start().starts_with(['#', '%'])
}
