//! YAML in and out. The only module that names `serde_yaml`, whose upstream is archived.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Parses one document. The error gives the line, the column and the cause.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_yaml::from_str(text)?)
}

/// Writes one document.
pub fn write(value: &impl Serialize) -> Result<String> {
    Ok(serde_yaml::to_string(value)?)
}
