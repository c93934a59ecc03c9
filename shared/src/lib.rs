//! What two or more Thrice tools need.
//!
//! A tool's `main` is [`cli::run`]. It reads [`record`]s with [`stream::read`], does its own work, writes records to a
//! [`stream::Output`], and passes the [`record::Summary`] on, which decides its exit code. Time comes only from the
//! [`clock::Clock`]. A person's file changes only through [`file::edit`], and inside a marked [`block`]. Decisions go
//! to the [`ledger`], and the [`timeline`] answers "did it happen again after this fix?".
//!
//! ```
//! use thrice_shared::{block::Block, record::{Event, Kind}};
//!
//! let event = Event::new(Kind::Failure, "backup failed");
//! assert_eq!(serde_json::to_string(&event)?, r#"{"kind":"failure","text":"backup failed"}"#);
//!
//! let file = Block::LESSONS.write("# My rules\n", "- Check the mount first.\n")?;
//! assert_eq!(Block::LESSONS.read(&file)?.as_deref(), Some("- Check the mount first.\n"));
//! # anyhow::Ok(())
//! ```

pub mod block;
pub mod cause;
pub mod cli;
pub mod clock;
pub mod csv;
pub mod file;
#[cfg(feature = "http")]
pub mod http;
pub mod id;
pub mod ledger;
pub mod markdown;
pub mod ollama;
pub mod outline;
pub mod record;
pub mod redact;
pub mod state;
pub mod stream;
pub mod terms;
pub mod text;
pub mod timeline;
pub mod timestamp;
pub mod words;
pub mod yaml;
