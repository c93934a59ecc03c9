//! The JSON shapes that all agents share. Bodies stay undecoded until something needs them, which is seldom.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use chrono::DateTime;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use shared::clock::Time;
use shared::text;

/// Any JSON value, not yet decoded, that is expected to hold text.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] &'a RawValue);

impl<'a> Text<'a> {
    /// A string's content, or the text of a list of blocks. Anything else is empty.
    pub fn get(self) -> Cow<'a, str> {
        let content = self.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        // A string without escapes is its own content.
        if let Some(plain) = content.filter(|content| memchr::memchr(b'\\', content.as_bytes()).is_none()) {
            return plain.into();
        }
        self.parse::<Content<'a>>().map(Content::into_text).unwrap_or_default()
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0.get()).ok()
    }

    /// As it stands in the file.
    pub fn raw(self) -> &'a str {
        self.0.get()
    }

    /// RFC 3339, or epoch milliseconds.
    pub fn time(self) -> Option<Time> {
        DateTime::parse_from_rfc3339(self.raw().trim_matches('"')).ok().or_else(|| from_millis(self.parse()?))
    }
}

/// The text of a field that may be absent.
pub fn text(field: Option<Text<'_>>) -> Cow<'_, str> {
    field.map(Text::get).unwrap_or_default()
}

/// A field that is an object for most tools, and reads as an empty one where it is something else.
#[derive(Debug, Default)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ObjectVisitor(PhantomData)).map(Self)
    }
}

struct ObjectVisitor<T>(PhantomData<T>);

macro_rules! visit_as_empty {
    ($($visit:ident($($value:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $value)?) -> Result<T, E> { Ok(T::default()) })*
    };
}

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for ObjectVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| T::default())
    }

    visit_as_empty!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));
}

/// Epoch milliseconds, within the years that records can hold.
pub fn from_millis(millis: i64) -> Option<Time> {
    const YEAR_9000: i64 = 221_845_392_000_000;
    DateTime::from_timestamp_millis(millis).filter(|_| (1..YEAR_9000).contains(&millis)).map(|time| time.fixed_offset())
}

/// The value of `type`, when it is a line's first key. That is enough to pass over most bookkeeping unparsed.
pub fn leading_type(line: &str) -> Option<&str> {
    line.strip_prefix(r#"{"type":""#)?.split_once('"').map(|(kind, _)| kind)
}

/// The number that follows `label`, as in `Exit code 7`.
pub fn number_after(text: &str, label: &str) -> Option<i32> {
    let rest = text.split_once(label)?.1;
    rest[..rest.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(rest.len())].parse().ok()
}

/// A message's content: a string, or a list of blocks.
#[derive(Debug, Default)]
pub struct Content<'a> {
    string: Cow<'a, str>,
    pub blocks: Vec<Block<'a>>,
}

/// A piece of text, a call or a result.
#[derive(Debug, Deserialize)]
pub struct Block<'a> {
    #[serde(borrow, default)]
    pub r#type: Cow<'a, str>,
    pub text: Option<Text<'a>>,
    #[serde(borrow, default, alias = "tool_use_id")]
    pub id: Cow<'a, str>,
    #[serde(borrow, default)]
    pub name: Cow<'a, str>,
    #[serde(borrow, default, alias = "arguments")]
    pub input: Object<Arguments<'a>>,
    pub content: Option<Text<'a>>,
    pub is_error: Option<bool>,
}

impl<'a> Content<'a> {
    /// The string, or each block's text.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'a, str>> {
        let blocks = self.blocks.iter().filter_map(|block| block.text).map(Text::get);
        std::iter::once(self.string.clone()).chain(blocks).filter(|text| !text.is_empty())
    }

    pub fn into_text(self) -> Cow<'a, str> {
        if self.blocks.is_empty() { self.string } else { joined(self.texts()) }
    }
}

/// The pieces, a line each.
pub fn joined<'a>(mut pieces: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    let mut all = pieces.next().unwrap_or_default();
    pieces.for_each(|piece| all.to_mut().extend(["\n", &piece]));
    all
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // JavaScript cuts long output in the middle of an emoji, and only as bytes is half a surrogate pair accepted.
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of blocks")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Content { string: text::lossy(bytes), blocks: Vec::new() })
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { string: text::lossy(bytes).into_owned().into(), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        // Nearly every message has one block, and a `Vec` would make room for four.
        let mut blocks = Vec::with_capacity(1);
        while let Some(block) = items.next_element()? {
            blocks.push(block);
        }
        Ok(Content { string: Cow::default(), blocks })
    }
}

/// What a call was given, under the names that the agents' tools use.
#[derive(Debug, Default, Deserialize)]
pub struct Arguments<'a> {
    #[serde(borrow)]
    command: Option<Text<'a>>,
    cmd: Option<Text<'a>>,
    file_path: Option<Text<'a>>,
    path: Option<Text<'a>>,
    url: Option<Text<'a>>,
    /// The tool that OpenClaw's `tool_call` passes `args` on to.
    pub id: Option<Text<'a>>,
    pub args: Option<Text<'a>>,
}

impl<'a> Arguments<'a> {
    /// The command, or else the path or address.
    pub fn subject(&self) -> Option<Cow<'a, str>> {
        let value = self.command.or(self.cmd).or(self.file_path).or(self.path).or(self.url)?;
        Some(command_line(value)).filter(|subject| !subject.is_empty())
    }
}

/// A command given as a string or as a list of words, without the `bash -lc` around it.
pub fn command_line(value: Text<'_>) -> Cow<'_, str> {
    if !value.raw().starts_with('[') {
        return value.get();
    }
    let words: Vec<_> = value.parse::<Vec<Text<'_>>>().unwrap_or_default().into_iter().map(Text::get).collect();
    match words.as_slice() {
        [shell, flag, script] if shell.ends_with("sh") && matches!(&**flag, "-c" | "-lc") => script.clone(),
        _ => words.join(" ").into(),
    }
}
