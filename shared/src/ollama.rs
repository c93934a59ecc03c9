//! What `llm-critic` and `change-gate` both know about Ollama: where it listens, and how it names models.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use anyhow::{Result, ensure};

/// The base URL for a value of `OLLAMA_HOST`, which may be empty, lack a scheme or a port, or be a bind address.
pub fn base_url(host: &str) -> String {
    let host = host.trim().trim_matches(['"', '\'']);
    // As in Ollama's own client, a scheme brings its usual port.
    let (scheme, rest, usual_port) = host.split_once("://").map_or(("http", host, ":11434"), |(s, rest)| (s, rest, ""));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let authority = if authority.parse::<Ipv6Addr>().is_ok() { format!("[{authority}]") } else { authority.to_owned() };
    let (name, port) = match authority.rfind(':') {
        Some(colon) if !authority.ends_with(']') => authority.split_at(colon),
        _ => (authority.as_str(), usual_port),
    };
    let name = match name {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        name => name,
    };
    format!("{scheme}://{name}{port}{}", path.trim_end_matches('/'))
}

/// A model's name, `[[host/]namespace/]model[:tag]`, checked so that it is safe in a URL or a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelName {
    path: String,
    tag: String,
}

impl FromStr for ModelName {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (path, tag) = text.trim().split_once(':').unwrap_or((text.trim(), "latest"));
        let is_part = |part: &str| {
            part.len() <= 80
                && part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        let is_name = path.split('/').count() <= 3 && path.split('/').chain([tag]).all(is_part);
        ensure!(is_name, "{text:?} is not a model name like gemma3:12b");
        Ok(Self { path: path.to_owned(), tag: tag.to_owned() })
    }
}

impl ModelName {
    /// Where its manifest is in Ollama's registry, or `None` if the name says that it is on another host.
    pub fn manifest_path(&self) -> Option<String> {
        let namespace = ["library/", ""].get(self.path.matches('/').count())?;
        Some(format!("/v2/{namespace}{}/manifests/{}", self.path, self.tag))
    }

    /// Whether both name one model. Ollama ignores letter case, and lists its own library without the namespace.
    pub fn is(&self, other: &Self) -> bool {
        let short = |name: &Self| {
            let name = name.to_string().to_ascii_lowercase();
            name.trim_start_matches("registry.ollama.ai/").trim_start_matches("library/").to_owned()
        };
        short(self) == short(other)
    }

    /// Whether its tag says that it runs in Ollama's cloud. A copy under another name does not say so.
    pub fn has_cloud_tag(&self) -> bool {
        self.tag.rsplit('-').next().is_some_and(|end| end.eq_ignore_ascii_case("cloud"))
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.tag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_host_gives_a_url() {
        for (host, url) in [
            ("", "http://127.0.0.1:11434"),
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":9000", "http://127.0.0.1:9000"),
            ("::", "http://[::1]:11434"),
            ("[::1]:9000", "http://[::1]:9000"),
            ("box.example:9000/", "http://box.example:9000"),
            ("https://box.example/ollama/", "https://box.example/ollama"),
        ] {
            assert_eq!(base_url(host), url);
        }
    }

    #[test]
    fn a_name_cannot_leave_its_place_in_a_url() {
        let path = |name: &str| name.parse::<ModelName>().map(|name| name.manifest_path()).ok();
        assert_eq!(path("gemma3").flatten().unwrap(), "/v2/library/gemma3/manifests/latest");
        assert_eq!(path("me/tuned:q4").flatten().unwrap(), "/v2/me/tuned/manifests/q4");
        assert_eq!(path("hub.example/me/tuned"), Some(None));
        assert!(["../x", "a b", "a:b?c", "-rf", "", "a:"].iter().all(|name| path(name).is_none()));
    }
}
