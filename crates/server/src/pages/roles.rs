//! Visitors who have a role. A page names what it demands by the type that it takes.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use countersign_config::Role;
use countersign_runtime::Runtime;

use crate::problem::Problem;
use crate::session::Visitor;

/// An administrator or an auditor.
pub(super) struct Inspector(pub Visitor);

/// An administrator.
pub(super) struct Editor(pub Visitor);

async fn admit(parts: &mut Parts, runtime: &Runtime, roles: &[Role]) -> Result<Visitor, Response> {
    let visitor = Visitor::from_request_parts(parts, runtime).await?;
    let admitted = runtime.require_role(&visitor.user, roles).await;
    admitted.map(|()| visitor).map_err(|error| Problem::from(error).into_response())
}

impl FromRequestParts<Runtime> for Inspector {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, runtime: &Runtime) -> Result<Self, Response> {
        admit(parts, runtime, &[Role::Admin, Role::Auditor]).await.map(Self)
    }
}

impl FromRequestParts<Runtime> for Editor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, runtime: &Runtime) -> Result<Self, Response> {
        admit(parts, runtime, &[Role::Admin]).await.map(Self)
    }
}
