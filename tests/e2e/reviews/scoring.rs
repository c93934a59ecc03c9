//! `review-score`. The clock stands on Sunday 2026-03-15, in week 11.

use serde_json::{Value, json};
use thrice_tests::Home;

use super::{SCORE, card, log, run_at, score_with};

const TARGETS: &str = "Morning_Brief: {duration_sec: 10-30, tokens: 500}\n_default: {duration_sec: 5, tokens: 50}\n";

fn failure_at(time: &str) -> Value {
    json!({"kind": "failure", "text": "/mnt/x: not mounted", "time": format!("{time}:05Z"), "turn": time, "source": "transcript"})
}

fn action(home: &Home, pipeline: &str) -> Value {
    card(&home.run(pipeline).ok(), "brief")["actions"][0].clone()
}

#[test]
fn a_week_that_crosses_new_year_is_one_week_and_is_compared_with_the_one_before() {
    let mut home = Home::new();
    for (day, score) in [("2026-12-27", 5), ("2026-12-28", 6), ("2027-01-03", 9), ("2027-01-04", 1)] {
        log(&home, &format!("{day}T07:00"), &format!("job {score}"));
    }
    for (now, flags) in [
        ("2027-01-03T23:30:00Z", ""),
        ("2027-01-05T00:00:00Z", "--week last"),
        ("2027-06-01T00:00:00Z", "--week 2026-w53"),
    ] {
        let week = card(&home.at(now).run(&format!("{SCORE} {flags}")).ok(), "");
        assert_eq!(
            json!([week["week"], week["mean_score"], week["change"]["mean_score"]]),
            json!(["2026-W53", 7.5, 2.5])
        );
    }
}

#[test]
fn a_week_that_does_not_exist_or_has_not_begun_is_refused() {
    let home = Home::new();
    home.run("review-score --week 2025-W53").fails("is not a week");
    home.run("review-score --week 2026-W12").fails("has not begun");
}

#[test]
fn each_job_is_judged_by_its_own_target_and_measured_figures_replace_estimates() {
    let home = Home::new();
    log(home.write("t.yaml", TARGETS), "2026-03-10T07:01", "'morning brief' 8 100 100 --duration 99");
    log(&home, "2026-03-10T08:00", "ping 8 100 40");
    let run = score_with(&home, [run_at("2026-03-10T07:00", "Morning-Brief", "ok")], "--targets t.yaml");
    let brief = card(&run, "morning brief");
    assert_eq!(
        brief["tokens"],
        json!({"mean": 900.0, "basis": "measured", "count": 1, "target": 500.0, "over": 1, "met": false})
    );
    assert_eq!(brief["duration_sec"]["met"], true);
    assert_eq!(
        json!([card(&run, "ping")["tokens"]["basis"], card(&run, "ping")["target"]]),
        json!(["supplied", "_default"])
    );
    assert_eq!(json!([card(&run, "")["unmatched"], card(&run, "")["tokens"]["basis"]]), json!([["ping"], "supplied"]));
}

#[test]
fn a_bad_targets_file_is_named_with_its_cause() {
    let home = Home::new();
    for (yaml, cause) in [
        ("a: {tokens: many}", "t.yaml: a: tokens must be a number"),
        ("a: {duration: 5}", "use duration_sec"),
        ("a: {tokens: 1}\na: {tokens: 2}", "duplicate"),
        ("a-b: {tokens: 1}\nA_B: {tokens: 2}", "name the same job"),
        ("", "no targets"),
    ] {
        home.write("t.yaml", yaml).run("review-score --targets t.yaml").fails(cause);
    }
}

#[test]
fn what_cannot_be_measured_is_unknown() {
    let home = Home::new();
    log(&home, "2026-03-10T07:00", "job --status ok");
    let week = card(&home.run(&format!("{SCORE} --now 2026-03-14T10:00:00Z")).ok(), "");
    assert!(week["criteria"].as_object().unwrap().values().all(|criterion| criterion["result"] == "unknown"), "{week}");
    assert_eq!(week["leniency_default"], 1);
}

#[test]
fn the_criteria_are_strict_where_they_say_over() {
    let home = Home::new();
    (0..5).for_each(|n| {
        log(&home, &format!("2026-03-10T0{n}:01"), if n == 0 { "job 7 --too-easy yes" } else { "job 7" })
    });
    let runs = (0..10).map(|hour| run_at(&format!("2026-03-10T0{hour}:00"), "job", "ok"));
    let criteria = &card(&score_with(&home, runs, ""), "")["criteria"];
    assert_eq!(criteria["recording_rate"], json!({"value": 50.0, "goal": 50.0, "result": "missed"}));
    assert_eq!(criteria["leniency_rate"], json!({"value": 20.0, "goal": 20.0, "result": "missed"}));
    assert_eq!(criteria["mean_score"]["result"], "met");
}

#[test]
fn the_recording_rate_counts_each_run_once_and_no_daemon() {
    let home = Home::new();
    ["09", "10"].iter().for_each(|day| log(&home, &format!("2026-03-{day}T07:01"), "job 8"));
    let logged = |job| json!({"kind": "run", "text": "x", "time": "2026-03-10T07:00:02Z", "source": "log", "job": job});
    let scheduled =
        [("job", "ok"), ("mute", "ok"), ("idle", "skipped")].map(|(job, how)| run_at("2026-03-10T07:00", job, how));
    let week = card(&score_with(&home, scheduled.into_iter().chain([logged("job"), logged("sshd")]), ""), "");
    assert_eq!(json!([week["runs"], week["recording_rate"]]), json!([2, 50.0]));
}

#[test]
fn an_out_of_range_score_is_named_and_left_out_of_the_mean() {
    let home = Home::new();
    log(&home, "2026-03-10T07:00", "job 8");
    let old = "metrics:\n  cron_name: job\n  timestamp: 2026-03-11T07:00:00Z\n  score: 38\n";
    let job = card(&home.write("openclaw/self-review/old.yaml", old).run(SCORE).ok(), "job");
    assert_eq!(
        json!([job["mean_score"], job["out_of_range"][0]["file"]]),
        json!([8.0, "openclaw/self-review/old.yaml"])
    );
}

#[test]
fn calibration_names_the_kind_review_of_a_failed_run_and_no_other() {
    let home = Home::new();
    let times = ["2026-03-09T03:00", "2026-03-10T03:00", "2026-03-11T03:00", "2026-03-11T03:30"];
    let said = ["job 9", "job 3 1 1 error 'not mounted'", "job 4", "job 9"];
    times.iter().zip(said).for_each(|(time, said)| log(&home, time, said));
    let events =
        times.map(|time| run_at(time, "job", "ok")).into_iter().chain(times[..3].iter().map(|time| failure_at(time)));
    let job = card(&score_with(&home, events, ""), "job");
    let days: Vec<_> = job["calibration"].as_array().unwrap().iter().map(|case| &case["review"]["day"]).collect();
    assert_eq!(days, ["2026-03-09", "2026-03-11"]);
    assert_eq!(
        json!([job["failed_runs"], job["calibration"][0]["failure"]["text"]]),
        json!([3, "/mnt/x: not mounted"])
    );
}

#[test]
fn a_failure_that_was_recovered_does_not_count_against_a_review() {
    let (home, mut failure) = (Home::new(), failure_at("2026-03-10T03:00"));
    log(&home, "2026-03-10T03:01", "job 9");
    failure["signs"] = json!(["recovered"]);
    assert_eq!(
        card(&score_with(&home, [run_at("2026-03-10T03:00", "job", "ok"), failure], ""), "")["miscalibrated"],
        0
    );
}

#[test]
fn an_action_is_open_then_holds_then_does_not_then_is_overdue() {
    let home = Home::new();
    log(
        &home,
        "2026-03-04T07:00",
        "brief 5 1 1 ok 'Calendar times were in UTC' N/A 'Convert times' --deadline 2026-03-20",
    );
    assert_eq!(action(&home, SCORE)["state"], "open");
    log(&home, "2026-03-09T07:00", "brief 5 1 1 ok 'The news feed was empty'");
    assert_eq!(action(&home, SCORE)["state"], "held");
    assert_eq!(action(&home, "log-extract openclaw | grep -v summary | review-score")["state"], "open");
    log(&home, "2026-03-10T07:00", "brief 5 1 1 ok 'Calendar times in UTC again'");
    assert_eq!(
        json!([action(&home, SCORE)["state"], action(&home, SCORE)["returned"]]),
        json!(["returned", ["2026-03-10"]])
    );
    log(&home, "2026-03-21T07:00", "brief 5 1 1 ok 'Calendar times were in UTC'");
    assert_eq!(action(&home, &format!("{SCORE} --now 2026-03-22T23:30:00Z"))["state"], "overdue");
}

#[test]
fn a_week_is_verified_by_the_ledger_or_by_a_reviewer_named_in_a_file() {
    let home = Home::new();
    ["02-24", "03-03", "03-10"].iter().for_each(|day| log(&home, &format!("2026-{day}T07:00"), "job 8"));
    let file = "openclaw/memory/self-review/2026-02-24/job_070000.yaml";
    home.write(file, home.read(file).replace("reviewed_by: null", "reviewed_by: owner"));
    let audit = r#"{"time":"2026-03-15T01:00:00Z","decision":"audit","week":"2026-W11","verdict":"fair","text":"t","model":"m"}"#;
    home.write(
        ".local/state/thrice/ledger.jsonl",
        format!("{{\"thrice\":\"ledger\",\"version\":1}}\n{audit}\n{{\"thrice\":\"end\"}}\n"),
    );
    let week = card(&home.run(SCORE).ok(), "");
    assert_eq!(week["verification"], json!({"verified": ["2026-W09", "2026-W11"], "unverified": ["2026-W10"]}));
    assert_eq!(week["audit"]["verdict"], "fair");
}

#[test]
fn neither_order_nor_repetition_of_the_input_changes_a_scorecard() {
    let mut home = Home::new();
    home.env("TZ", "Asia/Seoul").copy("examples/workspace", "openclaw");
    let cards =
        |filter: &str| home.run(&format!("log-extract openclaw | {filter} | review-score")).ok().of("scorecard");
    assert_eq!(cards("cat"), cards("sort -r"));
    assert_eq!(cards("cat"), cards("sed p"));
}

#[test]
fn csv_has_a_row_a_job_and_no_formula() {
    let home = Home::new();
    log(&home, "2026-03-10T07:00", "'=SUM(A1)' 8");
    let csv = home.run(&format!("{SCORE} --csv")).ok().stdout;
    let starts = ["week,job,reviews,runs,", "2026-W11,(all),1,,,,8,", "2026-W11,'=SUM(A1),1,,,,8,"];
    assert!(csv.lines().count() == 3 && csv.lines().zip(starts).all(|(row, start)| row.starts_with(start)), "{csv}");
}

#[test]
fn a_broken_file_fails_the_pipe_after_the_rest_are_scored() {
    let home = Home::new();
    log(
        home.write("openclaw/memory/self-review/2026-03-09/cut_010203.yaml", "metrics: \""),
        "2026-03-10T07:00",
        "job 8",
    );
    assert_eq!(card(&home.run(SCORE).fails("cut_010203.yaml"), "")["reviews"], 1);
}

#[test]
fn calibration_sees_the_wrappers_failure_and_the_reviews_own_status() {
    let home = Home::new();
    home.run("review-log job -- sh -c 'review-log job 9 1 1 ok none; echo Error: upload failed >&2; exit 1'");
    log(&home, "2026-03-11T03:00", "other 9 1 1 error none");
    let run = home.run(SCORE).ok();
    assert_eq!(card(&run, "job")["calibration"][0]["failure"]["text"], "Error: upload failed");
    assert_eq!(card(&run, "other")["miscalibrated"], 1);
}

#[test]
fn an_action_is_judged_by_the_same_cause_and_a_run_that_worked() {
    for (later, state) in [
        ("5 1 1 ok 'HTTP 401 from the feed API' 'key expired' 'New key'", "held"),
        ("5 1 1 error 'HTTP 401 from the feed API' 'key expired' 'New key'", "open"),
        ("--status skipped", "overdue"),
        ("5 1 1 ok 'No headlines came' 'polled too fast' 'Back off'", "returned"),
    ] {
        let home = Home::new();
        log(&home, "2026-03-03T08:00", "brief 5 1 1 error 'HTTP 429 from the feed API' 'polled too fast' 'Back off'");
        log(&home, "2026-03-10T08:00", &format!("brief {later}"));
        assert_eq!(action(&home, SCORE)["state"], state, "{later}");
    }
}

#[test]
fn a_review_with_only_the_common_fields_is_scored() {
    let review = json!({"kind": "review", "text": "Upload failed: quota exceeded", "job": "sync", "day": "2026-03-10", "fix": "Prune first", "score": 3});
    let job = card(&Home::new().pipe(review.to_string(), "review-score").ok(), "sync");
    assert_eq!(json!([job["problems"], job["mean_score"], job["actions"][0]["text"]]), json!([1, 3.0, "Prune first"]));
}

#[test]
fn a_target_may_have_a_unit() {
    let home = Home::new();
    log(&home, "2026-03-10T07:00", "job 8 1 1 --duration 5");
    for (written, seconds) in [("10 s", 10.0), ("120–180 sec", 180.0), ("2min", 120.0)] {
        home.write("t.yaml", format!("job:\n  duration_sec: {written}\n  tokens: 1,200 tokens\n"));
        assert_eq!(card(&score_with(&home, [], "--targets t.yaml"), "job")["duration_sec"]["target"], seconds);
    }
}
