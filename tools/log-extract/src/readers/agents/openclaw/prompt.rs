//! Takes OpenClaw's wrappers off a `user` message, and tells who really wrote it.

/// Who wrote a `user` message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender<'t> {
    Person,
    /// Someone whose words were forwarded, or came by mail or webhook.
    Outsider,
    Agent,
    /// The scheduled job of this name.
    Job(&'t str),
    Heartbeat,
    Runtime,
}

/// These prompts are full of "do not" and "never", and would pass for corrections.
const MACHINE_PROMPTS: [(&str, Sender<'_>); 13] = [
    ("Read HEARTBEAT.md", Sender::Heartbeat),
    ("[OpenClaw heartbeat poll]", Sender::Heartbeat),
    ("[Subagent Context]", Sender::Agent),
    ("[Inter-session message]", Sender::Agent),
    ("[OpenClaw ", Sender::Runtime),
    ("Continue the OpenClaw runtime event", Sender::Runtime),
    ("A scheduled reminder has been triggered", Sender::Runtime),
    ("An async command you ran earlier", Sender::Runtime),
    ("OpenClaw runtime context", Sender::Runtime),
    ("[System", Sender::Runtime),
    ("A new session was started via", Sender::Runtime),
    ("Pre-compaction memory flush", Sender::Runtime),
    ("GatewayRestart:", Sender::Runtime),
];
/// Text between these lines is the runtime's, or quotes someone else.
const ENCLOSURES: [(&str, &str); 4] = [
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
    ("[Replying to ", "[/Replying]"),
    ("[Quoting ", "[/Quoting]"),
    ("[Chat messages since your last reply", "[Current message"),
];
const GROUP_MARKS: [&str; 5] = [
    r#""is_group_chat": true"#,
    r#""group_subject""#,
    r#""group_channel""#,
    "Chat history since",
    "[Chat messages since",
];

pub struct Prompt<'t> {
    pub words: String,
    pub sender: Sender<'t>,
    pub is_in_group: bool,
}

impl<'t> Prompt<'t> {
    pub fn unwrap(text: &'t str) -> Self {
        let mut lines = own_lines(text);
        let mut is_in_group = GROUP_MARKS.iter().any(|mark| text.contains(mark));
        let mut job = None;
        if let Some(first) = lines.first_mut() {
            if let Some((envelope, rest)) = bracketed(first).filter(|(inside, _)| is_envelope(inside)) {
                // Telegram's group ids are negative, and the channels of Discord and Slack start with `#`.
                is_in_group |= [" id:-", " #", "@g.us"].iter().any(|mark| envelope.contains(mark));
                *first = rest;
            }
            if let Some((tag, rest)) =
                bracketed(first).and_then(|(inside, rest)| Some((inside.strip_prefix("cron:")?, rest)))
            {
                job = Some(Sender::Job(tag.split_once(' ').map_or(tag, |(_, name)| name)));
                *first = rest;
            }
        }
        // Every scheduled prompt ends with the time, also a heartbeat's that the user has reworded.
        let clock_line = lines.iter().skip(1).position(|line| line.starts_with("Current time: "));
        lines.truncate(clock_line.map_or(lines.len(), |index| index + 1));
        let words = lines.join("\n").trim().to_owned();
        let machine = MACHINE_PROMPTS.iter().find(|(start, _)| words.starts_with(start)).map(|(_, sender)| *sender);
        let sender = job.or(machine).unwrap_or(match () {
            () if words.contains("HEARTBEAT_OK") && words.contains("reply") && clock_line.is_some() => {
                Sender::Heartbeat
            }
            () if words.is_empty() || clock_line.is_some() || is_slash_command(&words) => Sender::Runtime,
            () if text.contains("Forwarded message context (") || words.contains("EXTERNAL_UNTRUSTED_CONTENT") => {
                Sender::Outsider
            }
            () if words.starts_with("[Forwarded from ") => Sender::Outsider,
            () => Sender::Person,
        });
        Self { words, sender, is_in_group }
    }
}

/// The lines that no wrapper added, from the first that is not blank.
fn own_lines(text: &str) -> Vec<&str> {
    let (mut kept, mut lines) = (Vec::new(), text.lines().peekable());
    while let Some(line) = lines.next() {
        let is_header = line.ends_with("⟦openclaw:ctx⟧") || (line.contains(" (untrusted") && line.ends_with("):"));
        let is_queued_event = line.starts_with("System: ") || line.starts_with("System (untrusted): ");
        let is_frame = ["[Queued messages while", "Queued #", "---"].iter().any(|start| line.starts_with(start));
        if line.starts_with("Untrusted context (metadata,") {
            break;
        } else if let Some((_, end)) = ENCLOSURES.iter().find(|(start, _)| line.starts_with(start)) {
            lines.find(|line| line.contains(end));
        } else if is_header {
            let end = if lines.next_if(|line| line.starts_with("```")).is_some() { "```" } else { "" };
            lines.find(|line| line.trim_end() == end);
        } else if !(line.starts_with("[message_id: ")
            || (kept.is_empty() && (is_queued_event || is_frame || line.trim().is_empty())))
        {
            kept.push(line);
        }
    }
    kept
}

fn bracketed(line: &str) -> Option<(&str, &str)> {
    let inside = line.strip_prefix('[')?;
    inside.split_once("] ").or_else(|| Some((inside.strip_suffix(']')?, "")))
}

/// `Sat 2027-01-02 23:48 GMT+9`, or `Telegram Sam +2m 2026-02-09 10:00 UTC`.
fn is_envelope(inside: &str) -> bool {
    let is_date = |word: &str| word.get(..10).is_some_and(|date| date.parse::<chrono::NaiveDate>().is_ok());
    !inside.starts_with("cron:") && inside.split(' ').any(is_date)
}

/// `/compact`, but not `/etc/hosts is wrong`.
fn is_slash_command(words: &str) -> bool {
    let name = words.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-@:".contains(c)))
}
