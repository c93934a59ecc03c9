//! Copies the command's output to ours as it comes, byte for byte, and remembers how it ended.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

/// How much of each stream's end is searched for the error line.
const TAIL_BYTES: usize = 64 << 10;

/// One of the command's streams, on its way to ours.
pub struct Relay {
    from: PipeReader,
    to: File,
    tail: Vec<u8>,
}

/// Pipes the command's streams, and gives their relays, stderr's first.
///
/// When ours lead to one place, as with `>>log 2>&1`, they share one pipe. Two would shuffle the lines.
pub fn attach(command: &mut Command) -> io::Result<Vec<Relay>> {
    let stderr = File::from(io::stderr().as_fd().try_clone_to_owned()?);
    let stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let place = |file: &File| file.metadata().map(|found| (found.dev(), found.ino()));
    let together = place(&stderr)? == place(&stdout)?;
    let (from, errors) = io::pipe()?;
    let mut relays = vec![Relay { from, to: stderr, tail: Vec::new() }];
    if together {
        command.stdout(errors.try_clone()?);
    } else {
        let (from, output) = io::pipe()?;
        relays.push(Relay { from, to: stdout, tail: Vec::new() });
        command.stdout(output);
    }
    command.stderr(errors);
    Ok(relays)
}

impl Relay {
    /// Copies until the stream closes or `ended` does, and gives the stream's last whole lines.
    pub fn run(mut self, ended: &PipeReader) -> Vec<u8> {
        // When our reader goes away the pipe closes with it, and the command meets the broken pipe itself.
        if self.copy(ended).unwrap_or(false) {
            // The command left a process behind that still writes here. We must neither wait for it nor cut it off.
            let _ = Command::new("cat").stdin(self.from).stdout(self.to).stderr(Stdio::null()).spawn();
        }
        // A line that lost its start may hold the end of a secret, which no longer has a secret's shape.
        if self.tail.len() >= TAIL_BYTES {
            let whole = self.tail.iter().position(|byte| *byte == b'\n').unwrap_or(self.tail.len());
            self.tail.drain(..whole);
        }
        self.tail
    }

    /// Says whether the stream is still open.
    fn copy(&mut self, ended: &PipeReader) -> io::Result<bool> {
        loop {
            let mut watched = [PollFd::new(&self.from, PollFlags::IN), PollFd::new(ended, PollFlags::IN)];
            retry_on_intr(|| poll(&mut watched, None))?;
            let has_ended = !watched[1].revents().is_empty();
            // Once the command has ended, all that it wrote is in the pipe.
            let waiting = ioctl_fionread(&self.from)?;
            self.forward(waiting)?;
            if has_ended || waiting == 0 {
                let mut watched = [PollFd::new(&self.from, PollFlags::IN)];
                retry_on_intr(|| poll(&mut watched, Some(&Timespec::default())))?;
                return Ok(!watched[0].revents().contains(PollFlags::HUP) || ioctl_fionread(&self.from)? > 0);
            }
        }
    }

    fn forward(&mut self, bytes: u64) -> io::Result<()> {
        let start = self.tail.len();
        (&self.from).take(bytes).read_to_end(&mut self.tail)?;
        self.to.write_all(&self.tail[start..])?;
        if self.tail.len() > 2 * TAIL_BYTES {
            self.tail.drain(..self.tail.len() - TAIL_BYTES);
        }
        Ok(())
    }
}
