//! What must hold for any input. Each property is seeded, so a failure repeats.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use shared::block::Block;
use shared::markdown;
use thrice_tests::nightly::UNITS;
use thrice_tests::{FINDINGS, Home, jsonl};

fn example() -> Home {
    let mut home = Home::new();
    home.env("TZ", "Asia/Seoul").copy("examples/workspace", "w");
    home
}

/// Text made of what means something to Markdown, to our markers and to spreadsheets.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\r\n",
        "\r",
        "# ",
        "## x",
        "- ",
        "1. ",
        "> ",
        "`",
        "```",
        "\\",
        "<!--",
        "-->",
        "<b>",
        "<!-- thrice:lessons:end -->",
        "<!-- thrice:report:end -->",
        "[a](b)",
        "![",
        "]",
        "(",
        "*",
        "_",
        "=",
        "@x",
        "|",
        " ",
        "백업",
        "word",
        "(id abc)",
        "\u{2028}",
        "\0",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..12).prop_map(|pieces| pieces.concat())
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn bytes_outside_a_block_never_change(before in awkward_text(), after in awkward_text(), body in awkward_text()) {
        let file = format!("{before}\n<!-- thrice:lessons:start v1 -->\nold\n<!-- thrice:lessons:end -->\n{after}");
        if let Ok(new) = Block::LESSONS.write(&file, &body) {
            prop_assert_eq!(Block::LESSONS.remove(&new).unwrap(), format!("{before}\n{after}"));
        }
    }

    #[test]
    fn escaped_text_can_always_stand_in_a_block(text in awkward_text()) {
        for line in [markdown::inline(&text, 80), markdown::code(&text, 80)] {
            let file = Block::LESSONS.write("", &line).unwrap();
            prop_assert!(file.lines().count() <= 3 && !line.starts_with('#') && !line.contains("-->"), "{}", file);
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn log_text_cannot_close_a_block_start_a_heading_or_become_a_formula(text in awkward_text()) {
        let event = |day| {
            json!({"kind": "correction", "origin": "human", "pattern": "p", "id": day, "day": day, "text": text, "fix": format!("{text}."),
                   "job": text, "file": text, "cause": text, "project": text, "key": text})
        };
        let (home, events) = (Home::new(), jsonl(["2026-03-10", "2026-03-11", "2026-03-12"].map(event)));
        let report = home.pipe(&events, "recurrence-count | promote --memory AGENTS.md | render-md").ok().stdout;
        let memory = home.read("AGENTS.md");
        prop_assert!(memory.lines().count() == 7 && memory.matches("<!--").count() == 2, "{}", memory);
        prop_assert!(report.matches("<!--").count() == 2 && report.lines().filter(|line| line.starts_with('#')).count() <= 4, "{}", report);
        home.pipe(&events, "recurrence-count | promote --memory AGENTS.md").ok();
        prop_assert_eq!(home.read("AGENTS.md"), memory);
        let csv = home.pipe(&events, "recurrence-count --csv").ok().stdout;
        let mut rows = csv::Reader::from_reader(csv.as_bytes());
        prop_assert!(rows.records().all(|row| row.unwrap().iter().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@']))));
    }
}

#[test]
fn input_order_never_changes_findings() {
    let home = example();
    let events = home.run("log-extract w").ok().stdout;
    let expected = home.pipe(&events, FINDINGS).ok().stdout;
    let mut lines: Vec<&str> = events.lines().collect();
    for seed in 0..5 {
        Rng::with_seed(seed).shuffle(&mut lines);
        assert_eq!(home.pipe(lines.join("\n"), FINDINGS).ok().stdout, expected, "seed {seed}");
    }
}

#[test]
fn the_same_input_twice_never_changes_a_finding() {
    let home = example();
    let twice =
        home.run(&format!("(log-extract w; log-extract --journal w; log-extract --journal w) | {FINDINGS}")).ok();
    assert_eq!(twice.of("finding"), home.run(&format!("log-extract w | {FINDINGS}")).ok().of("finding"));
}

#[test]
fn a_second_promote_changes_nothing() {
    let home = example();
    let night = format!(
        "log-extract w | {FINDINGS} | promote --memory w/AGENTS.md > /dev/null; cat w/AGENTS.md .local/state/thrice/ledger.jsonl"
    );
    let first = home.run(&night).ok().stdout;
    assert!(first.contains("**Fix:**"));
    assert_eq!(home.run(&night).ok().stdout, first);
}

#[test]
fn a_planted_secret_reaches_no_output_or_file() {
    let mut rng = Rng::with_seed(3);
    let commit = "3f786850e387550fdab836ed7e6dc881de23001b";
    for prefix in ["sk-proj-", "ghp_", "xoxb-", "password=", "Bearer ", "123456789:AA"] {
        let body: String = std::iter::repeat_with(|| rng.alphanumeric()).take(36).collect();
        let (home, said) = (Home::new(), format!("deploy of {commit} failed with {prefix}{body}"));
        for day in 10..13 {
            let time = format!("2026-03-{day}T10:00:00Z");
            let talk = |role, text: &str| json!({"type": role, "uuid": format!("{role}{day}"), "sessionId": "s", "timestamp": time, "message": {"role": role, "content": text}});
            home.append(
                "in/corrections.md",
                &format!("## 2026-03-{day}\n- Mistake: {said}\n- Lesson: {} {said}\n", UNITS.1),
            )
            .append("in/app.log", &format!("{time} ERROR [job] {said}\n"))
            .append(
                "in/app.jsonl",
                &format!("{}\n{{\"broken\": {said}\n", json!({"time": time, "level": "error", "msg": said})),
            )
            .append("in/memory/2026-03-14.md", &format!("- [ ] {said} {day}\n- Decided to keep it, because {said}\n"))
            .append(
                "in/projects/p/s.jsonl",
                &jsonl([talk("assistant", &said), talk("user", &format!("No, never use {said}"))]),
            );
        }
        let run = home.run(&format!(
            "log-extract --all --journal in | tee events | {FINDINGS} | promote --memory AGENTS.md | render-md -o report.md
             note-distill --into knowledge < events; log-extract --kind task in | render-md --into tasks.md
             review-log --dir reviews job 3 1 1 error '{said}' '{said}' '{said}'
             rm -r in; find . -type f -exec cat {{}} +"
        ));
        assert!(!run.stdout.contains(&body) && !run.stderr.contains(&body), "{prefix}");
        assert!(home.read("AGENTS.md").contains(commit));
    }
}
