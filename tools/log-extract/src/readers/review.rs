//! Reviews.
use super::{Claim, Format};
pub static REVIEW: Format = Format {
    name: "review",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
