//! `llm-critic`: records in, the same records out, with a separate model's checked advice.
//!
//! Each subcommand ([`group`], [`fix`], [`classify`], [`audit`]) turns records into [`question::Question`]s: a fixed
//! prompt, a bounded packet of redacted text, and a check for the reply. The [`critic::Critic`] puts a question to a
//! [`model`] until a reply passes. What passes is kept in the ledger, so that nothing is asked twice.

mod advice;
mod audit;
mod classify;
mod critic;
mod fix;
mod group;
mod model;
mod question;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, Subcommand, value_parser};
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::http::Server;

use crate::critic::Critic;
use crate::model::{Model, Ollama, OpenAi, Program};

/// Asks a separate model for advice, checks the advice, and adds it to the records.
///
/// In: events, findings or scorecards. Out: the same, with links, proposals or an audit added. When the model is down,
/// the records pass through with a warning in the summary.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract ~/.openclaw | pattern-find | llm-critic group | recurrence-count | render-md
  log-extract --all --since 7d growth_log.md | llm-critic classify | change-gate add | render-md"
)]
struct Args {
    #[command(subcommand)]
    task: Task,
    /// The model's name
    #[arg(long, global = true, env = "THRICE_MODEL", default_value = "gemma3:12b")]
    model: String,
    /// Where Ollama listens
    #[arg(long, global = true, value_name = "HOST", env = "OLLAMA_HOST", default_value = "127.0.0.1:11434")]
    ollama: String,
    /// Use this OpenAI-compatible server instead, such as http://127.0.0.1:8080/v1
    #[arg(long, global = true, value_name = "URL")]
    openai: Option<String>,
    /// The environment variable that holds that server's key
    #[arg(long, global = true, value_name = "NAME", default_value = "OPENAI_API_KEY")]
    key_env: String,
    /// Use this shell command instead: the prompt on its stdin, the reply on its stdout
    #[arg(long, global = true, value_name = "CMD", conflicts_with = "openai")]
    command: Option<String>,
    /// Let a local Ollama pass the text on to a cloud model
    #[arg(long, global = true)]
    allow_cloud: bool,
    /// How much the model can read and write in one call [default: 8192, or 32768 with --command]
    #[arg(long, global = true, value_name = "TOKENS", value_parser = value_parser!(u32).range(1536..=1 << 21))]
    context: Option<u32>,
    /// How long one call may take
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 150, value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
    /// Leave further questions for the next run
    #[arg(long, global = true, value_name = "N", default_value_t = 30)]
    max_questions: usize,
}

#[derive(Debug, Subcommand)]
enum Task {
    /// Join prose patterns that are the same mistake; it goes between pattern-find and recurrence-count
    Group,
    /// Propose a structural fix for each recurring finding that has none, or whose fix did not hold
    Fix,
    /// Make a proposal of each recent growth_log.md entry; feed it from log-extract --all
    Classify {
        /// Pass older entries through unclassified: 7d, 2w, 12h or a date
        #[arg(long, value_name = "WHEN", default_value = "7d")]
        since: String,
        /// The name of the file whose entries are classified
        #[arg(long, value_name = "NAME", default_value = "growth_log.md")]
        file: String,
    },
    /// Check a week's self-reviews against what happened; it goes after review-score
    Audit,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let context = args.context.unwrap_or(if args.command.is_some() { 32_768 } else { 8192 });
    let critic = Critic::new(model(&args)?, context as usize, args.max_questions);
    match args.task {
        Task::Group => group::run(critic, &clock),
        Task::Fix => fix::run(critic, &clock),
        Task::Classify { since, file } => classify::run(critic, &file, classify::first_day(&since, &clock)?, &clock),
        Task::Audit => audit::run(critic, &clock),
    }
}

fn model(args: &Args) -> Result<Box<dyn Model>> {
    let timeout = Duration::from_secs(args.timeout.into());
    Ok(match (&args.command, &args.openai) {
        (Some(command), _) => Box::new(Program::new(command, timeout)),
        (None, Some(url)) => {
            let key = std::env::var(&args.key_env).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
            Box::new(OpenAi::new(url, key, &args.model, timeout, args.allow_cloud)?)
        }
        (None, None) => {
            let server = Server::new(&shared::ollama::base_url(&args.ollama))?;
            Box::new(Ollama::new(server, &args.model, timeout, args.allow_cloud))
        }
    })
}
