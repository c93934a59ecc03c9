//! HTTP for the three optional tools. It is behind the `http` feature, so that the others carry no client.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use ureq::config::ConfigBuilder;
use ureq::http::{Response, Uri};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body};

use crate::{redact, text};

/// A server's base address.
#[derive(Clone, Debug)]
pub struct Server {
    base: String,
    host: String,
}

/// A whole reply, whatever its status.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// The `Retry-After` header, in seconds.
    pub retry_after: Option<u64>,
    /// The body. One that is not JSON, such as a proxy's error page, is a string.
    pub body: Value,
}

impl Server {
    /// Checks an `http` or `https` address.
    pub fn new(url: &str) -> Result<Self> {
        let base = url.trim().trim_end_matches('/');
        let uri = base.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let host = uri.as_ref().and_then(Uri::host).unwrap_or_default().to_ascii_lowercase();
        ensure!(!host.is_empty(), "{url:?} is not an address like http://127.0.0.1:8080");
        Ok(Self { base: base.to_owned(), host })
    }

    /// The address, with no `/` at its end.
    pub fn base(&self) -> &str {
        &self.base
    }

    /// Whether it is this machine.
    pub fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>().map(|address| address.to_canonical());
        let name = self.host.trim_end_matches('.');
        address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
            || name == "localhost"
            || name.ends_with(".localhost")
    }

    /// A `GET` of `path`.
    pub fn get(&self, path: &str, accept: &str, timeout: Duration) -> Result<Reply> {
        let agent = self.config().timeout_global(Some(timeout)).build().new_agent();
        self.read(agent.get(format!("{}{path}", self.base)).header("Accept", accept).call())
    }

    /// A `POST` of JSON to `path`.
    pub fn post(&self, path: &str, bearer: Option<&str>, body: &Value, timeout: Duration) -> Result<Reply> {
        self.read(self.send(self.config().timeout_global(Some(timeout)), path, bearer, body))
    }

    /// A `POST` whose reply may take any time, as long as it is never silent for longer than `patience`.
    pub fn stream(&self, path: &str, body: &Value, patience: Duration) -> Result<(u16, impl std::io::Read + use<>)> {
        let config = self.config().timeout_connect(Some(patience)).timeout_per_read(Some(patience));
        let response = self.send(config, path, None, body).map_err(|error| self.no_answer(error))?;
        Ok((response.status().as_u16(), response.into_body().into_reader()))
    }

    fn config(&self) -> ConfigBuilder<AgentScope> {
        // A redirect could take private text or a token to a host that the user never named.
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).user_agent("thrice");
        if self.is_loopback() { config.proxy(None) } else { config }
    }

    fn send(
        &self,
        config: ConfigBuilder<AgentScope>,
        path: &str,
        bearer: Option<&str>,
        body: &Value,
    ) -> Result<Response<Body>, ureq::Error> {
        let request = config.build().new_agent().post(format!("{}{path}", self.base)).content_type("application/json");
        match bearer {
            Some(key) => request.header("Authorization", format!("Bearer {key}")),
            None => request,
        }
        .send(body.to_string())
    }

    fn read(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Reply> {
        let mut response = response.map_err(|error| self.no_answer(error))?;
        let retry_after = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        let bytes = response.body_mut().read_to_vec().map_err(|error| self.no_answer(error))?;
        let body = serde_json::from_slice(&bytes).unwrap_or_else(|_| text::lossy(&bytes).into());
        Ok(Reply { status: response.status().as_u16(), retry_after, body })
    }

    /// The cause is flattened to text, or a broken socket would pass for the quiet end that `| head` causes.
    fn no_answer(&self, error: ureq::Error) -> anyhow::Error {
        anyhow!("no answer from {}: {error}", redact::secrets(&self.base))
    }
}

impl Reply {
    /// What the server says went wrong: Ollama's string, OpenAI's object, Telegram's description, or a plain body.
    pub fn complaint(&self) -> String {
        let places = ["/error/message", "/error", "/description", "/message", ""];
        let found = places.into_iter().find_map(|place| self.body.pointer(place)?.as_str());
        text::one_line(found.filter(|text| !text.trim().is_empty()).unwrap_or("no reason given"))
    }
}
