//! Bytes as text that is safe in a URL: cursors, keys and links.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

pub fn encode(parts: &[&[u8]]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(parts.concat())
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()
}
