//! Scorecards as rows.

use serde_json::Value;
use shared::record::Scorecard;

/// Each column's name, and where a scorecard holds it. What is unknown is an empty cell.
const COLUMNS: [(&str, &str); 25] = [
    ("week", "/week"),
    ("job", "/job"),
    ("reviews", "/reviews"),
    ("runs", "/runs"),
    ("failed_runs", "/failed_runs"),
    ("recording_rate", "/recording_rate"),
    ("mean_score", "/mean_score"),
    ("score_change", "/change/mean_score"),
    ("unusable_scores", "/unusable_scores"),
    ("problems", "/problems"),
    ("miscalibrated", "/miscalibrated"),
    ("leniency_admitted", "/leniency_admitted"),
    ("leniency_default", "/leniency_default"),
    ("target", "/target"),
    ("duration_sec", "/duration_sec/mean"),
    ("duration_basis", "/duration_sec/basis"),
    ("duration_target", "/duration_sec/target"),
    ("duration_met", "/duration_sec/met"),
    ("duration_change", "/change/duration_sec"),
    ("tokens", "/tokens/mean"),
    ("tokens_basis", "/tokens/basis"),
    ("tokens_target", "/tokens/target"),
    ("tokens_met", "/tokens/met"),
    ("tokens_change", "/change/tokens"),
    ("verification_rate", "/criteria/verification_rate/value"),
];

/// The header, and a row for each scorecard.
pub fn rows(cards: &[Scorecard]) -> impl Iterator<Item = Vec<String>> {
    let row = |card: &Scorecard| {
        let card = serde_json::json!(card);
        let cell = |(name, place): (&str, &str)| match card.pointer(place) {
            Some(Value::String(text)) => text.clone(),
            Some(value) => value.to_string().trim_end_matches(".0").to_owned(),
            None if name == "job" => "(all)".to_owned(),
            None => String::new(),
        };
        COLUMNS.map(cell).to_vec()
    };
    std::iter::once(COLUMNS.map(|(name, _)| name.to_owned()).to_vec()).chain(cards.iter().map(row))
}
