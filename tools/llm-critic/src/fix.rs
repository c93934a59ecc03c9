//! `fix`: a structural fix, as a proposal, for each finding that has none or whose fix did not hold.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::json;
use shared::cli::Outcome;
use shared::clock::Clock;
use shared::ledger::{self, Decision, Ledger};
use shared::record::{self, Action, Author, ChangeType, Evidence, Finding, Frequency, Kind, Origin};
use shared::record::{Proposal, ProposalState, Sign};
use shared::stream::{self, Output};
use shared::timeline::{self, Since};
use shared::{id, redact, text};

use crate::advice;
use crate::critic::{Answer, Critic};
use crate::question::{self, Question, quoted};

const PROMPT: &str = include_str!("../prompts/fix.txt");
const MAX_FIX_CHARS: usize = 400;
/// Anything shorter, in any script, names no specific change.
const MIN_FIX_BYTES: usize = 20;
const MAX_EVIDENCE: usize = 8;

pub fn run(mut critic: Critic, clock: &Clock) -> Result<Outcome> {
    let (mut output, mut findings) = (Output::default(), Vec::<Finding>::new());
    let mut summary = stream::read(|line| {
        if line.kind == "finding" {
            findings.extend(Some(line.parse()?).filter(needs_fix));
        }
        output.pass(line)
    })?;
    findings.sort_by(|a, b| (b.count, &a.pattern).cmp(&(a.count, &b.pattern)));
    findings.dedup_by(|a, b| a.pattern == b.pattern);
    let entries = ledger::read()?;
    let dismissed = entries.iter().filter_map(|entry| match &entry.decision {
        Decision::Dismiss { members, .. } => Some(members.ids()),
        _ => None,
    });
    let dismissed: HashSet<&str> = dismissed.flatten().collect();
    let known = record::proposals(&entries);
    let mut latest = HashMap::default();
    for (place, proposal) in known.iter().enumerate() {
        latest.extend(proposal.members.iter().flat_map(|members| members.ids()).map(|id| (id, place)));
    }
    for finding in &findings {
        let members = finding.as_members();
        if members.ids().any(|id| dismissed.contains(id)) {
            continue;
        }
        let earlier = members.ids().filter_map(|id| latest.get(id)).max().map(|&place| &known[place]);
        let (id, failed) = match earlier {
            None => (id::short(id::hash(["fix", &finding.pattern])), None),
            Some(earlier) if did_not_hold(earlier, finding, clock) => {
                (id::short(id::hash(["fix after", &earlier.id])), Some(earlier))
            }
            Some(earlier) if critic.might_do_better(earlier) => (earlier.id.clone(), None),
            Some(earlier) => {
                output.write(earlier)?;
                continue;
            }
        };
        if let Some(proposal) = propose(&mut critic, id, finding, failed) {
            Ledger::lock()?.append(clock.now(), vec![Decision::Proposal(Box::new(proposal.clone()))])?;
            output.write(&Proposal { news: true, ..proposal })?;
        }
    }
    critic.account(&mut summary);
    output.finish(summary)
}

fn needs_fix(finding: &Finding) -> bool {
    let matters = finding.status == Frequency::Recurring || finding.has(Sign::Failing);
    let has_fix = finding.fix.is_some() && finding.fix_by != Some(Author::Advice);
    let came_back = finding.has(Sign::Relapse) || finding.action == Some(Action::Relapsed);
    // An approved fix becomes a rule, and what a guest says never does.
    let is_eligible = finding.of != Some(Kind::Note) && finding.origin != Some(Origin::Guest);
    is_eligible && (came_back && finding.status != Frequency::Quiet || matters && !has_fix)
}

fn did_not_hold(proposal: &Proposal, finding: &Finding, clock: &Clock) -> bool {
    let approved = proposal.since.filter(|_| proposal.state == Some(ProposalState::Approved));
    approved.is_some_and(|time| {
        let since = timeline::since(clock.local(time).date_naive(), finding.days.iter().copied(), clock.today());
        matches!(since, Since::Returned(_))
    })
}

#[derive(Deserialize)]
struct Reply {
    fix: String,
    evidence: Vec<usize>,
}

fn propose(critic: &mut Critic, id: String, finding: &Finding, failed: Option<&Proposal>) -> Option<Proposal> {
    let tried = finding.tried.iter().rev().take(3).map(|repair| repair.text.as_str());
    let tried: Vec<&str> =
        failed.map(Proposal::what_to_do).into_iter().chain(finding.fix.as_deref()).chain(tried).collect();
    let (question, evidence) = question(finding, &tried, critic.room(PROMPT));
    let blank = Proposal {
        id,
        text: redact::excerpt(&finding.text, MAX_FIX_CHARS),
        members: Some(finding.as_members()),
        by: Some(critic.name()),
        ..Proposal::default()
    };
    match critic.ask(&question, |reply: Reply| reply.checked(&evidence, &tried)) {
        Answer::Good(Some((action, evidence))) => {
            Some(Proposal { change: ChangeType::CodeFix, action, evidence, ..blank })
        }
        Answer::Good(None) => Some(blank),
        Answer::Unusable(reason) => Some(Proposal { reason: Some(reason), ..blank }),
        Answer::Unasked => None,
    }
}

/// The question, and the evidence that it numbers.
fn question(finding: &Finding, tried: &[&str], room: usize) -> (Question, Vec<Evidence>) {
    let limit = (room / 6).min(300);
    let of_signs = finding.sign_details.iter().flat_map(|detail| &detail.evidence);
    let mut evidence = Vec::<Evidence>::new();
    for cited in finding.evidence.iter().chain(of_signs) {
        if evidence.len() < MAX_EVIDENCE && !evidence.contains(cited) {
            evidence.push(cited.clone());
        }
    }
    if evidence.is_empty() {
        evidence.push(Evidence { text: finding.text.clone(), ..Evidence::default() });
    }
    evidence.iter_mut().for_each(|cited| cited.text = redact::excerpt(&cited.text, MAX_FIX_CHARS));
    let numbered = evidence.iter().zip(1..).map(|(cited, number)| {
        let day = cited.day.map(|day| format!(" ({day})")).unwrap_or_default();
        format!("Evidence {number}{day}: {}", quoted(&cited.text, limit))
    });
    let numbered = question::fitting(numbered, room / 2);
    evidence.truncate(numbered.len());
    let facts = [("Job", &finding.job), ("Command", &finding.command), ("Noted cause", &finding.cause)];
    let facts = (tried.iter().map(|text| ("Already tried", *text)))
        .chain(finding.sign_details.iter().map(|detail| (detail.sign.name(), detail.text.as_str())))
        .chain(facts.into_iter().filter_map(|(label, text)| Some((label, text.as_deref()?))))
        .map(|(label, text)| format!("{label}: {}", quoted(text, limit)));
    let problem = format!("Problem, seen {}: {}", text::counted(finding.count, "time"), quoted(&finding.text, limit));
    let lines = [question::fitting([problem].into_iter().chain(facts), room / 2), numbered].concat();
    let number = json!({"type": "integer", "enum": (1..=evidence.len()).collect::<Vec<_>>()});
    let schema = json!({
        "type": "object", "required": ["fix", "evidence"], "additionalProperties": false,
        "properties": {
            "fix": {"type": "string", "maxLength": MAX_FIX_CHARS},
            "evidence": {"type": "array", "items": number, "maxItems": evidence.len()},
        },
    });
    (Question { prompt: PROMPT, packet: lines.join("\n"), schema }, evidence)
}

impl Reply {
    /// The fix and what it cites, or `None` if the model has none to offer.
    fn checked(mut self, given: &[Evidence], tried: &[&str]) -> Result<Option<(String, Vec<Evidence>)>, String> {
        let fix = text::one_line(&redact::secrets(&self.fix));
        question::original(&fix, PROMPT)?;
        self.evidence.sort_unstable();
        self.evidence.dedup();
        let cited: Option<Vec<Evidence>> =
            self.evidence.iter().map(|number| given.get(number.checked_sub(1)?).cloned()).collect();
        let bare = |text: &str| text.trim().trim_end_matches('.').to_lowercase();
        if fix.is_empty() {
            Ok(None)
        } else if fix.len() < MIN_FIX_BYTES {
            Err("the fix names no specific change".to_owned())
        } else if fix.chars().count() > MAX_FIX_CHARS {
            Err(format!("the fix is longer than {MAX_FIX_CHARS} characters"))
        } else if let Some(objection) = advice::objection(&fix) {
            Err(objection.to_owned())
        } else if tried.iter().any(|old| bare(old) == bare(&fix)) {
            Err("that fix was already tried".to_owned())
        } else {
            let cited = cited.filter(|cited| !cited.is_empty());
            cited.map(|cited| Some((fix, cited))).ok_or(format!("it must cite evidence numbered 1 to {}", given.len()))
        }
    }
}
