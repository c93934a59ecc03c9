//! Who writes the `user` messages of a session.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    #[default]
    Owner,
    /// A group, a channel or a webhook.
    Anyone,
    /// The agent that started this one.
    Parent,
}

impl Audience {
    /// By a session key, such as `agent:main:telegram:group:-100`.
    pub fn of_key(key: &str) -> Self {
        let of_part = |part| match part {
            "group" | "channel" | "room" | "hook" => Self::Anyone,
            "subagent" => Self::Parent,
            _ => Self::Owner,
        };
        key.split(':').map(of_part).max().unwrap_or_default()
    }

    /// By the index beside a transcript, which lists current sessions only.
    pub fn in_index(transcript: &Path, session: &str) -> Self {
        // A folder can hold thousands of transcripts, and an index of several megabytes.
        static BY_INDEX: Mutex<BTreeMap<PathBuf, HashMap<String, Audience>>> = Mutex::new(BTreeMap::new());
        let mut by_index = BY_INDEX.lock().unwrap_or_else(PoisonError::into_inner);
        let listed = by_index.entry(transcript.with_file_name("sessions.json")).or_insert_with_key(|index| read(index));
        listed.get(session).copied().unwrap_or_default()
    }
}

fn read(index: &Path) -> HashMap<String, Audience> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listed {
        session_id: Option<String>,
        chat_type: Option<String>,
    }
    let file = index.is_file().then(|| File::open(index).ok()).flatten();
    let sessions: Option<BTreeMap<String, Listed>> =
        file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok());
    let audiences = sessions.into_iter().flatten().filter_map(|(key, listed)| {
        let audience = Audience::of_key(&key).max(Audience::of_key(&listed.chat_type.unwrap_or_default()));
        Some((listed.session_id?, audience)).filter(|_| audience != Audience::Owner)
    });
    audiences.collect()
}
