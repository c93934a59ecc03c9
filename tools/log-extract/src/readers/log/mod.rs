//! Logs: text, JSON lines and CSV.
//!
//! Each format only translates into an [`entry::Entry`]: text by its [`header`], and JSON, logfmt and CSV by their
//! [`fields`]. An entry's [`meaning`] comes from its words and level alone, so lines are judged side by side. The
//! [`story`] then takes entries in order, dates them by the [`calendar`], gathers each job's into a [`run`], and
//! writes the events. Whether a run made its failures good is its [`trouble`].

mod calendar;
mod csv;
mod entry;
mod fields;
mod header;
mod identity;
mod json;
mod lexicon;
mod meaning;
mod name;
mod plain;
mod run;
mod stamp;
mod story;
mod subject;
mod tag;
mod text;
mod trace;
mod trouble;

use shared::words::Words;

use super::{Claim, Format, WORDS};

const LISTS: Words = Words::new(&WORDS, "log");

pub static JSON: Format = Format {
    name: "jsonl",
    in_walk: |path| open_if(name::has_extension(path, &["jsonl", "ndjson"])),
    recognises: json::recognises,
    read: |input, sink| text::read(input, sink, text::Expected::Json),
};

pub static CSV: Format = Format {
    name: "csv",
    in_walk: |path| open_if(name::has_extension(path, &["csv", "tsv"])),
    recognises: csv::recognises,
    read: csv::read,
};

pub static TEXT: Format = Format {
    name: "text",
    in_walk: |path| {
        if name::is_of_the_gateway(path) {
            Claim::OpenAtTop("OpenClaw's gateway log, read only when it or its folder is named")
        } else {
            open_if(name::is_of_a_log(path))
        }
    },
    recognises: text::recognises,
    read: |input, sink| text::read(input, sink, text::Expected::Anything),
};

fn open_if(fits: bool) -> Claim {
    if fits { Claim::Open } else { Claim::Pass }
}
