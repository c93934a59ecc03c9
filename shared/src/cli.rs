//! The entry point of every tool: common flags, messages and exit codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::Result;
use clap::{Arg, ArgMatches, Command, Parser};
use clap_complete::Shell;

use crate::clock::Clock;

static TOOL: OnceLock<String> = OnceLock::new();

/// How a tool ended, when it got to the end of its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit 0.
    Success,
    /// Exit 1: a grep-like "no".
    No,
    /// Exit 2. The cause is already on stderr.
    Failed,
    /// The status of a command that the tool ran for the user.
    Status(u8),
}

/// Parses the tool's flags and the common ones, calls `work`, and turns its result into an exit code.
pub fn run<A: Parser>(work: impl FnOnce(A, Clock) -> Result<Outcome>) -> ExitCode {
    let mut command = with_common_flags(A::command());
    TOOL.get_or_init(|| command.get_name().to_owned());
    let result = match generate_request() {
        Some(what) => generate(command, &what),
        None => {
            let matches = command.get_matches_mut();
            let args = A::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
            clock(&matches).and_then(|clock| work(args, clock))
        }
    };
    ExitCode::from(match result {
        Ok(Outcome::Success) => 0,
        Ok(Outcome::No) => 1,
        Ok(Outcome::Failed) => 2,
        Ok(Outcome::Status(status)) => status,
        Err(error) => report(&error),
    })
}

/// Ends the process as [`run`] would for this error, without waiting for other threads.
pub fn abort(error: &anyhow::Error) -> ! {
    std::process::exit(report(error).into())
}

fn report(error: &anyhow::Error) -> u8 {
    if is_broken_pipe(error) {
        return 0;
    }
    say(format_args!("{error:#}"));
    2
}

/// The running tool's name.
pub fn tool() -> &'static str {
    TOOL.get().map_or("thrice", String::as_str)
}

/// Prints a message on stderr, after the tool's name. Parsers quote their input in errors, so it is redacted.
pub fn say(message: impl Display) {
    let message = message.to_string();
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}: {}", tool(), crate::redact::secrets(&message));
}

/// Whether the reader of our output went away, as `| head` does.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|io| io.kind() == io::ErrorKind::BrokenPipe)
}

fn with_common_flags(command: Command) -> Command {
    let flag = |name: &'static str| Arg::new(name).long(name).global(true).help_heading("Clock");
    command
        .arg(flag("tz").value_name("ZONE").help("Time zone, such as Asia/Seoul [default: $TZ, else the system's]"))
        .arg(flag("now").value_name("TIME").env("THRICE_NOW").help("Run as if it were this RFC 3339 time"))
}

fn clock(matches: &ArgMatches) -> Result<Clock> {
    let value = |name| matches.get_one::<String>(name).map(String::as_str).filter(|value| !value.is_empty());
    Clock::new(value("now"), value("tz"))
}

/// `--generate WHAT` is looked for before parsing, so that it works for tools with required arguments.
fn generate_request() -> Option<String> {
    let mut args = std::env::args_os().skip(1);
    (args.next()? == "--generate").then(|| args.next().unwrap_or_default().to_string_lossy().into_owned())
}

fn generate(mut command: Command, what: &str) -> Result<Outcome> {
    let mut page = Vec::new();
    match what.parse::<Shell>() {
        Ok(shell) => clap_complete::generate(shell, &mut command, tool(), &mut page),
        Err(_) if what == "man" => clap_mangen::Man::new(command).render(&mut page)?,
        Err(_) => anyhow::bail!("--generate takes man, bash, zsh or fish"),
    }
    io::stdout().write_all(&page)?;
    Ok(Outcome::Success)
}
