//! Ties between sources: one incident as two programs logged it, and prose that is about a machine's error.

use chrono::NaiveDate;
use foldhash::HashMap;
use shared::id;
use shared::record::{Event, Kind};
use shared::terms::Class;
use shared::text::clip;

use crate::catalog::{Form, Variants};
use crate::partition::Partition;
use crate::prose::{Bag, Corpus, Doubt, Index, Profile, Weighed};

/// How many distinct failures, the latest, are compared across sources.
const MAX_MESSAGES: usize = 5000;
const MAX_JOBS: usize = 8;
const MAX_MOMENTS: usize = 16;
/// A scheduler dates a failure by the start of its run, and a log by when it happened.
const INCIDENT_MINUTES: u64 = 10;
/// A quotation may be cut short after this many characters.
const QUOTE_CHARS: usize = 80;
/// Scores of [`Message::described_by`]: from here on it is sure, and below it only possible.
const SURE: f32 = 1.0;
/// A fix that is longer is about more than the job that it names.
const SHORT_FIX_TERMS: usize = 12;

/// Where and when the failures of one shape were seen.
#[derive(Default)]
pub struct Sightings {
    /// One text as it was written, with its command. The shape has lost the paths and names that a note would quote.
    sample: Option<(String, Option<String>)>,
    jobs: Vec<String>,
    /// A bit for each source.
    sources: u8,
    last: Option<NaiveDate>,
    /// The latest minutes, each with a hash of its turn.
    moments: Vec<(Option<i64>, Option<u64>)>,
}

impl Sightings {
    pub fn add(&mut self, event: &Event, day: Option<NaiveDate>) {
        if self.sample.as_ref().is_none_or(|(text, command)| (&event.text, &event.command) < (text, command)) {
            self.sample = Some((event.text.clone(), event.command.clone()));
        }
        event.job.iter().for_each(|job| keep_largest(&mut self.jobs, job, MAX_JOBS));
        self.sources |= event.source.map_or(0, |source| 1 << source as u8);
        self.last = self.last.max(day);
        let moment = (event.time.map(|time| time.timestamp() / 60), event.turn.as_ref().map(|turn| id::hash([turn])));
        keep_largest(&mut self.moments, &moment, MAX_MOMENTS);
    }

    fn jobs_agree(&self, other: &Self) -> bool {
        self.jobs.is_empty() || other.jobs.is_empty() || self.jobs.iter().any(|job| other.jobs.contains(job))
    }

    fn coincide(&self, other: &Self) -> bool {
        self.moments.iter().any(|(minute, turn)| {
            other.moments.iter().any(|(their_minute, their_turn)| {
                let is_near = minute.zip(*their_minute).is_some_and(|(a, b)| a.abs_diff(b) <= INCIDENT_MINUTES);
                (turn.is_some() && turn == their_turn) || is_near
            })
        })
    }
}

fn keep_largest<T: Ord + Clone>(sorted: &mut Vec<T>, value: &T, limit: usize) {
    if let Err(place) = sorted.binary_search(value) {
        if sorted.len() < limit {
            // Most shapes of a varied log are seen once, and a `Vec` would make room for four.
            sorted.reserve_exact(1);
            sorted.insert(place, value.clone());
        } else if place > 0 {
            sorted[..place].rotate_left(1);
            sorted[place - 1].clone_from(value);
        }
    }
}

/// A machine's failure, as terms.
struct Message<'a> {
    place: usize,
    sightings: &'a Sightings,
    text: &'a str,
    terms: Bag,
    weighed: Weighed,
    /// The names by which a person would call what failed: its jobs, and the script that ran.
    owners: Vec<Vec<u64>>,
}

impl Message<'_> {
    /// If this is another program's telling of a shorter failure: how close it is, and whether it quotes that.
    fn wraps(&self, core: &Self) -> Option<(f32, bool)> {
        let overlap = self.weighed.overlap(&core.weighed);
        let (share, fit) = (overlap.all / core.weighed.mass, overlap.all / self.weighed.mass);
        let quotes = overlap.terms > 3 && self.text.contains(clip(core.text, QUOTE_CHARS).trim_end_matches(['…', '.']));
        let is_telling = overlap.terms > 1 || self.terms.shares_cause(&core.terms);
        // A line full of fields has the words of many short messages by chance.
        let resembles = fit >= 0.3 && ((is_telling && share >= 0.75) || (overlap.terms > 3 && share >= 0.55));
        (quotes || (resembles && self.sightings.jobs_agree(core.sightings))).then_some((fit, quotes))
    }

    /// How well some prose describes this failure, if at all. Quoting it does, and so does naming what failed along
    /// with the cause or another of its words.
    fn described_by(&self, prose: &Profile<'_>) -> Option<f32> {
        let wording = prose.wording;
        let has_other_job = wording.job.as_ref().is_some_and(|job| {
            !self.sightings.jobs.is_empty() && !self.sightings.jobs.iter().any(|ours| ours == &**job)
        });
        if wording.borrowed || self.terms.differs_in_cause(&wording.terms) {
            return None;
        }
        let overlap = self.weighed.overlap(&prose.terms);
        let (covered, same_cause) = (overlap.all / self.weighed.mass.max(1.0), self.terms.shares_cause(&wording.terms));
        let owner = self
            .owners
            .iter()
            .find(|owner| owner.iter().all(|term| wording.terms.has(*term) || wording.around.has(*term)));
        let has_detail = |owner: &Vec<u64>| {
            self.terms.subjects().filter(|term| wording.terms.has(*term) && !owner.contains(term)).count() > 1
        };
        let is_quoted =
            covered >= 0.7 && (overlap.all >= 2.5 || (overlap.terms > 1 && overlap.all >= 0.4 * prose.terms.mass));
        let is_retold = same_cause && overlap.subject >= 0.7 && covered >= 0.45 && !has_other_job;
        let is_repair = wording.kind == Kind::Fix && wording.terms.len() <= SHORT_FIX_TERMS;
        let is_named = owner.is_some_and(|owner| same_cause || has_detail(owner) || is_repair);
        if is_quoted || is_retold || is_named {
            Some(SURE + covered + f32::from(is_named))
        } else {
            (owner.is_some() && wording.kind != Kind::Correction || same_cause && overlap.subject >= 0.7)
                .then_some(0.2 + covered / 2.0)
        }
    }
}

/// The failures that prose, or another source, could be about.
pub struct Messages<'a> {
    all: Vec<Message<'a>>,
    index: Index,
}

impl<'a> Messages<'a> {
    /// Also tells the partition which causes each one names.
    pub fn new(variants: &'a Variants, partition: &mut Partition) -> Self {
        let failures = variants.all.iter().enumerate().filter_map(|(place, variant)| match &variant.form {
            Form::Shape(_, Some(sightings)) => Some((place, &**sightings)),
            _ => None,
        });
        let mut failures: Vec<_> = failures.collect();
        let sources = failures.iter().fold(0, |sources, (_, sightings)| sources | sightings.sources);
        let has_prose = variants
            .all
            .iter()
            .any(|variant| !variant.is_note && matches!(variant.form, Form::Wording(_) | Form::Remedy(_)));
        failures.sort_by_key(|(_, sightings)| std::cmp::Reverse(sightings.last));
        failures.truncate(if has_prose || sources.count_ones() > 1 { MAX_MESSAGES } else { 0 });

        let message = |(place, sightings): (usize, &'a Sightings)| {
            let (text, command) = sightings.sample.as_ref()?;
            let jobs = sightings.jobs.iter().map(|job| Bag::of([job.as_str()]));
            // Of `nightly-backup`, a note may say only "backup".
            let jobs = jobs.map(|job| {
                job.iter()
                    .filter(|(_, class)| !matches!(class, Class::Common | Class::Name))
                    .map(|(term, _)| term)
                    .collect()
            });
            let names = Bag::of(sightings.jobs.iter().chain(command).map(String::as_str));
            let names = names.iter().filter(|(_, class)| *class == Class::Name).map(|(term, _)| vec![term]);
            let owners = jobs.chain(names).filter(|owner: &Vec<u64>| !owner.is_empty()).collect();
            Some(Message {
                place,
                sightings,
                text,
                terms: Bag::of([text.as_str()]),
                weighed: Weighed::default(),
                owners,
            })
        };
        let mut all: Vec<_> = failures.into_iter().filter_map(message).collect();
        let findable = all.iter().map(|message| {
            message.terms.iter().chain(message.owners.iter().flatten().map(|term| (*term, Class::Name))).collect()
        });
        let index = Index::new(&findable.collect::<Vec<Bag>>());
        for message in &mut all {
            message.weighed = index.weigh(&message.terms);
            partition.blame(message.place, message.terms.causes());
        }
        Self { all, index }
    }

    /// Joins failures that different sources recorded at one moment, when one is the other with a wrapping.
    pub fn join_incidents(&self, partition: &mut Partition) {
        let mut pairs = Vec::new();
        let mut sources = HashMap::<usize, u8>::default();
        for (number, a) in self.all.iter().enumerate() {
            *sources.entry(partition.root(a.place)).or_default() |= a.sightings.sources;
            for b in self.index.candidates(a.terms.iter(), number).into_iter().map(|other| &self.all[other]) {
                if a.sightings.sources & b.sightings.sources == 0 && a.sightings.coincide(b.sightings) {
                    let (core, wrapper) = if a.weighed.mass <= b.weighed.mass { (a, b) } else { (b, a) };
                    pairs.extend(wrapper.wraps(core).map(|(fit, quotes)| (fit, core.place, wrapper.place, quotes)));
                }
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, core, wrapper, quotes) in pairs {
            let (of_core, of_wrapper) = (sources[&partition.root(core)], sources[&partition.root(wrapper)]);
            // A gateway logs one error several times, each behind the name of another of its parts. Otherwise a source
            // gives one pattern, or a vague message in one would bridge two precise ones in another.
            let is_free = of_core & of_wrapper == 0 || (quotes && of_wrapper.is_power_of_two());
            if is_free && !partition.differ_in_cause(core, wrapper) && partition.join(core, wrapper) {
                sources.insert(partition.root(core), of_core | of_wrapper);
            }
        }
    }

    /// Joins each written problem to the failure that it describes.
    pub fn join_prose(&self, problems: &Corpus<'_>, partition: &mut Partition, doubts: &mut Vec<Doubt>) {
        let mut pairs = Vec::new();
        for prose in &problems.profiles {
            let described = self.described(prose);
            pairs.extend(self.settle(&described, partition).map(|(score, message)| (score, prose.place, message)));
            doubts.extend(described.iter().take(2).map(|(score, message)| Doubt {
                a: prose.place,
                b: message.place,
                score: *score,
            }));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, prose, message) in pairs {
            if partition.are_compatible(prose, message) {
                partition.join(prose, message);
            }
        }
    }

    /// The failures that some prose may describe, the likeliest first.
    fn described(&self, prose: &Profile<'_>) -> Vec<(f32, &Message<'a>)> {
        let candidates = self.index.candidates(prose.wording.terms.iter().chain(prose.wording.around.iter()), 0);
        let messages = candidates.into_iter().map(|number| &self.all[number]);
        let mut described: Vec<_> =
            messages.filter_map(|message| Some((message.described_by(prose)?, message))).collect();
        described.sort_by(|a, b| b.0.total_cmp(&a.0));
        described
    }

    /// The likeliest of those, if it is sure and no failure with another cause fits about as well.
    fn settle(&self, described: &[(f32, &Message<'_>)], partition: &Partition) -> Option<(f32, usize)> {
        let (score, best) = described.first().filter(|(score, _)| *score >= SURE)?;
        let mut rivals = described.iter().take_while(|(other, _)| *other > score - 0.15).map(|(_, rival)| rival);
        let is_rival = |rival: &&Message<'_>| {
            partition.root(rival.place) != partition.root(best.place) && !rival.terms.shares_cause(&best.terms)
        };
        (!rivals.any(is_rival)).then_some((*score, best.place))
    }
}

/// The place of the problem that a fix or a lesson is about.
pub fn problem_of(
    remedy: &Profile<'_>,
    problems: &Corpus<'_>,
    messages: &Messages<'_>,
    partition: &Partition,
) -> Option<usize> {
    let described = messages.settle(&messages.described(remedy), partition);
    problems.closest(remedy).or(described.map(|(_, place)| place))
}
