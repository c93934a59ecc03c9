//! The safe file write: under a lock, whole or not at all, keeping the file's mode, owner and symlink.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::text::MAX_DOCUMENT_BYTES;

const LOCK_PATIENCE: Duration = Duration::from_secs(60);
const EDIT_ATTEMPTS: usize = 20;

/// An exclusive lock on a folder. The kernel holds it, so it leaves no file and ends with the process.
///
/// Never wait on stdin or stdout while holding one: the next stage of the pipe may be waiting for the same lock.
#[derive(Debug)]
pub struct Lock {
    _folder: Arc<File>,
}

impl Lock {
    /// Waits for the lock on an existing folder. A process may take the same lock again.
    pub fn folder(folder: &Path) -> Result<Self> {
        static HELD: Mutex<Vec<(PathBuf, Weak<File>)>> = Mutex::new(Vec::new());
        let path = folder.canonicalize()?;
        let mut held = HELD.lock().unwrap_or_else(PoisonError::into_inner);
        held.retain(|(_, file)| file.strong_count() > 0);
        if let Some(file) = held.iter().find(|(other, _)| *other == path).and_then(|(_, file)| file.upgrade()) {
            return Ok(Self { _folder: file });
        }
        let file = Arc::new(File::open(&path)?);
        let started = Instant::now();
        while let Err(error) = file.try_lock() {
            match error {
                TryLockError::Error(error) => return Err(error).context("cannot lock its folder"),
                _ if started.elapsed() > LOCK_PATIENCE => bail!("another run has held {} for a minute", path.display()),
                _ => std::thread::sleep(Duration::from_millis(2)),
            }
        }
        held.push((path, Arc::downgrade(&file)));
        Ok(Self { _folder: file })
    }
}

/// A file's next content, written beside it. Dropping it uncommitted leaves the file as it was.
#[derive(Debug)]
pub struct Replacement {
    writer: BufWriter<File>,
    temporary: PathBuf,
    target: PathBuf,
    _lock: Lock,
}

impl Replacement {
    /// Locks the file's folder, creating it if need be. A new file gets `new_mode`, less the umask.
    pub fn begin(path: &Path, new_mode: u32) -> Result<Self> {
        let (target, lock) = lock_target(path)?;
        let old = fs::metadata(&target).ok();
        if let Some(old) = &old {
            ensure!(old.is_file(), "not a regular file");
            ensure!(!old.permissions().readonly(), "the file is read-only");
        }
        // The name is fixed, so that the next run clears away what a killed one left.
        let name = target.file_name().context("not a file name")?;
        let temporary = target
            .with_file_name(format!(".thrice-{}.tmp", crate::id::short(crate::id::hash([name.as_encoded_bytes()]))));
        let _ = fs::remove_file(&temporary);
        let mode = old.as_ref().map_or(new_mode, |_| 0o600);
        let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(&temporary)?;
        let replacement = Self { writer: BufWriter::with_capacity(1 << 16, file), temporary, target, _lock: lock };
        if let Some(old) = old {
            // Only root can give a file away, and anyone else already owns what they may replace.
            let _ = fchown(replacement.writer.get_ref(), Some(old.uid()), Some(old.gid()));
            replacement.writer.get_ref().set_permissions(old.permissions())?;
        }
        Ok(replacement)
    }

    /// Puts the content on the disk, so that a full one shows before anything is committed.
    pub fn sync(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        self.writer.get_ref().sync_all()
    }

    /// Puts the content in the file's place.
    pub fn commit(mut self) -> io::Result<()> {
        self.sync()?;
        fs::rename(&self.temporary, &self.target)
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

/// What an [`edit`] did, or would do.
#[derive(Debug)]
pub struct Change {
    path: PathBuf,
    /// The text before; empty if there was no file.
    pub old: String,
    /// The text after.
    pub new: String,
}

impl Change {
    /// A unified diff, with secrets redacted. It is empty when nothing changed.
    pub fn diff(&self) -> String {
        let name = self.path.display().to_string();
        let diff = similar::TextDiff::from_lines(&self.old, &self.new).unified_diff().header(&name, &name).to_string();
        crate::redact::secrets(&diff).into_owned()
    }
}

/// Replaces a file's text by `change(text)`. A missing file is empty, and unchanged text is not written.
///
/// Agents and editors do not take our lock, so `change` runs again if the file moved on in the meantime.
pub fn edit(path: &Path, dry_run: bool, mut change: impl FnMut(&str) -> Result<String>) -> Result<Change> {
    let mut attempt = || -> Result<Option<Change>> {
        let old = read_exact(path)?;
        let new = change(&old)?;
        if !dry_run && new != old {
            let mut replacement = Replacement::begin(path, 0o666)?;
            replacement.write_all(new.as_bytes())?;
            replacement.sync()?;
            if read_exact(path)? != old {
                return Ok(None);
            }
            replacement.commit()?;
        }
        Ok(Some(Change { path: path.to_owned(), old, new }))
    };
    let mut run = || {
        let _lock = if dry_run || !path.exists() { None } else { Some(lock_target(path)?) };
        let done = (0..EDIT_ATTEMPTS).find_map(|_| attempt().transpose());
        done.unwrap_or_else(|| Err(anyhow!("another program keeps changing it; try again later")))
    };
    run().with_context(|| path.display().to_string())
}

/// A file's text exactly as stored, byte-order mark and all, so that it can be written back. A missing file is empty.
pub fn read_exact(path: &Path) -> Result<String> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(String::new()),
        Err(error) => return Err(error.into()),
        Ok(found) => {
            ensure!(found.is_file(), "not a regular file");
            ensure!(
                found.len() <= MAX_DOCUMENT_BYTES as u64,
                "larger than the limit of {} MiB",
                MAX_DOCUMENT_BYTES >> 20
            );
        }
    }
    String::from_utf8(fs::read(path)?).map_err(|_| anyhow!("not UTF-8, so it was left untouched; save it as UTF-8"))
}

/// A file's own line ending: that of its first line, so that a stray one further down changes nothing.
pub fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The path with the home folder for a leading `~`, which neither a scheduler nor a model expands.
pub fn at_home(path: &Path) -> Result<PathBuf> {
    let Ok(inside) = path.strip_prefix("~") else { return Ok(path.to_owned()) };
    let home = std::env::home_dir().with_context(|| format!("{}: there is no home folder", path.display()))?;
    Ok(home.join(inside))
}

/// The file that `path` leads to, even through a link whose target does not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        let folder = path.parent().context("not a file name")?;
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => {
                // The answer must be the same once the missing folders have been made.
                let real = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
                return Ok(folder.ancestors().find_map(real).unwrap_or_else(|| path.clone()));
            }
        }
    }
    bail!("too many levels of symbolic links")
}

fn lock_target(path: &Path) -> Result<(PathBuf, Lock)> {
    let target = resolve(path)?;
    let folder = target.parent().context("not a file name")?;
    fs::create_dir_all(folder)?;
    let lock = Lock::folder(folder)?;
    Ok((target, lock))
}
