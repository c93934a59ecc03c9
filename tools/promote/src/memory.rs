//! The memory file: how much of it the agent loads, and which sessions load it at all.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shared::file;

use crate::Args;

/// How much of a file an agent loads.
#[derive(Clone, Copy)]
enum Limit {
    /// In UTF-16 units, as JavaScript counts characters.
    Characters(usize),
    Bytes(usize),
    Lines(usize),
}

const OPENCLAW: Limit = Limit::Characters(20_000);
const OPENCLAW_USER: Limit = Limit::Characters(4000);
const CODEX: Limit = Limit::Bytes(32_768);
const CLAUDE: Limit = Limit::Characters(40_000);
const CLAUDE_AUTO_MEMORY: Limit = Limit::Lines(200);
/// The only workspace files that OpenClaw gives to an isolated cron job.
const LOADED_BY_CRON: [&str; 4] = ["AGENTS.md", "SOUL.md", "USER.md", "IDENTITY.md"];

pub struct Memory {
    pub path: PathBuf,
    /// Its real path, by which the ledger knows it.
    pub key: String,
    pub budget: usize,
    limits: Vec<Limit>,
}

impl Memory {
    pub fn new(path: &Path, args: &Args) -> Result<Self> {
        let key = key(path)?;
        // An agent's folder is often a link into someone's dotfiles.
        let named = std::path::absolute(path)?;
        let is_under = |folder: &str| named.iter().chain(Path::new(&key)).any(|part| part == folder);
        let limits = match (args.limit, name(path), is_under(".claude")) {
            (Some(characters), ..) => vec![Limit::Characters(characters)],
            (_, "MEMORY.md", true) => vec![CLAUDE_AUTO_MEMORY],
            (_, "CLAUDE.md" | "CLAUDE.local.md", _) | (_, _, true) => vec![CLAUDE],
            (_, "USER.md", _) => vec![OPENCLAW_USER],
            _ if is_under(".codex") => vec![CODEX],
            // A project's AGENTS.md may be read by either.
            _ => vec![OPENCLAW, CODEX],
        };
        Ok(Self { path: path.to_owned(), key, budget: args.budget, limits })
    }

    /// The load limit that this text would pass, in words.
    pub fn limit_passed_by(&self, text: &str) -> Option<String> {
        self.limits.iter().find_map(|limit| {
            let (size, most, unit) = match *limit {
                Limit::Characters(most) => (text.encode_utf16().count(), most, "characters"),
                Limit::Bytes(most) => (text.len(), most, "bytes"),
                Limit::Lines(most) => (text.lines().count(), most, "lines"),
            };
            (size > most).then(|| format!("the agent's load limit of {most} {unit}"))
        })
    }

    /// What to tell someone whose lesson about a cron job went into this file, if such jobs never load it.
    pub fn missed_by_cron(&self) -> Option<String> {
        let name = name(&self.path);
        (!LOADED_BY_CRON.contains(&name))
            .then(|| format!("OpenClaw's cron jobs never load {name}; use --memory with the workspace's AGENTS.md"))
    }
}

/// The name by which the ledger knows a file.
pub fn key(path: &Path) -> Result<String> {
    Ok(file::resolve(path).with_context(|| path.display().to_string())?.display().to_string())
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
