//! The nightly decisions: which findings become lessons, and how the lessons are doing.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use shared::record::{
    Action, Author, Finding, Frequency, Incident, Lesson, LessonState, Members, Source, Summary, Window,
};
use shared::text::counted;
use shared::timeline::{self, Since};
use shared::{redact, terms};

use crate::book::{self, Book};
use crate::entry;
use crate::past::Past;

/// The findings with their actions, and one more for each lesson that had no finding.
pub fn run(book: &mut Book<'_>, past: &Past, mut findings: Vec<Finding>, summary: &Summary) -> Vec<Finding> {
    for members in &past.dismissed {
        let lessons = book.lessons.values().filter(|lesson| lesson.state == LessonState::Active);
        if lessons.map(|lesson| &lesson.members.pattern).any(|id| *id == members.pattern) {
            book.take_out(&members.pattern, LessonState::Deleted);
        }
        for place in positions(members, &findings) {
            findings[place].dismissed = true;
            decide(&mut findings[place], Action::Skipped, "dismissed");
        }
    }
    for approved in &past.approved {
        for place in positions(&approved.members, &findings) {
            (findings[place].fix, findings[place].fix_by) = (Some(approved.fix.clone()), Some(Author::Human));
        }
    }
    book.withdraw(&past.withdrawn);
    book.fit();
    // Where a finding answers for a lesson that stands and for one that is gone, the first decides.
    let mut ids: Vec<String> = book.lessons.keys().cloned().collect();
    ids.sort_by_key(|id| book.lessons[id].state != LessonState::Active);
    for id in ids {
        let mut places = positions(&book.lessons[&id].members, &findings);
        if places.is_empty() && book.lessons[&id].state == LessonState::Active {
            places.push(findings.len());
            findings.push(without_incident(&book.lessons[&id]));
        }
        for place in places {
            let (lesson, finding) = (book.lessons[&id].clone(), &mut findings[place]);
            let is_approved = is_approved(finding, past);
            match lesson.state {
                _ if finding.dismissed => {}
                LessonState::Active => check(book, lesson, finding, is_approved, summary),
                _ if is_approved && finding.fix.as_ref() != Some(&lesson.fix) => {}
                _ if finding.action.is_none() => reconsider(&lesson, finding, book),
                _ => {}
            }
        }
    }
    // A person's rules are placed first, so that they do not displace advice that was written a moment before.
    let mut waiting: Vec<&mut Finding> = findings.iter_mut().filter(|finding| finding.action.is_none()).collect();
    waiting.sort_by_key(|finding| {
        (std::cmp::Reverse(rule_of(finding).map(|(_, by)| by)), finding.rank(), finding.pattern.clone())
    });
    for finding in waiting {
        if let Some(lesson) = book.lessons.get(&finding.pattern).filter(|lesson| lesson.state == LessonState::Active) {
            decide(finding, Action::Promoted, "its lesson was just written, from another finding of this pattern");
            show_lesson(finding, lesson);
            continue;
        }
        match rule_of(finding).filter(|_| finding.status == Frequency::Recurring || is_approved(finding, past)) {
            Some((fix, by)) => promote(book, finding, &fix, by),
            None => explain(finding, Some(threshold(summary))),
        }
    }
    findings
}

/// The rule that a finding's lesson would have: one that someone wrote, or else a sign's specific advice.
pub fn rule_of(finding: &Finding) -> Option<(String, Author)> {
    let written = finding
        .fix
        .clone()
        .filter(|fix| !fix.trim().is_empty())
        .map(|fix| (fix, finding.fix_by.unwrap_or(Author::Agent)));
    let advice = || {
        finding.signs.iter().find(|sign| sign.advice_is_a_rule()).map(|sign| (sign.advice().to_owned(), Author::Advice))
    };
    written.or_else(advice).filter(|_| !finding.is_ad_hoc())
}

/// How many incidents made a pattern recurring.
pub fn threshold(summary: &Summary) -> u32 {
    summary.window.map_or(Window::MIN, |window| window.min)
}

/// Marks a finding that was not weighed against a memory file. The threshold is unknown until the summary has come.
pub fn pass_over(finding: &mut Finding, min: Option<u32>) {
    if finding.status == Frequency::Recurring && rule_of(finding).is_some() {
        decide(finding, Action::Skipped, "no memory file could be written");
    } else {
        explain(finding, min);
    }
}

/// The findings that these members name: by their id, or failing that by a shape or an event. There are several when
/// the findings of several machines were joined.
pub fn positions(members: &Members, findings: &[Finding]) -> Vec<usize> {
    let all = || 0..findings.len();
    let by_id: Vec<usize> = all().filter(|place| findings[*place].pattern == members.pattern).collect();
    if !by_id.is_empty() {
        return by_id;
    }
    let ids: BTreeSet<&str> = members.ids().collect();
    all().filter(|place| !findings[*place].is_ad_hoc() && findings[*place].ids().any(|id| ids.contains(id))).collect()
}

/// A stand-in for a lesson's finding.
pub fn without_incident(lesson: &Lesson) -> Finding {
    let Members { pattern, makeup } = lesson.members.clone();
    Finding {
        pattern,
        members: makeup,
        text: lesson.text.clone(),
        last_day: lesson.last_incident,
        ..Finding::default()
    }
}

fn is_approved(finding: &Finding, past: &Past) -> bool {
    past.approved.iter().any(|approved| Some(&approved.fix) == finding.fix.as_ref())
}

fn decide(finding: &mut Finding, action: Action, reason: impl Into<String>) {
    (finding.action, finding.reason) = (Some(action), Some(reason.into()));
}

fn explain(finding: &mut Finding, min: Option<u32>) {
    let reason = match (finding.status, finding.last_day) {
        _ if finding.is_ad_hoc() => "ad hoc counts are never promoted".to_owned(),
        (Frequency::Quiet, None) => "its events have no date; log-extract --day gives them one".to_owned(),
        (Frequency::Quiet, Some(day)) => format!("no incident in the window; last seen {day}"),
        (Frequency::OneOff | Frequency::Watching, _) => {
            let min = min.map_or_else(|| "more".to_owned(), |min| min.to_string());
            format!("{} so far; a lesson takes {min}", counted(finding.count, "incident"))
        }
        (Frequency::Recurring, _) if finding.tried.is_empty() => "no rule for next time has been written".to_owned(),
        (Frequency::Recurring, _) => "no rule for next time has been written, only one-time repairs".to_owned(),
    };
    decide(finding, Action::Skipped, reason);
}

fn promote(book: &mut Book<'_>, finding: &mut Finding, fix: &str, by: Author) {
    if book.already_says(fix) {
        return decide(
            finding,
            Action::Skipped,
            "its rule is already in the memory file, and a second copy would not help",
        );
    }
    if let Err(limit) = book.try_put(book.new_lesson(finding, fix, by)) {
        return decide(
            finding,
            Action::Skipped,
            format!("held back: its lesson would pass {limit}; shorten the file or dismiss a lesson"),
        );
    }
    let mut reason = format!("{} on {}", counted(finding.count, "incident"), counted(finding.days.len(), "day"));
    if let Some(advice) = book.memory.missed_by_cron().filter(|_| is_about_cron(finding)) {
        book.notices.push(format!("Lesson {} is about a cron job, but {advice}.", finding.pattern));
        reason += &format!("; but {advice}");
    }
    decide(finding, Action::Promoted, reason);
    show_lesson(finding, &book.lessons[&finding.pattern]);
    finding.news = true;
}

/// A job that only a text log knows is the system's, and loads nothing anyway.
fn is_about_cron(finding: &Finding) -> bool {
    finding.job.is_some() && finding.sources != [Source::Log]
}

fn show_lesson(finding: &mut Finding, lesson: &Lesson) {
    (finding.fix, finding.fix_by) = (Some(lesson.fix.clone()), Some(lesson.fix_by));
    finding.lesson_since = Some(lesson.since.date_naive());
}

/// The incidents after a lesson got its present rule or state.
fn incidents_since<'a>(lesson: &Lesson, finding: &'a Finding) -> impl Iterator<Item = &'a Incident> {
    let (since, written, known) = (lesson.since, lesson.since.date_naive(), lesson.last_incident);
    // On the day itself a note has no time, but it is new if the day had no incident when the lesson was written.
    finding.incidents.iter().filter(move |incident| match incident.time {
        _ if incident.day != written => incident.day > written,
        Some(time) => time > since,
        None => known < Some(written),
    })
}

/// Leaves a deleted or archived lesson out until the mistake has earned it again.
fn reconsider(lesson: &Lesson, finding: &mut Finding, book: &Book<'_>) {
    let (new, day) = (incidents_since(lesson, finding).count(), book.clock.local(lesson.since).date_naive());
    match lesson.state {
        LessonState::Deleted if new < Window::MIN as usize => {
            finding.dismissed = true;
            decide(
                finding,
                Action::Skipped,
                format!("its lesson was taken out on {day}; {new} of 3 new incidents since"),
            );
        }
        LessonState::Archived if new == 0 => {
            decide(finding, Action::Skipped, format!("its lesson went to the archive on {day}"))
        }
        _ => {}
    }
}

fn check(book: &mut Book<'_>, mut lesson: Lesson, finding: &mut Finding, is_approved: bool, summary: &Summary) {
    let (id, written) = (lesson.members.pattern.clone(), lesson.since.date_naive());
    let mut returns: Vec<NaiveDate> = incidents_since(&lesson, finding).map(|incident| incident.day).collect();
    if finding.incidents.is_empty()
        && let Since::Returned(days) = timeline::since(written, finding.days.iter().copied(), book.clock.today())
    {
        returns = days;
    }
    let returned = returns.iter().max().copied();
    let is_new_return = returned > lesson.relapses.last().copied();
    let new_fix = better_fix(&lesson, finding, is_approved);
    if is_new_return {
        lesson.relapses =
            lesson.relapses.iter().chain(&returns).copied().collect::<BTreeSet<_>>().into_iter().collect();
        lesson.members.makeup = finding.members.clone();
        book.lessons.insert(id.clone(), lesson.clone());
    }
    let mut has_new_fix = false;
    if new_fix.is_some() || (is_new_return && !lesson.edited) {
        let fix = new_fix.as_ref().map(|(fix, _)| fix.as_str());
        lesson.entry = entry::revise(&lesson.entry, &id, finding, fix, returned.filter(|_| fix.is_none()));
        new_fix.iter().for_each(|(fix, by)| book::change_fix(&mut lesson, fix, *by, book.clock.now()));
        lesson.last_incident = lesson.last_incident.max(finding.days.last().copied().filter(|_| fix.is_some()));
        // An entry that has no room to grow stays as it is.
        has_new_fix = book.try_put(lesson).is_ok() && new_fix.is_some();
    }
    let lesson = &book.lessons[&id];
    let (action, reason) = match returned {
        Some(day) if is_new_return || !has_new_fix => {
            let newer = if has_new_fix { "; the lesson now has the newer fix" } else { "" };
            (Action::Relapsed, format!("came back on {day}, after the lesson of {written}{newer}"))
        }
        _ if has_new_fix => (Action::Updated, "it has a new fix".to_owned()),
        _ => holding(lesson, finding, summary, book.clock.today()),
    };
    // After a person has merged two patterns, one finding answers for two lessons.
    if finding.action != Some(Action::Relapsed) {
        decide(finding, action, reason);
        show_lesson(finding, lesson);
    }
    finding.news |= is_new_return || has_new_fix;
}

fn holding(lesson: &Lesson, finding: &Finding, summary: &Summary, today: NaiveDate) -> (Action, String) {
    let was_excluded = !summary.filters.exclude.is_empty() && finding.events == 0;
    if !summary.is_complete() || was_excluded {
        return (Action::Skipped, "not everything was read, so whether its lesson holds is unknown".to_owned());
    }
    let written = lesson.since.date_naive();
    let last_seen =
        [lesson.relapses.last().copied(), finding.last_day.filter(|day| *day <= today), summary.filters.since];
    let from = last_seen.into_iter().flatten().fold(written, NaiveDate::max);
    let reason = match timeline::since(from, [], today) {
        Since::Quiet(days @ 1..) => format!("no incident in {}; lesson written {written}", counted(days, "day")),
        _ => format!("no incident since the lesson of {written}"),
    };
    match summary.filters.exclude.as_slice() {
        [] => (Action::Holding, reason),
        globs => (Action::Holding, format!("{reason}; not read: {}", globs.join(", "))),
    }
}

/// A rule that should replace the lesson's: an approved one, a stronger author's, or a different one written since.
fn better_fix(lesson: &Lesson, finding: &Finding, is_approved: bool) -> Option<(String, Author)> {
    let best = rule_of(finding).filter(|(_, by)| is_approved || *by > lesson.fix_by);
    let newer = finding.latest_rule.as_ref().filter(|rule| {
        rule.day >= Some(lesson.since.date_naive())
            && rule.day > lesson.last_incident
            && rule.by >= lesson.fix_by
            && !restates(&rule.text, &lesson.fix)
    });
    let mut candidates = best.into_iter().chain(newer.map(|rule| (rule.text.clone(), rule.by)));
    let is_fresh =
        |fix: &str| !lesson.former_fixes.iter().chain([&lesson.fix]).any(|known| *known == redact::secrets(fix));
    candidates.find(|(fix, _)| !lesson.edited && is_fresh(fix))
}

/// Whether a rule says little that the old one does not.
fn restates(new: &str, old: &str) -> bool {
    let [new, old] = [new, old].map(|text| terms::of(text).into_iter().collect::<BTreeSet<_>>());
    new.difference(&old).count() * 2 <= new.len() || old.is_subset(&new)
}
