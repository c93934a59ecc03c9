//! Check: the criteria, the reviews against the logs, and what came of the actions.

use std::path::Path;

use shared::markdown::{code, inline};
use shared::record::{ActionState, Attainment, Audit, Criteria, Criterion, Evidence, Fairness, NextAction, Scorecard};
use shared::text::counted;

use super::{LISTED, NAME_CHARS, Page, TEXT_CHARS, Week, change, list, name, short};

const VERDICT_CHARS: usize = 800;

pub fn render(week: &Week, page: &mut Page) {
    page.add("## Check");
    if let Some(overall) = &week.overall {
        overall.criteria.iter().for_each(|all| criteria(overall, all, page));
        overall.audit.iter().for_each(|audit| verdict(audit, overall.figures.reviews, page));
    }
    calibration(week, page);
    let settled = week.actions().filter(|(_, action)| action.state != ActionState::Open);
    if let Some(list) = list(settled.map(|(card, action)| outcome(card, action)), LISTED) {
        page.add("### What came of the actions");
        page.add(list);
    }
    out_of_range(week, page);
}

fn criteria(overall: &Scorecard, criteria: &Criteria, page: &mut Page) {
    let (figures, by) = (&overall.figures, &overall.change);
    let percent = |criterion: Criterion| criterion.value.map(|value| format!("{}%", (value * 10.0).round() / 10.0));
    let recording = percent(criteria.recording_rate).map(|rate| rate + &change(by.recording_rate));
    let score = criteria.mean_score.value.map(|score| format!("{score}{}", change(by.mean_score)));
    let verification = overall.verification.as_ref().zip(percent(criteria.verification_rate)).map(|(weeks, rate)| {
        format!(
            "{rate}, {} of {}",
            weeks.verified.len(),
            counted(weeks.verified.len() + weeks.unverified.len(), "week")
        )
    });
    let defaults = format!("{} of {} flags were only the default", figures.leniency_default, figures.reviews);
    let leniency = percent(criteria.leniency_rate)
        .map(|rate| if figures.leniency_default > 0 { format!("{rate}; {defaults}") } else { rate });
    let or_no_reviews = |why| if figures.reviews == 0 { "no reviews" } else { why };
    let rows = [
        ("Runs reviewed", criteria.recording_rate, recording, "no runs were seen", ("over ", "%")),
        ("Mean score", criteria.mean_score, score, or_no_reviews("no usable score"), ("", " or more")),
        ("Verified from outside", criteria.verification_rate, verification, or_no_reviews("due on Sunday"), ("", "%")),
        ("Leniency admitted", criteria.leniency_rate, leniency, or_no_reviews(&defaults), ("over ", "%")),
    ];
    let mut table = "| Criterion | This week | Goal | Result |\n|---|---|---|---|\n".to_owned();
    for (label, criterion, value, why_unknown, (before, after)) in rows {
        let result = match criterion.result {
            Attainment::Met => "met",
            Attainment::Missed => "**missed**",
            Attainment::Unknown => "unknown",
        };
        page.news |= criterion.result == Attainment::Missed;
        let value = value.as_deref().unwrap_or(why_unknown);
        table += &format!("| {label} | {value} | {before}{}{after} | {result} |\n", criterion.goal);
    }
    page.add(table);
}

fn verdict(audit: &Audit, reviews: u64, page: &mut Page) {
    let word = match audit.verdict {
        Fairness::Fair => "fair",
        Fairness::Lenient => "lenient",
        Fairness::Harsh => "harsh",
    };
    page.news |= audit.verdict != Fairness::Fair;
    let mut about = vec![code(&audit.model, NAME_CHARS)];
    about.extend(audit.day.map(|day| format!("as of {}", short(day))));
    about.extend(audit.reviews.map(|seen| format!("{seen} of {}", counted(reviews.max(seen), "review"))));
    about.extend((!audit.covers(reviews)).then(|| "too few to verify the week".to_owned()));
    let mut text = format!("**Outside verdict: {word}** ({}). ", about.join(", "));
    text += &inline(&audit.text, VERDICT_CHARS);
    if !audit.jobs.is_empty() {
        text += &format!(" Too easy on themselves: {}.", inline(&audit.jobs.join(", "), TEXT_CHARS));
    }
    page.add(text);
}

fn out_of_range(week: &Week, page: &mut Page) {
    const FILES_PER_JOB: usize = 3;
    let job = |card: &Scorecard| {
        let cite = |review: &Evidence| format!("{}{}", inline(&review.text, NAME_CHARS), place(review, false));
        let mut named: Vec<_> = card.out_of_range.iter().take(FILES_PER_JOB).map(cite).collect();
        let more = card.figures.unusable_scores.saturating_sub(named.len() as u64);
        named.extend((more > 0).then(|| format!("and {more} more")));
        format!("{}: {}", name(card), named.join(", "))
    };
    if let Some(list) = list(week.jobs.iter().filter(|card| card.figures.unusable_scores > 0).map(job), LISTED) {
        page.add("### Scores that are not from 1 to 10, left out of the means");
        page.add(list);
    }
}

fn calibration(week: &Week, page: &mut Page) {
    const CASES_PER_JOB: usize = 3;
    let job = |card: &Scorecard| {
        let figures = &card.figures;
        let mut text = format!("{}: {} of {}", name(card), figures.miscalibrated, counted(figures.reviews, "review"));
        for case in card.calibration.iter().take(CASES_PER_JOB) {
            let score = case.score.map(|score| format!("scored itself {score}"));
            let said: Vec<_> =
                score.into_iter().chain((!case.problem).then(|| "reported nothing wrong".into())).collect();
            let day = case.review.day.map(|day| short(day) + ": ").unwrap_or_default();
            let failure = code(&case.failure.text, TEXT_CHARS) + &place(&case.failure, true);
            text += &format!("\n  - {day}{}, but its run shows {failure}", said.join(" and "));
        }
        text
    };
    if let Some(list) = list(week.jobs.iter().filter(|card| card.figures.miscalibrated > 0).map(job), LISTED) {
        page.add("### Calibration: reviews that were kinder than the logs");
        page.add(list);
    }
}

fn outcome(card: &Scorecard, action: &NextAction) -> String {
    let problem = code(&action.problem, TEXT_CHARS);
    let days = action.returned.iter().map(|day| short(*day)).collect::<Vec<_>>().join(", ");
    let wording = action.returned_as.as_ref().map(|text| format!(", as {}", code(text, TEXT_CHARS)));
    let days = days + &wording.unwrap_or_default();
    let due = action.deadline.map(short).unwrap_or_default();
    let what = match action.state {
        ActionState::Overdue if days.is_empty() => format!("Past its deadline of {due}, with no run since"),
        ActionState::Overdue => format!("Past its deadline of {due}: {problem} came back on {days}"),
        ActionState::Returned => format!("Did not hold: {problem} came back on {days}"),
        ActionState::Held | ActionState::Open => {
            format!("Held: {problem} has not come back since {}", short(action.day))
        }
    };
    format!("{}: “{}”. {what}.", name(card), inline(action.text.trim_end_matches('.'), TEXT_CHARS))
}

/// The file's folder and name, which is enough to find it and fits on a phone.
fn place(evidence: &Evidence, with_line: bool) -> String {
    let Some(file) = evidence.file.as_deref().map(Path::new) else { return String::new() };
    let shown = file.ancestors().nth(2).and_then(|above| file.strip_prefix(above).ok()).unwrap_or(file);
    let line = evidence.line.filter(|_| with_line).map(|line| format!(":{line}")).unwrap_or_default();
    format!(" ({})", code(&format!("{}{line}", shown.display()), TEXT_CHARS))
}
