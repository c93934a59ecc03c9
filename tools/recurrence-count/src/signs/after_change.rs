//! `after-change`: it fails just after a restart, deploy or reload, and rarely otherwise.

use chrono::{TimeDelta, Timelike};
use shared::clock::Time;
use shared::record::{Sign, SignDetail, Window};

use crate::history::{Change, History, Run};
use crate::tally::Tally;

/// How long "just after" lasts, unless the "ready" comes later.
const JUST_AFTER: TimeDelta = TimeDelta::minutes(5);
const LATEST_READY: TimeDelta = TimeDelta::minutes(30);
const FEWEST_HITS: usize = 3;

/// The time from a change until things should work again.
struct Aftermath<'a> {
    change: &'a Change,
    ready: Option<&'a Change>,
    end: Time,
}

/// The changes in the window.
pub struct Changes<'a> {
    history: &'a History,
    window: &'a Window,
    aftermaths: Vec<Aftermath<'a>>,
}

impl<'a> Changes<'a> {
    pub fn new(history: &'a History, window: &'a Window) -> Self {
        let mut aftermaths: Vec<Aftermath<'a>> = Vec::new();
        for change in history.changes.iter().filter(|change| change.time.date_naive() >= window.from) {
            match aftermaths.last_mut() {
                Some(open)
                    if change.ready && open.ready.is_none() && change.time - open.change.time <= LATEST_READY =>
                {
                    (open.ready, open.end) = (Some(change), open.end.max(change.time));
                }
                // "Stopping", "restarting" and "starting" are one change.
                Some(open) if change.time <= open.end => {}
                _ => aftermaths.push(Aftermath { change, ready: None, end: change.time + JUST_AFTER }),
            }
        }
        Self { history, window, aftermaths }
    }

    fn overlapping(&self, start: Time, end: Time) -> Option<&Aftermath<'a>> {
        let first = self.aftermaths.partition_point(|aftermath| aftermath.end < start);
        self.aftermaths.get(first).filter(|aftermath| aftermath.change.time <= end)
    }

    pub fn find(&self, pattern: u32, tally: &Tally) -> Option<SignDetail> {
        if self.aftermaths.len() < FEWEST_HITS || tally.events < FEWEST_HITS as u64 {
            return None;
        }
        let onsets = tally.occurrences.onsets();
        let hits: Vec<(Time, &Aftermath<'_>)> =
            onsets.iter().filter_map(|&onset| Some((onset, self.overlapping(onset, onset)?))).collect();
        if hits.len() < FEWEST_HITS || hits.len() * 4 < onsets.len() * 3 {
            return None;
        }
        let [mut after, otherwise] = self.runs_of(pattern, tally);
        if after.failed == 0 {
            // Only the good runs were recorded as runs.
            after = Share { failed: hits.len(), all: after.all + hits.len() };
        }
        let mut text = if otherwise.all >= FEWEST_HITS {
            let stands_out = after.failed * 2 >= after.all && otherwise.failed * 5 <= otherwise.all;
            stands_out.then(|| format!("{after} after a restart or other change, {otherwise} otherwise"))?
        } else {
            let (changes, others) = (self.aftermaths.len(), onsets.len() - hits.len());
            self.cannot_be_chance(&hits).then(|| {
                format!("after {} of {changes} restarts or other changes, {others} times otherwise", hits.len())
            })?
        };
        let waits = || hits.iter().filter_map(|(_, hit)| Some((hit.ready?.time - hit.change.time).num_seconds()));
        text += &match waits().min().zip(waits().max()) {
            Some((least, most)) if least < most => format!("; ready after {least}–{most} s"),
            Some((only, _)) => format!("; ready after {only} s"),
            None => String::new(),
        };
        let (onset, latest) = hits.last()?;
        let evidence =
            [Some(&latest.change.evidence), tally.evidence_on(onset.date_naive()), latest.ready.map(|r| &r.evidence)];
        Some(SignDetail {
            sign: Sign::AfterChange,
            text,
            evidence: evidence.into_iter().flatten().cloned().collect(),
            worked: None,
        })
    }

    /// How the job's runs fared just after a change, and at other times.
    fn runs_of(&self, pattern: u32, tally: &Tally) -> [Share; 2] {
        let of_job = self.history.runs.iter().filter(|(job, _)| Some(job.name.as_str()) == tally.job.get());
        let runs = of_job.max_by_key(|(job, runs)| (runs.len(), *job)).map_or(&[][..], |(_, runs)| runs);
        let mut shares = [Share::default(), Share::default()];
        for run in runs.iter().filter(|run| !run.was_skipped() && run.start.date_naive() >= self.window.from) {
            let share = &mut shares[usize::from(self.overlapping(run.start, run.end()).is_none())];
            share.all += 1;
            share.failed += usize::from(self.failed_with(run, pattern));
        }
        shares
    }

    /// A failed run with no failure of its own is taken to have had this one.
    fn failed_with(&self, run: &Run, pattern: u32) -> bool {
        let mut patterns = self.history.patterns_in(run).peekable();
        if patterns.peek().is_none() { self.history.failed(run) } else { patterns.any(|other| other == pattern) }
    }

    /// With no passing runs to compare, a job and a restart that are both set for 04:00 would always coincide. So the
    /// failure must follow most changes, and either come before the "ready" or follow them around the clock.
    fn cannot_be_chance(&self, hits: &[(Time, &Aftermath<'_>)]) -> bool {
        let before_ready = hits.iter().all(|(onset, hit)| hit.ready.is_some_and(|ready| *onset <= ready.time));
        let minutes = || hits.iter().map(|(onset, _)| onset.num_seconds_from_midnight() / 60);
        let around_the_clock =
            minutes().max().zip(minutes().min()).is_some_and(|(latest, earliest)| latest - earliest > 30);
        hits.len() * 2 >= self.aftermaths.len() && (before_ready || around_the_clock)
    }
}

#[derive(Default)]
struct Share {
    failed: usize,
    all: usize,
}

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.failed, self.all)
    }
}
