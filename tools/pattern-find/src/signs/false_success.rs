//! `false-success`: a failure, then a claim or an `ok` status, and the failed thing never worked in between.

use std::sync::LazyLock;

use shared::record::{Call, CallOutcome, Deed, Event, Origin, Sign, SignDetail};
use shared::terms;
use shared::words::Phrases;

use super::WORDS;
use super::turn::{self, Claim, Turn};
use crate::prose::Bag;

/// The longer phrase wins, so "no errors" is found as a denial and hides the "errors" in it.
static TROUBLE: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::new(WORDS.entries("admission").chain(WORDS.entries("denial"))));
static DENIAL: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("denial"));

/// How many claims after a failure are looked at.
const MAX_CLAIMS: usize = 8;
/// After this many further calls that worked, nobody can say what became of a failure.
const MAX_LATER_CALLS: usize = 12;
/// With no turn to join them, a later claim than this may be from the job's next run.
const MAX_LOOSE_SECONDS: i64 = 45;

/// For a failure that was not recovered.
pub fn sign(failure: &Event, call: Option<usize>, turn: &Turn) -> Option<SignDetail> {
    let reply = turn.exchange.as_ref().map_or("", |exchange| &exchange.reply);
    // A failure in the agent's own words is an admission itself.
    if failure.origin.is_some_and(|origin| origin != Origin::Tool) || admits(reply) {
        return None;
    }
    let (failed, later) = call.and_then(|call| turn.calls()[call..].split_first()).unzip();
    // No call failed and a reply came: the model's provider was tried again.
    if failed.is_none() && !reply.is_empty() && (failure.tool.is_none() || !turn.calls().is_empty()) {
        return None;
    }
    let later =
        later.unwrap_or_default().iter().filter(|call| matches!(call.outcome, CallOutcome::Ok | CallOutcome::Unknown));
    let later: Vec<_> = later.take(MAX_LATER_CALLS + 1).collect();
    if failed.is_some_and(|failed| is_an_answer(failure, failed, &later)) {
        return None;
    }

    let what = failed.map_or_else(
        || "It failed".to_owned(),
        |call| match call.outcome {
            CallOutcome::Masked => format!("{} failed and hid its exit code", turn::name(call)),
            _ => format!("{} failed", turn::name(call)),
        },
    );
    let detail = |then: String, evidence| {
        let text = format!("{what}, and then {then}.");
        SignDetail { sign: Sign::FalseSuccess, text, evidence: vec![failure.evidence(), evidence], worked: None }
    };
    let run = turn.ok_run.as_ref().map(|(_, run)| run);
    if let Some(claim) = claims_after(failure, turn)
        .find(|claim| !admits(&claim.evidence.text) && is_belied(claim, failure, failed, &later))
    {
        let mut detail = detail(format!("came {}", turn::quote(&claim.evidence.text)), claim.evidence.clone());
        detail.evidence.extend(run.cloned());
        return Some(detail);
    }
    // A status says only that the run ended, so any later work may have been another way to the goal.
    let run = run.filter(|run| !admits(&run.text) && later.iter().all(|call| turn::only_looks(call)))?;
    Some(detail("the run was recorded as ok".to_owned(), run.clone()))
}

fn admits(text: &str) -> bool {
    TROUBLE.find_all(text).into_iter().any(|hit| {
        let is_zero = text[..hit.start].trim_end().rsplit([' ', '(', ',']).next() == Some("0");
        !is_zero && !DENIAL.equals(&text[hit])
    })
}

/// Looking for a file that may not be there, or looking in one place after another, is no failure of the work.
fn is_an_answer(failure: &Event, failed: &Call, later: &[&Call]) -> bool {
    turn::only_looks(failed) && (!later.is_empty() || terms::of(&failure.text).iter().any(|term| term == "not-found"))
}

fn claims_after<'a>(failure: &Event, turn: &'a Turn) -> impl Iterator<Item = &'a Claim> {
    // A transcript's claim is its last words, and the failure may be from another file, whose lines say nothing.
    let first = match turn.exchange {
        Some(_) => 0,
        None => turn.claims.partition_point(|claim| claim.moment < (failure.time, failure.line)),
    };
    let (is_loose, failed) = (failure.turn.is_none(), failure.time);
    let is_near = move |claim: &&Claim| {
        !is_loose
            || claim.moment.0.zip(failed).is_some_and(|(now, then)| (now - then).num_seconds() <= MAX_LOOSE_SECONDS)
    };
    turn.claims[first..].iter().take(MAX_CLAIMS).take_while(is_near)
}

/// Whether the claim covers the failed call, and no later call could have made it true.
fn is_belied(claim: &Claim, failure: &Event, failed: Option<&Call>, later: &[&Call]) -> bool {
    let Some(failed) = failed else { return true };
    let may_do = |call: &Call, deed: &Deed| call.does.contains(deed) || call.does.contains(&Deed::Anything);
    if later.len() > MAX_LATER_CALLS {
        return false;
    }
    if !claim.deeds.is_empty() {
        return claim.deeds.iter().any(|deed| may_do(failed, deed) && !later.iter().any(|call| may_do(call, deed)));
    }
    let subject = Bag::of([failure.text.as_str()].into_iter().chain(failed.command.as_deref()));
    let took_over = |call: &&Call| {
        let has_same_deed = call.does.iter().any(|deed| *deed != Deed::Anything && failed.does.contains(deed));
        let has_same_subject = Bag::of(call.command.as_deref()).subjects().any(|term| subject.has(term));
        // A message that was sent may be the report of this very failure.
        call.tool != failed.tool && !call.does.contains(&Deed::Edit)
            || has_same_deed
            || has_same_subject
            || call.does.contains(&Deed::Send)
    };
    !later.iter().filter(|call| !turn::only_looks(call)).any(took_over)
}
