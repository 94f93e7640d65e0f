use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use futures::future::OptionFuture;
use serde_json::{Value, json};

use super::Service;
use crate::drive::PartHealth;

pub async fn alive() -> &'static str {
    "ok\n"
}

/// Anyone may ask, so it names the failing part and leaves the cause to the log.
pub async fn ready(State(service): State<Arc<Service>>) -> (StatusCode, Json<Value>) {
    let nacos =
        service.nacos.as_ref().map(|nacos| PartHealth::probe("nacos", false, nacos.probe()));
    let (mut parts, nacos) = tokio::join!(service.drive.health(), OptionFuture::from(nacos));
    parts.extend(nacos);

    let mut failing = Vec::new();
    for PartHealth { name, result, essential } in &parts {
        if let Err(why) = result {
            tracing::warn!(part = name, why, "health check failed");
            failing.push(*essential);
        }
    }
    let (code, status) = match failing.into_iter().max() {
        None => (StatusCode::OK, "ready"),
        Some(false) => (StatusCode::OK, "degraded"),
        Some(true) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    };
    let parts: Value = parts
        .iter()
        .map(|it| (it.name, if it.result.is_ok() { "ok" } else { "failing" }))
        .collect();
    (code, Json(json!({ "status": status, "parts": parts })))
}
