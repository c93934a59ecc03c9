//! What a call set out to do, and how far its exit code can be believed.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use shared::record::Deed;

use super::CALLS;
use super::shell::{self, Joint};

/// How many words of a command can decide what it is: `gh pr view`.
const NAME_WORDS: usize = 3;
/// How many values of options may stand between a container's name and its program.
const CONTAINER_WORDS: usize = 4;

/// What a tool or a program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Does(Deed),
    /// It does none of the deeds, and prints nothing of interest.
    Neutral,
    /// It looks, and exit 1 means "no".
    Question,
    /// It runs the program that follows.
    Wrapper,
    /// It runs a program somewhere else, after naming the place.
    Container,
    /// It runs the target that follows, whose name says what that does.
    Runner,
    /// A tool that runs shell commands.
    Shell,
}

const DEEDS: [(&str, Deed); 6] = [
    ("test", Deed::Test),
    ("build", Deed::Build),
    ("deploy", Deed::Deploy),
    ("send", Deed::Send),
    ("edit", Deed::Edit),
    ("look", Deed::Look),
];

type Roles = HashMap<&'static str, Role>;
static TOOLS: LazyLock<Roles> = LazyLock::new(|| roles("tool", &[("shell", Role::Shell), ("neutral", Role::Neutral)]));
static TARGETS: LazyLock<Roles> = LazyLock::new(|| roles("target", &[]));
static SHOWING: LazyLock<HashSet<&str>> = LazyLock::new(|| CALLS.entries("command.shows").collect());
static PROGRAMS: LazyLock<HashMap<[Option<&str>; NAME_WORDS], Role>> = LazyLock::new(|| {
    let others = [
        ("neutral", Role::Neutral),
        ("question", Role::Question),
        ("wrapper", Role::Wrapper),
        ("container", Role::Container),
        ("runner", Role::Runner),
    ];
    roles("program", &others).into_iter().map(|(name, role)| (padded(name.split(' ')), role)).collect()
});

fn padded<'t>(mut words: impl Iterator<Item = &'t str>) -> [Option<&'t str>; NAME_WORDS] {
    std::array::from_fn(|_| words.next())
}

fn roles(group: &str, others: &[(&str, Role)]) -> Roles {
    let mut roles = Roles::default();
    for (section, role) in
        DEEDS.iter().map(|&(section, deed)| (section, Role::Does(deed))).chain(others.iter().copied())
    {
        roles.extend(CALLS.entries(&format!("{group}.{section}")).map(|name| (name, role)));
    }
    roles
}

/// What a call's tool and command say of it, before its result.
#[derive(Clone, Debug, Default)]
pub struct Intent {
    pub does: Vec<Deed>,
    pub is_shell: bool,
    /// Its exit code may be that of a `grep`, `diff` or `test`.
    pub may_ask: bool,
    /// Nothing else can have given its exit code.
    pub only_asks: bool,
    /// It only looks, and throws its errors away: the agent expects that the thing may not be there.
    pub is_probe: bool,
    /// Real work whose exit code is lost, with no file's content mixed into its output.
    pub hides_exit_code: bool,
    /// It runs a script or a program that is no test or build, and an error in its output would be its own.
    pub speaks_for_itself: bool,
}

impl Intent {
    pub fn of(tool: &str, subject: Option<&str>) -> Self {
        let does = match (TOOLS.get(&*tool.to_ascii_lowercase()), subject) {
            (Some(Role::Shell), Some(command)) => return Self::of_command(command),
            (Some(Role::Shell), None) => return Self { does: vec![Deed::Anything], is_shell: true, ..Self::default() },
            (Some(Role::Does(deed)), _) => vec![*deed],
            (Some(_), _) => Vec::new(),
            (None, _) => named_deed(tool).into_iter().chain([Deed::Anything]).collect(),
        };
        Self { does, ..Self::default() }
    }

    fn of_command(command: &str) -> Self {
        let parts: Vec<_> = shell::split(command).into_iter().map(|(text, joint)| (Program::of(text), joint)).collect();
        let mut does: Vec<Deed> = parts.iter().flat_map(|(program, _)| program.deeds()).collect();
        does.sort_unstable();
        does.dedup();
        // `| tail` does not make a look of a test run.
        if does.len() > 1 {
            does.retain(|deed| *deed != Deed::Look);
        }
        let (mut is_piped, mut shows_files, mut has_worked, mut is_hidden) = (false, false, false, false);
        let mut only_asks = false;
        for (index, (program, joint)) in parts.iter().enumerate() {
            shows_files |= program.looks() && !is_piped;
            only_asks = program.role == Role::Question && (is_piped || !has_worked);
            has_worked |= !program.looks() && program.role != Role::Neutral;
            // After `||` or `;`, more real work is a second attempt, whose exit code is the one that matters.
            let rest_is_idle = || parts[index + 1..].iter().all(|(next, _)| next.role == Role::Neutral || next.looks());
            is_hidden |= has_worked && *joint != Joint::And && index + 1 < parts.len() && rest_is_idle();
            is_piped = *joint == Joint::Pipe;
            has_worked &= *joint != Joint::Then;
        }
        let is_careful =
            || ["pipefail", "set -e"].iter().any(|option| command.contains(option)) && !command.contains("||");
        let is_script = does.iter().any(|deed| matches!(deed, Deed::Anything | Deed::Deploy | Deed::Send))
            && !does.iter().any(|deed| matches!(deed, Deed::Test | Deed::Build));
        Self {
            is_shell: true,
            may_ask: parts.iter().any(|(program, _)| program.role == Role::Question),
            only_asks,
            is_probe: does == [Deed::Look]
                && ["2>/dev/null", "2> /dev/null", "&>/dev/null"].iter().any(|to| command.contains(to)),
            hides_exit_code: is_hidden && !shows_files && !is_careful(),
            speaks_for_itself: is_script && !parts.iter().any(|(program, _)| program.looks()) && !may_quote(command),
            does,
        }
    }

    /// Whether its output is a program's own words, and not the content of a file.
    pub fn runs_program(&self) -> bool {
        self.is_shell && self.does != [Deed::Look]
    }

    /// Whether it runs a test, a build or a linter.
    pub fn checks(&self) -> bool {
        self.does.iter().any(|deed| matches!(deed, Deed::Test | Deed::Build))
    }

    /// Whether it is a test, a build or a linter, whose failures are ordinary work while a person is there.
    pub fn is_routine(&self) -> bool {
        let does = |deed| self.does.contains(&deed);
        self.checks() && !does(Deed::Deploy) && !does(Deed::Send)
    }
}

/// One simple command.
struct Program {
    role: Role,
    /// What a script's name suggests, or a redirection adds.
    also: Option<Deed>,
}

impl Program {
    fn of(text: &str) -> Self {
        let is_argument = |word: &&str| {
            word.starts_with(['-', '+']) || word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit())
        };
        let all = text.split_whitespace().take(32).map(|word| word.trim_matches(['(', ')', '{', '}', '"', '\'', '!']));
        let mut words: Vec<&str> = Vec::new();
        let mut previous = "";
        for word in all.filter(|word| !word.is_empty()) {
            // `git -C repo diff` and `make -C docs test` are named by what comes after the folder.
            if !matches!(previous, "-C" | "--prefix" | "--filter")
                && (!is_argument(&word) || (previous, word) == ("sed", "-i"))
            {
                words.push(word.rsplit('/').next().unwrap_or(word));
            }
            previous = word;
        }
        let writes_file = text.contains(" > ") && !text.contains("> /dev/") || text.contains(" >> ");
        Self::named(&words, writes_file)
    }

    fn named(mut rest: &[&str], writes_file: bool) -> Self {
        let mut unknown = Role::Neutral;
        loop {
            let (role, also) = match (known(rest), rest.first()) {
                (Some((Role::Wrapper, count)), first) => {
                    // A bare interpreter runs what it is given on stdin; a bare `do` runs nothing.
                    unknown = if matches!(first, Some(&("do" | "then" | "else"))) {
                        unknown
                    } else {
                        Role::Does(Deed::Anything)
                    };
                    rest = &rest[count..];
                    continue;
                }
                // What goes on in there cannot be seen, but a check is still a check.
                (Some((Role::Container, count)), _) => {
                    let starts = (count + 1..rest.len()).take(CONTAINER_WORDS).map(|start| &rest[start..]);
                    let is_known = |words: &&[&str]| known(words).is_some();
                    let inner = starts.clone().find(is_known).or(starts.clone().next()).unwrap_or_default();
                    let check = Self::named(inner, false).deeds().find(|deed| matches!(deed, Deed::Test | Deed::Build));
                    (Role::Does(Deed::Anything), check)
                }
                (Some((Role::Runner, count)), _) => match rest.get(count) {
                    // What else a target does cannot be seen: `make check` may well run the tests.
                    Some(target) => match named_deed(target) {
                        Some(Deed::Test) => (Role::Does(Deed::Test), Some(Deed::Build)),
                        deed => (Role::Does(Deed::Anything), deed),
                    },
                    None => (Role::Does(Deed::Anything), (rest[0] == "make").then_some(Deed::Build)),
                },
                (Some((Role::Neutral | Role::Does(Deed::Look), _)), _) if writes_file => {
                    (Role::Neutral, Some(Deed::Edit))
                }
                // Tests cannot pass without a build.
                (Some((role @ Role::Does(Deed::Test), _)), _) => (role, Some(Deed::Build)),
                (Some((role, _)), _) => (role, None),
                (None, Some(script)) => (Role::Does(Deed::Anything), named_deed(script)),
                (None, None) => (unknown, None),
            };
            return Self { role, also };
        }
    }

    fn looks(&self) -> bool {
        matches!(self.role, Role::Question | Role::Does(Deed::Look))
    }

    fn deeds(&self) -> impl Iterator<Item = Deed> {
        let own = match self.role {
            Role::Does(deed) => Some(deed),
            Role::Question => Some(Deed::Look),
            _ => None,
        };
        own.into_iter().chain(self.also)
    }
}

/// The role of the longest known name that starts the words, and its length.
fn known(words: &[&str]) -> Option<(Role, usize)> {
    let role = |count| Some((*PROGRAMS.get(&padded(words[..count].iter().copied()))?, count));
    (1..=NAME_WORDS.min(words.len())).rev().find_map(role)
}

/// Whether the command may print what others wrote. Code that is written into it is a try-out, and prints anything.
fn may_quote(command: &str) -> bool {
    let is_inline =
        command.contains("<<") || command.split(' ').any(|word| matches!(word, "-c" | "-e" | "--eval" | "-"));
    is_inline
        || command.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphanumeric()).any(|word| SHOWING.contains(word))
}

/// What a name such as `run_tests.sh`, `lint:fix` or `send_email` says.
fn named_deed(name: &str) -> Option<Deed> {
    name.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphanumeric()).find_map(|word| match TARGETS.get(word) {
        Some(Role::Does(deed)) => Some(*deed),
        _ => None,
    })
}
