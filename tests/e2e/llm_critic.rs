//! `llm-critic`, against mock servers. No test leaves an address at its default.

mod advice;
mod group;
pub mod mock;
mod protocol;

use serde_json::json;
use thrice_tests::{Home, Run};

use self::mock::{Mock, Reply, Request, in_turn, reply};

/// A home whose Ollama has one local model, and answers chats in this way.
fn ollama_with(mut chat: impl FnMut(&Request) -> Reply + Send + 'static) -> (Home, Mock) {
    let tags = json!({"models": [
        {"name": "gemma3:12b", "model": "gemma3:12b"},
        {"name": "helper:latest", "remote_model": "big", "remote_host": "https://cloud.example"},
    ]});
    let mock = Mock::new(move |request| if request.path == "/api/tags" { reply(200, &tags) } else { chat(request) });
    let mut home = Home::new();
    home.env("OLLAMA_HOST", mock.url.trim_start_matches("http://"));
    (home, mock)
}

fn ollama(replies: impl IntoIterator<Item = Reply>) -> (Home, Mock) {
    let mut next = in_turn(replies.into_iter().collect());
    ollama_with(move |_| next())
}

/// Ollama's reply when the model says this.
fn says(content: impl ToString) -> Reply {
    reply(200, json!({"message": {"role": "assistant", "content": content.to_string()}, "done_reason": "stop"}))
}

fn packet(request: &Request) -> &str {
    request.body["messages"][1]["content"].as_str().unwrap()
}

fn packets(mock: &Mock) -> Vec<String> {
    mock.requests("/api/chat").iter().map(|request| packet(request).to_owned()).collect()
}

fn warnings(run: &Run) -> String {
    run.one("summary")["warnings"].to_string()
}
