//! Compares the findings with the last run's, so that `render-md --quiet` mails about each thing once.

use anyhow::Result;
use serde_json::to_value;
use shared::ledger;
use shared::record::{Action, Finding};

use crate::memory::Memory;

/// How many findings are remembered for each memory file. A report shows far fewer.
const REMEMBERED: usize = 1000;
const MEMORY_FIELD: &str = "memory";

/// The memory file for which a remembered finding was seen.
pub fn memory_of(finding: &Finding) -> Option<&str> {
    finding.other.get(MEMORY_FIELD)?.as_str()
}

/// Sets `news` on the findings that have come to need a decision, and remembers them all.
pub fn mark(findings: &mut [Finding], memory: &Memory, dry_run: bool) -> Result<()> {
    let (before, others): (Vec<_>, Vec<_>) =
        ledger::last_findings()?.into_iter().partition(|old| memory_of(old) == Some(&memory.key));
    for finding in
        findings.iter_mut().filter(|finding| finding.action == Some(Action::Skipped) && finding.needs_decision())
    {
        let old = before.iter().find(|old| old.pattern == finding.pattern);
        finding.news |=
            old.is_none_or(|old| old.status < finding.status || finding.signs.iter().any(|sign| !old.has(*sign)));
    }
    let remember = |finding: &Finding| {
        let mut kept = Finding { action: None, reason: None, news: false, ..finding.clone() };
        kept.other = [(MEMORY_FIELD.to_owned(), memory.key.clone().into())].into_iter().collect();
        kept
    };
    let now: Vec<Finding> = findings.iter().take(REMEMBERED).map(remember).collect();
    if dry_run || to_value(&now)? == to_value(&before)? {
        return Ok(());
    }
    ledger::keep_findings(now.iter().chain(&others))
}
