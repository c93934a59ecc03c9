//! What is timed.

const NIGHTLY: &str = "pattern-find | recurrence-count | promote --memory ~/AGENTS.md | render-md";
const TOOLS: [&str; 12] = [
    "log-extract",
    "pattern-find",
    "recurrence-count",
    "promote",
    "render-md",
    "review-log",
    "review-score",
    "task-due",
    "note-distill",
    "llm-critic",
    "change-gate",
    "report-send",
];
const JQ_ERRORS: &str =
    "jq -c 'select(.message.role == \"toolResult\" and (.message.isError or .message.details.exitCode != 0))'";

pub struct Case {
    pub group: &'static str,
    pub name: String,
    /// The generated files that it needs.
    pub inputs: Vec<&'static str>,
    /// Run once, and not timed.
    pub prepare: Option<String>,
    pub command: String,
}

impl Case {
    fn after(self, prepare: impl Into<String>) -> Self {
        Self { prepare: Some(prepare.into()), ..self }
    }
}

/// `{}` in the command stands for the inputs.
fn case(group: &'static str, name: &str, inputs: &[&'static str], command: &str) -> Case {
    Case {
        group,
        name: name.to_owned(),
        inputs: inputs.to_vec(),
        prepare: None,
        command: command.replace("{}", &inputs.join(" ")),
    }
}

pub fn all(large: bool) -> Vec<Case> {
    let nightly = format!("log-extract {{}} | {NIGHTLY}");
    let count_all = "log-extract --all {} | pattern-find | recurrence-count";
    let fortnight = ["openclaw-12", "claude-4", "log-40000", "notes-14", "reviews-100"];
    let talking_fortnight = ["openclaw-16", "claude-4", "notes-14", "reviews-100"];
    let (log, talk, year) = (["log-1000000"], ["openclaw-150"], ["notes-365"]);
    let events = "log-extract log-1000000 > ~/events; pattern-find < ~/events > ~/grouped; recurrence-count < ~/grouped > ~/found";
    let score = "log-extract {} | review-score | render-md -o ~/week.md";
    let due = "printf '## Inbox (every 30 minutes)\\n- Look.\\n## 화분 점검 (매일 1회)\\n- 물\\n' > ~/HEARTBEAT.md";
    let mut cases = vec![
        case("fortnight", "nightly pipeline, 20 MB of transcripts, notes and reviews", &talking_fortnight, &nightly),
        case("fortnight", "nightly pipeline, 20 MB with a log of 38,000 runs", &fortnight, &nightly),
        case("fortnight", "the same with `--journal`", &fortnight, &nightly.replace("{}", "--journal {}")),
        case("fortnight", "nightly pipeline, 14 daily notes", &["notes-14"], &nightly),
        case("logs", "nightly pipeline, 1M lines", &log, &nightly),
        case("logs", "`--all` through `recurrence-count`", &log, count_all),
        case("logs", "peer: `logfold analyze --json`", &log, "logfold analyze --json {}/*"),
        case("logs", "peer: `kelora --drain`", &log, "kelora -f line --drain -k line {}/*"),
        case("logs", "for scale: `rg -c ERROR`", &log, "rg -c ERROR {}"),
        case("distinct", "200,000 distinct errors, through `recurrence-count`", &["distinct-200000"], count_all),
        case("distinct", "the same, nightly pipeline", &["distinct-200000"], &nightly),
        case("transcripts", "nightly pipeline, 150 MB of OpenClaw JSONL", &talk, &nightly),
        case(
            "transcripts",
            "peer: `jq` selecting the errors",
            &talk,
            &format!("{JQ_ERRORS} {{}}/agents/main/sessions/*"),
        ),
        case("transcripts", "nightly pipeline, the same in SQLite", &["sqlite-150"], &nightly),
        case("transcripts", "nightly pipeline, 150 MB of Claude Code", &["claude-150"], &nightly),
        case("stages", "`log-extract`, 1M lines", &log, "log-extract {}"),
        case("stages", "`pattern-find` on its events", &log, "pattern-find < ~/events").after(events),
        case("stages", "`recurrence-count` on those", &log, "recurrence-count < ~/grouped").after(events),
        case("stages", "`promote` on the findings", &log, "promote --memory ~/AGENTS.md < ~/found").after(events),
        case("stages", "`render-md` on the findings", &log, "render-md < ~/found").after(events),
        case("notes", "nightly pipeline, a year", &year, &nightly),
        case("notes", "`note-distill`, a year", &year, "log-extract --all {} | note-distill --into ~/knowledge"),
        case("notes", "task list, a year", &year, "log-extract --kind task {} | render-md --into ~/tasks.md"),
        case(
            "notes",
            "day's conversations into a note",
            &["openclaw-12"],
            "log-extract --since 1d {} | render-md --into ~/{date}.md",
        ),
        case("reviews", "weekly page, 100 files", &["reviews-100"], score),
        case("reviews", "weekly page, 10,000 files", &["reviews-10000"], score),
        case("small", "`review-log`", &[], "exec review-log --dir ~ job 8 100 200 ok none N/A none"),
        case("small", "`task-due`", &[], "exec task-due ~/HEARTBEAT.md --state ~/state.json").after(due),
        case("small", "`change-gate list`", &[], "exec change-gate list"),
        case("small", "`llm-critic group`, nothing new", &log, "llm-critic group --command false < ~/grouped")
            .after(events),
        case("start-up", "peer: `rg --version`", &[], "exec rg --version"),
    ];
    cases.extend(
        TOOLS.map(|tool| case("start-up", &format!("`{tool} --version`"), &[], &format!("exec {tool} --version"))),
    );
    if large {
        cases.extend([
            case("ten times", "nightly pipeline, 10M lines", &["log-10000000"], &nightly),
            case("ten times", "`--all`, 10M lines", &["log-10000000"], count_all),
            case("ten times", "nightly pipeline, 1.5 GB of transcripts", &["openclaw-1500"], &nightly),
            case("ten times", "2M distinct errors", &["distinct-2000000"], count_all),
            case("ten times", "nightly pipeline, ten years of notes", &["notes-3650"], &nightly),
        ]);
    }
    cases
}
