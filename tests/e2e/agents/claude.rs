use serde_json::{Value, json};
use thrice_tests::{Home, Run, jsonl};

use super::field;

fn entry(uuid: &str, role: &str, content: Value) -> Value {
    let message = json!({"role": role, "content": content});
    json!({"type": role, "uuid": uuid, "timestamp": "2026-03-12T09:00:00Z", "cwd": "/srv/shop", "message": message})
}

fn bash(command: &str, is_error: bool, output: &str) -> [Value; 2] {
    let call = json!({"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": command, "is_error": is_error, "content": output});
    [entry(&format!("call {command}"), "assistant", json!([call])), entry(command, "user", json!([result]))]
}

fn events(entries: impl IntoIterator<Item = Value>) -> Run {
    Home::new().pipe(jsonl(entries), "log-extract").ok()
}

#[test]
fn a_refusal_is_told_from_a_fault_and_a_reply_s_tokens_count_once() {
    for version in ["2.1.50", "2.1.358"] {
        let run =
            Home::new().copy(&format!("tests/fixtures/agents/claude-{version}.jsonl"), "a").run("log-extract a").ok();
        assert_eq!(field(&run.of("failure"), "exit_code"), json!([30, 7]));
        assert_eq!(run.of("interrupt")[0]["command"], "rm -rf cache");
        assert_eq!(run.one("claim")["project"], "project");
        assert_eq!(run.of("turn").last().unwrap()["tokens_in"], 2000);
    }
}

#[test]
fn replayed_and_forked_history_counts_once() {
    let (home, correction) = (Home::new(), entry("u1", "user", json!("No, use uv.")));
    home.write(".claude/projects/-srv/a.jsonl", jsonl(vec![correction.clone(); 3]));
    home.write(".claude/projects/-srv/fork.jsonl", jsonl([correction]));
    home.write(".claude/history.jsonl", "{\"display\":\"ERROR: No, use uv.\"}\n");
    assert_eq!(field(&home.run("log-extract .claude").ok().records(), "kind"), json!(["turn", "correction"]));
}

#[test]
fn results_are_paired_by_id_and_a_permission_block_is_no_failure() {
    let [first, blocked] = bash("ls /srv", true, "ls in '/srv' was blocked. For security, Claude Code may only list");
    let [second, failed] = bash("sh sync.sh", true, "Exit code 30\nrsync error: timeout in data send");
    let run = events([first, second, failed, blocked]);
    assert_eq!(run.one("failure")["command"], "sh sync.sh");
    assert_eq!(field(run.one("turn")["calls"].as_array().unwrap(), "outcome"), json!(["blocked", "failed"]));
}

#[test]
fn only_a_person_s_words_can_correct() {
    let marks = [("isMeta", json!(true)), ("isSidechain", json!(true)), ("origin", json!({"kind": "hook"}))];
    let run = events(marks.map(|(name, value)| {
        let mut line = entry(name, "user", json!("No, that's wrong. Never use pip."));
        line[name] = value;
        line
    }));
    assert!(run.of("correction").is_empty());
}

#[test]
fn what_a_person_says_in_refusing_a_call_can_be_a_correction() {
    let refusal =
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm";
    let run = events(bash("npm install", true, refusal));
    assert_eq!(run.one("correction")["fix"], "use pnpm");
    assert_eq!(run.one("correction")["turn"], run.one("interrupt")["turn"]);
}

#[test]
fn a_background_command_fails_when_its_notification_says_so() {
    let news = "<task-notification><tool-use-id>sh job.sh</tool-use-id><status>failed</status>\
                <summary>Background command failed with exit code 3</summary></task-notification>";
    let started = bash("sh job.sh", false, "Command running in background with ID: b1");
    let failure = events(started.into_iter().chain([entry("n", "user", json!(news))])).one("failure");
    assert_eq!((&failure["command"], &failure["exit_code"]), (&json!("sh job.sh"), &json!(3)));
}

#[test]
fn output_cut_in_the_middle_of_an_emoji_is_still_read() {
    let text = jsonl(bash("sh a.sh", true, "Exit code 2\nfatal: disk full\nHALF")).replace("HALF", "\\ud83d");
    assert_eq!(Home::new().pipe(text, "log-extract").ok().one("failure")["text"], "fatal: disk full");
}
