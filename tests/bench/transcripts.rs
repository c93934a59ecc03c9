//! Seeded conversations, written as OpenClaw (JSONL or SQLite) or Claude Code stores them.

use std::io::Write;
use std::path::Path;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::inputs::{Dice, create, time_of};

const SESSION_BYTES: usize = 500_000;

enum Step {
    Ask(String),
    Call(String),
    Result { output: String, exit: i32 },
    Reply(String),
}

/// A request, one to six commands of which one in twenty fails, and a reply.
fn turn(dice: &mut Dice) -> Vec<Step> {
    let (verb, noun) = (dice.verb(), dice.noun());
    let ask = if dice.rng.u8(..40) == 0 {
        format!("No, use the {noun} script instead.")
    } else {
        format!("Please {verb} the {noun} and tell me how it went.")
    };
    let mut steps = vec![Step::Ask(ask)];
    for _ in 0..dice.rng.u8(1..=6) {
        let (verb, noun) = (dice.verb(), dice.noun());
        let commands = [
            format!("cat src/{noun}.rs"),
            format!("sh scripts/{verb}.sh {noun}"),
            format!("rg -n {verb} src | head -40"),
        ];
        steps.push(Step::Call(commands[dice.rng.usize(..3)].clone()));
        let lines = dice.pick(&[1, 3, 8, 20, 40, 120]);
        let mut output: String = (0..lines)
            .map(|n| {
                format!("{n}: let {} = {}(\"{}\", {})?;\n", dice.noun(), dice.verb(), dice.noun(), dice.rng.u16(..))
            })
            .collect();
        let exit = if dice.rng.u8(..20) == 0 { 2 } else { 0 };
        if exit != 0 {
            output += &format!("{verb}: error: {}", dice.cause());
        }
        steps.push(Step::Result { output, exit });
    }
    let replies = [
        format!("I had to {verb} the {noun} twice, and the rest is as you left it."),
        "Done. All checks pass.".to_owned(),
    ];
    steps.push(Step::Reply(replies[usize::from(dice.rng.u8(..5) == 0)].clone()));
    steps
}

fn openclaw(step: &Step, number: usize, time: DateTime<Utc>) -> Value {
    let assistant = |content: Value, stop: &str| {
        let usage = json!({"input": 800, "output": 50, "cacheRead": 200, "cacheWrite": 0, "totalTokens": 1050, "cost": {"total": 0.003}});
        json!({"role": "assistant", "content": [content], "provider": "local", "model": "m", "usage": usage, "stopReason": stop})
    };
    let mut message = match step {
        Step::Ask(text) => json!({"role": "user", "content": text}),
        Step::Call(command) => assistant(
            json!({"type": "toolCall", "id": format!("call_{number}"), "name": "exec", "arguments": {"command": command}}),
            "toolUse",
        ),
        Step::Result { output, exit } => json!({
            "role": "toolResult", "toolCallId": format!("call_{}", number - 1), "toolName": "exec",
            "content": [{"type": "text", "text": output}],
            "details": {"status": "completed", "exitCode": exit, "durationMs": 47, "aggregated": output}, "isError": *exit != 0
        }),
        Step::Reply(text) => assistant(json!({"type": "text", "text": text}), "stop"),
    };
    message["timestamp"] = time.timestamp_millis().into();
    json!({"type": "message", "id": format!("{number:08x}"), "parentId": format!("{:08x}", number - 1), "timestamp": stamp(time), "message": message})
}

fn claude(step: &Step, number: usize, time: DateTime<Utc>, session: &str) -> Value {
    let assistant = |content: Value| {
        let usage = json!({"input_tokens": 800, "cache_read_input_tokens": 200, "output_tokens": 50});
        json!({"id": format!("msg_{number}"), "role": "assistant", "model": "m", "content": [content], "usage": usage})
    };
    let (message, result) = match step {
        Step::Ask(text) => (json!({"role": "user", "content": text}), None),
        Step::Call(command) => (
            assistant(
                json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": "Bash", "input": {"command": command}}),
            ),
            None,
        ),
        Step::Result { output, exit } => {
            let text = if *exit == 0 { output.clone() } else { format!("Exit code {exit}\n{output}") };
            let block = json!({"type": "tool_result", "content": text, "is_error": *exit != 0, "tool_use_id": format!("toolu_{}", number - 1)});
            (
                json!({"role": "user", "content": [block]}),
                Some(json!({"stdout": output, "stderr": "", "interrupted": false})),
            )
        }
        Step::Reply(text) => (assistant(json!({"type": "text", "text": text})), None),
    };
    let mut line = json!({
        "parentUuid": uuid(number - 1), "isSidechain": false, "cwd": "/home/user/shop", "sessionId": session, "version": "2.1.50",
        "type": message["role"], "message": message, "uuid": uuid(number), "timestamp": stamp(time)
    });
    if let Some(result) = result {
        line["toolUseResult"] = result;
    }
    line
}

fn uuid(number: usize) -> String {
    format!("00000000-0000-4000-8000-{number:012x}")
}

fn stamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// `megabytes` of `openclaw`, `sqlite` or `claude` sessions.
pub fn write(kind: &str, folder: &Path, megabytes: usize, dice: &mut Dice) {
    let (sessions, mut number) = (megabytes * 1_000_000 / SESSION_BYTES, 0);
    let database = (kind == "sqlite").then(|| database(folder));
    for index in 0..sessions {
        let (id, mut time) = (uuid(index), time_of(index, sessions));
        let header = json!({"type": "session", "version": 3, "id": id, "timestamp": stamp(time), "cwd": "/home/user/.openclaw/workspace"});
        let (mut lines, mut bytes) = (if kind == "claude" { vec![] } else { vec![header.to_string()] }, 0);
        while bytes < SESSION_BYTES {
            for step in turn(dice) {
                (number, time) = (number + 1, time + TimeDelta::milliseconds(700));
                let line =
                    if kind == "claude" { claude(&step, number, time, &id) } else { openclaw(&step, number, time) }
                        .to_string();
                bytes += line.len();
                lines.push(line);
            }
        }
        let place = if kind == "claude" { "projects/-home-user-shop" } else { "agents/main/sessions" };
        match &database {
            Some(database) => insert(database, &id, &lines, time),
            None => writeln!(create(&folder.join(format!("{place}/{id}.jsonl"))), "{}", lines.join("\n")).unwrap(),
        }
    }
}

fn database(folder: &Path) -> rusqlite::Connection {
    let path = folder.join("agents/main/agent/openclaw-agent.sqlite");
    drop(create(&path));
    let database = rusqlite::Connection::open(path).unwrap();
    let tables = "PRAGMA synchronous = OFF;
        CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT);
        CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB,
            PRIMARY KEY (session_id, seq));";
    database.execute_batch(tables).unwrap();
    database
}

/// OpenClaw compresses rows of 1 KiB and more.
fn insert(database: &rusqlite::Connection, session: &str, lines: &[String], time: DateTime<Utc>) {
    let batch = database.unchecked_transaction().unwrap();
    batch.execute("INSERT INTO session_windows VALUES (?1, 'agent:main:main')", [session]).unwrap();
    for (line, seq) in lines.iter().zip(0..) {
        let packed = (line.len() >= 1024).then(|| zstd::bulk::compress(line.as_bytes(), 1).unwrap());
        let row = rusqlite::params![session, seq, packed.is_none().then_some(line), time.timestamp_millis(), packed];
        batch
            .prepare_cached("INSERT INTO transcript_events VALUES (?1, ?2, ?3, ?4, ?5)")
            .unwrap()
            .execute(row)
            .unwrap();
    }
    batch.commit().unwrap();
}
