//! Has Ollama download a model, with progress at a terminal.

use std::io::BufReader;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use serde_json::json;
use shared::http::Server;
use shared::text::{Lines, one_line};

/// Ollama says nothing while it verifies a large download.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    status: String,
    total: u64,
    completed: u64,
    error: Option<String>,
}

pub fn pull(ollama: &Server, model: &str) -> Result<()> {
    let (status, body) = ollama.stream("/api/pull", &json!({"model": model, "stream": true}), PATIENCE)?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}")?;
    let (bar, mut lines) = (ProgressBar::new(0).with_style(style), Lines::new(BufReader::new(body)));
    while let Some((_, line)) = lines.next_line().map_err(|error| anyhow!("the download broke off: {error}"))? {
        let step: Step = line.ok().and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_default();
        // An error may come as one more line after HTTP 200.
        if let Some(error) = step.error {
            bail!("{}", one_line(&error));
        }
        if step.status == "success" {
            return Ok(());
        }
        bar.set_message(one_line(&step.status));
        bar.set_length(step.total);
        bar.set_position(step.completed);
    }
    bail!("Ollama's reply (HTTP {status}) ended before the download did")
}
