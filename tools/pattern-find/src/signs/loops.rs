//! `loop`: the same call fails again and again, with no edit between.

use shared::record::{Call, CallOutcome, Deed, Event, Sign, SignDetail};

use super::turn::{self, Turn};

/// A second try is sensible.
const MIN_FAILURES: u64 = 3;

pub fn sign(failure: &Event, call: Option<usize>, turn: &Turn) -> Option<SignDetail> {
    let (before, from) = turn.calls().split_at(call?);
    // Without its command, two calls of one tool are not known to be the same.
    let failed = from.first().filter(|call| call.command.is_some())?;
    let goes_on = |call: &&Call| {
        call.outcome != CallOutcome::Ok || !(call.does.contains(&Deed::Edit) || turn::is_same(call, failed))
    };
    let streak = before.iter().rev().take_while(goes_on).chain(from.iter().take_while(goes_on));
    let failures = streak.filter(|call| turn::has_failed(call) && turn::is_same(call, failed));
    let count: u64 = failures.map(|call| 1 + u64::from(call.repeats)).sum();
    let seen = (count >= MIN_FAILURES).then(|| format!("{} failed {count} times", turn::name(failed)))?;
    let text = format!("{seen} in one turn, with no edit between.");
    Some(SignDetail { sign: Sign::Loop, text, evidence: vec![failure.evidence(), turn.cite(seen)?], worked: None })
}
