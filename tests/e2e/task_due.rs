//! `task-due`. The simulated week runs in-process, in the tool's `verdict.rs`.

use serde_json::Value;
use thrice_tests::{Home, Run};

const STATE: &str = "memory/heartbeat-state.json";

fn with(checklist: &str) -> Home {
    let home = Home::new();
    home.write("HEARTBEAT.md", checklist);
    home
}

fn field(run: &Run, name: &str) -> Vec<String> {
    run.records().iter().map(|task| task[name].as_str().map_or_else(|| task[name].to_string(), str::to_owned)).collect()
}

#[test]
fn cadences_in_five_languages_are_read_and_leave_the_title() {
    let home = Home::new();
    let run =
        home.copy("tests/fixtures/heartbeat/HEARTBEAT.md", "HEARTBEAT.md").run("task-due HEARTBEAT.md --all").ok();
    let keys = [
        "Inbox sweep",
        "Photo tidy",
        "화분 점검",
        "실패한 작업 다시 돌리기",
        "账本核对",
        "献立の見直し",
        "Проверка запасов",
    ];
    assert_eq!(field(&run, "key"), keys);
    assert_eq!(field(&run, "line"), ["5", "8", "10", "12", "14", "16", "18"]);
    assert_eq!(run.records()[0]["instructions"], "- If the mail check fails, say so once.");
    assert_eq!(run.records()[4]["next"], "2026-03-17T08:30:00Z");
    assert!(!run.stdout.contains("not understood"));
}

#[test]
fn every_spelling_of_a_time_in_the_state_is_read() {
    let names =
        ["Inbox", "Photos", "Plants", "Ledger", "Menu", "Tides", "Pantry", "Error scan", "Printer", "Seed check"];
    let mut home = with(&names.map(|name| format!("## {name} (every 3 days)\n")).concat());
    home.at("2026-05-06T13:00:00Z").copy(&format!("tests/fixtures/heartbeat/{STATE}"), STATE);
    let last = field(&home.run("task-due HEARTBEAT.md --all").ok(), "last");
    assert_eq!(last[..6], ["2026-05-06T12:00:00Z"; 6]);
    assert_eq!(last[6..], ["2025-05-06T12:00:00Z", "null", "null", "2026-05-05T12:00:00Z"]);
    assert_eq!(field(&home.run("task-due HEARTBEAT.md").ok(), "key"), ["pantry", "errorScan", "printer"]);
}

#[test]
fn a_nested_state_is_read_and_kept() {
    let home = with("## Seeds (daily)\n## Tides (daily)\n## Mail (daily)\n");
    home.write(STATE, r#"{"seeds":{"lastCheck":"2026-03-15T01:00"},"tides":{"lastRun":{"epoch":1773536400}},"lastChecks":{"mail":0}}"#);
    assert_eq!(field(&home.run("task-due HEARTBEAT.md").ok(), "key"), ["mail"]);
    assert_eq!(home.run("task-due HEARTBEAT.md --done Mail && task-due HEARTBEAT.md").code, 1);
    assert_eq!(serde_json::from_str::<Value>(&home.read(STATE)).unwrap()["tides"]["lastRun"]["epoch"], 1_773_536_400);
}

#[test]
fn done_keeps_other_keys_their_order_and_the_layout() {
    let home = with("## Inbox sweep (hourly)\n");
    let state = "\u{feff}{\r\n\t\"z\": \"메모\",\r\n\t\"lastChecks\": {\r\n\t\t\"y\": null,\r\n\t\t\"inbox\": 1700000000,\r\n\t\t\"a\": 0\r\n\t}\r\n}\r\n";
    assert!(
        home.write(STATE, state)
            .run("task-due HEARTBEAT.md --done inbox --dry-run")
            .ok()
            .stdout
            .contains("+\t\t\"inbox\"")
    );
    assert_eq!(home.read(STATE), state);
    home.run("task-due HEARTBEAT.md --done 'Inbox sweep'").ok();
    assert_eq!(home.read(STATE), state.replace("1700000000", "1773540000"));
}

#[test]
fn once_a_day_waits_for_twelve_hours_and_for_the_next_day() {
    let mut home = with("## Water (once a day)\n");
    for (done, now, code) in
        [("15T01", "15T23", 1), ("15T23", "16T10", 1), ("15T23", "16T11", 0), ("15T01", "16T00", 0)]
    {
        home.at(&format!("2026-03-{done}:00:00Z")).run("task-due HEARTBEAT.md --done Water").ok();
        assert_eq!(home.at(&format!("2026-03-{now}:00:00Z")).run("task-due HEARTBEAT.md").code, code, "{done} {now}");
    }
}

#[test]
fn a_time_that_daylight_saving_repeats_runs_once() {
    let mut home = with("## Rotate (daily at 01:30)\n");
    home.env("TZ", "America/New_York")
        .at("2026-11-01T01:30:00-04:00")
        .run("task-due HEARTBEAT.md && task-due HEARTBEAT.md --done Rotate")
        .ok();
    let run = home.at("2026-11-01T01:30:00-05:00").run("task-due HEARTBEAT.md --all");
    assert_eq!((run.code, field(&run, "next")), (1, vec!["2026-11-02T01:30:00-05:00".to_owned()]));
}

#[test]
fn outside_the_active_hours_nothing_is_due() {
    let run = with("## Inbox\n").run("task-due HEARTBEAT.md --active-hours 08:00-22:00 --all");
    assert_eq!((run.code, field(&run, "next")), (1, vec!["2026-03-15T08:00:00Z".to_owned()]));
    with("## Inbox\n").run("task-due HEARTBEAT.md --active-hours 22:00-06:00").ok();
}

#[test]
fn a_cadence_that_is_not_understood_is_named_and_due() {
    let home = with("## Howl (every blue moon)\n## Sweep (daily at 25:00)\n## Health (Quick)\n## Step 0 (FIRST)\n");
    let run = home.run("task-due --done Howl --done Sweep && task-due HEARTBEAT.md").ok();
    assert_eq!(field(&run, "key"), ["Howl", "Sweep", "Health (Quick)", "Step 0 (FIRST)"]);
    assert!(field(&run, "why")[0].contains("\"every blue moon\" is not understood"));
}

#[test]
fn cadences_and_roles_stand_in_brackets_fields_columns_groups_and_prose() {
    let checklist = "## Daily\n- **Mail**: triage it\n- Feeds (every 2h, research)\n\n## 账本\n- **时间**：每天 0:30\n- 角色：coding\n\n\
        ## Backup\nRun every 6 hours.\n\n## Tasks\n| Task | When | Role |\n|-|-|-|\n| Disk | hourly | patrol |\n\n## Rules\n- Be brief.\n";
    let run = Home::new().pipe(checklist, "task-due").ok();
    assert_eq!(field(&run, "key"), ["Mail", "Feeds", "账本", "Backup", "Disk"]);
    assert_eq!(field(&run, "cadence"), ["Daily", "every 2h", "每天 0:30", "every 6 hours", "hourly"]);
    assert_eq!(field(&run, "role"), ["null", "research", "coding", "null", "patrol"]);
    assert_eq!(run.records()[0]["guidance"], "## Rules\n- Be brief.");
}

#[test]
fn a_plain_list_gives_a_task_for_each_item() {
    let run = with("# Heartbeat\n\n- Check the mail every 2 hours\n- [ ] Read the daily notes\n- [x] Buy stamps\n# - Off (daily)\n").run("task-due HEARTBEAT.md").ok();
    assert_eq!(field(&run, "key"), ["Check the mail", "Read the daily notes"]);
    assert_eq!(field(&run, "cadence"), ["every 2 hours", "null"]);
}

#[test]
fn a_checklist_of_comments_has_nothing_due_but_an_empty_pipe_is_an_error() {
    assert_eq!(with("# HEARTBEAT.md\n\n# Add tasks below.\n").run("task-due HEARTBEAT.md").code, 1);
    Home::new().run("task-due -").fails("no checklist on stdin");
    Home::new().run("task-due HEARTBEAT.md").fails("HEARTBEAT.md");
}

#[test]
fn a_key_that_fits_two_tasks_goes_to_neither() {
    let home = with("## Inbox sweep (daily)\n## Inbox archive (daily)\n## Ping (hourly)\n## Ping (weekly)\n");
    let run = home.write(STATE, r#"{"lastChecks":{"inbox":1773540000}}"#).run("task-due HEARTBEAT.md").ok();
    assert_eq!(field(&run, "key"), ["Inbox sweep", "Inbox archive", "Ping (hourly)", "Ping (weekly)"]);
    home.run("task-due HEARTBEAT.md --done Pong").fails("no task with the key \"Pong\"");
}

#[test]
fn a_time_in_the_future_does_not_stop_a_task() {
    let home = with("## Mail (daily)\n");
    let run = home.write(STATE, r#"{"lastChecks":{"Mail":"2027-03-15T00:00:00Z"}}"#).run("task-due HEARTBEAT.md").ok();
    assert!(field(&run, "why")[0].contains("in the future"));
}

#[test]
fn a_damaged_state_is_named_and_never_reset() {
    let home = with("## Mail\n");
    for damaged in [r#"{"lastChecks":{"Mail":17"#, "", "[]", r#"{"lastChecks":[1]}"#] {
        home.write(STATE, damaged).run("task-due HEARTBEAT.md").fails(STATE);
        home.run("task-due --done Mail").fails(STATE);
        assert_eq!(home.read(STATE), damaged);
    }
}

#[test]
fn eight_runs_at_once_lose_no_key() {
    let home = Home::new();
    home.run("for n in 1 2 3 4 5 6 7 8; do task-due --done $n & done; wait").ok();
    assert_eq!(serde_json::from_str::<Value>(&home.read(STATE)).unwrap()["lastChecks"].as_object().unwrap().len(), 8);
}

#[test]
fn the_report_shows_what_is_due_and_what_is_not() {
    let run =
        with("## Mail (hourly, patrol)\n## Bills (Monday 9am)\n").run("task-due HEARTBEAT.md --all | render-md").ok();
    assert!(run.stdout.contains("## Due now\n\n- Mail (patrol): hourly; never done\n"), "{}", run.stdout);
    assert!(run.stdout.contains("- Bills: Monday 9am; never done; next Mon 2026-03-16 09:00\n"));
}

#[test]
fn the_example_hands_each_role_to_a_run_of_its_own() {
    let mut home = Home::new();
    home.at("2026-03-16T10:00:00Z")
        .copy("examples/workspace/HEARTBEAT.md", "HEARTBEAT.md")
        .copy("examples/heartbeat/delegate.sh", "delegate.sh");
    home.write("bin/openclaw", "#!/bin/sh\necho \"$*\" >> calls\n").run("chmod +x bin/openclaw").ok();
    let own = home.run("PATH=$PWD/bin:$PATH sh delegate.sh HEARTBEAT.md").ok();
    assert_eq!(field(&own, "key"), ["Open work"]);
    assert_eq!(home.read("calls").matches("--session isolated").count(), 3);
    home.run("PATH=$PWD/bin:$PATH sh delegate.sh HEARTBEAT.md").ok();
    assert_eq!(home.read("calls").matches("--session isolated").count(), 3);
}

#[test]
fn a_deadline_a_cron_line_and_an_ambiguous_zone_are_named() {
    for cadence in
        ["until Friday", "金曜まで", "금요일까지", "0 9 * * 1", "*/5 * * * *", "0 */2 * * MON", "daily at 01:00 CST"]
    {
        let run = with(&format!("## Job ({cadence})\n")).run("task-due HEARTBEAT.md").ok();
        assert!(field(&run, "why")[0].contains("is not understood"), "{}", run.stdout);
    }
}

#[test]
fn a_common_zone_abbreviation_is_honoured() {
    let run = with("## Job (daily at 09:00 EST)\n").run("task-due HEARTBEAT.md --all --now 2026-03-15T09:30:00Z");
    assert_eq!(field(&run, "next"), ["2026-03-15T13:00:00Z"]);
}

#[test]
fn one_shared_word_does_not_give_a_task_anothers_history() {
    for (mail, key) in [("Check inbox", "Check inbox"), ("Check email", "email")] {
        let home = with(&format!("## {mail} (daily)\n## Email the invoice to Bob (weekly)\n"));
        let run = home.write(STATE, r#"{"lastChecks":{"email":1773540000}}"#).run("task-due HEARTBEAT.md --all").ok();
        assert_eq!(field(&run, "key"), [key, "Email the invoice to Bob"]);
    }
}

#[test]
fn prohibitions_and_the_closing_line_are_guidance() {
    let rules = "- If nothing needs attention, reply HEARTBEAT_OK\n- Do not message me after 22:00\n- 특이사항 없으면 HEARTBEAT_OK";
    let home = with(&format!(
        "# Heartbeat\n- Check mail; if nothing came, reply HEARTBEAT_OK\n- Don't forget the cat\n{rules}\n"
    ));
    assert_eq!(field(&home.run("task-due HEARTBEAT.md").ok(), "guidance"), [rules; 2]);
}
