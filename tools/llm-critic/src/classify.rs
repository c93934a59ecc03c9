//! `classify`: each recent entry of a growth log becomes a proposal.

use std::path::Path;

use anyhow::{Context, Result};
use chrono::{NaiveDate, TimeDelta};
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::{Value, json};
use shared::cli::Outcome;
use shared::clock::{Clock, DaySpan};
use shared::ledger::{self, Decision, Ledger};
use shared::ollama::ModelName;
use shared::record::{self, ChangeType, Event, Evidence, Proposal, Trouble};
use shared::stream::{self, Output};
use shared::{id, redact, text, timestamp};

use crate::advice;
use crate::critic::{Answer, Critic};
use crate::question::{self, Question, quoted};

const PROMPT: &str = include_str!("../prompts/classify.txt");
const MAX_CHARS: usize = 400;

pub fn run(mut critic: Critic, file: &str, since: NaiveDate, clock: &Clock) -> Result<Outcome> {
    let (mut output, mut entries, mut saw_log, mut saw_others) = (Output::default(), Vec::new(), false, false);
    let mut summary = stream::read(|line| {
        let Some(event) = line.event_kind().map(|_| line.parse::<Event>()).transpose()? else {
            return output.pass(line);
        };
        let (is_entry, day) = (is_from(&event, file), event.local_day(clock));
        (saw_log, saw_others) = (saw_log || is_entry, saw_others || !is_entry);
        if !is_entry || day.is_some_and(|day| day < since) {
            return output.pass(line);
        }
        entries.push((Event { day, ..event }, line.json.to_owned()));
        Ok(())
    })?;
    if saw_others && !saw_log {
        summary.warn(Trouble::new(format!("no event came from a file named {file}; name yours with --file")));
    }
    // The newest come first, in case the run has too few questions for all.
    entries.sort_by(|(a, _), (b, _)| (b.day, a.line, &a.text).cmp(&(a.day, b.line, &b.text)));
    let kept = record::proposals(&ledger::read()?);
    let kept: HashMap<&str, &Proposal> = kept.iter().map(|proposal| (proposal.id.as_str(), proposal)).collect();
    let mut answered = HashSet::default();
    for (entry, json) in &entries {
        // The words make the id, so that an entry that is moved or copied to another day is not asked about again.
        let id = id::short(id::hash(["classify", &entry.text, entry.fix.as_deref().unwrap_or_default()]));
        if answered.contains(&id) {
            continue;
        }
        if let Some(kept) = kept.get(id.as_str()).filter(|kept| !critic.might_do_better(kept)) {
            output.write(*kept)?;
        } else if let Some(proposal) = propose(&mut critic, id.clone(), entry) {
            Ledger::lock()?.append(clock.now(), vec![Decision::Proposal(Box::new(proposal.clone()))])?;
            output.write(&Proposal { news: true, ..proposal })?;
        } else {
            output.write_json(entry.kind.name(), &[json.as_bytes()])?;
            continue;
        }
        answered.insert(id);
    }
    critic.account(&mut summary);
    output.finish(summary)
}

/// The day that `--since` falls on. Entries have a day and no time.
pub fn first_day(since: &str, clock: &Clock) -> Result<NaiveDate> {
    let hours = since.strip_suffix(['h', 'H']).and_then(|hours| hours.parse::<u16>().ok());
    let time = hours.map(|hours| clock.now() - TimeDelta::hours(hours.into()));
    let days = since.parse().ok().map(|DaySpan(days)| clock.days_ago(days));
    days.or_else(|| Some(clock.local(time.or_else(|| timestamp::parse(since, clock))?).date_naive()))
        .with_context(|| format!("--since {since}: expected 14d, 2w, 12h or a date like 2026-03-04"))
}

/// Text that was piped in has no name, and is taken to be the growth log.
fn is_from(event: &Event, file: &str) -> bool {
    let plain = |path: &str| Some(Path::new(path).file_name()?.to_str()?.to_lowercase().replace(['-', ' '], "_"));
    event.file.as_deref().is_none_or(|from| ["-", "stdin"].contains(&from) || plain(from) == plain(file))
}

fn propose(critic: &mut Critic, id: String, entry: &Event) -> Option<Proposal> {
    let room = critic.room(PROMPT);
    let done = (entry.done == Some(true)).then(|| "ticked off as done".to_owned());
    let parts =
        [("Status", &done), ("Remedy", &entry.fix), ("Cause", &entry.cause), ("Under the heading", &entry.context)];
    let parts = parts.into_iter().filter_map(|(label, part)| Some((label, part.as_ref()?)));
    let lines = [("Entry", &entry.text)].into_iter().chain(parts.filter(|(_, part)| !entry.text.contains(*part)));
    let lines = lines.map(|(label, part)| format!("{label}: {}", quoted(part, (room / 3).min(1000))));
    let name = json!({"type": "string", "maxLength": 120});
    let schema = json!({
        "type": "object", "required": ["type", "action"], "additionalProperties": false,
        "properties": {
            "type": {"type": "string", "enum": ChangeType::ALL},
            "action": {"type": "string", "maxLength": MAX_CHARS},
            "model": name, "file": name, "key": name, "value": {"type": ["string", "number", "boolean"]},
        },
    });
    let question = Question { prompt: PROMPT, packet: question::fitting(lines, room).join("\n"), schema };
    let text = redact::excerpt(&entry.text, MAX_CHARS);
    let evidence = vec![Evidence { text: text.clone(), ..entry.evidence() }];
    let blank = Proposal { id, text, evidence, by: Some(critic.name()), ..Proposal::default() };
    match critic.ask(&question, |reply: Reply| reply.checked(blank.clone())) {
        Answer::Good(proposal) => Some(proposal),
        Answer::Unusable(reason) => Some(Proposal { reason: Some(reason), ..blank }),
        Answer::Unasked => None,
    }
}

#[derive(Deserialize)]
struct Reply {
    r#type: String,
    action: Option<String>,
    model: Option<String>,
    file: Option<String>,
    key: Option<String>,
    value: Option<Value>,
}

impl Reply {
    fn checked(self, blank: Proposal) -> Result<Proposal, String> {
        let name = self.r#type.trim().to_lowercase().replace(['-', ' '], "_");
        let change = ChangeType::ALL.into_iter().find(|change| change.name() == name);
        let change = change.ok_or("\"type\" must be model_change, code_fix, config_update or skip")?;
        let clean = |given: Option<String>| {
            given.map(|given| text::one_line(&redact::excerpt(&given, MAX_CHARS))).filter(|given| !given.is_empty())
        };
        let action = clean(self.action).unwrap_or_default();
        if change != ChangeType::Skip {
            question::original(&action, PROMPT)?;
            if advice::adds_machinery(&action) {
                return Err(advice::MACHINERY.to_owned());
            }
        }
        let proposal = Proposal { change, action, ..blank };
        Ok(match change {
            ChangeType::Skip => proposal,
            _ if proposal.action.is_empty() => return Err("\"action\" must say what to do".to_owned()),
            ChangeType::CodeFix => proposal,
            ChangeType::ModelChange => {
                Proposal { model: clean(self.model).filter(|name| name.parse::<ModelName>().is_ok()), ..proposal }
            }
            ChangeType::ConfigUpdate => {
                let holds_no_secret = |value: &Value| redact::secrets(&value.to_string()) == value.to_string();
                let withheld = !self.value.as_ref().is_none_or(holds_no_secret);
                let value = self.value.filter(|_| !withheld);
                Proposal { config: clean(self.file), key: clean(self.key), value, withheld, ..proposal }
            }
        })
    }
}
