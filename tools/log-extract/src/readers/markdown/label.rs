//! Field labels: `**Root cause:** …`, `### 문제`, `问题：…`, `Cause : …`, or a table's column.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use shared::words::is_cjk;

use super::NAMES;
use super::name::{Name, Names};

const LONGEST_LABEL_BYTES: usize = 80;

/// What a labelled field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What went wrong.
    Problem,
    /// What an entry is about, which in a daily note need not be a problem.
    Summary,
    Cause,
    /// What was done, or should be. Its wording says which.
    Repair,
    /// A rule for next time.
    Rule,
    /// The mistake in some files, and the remedy in others.
    Correction,
    /// The person's own words.
    Quote,
    Context,
    Status,
    Category,
    Key,
    Job,
    Project,
    Date,
    /// What is yet to be done.
    Plan,
    /// Priority, count and the like, which say nothing of the mistake.
    Detail,
}

static ROLES: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
    let sections = [
        (Role::Problem, "label.problem"),
        (Role::Summary, "label.summary"),
        (Role::Summary, "label.account"),
        (Role::Cause, "label.cause"),
        (Role::Cause, "label.reason"),
        (Role::Repair, "label.repair"),
        (Role::Rule, "label.rule"),
        (Role::Correction, "label.correction"),
        (Role::Quote, "label.quote"),
        (Role::Context, "label.context"),
        (Role::Status, "label.status"),
        (Role::Category, "label.category"),
        (Role::Key, "label.key"),
        (Role::Job, "label.job"),
        (Role::Project, "label.project"),
        (Role::Date, "label.date"),
        (Role::Plan, "label.plan"),
        (Role::Detail, "label.detail"),
    ];
    sections.into_iter().flat_map(|(role, section)| NAMES.entries(section).map(move |label| (label, role))).collect()
});
/// Words that give a longer label its role: "Root cause chain", "最终修复方案".
const STEMS: [(Role, Name); 3] = [(Role::Cause, Name::Cause), (Role::Rule, Name::Rule), (Role::Repair, Name::Repair)];
static REASONS: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.entries("label.reason").collect());
static FILLERS: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.entries("label.filler").collect());
static OBJECTIONS: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.entries("objection").collect());
static ACCOUNTS: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.entries("label.account").collect());
static NOTHING: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.entries("nothing").collect());

/// A part of a line, with the role that its label gives it.
#[derive(Clone, Debug)]
pub struct Field {
    pub role: Option<Role>,
    /// In lower case, and empty if there is no role.
    pub label: String,
    pub value: String,
}

impl Field {
    pub fn plain(value: &str) -> Self {
        Self { role: None, label: String::new(), value: value.to_owned() }
    }

    pub fn with_role(role: Role, value: &str) -> Self {
        Self { role: Some(role), ..Self::plain(value) }
    }

    /// Only a fault has a root cause.
    pub fn is_root_cause(&self) -> bool {
        Names::of(&self.label).has(Name::Cause)
    }

    /// "Why" and "Reason" explain a decision more often than a fault.
    pub fn is_reason(&self) -> bool {
        REASONS.contains(self.label.as_str())
    }

    /// "What happened" and the like.
    pub fn is_account(&self) -> bool {
        self.role == Some(Role::Summary) && ACCOUNTS.contains(self.label.as_str())
    }

    /// Whether it holds only a number and its unit, as a script's "Corrections: 0 items" does.
    pub fn is_count(&self) -> bool {
        let value = self.value.rsplit([':', '：']).next().unwrap_or_default().trim();
        let unit = value.trim_start_matches(|c: char| c.is_ascii_digit());
        unit.len() < value.len() && unit.trim_start().chars().all(is_cjk) && unit.len() <= 4
    }

    /// The field that a known label starts.
    pub fn labelled(label: &str, value: &str) -> Option<Self> {
        let label = bare(Some(label).filter(|label| label.len() <= LONGEST_LABEL_BYTES)?);
        let by_stem = || {
            let is_short = label.split(' ').count() <= 4 && label.chars().filter(|c| is_cjk(*c)).count() <= 8;
            let names = is_short.then(|| Names::of(&label))?;
            STEMS.into_iter().find(|(_, stem)| names.has(*stem)).map(|(role, _)| role)
        };
        let role = ROLES.get(label.as_str()).copied().or_else(by_stem)?;
        Some(Self { role: Some(role), label, value: value.trim_matches([' ', '|']).to_owned() })
    }
}

/// A line's fields; there is always one. `bold` is the length of its bold lead, which is a label even with no colon.
pub fn fields(line: &str, bold: usize) -> Vec<Field> {
    let colons = || line.match_indices([':', '：']).take(32).filter(|(at, _)| is_in_the_open(&line[..*at]));
    let by_colon =
        || colons().next().and_then(|(at, colon)| Some((Field::labelled(&line[..at], "")?, at + colon.len())));
    let by_bold = || {
        let rest = line.get(bold..).filter(|_| bold > 0)?.trim_start();
        let is_aside = rest.starts_with(['(', '（']) && rest.ends_with([')', '）']);
        let value = if is_aside || rest.is_empty() { "" } else { rest.strip_prefix(['—', '–', '-', '→'])? };
        Some((Field::labelled(&line[..bold], "")?, line.len() - value.len()))
    };
    let (mut field, mut start) = by_colon().or_else(by_bold).unwrap_or_else(|| (Field::plain(""), 0));
    let mut fields = Vec::new();
    for (at, colon) in colons() {
        let Some((next, label_start)) = line.get(start..at).and_then(label_at_end) else { continue };
        field.value = trimmed(&line[start..start + label_start]);
        fields.push(std::mem::replace(&mut field, next));
        start = at + colon.len();
    }
    field.value = line[start..].trim().to_owned();
    fields.push(field);
    fields
}

/// A label in the middle of a line starts a sentence, or is in capitals: "… hung. Fix: …", "… twice LESSON: …".
fn label_at_end(text: &str) -> Option<(Field, usize)> {
    let after = |mark: fn(char) -> bool| text.char_indices().rfind(|(_, c)| mark(*c)).map(|(at, c)| at + c.len_utf8());
    let sentence = after(|c| ".;!|→>—–。；，,/".contains(c));
    let capitals = after(|c| c == ' ').filter(|&at| text.len() - at > 3 && !text[at..].contains(char::is_lowercase));
    [sentence, capitals].into_iter().flatten().find_map(|start| {
        let field = Field::labelled(&text[start..], "")?;
        let is_part = matches!(field.role?, Role::Cause | Role::Repair | Role::Rule | Role::Correction | Role::Key)
            || (Some(start) == capitals && field.label != "error")
            || text[..start].ends_with('|');
        is_part.then_some((field, start))
    })
}

/// Whether the place that follows this text is in no code span, brackets or quotation.
pub fn is_in_the_open(before: &str) -> bool {
    let (mut depth, mut in_code, mut in_quotes) = (0_usize, false, false);
    for c in before.chars() {
        match c {
            '`' => in_code = !in_code,
            _ if in_code => {}
            '"' => in_quotes = !in_quotes,
            '(' | '（' | '[' | '“' | '「' => depth += 1,
            ')' | '）' | ']' | '”' | '」' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth == 0 && !in_code && !in_quotes
}

fn trimmed(value: &str) -> String {
    value.trim_end_matches("->").trim_matches(|c: char| c.is_whitespace() || "|→—–;；，,/".contains(c)).to_owned()
}

/// In lower case, without emoji, numbering or an aside in brackets.
pub fn bare(text: &str) -> String {
    let text = text.trim_start_matches(|c: char| !c.is_alphabetic());
    let text = text.split(['(', '（', '[']).next().unwrap_or(text);
    text.trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('’', "'")
}

/// Without a leading "Noticed:" or "Note:".
pub fn without_filler(text: &str) -> &str {
    let is_filler = |label: &str| label.len() <= LONGEST_LABEL_BYTES && FILLERS.contains(bare(label).as_str());
    let parts = text.split_once([':', '：']).filter(|(label, said)| is_filler(label) && !said.is_empty());
    parts.map_or(text, |(_, said)| said.trim_start())
}

/// Without a leading `2. `, `B) ` or `三、`.
pub fn unnumbered(text: &str) -> &str {
    let rest = match text.trim_start_matches(|c: char| c.is_ascii_digit() || "一二三四五六七八九十".contains(c))
    {
        rest if rest.len() < text.len() => rest,
        _ => text.strip_prefix(|c: char| c.is_ascii_uppercase()).filter(|rest| rest.starts_with(')')).unwrap_or(""),
    };
    [". ", ") ", "、"].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(text)
}

/// How much a text says, in letters. One of Korean, Chinese or Japanese counts as two.
pub fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).map(|c| 1 + usize::from(is_cjk(c))).sum()
}

/// Whether a value says that there is nothing to say: "none", "없음", "N/A", "—", "None today; all quiet".
pub fn is_nothing(value: &str) -> bool {
    let first_clause = value.split([',', '，', '.', '。', ';', '—', '–']).next().unwrap_or(value);
    let first_clause = first_clause.split(" - ").next().unwrap_or(first_clause);
    let has_content = value.contains(char::is_alphabetic) || value.contains(|c| ('1'..='9').contains(&c));
    !has_content
        || value.starts_with("0,")
        || (first_clause.len() <= LONGEST_LABEL_BYTES
            && NOTHING.contains(bare(first_clause).as_str())
            && after_objection(value).is_none())
}

/// What follows the "No," of "No, use pnpm".
pub fn after_objection(text: &str) -> Option<&str> {
    let (word, rest) = text.split_once([',', '，', '、', '.', '。', '!', '！', ';', '—', '–'])?;
    let is_objection = word.len() <= LONGEST_LABEL_BYTES && OBJECTIONS.contains(bare(word).as_str());
    Some(rest.trim()).filter(|rest| is_objection && rest.contains(char::is_alphanumeric))
}

/// Whether a text is a template's blank: `[one sentence]`, `<what happened>`, `YYYY-MM-DD`, `low | medium | high`.
pub fn is_placeholder(text: &str) -> bool {
    let is_wrapped = |open, close| {
        text.strip_prefix(open)
            .and_then(|rest| rest.strip_suffix(close))
            .is_some_and(|inside: &str| !inside.contains(close))
    };
    [('[', ']'), ('<', '>'), ('{', '}'), ('【', '】')].into_iter().any(|(open, close)| is_wrapped(open, close))
        || (text.starts_with("{{") && text.ends_with("}}"))
        || text
            .split(' ')
            .take(2)
            .any(|word| ["YYYY-MM", "YYYYMM", "YYYY/MM", "HH:MM", "-XXX"].iter().any(|blank| word.contains(blank)))
}
