//! Tasks.

use anyhow::Result;
use shared::clock::Clock;
use shared::record::Summary;
use shared::stream::Line;

use super::{Page, Section};

#[derive(Default)]
pub struct Tasks {}

impl Section for Tasks {
    fn take(&mut self, _line: Line<'_>) -> Result<bool> {
        Ok(false)
    }

    fn render(&self, _page: &mut Page, _summary: &Summary, _clock: &Clock) {}
}
