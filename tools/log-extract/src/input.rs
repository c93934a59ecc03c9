//! Opens a file as text, whatever compressed it, and shows its start to the readers.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use shared::text::{self, Lines};

/// The path that stands for stdin.
pub const STDIN: &str = "-";
const HEAD_BYTES: u64 = 32 << 10;
/// A compressed file may expand to this size, or to [`MAX_RATIO`] times its own if that is more.
const ALWAYS_ALLOWED_BYTES: u64 = 256 << 20;
const MAX_RATIO: u64 = 200;

/// An open file.
pub struct Input {
    /// As the user or the walk gave it; [`STDIN`] for stdin.
    pub path: PathBuf,
    /// Whether the user named it, so that it is read even if its name does not look like a log's.
    pub named: bool,
    /// Its first 32 KiB as text. The last line may be cut.
    pub head: String,
    /// All of it, from the start, decompressed and as UTF-8.
    pub body: Box<dyn BufRead>,
}

impl Input {
    pub fn open(path: &Path, named: bool) -> Result<Self> {
        let (bytes, size): (Box<dyn Read>, u64) = if path == Path::new(STDIN) {
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        let (head, body) = peek(text::decoded(decompressed(bytes, size)?), HEAD_BYTES)?;
        let body = Box::new(BufReader::with_capacity(1 << 16, body));
        Ok(Self { path: path.to_owned(), named, head: text::lossy(&head).into_owned(), body })
    }

    pub fn lines(self) -> Lines<Box<dyn BufRead>> {
        Lines::new(self.body)
    }
}

/// How a path appears in records and messages.
pub fn label(path: &Path) -> String {
    if path == Path::new(STDIN) { "stdin".to_owned() } else { path.display().to_string() }
}

/// A file's name in lower case, without the ending that compression added.
pub fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").trim_end_matches(".zst").to_owned()
}

/// The bytes, decompressed if they are gzip or zstd. `size` is their length, which limits how far they may expand.
pub fn decompressed<'a>(bytes: impl Read + 'a, size: u64) -> io::Result<Box<dyn Read + 'a>> {
    let (magic, bytes) = peek(bytes, 4)?;
    let left = ALWAYS_ALLOWED_BYTES.max(size.saturating_mul(MAX_RATIO));
    Ok(match magic.as_slice() {
        [0x1f, 0x8b, ..] => Box::new(Limited { inner: flate2::read::MultiGzDecoder::new(bytes), left }),
        [0x28, 0xb5, 0x2f, 0xfd] => Box::new(Limited { inner: zstd::Decoder::new(bytes)?, left }),
        _ => Box::new(bytes),
    })
}

fn peek<R: Read>(mut reader: R, length: u64) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut start = Vec::with_capacity(length as usize);
    reader.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(reader)))
}

/// Unlike `Read::take`, it fails at the limit, since a silent end would pass for a whole file.
struct Limited<R> {
    inner: R,
    left: u64,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.left = self.left.checked_sub(count as u64).ok_or_else(|| {
            io::Error::other(format!(
                "expands past the limit ({} MiB, or {MAX_RATIO} times its size); decompress it into a pipe instead",
                ALWAYS_ALLOWED_BYTES >> 20
            ))
        })?;
        Ok(count)
    }
}
