//! What the ledger's decisions add up to.

use std::collections::BTreeMap;

use foldhash::HashSet;
use shared::ledger::{Decision, Entry};
use shared::record::{ApprovedFix, Lesson, LessonState, Members, Write, approved_fixes};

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
        for (place, entry) in entries.iter().enumerate() {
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
                Decision::Verdict(_) => {
                    past.withdrawn.extend(approved_fixes(&entries[..=place]).pop().map(|approved| approved.fix))
                }
                _ => {}
            }
        }
        past.withdrawn.retain(|fix| past.approved.iter().all(|approved| approved.fix != *fix));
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
