//! `change-gate`: the queue in which proposed changes wait for a person.
//!
//! The queue is a view of the ledger. [`add`] puts proposals in it, and [`decide`] records a person's verdicts. Only an
//! approval acts: it pulls a model from the [`registry`], or sets one key of a [`config`] file. A `code_fix` is only
//! ever text. [`view`] prints proposals for people and for pipes.

mod add;
mod config;
mod decide;
mod pull;
mod registry;
mod view;
mod wording;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use shared::cli::{self, Outcome};
use shared::clock::Clock;
use shared::http::Server;
use shared::record::{self, ProposalState};
use shared::{ledger, stream};

use crate::config::Allowed;
use crate::decide::Approval;

/// Queues proposed changes, and applies one only when a person approves it.
///
/// In: proposals on stdin (add), or a decision. Out: the queue's records, or text at a terminal. An ID may be any
/// unambiguous start of one.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  log-extract --all --since 7d growth_log.md | llm-critic classify | change-gate add | render-md
  change-gate list --all | jq -r 'select(.state == \"approved\").action'"
)]
struct Args {
    #[command(subcommand)]
    task: Task,
    /// A JSON or YAML file in which an approval may set a key; several are separated by :
    #[arg(long, global = true, value_name = "FILE", env = "THRICE_ALLOW", value_delimiter = ':')]
    allow: Vec<PathBuf>,
    /// Where Ollama listens
    #[arg(long, global = true, value_name = "HOST", env = "OLLAMA_HOST", default_value = "127.0.0.1:11434")]
    ollama: String,
    /// The registry in which models are looked up
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "THRICE_REGISTRY",
        default_value = "https://registry.ollama.ai"
    )]
    registry: String,
}

#[derive(Debug, Subcommand)]
enum Task {
    /// Queue the proposals on stdin, each once, and pass other records on
    Add,
    /// Print the proposals that wait
    List {
        /// Also print the approved and the rejected
        #[arg(long)]
        all: bool,
    },
    /// Describe a proposal, with the diff that approving it would apply
    Show {
        /// The proposal
        id: String,
    },
    /// Approve a proposal: pull its model, set its key, or only record the decision
    Approve(Approval),
    /// Reject a proposal for good
    Reject {
        /// The proposal
        id: String,
    },
    /// Take a decision back, with any edit that it made
    Undo {
        /// The proposal
        id: String,
        /// Only print the diff
        #[arg(long)]
        dry_run: bool,
        /// Touch no file: you have taken the edit back yourself
        #[arg(long)]
        by_hand: bool,
    },
}

/// What an approval may touch.
struct Reach {
    allowed: Allowed,
    ollama: Server,
    registry: Server,
}

fn main() -> ExitCode {
    cli::run(run)
}

fn run(args: Args, clock: Clock) -> Result<Outcome> {
    let reach = Reach {
        allowed: Allowed::new(&args.allow)?,
        ollama: Server::new(&shared::ollama::base_url(&args.ollama))?,
        registry: Server::new(&args.registry)?,
    };
    match args.task {
        Task::Add => return add::run(&reach.registry, &clock),
        Task::List { all } => {
            let mut queue = record::proposals(&ledger::read()?);
            queue.retain(|proposal| proposal.state.is_some_and(|state| all || state == ProposalState::Pending));
            return view::list(&queue);
        }
        Task::Show { id } => stream::print(&view::in_full(&decide::find(&ledger::read()?, &id)?, &reach.allowed))?,
        Task::Approve(approval) => decide::approve(&approval, &reach, &clock)?,
        Task::Reject { id } => decide::reject(&id, &clock)?,
        Task::Undo { id, dry_run, by_hand } => decide::undo(&id, dry_run, by_hand, &clock)?,
    }
    Ok(Outcome::Success)
}
