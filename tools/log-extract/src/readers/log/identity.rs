//! Ids for log entries: made of what was written, so that they survive growth and rotation, yet different for
//! identical lines.

use foldhash::HashMap;
use shared::id;

use super::stamp::{Date, Stamp};

/// Identical lines share a time and so lie close together. Forgetting older ones keeps the table in the processor's cache.
const REMEMBERED: usize = 7000;

pub struct Ids {
    /// Stands for the file while no line has given a date.
    file: u64,
    /// The last time as it was written, which neither the zone nor the turn of the year changes.
    time: [u64; 2],
    seen: HashMap<u64, u64>,
    /// How often `seen` was forgotten without the time moving on.
    round: u64,
}

impl Ids {
    pub fn new(file: u64) -> Self {
        Self { file, time: [file, 0], seen: HashMap::default(), round: 0 }
    }

    pub fn advance(&mut self, stamp: Stamp) {
        let packed = |year: u16, month: u8, day: u8| u64::from(year) << 16 | u64::from(month) << 8 | u64::from(day);
        let date = match stamp.date {
            Date::Full(year, month, day) => packed(year, month, day),
            Date::Yearless(month, day) => packed(0, month, day),
            Date::Unordered(first, second, third, _) => packed(third.unwrap_or(0), first, second),
            Date::Epoch(days) => days.into(),
            Date::Missing if self.time[0] == self.file => self.file,
            Date::Missing => self.time[0],
        };
        let time = [date, stamp.millis.unwrap_or(0).into()];
        if time != self.time {
            (self.time, self.round) = (time, 0);
            if self.seen.len() > REMEMBERED {
                self.seen.clear();
            }
        }
    }

    /// The id of the next entry with this content.
    pub fn next(&mut self, content: u64) -> u64 {
        if self.seen.len() > 2 * REMEMBERED {
            self.seen.clear();
            self.round += 1;
        }
        let key = mix([content, self.time[0], self.time[1], self.round]);
        let count = self.seen.entry(key).or_default();
        *count += 1;
        mix([key, *count])
    }
}

fn mix<const N: usize>(numbers: [u64; N]) -> u64 {
    id::hash([numbers.map(u64::to_le_bytes).as_flattened()])
}
