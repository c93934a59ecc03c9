//! `overruled`: the person interrupted, refused a call, or had the work undone.

use shared::id;
use shared::record::{CallOutcome, Event, Sign, SignDetail};

use super::turn::{self, Turn};
use crate::catalog::Id;

/// The sign for an interrupt, and the variant for what was stopped. People also interrupt to add a thought or to leave,
/// so one whose turn shows that it stopped no call gets neither. With no record of the turn, its words are all there is.
pub fn stopped(interrupt: &Event, turn: &Turn) -> Option<(Id, SignDetail)> {
    let call =
        turn.call_of(interrupt).map(|call| &turn.calls()[call]).filter(|call| call.outcome == CallOutcome::Stopped);
    let tool = interrupt.tool.as_deref().or(call.map(|call| call.tool.as_str()));
    let command = interrupt.command.as_deref().or_else(|| call?.command.as_deref());
    let Some(name) = command.or(tool).map(turn::quote) else {
        return turn.exchange.is_none().then(|| by_its_words(interrupt));
    };
    let evidence = [interrupt.evidence()].into_iter().chain(turn.cite(format!("the agent called {name}"))).collect();
    let detail =
        SignDetail { sign: Sign::Overruled, text: format!("A person stopped {name}."), evidence, worked: None };
    let action = command.map_or_else(|| tool.into_iter().collect(), action);
    Some((Id::of(id::hash(["overruled"].into_iter().chain(action))), detail))
}

fn by_its_words(interrupt: &Event) -> (Id, SignDetail) {
    let text = format!("A person stopped the agent: {}.", turn::quote(&interrupt.text));
    let detail = SignDetail { sign: Sign::Overruled, text, evidence: vec![interrupt.evidence()], worked: None };
    let lower = interrupt.text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    (Id::of(id::hash(["overruled"].into_iter().chain(words))), detail)
}

/// The sign for a correction that had the work undone. It keeps the pattern of its words.
pub fn undone(correction: &Event, turn: &Turn) -> Option<SignDetail> {
    let work = turn.calls().iter().rfind(|call| !turn::only_looks(call)).map(turn::name);
    let cited = turn
        .cite(work.as_ref().map_or_else(|| "the agent's reply".to_owned(), |work| format!("the agent called {work}")));
    let text = format!("A person had the work undone: {}.", turn::quote(&correction.text));
    let evidence = [correction.evidence()].into_iter().chain(cited).collect();
    correction.undone.then_some(SignDetail { sign: Sign::Overruled, text, evidence, worked: None })
}

/// The program and its subcommand or script: `git push` of `cd app && git push origin main`, and `rm` of `rm -rf cache`.
fn action(command: &str) -> Vec<&str> {
    let step = command.split("&&").map(str::trim).find(|step| !step.starts_with("cd ")).unwrap_or(command);
    let mut words = step.split_whitespace().skip_while(|word| *word == "sudo" || word.contains('='));
    let base = |word| str::rsplit(word, '/').next().unwrap_or(word);
    let program = words.next().map(base);
    let takes_files = matches!(
        program,
        Some("rm" | "mv" | "cp" | "chmod" | "chown" | "kill" | "cat" | "ls" | "curl" | "find" | "sed")
    );
    let second = words.next().map(base).filter(|word| !takes_files && word.starts_with(char::is_alphabetic));
    program.into_iter().chain(second).collect()
}
