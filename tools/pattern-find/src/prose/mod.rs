//! Prose, grouped by the terms that it shares.
//!
//! Each [`Wording`] is a [`Bag`] of terms, and perhaps an [`instruction`]. A [`Corpus`] weighs the terms by their
//! rarity, finds the pairs worth comparing, and joins those whose [`likeness`] is high, the likeliest first.

mod bag;
mod instruction;
mod likeness;
mod wording;

use chrono::NaiveDate;
use foldhash::HashMap;
use rayon::prelude::*;
use shared::words::Words;

pub use self::bag::{Bag, Index, Weighed};
pub use self::likeness::Profile;
use self::likeness::{Likeness, POSSIBLY, Verdict, compare};
pub use self::wording::Wording;
use crate::catalog::Variants;
use crate::partition::Partition;

const WORDS: Words = Words::new(&crate::LANGUAGES, "prose");

/// How many members speak for a group when another would join it.
const SPEAKERS: usize = 8;
/// The least that the scores between two groups must be on average.
const MEAN: f32 = 0.15;
/// The most that one pair adds to that, so that a note which mentions two mistakes cannot join them.
const MAX_SAY: f32 = 0.35;
/// How many of its likeliest pairs are kept for one wording.
const MAX_PAIRS: usize = 12;
/// Starting threads costs more than comparing this many wordings.
const FEW: usize = 500;

/// Two variants that might be one mistake.
pub struct Doubt {
    pub a: usize,
    pub b: usize,
    pub score: f32,
}

/// The wordings of problems, or of notes.
pub struct Corpus<'a> {
    /// The places of wordings that have the same terms, which count as one text.
    twins: Vec<Vec<usize>>,
    /// The first of each of those.
    pub profiles: Vec<Profile<'a>>,
    index: Index,
}

impl<'a> Corpus<'a> {
    pub fn new(variants: &'a Variants, of_notes: bool) -> Self {
        let mut wordings: Vec<_> =
            variants.wordings(of_notes).filter(|(_, wording)| !wording.terms.is_empty()).collect();
        let content = |wording: &'a Wording| (&wording.terms, &wording.instruction, wording.borrowed);
        // Stand-ins have no date, so a wording that is here tonight speaks for them.
        wordings
            .sort_by_key(|(place, wording)| (content(wording), variants.all[*place].first.unwrap_or(NaiveDate::MAX)));
        let twins: Vec<_> = wordings.chunk_by(|a, b| content(a.1) == content(b.1)).collect();
        let mut corpus = Self {
            twins: twins.iter().map(|twins| twins.iter().map(|(place, _)| *place).collect()).collect(),
            profiles: Vec::new(),
            index: Index::new(twins.iter().map(|twins| &twins[0].1.terms)),
        };
        let firsts = twins.iter().map(|twins| twins[0]);
        corpus.profiles =
            firsts.map(|(place, wording)| corpus.weigh(place, wording, variants.all[place].first)).collect();
        corpus
    }

    pub fn weigh(&self, place: usize, wording: &'a Wording, day: Option<NaiveDate>) -> Profile<'a> {
        Profile {
            place,
            wording,
            day,
            terms: self.index.weigh(&wording.terms),
            around: self.index.weigh(&wording.around),
        }
    }

    pub fn join_twins(&self, partition: &mut Partition) {
        for twins in &self.twins {
            for twin in &twins[1..] {
                if partition.are_compatible(twins[0], *twin) {
                    partition.join(twins[0], *twin);
                }
            }
        }
    }

    pub fn join_alike(&self, partition: &mut Partition, doubts: &mut Vec<Doubt>) {
        let numbers = 0..self.profiles.len();
        let mut pairs: Vec<_> = match numbers.len() {
            ..FEW => numbers.flat_map(|number| self.pairs_of(number)).collect(),
            _ => numbers.into_par_iter().flat_map_iter(|number| self.pairs_of(number)).collect(),
        };
        pairs.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        let mut speakers = HashMap::<usize, Vec<usize>>::default();
        for (number, profile) in self.profiles.iter().enumerate() {
            let group = speakers.entry(partition.root(profile.place)).or_default();
            group.extend((group.len() < SPEAKERS).then_some(number));
        }
        for (likeness, a, b) in pairs {
            let (a, b) = (partition.root(a), partition.root(b));
            if a == b {
                continue;
            }
            let may_join = likeness.verdict >= Verdict::Alike && partition.are_compatible(a, b);
            if may_join && self.groups_agree(&speakers[&a], &speakers[&b], likeness.verdict) && partition.join(a, b) {
                let both = [a, b].into_iter().filter_map(|root| speakers.remove(&root)).flatten();
                let both: Vec<_> = both.collect();
                speakers.insert(partition.root(a), both.into_iter().take(SPEAKERS).collect());
            } else {
                doubts.push(Doubt { a, b, score: likeness.score });
            }
        }
    }

    /// The wording that a fix or a lesson is most likely about.
    pub fn closest(&self, remedy: &Profile<'_>) -> Option<usize> {
        let alike = self.likenesses(remedy, 0).filter(|(likeness, _)| likeness.verdict >= Verdict::Alike);
        alike.max_by(|a, b| a.0.score.total_cmp(&b.0.score)).map(|(_, place)| place)
    }

    fn pairs_of(&self, number: usize) -> Vec<(Likeness, usize, usize)> {
        let profile = &self.profiles[number];
        let likely = self.likenesses(profile, number).filter(|(likeness, _)| likeness.score >= POSSIBLY);
        let mut pairs: Vec<_> = likely.map(|(likeness, other)| (likeness, profile.place, other)).collect();
        pairs.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        pairs.truncate(MAX_PAIRS);
        pairs
    }

    fn likenesses(&self, profile: &Profile<'_>, number: usize) -> impl Iterator<Item = (Likeness, usize)> {
        let terms = profile.wording.terms.iter().chain(profile.wording.around.iter());
        let others = self.index.candidates(terms, number).into_iter().map(|other| &self.profiles[other]);
        others.filter(|other| other.place != profile.place).map(|other| (compare(profile, other), other.place))
    }

    /// One likely pair is not enough, or a chain of them would join notes that have nothing in common.
    fn groups_agree(&self, a: &[usize], b: &[usize], verdict: Verdict) -> bool {
        let pairs = a.iter().flat_map(|a| b.iter().map(|b| compare(&self.profiles[*a], &self.profiles[*b])));
        let all: Vec<_> = pairs.collect();
        let has = |verdict| all.iter().any(|likeness| likeness.verdict == verdict);
        let mean = all.iter().map(|likeness| likeness.score.min(MAX_SAY)).sum::<f32>() / all.len() as f32;
        let is_disputed = mean < MEAN || (verdict == Verdict::Alike && has(Verdict::NearMiss));
        !has(Verdict::Opposed) && (verdict == Verdict::Same || !is_disputed)
    }
}
