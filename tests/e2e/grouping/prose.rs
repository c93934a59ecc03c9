//! Which notes and corrections are one mistake.

use serde_json::json;
use thrice_tests::Home;

use super::{found, groups, note, on_days, said, with};

#[test]
fn rewordings_group_in_each_language() {
    for texts in [
        ["Calendar sync timed out after 30s", "timeout while syncing the calendar", "Invoice font is not embedded"],
        ["주문 수집이 쿠키 만료로 실패했다", "쿠키가 만료되어 주문을 수집하지 못함", "썸네일 글자가 잘림"],
        ["飞书文档没开权限，用户打不开", "又忘了给飞书文档开权限", "图表中文显示成方框"],
        ["カレンダーの同期がタイムアウトした", "タイムアウトでカレンダー同期に失敗", "請求書のフォントが崩れた"],
    ] {
        assert_eq!(groups(&on_days(note, &texts)), "aab", "{texts:?}");
    }
}

#[test]
fn an_identifier_ties_two_languages() {
    let texts = [
        "feed_sync.py got ECONNRESET from the mirror",
        "feed_sync.py ECONNRESET 후 멈춤",
        "feed_sync.py 报 ECONNRESET",
    ];
    assert_eq!(groups(&on_days(note, &texts)), "aaa");
}

#[test]
fn a_mistake_that_fills_the_notes_is_still_one_pattern() {
    let texts: Vec<_> = ('a'..='z').map(|c| format!("Calendar sync timed out for team{c}")).collect();
    assert_eq!(groups(&on_days(note, &texts.iter().map(String::as_str).collect::<Vec<_>>())), "a".repeat(26));
}

#[test]
fn a_name_that_is_everywhere_is_no_anchor() {
    let troubles = [
        "ignored the font",
        "lost a photo",
        "skipped lunch orders",
        "garbled accents",
        "dropped a column",
        "hid the footer",
    ];
    let events: Vec<_> = troubles.iter().map(|trouble| note(1, &format!("acme_portal {trouble}"))).collect();
    assert_eq!(groups(&events), "abcdef");
}

#[test]
fn different_causes_stay_apart_even_with_a_note_that_fits_both() {
    let texts = [
        "Stripe invoice export failed with 401",
        "Stripe invoice export failed with 429",
        "Stripe invoice export failed again",
    ];
    assert!(["aba", "abb"].contains(&&*groups(&on_days(note, &texts))));
}

#[test]
fn a_near_miss_stays_apart_and_is_offered_as_similar() {
    let texts = [
        "Price checker read an empty table: selector was renamed",
        "Price checker read an empty table: shop is closed",
    ];
    let events = found(&Home::new(), &on_days(note, &texts));
    assert_ne!(events[0]["pattern"], events[1]["pattern"]);
    assert_eq!(events[0]["similar"], json!([events[1]["pattern"]]));
}

#[test]
fn one_lapse_with_different_details_and_aftermaths_groups_in_each_language() {
    for texts in [
        [
            "Forgot to attach the invoice to the cafe's order confirmation; they asked for it.",
            "Forgot to attach the invoice to the gallery's order confirmation. Sent it an hour later.",
            "Order confirmation for the school went out without the invoice attached.",
        ],
        [
            "카페 주문 확인 메일에 청구서 첨부를 깜빡함. 고객이 문의함",
            "갤러리 주문 확인 메일에 청구서 첨부를 깜빡했다. 한 시간 뒤에 보냄",
            "학교 주문 확인 메일에 청구서를 첨부하지 않음",
        ],
        [
            "给咖啡店的订单确认邮件忘了附发票，对方来要了",
            "给画廊的订单确认邮件忘了附发票。一小时后补发",
            "学校的订单确认邮件没有附上发票",
        ],
        [
            "カフェへの注文確認メールに請求書を添付し忘れた。先方から催促された",
            "ギャラリーへの注文確認メールに請求書を添付し忘れた。1時間後に再送",
            "学校への注文確認メールに請求書の添付がなかった",
        ],
    ] {
        assert_eq!(groups(&[note(1, texts[0]), note(6, texts[1]), note(12, texts[2])]), "aaa", "{texts:?}");
    }
}

#[test]
fn different_stories_group_by_their_lesson_but_not_by_a_repair() {
    let taught = |day, text, fix, rule| with(note(day, text), json!({"kind": "correction", "fix": fix, "rule": rule}));
    let events = |rule| {
        [
            taught(1, "Booked the small room", "Confirm the details with Dana before booking", rule),
            taught(5, "Dinner was set for Friday", "Before booking, confirm details with Dana", rule),
            taught(9, "The flight left from the far airport", "Confirm details before booking", rule),
        ]
    };
    assert_eq!((groups(&events(true)), groups(&events(false))), ("aaa".into(), "abc".into()));
    let inline = ["Lost a photo. Lesson: copy before editing", "Garbled the menu. Next time copy it before editing"];
    assert_eq!(groups(&on_days(note, &inline)), "aa");
}

#[test]
fn opposite_lessons_stay_apart() {
    let taught = |day, text, fix| with(note(day, text), json!({"fix": fix}));
    let events = [taught(1, "Lost the lockfile", "Use pnpm, not npm"), taught(2, "CI broke", "Use npm, not pnpm")];
    assert_eq!(groups(&events), "ab");
}

#[test]
fn one_cause_that_strikes_different_things_is_not_one_mistake() {
    let texts = ["Backup job timed out", "Calendar job timed out", "Stripe token expired", "GitHub token expired"];
    assert_eq!(groups(&on_days(note, &texts)), "abcd");
    let bridged = groups(&on_days(note, &[texts[0], texts[1], "The job timed out"]));
    assert!(bridged.starts_with("ab"), "{bridged}");
}

#[test]
fn different_faults_of_one_thing_stay_apart_even_on_one_day() {
    let faults = ["was empty", "got stuck", "had garbled names"];
    assert_eq!(groups(&faults.map(|fault| note(1, &format!("Nightly invoice export {fault}")))), "abc");
}

#[test]
fn corrections_that_give_one_instruction_group() {
    let texts = [
        "No, use pnpm",
        "use pnpm, not npm",
        "We always use pnpm in this repo!",
        "아니, npm 말고 pnpm 써",
        "不要用 npm，用 pnpm",
        "don't use npm",
    ];
    assert_eq!(groups(&on_days(said, &texts)), "aaaaaa");
}

#[test]
fn opposite_instructions_stay_apart() {
    assert_eq!(
        groups(&on_days(said, &["use pnpm, not npm", "use npm, not pnpm", "No, use npm", "No, use uv"])),
        "abbc"
    );
}

#[test]
fn corrections_that_say_nothing_make_no_pattern() {
    let texts = [
        "No, that's wrong",
        "No, that's wrong",
        "That doesn't work",
        "That doesn't work",
        "아니, 그게 아니라",
        "아니, 그게 아니라",
    ];
    assert_eq!(groups(&on_days(said, &texts)), "abcdef");
}

#[test]
fn corrections_that_say_nothing_group_by_what_they_answer() {
    let after = |day, context| with(said(day, "No, that's wrong"), json!({"context": context}));
    let events =
        [after(1, "The mirror is in sync."), after(2, "The mirror is in sync."), after(3, "Lunch is at noon.")];
    assert_eq!(groups(&events), "aab");
}

#[test]
fn two_accounts_of_one_subject_stay_apart() {
    for texts in [
        [
            "Sent the newsletter draft without checking the links",
            "Checked the newsletter draft links; the link checker is flaky",
        ],
        [
            "kiln-alarm.sh rang at night — the probe was unplugged",
            "kiln-alarm.sh rang again, this time for a low battery",
        ],
    ] {
        assert_eq!(groups(&on_days(note, &texts)), "ab", "{texts:?}");
    }
}
