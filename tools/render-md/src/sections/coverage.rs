//! What went wrong in the pipeline, at the top of the report; and what was read and skipped, at its end.

use std::path::Path;

use shared::markdown::{code, inline};
use shared::record::{Counts, Summary, Trouble};
use shared::text::counted;

use super::Page;

const SHOWN: usize = 5;

/// A reader must not take a short report for good news when something was not looked at.
pub fn alarms(page: &mut Page, summary: &Summary) {
    if !summary.errors.is_empty() {
        page.add(format!("**{}, so this report is incomplete:**", counted(summary.errors.len(), "error")));
        page.add(list(&summary.errors));
    }
    if let Some(why) = &summary.partial {
        page.add(format!("**Coverage is partial:** {}. Nothing is concluded from absence.", inline(why, 200)));
    }
    let of_the_model: Vec<Trouble> =
        summary.warnings.iter().filter(|warning| is_of_the_model(warning)).cloned().collect();
    if !of_the_model.is_empty() {
        page.add(list(&of_the_model));
    }
    page.news |= !summary.errors.is_empty() || summary.partial.is_some();
}

pub fn footer(page: &mut Page, summary: &Summary) {
    for (heading, troubles) in [("Notices", &summary.notices), ("Secrets to rotate", &summary.leaks)] {
        if !troubles.is_empty() {
            page.add(format!("## {heading}"));
            page.add(list(troubles));
        }
    }
    // Only the nightly report mails a leak, or each pipeline that reads the same file would repeat it.
    let has_new_leak = summary.window.is_some() && summary.leaks.iter().any(|leak| !leak.told);
    page.news |= !summary.notices.is_empty() || has_new_leak;
    let warnings: Vec<Trouble> = summary.warnings.iter().filter(|warning| !is_of_the_model(warning)).cloned().collect();
    let filters = &summary.filters;
    let narrowed: Vec<String> = (filters.since.iter().map(|day| format!("since {day}")))
        .chain(filters.kind.iter().map(|kind| format!("kind {}", inline(kind, 40))))
        .chain(filters.exclude.iter().map(|glob| format!("without {}", code(glob, 80))))
        .collect();
    let mut lines = vec![format!("Read {}, {}", files(&summary.read), counted(summary.lines, "line"))];
    lines.extend((summary.skipped.total() > 0).then(|| format!("Skipped {}", files(&summary.skipped))));
    lines.extend((!narrowed.is_empty()).then(|| format!("Only {}", narrowed.join(", "))));
    lines.extend((summary.unlisted > 0).then(|| format!("Left out {}", counted(summary.unlisted, "further message"))));
    if summary.read.total() > 0 || summary.skipped.total() > 0 || !warnings.is_empty() {
        page.add("## What was read");
        page.add(lines.iter().map(|line| format!("- {line}.\n")).collect::<String>() + &list(&warnings));
    }
}

/// A model that was down changes what the report can say, so it stands at the top. A bad line does not.
fn is_of_the_model(warning: &Trouble) -> bool {
    warning.tool == "llm-critic" && warning.file.is_none()
}

fn files(counts: &Counts) -> String {
    let parts: Vec<String> = counts.0.iter().map(|(name, count)| format!("{} {count}", inline(name, 60))).collect();
    format!(
        "{}{}",
        counted(counts.total(), "file"),
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
    )
}

fn list(troubles: &[Trouble]) -> String {
    let item = |trouble: &Trouble| match &trouble.file {
        Some(file) => format!("{}: {}", place(file, trouble.line), inline(&trouble.text, 300)),
        None => inline(&trouble.text, 300),
    };
    super::list(troubles.iter().map(item), SHOWN).unwrap_or_default()
}

/// `file:line`, as a code span.
pub fn place(file: &str, line: Option<u64>) -> String {
    code(&format!("{}{}", from_home(file), line.map(|line| format!(":{line}")).unwrap_or_default()), 300)
}

/// A path with `~` for the home folder, which is shorter on a phone.
pub fn from_home(path: &str) -> String {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    let inside = home.and_then(|home| Path::new(path).strip_prefix(home).ok());
    inside.map_or_else(|| path.trim_start_matches("./").to_owned(), |rest| format!("~/{}", rest.display()))
}
