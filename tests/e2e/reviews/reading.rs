//! `log-extract` on self-review files.

use serde_json::json;
use thrice_tests::{FINDINGS, Home};

use super::log;

const FILE: &str = "memory/self-review/2026-05-02/job_071502.yaml";

fn with_fixture(name: &str) -> Home {
    let mut home = Home::new();
    home.env("TZ", "Asia/Seoul")
        .at("2026-05-04T12:00:00+09:00")
        .copy(&format!("tests/fixtures/reviews/{name}.yaml"), FILE);
    home
}

#[test]
fn the_shell_scripts_review_gives_problem_cause_and_rule_on_the_local_day() {
    let review = with_fixture("script-5.0.1").run("log-extract .").ok().one("review");
    let fields = ["text", "cause", "fix", "job", "day"].map(|field| review[field].clone());
    assert_eq!(fields, ["비 예보 확인 누락", "기온만 조회함", "강수 확률 먼저 조회", "빨래 알림", "2026-05-02"]);
    assert_eq!([&review["rule"], &review["review"]["problem"]], [true, true]);
}

#[test]
fn layout_5_0_with_nothing_wrong_is_no_problem_and_nothing_in_it_is_measured() {
    let review = with_fixture("script-5.0").run("log-extract .").ok().one("review");
    assert_eq!((&review["review"]["problem"], &review["fix"]), (&json!(false), &json!(null)));
    assert_eq!(review["review"]["basis"]["duration_sec"], "supplied");
}

#[test]
fn a_review_that_review_log_once_wrote_is_still_read() {
    let review = with_fixture("written-5.0.1").run("log-extract .").ok().one("review");
    assert_eq!([&review["job"], &review["review"]["too_easy"]], ["morning-briefing", "admitted"]);
}

#[test]
fn a_newer_layout_is_refused_and_left_alone() {
    let home = with_fixture("written-5.0.1");
    for newer in [home.read(FILE).replace("5.0.1", "5.1"), "metrics: [1]\nmeta:\n  version: 6\n".to_owned()] {
        assert!(home.write(FILE, &newer).run("log-extract .").fails("upgrade Thrice").records().is_empty());
        assert_eq!(home.read(FILE), newer);
    }
}

#[test]
fn a_broken_file_is_named_with_its_line_and_the_rest_are_read() {
    let home = with_fixture("script-5.0.1");
    home.copy("tests/fixtures/reviews/script-broken.yaml", "memory/self-review/2026-05-04/Pantry_180044.yaml");
    let run = home.run("log-extract .").fails("Pantry_180044.yaml");
    assert!(run.stderr.contains("line 12"), "{}", run.stderr);
    assert_eq!(run.of("review").len(), 1);
}

#[test]
fn since_does_not_parse_an_old_broken_file() {
    with_fixture("script-broken").run("log-extract --now 2026-07-01T00:00:00Z --since 14d .").ok();
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_event() {
    let home = with_fixture("script-5.0.1");
    let (clean, text) =
        (home.run("log-extract .").one("review"), format!("\u{feff}{}", home.read(FILE).replace('\n', "\r\n")));
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        assert_eq!(home.write(FILE, bytes).run("log-extract .").ok().one("review"), clean);
    }
}

#[test]
fn loose_numbers_are_read_and_an_unusable_one_is_named() {
    let home = with_fixture("script-5.0.1");
    let loose = home.read(FILE).replace("score: 6.5", "score: 4/10").replace("140", "~300").replace("260", "lots");
    let run = home.write(FILE, loose).run("log-extract .").ok();
    assert_eq!([&run.one("review")["review"]["score"], &run.one("review")["review"]["tokens_in"]], [4.0, 300.0]);
    assert!(run.one("summary")["warnings"][0]["text"].as_str().unwrap().starts_with("tokens_out"));
}

#[test]
fn a_deadline_in_an_ambiguous_spelling_is_named_and_not_guessed() {
    let home = with_fixture("script-5.0.1");
    let run = home.write(FILE, home.read(FILE).replace("2026-05-09", "05/09/2026")).run("log-extract .").ok();
    assert!(run.one("summary")["warnings"][0]["text"].as_str().unwrap().starts_with("deadline"));
}

#[test]
fn a_named_review_in_a_code_fence_is_an_error_and_not_an_empty_log() {
    let home = with_fixture("script-5.0.1");
    home.write("r.yaml", format!("```yaml\n{}```\n", home.read(FILE))).run("log-extract r.yaml").fails("r.yaml");
}

#[test]
fn a_review_with_no_timestamp_is_dated_by_its_path() {
    let home = with_fixture("script-5.0.1");
    home.write(FILE, home.read(FILE).replace("  timestamp: \"2026-05-01T22:15:02Z\"\n", ""));
    assert_eq!(home.run("log-extract .").ok().one("review")["time"], "2026-05-02T07:15:02+09:00");
}

#[test]
fn a_copy_counts_once_and_other_yaml_is_not_opened() {
    let home = with_fixture("script-5.0.1");
    home.write("memory/self-review/archive/2026-05-02/renamed.yaml", home.read(FILE));
    home.write("backup/2026-05-02/config.yaml", "[").write("memory/self-review/targets-by-cron.yaml", "[");
    let run = home.run("log-extract .").ok();
    assert_eq!((run.of("review").len(), &run.one("summary")["read"]), (1, &json!({"review": 2})));
}

#[test]
fn a_problem_on_three_days_recurs_in_the_nightly_loop_and_nothing_wrong_does_not() {
    let home = Home::new();
    for day in ["03-09", "03-11", "03-13"] {
        log(
            &home,
            &format!("2026-{day}T07:00"),
            "brief 6 1 1 ok 'Calendar times were in UTC' N/A 'Convert times first'",
        );
        log(&home, &format!("2026-{day}T08:00"), "'실패 감지' 9 1 1 ok 없음 '정상 실행' 없음");
    }
    let finding = home.run(&format!("log-extract openclaw | {FINDINGS}")).ok().one("finding");
    assert_eq!([&finding["status"], &finding["fix"]], ["recurring", "Convert times first"]);
}
