//! Judges each distinct text once. Scheduled jobs repeat their prompts, commands and replies word for word.

use std::cell::RefCell;

use foldhash::HashMap;
use shared::id;

/// Longer texts seldom come twice, and with [`MAX_ENTRIES`] this bounds memory.
const MAX_TEXT_BYTES: usize = 2000;
const MAX_ENTRIES: usize = 4096;

/// What one thread has worked out so far.
pub struct Memo<V>(RefCell<HashMap<u64, V>>);

impl<V: Clone> Memo<V> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    /// What `judge` gives, which must depend on `texts` alone.
    pub fn get(&self, texts: &[&str], judge: impl FnOnce() -> V) -> V {
        if texts.iter().any(|text| text.len() > MAX_TEXT_BYTES) {
            return judge();
        }
        let mut known = self.0.borrow_mut();
        if known.len() >= MAX_ENTRIES {
            known.clear();
        }
        known.entry(id::hash(texts)).or_insert_with(judge).clone()
    }
}
