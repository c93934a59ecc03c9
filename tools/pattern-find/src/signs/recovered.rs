//! `recovered`: the same or a different call then worked.

use shared::record::{Call, CallOutcome, Deed, Event, Sign, SignDetail};

use super::turn::{self, Turn};

/// A different call that comes later than this is new work, not another try.
const REACH: usize = 8;

pub fn sign(failure: &Event, call: Option<usize>, turn: &Turn) -> Option<SignDetail> {
    let detail = |text, evidence, worked| SignDetail {
        sign: Sign::Recovered,
        text,
        evidence: vec![failure.evidence(), evidence],
        worked,
    };
    let Some((failed, later)) = call.and_then(|call| turn.calls()[call..].split_first()) else {
        // A burst of log lines is only `ok` after a failure when a retry, a repair or a fallback made it good.
        let (_, run) = turn.ok_run.as_ref().filter(|(is_log, _)| *is_log)?;
        return Some(detail("A retry, repair or fallback in the same run worked.".to_owned(), run.clone(), None));
    };
    let worked = || later.iter().filter(|call| call.outcome == CallOutcome::Ok);
    if worked().any(|call| turn::is_same(failed, call)) {
        let text = format!("{} failed, and worked when it was tried again.", turn::name(failed));
        return Some(detail(text, turn.cite(format!("{} worked", turn::name(failed)))?, None));
    }
    let other = worked().take(REACH).find(|call| is_another_try(failed, call))?;
    let text = format!("{} failed, and then {} worked.", turn::name(failed), turn::name(other));
    let command = other.command.clone().filter(|_| other.command != failed.command);
    Some(detail(
        text,
        turn.cite(format!("{} worked", turn::name(other)))?,
        command.or_else(|| Some(other.tool.clone())),
    ))
}

/// Whether a call is the failed one with a small change: more or fewer flags, a prefix such as `sudo`, another program
/// for the same arguments, another tool for the same file, or nearly the same file name.
fn is_another_try(failed: &Call, next: &Call) -> bool {
    let (Some(before), Some(after)) = (&failed.command, &next.command) else { return false };
    // Reading a script that failed is not running it.
    if turn::only_looks(failed) != turn::only_looks(next)
        || failed.does.contains(&Deed::Edit) != next.does.contains(&Deed::Edit)
    {
        return false;
    }
    if after.split_whitespace().any(|word| matches!(word, "--help" | "-h" | "--version" | "--dry-run" | "||")) {
        return false;
    }
    let (before, after) = (operands(before), operands(after));
    let changed: Vec<_> = before.iter().zip(&after).enumerate().filter(|(_, (old, new))| old != new).collect();
    match changed[..] {
        _ if before.is_empty() => false,
        _ if after.ends_with(&before) => true,
        [(0, _)] if before.len() == after.len() && before.len() > 1 => true,
        [(_, (old, new))] if before.len() == after.len() => stem(old) == stem(new),
        _ => false,
    }
}

fn operands(command: &str) -> Vec<&str> {
    command.split_whitespace().filter(|word| !word.starts_with('-') && !word.starts_with("2>")).collect()
}

/// A file's name without its folder and extension.
fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}
