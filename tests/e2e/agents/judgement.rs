//! What counts as a failure, and as a claim.

use serde_json::{Value, json};
use thrice_tests::Home;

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
