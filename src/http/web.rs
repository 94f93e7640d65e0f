//! The web app and the playground, from files built into the binary.

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; \
    worker-src 'self' blob:; frame-ancestors 'none'";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let page = |path| get(async move |request: HeaderMap| serve(path, "no-cache", &request));
    let asset = async |Path(name): Path<String>, request: HeaderMap| {
        serve(&format!("assets/{name}"), "public, max-age=31536000, immutable", &request)
    };
    Router::new()
        .route("/", page("index.html"))
        .route("/playground", page("playground.html"))
        // Relative, like every address in the pages, so that any prefix works.
        .route("/playground/", get(Redirect::temporary("../playground")))
        .route("/assets/{name}", get(asset))
}

fn serve(path: &str, caching: &'static str, request: &HeaderMap) -> Response {
    let packed = built_in(&format!("{path}.gz")).ok().filter(|_| accepts_gzip(request));
    let bytes = match packed.map_or_else(|| built_in(path), Ok) {
        Ok(bytes) => bytes,
        Err(why) => return (StatusCode::NOT_FOUND, why).into_response(),
    };
    let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, caching),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, packed.map(|_| [(header::CONTENT_ENCODING, "gzip")]), bytes).into_response()
}

fn accepts_gzip(request: &HeaderMap) -> bool {
    let codings = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    codings.unwrap_or_default().split(',').any(|coding| {
        let (name, quality) = coding.split_once(';').unwrap_or((coding, ""));
        name.trim() == "gzip" && quality.trim().trim_start_matches("q=").parse() != Ok(0.0_f32)
    })
}

#[cfg(feature = "web")]
fn built_in(path: &str) -> Result<&'static [u8], &'static str> {
    static FILES: include_dir::Dir<'_> = include_dir::include_dir!("$OUT_DIR/web");
    FILES.get_file(path).map(include_dir::File::contents).ok_or("Not found.\n")
}

#[cfg(not(feature = "web"))]
fn built_in(_: &str) -> Result<&'static [u8], &'static str> {
    Err("This binary was built without its web pages. The API is at /graphql.\n")
}
