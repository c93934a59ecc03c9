//! Splits prose into the terms by which notes are compared.
//!
//! Text becomes pieces: stemmed words where a script has spaces, single characters where it has none. The lexicon
//! (`words/<language>/terms.txt`) then claims the longest runs of pieces that it knows, so that "timed out", 超时 and
//! 타임아웃 are one term. What is left is a word, a Korean word less its ending, or overlapping pairs of Han characters.

mod lexicon;
mod piece;

use self::piece::{Piece, Script, is_quantity, pieces};

/// How much a term can say about which mistake a note describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// An everyday word.
    Common,
    /// Two neighbouring Han characters, which may or may not be a word.
    Pair,
    /// A word inside a name, which says less than it would alone, since the name is counted too.
    Part,
    /// Any other word.
    Word,
    /// An identifier, file name or job name, whole. Its parts are terms too.
    Name,
    /// What went wrong, in a word that is looser than a cause: "stuck", "stale", "garbled".
    Fault,
    /// A reason for failing: a status code, an errno or exception name, or a phrase that means one.
    Cause,
}

/// One term of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its normal form.
    pub text: String,
    /// Its class.
    pub class: Class,
}

/// The meaningful terms of a text, in lower case and in order, with repeats.
pub fn of(text: &str) -> Vec<String> {
    classified(text).into_iter().map(|term| term.text).collect()
}

/// The same terms, each with its class.
pub fn classified(text: &str) -> Vec<Term> {
    let pieces = pieces(text);
    let mut terms = Vec::new();
    let mut rest = &pieces[..];
    while let Some(first) = rest.first() {
        terms.extend(first.name.clone());
        let (length, term) = match lexicon::longest(rest) {
            Some((length, meaning)) => {
                terms.extend(rest[1..length].iter().filter_map(|piece| piece.name.clone()));
                (length, meaning.map(|(text, class)| Term { text: text.to_owned(), class }))
            }
            None => unlisted(rest, pieces.len() - rest.len(), &pieces),
        };
        terms.extend(term.map(|term| match term.class {
            Class::Word if first.in_name => Term { class: Class::Part, ..term },
            _ => term,
        }));
        rest = &rest[length..];
    }
    terms
}

/// The term at the start of `rest`, which the lexicon does not know, and how many pieces it takes.
fn unlisted(rest: &[Piece], place: usize, all: &[Piece]) -> (usize, Option<Term>) {
    let term = |text: &str, class| Some(Term { text: text.to_owned(), class });
    let first = &rest[0];
    let run = || 1 + rest[1..].iter().take_while(|piece| piece.joined).count();
    let text = |length: usize| rest[..length].iter().map(|piece| piece.text.as_str()).collect::<String>();
    match first.script {
        Script::Spaced if first.text.bytes().all(|byte| byte.is_ascii_digit()) => {
            let is_code = first.text != "0" && first.text != "1" && lexicon::ends_with_code_label(&all[..place]);
            (1, is_code.then(|| Term { text: format!("code{}", first.text), class: Class::Cause }))
        }
        Script::Spaced if is_quantity(&first.text) || first.text.chars().count() < 2 => (1, None),
        Script::Spaced => (1, term(&first.text, Class::Word)),
        Script::Han => {
            let is_free =
                |at: usize| rest.get(at).is_some_and(|next| next.joined) && lexicon::longest(&rest[at..]).is_none();
            match (is_free(1), is_free(2)) {
                (true, more) => (if more { 1 } else { 2 }, term(&text(2), Class::Pair)),
                (false, _) => (1, term(&first.text, Class::Common)),
            }
        }
        Script::Katakana => (run(), term(text(run()).trim_end_matches('ー'), Class::Word).filter(|_| run() > 1)),
        Script::Hangul => {
            let word = text(run());
            let stem = lexicon::without_ending(&word);
            let class = if stem.chars().count() > 1 { Class::Word } else { Class::Common };
            // After a listed word or an identifier (백업을, cron에서), one syllable is a particle whatever it is.
            let is_particle = stem.is_empty() || (first.joined && class == Class::Common);
            (run(), term(stem, class).filter(|_| !is_particle))
        }
        Script::Hiragana | Script::Gap => (1, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings_numbers_and_stop_words_make_no_difference() {
        assert_eq!(of("The snapshots were pruned at 03:10 (3x)"), of("a snapshot is pruning"));
        assert_eq!(of("환율을 가계부에서"), of("환율 가계부는"));
        assert_eq!(of("ＷＥＢ＿ＦＥＴＣＨ"), of("web-fetch"));
    }

    #[test]
    fn a_cause_is_one_term_in_every_language() {
        for text in ["timed out", "ETIMEDOUT", "超时", "타임아웃이", "タイムアウトした", "таймаут"]
        {
            assert_eq!(classified(text), [Term { text: "timeout".into(), class: Class::Cause }], "{text}");
        }
    }

    #[test]
    fn text_without_spaces_is_split() {
        assert_eq!(of("人民网的ダッシュボード"), ["人民", "民网", "ダッシュボード"]);
    }
}
