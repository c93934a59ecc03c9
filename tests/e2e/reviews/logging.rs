//! `review-log` with a job's own answers.

use serde_json::json;
use thrice_tests::{Home, repository};

const TODAY: &str = "openclaw/memory/self-review/2026-03-15";

#[test]
fn eight_arguments_make_a_file_under_the_local_date_and_print_its_record() {
    let mut home = Home::new();
    home.env("TZ", "Asia/Seoul").at("2026-05-01T22:15:02Z");
    let printed = home
        .run("review-log '빨래 알림' 6.5 140 260 ok '비 예보 누락' '기온만 조회' '강수 확률 조회'")
        .ok()
        .one("review");
    let yaml = home.read("openclaw/memory/self-review/2026-05-02/빨래_알림_071502.yaml");
    assert!(yaml.contains("  am_i_being_too_easy: true\n") && yaml.contains("  deadline: \"2026-05-09\"\n"), "{yaml}");
    assert_eq!(
        printed["review"]["basis"],
        json!({"score": "supplied", "tokens_in": "supplied", "tokens_out": "supplied"})
    );
    assert_eq!(printed["review"]["too_easy"], "default");
    assert_eq!(printed, home.run("log-extract ~/openclaw").ok().one("review"));
}

#[test]
fn named_flags_write_the_stored_layout_byte_for_byte() {
    let home = Home::new();
    home.run(
        "review-log --tz Asia/Seoul --now 2026-03-03T07:00:52+09:00 --dir ws --name morning-briefing --score 6 --duration 52 \
         --tokens-in 4300 --tokens-out 1300 --status ok --why 'The calendar API returns UTC and I printed it as is' \
         --what-went-wrong 'Calendar events were listed in UTC, nine hours early' --too-easy yes \
         --next-action 'Convert every calendar time to Asia/Seoul before writing the briefing' \
         --evidence 'The reader noticed before I did'",
    )
    .ok();
    let stored = std::fs::read_to_string(repository().join("tests/fixtures/reviews/written-5.0.1.yaml")).unwrap();
    assert_eq!(home.read("ws/memory/self-review/2026-03-03/morning-briefing_070052.yaml"), stored);
}

#[test]
fn a_name_cannot_leave_the_folder_or_outgrow_a_file_name() {
    let home = Home::new();
    home.run(&format!("review-log ../../x 5; review-log /etc/y 5; review-log .. 5; review-log {} 5", "가".repeat(300)))
        .ok();
    let files = home.run("find . -type f").ok().stdout;
    assert_eq!(files.lines().filter(|file| file.rsplit_once('/').unwrap().0.ends_with(TODAY)).count(), 4, "{files}");
    assert_eq!(files.lines().count(), 4);
}

#[test]
fn eight_identical_reviews_in_one_second_are_all_kept_and_all_read() {
    let home = Home::new();
    home.run("for n in 1 2 3 4 5 6 7 8; do review-log probe 8 & done; wait").ok();
    assert_eq!(home.run("log-extract openclaw").ok().of("review").len(), 8);
}

#[test]
fn an_existing_file_is_never_replaced() {
    let home = Home::new();
    home.write(&format!("{TODAY}/probe_020000.yaml"), "mine");
    home.run("review-log probe 8").ok();
    assert_eq!(home.read(&format!("{TODAY}/probe_020000.yaml")), "mine");
    assert!(home.read(&format!("{TODAY}/probe_020000_2.yaml")).contains("score: 8\n"));
}

#[test]
fn quotes_backslashes_newlines_and_dashes_survive() {
    let mut home = Home::new();
    let text = "- sheet \"B\" not in D:\\pantry\nmeta: {x} # $4.20 'q'";
    home.env("TEXT", text).run("review-log pantry 4 N/A '' error \"$TEXT\" \"$TEXT\" '--force is needed'").ok();
    let review = home.run("log-extract openclaw").ok().one("review");
    assert_eq!([&review["text"], &review["cause"], &review["fix"]], [text, text, "--force is needed"]);
}

#[test]
fn bad_answers_are_refused_and_nothing_is_written() {
    let home = Home::new();
    for score in ["0", "11", "-3", "NaN", "good", "''"] {
        home.run(&format!("review-log job {score} 1 1 ok none none none")).fails("from 1 to 10");
    }
    home.run("review-log job 5 many").fails("TOKENS_IN");
    home.run("review-log job").fails("give a score");
    assert!(!home.path("openclaw").exists());
}

#[test]
fn a_secret_reaches_neither_the_file_nor_the_record() {
    let (home, key) = (Home::new(), format!("ghp_{}", "Zq7".repeat(12)));
    let run = home.run(&format!("review-log job 5 1 1 ok 'used {key}' '{key}' 'rotate {key}' --evidence {key}")).ok();
    let stored = run.stdout + &home.read(&format!("{TODAY}/job_020000.yaml"));
    assert!(stored.contains("[redacted]") && !stored.contains("Zq7"), "{stored}");
}

#[test]
fn a_folder_that_cannot_be_made_is_an_error() {
    let home = Home::new();
    home.write("openclaw", "a file").run("review-log job 5").fails("cannot write in");
}

#[test]
fn no_status_word_loses_a_review() {
    for (word, is_known) in [("partial", true), ("warning", true), ("so-so", false)] {
        let home = Home::new();
        let run = home.run(&format!("review-log job 6 1 1 {word} 'Two feeds missing'"));
        assert_eq!((run.code, run.stderr.is_empty()), (0, is_known));
        assert!(home.read(run.one("review")["file"].as_str().unwrap()).contains(&format!("exit_status: \"{word}\"")));
    }
}

#[test]
fn a_quoted_tilde_is_the_home_folder() {
    let home = Home::new();
    home.run("review-log job 7 --dir '~/ws'").ok();
    assert!(home.path("ws/memory").exists() && !home.path("~").exists());
}
