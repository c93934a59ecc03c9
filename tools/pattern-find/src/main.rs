//! `pattern-find`.

mod shape;

fn main() {}
