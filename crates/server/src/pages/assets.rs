//! Styles, scripts and the icon, compiled in. They share one folder that is named for the hash of
//! them all, so a browser keeps them for good and a module imports its neighbours by plain name.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use countersign_runtime::Portal;

macro_rules! files {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../assets/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "app.css",
    "app.js",
    "approvals.css",
    "audit.css",
    "chat.js",
    "edit.js",
    "files.js",
    "icon.svg",
    "link.js",
    "live.js",
    "locale.js",
    "request.js",
    "setup.css",
    "setup.js",
    "upload.js",
    "workplace.css",
];

static FOLDER: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    FILES.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
});

pub(super) fn routes() -> Router<Portal> {
    Router::new().route("/assets/{folder}/{name}", get(serve))
}

pub(super) fn url(name: &str) -> String {
    format!("/assets/{}/{name}", *FOLDER)
}

async fn serve(Path((folder, name)): Path<(String, String)>) -> Response {
    let Some((_, text)) = FILES.iter().find(|(it, _)| *it == name && folder == *FOLDER) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    let forever = "public, max-age=31536000, immutable";
    ([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, forever)], *text).into_response()
}
