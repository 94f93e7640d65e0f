//! The playground, from files built into the binary.

use axum::{
    Router,
    extract::Path,
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data: blob:; font-src 'self' data:; worker-src 'self' blob:; \
    frame-ancestors 'none'";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let asset = async |Path(name): Path<String>| {
        serve(&format!("assets/{name}"), "public, max-age=31536000, immutable")
    };
    // Redirects are relative, like every address in the page, so that any prefix works.
    Router::new()
        .route("/", get(Redirect::temporary("playground")))
        .route("/playground/", get(Redirect::temporary("../playground")))
        .route("/playground", get(async || serve("playground.html", "no-cache")))
        .route("/assets/{name}", get(asset))
}

fn serve(path: &str, caching: &'static str) -> Response {
    let bytes = match built_in(path) {
        Ok(bytes) => bytes,
        Err(why) => return (StatusCode::NOT_FOUND, why).into_response(),
    };
    let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, caching),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, bytes).into_response()
}

#[cfg(feature = "web")]
fn built_in(path: &str) -> Result<&'static [u8], &'static str> {
    static FILES: include_dir::Dir<'_> = include_dir::include_dir!("$OUT_DIR/web");
    FILES.get_file(path).map(include_dir::File::contents).ok_or("Not found.\n")
}

#[cfg(not(feature = "web"))]
fn built_in(_: &str) -> Result<&'static [u8], &'static str> {
    Err("This binary was built without the playground. The API is at /graphql.\n")
}
