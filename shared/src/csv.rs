//! CSV output that a spreadsheet opens as text.

use std::io::{self, Write};

use anyhow::Result;

/// Prints rows on stdout, the header first. A cell that a spreadsheet would run as a formula gets a leading `'`.
pub fn print(rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(defused))?;
    }
    Ok(io::stdout().write_all(&writer.into_inner()?)?)
}

fn defused(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{cell}") } else { cell }
}
