//! Reads the parts of one store side by side, and passes their events on in the parts' order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::ordered;
use crate::sink::Sink;

/// What `read` gives for each part, of which none is begun after an error. Every thread has a state of its own, such as
/// a connection.
pub fn side_by_side<P: Sync, S: Default, T: Send>(
    parts: &[P],
    sink: &mut Sink<'_>,
    read: impl Fn(&mut S, &P, &mut Sink<'_>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (options, file) = (sink.options, sink.file().to_owned());
    let (results, has_failed) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    ordered::side_by_side(
        parts.len(),
        |state, part, send| {
            if !has_failed.load(Ordering::Relaxed) {
                let mut sink = Sink::new(options, &file, send);
                let result = read(state, &parts[part], &mut sink);
                sink.flush();
                has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
                results.lock().unwrap_or_else(PoisonError::into_inner).push((part, result));
            }
        },
        |_, batches| batches.into_iter().for_each(|batch| sink.pass_on(batch)),
    );
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_unstable_by_key(|(part, _)| *part);
    results.into_iter().map(|(_, result)| result).collect()
}
