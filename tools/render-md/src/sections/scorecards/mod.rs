//! The weekly page: plan, do, check, act.

mod act;
mod check;
mod ran;

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{Datelike, NaiveDate, Weekday};
use shared::clock::Clock;
use shared::markdown::inline;
use shared::record::{NextAction, Scorecard, Summary};
use shared::stream::Line;
use shared::text::counted;

use super::{Page, Section, list};

const NAME_CHARS: usize = 60;
const TEXT_CHARS: usize = 160;
/// The longest list on the page.
const LISTED: usize = 10;

#[derive(Default)]
pub struct Scorecards {
    weeks: BTreeMap<NaiveDate, Week>,
}

/// One week's scorecards. A filter may have dropped any of them.
#[derive(Default)]
struct Week {
    overall: Option<Scorecard>,
    jobs: Vec<Scorecard>,
}

impl Section for Scorecards {
    fn take(&mut self, line: Line<'_>) -> Result<bool> {
        if line.kind != "scorecard" {
            return Ok(false);
        }
        let mut card: Scorecard = line.parse()?;
        let week = self.weeks.entry(card.from).or_default();
        if card.job.is_some() {
            week.jobs.push(card);
        } else {
            // A verdict may have been put here by `jq`, which does not recount the verification rate.
            if let Some(audit) = card.audit.take() {
                card.set_audit(audit);
            }
            week.overall = Some(card);
        }
        Ok(true)
    }

    fn render(&self, page: &mut Page, _summary: &Summary, _clock: &Clock) {
        self.weeks.values().for_each(|week| week.render(page));
    }

    fn title(&self) -> Option<String> {
        let latest = self.weeks.values().next_back()?;
        let card = latest.overall.as_ref().or(latest.jobs.first())?;
        Some(format!("weekly review, {}", inline(&card.week, NAME_CHARS)))
    }
}

impl Week {
    fn render(&self, page: &mut Page) {
        let Some(card) = self.overall.as_ref().or(self.jobs.first()) else { return };
        // Scoring an earlier week must not replace this week's page.
        page.day = Some(card.to);
        let so_far = if card.to.weekday() == Weekday::Sun { "" } else { ", so far" };
        page.add(format!("## Week {}: {} to {}{so_far}", inline(&card.week, NAME_CHARS), card.from, card.to));
        if let Some(overall) = &self.overall {
            page.add(headline(overall));
        }
        if self.jobs.is_empty() && card.figures.reviews == 0 {
            page.news = true;
            return;
        }
        self.plan(page);
        ran::render(self, page);
        check::render(self, page);
        act::render(self, page);
    }

    fn plan(&self, page: &mut Page) {
        page.add("## Plan: last week's next actions");
        let planned = self.actions().filter(|(card, action)| action.day < card.from).map(|(card, action)| {
            let due = action.deadline.map(|due| format!(" (due {})", short(due))).unwrap_or_default();
            format!("{}: {}{due}", name(card), inline(&action.text, TEXT_CHARS))
        });
        page.add(list(planned, LISTED).unwrap_or_else(|| "None were set.".to_owned()));
    }

    /// Every job's actions, the worst first, and those that answer no problem last.
    fn actions(&self) -> impl Iterator<Item = (&Scorecard, &NextAction)> {
        let mut all: Vec<_> =
            self.jobs.iter().flat_map(|card| card.actions.iter().map(move |action| (card, action))).collect();
        all.sort_by_key(|(_, action)| (action.problem.is_empty(), action.state));
        all.into_iter()
    }
}

fn headline(overall: &Scorecard) -> String {
    let figures = &overall.figures;
    let runs = match figures.runs.zip(figures.failed_runs) {
        Some((runs, failed)) => format!("The logs show {}, {failed} with a failure.", counted(runs, "run")),
        None => "No run history or job log covers it.".to_owned(),
    };
    match figures.reviews {
        0 => format!("**No self-review was found for this week.** {runs}"),
        reviews => format!("{}, {} naming a problem. {runs}", counted(reviews, "self-review"), figures.problems),
    }
}

fn name(card: &Scorecard) -> String {
    format!("**{}**", inline(card.job.as_deref().unwrap_or_default(), NAME_CHARS))
}

fn short(day: NaiveDate) -> String {
    day.format("%m-%d").to_string()
}

/// ` (+0.4)`, or nothing where there is no change to show.
fn change(by: Option<f64>) -> String {
    let by = by.map(|by| if by.abs() < 10.0 { (by * 10.0).round() / 10.0 } else { by.round() });
    by.filter(|by| *by != 0.0).map(|by| format!(" ({by:+})")).unwrap_or_default()
}
