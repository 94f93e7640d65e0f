use std::{collections::BTreeMap, path::Path, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Settings;

const DEFAULT_FILE: &str = "satchel.toml";
const PREFIX: &str = "SATCHEL_";
/// Names the settings file, so it is no setting itself.
const FILE_VARIABLE: &str = "SATCHEL_CONFIG";

/// A value under its dotted key, and where it was given.
struct Given {
    key: String,
    value: config::ValueKind,
    source: String,
}

/// Reads the settings. `flags` are dotted keys with their values.
pub fn load(file: Option<&Path>, flags: &[(String, String)]) -> Result<Settings> {
    let mut given = Vec::new();
    let default_file = Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists());
    if let Some(path) = file.or(default_file) {
        read_file(path, &mut given).with_context(|| format!("cannot read {}", path.display()))?;
    }
    read_environment(&mut given)?;
    given.extend(flags.iter().map(|(key, value)| Given {
        key: key.clone(),
        value: value.as_str().into(),
        source: "the command line".to_owned(),
    }));

    let known = known_keys()?;
    let mut winners = BTreeMap::new();
    for item in given {
        if !known.contains(&item.key) {
            let nearest = known.iter().min_by_key(|key| strsim::levenshtein(key, &item.key));
            let hint = nearest.map(|key| format!("; the nearest is `{key}`")).unwrap_or_default();
            bail!("unknown setting `{}` in {}{hint}", item.key, item.source);
        }
        winners.insert(item.key.clone(), item);
    }
    // Compose files and shells pass an unset variable on as an empty one.
    winners.retain(|_, item| !matches!(&item.value, config::ValueKind::String(s) if s.is_empty()));

    // Each alone first, so that an error can name its key and source.
    for item in winners.values() {
        typed([item]).map_err(|error| {
            anyhow!("invalid setting `{}` in {}: {error}", item.key, item.source)
        })?;
    }
    typed(winners.values())
}

fn typed<'a>(given: impl IntoIterator<Item = &'a Given>) -> Result<Settings> {
    let mut builder = config::Config::builder();
    for item in given {
        builder = builder.set_override(&item.key, item.value.clone())?;
    }
    let settings: Settings = builder.build()?.try_deserialize()?;
    let (brief, long) = (Duration::from_millis(10), Duration::from_hours(24));
    for time in [settings.limits.idle_time, settings.jobs.retry_delay] {
        ensure!((brief..=long).contains(&time), "expected a time between 10ms and 24h");
    }
    Ok(settings)
}

fn read_file(path: &Path, given: &mut Vec<Given>) -> Result<()> {
    let bytes = std::fs::read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = line_at(&text, text.find('\u{FFFD}').unwrap_or(0));
        bail!("line {line} is not UTF-8; save the file as UTF-8");
    }
    // The parser's own report quotes the line, which may hold a password.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = line_at(&text, error.span().map_or(0, |span| span.start));
        anyhow!("line {line}: {}", error.message())
    })?;
    for (key, value) in leaves(serde_json::to_value(table)?) {
        let value = serde_json::from_value::<config::Value>(value)?.kind;
        given.push(Given { key, value, source: path.display().to_string() });
    }
    Ok(())
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn read_environment(given: &mut Vec<Given>) -> Result<()> {
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if let Some(key) = name.strip_prefix(PREFIX).filter(|_| name != FILE_VARIABLE) {
            let value = value.to_str().with_context(|| format!("{name} is not UTF-8"))?;
            given.push(Given {
                key: key.to_lowercase().replace("__", "."),
                value: value.trim().into(),
                source: format!("the environment ({name})"),
            });
        }
    }
    Ok(())
}

/// Every setting as a line of TOML, with secrets masked.
pub fn describe(settings: &Settings) -> Result<String> {
    let line = |(key, value): (String, serde_json::Value)| match toml::Value::try_from(value) {
        Ok(value) => format!("{key} = {value}\n"),
        Err(_) => format!("# {key} is not set\n"),
    };
    Ok(leaves(serde_json::to_value(settings)?).into_iter().map(line).collect())
}

fn known_keys() -> Result<Vec<String>> {
    Ok(leaves(serde_json::to_value(Settings::default())?).into_iter().map(|(key, _)| key).collect())
}

/// The values of nested tables under their dotted keys.
fn leaves(value: serde_json::Value) -> Vec<(String, serde_json::Value)> {
    let serde_json::Value::Object(table) = value else { return vec![(String::new(), value)] };
    let mut all = Vec::new();
    for (name, inner) in table {
        for (rest, leaf) in leaves(inner) {
            all.push((if rest.is_empty() { name.clone() } else { format!("{name}.{rest}") }, leaf));
        }
    }
    all
}
