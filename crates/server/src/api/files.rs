//! Uploads and downloads.

use axum::Json;
use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Path, Query};
use axum::handler::Handler;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use countersign_documents::{MOST_BYTES, ReadOptions, media_type};
use countersign_journal::{FileId, RunId};
use countersign_runtime::Uploaded;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Api, Reply};
use crate::caller::{Participant, Requester};
use crate::pages::kit::segment;
use crate::problem::Problem;
use crate::upload::Upload;

pub(super) fn routes(api: &mut Api) {
    let upload = upload.layer(DefaultBodyLimit::max(MOST_BYTES));
    api.route(Method::POST, "/files", "Upload a file", upload)
        .takes_bytes()
        .query::<Name>()
        .query::<ReadOptions>()
        .gives::<Uploaded>();
    api.route(Method::GET, "/files/{id}", "Download a file", download)
        .query::<Through>()
        .gives_as::<String>("*/*");
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Through {
    /// For a file of someone else's: the run that shows it to you.
    run: Option<RunId>,
}

async fn upload(
    Requester(work): Requester,
    Query(Name { name }): Query<Name>,
    Query(options): Query<ReadOptions>,
    upload: Upload,
) -> Reply<Uploaded> {
    Ok(Json(upload.hand_in(&work, &name, options).await?))
}

async fn download(
    Participant(viewer): Participant,
    Path(id): Path<FileId>,
    Query(Through { run }): Query<Through>,
) -> Result<Response, Problem> {
    let stored = viewer.download(id, run).await?;
    Ok(attachment(&stored.file.name, stored.bytes.into()))
}

/// A download that a browser saves and never runs, whatever it holds.
pub(crate) fn attachment(name: &str, body: Body) -> Response {
    let headers = [
        (header::CONTENT_TYPE, media_type(name).to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{}", segment(name))),
        (
            header::CONTENT_SECURITY_POLICY,
            "sandbox; default-src 'none'; style-src 'unsafe-inline'".to_owned(),
        ),
    ];
    (headers, body).into_response()
}
