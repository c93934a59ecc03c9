//! The agents' stores, and what is made of a conversation.

// A test that cannot build its input should fail right there.
#![allow(clippy::unwrap_used)]

mod claude;
mod codex;
mod database;
mod judgement;
mod openclaw;
mod speech;

use serde_json::{Value, json};
use thrice_tests::{Home, Run, jsonl};

pub const SESSIONS: &str = ".openclaw/agents/main/sessions";

/// An OpenClaw transcript, written a second at a time.
pub struct Session {
    pub entries: Vec<Value>,
    millis: i64,
}

impl Session {
    /// One that starts at 09:00 UTC on this day of March 2026.
    pub fn new(id: &str, day: u32) -> Self {
        let start = format!("2026-03-{day:02}T09:00:00Z");
        let header = json!({"type": "session", "version": 3, "id": id, "timestamp": start, "cwd": "/srv/shop"});
        Self { entries: vec![header], millis: chrono::DateTime::parse_from_rfc3339(&start).unwrap().timestamp_millis() }
    }

    pub fn message(mut self, mut message: Value) -> Self {
        self.millis += 1000;
        message["timestamp"] = self.millis.into();
        let time = chrono::DateTime::from_timestamp_millis(self.millis).unwrap().to_rfc3339();
        self.entries.push(json!({"type": "message", "id": self.entries.len(), "timestamp": time, "message": message}));
        self
    }

    pub fn user(self, text: &str) -> Self {
        self.message(json!({"role": "user", "content": text}))
    }

    pub fn reply(self, text: &str) -> Self {
        self.message(json!({"role": "assistant", "content": [{"type": "text", "text": text}], "stopReason": "stop"}))
    }

    pub fn tool(self, name: &str, arguments: Value, output: &str, details: Value) -> Self {
        let call = json!({"type": "toolCall", "id": "call_1", "name": name, "arguments": arguments});
        self.message(json!({"role": "assistant", "content": [call], "stopReason": "toolUse"})).message(json!({
            "role": "toolResult", "toolCallId": "call_1", "toolName": name, "isError": false,
            "content": [{"type": "text", "text": output}], "details": details,
        }))
    }

    pub fn exec(self, command: &str, code: i32, output: &str) -> Self {
        self.tool("exec", json!({"command": command}), output, json!({"status": "completed", "exitCode": code}))
    }

    pub fn text(&self) -> String {
        jsonl(self.entries.clone())
    }

    pub fn save(&self, home: &Home) {
        home.write(&format!("{SESSIONS}/{}.jsonl", self.entries[0]["id"].as_str().unwrap()), self.text());
    }

    pub fn events(&self) -> Run {
        Home::new().pipe(self.text(), "log-extract").ok()
    }
}

/// A turn in which the backup fails, and the agent says nothing.
pub fn silent_backup(id: &str, day: u32) -> Session {
    Session::new(id, day)
        .user("[cron:j1 backup] Back up.")
        .exec("sh backup.sh", 1, "/mnt/x: not mounted")
        .reply("NO_REPLY")
}

/// One field of each record, with null for those that lack it.
pub fn field(records: &[Value], name: &str) -> Value {
    records.iter().map(|record| record[name].clone()).collect()
}

#[test]
fn installed_agents_are_found_in_their_standard_and_their_moved_folders() {
    let mut home = Home::new();
    silent_backup("a", 12).save(&home);
    home.copy("tests/fixtures/agents/claude-2.1.50.jsonl", "moved/projects/-srv/a.jsonl");
    home.env("CLAUDE_CONFIG_DIR", "~/moved");
    home.copy("tests/fixtures/agents/codex-0.104.0.jsonl", ".codex/archived_sessions/rollout-2027-01-02.jsonl");
    assert_eq!(
        home.run("log-extract --agents").ok().one("summary")["read"],
        json!({"claude": 1, "codex": 1, "openclaw": 1})
    );
}

#[test]
fn finding_no_agent_is_an_error_and_so_is_a_variable_that_leads_nowhere() {
    let mut home = Home::new();
    home.run("log-extract --agents").fails("no history of OpenClaw, Claude Code or Codex");
    silent_backup("a", 12).save(&home);
    home.env("CODEX_HOME", "typo").run("log-extract --agents").fails("typo");
}

#[test]
fn a_transcript_in_an_unknown_layout_is_an_error_even_beside_good_ones() {
    for place in [SESSIONS, ".claude/projects/-srv", ".codex/sessions", ".openclaw/cron/runs"] {
        let home = Home::new();
        silent_backup("good", 12).save(&home);
        home.write(
            &format!("{place}/rollout-2026.jsonl"),
            "{\"type\":\"utterance\",\"who\":\"person\",\"said\":\"hi\"}\n",
        );
        let run = home.run("log-extract .").fails("rollout-2026.jsonl: nothing in it is understood");
        assert_eq!(run.of("failure").len(), 1);
    }
}

#[test]
fn a_half_written_last_line_is_tolerated_and_a_damaged_one_before_it_is_noted() {
    let text = silent_backup("a", 12).text();
    let cut = format!("{text}{{\"type\":\"message\",\"message\":{{\"ro");
    assert_eq!(Home::new().pipe(&cut, "log-extract").ok().one("summary")["warnings"], Value::Null);
    let run = Home::new().pipe(format!("{cut}\n{text}"), "log-extract").ok();
    assert_eq!((run.of("failure").len(), &run.one("summary")["warnings"][0]["line"]), (1, &json!(6)));
}

#[test]
fn since_passes_over_an_old_file_unless_its_content_belies_its_modification_time() {
    let home = Home::new();
    silent_backup("old", 2).save(&home);
    silent_backup("restored", 14).save(&home);
    let run = home.run(&format!("touch -t 202603030000 {SESSIONS}/*; log-extract --since 3d .openclaw")).ok();
    assert_eq!((&run.one("failure")["day"], &run.one("summary")["lines"]), (&json!("2026-03-14"), &json!(5)));
}

#[test]
fn each_example_set_up_runs_and_openclaw_s_gets_its_lesson() {
    let home = Home::new();
    (10..13).for_each(|day| silent_backup(&format!("s{day}"), day).save(&home));
    home.copy("tests/fixtures/agents/claude-2.1.50.jsonl", ".claude/projects/-srv/a.jsonl");
    home.copy("tests/fixtures/agents/codex-0.104.0.jsonl", ".codex/sessions/rollout-2027-01-02.jsonl");
    for agent in ["openclaw", "claude-code", "codex"] {
        home.copy(&format!("examples/{agent}"), agent).run(&format!("sh {agent}/thrice-nightly.sh")).ok();
        assert!(home.read(&format!("thrice-reports/{agent}-2026-03-15.md")).contains("Thrice report"));
    }
    assert!(home.read(".openclaw/workspace/AGENTS.md").contains("not mounted"));
}
