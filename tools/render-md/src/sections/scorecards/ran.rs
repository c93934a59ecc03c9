//! Do: what ran.

use shared::markdown::{cell, inline};
use shared::record::{Basis, Scorecard, Usage};

use super::{NAME_CHARS, Page, Week, change};

const MAX_ROWS: usize = 40;
const UNKNOWN: &str = "?";

pub fn render(week: &Week, page: &mut Page) {
    page.add("## Do: what ran");
    let mut table = "| Job | Reviews | Runs | Score | Seconds | Tokens out |\n|---|---|---|---|---|---|\n".to_owned();
    let (seen, unseen): (Vec<_>, Vec<_>) =
        week.jobs.iter().partition(|card| card.figures.reviews > 0 || card.figures.runs.is_some());
    table.extend(seen.iter().copied().take(MAX_ROWS).map(row));
    if !seen.is_empty() {
        page.add(table);
    }
    let mut notes = "Means a run, with the change from the week before. `~` marks a figure that the job supplied \
                     itself, `?` one that is unknown."
        .to_owned();
    if seen.len() > MAX_ROWS {
        notes += &format!(" {} more jobs are in `review-score --csv`.", seen.len() - MAX_ROWS);
    }
    page.add(if seen.is_empty() { "No job was seen." } else { &notes });
    if !unseen.is_empty() {
        let unseen: Vec<_> = unseen.iter().filter_map(|card| card.job.clone()).collect();
        page.add(format!("Seen before, but not this week: {}.", names(&unseen)));
    }
    let unmatched = week.overall.as_ref().map_or(&[][..], |overall| &overall.unmatched);
    if !unmatched.is_empty() {
        let has_default = week.jobs.iter().any(|card| card.target.as_deref() == Some("_default"));
        let judged = if has_default { ", so judged by `_default`" } else { "" };
        page.add(format!("No target of their own{judged}: {}.", names(unmatched)));
    }
}

fn names(jobs: &[String]) -> String {
    let mut names: Vec<_> = jobs.iter().take(MAX_ROWS).map(|job| inline(job, NAME_CHARS)).collect();
    names.extend((jobs.len() > MAX_ROWS).then(|| format!("and {} more", jobs.len() - MAX_ROWS)));
    names.join(", ")
}

fn row(card: &Scorecard) -> String {
    let figures = &card.figures;
    let runs = match (figures.runs, figures.failed_runs) {
        (Some(runs), Some(failed @ 1..)) => format!("{runs}, **{failed} failed**"),
        (Some(runs), _) => runs.to_string(),
        (None, _) => UNKNOWN.to_owned(),
    };
    let score = figures.mean_score.map(|score| format!("{score}{}", change(card.change.mean_score)));
    format!(
        "| {} | {} | {runs} | {} | {} | {} |\n",
        cell(card.job.as_deref().unwrap_or_default(), NAME_CHARS),
        figures.reviews,
        score.as_deref().unwrap_or(UNKNOWN),
        usage(figures.duration_sec, card.change.duration_sec),
        usage(figures.tokens, card.change.tokens),
    )
}

fn usage(usage: Option<Usage>, by: Option<f64>) -> String {
    let Some(usage) = usage else { return UNKNOWN.to_owned() };
    let against = match (usage.target, usage.met) {
        (Some(target), Some(false)) => format!(", **over {target}**"),
        (Some(target), _) => format!(", within {target}"),
        (None, _) => String::new(),
    };
    format!("{}{}{against}", mean(usage), change(by))
}

/// The mean, marked if it is the job's own estimate.
pub fn mean(usage: Usage) -> String {
    let mark = if usage.basis == Basis::Supplied { "~" } else { "" };
    let steps = match usage.mean {
        100.0.. => 1.0,
        1.0.. => 10.0,
        _ => 100.0,
    };
    format!("{mark}{}", (usage.mean * steps).round() / steps)
}
