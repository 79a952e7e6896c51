//! Files: handing them in, showing them, and fetching them.

use axum::extract::{DefaultBodyLimit, Path, Query};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use countersign_documents::{MOST_BYTES, ReadOptions};
use countersign_journal::{FileId, RunId};
use countersign_runtime::{FileView, Portal, Uploaded};
use maud::{Markup, html};
use serde::Deserialize;

use super::Shown;
use super::kit::Icon;
use crate::session::Visitor;
use crate::upload::Upload;

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/files", post(upload).layer(DefaultBodyLimit::max(MOST_BYTES)))
        .route("/files/{id}", get(download))
}

#[derive(Deserialize)]
struct Name {
    name: String,
}

#[derive(Deserialize)]
struct Through {
    run: Option<RunId>,
}

async fn upload(
    visitor: Visitor,
    Query(Name { name }): Query<Name>,
    upload: Upload,
) -> Shown<Json<Uploaded>> {
    Ok(Json(upload.hand_in(&visitor.work, &name, ReadOptions::default()).await?))
}

async fn download(
    visitor: Visitor,
    Path(id): Path<FileId>,
    Query(Through { run }): Query<Through>,
) -> Shown<Response> {
    let stored = visitor.work.download(id, run).await?;
    Ok(crate::api::attachment(&stored.file.name, stored.bytes.into()))
}

pub(super) fn address(file: &FileView) -> &str {
    file.url.trim_start_matches("/api/v1")
}

pub(super) fn links(files: &[FileView]) -> Markup {
    html! {
        @if !files.is_empty() {
            div.row.files {
                @for file in files {
                    a.chip href=(address(file)) { (Icon::Download) span { (file.name) } }
                }
            }
        }
    }
}

/// Where `files.js` lists what has been dropped or chosen, each as a field `files` of the form.
pub(super) fn tray() -> Markup {
    html! { div.row.files data-tray aria-live="polite" {} }
}

pub(super) fn chooser(class: &str, label: &str) -> Markup {
    html! {
        label.chooser.(class) {
            input.unseen type="file" multiple data-most-bytes=(MOST_BYTES);
            (Icon::Clip) (label)
        }
    }
}
