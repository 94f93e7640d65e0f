//! Plain JSON over HTTP, which Elasticsearch and OpenSearch both take.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{Certificate, Method, RequestBuilder, StatusCode, header};
use serde_json::Value;

use crate::config;

const SEARCH_TIME: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    settings: config::Elasticsearch,
    /// With the user and password, if it was given with them. reqwest moves those to a header.
    base: String,
}

impl Client {
    pub fn new(settings: &config::Elasticsearch) -> Result<Option<Self>> {
        let Some(url) = &settings.url else { return Ok(None) };
        let mut http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(2))
            .timeout(Duration::from_secs(60));
        if let Some(path) = &settings.ca_file {
            let pem = std::fs::read(path).context("cannot read elasticsearch.ca_file")?;
            let roots = Certificate::from_pem_bundle(&pem).ok().filter(|roots| !roots.is_empty());
            http = http
                .tls_certs_only(roots.context("elasticsearch.ca_file holds no PEM certificate")?);
        }
        let base = url.reveal().as_str().trim_end_matches('/').to_owned();
        Ok(Some(Self { http: http.build()?, settings: settings.clone(), base }))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}/{path}", self.base));
        let config::Elasticsearch { api_key, username, password, .. } = &self.settings;
        match (api_key, username) {
            (Some(key), _) => {
                request.header(header::AUTHORIZATION, format!("ApiKey {}", key.reveal()))
            }
            (None, Some(name)) => request.basic_auth(name, password.as_ref().map(|it| it.reveal())),
            (None, None) => request,
        }
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Value> {
        self.find(request).await?.context("the index is gone")
    }

    /// `None` for a 404.
    pub async fn find(&self, request: RequestBuilder) -> Result<Option<Value>> {
        let unreachable = |error: reqwest::Error| {
            let cause = anyhow!(error.without_url()).root_cause().to_string();
            anyhow!(
                "cannot reach Elasticsearch (elasticsearch.url, elasticsearch.ca_file): {cause}"
            )
        };
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        let answer = serde_json::from_slice::<Value>(&response.bytes().await.map_err(unreachable)?);
        match (status, answer) {
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => bail!(
                "Elasticsearch answered {status} (elasticsearch.url, elasticsearch.username, \
                 elasticsearch.password, elasticsearch.api_key)"
            ),
            (_, Err(_)) => {
                bail!("the answer, {status}, is not Elasticsearch's (elasticsearch.url)")
            }
            (StatusCode::NOT_FOUND, _) => Ok(None),
            (_, Ok(answer)) if status.is_success() => Ok(Some(answer)),
            (_, Ok(answer)) => {
                let reason =
                    answer["error"]["root_cause"][0]["reason"].as_str().unwrap_or_default();
                bail!("Elasticsearch answered {status}: {reason:.300}")
            }
        }
    }

    pub async fn search(&self, index: &str, body: &Value) -> Result<Value> {
        let path = format!(
            "{index}/_search?allow_partial_search_results=false\
             &filter_path=took,error,hits.total,hits.hits.sort"
        );
        self.send(self.request(Method::POST, &path).timeout(SEARCH_TIME).json(body)).await
    }
}
