//! Finds the line of a program's output that says why it failed.

/// The line that states the cause, wherever it is in the output, or `None` if no line reads like one.
pub fn line(output: &str) -> Option<&str> {
    output.lines().map(str::trim).rfind(|line| line.to_ascii_lowercase().contains("error"))
}
