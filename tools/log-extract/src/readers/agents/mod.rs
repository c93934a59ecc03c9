//! Agents' own stores: conversations, and the history of scheduled runs.
//!
//! Each agent has a [`transcript::Dialect`] that only translates its entries into a [`conversation::Conversation`].
//! What counts as a failure, a correction or a claim is decided once, in [`judge`], and a finished [`turn::Turn`]
//! becomes events. [`places`] knows which files are stores, and which are copies of them.

mod claude;
mod codex;
mod conversation;
mod json;
mod judge;
mod memo;
mod openclaw;
mod parts;
mod places;
mod transcript;
mod turn;

use self::places::Store;
use super::Format;

pub static OPENCLAW_SQLITE: Format = Format {
    name: "openclaw-sqlite",
    // One answer serves all five formats, and this one is asked first.
    in_walk: places::in_walk,
    recognises: |input| places::store(input) == Some(Store::Database),
    read: openclaw::database::read,
};
pub static OPENCLAW_CRON: Format = Format {
    name: "openclaw-cron",
    in_walk: |_| super::Claim::Pass,
    recognises: |input| places::store(input) == Some(Store::Runs),
    read: openclaw::runs::read,
};
pub static OPENCLAW: Format = Format {
    name: "openclaw",
    in_walk: |_| super::Claim::Pass,
    recognises: |input| places::store(input) == Some(Store::OpenClaw),
    read: |input, sink| transcript::read(openclaw::Session::of_file(&input.path), input, sink),
};
pub static CLAUDE: Format = Format {
    name: "claude",
    in_walk: |_| super::Claim::Pass,
    recognises: |input| places::store(input) == Some(Store::Claude),
    read: |input, sink| transcript::read(claude::Session::default(), input, sink),
};
pub static CODEX: Format = Format {
    name: "codex",
    in_walk: |_| super::Claim::Pass,
    recognises: |input| places::store(input) == Some(Store::Codex),
    read: |input, sink| transcript::read(codex::Rollout::default(), input, sink),
};
