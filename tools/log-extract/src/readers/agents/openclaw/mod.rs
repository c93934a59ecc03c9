//! OpenClaw's transcript entries, which are the same in files and in [`database`] rows, and its scheduler's [`runs`].

mod audience;
pub mod database;
mod prompt;
mod result;
pub mod runs;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use shared::id;
use shared::record::Origin;

use self::audience::Audience;
use self::prompt::{Prompt, Sender};
use self::result::Details;
use super::conversation::{Conversation, Place, Request};
use super::json::{self, Arguments, Block, Content, Object, Text};
use super::transcript::Dialect;

const BOOKKEEPING: &str = "session session_info model_change thinking_level_change custom custom_message compaction branch_summary reset label";

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow, default)]
    r#type: Cow<'a, str>,
    id: Option<Text<'a>>,
    timestamp: Option<Text<'a>>,
    cwd: Option<Text<'a>>,
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow, default)]
    role: Cow<'a, str>,
    content: Option<Content<'a>>,
    timestamp: Option<Text<'a>>,
    provenance: Option<Provenance<'a>>,
    #[serde(rename = "__openclaw")]
    extra: Option<Extra>,
    provider: Option<Text<'a>>,
    usage: Option<Usage>,
    stop_reason: Option<Text<'a>>,
    error_message: Option<Text<'a>>,
    tool_call_id: Option<Text<'a>>,
    tool_name: Option<Text<'a>>,
    #[serde(borrow, default)]
    details: Object<Details<'a>>,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Provenance<'a> {
    #[serde(borrow)]
    kind: Option<Text<'a>>,
    source_tool: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extra {
    sender_is_owner: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    input: Option<u64>,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    output: Option<u64>,
}

#[derive(Default)]
pub struct Session {
    id: String,
    /// Where to look up its audience, when no session key has said.
    file: Option<PathBuf>,
    audience: Audience,
    is_at_start: bool,
    /// The last id given to a turn for its scheduler's run.
    run: Option<u64>,
    /// Whether the open turn is Thrice's own job, which is never evidence.
    is_own_job: bool,
}

impl Session {
    pub fn of_file(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let id = name.split('.').next().unwrap_or_default().to_owned();
        Self { id, file: Some(path.to_owned()), is_at_start: true, ..Self::default() }
    }

    fn with_key(id: &str, key: &str) -> Self {
        Self { id: id.to_owned(), audience: Audience::of_key(key), ..Self::default() }
    }
}

impl Dialect for Session {
    fn is_worth_parsing(&self, line: &str) -> bool {
        json::leading_type(line).is_none_or(|kind| matches!(kind, "message" | "session"))
    }

    fn is_bookkeeping(kind: &str, line: &str) -> bool {
        BOOKKEEPING.split(' ').any(|known| known == kind) || line.contains(r#""role":"custom""#)
    }

    fn translate(
        &mut self,
        line: &str,
        number: u64,
        conversation: &mut Conversation<'_, '_>,
    ) -> serde_json::Result<()> {
        let entry: Entry<'_> = serde_json::from_str(line)?;
        if entry.r#type == "session" {
            self.id = entry.id.map_or_else(|| self.id.clone(), |id| id.get().into_owned());
            self.is_at_start = true;
            // The agent's own workspace is no project: what it learns there holds everywhere.
            let folder = json::text(entry.cwd);
            if !folder.rsplit('/').next().is_some_and(|name| name.starts_with("workspace") || name == "clawd") {
                conversation.works_in(&folder);
            }
        }
        let Some(mut message) = entry.message.filter(|_| entry.r#type == "message") else { return Ok(()) };
        let content = message.content.take().unwrap_or_default();
        // Shortening an old entry appends all later ones again, under new ids but with the same message times.
        let written = message.timestamp.or(entry.timestamp).or(entry.id).map_or("", Text::raw);
        let call = message.tool_call_id.map(Text::get).or_else(|| content.blocks.last().map(|block| block.id.clone()));
        let words = if message.role == "toolResult" { Cow::default() } else { json::joined(content.texts()) };
        let key = id::hash([&self.id, &*message.role, written, &call.unwrap_or_default(), &words]);
        let time = entry.timestamp.and_then(Text::time).or_else(|| message.timestamp?.time());
        let place = Place { line: number, time, key };
        match &*message.role {
            "user" if conversation.is_new(place) => self.user(&message, &words, place, conversation),
            _ if self.is_own_job => {}
            "assistant" if conversation.is_new(place) => {
                assistant(&message, words, &content.blocks, place, conversation)
            }
            "toolResult" if conversation.is_new(place) => {
                result::translate(&Message { content: Some(content), ..message }, place, conversation);
            }
            "custom" => {
                let Details { parent_tool_call_id: call, tool_name, result: inner, is_error, .. } = message.details.0;
                if call.is_some_and(|call| conversation.awaits(&call.get()))
                    && let Some(inner) = inner.and_then(Text::parse)
                {
                    let inner =
                        Message { tool_call_id: call, tool_name, is_error: is_error.and_then(Text::parse), ..inner };
                    result::translate(&inner, place, conversation);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Session {
    fn user(&mut self, message: &Message<'_>, text: &str, place: Place, conversation: &mut Conversation<'_, '_>) {
        let Prompt { words, sender, is_in_group } = Prompt::unwrap(text);
        let provenance = message.provenance.as_ref();
        let sender = match provenance.map(|from| (json::text(from.kind), json::text(from.source_tool))) {
            Some((kind, tool)) if sender == Sender::Person && !matches!(&*kind, "" | "external_user") => match &*tool {
                "heartbeat" => Sender::Heartbeat,
                _ if kind == "inter_session" => Sender::Agent,
                _ => Sender::Runtime,
            },
            _ => sender,
        };
        self.is_own_job = matches!(sender, Sender::Job(name) if runs::is_own_job(name, &words));
        if self.is_own_job {
            return conversation.end_turn();
        }
        if is_in_group {
            self.audience = self.audience.max(Audience::Anyone);
        }
        let is_owner = message.extra.as_ref().is_some_and(|extra| extra.sender_is_owner == Some(true));
        let (origin, job) = match sender {
            Sender::Person => match self.audience() {
                Audience::Parent => (Origin::Agent, None),
                // `senderIsOwner` is false even for the only allowed user of a direct chat, so only groups go by it.
                Audience::Anyone if !is_owner => (Origin::Guest, None),
                _ => (Origin::Human, None),
            },
            Sender::Outsider => (Origin::Guest, None),
            Sender::Agent => (Origin::Agent, None),
            Sender::Job(name) => (Origin::Tool, Some(name)),
            Sender::Heartbeat => (Origin::Tool, Some("heartbeat")),
            Sender::Runtime => (Origin::Tool, None),
        };
        let may_be_run = std::mem::take(&mut self.is_at_start) || matches!(sender, Sender::Job(_));
        let run =
            may_be_run.then(|| runs::link(&self.id, place.time)).filter(|run| self.run.replace(*run) != Some(*run));
        conversation.request(place, &Request { text: &words, origin, job, run });
    }

    fn audience(&mut self) -> Audience {
        if let Some(file) = self.file.take() {
            self.audience = self.audience.max(Audience::in_index(&file, &self.id));
        }
        self.audience
    }
}

fn assistant(
    message: &Message<'_>,
    words: Cow<'_, str>,
    blocks: &[Block<'_>],
    place: Place,
    conversation: &mut Conversation<'_, '_>,
) {
    // The gateway's notices, and its copies of delivered replies.
    if json::text(message.provider) == "openclaw" {
        return;
    }
    match &*json::text(message.stop_reason) {
        // Where nobody is watching, an abort is a timeout.
        "aborted" if conversation.is_attended() => conversation.interrupt(place),
        "error" | "aborted" => conversation.provider_error(place, &json::text(message.error_message)),
        _ => {
            conversation.says(place, words);
            for block in blocks.iter().filter(|block| block.r#type == "toolCall") {
                let given = &block.input.0;
                let (tool, subject) = match given.id.filter(|_| block.name == "tool_call") {
                    Some(tool) => (tool.get(), given.args.and_then(|args| args.parse::<Arguments<'_>>()?.subject())),
                    None => (block.name.clone(), given.subject()),
                };
                conversation.call(place, &block.id, &tool, subject.as_deref());
            }
        }
    }
    if let Some(usage) = &message.usage {
        let input =
            [usage.input, usage.cache_read, usage.cache_write].into_iter().flatten().fold(0, u64::saturating_add);
        conversation.tokens(input, usage.output.unwrap_or(0));
    }
}
