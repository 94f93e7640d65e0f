//! Request ids, the access log, and the counts of requests.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request},
    http::{HeaderName, HeaderValue, header},
    middleware::Next,
    response::Response,
};
use tracing::Instrument;

use crate::metrics::METRICS;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub async fn request(request: Request, next: Next) -> Response {
    let id = given_id(&request).unwrap_or_else(|| hex::encode(rand::random::<[u8; 8]>()));
    // The route and not the path, which for a download is a credential.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    let (method, start) = (request.method().clone(), Instant::now());
    // At this level, so that warnings and errors carry the id whatever else is logged.
    let span = tracing::error_span!("request", id);

    let mut response = next.run(request).instrument(span.clone()).await;

    let (status, ms) = (response.status().as_u16(), start.elapsed().as_millis() as u64);
    if !(response.status().is_success() && matches!(route, "/healthz" | "/readyz" | "/metrics")) {
        span.in_scope(|| tracing::info!(%method, route, status, ms, "answered"));
    }
    let by_route = ("route", route.to_owned());
    METRICS.requests.get_or_create(&[by_route.clone(), ("status", status.to_string())]).inc();
    METRICS.request_seconds.get_or_create(&[by_route]).observe(start.elapsed().as_secs_f64());
    if matches!(status, 429 | 503) {
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (REQUEST_ID, id)));
    response
}

/// A proxy's or a client's own id, if it is fit for a log.
fn given_id(request: &Request) -> Option<String> {
    let id = request.headers().get(REQUEST_ID)?.to_str().ok()?;
    let plain = id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
    (plain && (1..=64).contains(&id.len())).then(|| id.to_owned())
}
