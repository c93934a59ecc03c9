//! What is kept of one pattern's events, and the finding that it becomes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use shared::clock::Time;
use shared::record::{Event, Evidence, Finding, Frequency, Kind, Makeup, Origin, Sign, SignDetail, Source, Window};
use shared::{terms, text};

use crate::incident::Occurrences;
use crate::remedy::Remedies;
use crate::sample::{self, Agreed, Smallest};

const CITED: usize = 3;
const WORDING_LIMIT: usize = 300;

/// One event, as evidence. The earliest of each day is kept.
#[derive(Debug)]
struct Cited {
    evidence: Evidence,
    time: Option<Time>,
    id: Option<Box<str>>,
    end_line: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Tally {
    /// Distinct events that count.
    pub events: u64,
    /// Of the events in the window.
    pub occurrences: Occurrences,
    pub job: Agreed,
    project: Agreed,
    command: Agreed,
    /// Whether every machine text was the same, in which case that says more than the template.
    literal: Agreed,
    /// The commonest would depend on repeats; the smallest does not.
    template: Option<Box<str>>,
    kind: Option<Kind>,
    sources: Smallest<Source, 8>,
    first_day: Option<NaiveDate>,
    cited: Vec<Cited>,
    rare: Option<Box<Rare>>,
}

/// What most patterns of a log do not have.
#[derive(Debug, Default)]
pub struct Rare {
    pub remedies: Remedies,
    /// A guest's wordings come last, then the earliest first, so that the list seldom changes.
    wordings: Smallest<(bool, Option<NaiveDate>, String, Origin), 8>,
    shapes: Smallest<String, 32>,
    pub similar: Smallest<String, 3>,
    /// The latest detail of each sign, and its day.
    signs: BTreeMap<Sign, (Option<NaiveDate>, bool, SignDetail)>,
    cause: Option<(Option<NaiveDate>, String)>,
    key: Smallest<String, 1>,
}

impl Tally {
    pub fn rare(&self) -> Option<&Rare> {
        self.rare.as_deref()
    }

    pub fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    /// Takes what an event says about the cause and the remedy, whether or not it counts.
    pub fn learn(&mut self, event: &Event) {
        if Remedies::concern(event) {
            self.rare_mut().remedies.add(event);
        }
        if let Some(cause) = event.cause.as_ref().filter(|_| event.origin != Some(Origin::Guest)) {
            let known = &mut self.rare_mut().cause;
            *known = known.take().max(Some((event.day, cause.clone())));
        }
        if let Some(key) = &event.key {
            self.rare_mut().key.offer(key.clone());
        }
    }

    /// Takes an event that counts. A repeat adds no incident, but may be the better citation.
    pub fn count(&mut self, event: &mut Event, is_incident: bool, window: &Window) {
        if let Some(day) = event.day {
            self.first_day = Some(self.first_day.map_or(day, |first| first.min(day)));
            if is_incident {
                self.occurrences.add(event, day);
            }
        }
        self.kind = Some(self.kind.map_or(event.kind, |kind| kind.min(event.kind)));
        event.source.into_iter().for_each(|source| self.sources.offer(source));
        self.job.offer(event.job.as_deref());
        // A note or a log may just not say. A conversation without them was outside any project, or about no command.
        let none = (event.source == Some(Source::Transcript)).then_some("");
        self.project.offer(event.project.as_deref().or(none));
        self.command.offer(event.command.as_deref().or(none));
        self.add_text(event);
        self.add_signs(event);
        if let Some(id) = event.shape.take() {
            self.rare_mut().shapes.offer(id);
        }
        for id in std::mem::take(&mut event.similar) {
            self.rare_mut().similar.offer(id);
        }
        self.cite(event, window);
    }

    fn add_text(&mut self, event: &Event) {
        if event.template.is_some() || event.origin == Some(Origin::Tool) {
            self.literal.offer(Some(&event.text));
            let template = event.template.as_deref().unwrap_or(&event.text);
            if self.template.as_deref().is_none_or(|kept| template < kept) {
                self.template = Some(template.into());
            }
        } else {
            let origin = event.origin.unwrap_or(Origin::Agent);
            let wording = text::clip(&event.text, WORDING_LIMIT).into_owned();
            self.rare_mut().wordings.offer((origin == Origin::Guest, event.day, wording, origin));
        }
    }

    fn add_signs(&mut self, event: &mut Event) {
        for &sign in &event.signs {
            let given = event.sign_details.iter().position(|detail| detail.sign == sign);
            let detail = given.map_or_else(
                || SignDetail { sign, text: String::new(), evidence: Vec::new(), worked: None },
                |place| event.sign_details.swap_remove(place),
            );
            let candidate = (event.day, detail.worked.is_some(), detail);
            let signs = &mut self.rare_mut().signs;
            if signs.get(&sign).is_none_or(|kept| candidate > *kept) {
                signs.insert(sign, candidate);
            }
        }
    }

    fn cite(&mut self, event: &mut Event, window: &Window) {
        let found = sample::search(&self.cited, &event.day, |cited| cited.evidence.day);
        if let Ok(place) = found {
            let Cited { evidence, time, id, .. } = &self.cited[place];
            let kept = (*time, &evidence.file, evidence.line, &evidence.text, id.as_deref());
            if kept <= (event.time, &event.file, event.line, &event.text, event.id.as_deref()) {
                return;
            }
        }
        let Event { file, line, day, text, time, id, end_line, .. } = std::mem::take(event);
        let cited = Cited { evidence: Evidence { file, line, day, text }, time, id: id.map(Box::from), end_line };
        match found {
            Ok(place) => self.cited[place] = cited,
            Err(place) => sample::insert(&mut self.cited, place, cited),
        }
        if self.cited.get(CITED).is_some_and(|cited| cited.evidence.day < Some(window.from)) {
            self.cited.remove(0);
        }
    }

    /// The evidence of one day.
    pub fn evidence_on(&self, day: NaiveDate) -> Option<&Evidence> {
        self.cited.iter().map(|cited| &cited.evidence).find(|evidence| evidence.day == Some(day))
    }

    /// Whether an id names it or one of its shapes.
    pub fn has_shape(&self, id: &str) -> bool {
        self.rare().is_some_and(|rare| rare.shapes.iter().any(|shape| shape == id))
    }

    /// Machine text is the plainer name for a pattern that has both.
    pub fn text(&self) -> (&str, Origin) {
        match self.literal.get().or(self.template.as_deref()) {
            Some(text) => (text, Origin::Tool),
            None => self.rare().and_then(Rare::most_typical_wording).unwrap_or(("", Origin::Agent)),
        }
    }

    /// The finding, with the signs that its events brought.
    pub fn finding(&self, pattern: &str, window: &Window) -> Finding {
        let incidents = self.occurrences.incidents();
        let mut days: Vec<NaiveDate> = incidents.iter().map(|incident| incident.day).collect();
        days.dedup();
        let (count, (text, origin)) = (incidents.len() as u32, self.text());
        let cited = self.spread(&days);
        let mut finding = Finding {
            pattern: pattern.to_owned(),
            text: text.to_owned(),
            template: self.template.as_deref().filter(|template| *template != text).map(String::from),
            count,
            events: self.events,
            status: Frequency::of(count, window.min),
            days,
            incidents,
            of: self.kind,
            origin: Some(origin),
            sources: self.sources.iter().copied().collect(),
            first_day: self.first_day,
            last_day: self.cited.last().and_then(|cited| cited.evidence.day),
            job: self.job.get().map(String::from),
            project: self.project.get().map(String::from),
            command: self.command.get().map(String::from),
            end_line: cited.first().and_then(|cited| cited.end_line).filter(|_| self.events == 1),
            evidence: cited.iter().map(|cited| cited.evidence.clone()).collect(),
            members: Makeup {
                events: cited.iter().filter_map(|cited| cited.id.as_deref().map(String::from)).collect(),
                ..Makeup::default()
            },
            ..Finding::default()
        };
        if let Some(rare) = self.rare() {
            rare.add_to(&mut finding, window);
        }
        finding
    }

    /// The first, middle and last of the counted days, or of all days if none counted.
    fn spread(&self, days: &[NaiveDate]) -> Vec<&Cited> {
        let counted = |cited: &&Cited| days.is_empty() || cited.evidence.day.is_some_and(|day| days.contains(&day));
        let all: Vec<&Cited> = self.cited.iter().filter(counted).collect();
        if all.len() <= CITED { all } else { vec![all[0], all[all.len() / 2], all[all.len() - 1]] }
    }
}

impl Rare {
    fn add_to(&self, finding: &mut Finding, window: &Window) {
        let current = |day: &Option<NaiveDate>| finding.count == 0 || *day >= Some(window.from);
        finding.sign_details =
            self.signs.values().filter(|(day, ..)| current(day)).map(|(.., detail)| detail.clone()).collect();
        let best = self.remedies.best_rule();
        (finding.fix, finding.fix_by) = best.map(|rule| (rule.text.clone(), rule.by)).unzip();
        finding.latest_rule = self.remedies.latest_rule().cloned();
        finding.tried = self.remedies.repairs();
        finding.cause = self.cause.as_ref().map(|(_, cause)| cause.clone());
        finding.key = self.key.iter().next().cloned();
        finding.members.shapes = self.shapes.iter().cloned().collect();
        let mut seen = BTreeSet::new();
        finding.members.wordings =
            self.wordings.iter().map(|(_, _, wording, _)| wording).filter(|w| seen.insert(*w)).cloned().collect();
    }

    /// The wording that shares the most with the others, for its length.
    fn most_typical_wording(&self) -> Option<(&str, Origin)> {
        let wordings = self.wordings.iter().as_slice();
        if let [(_, _, only, origin)] = wordings {
            return Some((only, *origin));
        }
        let terms: Vec<BTreeSet<String>> =
            wordings.iter().map(|(_, _, wording, _)| terms::of(wording).into_iter().collect()).collect();
        let typical = |own: &BTreeSet<String>| {
            let shared = terms.iter().map(|other| own.intersection(other).count()).sum::<usize>() - own.len();
            100 * shared / (own.len() + 8)
        };
        let best = wordings.iter().zip(&terms).min_by_key(|((guest, ..), own)| (*guest, Reverse(typical(own))));
        best.map(|((_, _, wording, origin), _)| (wording.as_str(), *origin))
    }
}
