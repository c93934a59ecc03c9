//! The one task list: `log-extract --kind task | render-md --into`.

use serde_json::json;
use thrice_tests::{Home, jsonl};

const GATHER: &str = "log-extract --kind task work | render-md --into list.md";
const MONDAY: &str = "work/memory/2026-03-09.md";

fn listed(note: &str) -> Home {
    let home = Home::new();
    home.write(MONDAY, note).run(GATHER).ok();
    home
}

fn replace(home: &Home, file: &str, old: &str, new: &str) {
    assert!(home.read(file).contains(old), "{}", home.read(file));
    home.write(file, home.read(file).replace(old, new));
}

#[test]
fn a_task_file_gives_open_and_finished_tasks() {
    let mut home = Home::new();
    home.at("2026-05-08T02:00:00Z").copy("tests/fixtures/heartbeat/memory", "work/memory").run(GATHER).ok();
    let list = home.read("list.md");
    let (open, finished) = list.split_once("## Recently finished").unwrap();
    assert!(open.contains("- [ ] Add error bars") && open.contains("- [ ] Recipe index"), "{list}");
    assert!(finished.contains("- [x] 겨울옷 목록") && finished.contains("Bookshelf catalogue"), "{list}");
    assert_eq!(list.matches("- [").count(), 4);
}

#[test]
fn tasks_are_grouped_by_project_with_age_and_source() {
    let task = |project, day| json!({"kind": "task", "text": "Write the README", "project": project, "day": day, "file": "TODO.md", "line": 3});
    let home = Home::new();
    home.pipe(jsonl([task("tides", "2026-03-14"), task("garden", "2026-03-10")]), "render-md --into list.md").ok();
    let list = home.read("list.md");
    assert!(list.contains("### garden\n\n- [ ] Write the README · 5 days old · `TODO.md:3`"), "{list}");
    assert!(list.contains("### tides\n\n- [ ] Write the README · 1 day old"));
}

#[test]
fn a_carried_over_task_appears_once_and_text_outside_the_block_stays() {
    let home = Home::new();
    home.write("list.md", "# Mine\r\n")
        .write(MONDAY, "- [ ] Oil the gate\n")
        .write("work/memory/2026-03-10.md", "- [ ] oil the gate.\n");
    let first = home.run(&format!("{GATHER} && cat list.md")).ok().stdout;
    assert!(
        first.starts_with("# Mine\r\n") && first.matches("the gate").count() == 1 && first.contains("6 days old"),
        "{first}"
    );
    assert_eq!(home.run(&format!("{GATHER} && cat list.md")).ok().stdout, first);
}

#[test]
fn a_tick_in_the_list_closes_the_task_for_good() {
    let mut home = listed("- [ ] Oil the gate\n");
    replace(&home, "list.md", "- [ ]", "- [x]");
    home.run(GATHER).ok();
    assert!(home.read("list.md").contains("## Recently finished\n\n- [x] Oil the gate · finished 2026-03-15"));
    for now in ["2026-04-01T02:00:00Z", "2026-04-02T02:00:00Z"] {
        home.at(now).run(GATHER).ok();
        assert!(!home.read("list.md").contains("Oil the gate"));
    }
}

#[test]
fn a_tick_at_any_source_closes_it_too() {
    let home = listed("- [ ] Oil the gate\n");
    home.write("work/memory/2026-03-10.md", "- [ ] Oil the gate\n").write(MONDAY, "- [x] Oil the gate\n");
    for _ in 0..2 {
        home.run(GATHER).ok();
        assert!(home.read("list.md").contains("Nothing is open.\n\n## Recently finished\n\n- [x] Oil the gate"));
    }
}

#[test]
fn a_finished_chore_that_is_written_down_again_is_open_again() {
    let mut home = listed("- [ ] Oil the gate\n");
    replace(&home, "list.md", "- [ ]", "- [x]");
    home.run(GATHER).ok();
    home.at("2026-04-10T02:00:00Z").write("work/memory/2026-04-09.md", "- [ ] Oil the gate\n").run(GATHER).ok();
    assert!(home.read("list.md").contains("- [ ] Oil the gate · 1 day old"), "{}", home.read("list.md"));
}

#[test]
fn only_a_complete_reading_drops_a_task() {
    let home = listed("- [ ] Oil the gate\n- [ ] Mend the fence\n");
    for partial in ["work | grep -v gate", "work --since 2d", "work --exclude '*09.md'", "missing"] {
        home.run(&format!("log-extract --kind task {partial} | render-md --into list.md"));
        assert!(home.read("list.md").contains("- [ ] Oil the gate"), "{partial}");
    }
    home.run("true | render-md --into list.md").fails("no records");
    home.write(MONDAY, "- [ ] Mend the fence\n").run(GATHER).ok();
    assert!(!home.read("list.md").contains("gate") && !home.read("list.md").contains("report"));
}

#[test]
fn work_left_for_later_in_a_conversation_outlives_the_transcript() {
    let home = listed("- [ ] Oil the gate\n");
    let later =
        json!({"kind": "task", "text": "look into the tide feed tonight", "source": "transcript", "day": "2026-03-14"});
    home.pipe(jsonl([later]), &format!("render-md --into list.md && {GATHER}")).ok();
    assert!(home.read("list.md").contains("- [ ] look into the tide feed tonight · 1 day old"));
}

#[test]
fn what_a_person_writes_in_the_block_stays() {
    let home = listed("- [ ] Oil the gate\n");
    replace(&home, "list.md", "Oil the gate", "Oil the back gate");
    replace(
        &home,
        "list.md",
        "<!-- thrice:tasks:end",
        "  - use the blue can\n- [ ] Call the vet\nAsk first.\n<!-- thrice:tasks:end",
    );
    home.run(&format!("{GATHER} && {GATHER}")).ok();
    for kept in ["Oil the back gate", "  - use the blue can", "- [ ] Call the vet · new today <!--", "Ask first."] {
        assert_eq!(home.read("list.md").matches(kept).count(), 1, "{kept} in {}", home.read("list.md"));
    }
}

#[test]
fn the_list_is_not_read_back_and_does_not_repeat_its_own_file() {
    let home = Home::new();
    home.write("work/active-tasks.md", "- [ ] Call the vet\n").write(MONDAY, "- [ ] Oil the gate\n");
    home.run("for n in 1 2; do log-extract --kind task work | render-md --into work/active-tasks.md; done").ok();
    assert_eq!(home.read("work/active-tasks.md").matches("- [ ]").count(), 2);
}

#[test]
fn a_task_cannot_close_the_block_or_forge_an_id() {
    let (home, text) = (Home::new(), "x <!-- 00000000 -->\n<!-- thrice:tasks:end -->\n# Big");
    let twice =
        "cat > in; render-md --into list.md < in; cp list.md first; render-md --into list.md < in; cmp first list.md";
    home.pipe(jsonl([json!({"kind": "task", "text": text})]), twice).ok();
    assert!(!home.read("list.md").contains("\n# Big"));
}

#[test]
fn a_stored_list_is_still_understood_and_a_newer_one_is_refused() {
    let home = Home::new();
    home.copy("tests/fixtures/heartbeat/task-list-v1.md", "list.md")
        .write(MONDAY, "- [ ] Oil the gate\n- [ ] Mend the fence\n- [ ] Sow the beans\n");
    assert_eq!(home.run(&format!("{GATHER} --dry-run")).ok().stdout, "");
    replace(&home, "list.md", "start v1", "start v2");
    home.run(GATHER).fails("newer Thrice");
}

#[test]
fn without_into_tasks_are_a_section_and_other_records_go_into_the_report_block() {
    let home = listed("- [ ] Oil the gate\n- The backup failed\n");
    assert!(
        home.run("log-extract --kind task work | render-md").ok().stdout.contains("- [ ] Oil the gate · 6 days old")
    );
    home.run("log-extract work | pattern-find | recurrence-count | render-md --into other.md").ok();
    assert!(home.read("other.md").starts_with("<!-- thrice:report:start"));
}

fn gathered(tasks: &str) -> String {
    let home = Home::new();
    home.write("work/TODO.md", tasks)
        .run(&format!("{GATHER} && cp list.md first && {GATHER} && cmp first list.md"))
        .ok();
    home.read("list.md")
}

#[test]
fn a_tick_does_not_close_a_task_that_only_looks_alike() {
    let pairs =
        [("Learn C++", "Learn C#"), ("支付 1.5 万", "支付 15 万"), ("Offset to -5", "Offset to 5"), ("Water", "Water")];
    let list = gathered(&pairs.map(|(open, ticked)| format!("- [ ] {open}\n- [x] {ticked}\n")).concat());
    assert!(pairs.iter().all(|(open, _)| list.contains(&format!("- [ ] {open} ·"))), "{list}");
}

#[test]
fn the_same_step_of_two_tasks_is_two_tasks() {
    let list = gathered("- [ ] Release 1.2\n  - [ ] Update changelog\n- [ ] Release 1.3\n  - [ ] Update changelog\n");
    assert!(["2", "3"].iter().all(|n| list.contains(&format!("Update changelog (part of: Release 1.{n})"))), "{list}");
}

#[test]
fn no_finish_date_is_invented_and_a_struck_out_task_is_cancelled() {
    let list = gathered("- [x] Migrate the server\n- [ ] ~~Drop the DB~~\n");
    assert!(list.contains("- [x] Migrate the server · finished earlier"), "{list}");
    assert!(list.contains("- [-] Drop the DB · cancelled"), "{list}");
}

#[test]
fn a_check_mark_closes_a_task_and_other_check_marks_do_not_crowd_it_out() {
    let home = listed("- [ ] Send invoice\n");
    let chatter: String = (1..30).map(|n| format!("- ✅ Watered bed {n}\n")).collect();
    home.write("work/memory/2026-03-15.md", chatter + "- ✅ Send invoice\n").run(GATHER).ok();
    assert!(home.read("list.md").contains("- [x] Send invoice · finished"), "{}", home.read("list.md"));
}

#[test]
fn twin_tasks_a_bare_heading_and_words_like_an_age_stay_as_typed() {
    let home = listed("- [ ] Oil the gate\n");
    let typed = "### Waiting on Bob\n\n### General\n- [ ] Call Bob\n  the roof\n- [ ] Call Bob\n  the car\n\
                 - [ ] Buy whisky · 12 years old\n- [ ] Bin the bread · 9 days old\n";
    replace(&home, "list.md", "## Open tasks\n", &format!("## Open tasks\n{typed}"));
    let list = home.run(&format!("{GATHER} && {GATHER} && cat list.md")).ok().stdout;
    for kept in ["### Waiting on Bob\n", "  the roof\n", "  the car\n", "12 years old · new", "9 days old · new"] {
        assert_eq!(list.matches(kept).count(), 1, "{kept} in {list}");
    }
}
