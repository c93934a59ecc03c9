//! Input far outside ordinary use, with memory and processor time capped: a result or a clear error, never a crash.

use std::io::Write;

use fastrand::Rng;
use thrice_tests::{FINDINGS, Home, Run, repository};

const ERROR: &str = "2026-03-10T10:00:00Z ERROR db timeout\n";
/// macOS has no limit on address space, hence the `2>`.
const CAPS: &str = "ulimit -v 2000000 2> /dev/null; ulimit -t 60;";

fn capped(home: &Home, script: &str) -> Run {
    let run = home.run(&format!("{CAPS} {script}"));
    assert!(
        (0..=2).contains(&run.code) && !run.stderr.contains("panicked") && !run.stderr.contains("overflow"),
        "{script}: {}",
        run.stderr
    );
    run
}

fn failures(name: &str, content: impl AsRef<[u8]>) -> (usize, Run) {
    let run = capped(Home::new().write(name, content), &format!("log-extract {name}"));
    (run.of("failure").len(), run)
}

#[test]
fn a_fifty_megabyte_line_is_named_and_the_rest_is_read() {
    let long = "x".repeat(50 << 20);
    let (found, run) = failures("a.log", format!("{ERROR}{long}\n{ERROR}"));
    assert_eq!((found, &run.one("summary")["warnings"][0]["line"]), (2, &2.into()));
    failures("memory/2026-03-10.md", &long).1.fails("limit");
    let run = capped(Home::new().write("in", format!("{long}\n{{\"text\":\"a\"}}\n")), "pattern-find < in");
    assert_eq!((run.records().len(), &run.one("summary")["warnings"][0]["line"]), (1, &1.into()));
}

#[test]
fn nul_bytes_invalid_utf8_and_a_cut_off_last_line_lose_no_other_line() {
    let log = [
        ERROR.as_bytes(),
        b"\0\0\0\0\0\0\n2026-03-10T11:00:00Z ERROR caf\xe9 \xff closed\n",
        ERROR.as_bytes(),
        b"2026-03-10T1",
    ]
    .concat();
    assert_eq!(failures("a.log", log).0, 3);
    assert_eq!(failures("memory/2026-03-10.md", b"- The caf\xe9 export failed.\n\0\n- The upload failed.\n- Th").0, 2);
    let line = r#"{"time":"2026-03-10T10:00:00Z","level":"error","msg":"db timeout"}"#;
    assert_eq!(failures("a.jsonl", format!("{line}\n{line}\n{}", &line[..40])).0, 2);
}

#[test]
fn utf16_reads_as_utf8_does() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (name, text) in [
        ("a.log", ERROR),
        ("memory/2026-03-10.md", "- 백업 실패함\r\n"),
        ("a.csv", "time,level,message\r\n2026-03-10 10:00,error,db timeout\r\n"),
    ] {
        let (count, run) = failures(name, utf16(text));
        assert_eq!((count, run.records()), (1, failures(name, text).1.records()));
    }
}

#[test]
fn deep_nesting_is_refused_or_passed_over() {
    let (home, deep) = (Home::new(), "[".repeat(200_000));
    home.write("a.jsonl", format!("{{\"level\":\"error\",\"msg\":\"a\"}}\n{{\"level\":\"error\",\"msg\":{deep}\n"));
    home.write(
        "memory/2026-03-10.md",
        format!("{}it failed\n\n{deep}\n\n{}x\n", "> ".repeat(100_000), "- ".repeat(100_000)),
    );
    home.write("memory/self-review/2026-03-10/a.yaml", format!("metrics: {deep}"))
        .write("deep.json", format!("{{\"a\":{deep}"));
    home.write("HEARTBEAT.md", "## Inbox\n- Look.\n");
    assert!(capped(&home, "log-extract .").of("failure").iter().any(|event| event["text"] == "a"));
    for tool in
        ["pattern-find", "recurrence-count", "promote --memory M.md", "render-md", "review-score", "change-gate add"]
    {
        capped(&home, &format!("{tool} < deep.json")).fails("no records");
    }
    capped(&home, "task-due HEARTBEAT.md --state deep.json").fails("deep.json");
    capped(&home, "log-extract a.jsonl | review-score --targets memory/self-review/2026-03-10/a.yaml").fails("a.yaml");
    home.write("quoted.yaml", format!("\"a\": {deep}"));
    capped(&home, "log-extract a.jsonl | review-score --targets quoted.yaml").fails("128 deep");
}

#[test]
fn a_compressed_file_that_expands_enormously_is_refused() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packed.write_all(&[b'x'; 1 << 20]).unwrap();
    failures("a.log.gz", packed.finish().unwrap().repeat(20_000)).1.fails("expands past the limit");
}

#[test]
fn a_fifo_is_never_written_or_waited_on() {
    let home = Home::new();
    home.write("a.log", ERROR).write("HEARTBEAT.md", "## Inbox\n- Look.\n").run("mkfifo pipe").ok();
    for tool in ["promote --memory pipe", "render-md -o pipe", "task-due HEARTBEAT.md --state pipe --done Inbox"] {
        capped(&home, &format!("log-extract a.log | {FINDINGS} > found; {tool} < found")).fails("not a regular file");
    }
}

/// Cuts, repeats and overwrites parts of a file, and drops in what means something to a reader.
fn mutate(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    const PIECES: [&str; 24] = [
        "\n",
        "\r",
        "\"",
        "\\",
        "{",
        "]",
        ":",
        "：",
        "→",
        "|",
        "`",
        "```\n",
        "**",
        "# ",
        "- [ ] ",
        "<!--",
        "é",
        "한",
        "\u{1b}[",
        "-1",
        "99999999999999999999",
        "9999-12-31",
        "0000-01-01T00:00:00+23:59",
        "İ",
    ];
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4 + bytes.len() / 200) {
        let start = rng.usize(..=bytes.len());
        let span = start..(start + rng.usize(..12)).min(bytes.len());
        let new = match rng.u8(..6) {
            0 => Vec::new(),
            1 => bytes[span.clone()].repeat(rng.usize(2..5)),
            2 => vec![rng.u8(..)],
            _ => PIECES[rng.usize(..PIECES.len())].into(),
        };
        bytes.splice(if rng.bool() { span } else { start..start }, new);
    }
    bytes
}

/// `FUZZ_ROUNDS=1000 make test` fuzzes for longer. A crash leaves its round in the message; keep that input as a test.
#[test]
fn mutated_files_and_records_crash_nothing() {
    let source = Home::new();
    let listed = source
        .run(&format!("cd '{}' && find examples/workspace tests/fixtures -type f | sort", repository().display()))
        .ok()
        .stdout;
    let seeds: Vec<(&str, Vec<u8>)> =
        listed.lines().map(|name| (name, std::fs::read(repository().join(name)).unwrap())).collect();
    for round in 0..std::env::var("FUZZ_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap()) {
        let (home, rng) = (Home::new(), &mut Rng::with_seed(round));
        seeds.iter().for_each(|(name, bytes)| _ = home.write(&format!("in/{name}"), mutate(bytes, rng)));
        let run = |script: &str| capped(&home, &format!(": round {round}; {script}")).stdout;
        home.write("events", mutate(run("log-extract --all in").as_bytes(), rng));
        home.write("grouped", mutate(run("pattern-find < events").as_bytes(), rng));
        home.write("found", mutate(run("recurrence-count < grouped").as_bytes(), rng));
        run(
            "promote --memory M.md < found | render-md; review-score < events | render-md; note-distill --into k < events; render-md --into T.md < events",
        );
        for name in ["M.md", "T.md"] {
            home.write(name, mutate(&std::fs::read(home.path(name)).unwrap_or_default(), rng));
        }
        run("promote --memory M.md < found; promote --undo; render-md --into T.md < events");
        run("task-due --all in/examples/workspace/HEARTBEAT.md --state none.json");
    }
}
