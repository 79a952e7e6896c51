//! The routes under `/api/v1`.

mod agents;
mod approvals;
mod audit;
mod configuration;
mod described;
mod extract;
mod files;
mod paged;
mod runs;
mod unknown_writes;
mod workloads;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use countersign_runtime::Portal;

pub(crate) use audit::{ExportFormat, exported};
use described::Api;
pub(crate) use files::attachment;

use crate::problem::Problem;

/// Room for a bulk write of the most rows.
const MOST_BODY_BYTES: usize = 8 << 20;

/// Describes a body whose properties the documentation lists.
type Object = serde_json::Map<String, serde_json::Value>;
type Reply<T> = Result<axum::Json<T>, Problem>;

pub(crate) fn router() -> Router<Portal> {
    let mut api = Api::default();
    runs::routes(&mut api);
    agents::routes(&mut api);
    workloads::routes(&mut api);
    approvals::routes(&mut api);
    unknown_writes::routes(&mut api);
    files::routes(&mut api);
    configuration::routes(&mut api);
    audit::routes(&mut api);
    api.finish().layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
}

pub(crate) fn too_large() -> String {
    let body = MOST_BODY_BYTES >> 20;
    let file = countersign_documents::MOST_BYTES >> 20;
    format!("The request is too large. The limit is {body} MiB, and {file} MiB for a file.")
}
