//! Events, and records of kinds that no other section knows: how many of each kind, and the latest few.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use shared::clock::Clock;
use shared::markdown::inline;
use shared::record::Summary;
use shared::stream::Line;

use super::coverage::place;
use super::{Page, Section};

const SHOWN: usize = 10;
const KINDS_SHOWN: usize = 20;

/// Any record. In one of a user's own kind these fields may be of any type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Any {
    day: Value,
    time: Value,
    file: Value,
    line: Value,
    text: Value,
    fix: Value,
}

impl Any {
    fn order(&self) -> impl Ord + use<'_> {
        (self.day.as_str(), self.time.as_str(), self.file.as_str(), self.line.as_u64(), self.text.as_str())
    }

    fn item(&self) -> String {
        let day = self.day.as_str().map(|day| inline(day, 10) + " ").unwrap_or_default();
        let fix = self.fix.as_str().map(|fix| format!(" → {}", inline(fix, 160))).unwrap_or_default();
        let at = self.file.as_str().map(|file| format!(" ({})", place(file, self.line.as_u64()))).unwrap_or_default();
        format!("- {day}{}{fix}{at}\n", inline(self.text.as_str().unwrap_or_default(), 160))
    }
}

#[derive(Default)]
pub struct Others(BTreeMap<String, (usize, Vec<Any>)>);

impl Section for Others {
    fn take(&mut self, line: Line<'_>) -> Result<bool> {
        let record: Any = line.parse()?;
        let (count, latest) = self.0.entry(line.kind.to_owned()).or_default();
        *count += 1;
        latest.insert(latest.partition_point(|other| other.order() > record.order()), record);
        latest.truncate(SHOWN);
        Ok(true)
    }

    fn render(&self, page: &mut Page, _: &Summary, _: &Clock) {
        page.news |= !self.0.is_empty();
        for (kind, (count, latest)) in self.0.iter().take(KINDS_SHOWN) {
            let part = if *count > latest.len() { format!("the latest {} of ", latest.len()) } else { String::new() };
            page.add(format!("## {} ({part}{count})", inline(kind, 40)));
            page.add(latest.iter().rev().map(Any::item).collect::<String>());
        }
    }
}
