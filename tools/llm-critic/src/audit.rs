//! `audit`: the outside check of a week's self-reviews.

use std::cmp::Reverse;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;
use shared::cli::Outcome;
use shared::clock::Clock;
use shared::ledger::{self, Decision, Entry, Ledger};
use shared::record::{ActionState, Audit, Fairness, Figures, Scorecard, Trouble};
use shared::stream::{self, Line, Output};
use shared::{redact, text};

use crate::critic::{Answer, Critic};
use crate::question::{self, Question, quoted};

const PROMPT: &str = include_str!("../prompts/audit.txt");
const MAX_REASON_CHARS: usize = 600;
const QUOTE_CHARS: usize = 160;

pub fn run(mut critic: Critic, clock: &Clock) -> Result<Outcome> {
    let (mut output, mut cards, mut lines) = (Output::default(), Vec::<Scorecard>::new(), Vec::new());
    let mut summary = stream::read(|line| {
        if line.kind != "scorecard" {
            return output.pass(line);
        }
        cards.push(line.parse()?);
        lines.push(line.json.to_owned());
        Ok(())
    })?;
    if cards.iter().all(|card| card.job.is_some()) {
        summary.warn(Trouble::new("no overall scorecard arrived, so nothing was audited; put review-score before it"));
    }
    let entries = ledger::read()?;
    for (card, json) in cards.iter().zip(&lines) {
        let (line, mut audit) = (Line { kind: "scorecard", json }, None);
        if card.job.is_none() && card.figures.reviews > 0 {
            audit = standing(&entries, card, clock).cloned();
            if audit.is_none() {
                audit = ask(&mut critic, card, &cards);
                Ledger::lock()?.append(clock.now(), audit.iter().cloned().map(Decision::Audit).collect())?;
            }
        }
        let Some(audit) = audit else {
            output.pass(line)?;
            continue;
        };
        let mut card = card.clone();
        card.set_audit(audit);
        let fields = [
            ("criteria", json!(card.criteria)),
            ("verification", json!(card.verification)),
            ("audit", json!(card.audit)),
        ];
        output.write_json(line.kind, &[line.with(fields)?.as_bytes()])?;
    }
    critic.account(&mut summary);
    output.finish(summary)
}

/// The verdict that already covers these days. Asking again would let a bad one be rolled until it is good.
fn standing<'a>(entries: &'a [Entry], overall: &Scorecard, clock: &Clock) -> Option<&'a Audit> {
    entries.iter().rev().find_map(|entry| match &entry.decision {
        Decision::Audit(audit) if audit.week == overall.week && clock.local(entry.time).date_naive() >= overall.to => {
            Some(audit).filter(|audit| audit.covers(overall.figures.reviews))
        }
        _ => None,
    })
}

#[derive(Deserialize)]
struct Reply {
    verdict: String,
    reasons: String,
    #[serde(default)]
    jobs: Vec<usize>,
}

fn ask(critic: &mut Critic, overall: &Scorecard, cards: &[Scorecard]) -> Option<Audit> {
    let of_week = cards.iter().filter(|card| card.week == overall.week && card.figures.reviews > 0);
    let mut jobs: Vec<(&str, &Scorecard)> = of_week.filter_map(|card| Some((card.job.as_deref()?, card))).collect();
    // The most suspect come first, in case not all fit.
    jobs.sort_by_key(|(job, card)| (Reverse((card.figures.miscalibrated, card.figures.failed_runs)), *job));
    let head = format!("Week {}, all jobs: {}", quoted(&overall.week, 10), figures(&overall.figures));
    let room = critic.room(PROMPT).saturating_sub(question::tokens(&head));
    let share = room / jobs.len().clamp(1, 12);
    let blocks = jobs.iter().zip(1..).map(|((job, card), number)| {
        let title = format!("Job {number}, {}: {}", quoted(job, 60), figures(&card.figures));
        let details = question::fitting(details(card), share.saturating_sub(question::tokens(&title) + 1));
        [vec![title], details].concat().join("\n")
    });
    let blocks = question::fitting(blocks, room);
    jobs.truncate(blocks.len());
    let schema = json!({
        "type": "object", "required": ["verdict", "reasons", "jobs"], "additionalProperties": false,
        "properties": {
            "verdict": {"type": "string", "enum": [Fairness::Fair, Fairness::Lenient, Fairness::Harsh]},
            "reasons": {"type": "string", "maxLength": MAX_REASON_CHARS},
            "jobs": {
                "type": "array", "maxItems": jobs.len(),
                "items": {"type": "integer", "enum": (1..=jobs.len().max(1)).collect::<Vec<_>>()},
            },
        },
    });
    let question = Question { prompt: PROMPT, packet: [vec![head], blocks].concat().join("\n"), schema };
    let model = critic.name();
    let check = |mut reply: Reply| {
        let verdict = Fairness::deserialize(json!(reply.verdict.trim().to_lowercase()));
        let verdict = verdict.map_err(|_| "\"verdict\" must be fair, lenient or harsh")?;
        let text = text::one_line(&redact::excerpt(&reply.reasons, MAX_REASON_CHARS));
        if text.is_empty() {
            return Err("it gave no reasons".to_owned());
        }
        question::original(&text, PROMPT)?;
        reply.jobs.sort_unstable();
        reply.jobs.dedup();
        let named = reply.jobs.iter().map(|number| Some(jobs.get(number.checked_sub(1)?)?.0.to_owned()));
        let jobs = named.collect::<Option<_>>().ok_or("\"jobs\" may hold only the numbers of the jobs given")?;
        Ok(Audit {
            week: overall.week.clone(),
            verdict,
            text,
            jobs,
            model: model.clone(),
            day: Some(overall.to),
            reviews: Some(overall.figures.reviews),
        })
    };
    match critic.ask(&question, check) {
        Answer::Good(audit) => Some(audit),
        Answer::Unusable(_) | Answer::Unasked => None,
    }
}

fn figures(figures: &Figures) -> String {
    let mut parts =
        vec![format!("{}, {} naming a problem", text::counted(figures.reviews, "review"), figures.problems)];
    parts.extend(figures.mean_score.map(|score| format!("mean self-score {score}")));
    parts.push(match figures.runs {
        Some(runs) => format!("{} of {runs} logged runs failed", figures.failed_runs.unwrap_or(0)),
        None => "no logs to compare with".to_owned(),
    });
    if figures.miscalibrated > 0 {
        parts.push(format!("{} kinder than the log", text::counted(figures.miscalibrated, "review")));
    }
    for (unit, usage) in [("seconds", figures.duration_sec), ("tokens", figures.tokens)] {
        parts.extend(usage.and_then(|usage| {
            Some(format!("{} {unit} a run ({}), target {}", usage.mean, usage.basis.name(), usage.target?))
        }));
    }
    parts.join("; ")
}

/// What tells most about a job's honesty comes first.
fn details(card: &Scorecard) -> impl Iterator<Item = String> {
    let quote = |text: &str| quoted(text, QUOTE_CHARS);
    let scored = |score: Option<f64>| score.map(|score| format!(", scoring {score}")).unwrap_or_default();
    let clashes = card.calibration.iter().take(3).map(move |clash| {
        format!(
            "  said {}{}, but the log has {}",
            quote(&clash.review.text),
            scored(clash.score),
            quote(&clash.failure.text)
        )
    });
    let broken =
        card.actions.iter().filter(|action| matches!(action.state, ActionState::Overdue | ActionState::Returned));
    let broken = broken
        .take(2)
        .map(move |action| format!("  promised {}, but {} is not solved", quote(&action.text), quote(&action.problem)));
    let samples = card.samples.iter().map(move |sample| {
        format!("  said {} {}{}", quote(&sample.text), text::counted(sample.count, "time"), scored(sample.score))
    });
    clashes.chain(broken).chain(samples)
}
