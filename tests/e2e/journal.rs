//! `log-extract --journal`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use thrice_tests::{FINDINGS, Home, NOW};

use crate::agents::{SESSIONS, Session, field, silent_backup};

const JOURNAL: &str = ".local/state/thrice/journal.jsonl";
const EXTRACT: &str = "log-extract --journal .openclaw";

/// A home whose journal has three failures, on the 10th to the 12th, and whose agent has forgotten them.
fn forgetful() -> Home {
    let home = Home::new();
    (10..13).for_each(|day| silent_backup(&format!("s{day}"), day).save(&home));
    home.run(&format!("{EXTRACT} && rm {SESSIONS}/*")).ok();
    Session::new("chat", 14).user("Hello.").save(&home);
    home
}

fn failures(home: &Home, command: &str) -> usize {
    home.run(command).ok().of("failure").len()
}

#[test]
fn an_incident_still_counts_after_its_file_is_gone() {
    let finding = forgetful().run(&format!("{EXTRACT} | {FINDINGS}")).ok().one("finding");
    assert_eq!((&finding["count"], &finding["signs"][0]), (&json!(3), &json!("false-success")));
}

#[test]
fn what_is_read_again_replaces_what_was_kept_even_under_a_new_name() {
    let home = Home::new();
    Session::new("a", 12).user("Go.").save(&home);
    home.run(&format!("{EXTRACT} && rm {SESSIONS}/a.jsonl")).ok();
    home.write(&format!("{SESSIONS}/a.jsonl.reset.1"), Session::new("a", 12).user("Go.").reply("Gone.").text());
    assert_eq!(home.run(EXTRACT).ok().one("turn")["reply"], "Gone.");
    assert_eq!(home.read(JOURNAL).matches("Go.").count(), 1);
}

#[test]
fn only_the_paths_asked_for_are_replayed_from_any_working_folder() {
    let home = forgetful();
    home.write("other/app.log", "2026-03-14 09:00:00 INFO started\n");
    assert_eq!(failures(&home, "log-extract --journal other"), 0);
    assert_eq!(failures(&home, "cd other && log-extract --journal ../.openclaw/agents/"), 3);
}

#[test]
fn filters_apply_to_what_is_replayed_and_lose_nothing() {
    let home = forgetful();
    assert_eq!(failures(&home, &format!("{EXTRACT} --since 2026-03-12")), 1);
    assert_eq!(failures(&home, &format!("{EXTRACT} --kind claim")), 0);
    assert_eq!(failures(&home, &format!("{EXTRACT} --exclude 's10.*'")), 2);
    assert_eq!(failures(&home, EXTRACT), 3);
}

#[test]
fn what_people_edit_is_read_afresh() {
    let home = Home::new();
    assert_eq!(
        failures(home.write("memory/2026-03-12.md", "- The backup failed.\n"), "log-extract --journal memory"),
        1
    );
    assert_eq!(failures(home.write("memory/2026-03-12.md", "- A quiet day.\n"), "log-extract --journal memory"), 0);
}

#[test]
fn with_nothing_left_to_read_coverage_is_partial() {
    let run = forgetful().run(&format!("rm {SESSIONS}/* && {EXTRACT}")).ok();
    assert!(run.one("summary")["partial"].as_str().unwrap().starts_with("only the journal was read"));
}

#[test]
fn it_is_private_and_redacted() {
    let home = Home::new();
    Session::new("a", 12).exec(&format!("deploy --token {}", "Zq7".repeat(14)), 1, "denied").save(&home);
    home.run(EXTRACT).ok();
    assert!(home.read(JOURNAL).contains("deploy --token [redacted]") && !home.read(JOURNAL).contains("Zq7"));
    assert_eq!(home.path(JOURNAL).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn events_go_after_ninety_days() {
    let mut home = forgetful();
    assert_eq!(failures(home.at("2026-06-10T02:00:00Z"), EXTRACT), 1);
    assert!(!home.read(JOURNAL).contains("2026-03-11"));
}

#[test]
fn a_wrong_clock_does_not_wipe_it() {
    let mut home = forgetful();
    for wrong in ["1999-01-01T00:00:00Z", "2036-01-01T00:00:00Z", "2036-01-02T00:00:00Z"] {
        home.at(wrong).run(EXTRACT).ok();
    }
    assert_eq!(failures(home.at(NOW), EXTRACT), 3);
}

#[test]
fn a_leap_of_years_is_believed_after_a_week() {
    let mut home = forgetful();
    home.at("2029-01-01T00:00:00Z").run(EXTRACT).ok();
    home.at("2029-01-08T00:00:00Z").run(EXTRACT).ok();
    assert!(!home.read(JOURNAL).contains("not mounted"));
}

#[test]
fn eight_runs_at_once_lose_nothing() {
    let home = Home::new();
    for day in 1..9 {
        home.write(&format!("agents/{day}/a.jsonl"), silent_backup(&format!("s{day}"), day).text());
    }
    home.run("for each in agents/*; do log-extract --journal $each > /dev/null & done; wait; rm agents/*/*").ok();
    assert_eq!(failures(&home, "log-extract --journal agents"), 8);
}

#[test]
fn the_lock_is_free_while_the_replay_waits_on_a_full_pipe() {
    let home = Home::new();
    (0..1000).fold(Session::new("a", 12), |session, n| session.user(&format!("Request {n}."))).save(&home);
    home.run(&format!("{EXTRACT} && rm {SESSIONS}/*")).ok();
    let run = home.run(&format!("{EXTRACT} | {{ read -r first; {EXTRACT} > /dev/null; cat; }}")).ok();
    assert_eq!(run.of("turn").len(), 999);
}

#[test]
fn a_stored_version_1_journal_is_read() {
    let home = Home::new();
    let run = home
        .copy("tests/fixtures/journal/version-1.jsonl", JOURNAL)
        .pipe("INFO started\n", "log-extract --journal")
        .ok();
    assert_eq!(field(&run.of("failure"), "text"), json!(["/mnt/x: not mounted"]));
    assert!(home.read(JOURNAL).contains("db timeout"));
}

#[test]
fn a_newer_or_damaged_journal_is_refused_untouched_and_tonight_is_still_printed() {
    let home = forgetful();
    let whole = home.read(JOURNAL);
    for (content, cause) in [
        (whole.replacen(r#""version":1"#, r#""version":2"#, 1), "journal.jsonl: a newer Thrice"),
        (whole.replace("{\"thrice\":\"end\"}\n", ""), "journal.jsonl: the file is cut short"),
        (whole.replacen(r#""id""#, r#""di""#, 1), "journal.jsonl: line 4 is damaged"),
    ] {
        assert_eq!(home.write(JOURNAL, &content).run(EXTRACT).fails(cause).one("turn")["text"], "Hello.");
        assert_eq!(home.read(JOURNAL), content);
    }
}
