//! Visitors with a part of the runtime that needs a role. A page names it by the type that it takes.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Audit, Inspection, Portal, Setup};

use crate::problem::Problem;
use crate::session::Visitor;

macro_rules! visitors {
    ($($name:ident($part:ty) = $open:ident;)*) => {$(
        pub(super) struct $name(pub Visitor, pub $part);

        impl FromRequestParts<Portal> for $name {
            type Rejection = Response;

            async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Response> {
                let visitor = Visitor::from_request_parts(parts, portal).await?;
                let part = portal.$open(&visitor.principal);
                Ok(Self(visitor, part.map_err(|error| Problem::from(error).into_response())?))
            }
        }
    )*};
}

visitors! {
    Auditor(Audit) = audit;
    Inspector(Inspection) = inspection;
    Editor(Setup) = setup;
}
