//! Keeps private text from a cloud model that hides behind a local Ollama's address.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;
use shared::http::Server;
use shared::ollama::ModelName;

const PATIENCE: Duration = Duration::from_secs(10);

/// Fails if the server would pass prompts for this model to another host, or if that cannot be told.
pub fn refuse(server: &Server, model: &str) -> Result<()> {
    // Ollama serves no model whose name it cannot parse.
    let Ok(name) = model.parse::<ModelName>() else { return Ok(()) };
    let is_remote = name.has_cloud_tag() || {
        let list = server.get("/api/tags", "application/json", PATIENCE)?;
        // A 4xx means a server of another kind, with no such list.
        ensure!(
            list.status < 500,
            "cannot tell whether it is a cloud model: HTTP {}: {}",
            list.status,
            list.complaint()
        );
        let is_named = |text: &Value| text.as_str().and_then(|text| text.parse().ok()).is_some_and(|it| name.is(&it));
        let is_set = |text: &Value| text.as_str().is_some_and(|text| !text.is_empty());
        list.body["models"].as_array().into_iter().flatten().any(|entry| {
            (is_named(&entry["name"]) || is_named(&entry["model"]))
                && (is_set(&entry["remote_host"]) || is_set(&entry["remote_model"]))
        })
    };
    ensure!(!is_remote, "it is a cloud model, so the text would leave this machine; pass --allow-cloud to agree");
    Ok(())
}
