//! A scratch home folder in which tests run the real tools, as cron would: with `sh` and a bare environment.
//!
//! A [`Home`] holds the files and the clock. [`Home::run`] gives a [`Run`], whose records are plain JSON values.

// A test that cannot set up its folder or parse the output should fail right there.
#![allow(clippy::unwrap_used)]

pub mod nightly;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The time at which tests run unless they set another: a Sunday.
pub const NOW: &str = "2026-03-15T02:00:00Z";
/// The nightly pipeline after `log-extract`, up to `promote`.
pub const FINDINGS: &str = "pattern-find | recurrence-count";

/// The repository's root.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder that holds the tools, built with the same profile as this program.
pub fn tools() -> PathBuf {
    let program = std::env::current_exe().unwrap();
    let found = program.ancestors().skip(1).take(2).find(|folder| folder.join("log-extract").is_file());
    found.expect("the tools are not built; run `make test`").to_owned()
}

/// A throw-away home folder, which is also the working folder.
#[derive(Debug)]
pub struct Home {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

impl Home {
    /// An empty one, in UTC at [`NOW`].
    pub fn new() -> Self {
        let mut home = Self { folder: TempDir::new().unwrap(), variables: Vec::new() };
        home.env("TZ", "UTC").at(NOW);
        home
    }

    /// Sets an environment variable for later runs.
    pub fn env(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.retain(|(other, _)| other != name);
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets the clock.
    pub fn at(&mut self, now: &str) -> &mut Self {
        self.env("THRICE_NOW", now)
    }

    /// The full path of something in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Adds to the end of a file.
    pub fn append(&self, name: &str, more: &str) -> &Self {
        self.write(name, fs::read_to_string(self.path(name)).unwrap_or_default() + more)
    }

    /// A file's text.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies a file or folder of the repository here, under `name`.
    pub fn copy(&self, from: &str, name: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        assert!(
            Command::new("cp").arg("-R").arg(repository().join(from)).arg(self.path(name)).status().unwrap().success()
        );
        self
    }

    /// A shell command, ready to start.
    pub fn command(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.folder.path()).env_clear().envs(self.variables.iter().cloned());
        let path = format!("{}:{}", tools().display(), std::env::var("PATH").unwrap_or_default());
        command.env("HOME", self.folder.path()).env("PATH", path);
        command
    }

    /// Runs a pipeline with nothing on stdin.
    pub fn run(&self, script: &str) -> Run {
        self.pipe("", script)
    }

    /// Runs a pipeline with `input` on stdin.
    pub fn pipe(&self, input: impl AsRef<[u8]>, script: &str) -> Run {
        let mut child =
            self.command(script).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Run { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// JSON values, one a line.
pub fn jsonl(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// How a pipeline ended.
#[derive(Debug)]
pub struct Run {
    /// The last stage's exit code.
    pub code: i32,
    /// Its output.
    pub stdout: String,
    /// Every stage's messages.
    pub stderr: String,
}

impl Run {
    /// Asserts exit 0 and a silent stderr.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.code == 0 && self.stderr.is_empty(), "exit {}: {}", self.code, self.stderr);
        self
    }

    /// Asserts exit 2 and a message that holds `cause`.
    #[track_caller]
    pub fn fails(self, cause: &str) -> Self {
        assert!(
            self.code == 2 && self.stderr.contains(cause),
            "exit {}, expected {cause:?} in: {}",
            self.code,
            self.stderr
        );
        self
    }

    /// Every record but the summary.
    pub fn records(&self) -> Vec<Value> {
        self.all().filter(|record| record["kind"] != "summary").collect()
    }

    /// The records of one kind.
    pub fn of(&self, kind: &str) -> Vec<Value> {
        self.all().filter(|record| record["kind"] == kind).collect()
    }

    /// The only record of one kind.
    #[track_caller]
    pub fn one(&self, kind: &str) -> Value {
        let mut records = self.of(kind);
        assert_eq!(records.len(), 1, "expected one {kind} in:\n{}", self.stdout);
        records.remove(0)
    }

    fn all(&self) -> impl Iterator<Item = Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}")))
    }
}
