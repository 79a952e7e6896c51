//! Who is calling. A handler names the part of the runtime that it needs by the type that it takes,
//! and the runtime says whether the caller may have it.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use countersign_runtime::{
    Approvals, Audit, Authority, Inspection, Portal, Principal, Setup, Viewer, Work,
};

use crate::problem::Problem;

/// Whoever holds the request's token.
pub(crate) struct Bearer(pub Principal);

impl FromRequestParts<Portal> for Bearer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Problem> {
        let header = parts.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        let token = header
            .and_then(|it| it.split_once(' '))
            .filter(|(kind, _)| kind.eq_ignore_ascii_case("bearer"));
        let principal = match token {
            Some((_, token)) => portal.sign_in().token_holder(token.trim()).await?,
            None => None,
        };
        principal.map(Self).ok_or_else(|| {
            let detail = "Send a valid token as `Authorization: Bearer TOKEN`. `countersign token USER` makes one.";
            Problem::new(StatusCode::UNAUTHORIZED, detail)
        })
    }
}

/// What a handler demands of its caller, for the API's description.
pub(crate) trait Caller {
    const AUTHORITY: Authority;
}

macro_rules! callers {
    ($($name:ident($part:ty) = $open:ident, $authority:ident;)*) => {$(
        pub(crate) struct $name(pub $part);

        impl Caller for $name {
            const AUTHORITY: Authority = Authority::$authority;
        }

        impl FromRequestParts<Portal> for $name {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Problem> {
                let Bearer(principal) = Bearer::from_request_parts(parts, portal).await?;
                Ok(Self(portal.$open(&principal)?))
            }
        }
    )*};
}

callers! {
    Participant(Viewer) = viewer, View;
    Requester(Work) = work, Work;
    Approver(Approvals) = approvals, Approve;
    Auditor(Audit) = audit, Audit;
    Inspector(Inspection) = inspection, Audit;
    Administrator(Setup) = setup, Administer;
}
