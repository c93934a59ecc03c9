//! `pattern-find`: which events share a pattern, and what the ledger has to say about it.

mod prose;

use serde_json::{Value, json};
use thrice_tests::{Home, jsonl};

fn note(day: u32, text: &str) -> Value {
    json!({"kind": "failure", "source": "notes", "origin": "agent", "day": format!("2026-03-{day:02}"), "text": text})
}

fn said(day: u32, text: &str) -> Value {
    with(note(day, text), json!({"kind": "correction", "source": "transcript", "origin": "human"}))
}

fn logged(job: &str, text: &str) -> Value {
    json!({"kind": "failure", "source": "log", "origin": "tool", "time": "2026-03-01T03:00:00Z", "job": job, "text": text})
}

fn with(mut event: Value, fields: Value) -> Value {
    fields.as_object().into_iter().flatten().for_each(|(name, value)| event[name] = value.clone());
    event
}

fn on_days(event: fn(u32, &str) -> Value, texts: &[&str]) -> Vec<Value> {
    (1..).zip(texts).map(|(day, text)| event(day, text)).collect()
}

fn found(home: &Home, events: &[Value]) -> Vec<Value> {
    home.pipe(jsonl(events.to_vec()), "pattern-find").ok().records()
}

fn ids(home: &Home, events: &[Value]) -> Vec<String> {
    found(home, events).iter().map(|event| event["pattern"].as_str().unwrap_or_default().to_owned()).collect()
}

/// A letter for each event: the same for those of one pattern, and `-` for one that has none.
fn groups_in(home: &Home, events: &[Value]) -> String {
    let mut seen = Vec::new();
    let letter = |id: String| {
        if !id.is_empty() && !seen.contains(&id) {
            seen.push(id.clone());
        }
        seen.iter().zip('a'..).find(|(other, _)| **other == id).map_or('-', |(_, letter)| letter)
    };
    ids(home, events).into_iter().map(letter).collect()
}

fn groups(events: &[Value]) -> String {
    groups_in(&Home::new(), events)
}

fn write_ledger(home: &Home, decisions: &[Value]) {
    let entries = decisions.iter().map(|decision| with(decision.clone(), json!({"time": "2026-03-10T00:00:00Z"})));
    let lines =
        [json!({"thrice": "ledger", "version": 1})].into_iter().chain(entries).chain([json!({"thrice": "end"})]);
    home.write(".local/state/thrice/ledger.jsonl", jsonl(lines));
}

fn mixed() -> Vec<Value> {
    let mut events =
        on_days(note, &["Invoice export hit the Stripe rate limit", "Stripe 429 during the invoice export"]);
    events.extend(on_days(said, &["No, use pnpm", "use pnpm, not npm", "No, that's wrong"]));
    events.extend([logged("backup", "tar: No space left on device"), note(4, "Backup failed, disk full")]);
    events
}

#[test]
fn a_text_alone_is_enough() {
    let event = Home::new().pipe("{\"text\": \"\\ubc31\\uc5c5\"}\n", "pattern-find").ok();
    assert!(event.stdout.contains(r#""text":"백업""#));
    assert!(event.one("note")["pattern"].is_string());
}

#[test]
fn unknown_fields_and_kinds_pass_through_in_order() {
    let input = "{\"kind\":\"weather\",\"sky\":1.50}\n{\"kind\":\"failure\",\"text\":\"x\",\"mine\":{\"n\":1.50}}\n{\"kind\":\"task\",\"text\":\"y\"}\n";
    let run = Home::new().pipe(input, "pattern-find").ok();
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!((lines[0], lines[2]), (r#"{"kind":"weather","sky":1.50}"#, r#"{"kind":"task","text":"y"}"#));
    assert!(lines[1].starts_with(r#"{"kind":"failure","text":"x","mine":{"n":1.50},"pattern":""#));
}

#[test]
fn running_it_twice_changes_nothing() {
    let (home, input) = (Home::new(), jsonl(mixed()) + r#"{"kind":"failure","text":"x","pattern":null,"signs":[]}"#);
    assert_eq!(home.pipe(&input, "pattern-find | pattern-find").ok().stdout, home.pipe(&input, "pattern-find").stdout);
}

#[test]
fn a_bad_line_is_named_and_the_rest_go_on() {
    let run = Home::new().pipe("{\"kind\":\"failure\",\"text\":\n{\"text\":\"fine\"}\n", "pattern-find").ok();
    assert_eq!((run.records().len(), &run.one("summary")["warnings"][0]["line"]), (1, &json!(1)));
}

#[test]
fn order_and_repeats_change_no_id() {
    let (home, events) = (Home::new(), mixed());
    let twice_backwards: Vec<_> = events.iter().chain(&events).rev().cloned().collect();
    let mut again = found(&home, &twice_backwards).split_off(events.len());
    again.reverse();
    assert_eq!(again, found(&home, &events));
}

#[test]
fn a_pattern_keeps_its_id_as_wordings_are_added() {
    let events = on_days(note, &["Invoice export hit the Stripe rate limit", "Stripe 429 during the invoice export"]);
    let home = Home::new();
    assert_eq!(ids(&home, &events)[1], ids(&home, &events[..1])[0]);
}

#[test]
fn input_too_large_for_memory_comes_out_whole() {
    let events: Vec<_> =
        (0..20).map(|n| with(logged("sync", "lost"), json!({"n": n, "mine": "x".repeat(1 << 20)}))).collect();
    let numbers: Vec<_> = found(&Home::new(), &events).iter().map(|event| event["n"].clone()).collect();
    assert_eq!(numbers, (0..20).collect::<Vec<_>>());
    Home::new().pipe(jsonl(events), "TMPDIR=missing pattern-find").fails("set TMPDIR");
}

#[test]
fn a_key_joins_any_wordings_and_two_keys_stay_apart() {
    let keyed = |text, key| with(note(1, text), json!({"key": key}));
    let events = [
        keyed("Sent at 3 am", "quiet-hours"),
        keyed("Woke her up", "#Quiet_Hours"),
        keyed("Woke her up", "loud-alarm"),
    ];
    assert_eq!(groups(&events), "aab");
    assert_eq!(groups(&[keyed("Lost a photo", "#bug"), keyed("Garbled accents", "#bug")]), "ab");
}

#[test]
fn a_lesson_joins_the_failure_that_has_its_key() {
    let failure = json!({"kind": "failure", "text": "db timeout", "key": "k"});
    assert_eq!(groups(&[failure, json!({"kind": "lesson", "text": "Always use the pool", "key": "k"})]), "aa");
}

#[test]
fn a_key_may_be_the_id_of_a_pattern() {
    let (home, error) = (Home::new(), logged("sync", "rsync: link_stat failed"));
    let id = ids(&home, std::slice::from_ref(&error)).remove(0);
    let keyed = with(note(2, "The photos never arrived"), json!({"key": id}));
    assert_eq!(ids(&home, &[error, keyed.clone()]), [id.clone(), id.clone()]);
    assert_eq!(ids(&home, &[keyed]), [id]);
}

#[test]
fn notes_never_share_a_pattern_with_problems() {
    let (prose, machine) = (note(1, "Calendar sync timed out"), logged("db", "lost the lock"));
    let as_note = |event: &Value| with(event.clone(), json!({"kind": "note"}));
    assert_eq!(groups(&[as_note(&prose), as_note(&machine), prose, machine]), "abcd");
}

#[test]
fn a_note_a_fix_and_a_lesson_join_the_error_that_they_are_about() {
    let written = |kind, text| with(note(2, text), json!({"kind": kind}));
    let events = [
        logged("nightly-backup", "tar: write error: No space left on device"),
        note(2, "백업이 디스크 부족으로 실패"),
        written("fix", "Fixed nightly-backup by pruning old snapshots"),
        written("lesson", "When the backup says disk full, prune snapshots first"),
        written("lesson", "Always encrypt the backup"),
        written("fix", "Fixed the invoice font"),
    ];
    assert_eq!(groups(&events), "aaaa--");
}

#[test]
fn prose_never_bridges_two_machine_causes() {
    let errors =
        [logged("backup", "upload failed: connection refused"), logged("backup", "upload failed: permission denied")];
    let notes = [
        note(2, "Backup upload: connection refused, then permission denied"),
        with(note(3, "Fixed the backup"), json!({"kind": "fix"})),
    ];
    let groups = groups(&[errors, notes].concat());
    assert!(groups.starts_with("ab") && groups.ends_with('-'), "{groups}");
}

#[test]
fn one_incident_in_three_sources_is_one_pattern() {
    let from = |source, text| with(logged("news", text), json!({"source": source}));
    let mut events = vec![
        from("transcript", "400 prompt exceeds the model's window"),
        from("cron", "FailoverError: prompt exceeds the model's window"),
        from("log", "lane task error: prompt exceeds the model's window (lane=cron)"),
        from("log", "delivery target is unknown"),
    ];
    assert_eq!(groups(&events), "aaab");
    events[0]["time"] = json!("2026-03-05T12:00:00Z");
    assert_eq!(groups(&events), "abbc");
}

#[test]
fn log_lines_that_quote_a_schedulers_error_join_it_but_two_causes_do_not() {
    let error = "provider rejected the request schema";
    let run = with(logged("news", error), json!({"source": "cron"}));
    let lines =
        [logged("lanes", &format!("lane task error: {error}")), logged("agent", &format!("run ended badly, {error}"))];
    assert_eq!(groups(&[std::slice::from_ref(&run), &lines].concat()), "aaa");
    let causes = ["HTTP 401", "HTTP 429"].map(|cause| logged("news", &format!("{error}: {cause}")));
    assert!(groups(&[&causes[..], &[run]].concat()).starts_with("ab"));
}

#[test]
fn a_line_that_only_has_the_words_of_another_sources_error_is_not_that_error() {
    let error = with(logged("chat", "Unknown session key for channel"), json!({"source": "transcript"}));
    let fields = "dispatch gave up: channel=web chat=unknown session=main key=none outcome=dropped queue=slow lane=nested peer=gone";
    assert_eq!(groups(&[error, logged("chat", fields)]), "ab");
}

#[test]
fn same_wins_over_differing_causes_and_survives_new_wordings() {
    let (home, mut events) = (Home::new(), on_days(note, &["Stripe export got 401", "Calendar sync timed out"]));
    let before = ids(&home, &events);
    home.run(&format!("pattern-find --same {} {}", before[0], before[1])).ok();
    events.push(note(3, "timeout while syncing the calendar"));
    assert_eq!(ids(&home, &events), [before[0].as_str(); 3]);
}

#[test]
fn rulings_apply_to_machine_patterns_and_the_latest_holds() {
    let (home, events) = (Home::new(), [logged("a", "connection refused"), logged("b", "permission denied")]);
    let before = ids(&home, &events);
    home.run(&format!("pattern-find --same {} {}", before[0], before[1])).ok();
    assert_eq!(groups_in(&home, &events), "aa");
    home.run(&format!("pattern-find --apart {} {}", before[1], before[0])).ok();
    assert_eq!(ids(&home, &events), before);
}

#[test]
fn apart_splits_a_shape_from_its_reported_pattern() {
    let (home, events) =
        (Home::new(), on_days(note, &["Calendar sync timed out", "timeout while syncing the team calendar"]));
    home.pipe(jsonl(events.clone()), "pattern-find | recurrence-count | promote --memory AGENTS.md").ok();
    let second = found(&home, &events).remove(1);
    home.run(&format!("pattern-find --apart {} {}", second["pattern"], second["shape"])).ok();
    let after = found(&home, &[events, vec![note(9, "Timeout while syncing the team calendar!")]].concat());
    assert_eq!(
        [&after[0]["pattern"], &after[1]["pattern"], &after[2]["pattern"]],
        [&second["pattern"], &second["shape"], &second["shape"]]
    );
    assert!(after[0]["similar"].is_null());
}

#[test]
fn a_persons_ruling_outranks_a_later_one_by_a_model() {
    let (home, events) = (Home::new(), on_days(note, &["Lost a photo", "Garbled accents", "Hid the footer"]));
    let id = ids(&home, &events);
    let link = |other: usize, same, by| json!({"decision": "link", "a": {"pattern": id[0]}, "b": {"pattern": id[other]}, "same": same, "by": by});
    write_ledger(&home, &[link(1, false, "person"), link(1, true, "model"), link(2, true, "model")]);
    assert_eq!(groups_in(&home, &events), "aba");
}

#[test]
fn a_mistake_that_returns_after_its_notes_are_gone_gets_its_old_id() {
    let home = Home::new();
    let members = json!({"pattern": "0123456789ab", "wordings": ["Calendar sync timed out after 30s"]});
    write_ledger(&home, &[json!({"decision": "dismiss", "members": members})]);
    let after = ids(&home, &on_days(note, &["timeout while syncing the calendar", "Lost a photo"]));
    assert!(after[0] == "0123456789ab" && after[1] != after[0], "{after:?}");
}

#[test]
fn a_malformed_id_is_refused_and_nothing_is_recorded() {
    let home = Home::new();
    home.run("pattern-find --same backup 0123456789ab").fails("12 hex digits");
    home.run("pattern-find --apart 0123456789ab 0123456789AB").fails("two different patterns");
    assert!(!home.path(".local/state/thrice/ledger.jsonl").exists());
}

#[test]
fn a_damaged_ledger_is_an_error_and_the_events_still_flow() {
    let home = Home::new();
    home.write(".local/state/thrice/ledger.jsonl", "{\"thrice\":\"ledger\",\"version\":1}\n{\"time\":");
    let run = home.pipe(jsonl([note(1, "Lost a photo")]), "pattern-find").fails("ledger.jsonl");
    assert!(run.one("failure")["pattern"].is_string() && run.one("summary")["errors"].is_array());
}
