//! Reads parts side by side, be they files or a database's sessions, and hands their batches over in the parts' order.

use std::num::NonZero;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Mutex, PoisonError};

use crate::sink::Batch;

const MAX_THREADS: usize = 8;
/// How far the readers may run ahead, which bounds memory.
const PARTS_AHEAD: usize = 32;
const BATCHES_AHEAD: usize = 8;

/// `read` gets its thread's own state, a part's number, and where to send that part's batches. `take` gets each part's
/// number and batches, in order.
pub fn side_by_side<S: Default>(
    parts: usize,
    read: impl Fn(&mut S, usize, &mut dyn FnMut(Batch)) + Sync,
    mut take: impl FnMut(usize, Receiver<Batch>),
) {
    // Each part has a channel of its own, and the channels queue in the order of the parts.
    let (queue, queued) = sync_channel(PARTS_AHEAD);
    let (waiting, read) = (&Mutex::new(0..parts), &read);
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(parts);
    std::thread::scope(|scope| {
        for queue in vec![queue; threads] {
            let next = move || {
                let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
                let (part, (batches, channel)) = (waiting.next()?, sync_channel(BATCHES_AHEAD));
                queue.send(channel).ok().map(|()| (part, batches))
            };
            scope.spawn(move || {
                let mut state = S::default();
                while let Some((part, batches)) = next() {
                    read(&mut state, part, &mut |batch| drop(batches.send(batch)));
                }
            });
        }
        queued.into_iter().enumerate().for_each(|(part, channel)| take(part, channel));
    });
}
