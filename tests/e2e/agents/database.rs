use std::sync::atomic::{AtomicBool, Ordering};

use rusqlite::{Connection, params};
use serde_json::{Value, json};
use thrice_tests::Home;

use super::openclaw::run_record;
use super::{SESSIONS, Session, field, silent_backup};

const AGENT: &str = ".openclaw/agents/main/agent/openclaw-agent.sqlite";
const STATE: &str = ".openclaw/state/openclaw.sqlite";
const TRANSCRIPTS: &str = "CREATE TABLE transcript_events (session_id, seq, created_at, event_json, event_zstd, PRIMARY KEY (session_id, seq))";
const TASK_RUNS: &str =
    "CREATE TABLE task_runs (runtime, task_kind, source_id, label, status, started_at, ended_at, error, detail_json)";

fn database(home: &Home, name: &str, schema: &str) -> Connection {
    let connection = Connection::open(home.write(name, "").path(name)).unwrap();
    connection
        .execute_batch(&format!(
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF; {schema}"
        ))
        .unwrap();
    connection
}

/// Long entries are compressed, as OpenClaw does it.
fn insert(connection: &Connection, session: &Session) {
    for (seq, entry) in session.entries.iter().enumerate() {
        let (json, id) = (entry.to_string(), session.entries[0]["id"].as_str());
        let frame = (json.len() > 1024).then(|| zstd::encode_all(json.as_bytes(), 0).unwrap());
        let row = params![id, seq as i64, session.millis, frame.is_none().then_some(&json), frame];
        connection.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", row).unwrap();
    }
}

#[test]
fn a_live_database_is_read_while_another_connection_writes() {
    let (home, is_over) = (Home::new(), &AtomicBool::new(false));
    let writer = database(&home, AGENT, TRANSCRIPTS);
    insert(&writer, &silent_backup("first", 12));
    let runs = std::thread::scope(|scope| {
        scope.spawn(move || {
            (0..300).for_each(|n| insert(&writer, &Session::new(&format!("chat{n}"), 13).user("Hello.")));
            writer.execute_batch("BEGIN IMMEDIATE").unwrap();
            insert(&writer, &silent_backup("uncommitted", 14));
            while !is_over.load(Ordering::Relaxed) {
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
        });
        let runs = [(); 3].map(|()| home.run("log-extract .openclaw"));
        is_over.store(true, Ordering::Relaxed);
        runs
    });
    for run in runs {
        assert_eq!(run.ok().one("failure")["file"], format!("{AGENT}#first"));
    }
}

#[test]
fn compressed_rows_are_read_and_an_imported_transcript_counts_once() {
    let home = Home::new();
    let session = Session::new("a", 12).user("Dump.").exec(
        "sh dump.sh",
        2,
        &("row\n".repeat(900) + "fatal: disk quota exceeded"),
    );
    insert(&database(&home, AGENT, TRANSCRIPTS), &session);
    assert_eq!(home.run("log-extract .openclaw").ok().one("failure")["text"], "fatal: disk quota exceeded");
    session.save(&home);
    assert_eq!(home.run("log-extract .openclaw").ok().of("failure").len(), 1);
}

#[test]
fn a_session_of_many_pages_is_read_whole_and_since_skips_old_rows() {
    let home = Home::new();
    let (connection, padding) = (database(&home, AGENT, TRANSCRIPTS), "x".repeat(700));
    insert(&connection, &(0..1500).fold(Session::new("long", 2), |session, _| session.user(&padding)));
    insert(&connection, &silent_backup("recent", 14));
    assert_eq!(home.run("log-extract .openclaw").ok().of("turn").len(), 1501);
    assert_eq!(home.run("log-extract --since 3d .openclaw").ok().one("summary")["lines"], 5);
}

#[test]
fn sessions_come_out_in_the_order_of_their_ids_whichever_is_read_first() {
    let home = Home::new();
    let (connection, ids) = (database(&home, AGENT, TRANSCRIPTS), (100..180).map(|n| format!("s{n}")));
    insert(&connection, &(0..600).fold(Session::new("long", 12), |session, _| session.user("Hello.")));
    ids.clone().rev().for_each(|id| insert(&connection, &Session::new(&id, 12).user("Hello.")));
    let expected: Vec<_> =
        vec!["long".to_owned(); 600].into_iter().chain(ids).map(|id| format!("{AGENT}#{id}")).collect();
    assert_eq!(field(&home.run("log-extract .openclaw").ok().of("turn"), "file"), json!(expected));
}

#[test]
fn a_deleted_session_is_read_from_its_archive_row() {
    let home = Home::new();
    let schema =
        format!("{TRANSCRIPTS}; CREATE TABLE session_transcript_archives (session_id, session_key, archive_blob)");
    let blob = zstd::encode_all(Session::new("a", 12).user("No, use uv.").text().as_bytes(), 0).unwrap();
    let insert = "INSERT INTO session_transcript_archives VALUES ('a', 'agent:main:discord:channel:1', ?)";
    database(&home, AGENT, &schema).execute(insert, [blob]).unwrap();
    assert_eq!(home.run("log-extract .openclaw").ok().one("correction")["origin"], "guest");
}

#[test]
fn task_runs_give_the_true_status_and_background_failures() {
    let home = Home::new();
    let rows = r#"INSERT INTO task_runs VALUES
        ('cron', '', 'j2', 'heartbeat', 'failed', 1773306000000, 1773306001000, 'no-route', '{"status":"skipped"}'),
        ('cli', 'exec', 'kelp', 'sh job.sh', 'failed', 1773306000000, 1773306001000, 'Command failed', '{"exitCode":3}'),
        ('subagent', '', 'x', NULL, 'failed', 1773306000000, 1773306001000, 'repeats a transcript', '{}')"#;
    database(&home, STATE, &format!("{TASK_RUNS}; {rows}"));
    let run = home.run("log-extract .openclaw").ok();
    assert_eq!((&run.one("run")["job"], &run.one("run")["status"]), (&json!("heartbeat"), &json!("skipped")));
    assert_eq!(run.one("failure")["exit_code"], 3);
}

#[test]
fn cron_run_logs_are_preferred_to_their_copies_in_task_runs() {
    let home = Home::new();
    let schema = "CREATE TABLE task_runs (runtime, status); INSERT INTO task_runs VALUES ('cron', 'failed');
        CREATE TABLE cron_jobs (job_id, name, job_json); INSERT INTO cron_jobs VALUES ('j1', 'backup', '{}');
        CREATE TABLE cron_run_logs (job_id, ts, entry_json)";
    let insert = "INSERT INTO cron_run_logs VALUES ('j1', 1773306005000, ?)";
    database(&home, STATE, schema).execute(insert, [run_record(12, "ok").to_string()]).unwrap();
    let runs = home.run("log-extract .openclaw").ok().of("run");
    let measured: Vec<Value> = ["job", "tokens_in", "tokens_out", "duration_ms"].map(|name| field(&runs, name)).into();
    assert_eq!(json!(measured), json!([["backup"], [1600], [100], [5000]]));
}

#[test]
fn a_store_that_cannot_be_opened_or_has_changed_is_an_error_that_names_it() {
    let unknown_rows =
        format!(r#"{TRANSCRIPTS}; INSERT INTO transcript_events VALUES ('a', 0, 1, '{{"op":1}}', NULL)"#);
    for schema in
        [None, Some("CREATE TABLE events_v2 (x)"), Some("CREATE TABLE transcript_events (x)"), Some(&unknown_rows)]
    {
        let home = Home::new();
        home.write(".openclaw/workspace/memory/2026-03-12.md", "- Watered the plants.\n")
            .write(AGENT, "damaged ".repeat(99));
        drop(schema.map(|schema| database(&home, AGENT, schema)));
        home.run("log-extract .openclaw").fails("openclaw-agent.sqlite: ");
    }
}

#[test]
fn a_database_without_transcripts_is_fine_while_they_are_still_in_files() {
    let home = Home::new();
    database(&home, AGENT, "CREATE TABLE auth_profile_store (x)");
    silent_backup("a", 12).save(home.write(&format!("{SESSIONS}/sessions.json"), "{}"));
    assert_eq!(home.run("log-extract .openclaw").ok().of("failure").len(), 1);
}
