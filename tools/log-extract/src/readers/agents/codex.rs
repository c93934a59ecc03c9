//! Codex CLI's rollout files: the older style, the one with `item_completed`, and code mode.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use shared::id;
use shared::record::Origin;

use super::conversation::{Conversation, Place, Request};
use super::json::{self, Arguments, Text};
use super::judge::Ending;
use super::transcript::Dialect;

const SHELL: &str = "exec_command";
const PATCH: &str = "apply_patch";
/// Large entries that hold no evidence. `compacted` repeats earlier prompts.
const IGNORED: [&str; 5] = ["turn_context", "world_state", "compacted", "reasoning", "agent_reasoning"];
const BOOKKEEPING: &str = "session_meta message additional_tools task_started task_complete token_count \
                           thread_settings_applied thread_name_updated";
const UUID_LENGTH: usize = 36;
const MAX_OPEN_WRAPPERS: usize = 64;

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow, default)]
    r#type: Cow<'a, str>,
    timestamp: Option<Text<'a>>,
    payload: Option<Payload<'a>>,
}

/// The fields of every payload and item that matters.
#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(borrow, default)]
    r#type: Cow<'a, str>,
    id: Option<Text<'a>>,
    cwd: Option<Text<'a>>,
    source: Option<Text<'a>>,
    turn_id: Option<Text<'a>>,
    role: Option<Text<'a>>,
    message: Option<Text<'a>>,
    content: Option<Text<'a>>,
    name: Option<Text<'a>>,
    call_id: Option<Text<'a>>,
    arguments: Option<Text<'a>>,
    input: Option<Text<'a>>,
    output: Option<Text<'a>>,
    command: Option<Text<'a>>,
    aggregated_output: Option<Text<'a>>,
    exit_code: Option<i32>,
    status: Option<Text<'a>>,
    reason: Option<Text<'a>>,
    error: Option<Text<'a>>,
    item: Option<Box<Payload<'a>>>,
    usage: Option<Usage>,
    info: Option<Totals>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
struct Usage {
    input_tokens: u64,
    output_tokens: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Totals {
    total_token_usage: Usage,
    last_token_usage: Usage,
}

/// A call whose output is about something else: a script in code mode, or a look at a running process.
enum Wrapper {
    Script { source: String, ran_command: bool, command_failed: bool },
    Poll { process: String },
}

#[derive(Default)]
pub struct Rollout {
    thread: String,
    /// Older forks copy the parent's lines under new timestamps, but with the same turn ids.
    turn_id: Option<String>,
    is_subagent: bool,
    is_aborted: bool,
    /// Between turns the model speaks only to compact the history.
    is_between_turns: bool,
    /// The last request, which some releases record in both styles.
    unanswered: Option<u64>,
    wrappers: Vec<(String, Wrapper)>,
    has_usage_records: bool,
    total: Usage,
}

impl Dialect for Rollout {
    fn is_worth_parsing(&self, line: &str) -> bool {
        static TYPE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(r#""type":""#));
        let start = line.get(..120).unwrap_or(line);
        let mut kinds =
            TYPE.find_iter(start.as_bytes()).filter_map(|at| start[at + TYPE.needle().len()..].split('"').next());
        !kinds.any(|kind| IGNORED.contains(&kind) || (kind == "token_count" && self.has_usage_records))
    }

    fn is_bookkeeping(kind: &str, _: &str) -> bool {
        IGNORED.contains(&kind) || BOOKKEEPING.split(' ').any(|known| known == kind)
    }

    fn translate(
        &mut self,
        line: &str,
        number: u64,
        conversation: &mut Conversation<'_, '_>,
    ) -> serde_json::Result<()> {
        let entry: Entry<'_> = serde_json::from_str(line)?;
        let Some(outer) = &entry.payload else { return Ok(()) };
        let payload = outer.item.as_deref().filter(|_| outer.r#type == "item_completed").unwrap_or(outer);
        let key = id::hash([self.thread.as_str(), entry.timestamp.map_or("", Text::raw)]);
        let place = Place { line: number, time: entry.timestamp.and_then(Text::time), key };
        match if payload.r#type.is_empty() { &*entry.r#type } else { &*payload.r#type } {
            "session_meta" if self.thread.is_empty() => {
                self.thread = json::text(payload.id).into_owned();
                self.is_subagent = payload.source.is_some_and(|source| source.raw().contains("subagent"));
                conversation.works_in(&json::text(payload.cwd));
            }
            "task_started" => {
                self.turn_id = Some(json::text(payload.turn_id).into_owned()).filter(|id| id.len() >= UUID_LENGTH);
                self.unanswered = None;
            }
            // A `message` with the role `user` may be injected text, so people are heard only through these two.
            "user_message" | "UserMessage" => {
                self.request(&json::text(payload.message.or(payload.content)), place, conversation)
            }
            "message" if json::text(payload.role) == "assistant" && !self.is_between_turns => {
                self.unanswered = None;
                conversation.says(place, json::text(payload.content));
            }
            "agent_message" if !self.is_between_turns => conversation.says(place, json::text(payload.message)),
            "function_call" | "custom_tool_call" => self.call(payload, place, conversation),
            "function_call_output" | "custom_tool_call_output" => self.output(payload, place, conversation),
            // A command that the interrupt killed is written afterwards, as a failure.
            "CommandExecution" if !self.is_aborted => self.command(payload, place, conversation),
            "turn_aborted" => {
                (self.is_aborted, self.is_between_turns) = (true, true);
                if matches!(&*json::text(payload.reason), "" | "interrupted") && !self.is_subagent {
                    conversation.interrupt(place);
                }
            }
            "error" => conversation.provider_error(place, &json::text(payload.message)),
            "task_complete" => {
                self.is_between_turns = true;
                if let Some(error) = payload.error {
                    let message = error.parse::<Payload<'_>>().and_then(|error| error.message);
                    conversation.provider_error(place, &message.unwrap_or(error).get());
                }
            }
            "token_usage_record" | "token_count" => self.count_tokens(payload, conversation),
            _ => {}
        }
        Ok(())
    }
}

impl Rollout {
    fn request(&mut self, text: &str, place: Place, conversation: &mut Conversation<'_, '_>) {
        let words = id::hash([text]);
        if self.unanswered.replace(words) == Some(words) {
            return;
        }
        let turn = self.turn_id.clone().unwrap_or_else(|| id::event(place.key));
        let place = Place { key: id::hash(["codex", &turn, text]), ..place };
        // The editor extension puts the open files first.
        let text = text.split_once("## My request for Codex:").map_or(text, |(_, request)| request);
        (self.is_aborted, self.is_between_turns) = (false, false);
        self.wrappers.clear();
        conversation.request(place, &Request::new(text, if self.is_subagent { Origin::Agent } else { Origin::Human }));
    }

    fn call(&mut self, call: &Payload<'_>, place: Place, conversation: &mut Conversation<'_, '_>) {
        #[derive(Deserialize)]
        struct Poll {
            session_id: u64,
        }
        (self.unanswered, self.is_between_turns) = (None, false);
        let (id, name) = (json::text(call.call_id), json::text(call.name));
        // The arguments are JSON inside a string.
        let given = json::text(call.arguments.or(call.input));
        let poll = (name == "write_stdin").then(|| serde_json::from_str::<Poll>(&given).ok()).flatten();
        let wrapper = match (&*name, poll) {
            ("exec", _) if call.input.is_some() => {
                Wrapper::Script { source: given.into_owned(), ran_command: false, command_failed: false }
            }
            (_, Some(poll)) => Wrapper::Poll { process: poll.session_id.to_string() },
            _ => {
                let arguments = serde_json::from_str::<Arguments<'_>>(&given).unwrap_or_default();
                let subject = arguments.subject();
                return conversation.call(place, &id, &name, subject.as_deref().or_else(|| patched_file(&given)));
            }
        };
        self.wrappers.drain(..self.wrappers.len().saturating_sub(MAX_OPEN_WRAPPERS));
        self.wrappers.push((id.into_owned(), wrapper));
    }

    /// In code mode this item alone has the exit code. Otherwise its id is the call's, whose output then adds nothing.
    fn command(&mut self, item: &Payload<'_>, place: Place, conversation: &mut Conversation<'_, '_>) {
        let id = json::text(item.id);
        let ending = match (item.exit_code, &*json::text(item.status)) {
            (_, "declined") => Ending::Stopped,
            (Some(code), _) => Ending::Exited(code),
            (None, "failed") => Ending::Failed,
            (None, _) => Ending::Unknown,
        };
        let command = item.command.map(json::command_line);
        if !conversation.knows(&id) {
            conversation.call(place, &id, SHELL, command.as_deref());
        }
        // Nothing ties the item to its script, and several scripts can be running.
        let started_it = |(_, wrapper): &(String, Wrapper)| matches!(wrapper, Wrapper::Script { source, .. } if scripted_command(source).as_deref() == command.as_deref());
        let script = self.wrappers.iter().position(started_it).unwrap_or(0);
        if let Some((_, Wrapper::Script { ran_command, command_failed, .. })) = self.wrappers.get_mut(script) {
            *ran_command = true;
            *command_failed |= ending != Ending::Exited(0);
        }
        conversation.result(place, &id, SHELL, ending, || json::text(item.aggregated_output));
    }

    fn output(&mut self, payload: &Payload<'_>, place: Place, conversation: &mut Conversation<'_, '_>) {
        let id = json::text(payload.call_id);
        let wrapper =
            self.wrappers.iter().rposition(|(call, _)| *call == id).map(|index| self.wrappers.remove(index).1);
        if wrapper.is_none() && conversation.knows(&id) && !conversation.awaits(&id) {
            return;
        }
        let text = json::text(payload.output);
        let (ending, output) = ending_of(&text);
        match wrapper {
            Some(Wrapper::Poll { process }) if conversation.awaits(&process) => {
                conversation.result(place, &process, SHELL, ending, || output);
            }
            Some(Wrapper::Poll { .. }) => {}
            Some(Wrapper::Script { ran_command, command_failed, .. })
                if command_failed || (ran_command && ending == Ending::Exited(0)) => {}
            Some(Wrapper::Script { source, .. }) => {
                match (patched_file(&source), scripted_command(&source)) {
                    (Some(file), _) => conversation.call(place, &id, PATCH, Some(file)),
                    (None, Some(command)) => conversation.call(place, &id, SHELL, Some(&command)),
                    (None, None) => conversation.call(place, &id, "script", None),
                }
                // "Script completed" says nothing of a command that is still running.
                let is_running = ending == Ending::Exited(0) && source.contains(SHELL);
                conversation.result(place, &id, SHELL, if is_running { Ending::Unknown } else { ending }, || output);
            }
            None => conversation.result(place, &id, SHELL, ending, || output),
        }
    }

    fn count_tokens(&mut self, payload: &Payload<'_>, conversation: &mut Conversation<'_, '_>) {
        self.has_usage_records |= payload.usage.is_some();
        // Each running total is written twice, and a fork's starts from its parent's, so only a change in it counts.
        let totals = payload.info.as_ref().filter(|_| !self.has_usage_records);
        let changed =
            totals.filter(|now| std::mem::replace(&mut self.total, now.total_token_usage) != now.total_token_usage);
        if let Some(usage) = payload.usage.or(changed.map(|totals| totals.last_token_usage)) {
            conversation.tokens(usage.input_tokens, usage.output_tokens);
        }
    }
}

/// Outputs have no error flag, so their header lines and first words must tell.
fn ending_of(text: &str) -> (Ending, Cow<'_, str>) {
    #[derive(Deserialize)]
    struct Wrapped {
        output: String,
        metadata: Metadata,
    }
    #[derive(Deserialize)]
    struct Metadata {
        exit_code: i32,
    }
    if text.trim_start().starts_with('{')
        && let Ok(Wrapped { output, metadata }) = serde_json::from_str(text)
    {
        return (Ending::Exited(metadata.exit_code), output.into());
    }
    let has_header =
        ["Chunk ID", "Wall time", "Exit code", "Process ", "Script "].iter().any(|start| text.starts_with(start));
    let (header, body) = if has_header { text.split_once("Output:").unwrap_or((text, "")) } else { ("", text) };
    let has_script_failed = header.starts_with("Script failed");
    let error = has_script_failed.then(|| body.split_once("Script error:")).flatten();
    let body = error.map_or(body, |(_, error)| error).trim();
    let first = body.lines().next().unwrap_or_default();
    let is_tool_error = !has_header && {
        let before_cause =
            first.split_once(" failed").or_else(|| first.split_once(" error:")).map(|(before, _)| before);
        before_cause.is_some_and(|tool| !tool.contains(' ') || tool == "apply_patch verification")
            || ["failed to parse function", "failed in sandbox", "unsupported call"]
                .iter()
                .any(|start| first.starts_with(start))
    };
    let code = json::number_after(header, "exited with code ").or_else(|| json::number_after(header, "Exit code: "));
    let ending = match (code, json::number_after(header, "running with session ID ")) {
        (Some(code), _) => Ending::Exited(code),
        (None, Some(process)) => Ending::Background(process.to_string()),
        _ if header.contains("aborted by user") || first.starts_with("aborted by user") => Ending::Stopped,
        _ if first.contains("rejected by user") && (has_script_failed || !has_header) => Ending::Stopped,
        _ if (is_tool_error || has_script_failed) && first.contains("Rejected(") => Ending::Blocked,
        _ if is_tool_error || has_script_failed => Ending::Failed,
        _ => Ending::Exited(0),
    };
    (ending, body.into())
}

/// The first file that a patch names, also when the patch is inside a string of JavaScript.
fn patched_file(patch: &str) -> Option<&str> {
    let after = patch.split_once("*** Begin Patch")?.1.split_once(" File: ")?.1;
    after.lines().next()?.split("\\n").next()
}

/// The first command in a script such as `tools.exec_command({cmd: "ls"})`.
fn scripted_command(source: &str) -> Option<String> {
    let literal = source.split_once(SHELL)?.1.split_once("cmd")?.1.trim_start_matches(['"', ' ']).strip_prefix(':')?;
    serde_json::Deserializer::from_str(literal).into_iter().next()?.ok()
}
