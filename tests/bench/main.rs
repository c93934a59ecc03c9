//! The benchmark: `make bench`, or `make bench BENCH='--seed 7 logs'`.
//!
//! [`inputs`] writes seeded files once for each seed. Each of the [`cases`] is a shell command, of ours or of a peer,
//! and is run several times from the folder that holds those files. The result is a Markdown table.

// A benchmark that cannot write its inputs or start a shell should stop right there.
#![allow(clippy::unwrap_used)]

mod cases;
mod inputs;
mod transcripts;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use wait4::Wait4;

use crate::cases::Case;

/// A slow case is not repeated past this.
const TIME_PER_CASE: Duration = Duration::from_secs(6);
const MOST_RUNS: usize = 31;

/// Times every tool and documented pipeline, and the peers that are on PATH.
#[derive(Parser)]
struct Args {
    /// Run only the cases whose group or name holds one of these
    only: Vec<String>,
    /// The folder with the release build
    #[arg(long)]
    tools: PathBuf,
    /// Where to keep the generated inputs
    #[arg(long)]
    data: PathBuf,
    /// Tune on one seed, and report on another
    #[arg(long, default_value_t = 2)]
    seed: u64,
    /// Also run the inputs that are ten times as large (3 GB of disk)
    #[arg(long)]
    large: bool,
}

struct Sample {
    wall: Duration,
    cpu: Duration,
    peak_bytes: u64,
}

fn main() {
    let args = Args::parse();
    let folder = args.data.join(args.seed.to_string());
    std::fs::create_dir_all(&folder).unwrap();
    println!("| Group | Case | Wall | CPU | Peak memory |\n|---|---|--:|--:|--:|");
    for case in cases::all(args.large) {
        if !args.only.is_empty() && !args.only.iter().any(|word| case.group.contains(word) || case.name.contains(word))
        {
            continue;
        }
        case.inputs.iter().for_each(|name| inputs::ensure(&folder, name, args.seed));
        let figures = measure(&case, &folder, &args.tools).unwrap_or_else(|why| format!("{why} | |"));
        println!("| {} | {} | {figures} |", case.group, case.name);
    }
}

/// The median of the runs after a first one, which warms the cache and makes the state of an ordinary night.
fn measure(case: &Case, folder: &Path, tools: &Path) -> Result<String, String> {
    let home = tempfile::tempdir().unwrap();
    let run = |script: &str| run(script, folder, tools, home.path());
    if let Some(prepare) = &case.prepare {
        run(prepare)?;
    }
    let (started, first) = (Instant::now(), run(&case.command)?);
    let mut samples = if first.wall > TIME_PER_CASE * 3 { vec![first] } else { vec![run(&case.command)?] };
    while started.elapsed() < TIME_PER_CASE && samples.len() < MOST_RUNS {
        samples.push(run(&case.command)?);
    }
    samples.sort_by_key(|sample| sample.wall);
    let Sample { wall, cpu, peak_bytes } = samples[samples.len() / 2];
    Ok(format!("{} | {} | {} MB", shown(wall), shown(cpu), peak_bytes >> 20))
}

/// The CPU time is that of all stages together, and the memory that of the largest.
fn run(script: &str, folder: &Path, tools: &Path, home: &Path) -> Result<Sample, String> {
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap_or_default());
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(folder).env_clear().stdin(Stdio::null()).stdout(Stdio::null());
    command.env("PATH", path).env("HOME", home).env("TZ", "Asia/Seoul").env("THRICE_NOW", inputs::NOW);
    let started = Instant::now();
    #[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
    let used = command.spawn().unwrap().wait4().unwrap();
    match used.status.code() {
        Some(0 | 1) => Ok(Sample {
            wall: started.elapsed(),
            cpu: used.rusage.utime + used.rusage.stime,
            peak_bytes: used.rusage.maxrss,
        }),
        Some(127) => Err("not installed".to_owned()),
        _ => Err(format!("failed: {}", used.status)),
    }
}

fn shown(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.02.. => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
