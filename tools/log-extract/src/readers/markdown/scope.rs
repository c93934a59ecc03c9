//! What the headings above a line say about it.

use chrono::NaiveDate;
use shared::outline::Shape;

use super::heading::Topic;
use super::judge::Setting;
use super::label::{self, Role};
use super::place::{Genre, Place};
use super::stamp::Stamp;
use super::tree::Node;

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
    /// Whether a subject's heading stands between the topic's and here.
    pub topic_is_far: bool,
    pub setting: Setting,
    /// Whether this is in a checklist that is gone through again and again.
    pub in_routine: bool,
    /// The task that this is among the details of.
    pub task: Option<&'a Node>,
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
        // A section with its own earlier "Date" retells that day.
        let dated = node.children.iter().take(8).find_map(|child| child.date_field).filter(|_| !is_document_title);
        if self.day_is_fixed && dated.is_some() && dated < inner.stamp.day {
            inner.stamp = Stamp::on(dated);
        }
        let heading = node.heading();
        let is_own_day = is_document_title && self.day_is_fixed;
        if (heading.is_echo && !is_own_day) || (heading.is_explanation && node.stamp.is_empty()) {
            return None;
        }
        if self.are_reviews && node.is_heading() && node.stamp.time.is_some() {
            return Some(Self { job: Some(&node.text), subject: Some(node), ..inner });
        }
        inner.setting = match (self.setting, heading.setting) {
            (Setting::Outside, _) | (_, Setting::Outside) => Setting::Outside,
            (outer, _) if is_document_title => outer,
            (outer, Setting::Plain) | (outer @ Setting::Troubled, Setting::Describing) => outer,
            (_, setting) => setting,
        };
        inner.in_routine |= heading.is_routine;
        let topic = heading.topic.filter(|_| !is_document_title);
        inner.topic_is_far = topic.is_none() && (self.topic_is_far || node.role().is_none());
        // What makes a heading's bullets to-dos or problems does not reach into its sub-headings.
        inner.topic = topic.or(self.topic.filter(|topic| *topic != Topic::Problems || !node.is_heading()));
        if (matches!(node.role(), None | Some(Role::Job | Role::Project)) || node.heads_a_problem())
            && topic.is_none()
            && !is_document_title
            && !heading.is_generic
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
