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
        .route("/readings/{id}", get(super::reading::page))
}

#[derive(Deserialize)]
struct Name {
    name: String,
}

#[derive(Deserialize)]
pub(super) struct Through {
    pub run: Option<RunId>,
}

async fn upload(
    visitor: Visitor,
    Query(Name { name }): Query<Name>,
    Query(options): Query<ReadOptions>,
    upload: Upload,
) -> Shown<Json<Uploaded>> {
    Ok(Json(upload.hand_in(&visitor.work, &name, options).await?))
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

/// Whether it is named as an electronic invoice, a statement or a mail is.
fn needs_reading(name: &str) -> bool {
    let ending = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    "xml sta mt940 940 swi ofx qfx bai bai2 eml msg".split(' ').any(|it| it == ending)
}

pub(super) fn links(files: &[FileView]) -> Markup {
    html! {
        @if !files.is_empty() {
            div.row.files {
                @for file in files {
                    a.chip href=(address(file)) { (Icon::Download) span { (file.name) } }
                    @if needs_reading(&file.name) {
                        a.small href=(address(file).replacen("/files/", "/readings/", 1)) aria-label={ "Read " (file.name) } { "Read" }
                    }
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
