//! Whether an incident starts at a node, judging by its words together with what stands above and below it.

use chrono::NaiveDate;
use shared::words::is_cjk;

use super::cue::{Cue, Cues, Hit};
use super::heading::Topic;
use super::judge::{Setting, Verdict, judge};
use super::label::{self, Role};
use super::mood::Mood;
use super::scope::Scope;
use super::tree::Node;

/// In characters.
const SHORT_LINE: usize = 80;
/// In letters: of a rule that is worded as one, and of one that is not.
const SHORTEST_RULE: usize = 8;
const SHORTEST_MAXIM: usize = 24;
/// In bytes. A longer paragraph of a memory file with a "must" somewhere is a piece of knowledge.
const LONGEST_RULE: usize = 300;

/// What a line, item or row says where it stands. `is_first` is whether its section has had no incident yet.
pub fn verdict(node: &Node, scope: &Scope<'_>, is_first: bool) -> Verdict {
    let lead = node.lead();
    if scope.is_future() || label::is_placeholder(lead) {
        return Verdict::Unreal;
    }
    let reports =
        |child: &Node| child.role() == Some(Role::Problem) || child.reading().verdict(Setting::Troubled).is_problem();
    let has_answer = || {
        let mut fields = node.fields.iter().chain(node.children.iter().map(|child| &child.fields[0]));
        fields.any(|field| matches!(field.role, Some(Role::Cause | Role::Repair)))
    };
    let whole = Verdict::Problem(0);
    // Under a heading about trouble most lines hold a weak word, and are still only its discussion.
    let setting = if scope.setting == Setting::Troubled && lead.chars().count() > SHORT_LINE {
        Setting::Plain
    } else {
        scope.setting
    };
    match (node.reading().verdict(setting), scope.topic) {
        (Verdict::Repaired, _) => Verdict::Repaired,
        _ if node.checkbox().is_some() => Verdict::Silent,
        // "Two jobs failed:" only introduces them.
        _ if node.is_title() && node.children.iter().any(reports) => Verdict::Silent,
        // A lesson speaks of failures in general, unless it tells of one and then draws the conclusion.
        (Verdict::Problem(_), Some(Topic::Rules)) if node.fields.len() == 1 && !lead.contains('→') => Verdict::Silent,
        (Verdict::Silent, Some(Topic::Rules)) => Verdict::Silent,
        (Verdict::Silent, Some(Topic::Problems)) if is_listed_problem(node, scope, is_first) => whole,
        (Verdict::Silent, _) if scope.setting != Setting::Outside && is_crossed_out(node, scope) => whole,
        (Verdict::Silent, _) if has_answer() && node.reading().verdict(Setting::Troubled).is_problem() => whole,
        (verdict, _) => verdict,
    }
}

/// The earlier day that a line retells: "Yesterday the backup failed", "On 2026-03-10 it failed". Counted on the day
/// of writing, it would be a second incident.
pub fn retold_day(line: &str, written: NaiveDate) -> Option<NaiveDate> {
    let named = ["on 20", "On 20"].iter().find_map(|mark| {
        let at = line.find(mark).filter(|at| *at == 0 || line[..*at].ends_with(' '))?;
        line.get(at + 3..at + 13)?.parse().ok().filter(|day| *day < written)
    });
    let cues = Cues::of(line);
    let is_yesterday =
        cues.starts_with(Cue::Yesterday) && !line[cues.hits[0].span.end..].starts_with(['\'', '’', '的', 'の']);
    named.or(written.pred_opt().filter(|_| is_yesterday)).filter(|_| !cues.has(Cue::Anew))
}

/// Under "Problems", a bullet needs no failure word.
fn is_listed_problem(node: &Node, scope: &Scope<'_>, is_first: bool) -> bool {
    (node.is_item() || (is_first && !node.is_row()))
        && node.role().is_none()
        && !node.text.starts_with('✅')
        && states(node, scope.setting)
}

/// ❌ also means "don't", "rejected" and "absent". It means "failed" as the outcome of something that ran.
fn is_crossed_out(node: &Node, scope: &Scope<'_>) -> bool {
    let is_outcome = |field: &label::Field| field.role == Some(Role::Status) && field.value.trim() == "❌";
    let ran = || {
        let is_job = node.fields[0].role == Some(Role::Job) || node.fields.len() == 2;
        is_job || scope.setting == Setting::Troubled || scope.title().is_some_and(|title| Cues::of(title).has(Cue::Own))
    };
    (node.stamp.time.is_some() && node.block.text.contains('❌'))
        || (node.is_row() && node.fields.iter().any(is_outcome) && ran())
}

/// Whether what stands under a "Problem" label is one. In several languages that word also means "question".
pub fn is_statement(text: &str, setting: Setting) -> bool {
    is_stated(text, judge(text, setting), setting)
}

fn states(node: &Node, setting: Setting) -> bool {
    is_stated(&node.text, node.reading().verdict(setting), setting)
}

fn is_stated(text: &str, verdict: Verdict, setting: Setting) -> bool {
    let is_empty = label::is_nothing(text) || label::is_placeholder(text) || verdict == Verdict::Clear;
    let needs_words = matches!(setting, Setting::Outside | Setting::Describing);
    !is_empty && !text.ends_with(['?', '？']) && (!needs_words || verdict.is_problem())
}

/// The line that states the problem of a "Problem" label: its own, or the first below it.
pub fn first_statement(node: &Node, setting: Setting) -> Option<&Node> {
    match node.fields[0].value.as_str() {
        "" => node.children.iter().find(|child| states(child, setting)),
        value => is_statement(value, setting).then_some(node),
    }
}

/// Whether a line is a rule for next time, by its wording or because it stands right under "Lessons".
pub fn is_rule(node: &Node, scope: &Scope<'_>, in_memory: bool) -> bool {
    let is_under_rules = scope.topic == Some(Topic::Rules);
    if node.is_title() || node.is_row() || scope.setting == Setting::Outside || node.text.ends_with(['?', '？']) {
        return false;
    }
    if !(is_under_rules || (in_memory && scope.topic.is_none())) {
        return false;
    }
    // A file, a quotation or "Port: 8080" is a detail of some rule, and none itself.
    let said = node.text.split_once([':', '：']).map_or(node.text.as_str(), |(_, value)| value);
    let is_statement = label::letters(said) >= SHORTEST_MAXIM && !node.text.starts_with(['`', '"', '“', '→', '✅']);
    match node.reading().mood {
        // Under a further heading, bare orders are the steps of some procedure.
        Mood::Order if is_under_rules && scope.topic_is_far => Cues::of(&node.text).has(Cue::Rule),
        Mood::Order => {
            label::letters(&node.text) >= SHORTEST_RULE && (is_under_rules || node.text.len() <= LONGEST_RULE)
        }
        Mood::Neutral => is_under_rules && !scope.topic_is_far && is_statement,
        Mood::Report => false,
    }
}

/// Whether each node below a "Problem" label is an incident of its own. With a cause or a fix beside it, they are one.
pub fn lists_problems(node: &Node, has_answer: bool) -> bool {
    if !node.fields[0].value.is_empty() {
        return node.is_heading() && node.children.iter().any(|child| child.role() == Some(Role::Problem));
    }
    let stands_alone = |child: &Node| {
        child.is_row()
            || (child.is_heading() && child.role().is_none())
            || child.children.iter().any(|field| field.role().is_some())
    };
    !has_answer || node.children.iter().any(stands_alone)
}

/// Whether a heading reports a failure that nothing below it does. "Backup failed" does; "Error review" and
/// "失败案例" only name a topic.
pub fn is_heading(node: &Node, inside: &Scope<'_>) -> bool {
    let is_subject = inside.subject.is_some_and(|subject| std::ptr::eq(subject, node));
    let Some(title) = node.title().filter(|_| is_subject && inside.job.is_none() && inside.topic.is_none()) else {
        return false;
    };
    let is_verb = |hit: &Hit| hit.is(Cue::Failed) && hit.span.start > 0 && !title[hit.span.end..].starts_with(is_cjk);
    let denies = |child: &Node| {
        child.is_prose()
            && (label::is_nothing(&child.fields[0].value) || child.reading().verdict(Setting::Plain) == Verdict::Clear)
    };
    Cues::of(title).hits.iter().any(is_verb)
        && judge(title, inside.setting).is_problem()
        && !node.children.iter().any(denies)
}
