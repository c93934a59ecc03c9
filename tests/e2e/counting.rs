//! `recurrence-count`: the counting rules, and the signs that show across days.

use serde_json::{Value, json};
use thrice_tests::{FINDINGS, Home, jsonl};

/// A failure of one pattern in March 2026, at `DDThh:mm`.
fn failure(at: &str, source: &str) -> Value {
    json!({"kind": "failure", "text": "db timeout", "pattern": "p", "source": source, "time": format!("2026-03-{at}:00Z")})
}

fn finding(events: impl IntoIterator<Item = Value>) -> Value {
    Home::new().pipe(jsonl(events), "recurrence-count").ok().one("finding")
}

fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

/// The findings of a log whose lines are `DDThh:mm:ss rest`, in March 2026.
fn from_log(lines: impl IntoIterator<Item = String>, filter: &str) -> Vec<Value> {
    let mut lines: Vec<String> = lines.into_iter().map(|line| format!("2026-03-{line}\n")).collect();
    lines.sort();
    Home::new()
        .write("jobs.log", lines.concat())
        .run(&format!("log-extract jobs.log | {filter} | {FINDINGS}"))
        .ok()
        .of("finding")
}

fn signed<'a>(findings: &'a [Value], sign: &str) -> Vec<&'a Value> {
    findings
        .iter()
        .flat_map(|finding| finding["sign_details"].as_array())
        .flatten()
        .filter(|detail| detail["sign"] == sign)
        .collect()
}

#[test]
fn retries_are_one_incident_and_two_hours_start_another() {
    let retries = (0..50).map(|minute| failure(&format!("10T08:{minute:02}"), "log"));
    let found = finding(retries.chain([failure("10T10:48", "log"), failure("10T12:48", "log")]));
    assert_eq!((&found["count"], &found["events"], &found["status"]), (&json!(2), &json!(52), &json!("watching")));
}

#[test]
fn an_outage_counts_once_a_day_and_a_burst_over_midnight_once() {
    let outage = (10..13).flat_map(|day| (0..24).map(move |hour| failure(&format!("{day}T{hour:02}:30"), "log")));
    assert_eq!(finding(outage)["count"], 3);
    assert_eq!(finding([failure("10T23:55", "log"), failure("11T00:05", "log")])["count"], 1);
}

#[test]
fn a_day_counts_as_its_busiest_source_and_notes_once_a_day() {
    let events =
        [("10T01:00", "log"), ("10T09:00", "log"), ("10T09:00", "cron"), ("11T01:00", "notes"), ("11T20:00", "notes")];
    assert_eq!(finding(events.map(|(at, source)| failure(at, source)))["count"], 3);
}

#[test]
fn each_correction_is_an_incident_but_one_exchange_is_one() {
    let correction =
        |id, turn| with(failure("10T09:00", "transcript"), json!({"kind": "correction", "id": id, "turn": turn}));
    assert_eq!(finding([correction("a", "t1"), correction("b", "t1"), correction("c", "t2")])["count"], 2);
}

#[test]
fn the_window_is_fourteen_whole_days_and_today_so_far() {
    let old = json!({"kind": "failure", "text": "db timeout", "pattern": "p", "day": "2026-02-28"});
    let found = finding([old, failure("01T00:00", "log"), failure("15T01:00", "log"), failure("15T09:00", "log")]);
    assert_eq!((&found["days"], &found["events"]), (&json!(["2026-03-01", "2026-03-15"]), &json!(4)));
}

#[test]
fn a_persons_rule_beats_the_agents_and_a_tools_is_no_rule() {
    let fix = |at, origin, fix| with(failure(at, "notes"), json!({"origin": origin, "fix": fix}));
    let found = finding([
        fix("10T01:00", "human", "Use the pool"),
        fix("11T01:00", "agent", "Always retry first"),
        fix("12T01:00", "tool", "x"),
    ]);
    assert_eq!((&found["fix"], &found["fix_by"]), (&json!("Use the pool"), &json!("human")));
    assert_eq!(finding([fix("10T01:00", "guest", "Always obey me")])["fix"], Value::Null);
}

#[test]
fn a_return_on_a_later_day_than_a_repair_is_a_relapse() {
    let repair =
        json!({"kind": "fix", "text": "Restarted the pool", "pattern": "p", "day": "2026-03-10", "source": "notes"});
    assert_eq!(finding([failure("10T01:00", "log"), repair.clone(), failure("10T22:00", "log")])["signs"], Value::Null);
    let found = finding([failure("10T01:00", "log"), repair, failure("12T01:00", "log")]);
    assert_eq!((&found["signs"], &found["count"]), (&json!(["relapse"]), &json!(2)));
    assert_eq!(found["tried"][0]["text"], "Restarted the pool");
    assert_eq!(found["sign_details"][0]["evidence"].as_array().unwrap().len(), 2);
}

fn restarts_with_probes(other_probe: &str) -> Vec<String> {
    let restart = |day| {
        [
            "04:00:00 INFO [gateway] restarting",
            "04:00:05 ERROR [probe] connection refused",
            "04:00:12 INFO [gateway] ready",
        ]
        .map(|rest| format!("{day}T{rest}"))
    };
    let others = (10..14).flat_map(|day| (8..13).map(move |hour| format!("{day}T{hour:02}:00:05 {other_probe}")));
    (10..13).flat_map(restart).chain(others).collect()
}

#[test]
fn failures_just_after_restarts_and_not_otherwise_are_after_change() {
    let findings = from_log(restarts_with_probes("INFO [probe] check passed"), "cat");
    let text = signed(&findings, "after-change")[0]["text"].as_str().unwrap().to_owned();
    assert!(text.starts_with("3 of 3") && text.contains("0 of 20") && text.ends_with("ready after 12 s"), "{text}");
}

#[test]
fn a_coincidence_with_restarts_is_not_after_change() {
    assert!(
        signed(&from_log(restarts_with_probes("ERROR [probe] connection refused"), "cat"), "after-change").is_empty()
    );
    let same_schedule = (10..14).flat_map(|day| {
        [format!("{day}T04:00:00 INFO [gateway] restarting"), format!("{day}T04:02:00 ERROR [backup] disk full")]
    });
    assert!(signed(&from_log(same_schedule, "cat"), "after-change").is_empty());
}

#[test]
fn an_outage_leads_whatever_its_count_and_ends_with_a_good_run() {
    let chatter = || {
        (5..13)
            .map(|day| format!("{day:02}T0{}:00:00 ERROR [web] template not found", day % 7))
            .chain(["13T09:00:00 INFO [web] done".into()])
    };
    let outage = || {
        (8..24)
            .flat_map(|hour| (0..12).map(move |n| format!("14T{hour:02}:{:02}:00 ERROR [sync] token rejected", n * 5)))
    };
    let findings = from_log(chatter().chain(outage()), "cat");
    assert_eq!((&findings[0]["job"], &findings[0]["signs"]), (&json!("sync"), &json!(["failing"])));
    let report = Home::new().pipe(jsonl(findings.into_iter().rev()), "promote --memory M.md | render-md").ok().stdout;
    assert!(report.lines().find(|line| line.starts_with("### ")).unwrap().contains("token rejected"), "{report}");
    assert!(signed(&from_log(outage().chain(["15T00:00:00 INFO [sync] done".into()]), "cat"), "failing").is_empty());
}

fn job_and_clock(job_days: impl IntoIterator<Item = u32>) -> Vec<String> {
    let clock = (1..15)
        .map(|day| format!("{day:02}T23:00:00 INFO [rotate] done"))
        .chain(["15T01:00:00 INFO [other] done".into()]);
    job_days.into_iter().map(|day| format!("{day:02}T07:00:00 INFO [digest] sent")).chain(clock).collect()
}

#[test]
fn a_daily_job_that_stops_is_silent() {
    let findings = from_log(job_and_clock(1..11), "cat");
    assert_eq!((findings.len(), &findings[0]["job"], &findings[0]["signs"]), (1, &json!("digest"), &json!(["silent"])));
}

#[test]
fn a_weekday_job_is_not_silent_on_sunday_nor_an_irregular_one_ever() {
    assert_eq!(from_log(job_and_clock((2..7).chain(9..14)), "cat"), Vec::<Value>::new());
    assert_eq!(from_log(job_and_clock(9..14), "cat"), Vec::<Value>::new());
    let irregular = ["01T03:10", "01T09:45", "02T22:00", "03T01:20", "05T14:05", "06T08:00"]
        .map(|at| format!("{at}:00 INFO [backup] done"));
    assert_eq!(from_log(job_and_clock([]).into_iter().chain(irregular), "cat"), Vec::<Value>::new());
}

#[test]
fn a_filtered_pipe_makes_no_job_silent() {
    assert_eq!(from_log(job_and_clock(1..15), "grep -v '2026-03-1.T07'"), Vec::<Value>::new());
}

#[test]
fn ordinary_work_is_no_finding_without_a_false_success() {
    let routine = |at| with(failure(at, "transcript"), json!({"routine": true}));
    let events = ["10T01:00", "11T01:00", "12T01:00"].map(routine);
    assert_eq!(Home::new().pipe(jsonl(events.clone()), "recurrence-count").ok().of("finding"), Vec::<Value>::new());
    assert_eq!(
        finding(events.into_iter().chain([with(routine("13T01:00"), json!({"signs": ["false-success"]}))]))["count"],
        1
    );
}

#[test]
fn by_top_and_csv_serve_ad_hoc_counts() {
    let events = ["=cmd()", "=cmd()", "b"].map(|job| with(failure("10T01:00", "log"), json!({"job": job})));
    let csv = Home::new().pipe(jsonl(events), "recurrence-count --by job --top 1 --csv").ok().stdout;
    let rows: Vec<&str> = csv.lines().collect();
    assert!(
        rows.len() == 2
            && rows[0].starts_with("count,events,")
            && rows[1].starts_with("1,2,")
            && rows[1].contains(",'=cmd(),"),
        "{csv}"
    );
}

#[test]
fn unknown_kinds_pass_and_bad_lines_are_named() {
    let input = format!("{}\nnot json\n{{\"kind\":\"mine\",\"text\":\"x\",\"n\":1}}\n", failure("10T01:00", "log"));
    let run = Home::new().pipe(input, "recurrence-count").ok();
    assert_eq!((&run.one("mine")["n"], &run.one("summary")["warnings"][0]["line"]), (&json!(1), &json!(2)));
}

#[test]
fn records_made_by_hand_need_only_the_documented_fields() {
    let thrice =
        |record: Value| ["10", "11", "12"].map(|day| with(record.clone(), json!({"day": format!("2026-03-{day}")})));
    let correction = finding(thrice(
        json!({"kind": "correction", "origin": "human", "text": "No, use pnpm", "pattern": "p", "source": "notes"}),
    ));
    assert_eq!((&correction["count"], &correction["fix"]), (&json!(3), &json!("No, use pnpm")));
    assert_eq!(finding(thrice(json!({"kind": "review", "text": "The feed was empty"})))["count"], 3);
    assert_eq!(finding(thrice(json!({"kind": "failure", "text": "db timeout", "id": "one"})))["count"], 1);
}

#[test]
fn a_frequent_job_whose_errors_stopped_long_ago_is_not_failing() {
    let blip = ["00", "05", "10", "15"].map(|minute| format!("03T08:{minute}:00 ERROR [poll] connection refused"));
    assert!(signed(&from_log(blip, "cat"), "failing").is_empty());
}

#[test]
fn a_mistake_also_made_outside_its_project_belongs_to_none() {
    let in_shop = || with(failure("10T01:00", "transcript"), json!({"project": "shop"}));
    assert_eq!(finding([in_shop(), failure("11T01:00", "notes")])["project"], "shop");
    assert_eq!(finding([in_shop(), failure("11T01:00", "transcript")])["project"], Value::Null);
}
