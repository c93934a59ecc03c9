//! Text, JSON-lines and CSV logs.

use serde_json::Value;
use thrice_tests::{FINDINGS, Home, Run};

fn extract(log: &str) -> Run {
    Home::new().write("backup.log", log).run("log-extract backup.log").ok()
}

fn values(records: Vec<Value>, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    records.iter().map(|record| text(&record[field])).collect()
}

/// The lines on each of three days, after that day's date.
fn nightly(lines: &[&str]) -> String {
    (10..13).flat_map(|day| lines.iter().map(move |line| format!("2026-03-{day} {line}\n"))).collect()
}

/// The signs on the failures of a log that several jobs write to, with these lines on each of three nights.
fn signs(lines: &[&str]) -> Vec<String> {
    let run = Home::new().write("cron.log", nightly(lines)).run("log-extract cron.log | pattern-find").ok();
    let sign = |failure: &Value| failure["signs"][0].as_str().unwrap_or("none").to_owned();
    run.of("failure").iter().map(sign).collect()
}

#[test]
fn common_headers_give_the_same_time_and_message() {
    for header in [
        "2026-03-13T20:05:09+09:00 ERROR",
        "[2026-03-13 11:05:09] [error]",
        "2026-03-13 11:05:09,000 - app.db - ERROR -",
        "2026-03-13 11:05:09.000 | ERROR    | app:run:12 -",
        "2026-03-13 11:05:09.000 ERROR 71 --- [  main] c.e.Store   :",
        "[2026-03-13T11:05:09Z ERROR app::store]",
        "[2026-03-13 11:05:09] production.ERROR:",
        "Mar 13 11:05:09 box store[71]: error:",
        "Fri Mar 13 20:05:09 KST 2026: ERROR",
        "03/13/2026 11:05:09 AM ERROR",
        "13.03.2026 11:05:09 ERROR",
        "20260313-110509 ERROR",
        "2026. 3. 13. 오전 11:05:09 [오류]",
        "1773399909 ERROR",
        "E0313 11:05:09.000000      71 store.go:12]",
        "03-13 11:05:09.000  71  72 E Store:",
        "E, [2026-03-13T11:05:09.000 #71] ERROR -- :",
        "web-1  | 2026-03-13 11:05:09 ERROR",
        "\u{1b}[2m2026-03-13 11:05:09\u{1b}[0m \u{1b}[1;31mERROR\u{1b}[0m",
    ] {
        let failure = extract(&format!("{header} the disk is gone\r\n")).one("failure");
        assert_eq!([&failure["time"], &failure["text"]], ["2026-03-13T11:05:09Z", "the disk is gone"], "{header}");
    }
}

#[test]
fn a_message_keeps_words_that_only_look_like_a_header() {
    for message in [
        "expires 2026-04-01 10:00:00 for sure",
        "total = 1773399909 rows",
        "got ERROR from x",
        "[Errno 28] full",
        "backup failed: full",
    ] {
        let run = Home::new().pipe(format!("Mar 13 11:05:09 {message}\n"), "log-extract --all").ok();
        assert_eq!(run.records()[1]["text"], message);
    }
}

#[test]
fn a_date_with_no_year_is_its_latest_past_occurrence() {
    let run = extract("Dec 31 23:00:00 box job[1]: sync failed\nMar  1 01:00:00 box job[2]: sync failed\n");
    assert_eq!(values(run.of("failure"), "day"), ["2025-12-31", "2026-03-01"]);
}

#[test]
fn a_time_alone_takes_its_day_from_the_path_or_the_flag_and_passes_midnight() {
    let (home, log) = (Home::new(), "23:59:00 ERROR late\n00:01:00 ERROR early\n");
    let run = home.write("sync-2026-03-04.log", log).run("log-extract .").ok();
    assert_eq!(values(run.of("failure"), "day"), ["2026-03-04", "2026-03-05"]);
    assert_eq!(run.of("failure")[0]["job"], "sync");
    assert_eq!(home.pipe(log, "log-extract --day 2026-03-01").of("failure")[0]["time"], "2026-03-01T23:59:00Z");
}

#[test]
fn day_and_month_are_settled_by_the_file_or_the_doubt_is_named() {
    let settled = extract("02/03/2026 10:00 ERROR a\n13/03/2026 10:00 ERROR b\n");
    assert_eq!(values(settled.of("failure"), "day"), ["2026-03-02", "2026-03-13"]);
    assert!(!settled.stdout.contains("could be"));
    assert!(extract("02/03/2026 10:00 ERROR a\n").stdout.contains("could be 2026-03-02 or 2026-02-03"));
}

#[test]
fn healthy_lines_are_no_failures() {
    let log = nightly(&[
        "01:00:00 gateway healthy, 0 errors",
        "02:00:00 42 passed, 0 failed",
        "03:00:00 오류 없음, 실패 0건",
        "04:00:00 没有错误",
        "05:00:00 エラーはありません",
        "06:00:00 errors=0 failed: 0 error=null",
        "07:00:00 finished without errors, no new failures",
        "08:00:00 rotating /var/log/error.log with --fail-early timeout=30",
        "09:00:00 DEBUG cache lookup failed",
        "09:01:00 INFO checking for failed jobs",
        "09:02:00 Listing failed units; none",
        "09:03:00 checking whether the last backup failed",
        "09:04:00 0 loaded units failed",
        "09:05:00 0 of 12 failed, 0/3 failed, none of the jobs have failed",
        "09:06:00 failed login attempts: 0",
        "09:07:00 실패한 작업 없음, 오류가 발견되지 않았습니다",
        "09:08:00 失败的任务：0，失敗したジョブはありません",
        "10:00:00 keine Fehler; без ошибок; sem erros; aucune erreur",
    ]);
    assert_eq!(values(extract(&log).of("failure"), "text"), [""; 0]);
}

#[test]
fn failures_need_no_level() {
    let lines = [
        "40 passed, 10 failed",
        "worker 0 failed",
        "sync failed: no route",
        "script exited with code 7",
        "GET /feed HTTP 503",
        "백업이 실패했습니다",
        "备份失败",
        "권한이 없습니다",
        "権限がありません",
        "checking disk failed",
        "checking for updates failed",
        "checking for failed jobs: 3 failed",
        "2 loaded units failed",
        "0 rows copied because uploads failed",
        "failed to read items: 0",
        "接続できません",
        "Не удалось подключиться",
        "Échec de la sauvegarde",
    ];
    let run = extract(&lines.join("\n"));
    assert_eq!(values(run.of("failure"), "text"), lines);
    assert_eq!(run.of("failure")[3]["exit_code"], 7);
}

#[test]
fn the_users_own_wording_is_a_failure() {
    let run = Home::new().pipe("INFO 0 rows copied\nINFO 5 rows copied\n", "log-extract --match '^0 rows'").ok();
    assert_eq!(run.one("failure")["line"], 1);
}

#[test]
fn a_stack_trace_is_one_event_named_by_its_cause() {
    for (trace, cause) in [
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\n    x()\nKeyError: 'to'", "KeyError: 'to'"),
        (
            "/app/x.js:3\n  go();\n  ^\n\nTypeError: no go\n    at f (/app/x.js:3:9)\n\nNode.js v22.1.0",
            "TypeError: no go",
        ),
        (
            "java.lang.RuntimeException: x\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException: full\n\t... 3 more",
            "java.io.IOException: full",
        ),
        ("thread 'main' panicked at src/main.rs:2:5:\nno config\nnote: run with `RUST_BACKTRACE=1`", "no config"),
        ("panic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/x/main.go:5 +0x1d", "panic: nil map"),
    ] {
        let failure = extract(&format!("2026-03-10 03:00:00 INFO working\n{trace}\nnext line\n")).one("failure");
        assert_eq!(failure["text"], cause);
        assert_eq!([&failure["line"], &failure["end_line"]], [2, 1 + trace.lines().count()]);
    }
}

#[test]
fn a_trace_joins_the_line_that_logged_it_even_with_a_header_on_each_line() {
    let trace = ["Traceback (most recent call last):", "  File \"a.py\", line 1", "OSError: disk full"];
    let logged = extract(&format!("2026-03-10 03:00:00 ERROR save failed\n{}\n", trace.join("\n")));
    assert_eq!(logged.one("failure")["text"], "save failed: OSError: disk full");
    let syslog = extract(&trace.map(|line| format!("Mar 10 03:00:00 box app[7]: {line}\n")).concat());
    assert_eq!(syslog.one("failure")["text"], "OSError: disk full");
}

#[test]
fn fifteen_traces_with_three_causes_are_three_patterns() {
    let traces = [
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'to'\n",
        "Traceback (most recent call last):\n  File \"b.py\", line 2\nOSError: [Errno 28] No space left on device\n",
        "Error: connect ECONNREFUSED 127.0.0.1:5432\n    at connect (node:net:1:1)\n",
    ];
    let coloured = |trace: &str| trace.lines().map(|line| format!("\u{1b}[31m{line}\u{1b}[0m\n")).collect();
    let log: String =
        (0..15).map(|n| if n % 2 == 0 { coloured(traces[n % 3]) } else { traces[n % 3].to_owned() }).collect();
    let run = Home::new().pipe(log, &format!("log-extract | {FINDINGS}")).ok();
    assert_eq!(values(run.of("finding"), "events"), ["5", "5", "5"]);
}

#[test]
fn an_untagged_log_is_the_job_that_its_name_says_and_a_false_success_shows() {
    let log = nightly(&["03:00:00 copying /home", "03:00:02 rsync: /mnt/x: not mounted", "03:02:30 Backup complete"]);
    let run = extract(&log);
    assert_eq!(values(run.of("run"), "status"), ["error"; 3]);
    assert_eq!(values(run.of("run"), "job"), ["backup"; 3]);
    assert_eq!(values(run.of("claim"), "turn"), values(run.of("failure"), "turn"));
    let finding = Home::new().pipe(log, &format!("log-extract | {FINDINGS}")).one("finding");
    assert_eq!(finding["signs"][0], "false-success");
}

#[test]
fn attempts_that_end_in_a_result_are_a_recovery_and_spent_ones_are_not() {
    let log = |last: &str| {
        format!("2026-03-10 03:00:00 attempt 1/2 failed\n2026-03-10 03:05:00 {last}\n2026-03-10 03:05:01 Done\n")
    };
    let (recovered, spent) = (extract(&log("attempt 2/2: fetched 20 items")), extract(&log("attempt 2/2 failed")));
    assert_eq!((&recovered.one("run")["status"], recovered.of("claim").len()), (&"ok".into(), 0));
    assert_eq!((&spent.one("run")["status"], spent.of("claim").len()), (&"error".into(), 1));
}

#[test]
fn a_job_that_runs_every_minute_has_a_run_each_time() {
    let results = ["healthy", "connection refused", "connection refused", "healthy"].iter().enumerate();
    let log: String =
        results.map(|(minute, result)| format!("2026-03-10 03:0{minute}:00 [probe] {result}\n")).collect();
    assert_eq!(values(extract(&log).of("run"), "status"), ["ok", "error", "error", "ok"]);
}

#[test]
fn another_steps_ok_is_no_claim() {
    let run = extract("2026-03-10 03:00:00 disk check failed\n2026-03-10 03:00:01 memory check ok\n");
    assert!(run.of("claim").is_empty());
}

#[test]
fn a_claim_after_a_failure_that_nothing_made_good_is_a_false_success() {
    for lines in [
        &["03:00:00 ERROR /mnt/x not mounted", "03:00:01 All systems operational"][..],
        &["03:00:00 ERROR vault not mounted", "03:00:01 INFO Backup completed successfully"],
        &["03:00:00 ERROR rsync: vault: not mounted", "03:00:01 INFO backup: completed successfully"],
        &["03:00:00 ERROR upload failed", "03:00:30 INFO Backup completed successfully"],
        &["03:00:00 [digest] ERROR feed fetch failed", "03:00:30 [digest] Mail sent successfully"],
        &["03:00:00 [w] ERROR gateway not responding", "03:00:01 [w] Gateway healthy"],
        &["03:00:00 [b] ERROR /mnt/x not mounted", "03:00:01 [b] restarting postgres", "03:00:09 [b] Backup complete"],
        &["03:00:00 [b] ERROR failed to fall back to the mirror", "03:00:01 [b] Sync complete"],
        &["03:00:00 [b] ERROR mounting /mnt/x: no such device", "03:00:01 [b] Backup complete"],
        &["03:00:00 [b] ERROR fallback to mirror failed", "03:00:01 [b] Sync complete"],
    ] {
        assert_eq!(signs(lines), ["false-success"; 3], "{lines:?}");
    }
}

#[test]
fn a_claim_about_other_work_is_no_false_success() {
    for failure in ["mail: connection refused", "mail fetch failed: connection refused"] {
        for claim in ["backup: completed successfully", "Backup completed successfully"] {
            let lines = [&format!("03:00:00 ERROR {failure}")[..], &format!("03:00:09 INFO {claim}")];
            assert_eq!(signs(&lines), ["none"; 3], "{lines:?}");
        }
    }
}

#[test]
fn a_restart_a_repair_a_fallback_or_a_later_probe_is_a_recovery() {
    for lines in [
        &["03:00:00 ERROR gateway not responding", "03:00:01 restarting gateway", "03:00:05 Gateway healthy"][..],
        &["03:00:00 ERROR gateway not responding, restarting", "03:00:05 All systems operational"],
        &["03:00:00 ERROR api down", "03:01:00 api healthy", "03:02:00 api healthy"],
        &["03:00:00 ERROR /mnt/x not mounted", "03:00:01 mounted /mnt/x", "03:00:02 Backup complete"],
        &["03:00:00 ERROR mirror unreachable", "03:00:01 falling back to another", "03:00:09 Sync complete"],
        &["03:00:00 게이트웨이 응답 없음", "03:00:01 게이트웨이 재시작", "03:00:05 게이트웨이 정상"],
    ] {
        let signs = signs(lines);
        assert!(signs[0] == "recovered" && !signs.contains(&"false-success".to_owned()), "{lines:?}: {signs:?}");
    }
}

#[test]
fn a_failure_that_does_not_matter_fails_no_run_and_hides_no_other() {
    let (optional, claim) = ("03:00:01 WARN could not read config, using defaults", "03:00:02 Backup complete");
    assert_eq!(values(extract(&nightly(&[optional, claim])).of("run"), "status"), ["ok"; 3]);
    assert_eq!(signs(&["03:00:00 ERROR /mnt/x not mounted", optional, claim])[..2], ["false-success", "none"]);
}

#[test]
fn a_late_claim_ends_a_nightly_run_but_is_the_next_run_of_a_frequent_job() {
    let (failure, claim) = ("03:00:00 [b] ERROR /mnt/x not mounted", "03:20:02 [b] Backup completed successfully");
    assert_eq!(signs(&[failure, claim])[1..], ["false-success"; 2]);
    let earlier = ["02:20:00 [b] Backup completed successfully", "02:40:00 [b] Backup completed successfully"];
    assert_eq!(signs(&[earlier[0], earlier[1], failure, claim]), ["none"; 3]);
}

#[test]
fn ok_is_a_claim_when_said_of_what_the_banner_names() {
    let log = |last| format!("=== 2026-03-10 03:00:00 backup ===\ncp: cannot stat /mnt/x\n{last}\n");
    let claims = |last| Home::new().pipe(log(last), "log-extract").ok().of("claim").len();
    assert_eq!((claims("Backup OK"), claims("Memory OK")), (1, 0));
}

#[test]
fn a_prefix_is_a_job_only_in_a_shared_log_where_every_line_has_one() {
    let jobs = |name: &str, first| {
        let log = nightly(&[first, "03:00:09 INFO backup: done"]);
        values(Home::new().write(name, log).run("log-extract .").ok().of("failure"), "job")
    };
    assert_eq!(jobs("cron.log", "03:00:00 ERROR mail: refused"), ["mail"; 3]);
    assert_eq!(jobs("nightly.log", "03:00:00 ERROR mail: refused"), ["nightly"; 3]);
    assert_eq!(jobs("cron.log", "03:00:00 ERROR rsync: refused"), ["null"; 3]);
}

#[test]
fn a_log_that_was_put_aside_is_still_its_jobs() {
    for name in ["backup-old.log", "old_backup.log", "backup.old.log", "backup-bak2.log", "backup copy.log"] {
        let run = Home::new().write(name, "2026-03-10 03:00:00 done\n").run("log-extract .").ok();
        assert_eq!(run.one("run")["job"], "backup", "{name}");
    }
}

#[test]
fn each_command_that_cron_ran_is_a_job_that_can_fall_silent() {
    let line = |day, hour, command| format!("Mar {day} 0{hour}:00:00 box CRON[7]: (u) CMD ({command})\n");
    let first = (1..14).map(|day| line(day, 3, "/opt/a.sh || echo failed"));
    let second = (1..9).map(|day| line(day, 4, "cd /opt && flock -n /tmp/b.lock bash /opt/b.sh -v >/dev/null 2>&1"));
    let run = Home::new().pipe(first.chain(second).collect::<String>(), &format!("log-extract | {FINDINGS}")).ok();
    assert_eq!(run.one("finding")["text"], "/opt/b.sh stopped running");
}

#[test]
fn a_no_break_space_is_a_space() {
    let failure = extract("2026-03-10\u{a0}3:00:00\u{202f}PM\u{a0}[sync] ERROR not\u{a0}mounted\n").one("failure");
    assert_eq!([&failure["time"], &failure["job"], &failure["text"]], ["2026-03-10T15:00:00Z", "sync", "not mounted"]);
    let csv = "time,level,message\n2026-03-10\u{a0}3:00:00\u{202f}PM,error,not mounted\n";
    assert_eq!(Home::new().write("a.csv", csv).run("log-extract a.csv").one("failure")["time"], failure["time"]);
}

#[test]
fn a_long_run_of_nuls_between_lines_loses_neither() {
    assert_eq!(extract(&format!("ERROR before\n{}ERROR after\n", "\0".repeat(9000))).of("failure").len(), 2);
}

#[test]
fn a_restart_and_its_ready_are_changes() {
    let run = extract(&nightly(&["04:00:00 [gateway] restarting", "04:00:12 [gateway] listening on :8080"]));
    assert_eq!(values(run.of("change"), "ready")[..2], ["null", "true"]);
    assert_eq!(values(run.of("change"), "job"), ["gateway"; 6]);
}

#[test]
fn identical_lines_are_separate_and_keep_their_ids_through_growth_and_rotation() {
    let (home, line) = (Home::new(), "2026-03-10 03:00:00 ERROR db timeout\n");
    let before = values(home.write("a.log", line.repeat(2)).run("log-extract .").of("failure"), "id");
    home.write("a.log", format!("2026-03-09 01:00:00 INFO older\n{}", line.repeat(3)));
    let after = values(home.run("mv a.log a.log.1 && gzip a.log.1 && log-extract .").ok().of("failure"), "id");
    assert_eq!(before, after[..2]);
    assert!(after[0] != after[1] && after[1] != after[2]);
}

#[test]
fn undated_lines_are_each_counted() {
    let finding = Home::new().pipe("ERROR db timeout\n".repeat(3), &format!("log-extract | {FINDINGS}")).one("finding");
    assert_eq!(finding["events"], 3);
}

#[test]
fn every_line_of_a_large_log_is_an_event_in_order() {
    let log: String = (0..30_000).map(|n| format!("2026-03-10 03:00:00 INFO line number {n} of many\n")).collect();
    let lines = values(Home::new().pipe(log, "log-extract --all").ok().of("note"), "line");
    assert!(lines.into_iter().eq((1..=30_000).map(|line| line.to_string())));
}

#[test]
fn since_leaves_out_older_lines() {
    let run = Home::new().pipe(nightly(&["03:00:00 ERROR db timeout"]), "log-extract --since 3d").ok();
    assert_eq!(run.one("failure")["day"], "2026-03-12");
}

#[test]
fn structured_formats_give_the_same_event() {
    for (name, log) in [
        ("a.log", r#"ts=2026-03-13T11:05:09Z level=error job=sync msg="no \"route\"""#),
        (
            "a.jsonl",
            r#"{"@timestamp":"2026-03-13T11:05:09Z","Severity":"ERROR","service":"sync","message":"no \"route\""}"#,
        ),
        ("pino.log", r#"{"level":50,"time":1773399909000,"name":"sync","err":{"message":"no \"route\""}}"#),
        (
            "journal",
            r#"{"__REALTIME_TIMESTAMP":"1773399909000000","PRIORITY":"3","_SYSTEMD_UNIT":"sync.service","MESSAGE":"no \"route\""}"#,
        ),
        (
            "gateway.log",
            r#"{"0":"{\"subsystem\":\"sync\"}","1":{"n":1},"2":"no \"route\"","_meta":{"logLevelName":"ERROR"},"time":"2026-03-13T20:05:09+09:00"}"#,
        ),
        ("a.csv", "time,level,job,message\n2026-03-13 11:05:09,error,sync,\"no \"\"route\"\"\"\n"),
        (
            "b.csv",
            "\u{feff}Nightly jobs;;\r\n\r\nDatum;Uhrzeit;Job;Status;Meldung\r\n;;;\r\n13.03.2026;11:05:09;sync;Failed;\"no \"\"route\"\"\"\r\n",
        ),
    ] {
        let failure = Home::new().write(name, log).run(&format!("log-extract {name}")).ok().one("failure");
        let found = [&failure["time"], &failure["job"], &failure["text"]];
        assert_eq!(found, ["2026-03-13T11:05:09Z", "sync", "no \"route\""], "{name}");
    }
}

#[test]
fn a_bad_json_line_is_named_and_the_rest_is_read() {
    let good = "{\"level\":\"error\",\"msg\":\"no route\"}\n";
    let run = extract(&format!("{good}{{\"level\":\"err\n{good}"));
    assert_eq!(run.of("failure").len(), 2);
    assert_eq!(run.one("summary")["warnings"][0]["line"], 2);
}

#[test]
fn a_quote_left_open_in_a_csv_is_an_error_that_names_its_line() {
    let log = "time,level,message\n2026-03-10 03:00,error,\"open\n2026-03-11 03:00,error,lost\n";
    Home::new().write("a.csv", log).run("log-extract a.csv").fails("line 2");
}

#[test]
fn a_walk_leaves_data_and_binary_files_alone() {
    let home = Home::new();
    home.write("tasks.csv", "date,priority,description,status\n2026-03-10,1,fix the failed build,done\n");
    home.write("train.jsonl", "{\"text\":\"the build failed\",\"label\":1}\n")
        .write("db/000003.log", [0, 1, 2, 0xff].repeat(99));
    let run = home.write("a.log", "ERROR real\n").run("log-extract .").ok();
    assert_eq!(values(run.records(), "text"), ["real"]);
}

#[test]
fn the_gateways_log_is_read_only_when_it_or_its_folder_is_named() {
    let home = Home::new();
    for name in ["openclaw-2026-03-10.log", "openclaw-work-2026-03-10.1.log", "openclaw-backup.log"] {
        home.write(&format!("w/logs/{name}"), "ERROR no route\n");
    }
    let failures = |path| home.run(&format!("log-extract {path}")).ok().of("failure").len();
    assert_eq!(["w", "w/logs", "w/logs/openclaw-2026-03-10.log"].map(failures), [1, 3, 1]);
}

#[test]
fn our_own_output_appended_to_a_log_is_no_evidence() {
    let home = Home::new();
    home.write("a.log", nightly(&["03:00:00 ERROR db timeout"]));
    home.run(&format!("log-extract a.log > thrice.log; log-extract a.log | {FINDINGS} | render-md >> thrice.log")).ok();
    assert!(home.run("log-extract thrice.log").ok().records().is_empty());
}

#[test]
fn an_overlong_line_is_named_and_the_next_is_read() {
    let run = extract(&format!("first\n{}\nERROR after\n", "x".repeat(18 << 20)));
    assert_eq!(run.one("failure")["line"], 3);
    assert_eq!(run.one("summary")["warnings"][0]["line"], 2);
}
