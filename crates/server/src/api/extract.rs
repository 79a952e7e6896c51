//! Parts of requests that several routes share.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Handle, RunView};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Reply;
use crate::problem::Problem;

/// A JSON body, whatever content type it is sent as: a bearer token cannot ride on a form.
pub(super) struct Body<T>(pub T);

impl<S: Sync + Send, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let bytes =
            Bytes::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        let wrong =
            |error| Problem::bad_request(format!("The body is wrong: {error}.")).into_response();
        serde_json::from_slice(&bytes).map(Self).map_err(wrong)
    }
}

pub(super) struct IdempotencyKey(pub Option<String>);

impl<S: Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let key = parts.headers.get("idempotency-key").map(|key| key.to_str().map(str::to_owned));
        key.transpose()
            .map(Self)
            .map_err(|_| Problem::bad_request("Idempotency-Key must be ASCII."))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Wait {
    /// Reply only when the run has ended or waits for a person.
    #[serde(default)]
    pub wait: bool,
}

impl Wait {
    pub async fn reply(&self, handle: Handle) -> Reply<RunView> {
        Ok(Json(if self.wait { handle.rest().await? } else { handle.now().await? }))
    }
}
