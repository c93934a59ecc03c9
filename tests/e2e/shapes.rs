//! Machine text, grouped by shape.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use thrice_tests::{Home, jsonl};

fn grouped(events: impl IntoIterator<Item = Value>) -> Vec<Value> {
    Home::new().pipe(jsonl(events), "pattern-find").records()
}

fn failures<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Vec<Value> {
    grouped(texts.into_iter().map(|text| json!({"kind": "failure", "origin": "tool", "text": text.as_ref()})))
}

fn patterns(events: &[Value]) -> usize {
    events.iter().map(|event| event["pattern"].as_str().expect("a pattern")).collect::<BTreeSet<_>>().len()
}

#[test]
fn what_varies_by_its_form_is_masked_and_the_rest_stays_readable() {
    let cases = [
        ("upload of /srv/a/b.txt to https://x.example.com/u?id=1 failed", "upload of <*> to <*> failed"),
        ("cannot open 'My Notes/plan b.md': denied", "cannot open '<*>': denied"),
        ("sent 403 bytes (1.2 KB) to db.internal:5432, then stalled", "sent <*> to <*>, then stalled"),
        ("2026-03-10 03:00:00 ERROR lease ff:ab:0c:de:ad:01 lost on Tue Mar 10 03:00:00 2026", "lease <*> lost on <*>"),
        (
            "/opt/jobs/backup.sh: s3 sync failed with HTTP 503 after 3 s",
            "backup.sh: s3 sync failed with HTTP 503 after <*>",
        ),
        ("백업 3개 실패 (12초)", "백업 <*>개 실패 (<*>)"),
        ("第3次连接db.internal失败", "第<*>次连接<*>失败"),
    ];
    for (event, (_, template)) in failures(cases.map(|(text, _)| text)).iter().zip(cases) {
        assert_eq!(event["template"], template);
    }
}

#[test]
fn a_word_with_six_values_is_a_variable_and_one_with_five_is_not() {
    let texts = ["ann", "bob", "cyd", "dee", "eli", "fay"].map(|name| format!("mailbox of {name} is over quota"));
    assert_eq!(patterns(&failures(&texts[..5])), 5);
    assert!(failures(&texts).iter().all(|event| event["template"] == "mailbox of <*> is over quota"));
}

#[test]
fn a_failures_cause_is_part_of_its_identity_however_many_there_are() {
    for (frame, causes) in [
        ("request to the feed gave HTTP _", ["401", "403", "404", "429", "500", "503"]),
        ("the nightly sync ended with exit code _", ["1", "2", "7", "28", "30", "127"]),
        ("the link to the feed was _ today", ["refused", "denied", "reset", "closed", "aborted", "lost"]),
        ("could not write the file: _ seen", ["ENOENT", "EACCES", "ENOSPC", "EROFS", "EPERM", "EMFILE"]),
    ] {
        assert_eq!(patterns(&failures(causes.map(|cause| frame.replace('_', cause)))), 6, "{frame}");
    }
}

#[test]
fn a_number_that_only_looks_like_a_status_is_masked() {
    assert_eq!(patterns(&failures(["query failed after 404 ms", "query failed after 503 ms"])), 1);
    assert_eq!(patterns(&failures(["import of row 404 failed", "import of row 17 failed"])), 1);
}

#[test]
fn a_bare_exit_code_groups_by_its_command() {
    let commands = ["cd app && git push origin a", "git push -f", "bash /opt/backup.sh --full"];
    let events = grouped(commands.map(|command| json!({"kind": "failure", "text": "Exit code 1", "command": command})));
    let templates: Vec<_> = events.iter().map(|event| &event["template"]).collect();
    assert_eq!(templates, ["Exit code 1 (git push)", "Exit code 1 (git push)", "Exit code 1 (backup.sh)"]);
}

#[test]
fn output_of_several_lines_groups_by_its_cause() {
    assert_eq!(patterns(&failures(["fetching\nfatal: disk full", "resolving\nunpacking\nfatal: disk full"])), 1);
}

#[test]
fn the_order_of_lines_changes_neither_groups_nor_ids() {
    let names = ["ann", "bob", "cyd", "dee", "eli", "fay", "7"];
    let texts: Vec<_> = (0..40).map(|n| format!("mail from {} was held for {}", names[n % 7], names[n / 7])).collect();
    let by_text = |events: Vec<Value>| -> BTreeMap<_, _> {
        events.iter().map(|event| (event["text"].to_string(), event["pattern"].to_string())).collect()
    };
    assert_eq!(by_text(failures(&texts)), by_text(failures((0..40).map(|n| &texts[n * 17 % 40]))));
}

#[test]
fn many_distinct_messages_stay_distinct() {
    let word = |n: usize| n.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect::<String>();
    let events = grouped((0..20_000).map(|n| json!({"text": format!("the {0} step of {0} went by", word(n))})));
    assert_eq!((events.len(), patterns(&events)), (20_000, 20_000));
}

#[test]
fn many_distinct_failures_are_all_counted_and_passed_on() {
    let word = |n: usize| n.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect::<String>();
    let failure =
        |n| json!({"kind": "failure", "day": "2026-03-10", "text": format!("the {0} step of {0} broke", word(n))});
    // Well past the thousand findings that `promote` holds back.
    let run =
        Home::new().pipe(jsonl((0..3000).map(failure)), "pattern-find | recurrence-count | promote --memory M.md");
    let findings = run.ok().of("finding");
    assert_eq!((findings.len(), patterns(&findings)), (3000, 3000));
    assert!(findings.iter().all(|finding| finding["count"] == 1 && finding["action"] == "skipped"));
}
