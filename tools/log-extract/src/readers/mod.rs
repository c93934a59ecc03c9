//! The formats. Each is a [`Format`] in a file of its own, listed in [`FORMATS`].

mod agents;
mod log;
mod markdown;
mod review;

use std::path::Path;

use anyhow::Result;
use include_dir::{Dir, include_dir};

use crate::input::Input;
use crate::sink::Sink;

/// The word lists, for [`shared::words::Words`].
static WORDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");

/// In the order in which they are asked: the most particular first.
pub static FORMATS: [&Format; 10] = [
    &agents::OPENCLAW_SQLITE,
    &agents::OPENCLAW_CRON,
    &agents::OPENCLAW,
    &agents::CLAUDE,
    &agents::CODEX,
    &review::REVIEW,
    &markdown::MARKDOWN,
    &log::JSON,
    &log::CSV,
    &log::TEXT,
];

/// A format: how to find it, recognise it and read it.
pub struct Format {
    /// Its name for `--format`, `--list` and the summary.
    pub name: &'static str,
    /// Whether a folder walk should open this file, judged by its absolute path alone.
    pub in_walk: fn(&Path) -> Claim,
    /// Whether an open file is in this format.
    pub recognises: fn(&Input) -> bool,
    /// Turns the file into events. An error names the file by itself, and the events before it stand.
    pub read: fn(Input, &mut Sink<'_>) -> Result<()>,
}

/// What a format says about a path in a folder walk. The first that has something to say decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Open it. Whichever format recognises the content reads it.
    Open,
    /// Open it only in a folder that was named itself; deeper down leave it, for this reason.
    OpenAtTop(&'static str),
    /// Leave it, for this reason.
    Skip(&'static str),
    /// Not this format's concern.
    Pass,
}
