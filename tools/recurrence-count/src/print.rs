//! Findings as records, as CSV, or as a table for a terminal.

use std::io::IsTerminal;

use anyhow::Result;
use rayon::prelude::*;
use shared::cli::{self, Outcome};
use shared::record::{Finding, Summary};
use shared::stream::{self, Line, Output};
use shared::{csv, text};
use unicode_width::UnicodeWidthStr;

const COLUMNS: [&str; 10] =
    ["count", "events", "status", "last_day", "signs", "pattern", "text", "job", "project", "fix"];
/// The table shows the first columns only, of which the first two are numbers and the last is the text.
const TABLE_COLUMNS: usize = 7;
const TABLE_TEXT_LIMIT: usize = 100;

/// How many findings are made side by side before they are written.
const BATCH: usize = 2048;

pub enum Printer {
    Records(Output),
    Csv,
    Table,
}

impl Printer {
    pub fn new(csv: bool) -> Self {
        match (csv, std::io::stdout().is_terminal()) {
            (true, _) => Self::Csv,
            (false, true) => Self::Table,
            (false, false) => Self::Records(Output::default()),
        }
    }

    pub fn pass(&mut self, line: Line<'_>) -> Result<()> {
        if let Self::Records(output) = self { output.pass(line) } else { Ok(()) }
    }

    /// Prints the findings at the first `count` places.
    pub fn finish(self, count: usize, finding: impl Fn(usize) -> Finding + Sync, summary: Summary) -> Result<Outcome> {
        let (header, findings) = (COLUMNS.map(String::from).to_vec(), (0..count).map(&finding));
        match self {
            Self::Records(mut output) => {
                for start in (0..count).step_by(BATCH) {
                    let places = (start..count.min(start + BATCH)).into_par_iter().with_min_len(BATCH / 16);
                    let lines: Vec<_> = places.map(|place| serde_json::to_vec(&finding(place))).collect();
                    lines.into_iter().try_for_each(|line| output.write_json("finding", &[&line?]))?;
                }
                return output.finish(summary);
            }
            Self::Csv => csv::print(std::iter::once(header).chain(findings.map(row)))?,
            Self::Table => {
                let rows: Vec<_> = std::iter::once(header).chain(findings.map(row)).collect();
                stream::print(&table(&rows))?;
                summary.partial.iter().for_each(|why| cli::say(format_args!("partial: {why}")));
            }
        }
        Ok(summary.outcome())
    }
}

fn row(finding: Finding) -> Vec<String> {
    vec![
        finding.count.to_string(),
        finding.events.to_string(),
        finding.status.name().to_owned(),
        finding.last_day.map(|day| day.to_string()).unwrap_or_default(),
        finding.signs.iter().map(|sign| sign.name()).collect::<Vec<_>>().join(" "),
        finding.pattern,
        finding.text,
        finding.job.unwrap_or_default(),
        finding.project.unwrap_or_default(),
        finding.fix.unwrap_or_default(),
    ]
}

fn table(rows: &[Vec<String>]) -> String {
    let widths: Vec<usize> =
        (0..TABLE_COLUMNS - 1).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
    let mut table = String::new();
    for row in rows {
        for (column, width) in widths.iter().enumerate() {
            let (cell, padding) = (text::one_line(&row[column]), " ".repeat(width - row[column].width()));
            table += &if column < 2 { format!("{padding}{cell}  ") } else { format!("{cell}{padding}  ") };
        }
        table += &text::clip(&text::one_line(&row[TABLE_COLUMNS - 1]), TABLE_TEXT_LIMIT);
        table.push('\n');
    }
    table
}
