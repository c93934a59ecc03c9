//! What a file's path says: whether a walk takes it, what sort of notes it holds, its day and its project.

use std::path::Path;
use std::sync::LazyLock;

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use shared::outline::{Block, Shape};
use shared::record::Source;

use super::{NAMES, stamp};
use crate::input::{STDIN, plain_name};
use crate::readers::Claim;

/// A folder that holds one of these is a program's or an agent's, and most of its Markdown is not notes.
const PROJECT_FILES: [&str; 10] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "pom.xml",
    "Gemfile",
    "CMakeLists.txt",
    "Makefile",
    "SOUL.md",
];
/// How many folders above a file say something about it.
const FOLDERS_ASKED: usize = 5;

/// What sort of notes a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    /// Daily notes, growth logs and anything else: most lines are not incidents.
    Notes,
    /// Jobs' reviews of themselves, one under each heading.
    Reviews,
    /// Every entry is a correction.
    Corrections,
    /// Every entry is a failure.
    Errors,
    /// An entry is a lesson unless it says that something went wrong.
    Learnings,
    /// Rules, and restatements of what the daily notes already hold.
    Memory,
    /// Every entry is a task.
    Tasks,
    /// `HEARTBEAT.md`, which is full of conditions and holds no incident.
    Checklist,
}

struct Names {
    genres: HashMap<&'static str, Genre>,
    notes_folders: HashSet<&'static str>,
    other_folders: HashSet<&'static str>,
    instructions: HashSet<&'static str>,
    documents: Vec<&'static str>,
    notes: Vec<&'static str>,
    growth: Vec<&'static str>,
    digests: Vec<&'static str>,
}

static FILES: LazyLock<Names> = LazyLock::new(|| Names {
    genres: [
        (Genre::Reviews, "file.reviews"),
        (Genre::Corrections, "file.corrections"),
        (Genre::Errors, "file.errors"),
        (Genre::Learnings, "file.learnings"),
        (Genre::Tasks, "file.tasks"),
    ]
    .into_iter()
    .flat_map(|(genre, section)| NAMES.entries(section).map(move |name| (name, genre)))
    .collect(),
    notes_folders: NAMES.entries("folder.notes").collect(),
    other_folders: NAMES.entries("folder.other").collect(),
    instructions: NAMES.entries("file.instructions").collect(),
    documents: NAMES.entries("file.documents").collect(),
    notes: NAMES.entries("file.notes").collect(),
    growth: NAMES.entries("file.growth").collect(),
    digests: NAMES.entries("file.digests").collect(),
});

/// What is known of a file before its entries are read.
pub struct Place {
    pub genre: Genre,
    pub day: Option<NaiveDate>,
    pub project: Option<String>,
    /// Whether it is a running log of mistakes and their lessons.
    pub is_growth_log: bool,
}

impl Place {
    pub fn of(path: &Path, blocks: &[Block], today: NaiveDate) -> Self {
        let is_growth_log = title(blocks).is_some_and(|title| has_any(&title, &FILES.growth));
        if path == Path::new(STDIN) {
            return Self {
                genre: genre_by_title(blocks).unwrap_or(Genre::Notes),
                day: None,
                project: None,
                is_growth_log,
            };
        }
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let name = plain_name(&path);
        let stem = markdown_stem(&name).unwrap_or(&name);
        let day = stamp::in_path(&path, today);
        let folder = path.parent().map(plain_name).unwrap_or_default();
        let by_folder = || match folder.as_str() {
            ".learnings" => Some(Genre::Learnings),
            "domains" | "projects" if folders(&path).any(|name| name == "self-improving") => Some(Genre::Memory),
            _ => genre_by_name(&folder).filter(|genre| matches!(genre, Genre::Reviews | Genre::Corrections)),
        };
        let by_title = || genre_by_title(blocks).filter(|_| day.is_none());
        let genre = genre_by_name(stem).or_else(by_folder).or_else(by_title).unwrap_or(Genre::Notes);
        let is_growth_log = day.is_none() && (is_growth_log || has_any(stem, &FILES.growth));
        Self { genre, day, project: project(&path), is_growth_log }
    }

    pub fn source(&self) -> Source {
        match self.genre {
            Genre::Corrections | Genre::Errors | Genre::Learnings => Source::Corrections,
            Genre::Memory => Source::Memory,
            _ => Source::Notes,
        }
    }
}

pub fn markdown_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".md").or_else(|| name.strip_suffix(".markdown"))
}

pub fn in_walk(path: &Path) -> Claim {
    const DOCUMENT: Claim = Claim::Skip("documentation or instructions");
    let name = plain_name(path);
    let Some(stem) = markdown_stem(&name) else { return Claim::Pass };
    let folders: Vec<String> = folders(path).collect();
    if stem == "dreams" || folders.iter().any(|name| name == "dreaming" || name == ".dreams") {
        return Claim::Skip("restates earlier days");
    }
    let is_dated = stamp::in_path(path, NaiveDate::MAX).is_some();
    // The nearest folder with a telling name decides, so that `~/docs/notes` is notes and `notes/skills` is not.
    let telling = |name: &&str| FILES.notes_folders.contains(name) || FILES.other_folders.contains(name);
    let nearest = folders.iter().map(String::as_str).find(telling);
    let among_notes = nearest.is_some_and(|name| FILES.notes_folders.contains(name));
    let genre = genre_by_name(stem);
    match nearest {
        _ if FILES.instructions.contains(stem) || genre == Some(Genre::Checklist) => DOCUMENT,
        Some("docs" | "doc") if genre == Some(Genre::Tasks) => Claim::Open,
        Some("docs" | "doc" | "knowledge") if is_dated => Claim::Open,
        Some(_) if !among_notes => DOCUMENT,
        _ if is_dated => Claim::Open,
        _ if has_any(stem, &FILES.documents) => DOCUMENT,
        _ if among_notes || genre.is_some() || has_any(stem, &FILES.notes) => Claim::Open,
        _ if is_in_project(path) => DOCUMENT,
        _ => Claim::Open,
    }
}

fn folders(path: &Path) -> impl Iterator<Item = String> {
    path.ancestors().skip(1).take(FOLDERS_ASKED).map(plain_name)
}

fn is_in_project(path: &Path) -> bool {
    // A stray `package.json` in the home folder does not make a project of all that is below it.
    let home = std::env::home_dir();
    let mut above = path.ancestors().skip(1).take(FOLDERS_ASKED).take_while(|folder| Some(*folder) != home.as_deref());
    above.any(|folder| PROJECT_FILES.iter().any(|name| folder.join(name).exists()))
}

/// A name's words, without its digits and separators.
fn words_of(name: &str) -> String {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn has_any(name: &str, phrases: &[&str]) -> bool {
    let words = format!(" {} ", words_of(name));
    phrases.iter().any(|phrase| words.contains(&format!(" {phrase} ")))
}

/// The whole name must say so: `2026-03-09-login-errors.md` is a daily note.
fn genre_by_name(stem: &str) -> Option<Genre> {
    match stem {
        "heartbeat" | "heartbeat-state" => Some(Genre::Checklist),
        _ if has_any(stem, &FILES.digests) => Some(Genre::Memory),
        _ if stem == "memory" || FILES.instructions.contains(stem) => Some(Genre::Memory),
        _ => {
            let genre = *FILES.genres.get(words_of(stem).as_str())?;
            let is_slug = stem.starts_with(|c: char| c.is_ascii_digit());
            (!is_slug || matches!(genre, Genre::Reviews | Genre::Corrections)).then_some(genre)
        }
    }
}

fn title(blocks: &[Block]) -> Option<String> {
    Some(blocks.first().filter(|block| block.shape == Shape::Heading(1))?.text.to_lowercase())
}

fn genre_by_title(blocks: &[Block]) -> Option<Genre> {
    let title = title(blocks)?;
    let name = title.split(['(', '（', '—', ':']).next()?.trim();
    genre_by_name(markdown_stem(name).unwrap_or(name))
}

/// The nearest folder that is not just where a project keeps its notes.
fn project(path: &Path) -> Option<String> {
    let only_holds_notes = |folder: &&Path| {
        let name = plain_name(folder);
        FILES.notes_folders.contains(name.as_str())
            || ["docs", "doc", "archive", ".claude", ".github"].contains(&name.as_str())
            || !name.contains(char::is_alphabetic)
    };
    let folder = path.ancestors().skip(1).find(|folder| !only_holds_notes(folder))?;
    let name = if plain_name(folder) == "projects" && path.parent() == Some(folder) {
        path.file_stem()
    } else {
        folder.file_name()
    };
    Some(name?.to_string_lossy().into_owned())
}
