//! Where the installed agents keep their history.

use std::path::PathBuf;

use anyhow::Result;

/// The standard folders that exist.
pub fn folders() -> Result<Vec<PathBuf>> {
    anyhow::bail!("--agents is not built yet")
}
