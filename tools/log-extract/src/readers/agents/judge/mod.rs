//! What counts as a failure, a correction or a claim, decided once for all agents.
//!
//! A false alarm can end as a false lesson in the agent's prompt, so where the evidence is thin the answer is no. The
//! wordings are data, in `words/<language>/conversation*.txt`.

mod call;
mod claim;
mod complaint;
mod intent;
mod lexicon;
mod shell;
mod speech;

use shared::words::Words;

pub use call::{Ending, Verdict, command_cause, outcome, provider_cause, reported_failure};
pub use claim::{Claim, asks, claim, is_silence};
pub use intent::Intent;
pub use speech::{Situation, hear, is_about};

static CALLS: Words = Words::new(&crate::readers::WORDS, "conversation-calls");
