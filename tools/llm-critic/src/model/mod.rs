//! The ways to reach a model. Each turns one [`Call`] into the reply's text, and keeps no conversation.

mod cloud;
mod ollama;
mod openai;
mod program;

use serde_json::{Value, json};
use shared::http::Reply;

pub use ollama::Ollama;
pub use openai::OpenAi;
pub use program::Program;

/// One attempt at a question.
pub struct Call<'a> {
    pub system: &'a str,
    pub user: String,
    pub schema: &'a Value,
    pub context: usize,
    pub reply_tokens: usize,
}

impl Call<'_> {
    fn messages(&self) -> Value {
        json!([{"role": "system", "content": self.system}, {"role": "user", "content": self.user}])
    }
}

/// Why a call brought no reply.
pub enum Fault {
    /// The model ran out of room while writing.
    CutOff,
    /// The server may take the same call in a moment.
    Busy(String),
    /// No call will work in this run.
    Down(String),
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::Down(format!("{error:#}"))
    }
}

impl Fault {
    /// The fault that an HTTP error stands for.
    fn of(reply: &Reply) -> Self {
        let why = format!("HTTP {}: {}", reply.status, reply.complaint());
        match reply.status {
            429 | 500..=599 => Self::Busy(why),
            400 if why.contains("context") => Self::Down(format!("{why}; set --context to what the model can take")),
            _ => Self::Down(why),
        }
    }
}

/// Something that answers prompts.
pub trait Model {
    /// What records call it.
    fn name(&self) -> &str;

    /// The text of its reply.
    fn reply(&mut self, call: &Call<'_>) -> Result<String, Fault>;
}
