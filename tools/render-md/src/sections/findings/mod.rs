//! The nightly report: what needs a decision, new lessons, lessons that hold, and patterns being watched.

mod item;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use shared::clock::Clock;
use shared::markdown::{code, inline};
use shared::record::{Action, Finding, Frequency, Sign, Summary, Window};
use shared::stream::Line;
use shared::text::counted;

use self::item::Style;
use super::{Page, Section};

const PAIRS_SHOWN: usize = 3;

/// The parts of the report, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Decide,
    New,
    Holding,
    Unchecked,
    Watching,
    Once,
    AdHoc,
    Undated,
    Old,
    Hidden,
}

impl Part {
    fn of(finding: &Finding) -> Self {
        match (finding.action, finding.status) {
            _ if finding.dismissed => Self::Hidden,
            _ if finding.needs_decision() => Self::Decide,
            (Some(Action::Promoted | Action::Updated), _) => Self::New,
            (Some(Action::Holding), _) => Self::Holding,
            _ if finding.lesson_since.is_some() => Self::Unchecked,
            _ if finding.by.is_some() => Self::AdHoc,
            (_, Frequency::Quiet) if finding.last_day.is_none() => Self::Undated,
            (_, Frequency::Quiet) => Self::Old,
            _ if finding.is_ad_hoc() => Self::AdHoc,
            (_, Frequency::OneOff) => Self::Once,
            _ => Self::Watching,
        }
    }

    /// Its heading, and how many findings it shows. Together they keep the report to a minute's reading.
    fn layout(self) -> (&'static str, usize) {
        match self {
            Self::Decide => ("Needs a decision", 6),
            Self::New => ("New lessons", 5),
            Self::Holding => ("Lessons that are holding", 5),
            Self::Unchecked => ("Lessons that could not be checked", 3),
            Self::Watching => ("Watching", 5),
            Self::Once => ("Seen once", 3),
            Self::AdHoc => ("Most frequent", 10),
            Self::Undated => ("Undated", 5),
            Self::Old => ("Outside the window", 10),
            Self::Hidden => ("", 0),
        }
    }
}

/// The first findings of one part, and how many it has in all.
#[derive(Default)]
struct Shortlist {
    shown: Vec<Finding>,
    total: usize,
}

#[derive(Default)]
pub struct Findings {
    parts: BTreeMap<Part, Shortlist>,
    /// Lessons written tonight whose findings stand under [`Part::Decide`].
    new_elsewhere: Vec<(String, String)>,
    news: bool,
    /// The first and last day of any finding.
    days: Option<(chrono::NaiveDate, chrono::NaiveDate)>,
}

impl Section for Findings {
    fn take(&mut self, line: Line<'_>) -> Result<bool> {
        if line.kind != "finding" {
            return Ok(false);
        }
        let finding: Finding = line.parse()?;
        let part = Part::of(&finding);
        // Without promote nobody remembers what was said last night. A failing job is worth a mail on every night.
        self.news |= finding.news || (part == Part::Decide && (finding.action.is_none() || finding.has(Sign::Failing)));
        if let Some((first, last)) = finding.first_day.zip(finding.last_day) {
            self.days = Some(self.days.map_or((first, last), |(from, to)| (from.min(first), to.max(last))));
        }
        if part == Part::Decide && matches!(finding.action, Some(Action::Promoted | Action::Updated)) {
            self.new_elsewhere.push((finding.pattern.clone(), finding.fix.clone().unwrap_or_default()));
        }
        let list = self.parts.entry(part).or_default();
        list.total += 1;
        let place = list.shown.partition_point(|other| urgency(other) < urgency(&finding));
        list.shown.insert(place, finding);
        list.shown.truncate(part.layout().1);
        Ok(true)
    }

    fn render(&self, page: &mut Page, summary: &Summary, clock: &Clock) {
        if self.parts.is_empty() && summary.window.is_none() {
            return;
        }
        let style = Style {
            window: summary.window.unwrap_or_else(|| Window::standard(clock)),
            memory: summary.memory.as_deref(),
        };
        page.news |= self.news;
        page.add(self.headline(summary, &style.window));
        let in_window = self.parts.keys().any(|part| *part <= Part::AdHoc);
        let mut parts: BTreeSet<Part> = self.parts.keys().copied().collect();
        parts.extend((!self.new_elsewhere.is_empty()).then_some(Part::New));
        for part in parts.into_iter().filter(|part| *part != Part::Hidden && (*part != Part::Old || !in_window)) {
            page.add(format!("## {}", part.layout().0));
            self.render_part(part, page, &style);
        }
        self.render_pairs(page);
    }
}

/// A job that is down comes first, then fixes that did not hold, then false successes.
fn urgency(finding: &Finding) -> impl Ord + use<'_> {
    let alarms = [
        finding.has(Sign::Failing),
        finding.action == Some(Action::Relapsed),
        finding.has(Sign::Silent),
        finding.has(Sign::FalseSuccess),
    ];
    let by_events = finding.by.is_some().then_some(std::cmp::Reverse(finding.events));
    let recency = std::cmp::Reverse(finding.last_day.filter(|_| finding.count > 0));
    (
        alarms.map(|alarm| !(alarm && finding.needs_decision())),
        by_events,
        std::cmp::Reverse(finding.count),
        recency,
        finding.rank(),
        &finding.pattern,
    )
}

impl Findings {
    fn total(&self, part: Part) -> usize {
        self.parts.get(&part).map_or(0, |list| list.total)
    }

    fn headline(&self, summary: &Summary, window: &Window) -> String {
        let new = self.total(Part::New) + self.new_elsewhere.len();
        let counts = [
            (self.total(Part::Decide), format!("{} to decide", self.total(Part::Decide))),
            (new, counted(new, "new lesson")),
            (self.total(Part::Holding), format!("{} holding", self.total(Part::Holding))),
            (self.total(Part::Watching), format!("{} watched", self.total(Part::Watching))),
            (self.total(Part::Once), format!("{} seen once", self.total(Part::Once))),
            (self.total(Part::AdHoc), format!("{} counted", self.total(Part::AdHoc))),
            (self.total(Part::Hidden), format!("{} dismissed", self.total(Part::Hidden))),
        ];
        let said: Vec<&str> = counts.iter().filter(|(count, _)| *count > 0).map(|(_, text)| text.as_str()).collect();
        let what = match (said.is_empty(), summary.is_complete()) {
            (false, _) => said.join(", "),
            (true, true) if self.parts.is_empty() => "no failure or correction in what was read".to_owned(),
            (true, true) => "nothing that was read is dated in these days".to_owned(),
            (true, false) => "coverage is partial, so no conclusion".to_owned(),
        };
        format!("{} to {}: {what}.", window.from, window.to)
    }

    fn render_part(&self, part: Part, page: &mut Page, style: &Style<'_>) {
        let shown = self.parts.get(&part).map_or(&[][..], |list| &list.shown);
        match (part, self.days) {
            (Part::Undated, _) => {
                page.add("These have no date, so they cannot become lessons. `log-extract --day DATE` gives them one.")
            }
            (Part::Old, Some((first, last))) => {
                let flag = match (style.window.to - first).num_days() {
                    days if last <= style.window.to => format!("`recurrence-count --window {}d`", days.max(1)),
                    _ => format!("`--now {last}T23:59:59Z`"),
                };
                page.add(format!(
                    "The events run from {first} to {last}, and are ranked by raw count. {flag} would cover them."
                ));
            }
            _ => {}
        }
        let mut brief = String::new();
        for finding in shown {
            match part {
                Part::Decide | Part::New => item::full(finding, style).into_iter().for_each(|block| page.add(block)),
                _ => brief += &item::brief(finding, style),
            }
        }
        if part == Part::New {
            let above = self.new_elsewhere.iter().take(part.layout().1);
            brief.extend(above.map(|(id, fix)| format!("- For {}, above: {}\n", code(id, 40), inline(fix, 200))));
        }
        if !brief.is_empty() {
            page.add(brief);
        }
        if self.total(part) > shown.len() {
            page.add(format!("And {} more.", self.total(part) - shown.len()));
        }
    }

    fn render_pairs(&self, page: &mut Page) {
        let current = self.parts.range(..=Part::Once).flat_map(|(_, list)| &list.shown);
        let mut seen = BTreeSet::new();
        let pairs: String = current
            .flat_map(|finding| finding.similar.iter().map(move |other| (finding, other)))
            .filter(|(finding, other)| seen.insert(BTreeSet::from([&finding.pattern, &other.pattern])))
            .take(PAIRS_SHOWN)
            .map(|(finding, other)| {
                let ids = format!("{} {}", item::quoted(&finding.pattern), item::quoted(&other.pattern));
                let [same, apart] = ["same", "apart"].map(|flag| code(&format!("pattern-find --{flag} {ids}"), 200));
                format!(
                    "- {}\n  - and: {}\n  - Settle it: {same} or {apart}\n",
                    inline(&finding.text, 100),
                    inline(&other.text, 100)
                )
            })
            .collect();
        if !pairs.is_empty() {
            page.add("## Possibly the same");
            page.add(pairs);
        }
    }
}
