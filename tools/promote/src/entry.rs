//! The three lines of a lesson: Pattern, Fix and Evidence.

use std::sync::LazyLock;

use chrono::NaiveDate;
use include_dir::{Dir, include_dir};
use shared::markdown::{code, inline};
use shared::record::{Finding, Origin, Sign};
use shared::text::counted;
use shared::words::{Phrases, Words};
use shared::{id, redact};

pub const PATTERN: &str = "Pattern";
pub const FIX: &str = "Fix";
pub const EVIDENCE: &str = "Evidence";
const PATTERN_LIMIT: usize = 160;
const FIX_LIMIT: usize = 300;
const QUOTE_LIMIT: usize = 80;
const NAME_LIMIT: usize = 40;

static WORDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
static ORDERS: LazyLock<Phrases> = LazyLock::new(|| Words::new(&WORDS, "orders").phrases("order"));
static FETCHERS: LazyLock<Phrases> = LazyLock::new(|| Words::new(&WORDS, "orders").phrases("fetcher"));

/// A new entry.
pub fn write(finding: &Finding, fix: &str) -> String {
    let entry =
        format!("- **{PATTERN}:** {}\n{}\n{}", pattern(finding, fix), fix_line(fix), evidence_line(finding, None));
    // Findings need not have come through log-extract.
    redact::secrets(&entry).into_owned()
}

/// The entry with new evidence, and a new fix if one is given.
pub fn revise(entry: &str, id: &str, finding: &Finding, fix: Option<&str>, returned: Option<NaiveDate>) -> String {
    let evidence = evidence_line(&Finding { pattern: id.to_owned(), ..finding.clone() }, returned);
    let lines = entry.lines().map(|line| match fix {
        Some(fix) if value(line, FIX).is_some() => redact::secrets(&fix_line(fix)).into_owned(),
        _ if value(line, EVIDENCE).is_some() => evidence.clone(),
        _ => line.to_owned(),
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// A pattern's id as an entry shows it. One from outside Thrice could hold anything.
pub fn shown_id(pattern: &str) -> String {
    let is_plain = pattern.len() <= NAME_LIMIT
        && pattern.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    if is_plain && !pattern.is_empty() { pattern.to_owned() } else { id::short(id::hash([pattern])) }
}

/// The id at the end of an entry's Evidence line.
pub fn id_in(entry: &str) -> Option<&str> {
    Some(field(entry, EVIDENCE)?.rsplit_once("(id ")?.1.split_once(')')?.0)
}

/// The text of one of an entry's lines.
pub fn field<'a>(entry: &'a str, label: &str) -> Option<&'a str> {
    entry.lines().find_map(|line| value(line, label))
}

/// What follows the label, if the line has it. A formatter may have changed the bullet and the bold marks.
pub fn value<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let marks = ['*', '_'];
    let rest = line.trim_start_matches([' ', '\t', '-', '+', '*', '_']).strip_prefix(label)?;
    Some(rest.trim_start_matches(marks).strip_prefix(':')?.trim_start_matches(marks).trim())
}

fn pattern(finding: &Finding, fix: &str) -> String {
    let place =
        finding.project.as_ref().map(|project| format!("In {}: ", inline(project, NAME_LIMIT))).unwrap_or_default();
    let command =
        finding.command.as_deref().filter(|command| !ORDERS.is_in(command)).map(|command| code(command, QUOTE_LIMIT));
    let what = match finding.origin {
        Some(Origin::Tool) => machine_failure(finding, command),
        Some(Origin::Guest) => "Something that others in a group chat pointed out.".to_owned(),
        _ if finding.has(Sign::Unverified) => {
            format!("Said without having done it: {}", inline(&finding.text, QUOTE_LIMIT))
        }
        _ if finding.text.contains(fix.trim_end_matches('.'))
            && (finding.origin == Some(Origin::Human) || finding.text == fix) =>
        {
            match command {
                Some(command) => format!("The user keeps correcting {command}."),
                None => "The user has had to repeat this instruction.".to_owned(),
            }
        }
        _ => inline(&finding.text, PATTERN_LIMIT),
    };
    place + &what
}

/// A program's words appear only as a short quoted template, and not at all if they address the agent.
fn machine_failure(finding: &Finding, command: Option<String>) -> String {
    let template = finding.template.as_ref().unwrap_or(&finding.text);
    let job = finding.job.as_deref().map(|job| code(job, NAME_LIMIT));
    let subject = match (command, job) {
        (Some(command), Some(job)) => format!("{command} in job {job}"),
        (Some(command), None) => command,
        (None, Some(job)) => format!("Job {job}"),
        (None, None) => "A step".to_owned(),
    };
    // What a fetch printed is a stranger's text, however it is worded.
    let is_fetched = finding.command.as_ref().is_some_and(|command| command.contains("://") || FETCHERS.is_in(command));
    let quote = if is_fetched || ORDERS.is_in(template) {
        String::new()
    } else {
        format!(" with {}", code(template, QUOTE_LIMIT))
    };
    let when = if finding.has(Sign::AfterChange) { " just after a restart or other change" } else { "" };
    let hidden = if finding.has(Sign::FalseSuccess) { ", yet success was reported" } else { "" };
    format!("{subject} fails{quote}{when}{hidden}.")
}

fn fix_line(fix: &str) -> String {
    format!("  - **{FIX}:** {}", inline(fix, FIX_LIMIT))
}

/// No quotes here: the file may be in git, or loaded in a group chat.
fn evidence_line(finding: &Finding, returned: Option<NaiveDate>) -> String {
    let seen = match finding.days.as_slice() {
        [] => "adopted by hand".to_owned(),
        [only] => format!("{} on {only}", counted(finding.count, "incident")),
        [first, .., last] => format!("{}, {first} to {last}", counted(finding.count, "incident")),
    };
    let returned = returned.map(|day| format!("; came back on {day} despite this lesson")).unwrap_or_default();
    format!("  - **{EVIDENCE}:** {seen}{returned} (id {})", shown_id(&finding.pattern))
}
