//! `failing`: a job's last three runs all failed.

use std::cmp::Reverse;

use foldhash::HashMap;
use shared::record::{Finding, Sign, SignDetail, Source, Window};

use super::rhythm::Rhythm;
use crate::census::Tallies;
use crate::history::{History, Run};

const RUNS: usize = 3;

/// The sign for the patterns that explain a failing job, by their numbers; and a finding for each job that none does.
pub fn find(history: &History, tallies: &Tallies, window: &Window) -> (HashMap<u32, SignDetail>, Vec<Finding>) {
    let (mut explained, mut unexplained) = (HashMap::default(), Vec::<Finding>::new());
    let mut jobs: Vec<_> = history.runs.iter().collect();
    jobs.sort_unstable_by_key(|(job, _)| *job);
    for (job, runs) in jobs {
        let tried = runs.iter().rev().filter(|run| !run.was_skipped());
        let streak: Vec<&Run> = tried.take_while(|run| history.failed(run)).collect();
        let [last, .., first] = streak[..] else { continue };
        // In a log, a daemon's bursts of chatter are runs too. Only a rhythm shows that they are a job's.
        let rhythm = Rhythm::of(runs);
        let is_a_job = job.source != Some(Source::Log) || rhythm.is_some();
        // A frequent job that logs only its errors has recovered when they stop.
        let is_frequent = rhythm.is_some_and(|rhythm| rhythm.period.num_hours() < 12);
        let is_over = last.start.date_naive() < window.from
            || (is_frequent && (window.to - last.start.date_naive()).num_days() > 3);
        if streak.len() < RUNS || is_over || !is_a_job {
            continue;
        }
        let detail = SignDetail {
            sign: Sign::Failing,
            text: format!(
                "the last {} runs of {} failed, since {}",
                streak.len(),
                job.name,
                first.start.format("%Y-%m-%d %H:%M")
            ),
            evidence: vec![first.evidence("first failed run"), last.evidence("latest failed run")],
            worked: None,
        };
        let runs_with =
            |pattern: u32| streak[..RUNS].iter().filter(|run| history.patterns_in(run).any(|p| p == pattern)).count();
        match history.patterns_in(last).min_by_key(|&pattern| (Reverse(runs_with(pattern)), tallies.get(pattern).0)) {
            Some(pattern) => drop(explained.entry(pattern).or_insert(detail)),
            None if unexplained.last().is_some_and(|finding| finding.job.as_ref() == Some(&job.name)) => {}
            None => {
                let days = streak.iter().rev().map(|run| run.start.date_naive()).collect();
                unexplained.push(super::about_job(job, format!("{} keeps failing", job.name), days, detail, window));
            }
        }
    }
    (explained, unexplained)
}
