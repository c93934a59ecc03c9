//! Whether two notes describe the same mistake. `docs/grouping-prose.md` says how the thresholds were chosen.

use chrono::NaiveDate;
use shared::record::Kind;

use super::bag::{Overlap, Weighed};
use super::wording::Wording;

/// The score from which two notes are one mistake, and that from which they might be.
const ALIKE: f32 = 0.24;
pub const POSSIBLY: f32 = 0.22;
/// A fix or a lesson needs more, since it can end up in the memory file as the pattern's rule.
const REMEDY_ALIKE: f32 = 0.36;
/// Less than this in common can be chance: it is more than one rare word, or one cause.
const MIN_SHARED: f32 = 1.7;
/// Added to both masses, since two very short notes agree by chance more easily.
const SMOOTHING: f32 = 2.0;
/// The cosine from which two notes are nearly the same words, however common those are.
const REWORDED: f32 = 0.75;
/// The same, for two that name one cause.
const RETOLD: f32 = 0.55;
/// Three words, or a cause and two.
const MIN_PLAIN: f32 = 2.8;
/// Up to this mass a note is one statement, so that words of its own are no digression but what went wrong.
const SHORT: f32 = 8.0;
/// Past this mass a note is about several things, and says less about each.
const LONG: f32 = 20.0;
/// A rare word that the other note lacks.
const OWN_STORY: f32 = 0.9;

/// A wording, weighed against the others.
pub struct Profile<'a> {
    pub place: usize,
    pub wording: &'a Wording,
    pub day: Option<NaiveDate>,
    pub terms: Weighed,
    pub around: Weighed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// One asks for what the other rejects.
    Opposed,
    /// One subject, and two stories about it.
    NearMiss,
    /// Too little in common, or different causes.
    Weak,
    /// One mistake, unless the rest of their groups say otherwise.
    Alike,
    /// Alike, and with a cause in common.
    SameCause,
    /// The same instruction, or nearly the same words.
    Same,
}

#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    pub verdict: Verdict,
    pub score: f32,
}

pub fn compare(a: &Profile<'_>, b: &Profile<'_>) -> Likeness {
    let (of_a, of_b) = (a.wording, b.wording);
    let likeness = |verdict, score| Likeness { verdict, score };
    match (&of_a.instruction, &of_b.instruction) {
        _ if of_a.borrowed || of_b.borrowed => return likeness(Verdict::Weak, 0.0),
        (Some(a), Some(b)) if a.agrees_with(b) => return likeness(Verdict::Same, 1.0),
        (Some(a), Some(b)) if a.opposes(b) => return likeness(Verdict::Opposed, 0.0),
        _ if of_a.terms.differs_in_cause(&of_b.terms) => return likeness(Verdict::Weak, 0.0),
        _ => {}
    }
    let pair = Pair { a, b, overlap: a.terms.overlap(&b.terms) };
    let crossed = a.terms.overlap(&b.around).all + a.around.overlap(&b.terms).all;
    let shared = pair.overlap.all + 0.5 * crossed.min(2.0) + pair.support() - pair.chance();
    let score = pair.score(shared);
    // Many unrelated things time out, so a cause needs something that it happened to.
    let has_subject = pair.overlap.subject > 0.0 || crossed >= 1.0;
    if pair.is_near_miss() {
        likeness(Verdict::NearMiss, score)
    } else if pair.is_reworded() {
        likeness(Verdict::Same, score.max(REMEDY_ALIKE))
    } else if score >= (if pair.has_remedy() { REMEDY_ALIKE } else { ALIKE }) && shared >= MIN_SHARED && has_subject {
        likeness(if of_a.terms.shares_cause(&of_b.terms) { Verdict::SameCause } else { Verdict::Alike }, score)
    } else if pair.overlap.terms > 1 && has_subject {
        likeness(Verdict::Weak, score)
    } else {
        likeness(Verdict::Weak, score.min(0.9 * POSSIBLY))
    }
}

struct Pair<'a> {
    a: &'a Profile<'a>,
    b: &'a Profile<'a>,
    overlap: Overlap,
}

impl Pair<'_> {
    /// What counts besides the terms: words in the same order, like surroundings, and most of all
    /// standing in one section of one day's notes.
    fn support(&self) -> f32 {
        let (a, b) = (self.a.wording, self.b.wording);
        let is_one_section = self.is_same_day() && a.heading.is_some() && a.heading == b.heading;
        0.3 * self.shared_phrases().saturating_sub(1).min(2) as f32
            + 0.25 * self.a.around.overlap(&self.b.around).all.min(2.0)
            + 0.8 * f32::from(is_one_section && self.overlap.all > 0.6)
    }

    /// What two notes of these lengths have in common without being related.
    fn chance(&self) -> f32 {
        0.002 * self.a.terms.mass * self.b.terms.mass
    }

    fn shared_phrases(&self) -> usize {
        self.a.wording.phrases.iter().filter(|(phrase, _)| self.b.wording.phrases.has(*phrase)).count()
    }

    fn score(&self, shared: f32) -> f32 {
        let (a, b) = (self.a.wording, self.b.wording);
        let one_has_cause = a.terms.has_cause() != b.terms.has_cause() && !self.has_remedy();
        let jobs_differ = a.job.as_ref().zip(b.job.as_ref()).is_some_and(|(a, b)| a != b);
        let factors = [(self.is_same_day(), 1.15), (one_has_cause, 0.85), (jobs_differ, 0.7)];
        let factor: f32 = factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product();
        // The shorter note counts for more: a long one that contains it is still about the same thing.
        let (short, long) = self.masses();
        factor * (LONG / long).min(1.0).sqrt() * shared
            / ((short + SMOOTHING).powf(0.85) * (long + SMOOTHING).powf(0.15))
    }

    /// A mistake that is written up often makes its own words common, so this also looks at them without their rarity.
    fn is_reworded(&self) -> bool {
        let (a, b, overlap) = (&self.a.terms, &self.b.terms, self.overlap);
        let plain_cosine = overlap.plain / (a.plain_mass * b.plain_mass).sqrt();
        let needed = if self.a.wording.terms.shares_cause(&self.b.wording.terms) { RETOLD } else { REWORDED };
        (overlap.terms > 1 && overlap.all >= REWORDED * (a.mass * b.mass).sqrt())
            || (overlap.plain >= MIN_PLAIN && overlap.subject > 0.0 && plain_cosine >= needed)
    }

    /// Two short notes name the same thing in the same words, each goes on to say something else of it, and nothing
    /// else links them.
    fn is_near_miss(&self) -> bool {
        let (a, b) = (self.a.wording, self.b.wording);
        let has_story =
            |of: &Profile<'_>| of.terms.mass - self.overlap.all >= OWN_STORY || of.wording.terms.has_cause();
        let is_linked = self.has_remedy() || self.is_same_day() || a.again || b.again || a.terms.shares_cause(&b.terms);
        // The more that is copied word for word, the longer a note may be and still be one statement.
        let is_short = || self.masses().1 <= SHORT * self.shared_phrases().min(2) as f32;
        !is_linked && has_story(self.a) && has_story(self.b) && is_short()
    }

    /// The smaller and the larger.
    fn masses(&self) -> (f32, f32) {
        (self.a.terms.mass.min(self.b.terms.mass), self.a.terms.mass.max(self.b.terms.mass))
    }

    fn is_same_day(&self) -> bool {
        self.a.day.is_some() && self.a.day == self.b.day
    }

    fn has_remedy(&self) -> bool {
        [self.a, self.b].iter().any(|of| matches!(of.wording.kind, Kind::Fix | Kind::Lesson))
    }
}
