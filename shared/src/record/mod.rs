//! The records that tools exchange, and that the ledger keeps. `docs/records.md` describes them for users.

mod dates;
mod event;
mod finding;
mod lesson;
mod proposal;
mod review;
mod scorecard;
mod sign;
mod summary;

pub use event::*;
pub use finding::*;
pub use lesson::*;
pub use proposal::*;
pub use review::*;
pub use scorecard::*;
pub use sign::*;
pub use summary::*;

/// Something that can be written to a [`crate::stream::Output`]. It serialises with `kind` first, and has a `text`.
pub trait Record: serde::Serialize {
    /// The value of its `kind` field.
    fn kind(&self) -> &str;
}

/// For `skip_serializing_if`: absent values are left out of records.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
