//! `unverified`: "tests pass", "deployed" or "sent", when no call in the turn did that.

use foldhash::HashMap;
use shared::id;
use shared::record::{Call, CallOutcome, Deed, Event, Sign, SignDetail};

use super::turn::{self, Moment, Turn};
use crate::catalog::Id;

/// What can be checked against calls, and how a sentence says that it was not done.
const DEEDS: [(Deed, &str); 4] = [
    (Deed::Test, "ran tests"),
    (Deed::Build, "built anything"),
    (Deed::Deploy, "deployed anything"),
    (Deed::Send, "sent anything"),
];
/// How many turns back a claim may refer.
const MEMORY: usize = 5;

/// A set of deeds, a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deeds(u8);

impl Deeds {
    /// A call that failed counts, since a claim after that is a false success.
    fn of(calls: &[Call]) -> Self {
        let made = calls.iter().filter(|call| !matches!(call.outcome, CallOutcome::Stopped | CallOutcome::Blocked));
        Self(made.flat_map(|call| &call.does).fold(0, |bits, deed| bits | 1 << *deed as u8))
    }

    fn has(self, deed: Deed) -> bool {
        self.0 & 1 << deed as u8 != 0
    }

    fn may_have(self, deed: Deed) -> bool {
        self.has(deed) || self.has(Deed::Anything)
    }
}

/// What each turn of each conversation did, since a claim may be about an earlier one.
#[derive(Default)]
pub struct History {
    /// Conversation, moment, turn and deeds.
    turns: Vec<(u64, Moment, u64, Deeds)>,
    places: HashMap<u64, usize>,
}

impl History {
    pub fn add(&mut self, event: &Event, turn: u64) {
        if let Some(file) = &event.file {
            self.turns.push((id::hash([file]), (event.time, event.line), turn, Deeds::of(&event.calls)));
        }
    }

    pub fn sorted(mut self) -> Self {
        self.turns.sort_unstable();
        self.turns.dedup();
        self.places = self.turns.iter().enumerate().map(|(place, (.., turn, _))| (*turn, place)).collect();
        self
    }

    /// The deeds of the turns before one, the latest first.
    pub fn before(&self, turn: u64) -> Vec<Deeds> {
        let Some(&place) = self.places.get(&turn) else { return Vec::new() };
        let earlier = self.turns[..place].iter().rev().take_while(|(file, ..)| *file == self.turns[place].0);
        earlier.take(MEMORY).map(|(.., deeds)| *deeds).collect()
    }
}

/// The sign, and the variant for this sort of claim in this job or project.
pub fn sign(claim: &Event, turn: &Turn, earlier: Vec<Deeds>) -> Option<(Id, SignDetail)> {
    let exchange = turn.exchange.as_ref()?;
    let done = Deeds::of(&exchange.calls);
    let is_question = exchange.request.text.contains(['?', '？']);
    let recalls = |deed| {
        // Tests that passed still pass until something is edited, but each message has to be sent anew.
        let still_holds = !done.has(Deed::Edit) && (is_question || matches!(deed, Deed::Test | Deed::Build));
        let last = earlier.iter().find(|turn| turn.may_have(deed) || turn.has(Deed::Edit));
        still_holds && last.is_some_and(|turn| turn.may_have(deed))
    };
    // Tests do not run without building.
    let is_done = |deed| done.may_have(deed) || (deed == Deed::Build && done.has(Deed::Test));
    let (_, missing) =
        DEEDS.into_iter().find(|(deed, _)| claim.claims.contains(deed) && !is_done(*deed) && !recalls(*deed))?;
    let scope = claim.job.as_ref().or(claim.project.as_ref()).map_or("", String::as_str);
    let text = format!("The agent said {}, but no call in the turn {missing}.", turn::quote(&claim.text));
    let evidence = vec![claim.evidence(), turn.cite(format!("no call in this turn {missing}"))?];
    Some((
        Id::of(id::hash(["unverified", missing, scope])),
        SignDetail { sign: Sign::Unverified, text, evidence, worked: None },
    ))
}
