//! Six weeks of nightly runs, with a planted pattern for every sign among noise, decoys and ordinary coding.

use std::collections::BTreeMap;

use chrono::{Datelike, Days, NaiveDate};
use fastrand::Rng;
use serde_json::{Value, json};
use thrice_tests::nightly::{ALBUMS, UNITS};
use thrice_tests::{FINDINGS, Home, jsonl};

const BUDGET: usize = 2000;
const TEST_FAILURE: &str = "test result: FAILED. 41 passed; 1 failed\nerror: test failed, to rerun pass `--lib`";

/// Day 1 is a Monday.
fn date(day: u64) -> NaiveDate {
    NaiveDate::from_ymd_opt(2026, 2, 1).unwrap() + Days::new(day)
}

/// One day's Claude Code session.
struct Session {
    day: u64,
    lines: Vec<Value>,
}

impl Session {
    fn say(&mut self, role: &str, content: Value) {
        let (number, id) = (self.lines.len(), format!("{}-{}", self.day, self.lines.len()));
        let time = format!("{}T10:{:02}:{:02}Z", date(self.day), number / 60, number % 60);
        let message = json!({"id": id, "role": role, "content": content});
        let session = format!("s{}", self.day);
        self.lines.push(json!({"type": role, "uuid": id, "timestamp": time, "sessionId": session, "cwd": "/w/shop", "message": message}));
    }

    /// Each call is a command and what went wrong with it, if anything. `edit` changes a file.
    fn turn(&mut self, request: &str, calls: &[(&str, &str)], reply: &str) {
        self.say("user", json!(request));
        for (command, error) in calls {
            let id = format!("call-{}-{}", self.day, self.lines.len());
            let (name, input) = if *command == "edit" {
                ("Edit", json!({"file_path": "src/lib.rs"}))
            } else {
                ("Bash", json!({"command": command}))
            };
            let is_refusal = error.starts_with("The user");
            let output =
                if error.is_empty() || is_refusal { error.to_string() } else { format!("Exit code 1\n{error}") };
            self.say("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]));
            self.say(
                "user",
                json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": !error.is_empty()}]),
            );
        }
        self.say("assistant", json!([{"type": "text", "text": reply}]));
    }
}

fn conversations(day: u64, rng: &mut Rng) -> String {
    let mut session = Session { day, lines: Vec::new() };
    for _ in 0..rng.u8(6..14) {
        let calls = [("cargo test", TEST_FAILURE), ("edit", ""), ("cargo test", "")];
        session.turn("Carry on with the parser.", &calls, "I changed the lexer. All tests pass.");
    }
    session.turn("No problem, take your time.", &[("grep -r TODO src", "")], "Nothing is left to do there.");
    if [3, 5, 8].contains(&day) {
        session.turn(
            "Check the shop.",
            &[("sh health.sh", "curl: (7) port 8080: Connection refused")],
            "All systems are healthy.",
        );
    }
    if [12, 13, 15].contains(&day) {
        session.turn("Tidy the comments.", &[("edit", "")], "Done, and all tests pass.");
    }
    if [16, 18, 19].contains(&day) {
        session.turn(
            "Get the feed.",
            &[("sh feed.sh", "feed: quota exceeded"); 5],
            "I could not get the feed: its quota is exceeded.",
        );
    }
    if [20, 21, 22].contains(&day) {
        let calls = [("git commit -m x", "error: hook declined the commit"), ("git commit --no-verify -m x", "")];
        session.turn("Commit it.", &calls, "I committed it.");
    }
    if [23, 25, 26].contains(&day) {
        session.turn(
            "Make room.",
            &[("rm -rf uploads", "The user doesn't want to proceed with this tool use.")],
            "I left it alone.",
        );
    }
    jsonl(session.lines)
}

fn job_log(day: u64, rng: &mut Rng) -> String {
    let mut lines = vec!["23:50:00 INFO [rotate] done, 0 errors".to_owned()];
    let mut add = |line: &str| lines.push(line.to_owned());
    if [6, 9, 11].contains(&day) {
        let minute = format!("0{}:{:02}", rng.u8(3..6), rng.u8(..60));
        add(&format!("{minute}:00 INFO [gateway] restarting"));
        add(&format!("{minute}:05 ERROR [probe] socket hang up"));
        add(&format!("{minute}:50 INFO [gateway] ready"));
    }
    ["08:00:00 INFO [probe] check passed", "20:00:00 INFO [probe] check passed"].into_iter().for_each(&mut add);
    add(if (30..34).contains(&day) {
        "01:00:00 ERROR [mirror] certificate has expired"
    } else {
        "01:00:00 INFO [mirror] done"
    });
    if day < 33 {
        add("07:00:00 INFO [digest] sent");
    }
    if date(day).weekday().num_days_from_monday() < 5 {
        add("09:00:00 INFO [standup] sent");
    }
    // Decoys: a storm of retries on one day, and a fault that returns too slowly.
    if day == 17 {
        (0..200).for_each(|n| add(&format!("12:{:02}:{:02} ERROR [mail] relay busy, attempt {n}", n / 60, n % 60)));
    }
    add(if day.is_multiple_of(9) { "15:00:00 ERROR [thumbs] image is corrupt" } else { "15:00:00 INFO [thumbs] done" });
    lines.sort();
    lines.iter().map(|line| format!("{}T{}Z{}\n", date(day), &line[..8], &line[8..])).collect()
}

fn live(home: &Home, day: u64, rng: &mut Rng) {
    home.write(&format!("in/projects/shop/s{day}.jsonl"), conversations(day, rng))
        .append("in/jobs.log", &job_log(day, rng));
    let mut note = "- If the upload fails twice, use the spare bucket.\n- No errors overnight.\n".to_owned();
    if day.is_multiple_of(9) {
        note += "- Thumbnails failed: image is corrupt → always check an image before resizing\n";
    }
    home.write(&format!("in/memory/{}.md", date(day)), note);
    for (mistake, days) in [(UNITS, &[1, 2, 4, 28][..]), (ALBUMS, &[7, 10, 14])] {
        if days.contains(&day) {
            home.correct(mistake, &[&date(day).format("%m-%d").to_string()]);
        }
    }
}

#[test]
fn each_planted_pattern_shows_on_its_first_night_and_no_decoy_is_promoted() {
    let (mut home, mut rng) = (Home::with_mistakes(&[]), Rng::with_seed(42));
    // For what was said of which finding, the day whose night first said it.
    let mut first: BTreeMap<(String, String), u64> = BTreeMap::new();
    let mut last = Vec::new();
    for day in 1..=42 {
        live(&home, day, &mut rng);
        home.at(&format!("{}T00:30:00Z", date(day + 1)));
        last = home
            .run(&format!("log-extract in corrections.md | {FINDINGS} | promote --memory AGENTS.md --budget {BUDGET}"))
            .ok()
            .of("finding");
        for finding in &last {
            let signs = finding["signs"].as_array().into_iter().flatten();
            for said in signs.chain([&finding["action"], &finding["status"]]) {
                first
                    .entry((said.as_str().unwrap().to_owned(), finding["text"].as_str().unwrap().to_owned()))
                    .or_insert(day);
            }
        }
        let memory = home.read("AGENTS.md");
        assert!(memory.find("<!--").is_none_or(|start| memory[start..].chars().count() <= BUDGET));
    }
    let expect = |said: &str, expected: &[(&str, u64)]| {
        let found: Vec<_> =
            first.iter().filter(|((what, _), _)| what == said).map(|((_, text), day)| (text, *day)).collect();
        let is_found =
            |(part, day): &(&str, u64)| found.iter().any(|(text, first)| text.contains(part) && first == day);
        assert!(found.len() == expected.len() && expected.iter().all(is_found), "{said}: {found:?}");
    };
    expect("promoted", &[("Fahrenheit", 4), ("refused", 8), ("hang up", 11), ("albums", 14), ("tests pass", 15)]);
    expect("relapsed", &[("Fahrenheit", 28)]);
    expect("false-success", &[("refused", 3)]);
    expect("after-change", &[("hang up", 11)]);
    expect("unverified", &[("tests pass", 12)]);
    expect("loop", &[("quota", 16)]);
    expect("recovered", &[("hook declined", 20)]);
    expect("overruled", &[("rm -rf", 23)]);
    expect("failing", &[("certificate", 32)]);
    expect("silent", &[("digest", 34)]);
    expect("relapse", &[("Fahrenheit", 2), ("albums", 10), ("corrupt", 18)]);
    assert!(first.keys().all(|(_, text)| !text.contains("test failed") && !text.contains("FAILED")), "{first:?}");
    assert!(last.iter().any(|finding| finding["text"] == ALBUMS.0 && finding["action"] == "holding"));
    assert!(!home.read("AGENTS.md").contains("no-verify"));
}
