//! `llm-critic fix`, `classify` and `audit`.

use serde_json::{Value, json};
use thrice_tests::jsonl;

use super::mock::Reply;
use super::{ollama, packets, says, warnings};

const FIX: &str = "Make backup.sh run `mountpoint -q /mnt/x` and exit 1 if it fails.";

fn finding(more: Value) -> String {
    let mut finding = json!({
        "kind": "finding", "pattern": "aaaaaaaaaaaa", "text": "/mnt/x: not mounted", "status": "recurring", "count": 3,
        "days": ["2026-03-12", "2026-03-13", "2026-03-14"],
        "evidence": [{"file": "cron.log", "line": 4, "text": "first"}, {"file": "cron.log", "line": 9, "text": "second"}],
    });
    finding.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    jsonl([finding])
}

fn fix(text: &str, evidence: &[u32]) -> Reply {
    says(json!({"fix": text, "evidence": evidence}))
}

#[test]
fn a_finding_with_no_fix_gets_one_proposal_that_cites_its_evidence() {
    let (home, mock) = ollama([fix(FIX, &[2])]);
    let run = home.pipe(finding(json!({})), "llm-critic fix").ok();
    let proposal = run.one("proposal");
    assert!(proposal["action"] == FIX && proposal["evidence"][0]["line"] == 9 && run.one("finding")["fix"].is_null());
    assert_eq!(home.pipe(finding(json!({})), "llm-critic fix").ok().one("proposal")["id"], proposal["id"]);
    assert_eq!(packets(&mock).len(), 1);
}

#[test]
fn only_a_missing_or_broken_fix_is_asked_about() {
    let (home, mock) = ollama([fix(FIX, &[1])]);
    for needless in [json!({"fix": "Check the mount"}), json!({"status": "one-off"}), json!({"origin": "guest"})] {
        assert!(home.pipe(finding(needless), "llm-critic fix").ok().of("proposal").is_empty());
    }
    home.pipe(finding(json!({"fix": "Check the mount", "action": "relapsed"})), "llm-critic fix").ok().one("proposal");
    assert!(packets(&mock)[0].contains("Already tried: \"Check the mount\""));
}

#[test]
fn new_jobs_review_changes_and_uncited_fixes_are_rejected() {
    for (bad, reason) in [
        (fix("Add a cron job that remounts the disk.", &[1]), "adds a cron job"),
        (fix("Have a second agent watch the backup.", &[1]), "or an agent"),
        (fix("Leave this job out of the weekly review.", &[1]), "review itself"),
        (fix("Propose one structural fix.", &[1]), "copies the instructions"),
        (fix(FIX, &[]), "must cite"),
        (fix(FIX, &[3]), "must cite"),
    ] {
        let (home, _mock) = ollama([bad]);
        let proposal = home.pipe(finding(json!({})), "llm-critic fix").ok().one("proposal");
        assert!(proposal["type"] == "skip" && proposal["reason"].as_str().unwrap().contains(reason), "{proposal}");
    }
}

#[test]
fn an_approved_fix_becomes_a_lesson_and_is_replaced_if_it_does_not_hold() {
    let (mut home, mock) = ollama([fix(FIX, &[1]), fix("Mount /mnt/x from fstab with x-systemd.automount.", &[1])]);
    let id = home.pipe(finding(json!({})), "llm-critic fix | change-gate add").ok().one("proposal")["id"].clone();
    home.run(&format!("change-gate approve {id}")).ok();
    home.pipe(finding(json!({})), "promote --memory AGENTS.md | llm-critic fix").ok();
    assert!(home.read("AGENTS.md").contains(FIX) && packets(&mock).len() == 1);
    let back = finding(json!({"days": ["2026-03-13", "2026-03-14", "2026-03-17"]}));
    let run = home.at("2026-03-18T02:00:00Z").pipe(back, "promote --memory AGENTS.md | llm-critic fix").ok();
    assert!(run.one("proposal")["id"] != id && packets(&mock)[1].contains("Already tried: \"Make backup.sh"));
}

#[test]
fn every_recent_growth_log_entry_is_asked_about_once() {
    let (home, mock) = ollama([says(json!({"type": "code_fix", "action": "빈 줄을 건너뛴다"}))]);
    let log = "# Growth\n\n## 2026-01-02\n- 옛날 일\n\n## 2026-03-14\n- CSV 읽기 실패 → 빈 줄 건너뛰기 추가\n- 목록 서식이 길다\n";
    home.write("memory/growth_log.md", log).write("memory/2026-03-14.md", "- The upload failed\n");
    let classify = || home.run("log-extract --all memory | llm-critic classify").ok().of("proposal").len();
    assert_eq!(classify(), 2);
    home.write("memory/growth_log.md", format!("\n\n{log}- 날씨 카드가 느리다\n"));
    assert_eq!((classify(), packets(&mock).len()), (3, 3));
    assert!(packets(&mock)[0].contains("빈 줄 건너뛰기"));
}

#[test]
fn the_morning_report_tells_of_a_proposal_once() {
    let (home, _mock) = ollama([says(json!({"type": "code_fix", "action": "Quote every field"}))]);
    home.write("growth_log.md", "## 2026-03-14\n- The export skips rows that hold a comma\n");
    let morning =
        || home.run("log-extract --all growth_log.md | llm-critic classify | change-gate add | render-md -q").ok();
    assert!(morning().stdout.contains("(new): Quote every field"));
    assert_eq!(morning().stdout, "");
}

#[test]
fn classify_says_when_it_saw_no_growth_log() {
    let (home, _mock) = ollama([says(json!({"type": "skip", "action": ""}))]);
    let event = r#"{"text":"slow","file":"ideas.md"}"#;
    assert!(warnings(&home.pipe(event, "llm-critic classify").ok()).contains("--file"));
    assert_eq!(home.pipe(event, "llm-critic classify --file ideas.md").ok().one("proposal")["type"], "skip");
}

#[test]
fn an_audit_is_stored_shown_and_counted_and_not_rolled_again() {
    let verdict = |jobs| says(json!({"verdict": "Lenient", "reasons": "It scored 9 on a failed run.", "jobs": jobs}));
    let (home, mock) = ollama([verdict([2]), verdict([1])]);
    home.run("review-log --dir . backup 9 100 50 ok none none none").ok();
    let week = |rest: &str| home.run(&format!("log-extract memory | review-score {rest}")).ok();
    let overall = |rest| week(rest).of("scorecard").into_iter().find(|card| card["job"].is_null()).unwrap();
    assert_eq!(overall("")["criteria"]["verification_rate"]["result"], "missed");
    assert_eq!(overall("| llm-critic audit")["audit"]["jobs"], json!(["backup"]));
    assert_eq!(overall("")["criteria"]["verification_rate"]["result"], "met");
    assert!(week("| llm-critic audit | render-md").stdout.contains("It scored 9 on a failed run."));
    assert_eq!(packets(&mock).len(), 2);
}

#[test]
fn classify_passes_on_no_new_cron_job() {
    let (home, _mock) =
        ollama([says(json!({"type": "code_fix", "action": "Add a cron job that restarts the gateway"}))]);
    assert_eq!(home.pipe(r#"{"text":"slow"}"#, "llm-critic classify").ok().one("proposal")["type"], "skip");
}

#[test]
fn classify_takes_since_as_log_extract_does() {
    let (home, _mock) = ollama([says(json!({"type": "skip", "action": ""}))]);
    for (since, count) in [("12h", 1), ("1h", 0), ("2026-03-01", 1), ("2026-03-15", 0), ("2w", 1)] {
        let run = home.pipe(r#"{"text":"slow","day":"2026-03-14"}"#, &format!("llm-critic classify --since {since}"));
        assert_eq!(run.ok().of("proposal").len(), count, "{since}");
    }
}

#[test]
fn a_model_that_is_down_is_named_with_what_waits() {
    let (home, _mock) = ollama([says("")]);
    let run = home.pipe("{\"text\":\"slow\"}\n{\"text\":\"late\"}", "llm-critic classify --command false").ok();
    assert!(warnings(&run).contains("The model (command false) did not answer, with 2 questions left"));
}
