//! A command in a word or two, without the arguments that differ from one call to the next.

use super::vocabulary::List;

/// `git push` for `cd app && git push origin main`, and `backup.sh` for `bash /opt/backup.sh --full`.
pub fn name(command: &str) -> Option<String> {
    let is_setup = |step: &&str| matches!(step.split(' ').next(), Some("" | "cd" | "export" | "set" | "source" | "."));
    let step = command.split(['&', ';', '|', '\n']).map(str::trim).find(|step| !is_setup(step))?;
    let is_preamble = |word: &&str| {
        word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            || List::Wrapper.has(file_name(word))
    };
    let all = step.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')']));
    let mut words = all.clone().skip_while(is_preamble);
    let program = file_name(words.next().or(all.clone().next())?);
    let is_subcommand = |word: &&str| {
        word.split(['-', ':']).all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_lowercase()))
    };
    let subcommand = words.find(|word| *word != "run").filter(|word| is_subcommand(word) && !program.contains('.'));
    Some(subcommand.map_or_else(|| program.to_owned(), |subcommand| format!("{program} {subcommand}")))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
