//! Stack traces of Python, Node, Java, Rust and Go: which lines belong to one, and which of them names the cause.

/// A trace that never ends is no trace.
const MAX_LINES: u32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// In Python's frames, which end with the exception.
    Python,
    /// After Rust's `panicked at src/main.rs:2:5:`, whose message is on the next line.
    RustMessage,
    Go,
    /// In the source excerpt that Node prints above an uncaught error.
    NodeExcerpt(u8),
    /// After the line with the cause.
    Frames,
}

/// A trace being read.
#[derive(Debug)]
pub struct Trace {
    state: State,
    lines: u32,
    pub cause: Option<String>,
}

impl Trace {
    /// The trace that this line opens by itself.
    pub fn opened_by(line: &str) -> Option<Self> {
        let (state, cause) = match line.as_bytes().first()? {
            b'T' if line.starts_with("Traceback (most recent") => (State::Python, None),
            b't' if line.starts_with("thread '") && line.contains(" panicked at ") => {
                if line.ends_with(':') {
                    (State::RustMessage, None)
                } else {
                    (State::Frames, Some(line))
                }
            }
            b'p' | b'f' if line.starts_with("panic: ") || line.starts_with("fatal error: ") => (State::Go, Some(line)),
            b'/' | b'n' | b'f' if is_script_line(line) => (State::NodeExcerpt(0), None),
            b'E' if line.starts_with("Exception in thread \"") => {
                (State::Frames, line.split_once("\" ").map(|(_, c)| c))
            }
            _ => return None,
        };
        Some(Self { state, lines: 0, cause: cause.map(str::to_owned) })
    }

    /// The trace that this line starts as a part of the entry above it.
    pub fn continuing(line: &str, after_failure: bool) -> Option<Self> {
        let cause = (after_failure && names_an_exception(line)).then(|| line.to_owned());
        let is_detail = after_failure && line.starts_with([' ', '\t']);
        (cause.is_some() || is_detail || is_frame(line)).then_some(Self { state: State::Frames, lines: 0, cause })
    }

    /// Takes the line, if it belongs to the trace.
    pub fn take(&mut self, line: &str) -> bool {
        self.lines += 1;
        let indented = line.starts_with([' ', '\t']);
        let bare = line.trim();
        match self.state {
            _ if self.lines > MAX_LINES => return false,
            State::NodeExcerpt(_) if names_an_exception(line) => self.caused_by(line),
            State::NodeExcerpt(seen) if seen < 4 => self.state = State::NodeExcerpt(seen + 1),
            State::NodeExcerpt(_) => return false,
            State::Python if indented || bare.starts_with("Traceback (") => {}
            State::Python | State::RustMessage => self.caused_by(line),
            State::Go => {
                let is_call = bare.ends_with(')') && !bare.split('(').next().unwrap_or(bare).contains(' ');
                let marks = ["goroutine ", "created by ", "[signal ", "exit status "];
                return indented || is_call || marks.iter().any(|mark| bare.starts_with(mark));
            }
            State::Frames => {
                if let Some(cause) = bare.strip_prefix("Caused by: ").or(bare.strip_prefix("[cause]: ")) {
                    self.caused_by(cause.trim_end_matches(" {"));
                } else if bare.starts_with("During handling of the above")
                    || bare.starts_with("The above exception was")
                {
                    self.state = State::Python;
                } else {
                    let ends =
                        ["stack backtrace:", "note: run with", "note: Some details", "Node.js v", "Require stack:"];
                    return indented || bare == "}" || is_frame(line) || ends.iter().any(|end| bare.starts_with(end));
                }
            }
        }
        true
    }

    fn caused_by(&mut self, line: &str) {
        (self.state, self.cause) = (State::Frames, Some(line.trim().to_owned()));
    }

    /// Whether its next line may have any form, so that even one with a level in front belongs to it.
    pub fn awaits_cause(&self) -> bool {
        !matches!(self.state, State::Frames | State::Go)
    }
}

/// `KeyError: 'x'`, `java.io.IOException`, `Error [ERR_X]: …`
pub fn names_an_exception(line: &str) -> bool {
    let line = line.strip_prefix("Uncaught ").unwrap_or(line);
    let end = line.bytes().position(|byte| matches!(byte, b':' | b' ')).unwrap_or(line.len());
    let (name, rest) = line.split_at(end);
    (name.ends_with("Error") || name.ends_with("Exception")) && (!rest.starts_with(' ') || rest.starts_with(" ["))
}

pub fn is_frame(line: &str) -> bool {
    line.trim_ascii_start().strip_prefix("at ").is_some_and(|place| {
        place.ends_with(')') && place.contains(['.', ':'])
            || line.starts_with([' ', '\t']) && place.contains(['/', ':'])
    })
}

/// `/app/index.js:12`, `node:internal/fs:3`
fn is_script_line(line: &str) -> bool {
    line.rsplit_once(':').is_some_and(|(file, number)| {
        number.parse::<u32>().is_ok()
            && !file.contains(' ')
            && (file.starts_with("node:") || file.ends_with("js") || file.ends_with(".ts"))
    })
}

/// One line for a message and the trace that came with it: `job crashed: KeyError: 'x'`.
pub fn named(message: &str, cause: Option<&str>) -> String {
    match cause {
        Some(cause) if message.is_empty() || cause.contains(message) || names_an_exception(message) => cause.to_owned(),
        Some(cause) if !message.contains(cause) => format!("{}: {cause}", message.trim_end_matches([':', ' ', '.'])),
        _ => message.to_owned(),
    }
}

/// The cause in a trace that a field holds whole.
pub fn cause_in(text: &str) -> Option<String> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut trace = lines.find_map(|line| Trace::opened_by(line).or_else(|| Trace::continuing(line, true)))?;
    lines.all(|line| trace.take(line));
    trace.cause
}
