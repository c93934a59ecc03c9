//! The weekly page.

use serde_json::json;
use thrice_tests::{Home, jsonl};

use super::{SCORE, log};

#[test]
fn the_sunday_run_writes_plan_do_check_and_act_for_the_example_workspace() {
    let mut home = Home::new();
    home.env("TZ", "Asia/Seoul").at("2026-03-15T23:30:00+09:00");
    home.copy("examples/workspace", "openclaw").copy("examples/targets-by-cron.yaml", "t.yaml");
    home.run(&format!("{SCORE} --targets t.yaml | render-md -o 'weekly/{{week}}.md'")).ok();
    let page = home.read("weekly/2026-W11.md");
    let in_order = [
        "## Plan",
        "Convert every",
        "## Do",
        "## Check",
        "03-13: scored itself 9",
        "Past its deadline",
        "Held",
        "## Act",
    ];
    let places = in_order.map(|text| page.find(text).unwrap_or_else(|| panic!("no {text:?} in:\n{page}")));
    assert!(places.is_sorted(), "{page}");
}

#[test]
fn an_earlier_week_gets_its_own_page() {
    let home = Home::new();
    log(&home, "2026-03-03T07:00", "job 8");
    home.run(&format!("{SCORE} --week last | render-md -o '{{week}}.md'")).ok();
    assert!(home.path("2026-W10.md").exists() && !home.path("2026-W11.md").exists());
}

#[test]
fn the_saturday_check_is_silent_until_something_needs_doing() {
    let mut home = Home::new();
    let check = format!("{SCORE} | render-md --quiet");
    log(home.at("2026-03-14T10:00:00Z"), "2026-03-10T07:00", "job 8");
    assert_eq!(home.run(&check).ok().stdout, "");
    log(&home, "2026-03-11T07:00", "job 2");
    assert!(home.run(&check).ok().stdout.contains("| Mean score | 5 | 7 or more | **missed** |"));
}

#[test]
fn a_week_without_reviews_is_news() {
    let home = Home::new();
    log(&home, "2026-01-05T07:00", "job 8");
    assert!(home.run(&format!("{SCORE} | render-md --quiet")).ok().stdout.contains("No self-review was found"));
}

#[test]
fn a_verdict_added_after_scoring_is_shown_and_counted() {
    let home = Home::new();
    log(&home, "2026-03-10T07:00", "job 8");
    let mut cards = home.run(SCORE).ok().records();
    assert_eq!(cards[0]["criteria"]["verification_rate"]["value"], 0.0);
    cards[0]["audit"] = json!({"week": "2026-W11", "verdict": "lenient", "text": "Too kind.", "model": "m"});
    let page = home.pipe(jsonl(cards), "render-md").ok().stdout;
    assert!(
        page.contains("**Outside verdict: lenient** (`m`). Too kind.") && page.contains("100%, 1 of 1 week |"),
        "{page}"
    );
}

#[test]
fn a_jobs_words_cannot_break_the_page() {
    let home = Home::new();
    log(&home, "2026-03-03T07:00", "'a|b' 5 1 1 ok 'x <!-- y' z 'fix\n# it <img src=x>'");
    log(&home, "2026-03-10T07:00", "'a|b' 5");
    let page = home.run(&format!("{SCORE} | render-md")).ok().stdout;
    assert!(page.contains("| a\\|b |") && page.contains("fix # it \\<img") && !page.contains("<!-- y"), "{page}");
}

#[test]
fn a_wrapped_job_that_always_fails_has_runs_and_a_goal() {
    let home = Home::new();
    for time in ["10T03:00:00", "10T03:00:30", "12T03:00:00"] {
        home.run(&format!("review-log --now 2026-03-{time}Z backup -- sh -c 'echo Error: upload failed >&2; exit 1'"));
    }
    let page = home.run(&format!("{SCORE} | render-md --quiet")).ok().stdout;
    assert!(page.contains("| 3, **3 failed** |"), "{page}");
    assert!(page.contains("1. **backup**: mend `Error: upload failed`. 3 of 3 runs failed."), "{page}");
}

#[test]
fn a_failed_run_leaves_the_weeks_page_and_names_its_cause() {
    let (home, write) = (Home::new(), "render-md --quiet -o '{week}.md'");
    log(&home, "2026-03-10T07:00", "job 8");
    home.run(&format!("{SCORE} | {write}")).ok();
    let good = home.read("2026-W11.md");
    for broken in [&format!("{SCORE} --targets typo.yaml"), "log-extract typo | review-score"] {
        assert!(home.run(&format!("{broken} | {write}")).fails("typo").stdout.contains("typo"));
        assert_eq!(home.read("2026-W11.md"), good);
    }
}

#[test]
fn an_early_verdict_says_what_it_saw_and_does_not_verify_the_week() {
    let home = Home::new();
    log(home.write("reply", r#"{"verdict":"fair","reasons":"Looks fine."}"#), "2026-03-09T03:00", "job 8");
    home.run(&format!("export THRICE_NOW=2026-03-09T09:00:00Z; {SCORE} | llm-critic audit --command 'cat reply'")).ok();
    ["11", "12", "13"].iter().for_each(|day| log(&home, &format!("2026-03-{day}T03:00"), "job 10"));
    let page = home.run(&format!("{SCORE} | render-md")).ok().stdout;
    assert!(page.contains("as of 03-09, 1 of 4 reviews") && page.contains("| 0%, 0 of 1 week |"), "{page}");
}
