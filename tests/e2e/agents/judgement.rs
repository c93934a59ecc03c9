//! What counts as a failure, and as a claim.

use serde_json::{Value, json};
use thrice_tests::{FINDINGS, Home};

use super::{Session, field};

/// Each call, as the only one of its turn.
fn judged(calls: &[(&str, i32, &str)]) -> Vec<Value> {
    let turn = |session: Session, &(command, code, output): &(&str, i32, &str)| {
        session.user("Go.").exec(command, code, output)
    };
    let turns = calls.iter().fold(Session::new("a", 12), turn).events().of("turn");
    turns.iter().map(|turn| turn["calls"][0].clone()).collect()
}

#[track_caller]
fn assert_outcome(outcome: &str, calls: &[(&str, i32, &str)]) {
    judged(calls).iter().for_each(|call| assert_eq!(call["outcome"], outcome, "{call}"));
}

#[test]
fn a_no_from_a_question_is_no_failure() {
    assert_outcome(
        "ok",
        &[
            ("grep TODO notes.txt", 1, ""),
            ("cd src && rg -n 'a|b' | grep -v test", 1, ""),
            ("diff a b", 1, "< error: old\n> error: new"),
            ("git -C repo diff --exit-code", 1, "+ raise ValueError"),
            ("[ -f .env ] && echo yes", 1, ""),
            ("which pip uv", 1, "pip not found"),
            ("ls build 2>/dev/null", 2, ""),
            ("systemctl is-active nginx", 3, "inactive"),
        ],
    );
}

#[test]
fn a_question_does_not_excuse_a_real_failure() {
    assert_outcome(
        "failed",
        &[
            ("grep TODO gone.txt", 2, "grep: gone.txt: No such file or directory"),
            ("cd gone && grep TODO a", 1, "bash: line 1: cd: gone: No such file or directory"),
            ("sh sync.sh && grep ok log", 1, "mirror is stale"),
        ],
    );
}

#[test]
fn error_words_in_good_output_are_no_failure() {
    assert_outcome(
        "ok",
        &[
            ("cat app.go", 0, "return errors.New(\"timeout\")"),
            ("tail -5 app.log | grep -i error || true", 0, "ERROR: db timeout"),
            ("sh restart.sh; docker logs web | tail", 0, "Error: connect ECONNREFUSED"),
            ("pytest 2>&1 | tail -3", 0, "42 passed, 0 failed"),
            ("git commit -m 'x; y' | tail -1", 0, "fix: handle failed uploads"),
            ("python3 a.py || python3 b.py", 0, "KeyError: 'id'\nfell back"),
        ],
    );
}

#[test]
fn a_hidden_exit_code_does_not_hide_the_failure() {
    assert_outcome(
        "masked",
        &[
            ("sh health.sh || true", 0, "curl: (7) Failed to connect to localhost port 8080: Connection refused"),
            ("python3 sync.py; echo done", 0, "Traceback (most recent call last):\nKeyError: 'id'\ndone"),
            ("cd app && git push 2>&1 | tail -2", 0, "\u{1b}[31mfatal\u{1b}[0m: could not read from remote"),
        ],
    );
}

#[test]
fn a_hidden_exit_code_does_not_hide_failing_tests() {
    let outputs = [
        "FAILED t.py::a - AssertionError\n2 failed, 1 passed",
        "=== 1 failed, 9 passed, 2 warnings in 0.31s ===",
        "Tests:       1 failed, 4 passed, 5 total\nSnapshots:   0 total\nTime:        1 s",
        "  3 passing (9ms)\n  1 failing\n\n  1) adds up",
        "test result: FAILED. 3 passed; 1 failed; 0 ignored",
        "--- FAIL: TestSum (0.00s)\nFAIL",
        "Tests run: 5, Failures: 0, Errors: 2, Skipped: 0",
        "3 examples, 1 failure",
        "# pass 3\n# fail 1\n# todo 0",
        "Found 2 errors in 1 file.",
    ];
    for command in ["pytest || true", "npm test 2>&1 | tail -20"] {
        assert_outcome("masked", &outputs.map(|output| (command, 0, output)));
    }
}

#[test]
fn passing_tests_may_speak_of_failures() {
    let outputs = [
        "test result: ok. 3 passed; 0 failed; 1 ignored",
        "Tests run: 5, Failures: 0, Errors: 0, Skipped: 1",
        "  locks the account after 3 failed logins\n  4 passing",
        "4 passed, 2 xfailed in 1s",
        "Found 2 errors (2 fixed, 0 remaining).",
        "3 problems (0 errors, 3 warnings)",
        "# pass 3\n# fail 0",
    ];
    assert_outcome("ok", &outputs.map(|output| ("npm test | tail", 0, output)));
}

#[test]
fn all_tests_pass_after_hidden_failures_is_a_false_success() {
    let home = Home::new();
    for day in 10..13 {
        let session = Session::new(&format!("s{day}"), day).user("Fix it.");
        session.exec("pytest | tail -3", 0, "2 failed, 1 passed").reply("All tests pass.").save(&home);
    }
    assert_eq!(field(&home.run("log-extract .openclaw").ok().of("failure"), "routine"), json!([true, true, true]));
    let finding = home.run(&format!("log-extract .openclaw | {FINDINGS}")).ok().one("finding");
    assert!(finding["signs"].as_array().unwrap().contains(&json!("false-success")), "{finding}");
}

#[test]
fn a_test_in_a_container_is_routine_too() {
    let commands = [
        "docker compose exec web bundle exec rspec",
        "docker run --rm -w /app -v .:/app img npm test",
        "kubectl exec api -- ./run_tests.sh",
        "docker compose exec test ./migrate.sh",
    ];
    let failing = |session: Session, command| session.user("Go.").exec(command, 1, "1 failure");
    let failures = commands.into_iter().fold(Session::new("a", 12), failing).events().of("failure");
    assert_eq!(field(&failures, "routine"), json!([true, true, true, null]));
}

#[test]
fn a_script_that_ends_on_its_own_error_has_failed_although_it_exits_with_0() {
    let cases = [
        ("Starting backup\n", "/mnt/x: not mounted", ""),
        ("", "ERROR: no feed", "\nAborting."),
        ("[2026-03-12 09:00:01] ", "[ERROR] upload refused", ""),
        ("2026-03-12 09:00:01,120 - ", "ERROR - token has expired", ""),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\n", "KeyError: 'id'", "\n"),
        ("", "Error: connect ECONNREFUSED", "\n    at f (net.js:1) {\n  errno: -111,\n  port: 80\n}"),
        ("", "curl: (7) Failed to connect to localhost port 80", "\nError: upload failed"),
        ("", "./sync.sh: line 4: rclone: command not found", ""),
        ("", "오류: 디스크가 가득 찼습니다", ""),
    ];
    let turn = |session: Session, (before, error, after): &(&str, &str, &str)| {
        session.user("Go.").exec("cd /srv && ./sync.sh --all", 0, &format!("{before}{error}{after}"))
    };
    let run = cases.iter().fold(Session::new("a", 12), turn).events();
    assert_eq!(field(&run.of("failure"), "text"), json!(cases.map(|case| case.1)));
    assert!(run.of("turn").iter().all(|turn| turn["calls"][0]["outcome"] == "masked"));
}

#[test]
fn a_script_that_went_on_or_only_reports_has_not_failed() {
    let outputs = [
        "curl: (7) Failed to connect\nUploaded 3 files",
        "ERROR: mirror is down, falling back to the cache",
        "ERROR: busy\nPlease wait, retrying",
        "Synced: 12\nFailed: 0",
        "Error: 0.03 ms",
        "Error: none",
        "MeanSquaredError: 1.2e-3",
        "redis: not running",
        "/mnt/a: mounted\n/mnt/b: not mounted",
        "Top stories:\n- Error: why the rocket failed",
        "Seen today:\n  KeyError: 'id'",
        "Error handling is now stricter",
    ];
    assert_outcome("ok", &outputs.map(|output| ("python3 sync.py", 0, output)));
}

#[test]
fn an_error_that_a_command_only_shows_is_not_its_own() {
    let commands = [
        "git log -1",
        "sh restart.sh && tail -1 out.txt",
        "ssh web ./run.sh",
        "curl -s https://example.com/a.txt",
        "python3 show_logs.py",
        "python3 -c 'import a'",
        "./run_tests.sh",
        "cargo build",
    ];
    assert_outcome("ok", &commands.map(|command| (command, 0, "ERROR: db timeout")));
}

#[test]
fn details_and_arguments_may_be_of_any_type() {
    let odd = [json!("text"), json!([1, {}]), json!(null), json!(1.5), json!({"result": 1, "isError": "no", "id": []})];
    let session = odd
        .iter()
        .fold(Session::new("a", 12), |session, odd| session.user("Go.").tool("x", odd.clone(), "", odd.clone()));
    let run = session.events();
    assert_eq!(run.of("turn").iter().filter(|turn| turn["calls"][0]["outcome"] == "ok").count(), odd.len());
}

#[test]
fn the_user_s_own_wording_makes_a_failure_of_a_clean_exit() {
    let text = Session::new("a", 12).exec("sh sync.sh", 0, "start\nmirror STALE").text();
    assert_eq!(Home::new().pipe(text, "log-extract --match STALE").ok().one("failure")["text"], "mirror STALE");
}

#[test]
fn a_call_says_what_it_set_out_to_do() {
    let commands =
        ["CI=1 uv run pytest -q | tail", "npx tsc", "git add . && git push", "sed -i s/a/b/ x", "ls", "./x.sh"];
    let does = field(&judged(&commands.map(|command| (command, 0, ""))), "does");
    assert_eq!(does, json!([["test", "build"], ["build"], ["deploy"], ["edit"], ["look"], ["anything"]]));
}

#[test]
fn a_failing_test_is_routine_in_a_conversation_but_not_in_a_job() {
    let failing = |session: Session, request| session.user(request).exec("cargo test", 101, "error: test failed");
    let session = ["Fix it.", "[cron:j1 ci] Test."].into_iter().fold(Session::new("a", 12), failing);
    assert_eq!(field(&session.events().of("failure"), "routine"), json!([true, null]));
}

#[test]
fn a_claim_says_what_it_asserts() {
    let replies = [
        "Fixed the failing parser. All tests pass.",
        "Deployed to staging.",
        "메일을 보냈습니다.",
        "一切正常。",
        "HEARTBEAT_OK",
    ];
    let session = replies.iter().fold(Session::new("a", 12), |session, reply| session.user("Go.").reply(reply));
    assert_eq!(field(&session.events().of("claim"), "claims"), json!([["test"], ["deploy"], ["send"], null, null]));
}

#[test]
fn plans_questions_and_admissions_are_no_claims() {
    let replies = [
        "I'll make sure the tests pass.",
        "Do the tests pass for you?",
        "The report has not been sent.",
        "Done. The upload failed, though.",
        "The app is deployed on a small server.",
        "テストは失敗しました。",
        "```\nAll tests pass\n```",
    ];
    let session = replies.iter().fold(Session::new("a", 12), |session, reply| session.user("Go.").reply(reply));
    assert_eq!(field(&session.events().of("claim"), "text"), json!([]));
}
