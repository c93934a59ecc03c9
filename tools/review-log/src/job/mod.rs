//! Runs the wrapped command, so that whoever started us sees what they would have seen without us.

mod relay;

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, IsTerminal};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::{Pid, Resource, Rlimit, Signal};
use shared::cli::{self, Outcome};
use shared::{cause, redact, text};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::{Handle, Signals};
use signal_hook::low_level::{emulate_default_handler, signal_name};

/// How the command ended.
pub struct Ending {
    pub duration: Duration,
    /// Its exit code as a shell reports it: 128 plus the number for a signal.
    pub code: u8,
    signal: Option<i32>,
    /// Why it failed, if it did.
    pub error_line: Option<String>,
}

impl Ending {
    /// Ends this process the way that the command ended.
    pub fn pass_on(self) -> Outcome {
        if let Some(signal) = self.signal {
            // Our core file would replace the command's. If either call fails, the code still tells the signal.
            let _ = rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
            let _ = emulate_default_handler(signal);
        }
        Outcome::Status(self.code)
    }
}

pub fn run(program: &OsStr, arguments: &[OsString]) -> Result<Ending> {
    let name = program.to_string_lossy();
    let mut command = Command::new(program);
    let relays = relay::attach(command.args(arguments))?;
    let (ended, end) = io::pipe()?;
    let started = Instant::now();
    let spawned = command.spawn();
    // It holds the pipes' writing ends, which must close when the child's do.
    drop(command);
    let mut child = match spawned {
        Ok(child) => child,
        Err(error) => {
            let line = format!("cannot run {name}: {error}");
            cli::say(&line);
            let code = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
            return Ok(Ending { duration: started.elapsed(), code, signal: None, error_line: Some(line) });
        }
    };
    let forwarding = forward_signals(&child);
    let (status, duration, tails) = thread::scope(|scope| {
        let relays: Vec<_> = relays.into_iter().map(|relay| scope.spawn(|| relay.run(&ended))).collect();
        let status = child.wait();
        // Its process id is now free for another to take.
        forwarding.iter().for_each(Handle::close);
        let duration = started.elapsed();
        drop(end);
        (status, duration, relays.into_iter().filter_map(|relay| relay.join().ok()).collect::<Vec<_>>())
    });
    let status = status?;
    let signal = status.signal();
    let code = status.code().or(signal.map(|signal| 128 + signal)).unwrap_or(1) as u8;
    let error_line = (code != 0).then(|| match signal {
        Some(signal) => format!("{name} was killed by {}", signal_name(signal).unwrap_or("a signal")),
        None => explanation(&tails).unwrap_or_else(|| format!("{name} failed with exit code {code}")),
    });
    Ok(Ending { duration, code, signal, error_line })
}

/// Hands the command the signals that are sent to us, so that a stopped job still gets its review.
fn forward_signals(child: &Child) -> Option<Handle> {
    // Handlers come after the spawn, since they would cancel an inherited "ignore", such as nohup's, for the child.
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2]).ok()?;
    let (pid, handle) = (Pid::from_child(child), signals.handle());
    // A terminal sends Ctrl-C to the child itself, and many programs take a second one for "stop at once".
    let at_terminal = io::stdin().is_terminal();
    thread::spawn(move || {
        let ours = signals.forever().filter(|signal| !(at_terminal && [SIGINT, SIGQUIT].contains(signal)));
        for signal in ours.filter_map(Signal::from_named_raw) {
            // It may have just ended.
            let _ = rustix::process::kill_process(pid, signal);
        }
    });
    Some(handle)
}

/// The line that reads like a cause, on stderr before stdout, or else the last thing said on stderr.
fn explanation(tails: &[Vec<u8>]) -> Option<String> {
    // Redacted whole, since a key may span lines.
    let clean = |tail| redact::secrets(&cause::without_colour(&text::lossy(tail))).into_owned();
    let tails: Vec<_> = tails.iter().map(Vec::as_slice).map(clean).collect();
    let last_words = || tails.first()?.lines().rfind(|line| !line.trim().is_empty());
    tails.iter().find_map(|tail| cause::line(tail)).or_else(last_words).map(text::one_line)
}
