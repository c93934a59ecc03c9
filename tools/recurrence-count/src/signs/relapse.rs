//! `relapse`: it came back on a later day than a repair or correction.

use shared::record::{Finding, Sign, SignDetail};
use shared::text::counted;
use shared::timeline::{self, Since};

use crate::tally::Tally;

pub fn find(tally: &Tally, finding: &Finding) -> Option<SignDetail> {
    let today = *finding.days.last()?;
    tally.rare()?.remedies.attempts().find_map(|(fixed, attempt)| {
        let Since::Returned(days) = timeline::since(fixed, finding.days.iter().copied(), today) else { return None };
        let text = match days.as_slice() {
            [only] => format!("came back on {only}, after a fix or correction on {fixed}"),
            _ => format!(
                "came back on {}, last on {today}, after a fix or correction on {fixed}",
                counted(days.len(), "day")
            ),
        };
        let evidence = [Some(attempt), tally.evidence_on(days[0])].into_iter().flatten().cloned().collect();
        Some(SignDetail { sign: Sign::Relapse, text, evidence, worked: None })
    })
}
