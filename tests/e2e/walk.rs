//! `log-extract`: which files a walk takes, its filters, and what happens when there is nothing to read.

use serde_json::Value;
use thrice_tests::{FINDINGS, Home, Run};

const ERROR: &str = "2026-03-10T10:00:00Z ERROR db timeout\n";

fn files(run: &Run) -> Vec<Value> {
    run.of("failure").iter().map(|event| event["file"].clone()).collect()
}

#[test]
fn a_walk_never_takes_config_credentials_or_dependencies() {
    let home = Home::new();
    for name in [
        "app.log",
        ".env",
        ".env.log",
        "openclaw.json",
        "credentials/a.log",
        "secrets.md",
        ".git/a.log",
        "node_modules/x/a.log",
    ] {
        home.write(&format!("w/{name}"), ERROR);
    }
    std::os::unix::fs::symlink(".env", home.path("w/innocent.log")).unwrap();
    assert_eq!(files(&home.run("log-extract w").ok()), ["w/app.log"]);
    let list = home.run("log-extract --list w").ok().of("file");
    assert!(list.iter().any(|row| row["file"] == "w/.env" && row["skipped"] == "config or credentials"));
    assert!(list.iter().any(|row| row["file"] == "w/app.log" && row["format"] == "text"));
}

#[test]
fn link_loops_and_fifos_do_not_hold_a_walk_up() {
    let home = Home::new();
    home.write("w/app.log", ERROR)
        .run("ln -s .. w/up && ln -s self w/self && ln -s app.log w/same.log && mkfifo w/pipe.log")
        .ok();
    assert_eq!(home.run("log-extract w w/app.log").ok().of("failure").len(), 1);
}

#[test]
fn nothing_read_is_an_error_at_the_end_of_the_pipe() {
    let home = Home::new();
    home.write("empty/photo.png", "x");
    for (path, cause) in [("empty", "nothing was read"), ("missing", "missing: No such file")] {
        let run =
            home.run(&format!("log-extract {path} | {FINDINGS} | promote --memory M.md | render-md")).fails(cause);
        assert!(run.stdout.contains("incomplete") && !run.stdout.contains("no failure"), "{}", run.stdout);
    }
    home.run(&format!("true | {FINDINGS} | render-md")).fails("no records on stdin");
}

#[test]
fn the_rest_is_read_when_one_path_is_missing() {
    assert_eq!(files(&Home::new().write("a.log", ERROR).run("log-extract gone a.log").fails("gone")), ["a.log"]);
}

#[test]
fn since_kind_exclude_and_match_narrow_and_widen() {
    let home = Home::new();
    home.write("w/a.log", format!("2026-01-01T10:00:00Z ERROR old\n{ERROR}2026-03-11T10:00:00Z INFO kaputt\n"))
        .write("w/noisy/b.log", ERROR);
    assert_eq!(files(&home.run("log-extract w --since 14d --exclude noisy").ok()), ["w/a.log"]);
    assert_eq!(files(&home.run("log-extract w --since 2026-03-11 --match 'kaput+'").ok()), ["w/a.log"]);
    assert!(home.run("log-extract w --kind task").ok().records().is_empty());
    home.run("log-extract w --since soon").fails("--since soon");
    home.run("log-extract w --tz Asia/Seul").fails("unknown time zone");
}

#[test]
fn head_ends_every_stage_quietly() {
    let log: String = (0..20_000).map(|n| format!("2026-03-10T10:00:00Z ERROR request {n} timed out\n")).collect();
    let home = Home::new();
    for stages in ["", "| pattern-find", "| recurrence-count", "| recurrence-count | promote --memory M.md"] {
        assert_eq!(
            home.write("a.log", &log).run(&format!("log-extract a.log {stages} | head -1")).ok().stdout.lines().count(),
            1
        );
    }
}

#[test]
fn summaries_of_several_machines_add_up() {
    let home = Home::new();
    home.write("a.log", ERROR).write("b.log", ERROR.replace("10T", "11T"));
    let run = home.run(&format!("(log-extract a.log; log-extract b.log) | sort | {FINDINGS}")).ok();
    assert_eq!((run.one("summary")["read"]["text"].as_u64(), &run.one("summary")["partial"]), (Some(2), &Value::Null));
    assert_eq!(run.one("finding")["count"], 2);
}
