//! The chat route of OpenAI, llama.cpp and the servers that copy it.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use shared::http::Server;
use shared::redact;

use super::{Call, Fault, Model, cloud};

const ROUTE: &str = "/chat/completions";

/// Request fields that some servers refuse, by the word that their complaint holds.
const QUIRKS: [(&str, Quirk); 5] = [
    ("response_format", Quirk::NoSchema),
    ("json_schema", Quirk::NoSchema),
    ("max_completion_tokens", Quirk::NewLimitName),
    ("temperature", Quirk::FixedTemperature),
    ("chat_template_kwargs", Quirk::NoTemplateOptions),
];

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    NoSchema,
    NewLimitName,
    FixedTemperature,
    NoTemplateOptions,
}

pub struct OpenAi {
    server: Server,
    key: Option<String>,
    model: String,
    timeout: Duration,
    /// The server's root, until it is known not to be an Ollama that fronts a cloud model.
    suspect: Option<Server>,
    quirks: Vec<Quirk>,
}

impl OpenAi {
    /// `url` may be the server's root, its API's base, or the whole route.
    pub fn new(url: &str, key: Option<String>, model: &str, timeout: Duration, allow_cloud: bool) -> Result<Self> {
        let given = Server::new(url)?;
        let base = given.base().trim_end_matches(ROUTE);
        let is_root = base.matches('/').count() == 2;
        let server = Server::new(&format!("{base}{}", if is_root { "/v1" } else { "" }))?;
        let is_local = server.is_loopback();
        let suspect = (is_local && !allow_cloud).then(|| Server::new(base.trim_end_matches("/v1"))).transpose()?;
        let quirks = if is_local { Vec::new() } else { vec![Quirk::NoTemplateOptions] };
        Ok(Self { server, key, model: model.to_owned(), timeout, suspect, quirks })
    }

    fn request(&self, call: &Call<'_>) -> Value {
        let has = |quirk| self.quirks.contains(&quirk);
        let mut request = json!({"model": self.model, "stream": false, "messages": call.messages()});
        request[if has(Quirk::NewLimitName) { "max_completion_tokens" } else { "max_tokens" }] =
            call.reply_tokens.into();
        // Without the inner wrapper, llama.cpp takes the request and ignores the schema.
        request["response_format"] = if has(Quirk::NoSchema) {
            json!({"type": "json_object"})
        } else {
            json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": call.schema}})
        };
        if !has(Quirk::FixedTemperature) {
            request["temperature"] = 0.into();
        }
        if !has(Quirk::NoTemplateOptions) {
            request["chat_template_kwargs"] = json!({"enable_thinking": false});
        }
        request
    }

    /// Servers repeat a wrong key in their complaint, and it may have no shape that redaction knows.
    fn without_key(&self, fault: Fault) -> Fault {
        let scrub = |why: String| self.key.iter().fold(why, |why, key| why.replace(key, redact::MARK));
        match fault {
            Fault::CutOff => Fault::CutOff,
            Fault::Busy(why) => Fault::Busy(scrub(why)),
            Fault::Down(why) => Fault::Down(scrub(why)),
        }
    }
}

impl Model for OpenAi {
    fn name(&self) -> &str {
        &self.model
    }

    fn reply(&mut self, call: &Call<'_>) -> Result<String, Fault> {
        if let Some(root) = &self.suspect {
            cloud::refuse(root, &self.model)?;
            self.suspect = None;
        }
        loop {
            let reply = self.server.post(ROUTE, self.key.as_deref(), &self.request(call), self.timeout)?;
            let choice = &reply.body["choices"][0];
            if reply.status == 200 && choice.is_object() {
                let content = choice["message"]["content"].as_str().unwrap_or_default();
                return if choice["finish_reason"] == "length" { Err(Fault::CutOff) } else { Ok(content.to_owned()) };
            }
            let complaint = reply.complaint();
            match QUIRKS.iter().find(|(word, quirk)| complaint.contains(word) && !self.quirks.contains(quirk)) {
                Some((_, quirk)) => self.quirks.push(*quirk),
                None => return Err(self.without_key(Fault::of(&reply))),
            }
        }
    }
}
