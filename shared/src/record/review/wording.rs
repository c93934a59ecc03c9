//! What a review's loosely written values mean: "nothing", a status, a number, a job's name.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use unicode_normalization::UnicodeNormalization;

use crate::record::Status;
use crate::words::{Phrases, Words};

static LANGUAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/words");
static WORDS: Words = Words::new(&LANGUAGES, "review");
static NOTHING: LazyLock<Vec<String>> = LazyLock::new(|| WORDS.entries("nothing").map(bare).collect());
static FINE: LazyLock<Vec<String>> = LazyLock::new(|| WORDS.entries("fine").map(bare).collect());
static EXCEPTION: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("exception"));
static PRAISE: LazyLock<Phrases> = LazyLock::new(|| WORDS.phrases("praise"));
static PRAISE_OR_NEUTRAL: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::new(WORDS.entries("praise").chain(WORDS.entries("neutral"))));
static STATUSES: LazyLock<Vec<(&str, Status)>> = LazyLock::new(|| {
    let sections = [
        ("status.ok", Status::Ok),
        ("status.error", Status::Error),
        ("status.skipped", Status::Skipped),
        ("status.mixed", Status::Unknown),
    ];
    sections.into_iter().flat_map(|(name, status)| WORDS.entries(name).map(move |word| (word, status))).collect()
});

/// Whether an answer says only that there is nothing to tell.
///
/// Whole clauses are compared, since "none of the feeds loaded" and "응답 없음" (no response) are problems.
pub fn says_nothing(answer: &str) -> bool {
    let clauses = answer.split(|c| ".,;:!()\n—–。、，；：！（）".contains(c)).flat_map(|clause| clause.split(" - "));
    let mut clauses = clauses.filter(|clause| clause.contains(char::is_alphanumeric));
    let Some(first) = clauses.next() else { return true };
    let is_calm = |clause: &str| NOTHING.contains(&bare(clause)) || FINE.contains(&bare(clause)) || is_praise(clause);
    is_calm(first) && (clauses.all(is_calm) || NOTHING.contains(&bare(first)) && !EXCEPTION.is_in(answer))
}

/// Whether a clause is praise and neutral words alone, as "the job ran smoothly" is. Any other word may be a problem.
fn is_praise(clause: &str) -> bool {
    let known: String = PRAISE_OR_NEUTRAL.find_all(clause).into_iter().map(|hit| &clause[hit]).collect();
    bare(&known) == bare(clause) && PRAISE.is_in(clause)
}

/// Only the letters and digits, in lower case.
fn bare(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The status that a word or an exit code names.
pub fn status_named(word: &str) -> Option<Status> {
    let name = bare(word);
    match word.trim().parse::<i32>() {
        Ok(0) => Some(Status::Ok),
        Ok(_) => Some(Status::Error),
        Err(_) => STATUSES.iter().find(|(known, _)| *known == name).map(|(_, status)| *status),
    }
}

/// A number as people and models write one: `7.5`, `7,5`, `4/10`, `~300`, `1,200`, `1.2k`.
pub fn figure_in(text: &str) -> Option<f64> {
    let text = text.trim().trim_start_matches(['~', '≈']).replace(' ', "");
    let text = text.strip_suffix("/10").unwrap_or(&text);
    let (digits, unit) = text.strip_suffix(['k', 'K']).map_or((text, 1.0), |digits| (digits, 1000.0));
    let in_thousands = digits.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|g| g.len() == 3));
    let number: f64 = digits.replace(',', if in_thousands { "" } else { "." }).parse().ok()?;
    // Nothing real comes near the bound, and below it sums stay finite.
    Some(number * unit).filter(|number| number.abs() < 1e15)
}

/// What the spellings of one job's name share: `Morning Briefing`, `morning-briefing` and `Morning_Briefing`.
pub fn job_key(name: &str) -> String {
    Some(bare(name)).filter(|key| !key.is_empty()).unwrap_or_else(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_answer_says_nothing() {
        for text in [
            "",
            "-",
            "N/A",
            "None.",
            "없음 (정상 실행)",
            "문제없음 ✅",
            "None - sent at 07:00",
            "OK, no errors",
            "Ran smoothly",
            "The job went well and finished without any issues",
            "문제없이 잘 실행됨",
            "特になし",
        ] {
            assert!(says_nothing(text), "{text}");
        }
        for text in [
            "None of the feeds loaded",
            "응답 없음",
            "None, but it ran late",
            "OK, 3 feeds missing",
            "No output",
            "Did not run smoothly",
            "Ran",
            "Ran well over time",
        ] {
            assert!(!says_nothing(text), "{text}");
        }
    }

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for (text, number) in [("4/10", 4.0), ("~300", 300.0), ("1,200", 1200.0), ("7,5", 7.5), ("1.2k", 1200.0)] {
            assert_eq!(figure_in(text), Some(number), "{text}");
        }
        assert!(["NaN", "inf", "4/5", "good", ""].iter().all(|text| figure_in(text).is_none()));
    }
}
