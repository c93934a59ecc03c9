//! The journal: events from machine-written sources, kept after the agents have forgotten them.
//!
//! Tonight's events go to a spool while they are printed. Then, under the lock, the old journal and the spool are merged
//! into the new journal, and what is to be replayed goes to a second spool. That is printed once the lock is released,
//! since the next stage of the pipe may be waiting for it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{Days, NaiveDate};
use serde::{Deserialize, Serialize};
use shared::clock::Time;
use shared::record::{Kind, Source};
use shared::redact;
use shared::state::{self, StateFile, StateWriter};

use crate::input::STDIN;
use crate::options::Options;
use crate::sink::Written;

const FILE: StateFile = StateFile { name: "journal", version: 1 };
const KEPT: Days = Days::new(90);
/// A clock that is further ahead of the last run than this is doubted, until it has kept going for [`DAYS_OF_DOUBT`].
const BELIEVABLE_DAYS: i64 = 366;
const DAYS_OF_DOUBT: i64 = 7;

/// A line of the journal: its calendar, the path that the following events came from, or an event.
#[derive(Deserialize)]
struct Line<'a> {
    calendar: Option<Calendar>,
    #[serde(borrow)]
    from: Option<Cow<'a, str>>,
    kind: Option<Kind>,
    id: Option<&'a str>,
    day: Option<NaiveDate>,
    time: Option<Time>,
}

/// What the journal believes the date to be, so that one run under a wrong clock cannot empty it.
#[derive(Clone, Copy, Deserialize, Serialize)]
struct Calendar {
    today: NaiveDate,
    /// The first date shown by a clock that leapt ahead.
    #[serde(skip_serializing_if = "Option::is_none")]
    doubted: Option<NaiveDate>,
}

impl Calendar {
    fn advanced_to(self, today: NaiveDate) -> Self {
        let days_since = |day: NaiveDate| (today - day).num_days();
        let doubted = self.doubted.filter(|day| (0..=BELIEVABLE_DAYS).contains(&days_since(*day))).unwrap_or(today);
        if days_since(self.today) <= BELIEVABLE_DAYS || days_since(doubted) >= DAYS_OF_DOUBT {
            Self { today: today.max(self.today), doubted: None }
        } else {
            Self { doubted: Some(doubted), ..self }
        }
    }
}

fn first_day_kept(today: NaiveDate) -> NaiveDate {
    today.checked_sub_days(KEPT).unwrap_or(NaiveDate::MIN)
}

/// One run's use of the journal.
pub struct Journal<'a> {
    options: &'a Options,
    /// Each path that was asked for: as it was given, and as the journal names it.
    roots: Vec<(&'a Path, PathBuf)>,
    fresh: Spool,
    fresh_ids: Vec<u64>,
    /// The file whose events are being spooled.
    file: PathBuf,
}

impl<'a> Journal<'a> {
    pub fn open(roots: &'a [PathBuf], options: &'a Options) -> Result<Self> {
        let roots = roots.iter().map(|root| (root.as_path(), lasting_name(root))).collect();
        Ok(Self { options, roots, fresh: Spool::new()?, fresh_ids: Vec::new(), file: PathBuf::new() })
    }

    /// Keeps an event of `file`, unless a person can edit its source: then it is read afresh, and a deletion counts.
    pub fn keep(&mut self, file: &Path, event: &Written, json: &[u8]) -> Result<()> {
        let is_machine_written = matches!(event.source, Some(Source::Transcript | Source::Cron | Source::Log));
        let is_recent = event.day.is_some_and(|day| day >= first_day_kept(self.options.clock.today()));
        if !is_machine_written || !is_recent || event.kind == Kind::Note {
            return Ok(());
        }
        if self.file.as_os_str() != file.as_os_str() {
            file.clone_into(&mut self.file);
            let name = self.roots.iter().find_map(|(given, name)| Some(name.join(file.strip_prefix(given).ok()?)));
            let name: PathBuf = name.unwrap_or_else(|| lasting_name(file)).components().collect();
            self.fresh.add(from_line(&name.to_string_lossy()).as_bytes())?;
        }
        self.fresh_ids.push(event.id);
        self.fresh.add(json)
    }

    /// Saves the journal, and gives the remembered events that were asked for and not read again.
    pub fn save(mut self) -> Result<Replay> {
        self.fresh_ids.sort_unstable();
        let mut replay = Spool::new()?;
        let _lock = state::lock()?;
        let mut next = FILE.rewrite()?;
        self.carry_over(&mut next, &mut replay)?;
        for line in self.fresh.into_lines()? {
            next.line(&line?)?;
        }
        next.commit()?;
        Ok(Replay(replay))
    }

    fn carry_over(&self, next: &mut StateWriter, replay: &mut Spool) -> Result<()> {
        let today = self.options.clock.today();
        let mut calendar = None;
        let (mut unwritten_from, mut is_asked_for) = (None, false);
        FILE.read(|json| {
            let line: Line<'_> = serde_json::from_str(json)?;
            if calendar.is_none() {
                let advanced = line.calendar.unwrap_or(Calendar { today, doubted: None }).advanced_to(today);
                next.record(&serde_json::json!({"calendar": advanced}))?;
                calendar = Some(advanced);
            }
            if let Some(from) = &line.from {
                (unwritten_from, is_asked_for) = (Some(from_line(from)), self.is_asked_for(Path::new(&**from)));
            }
            if line.calendar.is_some() || line.from.is_some() {
                return Ok(());
            }
            let (kind, id, day) = line.event()?;
            let is_expired = day < first_day_kept(calendar.map_or(today, |calendar| calendar.today.min(today)));
            // What was read again replaces what was kept: a turn may have gone on since.
            if is_expired || (is_asked_for && self.fresh_ids.binary_search(&id).is_ok()) {
                return Ok(());
            }
            unwritten_from.take().map_or(Ok(()), |from| next.line(&from))?;
            let is_wanted = self.options.wants(kind) && !self.options.is_too_old(line.time, Some(day));
            if is_asked_for && is_wanted && day >= first_day_kept(today) {
                replay.add(json.as_bytes())?;
            }
            next.line(json)
        })?;
        match calendar {
            Some(_) => Ok(()),
            None => next.record(&serde_json::json!({"calendar": Calendar { today, doubted: None }})),
        }
    }

    /// Whether tonight's walk would have read this file, if it were still there.
    fn is_asked_for(&self, file: &Path) -> bool {
        self.roots.iter().any(|(given, name)| {
            let is_excluded =
                |below: &Path| self.options.excludes(&given.join(below).components().collect::<PathBuf>());
            file.strip_prefix(name).is_ok_and(|below| !below.ancestors().any(is_excluded))
        })
    }
}

impl Line<'_> {
    fn event(&self) -> serde_json::Result<(Kind, u64, NaiveDate)> {
        let fields = || Some((self.kind?, u64::from_str_radix(self.id?, 16).ok()?, self.day?));
        fields().ok_or_else(|| serde::de::Error::custom("an event needs a kind, an id and a day"))
    }
}

/// Remembered events, ready to print.
pub struct Replay(Spool);

impl Replay {
    /// Calls `each` with every event's kind, id and JSON.
    pub fn for_each(self, mut each: impl FnMut(Kind, u64, &str) -> Result<()>) -> Result<()> {
        for json in self.0.into_lines()? {
            let json = json?;
            let (kind, id, _) = serde_json::from_str::<Line<'_>>(&json)?.event()?;
            each(kind, id, &json)?;
        }
        Ok(())
    }
}

fn from_line(path: &str) -> String {
    serde_json::json!({"from": redact::secrets(path)}).to_string()
}

/// A name for a path that is the same from any working folder, and after the path is gone. A link to a file keeps its
/// own name, since `current.log` leads to another file each day.
fn lasting_name(path: &Path) -> PathBuf {
    if path == Path::new(STDIN) {
        return path.to_owned();
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut folders = path.ancestors().filter(|folder| folder.is_dir());
    let resolved = folders.find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)));
    redact::secrets(&resolved.unwrap_or_else(|| path.clone()).to_string_lossy()).into_owned().into()
}

/// Lines in a private file without a name, which goes with the process.
struct Spool(BufWriter<File>);

impl Spool {
    const TROUBLE: &str = "cannot write the journal's temporary file";

    fn new() -> Result<Self> {
        // Taking the lock creates the state folder. `/tmp` is often in memory, and a spool can be large.
        drop(state::lock()?);
        let folder = state::folder()?;
        let file =
            tempfile::tempfile_in(&folder).with_context(|| format!("{}: {}", folder.display(), Self::TROUBLE))?;
        Ok(Self(BufWriter::with_capacity(1 << 16, file)))
    }

    fn add(&mut self, line: &[u8]) -> Result<()> {
        self.0.write_all(line).and_then(|()| self.0.write_all(b"\n")).context(Self::TROUBLE)
    }

    fn into_lines(self) -> Result<impl Iterator<Item = std::io::Result<String>>> {
        let mut file = self.0.into_inner().map_err(std::io::IntoInnerError::into_error).context(Self::TROUBLE)?;
        file.rewind()?;
        Ok(BufReader::with_capacity(1 << 16, file).lines())
    }
}
