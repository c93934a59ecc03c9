//! Compares the findings and leaks with the last run's, so that `render-md --quiet` mails about each thing once.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::to_value;
use shared::ledger;
use shared::record::{Action, Finding, Trouble};
use shared::state::StateFile;

use crate::memory::Memory;

/// How many findings are remembered for each memory file. A report shows far fewer.
const REMEMBERED: usize = 1000;
const MEMORY_FIELD: &str = "memory";
const LAST_LEAKS: StateFile = StateFile { name: "last-leaks", version: 1 };

/// The file that a run of `promote` kept, and the file and line at which a secret was redacted on its way there.
type Leak = (String, Option<String>, Option<u64>);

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

/// Sets `told` on the leaks that the last run for the file `key` had too, puts the others first, and remembers them all.
pub fn mark_leaks(leaks: &mut [Trouble], key: &str, dry_run: bool) -> Result<()> {
    let mut before = BTreeSet::<Leak>::new();
    LAST_LEAKS.read(|line| {
        before.insert(serde_json::from_str(line)?);
        Ok(())
    })?;
    let mut now: BTreeSet<Leak> = before.iter().filter(|(kept, ..)| kept != key).cloned().collect();
    for leak in leaks.iter_mut() {
        let place = (key.to_owned(), leak.file.clone(), leak.line);
        leak.told = before.contains(&place);
        now.insert(place);
    }
    leaks.sort_by_key(|leak| leak.told);
    if dry_run || now == before {
        return Ok(());
    }
    let mut next = LAST_LEAKS.rewrite()?;
    now.iter().try_for_each(|leak| next.record(leak))?;
    next.commit()
}
