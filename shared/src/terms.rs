//! Splits prose into the terms by which notes are compared.

/// The meaningful terms of a text, in lower case and in order, with repeats.
pub fn of(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
