//! The heartbeat state file. Agents write it too, each in a shape of its own, so all of those are read and kept.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};
use shared::clock::{Clock, Time};
use shared::file::{self, Change};
use shared::{text, timestamp};

const CHECKS: &str = "lastChecks";
/// Fields that give the time of the object that holds them, in lower case and without separators.
const TIME_FIELDS: [&str; 17] = [
    "lastcheck",
    "lastchecked",
    "lastcheckat",
    "lastcheckedat",
    "lastrun",
    "lastrunat",
    "lastdone",
    "last",
    "iso",
    "epoch",
    "epochms",
    "timestamp",
    "ts",
    "time",
    "at",
    "checkedat",
    "date",
];

/// What the state file says of a key.
#[derive(Clone, Debug)]
pub enum Last {
    Never,
    At(Time),
    /// Text such as "OK", where a time belongs.
    Unreadable(String),
}

/// Every key of the file. One that does not exist yet has none.
pub fn read(path: &Path, clock: &Clock) -> Result<BTreeMap<String, Last>> {
    let mut keys = BTreeMap::new();
    if path.try_exists().with_context(|| path.display().to_string())? {
        ensure!(path.is_file(), "{}: not a regular file", path.display());
        let state = parse(&text::read_file(path)?).with_context(|| path.display().to_string())?;
        collect(&state, false, clock, &mut keys);
    }
    Ok(keys)
}

fn parse(text: &str) -> Result<Map<String, Value>> {
    const ADVICE: &str = "mend it, or delete it to start afresh";
    let state = match serde_json::from_str(text) {
        Ok(Value::Object(state)) => state,
        Ok(_) => bail!("the state is not a JSON object; {ADVICE}"),
        Err(error) => bail!("the state is damaged ({error}); {ADVICE}"),
    };
    let has_room = state.get(CHECKS).is_none_or(|checks| checks.is_object() || checks.is_null());
    ensure!(has_room, "{CHECKS} is not a JSON object; {ADVICE}");
    Ok(state)
}

/// The letters and digits of a name, in lower case.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn collect(object: &Map<String, Value>, are_checks: bool, clock: &Clock, keys: &mut BTreeMap<String, Last>) {
    for (name, value) in object {
        let folded_name = folded(name);
        let holds_checks = folded_name == "lastchecks";
        let last = last(value, clock);
        let is_key = are_checks || matches!(last, Last::At(_)) || folded_name.starts_with("last") && !value.is_object();
        match value {
            Value::Object(inner) if holds_checks || !is_key => collect(inner, holds_checks, clock, keys),
            _ if is_key && !holds_checks => {
                let known = keys.entry(name.clone()).or_insert(Last::Never);
                // A key may be in the agent's own place and in ours. A time in the future is a mistake.
                let rank = |last: &Last| match last {
                    Last::At(time) => Some((*time <= clock.now(), *time)),
                    _ => None,
                };
                if rank(&last) >= rank(known) {
                    *known = last;
                }
            }
            _ => {}
        }
    }
}

fn last(value: &Value, clock: &Clock) -> Last {
    let time = match value {
        Value::Null | Value::Bool(false) => return Last::Never,
        Value::Number(number) if number.as_f64() == Some(0.0) => return Last::Never,
        Value::Number(number) => number.as_f64().and_then(|epoch| timestamp::from_epoch(epoch, clock)),
        Value::String(text) => timestamp::parse(text, clock),
        Value::Object(fields) => {
            let field = |wanted: &&str| fields.iter().find(|(name, _)| folded(name) == *wanted);
            let mut found = TIME_FIELDS.iter().filter_map(field).map(|(_, value)| last(value, clock));
            return found.find(|last| matches!(last, Last::At(_))).unwrap_or(Last::Never);
        }
        _ => None,
    };
    time.map_or_else(|| Last::Unreadable(value.to_string()), Last::At)
}

/// Records that these tasks were done now. Other keys, their order, and the file's indentation stay.
pub fn record(path: &Path, keys: &[String], dry_run: bool, clock: &Clock) -> Result<Change> {
    file::edit(path, dry_run, |old| {
        let json = old.trim_start_matches('\u{feff}');
        // An empty file may be one that was cut short, and so is not taken for a new one.
        let is_new = old.is_empty() && !path.metadata().is_ok_and(|found| found.len() == 0);
        let mut state = if is_new { Map::new() } else { parse(json)? };
        let checks = state.entry(CHECKS).or_insert(Value::Null);
        for key in keys {
            let now = in_the_style_of(checks, key, clock.now());
            match &mut checks[key] {
                Value::Object(fields) => drop(fields.insert("lastCheck".to_owned(), now)),
                value => *value = now,
            }
        }
        let indented =
            json.lines().find_map(|line| Some(&line[..line.find('"')?]).filter(|indent| indent.trim().is_empty()));
        let mut new = old.as_bytes()[..old.len() - json.len()].to_vec();
        state.serialize(&mut Serializer::with_formatter(
            &mut new,
            PrettyFormatter::with_indent(indented.unwrap_or("  ").as_bytes()),
        ))?;
        let new = String::from_utf8(new)? + "\n";
        Ok(new.replace('\n', file::newline(old)))
    })
}

/// The time as an epoch if the key or its neighbours use one, since the agent's own scripts may read it.
fn in_the_style_of(checks: &Value, key: &str, now: Time) -> Value {
    let neighbours = checks.as_object().into_iter().flat_map(Map::values);
    let example = checks.get(key).into_iter().chain(neighbours).find(|value| match value {
        Value::String(text) => text.starts_with(|c: char| c.is_ascii_digit()),
        value => value.is_number(),
    });
    match example.and_then(Value::as_f64) {
        Some(1e11..) => now.timestamp_millis().into(),
        Some(_) => now.timestamp().into(),
        None => now.to_rfc3339().into(),
    }
}
