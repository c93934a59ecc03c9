//! `review-log NAME -- COMMAND`.

use std::os::unix::process::ExitStatusExt;

use serde_json::Value;
use thrice_tests::Home;

fn review(home: &Home) -> Value {
    home.run("log-extract openclaw").ok().one("review")
}

#[test]
fn output_and_status_pass_through_and_the_error_line_is_recorded() {
    let home = Home::new();
    let run = home.pipe("in", "review-log backup -- sh -c 'cat; echo \"error: disk full\" >&2; echo bye >&2; exit 23'");
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (23, "in", "error: disk full\nbye\n"));
    let review = review(&home);
    assert_eq!([&review["text"], &review["status"], &review["origin"]], ["error: disk full", "error", "tool"]);
    assert_eq!(review["exit_code"], 23);
}

#[test]
fn the_duration_is_measured_and_a_score_is_still_supplied() {
    let home = Home::new();
    home.run("review-log nap --score 8 -- sleep 0.1").ok();
    let review = &review(&home)["review"];
    assert!(review["duration_sec"].as_f64().unwrap() >= 0.1 && review["problem"] == false);
    assert_eq!([&review["basis"]["duration_sec"], &review["basis"]["score"]], ["measured", "supplied"]);
}

#[test]
fn much_binary_output_arrives_unchanged() {
    let home = Home::new();
    home.write("blob", (0..3_000_000_u32).map(|n| (n % 251) as u8).collect::<Vec<_>>());
    home.run("review-log copy -- cat blob | cmp - blob").ok();
}

#[test]
fn streams_that_go_to_one_place_keep_their_order() {
    let home = Home::new();
    home.write("job", "for n in $(seq 200); do echo out $n; echo err $n >&2; done");
    assert_eq!(home.run("review-log job -- sh job 2>&1").ok().stdout, home.run("sh job 2>&1").stdout);
}

#[test]
fn a_command_killed_by_a_signal_ends_us_by_the_same() {
    let home = Home::new();
    let status = home.command("exec review-log job -- sh -c 'kill -KILL $$'").status().unwrap();
    assert_eq!(status.signal(), Some(9));
    assert_eq!(review(&home)["text"], "sh was killed by SIGKILL");
}

#[test]
fn a_signal_sent_to_us_reaches_the_command_and_the_review_is_kept() {
    let home = Home::new();
    home.write("job", "trap 'exit 7' TERM; echo ready; until [ -s out ]; do sleep 0.1; done; kill -TERM $PPID; for n in $(seq 100); do sleep 0.1; done");
    assert_eq!(home.run("review-log job -- sh job >out").code, 7);
    assert_eq!(review(&home)["exit_code"], 7);
}

#[test]
fn a_process_left_in_the_background_is_neither_awaited_nor_cut_off() {
    let home = Home::new();
    home.write("job", "(for n in $(seq 100); do [ -e returned ] && echo late && break; sleep 0.1; done) & echo early");
    assert_eq!(home.run("review-log job -- sh job; touch returned").ok().stdout, "early\nlate\n");
}

#[test]
fn the_command_meets_a_closed_pipe_itself() {
    assert_eq!(Home::new().run("review-log job -- yes | head -1").stdout, "y\n");
}

#[test]
fn a_review_that_cannot_be_written_is_said_but_changes_no_status() {
    let home = Home::new();
    let run = home.write("openclaw", "a file").run("review-log job -- echo fine");
    assert_eq!((run.code, &*run.stdout), (0, "fine\n"));
    assert!(run.stderr.contains("the review was not recorded"));
}

#[test]
fn a_missing_command_is_127_and_a_review() {
    let home = Home::new();
    assert_eq!(home.run("review-log job -- ./no-such-program").code, 127);
    assert!(review(&home)["text"].as_str().unwrap().starts_with("cannot run ./no-such-program"));
}

#[test]
fn a_secret_in_the_error_line_is_passed_on_but_not_stored() {
    let (home, key) = (Home::new(), format!("ghp_{}", "Zq7".repeat(12)));
    assert!(home.run(&format!("review-log job -- sh -c 'echo error: bad {key} >&2; exit 1'")).stderr.contains(&key));
    assert!(home.run("cat openclaw/memory/*/*/*").stdout.contains("error: bad [redacted]"));
}
