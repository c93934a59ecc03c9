//! What the job says of itself, checked and redacted.

use anyhow::{Context, Result, bail, ensure};
use chrono::{Days, NaiveDate};
use clap::builder::BoolishValueParser;
use shared::clock::Clock;
use shared::record::{Bases, Basis, Leniency, Remarks, Review, SCORES, Status};
use shared::record::{figure_in, says_nothing, status_named};
use shared::{cli, redact};

use crate::job::Ending;

/// The most characters kept of an answer. It keeps a file well within what `log-extract` reads.
const TEXT_LIMIT: usize = 4000;
const DAYS_TO_ACT: u64 = 7;

#[derive(Debug, clap::Args)]
pub struct Answers {
    /// The job's name
    #[arg(value_name = "NAME", required_unless_present = "name")]
    first: Option<String>,
    #[arg(value_name = "SCORE", hide = true, allow_negative_numbers = true)]
    second: Option<String>,
    #[arg(value_name = "TOKENS_IN", hide = true, allow_negative_numbers = true)]
    third: Option<String>,
    #[arg(value_name = "TOKENS_OUT", hide = true, allow_negative_numbers = true)]
    fourth: Option<String>,
    #[arg(value_name = "STATUS", hide = true)]
    fifth: Option<String>,
    // Prose may start with a dash: "- the feed was down", "--force was missing".
    #[arg(value_name = "WHAT_WENT_WRONG", hide = true, allow_hyphen_values = true)]
    sixth: Option<String>,
    #[arg(value_name = "WHY", hide = true, allow_hyphen_values = true)]
    seventh: Option<String>,
    #[arg(value_name = "NEXT_ACTION", hide = true, allow_hyphen_values = true)]
    eighth: Option<String>,

    /// The job's name
    #[arg(long, conflicts_with = "first")]
    name: Option<String>,
    /// Its score for itself, from 1 to 10
    #[arg(long, conflicts_with = "second", allow_negative_numbers = true)]
    score: Option<String>,
    /// Input tokens
    #[arg(long, value_name = "COUNT", conflicts_with = "third")]
    tokens_in: Option<String>,
    /// Output tokens
    #[arg(long, value_name = "COUNT", conflicts_with = "fourth")]
    tokens_out: Option<String>,
    /// ok, error, skipped or an exit code
    #[arg(long, conflicts_with_all = ["fifth", "command"])]
    status: Option<String>,
    /// What went wrong; "none", "N/A" and "없음" mean that nothing did
    #[arg(long, alias = "went-wrong", value_name = "TEXT", conflicts_with = "sixth", allow_hyphen_values = true)]
    what_went_wrong: Option<String>,
    /// Why
    #[arg(long, value_name = "TEXT", conflicts_with = "seventh", allow_hyphen_values = true)]
    why: Option<String>,
    /// What to do next time
    #[arg(long, value_name = "TEXT", conflicts_with = "eighth", allow_hyphen_values = true)]
    next_action: Option<String>,
    /// When the next action is due [default: in 7 days]
    #[arg(long, value_name = "DATE")]
    deadline: Option<NaiveDate>,
    /// The job's own figure for how long it took
    #[arg(long, value_name = "SECONDS", conflicts_with = "command")]
    duration: Option<String>,
    /// Its answer to "am I being too easy on myself?" [default: yes, marked as unanswered]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    too_easy: Option<bool>,
    /// The reason for that answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    evidence: Option<String>,
}

/// A review that has no file yet.
pub struct Draft {
    pub job: String,
    pub review: Review,
    pub remarks: Remarks,
}

impl Answers {
    pub fn draft(self, clock: &Clock, runs_command: bool) -> Result<Draft> {
        let job = prose(self.name.or(self.first)).context("the job's name is empty")?;
        let score = score(self.score.or(self.second))?;
        let tokens_in = amount("TOKENS_IN", self.tokens_in.or(self.third))?;
        let tokens_out = amount("TOKENS_OUT", self.tokens_out.or(self.fourth))?;
        let duration_sec = amount("--duration", self.duration)?;
        let status_word = prose(self.status.or(self.fifth));
        let status = status_word.as_deref().map_or(Some(Status::Unknown), status_named).unwrap_or_else(|| {
            cli::say("STATUS is not ok, error, skipped or an exit code; it is kept as written, and counts as unknown");
            Status::Unknown
        });
        let has_status = status_word.is_some();
        let supplied = |figure: Option<f64>| figure.map(|_| Basis::Supplied);
        let review = Review {
            score,
            duration_sec,
            tokens_in: tokens_in.map(|count| count as u64),
            tokens_out: tokens_out.map(|count| count as u64),
            basis: Bases {
                score: supplied(score),
                duration_sec: supplied(duration_sec),
                tokens_in: supplied(tokens_in),
                tokens_out: supplied(tokens_out),
            },
            deadline: self.deadline.or(clock.today().checked_add_days(Days::new(DAYS_TO_ACT))),
            too_easy: match self.too_easy {
                Some(true) => Leniency::Admitted,
                Some(false) => Leniency::Denied,
                None => Leniency::Default,
            },
            ..Review::default()
        };
        let remarks = Remarks {
            status,
            status_word: status_word.filter(|_| status == Status::Unknown),
            exit_code: None,
            went_wrong: prose(self.what_went_wrong.or(self.sixth)),
            error_line: None,
            why: prose(self.why.or(self.seventh)),
            next_action: prose(self.next_action.or(self.eighth)),
            evidence: prose(self.evidence),
        };
        // A name alone is more often a slip, such as a lost `--`, than a review.
        let says_something = score.is_some() || has_status || remarks.went_wrong.is_some();
        ensure!(says_something || runs_command, "give a score, a status or what went wrong, or a command after --");
        Ok(Draft { job, review, remarks })
    }
}

impl Draft {
    /// Replaces what the job could only estimate by what was seen.
    pub fn measured(&mut self, ending: &Ending) {
        self.review.duration_sec = Some(ending.duration.as_millis() as f64 / 1000.0);
        self.review.basis.duration_sec = Some(Basis::Measured);
        self.remarks.status = if ending.code == 0 { Status::Ok } else { Status::Error };
        self.remarks.status_word = None;
        self.remarks.exit_code = Some(ending.code.into());
        self.remarks.error_line = prose(ending.error_line.clone());
    }
}

fn prose(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty()).map(|text| redact::excerpt(&text, TEXT_LIMIT))
}

fn score(text: Option<String>) -> Result<Option<f64>> {
    let Some(text) = text else { return Ok(None) };
    match figure_in(&text) {
        Some(score) if SCORES.contains(&score) => Ok(Some(score)),
        _ => bail!("the score must be a number from 1 to 10, not {text:?}; a duration goes in --duration"),
    }
}

/// A job that does not know a figure says "N/A", or passes an empty variable.
fn amount(name: &str, text: Option<String>) -> Result<Option<f64>> {
    let Some(text) = text else { return Ok(None) };
    match figure_in(&text) {
        Some(amount) if amount >= 0.0 => Ok(Some(amount)),
        None if says_nothing(&text) => Ok(None),
        _ => bail!("{name} must be a number from 0 up, or N/A, not {text:?}"),
    }
}
