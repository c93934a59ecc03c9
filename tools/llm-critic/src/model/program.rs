//! A shell command as the model. The prompt goes to its stdin, so no text of a log ever meets the shell.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use shared::{redact, text};

use super::{Call, Fault, Model};

const MAX_REPLY_BYTES: u64 = 1 << 20;

pub struct Program {
    command: String,
    name: String,
    timeout: Duration,
}

impl Program {
    pub fn new(command: &str, timeout: Duration) -> Self {
        // The program alone: the rest of the command line may hold a key.
        let program = command.split_whitespace().find(|word| !word.contains('='));
        let name = format!("command {}", program.and_then(|path| path.rsplit('/').next()).unwrap_or("sh"));
        Self { command: command.to_owned(), name, timeout }
    }

    fn run(&self, prompt: String) -> Result<String> {
        let mut shell = Command::new("sh");
        shell.args(["-c", &self.command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = shell.process_group(0).spawn().context("cannot start sh")?;
        let stdin = child.stdin.take();
        // A command may answer without reading everything, so a broken pipe is no fault.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(prompt.as_bytes())));
        let (stdout, stderr) = (collect(child.stdout.take()), collect(child.stderr.take()));
        let started = Instant::now();
        let status = loop {
            // Its stderr is not waited for: a daemon that it started may hold that open.
            match if stdout.is_finished() { child.try_wait()? } else { None } {
                Some(status) => break status,
                None if started.elapsed() < self.timeout => thread::sleep(Duration::from_millis(2)),
                None => {
                    end(child);
                    bail!("no reply within {} s; raise --timeout if it needs longer", self.timeout.as_secs());
                }
            }
        };
        let reply = stdout.join().unwrap_or_default();
        ensure!(status.success(), "the command ended with {status}: {}", last_words(stderr, &reply));
        Ok(reply)
    }
}

impl Model for Program {
    fn name(&self) -> &str {
        &self.name
    }

    fn reply(&mut self, call: &Call<'_>) -> Result<String, Fault> {
        Ok(self.run(format!("{}\n{}", call.system, call.user))?)
    }
}

/// Reads the start of a pipe, and drains the rest so that the writer never blocks.
fn collect(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            // Whatever was read before a failure is judged like any other reply.
            let _ = pipe.by_ref().take(MAX_REPLY_BYTES).read_to_end(&mut bytes);
            let _ = io::copy(&mut pipe, &mut io::sink());
        }
        text::lossy(&bytes).into_owned()
    })
}

/// Why a command failed. Some agent CLIs say it on stdout.
fn last_words(stderr: JoinHandle<String>, stdout: &str) -> String {
    let started = Instant::now();
    while !stderr.is_finished() && started.elapsed() < Duration::from_secs(1) {
        thread::sleep(Duration::from_millis(2));
    }
    let stderr = if stderr.is_finished() { stderr.join().unwrap_or_default() } else { String::new() };
    let last = stdout.lines().chain(stderr.lines()).rfind(|line| !line.trim().is_empty());
    redact::excerpt(last.unwrap_or("no message"), 200)
}

/// Ends the command's whole process group, which the standard library cannot signal, so that no call goes on costing.
fn end(mut child: Child) {
    let _ = Command::new("sh").args(["-c", &format!("kill -s KILL -- -{}", child.id())]).stderr(Stdio::null()).status();
    let _ = child.kill();
    let _ = child.wait();
}
