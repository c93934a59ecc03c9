//! Ollama's own chat route, the only one through which the context size can be set.

use std::time::Duration;

use serde_json::json;
use shared::http::Server;

use super::{Call, Fault, Model, cloud};

pub struct Ollama {
    server: Server,
    model: String,
    timeout: Duration,
    /// Whether the model is known to be local, or the user does not mind.
    cleared: bool,
}

impl Ollama {
    pub fn new(server: Server, model: &str, timeout: Duration, allow_cloud: bool) -> Self {
        Self { server, model: model.to_owned(), timeout, cleared: allow_cloud }
    }
}

impl Model for Ollama {
    fn name(&self) -> &str {
        &self.model
    }

    fn reply(&mut self, call: &Call<'_>) -> Result<String, Fault> {
        if !self.cleared {
            cloud::refuse(&self.server, &self.model)?;
            self.cleared = true;
        }
        // Left to its defaults, Ollama streams, thinks, and silently cuts a prompt to 4,096 tokens.
        let request = json!({
            "model": self.model, "stream": false, "think": false, "truncate": false,
            "messages": call.messages(), "format": call.schema, "keep_alive": "1m",
            "options": {"temperature": 0, "seed": 1, "num_ctx": call.context, "num_predict": call.reply_tokens},
        });
        let reply = self.server.post("/api/chat", None, &request, self.timeout)?;
        match (reply.status, reply.body["message"]["content"].as_str()) {
            (200, _) if reply.body["done_reason"] == "length" => Err(Fault::CutOff),
            (200, Some(content)) => Ok(content.to_owned()),
            (404, _) if reply.body["error"].is_string() => {
                Err(Fault::Down(format!("{}; run `ollama pull {}`, or set --model", reply.complaint(), self.model)))
            }
            _ => Err(Fault::of(&reply)),
        }
    }
}
