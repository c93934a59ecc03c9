//! Thrice's private files: versioned JSON lines in the state folder.
//!
//! A file is a header line, its records, and an end line. It is only ever replaced whole, so readers need no lock, a
//! crash leaves the old file, and a missing end line can only mean that something else cut it short.

use std::fs::{DirBuilder, File};
use std::io::{BufReader, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::file::{Lock, Replacement};
use crate::text::Lines;

/// How the first line of every state file starts, by which folder walks know to skip it.
pub const SIGNATURE: &str = r#"{"thrice":"#;
const END: &str = r#"{"thrice":"end"}"#;

/// `$THRICE_STATE`, else `$XDG_STATE_HOME/thrice`, else `~/.local/state/thrice`.
pub fn folder() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("THRICE_STATE")
        .or_else(|| variable("XDG_STATE_HOME").map(|base| base.join("thrice")))
        .or_else(|| std::env::home_dir().map(|home| home.join(".local/state/thrice")))
        .context("there is no home folder; set THRICE_STATE")
}

/// Creates the state folder if need be, and locks it for a read-then-write.
pub fn lock() -> Result<Lock> {
    let folder = folder()?;
    let take = || {
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        Lock::folder(&folder)
    };
    take().with_context(|| folder.display().to_string())
}

#[derive(Deserialize, Serialize)]
struct Header {
    thrice: String,
    version: u32,
}

/// One of the state files.
#[derive(Clone, Copy, Debug)]
pub struct StateFile {
    /// The file is `<name>.jsonl`.
    pub name: &'static str,
    /// The newest format that this build reads, and the one it writes.
    pub version: u32,
}

impl StateFile {
    /// Where the file is.
    pub fn path(self) -> Result<PathBuf> {
        Ok(folder()?.join(format!("{}.jsonl", self.name)))
    }

    /// Calls `each` with every record's line. A missing file has none; a damaged or newer one is an error.
    pub fn read(self, each: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let path = self.path()?;
        self.read_at(&path, each).with_context(|| path.display().to_string())
    }

    fn read_at(self, path: &Path, mut each: impl FnMut(&str) -> Result<()>) -> Result<()> {
        const REMEDY: &str = "restore the file from a backup, or move it away to start afresh";
        let mut lines = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            file => Lines::new(BufReader::with_capacity(1 << 16, file?)),
        };
        let header = lines.next_line()?.and_then(|(_, line)| serde_json::from_str::<Header>(&line.ok()?).ok());
        let Some(Header { version, .. }) = header.filter(|header| header.thrice == self.name) else {
            bail!("line 1 is not the header of a Thrice {}; {REMEDY}", self.name);
        };
        ensure!(version <= self.version, "a newer Thrice wrote it (version {version}); upgrade Thrice");
        let mut ended = false;
        while let Some((number, line)) = lines.next_line()? {
            let line = line.map_err(|long| anyhow!("line {number}: {long}; {REMEDY}"))?;
            if !line.is_empty() {
                ended = line == END;
                match if ended { Ok(()) } else { each(&line) } {
                    Err(error) if error.is::<serde_json::Error>() => {
                        bail!("line {number} is damaged ({error}); {REMEDY}")
                    }
                    result => result?,
                }
            }
        }
        ensure!(ended, "the file is cut short; {REMEDY}");
        Ok(())
    }

    /// Starts the file's next content, with mode 600. Take [`lock`] first if it depends on the present content.
    pub fn rewrite(self) -> Result<StateWriter> {
        let (_lock, path) = (lock()?, self.path()?);
        let file = Replacement::begin(&path, 0o600).with_context(|| path.display().to_string())?;
        let mut writer = StateWriter { file, path };
        writer.record(&Header { thrice: self.name.to_owned(), version: self.version })?;
        Ok(writer)
    }
}

/// The next content of a state file.
#[derive(Debug)]
pub struct StateWriter {
    file: Replacement,
    path: PathBuf,
}

impl StateWriter {
    /// Adds a record that is already JSON.
    pub fn line(&mut self, json: &str) -> Result<()> {
        writeln!(self.file, "{json}").with_context(|| self.path.display().to_string())
    }

    /// Adds a record.
    pub fn record(&mut self, record: &impl Serialize) -> Result<()> {
        self.line(&serde_json::to_string(record)?)
    }

    /// Ends the content and puts it in the file's place.
    pub fn commit(mut self) -> Result<()> {
        self.line(END)?;
        self.file.commit().with_context(|| self.path.display().to_string())
    }
}
