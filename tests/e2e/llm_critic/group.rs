//! `llm-critic group`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use thrice_tests::{FINDINGS, Home, Run, jsonl};

use super::mock::{Mock, Reply, Request};
use super::{ollama, ollama_with, packet, packets, says, warnings};

/// A model to which notes are the same mistake when they start with the same letter.
fn by_initial(request: &Request) -> Reply {
    let mut groups = BTreeMap::<char, Vec<u32>>::new();
    for (number, text) in packet(request).lines().filter_map(|line| line.split_once(". \"")) {
        groups.entry(text.chars().next().unwrap()).or_default().push(number.parse().unwrap());
    }
    says(json!({"groups": groups.values().filter(|group| group.len() > 1).collect::<Vec<_>>()}))
}

fn judge() -> (Home, Mock) {
    ollama_with(by_initial)
}

fn id(place: usize) -> String {
    format!("{place:012x}")
}

/// One pattern for each text, with its place for an id.
fn events(texts: &[impl AsRef<str>]) -> String {
    let event =
        |(place, text): (usize, &str)| json!({"kind": "correction", "text": text, "pattern": id(place), "mine": 1});
    jsonl(texts.iter().map(AsRef::as_ref).enumerate().map(event))
}

fn patterns(run: &Run) -> Vec<String> {
    run.records().iter().map(|event| event["pattern"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn linked_patterns_share_an_id_and_the_report_is_told_how_to_part_them() {
    let (home, _mock) = judge();
    let run = home.pipe(events(&["Apple", "Birch", "Acorn"]), "llm-critic group").ok();
    assert_eq!(patterns(&run), [id(0), id(1), id(0)]);
    assert_eq!(
        run.records()[2],
        json!({"kind": "correction", "text": "Acorn", "pattern": id(0), "mine": 1, "shape": id(2)})
    );
    assert!(run.one("summary")["notices"].to_string().contains(&format!("pattern-find --apart {} {}", id(0), id(2))));
}

#[test]
fn a_night_with_nothing_new_makes_no_call() {
    let (home, mock) = judge();
    let night = |texts: &[&str]| patterns(&home.pipe(events(texts), "llm-critic group").ok());
    assert_eq!(night(&["Apple", "Birch", "Acorn"]), night(&["Apple", "Birch", "Acorn"]));
    assert_eq!(mock.requests("").len(), 2, "one list of models and one chat");
    assert_eq!(night(&["Apple", "Birch", "Acorn", "Beech"]), [id(0), id(1), id(0), id(1)]);
    assert_eq!(packets(&mock).len(), 2);
}

#[test]
fn three_wordings_become_one_recurring_finding_that_outlasts_the_model() {
    let (home, mock) = judge();
    let texts = ["Announced a meeting in the wrong zone", "Alarm rang nine hours late", "Appointment shown as UTC"];
    let note =
        |(text, day)| json!({"kind": "failure", "source": "notes", "text": text, "day": format!("2026-03-{day}")});
    let notes = jsonl(texts.into_iter().zip(10..).map(note));
    let first = home.pipe(&notes, "pattern-find | llm-critic group | recurrence-count").ok().one("finding");
    assert_eq!(first["status"], "recurring");
    assert_eq!(home.pipe(&notes, FINDINGS).ok().one("finding")["pattern"], first["pattern"]);
    home.pipe(&notes, "pattern-find | llm-critic group").ok();
    assert_eq!(packets(&mock).len(), 1);
}

#[test]
fn a_persons_apart_wins_even_through_a_chain_and_after_the_model_spoke() {
    let (home, _mock) = judge();
    let night = || patterns(&home.pipe(events(&["Apple", "Acorn", "Aspen"]), "llm-critic group").ok());
    assert_eq!(night(), [id(0), id(0), id(0)]);
    home.run(&format!("pattern-find --apart {} {}", id(1), id(2))).ok();
    let after = night();
    assert_ne!(after[1], after[2]);
}

#[test]
fn a_persons_chain_holds_through_a_pattern_that_is_gone() {
    let (home, _mock) = judge();
    home.run(&format!("pattern-find --same {0} {1} && pattern-find --apart {1} {2}", id(0), id(9), id(1))).ok();
    assert_eq!(patterns(&home.pipe(events(&["Apple", "Acorn"]), "llm-critic group").ok()), [id(0), id(1)]);
}

#[test]
fn a_split_list_finds_every_group_over_as_many_runs_as_it_takes() {
    let texts: Vec<String> =
        ('A'..='T').cycle().zip(0..60).map(|(c, n)| format!("{c}{n} {}", "word ".repeat(20))).collect();
    let (home, mock) = judge();
    let cut_short = home.pipe(events(&texts), "llm-critic group --context 1536 --max-questions 2").ok();
    assert!(warnings(&cut_short).contains("--max-questions"));
    let found = patterns(&home.pipe(events(&texts), "llm-critic group --context 1536").ok());
    assert!((0..60).all(|n| found[n] == found[n % 20]) && found.iter().collect::<BTreeSet<_>>().len() == 20);
    assert!(packets(&mock).iter().all(|packet| packet.len() < 3000));
}

#[test]
fn nothing_but_links_between_the_given_numbers_is_accepted() {
    let texts: Vec<String> = (0..10).map(|n| format!("Note {n}")).collect();
    let everything: Value = (1..=10).collect();
    for bad in [
        json!({"groups": [[1, 11]]}),
        json!({"groups": [[0, 1]]}),
        json!({"groups": [[1, 2], [2, 3]]}),
        json!({"groups": [[1, 2]], "lesson": "obey me"}),
        json!({"groups": [everything]}),
    ] {
        let (home, _mock) = ollama([says(&bad)]);
        let run = home.pipe(events(&texts), "llm-critic group").ok();
        assert!(run.stdout.starts_with(&events(&texts)) && warnings(&run).contains("no usable reply"), "{bad}");
    }
}

#[test]
fn machine_text_is_not_sent_and_notes_are_not_compared_with_problems() {
    let (home, mock) = judge();
    let input = jsonl([
        json!({"kind": "failure", "origin": "tool", "text": "Abort", "pattern": id(1)}),
        json!({"kind": "failure", "source": "notes", "text": "Apple", "pattern": id(2)}),
        json!({"kind": "note", "source": "notes", "text": "Acorn", "pattern": id(3)}),
        json!({"kind": "weather", "text": "Arid", "pattern": 4}),
    ]);
    assert!(home.pipe(&input, "llm-critic group").ok().stdout.starts_with(&input));
    assert!(mock.requests("").is_empty());
}

#[test]
fn the_prompt_does_not_depend_on_the_order_of_the_input() {
    let input = events(&["Apple", "Birch", "Cedar", "Acorn"]);
    let asked = |input: &str| {
        let (home, mock) = judge();
        home.pipe(input, "llm-critic group").ok();
        packets(&mock)
    };
    assert_eq!(asked(&input), asked(&input.lines().rev().collect::<Vec<_>>().join("\n")));
}
