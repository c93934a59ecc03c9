//! Tells whether a note says what an earlier one said.

use std::collections::HashMap;

use shared::{id, terms};

use crate::worth;

/// The share of their terms, in tenths, that two wordings of one note have in common.
const SHARED_TENTHS: usize = 7;
/// How many earlier notes are tried for each term, which keeps the search linear.
const TRIED: usize = 40;

#[derive(Debug)]
pub struct Wording {
    /// Sorted, without repeats.
    terms: Vec<u64>,
    /// Its numbers and what it rejects. "Port 8080" is not "port 9090", nor "A instead of B" "B instead of A".
    particulars: u64,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut terms: Vec<u64> = terms::of(text).iter().map(|term| id::hash([term])).collect();
        terms.sort_unstable();
        terms.dedup();
        let rejected = worth::rejected(text)
            .map(|rest| terms::of(&shared::text::clip(rest, 30)).into_iter().next().unwrap_or_default());
        let mut numbers: Vec<&str> =
            text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect();
        numbers.sort_unstable();
        Self { terms, particulars: id::hash(numbers.into_iter().chain(rejected.as_deref())) }
    }

    fn is_like(&self, other: &Self) -> bool {
        let shared = self.terms.iter().filter(|term| other.terms.binary_search(term).is_ok()).count();
        shared * 10 >= (self.terms.len() + other.terms.len() - shared) * SHARED_TENTHS
    }

    /// Two wordings that are alike share one of these, since the terms are in one order everywhere.
    fn keys(&self) -> impl Iterator<Item = (u64, u64)> {
        let needed = (self.terms.len() * SHARED_TENTHS).div_ceil(10);
        self.terms.iter().take(self.terms.len() + 1 - needed).map(|term| (self.particulars, *term))
    }
}

/// Wordings, each with a value.
pub struct Index<T> {
    known: Vec<(Wording, T)>,
    by_key: HashMap<(u64, u64), Vec<usize>>,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { known: Vec::new(), by_key: HashMap::new() }
    }
}

impl<T> Index<T> {
    /// The value of the earliest wording that is like this one.
    pub fn find(&self, wording: &Wording) -> Option<&T> {
        let candidates =
            wording.keys().filter_map(|key| self.by_key.get(&key)).flat_map(|places| places.iter().rev().take(TRIED));
        candidates.filter(|place| self.known[**place].0.is_like(wording)).min().map(|place| &self.known[*place].1)
    }

    pub fn add(&mut self, wording: Wording, value: T) {
        wording.keys().for_each(|key| self.by_key.entry(key).or_default().push(self.known.len()));
        self.known.push((wording, value));
    }
}
