//! Every tool that writes, under every fault: files are whole, old or new; the error is clear; the next run recovers.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use thrice_tests::nightly::{ALBUMS, OWN_TEXT, UNITS, night};
use thrice_tests::{FINDINGS, Home, tools};

/// A command that writes, and the file that it is there to write.
const WRITERS: [(&str, &str); 11] = [
    ("promote --memory AGENTS.md < findings", "AGENTS.md"),
    ("promote --prune corrections.md < findings", "corrections.md"),
    ("render-md -o report.md < findings", "report.md"),
    ("render-md --into tasks.md < tasks", "tasks.md"),
    ("note-distill --into knowledge < notes", "knowledge/"),
    ("task-due HEARTBEAT.md --state state.json --done Inbox", "state.json"),
    ("review-log --dir reviews job 8 100 200 ok none N/A none", "reviews/"),
    ("log-extract --journal app.log", ".local/state/thrice/journal.jsonl"),
    ("pattern-find --same 0123456789ab ba9876543210", ".local/state/thrice/ledger.jsonl"),
    ("change-gate add < proposal", ".local/state/thrice/ledger.jsonl"),
    ("change-gate approve c0ffee123456 --allow config.json", "config.json"),
];

type Files = BTreeMap<String, Vec<u8>>;

fn prepared() -> Home {
    let home = Home::with_mistakes(&[UNITS]);
    let padding = "Some text of my own.\n".repeat(100);
    let proposal = |id, rest| format!(r#"{{"kind":"proposal","id":"{id}","text":"Slow","action":"Change it",{rest}}}"#);
    home.correct(ALBUMS, &["01-05"])
        .append("corrections.md", &format!("\n<!--\n{padding}-->\n"))
        .append("AGENTS.md", &padding);
    home.write("report.md", &padding)
        .write("tasks.md", &padding)
        .write("HEARTBEAT.md", "## Inbox (every 30 minutes)\n- Look.\n");
    home.write("state.json", format!("{{\"notes\": {padding:?}}}"))
        .write("config.json", format!("{{\"wait\": 1, \"notes\": {padding:?}}}"));
    home.write("app.log", (10..40).map(|n| format!("2026-03-10T10:{n}:00Z ERROR db timeout\n")).collect::<String>());
    home.write(
        "memory/2026-03-12.md",
        "- [ ] Order clay\n- Decided to keep exports as CSV, because the accountant opens nothing else.\n",
    );
    home.write("proposal", proposal("abcdef123456", r#""type":"code_fix""#));
    home.pipe(
        proposal("c0ffee123456", r#""type":"config_update","config":"config.json","key":"wait","value":5"#),
        "change-gate add",
    )
    .ok();
    let inputs = "log-extract --kind task memory > tasks && log-extract --all memory > notes";
    home.run(&format!("{inputs} && log-extract corrections.md | {FINDINGS} > findings")).ok();
    home
}

fn files(home: &Home) -> Files {
    let listed = home.run("find . -type f ! -name '.thrice-*.tmp' ! -path './bin/*'").ok().stdout;
    listed.lines().map(|name| (name[2..].to_owned(), fs::read(home.path(name)).unwrap())).collect()
}

fn reset(home: &Home, old: &Files) {
    home.run("find . -type f ! -path './bin/*' -delete").ok();
    old.iter().for_each(|(name, bytes)| _ = home.write(name, bytes));
}

/// Lets `fault` spoil a run of each writer, as often as `rounds` says, and checks what is left.
fn survives(rounds: usize, fault: impl Fn(&Home, &str, usize)) {
    let home = prepared();
    let old = files(&home);
    for (writer, target) in WRITERS {
        reset(&home, &old);
        assert_eq!(home.run(writer).code, 0, "{writer}");
        let new = files(&home);
        let written: Vec<&String> =
            new.keys().filter(|name| name.starts_with(target) && old.get(*name) != new.get(*name)).collect();
        assert!(!written.is_empty(), "{writer} wrote nothing");
        for round in 0..rounds {
            reset(&home, &old);
            fault(&home, writer, round);
            for (name, bytes) in files(&home) {
                let is_whole = [old.get(&name), new.get(&name)].contains(&Some(&bytes))
                    || (bytes.is_empty() && !old.contains_key(&name));
                assert!(is_whole, "{writer} left {name} half written in round {round}");
            }
            let (again, after) = (home.run(writer), files(&home));
            let is_repeat = again.stderr.contains("already");
            assert!(again.code == 0 || is_repeat, "{writer} did not recover in round {round}: {}", again.stderr);
            assert!(
                written.iter().all(|name| name.starts_with(".local") || after.get(*name) == new.get(*name)),
                "{writer}, round {round}"
            );
        }
    }
}

#[test]
fn killed_in_the_middle_of_a_write() {
    // Passing the file size limit kills the process at that very byte.
    survives(4, |home, writer, blocks| drop(home.run(&format!("ulimit -c 0; ulimit -f {blocks}; exec {writer}"))));
}

#[test]
fn killed_at_any_moment() {
    survives(5, |home, writer, round| {
        let mut child = home.command(&format!("exec {writer}")).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(2 + 4 * round as u64));
        child.kill().unwrap();
        child.wait().unwrap();
    });
}

#[test]
fn the_disk_is_full() {
    survives(1, |home, writer, _| {
        drop(home.run(&format!("trap '' XFSZ; ulimit -f 0; exec {writer}")).fails("File too large"))
    });
}

#[test]
fn the_folder_is_read_only() {
    survives(1, |home, writer, _| {
        // Root may write anywhere, so it runs a copy of the tool as nobody.
        let (tool, is_root) = (writer.split(' ').next().unwrap(), home.path("").metadata().unwrap().uid() == 0);
        fs::create_dir_all(home.path("bin")).unwrap();
        home.run(&format!(
            "cp '{}' bin && chmod -R a+rX . && find . -type d -exec chmod a-w {{}} +",
            tools().join(tool).display()
        ))
        .ok();
        let mut command = home.command(&format!("bin/{writer}"));
        let output = if is_root { command.uid(65_534).output() } else { command.output() }.unwrap();
        home.run("find . -type d -exec chmod u+w {} +").ok();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("Permission denied"), "{writer}: {message}");
    });
}

#[test]
fn eight_runs_at_once_write_what_one_would() {
    let home = prepared();
    let old = files(&home);
    for (writer, target) in WRITERS {
        reset(&home, &old);
        home.run(writer);
        let mut once = files(&home);
        reset(&home, &old);
        let run = home.run(&format!("for n in 1 2 3 4 5 6 7 8; do {writer} > /dev/null & done; wait"));
        assert!(run.stderr.lines().all(|line| line.contains("already")), "{writer}: {}", run.stderr);
        let mut together = files(&home);
        if writer.starts_with("review-log") || writer.starts_with("pattern-find") {
            // These record each call.
            let count = |files: &Files| {
                files.iter().filter(|(name, _)| name.starts_with(target)).map(|(_, bytes)| bytes.len()).sum::<usize>()
            };
            assert!(count(&together) >= count(&once) && home.run(writer).code == 0, "{writer}");
            continue;
        }
        [&mut once, &mut together]
            .into_iter()
            .for_each(|files| files.retain(|name, _| !name.contains("last-findings")));
        assert!(once == together, "{writer}");
    }
}

#[test]
fn what_the_agent_writes_meanwhile_is_kept() {
    let home = Home::new();
    let path = home.write("AGENTS.md", OWN_TEXT).path("AGENTS.md");
    let mut attempts = 0;
    shared::file::edit(&path, false, |old| {
        attempts += 1;
        if attempts == 1 {
            home.append("AGENTS.md", "The agent's new line.\n");
        }
        Ok(format!("{old}Ours.\n"))
    })
    .unwrap();
    assert_eq!(home.read("AGENTS.md"), format!("{OWN_TEXT}The agent's new line.\nOurs.\n"));
}

#[test]
fn damaged_or_doubled_markers_are_refused_untouched() {
    let home = prepared();
    for (writer, target) in [WRITERS[0], WRITERS[2], WRITERS[3]] {
        home.run(writer).ok();
        let good = home.read(target);
        for (bad, cause) in [
            (good.repeat(2), "marker"),
            (good.replace(":end -->", ":end"), "marker"),
            (format!("<<<<<<< HEAD\n{good}"), "conflict"),
        ] {
            assert!(home.write(target, &bad).run(writer).fails(cause).stderr.contains(target));
            assert_eq!(home.read(target), bad);
        }
        home.write(target, &good).run(writer).ok();
    }
}

#[test]
fn a_stage_that_dies_mid_pipe_changes_no_lesson() {
    let mut home = Home::with_mistakes(&[UNITS, ALBUMS]);
    home.night("").ok();
    let memory = home.at("2026-03-20T02:00:00Z").read("AGENTS.md");
    for bytes in [0, 100, 900] {
        let run = home.run(&format!(
            "log-extract corrections.md | head -c {bytes} | {FINDINGS} | promote --memory AGENTS.md | render-md --quiet"
        ));
        assert!(run.stdout.contains("Coverage is partial") && !run.stdout.contains("holding"), "{}", run.stdout);
        assert_eq!(home.read("AGENTS.md"), memory);
    }
}

#[test]
fn a_clock_moved_back_loses_nothing() {
    let home = &mut prepared();
    WRITERS.iter().for_each(|(writer, _)| drop(home.run(writer)));
    let (memory, journal) = (home.read("AGENTS.md"), home.read(WRITERS[7].1));
    home.at("2025-06-01T02:00:00Z").night("").ok();
    for (writer, _) in &WRITERS[..10] {
        assert_eq!(home.run(writer).code, 0, "{writer}");
    }
    assert_eq!((home.read("AGENTS.md"), home.read(WRITERS[7].1)), (memory, journal));
    assert_eq!(home.at(thrice_tests::NOW).night("").ok().of("finding")[0]["action"], "holding");
}

#[test]
fn a_ledger_that_is_cut_short_is_named_and_never_replaced() {
    let home = Home::with_mistakes(&[UNITS]);
    home.night("").ok();
    let (name, memory) = (".local/state/thrice/ledger.jsonl", home.read("AGENTS.md"));
    let whole = home.read(name);
    for length in [0, whole.len() / 2, whole.trim_end().rfind('\n').unwrap() + 1] {
        home.write(name, &whole[..length]).run(&night("| render-md")).fails("ledger.jsonl");
        assert_eq!((home.read(name).len(), home.read("AGENTS.md")), (length, memory.clone()));
    }
}
