//! Small summaries of many values that come out the same in whatever order, and however often, the values arrive.

use std::cmp::Ordering;

/// The `N` smallest distinct values, in order.
#[derive(Debug)]
pub struct Smallest<T, const N: usize>(Vec<T>);

impl<T, const N: usize> Default for Smallest<T, N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Ord, const N: usize> Smallest<T, N> {
    pub fn offer(&mut self, value: T) {
        if let Err(place) = self.0.binary_search(&value)
            && place < N
        {
            self.0.truncate(N - 1);
            insert(&mut self.0, place, value);
        }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }
}

/// A binary search that looks at the end first, where it finds nearly every event of a log.
pub fn search<T, K: Ord>(sorted: &[T], wanted: &K, key: impl Fn(&T) -> K) -> Result<usize, usize> {
    match sorted.last().map(|last| key(last).cmp(wanted)) {
        Some(Ordering::Equal) => Ok(sorted.len() - 1),
        Some(Ordering::Less) | None => Err(sorted.len()),
        Some(Ordering::Greater) => sorted.binary_search_by_key(wanted, key),
    }
}

/// Inserts without room to spare at first, since most patterns of a varied log only ever hold one value.
pub fn insert<T>(values: &mut Vec<T>, place: usize, value: T) {
    if values.is_empty() {
        values.reserve_exact(1);
    }
    values.insert(place, value);
}

/// The value that all agree on, if they do. An empty one is a vote for having none.
#[derive(Debug, Default)]
pub enum Agreed {
    #[default]
    Unseen,
    On(Box<str>),
    Mixed,
}

impl Agreed {
    pub fn offer(&mut self, value: Option<&str>) {
        match (&self, value) {
            (Self::Unseen, Some(value)) => *self = Self::On(value.into()),
            (Self::On(agreed), Some(value)) if **agreed != *value => *self = Self::Mixed,
            _ => {}
        }
    }

    pub fn get(&self) -> Option<&str> {
        match self {
            Self::On(value) if !value.is_empty() => Some(value),
            _ => None,
        }
    }
}
