//! Reads the parts of one store side by side, and passes their events on in the parts' order.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::sink::{Batch, Sink};

const MAX_THREADS: usize = 8;
/// How far the readers may run ahead, which bounds memory.
const PARTS_AHEAD: usize = 32;
const BATCHES_AHEAD: usize = 8;

/// What `read` gives for each part, of which none is begun after an error. Every thread has a state of its own, such as a connection.
pub fn side_by_side<P: Sync, S: Default, T: Send>(
    parts: &[P],
    sink: &mut Sink<'_>,
    read: impl Fn(&mut S, &P, &mut Sink<'_>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (options, file) = (sink.options, sink.file().to_owned());
    let (waiting, results) = (Mutex::new(parts.iter().enumerate()), Mutex::new(Vec::new()));
    let has_failed = AtomicBool::new(false);
    let next = |queue: &SyncSender<Receiver<Batch>>| {
        let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let (part, (batches, channel)) = (waiting.next()?, sync_channel(BATCHES_AHEAD));
        queue.send(channel).ok().map(|()| (part, batches))
    };
    let work = |queue| {
        let mut state = S::default();
        while !has_failed.load(Ordering::Relaxed)
            && let Some(((index, part), batches)) = next(&queue)
        {
            let mut send = |batch| drop(batches.send(batch));
            let mut sink = Sink::new(options, &file, &mut send);
            let result = read(&mut state, part, &mut sink);
            sink.flush();
            has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
            results.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(parts.len());
    let (queue, queued) = sync_channel(PARTS_AHEAD);
    std::thread::scope(|scope| {
        for queue in vec![queue; threads] {
            scope.spawn(|| work(queue));
        }
        queued.into_iter().flatten().for_each(|batch| sink.pass_on(batch));
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
