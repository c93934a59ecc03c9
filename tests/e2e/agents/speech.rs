//! What counts as a correction, as a rule, and as work left for later.

use serde_json::{Value, json};
use thrice_tests::Run;

use super::{Session, field};

/// Each message, as the answer to the same piece of work.
fn heard(reply: &str, messages: &[&str]) -> Run {
    let exchange = |session: Session, message: &&str| {
        session.user("Install it.").exec("pip install rich", 0, "").reply(reply).user(message)
    };
    messages.iter().fold(Session::new("a", 12), exchange).events()
}

#[test]
fn a_correction_with_an_instruction_is_its_own_rule() {
    let cases = [
        ("No, use uv.", "use uv."),
        ("Don't use pip here in prod, always use uv", "Don't use pip here in prod, always use uv"),
        ("That's wrong. The build broke. Never install globally.", "Never install globally."),
        ("아니, pip 말고 uv 써", "pip 말고 uv 써"),
        ("不对，以后要用 uv。", "以后要用 uv。"),
        ("違う、pipじゃなくてuvを使って", "pipじゃなくてuvを使って"),
    ];
    let corrections = heard("Installed.", &cases.map(|case| case.0)).of("correction");
    assert_eq!(field(&corrections, "fix"), json!(cases.map(|case| case.1)));
    assert!(
        corrections.iter().all(|event| event["rule"] == true && event["context"] == "pip install rich → Installed.")
    );
}

#[test]
fn a_reply_without_calls_can_be_corrected_too() {
    for (words, rule) in [("No, use uv.", "use uv."), ("아니, pip 말고 uv 써", "pip 말고 uv 써")] {
        for reply in ["Added.", "Run pip install rich."] {
            let run = Session::new("a", 12).user("Add a chart").reply(reply).user(words).events();
            assert_eq!(run.one("correction")["fix"], rule, "{reply}");
        }
    }
}

#[test]
fn a_correction_that_would_mean_nothing_tomorrow_has_no_rule() {
    let messages = [
        "That's wrong.",
        "No, the other one.",
        "Never do that again!",
        "No, use that one for now.",
        "틀렸어",
        "Undo that.",
    ];
    let corrections = heard("Installed.", &messages).of("correction");
    assert_eq!(field(&corrections, "text"), json!(messages));
    assert!(corrections.iter().all(|event| event["fix"].is_null()));
    assert_eq!(field(&corrections, "undone"), json!([null, null, null, null, null, true]));
}

#[test]
fn ordinary_talk_is_no_correction() {
    let messages = [
        "No problem, take your time.",
        "Oops, my mistake, I meant Tuesday.",
        "이 버스 몇 번이야?",
        "No, thanks.",
        "No",
        "Don't forget the changelog.",
        "Don't commit yet.",
        "Add a parser. It should never panic.",
        "Tell me if that's wrong.",
        "Revert commit 3f78685 on the release branch.",
        "There is no config file, so create one.",
        "Why does this print\n```\nNo, that's wrong\n```",
        "아니, 괜찮아",
        "这样对不对？",
        "不用了，谢谢",
        "いいえ、大丈夫です",
    ];
    assert_eq!(field(&heard("Installed.", &messages).of("correction"), "text"), json!([]));
}

#[test]
fn no_to_a_question_is_an_answer_unless_it_sets_a_rule() {
    let run = heard("Shall I push it?", &["No, open a pull request.", "No, never push to main."]);
    assert_eq!(run.one("correction")["fix"], "never push to main.");
}

#[test]
fn a_correction_is_about_the_last_turn_that_the_person_saw() {
    let session = Session::new("a", 12).user("Check.").exec("sh health.sh", 7, "refused").reply("All good.");
    let run = session.user("[OpenClaw heartbeat poll]").reply("HEARTBEAT_OK").user("That's wrong.").events();
    assert_eq!(run.one("correction")["turn"], run.one("failure")["turn"]);
}

#[test]
fn a_correction_has_the_command_that_it_names_or_the_only_one() {
    let (pip, commit) = ("pip install rich", "git commit -m wip");
    for (commands, words, expected) in [
        ([pip, "git status"], "No, use uv.", json!(pip)),
        ([pip, commit], "No, use uv, not pip.", json!(pip)),
        ([commit, pip], "Don't use emojis in commits", json!(commit)),
        ([pip, commit], "No, use uv.", Value::Null),
    ] {
        let session =
            commands.iter().fold(Session::new("a", 12).user("Go."), |session, command| session.exec(command, 0, ""));
        assert_eq!(session.reply("Installed.").user(words).events().one("correction")["command"], expected, "{words}");
    }
}

#[test]
fn work_left_for_later_is_a_task() {
    let tasks = ["Look into the slow backup tonight.", "로그 정리 해둬", "今晚帮我查一下备份", "後でログを調べて"];
    let others =
        ["I'll check it later.", "Check tomorrow's weather.", "See you later!", "Book a table for tonight, please."];
    let events = heard("Installed.", &[tasks, others].concat()).of("task");
    assert_eq!(field(&events, "text"), json!(tasks));
    assert_eq!((&events[0]["done"], &events[0]["project"]), (&Value::Bool(false), &json!("shop")));
}

#[test]
fn a_task_that_only_points_at_its_subject_takes_it_along() {
    let cases = [
        ("The checkout page is slow. Look into it later.", "The checkout page is slow. Look into it later."),
        ("Thanks. Look into this tonight", "Look into this tonight (about: Install it.)"),
        ("해둬", "해둬 (about: Install it.)"),
        ("That worked. Let's leave the migration for later.", "Let's leave the migration for later."),
        ("Let's postpone the upgrade.", "Let's postpone the upgrade."),
    ];
    let tasks = heard("Installed.", &cases.map(|case| case.0)).of("task");
    assert_eq!(field(&tasks, "text"), json!(cases.map(|case| case.1)));
}

#[test]
fn a_secret_in_a_correction_goes_and_a_commit_id_stays() {
    let (key, commit) = (format!("sk-ant-api03-{}", "Zq7".repeat(14)), "3f786850e387550fdab836ed7e6dc881de23001b");
    let run = heard(&format!("Used {key}."), &[&format!("No, use {key} at {commit}.")]);
    assert!(!run.stdout.contains("Zq7"));
    assert_eq!(run.one("correction")["fix"], format!("use [redacted] at {commit}."));
}
