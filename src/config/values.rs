//! Values of settings, each checked as it is read.

use std::{fmt, net::IpAddr, str::FromStr};

use bytesize::ByteSize;
use ipnet::IpNet;
use serde::{Deserialize, Deserializer, de::Error as _};
use url::Url;

/// Reads a type from text with `FromStr` and writes it with `Display`.
macro_rules! textual {
    ($($name:ident),*) => {$(
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let text: String = serde::Deserialize::deserialize(from)?;
                text.trim().parse().map_err(serde::de::Error::custom)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }
    )*};
}

pub(super) use textual;

textual!(Network, Size, PublicUrl, Origin, LogFilter, Schedule);

/// A number of bytes, such as `100 GiB`.
#[derive(Clone, Copy, Debug)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<ByteSize>().map(|size| Self(size.0))
    }
}

impl fmt::Display for Size {
    /// Exact, so that what is printed reads back as the same size.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = if self.0 == 0 { 0 } else { (self.0.trailing_zeros() / 10).min(4) };
        let unit = ["B", "KiB", "MiB", "GiB", "TiB"][power as usize];
        write!(f, "{} {unit}", self.0 >> (10 * power))
    }
}

/// One address, or a range such as `10.0.0.0/8`.
#[derive(Clone, Debug)]
pub struct Network(pub IpNet);

impl FromStr for Network {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let network = text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from));
        network.map(Self).ok_or("expected an address, or a range such as 10.0.0.0/8")
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn web_url(text: &str) -> Result<Url, String> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .filter(|url| url.query().or(url.fragment()).or(url.password()).is_none())
        .ok_or_else(|| "expected an address such as https://drive.example.edu".to_owned())
}

/// Where people reach the server, without a closing slash.
#[derive(Clone, Debug)]
pub struct PublicUrl(String);

impl FromStr for PublicUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self(web_url(text)?.as_str().trim_end_matches('/').to_owned()))
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An origin as browsers spell it, or `*`.
#[derive(Clone, Debug)]
pub struct Origin(pub String);

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self(match text {
            "*" => text.to_owned(),
            _ => web_url(text)?.origin().ascii_serialization(),
        }))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A level, which `target=level` pairs may follow: `info,sqlx=debug`.
#[derive(Clone, Debug)]
pub struct LogFilter(String);

impl Default for LogFilter {
    fn default() -> Self {
        Self("info".to_owned())
    }
}

impl FromStr for LogFilter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<&str> = text.split(',').map(str::trim).collect();
        // The logger would take a misspelt level for a target, and then log nothing.
        for part in &parts {
            let level = part.rsplit('=').next().unwrap_or(part);
            if level.is_empty() || level.parse::<tracing::level_filters::LevelFilter>().is_err() {
                return Err(format!("{level:?} is not off, error, warn, info, debug or trace"));
            }
        }
        Ok(Self(parts.join(",")))
    }
}

impl fmt::Display for LogFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A cron expression of five fields, or six with seconds first.
#[derive(Clone, Debug)]
pub struct Schedule(pub croner::Cron);

impl Default for Schedule {
    fn default() -> Self {
        "0 3 * * *".parse().expect("the default schedule is valid")
    }
}

impl FromStr for Schedule {
    type Err = croner::errors::CronError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let cron: croner::Cron = text.parse()?;
        cron.find_next_occurrence(&chrono::Utc::now(), false)?;
        Ok(Self(cron))
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

/// A list, or one text with commas, as the environment has to give it.
pub fn list<'de, D, T>(from: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: fmt::Display>,
{
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of texts")]
    enum Items {
        Joined(String),
        Apart(Vec<String>),
    }
    let joined = match Items::deserialize(from)? {
        Items::Joined(text) => text,
        Items::Apart(items) => items.join(","),
    };
    let items = joined.split(',').map(str::trim).filter(|item| !item.is_empty());
    items.map(|item| item.parse().map_err(D::Error::custom)).collect()
}
