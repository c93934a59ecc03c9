//! `group`: which prose patterns are the same mistake.
//!
//! Tonight's [`patterns`] are first joined into [`clusters`] by the rulings in the ledger. The [`plan`] then makes
//! lists that fit the model and hold every pair that no model has seen. The [`votes`] of the replies become links.

mod clusters;
mod patterns;
mod plan;
mod votes;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::{Value, json};
use shared::cli::Outcome;
use shared::clock::Clock;
use shared::ledger::{self, Decision, Entry, Judge, Ledger, Link};
use shared::record::{Event, Summary, Trouble};
use shared::stream::{self, Line, Output};
use shared::text::{clip, counted};

use self::clusters::Clusters;
use self::patterns::Patterns;
use self::plan::Plan;
use self::votes::Votes;
use crate::critic::{Answer, Critic};
use crate::question::{self, Question};

const PROMPT: &str = include_str!("../../prompts/group.txt");
/// The most mistakes that are compared. Pairs grow with the square of it.
const MAX_ITEMS: usize = 1000;
/// How many joins the report spells out.
const JOINS_NAMED: usize = 10;

/// One entry of a list: a mistake, which may already be several patterns.
struct Item {
    /// The pattern that stands for it.
    pattern: usize,
    /// Its wordings, quoted.
    text: String,
}

pub fn run(mut critic: Critic, clock: &Clock) -> Result<Outcome> {
    let (mut records, mut patterns) = (Vec::new(), Patterns::default());
    let mut summary = stream::read(|line| {
        if line.event_kind().is_some() && line.json.contains("\"pattern\"") {
            patterns.add(line.parse()?, clock);
        }
        records.push((line.kind.to_owned(), line.json.to_owned()));
        Ok(())
    })?;
    let entries = ledger::read()?;
    patterns.complete(&entries);
    let mut clusters = Clusters::from_rulings(&patterns, &entries);
    let mut decisions = Vec::new();
    for of_notes in [false, true] {
        let items = items(&patterns, &clusters, of_notes, critic.room(PROMPT), &mut summary);
        let mut votes = Votes::default();
        for list in plan(&items, &patterns, &clusters, &entries, critic.room(PROMPT)) {
            let numbered: Vec<usize> = list.iter().map(|&item| items[item].pattern).collect();
            match critic.ask(&question(&list, &items), |reply: Groups| reply.checked(list.len())) {
                Answer::Good(groups) => votes.add(&numbered, &groups),
                Answer::Unusable(_) => continue,
                Answer::Unasked => break,
            }
            let patterns = numbered.iter().map(|&pattern| patterns.all[pattern].members.pattern.clone()).collect();
            decisions.push(Decision::Compared { patterns });
        }
        let joins = votes.join(&mut clusters);
        announce(&joins, &patterns, &critic, &mut summary);
        let members = |pattern: usize| patterns.all[pattern].members.clone();
        let link = |&(a, b): &(usize, usize)| Link { a: members(a), b: members(b), same: true, by: Judge::Model };
        decisions.extend(joins.iter().map(link).map(Decision::Link));
    }
    if !decisions.is_empty() {
        Ledger::lock()?.append(clock.now(), decisions)?;
    }
    critic.account(&mut summary);
    let (renamed, mut output) = (renamed(&patterns, &clusters), Output::default());
    for (kind, json) in &records {
        let line = Line { kind, json };
        let rewritten = rewritten(line, &renamed);
        if let Err(error) = output.pass(Line { json: rewritten.as_deref().unwrap_or(json), ..line }) {
            summary.warn(Trouble::new(format!("skipped: {}", error.downcast::<stream::BadLine>()?)).at("stdin", None));
        }
    }
    output.finish(summary)
}

/// One item for each cluster of problems, or of notes. Their order is that of a hash, so it suggests nothing.
fn items(patterns: &Patterns, clusters: &Clusters, of_notes: bool, room: usize, summary: &mut Summary) -> Vec<Item> {
    let is_wanted = |pattern: &usize| patterns.all.get(*pattern).is_some_and(|it| it.is_comparable(of_notes));
    let mut groups: Vec<Vec<usize>> =
        clusters.all().map(|cluster| cluster.iter().copied().filter(is_wanted).collect()).collect();
    groups.retain(|group| !group.is_empty());
    if groups.len() > MAX_ITEMS {
        summary
            .warn(Trouble::new(format!("only the latest {MAX_ITEMS} of {} prose patterns are compared", groups.len())));
        groups.sort_by_cached_key(|group| std::cmp::Reverse(group.iter().map(|&it| patterns.all[it].last_day).max()));
        groups.truncate(MAX_ITEMS);
    }
    // In a small context, shorter wordings leave room for several on a list.
    let limit = (room / 4).clamp(60, 400);
    let item = |group: &Vec<usize>| {
        let wordings =
            group.iter().flat_map(|&pattern| &patterns.all[pattern].wordings).take(if room < 2000 { 1 } else { 2 });
        let text = wordings.map(|wording| question::quoted(wording, limit)).collect::<Vec<_>>().join(" / ");
        Item { pattern: group[0], text }
    };
    let mut items: Vec<Item> = groups.iter().map(item).collect();
    items.sort_by_cached_key(|item| (shared::id::hash([&item.text]), item.pattern));
    items
}

fn plan(items: &[Item], patterns: &Patterns, clusters: &Clusters, entries: &[Entry], room: usize) -> Plan {
    const NUMBER_TOKENS: usize = 4;
    let mut plan = Plan::new(items.iter().map(|item| question::tokens(&item.text) + NUMBER_TOKENS).collect(), room);
    let item_of: HashMap<usize, usize> =
        items.iter().enumerate().map(|(place, item)| (clusters.of(item.pattern), place)).collect();
    let item_of = |pattern: usize| item_of.get(&clusters.of(pattern)).copied();
    for entry in entries {
        if let Decision::Compared { patterns: ids } = &entry.decision {
            plan.settle(&ids.iter().filter_map(|id| item_of(patterns.find(id)?)).collect::<Vec<_>>());
        }
    }
    for (a, b) in clusters.kept_apart() {
        plan.settle(&[a, b].into_iter().filter_map(item_of).collect::<Vec<_>>());
    }
    // Lessons with no event tonight are on the lists only so that a mistake that returns finds them.
    let is_absent = |item: &Item| {
        clusters.with(item.pattern).iter().all(|&it| patterns.all.get(it).is_none_or(|it| !it.is_tonight))
    };
    plan.settle(&(0..items.len()).filter(|&place| is_absent(&items[place])).collect::<Vec<_>>());
    plan
}

fn question(list: &[usize], items: &[Item]) -> Question {
    let packet = list.iter().zip(1..).map(|(&item, number)| format!("{number}. {}\n", items[item].text)).collect();
    let number = json!({"type": "integer", "enum": (1..=list.len()).collect::<Vec<_>>()});
    let group = json!({"type": "array", "items": number, "maxItems": list.len()});
    let schema = json!({
        "type": "object", "required": ["groups"], "additionalProperties": false,
        "properties": {"groups": {"type": "array", "items": group, "maxItems": list.len() / 2}},
    });
    Question { prompt: PROMPT, packet, schema }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Groups {
    groups: Vec<Vec<Value>>,
}

impl Groups {
    /// The groups as places on a list of this length.
    fn checked(self, length: usize) -> Result<Vec<Vec<usize>>, String> {
        let mut seen = HashSet::default();
        let mut place = |given: &Value| {
            let number = given.as_str().map_or_else(|| given.to_string(), str::to_owned).parse::<usize>().ok();
            match number.filter(|number| (1..=length).contains(number)) {
                None => Err(format!("a group may hold only numbers from 1 to {length}")),
                Some(number) if !seen.insert(number) => Err(format!("note {number} is listed twice")),
                Some(number) => Ok(number - 1),
            }
        };
        let groups: Vec<Vec<usize>> =
            self.groups.iter().map(|group| group.iter().map(&mut place).collect()).collect::<Result<_, _>>()?;
        // A weak model's way to fail is to count from 1 to the end, which would write a false lesson.
        if length >= 10 && groups.iter().any(|group| group.len() * 5 > length * 4) {
            return Err("nearly all the notes are in one group, though they are of different mistakes".to_owned());
        }
        Ok(groups)
    }
}

/// Tells the report what was joined, since a person can only overrule what they hear of.
fn announce(joins: &[(usize, usize)], patterns: &Patterns, critic: &Critic, summary: &mut Summary) {
    let name = critic.name();
    for &(a, b) in joins.iter().take(JOINS_NAMED) {
        let [(a, a_text), (b, b_text)] = [a, b]
            .map(|pattern| &patterns.all[pattern])
            .map(|pattern| (&pattern.members.pattern, clip(pattern.wordings.first().map_or("", String::as_str), 80)));
        summary.notice(Trouble::new(format!(
            "{name} takes \"{a_text}\" and \"{b_text}\" for one mistake; if not, run `pattern-find --apart {a} {b}`"
        )));
    }
    if joins.len() > JOINS_NAMED {
        let more = counted(joins.len() - JOINS_NAMED, "more pair");
        summary.notice(Trouble::new(format!("{name} joined {more} of patterns; the ledger lists them")));
    }
}

/// The new id of each pattern that has joined another.
fn renamed<'a>(patterns: &'a Patterns, clusters: &Clusters) -> HashMap<&'a str, &'a str> {
    let mut renamed = HashMap::default();
    for cluster in clusters.all() {
        let mut known: Vec<_> = cluster.iter().filter_map(|&pattern| patterns.all.get(pattern)).collect();
        known.sort_by_key(|pattern| (pattern.seniority, &pattern.members.pattern));
        let mut ids = known.iter().map(|pattern| pattern.members.pattern.as_str());
        if let Some(kept) = ids.next() {
            renamed.extend(ids.map(|id| (id, kept)));
        }
    }
    renamed
}

/// The event under its pattern's new id, if anything in it changes.
fn rewritten(line: Line<'_>, renamed: &HashMap<&str, &str>) -> Option<String> {
    if renamed.is_empty() || line.event_kind().is_none() || !line.json.contains("\"pattern\"") {
        return None;
    }
    let event: Event = line.parse().ok()?;
    let old = event.pattern.as_ref()?;
    let now = |id: &String| renamed.get(id.as_str()).copied().unwrap_or(id).to_owned();
    let (pattern, shape) = (now(old), event.shape.as_ref().unwrap_or(old));
    let mut seen = HashSet::from_iter([pattern.clone()]);
    let similar: Vec<String> = event.similar.iter().map(now).filter(|id| seen.insert(id.clone())).collect();
    if pattern == *old && similar == event.similar {
        return None;
    }
    let (shape, similar) = ((*shape != pattern).then_some(shape), (!similar.is_empty()).then_some(similar));
    line.with([("pattern", json!(pattern)), ("shape", json!(shape)), ("similar", json!(similar))]).ok()
}
