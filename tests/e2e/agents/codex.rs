use serde_json::{Value, json};
use thrice_tests::{Home, Run, jsonl};

use super::field;

fn events(payloads: impl IntoIterator<Item = Value>) -> Run {
    let line = |payload| json!({"timestamp": "2026-03-12T09:00:00Z", "type": "response_item", "payload": payload});
    Home::new().pipe(jsonl(payloads.into_iter().map(line)), "log-extract").ok()
}

fn call(id: &str, name: &str, arguments: Value, output: &str) -> [Value; 2] {
    [
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}),
        json!({"type": "function_call_output", "call_id": id, "output": output}),
    ]
}

#[test]
fn both_rollout_styles_and_code_mode_give_the_same_events() {
    for version in ["0.104.0", "0.177.4", "0.177.4-code-mode"] {
        let run =
            Home::new().copy(&format!("tests/fixtures/agents/codex-{version}.jsonl"), "a").run("log-extract a").ok();
        let calls: Vec<Value> =
            run.of("turn").iter().flat_map(|turn| turn["calls"].as_array().unwrap().clone()).collect();
        assert_eq!(field(&calls, "outcome"), json!(["failed", "ok", "failed", "blocked", "stopped"]), "{version}");
        assert_eq!(field(&run.of("failure"), "exit_code"), json!([7, null]));
        assert_eq!(run.one("interrupt")["command"], "sleep 45");
        assert_eq!(run.of("turn")[4]["tokens_in"], 1000);
    }
}

#[test]
fn the_older_shell_tools_have_their_exit_code_in_text_or_in_json() {
    let wrapped = json!({"output": "fatal: no remote\n", "metadata": {"exit_code": 128}}).to_string();
    let shell = call("a", "shell", json!({"command": ["bash", "-lc", "git push"]}), &wrapped);
    let text =
        call("b", "shell_command", json!({"command": "sh x.sh"}), "Exit code: 3\nWall time: 1s\nOutput:\nno feed");
    let failures = events(shell.into_iter().chain(text)).of("failure");
    assert_eq!(field(&failures, "command"), json!(["git push", "sh x.sh"]));
    assert_eq!(field(&failures, "text"), json!(["fatal: no remote", "no feed"]));
}

#[test]
fn a_polled_process_fails_under_the_command_that_started_it() {
    let start = call(
        "a",
        "exec_command",
        json!({"cmd": "sh sync.sh"}),
        "Chunk ID: 1\nProcess running with session ID 42\nOutput:\n",
    );
    let poll = call(
        "b",
        "write_stdin",
        json!({"session_id": 42}),
        "Chunk ID: 2\nProcess exited with code 5\nOutput:\ndisk full",
    );
    assert_eq!(events(start.into_iter().chain(poll)).one("failure")["command"], "sh sync.sh");
}
