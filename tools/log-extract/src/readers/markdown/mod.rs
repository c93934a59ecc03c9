//! Markdown.
use super::{Claim, Format};
pub static MARKDOWN: Format = Format {
    name: "markdown",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
