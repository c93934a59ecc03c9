//! Replaces or adds one value in JSON text, leaving every other byte.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde_json::Value;
use serde_json::value::RawValue;

pub fn set(text: &str, path: &[String], value: &Value) -> Result<String> {
    let mut span = serde_json::from_str::<&RawValue>(text)?.get();
    let start_of = |span: &str| span.as_ptr().addr() - text.as_ptr().addr();
    let mut replacement = value.to_string();
    for step in path {
        let child = if span.starts_with('[') {
            Some(*serde_json::from_str::<Vec<&RawValue>>(span)?.get(step.parse::<usize>()?).context("no such item")?)
        } else {
            serde_json::from_str::<HashMap<String, &RawValue>>(span)?.remove(step)
        };
        match child {
            Some(child) => span = child.get(),
            None => replacement = with_field(span, step, value),
        }
    }
    Ok([&text[..start_of(span)], &replacement, &text[start_of(span) + span.len()..]].concat())
}

/// An object with one more field, laid out like its first.
fn with_field(object: &str, name: &str, value: &Value) -> String {
    let inside = &object[1..object.len() - 1];
    let (fields, indent) = (inside.trim_end(), &inside[..inside.len() - inside.trim_start().len()]);
    let comma = if fields.is_empty() { "" } else { "," };
    format!("{{{fields}{comma}{indent}{}: {value}{}}}", Value::from(name), &inside[fields.len()..])
}
