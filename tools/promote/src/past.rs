//! What the ledger's decisions add up to.

use std::collections::BTreeMap;

use foldhash::HashSet;
use shared::ledger::{Decision, Entry};
use shared::record::{ApprovedFix, Lesson, LessonState, Members, Proposal, ProposalState, Write, approved_fixes};

#[derive(Default)]
pub struct Past {
    /// The latest state of each lesson, by memory file and pattern.
    lessons: BTreeMap<String, BTreeMap<String, Lesson>>,
    pub dismissed: Vec<Members>,
    pub approved: Vec<ApprovedFix>,
    /// The fixes that were approved once, and no longer are.
    pub withdrawn: Vec<String>,
    /// The writes that have not been undone, oldest first.
    pub writes: Vec<Write>,
}

impl Past {
    pub fn new(entries: &[Entry]) -> Self {
        let mut past = Self { approved: approved_fixes(entries), ..Self::default() };
        let mut proposals = BTreeMap::<&str, &Proposal>::new();
        for entry in entries {
            match &entry.decision {
                Decision::Lesson(lesson) => {
                    // Adopting a dismissed pattern takes the dismissal back.
                    if lesson.state == LessonState::Active {
                        past.recall(&lesson.members.pattern);
                    }
                    let of_file = past.lessons.entry(lesson.memory.clone()).or_default();
                    of_file.insert(lesson.members.pattern.clone(), (**lesson).clone());
                }
                Decision::Dismiss { members } => past.dismissed.push(members.clone()),
                Decision::Write(write) => past.writes.push(write.clone()),
                Decision::Undo { file } => {
                    let undone =
                        past.writes.iter().rposition(|write| write.file == *file).map(|at| past.writes.remove(at));
                    undone.and_then(|write| write.dismissed).inspect(|pattern| past.recall(pattern));
                }
                Decision::Proposal(proposal) => {
                    // A model's answer never replaces what a person has seen in the queue.
                    let known = proposals.entry(&proposal.id).or_insert(proposal);
                    if proposal.state.is_some() || known.state.is_none() {
                        *known = proposal;
                    }
                }
                Decision::Verdict(verdict) if verdict.state == ProposalState::Approved => {
                    let approved = proposals.get(verdict.id.as_str()).filter(|proposal| proposal.members.is_some());
                    past.withdrawn.extend(approved.map(|proposal| proposal.what_to_do().to_owned()));
                }
                _ => {}
            }
        }
        let standing: HashSet<&str> = past.approved.iter().map(|approved| approved.fix.as_str()).collect();
        past.withdrawn.retain(|fix| !standing.contains(fix.as_str()));
        past
    }

    fn recall(&mut self, pattern: &str) {
        self.dismissed.retain(|members| members.pattern != pattern);
    }

    pub fn lessons_in(&self, memory: &str) -> BTreeMap<String, Lesson> {
        self.lessons.get(memory).cloned().unwrap_or_default()
    }

    pub fn lessons(&self) -> impl Iterator<Item = &Lesson> {
        self.lessons.values().flat_map(BTreeMap::values)
    }
}

/// Every id by which a lesson, dismissal or approved fix could find a finding.
pub fn named_ids(entries: &[Entry]) -> HashSet<String> {
    let past = Past::new(entries);
    let members = past
        .lessons()
        .map(|lesson| &lesson.members)
        .chain(&past.dismissed)
        .chain(past.approved.iter().map(|fix| &fix.members));
    members.flat_map(Members::ids).map(String::from).collect()
}
