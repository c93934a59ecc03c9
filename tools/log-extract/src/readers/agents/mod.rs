//! Agents.
use super::{Claim, Format};
pub static OPENCLAW_SQLITE: Format = Format {
    name: "openclaw-sqlite",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
pub static OPENCLAW_CRON: Format = Format {
    name: "openclaw-cron",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
pub static OPENCLAW: Format = Format {
    name: "openclaw",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
pub static CLAUDE: Format = Format {
    name: "claude",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
pub static CODEX: Format = Format {
    name: "codex",
    in_walk: |_| Claim::Pass,
    recognises: |_| false,
    read: |_, _| anyhow::bail!("not built yet"),
};
