//! Joins groups of notes, the likeliest two first.
//!
//! A group is compared as the mean of its members. What they repeat keeps its weight there and each one's details fade,
//! so a group gathers rewordings that no single member would, and a chain of likely pairs leads nowhere.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::Doubt;
use super::likeness::{Likeness, Profile, Verdict, compare};
use crate::partition::Partition;

/// The score from which two groups are one mistake, and that from which they might be.
const ALIKE: f32 = 0.3;
const POSSIBLY: f32 = -0.3;
/// What a pair scores that the rules have found the same.
pub const CERTAIN: f32 = 20.0;
/// How many members speak for a group.
const SPEAKERS: usize = 8;

/// Two profiles, by number, whose groups are worth comparing. The likeliest is the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Lead {
    thousandths: i32,
    pair: Reverse<(usize, usize)>,
}

impl Lead {
    pub fn new(score: f32, a: usize, b: usize) -> Self {
        Self { thousandths: (score * 1000.0) as i32, pair: Reverse((a.min(b), a.max(b))) }
    }
}

#[derive(Default)]
struct Group<'a> {
    speakers: Vec<&'a Profile<'a>>,
    /// What each speaker has in common with each, itself included, summed.
    overlaps: f32,
}

impl<'a> Group<'a> {
    fn add(&mut self, member: &'a Profile<'a>) {
        if self.speakers.len() < SPEAKERS {
            let shared: f32 = self.speakers.iter().map(|speaker| speaker.terms.overlap(&member.terms).all).sum();
            self.overlaps += 2.0 * shared + member.terms.mass;
            self.speakers.push(member);
        }
    }

    /// The mass of the speakers' mean.
    fn mass(&self) -> f32 {
        self.overlaps / self.speakers.len().pow(2) as f32
    }

    /// A score, and the verdict that prevails among the pairs of speakers.
    fn compare(&self, other: &Self) -> (f32, Verdict) {
        let pairs: Vec<_> = self.speakers.iter().flat_map(|a| other.speakers.iter().map(|b| compare(a, b))).collect();
        let mean = |part: fn(&Likeness) -> f32| pairs.iter().map(part).sum::<f32>() / pairs.len() as f32;
        let count = |verdict| pairs.iter().filter(|pair| pair.verdict == verdict).count();
        let verdict =
            match (count(Verdict::Opposed), count(Verdict::NearMiss), count(Verdict::Open) + count(Verdict::Same)) {
                (1.., ..) => Verdict::Opposed,
                (_, 0, 0) => Verdict::Loose,
                (_, misses, open) if misses >= open => Verdict::NearMiss,
                _ => Verdict::Open,
            };
        let likeness =
            Likeness { verdict, shared: mean(|pair| pair.shared), circumstances: mean(|pair| pair.circumstances) };
        (likeness.score(self.mass(), other.mass()), verdict)
    }
}

pub fn gather(profiles: &[Profile<'_>], mut leads: Vec<Lead>, partition: &mut Partition, doubts: &mut Vec<Doubt>) {
    let mut groups = HashMap::<usize, Group<'_>>::default();
    profiles.iter().for_each(|profile| groups.entry(partition.root(profile.place)).or_default().add(profile));
    leads.sort_unstable();
    leads.dedup();
    let mut leads = BinaryHeap::from(leads);
    // Many leads run between the same two groups. A group is known by its root and its number of speakers.
    let mut compared = HashMap::default();
    while let Some(lead) = leads.pop() {
        let Reverse((first, second)) = lead.pair;
        let [a, b] = [first, second].map(|number| partition.root(profiles[number].place));
        if a == b {
            continue;
        }
        let known = [a.min(b), a.max(b)].map(|root| (root, groups[&root].speakers.len()));
        let (score, verdict) = *compared.entry(known).or_insert_with(|| groups[&a].compare(&groups[&b]));
        let is_certain = lead >= Lead::new(CERTAIN, first, second);
        let now = Lead::new(score, first, second);
        if verdict == Verdict::Opposed || (!is_certain && score < POSSIBLY) {
            continue;
        }
        if !is_certain && now < lead {
            // Their groups have grown apart since, so others come first.
            leads.push(now);
        } else if (is_certain || (verdict == Verdict::Open && score >= ALIKE))
            && partition.are_compatible(a, b)
            && partition.join(a, b)
        {
            let (root, child) = if partition.root(a) == a { (a, b) } else { (b, a) };
            let added = groups.remove(&child).unwrap_or_default();
            added.speakers.into_iter().for_each(|speaker| groups.entry(root).or_default().add(speaker));
        } else if is_certain || verdict != Verdict::Loose || score >= ALIKE {
            doubts.push(Doubt { a, b, score: 1.0 / (1.0 + (-score).exp()) });
        }
    }
}
