//! Whether a call failed, and why.

use std::borrow::Cow;

use serde_json::Value;
use shared::record::CallOutcome;
use shared::{cause, redact};

use super::Intent;
use super::complaint::{closing_error, has_failing_tally};
use crate::options::Options;

/// A hidden failure is believed only if it is among the last words of the output.
const LAST_LINES: usize = 5;
const CAUSE_LIMIT: usize = 1000;
/// A longer summary is the job's product, such as a digest of the news, and not a statement about the job.
const STATUS_SUMMARY_BYTES: usize = 300;
const KILLED_BY_CLOSED_PIPE: i32 = 141;
/// What `xargs` exits with when a `grep` under it finds nothing.
const XARGS_NO: i32 = 123;

/// How the agent's runtime says that a call ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With this exit code. A tool that has none ends well with 0.
    Exited(i32),
    /// Badly, with no exit code.
    Failed,
    /// A person refused or interrupted it.
    Stopped,
    /// A policy kept it from running.
    Blocked,
    /// It goes on under this handle.
    Background(String),
    Unknown,
}

/// How it really ended.
pub struct Verdict {
    pub outcome: CallOutcome,
    /// For a failure, the line that says why.
    pub cause: Option<String>,
    pub exit_code: Option<i32>,
}

impl Verdict {
    pub fn plain(outcome: CallOutcome) -> Self {
        Self { outcome, cause: None, exit_code: None }
    }
}

/// Judges a call. Its `output` is decoded only when it can change the verdict.
pub fn outcome<'t>(
    intent: &Intent,
    ending: &Ending,
    output: impl FnOnce() -> Cow<'t, str>,
    options: &Options,
) -> Verdict {
    let exit_code = match ending {
        Ending::Exited(0) if intent.hides_exit_code || intent.speaks_for_itself => Some(0),
        Ending::Exited(0) if options.has_own_failure_wording() && intent.runs_program() => Some(0),
        Ending::Exited(0) => return Verdict::plain(CallOutcome::Ok),
        Ending::Exited(code) => Some(*code),
        Ending::Failed => None,
        Ending::Stopped => return Verdict::plain(CallOutcome::Stopped),
        Ending::Blocked => return Verdict::plain(CallOutcome::Blocked),
        Ending::Background(_) | Ending::Unknown => return Verdict::plain(CallOutcome::Unknown),
    };
    let output = output();
    let output = cause::without_colour(&output);
    let (outcome, cause) = match exit_code {
        Some(0) => (CallOutcome::Masked, masked_failure(intent, &output, options)),
        Some(code) if is_answer(intent, code, &output) => (CallOutcome::Ok, None),
        None if !intent.is_shell => (CallOutcome::Failed, Some(tool_cause(&output))),
        code => (CallOutcome::Failed, Some(command_cause(&output, code))),
    };
    let outcome = if cause.is_some() { outcome } else { CallOutcome::Ok };
    Verdict { outcome, cause, exit_code: exit_code.filter(|code| *code != 0) }
}

/// Whether a non-zero exit is only a "no", as from a `grep` that finds nothing.
fn is_answer(intent: &Intent, code: i32, output: &str) -> bool {
    // What a search prints is other people's text, but `grep: x: No such file` or a failed `cd` is its own.
    let is_complaint = |line: &str| line.starts_with(char::is_lowercase) || line.starts_with(['/', '(']);
    let has_complaint = || last_lines(output).any(|line| is_complaint(line) && cause::is_error_message(line));
    match code {
        KILLED_BY_CLOSED_PIPE => true,
        1 | 2 if intent.is_probe => !has_complaint(),
        // `systemctl is-active` says "no" with 3.
        1 | 3 | XARGS_NO if intent.only_asks => !has_complaint(),
        1 if intent.may_ask => output.trim().is_empty(),
        _ => false,
    }
}

/// What shows that a command failed although it exited with 0.
fn masked_failure(intent: &Intent, output: &str, options: &Options) -> Option<String> {
    if options.has_own_failure_wording()
        && let Some(line) = output.lines().find(|line| options.user_calls_it_a_failure(line))
    {
        return Some(excerpt(line));
    }
    let has_failed =
        || last_lines(output).any(cause::is_error_message) || (intent.checks() && has_failing_tally(output));
    if intent.hides_exit_code && has_failed() {
        return Some(command_cause(output, None));
    }
    intent.speaks_for_itself.then(|| closing_error(output))?.map(excerpt)
}

fn last_lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(LAST_LINES)
}

/// Why a command failed. Output that names no cause would group by accident, so it gives way to the exit code, unless
/// it is a single line, which can only be the complaint.
pub fn command_cause(output: &str, exit_code: Option<i32>) -> String {
    let only_line = last_lines(output).next().filter(|_| exit_code.is_none() || last_lines(output).count() == 1);
    match (cause::line(output).or(only_line), exit_code) {
        (Some(line), _) => excerpt(line),
        (None, Some(code)) => format!("Exit code {code}"),
        (None, None) => "Failed without a message".to_owned(),
    }
}

/// A tool says what is wrong first. What follows may be the file that it could not edit, or a page that it fetched.
fn tool_cause(output: &str) -> String {
    let message = unwrapped(output);
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    // Skip a heading such as `### Error`.
    let first = lines.find(|line| !line.starts_with('#')).unwrap_or("Failed without a message");
    // Where the tool stood and what it would guess differ each time.
    let ends = [" Note: your current", " Did you mean"].map(|aside| first.find(aside));
    excerpt(&first[..ends.into_iter().flatten().min().unwrap_or(first.len())])
}

/// A provider's error, with its message in place of the JSON around it.
pub fn provider_cause(error: &str) -> String {
    match unwrapped(error).lines().map(str::trim).find(|line| !line.is_empty()) {
        Some(line) => excerpt(line),
        None => "The model's provider failed without a message".to_owned(),
    }
}

/// `429: slow down` from `429: {"error":{"id":"…","message":"slow down"}}`, whose ids would differ every time.
fn unwrapped(error: &str) -> Cow<'_, str> {
    let message =
        error.find('{').and_then(|start| Some(format!("{}{}", &error[..start], message_in(&error[start..])?)));
    message.map_or(error.into(), Cow::Owned)
}

fn message_in(json: &str) -> Option<String> {
    let body: Value = serde_json::from_str(json).ok()?;
    ["/error/message", "/error/detail", "/error", "/message", "/detail"]
        .iter()
        .find_map(|path| body.pointer(path)?.as_str())
        .map(str::to_owned)
}

/// The line in which the summary of a run that is recorded as `ok` says otherwise.
pub fn reported_failure<'t>(summary: &'t str, options: &Options) -> Option<&'t str> {
    let lines = || summary.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_shouted = |line: &str| {
        line.split(|c: char| !c.is_alphanumeric()).any(|word| matches!(word, "FAILED" | "FAIL" | "FATAL" | "ERROR"))
    };
    let is_failure = |line: &&str| {
        let is_plain = cause::is_error_message(line) || is_shouted(line);
        let is_told = summary.len() <= STATUS_SUMMARY_BYTES && super::claim::admits_failure(summary);
        (is_plain || is_told) && cause::tells_of_failure(line)
    };
    let own_wording = lines().find(|line| options.user_calls_it_a_failure(line));
    own_wording.or_else(|| lines().next().filter(is_failure)).or_else(|| lines().next_back().filter(is_failure))
}

fn excerpt(line: &str) -> String {
    redact::excerpt(line.trim(), CAUSE_LIMIT)
}
