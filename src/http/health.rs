use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde_json::{Value, json};

use super::Service;
use crate::model::Result;

pub async fn alive() -> &'static str {
    "ok\n"
}

/// Anyone may ask, so it names the failing part and leaves the cause to the log.
pub async fn ready(State(service): State<Arc<Service>>) -> (StatusCode, Json<Value>) {
    let health = service.drive.health().await;
    let (code, status) = match (health.is_ready(), health.store.is_ok()) {
        (true, true) => (StatusCode::OK, "ready"),
        (true, false) => (StatusCode::OK, "degraded"),
        (false, _) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    };
    let describe = |(part, result): (&str, Result<()>)| {
        let result =
            result.inspect_err(|error| tracing::warn!(part, %error, "health check failed"));
        (part.to_owned(), if result.is_ok() { "ok" } else { "failing" })
    };
    let parts = [("database", health.database), ("spool", health.spool), ("store", health.store)];
    let parts: Value = parts.into_iter().map(describe).collect();
    (code, Json(json!({ "status": status, "parts": parts })))
}
