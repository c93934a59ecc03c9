//! Whether two notes describe the same mistake. `docs/grouping-prose.md` says how the thresholds were chosen.

use chrono::NaiveDate;
use shared::record::Kind;

use super::bag::Weighed;
use super::wording::Wording;

/// The score from which two notes are one mistake, and that from which they might be.
pub const ALIKE: f32 = 0.255;
pub const POSSIBLY: f32 = 0.19;
/// Less than this in common can be chance: it is more than one rare word, or one cause.
const MIN_SHARED: f32 = 1.6;
/// Added to both masses, since two very short notes agree by chance more easily.
const SMOOTHING: f32 = 2.0;
/// The cosine from which two notes are nearly the same words, however common those are.
const REWORDED: f32 = 0.75;
/// Up to this mass a note is one statement, so that words of its own are no digression but what went wrong.
const SHORT: f32 = 8.5;
/// More than one rare word.
const OWN_STORY: f32 = 1.2;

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
    /// They name different causes.
    OtherCause,
    /// One subject, and two stories about it.
    NearMiss,
    /// Too little in common.
    Weak,
    /// One mistake, unless the rest of their groups say otherwise.
    Alike,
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
    let settled = |verdict, score| Likeness { verdict, score };
    match (&of_a.instruction, &of_b.instruction) {
        _ if of_a.borrowed || of_b.borrowed => return settled(Verdict::Weak, 0.0),
        (Some(a), Some(b)) if a.agrees_with(b) => return settled(Verdict::Same, 1.0),
        (Some(a), Some(b)) if a.opposes(b) => return settled(Verdict::Opposed, 0.0),
        _ if of_a.terms.differs_in_cause(&of_b.terms) => return settled(Verdict::OtherCause, 0.0),
        _ => {}
    }
    let overlap = a.terms.overlap(&b.terms);
    let crossed = a.terms.overlap(&b.around).all + a.around.overlap(&b.terms).all;
    let shared = overlap.all + 0.5 * crossed.min(2.0) + 0.25 * a.around.overlap(&b.around).all.min(2.0);
    let (small, large) = (a.terms.mass.min(b.terms.mass), a.terms.mass.max(b.terms.mass));
    let cosine = overlap.all / (small * large).sqrt().max(f32::EPSILON);

    let is_remedy = [of_a, of_b].iter().any(|wording| matches!(wording.kind, Kind::Fix | Kind::Lesson));
    let same_day = a.day.is_some() && a.day == b.day;
    let one_has_cause = of_a.terms.causes().next().is_some() != of_b.terms.causes().next().is_some();
    let jobs_differ = of_a.job.as_ref().zip(of_b.job.as_ref()).is_some_and(|(a, b)| a != b);
    let factors = [(same_day, 1.15), (one_has_cause && !is_remedy, 0.85), (jobs_differ, 0.7)];
    let factor: f32 = factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product();
    // The shorter note counts for more: a long one that contains it is still about the same thing.
    let score = factor * shared / ((small + SMOOTHING).powf(0.7) * (large + SMOOTHING).powf(0.3));

    let starts_alike = of_a.opening.is_some() && of_a.opening == of_b.opening;
    let is_linked = is_remedy || same_day || of_a.again || of_b.again || of_a.terms.shares_cause(&of_b.terms);
    let two_stories =
        small - overlap.all >= OWN_STORY && (starts_alike || (large <= SHORT && overlap.all >= 0.3 * small));
    let has_subject = overlap.subject > 0.0 || crossed >= 1.0;
    let verdict = match () {
        () if two_stories && !is_linked => Verdict::NearMiss,
        () if cosine >= REWORDED && overlap.terms > 1 => Verdict::Same,
        () if score >= ALIKE && shared >= MIN_SHARED && has_subject => Verdict::Alike,
        () => Verdict::Weak,
    };
    // A cause, or one word, is in too many unrelated notes to be worth a person's look.
    let is_slight = verdict == Verdict::Weak && (overlap.terms < 2 || !has_subject);
    Likeness {
        verdict,
        score: if is_slight {
            score.min(0.9 * POSSIBLY)
        } else {
            score.max(if verdict == Verdict::Same { ALIKE } else { 0.0 })
        },
    }
}
