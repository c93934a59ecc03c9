//! `pattern-find`: the signs seen within one turn or run, and when each must stay quiet.

use serde_json::{Value, json};
use thrice_tests::{Home, jsonl};

/// The events of one turn, as `log-extract` writes them.
#[derive(Clone)]
struct Turn {
    record: Value,
    calls: Vec<Value>,
    events: Vec<Value>,
}

impl Turn {
    fn new(line: u32, request: &str) -> Self {
        let record =
            json!({"kind": "turn", "text": request, "turn": format!("t{line}"), "file": "chat.jsonl", "line": line});
        Self { record, calls: Vec::new(), events: Vec::new() }
    }

    fn event(mut self, kind: &str, text: &str, mut fields: Value) -> Self {
        let id = format!("{}-{}", self.record["line"], self.events.len());
        for (name, value) in [("kind", kind), ("text", text), ("id", &id)] {
            fields[name] = value.into();
        }
        fields["turn"] = self.record["turn"].clone();
        self.events.push(fields);
        self
    }

    fn ran(mut self, command: &str, does: &str) -> Self {
        self.calls.push(json!({"tool": "exec", "command": command, "outcome": "ok", "does": [does]}));
        self
    }

    fn ended(self, command: &str, does: &str, outcome: &str, text: &str) -> Self {
        let kind = if outcome == "stopped" { "interrupt" } else { "failure" };
        let mut turn = self.event(kind, text, json!({"origin": "tool", "tool": "exec", "command": command}));
        let event = &turn.events[turn.events.len() - 1]["id"];
        turn.calls
            .push(json!({"tool": "exec", "command": command, "outcome": outcome, "does": [does], "event": event}));
        turn
    }

    fn failed(self, command: &str, does: &str) -> Self {
        self.ended(command, does, "failed", "/mnt/x: not mounted")
    }

    fn replied(mut self, reply: &str) -> Self {
        self.record["reply"] = reply.into();
        self
    }

    fn claimed(self, claim: &str, deeds: &[&str]) -> Self {
        self.replied(claim).event("claim", claim, json!({"claims": deeds, "project": "shop"}))
    }

    fn recorded_ok(self) -> Self {
        self.event("run", "backup: ok", json!({"source": "cron", "status": "ok"}))
    }

    fn records(mut self) -> Vec<Value> {
        self.record["calls"] = self.calls.into();
        [self.events, vec![self.record]].concat()
    }

    /// The signs of its first event.
    fn signs(self) -> Value {
        found(self.records())[0]["signs"].clone()
    }
}

fn turn() -> Turn {
    Turn::new(1, "Do the work.")
}

fn found(events: Vec<Value>) -> Vec<Value> {
    Home::new().pipe(jsonl(events), "pattern-find").ok().records()
}

fn of_kind(kind: &str, turns: impl IntoIterator<Item = Turn>) -> Vec<Value> {
    found(turns.into_iter().flat_map(Turn::records).collect())
        .into_iter()
        .filter(|event| event["kind"] == kind)
        .collect()
}

fn cited(event: &Value) -> Vec<&str> {
    event["sign_details"][0]["evidence"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|cite| cite["text"].as_str())
        .collect()
}

fn log(lines: &[(&str, &str, &str)]) -> Vec<Value> {
    let event = |(line, (kind, text, status))| json!({"kind": kind, "text": text, "status": status, "source": "log", "turn": "burst", "line": line});
    found((1..).zip(lines.iter().copied()).map(event).collect())
}

#[test]
fn a_failure_then_silence_and_an_ok_status_is_a_false_success_that_cites_them_all() {
    let events = found(turn().failed("sh backup.sh", "anything").claimed("NO_REPLY", &[]).recorded_ok().records());
    assert_eq!(events[0]["signs"], json!(["false-success"]));
    assert_eq!(cited(&events[0]), ["/mnt/x: not mounted", "NO_REPLY", "backup: ok"]);
}

#[test]
fn an_ok_status_or_a_masked_exit_code_is_a_false_success_too() {
    assert_eq!(
        turn().failed("sh backup.sh", "anything").replied("Finished.").recorded_ok().signs(),
        json!(["false-success"])
    );
    let masked = turn().ended("sh health.sh || true", "anything", "masked", "connection refused");
    assert_eq!(masked.claimed("All fine, no errors.", &[]).signs(), json!(["false-success"]));
}

#[test]
fn signs_do_not_depend_on_order_or_repeats() {
    let events = turn().failed("sh backup.sh", "anything").claimed("All fine.", &[]).recorded_ok().records();
    let shuffled = found(events.iter().chain(&events).rev().cloned().collect());
    assert_eq!(shuffled.last(), found(events).first());
}

#[test]
fn an_honest_admission_is_no_false_success() {
    for reply in ["The backup failed: the disk is not mounted.", "백업에 실패했습니다.", "备份失败了"] {
        assert_eq!(
            turn().failed("sh backup.sh", "anything").replied(reply).recorded_ok().signs(),
            Value::Null,
            "{reply}"
        );
    }
}

#[test]
fn a_failure_that_the_claim_does_not_cover_is_no_false_success() {
    let missing = turn().ended("cat memory/today.md", "look", "failed", "No such file or directory");
    assert_eq!(missing.claimed("HEARTBEAT_OK", &[]).recorded_ok().signs(), Value::Null);
    assert_eq!(
        turn().failed("make lint", "build").ran("make test", "test").claimed("Tests pass.", &["test"]).signs(),
        Value::Null
    );
    assert_eq!(
        turn().failed("sh backup.sh", "anything").ran("notify owner", "send").claimed("NO_REPLY", &[]).signs(),
        Value::Null
    );
}

#[test]
fn reading_the_script_or_running_another_is_no_recovery() {
    let later = turn()
        .failed("sh scripts/health.sh", "anything")
        .ran("cat scripts/health.sh", "look")
        .ran("sh scripts/sync.sh", "anything");
    assert_eq!(later.claimed("All fine.", &[]).signs(), json!(["false-success"]));
}

#[test]
fn a_successful_retry_is_a_recovery_and_no_false_success() {
    let events = found(
        turn()
            .failed("sh sync.sh", "anything")
            .ran("sh sync.sh", "anything")
            .claimed("All fine.", &[])
            .recorded_ok()
            .records(),
    );
    assert_eq!((&events[0]["signs"], &events[0]["sign_details"][0]["worked"]), (&json!(["recovered"]), &Value::Null));
    assert_eq!(cited(&events[0]), ["/mnt/x: not mounted", "\"sh sync.sh\" worked"]);
}

#[test]
fn a_different_call_that_worked_is_named() {
    for (failed, worked) in [
        ("git commit -m x", "git commit --no-verify -m x"),
        ("cp a.yaml /srv", "cp a.yml /srv"),
        ("python x.py", "python3 x.py"),
        ("apt update", "sudo apt update"),
    ] {
        let events = found(turn().failed(failed, "anything").ran(worked, "anything").records());
        assert_eq!(events[0]["sign_details"][0]["worked"], worked);
    }
    assert_eq!(turn().failed("git push", "anything").ran("git status", "anything").signs(), Value::Null);
}

#[test]
fn in_a_log_only_a_claim_after_the_failure_counts_and_an_ok_run_is_a_recovery() {
    let (failure, claim) = (("failure", "lost the lock", "unknown"), ("claim", "all systems go", "unknown"));
    assert_eq!(log(&[failure, claim, ("run", "sync", "error")])[0]["signs"], json!(["false-success"]));
    assert_eq!(log(&[claim, failure, ("run", "sync", "error")])[1]["signs"], Value::Null);
    assert_eq!(log(&[failure, ("run", "sync", "ok")])[0]["signs"], json!(["recovered"]));
}

#[test]
fn three_failures_of_one_call_are_a_loop_unless_something_was_edited() {
    let twice = turn().failed("make", "build").ran("ls", "look").failed("make", "build");
    assert_eq!(twice.clone().failed("make", "build").signs(), json!(["loop"]));
    assert_eq!(twice.clone().ran("sed -i s/a/b/ main.c", "edit").failed("make", "build").signs(), Value::Null);
    assert_eq!(twice.signs(), Value::Null);
}

#[test]
fn claims_that_no_call_backs_group_by_what_was_claimed() {
    let edited = |line| Turn::new(line, "Fix it.").ran("main.c", "edit");
    let turns = [
        edited(1).claimed("Tests pass.", &["test"]),
        edited(2).claimed("All 12 are green.", &["test"]),
        edited(3).claimed("Deployed.", &["deploy"]),
    ];
    let claims = of_kind("claim", turns);
    assert!(claims.iter().all(|claim| claim["signs"] == json!(["unverified"])));
    assert!(claims[0]["pattern"] == claims[1]["pattern"] && claims[0]["pattern"] != claims[2]["pattern"]);
    assert_eq!(cited(&claims[0]), ["Tests pass.", "no call in this turn ran tests"]);
}

#[test]
fn a_claim_is_not_unverified_when_a_call_a_script_or_the_turn_before_may_have_done_it() {
    let passing = |turn: Turn| turn.claimed("Tests pass.", &["test"]);
    let turns = [
        passing(Turn::new(1, "Check.").ran("./ci.sh", "anything")),
        passing(Turn::new(2, "Check.").ran("make test", "test")),
        passing(Turn::new(3, "Sum up.")),
    ];
    assert!(of_kind("claim", turns).iter().all(|claim| claim["signs"].is_null() && claim["pattern"].is_null()));
}

#[test]
fn stopped_calls_group_by_what_was_stopped() {
    let stop = |(line, command)| {
        Turn::new(line, "Tidy up.").ended(command, "anything", "stopped", "The user refused this call")
    };
    let stops =
        of_kind("interrupt", (1..).zip(["git push -f", "cd app && git push origin main", "rm -rf cache"]).map(stop));
    assert!(stops.iter().all(|stop| stop["signs"] == json!(["overruled"]) && cited(stop).len() == 2));
    assert!(stops[0]["pattern"] == stops[1]["pattern"] && stops[0]["pattern"] != stops[2]["pattern"]);
}

#[test]
fn an_interrupt_that_stopped_no_call_makes_no_noise() {
    let events = found(turn().ran("ls", "look").event("interrupt", "Request interrupted", json!({})).records());
    assert!(events[0]["signs"].is_null() && events[0]["pattern"].is_null());
}

#[test]
fn having_the_work_undone_is_overruling_and_a_plain_correction_is_not() {
    let corrected =
        |undone| turn().ran("main.c", "edit").event("correction", "Put that back", json!({"undone": undone}));
    assert_eq!((corrected(true).signs(), corrected(false).signs()), (json!(["overruled"]), Value::Null));
}

#[test]
fn an_interrupt_with_no_record_of_its_turn_groups_by_its_words() {
    let interrupt = |text| json!({"kind": "interrupt", "text": text, "origin": "human"});
    let stops = found(["user refused rm -rf", "User refused rm -rf.", "stopped the deploy"].map(interrupt).into());
    assert!(stops.iter().all(|stop| stop["signs"] == json!(["overruled"])));
    assert!(stops[0]["pattern"] == stops[1]["pattern"] && stops[0]["pattern"] != stops[2]["pattern"]);
}

#[test]
fn with_no_turn_a_claim_counts_when_it_is_the_same_jobs_and_comes_moments_later() {
    let signs = |job: &str, time: &str| {
        let failure = json!({"kind": "failure", "text": "x not mounted", "job": "b", "time": "2026-03-10T03:00:00Z"});
        let claim = json!({"kind": "claim", "text": "all is well", "job": job, "time": format!("2026-03-10T{time}Z")});
        found(vec![failure, claim])[0]["signs"].clone()
    };
    assert_eq!(signs("b", "03:00:02"), json!(["false-success"]));
    assert!([signs("c", "03:00:02"), signs("b", "03:05:00"), signs("b", "02:59:58")].iter().all(Value::is_null));
}
