//! Seeded logs, notes and reviews. An input is a folder named `<kind>-<size>`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use fastrand::Rng;

use crate::transcripts;

pub const NOW: &str = "2026-03-15T02:00:00+09:00";
const NOUNS: &str = "order invoice mirror index cache feed label report session token bucket queue shard photo ledger \
                     calendar receipt digest schema worker route album parcel coupon sensor";
const VERBS: &str = "fetch store merge rotate parse render upload verify resize publish import export";
const CAUSES: [&str; 8] = [
    "connection refused",
    "permission denied",
    "no space left on device",
    "request timed out",
    "HTTP 429 Too Many Requests",
    "HTTP 502 Bad Gateway",
    "no such file or directory",
    "certificate has expired",
];

/// Writes the input unless it is there.
pub fn ensure(data: &Path, name: &str, seed: u64) {
    let (folder, partial) = (data.join(name), data.join("partial"));
    if folder.exists() {
        return;
    }
    let _ = fs::remove_dir_all(&partial);
    let (kind, size) = name.split_once('-').unwrap();
    let (size, dice) = (size.parse().unwrap(), &mut Dice::new(seed));
    match kind {
        "log" => log(&partial, size, dice),
        "distinct" => distinct(&partial, size, dice),
        "notes" => notes(&partial, size, dice),
        "reviews" => reviews(&partial, size, dice),
        _ => transcripts::write(kind, &partial, size, dice),
    }
    fs::rename(partial, folder).unwrap();
    // Writing it back to the disk would slow the first case that reads it.
    std::process::Command::new("sync").status().unwrap();
}

/// Random words and phrases.
pub struct Dice {
    pub rng: Rng,
    nouns: Vec<&'static str>,
    verbs: Vec<&'static str>,
}

impl Dice {
    fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), nouns: NOUNS.split_whitespace().collect(), verbs: VERBS.split(' ').collect() }
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.rng.usize(..from.len())]
    }

    pub fn noun(&mut self) -> &'static str {
        self.nouns[self.rng.usize(..self.nouns.len())]
    }

    pub fn verb(&mut self) -> &'static str {
        self.verbs[self.rng.usize(..self.verbs.len())]
    }

    pub fn cause(&mut self) -> &'static str {
        self.pick(&CAUSES)
    }

    /// A word that nobody has seen.
    fn word(&mut self) -> String {
        (0..3).flat_map(|_| [self.pick(b"bdfgklmnprstvz"), self.pick(b"aeiou")]).map(char::from).collect()
    }
}

pub fn create(path: &Path) -> BufWriter<File> {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    BufWriter::new(File::create(path).unwrap())
}

/// The time of item `index` of `count`, spread over the last fortnight.
pub fn time_of(index: usize, count: usize) -> DateTime<Utc> {
    let back = 14 * 86_400_000 * (count - index) as i64 / count as i64;
    NOW.parse::<DateTime<Utc>>().unwrap() - TimeDelta::milliseconds(back)
}

/// About 100 bytes a line, a tenth of them errors, from 150 templates and 12 jobs.
fn log(folder: &Path, lines: usize, dice: &mut Dice) {
    let templates: Vec<_> =
        (0..150).map(|_| (dice.noun(), dice.verb(), dice.noun(), dice.cause(), dice.rng.u8(..4))).collect();
    let mut file = create(&folder.join("app.log"));
    for index in 0..lines {
        let is_error = dice.rng.u8(..10) == 0;
        let (noun, verb, other, cause, form) = dice.pick(if is_error { &templates[..30] } else { &templates[30..] });
        let (job, number, id) = (dice.verb(), dice.rng.u32(..100_000), dice.rng.u32(..));
        let detail = match form {
            0 => format!("id={id:08x} in {} ms", number % 900),
            1 => format!("from 10.0.{}.{}:{}", id % 250, number % 250, 1024 + number % 9000),
            2 => format!("at /srv/{other}/{number}.json"),
            _ => format!("for user u{number}, {} bytes", id % 70_000),
        };
        let time = time_of(index, lines).to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        if is_error {
            writeln!(file, "{time} ERROR [{job}-job] cannot {verb} {noun} {detail}: {cause}").unwrap();
        } else {
            writeln!(file, "{time} INFO [{job}-job] asked to {verb} the {noun} of {other} {detail}").unwrap();
        }
    }
}

fn distinct(folder: &Path, lines: usize, dice: &mut Dice) {
    let mut file = create(&folder.join("app.log"));
    for index in 0..lines {
        let words: Vec<String> = (0..5).map(|_| dice.word()).collect();
        writeln!(file, "{} ERROR {}", time_of(index, lines).format("%FT%TZ"), words.join(" ")).unwrap();
    }
}

/// About 4 KB a day, in English and Korean, with a problem on one line in ten.
fn notes(folder: &Path, days: usize, dice: &mut Dice) {
    for back in 1..=days {
        let day = time_of(1, 1).date_naive() - TimeDelta::days(back as i64 - 1);
        let mut file = create(&folder.join(format!("memory/{day}.md")));
        writeln!(file, "# {day}").unwrap();
        for line in 0..60 {
            let (verb, noun, other, name, cause) = (dice.verb(), dice.noun(), dice.noun(), dice.word(), dice.cause());
            if line % 10 == 0 {
                writeln!(file, "\n## {:02}:15 {noun} {verb}", 8 + line / 5).unwrap();
            }
            let text = match dice.rng.u8(..30) {
                0 => format!("The {noun} {verb} for {name} failed: {cause} → always check the {other} first"),
                1 => format!("Forgot to {verb} the {name} {noun} before sending the {other}."),
                2 => format!("{name} {noun} 작업이 {other} 때문에 실패함"),
                3 => format!("[{}] {verb} the {name} {noun}", dice.pick(&[' ', 'x'])),
                4 => format!("Decided to {verb} each {noun} with `{name}`, because the {other} is slow."),
                5..10 => format!("{name} {noun} 정리 완료, {other} {}건 확인", dice.rng.u8(..)),
                _ => format!(
                    "Went through the {name} {noun} and had to {verb} {} of the {other} entries.",
                    dice.rng.u8(..)
                ),
            };
            writeln!(file, "- {text}").unwrap();
        }
    }
}

fn reviews(folder: &Path, count: usize, dice: &mut Dice) {
    for index in 0..count {
        let (time, job) = (time_of(index, count), dice.noun());
        let wrong = if dice.rng.u8(..10) == 0 {
            format!("could not {} it: {}", dice.verb(), dice.cause())
        } else {
            "없음".into()
        };
        let mut file =
            create(&folder.join(time.format(&format!("memory/self-review/%F/{job}_%H%M%S.yaml")).to_string()));
        let (score, tokens) = (dice.rng.u8(4..=10), dice.rng.u16(50..900));
        write!(
            file,
            "metrics:\n  cron_name: \"{job}\"\n  timestamp: \"{}\"\n  score: {score}\n  tokens_in: 100\n  tokens_out: {tokens}\n  \
             exit_status: \"ok\"\n\nself_reflection:\n  what_went_wrong: \"{wrong}\"\n  why: \"N/A\"\n  next_action: \"없음\"\n  \
             deadline: \"2026-03-21\"\n\nbias_check:\n  am_i_being_too_easy: true\n  evidence: \"none yet\"\n  \
             user_flagged_before: false\n\ntargets:\n  score:\n    goal: 7.0\n    actual: {score}\n    met: true\n  tokens:\n    \
             budget: 500\n    actual: {tokens}\n    usage_pct: 50.0\n\nmeta:\n  version: \"5.0.1\"\n  reviewed_by: null\n  review_date: null\n",
            time.format("%FT%TZ")
        )
        .unwrap();
    }
}
