//! log-extract on Markdown: daily notes, corrections, learnings, memory files and task lists.

use serde_json::{Value, json};
use thrice_tests::{Home, Run, repository};

const FIXTURES: &str = "tests/fixtures/notes";

fn extract(name: &str, content: &str) -> Run {
    Home::new().write(name, content).run(&format!("log-extract {name}")).ok()
}

fn daily(content: &str) -> Run {
    extract("memory/2026-03-04.md", content)
}

fn form(name: &str) -> Run {
    Home::new().copy(&format!("{FIXTURES}/forms"), "w").run(&format!("log-extract w/{name}")).ok()
}

fn column(records: &[Value], field: &str) -> Value {
    records.iter().map(|record| record[field].clone()).collect()
}

fn problems(run: &Run) -> Vec<Value> {
    run.records().into_iter().filter(|record| record["kind"] == "failure" || record["kind"] == "correction").collect()
}

#[test]
fn every_case_gives_its_expected_entries_and_no_other_problem() {
    let home = Home::new();
    home.copy(&format!("{FIXTURES}/cases"), "cases");
    for case in std::fs::read_dir(home.path("cases")).unwrap().map(|entry| entry.unwrap().path()) {
        let expected: Value = serde_json::from_slice(&std::fs::read(case.join("expected.json")).unwrap()).unwrap();
        let file = case.join(expected["file"].as_str().unwrap());
        let run = home.run(&format!("log-extract '{}'", file.display())).ok();
        let mut entries = expected["entries"].as_array().unwrap().clone();
        // A heartbeat's tasks are task-due's to read.
        entries.retain(|_| !file.ends_with("HEARTBEAT.md"));
        for entry in &entries {
            let found = run
                .records()
                .into_iter()
                .find(|record| record["line"] == entry["line"] && record["kind"] == entry["kind"]);
            let found = found.unwrap_or_else(|| panic!("{}: missed {entry}", case.display()));
            let holds = |field: &str, part: &str| {
                found[field].as_str().unwrap_or("").contains(entry[part].as_str().unwrap_or(""))
            };
            assert!(found["day"] == entry["date"] && holds("text", "text_has") && holds("fix", "fix_has"), "{found}");
        }
        let expected = entries.iter().filter(|entry| entry["kind"] == "failure" || entry["kind"] == "correction");
        assert_eq!(problems(&run).len(), expected.count(), "{}", case.display());
    }
}

#[test]
fn healthy_lines_rules_plans_and_names_are_not_problems() {
    let run = Home::new().copy(&format!("{FIXTURES}/no-problems.md"), "a.md").run("log-extract a.md").ok();
    assert_eq!(column(&problems(&run), "text"), json!([]));
}

#[test]
fn problems_are_found_in_eight_languages() {
    let lines = std::fs::read_to_string(repository().join(FIXTURES).join("problems.md")).unwrap();
    let found = column(&daily(&lines).of("failure"), "line");
    assert_eq!(found, (1..=lines.lines().count()).collect::<Value>());
}

#[test]
fn a_labelled_group_is_one_failure_and_a_question_is_none() {
    let failures = form("memory/2026-03-07.md").of("failure");
    assert_eq!(column(&failures, "line"), json!([4, 9]));
    assert_eq!(failures[0]["text"], "菜谱同步: 同步后少了十二道菜");
    assert_eq!(failures[0]["cause"], "分页参数写死为 1");
    assert_eq!(column(&failures, "time"), json!(["2026-03-07T10:15:00Z", "2026-03-07T03:00:00Z"]));
}

#[test]
fn a_repair_beside_a_lesson_is_kept_out_of_the_rule() {
    let run = form("memory/archive/2026-03-09-garden-sync.md");
    let failure = &run.of("failure")[0];
    assert_eq!((&failure["fix"], &failure["rule"]), (&json!("сверять время показаний перед отправкой."), &json!(true)));
    assert_eq!(run.one("fix")["fix"], "очистил кэш вручную.");
    assert_eq!(column(&run.of("failure"), "day"), json!(["2026-03-09", "2026-03-09"]));
}

#[test]
fn what_follows_an_arrow_is_a_rule_unless_it_is_a_repair_or_a_result() {
    let run = daily(
        "- Fetch failed → wait a minute\n- Sort crashed → a smaller batch\n- Backup failed → restarted the NAS\n\
         - Sync crashed → 3 albums left behind\n- Upload hung → retry failed too\n- 동기화 실패 → 재시작 완료\n",
    );
    assert_eq!(column(&run.of("failure"), "rule"), json!([true, true, null, null, null, null]));
    let fixes = json!(["wait a minute", "a smaller batch", "restarted the NAS", null, null, "재시작 완료"]);
    assert_eq!(column(&run.of("failure"), "fix"), fixes);
}

#[test]
fn timed_bullets_and_status_rows_are_read_but_a_feature_table_is_not() {
    let failures = form("memory/2026-03-10.md").of("failure");
    assert_eq!(column(&failures, "line"), json!([4, 6, 9, 14, 20]));
    assert_eq!(failures[1]["fix"], "renewed the token");
    assert_eq!(failures[2]["key"], "double-send");
    assert_eq!(failures[3]["time"], "2026-03-10T11:20:00Z");
}

#[test]
fn a_markdown_self_review_gives_its_shortcoming_with_the_job() {
    let failures = form("memory/self-review-2026-03-11.md").of("failure");
    assert_eq!(column(&failures, "job"), json!(["배송 실패 감지", "빨래 알림"]));
    assert_eq!(column(&failures, "fix"), json!(["조회 결과를 재사용", "습도를 함께 조회"]));
}

#[test]
fn monitors_pasted_chats_flushes_and_our_reports_are_not_evidence() {
    let run = form("memory/2026-03-12.md");
    assert_eq!(column(&run.of("failure"), "line"), json!([26, 27, 28, 29, 32]));
    assert_eq!(run.one("fix")["text"], "Fixed the crash in the label printer.");
}

#[test]
fn our_own_blocks_are_never_read_even_without_their_end() {
    let block = "<!-- thrice:report:start v1 -->\n- Backup failed\n- [ ] Look\n";
    let run = daily(&format!("{block}<!-- thrice:report:end -->\n- Sync failed\n{block}"));
    assert_eq!(column(&run.records(), "text"), json!(["Sync failed"]));
}

#[test]
fn corrections_are_found_however_they_are_dated_and_labelled() {
    let found = form("self-improving/corrections.md").of("correction");
    assert_eq!(column(&found, "line"), json!([5, 9, 11, 12, 13, 17, 21, 27, 35, 40, 45, 47, 50]));
    assert_eq!((&found[1]["day"], &found[1]["fix"]), (&json!("2026-04-18"), &json!("Remind the night before.")));
    assert_eq!((&found[6]["cause"], &found[7]["day"]), (&json!("deux tâches identiques"), &json!("2026-05-09")));
    assert_eq!((&found[10]["fix"], &found[10]["rule"]), (&json!("Added it by hand."), &Value::Null));
}

#[test]
fn a_quoted_instruction_is_the_persons_own_rule() {
    let run = extract(
        "corrections.md",
        "## 2026-03-04 — Tone\n- Correction: \"Never use emoji\"\n- Pattern-Key: tone.emoji\n",
    );
    let found = run.one("correction");
    assert_eq!(
        (&found["origin"], &found["rule"], &found["key"]),
        (&json!("human"), &json!(true), &json!("tone.emoji"))
    );
}

#[test]
fn a_repeated_append_is_one_event_but_a_repeat_at_another_time_is_two() {
    let entry = |time| format!("## 2026-03-04 {time} — Units\nMistake: gave miles\n\n");
    let run = extract("corrections.md", &[entry("08:00"), entry("08:00"), entry("15:00")].concat());
    assert_eq!(column(&run.of("correction"), "line"), json!([1, 7]));
}

#[test]
fn an_id_survives_moved_lines_and_a_renamed_file() {
    let moved = extract("old/2026-03-04-nas.md", "# Title\n\n- Tea\n- Backup failed\n");
    assert_eq!(daily("- Backup failed\n").one("failure")["id"], moved.one("failure")["id"]);
}

#[test]
fn the_day_comes_from_the_path_then_a_heading_then_the_flag() {
    let day = |name, content| extract(name, content).one("failure")["day"].clone();
    assert_eq!(day("2026/03/04.md", "## 2026-01-01\n- Backup failed\n"), "2026-03-04");
    assert_eq!(day("log.md", "## Thursday, March 5, 2026\n- Backup failed\n"), "2026-03-05");
    assert_eq!(day("log.md", "## 12월 6일\n- Backup failed\n"), "2025-12-06");
    assert_eq!(day("log.md", "## Upgrade to v2026.4.9\n- Backup failed\n"), Value::Null);
    assert_eq!(
        Home::new().pipe("- Backup failed\n", "log-extract --day 2026-03-01 -").one("failure")["day"],
        "2026-03-01"
    );
}

#[test]
fn the_users_own_wording_outranks_the_rules() {
    let run =
        Home::new().write("a.md", "## News\n- The kiln went wonky\n- Tea\n").run("log-extract --match wonky a.md");
    assert_eq!(run.one("failure")["line"], 2);
}

#[test]
fn other_lines_are_notes_only_on_request() {
    let home = Home::new();
    home.write("2026-03-04.md", "## Kiln\n- Cone 6 suits the blue glaze\n");
    assert!(home.run("log-extract .").records().is_empty());
    assert_eq!(home.run("log-extract --all .").one("note")["context"], "Kiln");
}

#[test]
fn a_task_list_gives_each_task_with_its_state_and_project() {
    let tasks = form("TODO.md").of("task");
    assert_eq!(column(&tasks, "line"), json!([3, 4, 6, 7, 11]));
    assert_eq!(column(&tasks, "done"), json!([false, false, true, true, true]));
    assert_eq!(tasks[0]["project"], "w");
}

#[test]
fn a_task_keeps_its_id_when_it_is_carried_over_and_ticked() {
    let home = Home::new();
    home.write("shed/memory/2026-03-04.md", "- [ ] Paint the door\n");
    home.write("shed/memory/2026-03-05.md", "- [x] Paint the door. *(carryover, day 2)*\n");
    let tasks = home.run("log-extract shed").ok().of("task");
    assert_eq!(column(&tasks, "done"), json!([false, true]));
    assert_eq!(tasks[0]["id"], tasks[1]["id"]);
}

#[test]
fn a_walk_takes_notes_and_leaves_documentation() {
    let home = Home::new();
    let notes = ["app/TODO.md", "app/memory/kiln.md", "app/notes/2026-03-04.md", "plain/any name.md"];
    let others = [
        "app/README.md",
        "app/design.md",
        "app/docs/errors.md",
        "app/skills/a/memory.md",
        "app/HEARTBEAT.md",
        "app/memory/dreaming/rem/2026-03-04.md",
        "app/Cargo.toml",
    ];
    for name in notes.iter().chain(&others) {
        home.write(name, "- Backup failed\n");
    }
    let mut files = home.run("log-extract --list app plain").of("file");
    files.retain(|file| file["format"] == "markdown");
    assert_eq!(column(&files, "file"), json!(notes));
}

#[test]
fn stdin_is_markdown_only_when_it_looks_like_it() {
    let source = |input| Home::new().pipe(input, "log-extract -").one("failure")["source"].clone();
    assert_eq!(source("# 2026-03-04\n\nThe backup failed.\n"), "notes");
    assert_eq!(source("# nightly job\n2026-03-04 02:00:00 ERROR backup failed\n"), "log");
}

#[test]
fn endless_nesting_is_refused_by_name() {
    Home::new().write("a.md", "> ".repeat(500)).run("log-extract a.md").fails("nested more than 64");
}
