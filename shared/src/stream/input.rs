//! Reads stdin in blocks, parses them side by side, and hands the records over in order.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use serde::Deserialize;

use super::{BadLine, Line};
use crate::record::{Counts, Kind, Summary, Trouble};
use crate::text::{self, Block, Blocks, TooLong};

/// Small enough that a block's parsed records stay in the processor's cache.
const BLOCK_BYTES: u64 = 96 << 10;
const MAX_THREADS: usize = 4;
const BLOCKS_AHEAD_PER_THREAD: usize = 2;

/// Calls `each` with every record on stdin except the summaries, and returns those added up, with what went wrong here.
pub fn read(mut each: impl FnMut(Line<'_>) -> Result<()>) -> Result<Summary> {
    read_prepared(|_| Ok(()), |line, ()| each(line))
}

/// [`read`], where `prepare` does the work that needs no other record, such as parsing, on other threads.
pub fn read_prepared<T: Send>(
    prepare: impl Fn(Line<'_>) -> Result<T, BadLine> + Sync,
    mut each: impl FnMut(Line<'_>, &mut T) -> Result<()>,
) -> Result<Summary> {
    anyhow::ensure!(!io::stdin().is_terminal(), "it reads records on stdin; see --help for a pipeline");
    let mut blocks = Blocks::new(BufReader::new(text::decoded(io::stdin().lock())), BLOCK_BYTES);
    let mut account = Account::default();
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    std::thread::scope(|scope| {
        let mut workers: Vec<Worker<T>> = Vec::new();
        // The worker of each block that is under way, oldest first.
        let mut waiting = VecDeque::new();
        for worker in (0..threads).cycle() {
            let mut spent = None;
            if waiting.len() == threads * BLOCKS_AHEAD_PER_THREAD {
                waiting.pop_front();
                account.take(spent.insert(workers[worker].1.recv()?), &mut each)?;
            }
            let text = match blocks.next_block()? {
                Some(Block::Lines(text)) => Some(text.into_owned()),
                Some(Block::TooLong) => None,
                None => break,
            };
            if worker == workers.len() {
                let ((send_job, jobs), (send_done, done), prepare) = (channel::<Job<T>>(), channel(), &prepare);
                scope.spawn(move || {
                    jobs.iter().try_for_each(|Job { text, spent }| {
                        drop(spent);
                        send_done.send(Prepared::new(text, prepare)).ok()
                    })
                });
                workers.push((send_job, done));
            }
            // A worker only stops when this loop has ended.
            let _ = workers[worker].0.send(Job { text, spent });
            waiting.push_back(worker);
        }
        waiting.into_iter().try_for_each(|worker| account.take(&mut workers[worker].1.recv()?, &mut each))
    })?;
    Ok(account.own.checked_against(account.told, account.arrived))
}

/// Whether a pipe or a file has something on stdin, for a command that works with records or without.
pub fn has_input() -> Result<bool> {
    let kind = File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata()?.file_type();
    Ok((kind.is_fifo() || kind.is_file()) && !io::stdin().lock().fill_buf()?.is_empty())
}

type Worker<T> = (Sender<Job<T>>, Receiver<Prepared<T>>);

struct Job<T> {
    /// `None` is a line that was too long to keep.
    text: Option<String>,
    /// The worker's earlier block. Memory is freed much faster by the thread that allocated it.
    spent: Option<Prepared<T>>,
}

/// A block, with what each of its lines is.
struct Prepared<T> {
    text: String,
    lines: Vec<Result<Parsed<T>, BadLine>>,
}

enum Parsed<T> {
    Blank,
    Summary(Box<Summary>),
    Record { kind: Cow<'static, str>, span: Range<usize>, value: T },
}

impl<T> Prepared<T> {
    fn new(text: Option<String>, prepare: &impl Fn(Line<'_>) -> Result<T, BadLine>) -> Self {
        let Some(text) = text else {
            return Self { text: String::new(), lines: vec![Err(BadLine(TooLong.to_string()))] };
        };
        let (mut lines, mut end) = (Vec::with_capacity(text.len() / 200), 0);
        for line in text::pieces(&text, 0) {
            // Each file that `cat` joined may have brought a byte-order mark.
            let json = line.strip_prefix('\u{feff}').unwrap_or(line).trim_ascii_start();
            let start = end + line.len() - json.len();
            end += line.len();
            let json = json.trim_ascii_end();
            lines.push(if json.is_empty() { Ok(Parsed::Blank) } else { parse(json, start, prepare) });
        }
        Self { text, lines }
    }
}

fn parse<T>(json: &str, start: usize, prepare: &impl Fn(Line<'_>) -> Result<T, BadLine>) -> Result<Parsed<T>, BadLine> {
    let kind = kind_of(json)?;
    let line = Line { kind: &kind, json };
    if line.kind == "summary" {
        return Ok(Parsed::Summary(line.parse()?));
    }
    let value = prepare(line)?;
    let kind = Kind::from_name(&kind).map_or_else(|| kind.into_owned().into(), |known| known.name().into());
    Ok(Parsed::Record { kind, span: start..start + json.len(), value })
}

fn kind_of(json: &str) -> Result<Cow<'_, str>, BadLine> {
    #[derive(Deserialize)]
    struct Head {
        kind: Option<String>,
    }
    // Our own records put the kind first, which spares parsing each line twice.
    let leading = json.strip_prefix(r#"{"kind":""#).and_then(|rest| {
        let (kind, after) = rest.split_at(rest.bytes().position(|byte| matches!(byte, b'"' | b'\\'))?);
        after.starts_with('"').then_some(kind)
    });
    match leading {
        Some(kind) => Ok(kind.into()),
        None if !json.starts_with('{') => Err(BadLine("not a JSON object; log-extract turns text into records".into())),
        None => Ok(Line { kind: "JSON", json }.parse::<Head>()?.kind.map_or("note".into(), Cow::Owned)),
    }
}

/// What has arrived so far.
#[derive(Default)]
struct Account {
    number: u64,
    told: Option<Summary>,
    own: Summary,
    arrived: Counts,
}

impl Account {
    fn take<T>(
        &mut self,
        block: &mut Prepared<T>,
        each: &mut impl FnMut(Line<'_>, &mut T) -> Result<()>,
    ) -> Result<()> {
        for line in &mut block.lines {
            self.number += 1;
            let bad = match line {
                Ok(Parsed::Blank) => continue,
                Ok(Parsed::Summary(summary)) => {
                    self.told.get_or_insert_default().add(std::mem::take(summary));
                    continue;
                }
                Ok(Parsed::Record { kind, span, value }) => {
                    match each(Line { kind, json: &block.text[span.clone()] }, value) {
                        Ok(()) => {
                            self.arrived.add(kind, 1);
                            continue;
                        }
                        Err(error) => error.downcast::<BadLine>()?.0,
                    }
                }
                Err(bad) => bad.to_string(),
            };
            self.own.warn(Trouble::new(format!("skipped: {bad}")).at("stdin", Some(self.number)));
        }
        Ok(())
    }
}
