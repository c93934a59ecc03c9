//! Where the installed agents keep their history.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

/// An agent, and where to look for it.
struct Agent {
    /// The environment variable that moves its folder.
    variable: &'static str,
    /// Its folders under the home folder. One that ends in `-` stands for all that start so.
    standard: &'static [&'static str],
    /// What to read in each; empty for all of it.
    history: &'static [&'static str],
}

const AGENTS: [Agent; 3] = [
    Agent { variable: "OPENCLAW_STATE_DIR", standard: &[".openclaw", ".openclaw-", ".clawdbot"], history: &[""] },
    Agent { variable: "CLAUDE_CONFIG_DIR", standard: &[".claude", ".config/claude"], history: &["projects"] },
    Agent { variable: "CODEX_HOME", standard: &[".codex"], history: &["sessions", "archived_sessions"] },
];

/// The standard folders that exist. Finding none is an error, and so is a variable that leads nowhere.
pub fn folders() -> Result<Vec<PathBuf>> {
    let home = std::env::home_dir().unwrap_or_default();
    let mut found = Vec::new();
    for agent in AGENTS {
        let roots = match std::env::var_os(agent.variable).filter(|value| !value.is_empty()).map(PathBuf::from) {
            // A crontab does not expand `~` in its variables.
            Some(root) => vec![root.strip_prefix("~").map_or_else(|_| root.clone(), |rest| home.join(rest))],
            None => agent.standard.iter().flat_map(|name| matching(&home, name)).collect(),
        };
        for root in roots {
            let parts = agent.history.iter().map(|part| root.join(part).components().collect::<PathBuf>());
            // The walk reports a folder that is missing or closed to us, and still reads the others.
            let is_readable = root.read_dir().is_ok();
            found.extend(if is_readable { parts.filter(|part| part.exists()).collect() } else { vec![root] });
        }
    }
    ensure!(
        !found.is_empty(),
        "--agents: no history of OpenClaw, Claude Code or Codex in {}; name its folder, or set {}",
        home.display(),
        AGENTS.map(|agent| agent.variable).join(", ")
    );
    Ok(found)
}

fn matching(home: &Path, name: &str) -> Vec<PathBuf> {
    if !name.ends_with('-') {
        return Some(home.join(name)).into_iter().filter(|folder| folder.is_dir()).collect();
    }
    let entries = home.read_dir().into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(name));
    named.map(|entry| entry.path()).filter(|folder| folder.join("agents").is_dir()).collect()
}
