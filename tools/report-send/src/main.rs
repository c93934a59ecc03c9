//! `report-send`: text in, Telegram messages out.
//!
//! [`split`] cuts the text into messages that Telegram takes, and a [`telegram::Chat`] sends them in order.

mod split;
mod telegram;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use shared::cli::{self, Outcome};
use shared::http::Server;
use shared::{redact, text};

use crate::telegram::Chat;

const TOKEN_VARIABLE: &str = "TELEGRAM_BOT_TOKEN";

/// Sends text to a Telegram chat.
///
/// In: any text on stdin, and the bot's token in TELEGRAM_BOT_TOKEN. Out: plain-text messages, with secrets redacted.
/// Empty input sends nothing.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract --agents | pattern-find | recurrence-count | render-md | report-send
  change-gate list | render-md | report-send --silent"
)]
struct Args {
    /// The chat's id, or @channel
    #[arg(long, env = "TELEGRAM_CHAT_ID", hide_env_values = true, allow_hyphen_values = true)]
    chat: Option<String>,
    /// The topic, in a group that has topics
    #[arg(long, value_name = "ID", env = "TELEGRAM_THREAD_ID")]
    thread: Option<String>,
    /// Deliver without a sound
    #[arg(long)]
    silent: bool,
    /// The Bot API's address
    #[arg(long, env = "TELEGRAM_API_URL", hide_env_values = true, default_value = "https://api.telegram.org")]
    url: String,
    /// How long one request may take
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
    /// Send nothing if the text needs more messages than this
    #[arg(long, value_name = "N", default_value_t = 20)]
    max_messages: usize,
}

fn main() -> ExitCode {
    cli::run(|args, _| run(args))
}

fn run(args: Args) -> Result<Outcome> {
    ensure!(!io::stdin().is_terminal(), "it reads text on stdin; see --help for a pipeline");
    let report = text::read_all(text::decoded(io::stdin().lock())).context("stdin")?;
    if split::messages(&report).is_empty() {
        return Ok(Outcome::Success);
    }
    let given = |value: Option<String>| value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    let token = given(std::env::var(TOKEN_VARIABLE).ok());
    let mut chat = Chat {
        server: Server::new(&args.url)?,
        token: token.with_context(|| format!("set {TOKEN_VARIABLE} to the bot's token"))?.parse()?,
        id: given(args.chat).context("set TELEGRAM_CHAT_ID to the chat's id")?,
        thread: given(args.thread)
            .map(|id| id.parse())
            .transpose()
            .context("--thread or TELEGRAM_THREAD_ID must be a number")?,
        silent: args.silent,
        timeout: Duration::from_secs(args.timeout.into()),
    };
    let messages = split::messages(&redact::secrets(&chat.token.removed_from(&report)));
    let total = messages.len();
    ensure!(total <= args.max_messages, "the text needs {total} messages, so nothing was sent; raise --max-messages");
    for (sent, message) in messages.iter().enumerate() {
        if sent > 0 {
            std::thread::sleep(telegram::PACE);
        }
        chat.send(message).with_context(|| format!("sent {sent} of {}", text::counted(total, "message")))?;
    }
    Ok(Outcome::Success)
}
