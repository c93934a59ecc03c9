//! JSON lines: the usual field names, `journalctl -o json`, and OpenClaw's gateway log.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use shared::record::Kind;

use super::entry::Entry;
use super::fields::{Field, Fields, Role, unquoted};
use super::name;
use crate::input::Input;

const SAMPLED_LINES: usize = 50;

pub fn recognises(input: &Input) -> bool {
    let sample = || input.head.lines().map(str::trim).filter(|line| !line.is_empty()).take(SAMPLED_LINES);
    let objects: Vec<Fields<'_>> = sample().filter_map(fields).collect();
    let logged = objects.iter().filter(|fields| fields.are_of_a_log()).count();
    let vouched_for = input.named || name::is_of_a_log(&input.path);
    let has_text = |fields: &Fields<'_>| [Role::Message, Role::Error].iter().any(|role| fields.get(*role).is_some());
    !sample().next().is_some_and(is_our_record)
        && objects.len() * 2 >= sample().count()
        && (logged * 2 > objects.len() || (vouched_for && (logged > 0 || objects.iter().any(has_text))))
}

/// Thrice's own output is never evidence, wherever it was saved.
pub fn is_our_record(line: &str) -> bool {
    let kind = line.strip_prefix(r#"{"kind":""#).and_then(|rest| rest.split_once('"'));
    kind.is_some_and(|(kind, rest)| match kind {
        "finding" | "summary" | "scorecard" | "proposal" => rest.contains(r#""text":"#),
        kind => Kind::from_name(kind).is_some() && rest.starts_with(r#","text":"#) && rest.contains(r#","id":""#),
    })
}

pub fn entry(line: &str) -> Option<Entry<'_>> {
    Some(fields(line)?.into_entry(|| line.into()))
}

fn fields(line: &str) -> Option<Fields<'_>> {
    let mut fields = Fields::default();
    for (name, value) in members(line)? {
        match (name, value.as_bytes()[0]) {
            // OpenClaw's logger numbers its arguments: maybe a JSON string that names the subsystem, then the message
            // and a data object in either order.
            ("0" | "1" | "2", b'"') if value.starts_with("\"{") => {
                for (name, value) in members(&unquoted(value)).unwrap_or_default() {
                    if let Some(field) = Field::named(name).filter(|field| field.role == Role::Job) {
                        fields.set(field, unquoted(value).into_owned().into());
                    }
                }
            }
            ("0" | "1" | "2", b'"') => fields.set(Field::named("text")?, unquoted(value)),
            ("0" | "1" | "2", b'{') => nested(&mut fields, value, |role| (role == Role::Error).then_some(role)),
            ("_meta" | "log", b'{') => nested(&mut fields, value, |role| (role == Role::Level).then_some(role)),
            // In any other spelling this is as likely the priority of a task.
            ("PRIORITY", _) => fields.set(Field::named("level")?, unquoted(value)),
            ("fields" | "record", b'{') => nested(&mut fields, value, Some),
            (_, first) => match Field::named(name) {
                Some(Field { role: Role::Error, .. }) if first == b'{' => {
                    nested(&mut fields, value, |role| match role {
                        Role::Message | Role::Error => Some(Role::Error),
                        role => (role == Role::Stack).then_some(role),
                    })
                }
                // The journal writes a message that holds control characters as an array of bytes.
                Some(field @ Field { role: Role::Message, .. }) if first == b'[' => {
                    let bytes: Vec<u8> = serde_json::from_str(value).unwrap_or_default();
                    fields.set(field, String::from_utf8_lossy(&bytes).into_owned().into());
                }
                Some(field) if name.ends_with("UNIT") => {
                    fields.set(field, value.trim_matches('"').trim_end_matches(".service").into());
                }
                Some(field) if !b"{[n".contains(&first) => fields.set(field, unquoted(value)),
                _ => {}
            },
        }
    }
    Some(fields)
}

/// Takes the fields of an inner object, in the roles that `recast` gives them.
fn nested<'a>(fields: &mut Fields<'a>, object: &'a str, recast: impl Fn(Role) -> Option<Role>) {
    for (name, value) in members(object).unwrap_or_default() {
        if let Some(mut field) = Field::named(name).filter(|_| !value.starts_with(['{', '[', 'n']))
            && let Some(role) = recast(field.role)
        {
            field.role = role;
            fields.set(field, unquoted(value));
        }
    }
}

/// An object's names and values as they are written, so that nothing is built for the fields that are not needed.
fn members(object: &str) -> Option<Vec<(&str, &str)>> {
    struct Members<'a>(Vec<(&'a str, &'a str)>);

    impl<'a> Visitor<'a> for Members<'a> {
        type Value = Self;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
            while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                self.0.push((name.get().trim_matches('"'), value.get()));
            }
            Ok(self)
        }
    }

    impl<'a> Deserialize<'a> for Members<'a> {
        fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_map(Members(Vec::with_capacity(8)))
        }
    }

    serde_json::from_str(object).ok().map(|Members(members)| members)
}
