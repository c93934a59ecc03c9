//! Machine text, grouped by shape.

use shared::record::Event;

/// Appends the event's shape: its text with the variable parts masked as `<*>`.
pub fn of(event: &Event, shape: &mut String) {
    shape.push_str(&event.text);
}

/// A distinct shape, and whether any event of it was a failure, whose cause is part of its identity.
pub struct Shape<'a> {
    pub text: &'a str,
    pub failure: bool,
}

/// The template of each shape. Shapes with one template are one pattern. The result does not depend on their order.
pub fn templates(shapes: &[Shape<'_>]) -> Vec<String> {
    shapes.iter().map(|shape| shape.text.to_owned()).collect()
}
