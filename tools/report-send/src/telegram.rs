//! Telegram's `sendMessage`.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use shared::http::Server;
use shared::{cli, redact};

/// Telegram asks for about one message a second to a chat.
pub const PACE: Duration = Duration::from_secs(1);
const ATTEMPTS: usize = 5;
/// A longer wait could run into cron's next start.
const MAX_WAIT_SECONDS: u64 = 300;

/// A bot's token. It is part of every URL, so it has no `Debug` or `Display`.
pub struct Token(String);

impl FromStr for Token {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        // People copy it from a URL, with the `bot` before it.
        let token = text.strip_prefix("bot").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let fits_a_url = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":_-".contains(&byte));
        ensure!(
            fits_a_url,
            "the token may hold only letters, digits, `:`, `_` and `-`; check it for quotes and spaces"
        );
        Ok(Self(token.unwrap_or(text).to_owned()))
    }
}

impl Token {
    /// The text without the token's secret half, which an error page may repeat with the colon escaped.
    pub fn removed_from(&self, text: &str) -> String {
        let secret = self.0.rsplit(':').next().filter(|secret| secret.len() >= 8);
        secret.iter().fold(text.replace(&self.0, redact::MARK), |text, secret| text.replace(secret, redact::MARK))
    }
}

/// Where messages go.
pub struct Chat {
    pub server: Server,
    pub token: Token,
    pub id: String,
    pub thread: Option<i64>,
    pub silent: bool,
    pub timeout: Duration,
}

impl Chat {
    /// Sends one message. The token is not in the error.
    pub fn send(&mut self, text: &str) -> Result<()> {
        self.deliver(text)
            .map_err(|error| anyhow!(redact::excerpt(&self.token.removed_from(&format!("{error:#}")), 400)))
    }

    /// Only a clear refusal is tried again: after a timeout the message may have arrived, and would be posted twice.
    fn deliver(&mut self, text: &str) -> Result<()> {
        let path = format!("/bot{}/sendMessage", self.token.0);
        for attempts_left in (0..ATTEMPTS).rev() {
            let reply = self.server.post(&path, None, &self.request(text), self.timeout)?;
            if reply.body["ok"] == true {
                return Ok(());
            }
            let parameters = &reply.body["parameters"];
            let wait = parameters["retry_after"].as_u64().or(reply.retry_after).unwrap_or(1);
            match (reply.status, parameters["migrate_to_chat_id"].as_i64()) {
                (429, _) if wait <= MAX_WAIT_SECONDS && attempts_left > 0 => {
                    std::thread::sleep(Duration::from_secs(wait))
                }
                (_, Some(moved)) => {
                    cli::say(format_args!("the group has a new id; set TELEGRAM_CHAT_ID={moved}"));
                    self.id = moved.to_string();
                }
                (401 | 404, _) => bail!("HTTP {}: {}; check TELEGRAM_BOT_TOKEN", reply.status, reply.complaint()),
                (status, _) => bail!("HTTP {status}: {}", reply.complaint()),
            }
        }
        bail!("the group's id keeps changing")
    }

    /// With no `parse_mode` no text is markup, and with no preview Telegram fetches no address that a log held.
    fn request(&self, text: &str) -> Value {
        let chat = self.id.parse::<i64>().map_or_else(|_| json!(self.id), Value::from);
        let mut request = json!({"chat_id": chat, "text": text, "link_preview_options": {"is_disabled": true}});
        if self.silent {
            request["disable_notification"] = true.into();
        }
        if let Some(thread) = self.thread {
            request["message_thread_id"] = thread.into();
        }
        request
    }
}
