//! The report: a [`Section`] for each kind of record, and then what was read.

pub mod coverage;
mod findings;
mod others;
mod proposals;
mod scorecards;
mod tasks;

use anyhow::Result;
use chrono::NaiveDate;
use shared::clock::Clock;
use shared::record::Summary;
use shared::stream::{self, Line};

/// Markdown, and whether any of it is worth a mail.
#[derive(Debug, Default)]
pub struct Page {
    pub markdown: String,
    pub news: bool,
    /// The day that `{date}` and `{week}` in an output path stand for, if that is not today.
    pub day: Option<NaiveDate>,
}

impl Page {
    /// Adds a heading, paragraph, list or table, with a blank line before it.
    pub fn add(&mut self, block: impl AsRef<str>) {
        if !self.markdown.is_empty() {
            self.markdown.push('\n');
        }
        self.markdown.push_str(block.as_ref().trim_end());
        self.markdown.push('\n');
    }
}

/// Collects one kind of record and shows it.
pub trait Section {
    /// Keeps the record if it is of this section's kind, and says whether it did.
    fn take(&mut self, line: Line<'_>) -> Result<bool>;

    /// Adds `##` headings and what goes under them. With no records it adds nothing.
    fn render(&self, page: &mut Page, summary: &Summary, clock: &Clock);

    /// What to call the page, unless it is also the nightly report.
    fn title(&self) -> Option<String> {
        None
    }
}

/// A bulleted list of the first `most` items and a count of the rest, if there is anything to list.
fn list(items: impl IntoIterator<Item = String>, most: usize) -> Option<String> {
    let mut items = items.into_iter();
    let mut list: String = items.by_ref().take(most).map(|item| format!("- {item}\n")).collect();
    list.extend(Some(items.count()).filter(|more| *more > 0).map(|more| format!("- And {more} more.\n")));
    Some(list).filter(|list| !list.is_empty())
}

/// Reads stdin and makes the report. `watch` sees each record first.
pub fn report(clock: &Clock, mut watch: impl FnMut(Line<'_>) -> Result<()>) -> Result<(Page, Summary)> {
    let mut sections: [Box<dyn Section>; 5] = [
        Box::<findings::Findings>::default(),
        Box::<proposals::Proposals>::default(),
        Box::<scorecards::Scorecards>::default(),
        Box::<tasks::Tasks>::default(),
        Box::<others::Others>::default(),
    ];
    // task-due starts a pipeline of its own, and writes no summary.
    let mut only_due_tasks = None;
    let mut summary = stream::read(|line| {
        *only_due_tasks.get_or_insert(true) &= line.kind == "task" && line.json.contains(r#""due":"#);
        watch(line)?;
        for section in &mut sections {
            if section.take(line)? {
                break;
            }
        }
        Ok(())
    })?;
    summary.partial.take_if(|_| only_due_tasks == Some(true) && summary.read.total() == 0 && summary.errors.is_empty());
    let mut page = Page::default();
    let title = sections.iter().find_map(|section| section.title()).filter(|_| summary.window.is_none());
    page.add(format!("# Thrice {}", title.unwrap_or_else(|| format!("report, {}", clock.today()))));
    coverage::alarms(&mut page, &summary);
    sections.iter().for_each(|section| section.render(&mut page, &summary, clock));
    coverage::footer(&mut page, &summary);
    Ok((page, summary))
}
