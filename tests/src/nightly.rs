//! The nightly loop in a [`Home`], on a corrections file.

use crate::{FINDINGS, Home, Run};

/// The memory file's text before Thrice has touched it.
pub const OWN_TEXT: &str = "# My agent\n\nBe brief.\n";

/// A mistake and its rule.
pub type Mistake = (&'static str, &'static str);
/// One mistake.
pub const UNITS: Mistake = ("Gave the oven temperature in Fahrenheit.", "Always give temperatures in Celsius.");
/// Another, with no word in common.
pub const ALBUMS: Mistake = ("Renamed photo albums unasked.", "Ask before renaming anything.");

impl Home {
    /// A home with a memory file, and each of these mistakes made on 10, 11 and 12 March.
    pub fn with_mistakes(mistakes: &[Mistake]) -> Self {
        let home = Self::new();
        home.write("AGENTS.md", OWN_TEXT).write("corrections.md", "# Corrections\n");
        for mistake in mistakes {
            home.correct(*mistake, &["03-10", "03-11", "03-12"]);
        }
        home
    }

    /// Logs a mistake on these days of 2026.
    pub fn correct(&self, (what, rule): Mistake, days: &[&str]) -> &Self {
        for day in days {
            self.append(
                "corrections.md",
                &format!("\n## 2026-{day}\n- **What happened:** {what}\n- **Lesson:** {rule}\n"),
            );
        }
        self
    }

    /// Runs the loop up to `promote`, followed by `rest`: its flags, or further stages.
    pub fn night(&self, rest: &str) -> Run {
        self.run(&night(rest))
    }
}

/// The command that [`Home::night`] runs.
pub fn night(rest: &str) -> String {
    format!("log-extract corrections.md | {FINDINGS} | promote --memory AGENTS.md {rest}")
}
