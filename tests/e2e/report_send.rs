//! `report-send`, against a mock of Telegram.

use serde_json::json;
use thrice_tests::Home;

use crate::llm_critic::mock::{Mock, Reply, reply};

const SECRET: &str = "not-a-real-token";

fn sent() -> Reply {
    reply(200, json!({"ok": true, "result": {"message_id": 1}}))
}

fn refused(code: u16, description: &str, parameters: serde_json::Value) -> Reply {
    reply(code, json!({"ok": false, "error_code": code, "description": description, "parameters": parameters}))
}

fn telegram(replies: impl IntoIterator<Item = Reply>) -> (Home, Mock) {
    let (mut home, mock) = (Home::new(), Mock::scripted(replies));
    home.env("TELEGRAM_API_URL", &mock.url).env("TELEGRAM_CHAT_ID", "-1001234567890");
    home.env("TELEGRAM_BOT_TOKEN", &format!("42:{SECRET}"));
    (home, mock)
}

fn texts(mock: &Mock) -> Vec<String> {
    mock.requests("/sendMessage").iter().map(|request| request.body["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_report_goes_as_plain_text_without_markers_or_secrets() {
    let (home, mock) = telegram([sent()]);
    let report = format!(
        "\u{feff}<!-- thrice:report:start v1 -->\r\n<b>*a_[ 백업\r\n\r\n42:{SECRET}\r\n<!-- thrice:report:end -->\r\n"
    );
    assert_eq!(home.pipe(report, "report-send").ok().stdout, "");
    let request = &mock.requests("")[0];
    assert_eq!(request.path, format!("/bot42:{SECRET}/sendMessage"));
    let text = "<b>*a_[ 백업\n\n[redacted]";
    assert_eq!(
        request.body,
        json!({"chat_id": -1001234567890_i64, "text": text, "link_preview_options": {"is_disabled": true}})
    );
}

#[test]
fn empty_input_sends_nothing() {
    let (home, mock) = telegram([sent()]);
    for empty in ["", " \n\n", "<!-- thrice:report:start v1 -->\n\n<!-- thrice:report:end -->\n"] {
        home.pipe(empty, "report-send").ok();
    }
    assert!(mock.requests("").is_empty());
}

#[test]
fn long_text_is_split_on_line_ends_by_utf16_units() {
    let (home, mock) = telegram([sent()]);
    let (exact, next) = (format!("{}\n{}", "😀".repeat(1000), "가".repeat(2095)), "last line");
    home.pipe(format!("{exact}\n\n{next}\n"), "report-send").ok();
    assert_eq!(texts(&mock), [&exact, next]);
}

#[test]
fn a_line_longer_than_a_message_is_cut_between_characters() {
    let (home, mock) = telegram([sent()]);
    let line = format!("x{}", "😀".repeat(2100));
    home.pipe(&line, "report-send").ok();
    assert_eq!(texts(&mock).concat(), line);
    assert_eq!(texts(&mock)[0].encode_utf16().count(), 4095);
}

#[test]
fn retry_after_is_honoured_from_the_body_or_the_header() {
    let in_header = Reply::Http(429, "Retry-After: 0\r\n", String::new());
    let (home, mock) = telegram([refused(429, "Too Many Requests", json!({"retry_after": 2})), in_header, sent()]);
    let started = std::time::Instant::now();
    home.pipe("hello", "report-send").ok();
    assert!(started.elapsed().as_secs() >= 2);
    assert_eq!(texts(&mock), ["hello"; 3]);
}

#[test]
fn a_moved_group_gets_the_message_and_the_user_its_new_id() {
    let (home, mock) = telegram([refused(400, "Bad Request: upgraded", json!({"migrate_to_chat_id": -1009})), sent()]);
    let run = home.pipe("hello", "report-send --thread 7 --silent");
    assert!(run.code == 0 && run.stderr.contains("TELEGRAM_CHAT_ID=-1009"));
    let body = &mock.requests("")[1].body;
    assert!(body["chat_id"] == -1009 && body["message_thread_id"] == 7 && body["disable_notification"] == true);
}

#[test]
fn a_failure_exits_2_once_and_never_shows_the_token() {
    let plain = |code, description| refused(code, description, json!({}));
    for (failure, cause) in [
        (plain(400, "Bad Request: chat not found"), "chat not found"),
        (plain(400, "Bad Request: message is too long"), "too long"),
        (plain(403, "Forbidden: bot was blocked by the user"), "blocked"),
        (plain(401, "Unauthorized"), "check TELEGRAM_BOT_TOKEN"),
        (plain(404, "Not Found"), "check TELEGRAM_BOT_TOKEN"),
        (refused(429, "Too Many Requests: retry after 9000", json!({"retry_after": 9000})), "retry after 9000"),
        (reply(502, format!("<html>cannot reach /bot42%3A{SECRET}/sendMessage")), "HTTP 502"),
        (reply(200, "<html>sign in"), "sign in"),
        (Reply::HangUp, "no answer"),
        (Reply::Silence, "timeout"),
    ] {
        let (home, mock) = telegram([failure]);
        let run = home.pipe("hello", "report-send --timeout 3").fails(cause);
        assert!(!run.stderr.contains(SECRET) && texts(&mock).len() == 1, "{}", run.stderr);
    }
}

#[test]
fn a_missing_or_mangled_setting_or_a_flood_is_refused_before_sending() {
    let (home, mock) = telegram([sent()]);
    home.pipe("hello", "TELEGRAM_BOT_TOKEN= report-send").fails("set TELEGRAM_BOT_TOKEN");
    home.pipe("hello", "TELEGRAM_CHAT_ID= report-send").fails("set TELEGRAM_CHAT_ID");
    home.pipe("hello", "TELEGRAM_BOT_TOKEN='\"42:x\"' report-send").fails("quotes");
    home.pipe("line\n".repeat(30_000), "report-send").fails("--max-messages");
    assert!(mock.requests("").is_empty());
}

#[test]
fn an_empty_thread_variable_means_no_thread() {
    let (home, mock) = telegram([sent()]);
    home.pipe("hi", "TELEGRAM_THREAD_ID= report-send").ok();
    assert!(mock.requests("")[0].body["message_thread_id"].is_null());
}
