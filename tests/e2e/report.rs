//! `render-md`: the nightly report.

use serde_json::json;
use thrice_tests::nightly::UNITS;
use thrice_tests::{FINDINGS, Home, jsonl, repository};

#[test]
fn the_demo_report() {
    let demo = Home::new().run(&format!("'{}'", repository().join("examples/demo").display())).ok().stdout;
    insta::assert_snapshot!(demo);
}

#[test]
fn quiet_prints_only_news_and_errors() {
    let mut home = Home::with_mistakes(&[UNITS]);
    assert!(home.night("| render-md --quiet").ok().stdout.contains("## New lessons"));
    assert_eq!(home.at("2026-03-16T02:00:00Z").night("| render-md --quiet -o 'reports/{date}.md'").ok().stdout, "");
    assert!(home.read("reports/2026-03-16.md").contains("## Lessons that are holding"));
    let broken = home.run(&format!("log-extract corrections.md gone | {FINDINGS} | render-md --quiet")).fails("gone");
    assert!(broken.stdout.contains("this report is incomplete"));
}

#[test]
fn undated_lines_are_shown_but_never_promoted() {
    let home = Home::new();
    let report = home
        .pipe("ERROR db timeout\n".repeat(3), &format!("log-extract | {FINDINGS} | promote --memory M.md | render-md"))
        .ok()
        .stdout;
    assert!(
        report.contains("db timeout") && report.contains("3 events, undated") && !home.path("M.md").exists(),
        "{report}"
    );
}

#[test]
fn old_events_are_ranked_with_the_flag_that_would_cover_them() {
    let log = "2026-01-04T10:00:00Z ERROR disk full\n2026-01-05T10:00:00Z ERROR db timeout\n2026-01-06T10:00:00Z ERROR db timeout\n";
    let report = Home::new().pipe(log, &format!("log-extract | {FINDINGS} | render-md")).ok().stdout;
    assert!(report.contains("2026-01-04 to 2026-01-06") && report.contains("--window 70d"), "{report}");
    assert!(report.find("db timeout").unwrap() < report.find("disk full").unwrap());
}

#[test]
fn the_report_is_capped() {
    let finding = |n: u32| {
        let status = ["recurring", "watching", "one-off"][n as usize % 3];
        json!({"kind": "finding", "pattern": n.to_string(), "text": "x".repeat(900), "count": 3 - n % 3, "status": status})
    };
    let report = Home::new().pipe(jsonl((0..3000).map(finding)), "render-md").ok().stdout;
    assert!(report.len() < 5000 && report.contains("1000 to decide") && report.contains("And 994 more."), "{report}");
}

#[test]
fn a_saved_report_is_never_evidence() {
    let mut home = Home::new();
    home.write("memory/2026-03-10.md", "- The invoice export failed with HTTP 502.\n");
    let dream = "\n<!-- openclaw:dreaming:light:start -->\n- Candidate: The invoice export failed with HTTP 502.\n\
                 <!-- openclaw:dreaming:light:end -->\n";
    for day in 11..14 {
        let night = format!("log-extract memory | {FINDINGS} | render-md");
        home.at(&format!("2026-03-{day}T02:00:00Z"))
            .run(&format!("{night} -o 'memory/{{date}}.md'; {night} > memory/2026-03-{day}-copy.md"))
            .ok();
        home.append(&format!("memory/2026-03-{day}.md"), dream);
    }
    let finding = home.run(&format!("log-extract memory | {FINDINGS}")).ok().one("finding");
    assert_eq!((&finding["count"], &finding["events"]), (&json!(1), &json!(1)));
}

#[test]
fn the_report_says_where_a_secret_leaked() {
    let log = format!("2026-03-10T10:00:00Z ERROR bad key sk-{}\n", "a1B2".repeat(8));
    let report =
        Home::new().write("app.log", log).run(&format!("log-extract app.log | {FINDINGS} | render-md")).ok().stdout;
    assert!(report.contains("## Secrets to rotate\n\n- `app.log:1`") && !report.contains("a1B2"), "{report}");
}

#[test]
fn each_leak_is_news_once() {
    let leak = format!("2026-03-10T10:00:00Z ERROR bad key sk-{}\n", "a1B2".repeat(8));
    let (home, night) =
        (Home::new(), format!("log-extract app.log | {FINDINGS} | promote --memory M.md | render-md -q"));
    assert!(home.write("app.log", &leak).run(&night).ok().stdout.contains("## Secrets to rotate"));
    assert_eq!(home.run(&night).ok().stdout, "");
    let report = home.append("app.log", &leak.replace("T10", "T11")).run(&night).ok().stdout;
    assert!(report.contains("## Secrets to rotate\n\n- `app.log:2`"), "{report}");
}

#[test]
fn partial_coverage_is_shown_when_no_record_arrives() {
    let summary = jsonl([json!({"kind": "summary", "partial": "a stage died"})]);
    assert!(Home::new().pipe(summary, "render-md --quiet").ok().stdout.contains("Coverage is partial"));
}

#[test]
fn the_weekly_page_has_its_own_title_and_is_no_evidence() {
    let home = Home::new();
    home.run("review-log --dir . digest 5 1 1 ok 'The feed failed with HTTP 502' 'Timeout' 'Retry the feed'").ok();
    home.run("log-extract memory | review-score | render-md -o 'notes/{date}.md'").ok();
    assert!(home.read("notes/2026-03-15.md").contains("\n# Thrice weekly review, 2026-W11\n"));
    assert!(home.run("log-extract --all notes").ok().records().is_empty());
}
