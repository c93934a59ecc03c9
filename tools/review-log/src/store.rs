//! Gives a review a file of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shared::clock::{Clock, Time};
use shared::file::{Lock, Replacement};
use shared::id;
use shared::record::{Event, ReviewFile};
use unicode_normalization::UnicodeNormalization;

use crate::answers::Draft;

/// With the time and a sequence number, this stays under the 255 bytes that file systems allow a name.
const MAX_STEM_BYTES: usize = 200;

/// A job's name as it starts a file name: letters, digits and `-`, with one `_` for each run of anything else.
fn job_stem(name: &str) -> String {
    let name: String = name.nfc().collect();
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("_");
    let fitting = stem.char_indices().take_while(|(at, _)| *at < MAX_STEM_BYTES).map(|(_, c)| c);
    if stem.is_empty() { "job".to_owned() } else { fitting.collect() }
}

/// Writes the review, and gives the event that `log-extract` will read from it.
pub fn keep(draft: Draft, workspace: &Path, time: Time, clock: &Clock) -> Result<Event> {
    let folder = workspace.join("memory/self-review").join(time.date_naive().to_string());
    let stem = format!("{}_{}", job_stem(&draft.job), time.format("%H%M%S"));
    let mut file = ReviewFile::new(&draft.job, time, &draft.review, draft.remarks);
    let path = create(&mut file, &folder, &stem).with_context(|| format!("cannot write in {}", folder.display()))?;
    let (event, hash, _) = file.event(clock);
    Ok(Event { id: Some(id::event(hash)), file: Some(path.display().to_string()), ..event })
}

fn create(file: &mut ReviewFile, folder: &Path, stem: &str) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    // Held from choosing the name until the file has it, so that two reviews in one second cannot choose the same.
    let _lock = Lock::folder(folder)?;
    let named = |sequence| match sequence {
        1 => (sequence, folder.join(format!("{stem}.yaml"))),
        _ => (sequence, folder.join(format!("{stem}_{sequence}.yaml"))),
    };
    let (sequence, path) =
        (1..u32::MAX).map(named).find(|(_, path)| path.symlink_metadata().is_err()).context("no free file name")?;
    file.set_sequence(sequence);
    let mut new = Replacement::begin(&path, 0o666)?;
    new.write_all(file.to_yaml()?.as_bytes())?;
    new.commit()?;
    Ok(path)
}
