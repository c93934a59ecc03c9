//! One finding, in full or in brief.

use std::fmt::Write;

use chrono::Days;
use shared::markdown::{code, inline};
use shared::record::{Action, Author, Evidence, Finding, Frequency, Origin, Sign, Window};
use shared::text::counted;

use crate::sections::coverage::{from_home, place};

const TITLE_LIMIT: usize = 110;
const TEXT_LIMIT: usize = 200;
const QUOTE_LIMIT: usize = 80;
const SIGNS_SHOWN: usize = 3;
const EVIDENCE_SHOWN: usize = 3;

pub struct Style<'a> {
    pub window: Window,
    pub memory: Option<&'a str>,
}

/// A heading, a line of figures, and a list.
pub fn full(finding: &Finding, style: &Style<'_>) -> [String; 3] {
    let mut lines = Vec::new();
    if finding.action == Some(Action::Relapsed) {
        lines.push(format!("**The lesson did not hold:** {}", reason(finding)));
    }
    // A repeated correction is a relapse by definition, which is no news on the night that it becomes a lesson.
    let is_telling = |sign| sign != Sign::Relapse || finding.lesson_since.is_none() || !finding.tried.is_empty();
    let signs: Vec<Sign> = finding.signs.iter().copied().filter(|sign| is_telling(*sign)).take(SIGNS_SHOWN).collect();
    let details = || finding.sign_details.iter().filter(|detail| signs.contains(&detail.sign));
    for sign in &signs {
        let text = details()
            .find(|detail| detail.sign == *sign)
            .map(|detail| inline(&detail.text, TEXT_LIMIT))
            .unwrap_or_default();
        lines.push(format!("**{}**{}{text}", sign.name(), if text.is_empty() { "" } else { ": " }));
    }
    lines.extend(finding.cause.as_ref().map(|cause| format!("Cause: {}", inline(cause, TEXT_LIMIT))));
    lines.push(fix(finding));
    lines.extend(
        finding.tried.last().map(|tried| format!("Tried{}: {}", on_day(tried), inline(&tried.text, TEXT_LIMIT))),
    );
    let worked = finding.sign_details.iter().find_map(|detail| detail.worked.as_ref());
    lines.extend(worked.map(|call| format!("Worked afterwards, which may not be safe: {}", code(call, TITLE_LIMIT))));
    lines.extend(advice(finding).map(|advice| format!("Advice: {}", inline(advice, TEXT_LIMIT))));
    // Both halves of the leading sign, and then other days.
    let mut cited: Vec<&Evidence> = details().next().map(|detail| detail.evidence.iter().collect()).unwrap_or_default();
    for evidence in finding.evidence.iter().rev() {
        if !cited
            .iter()
            .any(|other| (&other.file, other.line, other.day) == (&evidence.file, evidence.line, evidence.day))
        {
            cited.push(evidence);
        }
    }
    cited.truncate(EVIDENCE_SHOWN);
    cited.sort_by_key(|evidence| evidence.day);
    lines.extend(cited.into_iter().map(|evidence| citation(evidence, finding)));
    lines.extend(next_step(finding, style));
    [
        format!("### {}", title(finding)),
        figures(finding, style),
        lines.iter().map(|line| format!("- {line}\n")).collect(),
    ]
}

/// One list item.
pub fn brief(finding: &Finding, style: &Style<'_>) -> String {
    let mut item = format!("- {}\n  - {}", title(finding), figures(finding, style));
    if finding.reason.is_some() && (finding.lesson_since.is_some() || finding.count > 1) && !finding.is_ad_hoc() {
        let _ = write!(
            item,
            " · {}",
            reason(finding).trim_start_matches(&format!("{} so far; ", counted(finding.count, "incident")))
        );
    }
    if finding.fix.as_ref().is_some_and(|fix| *fix != finding.text) {
        let _ = write!(item, "\n  - {}", fix(finding));
    }
    if let Some(evidence) = finding.evidence.last() {
        let _ = write!(item, "\n  - {}", citation(evidence, finding));
    }
    item + "\n"
}

fn title(finding: &Finding) -> String {
    let text = if finding.origin == Some(Origin::Tool) {
        code(&finding.text, TITLE_LIMIT)
    } else {
        inline(&finding.text, TITLE_LIMIT)
    };
    match finding.job.as_ref().or(finding.project.as_ref()).filter(|place| !finding.text.contains(*place)) {
        Some(place) => format!("{}: {text}", inline(place, 40)),
        None => text,
    }
}

fn figures(finding: &Finding, style: &Style<'_>) -> String {
    let events = counted(finding.events, "event");
    let count = match (finding.count, finding.first_day.zip(finding.last_day)) {
        (0, _) if finding.lesson_since.is_some() => sparkline(finding, &style.window),
        (0, None) => format!("{events}, undated"),
        (0, Some((first, last))) if first == last => format!("{events} on {first}"),
        (0, Some((first, last))) => format!("{events}, {first} to {last}"),
        (count, _) if finding.has(Sign::Silent) => {
            format!("{} missed on {}", sparkline(finding, &style.window), counted(count, "day"))
        }
        (count, _) => {
            let raw = if finding.events > u64::from(count) { format!(" ({events})") } else { String::new() };
            format!("{} {}{raw}", sparkline(finding, &style.window), counted(count, "incident"))
        }
    };
    let key = finding.key.as_ref().map(|key| format!(" · key {}", code(key, 60))).unwrap_or_default();
    format!("{count} · {}{key}", code(&finding.pattern, 40))
}

/// A mark for each of the last 14 days and today.
fn sparkline(finding: &Finding, window: &Window) -> String {
    let mark = |day| {
        let incidents = finding.incidents.iter().filter(|incident| incident.day == day).count();
        ['▁', '▄', '▆', '█'][incidents.max(usize::from(finding.days.contains(&day))).min(3)]
    };
    (0..=Window::DAYS).rev().filter_map(|back| window.to.checked_sub_days(Days::new(back.into()))).map(mark).collect()
}

fn reason(finding: &Finding) -> String {
    inline(finding.reason.as_deref().unwrap_or_default(), TEXT_LIMIT)
}

fn fix(finding: &Finding) -> String {
    let Some(fix) = &finding.fix else { return "Fix: none has been written".to_owned() };
    let whose = match finding.fix_by {
        Some(Author::Human) => "yours",
        Some(Author::Advice) => "built-in",
        Some(Author::Agent) | None => "the agent's",
    };
    let state = if finding.lesson_since.is_some() { ", in memory" } else { "" };
    format!("Fix ({whose}{state}): {}", inline(fix, TEXT_LIMIT))
}

fn advice(finding: &Finding) -> Option<&str> {
    let advice = match finding.action {
        Some(Action::Relapsed) if !finding.has(Sign::Failing) => Some(Sign::Relapse.advice()),
        Some(Action::Promoted | Action::Updated) if !finding.has(Sign::Failing) => None,
        _ => finding.advice.as_deref(),
    };
    advice.filter(|advice| Some(*advice) != finding.fix.as_deref())
}

fn on_day(evidence: &Evidence) -> String {
    evidence.day.map(|day| format!(" {day}")).unwrap_or_default()
}

/// The place, and what stands there unless the title has said it.
fn citation(evidence: &Evidence, finding: &Finding) -> String {
    let at = evidence.file.as_deref().map(|file| place(file, evidence.line)).unwrap_or_default();
    let quote =
        (evidence.text != finding.text || at.is_empty()).then(|| format!(": {}", inline(&evidence.text, QUOTE_LIMIT)));
    let day = evidence.day.map(|day| day.to_string()).unwrap_or_default();
    let start = [day, at].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    format!("{}{}", if start.is_empty() { "Seen" } else { &start }, quote.unwrap_or_default())
}

/// Why it is no lesson, and the command that settles it.
fn next_step(finding: &Finding, style: &Style<'_>) -> Option<String> {
    let memory = quoted(&from_home(style.memory?));
    let command = |flag: &str, rest: &str| {
        code(&format!("promote --memory {memory} --{flag} {}{rest}", quoted(&finding.pattern)), 500)
    };
    match finding.action? {
        Action::Skipped if finding.has(Sign::Silent) => {
            Some(format!("If it was stopped on purpose: {}", command("dismiss", "")))
        }
        Action::Skipped
            if finding.status == Frequency::Recurring
                && (finding.fix.is_some() || finding.signs.iter().any(|sign| sign.advice_is_a_rule())) =>
        {
            finding.lesson_since.is_none().then(|| format!("No lesson: {}.", reason(finding)))
        }
        Action::Skipped if finding.lesson_since.is_none() => {
            let adopt = command("adopt", if finding.fix.is_some() { "" } else { " 'RULE'" });
            Some(format!("No lesson: {}. Make one with {adopt}, or use `--dismiss`.", reason(finding)))
        }
        Action::Relapsed => Some(format!("Reword it with {}", command("adopt", " 'RULE'"))),
        _ => None,
    }
}

/// A word as a shell takes it, since people paste the commands.
pub fn quoted(word: &str) -> String {
    let (home, rest) = word.strip_prefix("~/").map_or(("", word), |rest| ("~/", rest));
    let is_plain = rest.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if is_plain { word.to_owned() } else { format!("{home}'{}'", rest.replace('\'', r"'\''")) }
}
