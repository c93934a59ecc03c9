//! The targets file: what each job should take.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};
use shared::record::{figure_in, job_key};
use shared::{text, yaml};

const DEFAULT: &str = "_default";

/// Each unit with its size. One that ends another comes after it.
type Units = [(&'static str, f64)];
const SECONDS: &Units = &[
    ("minutes", 60.0),
    ("minute", 60.0),
    ("mins", 60.0),
    ("min", 60.0),
    ("m", 60.0),
    ("seconds", 1.0),
    ("second", 1.0),
    ("secs", 1.0),
    ("sec", 1.0),
    ("ms", 0.001),
    ("s", 1.0),
];
const TOKENS: &Units = &[("tokens", 1.0), ("token", 1.0)];

#[derive(Clone, Debug, Default)]
pub struct Target {
    /// Its key, as the file spells it.
    pub name: String,
    pub duration_sec: Option<f64>,
    pub tokens: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Targets {
    by_job: BTreeMap<String, Target>,
    default: Option<Target>,
}

impl Targets {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::read_file(path)?).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let entries =
            yaml::parse_unique::<Entries>(text).context("not a map of jobs to their duration_sec and tokens")?;
        let mut targets = Self::default();
        for (name, fields) in entries {
            let target = Target::new(&name, &fields).with_context(|| name.clone())?;
            let other = if name.eq_ignore_ascii_case(DEFAULT) {
                targets.default.replace(target)
            } else {
                targets.by_job.insert(job_key(&name), target)
            };
            if let Some(other) = other {
                bail!("{} and {name} name the same job; keep one", other.name);
            }
        }
        ensure!(targets.default.is_some() || !targets.by_job.is_empty(), "it has no targets; add a job or {DEFAULT}");
        Ok(targets)
    }

    /// Whether the job has an entry of its own.
    pub fn lists(&self, key: &str) -> bool {
        self.by_job.contains_key(key)
    }

    /// The job's own target, with the default for what that leaves out.
    pub fn of(&self, key: &str) -> Option<Target> {
        let (target, default) = (self.by_job.get(key).or(self.default.as_ref())?, self.default.as_ref());
        Some(Target {
            name: target.name.clone(),
            duration_sec: target.duration_sec.or(default.and_then(|default| default.duration_sec)),
            tokens: target.tokens.or(default.and_then(|default| default.tokens)),
        })
    }
}

type Entries = BTreeMap<String, Map<String, Value>>;

impl Target {
    fn new(name: &str, fields: &Map<String, Value>) -> Result<Self> {
        let mut target = Self { name: name.to_owned(), ..Self::default() };
        for (field, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let (slot, units) = match field.trim().to_lowercase().as_str() {
                "duration_sec" => (&mut target.duration_sec, SECONDS),
                "tokens" => (&mut target.tokens, TOKENS),
                // Ignoring a misspelt target would judge the job by the default without a word.
                other if other.contains("token") || other.contains("duration") => {
                    bail!("{field} is not a target; use duration_sec or tokens")
                }
                _ => continue,
            };
            *slot =
                Some(limit(value, units).with_context(|| format!("{field} must be a number from 0 up, not {value}"))?);
        }
        ensure!(target.duration_sec.or(target.tokens).is_some(), "it has neither duration_sec nor tokens");
        Ok(target)
    }
}

/// A number, or the top of a range such as `120-180`, perhaps followed by one of the `units`.
fn limit(value: &Value, units: &Units) -> Option<f64> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let text = text.trim().to_lowercase();
    let bare = |(unit, size): &(&str, f64)| Some((text.strip_suffix(unit)?, *size));
    let (text, size) = units.iter().find_map(bare).unwrap_or((&text, 1.0));
    let top = text.split_once(['-', '–', '~']).filter(|(low, _)| figure_in(low).is_some()).map(|(_, top)| top);
    figure_in(top.unwrap_or(text)).filter(|limit| *limit >= 0.0).map(|limit| limit * size)
}
