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
    for day in 11..14 {
        let night = format!("log-extract memory | {FINDINGS} | render-md");
        home.at(&format!("2026-03-{day}T02:00:00Z"))
            .run(&format!("{night} -o 'memory/{{date}}.md'; {night} > memory/2026-03-{day}-copy.md"))
            .ok();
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
