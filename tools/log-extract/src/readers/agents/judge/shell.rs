//! Splits a shell command into its simple commands, closely enough to tell which programs ran and whose exit code
//! counted. Nothing here is ever run.

/// More of a command than this is a script, whose start must speak for it.
const MAX_COMMANDS: usize = 64;

/// What follows a simple command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
    Pipe,
    /// `;`, a new line, or the end.
    Then,
}

/// The simple commands, each with what follows it. Quotes, substitutions and here-documents stay whole.
pub fn split(command: &str) -> Vec<(&str, Joint)> {
    let bytes = command.as_bytes();
    let (mut commands, mut start, mut at) = (Vec::new(), 0, 0);
    let (mut quote, mut depth, mut delimiter) = (None, 0_usize, None);
    while at < bytes.len() && commands.len() < MAX_COMMANDS {
        let joint = match (&bytes[at..], quote) {
            ([b'\\', ..], None | Some(b'"')) => {
                at += 1;
                None
            }
            ([byte, ..], Some(open)) => {
                quote = quote.filter(|_| *byte != open);
                None
            }
            ([byte @ (b'"' | b'\'' | b'`'), ..], None) => {
                quote = Some(*byte);
                None
            }
            ([b'$', b'(', ..], _) | ([b')', ..], _) => {
                depth = if bytes[at] == b'$' { depth + 1 } else { depth.saturating_sub(1) };
                None
            }
            _ if depth > 0 => None,
            ([b'<', b'<', next, ..], _) if *next != b'<' && !command[..at].ends_with('<') => {
                let name = command[at + 2..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
                delimiter = name.split(|c: char| !c.is_alphanumeric() && c != '_').next();
                None
            }
            ([b'#', ..], _) if command[start..at].trim().is_empty() => {
                at += command[at..].find('\n').unwrap_or(bytes.len() - at);
                start = at;
                None
            }
            ([b'&', b'&', ..], _) => Some((Joint::And, 2)),
            ([b'|', b'|', ..], _) => Some((Joint::Or, 2)),
            ([b'|', ..], _) => Some((Joint::Pipe, 1)),
            ([b'\n', ..], _) => {
                Some((Joint::Then, 1 + delimiter.take().map_or(0, |name| document(&command[at + 1..], name))))
            }
            ([b';', ..], _) => Some((Joint::Then, 1)),
            _ => None,
        };
        match joint {
            Some((joint, length)) => {
                commands.extend(Some((command[start..at].trim(), joint)).filter(|(text, _)| !text.is_empty()));
                at += length;
                start = at;
            }
            None => at += 1,
        }
    }
    commands.extend(Some((command[start..].trim(), Joint::Then)).filter(|(text, _)| !text.is_empty()));
    commands
}

/// The length of the here-document that starts the text, with its closing line.
fn document(text: &str, delimiter: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if line.trim() == delimiter {
            break;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use super::Joint::{And, Or, Pipe, Then};
    use super::*;

    #[test]
    fn quotes_substitutions_and_documents_stay_whole() {
        assert_eq!(
            split("# it's a note\ncd \"a;b\" && echo $(ls | wc) 2>&1 | tail || cat <<'E'\nx; it's\nE\n백업\\"),
            [("cd \"a;b\"", And), ("echo $(ls | wc) 2>&1", Pipe), ("tail", Or), ("cat <<'E'", Then), ("백업\\", Then)]
        );
    }
}
