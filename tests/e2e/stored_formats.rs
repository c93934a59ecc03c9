//! What a released Thrice stored opens whole, and what a newer one stored is refused untouched.
//!
//! The files in `tests/fixtures/stored/` never change. The journal, reviews and other blocks have tests of their own.

use thrice_tests::Home;
use thrice_tests::nightly::{ALBUMS, UNITS};

const LEDGER: &str = ".local/state/thrice/ledger.jsonl";

fn stored() -> Home {
    let mut home = Home::new();
    home.at("2026-03-20T02:00:00Z").copy("tests/fixtures/stored/.", ".");
    let here = home.path("").canonicalize().unwrap();
    home.write(LEDGER, home.read("ledger-v1.jsonl").replace("/home/user", here.to_str().unwrap()));
    home
}

#[test]
fn a_version_1_block_and_ledger_keep_their_lessons_and_dismissals() {
    let home = stored();
    let (memory, ledger) = (home.read("AGENTS.md"), home.read(LEDGER));
    let findings = home.night("").ok().of("finding");
    let reason = |(what, _)| findings.iter().find(|finding| finding["text"] == what).unwrap()["reason"].clone();
    assert_eq!(reason(UNITS), "no incident in 5 days; lesson written 2026-03-15");
    assert_eq!(reason(ALBUMS), "dismissed");
    assert_eq!((home.read("AGENTS.md"), home.read(LEDGER)), (memory, ledger));
}

#[test]
fn a_version_1_ledger_keeps_its_proposals_and_can_undo_its_writes() {
    let home = stored();
    assert_eq!(home.run("change-gate list --all").ok().one("proposal")["state"], "rejected");
    home.run("promote --prune corrections.md --undo && promote --memory AGENTS.md --undo").ok();
    assert!(home.read("corrections.md").contains("dentist") && home.read("AGENTS.md").contains(ALBUMS.1));
}

#[test]
fn a_version_1_report_is_replaced_in_place_and_is_no_evidence() {
    let home = stored();
    assert!(home.run("log-extract --all report.md corrections.archive.md").ok().records().is_empty());
    home.night("| render-md -o report.md").ok();
    assert!(
        home.read("report.md").contains("2026-03-20") && home.read("report.md").matches("# Thrice report").count() == 1
    );
}

#[test]
fn newer_versions_are_refused_untouched() {
    for (name, old, new) in [
        (LEDGER, r#""version":1"#, r#""version":2"#),
        ("AGENTS.md", "start v1", "start v2"),
        ("report.md", "start v1", "start v2"),
    ] {
        let home = stored();
        let newer = home.read(name).replacen(old, new, 1);
        home.write(name, &newer).correct(UNITS, &["03-19"]).night("| render-md -o report.md").fails("a newer Thrice");
        assert_eq!(home.read(name), newer);
    }
}
