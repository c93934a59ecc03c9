//! What a heading, or a line that serves as one, says about the lines below it.

use shared::words::is_cjk;

use super::cue::{Cue, Cues};
use super::judge::Setting;
use super::label::{self, Role};
use super::name::{Name, Names};
use super::tree::Node;

/// What a section is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Work to be done.
    Todo,
    /// Goals, ideas, risks and options: nothing here has happened.
    Plans,
    Done,
    Rules,
    /// A list of problems, in which a line needs no failure word.
    Problems,
}

/// A heading's meaning.
pub struct Heading {
    pub topic: Option<Topic>,
    pub setting: Setting,
    /// A program restates other days below it.
    pub is_echo: bool,
    /// It explains the file's format.
    pub is_explanation: bool,
    /// It names no subject: "Morning", "Notes", "Today's problems".
    pub is_generic: bool,
    /// Its checkboxes are ticked anew each time, and are no tasks.
    pub is_routine: bool,
}

impl Heading {
    pub fn of(node: &Node) -> Self {
        let title = label::bare(&node.text);
        let (in_whole, in_title, cues) = (Names::of(&node.text), Names::of(&title), Cues::of(&node.text));
        let is_generic = {
            let mut rest = title.clone();
            let mut spans: Vec<_> = in_title.spans(Name::Generic).chain(in_title.spans(Name::Troubled)).collect();
            spans.sort_by_key(|span| span.start);
            spans.dedup();
            spans.into_iter().rev().for_each(|span| rest.replace_range(span, ""));
            !title.is_empty() && !rest.contains(char::is_alphabetic)
        };
        let setting = if in_whole.has(Name::Troubled) || cues.has(Cue::Failed) || cues.has(Cue::Trouble) {
            Setting::Troubled
        } else if (in_whole.has(Name::Outside) || cues.has(Cue::Hearsay)) && !cues.has(Cue::Own) {
            Setting::Outside
        } else if in_title.has(Name::Describing) {
            Setting::Describing
        } else {
            Setting::Plain
        };
        // "Alerts go out when:" heads conditions.
        let last = cues.hits.last().filter(|hit| !node.text[hit.span.end..].contains(char::is_alphabetic));
        let is_condition =
            last.is_some_and(|hit| hit.is(Cue::IfBefore) && !node.text[hit.span.clone()].contains(is_cjk));
        Self {
            topic: topic(node, &title, &in_title).or(is_condition.then_some(Topic::Plans)),
            setting,
            is_echo: in_whole.has(Name::Echo),
            is_explanation: in_title.spans(Name::Explanation).any(|span| span.len() == title.len()),
            is_generic,
            is_routine: in_title.has(Name::Routine),
        }
    }
}

fn topic(node: &Node, title: &str, names: &Names) -> Option<Topic> {
    // "Next steps for the garden" is a plan, but "Fixed the next steps page" is not.
    let names_it = |name: Name| {
        names.spans(name).any(|span| {
            let others = title[..span.start].chars().chain(title[span.end..].chars()).count();
            span.start == 0 && (others <= 6 || span.len() >= 9) || span.end == title.len() && others <= 10
        })
    };
    let topics = [
        (Topic::Todo, Name::Todo),
        (Topic::Plans, Name::Plans),
        (Topic::Plans, Name::Carried),
        (Topic::Rules, Name::Rules),
        (Topic::Done, Name::Done),
    ];
    match node.role() {
        Some(Role::Rule) => Some(Topic::Rules),
        Some(Role::Problem) if node.fields[0].value.is_empty() => Some(Topic::Problems),
        Some(Role::Plan) => Some(Topic::Todo),
        _ => topics.into_iter().find(|(_, name)| names_it(*name)).map(|(topic, _)| topic),
    }
}
