//! What an operator's machines meet: health, metrics, the request log, and the server's end.

use std::time::Instant;

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Error, Refusal, Runtime};
use futures::StreamExt;

use crate::caller::Monitor;
use crate::problem::Problem;

/// It asks no database, so that an outage there does not get every node restarted.
pub(crate) async fn health(State(runtime): State<Runtime>) -> (StatusCode, &'static str) {
    if runtime.is_closing() {
        (StatusCode::SERVICE_UNAVAILABLE, "shutting down")
    } else {
        (StatusCode::OK, "ok")
    }
}

pub(crate) async fn metrics(
    Monitor(_user): Monitor,
    State(runtime): State<Runtime>,
) -> Result<impl IntoResponse, Problem> {
    let kind = [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    Ok((kind, runtime.metrics().await?))
}

/// Resolves once the runtime is shutting down and has let go of its last run.
pub(crate) async fn drained(runtime: Runtime) {
    runtime.closing().await;
    runtime.drain().await;
}

/// Logs each request. At shutdown it refuses new ones, and ends event streams.
pub(crate) async fn attend(
    State(runtime): State<Runtime>,
    request: Request,
    next: Next,
) -> Response {
    // The route's pattern and never the address, which may hold a sign-in link or a search.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let (method, began) = (request.method().clone(), Instant::now());
    let response = if runtime.is_closing() {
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
        let until = drained(runtime);
        return response.map(|body| Body::from_stream(body.into_data_stream().take_until(until)));
    }
    response
}
