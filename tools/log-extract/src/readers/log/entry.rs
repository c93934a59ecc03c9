//! One entry of a log, whatever format it came in.

use std::borrow::Cow;

use super::stamp::Stamp;

/// How serious the writer took an entry to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Trace,
    Debug,
    Info,
    Notice,
    Warn,
    Error,
    Fatal,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["trace", "debug", "info", "notice", "warn", "error", "fatal"][self as usize]
    }

    /// The level that logging libraries mean by a word, in any letter case.
    pub fn named(word: &str) -> Option<Self> {
        // Most words are turned away here.
        if !matches!(word.bytes().next()? | 0x20, b'c'..=b'f' | b'i' | b'n' | b's' | b't' | b'v' | b'w' | 0x80..) {
            return None;
        }
        let mut buffer = [0; 13];
        let lower = buffer.get_mut(..word.len())?;
        lower.iter_mut().zip(word.bytes()).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
        Some(match &*lower {
            b"trace" | b"trc" | b"verbose" | b"vrb" | b"finer" | b"finest" | b"silly" => Self::Trace,
            b"debug" | b"dbg" | b"dbug" | b"debu" | b"fine" => Self::Debug,
            b"info" | b"inf" | b"information" | b"informational" => Self::Info,
            b"notice" => Self::Notice,
            b"warn" | b"warning" | b"wrn" => Self::Warn,
            b"error" | b"err" | b"erro" | b"eror" | b"severe" => Self::Error,
            b"fatal" | b"ftl" | b"fata" | b"crit" | b"critical" | b"emerg" | b"emergency" => Self::Fatal,
            _ if word.is_ascii() => return None,
            _ => match word {
                "정보" | "信息" | "情報" => Self::Info,
                "경고" | "警告" => Self::Warn,
                "오류" | "에러" | "错误" | "エラー" => Self::Error,
                _ => return None,
            },
        })
    }

    /// The single letters of Android, glog and Ruby.
    pub fn lettered(letter: u8) -> Option<Self> {
        let place = b"VDIWEF".iter().position(|known| *known == letter)?;
        Some([Self::Trace, Self::Debug, Self::Info, Self::Warn, Self::Error, Self::Fatal][place])
    }

    /// Syslog's priorities, which fall as things get worse, and pino's and bunyan's tens, which rise.
    pub fn numbered(number: u32) -> Self {
        match number {
            0..=2 | 60.. => Self::Fatal,
            3 | 50..=59 => Self::Error,
            4 | 40..=49 => Self::Warn,
            5 => Self::Notice,
            6 | 30..=39 => Self::Info,
            _ => Self::Debug,
        }
    }
}

/// What a reader found in a line or row. It borrows from the input wherever it can.
#[derive(Clone, Debug, Default)]
pub struct Entry<'a> {
    pub stamp: Option<Stamp>,
    pub level: Option<Level>,
    pub job: Option<Cow<'a, str>>,
    pub message: Cow<'a, str>,
    /// What a status or exit code field says of the work.
    pub succeeded: Option<bool>,
    pub exit_code: Option<i32>,
}

impl Entry<'_> {
    pub fn into_owned(self) -> Entry<'static> {
        let Self { stamp, level, job, message, succeeded, exit_code } = self;
        let (job, message) = (job.map(|job| job.into_owned().into()), message.into_owned().into());
        Entry { stamp, level, job, message, succeeded, exit_code }
    }
}
