//! Do: what ran.

use shared::markdown::{cell, inline};
use shared::record::{Basis, Scorecard, Usage};

use super::{LISTED, NAME_CHARS, Page, Week, change};

const MAX_ROWS: usize = 40;
const UNKNOWN: &str = "?";

pub fn render(week: &Week, page: &mut Page) {
    page.add("## Do: what ran");
    let mut table = "| Job | Reviews | Runs | Score | Seconds | Tokens out |\n|---|---|---|---|---|---|\n".to_owned();
    table.extend(week.jobs.iter().take(MAX_ROWS).map(row));
    page.add(table);
    let mut notes = "Means a run, with the change from the week before. `~` marks a figure that the job supplied \
                     itself, `?` one that is unknown."
        .to_owned();
    if week.jobs.len() > MAX_ROWS {
        notes += &format!(" {} more jobs are in `review-score --csv`.", week.jobs.len() - MAX_ROWS);
    }
    page.add(notes);
    let unmatched = week.overall.as_ref().map_or(&[][..], |overall| &overall.unmatched);
    if !unmatched.is_empty() {
        let mut names: Vec<_> = unmatched.iter().take(2 * LISTED).map(|job| inline(job, NAME_CHARS)).collect();
        names.extend((unmatched.len() > names.len()).then(|| format!("and {} more", unmatched.len() - 2 * LISTED)));
        let has_default = week.jobs.iter().any(|card| card.target.as_deref() == Some("_default"));
        let judged = if has_default { ", so judged by `_default`" } else { "" };
        page.add(format!("No target of their own{judged}: {}.", names.join(", ")));
    }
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
    let tenths = (usage.mean * 10.0).round() / 10.0;
    format!("{mark}{}", if usage.mean >= 100.0 { usage.mean.round() } else if usage.mean >= 1.0 { tenths } else { usage.mean })
}
