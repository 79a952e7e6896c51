//! What an operator's machines meet: health, metrics, the request log, and the server's end.

use std::time::Instant;

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Error, Portal, Refusal};
use futures::StreamExt;

use crate::caller::Bearer;
use crate::problem::Problem;

/// It asks no database, so that an outage there does not get every node restarted.
pub(crate) async fn health(State(portal): State<Portal>) -> (StatusCode, &'static str) {
    if portal.is_closing() {
        (StatusCode::SERVICE_UNAVAILABLE, "shutting down")
    } else {
        (StatusCode::OK, "ok")
    }
}

pub(crate) async fn metrics(
    Bearer(principal): Bearer,
    State(portal): State<Portal>,
) -> Result<impl IntoResponse, Problem> {
    let kind =
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    Ok((kind, portal.metrics(&principal).await?))
}

/// Logs each request. At shutdown it refuses new ones, and ends event streams.
pub(crate) async fn attend(State(portal): State<Portal>, request: Request, next: Next) -> Response {
    // The route's pattern and never the address, which may hold a sign-in link or a search.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let method = request.method().clone();
    let began = Instant::now();
    let response = if portal.is_closing() {
        Problem::from(Error::from(Refusal::Closing)).into_response()
    } else {
        next.run(request).await
    };
    tracing::info!(
        method = method.as_str(),
        route = route.as_ref().map(MatchedPath::as_str),
        status = response.status().as_u16(),
        milliseconds = u64::try_from(began.elapsed().as_millis()).ok(),
        "request"
    );
    let kind = response.headers().get(header::CONTENT_TYPE);
    if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream")) {
        let until = portal.closed();
        return response.map(|body| Body::from_stream(body.into_data_stream().take_until(until)));
    }
    response
}
