//! How a tool's result says that it ended. `isError` alone does not: it is false for most failures in some releases,
//! and true for a `grep` without a match in others.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use shared::cause;

use super::Message;
use crate::readers::agents::conversation::{Conversation, Place};
use crate::readers::agents::json::{self, Text};
use crate::readers::agents::judge::Ending;

/// Results that are marked as errors, although nothing failed.
const NO_FAULT: [&str; 4] =
    ["[openclaw] missing tool result", "Skipped due to queued user message", "Termination requested", "Killed session"];
/// What OpenClaw writes after a command's output.
const TRAILERS: [&str; 3] = ["Command exited with code", "Command not found", "Process exited with code"];
static NOTICE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(": SECURITY NOTICE:"));

/// Each tool has details of its own, so no field can be trusted to have one type.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Details<'a> {
    #[serde(borrow)]
    status: Option<Text<'a>>,
    exit_code: Option<Text<'a>>,
    error: Option<Text<'a>>,
    session_id: Option<Text<'a>>,
    /// With the fields below, the record of a tool that was called through `tool_call`.
    pub parent_tool_call_id: Option<Text<'a>>,
    pub tool_name: Option<Text<'a>>,
    pub result: Option<Text<'a>>,
    pub is_error: Option<Text<'a>>,
}

pub fn translate(message: &Message<'_>, place: Place, conversation: &mut Conversation<'_, '_>) {
    let details = &message.details.0;
    let [id, tool, process, status, error] =
        [message.tool_call_id, message.tool_name, details.session_id, details.status, details.error].map(json::text);
    let text = LazyCell::new(|| match &message.content {
        Some(content) if error.is_empty() => json::joined(content.texts()),
        _ => error.clone(),
    });
    let has_failed = message.is_error == Some(true) || matches!(&*status, "error" | "failed");
    // Early releases, and results without details, have the exit code only in their last line.
    let may_have_trailer = tool == "exec" && (has_failed || status.is_empty());
    let in_trailer = || json::number_after(split_trailer(&text).1, "exited with code ");
    let code = details.exit_code.and_then(Text::parse).or_else(|| may_have_trailer.then(in_trailer)?);
    let ending = match (&*status, code) {
        ("running", _) => Ending::Background(process.to_string()),
        ("approval-pending" | "approval-unavailable" | "denied" | "forbidden" | "blocked", _) => Ending::Blocked,
        (_, Some(code)) if code != 0 => Ending::Exited(code),
        _ if !has_failed => Ending::Exited(0),
        _ => match text.trim_end() {
            text if text.starts_with("exec denied") => Ending::Blocked,
            text if text.ends_with("Command aborted") && conversation.is_attended() => Ending::Stopped,
            text if NO_FAULT.iter().any(|start| text.starts_with(start)) => Ending::Unknown,
            _ => Ending::Failed,
        },
    };
    let output = || match split_trailer(&text) {
        (output, trailer @ "Command not found") if cause::line(output).is_none() => trailer.into(),
        // A failed fetch goes on with a warning to the model, and then the page.
        (output, _) => output[..NOTICE.find(output.as_bytes()).unwrap_or(output.len())].into(),
    };
    if tool == "process" && !process.is_empty() {
        // The look at the process worked; how the process ended belongs to the command that started it.
        let is_news = !conversation.knows(&process) && matches!(ending, Ending::Exited(code) if code != 0);
        if conversation.awaits(&process) || is_news {
            conversation.result(place, &process, "exec", ending, output);
        }
        return conversation.result(place, &id, &tool, Ending::Exited(0), Cow::default);
    }
    conversation.result(place, &id, &tool, ending, output);
}

/// A command's own output, and OpenClaw's last line after it.
fn split_trailer(text: &str) -> (&str, &str) {
    let (output, last) = text.trim_end().rsplit_once('\n').unwrap_or(("", text));
    let is_trailer = TRAILERS.iter().any(|trailer| last.trim_start_matches('(').starts_with(trailer));
    let (output, trailer) = if is_trailer { (output, last) } else { (text, "") };
    (output.trim_start_matches("(no output)").trim_start_matches("(no new output)").trim(), trailer)
}
