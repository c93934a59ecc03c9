//! The three ways to reach a model, and each way in which they fail.

use serde_json::json;
use thrice_tests::{Home, Run};

use super::mock::{Mock, Reply, reply};
use super::{ollama, packets, says, warnings};

const ENTRY: &str = r#"{"kind":"failure","text":"CSV import died on a blank line","file":"growth_log.md","mine":1}"#;
const GOOD: &str = r#"{"type":"code_fix","action":"Skip blank lines"}"#;

fn classify(home: &Home, flags: &str) -> Run {
    home.pipe(ENTRY, &format!("llm-critic classify {flags}")).ok()
}

#[track_caller]
fn assert_passed_through(run: &Run, warning: &str) {
    assert_eq!(run.stdout.lines().next(), Some(ENTRY));
    assert!(run.of("proposal").is_empty() && warnings(run).contains(warning), "{}", run.stdout);
}

fn completion(content: &str, finish: &str) -> Reply {
    reply(200, json!({"choices": [{"message": {"content": content}, "finish_reason": finish}]}))
}

fn refusal(status: u16, message: &str) -> Reply {
    reply(status, json!({"error": {"code": status, "message": message, "type": "invalid_request_error"}}))
}

#[test]
fn ollama_gets_a_schema_and_none_of_its_harmful_defaults() {
    let (home, mock) = ollama([says(GOOD)]);
    assert_eq!(classify(&home, "").one("proposal")["action"], "Skip blank lines");
    let body = &mock.requests("/api/chat")[0].body;
    assert_eq!([&body["stream"], &body["think"], &body["truncate"]], [false; 3]);
    assert_eq!(body["format"]["required"], json!(["type", "action"]));
    assert_eq!(body["options"]["num_ctx"], 8192);
}

#[test]
fn a_fenced_chatty_or_thinking_reply_is_accepted_at_once() {
    for text in [
        format!("```json\n{GOOD}\n```"),
        format!("Sure {{of course}}! Like {{\"type\":\"skip\"}}, but:\n{GOOD}\nUse {{}} if unsure."),
        format!("<think>{{\"type\":\"skip\"}}</think>{}", GOOD.replace("code_fix", "Code Fix")),
    ] {
        let (home, mock) = ollama([says(&text)]);
        assert_eq!(classify(&home, "").one("proposal")["type"], "code_fix", "{text}");
        assert_eq!(packets(&mock).len(), 1);
    }
}

#[test]
fn each_try_starts_afresh_and_is_stricter() {
    let cut_off = reply(200, json!({"message": {"content": ""}, "done_reason": "length"}));
    let (home, mock) = ollama([says(r#"{"type":"reboot","action":"x"}"#), cut_off, says(GOOD)]);
    assert_eq!(classify(&home, "").one("proposal")["type"], "code_fix");
    let asked = packets(&mock);
    assert!(!asked[0].contains("refused") && asked[1].contains("must be model_change"));
    assert!(asked[2].contains("cut off") && asked[2].contains("last try"));
    assert_eq!(mock.requests("/api/chat")[2].body["messages"].as_array().unwrap().len(), 2);
}

#[test]
fn three_bad_replies_make_a_skip_that_only_another_model_revisits() {
    let (home, mock) = ollama([says("no"), says("{\"type\":"), says("[]"), says(GOOD)]);
    let proposal = classify(&home, "").one("proposal");
    assert!(proposal["type"] == "skip" && proposal["reason"].as_str().unwrap().contains("no complete JSON"));
    assert_eq!(classify(&home, "").one("proposal")["type"], "skip");
    assert_eq!(packets(&mock).len(), 3);
    assert_eq!(classify(&home, "--model better").one("proposal")["type"], "code_fix");
}

#[test]
fn when_ollama_fails_records_pass_with_a_warning_and_the_next_run_asks() {
    let error = |status, text: &str| reply(status, json!({"error": text}));
    for (failure, warning) in [
        (error(404, "model 'gemma3:12b' not found"), "ollama pull gemma3:12b"),
        (error(404, "model \"gemma3:12b\" not found, try pulling it first"), "ollama pull gemma3:12b"),
        (error(400, "\"gemma3:12b\" does not support chat"), "does not support chat"),
        (error(400, "\"gemma3:12b\" does not support thinking"), "does not support thinking"),
        (error(400, "the prompt is longer than the context length"), "--context"),
        (error(200, "runner stopped"), "runner stopped"),
        (reply(200, "<html>sign in</html>"), "sign in"),
        (Reply::HangUp, "no answer from"),
        (Reply::Silence, "timeout"),
    ] {
        let flags = if matches!(failure, Reply::Silence) { "--timeout 2" } else { "" };
        let (home, _mock) = ollama([failure, says(GOOD)]);
        assert_passed_through(&classify(&home, flags), warning);
        assert_eq!(classify(&home, "").one("proposal")["type"], "code_fix");
    }
}

#[test]
fn a_busy_server_is_tried_three_times() {
    let busy = |status| reply(status, json!({"error": "server busy"}));
    let (home, mock) = ollama([busy(500), busy(502), busy(503), busy(429), says(GOOD)]);
    assert_passed_through(&classify(&home, ""), "HTTP 503: server busy");
    assert_eq!(classify(&home, "").one("proposal")["type"], "code_fix");
    assert_eq!(packets(&mock).len(), 5);
}

#[test]
fn a_cloud_model_behind_loopback_gets_no_text_without_consent() {
    let (home, mock) = ollama([says(GOOD)]);
    for flags in ["--model Helper", "--model big:120b-cloud", &format!("--model helper --openai {}/v1", mock.url)] {
        assert_passed_through(&classify(&home, flags), "--allow-cloud");
    }
    assert_eq!(mock.requests("").len(), mock.requests("/api/tags").len());
    assert_eq!(classify(&home, "--model helper --allow-cloud").one("proposal")["by"], "helper");
}

#[test]
fn loopback_goes_through_no_proxy_and_follows_no_redirect() {
    let elsewhere = Mock::scripted([reply(200, "")]);
    let moved = Reply::Http(307, format!("Location: {}\r\n", elsewhere.url).leak(), String::new());
    let (mut home, _mock) = ollama([moved, says(GOOD)]);
    home.env("ALL_PROXY", &elsewhere.url).env("http_proxy", &elsewhere.url);
    assert_passed_through(&classify(&home, ""), "HTTP 307");
    assert_eq!(classify(&home, "").one("proposal")["type"], "code_fix");
    assert!(elsewhere.requests("").is_empty());
}

#[test]
fn an_openai_server_gets_the_key_and_a_wrapped_schema() {
    let mock =
        Mock::scripted([refusal(404, "File Not Found"), completion("{\"ty", "length"), completion(GOOD, "stop")]);
    let run = classify(Home::new().env("MY_KEY", "opensesame"), &format!("--openai {} --key-env MY_KEY", mock.url));
    assert_eq!(run.one("proposal")["type"], "code_fix");
    let request = &mock.requests("/v1/chat/completions")[0];
    assert!(request.headers.contains("authorization: bearer opensesame"));
    assert_eq!(request.body["response_format"]["json_schema"]["schema"]["type"], "object");
}

#[test]
fn fields_that_a_server_refuses_are_replaced() {
    let mock = Mock::scripted([
        refusal(400, r#"response_format type must be one of "text" or "json_object""#),
        refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        refusal(400, "'temperature' does not support 0"),
        completion(GOOD, "stop"),
    ]);
    classify(&Home::new(), &format!("--allow-cloud --openai {}/v1/chat/completions", mock.url)).one("proposal");
    let body = &mock.requests("/v1/chat/completions")[3].body;
    assert_eq!(body["response_format"], json!({"type": "json_object"}));
    assert!(body["max_completion_tokens"].is_u64() && body["max_tokens"].is_null() && body["temperature"].is_null());
}

#[test]
fn an_openai_error_is_a_warning_without_the_key() {
    for (failure, warning) in [
        (refusal(401, "Incorrect key: opensesame"), "Incorrect key: [redacted]"),
        (refusal(400, "the request exceeds the available context size"), "--context"),
        (refusal(503, "Loading model"), "Loading model"),
    ] {
        let (mock, mut home) = (Mock::scripted([failure]), Home::new());
        home.env("OPENAI_API_KEY", "opensesame");
        assert_passed_through(&classify(&home, &format!("--allow-cloud --openai {}/v1", mock.url)), warning);
    }
}

#[test]
fn a_command_reads_a_redacted_prompt_and_no_text_meets_the_shell() {
    let home = Home::new();
    home.write("reply", GOOD);
    let entry = json!({"text": format!("$(touch ran) failed with ghp_{}", "a1".repeat(18))});
    let run = home.pipe(entry.to_string(), "llm-critic classify --command 'KEY=x cat >prompt; cat reply'").ok();
    assert_eq!(run.one("proposal")["by"], "command cat");
    assert!(home.read("prompt").contains("\"$(touch ran) failed with [redacted]\"") && !home.path("ran").exists());
    assert!(!home.read(".local/state/thrice/ledger.jsonl").contains("ghp_"));
}

#[test]
fn a_command_that_fails_or_hangs_is_a_warning() {
    let home = Home::new();
    assert_passed_through(&classify(&home, "--command 'echo not logged in >&2; exit 3'"), "not logged in");
    assert_passed_through(&classify(&home, "--timeout 1 --command 'sleep 60 | cat'"), "no reply within 1 s");
}
