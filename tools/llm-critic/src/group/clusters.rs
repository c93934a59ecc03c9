//! Patterns joined by rulings. No chain of a model's links can join two that a person has put apart.

use foldhash::{HashMap, HashSet};
use shared::ledger::{Decision, Entry, Judge};
use shared::record::Members;

use super::patterns::Patterns;

/// A partition of the patterns. Those that the ledger names but tonight lacks come last, since chains run through them.
pub struct Clusters {
    cluster_of: Vec<usize>,
    members: Vec<Vec<usize>>,
    /// Pairs that a person put apart.
    apart: Vec<(usize, usize)>,
}

impl Clusters {
    /// Applies the ledger's links: a person's, and then a model's.
    pub fn from_rulings(patterns: &Patterns, entries: &[Entry]) -> Self {
        let (mut absent, mut count) = (HashMap::<String, usize>::default(), patterns.all.len());
        let mut place = |members: &Members| {
            patterns.resolve(members).unwrap_or_else(|| {
                let place = members.ids().find_map(|id| absent.get(id).copied()).unwrap_or(count);
                count = count.max(place + 1);
                absent.extend(members.ids().map(|id| (id.to_owned(), place)));
                place
            })
        };
        let (mut rulings, mut ruled) = (Vec::new(), HashSet::default());
        for entry in entries.iter().rev() {
            if let Decision::Link(link) = &entry.decision {
                let (a, b) = (place(&link.a), place(&link.b));
                if ruled.insert((a.min(b), a.max(b), link.by == Judge::Person)) {
                    rulings.push((link.by, link.same, a, b));
                }
            }
        }
        let apart = rulings.iter().filter(|(by, same, ..)| *by == Judge::Person && !same).map(|&(.., a, b)| (a, b));
        let mut clusters = Self {
            cluster_of: (0..count).collect(),
            members: (0..count).map(|place| vec![place]).collect(),
            apart: apart.collect(),
        };
        rulings.sort_by_key(|(by, ..)| std::cmp::Reverse(*by));
        for (_, _, a, b) in rulings.into_iter().filter(|(_, same, ..)| *same) {
            clusters.join(a, b);
        }
        clusters
    }

    /// A number that the patterns of one cluster share.
    pub fn of(&self, pattern: usize) -> usize {
        self.cluster_of[pattern]
    }

    /// The cluster that holds this pattern.
    pub fn with(&self, pattern: usize) -> &[usize] {
        &self.members[self.of(pattern)]
    }

    pub fn all(&self) -> impl Iterator<Item = &[usize]> {
        self.members.iter().map(Vec::as_slice).filter(|cluster| !cluster.is_empty())
    }

    pub fn kept_apart(&self) -> impl Iterator<Item = (usize, usize)> {
        self.apart.iter().copied()
    }

    /// Joins two patterns' clusters, and says whether it did.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let mut pair = [self.of(a), self.of(b)];
        let forbids = |&(x, y): &(usize, usize)| pair == [self.of(x), self.of(y)] || pair == [self.of(y), self.of(x)];
        if pair[0] == pair[1] || self.apart.iter().any(forbids) {
            return false;
        }
        pair.sort_by_key(|&cluster| self.members[cluster].len());
        let [smaller, larger] = pair;
        for pattern in std::mem::take(&mut self.members[smaller]) {
            self.cluster_of[pattern] = larger;
            self.members[larger].push(pattern);
        }
        true
    }
}
