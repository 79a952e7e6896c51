//! A page of a list. The body is the plain list, and a `Link` header leads to the next page.

use axum::Json;
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Page, Paging};
use serde::Serialize;
use url::form_urlencoded;

/// The page that a request asks for.
pub(super) struct Paged {
    pub paging: Paging,
    uri: Uri,
}

impl<S: Sync> FromRequestParts<S> for Paged {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        let Query(paging) = Query::try_from_uri(&parts.uri).map_err(IntoResponse::into_response)?;
        Ok(Self { paging, uri: parts.uri.clone() })
    }
}

impl Paged {
    pub fn reply<T: Serialize>(&self, page: Page<T>) -> Response {
        let link = page.next.map(|next| {
            let asked = form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes());
            let query = form_urlencoded::Serializer::new(String::new())
                .extend_pairs(asked.filter(|(name, _)| name != "after"))
                .append_pair("after", &next)
                .finish();
            [(header::LINK, format!("<{}?{query}>; rel=\"next\"", self.uri.path()))]
        });
        (link, Json(page.items)).into_response()
    }
}
