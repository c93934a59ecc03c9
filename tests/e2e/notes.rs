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
fn what_follows_an_arrow_is_a_rule_only_if_it_is_worded_as_one() {
    let run = daily(
        "- Fetch failed → wait a minute\n- Sort crashed → a smaller batch\n- Backup failed → restarted the NAS\n\
         - Sync crashed → 3 albums left behind\n- Upload hung → retry failed too\n- 동기화 실패 → 재시작 완료\n",
    );
    assert_eq!(column(&run.of("failure"), "rule"), json!([true, false, false, null, null, false]));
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
    assert_eq!((&found[10]["fix"], &found[10]["rule"]), (&json!("Added it by hand."), &json!(false)));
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

#[test]
fn in_a_growth_log_whatever_follows_the_arrow_is_the_lesson() {
    let found = extract("growth_log.md", "## 2026-03-04\n- Sort crashed → a smaller batch\n").one("failure");
    assert_eq!((&found["fix"], &found["rule"]), (&json!("a smaller batch"), &json!(true)));
}

#[test]
fn a_result_a_chore_or_a_count_never_becomes_a_rule() {
    let run = daily(
        "- Login failed — the selectors don't match\n- Sync crashed → add a retry\n- Token expired. Someone should renew it\n\
         - Post failed (draft → live)\n- 토큰 만료됨 → 재인증\n- 备份失败 - 之前也有过\n\n## 同步\n- 问题：同步失败\n- 纠正：0 条\n",
    );
    assert_eq!(column(&problems(&run), "rule"), json!([null, false, null, null, false, null, null]));
}

#[test]
fn beside_a_lesson_the_fix_and_the_aftermath_stay_out_of_the_rule() {
    let run = daily(
        "## Tides\n- Problem: showed last week\n- Fix: new cache key\n- Lessons:\n  - Put the date in every key\n  - The widget was fine afterwards\n",
    );
    assert_eq!(run.one("failure")["fix"], "Put the date in every key");
}

#[test]
fn designs_reasons_research_and_comparisons_are_not_problems() {
    assert_eq!(column(&problems(&form("memory/2026-03-13.md")), "text"), json!([]));
}

#[test]
fn what_did_happen_counts_even_under_a_design_heading() {
    assert_eq!(daily("## Importer design\n- The first trial crashed\n").one("failure")["line"], 2);
}

#[test]
fn every_languages_labels_work_as_bullets_and_as_sub_headings() {
    let labels = [
        ["What happened", "Root cause", "Lesson"],
        ["증상", "근본 원인", "교훈"],
        ["问题现象", "根因分析", "正确做法"],
        ["問題点", "原因", "対応"],
        ["Проблема", "Причина", "Урок"],
        ["Bug encontrado", "Causa", "Lição"],
        ["Problème", "Cause", "Solution de contournement"],
        ["Problem", "Ursache", "Neue Regel"],
    ];
    for [problem, cause, fix] in labels {
        for shape in ["- **{}** : ", "### {}\n- "] {
            let fields = [(problem, "old tides"), (cause, "the cache"), (fix, "a dated key")];
            let body = fields.map(|(label, value)| format!("{}{value}\n", shape.replace("{}", label))).concat();
            let found = daily(&format!("## Widget\n{body}")).one("failure");
            assert_eq!(
                [&found["text"], &found["cause"], &found["fix"]],
                ["Widget: old tides", "the cache", "a dated key"]
            );
        }
    }
}

#[test]
fn a_numbered_problem_heading_titles_its_fields() {
    let found =
        daily("### Problem 2: Slow scanner\n- Symptom: ten minutes a page\n- Seen: twice\n- Lesson: Use 300 dpi\n");
    let found = found.one("failure");
    assert_eq!([&found["text"], &found["fix"]], ["Slow scanner: ten minutes a page", "Use 300 dpi"]);
}

#[test]
fn under_lessons_a_file_or_a_setting_is_no_lesson() {
    let run = daily(
        "## Lessons\n- Never fire a wet pot\n- `notes/kiln.md` (the full story of the firing)\n- Cone: 6\n### Glazes\n- Celadon suits the white clay best of all\n",
    );
    assert_eq!(column(&run.of("lesson"), "text"), json!(["Never fire a wet pot"]));
}

#[test]
fn remarks_among_to_dos_and_routine_checklists_are_no_tasks() {
    let run = daily(
        "## Next steps\n- Order clay\n- Supplier: clay@example.com\n- The kiln was cleaned on Monday\n\n## Daily checklist\n- [ ] Sweep\n",
    );
    assert_eq!(column(&run.of("task"), "text"), json!(["Order clay"]));
}

#[test]
fn lines_that_end_in_cr_keep_their_structure_and_numbers() {
    let run = daily("# Day\r\r## Units\r- Problem: gave miles\r- Lesson: use km\r\n");
    assert_eq!((&run.one("failure")["line"], &run.one("summary")["lines"]), (&json!(4), &json!(5)));
}

#[test]
fn a_timed_chat_turn_is_left_out_but_timed_status_lines_are_read() {
    assert!(problems(&daily("**06:38** System: the backup failed\n")).is_empty());
    let run = daily("[06:42] RUN: labels\n[06:43] FAIL: labels\n[06:50] RUN: labels\n");
    assert_eq!(run.one("failure")["line"], 2);
}

#[test]
fn a_correction_that_starts_with_no_is_kept_and_is_its_own_rule() {
    let entries = [
        "No, use pnpm.",
        "Nope, use yarn",
        "\"No, use bun\"",
        "14:32 — No, use deno.",
        "Correction: No, use uv.",
        "User said: no, use pip",
        "No, the port is 8080",
        "No emoji in commit messages",
        "아니, uv 써",
        "不对，用 pnpm",
    ];
    for entry in entries {
        assert_eq!(
            extract("corrections.md", &format!("## 2026-03-04\n- {entry}\n")).one("correction")["rule"],
            true,
            "{entry}"
        );
    }
}

#[test]
fn the_rule_of_a_reported_correction_is_what_it_quotes() {
    let found =
        extract("corrections.md", "## 2026-03-04\n- The owner corrected me: \"Always use pnpm\"\n").one("correction");
    assert_eq!([&found["fix"], &found["origin"]], ["\"Always use pnpm\"", "human"]);
}

#[test]
fn a_retold_failure_keeps_the_day_on_which_it_happened() {
    let run = daily(
        "- Yesterday the backup failed\n- Recap: on 2026-03-01 the sync failed\n- Yesterday and again today the upload failed\n\
         ## Carried over\n- The export failed\n## Kiln\n- Date: 2026-03-02\n- The firing failed\n",
    );
    assert_eq!(column(&run.of("failure"), "day"), json!(["2026-03-03", "2026-03-01", "2026-03-04", "2026-03-02"]));
    assert!(problems(&extract("memory/weekly-review-2026-03-08.md", "- The backup failed\n")).is_empty());
}

#[test]
fn an_open_matter_is_no_fix() {
    let run = daily(
        "- Backup failed → still investigating\n- Sync failed → cause unknown\n- Post failed → asked the owner\n\
         - Scan failed → see incident.md\n- 백업 실패 → 원인 불명\n- Print failed. Fix: pending\n",
    );
    assert_eq!(column(&run.of("failure"), "fix"), json!([null, null, null, null, null, null]));
}

#[test]
fn tasks_that_differ_in_their_parent_or_a_sign_stay_apart() {
    let list = "- [x] Release 1.2\n  - [x] Tag it\n- [ ] Release 1.3\n  - [ ] Tag it\n- [ ] Learn C++\n- [x] Learn C#\n- [ ] Pay 1.5\n- [x] Pay 15\n";
    let tasks = extract("TODO.md", list).of("task");
    assert_eq!(tasks.len(), 8);
    assert_eq!([&tasks[3]["context"], &tasks[3]["key"]], ["Release 1.3"; 2]);
}

#[test]
fn a_struck_task_is_cancelled_and_a_tick_in_a_daily_note_is_done() {
    let shed = |content| extract("shed/2026-03-04.md", content);
    let tasks = shed("- [ ] ~~Drop the table~~\n- ✅ Send the invoice\n").of("task");
    assert_eq!((column(&tasks, "done"), column(&tasks, "status")), (json!([true, true]), json!(["skipped", null])));
    assert_eq!(tasks[1]["id"], shed("- [ ] Send the invoice\n").one("task")["id"]);
}

#[test]
fn a_repair_that_states_the_fault_is_a_failure_with_its_repair() {
    let run = daily(
        "- Bug fixed: the tide parser read only the first page\n- Fixed the crash in the planner — the seed list was empty\n\
         - Fixed the timeout bug\n",
    );
    let failures = run.of("failure");
    assert_eq!(column(&failures, "line"), json!([1, 2]));
    assert!(failures.iter().all(|failure| failure["fix"].is_string() && failure["rule"] == false));
    assert_eq!(run.one("fix")["line"], 3);
}

#[test]
fn work_that_failed_is_a_problem_and_work_on_failures_is_not() {
    let run = daily(
        "- 菜谱更新失败\n- 添加了失败重试\n- Removed the moon widget (was causing timeouts)\n- Removed two broken links\n\
         - ⚠️ The tide table is stale\n- ⚠️ Bins go out on Monday\n",
    );
    assert_eq!(column(&run.of("failure"), "line"), json!([1, 3, 5]));
}

#[test]
fn a_lesson_that_only_observes_is_no_rule() {
    let run = daily(
        "## Lessons\n- Always check the quota before a long job.\n- Rate limits compound when two models share a plan.\n",
    );
    assert_eq!(column(&run.of("lesson"), "rule"), json!([true, false]));
}
