//! Adds up the replies to overlapping lists, which may disagree.
//!
//! Following every link would let one stray reply fuse two large groups. So two groups are joined only when most of
//! the judgements on pairs across them say "same".

use std::collections::BTreeMap;

use super::clusters::Clusters;

#[derive(Clone, Copy, Default)]
struct Tally {
    same: u64,
    judged: u64,
}

/// The judgements on each pair of patterns, lower place first.
#[derive(Default)]
pub struct Votes(BTreeMap<(usize, usize), Tally>);

impl Votes {
    /// Counts one reply: `groups` holds places on the `list` of patterns.
    pub fn add(&mut self, list: &[usize], groups: &[Vec<usize>]) {
        pairs(list).for_each(|pair| self.0.entry(pair).or_default().judged += 1);
        for group in groups {
            let group: Vec<usize> = group.iter().map(|&place| list[place]).collect();
            pairs(&group).for_each(|pair| self.0.entry(pair).or_default().same += 1);
        }
    }

    /// Joins clusters, the surest pairs first, and returns the pairs by which it did.
    pub fn join(&self, clusters: &mut Clusters) -> Vec<(usize, usize)> {
        let mut candidates: Vec<_> = self.0.iter().filter(|(_, tally)| tally.same > 0).collect();
        candidates.sort_by_key(|(_, tally)| (tally.judged - tally.same, std::cmp::Reverse(tally.same)));
        let mut joined: Vec<(usize, usize)> = candidates.into_iter().map(|(pair, _)| *pair).collect();
        joined.retain(|&(a, b)| {
            clusters.of(a) != clusters.of(b) && self.agree(clusters.with(a), clusters.with(b)) && clusters.join(a, b)
        });
        joined
    }

    fn agree(&self, these: &[usize], those: &[usize]) -> bool {
        let across = these.iter().flat_map(|&a| those.iter().filter_map(move |&b| self.0.get(&(a.min(b), a.max(b)))));
        let (same, judged) = across.fold((0, 0), |(same, judged), tally| (same + tally.same, judged + tally.judged));
        same * 2 > judged
    }
}

fn pairs(patterns: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    patterns.iter().enumerate().flat_map(|(at, &a)| patterns[..at].iter().map(move |&b| (a.min(b), a.max(b))))
}
