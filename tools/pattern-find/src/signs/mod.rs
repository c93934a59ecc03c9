//! The signs that show within one turn or run, a file each.
//!
//! While events are read, a [`Watch`] notes which turns have something to explain. It then gathers the [`turn::Turn`]
//! facts of just those from the spool, and [`Turns::signs`] judges each event as it is written. A false alarm costs more
//! than a miss, so every sign stays quiet when the facts allow an innocent reading.

mod false_success;
mod loops;
mod overruled;
mod recovered;
mod turn;
mod unverified;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use shared::id;
use shared::record::{Event, Kind, SignDetail, Status};
use shared::words::Words;

use self::turn::Turn;
use self::unverified::History;
use crate::catalog::Id;
use crate::spool::{Spool, Tag};

const WORDS: Words = Words::new(&crate::LANGUAGES, "signs");

#[derive(Default)]
pub struct Watch {
    /// The turns that have an event which could get a sign.
    in_question: HashSet<u64>,
    /// Whether any event came that could be the other half of one.
    has_witness: bool,
    history: History,
}

impl Watch {
    /// The hash of the event's turn, if the event can have a sign or bear on one.
    pub fn notice(&mut self, event: &Event) -> Option<u64> {
        // Records from other programs may have no turn. A job's are then judged together, each by its time.
        let is_loose = event.turn.is_none();
        let turn =
            || if is_loose { id::hash(["job", event.job.as_deref().unwrap_or("")]) } else { id::hash(&event.turn) };
        let is_placed = event.job.is_some() && event.time.is_some();
        let (is_subject, is_witness) = match event.kind {
            Kind::Interrupt => (true, true),
            kind if is_loose && !(is_placed && matches!(kind, Kind::Failure | Kind::Claim)) => return None,
            Kind::Failure => (true, false),
            Kind::Correction => (event.undone, event.undone),
            Kind::Claim => (!event.claims.is_empty(), true),
            Kind::Run => (false, event.status == Some(Status::Ok)),
            Kind::Turn => {
                self.history.add(event, turn());
                (false, true)
            }
            _ => return None,
        };
        self.has_witness |= is_witness;
        self.in_question.extend(is_subject.then(turn));
        (is_subject || is_witness).then(turn)
    }

    /// Collects the facts of the turns in question. `found` hears of each event that makes a pattern by its sign alone.
    pub fn gather(self, spool: &mut Spool, mut found: impl FnMut(&Event, Id)) -> Result<Turns> {
        let mut turns = Turns { facts: HashMap::default(), history: self.history.sorted() };
        if self.in_question.is_empty() || !self.has_witness {
            return Ok(turns);
        }
        let mut conduct = Vec::new();
        spool.replay(|tag, kind, json| {
            if let Some(turn) = tag.turn.filter(|turn| kind != Kind::Failure.name() && self.in_question.contains(turn))
            {
                let event: Event = serde_json::from_slice(json)?;
                if event.kind == Kind::Interrupt || !event.claims.is_empty() {
                    conduct.push((turn, event.clone()));
                }
                turns.facts.entry(turn).or_default().add(event);
            }
            Ok(())
        })?;
        turns.facts.values_mut().for_each(Turn::sort);
        for (turn, event) in &conduct {
            turns.judge(event, *turn).conduct.into_iter().for_each(|id| found(event, id));
        }
        Ok(turns)
    }
}

pub struct Turns {
    facts: HashMap<u64, Turn>,
    history: History,
}

/// What was seen about one event.
#[derive(Default)]
pub struct Seen {
    pub details: Vec<SignDetail>,
    /// The variant that it has by its sign alone.
    pub conduct: Option<Id>,
}

impl Turns {
    pub fn signs(&self, tag: Tag, kind: &str, json: &[u8]) -> Result<Seen> {
        let is_subject = || !matches!(Kind::from_name(kind), Some(Kind::Turn | Kind::Run));
        match tag.turn.filter(|turn| self.facts.contains_key(turn) && is_subject()) {
            Some(turn) => Ok(self.judge(&serde_json::from_slice(json)?, turn)),
            None => Ok(Seen::default()),
        }
    }

    fn judge(&self, event: &Event, hash: u64) -> Seen {
        let Some(turn) = self.facts.get(&hash) else { return Seen::default() };
        let conduct = |seen: Option<(Id, SignDetail)>| {
            seen.map_or_else(Seen::default, |(id, detail)| Seen { details: vec![detail], conduct: Some(id) })
        };
        match event.kind {
            Kind::Failure => {
                let call = turn.call_of(event);
                let ending = recovered::sign(event, call, turn).or_else(|| false_success::sign(event, call, turn));
                let mut details: Vec<_> = ending.into_iter().chain(loops::sign(event, call, turn)).collect();
                details.sort();
                Seen { details, conduct: None }
            }
            Kind::Claim => conduct(unverified::sign(event, turn, self.history.before(hash))),
            Kind::Interrupt => conduct(overruled::stopped(event, turn)),
            _ => Seen { details: overruled::undone(event, turn).into_iter().collect(), conduct: None },
        }
    }
}
