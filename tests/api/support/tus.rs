use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{Method, RequestBuilder, Response};

use super::*;

pub const TUS_BYTES: &str = "application/offset+octet-stream";

#[track_caller]
pub fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response
        .headers()
        .get(name)
        .unwrap_or_else(|| panic!("no {name}: {response:?}"))
        .to_str()
        .unwrap()
}

impl Client {
    pub fn tus(&self, method: Method, path: &str) -> RequestBuilder {
        self.to(method, path).header("Tus-Resumable", "1.0.0")
    }

    pub fn tus_creation(&self, length: usize, metadata: &[(&str, &str)]) -> RequestBuilder {
        let pairs =
            metadata.iter().map(|(key, value)| format!("{key} {}", BASE64_STANDARD.encode(value)));
        let request = self.tus(Method::POST, "/tus").header("Upload-Length", length);
        request.header("Upload-Metadata", Vec::from_iter(pairs).join(","))
    }

    /// The upload's path.
    pub async fn tus_create(&self, length: usize, metadata: &[(&str, &str)]) -> String {
        let response = self.tus_creation(length, metadata).send().await.unwrap();
        assert_eq!(response.status(), 201);
        format!("/{}", header(&response, "location"))
    }

    pub fn tus_patch(&self, path: &str, offset: usize) -> RequestBuilder {
        self.tus(Method::PATCH, path)
            .header("Content-Type", TUS_BYTES)
            .header("Upload-Offset", offset)
    }

    pub async fn tus_send(&self, path: &str, offset: usize, bytes: &[u8]) -> Response {
        self.tus_patch(path, offset).body(bytes.to_vec()).send().await.unwrap()
    }

    pub async fn tus_head(&self, path: &str) -> Response {
        self.tus(Method::HEAD, path).send().await.unwrap()
    }

    pub async fn tus_offset(&self, path: &str) -> usize {
        header(&self.tus_head(path).await, "upload-offset").parse().unwrap()
    }
}
