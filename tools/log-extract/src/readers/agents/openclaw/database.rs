//! OpenClaw's SQLite stores, read while the gateway writes to them.
//!
//! The same files hold provider credentials, so only the tables named here are ever selected from. Tables and columns
//! are probed for, since they come and go between releases.

use std::borrow::Cow;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row, params};
use shared::id;
use shared::record::{Event, Kind, Origin, Source};
use shared::text::{self, Lines};

use super::Session;
use super::runs::{History, Run};
use crate::input::{Input, decompressed};
use crate::readers::agents::conversation::Conversation;
use crate::readers::agents::json;
use crate::readers::agents::judge::{self, Ending, Intent};
use crate::readers::agents::parts::side_by_side;
use crate::readers::agents::transcript::{NOT_UNDERSTOOD, Transcript, Understanding};
use crate::sink::Sink;

const BUSY_PATIENCE: Duration = Duration::from_secs(5);
/// Rows are fetched in pages of about this size, so that no read stays open while stdout is blocked.
const PAGE_BYTES: usize = 1 << 20;
/// Rows this long before `--since` are still read, since they may start a turn that ends after it.
const TURN_MARGIN_MS: i64 = 24 * 3600 * 1000;
/// Jumps from one session to the next in the index, where `DISTINCT` would walk through every row.
const SESSIONS: &str = "WITH RECURSIVE sessions(id) AS (SELECT min(session_id) FROM transcript_events UNION ALL \
                        SELECT (SELECT min(session_id) FROM transcript_events WHERE session_id > sessions.id) \
                        FROM sessions WHERE id NOT NULL) SELECT id FROM sessions WHERE id NOT NULL";

pub fn read(input: Input, sink: &mut Sink<'_>) -> Result<()> {
    // Closing any handle on the file would release SQLite's locks, so ours goes first.
    let Input { path, body, .. } = input;
    drop(body);
    let since = sink.options.since.map_or(i64::MIN, |since| since.timestamp_millis() - TURN_MARGIN_MS);
    let database = Database::open(&path, since).context("cannot open the database")?;
    let has = |table| database.tables.iter().any(|name| name == table);
    let mut parts = Vec::new();
    if has("transcript_events") {
        parts.push(database.transcripts(sink));
    }
    if has("session_transcript_archives") {
        parts.push(database.archives(sink));
    }
    // Where both tables exist they hold the same runs, and this one says more.
    if has("cron_run_logs") {
        parts.push(database.runs("cron_run_logs", "entry_json, job_id, NULL, ts, NULL", "ts >= ?2", sink));
    } else if has("task_runs") {
        let columns = "detail_json, source_id, label, ended_at, started_at";
        parts.push(database.runs("task_runs", columns, "runtime = 'cron' AND ended_at >= ?2", sink));
    }
    if database.has_column("task_runs", "detail_json")? {
        parts.push(database.background_failures(sink));
    }
    let is_main_table_there = ["transcript_events", "cron_run_logs", "task_runs"].into_iter().any(has);
    if !is_main_table_there && !has_older_store(&path) {
        bail!("it has no transcript_events, cron_run_logs or task_runs table; {NOT_UNDERSTOOD}");
    }
    parts.into_iter().try_for_each(|part| part.context("cannot read the database")?.insist())
}

/// Releases that still keep their history in files have these databases too, for other things.
fn has_older_store(database: &Path) -> bool {
    ["../sessions/sessions.json", "../cron/jobs.json"].iter().any(|index| database.with_file_name(index).is_file())
}

struct Database {
    path: PathBuf,
    connection: Connection,
    tables: Vec<String>,
    /// Epoch milliseconds.
    since: i64,
}

/// Decompresses rows. Setting one up takes longer than most rows do, so a thread keeps it.
#[derive(Default)]
struct Unpacker {
    context: zstd::bulk::Decompressor<'static>,
    buffer: Vec<u8>,
}

impl Unpacker {
    fn text(&mut self, frame: &[u8]) -> std::io::Result<Cow<'_, str>> {
        // The capacity is the limit, and costs nothing until it is written to.
        self.buffer.clear();
        self.buffer.reserve_exact(text::MAX_LINE_BYTES);
        self.context.decompress_to_buffer(frame, &mut self.buffer)?;
        Ok(text::lossy(&self.buffer))
    }
}

/// A row whose first column orders it, and whose others are text, blobs, numbers or NULL.
struct Fetched {
    position: i64,
    values: Vec<Option<Vec<u8>>>,
}

impl Fetched {
    fn of(row: &Row<'_>) -> rusqlite::Result<Self> {
        let value = |column| {
            Ok(match row.get_ref(column)? {
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes.to_vec()),
                ValueRef::Integer(number) => Some(number.to_string().into_bytes()),
                ValueRef::Null | ValueRef::Real(_) => None,
            })
        };
        let values = (1..row.as_ref().column_count()).map(value).collect::<rusqlite::Result<_>>()?;
        Ok(Self { position: row.get(0)?, values })
    }

    fn line(&self) -> u64 {
        self.position.unsigned_abs()
    }

    fn text(&self, column: usize) -> Option<Cow<'_, str>> {
        self.values[column].as_deref().map(text::lossy)
    }

    fn number(&self, column: usize) -> Option<i64> {
        self.text(column)?.parse().ok()
    }
}

impl Database {
    fn open(path: &Path, since: i64) -> Result<Self> {
        // Not `immutable`: that would miss the recent rows, which are still in the write-ahead log.
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(std::path::absolute(path)?, flags).map_err(plain)?;
        connection.busy_timeout(BUSY_PATIENCE)?;
        let tables = strings(&connection, "SELECT name FROM sqlite_master WHERE type = 'table'")?;
        Ok(Self { path: path.to_owned(), connection, tables, since })
    }

    fn has_column(&self, table: &str, column: &str) -> Result<bool> {
        Ok(strings(&self.connection, &format!("SELECT name FROM pragma_table_info('{table}')"))?
            .iter()
            .any(|name| name == column))
    }

    /// Calls `each` with every row of a query, in which `?1` is the last position seen, `?2` is the time to start from,
    /// and `?3` is `subject`.
    fn each_row(&self, query: &str, subject: &str, mut each: impl FnMut(Fetched)) -> Result<()> {
        let mut statement = self.connection.prepare_cached(query).map_err(plain)?;
        let mut position = i64::MIN;
        loop {
            let (mut page, mut bytes) = (Vec::new(), 0);
            let count = statement.parameter_count();
            let mut rows = statement.query(&params![position, self.since, subject][..count]).map_err(plain)?;
            while bytes < PAGE_BYTES
                && let Some(row) = rows.next().map_err(plain)?
            {
                let row = Fetched::of(row)?;
                bytes += size_of::<Fetched>() + row.values.iter().flatten().map(Vec::len).sum::<usize>();
                position = row.position;
                page.push(row);
            }
            drop(rows);
            page.into_iter().for_each(&mut each);
            if bytes < PAGE_BYTES {
                return Ok(());
            }
        }
    }

    fn transcripts(&self, sink: &mut Sink<'_>) -> Result<Understanding> {
        let compressed = if self.has_column("transcript_events", "event_zstd")? { "event_zstd" } else { "NULL" };
        let query = format!(
            "SELECT seq, event_json, {compressed} FROM transcript_events \
             WHERE session_id = ?3 AND seq > ?1 AND created_at >= ?2 ORDER BY seq"
        );
        let mut keys = foldhash::HashMap::default();
        if self.has_column("session_windows", "session_key")? {
            let query = "SELECT rowid, session_id, session_key FROM session_windows WHERE rowid > ?1 ORDER BY rowid";
            self.each_row(query, "", |row| {
                keys.extend(row.text(0).zip(row.text(1)).map(|(id, key)| (id.into_owned(), key.into_owned())));
            })?;
        }
        let (path, since) = (&self.path, self.since);
        let read = |(own, unpacker): &mut (Option<Self>, Unpacker), id: &String, sink: &mut Sink<'_>| {
            let database = match own {
                Some(database) => database,
                None => own.insert(Self::open(path, since)?),
            };
            let mut transcript = transcript(id, keys.get(id).map_or("", String::as_str), sink);
            let read = database.each_row(&query, id, |row| match (row.text(0), &row.values[1]) {
                (Some(json), _) => transcript.entry(row.line(), &json),
                // Entries of a kilobyte or more are compressed, which is most real error output.
                (None, Some(frame)) => match unpacker.text(frame) {
                    Ok(json) => transcript.entry(row.line(), &json),
                    Err(error) => transcript.skip(
                        row.line(),
                        format_args!("the row is damaged, or expands past {} MiB: {error}", text::MAX_LINE_BYTES >> 20),
                    ),
                },
                (None, None) => transcript.skip(row.line(), "the row is empty"),
            });
            let understanding = transcript.finish();
            read.map(|()| understanding)
        };
        let sessions = side_by_side(&strings(&self.connection, SESSIONS)?, sink, read)?;
        Ok(sessions.into_iter().max().unwrap_or_default())
    }

    /// Deleted sessions. Their events have the same ids as those of the archive files, so they are printed once.
    fn archives(&self, sink: &mut Sink<'_>) -> Result<Understanding> {
        let query = "SELECT rowid, session_id, session_key, archive_blob FROM session_transcript_archives \
                     WHERE rowid > ?1 ORDER BY rowid";
        let mut understanding = Understanding::default();
        self.each_row(query, "", |row| {
            let blob = row.values[2].as_deref().unwrap_or_default();
            let mut transcript = transcript(&row.text(0).unwrap_or_default(), &row.text(1).unwrap_or_default(), sink);
            let read = decompressed(blob, blob.len() as u64).map_err(Into::into);
            if let Err(error) = read.and_then(|lines| transcript.lines(Lines::new(BufReader::new(lines)))) {
                transcript.skip(row.line(), error);
            }
            understanding = understanding.max(transcript.finish());
        })?;
        Ok(understanding)
    }

    /// `columns` are the record, the job's id and name, and the run's end and start.
    fn runs(&self, table: &str, columns: &str, condition: &str, sink: &mut Sink<'_>) -> Result<Understanding> {
        let mut history = History::default();
        if self.has_column("cron_jobs", "job_json")? {
            let query = "SELECT rowid, job_json, job_id, name FROM cron_jobs WHERE rowid > ?1 ORDER BY rowid";
            self.each_row(query, "", |row| {
                let [definition, id, name] = [0, 1, 2].map(|column| row.text(column).unwrap_or_default());
                history.learn(&id, &name, &definition);
            })?;
        }
        let query = format!("SELECT rowid, {columns} FROM {table} WHERE rowid > ?1 AND {condition} ORDER BY rowid");
        let file = format!("{}#{table}", sink.file());
        self.each_row(&query, "", |row| {
            sink.count_lines(1);
            // The record has the true status: the `status` column turns `skipped` into `failed`.
            match serde_json::from_str::<Run<'_>>(&row.text(0).unwrap_or_default()) {
                Ok(mut run) => {
                    run.job_id = run.job_id.or(row.text(1));
                    (run.ts, run.run_at_ms) = (run.ts.or(row.number(3)), run.run_at_ms.or(row.number(4)));
                    let at = Event { file: Some(file.clone()), line: Some(row.line()), ..Event::default() };
                    history.add(&run, row.text(2).as_deref(), at, sink);
                }
                Err(error) => history.skip(row.line(), error, sink),
            }
        })?;
        Ok(history.understanding)
    }

    /// A background command that nobody polled leaves its exit code only here.
    fn background_failures(&self, sink: &mut Sink<'_>) -> Result<Understanding> {
        if !self.has_column("task_runs", "task_kind")? {
            return Ok(Understanding::NothingToRead);
        }
        let query = "SELECT rowid, label, error, detail_json, ended_at FROM task_runs \
                     WHERE rowid > ?1 AND task_kind = 'exec' AND status = 'failed' AND ended_at >= ?2 ORDER BY rowid";
        self.each_row(query, "", |row| {
            sink.count_lines(1);
            let [command, error, details, ended] = [0, 1, 2, 3].map(|column| row.text(column).unwrap_or_default());
            let code = json::number_after(&details.replace(' ', ""), r#""exitCode":"#);
            let intent = Intent::of("exec", Some(&command));
            let output = || if code.is_some() { "".into() } else { error };
            let verdict = judge::outcome(&intent, &code.map_or(Ending::Failed, Ending::Exited), output, sink.options);
            let Some(cause) = verdict.cause else { return };
            let event = Event {
                time: row.number(3).and_then(json::from_millis),
                file: Some(format!("{}#task_runs", sink.file())),
                line: Some(row.line()),
                source: Some(Source::Cron),
                origin: Some(Origin::Tool),
                tool: Some("exec".to_owned()),
                command: Some(command.to_string()),
                exit_code: code,
                routine: intent.is_routine(),
                ..Event::new(Kind::Failure, cause)
            };
            sink.emit(id::hash(["background", &command, &ended]), event);
        })?;
        Ok(Understanding::NothingToRead)
    }
}

fn transcript<'s, 'a>(id: &str, key: &str, sink: &'s mut Sink<'a>) -> Transcript<'s, 'a, Session> {
    let file = format!("{}#{id}", sink.file());
    Transcript::new(Session::with_key(id, key), Conversation::new(sink, Some(file)))
}

fn strings(connection: &Connection, query: &str) -> Result<Vec<String>> {
    let all = || connection.prepare(query)?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>();
    all().map_err(plain)
}

/// SQLite's own words, without the query and the numeric code that follow them.
fn plain(error: rusqlite::Error) -> anyhow::Error {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => anyhow::anyhow!("{msg}; {NOT_UNDERSTOOD}"),
        error => anyhow::anyhow!("{error}"),
    }
}
