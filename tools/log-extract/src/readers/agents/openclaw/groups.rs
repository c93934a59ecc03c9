//! Which sessions people other than the owner can write to.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;
use serde::Deserialize;

/// Whether a session key, such as `agent:main:telegram:group:-100`, is that of a group, a channel or a webhook.
pub fn is_open_to_others(key: &str) -> bool {
    key.split(':').any(|part| matches!(part, "group" | "channel" | "room" | "hook"))
}

/// Whether the index beside a transcript lists its session as one of those.
pub fn is_listed(transcript: &Path, session: &str) -> bool {
    // A folder can hold thousands of transcripts, and an index of several megabytes.
    static BY_INDEX: Mutex<BTreeMap<PathBuf, HashSet<String>>> = Mutex::new(BTreeMap::new());
    let mut by_index = BY_INDEX.lock().unwrap_or_else(PoisonError::into_inner);
    let listed = by_index.entry(transcript.with_file_name("sessions.json")).or_insert_with_key(|index| read(index));
    listed.contains(session)
}

fn read(index: &Path) -> HashSet<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listed {
        session_id: Option<String>,
        chat_type: Option<String>,
    }
    let file = index.is_file().then(|| File::open(index).ok()).flatten();
    let sessions: Option<BTreeMap<String, Listed>> =
        file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok());
    let open = sessions
        .into_iter()
        .flatten()
        .filter(|(key, listed)| is_open_to_others(key) || listed.chat_type.as_deref().is_some_and(is_open_to_others));
    open.filter_map(|(_, listed)| listed.session_id).collect()
}
