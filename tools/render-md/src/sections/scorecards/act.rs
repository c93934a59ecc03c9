//! Act: next week's few goals, the most pressing first.

use shared::markdown::{code, inline};
use shared::record::{ActionState, Attainment, Criteria, Scorecard};
use shared::text::counted;

use super::{Page, TEXT_CHARS, Week, name, ran, short};

/// More goals than this are no plan.
const MAX_GOALS: usize = 5;

pub fn render(week: &Week, page: &mut Page) {
    let mut goals: Vec<String> = week.jobs.iter().filter_map(calibrate).collect();
    let failing = week.jobs.iter().filter(|card| card.calibration.is_empty());
    let (mostly, sometimes): (Vec<_>, Vec<_>) = failing.partition(|card| {
        card.figures.runs.zip(card.figures.failed_runs).is_some_and(|(runs, failed)| failed.saturating_mul(2) >= runs)
    });
    goals.extend(mostly.into_iter().filter_map(mend));
    goals.extend(week.actions().filter(|(_, action)| action.state < ActionState::Open).map(|(card, action)| {
        if action.returned.is_empty() {
            format!("{}: run it again, to see whether {} is mended.", name(card), code(&action.problem, TEXT_CHARS))
        } else {
            let problem = code(&action.problem, TEXT_CHARS);
            format!("{}: change its prompt, config or script for {problem}. A reminder was not enough.", name(card))
        }
    }));
    // The same problem may have outlived several actions.
    goals.dedup();
    page.news |= !goals.is_empty();
    let open = week.actions().filter(|(_, action)| action.state == ActionState::Open && !action.problem.is_empty());
    goals.extend(open.map(|(card, action)| {
        let due = action.deadline.map(|due| format!(" (due {})", short(due))).unwrap_or_default();
        format!("{}: {}{due}", name(card), inline(&action.text, TEXT_CHARS))
    }));
    let has_no_plan = |card: &&Scorecard| card.actions.iter().all(|action| action.state == ActionState::Held);
    goals.extend(sometimes.into_iter().filter(has_no_plan).filter_map(mend));
    let costly: Vec<_> = week.jobs.iter().flat_map(economise).collect();
    page.news |= !costly.is_empty();
    goals.extend(costly);
    goals.extend(week.overall.iter().flat_map(|overall| overall.criteria).flat_map(habits).map(str::to_owned));

    page.add("## Act: next week's goals");
    let list: String =
        goals.iter().take(MAX_GOALS).zip(1..).map(|(goal, number)| format!("{number}. {goal}\n")).collect();
    page.add(if list.is_empty() { "Nothing that was measured calls for a change." } else { &list });
}

fn calibrate(card: &Scorecard) -> Option<String> {
    let failure = code(&card.calibration.last()?.failure.text, TEXT_CHARS);
    Some(format!("{}: mend {failure}, and have the job read its errors before it scores itself.", name(card)))
}

fn mend(card: &Scorecard) -> Option<String> {
    let counts = card.figures.failed_runs.filter(|failed| *failed > 0).zip(card.figures.runs);
    let counts = counts.map(|(failed, runs)| format!(" {failed} of {} failed.", counted(runs, "run")));
    let failure = code(&card.last_failure.as_ref()?.text, TEXT_CHARS);
    Some(format!("{}: mend {failure}.{}", name(card), counts.unwrap_or_default()))
}

fn economise(card: &Scorecard) -> impl Iterator<Item = String> {
    [(card.figures.duration_sec, "seconds"), (card.figures.tokens, "tokens")].into_iter().filter_map(|(usage, unit)| {
        let usage = usage.filter(|usage| usage.met == Some(false))?;
        let (mean, target) = (ran::mean(usage), usage.target?);
        Some(format!("{}: come down from {mean} to {target} {unit} a run, or set a truer target.", name(card)))
    })
}

fn habits(criteria: Criteria) -> impl Iterator<Item = &'static str> {
    let goals = [
        (
            criteria.recording_rate,
            "Have more runs review themselves: `review-log NAME -- COMMAND` does it for a script.",
        ),
        (criteria.mean_score, "Start with the job that has the lowest score, and mend what its reviews name."),
        (
            criteria.verification_rate,
            "Have the reviews checked from outside: `llm-critic audit`, or a name in `reviewed_by`.",
        ),
        (criteria.leniency_rate, "Have each job answer `review-log --too-easy`, with its evidence."),
    ];
    goals.into_iter().filter(|(criterion, _)| criterion.result == Attainment::Missed).map(|(_, goal)| goal)
}
