//! Claude Code's session and subagent files.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use shared::id;
use shared::record::Origin;

use super::conversation::{Conversation, Place, Request};
use super::json::{self, Block, Content, Text};
use super::judge::Ending;
use super::transcript::Dialect;

const INTERRUPTED: &str = "[Request interrupted by user";
const REFUSALS: [&str; 3] = ["The user doesn't want to ", INTERRUPTED, "User rejected"];
/// Before 2.1.358 only the wording tells a permission block from a tool's fault.
const BLOCKS: [&str; 9] = [
    "was blocked. For security",
    "Permission to use ",
    "Permission for this ",
    "requested permissions to",
    "requires approval",
    "require approval",
    "needs approval",
    "PreToolUse:",
    "<tool_use_error>Blocked:",
];
const NEVER_RAN: [&str; 2] = ["Sibling tool call errored", "Cancelled: parallel tool call"];
/// Text that the program adds to the conversation, which neither starts a turn nor is anyone's words.
const INSERTED: [&str; 6] =
    ["<system-reminder>", "<local-command-", "<bash-", "<ide_", "<user-memory-input>", "Caveat: The"];
const FROM_MACHINES: [&str; 4] =
    ["<task-notification>", "<command-", "<teammate-message", "This session is being continued"];
const BOOKKEEPING: &str = "summary system attachment progress file-history-snapshot queue-operation api-request-blob";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(borrow, default)]
    r#type: Cow<'a, str>,
    uuid: Option<Text<'a>>,
    timestamp: Option<Text<'a>>,
    cwd: Option<Text<'a>>,
    message: Option<Message<'a>>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    is_sidechain: Option<bool>,
    is_api_error_message: Option<bool>,
    origin: Option<Tagged<'a>>,
    tool_denial_by_person: Option<bool>,
    tool_denial_kind: Option<Text<'a>>,
    permission_decision: Option<Tagged<'a>>,
}

#[derive(Deserialize)]
struct Tagged<'a> {
    #[serde(borrow, alias = "decision")]
    kind: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<Text<'a>>,
    model: Option<Text<'a>>,
    content: Content<'a>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

#[derive(Default)]
pub struct Session {
    /// The last reply's id, and the tokens counted for it so far.
    counted: (u64, u64, u64),
}

impl Dialect for Session {
    fn is_worth_parsing(&self, line: &str) -> bool {
        static ROLES: LazyLock<[Finder<'_>; 2]> = LazyLock::new(|| [r#""user""#, r#""assistant""#].map(Finder::new));
        match json::leading_type(line) {
            Some(kind) => matches!(kind, "user" | "assistant"),
            None => ROLES.iter().any(|role| role.find(line.as_bytes()).is_some()),
        }
    }

    fn is_bookkeeping(kind: &str, line: &str) -> bool {
        // Every release adds types, and a session that was closed at once holds nothing else.
        let is_about_session =
            line.contains(r#""sessionId""#) && !line.contains(r#""message""#) && !line.contains(r#""uuid""#);
        BOOKKEEPING.split(' ').any(|known| known == kind) || (is_about_session && !kind.is_empty())
    }

    fn translate(
        &mut self,
        line: &str,
        number: u64,
        conversation: &mut Conversation<'_, '_>,
    ) -> serde_json::Result<()> {
        let entry: Entry<'_> = serde_json::from_str(line)?;
        let Some(message) = entry.message.as_ref().filter(|_| matches!(&*entry.r#type, "user" | "assistant")) else {
            return Ok(());
        };
        // A fork copies history with the same uuids, and may rewrite everything else.
        let key = id::hash(["claude", entry.uuid.map_or(line, Text::raw)]);
        let place = Place { line: number, time: entry.timestamp.and_then(Text::time), key };
        if !conversation.is_new(place) {
            return Ok(());
        }
        conversation.works_in(&json::text(entry.cwd));
        if entry.r#type == "user" {
            user(&entry, &message.content, place, conversation);
        } else if entry.is_api_error_message == Some(true) {
            conversation.provider_error(place, &json::joined(message.content.texts()));
        } else if json::text(message.model) != "<synthetic>" {
            self.assistant(message, place, conversation);
        }
        Ok(())
    }
}

impl Session {
    fn assistant(&mut self, message: &Message<'_>, place: Place, conversation: &mut Conversation<'_, '_>) {
        conversation.says(place, json::joined(message.content.texts()));
        for block in message.content.blocks.iter().filter(|block| block.r#type == "tool_use") {
            conversation.call(place, &block.id, &block.name, block.input.0.subject().as_deref());
        }
        let Some(usage) = &message.usage else { return };
        // Each block of a reply is a line of its own, and repeats the usage of the whole reply so far.
        let reply = message.id.map_or(place.key, |id| id::hash([id.raw()]));
        let (_, had_in, had_out) = if self.counted.0 == reply { self.counted } else { (reply, 0, 0) };
        let inputs = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
        let input = inputs.into_iter().flatten().fold(0, u64::saturating_add).max(had_in);
        let output = usage.output_tokens.unwrap_or(0).max(had_out);
        conversation.tokens(input - had_in, output - had_out);
        self.counted = (reply, input, output);
    }
}

fn user(entry: &Entry<'_>, content: &Content<'_>, place: Place, conversation: &mut Conversation<'_, '_>) {
    let mut results = content.blocks.iter().filter(|block| block.r#type == "tool_result").peekable();
    if results.peek().is_some() {
        return results.for_each(|block| result(entry, block, place, conversation));
    }
    let starts_with_any = |text: &str, starts: &[&str]| starts.iter().any(|start| text.trim_start().starts_with(start));
    let text = json::joined(content.texts().filter(|text| !starts_with_any(text, &INSERTED)));
    if text.is_empty() || entry.is_meta == Some(true) || entry.is_compact_summary == Some(true) {
        return;
    }
    if text.starts_with(INTERRUPTED) {
        // The parent's file has the same interrupt.
        return if entry.is_sidechain != Some(true) {
            conversation.interrupt(place)
        };
    }
    let is_from_machine = entry.origin.as_ref().is_some_and(|origin| json::text(origin.kind) != "human");
    let origin = match entry.is_sidechain {
        _ if is_from_machine || starts_with_any(&text, &FROM_MACHINES) => Origin::Tool,
        Some(true) => Origin::Agent,
        _ => Origin::Human,
    };
    let tag = |name: &str| {
        let inside = text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0;
        Some(inside)
    };
    if origin != Origin::Tool {
        return conversation.request(place, &Request::new(&text, origin));
    }
    let gist = tag("summary").or_else(|| tag("command-name")).unwrap_or(&text);
    conversation.request(place, &Request::new(gist, origin));
    let ending = match (tag("status"), json::number_after(gist, "exit code ")) {
        (Some("failed"), Some(code)) => Ending::Exited(code),
        (Some("failed"), None) => Ending::Failed,
        (Some("completed"), _) => Ending::Exited(0),
        _ => return,
    };
    if let Some(call) = tag("tool-use-id").filter(|call| ending != Ending::Exited(0) || conversation.awaits(call)) {
        conversation.result(place, call, "Bash", ending, || gist.into());
    }
}

fn result(entry: &Entry<'_>, block: &Block<'_>, place: Place, conversation: &mut Conversation<'_, '_>) {
    if block.is_error != Some(true) {
        static RUNNING: LazyLock<[Finder<'_>; 3]> = LazyLock::new(|| {
            ["Command running in background", "moved to the background", "Async agent launched"].map(Finder::new)
        });
        let content = block.content.map_or("", |content| content.raw()).as_bytes();
        let is_running = RUNNING.iter().any(|mark| mark.find(&content[..content.len().min(100)]).is_some());
        let ending = if is_running { Ending::Background(block.id.to_string()) } else { Ending::Exited(0) };
        return conversation.result(place, &block.id, "tool", ending, || json::text(block.content));
    }
    let text = json::text(block.content);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let code = first.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    // `toolDenialKind` says "user-rejected" even when no person was asked.
    let is_denied = entry.tool_denial_kind.is_some()
        || entry.permission_decision.as_ref().is_some_and(|decision| json::text(decision.kind) == "reject");
    let is_refused = entry.tool_denial_by_person == Some(true) || REFUSALS.iter().any(|start| text.starts_with(start));
    let ending = match code {
        _ if is_refused || rest.starts_with(INTERRUPTED) => Ending::Stopped,
        Some(code) => Ending::Exited(code),
        None if is_denied || BLOCKS.iter().any(|mark| first.contains(mark)) => Ending::Blocked,
        None if NEVER_RAN.iter().any(|mark| first.contains(mark)) => Ending::Unknown,
        None => Ending::Failed,
    };
    let output = if code.is_some() { rest } else { &text };
    let output = output.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    conversation.result(place, &block.id, "tool", ending, || output.into());
    if let Some((_, words)) = text.split_once("the user said:").filter(|_| is_refused) {
        conversation.objection(place, words.split("\n\nNote: ").next().unwrap_or(words));
    }
}
