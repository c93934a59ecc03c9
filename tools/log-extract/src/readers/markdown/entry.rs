//! An entry gathers the fields of one incident from wherever they stand, and the [`Writer`] turns it into events.

use shared::id;
use shared::outline::Shape;
use shared::record::{Event, Kind, Origin};

use super::cue::{Cue, Cues};
use super::judge::{Reading, Setting, Verdict, judge};
use super::label::{self, Field, Role};
use super::mood::{self, Mood, mood};
use super::place::Place;
use super::remedy;
use super::scope::Scope;
use super::stamp::{self, Stamp};
use super::tree::Node;
use crate::sink::Sink;

/// Far more than fit in an event.
const MOST_FIELDS: usize = 256;

/// One incident, correction or lesson.
#[derive(Default)]
pub struct Entry {
    pub line: u64,
    pub end_line: u64,
    pub stamp: Stamp,
    pub id: Option<String>,
    pub title: Option<String>,
    /// The heading above it.
    pub context: Option<String>,
    pub job: Option<String>,
    /// Its fields in the order written, without those that are blank. Prose has no role.
    pub fields: Vec<Field>,
    /// Remedies that no label announced.
    pub remedies: Vec<(String, Mood)>,
    /// Whether a field was a template's blank.
    pub has_blank: bool,
}

impl Entry {
    pub fn at(node: &Node, scope: &Scope<'_>) -> Self {
        Self {
            line: node.block.line,
            end_line: node.block.line,
            stamp: scope.stamp_of(node),
            id: node.id.clone(),
            context: scope.title().map(str::to_owned),
            job: scope.job.map(str::to_owned),
            ..Self::default()
        }
    }

    /// Takes a node's fields and all that is under it. What has no label of its own has the role `inherited`.
    pub fn absorb(&mut self, node: &Node, inherited: Option<Role>) {
        let mut role = inherited;
        if node.block.shape == Shape::Code {
            // Under "Error", the output may be all that the entry says.
            if inherited == Some(Role::Problem) && self.values(Role::Problem).next().is_none() {
                let last = node.text.lines().next_back().unwrap_or_default();
                self.add(Field::with_role(Role::Summary, last.trim()));
            }
        } else if node.is_prose() {
            // An unknown label starts a part of its own, such as "What went well".
            let is_aside = node.role().is_none() && node.is_title() && !node.children.is_empty() && inherited.is_none();
            role = if is_aside { Some(Role::Detail) } else { node.role().or(inherited) };
            for (index, field) in node.fields.iter().enumerate() {
                let role = if index == 0 && !node.is_row() { role } else { field.role.or(inherited) };
                self.add(Field { role, ..field.clone() });
            }
        }
        self.end_line = self.end_line.max(if node.is_prose() { node.end_line } else { 0 });
        node.children.iter().filter(|child| !child.is_dated_heading()).for_each(|child| self.absorb(child, role));
    }

    pub fn add(&mut self, field: Field) {
        let is_blank = label::is_placeholder(&field.value);
        self.has_blank |= is_blank;
        let is_tally =
            matches!(field.role, Some(Role::Rule | Role::Repair | Role::Correction | Role::Quote)) && field.is_count();
        if !is_blank && !is_tally && !label::is_nothing(&field.value) && self.fields.len() < MOST_FIELDS {
            self.fields.push(field);
        }
    }

    pub fn values(&self, role: Role) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |field| field.role == Some(role)).map(|field| field.value.as_str())
    }

    pub fn joined(&self, role: Role) -> Option<String> {
        join(self.values(role))
    }

    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(|field| field.role.is_none()).map(|field| field.value.as_str())
    }

    pub fn has_remedy(&self) -> bool {
        !self.remedies.is_empty()
            || self.fields.iter().any(|field| matches!(field.role, Some(Role::Rule | Role::Repair)))
    }

    /// Takes the remedy out of a statement of the problem, and returns what is left.
    pub fn without_remedy(&mut self, statement: &str) -> String {
        let reading = Reading::of(statement);
        let from = if let Verdict::Problem(end) = reading.verdict(Setting::Troubled) { end } else { 0 };
        let told = remedy::split(statement, from);
        // "Fixed the crash: the list was empty" is its own repair.
        if reading.is_repaired && from > 0 && told.remedy.is_none() && !self.has_remedy() {
            self.remedies.push((statement.to_owned(), Mood::Report));
        }
        self.remedies.extend(told.remedy.map(|(remedy, mood)| (remedy.to_owned(), mood)));
        // "Changed pie chart → bar chart" makes no sense by halves.
        let is_change = from == 0 && mood(told.problem) == Mood::Report;
        (if is_change { statement } else { told.problem }).to_owned()
    }

    /// Its rule for next time, and its one-time repair. `presumed` is the mood of a remedy that shows none.
    pub fn rule_and_repair(&self, presumed: Mood) -> (Option<String>, Option<String>) {
        let has_other_remedy = self.has_remedy();
        let first_rule = self.values(Role::Rule).next();
        let labelled = self.fields.iter().filter_map(|field| {
            let role = field.role.filter(|role| matches!(role, Role::Rule | Role::Repair | Role::Correction))?;
            let text = field.value.as_str();
            let cues = Cues::of(text);
            let mood = match (role, mood::mood_of(&cues)) {
                (Role::Repair, _) if mood::is_unsettled(&cues) => return None,
                (Role::Rule, _) if mood::is_work_done(&cues) => Mood::Report,

                // A list of lessons trails off into what happened next.
                (Role::Rule, Mood::Report) if first_rule != Some(text) && cues.has(Cue::Done) => return None,
                (Role::Rule, _) | (_, Mood::Order) => Mood::Order,
                // Beside a lesson, "Fix" is what was done.
                (Role::Repair, _) if first_rule.is_some() => Mood::Report,
                (Role::Repair, mood) => mood,
                // Beside a remedy, a quotation is the complaint.
                _ if has_other_remedy && is_quotation(text) => return None,
                _ => Mood::Neutral,
            };
            Some((text, mood))
        });
        let mut remedies: Vec<_> =
            labelled.chain(self.remedies.iter().map(|(text, mood)| (text.as_str(), *mood))).collect();
        // A lesson leads, so that it survives when the text is cut short.
        remedies.sort_by_key(|(_, mood)| *mood != Mood::Order);
        // The steps of one repair stay together, unless some are plainly orders.
        let presumed = if remedies.iter().any(|(_, mood)| *mood == Mood::Report) { Mood::Report } else { presumed };
        remedies.iter_mut().filter(|(_, mood)| *mood == Mood::Neutral).for_each(|(_, mood)| *mood = presumed);
        let in_mood = |wanted| remedies.iter().filter(move |(_, mood)| *mood == wanted).map(|(text, _)| *text);
        (join(in_mood(Mood::Order)), join(in_mood(Mood::Report)))
    }
}

/// A statement with its title in front, unless it already has all the title's words.
pub fn titled(title: Option<&str>, statement: String) -> String {
    let said = statement.to_lowercase();
    let adds_words = |title: &&str| {
        title.to_lowercase().split(|c: char| !c.is_alphanumeric()).take(32).any(|word| !said.contains(word))
    };
    title.filter(adds_words).map(|title| format!("{title}: {statement}")).unwrap_or(statement)
}

/// Several values as one text.
pub fn join<'a>(values: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut joined = String::new();
    for value in values.map(without_status_mark).map(label::unnumbered).filter(|value| !value.is_empty()).take(32) {
        if !joined.is_empty() {
            joined.push_str(if joined.ends_with(['.', '。', ':', '：', ';', '!', '?']) { " " } else { "; " });
        }
        joined.push_str(value);
    }
    Some(joined).filter(|joined| !joined.is_empty())
}

pub fn is_quotation(text: &str) -> bool {
    text.starts_with(['"', '“', '„', '「', '«'])
}

fn without_status_mark(text: &str) -> &str {
    text.trim_start_matches(['❌', '✅', '⚠', '\u{fe0f}', '🔴', '🚨', '🐛', '🔧', '💡', '🟠', '🟡', '🟢', '※', ' '])
}

/// Sends one file's events to the sink.
pub struct Writer<'a, 'sink> {
    pub sink: &'a mut Sink<'sink>,
    pub place: &'a Place,
}

impl Writer<'_, '_> {
    /// Writes an entry whose problem is `text`.
    pub fn problem(&mut self, kind: Kind, text: String, entry: &Entry) {
        let is_review = entry.job.is_some() && entry.context == entry.job;
        // A growth log is written as "problem → lesson". In a daily note an arrow leads anywhere.

        let presumed =
            if kind == Kind::Correction || is_review || self.place.is_growth_log { Mood::Order } else { Mood::Report };
        let (mut rule, repair) = entry.rule_and_repair(presumed);
        let quote = entry.joined(Role::Quote);
        if rule.is_none() {
            // With nothing else to go by, what the person said is the rule, unless it is only a complaint.
            let is_complaint =
                |quote: &str| quote.contains(['?', '？']) || judge(quote, Setting::Troubled).is_problem();
            let stands_alone = kind == Kind::Correction && repair.is_none();
            rule = quote.clone().filter(|quote| {
                !is_complaint(quote) && (mood(quote) == Mood::Order || (stands_alone && !text.contains(quote)))
            });
        }
        let is_quoted = rule.as_ref().is_some_and(|rule| is_quotation(rule) || Some(rule) == quote.as_ref());
        let mut event = self.event(kind, text, entry);
        event.cause = entry.joined(Role::Cause).or_else(|| remedy::cause(&event.text).map(str::to_owned));
        if kind == Kind::Correction && is_quoted {
            event.origin = Some(Origin::Human);
        }
        // `fix` holds the rule, so a repair beside it needs an event of its own to be known as tried.
        let tried = repair.clone().filter(|_| rule.is_some()).map(|repair| Event {
            kind: Kind::Fix,
            text: format!("{} → {repair}", event.text),
            fix: Some(repair),
            ..event.clone()
        });
        event.rule = Some(rule.is_some());
        event.fix = rule.or(repair);
        for event in [Some(event), tried].into_iter().flatten() {
            self.emit(event, entry);
        }
    }

    /// Writes a fix, a lesson or a note.
    pub fn plain(&mut self, kind: Kind, text: &str, entry: &Entry) {
        if self.sink.options.wants(kind) && !label::is_nothing(text) && !label::is_placeholder(text) {
            let event = self.event(kind, without_status_mark(text).to_owned(), entry);
            // Lists of lessons are full of mere observations, and one that stands alone is tied to a problem only by its words.
            let rule = (kind == Kind::Lesson).then(|| event.key.is_some() || mood::mood(text) == Mood::Order);
            self.emit(Event { cause: entry.joined(Role::Cause), rule, ..event }, entry);
        }
    }

    pub fn event(&self, kind: Kind, text: String, entry: &Entry) -> Event {
        let first = |role| entry.values(role).next().map(|value| value.trim_matches('`').to_owned());
        let tag =
            || [text.as_str()].into_iter().chain(entry.fields.iter().map(|field| field.value.as_str())).find_map(tag);
        Event {
            time: entry.stamp.instant(self.sink.clock()),
            day: entry.stamp.day,
            line: Some(entry.line),
            end_line: Some(entry.end_line).filter(|end| *end > entry.line),
            source: Some(self.place.source()),
            origin: Some(Origin::Agent),
            context: entry.context.clone().or_else(|| first(Role::Context)),
            key: first(Role::Key).map(|key| key.trim_start_matches('#').to_owned()).or_else(tag),
            job: first(Role::Job).or_else(|| entry.job.clone()),
            project: first(Role::Project),
            ..Event::new(kind, text)
        }
    }

    /// The id rests on what was written and when, so an entry that was appended twice, moved or archived is one event.
    fn emit(&mut self, event: Event, entry: &Entry) {
        let day = event.day.or(self.sink.options.day).map(|day| day.to_string()).unwrap_or_default();
        let time = entry.stamp.time.map(|time| time.to_string()).unwrap_or_default();
        let [id, job] = [&entry.id, &event.job].map(|part| part.as_deref().unwrap_or_default());
        let hash = id::hash(["markdown", event.kind.name(), &day, &time, id, job, &event.text]);
        self.sink.emit(hash, event);
    }

    /// The stamp in an entry's "Logged" or "Date" field.
    pub fn logged(&self, entry: &Entry) -> Option<Stamp> {
        let today = self.sink.clock().today();
        entry.values(Role::Date).map(|value| stamp::leading(value, today).0).find(|stamp| !stamp.is_empty())
    }
}

/// A `#tag` that ends a text. One in the middle is more often a chat channel, and `#58` and `#ffaa00` are no tags.
fn tag(text: &str) -> Option<String> {
    let (before, last) = text.trim_end_matches('.').rsplit_once(' ')?;
    let name = last.strip_prefix('#')?;
    let is_channel =
        ["to", "in", "on", "into", "from", "at", "of", "for", "channel"].contains(&before.rsplit(' ').next()?);
    let is_word =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    (is_word && !is_channel && !name.chars().all(|c| c.is_ascii_hexdigit())).then(|| name.to_owned())
}
