//! The audit trail and usage, for administrators and auditors.

mod access;
mod call;
mod document;
mod integrity;
mod search;
mod usage;

use axum::Router;
use axum::routing::get;
use countersign_runtime::Portal;

use super::{Area, Page};
use crate::session::Visitor;

const TABS: [(&str, &str); 4] = [
    ("Audit Trail", "/audit"),
    ("Sign-Ins and Keys", "/audit/access"),
    ("Usage", "/audit/usage"),
    ("Verify", "/audit/verify"),
];

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/audit", get(search::list))
        .route("/audit/access", get(access::list))
        .route("/audit/export", get(search::export))
        .route("/audit/document", get(document::show))
        .route("/audit/runs/{run}/{record}", get(call::show))
        .route("/audit/usage", get(usage::show))
        .route("/audit/verify", get(integrity::show).post(integrity::verify))
        .route("/audit/checkpoint", get(integrity::checkpoint))
}

fn page(visitor: &Visitor, title: impl Into<String>) -> Page {
    Page::new(visitor, Area::Audit, title).asset("audit.css")
}
