//! Logs.
use super::{Claim, Format};
pub static JSON: Format = Format {
    name: "jsonl",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
pub static CSV: Format = Format {
    name: "csv",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
pub static TEXT: Format = Format {
    name: "text",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
