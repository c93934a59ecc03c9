//! Turns the paths given into the files worth opening, in an order that depends only on their names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use shared::record::Trouble;
use walkdir::{DirEntry, WalkDir};

use crate::input::{STDIN, label, plain_name};
use crate::options::Options;
use crate::readers::{Claim, FORMATS};

const MAX_DEPTH: usize = 64;
const PRIVATE: &str = "config or credentials";
const NEVER_ENTERED: [(&str, &[&str]); 2] = [
    (
        "version control or dependencies",
        &[".git", ".hg", ".svn", "node_modules", ".venv", "venv", "site-packages", "__pycache__"],
    ),
    (PRIVATE, &["credentials", "secrets", ".secrets", ".ssh", ".gnupg", ".aws", ".kube", "keys"]),
];
/// A file whose name holds one of these is never opened in a walk, even if it ends in `.md`, `.csv` or `.jsonl`.
const PRIVATE_WORDS: [&str; 7] = ["env", "credential", "credentials", "secret", "secrets", "password", "passwords"];

/// A file to open.
pub struct Planned {
    pub path: PathBuf,
    pub named: bool,
}

/// What a walk found.
#[derive(Default)]
pub struct Plan {
    /// The paths that were asked for.
    pub roots: Vec<PathBuf>,
    pub files: Vec<Planned>,
    pub skipped: Vec<(PathBuf, &'static str)>,
    pub errors: Vec<Trouble>,
}

pub fn plan(paths: &[PathBuf], options: &Options) -> Plan {
    let mut roots = paths.to_vec();
    roots.sort();
    roots.dedup();
    let state = shared::state::folder().ok().map(|folder| real(&folder));
    let mut walk = Walk { options, state, by_real_path: BTreeMap::new(), plan: Plan::default() };
    for root in &roots {
        match root.metadata() {
            _ if root == Path::new(STDIN) => walk.take(root.clone(), root, true),
            Ok(_) if options.excludes(root) => walk.plan.skipped.push((root.clone(), "excluded")),
            Ok(found) if found.is_dir() => walk.folder(root),
            Ok(_) => walk.take(real(root), root, true),
            Err(error) => walk.plan.errors.push(Trouble::new(error.to_string()).at(&label(root), None)),
        }
    }
    Plan { roots, files: walk.by_real_path.into_values().collect(), ..walk.plan }
}

struct Walk<'a> {
    options: &'a Options,
    state: Option<PathBuf>,
    /// A file that two paths lead to is read once.
    by_real_path: BTreeMap<PathBuf, Planned>,
    plan: Plan,
}

impl Walk<'_> {
    fn take(&mut self, real: PathBuf, path: &Path, named: bool) {
        self.by_real_path.entry(real).or_insert_with(|| Planned { path: path.to_owned(), named }).named |= named;
    }

    fn folder(&mut self, root: &Path) {
        // Links are followed because workspaces and memory folders are often linked into place.
        let mut entries = WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        // The real path of each folder above the entry, which spares resolving every file.
        let mut real_folders = vec![real(root)];
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.trouble(&error, root);
                    continue;
                }
            };
            real_folders.truncate(entry.depth());
            let in_place = real_folders[entry.depth() - 1].join(entry.file_name());
            let real_path = if entry.path_is_symlink() { real(entry.path()) } else { in_place };
            match (self.reason_to_skip(&entry, &real_path), entry.file_type().is_dir()) {
                (Some(reason), is_folder) => {
                    if is_folder {
                        entries.skip_current_dir();
                    }
                    self.plan.skipped.push((entry.into_path(), reason));
                }
                (None, true) => real_folders.push(real_path),
                (None, false) => self.take(real_path, entry.path(), false),
            }
        }
    }

    fn trouble(&mut self, error: &walkdir::Error, root: &Path) {
        let path = error.path().unwrap_or(root).to_owned();
        match error.io_error() {
            _ if self.options.excludes(&path) => self.plan.skipped.push((path, "excluded")),
            Some(cause) if !path.is_symlink() => {
                self.plan.errors.push(Trouble::new(cause.to_string()).at(&label(&path), None));
            }
            _ => self.plan.skipped.push((path, "broken or circular link")),
        }
    }

    fn reason_to_skip(&self, entry: &DirEntry, real_path: &Path) -> Option<&'static str> {
        let path = entry.path();
        if self.options.excludes(path) {
            return Some("excluded");
        }
        // A link is judged by where it leads as well as by its own name.
        let names = [plain_name(path), plain_name(real_path)];
        let never_entered = |name: &str| NEVER_ENTERED.iter().find(|(_, all)| all.contains(&name)).map(|(why, _)| *why);
        if entry.file_type().is_dir() {
            if self.state.as_deref() == Some(real_path) {
                return Some("Thrice's own state");
            }
            let too_deep = (entry.depth() >= MAX_DEPTH).then_some("more than 64 folders deep");
            return names.iter().find_map(|name| never_entered(name)).or(too_deep);
        }
        if !entry.file_type().is_file() {
            return Some("not a regular file");
        }
        let links_into_private = entry.path_is_symlink()
            && real_path.parent().is_some_and(|folder| never_entered(&plain_name(folder)).is_some());
        // A self-review is named for its job, which may be `env-check`, and lies in its day's folder.
        let in_day_folder = real_path.parent().is_some_and(|folder| plain_name(folder).parse::<NaiveDate>().is_ok());
        if links_into_private || (!in_day_folder && names.iter().any(|name| is_private(name))) {
            return Some(PRIVATE);
        }
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        match FORMATS.iter().map(|format| (format.in_walk)(&absolute)).find(|claim| *claim != Claim::Pass) {
            Some(Claim::Open) => None,
            Some(Claim::OpenAtTop(reason)) => (entry.depth() > 1).then_some(reason),
            Some(Claim::Skip(reason)) => Some(reason),
            _ => Some("not a log or note"),
        }
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A log or a dated note may be named for its subject (`2026-03-04-secret-rotation.md`); a store of secrets is neither.
fn is_private(name: &str) -> bool {
    let is_log_or_dated = !name.starts_with(".env") && (name.contains(".log") || name.starts_with("20"));
    !is_log_or_dated && name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| PRIVATE_WORDS.contains(&word))
}
