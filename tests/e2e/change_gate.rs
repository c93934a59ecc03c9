//! `change-gate`, with one mock as both Ollama and its registry.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use thrice_tests::{Home, Run, jsonl};

use crate::llm_critic::mock::{Mock, Reply, reply};

const PULLED: &str = "{\"status\":\"pulling\",\"total\":9,\"completed\":4}\n{\"status\":\"success\"}\n";
const CONFIG: &str = "{\r\n\t\"pin\": \"hunter-two\",\r\n\t\"jobs\": [{\"timeout\": 30, \"rate\": 1.50}],\r\n\t\"ui\": {\r\n\t\t\"a\": 1\r\n\t}\r\n}";

fn gate_with(manifest: Reply, pull: Reply) -> (Home, Mock) {
    let mock = Mock::new(move |request| if request.path == "/api/pull" { pull.clone() } else { manifest.clone() });
    let mut home = Home::new();
    home.env("OLLAMA_HOST", &mock.url).env("THRICE_REGISTRY", &mock.url).env("THRICE_ALLOW", "~/app.json:~/app.yaml");
    (home, mock)
}

fn gate() -> (Home, Mock) {
    gate_with(manifest(), reply(200, PULLED))
}

fn manifest() -> Reply {
    reply(200, json!({"layers": [{"size": 3_000_000_000_u64}, {"size": 300_000_000}]}))
}

fn add(home: &Home, mut proposal: Value) -> Run {
    proposal["kind"] = "proposal".into();
    home.pipe(jsonl([proposal]), "change-gate add").ok()
}

fn add_model(home: &Home) -> Value {
    add(home, json!({"id": "m", "type": "model_change", "action": "Switch from big:70b to small:4b."})).one("proposal")
}

fn add_setting(home: &Home, file: &str, key: &str, value: Value) {
    add(
        home,
        json!({"id": "c", "type": "config_update", "action": "Set it", "config": file, "key": key, "value": value}),
    );
}

fn waiting(home: &Home) -> usize {
    home.run("change-gate list").ok().records().len()
}

#[test]
fn a_proposal_is_queued_once_and_a_rejected_one_does_not_return() {
    let (home, _mock) = gate();
    let proposal =
        json!({"id": "abc", "type": "code_fix", "action": "Skip blank lines", "mine": 1, "state": "approved"});
    let first = add(&home, proposal.clone()).one("proposal");
    assert!(first["state"] == "pending" && first["news"] == true && first["mine"] == 1);
    assert!(add(&home, proposal.clone()).one("proposal")["news"].is_null() && waiting(&home) == 1);
    assert_eq!(home.run("change-gate reject ab").ok().one("proposal")["state"], "rejected");
    assert!(add(&home, proposal).records().is_empty());
    assert!(add(&home, json!({"type": "code_fix", "text": "skip blank lines."})).records().is_empty());
    assert_eq!((waiting(&home), home.run("change-gate list --all").ok().records().len()), (0, 1));
}

#[test]
fn eight_runs_at_once_queue_a_proposal_once() {
    let (home, _mock) = gate();
    home.write("in", r#"{"kind":"proposal","type":"code_fix","action":"Skip blank lines"}"#);
    home.run("for n in 1 2 3 4 5 6 7 8; do change-gate add <in >out$n & done; wait").ok();
    assert_eq!(home.run("cat out? | grep -c '\"news\"'").stdout, "1\n");
}

#[test]
fn skips_and_other_records_pass_and_a_bad_proposal_is_named() {
    let (home, _mock) = gate();
    let proposal = |change| json!({"kind": "proposal", "type": change, "text": "x"});
    let run = home.pipe(jsonl([proposal("skip"), proposal("reboot"), json!({"text": "y"})]), "change-gate add").ok();
    assert_eq!((run.records().len(), waiting(&home)), (2, 0));
    assert_eq!(run.one("summary")["warnings"][0]["line"], 2);
}

#[test]
fn a_code_fix_is_never_run_and_a_verdict_is_given_once() {
    let (home, mock) = gate();
    add(&home, json!({"id": "f", "type": "code_fix", "action": "touch ran", "model": "small:4b"}));
    home.run("change-gate undo f").fails("nothing to undo");
    assert_eq!(home.run("change-gate approve f").ok().one("proposal")["state"], "approved");
    assert!(!home.path("ran").exists() && mock.requests("").is_empty());
    home.run("change-gate reject f").fails("already approved");
    home.run("change-gate show g").fails("no proposal g");
    assert_eq!(home.run("change-gate undo f").ok().one("proposal")["state"], "pending");
}

#[test]
fn a_model_is_looked_up_when_queued_and_pulled_only_on_approval() {
    let (home, mock) = gate();
    assert_eq!(add_model(&home)["registry"], "exists");
    assert!(mock.requests("/v2/library/small/manifests/4b")[0].headers.contains("manifest.v2+json"));
    assert!(
        home.run("change-gate approve m --dry-run").ok().stdout.contains("small:4b, which is in the registry (3.3 GB)")
    );
    assert!(mock.requests("/api/pull").is_empty());
    home.run("change-gate approve m").ok();
    assert_eq!(mock.requests("/api/pull")[0].body["model"], "small:4b");
}

#[test]
fn an_absent_model_is_not_pulled_but_an_unknown_one_may_be() {
    let (home, mock) = gate_with(reply(404, ""), reply(200, PULLED));
    assert_eq!(add_model(&home)["registry"], "absent");
    home.run("change-gate approve m").fails("not in the registry");
    assert!(mock.requests("/api/pull").is_empty());
    for no_answer in [reply(401, ""), reply(503, ""), reply(200, "<html>"), Reply::HangUp] {
        let (home, _mock) = gate_with(no_answer, reply(200, PULLED));
        assert_eq!(add_model(&home)["registry"], "unknown");
        assert_eq!(home.run("change-gate approve m --model other:1b").ok().one("proposal")["model"], "other:1b");
    }
}

#[test]
fn a_failed_pull_leaves_the_proposal_waiting() {
    let missing = r#"{"error":"pull model manifest: file does not exist"}"#;
    for (failure, cause) in [
        (reply(200, format!("{{\"status\":\"pulling manifest\"}}\n{missing}\n")), "does not exist"),
        (reply(500, missing), "does not exist"),
        (reply(200, "{\"status\":\"pulling\"}\n"), "ended before"),
        (Reply::HangUp, "no answer"),
    ] {
        let (home, _mock) = gate_with(manifest(), failure);
        add_model(&home);
        home.run("change-gate approve m").fails(cause);
        assert_eq!(waiting(&home), 1);
    }
}

#[test]
fn one_json_value_changes_and_undo_restores_every_byte() {
    for (key, old, new) in [("jobs.0.timeout", "30", "60"), ("/ui/b.c", "\"a\": 1", "\"a\": 1,\r\n\t\t\"b.c\": 60")] {
        let (home, _mock) = gate();
        home.write("app.json", format!("\u{feff}{CONFIG}"));
        add_setting(&home, "app.json", key, json!(60));
        assert!(home.run("change-gate show c").ok().stdout.contains(&format!("+{key}: 60")));
        home.run("change-gate approve c").ok();
        assert_eq!(home.read("app.json"), format!("\u{feff}{}", CONFIG.replace(old, new)));
        home.run("change-gate undo c").ok();
        assert_eq!(home.read("app.json"), format!("\u{feff}{CONFIG}"));
    }
}

#[test]
fn yaml_keeps_its_comments_and_quoting() {
    let yaml = "# mine\nother:\n  model: 'no'\nagent:\n  # which\n  deep:\n    model: 010\n  model: big\nlast: yes\n";
    for (key, new) in [("agent.model", "  model: \"small\"\n"), ("agent.size", "  model: big\n  size: \"small\"\n")] {
        let (home, _mock) = gate();
        home.write("app.yaml", yaml);
        add_setting(&home, "app.yaml", key, json!("small"));
        home.run("change-gate approve c").ok();
        assert_eq!(home.read("app.yaml"), yaml.replace("  model: big\n", new));
    }
}

#[test]
fn an_edit_that_would_lose_comments_or_more_is_refused_with_the_edit_to_make() {
    for (file, text, cause) in [
        ("app.json", "{\n  // why\n  \"a\": {\"b\": 1}\n}", "lose comments"),
        ("app.yaml", "a:\n  b: 1 # why\n", "lose its comment"),
        ("app.yaml", "a: {b: 1} # why\n", "lose comments"),
        ("app.yaml", "a: &x\n  b: 1\nc: *x\n", "on its own"),
        ("app.json", r#"{"a": {"b": {"c": 1}}}"#, "whole section"),
        ("app.json", r#"{"z": 1}"#, "it has no a"),
    ] {
        let (home, _mock) = gate();
        home.write(file, text);
        add_setting(&home, file, "a.b", json!(2));
        home.run("change-gate approve c").fails(cause).fails("set a.b to 2 yourself");
        assert_eq!(home.read(file), text);
        home.run("change-gate approve c --by-hand").ok();
    }
}

#[test]
fn only_a_listed_file_is_edited() {
    let (home, _mock) = gate();
    home.write("app.json", "{}").write("other/app.json", "{}");
    add_setting(&home, "other/app.json", "a", json!(1));
    home.run("change-gate approve c").fails("not an allowed file");
    home.run("change-gate approve c --config app.json --set b=text --dry-run").ok();
    assert_eq!(home.read("app.json"), "{}");
    home.run("change-gate approve c --config app.json --set b=text").ok();
    assert_eq!([home.read("app.json"), home.read("other/app.json")], [r#"{"b": "text"}"#, "{}"]);
}

#[test]
fn undo_keeps_later_edits_and_refuses_when_the_key_moved_on() {
    let (home, _mock) = gate();
    home.write("app.json", r#"{"a": 1, "b": 1}"#);
    add_setting(&home, "app.json", "a", json!(2));
    home.run("change-gate approve c").ok();
    home.write("app.json", r#"{"a": 3, "b": 5}"#).run("change-gate undo c").fails("edited since");
    home.write("app.json", r#"{"a": 2, "b": 5}"#).run("change-gate undo c").ok();
    assert_eq!(home.read("app.json"), r#"{"a": 1, "b": 5}"#);
}

#[test]
fn secrets_in_a_config_reach_only_a_private_backup() {
    let (home, _mock) = gate();
    home.write("app.json", r#"{"pin":"hunter-two","authToken":"hunter-three"}"#);
    add_setting(&home, "app.json", "authToken", json!(false));
    let run = home.run("change-gate show c && change-gate approve c && cat .local/state/thrice/ledger.jsonl").ok();
    assert!(run.stdout.contains("-authToken: [redacted]") && !run.stdout.contains("hunter"));
    assert_eq!(home.run("grep -rl hunter-three .").stdout, "./.local/state/thrice/backups/c.bak\n");
    assert_eq!(home.path(".local/state/thrice/backups/c.bak").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_proposed_secret_is_not_kept() {
    let (home, _mock) = gate();
    add_setting(&home, "app.json", "bot.password", json!("hunter-two"));
    home.run("change-gate approve c --set bot.password=hunter-two").fails("keeps no secret");
    assert_eq!((waiting(&home), home.run("grep -r hunter .").code), (1, 1));
}

#[test]
fn the_report_shows_what_waits_as_text_and_mails_it_once() {
    let (home, _mock) = gate();
    let proposal =
        json!({"kind": "proposal", "id": "f", "type": "code_fix", "text": "x", "action": "a\n# b <img src=c>"});
    let input = jsonl([proposal, json!({"kind": "summary", "read": {"markdown": 1}, "wrote": {"proposal": 1}})]);
    let report = home.pipe(&input, "change-gate add | render-md --quiet").ok().stdout;
    assert!(report.contains("- `f` **code fix** (new): a # b \\<img src=c>"), "{report}");
    assert_eq!(home.pipe(&input, "change-gate add | render-md --quiet").ok().stdout, "");
}

#[test]
fn a_general_action_is_queued_for_each_problem_and_a_specific_one_once() {
    for (action, count) in [("Add a retry", 2), ("Add a retry to fetch.py", 1)] {
        let (home, _mock) = gate();
        for text in ["The export times out", "The forecast gets 503"] {
            add(&home, json!({"type": "code_fix", "text": text, "action": action}));
        }
        assert_eq!(waiting(&home), count);
    }
}

#[test]
fn only_a_key_that_names_a_secret_has_its_value_withheld() {
    let harmless = ["author", "tokenizer", "sortKey", "auth.mode"].map(|key| (key, false));
    for (key, is_secret) in harmless.into_iter().chain(["apikey", "db.pass", "auth.github"].map(|key| (key, true))) {
        let (home, _mock) = gate();
        add(&home, json!({"id": "c", "type": "config_update", "action": format!("Set {key} to plain")}));
        let shown = home.run("change-gate show c").ok().stdout;
        assert_eq!((shown.contains("withheld"), shown.contains("plain")), (is_secret, !is_secret), "{shown}");
    }
}

#[test]
fn a_bare_reply_is_queued_and_its_sentence_can_be_approved() {
    let (home, _mock) = gate();
    let reply = r#"{"id":"c","type":"config_update","action":"Set timeout to 300 in app.json"}"#;
    home.write("app.json", r#"{"timeout":60}"#).pipe(reply, "change-gate add && change-gate approve c").ok();
    assert_eq!(home.read("app.json"), r#"{"timeout":300}"#);
    let vague = home.pipe(r#"{"type":"config_update","action":"Wait longer"}"#, "change-gate add | render-md").ok();
    assert!(vague.stdout.contains("--set KEY=VALUE"));
}
