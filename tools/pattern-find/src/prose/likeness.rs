//! How likely it is that two notes, or two groups of them, describe one mistake.
//!
//! A score is log odds. Its weights come from a logistic regression, as `docs/grouping-prose.md` describes.

use chrono::NaiveDate;
use shared::record::Kind;

use super::bag::{Overlap, Weighed};
use super::wording::Wording;

const BASE: f32 = 2.1;
/// For the logarithm of what is shared, and against those of the two masses.
const SHARED: f32 = 3.4;
const SHORTER: f32 = -1.5;
const LONGER: f32 = -1.1;
const SAME_DAY: f32 = 0.4;
/// For the logarithm of the days between them. After a fortnight, more make no difference.
const DAYS_APART: f32 = -0.5;
const MAX_DAYS: u64 = 14;
/// The gap that is assumed where a date is unknown.
const USUAL_DAYS: u64 = 3;
const SAME_CAUSE: f32 = 0.2;
const ONE_CAUSE: f32 = -0.35;
const OTHER_CAUSE: f32 = -0.55;
/// For each two terms that stand side by side in both, up to three.
const PHRASE: f32 = 0.4;
const AGAIN: f32 = 0.6;
/// The labelled notes have no jobs, so this one is a judgement.
const OTHER_JOB: f32 = -1.0;

/// Up to this mass a note is one statement, so that words of its own are no digression but what went wrong.
const SHORT: f32 = 12.0;
/// A rare word that the other note lacks.
const OWN_STORY: f32 = 0.99;
/// From this cosine on, one such word only fills a slot: the cafe's order, the gallery's order.
const NEARLY_ALL: f32 = 0.7;

/// A wording, weighed against the others.
pub struct Profile<'a> {
    pub place: usize,
    pub wording: &'a Wording,
    pub day: Option<NaiveDate>,
    pub terms: Weighed,
    pub around: Weighed,
}

/// What the rules say of a pair, whatever its score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// One asks for what the other rejects.
    Opposed,
    /// Two stories about one subject, or one cause that struck two subjects.
    NearMiss,
    /// Too little in common to tie them: one name, or only a cause.
    Loose,
    /// The score decides.
    Open,
    /// The same instruction, lesson or lapse.
    Same,
}

#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    pub verdict: Verdict,
    /// The weight in common, in the unit of [`Weighed::mass`].
    pub shared: f32,
    /// The part of the score that comes from dates, causes, jobs and word order.
    pub circumstances: f32,
}

impl Likeness {
    /// The score, between notes or groups of these masses.
    pub fn score(&self, a: f32, b: f32) -> f32 {
        let lengths = SHORTER * a.min(b).ln_1p() + LONGER * a.max(b).ln_1p();
        BASE + SHARED * (0.5 + self.shared).ln() + lengths + self.circumstances
    }
}

pub fn compare(a: &Profile<'_>, b: &Profile<'_>) -> Likeness {
    let pair = Pair {
        a,
        b,
        overlap: a.terms.overlap(&b.terms),
        crossed: a.terms.overlap(&b.around).all + a.around.overlap(&b.terms).all,
        days: a.day.zip(b.day).map_or(USUAL_DAYS, |(a, b)| (a - b).num_days().unsigned_abs()),
        same_cause: a.wording.terms.shares_cause(&b.wording.terms),
    };
    Likeness { verdict: pair.verdict(), shared: pair.shared(), circumstances: pair.circumstances() }
}

struct Pair<'a> {
    a: &'a Profile<'a>,
    b: &'a Profile<'a>,
    overlap: Overlap,
    /// What the text of each has in common with the surroundings of the other.
    crossed: f32,
    days: u64,
    same_cause: bool,
}

impl Pair<'_> {
    fn verdict(&self) -> Verdict {
        let (a, b) = (self.a.wording, self.b.wording);
        match (&a.instruction, &b.instruction) {
            _ if a.borrowed || b.borrowed => Verdict::Loose,
            (Some(a), Some(b)) if a.agrees_with(b) => Verdict::Same,
            (Some(a), Some(b)) if a.opposes(b) => Verdict::Opposed,
            _ if a.moral.agrees_with(&b.moral) => Verdict::Same,
            _ if !self.is_tied() => Verdict::Loose,
            _ if self.has_two_stories() || self.has_two_subjects() => Verdict::NearMiss,
            _ => Verdict::Open,
        }
    }

    /// Many unrelated things go wrong with one program, so a tie takes two links, and more than everyday words.
    fn is_tied(&self) -> bool {
        let links = self.overlap.wholes + usize::from(self.crossed >= 1.0) + usize::from(self.is_one_section());
        links > 1 && (self.shares_subject() || self.same_cause || self.is_one_frame())
    }

    /// The terms in common, and a little for like surroundings.
    fn shared(&self) -> f32 {
        self.overlap.all
            + 0.3 * self.crossed.min(2.0)
            + 0.1 * self.a.around.overlap(&self.b.around).all.min(2.0)
            + 0.4 * f32::from(self.is_one_section())
    }

    fn circumstances(&self) -> f32 {
        let (a, b) = (self.a.wording, self.b.wording);
        let cause = match (a.terms.has_cause(), b.terms.has_cause()) {
            (true, true) if self.same_cause => SAME_CAUSE,
            (true, true) => OTHER_CAUSE,
            (true, false) | (false, true) if !self.has_remedy() => ONE_CAUSE,
            _ => 0.0,
        };
        let phrases = a.phrases.iter().filter(|(phrase, _)| b.phrases.has(*phrase)).take(3).count();
        let jobs_differ = a.job.as_ref().zip(b.job.as_ref()).is_some_and(|(a, b)| a != b);
        cause
            + PHRASE * phrases as f32
            + SAME_DAY * f32::from(self.days == 0)
            + DAYS_APART * (self.days.min(MAX_DAYS) as f32).ln_1p()
            + AGAIN * f32::from((a.again || b.again) && !self.has_remedy())
            + OTHER_JOB * f32::from(jobs_differ)
    }

    /// Two short notes name the same thing, each goes on to say something else of it, and nothing else links them.
    fn has_two_stories(&self) -> bool {
        let (a, b) = (self.a.wording, self.b.wording);
        // An "again" leans on the other note, unless each goes on to give an account of its own.
        let leans = |wording: &Wording, other: &Wording| wording.again && !(wording.goes_on && other.explains);
        let is_linked = self.has_remedy() || self.same_cause || leans(a, b) || leans(b, a);
        if is_linked || self.a.terms.mass.max(self.b.terms.mass) > SHORT {
            return false;
        }
        let story = if self.is_one_frame() { 2.0 * OWN_STORY } else { OWN_STORY };
        let sides = [(self.a, b), (self.b, a)].map(|(side, other)| {
            let has_own_fault = side.wording.terms.faults().any(|fault| !other.terms.has(fault));
            (has_own_fault || side.terms.mass - self.overlap.all >= story, has_own_fault || side.wording.explains)
        });
        let reasons = sides.iter().filter(|(_, gives_reason)| *gives_reason).count();
        let opens_alike = a.opening.iter().filter(|(term, _)| b.opening.has(*term)).count() > 1;
        // The more that speaks for one mistake, the more plainly the two must start together and then part.
        let part = if self.days == 0 {
            opens_alike && reasons == 2
        } else if a.terms.faults().any(|fault| b.terms.has(fault)) {
            opens_alike && reasons > 0
        } else {
            reasons > 0 || (opens_alike && self.overlap.subject < 3.0 * OWN_STORY)
        };
        // One owns up to a lapse, and the other blames a fault that the first does not have.
        let blames_otherwise = |own: &Wording, other: &Wording| {
            own.moral.has_lapse() && !other.moral.has_lapse() && other.terms.faults().any(|fault| !own.terms.has(fault))
        };
        (part && sides.iter().all(|(has_story, _)| *has_story)) || blames_otherwise(a, b) || blames_otherwise(b, a)
    }

    /// Many unrelated things time out.
    fn has_two_subjects(&self) -> bool {
        !self.shares_subject() && self.a.terms.subject.min(self.b.terms.subject) >= OWN_STORY
    }

    fn shares_subject(&self) -> bool {
        self.overlap.subject > 0.0 || self.crossed >= 1.0
    }

    fn is_one_frame(&self) -> bool {
        self.overlap.all >= NEARLY_ALL * (self.a.terms.mass * self.b.terms.mass).sqrt()
    }

    fn is_one_section(&self) -> bool {
        self.days == 0 && self.a.wording.heading.is_some() && self.a.wording.heading == self.b.wording.heading
    }

    fn has_remedy(&self) -> bool {
        [self.a, self.b].iter().any(|of| matches!(of.wording.kind, Kind::Fix | Kind::Lesson))
    }
}
