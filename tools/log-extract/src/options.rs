//! The flags, turned once into what the walk, the readers and the sink need.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use chrono::{NaiveDate, TimeDelta};
use globset::{Glob, GlobSet, GlobSetBuilder};
use regex::RegexSet;
use shared::clock::{Clock, DaySpan, Time};
use shared::record::{Filters, Kind};

use crate::Args;
use crate::readers::{FORMATS, Format};

/// The value of `--since`.
#[derive(Clone, Debug)]
pub enum Since {
    /// Whole local days before today, as the counting window has them.
    Days(DaySpan),
    Hours(u16),
    /// A date or a time, which needs the clock's zone to be read.
    Written(String),
}

impl FromStr for Since {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let hours = text.strip_suffix(['h', 'H']).and_then(|hours| hours.parse().ok()).map(Self::Hours);
        Ok(hours.or_else(|| text.parse().ok().map(Self::Days)).unwrap_or_else(|| Self::Written(text.to_owned())))
    }
}

impl Since {
    fn start(&self, clock: &Clock) -> Result<Time> {
        match self {
            Self::Days(days) => Ok(clock.start_of(clock.days_ago(days.0))),
            Self::Hours(hours) => Ok(clock.local(clock.now() - TimeDelta::hours((*hours).into()))),
            Self::Written(text) => shared::timestamp::parse(text, clock)
                .with_context(|| format!("--since {text}: expected 14d, 2w, 12h or a date like 2026-03-04")),
        }
    }
}

/// What to read and what to keep.
pub struct Options {
    pub clock: Clock,
    pub format: Option<&'static Format>,
    pub since: Option<Time>,
    pub day: Option<NaiveDate>,
    pub filters: Filters,
    kinds: Vec<Kind>,
    all: bool,
    exclude: GlobSet,
    matches: Option<RegexSet>,
}

impl Options {
    pub fn new(args: &Args, clock: Clock) -> Result<Self> {
        let since = args.since.as_ref().map(|since| since.start(&clock)).transpose()?;
        let mut exclude = GlobSetBuilder::new();
        for glob in &args.exclude {
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            exclude.add(Glob::new(&format!("**/{}", glob.trim_start_matches('/'))).context("--exclude")?);
        }
        Ok(Self {
            clock,
            format: FORMATS.into_iter().find(|format| Some(format.name) == args.format.as_deref()),
            since,
            day: args.day,
            filters: Filters {
                since: since.map(|time| time.date_naive()),
                kind: args.kind.iter().map(|kind| kind.name().to_owned()).collect(),
                exclude: args.exclude.clone(),
            },
            kinds: args.kind.clone(),
            all: args.all,
            exclude: exclude.build().context("--exclude")?,
            matches: (!args.matches.is_empty()).then(|| RegexSet::new(&args.matches)).transpose().context("--match")?,
        })
    }

    /// Whether events of this kind are printed. A reader may ask, to spare itself the work.
    pub fn wants(&self, kind: Kind) -> bool {
        if self.kinds.is_empty() { self.all || kind != Kind::Note } else { self.kinds.contains(&kind) }
    }

    /// Whether an event at this time, or else on this day, is before `--since`. One with no date never is.
    pub fn is_too_old(&self, time: Option<Time>, day: Option<NaiveDate>) -> bool {
        self.since
            .is_some_and(|since| time.map_or(day.is_some_and(|day| day < since.date_naive()), |time| time < since))
    }

    /// Whether the text has the user's own failure wording, which outranks every built-in rule.
    pub fn user_calls_it_a_failure(&self, text: &str) -> bool {
        self.matches.as_ref().is_some_and(|matches| matches.is_match(text))
    }

    /// Whether `--match` was given.
    pub fn has_own_failure_wording(&self) -> bool {
        self.matches.is_some()
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.exclude.is_match(path)
    }
}
