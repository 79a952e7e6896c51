//! Errors as `application/problem+json`.

use axum::Json;
use axum::body::to_bytes;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Class, Code, Error};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Problem {
    title: &'static str,
    status: u16,
    /// What went wrong, for a program. It stays the same from one release to the next.
    code: &'static str,
    /// The cause, and what to do about it.
    pub detail: String,
    /// Each thing that is wrong with a configuration.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    problems: Vec<countersign_config::Problem>,
}

impl Problem {
    /// For what the server refuses by itself.
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let code = match status {
            StatusCode::UNAUTHORIZED => "unauthenticated",
            StatusCode::PAYLOAD_TOO_LARGE => "too-large",
            StatusCode::FORBIDDEN => Code::Denied.name(),
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => Code::NotFound.name(),
            StatusCode::UNPROCESSABLE_ENTITY => Code::InvalidRequest.name(),
            _ if status.is_client_error() => "bad-request",
            _ => Code::Internal.name(),
        };
        let title = status.canonical_reason().unwrap_or_default();
        Self { title, status: status.as_u16(), code, detail: detail.into(), problems: Vec::new() }
    }

    pub fn coded(code: Code, detail: impl Into<String>) -> Self {
        Self { code: code.name(), ..Self::new(status(code.class()), detail) }
    }

    pub fn bad_request(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail.to_string())
    }

    /// The cause goes to the log only, since it may describe the database or the machine.
    pub fn internal(cause: impl std::error::Error) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::coded(Code::Internal, "The server failed. Its log has the cause.")
    }
}

pub(crate) fn status(class: Class) -> StatusCode {
    match class {
        Class::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
        Class::Forbidden => StatusCode::FORBIDDEN,
        Class::NotFound => StatusCode::NOT_FOUND,
        Class::Conflict => StatusCode::CONFLICT,
        Class::TooMany => StatusCode::TOO_MANY_REQUESTS,
        Class::Upstream => StatusCode::BAD_GATEWAY,
        Class::Busy => StatusCode::SERVICE_UNAVAILABLE,
        Class::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

const NO_DATABASE: &str = "The database takes no work just now: its disk may be full, or it may \
    be down. The server's log has the cause. Runs that have begun go on once it is back.";

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let problem = match error.code() {
            Code::Internal => return Self::internal(error),
            Code::DatabaseUnavailable => {
                tracing::error!(%error, "a request failed");
                Self::coded(Code::DatabaseUnavailable, NO_DATABASE)
            }
            code => Self::coded(code, error.to_string()),
        };
        match error {
            Error::Configuration(problems) => Self { problems: problems.0, ..problem },
            _ => problem,
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(&self)).into_response();
        // For the error page, where a browser has asked.
        response.extensions_mut().insert(self);
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        if status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// Gives the framework's own refusals the same form, and keeps every reply out of caches.
pub(crate) async fn standardise(mut response: Response) -> Response {
    let status = response.status();
    let is_problem =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == MEDIA_TYPE);
    if status.is_client_error() && !is_problem {
        let (mut parts, body) = response.into_parts();
        let text = to_bytes(body, 4096).await.unwrap_or_default();
        let detail = match status {
            StatusCode::PAYLOAD_TOO_LARGE => crate::api::too_large(),
            _ if text.is_empty() => {
                "There is no such route or method. See /api/v1/openapi.json.".to_owned()
            }
            _ => String::from_utf8_lossy(&text).into_owned(),
        };
        response = Problem::new(status, detail).into_response();
        response
            .headers_mut()
            .extend(parts.headers.remove(header::ALLOW).map(|it| (header::ALLOW, it)));
    }
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
