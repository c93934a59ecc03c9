//! Conversations into the daily note: `render-md --into 'memory/{date}.md'`.

use serde_json::{Value, json};
use thrice_tests::{Home, jsonl};

const FLUSH: &str = "render-md --into 'memory/{date}.md'";
const NOTE: &str = "memory/2026-03-15.md";

fn turn(id: &str, time: &str, text: &str, reply: &str) -> Value {
    json!({"kind": "turn", "turn": id, "time": format!("2026-03-{time}:00Z"), "text": text, "reply": reply, "origin": "human", "source": "transcript"})
}

fn morning() -> Vec<Value> {
    let trouble = |kind, text| json!({"kind": kind, "turn": "a", "time": "2026-03-15T01:01:00Z", "text": text, "source": "transcript"});
    vec![
        turn("a", "15T01:00", "Install the tide library", "Installed it with pip."),
        trouble("failure", "error: externally-managed-environment"),
        trouble("correction", "No, use uv."),
        turn("b", "15T01:05", "Plot next week", "The chart is in tides.png."),
    ]
}

fn flushed() -> Home {
    let home = Home::new();
    home.write(NOTE, "# Sunday\n").pipe(jsonl(morning()), FLUSH).ok();
    home
}

#[test]
fn the_note_says_what_was_asked_done_failed_and_corrected_in_the_stored_format() {
    let home = flushed();
    assert_eq!(home.read(NOTE), home.copy("tests/fixtures/heartbeat/conversations-v1.md", "stored").read("stored"));
}

#[test]
fn a_second_flush_and_a_shrunken_transcript_change_nothing() {
    let home = flushed();
    let first = home.read(NOTE);
    for records in [&morning()[..], &morning()[3..], &morning()[..1], &morning()[1..3]] {
        home.pipe(jsonl(records.to_vec()), FLUSH).ok();
        assert_eq!(home.read(NOTE), first);
    }
}

#[test]
fn a_turn_that_was_still_running_gets_its_last_reply() {
    let home = flushed();
    home.pipe(jsonl([turn("b", "15T01:05", "Plot next week", "Sent the chart.")]), FLUSH).ok();
    assert!(home.read(NOTE).contains("Done: Sent the chart.") && !home.read(NOTE).contains("tides.png"));
}

#[test]
fn edits_and_deletions_stay() {
    let home = flushed();
    let edited = home.read(NOTE).replace("with pip", "badly").replace("use uv", "use uv, always");
    let edited: String =
        edited.split_inclusive('\n').filter(|line| !line.contains("Plot") && !line.contains("chart")).collect();
    home.write(NOTE, &edited).pipe(jsonl(morning()), FLUSH).ok();
    assert_eq!(home.read(NOTE), edited);
}

#[test]
fn each_turn_goes_to_its_own_day_and_heartbeats_go_nowhere() {
    let (home, mut beat) = (Home::new(), turn("h", "15T01:00", "[OpenClaw heartbeat poll]", "HEARTBEAT_OK"));
    beat["job"] = "heartbeat".into();
    home.pipe(jsonl([turn("a", "14T23:55", "Lock the shed", "Locked."), beat]), FLUSH).ok();
    assert!(home.read("memory/2026-03-14.md").contains("- 23:55 Asked: Lock the shed"));
    assert!(!home.path(NOTE).exists());
}

#[test]
fn the_block_is_never_evidence() {
    assert_eq!(flushed().run("log-extract --all memory").ok().records(), Vec::<Value>::new());
}

#[test]
fn a_real_transcript_is_flushed() {
    let message = |uuid: &str, role: &str, text: &str| {
        json!({"type": role, "uuid": uuid, "sessionId": "s", "cwd": "/home/me/tides", "timestamp": format!("2026-03-15T01:0{uuid}:00Z"),
            "message": {"role": role, "content": [{"type": "text", "text": text}]}})
    };
    let home = Home::new();
    home.write(
        "talk/s.jsonl",
        jsonl([
            message("1", "user", "Add a chart"),
            message("2", "assistant", "Added."),
            message("3", "user", "No, that is wrong. Use uv."),
        ]),
    );
    home.run(&format!("log-extract --since 1d --kind turn,failure,correction,interrupt talk | {FLUSH}")).ok();
    for part in ["- 01:01 (tides) Asked: Add a chart", "  - Done: Added.", "  - Corrected: No, that is wrong. Use uv."]
    {
        assert!(home.read(NOTE).contains(part), "{part} in {}", home.read(NOTE));
    }
}

#[test]
fn a_dry_run_writes_nothing() {
    let home = Home::new();
    assert!(home.pipe(jsonl(morning()), &format!("{FLUSH} --dry-run")).ok().stdout.contains("+- 01:00 Asked: Install"));
    assert!(!home.path("memory").exists());
}

#[test]
fn a_failed_test_is_hidden_and_the_turn_done_only_if_it_later_passed() {
    let test =
        |outcome| json!({"tool": "Bash", "command": "npm test", "outcome": outcome, "does": ["test"], "event": "f"});
    let failure =
        json!({"kind": "failure", "id": "f", "turn": "a", "text": "3 failed", "routine": true, "source": "transcript"});
    for (calls, passed) in [(vec![test("failed")], false), (vec![test("failed"), test("ok")], true)] {
        let (home, mut turn) = (Home::new(), turn("a", "15T01:00", "Run the tests", "All tests pass."));
        turn["calls"] = calls.into();
        home.pipe(jsonl([turn, failure.clone()]), FLUSH).ok();
        assert_eq!((home.read(NOTE).contains("Done"), home.read(NOTE).contains("Failed")), (passed, !passed));
    }
}

#[test]
fn a_reply_that_gives_up_is_not_called_done() {
    let home = Home::new();
    home.pipe(jsonl([turn("a", "15T01:00", "Deploy", "I could not deploy: I have no access.")]), FLUSH).ok();
    assert!(home.read(NOTE).contains("  - Replied: I could not deploy"));
}
