//! Prose, grouped by the terms that it shares.
//!
//! Each [`Wording`] is a [`Bag`] of terms, and perhaps an [`instruction`] or the moral of a [`story`]. A [`Corpus`]
//! weighs the terms by their rarity and finds the pairs of some [`likeness`], along which [`gather`] joins groups.

mod bag;
mod gather;
mod instruction;
mod likeness;
mod story;
mod wording;

use chrono::NaiveDate;
use rayon::prelude::*;
use shared::words::Words;

pub use self::bag::{Bag, Index, Weighed};
use self::gather::{CERTAIN, Lead, gather};
pub use self::likeness::Profile;
use self::likeness::{Verdict, compare};
pub use self::wording::Wording;
use crate::catalog::Variants;
use crate::partition::Partition;

const WORDS: Words = Words::new(&crate::LANGUAGES, "prose");

/// The score from which a pair's groups are compared. They can be more alike than any two of their members.
const PROMISING: f32 = -1.2;
/// A fix or a lesson needs more than a note, since it can end up in the memory file as the pattern's rule.
const REMEDY_ALIKE: f32 = 1.1;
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
    lessons: Index,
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
            lessons: Index::new(twins.iter().map(|twins| twins[0].1.moral.lesson())),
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
        let leads = match numbers.len() {
            ..FEW => numbers.flat_map(|number| self.leads_of(number)).collect(),
            _ => numbers.into_par_iter().flat_map_iter(|number| self.leads_of(number)).collect(),
        };
        gather(&self.profiles, leads, partition, doubts);
    }

    /// The wording that a fix or a lesson is most likely about.
    pub fn closest(&self, remedy: &Profile<'_>) -> Option<usize> {
        let alike =
            self.scores(remedy, 0).filter(|(score, verdict, _)| *verdict >= Verdict::Open && *score >= REMEDY_ALIKE);
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(.., number)| self.profiles[number].place)
    }

    fn leads_of(&self, number: usize) -> Vec<Lead> {
        let promising = self.scores(&self.profiles[number], number).filter(|(score, ..)| *score >= PROMISING);
        let mut leads: Vec<_> = promising.map(|(score, _, other)| Lead::new(score, number, other)).collect();
        leads.sort_unstable_by(|a, b| b.cmp(a));
        leads.truncate(MAX_PAIRS);
        leads
    }

    /// The score, verdict and number of each profile that could be the same mistake as this one.
    fn scores(&self, profile: &Profile<'_>, number: usize) -> impl Iterator<Item = (f32, Verdict, usize)> {
        let wording = profile.wording;
        let mut others = self.index.candidates(wording.terms.iter().chain(wording.around.iter()), number);
        others.extend(self.lessons.candidates(wording.moral.lesson().iter(), number));
        others.sort_unstable();
        others.dedup();
        others.into_iter().filter_map(move |number| {
            let other = &self.profiles[number];
            if other.place == profile.place || other.wording.terms.differs_in_cause(&wording.terms) {
                return None;
            }
            let likeness = compare(profile, other);
            let score = likeness.score(profile.terms.mass, other.terms.mass);
            let score = if likeness.verdict == Verdict::Same { CERTAIN + score.max(0.0) } else { score };
            Some((score, likeness.verdict, number))
        })
    }
}
