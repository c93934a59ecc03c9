//! A run's failures, and whether anything made them good: another attempt, a fallback, a repair or a later probe.

use super::meaning::{Attempt, Meaning, Remedy, Says};
use super::subject;

const KEPT_BYTES: usize = 200;
const KEPT_FAILURES: usize = 4;
/// Sooner after a failure than this, "healthy" is no new measurement. It takes longer if it names something else.
const PROBE_SECONDS: i64 = 10;
const OTHER_PROBE_SECONDS: i64 = 50;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    None,
    /// The last line was a failure, which a "retrying" may yet follow.
    Fresh,
    Attempts(Attempt),
    Lasting,
}

#[derive(Default)]
pub struct Trouble {
    state: State,
    /// The first few failures that are still open, and the time of the last.
    failures: Vec<String>,
    millis: Option<i64>,
    /// The restart or repair that was begun since then.
    mending: Option<String>,
    has_failed: bool,
}

impl Trouble {
    pub fn is_open(&self) -> bool {
        self.state != State::None
    }

    pub fn is_over(&self) -> bool {
        self.has_failed && !self.is_open()
    }

    pub fn awaits_attempt(&self) -> bool {
        self.state == State::Attempts(Attempt::MoreToCome)
    }

    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.failures.iter().map(String::as_str)
    }

    pub fn take(&mut self, message: &str, meaning: Meaning, millis: Option<i64>) {
        let Meaning { says, attempt, remedy, .. } = meaning;
        if says == Says::Failure {
            if meaning.is_tolerated() {
                return;
            }
            if self.failures.len() < KEPT_FAILURES {
                self.failures.push(kept(message));
            }
            (self.millis, self.mending, self.has_failed) = (millis, None, true);
        } else if !self.is_open() {
            return;
        }
        self.state = match (self.state, says, attempt) {
            _ if self.is_made_good(message, meaning, millis) => State::None,
            (State::Lasting, ..) | (_, Says::Failure, Some(Attempt::Last)) => State::Lasting,
            (_, Says::Failure, Some(attempt)) => State::Attempts(attempt),
            (_, Says::Failure, None) => State::Fresh,
            (_, Says::Passed | Says::Success, Some(_)) => State::None,
            (.., Some(_)) => State::Attempts(Attempt::MoreToCome),
            // Nothing says that another attempt was made, and "all is well" is no result of one.
            (State::Attempts(Attempt::Numbered), Says::AllWell, _) | (State::Fresh, ..) => State::Lasting,
            (State::Attempts(_), Says::Start | Says::End | Says::Change, _) => self.state,
            _ => State::None,
        };
        if !self.is_open() {
            self.failures.clear();
        } else if matches!(remedy, Some(Remedy::Mending | Remedy::Repaired)) {
            self.mending = Some(kept(message));
        }
    }

    fn is_made_good(&self, message: &str, meaning: Meaning, millis: Option<i64>) -> bool {
        let is_about_it = |line: &str| self.failures().any(|failure| subject::is_shared(line, failure));
        match (meaning.says, meaning.remedy) {
            (Says::Recovered, _) | (_, Some(Remedy::Fallback)) => true,
            (Says::Failure, _) => false,
            (_, Some(Remedy::Tolerated)) => self.state == State::Fresh,
            (_, Some(Remedy::Repaired)) if is_about_it(&kept(message)) => true,
            (says @ (Says::Passed | Says::Success | Says::Ready | Says::AllWell), _) => {
                let waited = millis.zip(self.millis).map_or(0, |(now, then)| (now - then) / 1000);
                if self.mending.is_none() && waited < PROBE_SECONDS {
                    return false;
                }
                let message = &kept(message);
                let was_down = self.failures().all(|failure| failure.split(':').next().is_some_and(subject::is_state));
                let is_up = says == Says::Ready || (says != Says::AllWell && subject::is_state(message));
                match &self.mending {
                    // A deploy restarts its service whether or not the migration before it failed.
                    Some(mending) => is_up || is_about_it(mending) || (was_down && says != Says::Success),
                    None if says == Says::AllWell => was_down && waited > OTHER_PROBE_SECONDS,
                    None if is_about_it(message) => is_up || (was_down && says == Says::Passed),
                    None => is_up && says == Says::Success && waited > OTHER_PROBE_SECONDS,
                }
            }
            _ => false,
        }
    }
}

/// As much of a line as is remembered.
pub fn kept(message: &str) -> String {
    let end = (0..=message.len().min(KEPT_BYTES)).rfind(|end| message.is_char_boundary(*end));
    message[..end.unwrap_or(0)].to_owned()
}
