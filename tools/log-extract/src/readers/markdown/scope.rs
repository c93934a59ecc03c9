//! What the headings above a line say about it.

use std::sync::LazyLock;

use chrono::NaiveDate;
use shared::outline::Shape;
use shared::words::Phrases;

use super::cue::{Cue, Cues};
use super::judge::Setting;
use super::label::{self, Role};
use super::place::{Genre, Place};
use super::stamp::Stamp;
use super::tree::Node;
use super::{NAMES, echo};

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

struct Headings {
    topics: [(Topic, Phrases); 4],
    outside: Phrases,
    troubled: Phrases,
    generic: Phrases,
    explanation: Phrases,
}

static HEADINGS: LazyLock<Headings> = LazyLock::new(|| Headings {
    topics: [
        (Topic::Todo, "heading.todo"),
        (Topic::Plans, "heading.plans"),
        (Topic::Rules, "heading.rules"),
        (Topic::Done, "heading.done"),
    ]
    .map(|(topic, section)| (topic, NAMES.phrases(section))),
    outside: NAMES.phrases("heading.outside"),
    troubled: NAMES.phrases("heading.troubled"),
    generic: NAMES.phrases("heading.generic"),
    explanation: NAMES.phrases("heading.explanation"),
});

/// What is known on the way down to a line.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub stamp: Stamp,
    /// Whether the path gave the day. A date inside a daily note nearly always refers to something else.
    day_is_fixed: bool,
    /// The nearest heading that names a subject.
    pub subject: Option<&'a Node>,
    pub job: Option<&'a str>,
    pub topic: Option<Topic>,
    pub setting: Setting,
    /// Whether this is among the details of a task.
    pub in_task: bool,
    are_reviews: bool,
}

impl<'a> Scope<'a> {
    pub fn of_file(place: &Place, front_matter_day: Option<NaiveDate>) -> Self {
        Self {
            stamp: Stamp::on(place.day.or(front_matter_day)),
            day_is_fixed: place.day.is_some() && matches!(place.genre, Genre::Notes | Genre::Reviews),
            are_reviews: place.genre == Genre::Reviews,
            ..Self::default()
        }
    }

    /// When a node here was written.
    pub fn stamp_of(&self, node: &Node) -> Stamp {
        let is_elsewhere = self.day_is_fixed && node.stamp.day.is_some_and(|day| Some(day) != self.stamp.day);
        if is_elsewhere { self.stamp } else { node.stamp.within(self.stamp) }
    }

    /// The scope of a node's children, or `None` if they are not the writer's own news.
    pub fn inside(&self, node: &'a Node) -> Option<Self> {
        let mut inner = Self { stamp: self.stamp_of(node), ..*self };
        let is_document_title = node.block.shape == Shape::Heading(1) && node.block.line <= 2;
        let names_children = node.is_title() || (!node.children.is_empty() && node.block.bold >= node.block.text.len());
        if label::is_placeholder(&node.block.text) && node.id.is_none() && node.stamp.is_empty() && node.is_heading() {
            return None;
        }
        if !names_children || node.text.is_empty() || node.is_row() {
            return Some(inner);
        }
        let title = label::bare(&node.text);
        let is_own_day = is_document_title && self.day_is_fixed;
        if (echo::is_echo_heading(&node.text) && !is_own_day)
            || (HEADINGS.explanation.equals(&title) && node.stamp.is_empty())
        {
            return None;
        }
        if self.are_reviews && node.is_heading() && node.stamp.time.is_some() {
            return Some(Self { job: Some(&node.text), subject: Some(node), ..inner });
        }
        let cues = Cues::of(&node.text);
        let is_troubled =
            HEADINGS.troubled.is_in(&node.text) || [Cue::Failed, Cue::Trouble].iter().any(|cue| cues.has(*cue));
        if HEADINGS.outside.is_in(&node.text) && !cues.has(Cue::Own) && !is_troubled {
            inner.setting = Setting::Outside;
        } else if is_troubled && !is_document_title && self.setting != Setting::Outside {
            inner.setting = Setting::Troubled;
        }
        let topic = topic_of(node, &title).filter(|_| !is_document_title);
        // What makes a heading's bullets to-dos or problems does not reach into its sub-headings.
        inner.topic = topic.or(self.topic.filter(|topic| *topic != Topic::Problems || !node.is_heading()));
        if matches!(node.role(), None | Some(Role::Job | Role::Project))
            && topic.is_none()
            && !is_document_title
            && !HEADINGS.generic.equals(&title)
        {
            inner.subject = Some(node);
        }
        Some(inner)
    }

    /// Whether nothing here has happened yet.
    pub fn is_future(&self) -> bool {
        matches!(self.topic, Some(Topic::Todo | Topic::Plans))
    }

    pub fn title(&self) -> Option<&'a str> {
        self.subject?.title()
    }
}

fn topic_of(node: &Node, title: &str) -> Option<Topic> {
    // "Next steps for the garden" is a plan, but "Fixed the next steps page" is not.
    let names_it = |names: &Phrases| {
        names.find_all(title).iter().any(|span| {
            let others = title[..span.start].chars().chain(title[span.end..].chars()).count();
            span.start == 0 && (others <= 6 || span.len() >= 9) || span.end == title.len() && others <= 10
        })
    };
    match node.role() {
        Some(Role::Rule) => Some(Topic::Rules),
        Some(Role::Problem) if node.fields[0].value.is_empty() => Some(Topic::Problems),
        Some(Role::Plan) => Some(Topic::Todo),
        _ => HEADINGS.topics.iter().find(|(_, names)| names_it(names)).map(|(topic, _)| *topic),
    }
}
