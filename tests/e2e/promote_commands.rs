//! `promote --adopt`, `--dismiss` and `--undo`: which lesson they mean, and what they read and say.

use serde_json::json;
use thrice_tests::{Home, Run, jsonl};

use crate::promote::recurring;

const RULE: &str = "Mount it first.";

/// A night with a finding for each of these ids. They all share one shape.
fn night(home: &Home, ids: &[&str], flags: &str) -> Run {
    let findings = ids.iter().map(|id| recurring(id, json!({"fix": RULE, "members": {"shapes": ["5555"]}})));
    let summary = json!({"kind": "summary", "wrote": {"finding": ids.len()}});
    home.pipe(jsonl(findings.chain([summary])), &format!("promote --memory AGENTS.md {flags}")).ok()
}

fn entries(home: &Home) -> usize {
    home.read("AGENTS.md").matches("**Fix:**").count()
}

#[test]
fn two_findings_of_one_pattern_share_its_lesson_and_its_dismissal() {
    let home = Home::new();
    night(&home, &["aaaa", "aaaa"], "");
    assert!(night(&home, &["aaaa", "aaaa"], "").of("finding").iter().all(|finding| finding["action"] == "holding"));
    home.run("promote --dismiss aaaa").ok();
    assert!(night(&home, &["aaaa", "aaaa"], "").of("finding").iter().all(|finding| finding["reason"] == "dismissed"));
    assert_eq!(entries(&home), 0);
}

#[test]
fn a_finding_whose_id_has_changed_still_names_its_lesson() {
    let home = Home::new();
    night(&home, &["aaaa"], "");
    night(&home, &["bbbb"], "");
    home.run("promote --adopt bbbb 'New words.'").ok();
    assert!(entries(&home) == 1 && home.read("AGENTS.md").contains("New words."));
    home.run("promote --dismiss bbbb").ok();
    assert!(night(&home, &["bbbb"], "").one("finding")["reason"] == "dismissed" && entries(&home) == 0);
    home.run("promote --adopt bbbb").ok();
    assert!(night(&home, &["bbbb"], "").one("finding")["action"] == "holding" && entries(&home) == 1);
}

#[test]
fn dismissing_what_was_split_off_leaves_the_lesson() {
    let home = Home::new();
    night(&home, &["aaaa"], "");
    night(&home, &["aaaa", "bbbb"], "");
    home.run("promote --dismiss bbbb").ok();
    night(&home, &["aaaa", "bbbb"], "");
    assert!(entries(&home) == 1 && home.read("AGENTS.md").contains("(id aaaa)"));
}

#[test]
fn stdin_is_read_only_for_an_unknown_id() {
    let home = Home::new();
    night(&home, &["aaaa"], "--adopt aaaa 'Piped in.'");
    assert!(home.read("AGENTS.md").contains("Piped in."));
    let run =
        home.pipe("the loop's next line\n", "promote --dismiss aaaa >/dev/null && promote --undo >/dev/null && cat");
    assert_eq!(run.ok().stdout, "the loop's next line\n");
}

#[test]
fn a_dry_run_says_what_it_would_do() {
    let home = Home::new();
    night(&home, &["aaaa"], "");
    for (flags, text) in
        [("--dismiss aaaa", "would dismiss"), ("--adopt aaaa", "would adopt"), ("--undo", "would undo")]
    {
        let said = home.run(&format!("promote --dry-run {flags}")).one("decision");
        assert!(said["text"].as_str().unwrap().starts_with(text), "{said}");
    }
}
