//! Sets one key in a config file that the user has allowed, and takes that back.
//!
//! The file is never written anew from its parsed form, which would change its quoting, numbers and layout. Only the
//! value's own bytes are replaced, by [`json`] or [`yaml`], and the result must parse to the old document with that one
//! change. Anything else is refused, with the edit to make.

mod json;
mod yaml;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use shared::file::{self, Replacement};
use shared::record::Proposal;
use shared::{redact, state, text};

use crate::wording::WORDS;

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

/// The files that the user has listed: each as it was named, and where that leads.
pub struct Allowed(Vec<(PathBuf, PathBuf)>);

impl Allowed {
    pub fn new(files: &[PathBuf]) -> Result<Self> {
        let files = files.iter().filter(|file| !file.as_os_str().is_empty()).map(|file| file::at_home(file));
        let with_target = |named: PathBuf| file::resolve(&named).map(|real| (named, real));
        files.map(|named| with_target(named?)).collect::<Result<_>>().map(Self)
    }

    /// The listed file that a proposal means. A log often gives only the end of a path.
    fn pick(&self, wanted: Option<&str>) -> Result<PathBuf> {
        let path = wanted.map(|wanted| file::at_home(wanted.as_ref())).transpose()?;
        let exact = path.as_deref().and_then(|path| file::resolve(path).ok());
        if let Some((_, real)) = self.0.iter().find(|(_, real)| Some(real) == exact.as_ref()) {
            return Ok(real.clone());
        }
        let is_meant = |listed: &Path| path.as_ref().is_none_or(|path| listed.ends_with(path));
        let mut meant = self.0.iter().filter(|(named, real)| is_meant(named) || is_meant(real));
        match (meant.next(), meant.next(), wanted) {
            (Some((_, real)), None, _) => Ok(real.clone()),
            (Some(_), Some(_), _) => bail!("several allowed files fit; choose one with --config FILE"),
            (None, _, Some(wanted)) => bail!("{wanted} is not an allowed file; list it with --allow or THRICE_ALLOW"),
            (None, _, None) => bail!("no file is allowed; list one with --allow or THRICE_ALLOW"),
        }
    }
}

/// Whether a value must be kept out of diffs and the ledger, by its own shape or by its key's name.
pub fn is_secret(key: &str, value: &Value) -> bool {
    let could_be_one = value.is_string() || value.is_array() || value.is_object();
    could_be_one && is_named_like_a_secret(key) || redact::secrets(&value.to_string()).contains(redact::MARK)
}

/// Only words that are known to be harmless are let off, since `apikey` and `dbpass` have no word boundary.
fn is_named_like_a_secret(key: &str) -> bool {
    let mut spaced = String::new();
    for c in key.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    let spaced = spaced.to_lowercase();
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let is = |section, word: &str| WORDS.entries(section).any(|entry| entry == word);
    let is_secret = |at: usize| {
        WORDS.entries("secret").any(|name| words[at].contains(name))
            && !is("harmless", words[at])
            && !is("harmless", &words[at.saturating_sub(1)..=at].join(" "))
    };
    (0..words.len()).any(is_secret) && !words.last().is_some_and(|last| is("describes", last))
}

/// One key of one file, and its new value.
pub struct Setting {
    pub file: PathBuf,
    key: String,
    value: Value,
}

impl Setting {
    /// What a proposal asks for, if the user allows it.
    pub fn of(proposal: &Proposal, allowed: &Allowed) -> Result<Self> {
        let unplaced = Self::applied_by(proposal)?;
        Ok(Self { file: allowed.pick(proposal.config.as_deref())?, ..unplaced })
    }

    /// What an approved proposal did.
    pub fn applied_by(proposal: &Proposal) -> Result<Self> {
        let named = proposal.key.clone().zip(proposal.value.clone());
        let (key, value) = named.context(proposal.lacks().unwrap_or("it is not a config_update"))?;
        Ok(Self { file: proposal.config.clone().unwrap_or_default().into(), key, value })
    }

    /// What [`Self::apply`] would change.
    pub fn diff(&self) -> Result<String> {
        let change = file::edit(&self.file, true, |old| self.set(old, &self.value))?;
        self.describe(&change.old, &change.new)
    }

    /// Makes the change that was `shown`, and returns the path of the backup.
    pub fn apply(&self, id: &str, shown: &str) -> Result<String> {
        let backup = state::folder()?.join("backups").join(format!("{id}.bak"));
        file::edit(&self.file, false, |old| {
            let new = self.set(old, &self.value)?;
            ensure!(self.describe(old, &new)? == shown, "the key changed just now, so nothing was done; look again");
            // A run that was killed after the edit has left the true backup.
            if new != *old || !backup.exists() {
                // A config file holds keys, so its copy goes to the private folder, not beside it where git would see it.
                let mut copy = Replacement::begin(&backup, 0o600).context("cannot write the backup")?;
                copy.write_all(old.as_bytes())?;
                copy.commit()?;
            }
            Ok(new)
        })?;
        Ok(backup.display().to_string())
    }

    /// Gives the key its old value again, keeping whatever else was edited since, and returns the diff.
    pub fn revert(&self, backup: &Path, dry_run: bool) -> Result<String> {
        const REMEDY: &str = "take the edit back yourself, and run undo with --by-hand";
        ensure!(backup.is_file(), "the backup {} is gone; {REMEDY}", backup.display());
        let before = file::read_exact(backup)?;
        let (applied, old_value) = (self.set(&before, &self.value)?, self.get(&before)?);
        let change = file::edit(&self.file, dry_run, |now| match (self.get(now)?, &old_value) {
            _ if now == applied => Ok(before.clone()),
            (value, _) if value == old_value => Ok(now.to_owned()),
            (Some(value), Some(old_value)) if value == self.value => self.set(now, old_value),
            _ => bail!("it has been edited since, and the old text is in {}; {REMEDY}", backup.display()),
        })?;
        self.describe(&change.old, &change.new)
    }

    /// A diff of the key alone. Its line, or the lines around it, may hold secrets of shapes that nobody knows.
    fn describe(&self, old: &str, new: &str) -> Result<String> {
        let (old, new) = (self.get(old)?, self.get(new)?);
        let (name, key) = (self.file.display(), text::one_line(&self.key));
        let line = |sign: char, value: &Option<Value>| match value {
            None => String::new(),
            Some(value) if is_secret(&key, value) => format!("{sign}{key}: {}\n", redact::MARK),
            Some(value) => format!("{sign}{key}: {value}\n"),
        };
        let lines = if old == new { line(' ', &old) } else { line('-', &old) + &line('+', &new) };
        Ok(format!("--- {name}\n+++ {name}\n{lines}"))
    }

    fn get(&self, text: &str) -> Result<Option<Value>> {
        let (document, path) = (self.parse(text)?, self.path()?);
        let found = path.iter().try_fold(&document, |value, step| match value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            value => value.get(step),
        });
        Ok(found.cloned())
    }

    fn set(&self, text: &str, value: &Value) -> Result<String> {
        let edit = || {
            let (path, mut expected) = (self.path()?, self.parse(text)?);
            let slot = slot(&mut expected, &path)?;
            ensure!(!slot.is_object(), "{} is a whole section, not one value", self.key);
            if slot == value {
                return Ok(text.to_owned());
            }
            slot.clone_from(value);
            let (mark, body) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
            let edited = if self.is_json()? { json::set(body, &path, value) } else { yaml::set(body, &path, value) }?;
            ensure!(self.parse(&edited).is_ok_and(|found| found == expected), "the key cannot be changed on its own");
            Ok(format!("{mark}{edited}"))
        };
        let shown = if is_secret(&self.key, value) { "its old value".to_owned() } else { value.to_string() };
        edit().map_err(|error| {
            anyhow!("{error:#}; set {} to {shown} yourself, and run this again with --by-hand", self.key)
        })
    }

    fn parse(&self, text: &str) -> Result<Value> {
        let text = text.trim_start_matches('\u{feff}');
        ensure!(!text.trim().is_empty(), "the file is missing or empty");
        ensure!(text.len() <= MAX_BYTES, "it is larger than the limit of {} MiB", MAX_BYTES >> 20);
        if self.is_json()? {
            serde_json::from_str(text).context("it is not plain JSON, so rewriting it could lose comments")
        } else {
            shared::yaml::parse(text)
        }
    }

    fn is_json(&self) -> Result<bool> {
        match self.file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "json" | "jsonc" | "json5" => Ok(true),
            "yaml" | "yml" => Ok(false),
            _ => bail!("only .json and .yaml files are edited"),
        }
    }

    /// The key's steps. A JSON pointer reaches names that hold dots.
    fn path(&self) -> Result<Vec<String>> {
        let path: Vec<String> = match self.key.strip_prefix('/') {
            Some(pointer) => pointer.split('/').map(|step| step.replace("~1", "/").replace("~0", "~")).collect(),
            None => self.key.split('.').map(str::to_owned).collect(),
        };
        ensure!(path.len() <= MAX_DEPTH && path.iter().all(|step| !step.is_empty()), "the key is not one like a.b.c");
        Ok(path)
    }
}

/// The place of a value. Only the last step may be new: a missing section more likely means a key that was made up.
fn slot<'a>(mut value: &'a mut Value, path: &[String]) -> Result<&'a mut Value> {
    for (step, depth) in path.iter().zip(1..) {
        let next = match value {
            Value::Array(items) => step.parse::<usize>().ok().and_then(|index| items.get_mut(index)),
            Value::Object(fields) => match depth == path.len() {
                true => Some(fields.entry(step).or_insert(Value::Null)),
                false => fields.get_mut(step),
            },
            _ => None,
        };
        value = next.with_context(|| format!("it has no {}", path[..depth].join(".")))?;
    }
    Ok(value)
}
