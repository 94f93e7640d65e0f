//! Settings as text: a file, or a document in Nacos.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Toml,
    Yaml,
    Json,
}

impl Format {
    pub fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_lowercase() {
            "toml" => Some(Self::Toml),
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// What messages call it.
    pub name: String,
    pub format: Format,
    pub text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = line_at(&text, text.find('\u{FFFD}').unwrap_or(0));
            bail!("line {line} is not UTF-8; save the file as UTF-8");
        }
        Ok(Self { name: path.display().to_string(), format: Format::Toml, text: text.into_owned() })
    }

    /// Its values under their dotted keys. Errors do not quote it, since it holds passwords.
    pub fn values(&self) -> Result<Vec<(String, Value)>> {
        let text = self.text.trim_start_matches('\u{FEFF}');
        let tree: Value = match self.format {
            Format::Toml => toml::from_str(text).map_err(|error| {
                let line = line_at(text, error.span().map_or(0, |span| span.start));
                anyhow!("line {line}: {}", error.message())
            })?,
            Format::Json => serde_json::from_str(text)?,
            Format::Yaml => {
                let table = config::Format::parse(&config::FileFormat::Yaml, None, text);
                // Some of the parser's errors quote the text, so only their position is passed on.
                let table = table.map_err(|error| {
                    let error = error.to_string();
                    let line = error
                        .rsplit_once(" line ")
                        .and_then(|(_, it)| it.split(' ').next()?.parse::<u32>().ok());
                    let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
                    anyhow!("{place}expected YAML with `key: value` lines")
                })?;
                config::Value::from(table).try_deserialize()?
            }
        };
        ensure!(tree.is_object(), "expected keys with values");
        Ok(leaves(tree).into_iter().filter(|(_, value)| !value.is_null()).collect())
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The values of nested tables under their dotted keys.
pub fn leaves(value: Value) -> Vec<(String, Value)> {
    let Value::Object(table) = value else { return vec![(String::new(), value)] };
    let mut all = Vec::new();
    for (name, inner) in table {
        for (rest, leaf) in leaves(inner) {
            all.push((if rest.is_empty() { name.clone() } else { format!("{name}.{rest}") }, leaf));
        }
    }
    all
}
