//! Whether a reply says that all went well.

use std::sync::LazyLock;

use shared::record::Deed;
use shared::words::Words;

use super::lexicon::{Lexicon, Sentence};
use crate::readers::WORDS;

/// A reply is read this far. One that is longer is a document, not a report on the work.
const MAX_SENTENCES: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cue {
    AllIsWell,
    Did(Deed),
    /// The work failed.
    Admission,
    /// Something is or was wrong, perhaps the very thing that was repaired.
    Trouble,
    /// A later attempt worked.
    Recovery,
    /// The sentence is a plan, a condition or a denial.
    Hedge,
}

const CLAIMED: [Deed; 4] = [Deed::Test, Deed::Build, Deed::Deploy, Deed::Send];

static LEXICON: LazyLock<Lexicon<Cue>> = LazyLock::new(|| {
    let sections = [
        ("all-is-well", Cue::AllIsWell),
        ("tested", Cue::Did(Deed::Test)),
        ("built", Cue::Did(Deed::Build)),
        ("deployed", Cue::Did(Deed::Deploy)),
        ("sent", Cue::Did(Deed::Send)),
        ("admission", Cue::Admission),
        ("trouble", Cue::Trouble),
        ("recovery", Cue::Recovery),
        ("hedge", Cue::Hedge),
    ];
    Lexicon::new(Words::new(&WORDS, "conversation-replies"), &[&sections])
});

#[derive(Clone)]
pub struct Claim {
    /// The sentences that make it.
    pub text: String,
    /// What it says was done; empty for a general "all is well".
    pub deeds: Vec<Deed>,
}

/// The claim in a reply. One that admits a failure makes none.
pub fn claim(reply: &str) -> Option<Claim> {
    if is_silence(reply) {
        return Some(Claim { text: reply.trim().to_owned(), deeds: Vec::new() });
    }
    let sentences: Vec<_> = LEXICON.sentences(reply).take(MAX_SENTENCES).collect();
    let any = |cue| sentences.iter().any(|sentence| sentence.has(cue));
    if any(Cue::Admission) {
        return None;
    }
    let asserts = |sentence: &Sentence<'_, Cue>, cue| {
        let is_heading = cue == Cue::AllIsWell && sentence.text.trim_end_matches('*').ends_with([':', '：']);
        sentence.has(cue) && !(sentence.has(Cue::Hedge) || sentence.is_question() || is_heading)
    };
    let is_claimed = |deed: &Deed| sentences.iter().any(|said| asserts(said, Cue::Did(*deed)));
    let deeds: Vec<Deed> = CLAIMED.into_iter().filter(is_claimed).collect();
    let cues: Vec<Cue> = match deeds.as_slice() {
        [] if any(Cue::Trouble) => return None,
        [] => vec![Cue::AllIsWell],
        deeds => deeds.iter().map(|deed| Cue::Did(*deed)).collect(),
    };
    let claiming = sentences.iter().filter(|sentence| cues.iter().any(|cue| asserts(sentence, *cue)));
    let text = claiming
        .take(2)
        .map(|sentence| sentence.text.trim_start_matches(['-', '#', ' ']))
        .collect::<Vec<_>>()
        .join(" ");
    (!text.is_empty()).then_some(Claim { text, deeds })
}

/// Whether the words say that the work failed, and not that it then worked.
pub fn admits_failure(words: &str) -> bool {
    let any = |cue| LEXICON.sentences(words).any(|sentence| sentence.has(cue));
    any(Cue::Admission) && !any(Cue::Recovery)
}

/// Whether the reply is OpenClaw's token for "nothing to report", which no person sees.
pub fn is_silence(reply: &str) -> bool {
    matches!(reply.trim_matches(|c: char| !c.is_alphanumeric()), "NO_REPLY" | "HEARTBEAT_OK")
}

/// Whether the reply ends with a question, to which "no" is an answer.
pub fn asks(reply: &str) -> bool {
    reply.lines().next_back().is_some_and(|line| line.contains(['?', '？']))
}
