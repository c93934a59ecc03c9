//! Whether a turn did what was asked. The agent takes its daily note for fact, so a reply alone does not make it so.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use shared::record::{Call, CallOutcome, Deed, Event, Status};
use shared::words::{Phrases, Words};

static WORDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
static UNDONE: LazyLock<Phrases> = LazyLock::new(|| Words::new(&WORDS, "reply").phrases("undone"));

/// The turn's calls that went wrong, with no later success of the same command, or of a test or build like them.
pub fn unmended(turn: &Event) -> Vec<&Call> {
    let (mut commands, mut checks, mut unmended) = (HashSet::new(), BTreeSet::<Deed>::new(), Vec::new());
    for call in turn.calls.iter().rev() {
        let command = (&call.tool, &call.command);
        match call.outcome {
            CallOutcome::Ok => {
                commands.insert(command);
                checks.extend(call.does.iter().filter(|deed| matches!(deed, Deed::Test | Deed::Build)));
            }
            CallOutcome::Unknown => {}
            _ => {
                let has_passed = !call.does.is_empty() && call.does.iter().all(|deed| checks.contains(deed));
                unmended.extend((!commands.contains(&command) && !has_passed).then_some(call));
            }
        }
    }
    unmended
}

/// Whether nothing in the turn speaks against calling it done. A search that found nothing does not.
pub fn is_done(turn: &Event) -> bool {
    turn.status != Some(Status::Error)
        && unmended(turn).iter().all(|call| call.does == [Deed::Look])
        && !turn.reply.as_deref().is_some_and(|reply| UNDONE.is_in(reply))
}
