//! The self-review YAML file: layout 5.0.1, which `review-log` writes, and 5.0 before it.
//!
//! The shell script that wrote most such files pastes its arguments in unchecked, so a field that should hold a number
//! may hold anything. Fields are therefore loose values, given their meaning in [`ReviewFile::event`].

use anyhow::{Context, Result, ensure};
use chrono::SecondsFormat;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Bases, Basis, GOOD_SCORE, Leniency, Review, figure_in, says_nothing, status_named};
use crate::clock::{Clock, Time};
use crate::record::{Event, Kind, Origin, Source, Status, rounded};
use crate::{id, timestamp, yaml};

const VERSION: &str = "5.0.1";
/// The layout's one budget for all jobs. `review-score` ignores it for each job's own target.
const TOKEN_BUDGET: u64 = 500;

/// One file.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, expecting = "a self-review's sections")]
pub struct ReviewFile {
    #[serde(alias = "auto_metrics")]
    metrics: Metrics,
    /// Our addition. A file without it has only supplied numbers, whatever 5.0 meant by "auto".
    basis: Marks,
    self_reflection: Reflection,
    bias_check: BiasCheck,
    #[serde(skip_deserializing)]
    targets: Value,
    meta: Meta,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, expecting = "indented fields such as cron_name")]
struct Metrics {
    cron_name: Option<String>,
    timestamp: Option<String>,
    score: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    duration_sec: Value,
    tokens_in: Value,
    tokens_out: Value,
    exit_status: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
struct Marks {
    #[serde(flatten)]
    numbers: Bases,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_status: Option<Basis>,
    /// `measured` for a command's own error line, which must never pass for the agent's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    what_went_wrong: Option<Basis>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, expecting = "indented fields such as what_went_wrong")]
struct Reflection {
    what_went_wrong: Value,
    why: Value,
    next_action: Value,
    deadline: Option<String>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, expecting = "indented fields such as am_i_being_too_easy")]
struct BiasCheck {
    am_i_being_too_easy: Value,
    /// Our addition: whether the job gave that answer itself.
    answered: Option<bool>,
    evidence: Value,
    user_flagged_before: Value,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, expecting = "indented fields such as version")]
struct Meta {
    version: Option<String>,
    /// Our addition: tells apart a job's reviews within one second, whatever their files are later called.
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u32>,
    reviewed_by: Value,
    review_date: Value,
}

/// What a new review says beyond its numbers.
#[derive(Debug)]
pub struct Remarks {
    /// How the job ended.
    pub status: Status,
    /// Its own word for that, such as "partial", where `status` is unknown.
    pub status_word: Option<String>,
    /// Its exit code, if we ran it.
    pub exit_code: Option<i32>,
    /// What went wrong.
    pub went_wrong: Option<String>,
    /// The line of its output that says why it failed, which stands in when it said nothing itself.
    pub error_line: Option<String>,
    /// Why.
    pub why: Option<String>,
    /// What it will do next time.
    pub next_action: Option<String>,
    /// Why it is, or is not, too easy on itself.
    pub evidence: Option<String>,
}

impl ReviewFile {
    /// A new review. Its texts are stored as they are given, so redact them first.
    pub fn new(job: &str, time: Time, review: &Review, remarks: Remarks) -> Self {
        let or = |text: Option<String>, default: &str| Value::from(text.unwrap_or_else(|| default.to_owned()));
        let (went_wrong, why, by) = match (remarks.went_wrong, remarks.error_line) {
            (said, Some(line)) if said.as_deref().is_none_or(says_nothing) => (Some(line), None, Some(Basis::Measured)),
            (said, line) => (said, line, None),
        };
        let usage = review.tokens_out.map(|used| rounded(100.0 * used as f64 / TOKEN_BUDGET as f64));
        Self {
            metrics: Metrics {
                cron_name: Some(job.to_owned()),
                timestamp: Some(time.to_utc().to_rfc3339_opts(SecondsFormat::Secs, true)),
                score: number(review.score),
                duration_sec: number(review.duration_sec),
                tokens_in: json!(review.tokens_in),
                tokens_out: json!(review.tokens_out),
                exit_status: remarks.status_word.map_or(json!(remarks.status), Value::from),
                exit_code: remarks.exit_code,
            },
            basis: Marks {
                numbers: review.basis,
                exit_status: Some(remarks.exit_code.map_or(Basis::Supplied, |_| Basis::Measured)),
                what_went_wrong: by,
            },
            self_reflection: Reflection {
                what_went_wrong: or(went_wrong, "none"),
                why: or(remarks.why.or(why), "N/A"),
                next_action: or(remarks.next_action, "none"),
                deadline: review.deadline.map(|day| day.to_string()),
            },
            bias_check: BiasCheck {
                am_i_being_too_easy: json!(review.too_easy != Leniency::Denied),
                answered: Some(review.too_easy != Leniency::Default),
                evidence: or(remarks.evidence, "to be checked in the weekly review"),
                user_flagged_before: json!(false),
            },
            targets: json!({
                "score": {"goal": GOOD_SCORE, "actual": number(review.score), "met": review.score.map(|s| s >= GOOD_SCORE)},
                "tokens": {"budget": TOKEN_BUDGET, "actual": review.tokens_out, "usage_pct": usage},
            }),
            meta: Meta { version: Some(VERSION.to_owned()), ..Meta::default() },
        }
    }

    /// Marks it as the job's `sequence`th review of this second.
    pub fn set_sequence(&mut self, sequence: u32) {
        self.meta.sequence = (sequence > 1).then_some(sequence);
    }

    /// The file's text.
    pub fn to_yaml(&self) -> Result<String> {
        Ok(format!("# Self-Review V{VERSION}\n{}", yaml::write_quoted(self)?))
    }

    /// Reads a file's text. A newer layout is refused.
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            meta: Meta,
        }
        let parsed = yaml::parse::<Self>(text);
        // A newer layout may not parse as this one, and its version is then the better explanation.
        let version = match &parsed {
            Ok(file) => file.meta.version.clone(),
            Err(_) => yaml::parse::<Versioned>(text).ok().and_then(|file| file.meta.version),
        };
        if let Some(version) = version {
            ensure!(
                release(&version) <= release(VERSION),
                "self-review layout {version} is newer than {VERSION}, the last that this Thrice reads; upgrade Thrice"
            );
        }
        let file = parsed.map_err(|error| {
            anyhow::anyhow!(
                "not a valid self-review ({error}); mend that line (in quotes, \" and \\ need a \\ before them), \
                 or move the file away"
            )
        })?;
        file.metrics.cron_name.as_ref().context("no metrics.cron_name; add it, or move the file away")?;
        Ok(file)
    }

    /// Its event, the hash for its id, and a complaint about each value that had to be left out.
    pub fn event(&self, clock: &Clock) -> (Event, u64, Vec<String>) {
        let Self { metrics, self_reflection: reflection, basis: marks, .. } = self;
        let mut complaints = Vec::new();
        let mut figure = |name: &str, value: &Value| {
            let text = written(value);
            let figure = figure_in(&text).filter(|figure| *figure >= 0.0 || name == "score");
            if figure.is_none() && !says_nothing(&text) {
                complaints.push(format!("{name}: {text:?} is not a usable number, so it is left out"));
            }
            figure
        };
        let (score, duration_sec) = (figure("score", &metrics.score), figure("duration_sec", &metrics.duration_sec));
        let (tokens_in, tokens_out) =
            (figure("tokens_in", &metrics.tokens_in), figure("tokens_out", &metrics.tokens_out));
        let basis = |figure: Option<f64>, mark: Option<Basis>| figure.map(|_| mark.unwrap_or(Basis::Supplied));

        let job = metrics.cron_name.clone().unwrap_or_default();
        let status = status_named(&written(&metrics.exit_status));
        let (went_wrong, fix) = (answer(&reflection.what_went_wrong), answer(&reflection.next_action));
        let time = |text: &Option<String>| timestamp::parse(text.as_deref()?, clock);
        let deadline = time(&reflection.deadline).as_ref().map(Time::date_naive);
        for (name, text, was_read, form) in [
            ("exit_status", written(&metrics.exit_status), status.is_some(), "ok or error"),
            ("deadline", reflection.deadline.clone().unwrap_or_default(), deadline.is_some(), "a date like 2026-03-04"),
        ] {
            if !was_read && !says_nothing(&text) {
                complaints.push(format!("{name}: {text:?} is not {form}, so it is left out"));
            }
        }
        let review = Review {
            problem: went_wrong.is_some() || status == Some(Status::Error),
            score,
            duration_sec,
            tokens_in: tokens_in.map(|count| count as u64),
            tokens_out: tokens_out.map(|count| count as u64),
            basis: Bases {
                score: basis(score, None),
                duration_sec: basis(duration_sec, marks.numbers.duration_sec),
                tokens_in: basis(tokens_in, marks.numbers.tokens_in),
                tokens_out: basis(tokens_out, marks.numbers.tokens_out),
            },
            deadline,
            too_easy: self.leniency(),
            verified: answer(&self.meta.reviewed_by).is_some(),
        };
        let text = went_wrong.unwrap_or_else(|| {
            format!("{job}: {}", if review.problem { "ended with an error" } else { "nothing went wrong" })
        });
        let hash = id::hash([
            "review",
            &job,
            metrics.timestamp.as_deref().unwrap_or_default(),
            &self.meta.sequence.unwrap_or(1).to_string(),
            &written(&metrics.score),
            &written(&reflection.what_went_wrong),
        ]);
        let time = time(&metrics.timestamp);
        let event = Event {
            time,
            day: time.as_ref().map(Time::date_naive),
            line: Some(1),
            source: Some(Source::Review),
            origin: Some(if marks.what_went_wrong == Some(Basis::Measured) { Origin::Tool } else { Origin::Agent }),
            // With nothing wrong, `why` holds things like "ran normally".
            cause: answer(&reflection.why).filter(|_| review.problem),
            rule: fix.is_some().then_some(true),
            fix,
            job: Some(job),
            exit_code: metrics.exit_code,
            status,
            review: Some(Box::new(review)),
            ..Event::new(Kind::Review, text)
        };
        (event, hash, complaints)
    }

    /// The shell script wrote a constant: `false` in 5.0 and `true` in 5.0.1. Only the other value is an answer.
    fn leniency(&self) -> Leniency {
        let flag = match written(&self.bias_check.am_i_being_too_easy).to_lowercase().as_str() {
            "true" | "yes" => true,
            "false" | "no" => false,
            _ => return Leniency::Default,
        };
        let constant = self.meta.version.as_deref().is_none_or(|version| release(version) == release(VERSION));
        match (self.bias_check.answered.unwrap_or(flag != constant), flag) {
            (false, _) => Leniency::Default,
            (true, true) => Leniency::Admitted,
            (true, false) => Leniency::Denied,
        }
    }
}

fn release(version: &str) -> [u32; 3] {
    let mut parts = version.trim().trim_start_matches(['v', 'V']).split('.');
    [(); 3].map(|()| parts.next().and_then(|part| part.parse().ok()).unwrap_or(0))
}

/// A whole number is written without `.0`, which shell arithmetic would choke on.
fn number(figure: Option<f64>) -> Value {
    figure.filter(|figure| figure.fract() == 0.0).map_or(json!(figure), |whole| json!(whole as i64))
}

fn written(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items.iter().map(written).collect::<Vec<_>>().join("; "),
        other => other.to_string(),
    }
}

fn answer(value: &Value) -> Option<String> {
    Some(written(value)).filter(|text| !says_nothing(text))
}
