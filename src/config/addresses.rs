//! Addresses and secrets of services. However they are printed, no secret shows.

use std::{fmt, str::FromStr};

use url::{Position, Url};

use super::values::textual;

const MASK: &str = "********";

textual!(Secret, Address, DatabaseUrl, BrokerUrl, ServiceUrl);

#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl FromStr for Secret {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

fn service_url(text: &str, schemes: &[&str]) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|url| schemes.contains(&url.scheme()))?;
    // Either means that a password with a bare /, ? or # was read as something else.
    let misread =
        url.fragment().is_some() || url.has_host() && url[Position::BeforePath..].contains('@');
    (!misread).then_some(url)
}

macro_rules! masked_url {
    ($name:ident, $parse:expr, $expected:literal) => {
        #[derive(Clone)]
        pub struct $name(Url);

        impl $name {
            pub fn reveal(&self) -> &Url {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let parse: fn(&str) -> Option<Url> = $parse;
                parse(text).map(Self).ok_or($expected)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut url = self.0.clone();
                if url.password().is_some() {
                    url.set_password(Some(MASK)).map_err(|()| fmt::Error)?;
                }
                // JDBC's way of giving it, which people copy.
                if url.query().is_some_and(|query| query.to_lowercase().contains("password=")) {
                    url.set_query(Some(MASK));
                }
                url.fmt(f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

masked_url!(
    DatabaseUrl,
    |text| service_url(text, &["mysql", "mariadb", "sqlite"])
        .filter(|url| url.scheme() == "sqlite" || url.path().len() > 1),
    "expected mysql://USER:PASSWORD@HOST/NAME, with the password percent-encoded, or sqlite:PATH"
);
masked_url!(
    BrokerUrl,
    |text| service_url(text, &["amqp", "amqps"]),
    "expected amqp://USER:PASSWORD@HOST/VHOST or amqps://..., with the password percent-encoded"
);
// The clouds' consoles show endpoints without a scheme.
masked_url!(
    ServiceUrl,
    |text| match text.contains("://") {
        true => service_url(text, &["http", "https"]),
        false => service_url(&format!("https://{text}"), &["https"]),
    },
    "expected an address such as https://HOST:PORT"
);

/// `HOST` or `HOST:PORT`.
#[derive(Clone, Debug)]
pub struct Address {
    pub host: String,
    pub port: Option<u16>,
}

impl FromStr for Address {
    type Err = &'static str;

    /// Also takes the URL of a console, such as `http://HOST:8848/nacos`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url =
            Url::parse(&format!("tcp://{}", text.strip_prefix("http://").unwrap_or(text))).ok();
        let url = url.filter(|url| url.username().is_empty() && !url.path().starts_with("//"));
        let address =
            url.and_then(|url| Some(Self { host: url.host_str()?.to_owned(), port: url.port() }));
        address.ok_or("expected HOST:PORT")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}
