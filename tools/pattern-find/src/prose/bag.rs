//! A text as a set of terms, what each of them weighs, and an index from terms back to texts.

use foldhash::HashMap;
use shared::id;
use shared::terms::{self, Class};
use shared::text::clip;

/// The start of a text says what it is about, and a bound keeps every comparison cheap.
pub const MAX_CHARS: usize = 1000;
/// Rarity is judged as if there were this many other texts, so that a few notes are weighed like many.
const BACKGROUND: f32 = 300.0;
/// A mistake that recurs repeats its own words, so a term in up to this many texts is still rare.
const RARE: usize = 6;
/// How many others one text is compared with. This keeps the cost linear.
const MAX_CANDIDATES: usize = 64;
/// Of the texts that share a very common term, how many neighbours in the index are tried.
const NEIGHBOURS: usize = 8;

/// A text's terms in order, hashed.
pub fn terms_of(text: &str) -> Vec<(u64, Class)> {
    terms::classified(&clip(text, MAX_CHARS)).into_iter().map(|term| (id::hash([term.text]), term.class)).collect()
}

/// Distinct terms, in the order of their hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bag(Vec<(u64, Class)>);

impl FromIterator<(u64, Class)> for Bag {
    fn from_iter<I: IntoIterator<Item = (u64, Class)>>(terms: I) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_unstable_by_key(|(term, class)| (*term, std::cmp::Reverse(*class)));
        terms.dedup_by_key(|(term, _)| *term);
        Self(terms)
    }
}

impl Bag {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        texts.into_iter().flat_map(terms_of).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, Class)> {
        self.0.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, term: u64) -> bool {
        self.0.binary_search_by_key(&term, |(term, _)| *term).is_ok()
    }

    pub fn causes(&self) -> impl Iterator<Item = u64> {
        self.iter().filter(|(_, class)| *class == Class::Cause).map(|(term, _)| term)
    }

    /// Its causes, and its looser words for what went wrong.
    pub fn faults(&self) -> impl Iterator<Item = u64> {
        self.iter().filter(|(_, class)| *class >= Class::Fault).map(|(term, _)| term)
    }

    pub fn subjects(&self) -> impl Iterator<Item = u64> {
        self.iter().filter(|(_, class)| is_subject(*class)).map(|(term, _)| term)
    }

    /// The mass of the terms that the other has too, as if each were rare.
    pub fn worth_in(&self, other: &Self) -> f32 {
        self.iter().filter(|(term, _)| other.has(*term)).map(|(_, class)| worth(class).powi(2)).sum()
    }

    pub fn has_cause(&self) -> bool {
        self.causes().next().is_some()
    }

    pub fn shares_cause(&self, other: &Self) -> bool {
        self.causes().any(|cause| other.has(cause))
    }

    /// Whether both name causes, and none in common.
    pub fn differs_in_cause(&self, other: &Self) -> bool {
        self.has_cause() && other.has_cause() && !self.shares_cause(other)
    }
}

/// A bag with a weight for each term. A rare plain word weighs 1.
#[derive(Default)]
pub struct Weighed {
    terms: Vec<(u64, Class, f32)>,
    /// The squares of the weights, summed.
    pub mass: f32,
    /// The part of that which is neither everyday words nor causes.
    pub subject: f32,
}

/// What two texts have in common, in the same unit as [`Weighed::mass`].
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    pub all: f32,
    /// The part that is neither everyday words nor causes.
    pub subject: f32,
    pub terms: usize,
    /// The terms that are not part of a name in both.
    pub wholes: usize,
}

impl Weighed {
    pub fn overlap(&self, other: &Self) -> Overlap {
        let mut overlap = Overlap::default();
        let mut theirs = other.terms.iter().peekable();
        for (term, class, weight) in &self.terms {
            while theirs.next_if(|(other, ..)| other < term).is_some() {}
            if let Some((_, their_class, their_weight)) = theirs.next_if(|(other, ..)| other == term) {
                overlap.all += weight * their_weight;
                overlap.subject += if is_subject(*class) { weight * their_weight } else { 0.0 };
                overlap.wholes += usize::from(*class != Class::Part || *their_class != Class::Part);
                overlap.terms += 1;
            }
        }
        overlap
    }
}

/// Whether such a term says what a text is about: it is neither an everyday word nor a cause.
fn is_subject(class: Class) -> bool {
    !matches!(class, Class::Common | Class::Cause)
}

/// What a rare term of this class weighs.
fn worth(class: Class) -> f32 {
    match class {
        Class::Part => 0.5,
        Class::Common => 0.65,
        Class::Pair => 0.7,
        Class::Word | Class::Name | Class::Fault => 1.0,
        Class::Cause => 1.2,
    }
}

/// Which texts have each term.
#[derive(Default)]
pub struct Index {
    texts: HashMap<u64, Vec<usize>>,
    count: usize,
}

impl Index {
    pub fn new<'a>(bags: impl IntoIterator<Item = &'a Bag>) -> Self {
        let mut index = Self::default();
        for bag in bags {
            bag.iter().for_each(|(term, _)| index.texts.entry(term).or_default().push(index.count));
            index.count += 1;
        }
        index
    }

    /// Weighs terms by their class and their rarity here, so that a name which is everywhere is no anchor.
    pub fn weigh(&self, bag: &Bag) -> Weighed {
        let all = self.count as f32 + BACKGROUND;
        let weigh = |(term, class)| {
            let rarity = (all / self.with(term).len().max(RARE) as f32).ln() / (all / RARE as f32).ln();
            (term, class, worth(class) * rarity)
        };
        let terms: Vec<_> = bag.iter().map(weigh).collect();
        let mass_of = |counts: fn(Class) -> bool| {
            terms.iter().filter(|(_, class, _)| counts(*class)).map(|(.., weight)| weight * weight).sum()
        };
        Weighed { mass: mass_of(|_| true), subject: mass_of(is_subject), terms }
    }

    /// The texts most worth comparing with one that has these terms: those that share its rarest. Where very many do,
    /// those are taken that follow number `from`.
    pub fn candidates(&self, terms: impl Iterator<Item = (u64, Class)>, from: usize) -> Vec<usize> {
        let mut lists: Vec<_> = terms.map(|(term, _)| self.with(term)).collect();
        lists.sort_by_key(|list| list.len());
        let mut found = Vec::new();
        for list in lists {
            if found.len() + list.len() <= MAX_CANDIDATES {
                found.extend(list);
            } else if found.len() < 2 * MAX_CANDIDATES {
                let start = list.partition_point(|text| *text <= from);
                found.extend(list[start..].iter().chain(&list[..start]).take(NEIGHBOURS));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn with(&self, term: u64) -> &[usize] {
        self.texts.get(&term).map_or(&[], Vec::as_slice)
    }
}
