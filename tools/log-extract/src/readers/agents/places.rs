//! Which files are agents' stores, and which only repeat them.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json::Text;
use crate::input::{Input, plain_name};
use crate::readers::Claim;

const COPY: &str = "copy of a transcript";
const WORKING_FILES: &str = "agent's working files";
/// Folders directly under an agent's own that hold caches, debug output and other people's documents.
const WORKING_FOLDERS: [(&str, &str); 2] = [
    (
        ".claude",
        "backups cache debug file-history paste-cache plans plugins session-env shell-snapshots statsig telemetry todos",
    ),
    (".codex", ".tmp cache log plugins shell_snapshots skills tmp vendor_imports"),
];
/// How many lines may come before the one that shows the format.
const LINES_TO_RECOGNISE: usize = 8;

/// A kind of store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    Database,
    Runs,
    OpenClaw,
    Claude,
    Codex,
}

pub fn in_walk(path: &Path) -> Claim {
    let (name, folders) = (plain_name(path), folders(path));
    match reason_to_skip(&name, &folders) {
        Some(reason) => Claim::Skip(reason),
        None if by_place(&name, &folders).is_some() || is_transcript_name(&name) => Claim::Open,
        None => Claim::Pass,
    }
}

/// What an open file is. Its place counts as well as its content, so that a store whose layout has changed is an
/// error, and is not taken for an ordinary log.
pub fn store(input: &Input) -> Option<Store> {
    if input.head.starts_with("SQLite format 3\0") {
        return Some(Store::Database);
    }
    input.head.lines().take(LINES_TO_RECOGNISE).find_map(by_content).or_else(|| {
        let path = std::path::absolute(&input.path).ok()?;
        let (name, folders) = (plain_name(&path), folders(&path));
        let store = by_place(&name, &folders).filter(|_| reason_to_skip(&name, &folders).is_none())?;
        (store == Store::Database || !input.head.trim().is_empty()).then_some(store)
    })
}

/// The folders above a file, nearest first.
fn folders(path: &Path) -> Vec<&str> {
    path.iter().rev().skip(1).map(|name| name.to_str().unwrap_or_default()).collect()
}

fn is_transcript_name(name: &str) -> bool {
    name.contains(".jsonl.reset.") || name.contains(".jsonl.deleted.")
}

fn by_place(name: &str, folders: &[&str]) -> Option<Store> {
    let is_lines = name.ends_with(".jsonl");
    match folders {
        _ if matches!(name, "openclaw.sqlite" | "openclaw-agent.sqlite") => Some(Store::Database),
        ["runs", "cron", ..] if is_lines => Some(Store::Runs),
        ["sessions", _, "agents", ..] if is_lines || is_transcript_name(name) => Some(Store::OpenClaw),
        _ if is_lines && name.starts_with("rollout-20") => Some(Store::Codex),
        [_, "projects", ".claude", ..] if is_lines => Some(Store::Claude),
        // Claude Code's root can be moved, but its project folders are always a path with dashes for slashes.
        [project, "projects", ..] if is_lines && project.starts_with('-') => Some(Store::Claude),
        ["subagents", ..] if is_lines && name.starts_with("agent-") => Some(Store::Claude),
        _ => None,
    }
}

fn reason_to_skip(name: &str, folders: &[&str]) -> Option<&'static str> {
    let is_copy = || [".checkpoint.", ".bak", ".migrated"].iter().any(|mark| name.contains(mark));
    let is_working_folder = |pair: &[&str]| {
        WORKING_FOLDERS.iter().any(|(root, names)| pair[1] == *root && names.split(' ').any(|name| name == pair[0]))
    };
    match folders {
        _ if name.contains(".trajectory.jsonl") || name.ends_with(".trajectory-path.json") => {
            Some("debug trace that repeats a transcript")
        }
        _ if name.starts_with("openclaw") && name.contains(".sqlite-") => Some("read with its database"),
        _ if name.ends_with(".jsonl.record") => Some(COPY),
        ["session-sqlite-import-archive", ..] => Some(COPY),
        ["sessions", _, "agents", ..] | ["runs", "cron", ..] if is_copy() => Some(COPY),
        ["sessions", _, "agents", ..] if name == "sessions.json" => Some("index, read with its transcripts"),
        ["cron", ..] if name.starts_with("jobs.json") => Some("index, read with its runs"),
        ["cold", "sessions", ..] => Some("cold archive, idle for 30 days"),
        _ if folders.windows(2).any(|pair| pair == ["codex-home", "agent"]) => Some(COPY),
        [".claude" | ".codex", ..] if name.ends_with(".jsonl") => Some("prompt history that repeats transcripts"),
        ["tool-results", _, _, "projects", ..] => Some(COPY),
        _ if folders.contains(&"subagents") && (name.ends_with(".meta.json") || name == "journal.jsonl") => {
            Some(WORKING_FILES)
        }
        _ => folders.windows(2).any(is_working_folder).then_some(WORKING_FILES),
    }
}

fn by_content(line: &str) -> Option<Store> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Keys<'a> {
        #[serde(borrow)]
        r#type: Option<Text<'a>>,
        action: Option<Text<'a>>,
        job_id: Option<IgnoredAny>,
        session_id: Option<IgnoredAny>,
        uuid: Option<IgnoredAny>,
        cwd: Option<IgnoredAny>,
        version: Option<IgnoredAny>,
        message: Option<IgnoredAny>,
        payload: Option<IgnoredAny>,
    }
    // A first line may be longer than the head, and then only its start can tell.
    if line.starts_with(r#"{"parentUuid":"#) {
        return Some(Store::Claude);
    }
    let keys: Keys<'_> = serde_json::from_str(line).ok()?;
    if keys.job_id.is_some() && keys.action.is_some_and(|action| action.get() == "finished") {
        return Some(Store::Runs);
    }
    match &*keys.r#type?.get() {
        "session" if keys.cwd.is_some() || keys.version.is_some() => Some(Store::OpenClaw),
        "message" if keys.message.is_some() && line.contains(r#""role""#) => Some(Store::OpenClaw),
        "session_meta" | "response_item" | "event_msg" if keys.payload.is_some() => Some(Store::Codex),
        "user" | "assistant" if keys.message.is_some() && keys.uuid.or(keys.session_id).is_some() => {
            Some(Store::Claude)
        }
        "queue-operation" | "file-history-snapshot" | "api-request-route" | "permission-mode" => Some(Store::Claude),
        _ => None,
    }
}
