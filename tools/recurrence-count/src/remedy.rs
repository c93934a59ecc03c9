//! What people wrote and did about a pattern: rules for next time, and one-time repairs.

use std::cmp::Reverse;
use std::sync::LazyLock;

use chrono::NaiveDate;
use include_dir::{Dir, include_dir};
use shared::record::{Author, Event, Evidence, Kind, Origin, Rule, Source};
use shared::words::{Phrases, Words};

use crate::sample::Smallest;

static WORDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
static RULE_WORDS: LazyLock<Phrases> = LazyLock::new(|| Words::new(&WORDS, "rule").phrases("rule"));

/// The latest few of each.
type Latest<const N: usize> = Smallest<Reverse<(Option<NaiveDate>, Evidence)>, N>;

#[derive(Debug, Default)]
pub struct Remedies {
    /// The agent's and a person's, apart, so that many of the one cannot push out the other.
    rules: [Smallest<Reverse<Rule>, 16>; 2],
    repairs: Latest<5>,
    /// Every attempt to stop it: repairs, rules and corrections.
    attempts: Latest<16>,
}

impl Remedies {
    /// Whether the event has anything to add.
    pub fn concern(event: &Event) -> bool {
        event.fix.is_some() || event.rule_text().is_some() || matches!(event.kind, Kind::Fix | Kind::Correction)
    }

    pub fn add(&mut self, event: &Event) {
        let Some(by) = author(event) else { return };
        let remedy = event.rule_text().or(event.fix.as_deref()).or((event.kind == Kind::Fix).then_some(&event.text));
        let cited = Evidence { text: remedy.unwrap_or(&event.text).to_owned(), ..event.evidence() };
        match remedy.filter(|text| !text.trim().is_empty()) {
            Some(text) if event.rule_text().is_some() => {
                self.add_rule(Rule { day: event.day, by, text: text.to_owned() });
            }
            Some(_) => self.repairs.offer(Reverse((event.day, cited.clone()))),
            None => {}
        }
        self.attempts.offer(Reverse((event.day, cited)));
    }

    /// Adds a fix that a person approved.
    pub fn add_approved(&mut self, text: String, day: NaiveDate) {
        self.attempts
            .offer(Reverse((Some(day), Evidence { day: Some(day), text: text.clone(), ..Evidence::default() })));
        self.add_rule(Rule { day: Some(day), by: Author::Human, text });
    }

    fn add_rule(&mut self, rule: Rule) {
        self.rules[usize::from(rule.by == Author::Human)].offer(Reverse(rule));
    }

    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().flat_map(Smallest::iter).map(|rule| &rule.0)
    }

    /// A person's rule before the agent's; then one worded as a rule, of a length that can stand alone; then the latest.
    pub fn best_rule(&self) -> Option<&Rule> {
        self.rules().max_by_key(|rule| {
            let stands_alone = (12..=300).contains(&rule.text.len());
            (rule.by, u8::from(stands_alone) + u8::from(RULE_WORDS.is_in(&rule.text)), *rule)
        })
    }

    pub fn latest_rule(&self) -> Option<&Rule> {
        self.rules().max()
    }

    /// Oldest first.
    pub fn repairs(&self) -> Vec<Evidence> {
        self.repairs.iter().rev().map(|Reverse((_, repair))| repair.clone()).collect()
    }

    /// Latest first.
    pub fn attempts(&self) -> impl Iterator<Item = (NaiveDate, &Evidence)> {
        self.attempts.iter().filter_map(|Reverse((day, attempt))| Some(((*day)?, attempt)))
    }
}

/// What a program, a fetched page or a guest says is never a remedy.
fn author(event: &Event) -> Option<Author> {
    match (event.origin, event.source) {
        (Some(Origin::Human), _) => Some(Author::Human),
        (Some(Origin::Tool | Origin::Guest), _) | (None, Some(Source::Log | Source::Cron)) => None,
        (Some(Origin::Agent) | None, _) => Some(Author::Agent),
    }
}
