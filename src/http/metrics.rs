use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use headers::{Authorization, HeaderMapExt, authorization::Bearer};

use super::Service;
use crate::{metrics::METRICS, model::Sha256};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The figures are of all organizations together, so no organization's credential opens them.
pub async fn handle(State(service): State<Arc<Service>>, headers: HeaderMap) -> Response {
    // Hashes are compared, so that the time taken tells nothing of the token.
    let hash = |token: &str| Sha256::of(&[token.as_bytes()]);
    let given = headers.typed_get::<Authorization<Bearer>>().map(|it| hash(it.token()));
    let wanted = service.drive.settings().metrics.token.as_ref().map(|it| hash(it.reveal()));
    if wanted.is_none() || given != wanted {
        let why = "Set metrics.token, and send it as \"Authorization: Bearer TOKEN\".\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], why)
            .into_response();
    }
    // The counters matter most when the database is away. The gauges then stay as they were.
    let _ = tokio::time::timeout(std::time::Duration::from_secs(3), service.drive.measure()).await;
    let text = METRICS.text().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
    ([(header::CONTENT_TYPE, OPEN_METRICS)], text).into_response()
}
