//! The audit trail.

use std::io::Seek;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::Query;
use axum::http::Method;
use axum::response::Response;
use countersign_journal::{CallStatus, RunId};
use countersign_runtime::Audit;
use countersign_runtime::trail::{Checkpoint, Filter, Format, Report};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::io::ReaderStream;

use super::files::attachment;
use super::{Api, Object, Reply};
use crate::caller::Auditor;
use crate::problem::Problem;

pub(super) fn routes(api: &mut Api) {
    api.route(Method::GET, "/audit", "Every call, allowed or not", export)
        .query::<Export>()
        .gives::<Vec<Object>>()
        .gives_as::<String>("text/csv");
    api.route(
        Method::GET,
        "/audit/checkpoint",
        "The chain's end, signed, to keep elsewhere",
        checkpoint,
    )
    .gives::<Object>();
    api.route(
        Method::POST,
        "/audit/verify",
        "Verify the chain, against the checkpoint in the body if there is one",
        verify,
    )
    .gives::<Object>();
}

#[derive(Deserialize, JsonSchema)]
struct Export {
    #[serde(default)]
    format: ExportFormat,
    /// A record's number or key: how it came to be.
    document: Option<String>,
    run: Option<RunId>,
    user: Option<String>,
    agent: Option<String>,
    outcome: Option<CallStatus>,
    /// At or after this time.
    #[schemars(with = "Option<String>")]
    from: Option<Timestamp>,
    /// Before this time.
    #[schemars(with = "Option<String>")]
    to: Option<Timestamp>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ExportFormat {
    #[default]
    Json,
    Csv,
    Evidence,
}

async fn export(
    Auditor(audit): Auditor,
    Query(export): Query<Export>,
) -> Result<Response, Problem> {
    let Export { format, document, run, user, agent, outcome, from, to } = export;
    exported(&audit, format, &Filter { from, to, user, agent, run, document, outcome }).await
}

/// The record as a download.
pub(crate) async fn exported(
    audit: &Audit,
    format: ExportFormat,
    filter: &Filter,
) -> Result<Response, Problem> {
    // Each chunk is read on another thread, and waking that costs more than a small chunk does.
    const CHUNK_BYTES: usize = 256 << 10;
    let (format, name) = match format {
        ExportFormat::Json => (Format::Json, "audit.json"),
        ExportFormat::Csv => (Format::Csv, "audit.csv"),
        ExportFormat::Evidence => (Format::Evidence, "evidence.jsonl"),
    };
    // Through a file, so that a failure halfway is an error and never a short export.
    let mut file = tempfile::tempfile().map_err(Problem::internal)?;
    audit.export(format, filter, &mut file).await?;
    file.rewind().map_err(Problem::internal)?;
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK_BYTES);
    Ok(attachment(name, Body::from_stream(chunks)))
}

async fn checkpoint(Auditor(audit): Auditor) -> Reply<Checkpoint> {
    Ok(Json(audit.checkpoint().await?))
}

#[derive(Serialize)]
struct Verified {
    intact: bool,
    #[serde(flatten)]
    report: Report,
}

async fn verify(Auditor(audit): Auditor, body: Bytes) -> Reply<Verified> {
    let checkpoint: Option<Checkpoint> = (!body.is_empty())
        .then(|| serde_json::from_slice(&body))
        .transpose()
        .map_err(|error| Problem::bad_request(format!("The body is no checkpoint: {error}.")))?;
    let report = audit.verify(checkpoint.as_ref()).await?;
    Ok(Json(Verified { intact: report.is_intact(), report }))
}
