//! Errors as `application/problem+json`.

use axum::Json;
use axum::body::to_bytes;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Error, Refusal};
use countersign_store::StoreError;
use countersign_store::audit::AuditError;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Problem {
    title: &'static str,
    status: u16,
    /// The cause, and what to do about it.
    detail: String,
    /// Each reason why a configuration was refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<countersign_config::Problem>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { title, status: status.as_u16(), detail: detail.into(), problems: Vec::new() }
    }

    pub fn bad_request(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail.to_string())
    }

    /// The cause goes to the log only, since it may describe the database or the machine.
    fn internal(cause: &dyn std::error::Error) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The server failed. Its log has the cause.")
    }
}

const NO_DATABASE: &str = "The database takes no work just now: its disk may be full, or it may \
    be down. The server's log has the cause. Runs that have begun go on once it is back.";

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Configuration(problems) => {
                let refusal = Self::new(StatusCode::UNPROCESSABLE_ENTITY, error.to_string());
                return Self { problems: problems.0.clone(), ..refusal };
            }
            Error::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Conflict(_) | Error::Store(StoreError::Conflict) => StatusCode::CONFLICT,
            Error::Refused(Refusal::Rate(_) | Refusal::UserRuns(_)) => {
                StatusCode::TOO_MANY_REQUESTS
            }
            Error::Refused(Refusal::NodeRuns(_) | Refusal::Closing) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            Error::Unavailable(_) => StatusCode::BAD_GATEWAY,
            Error::Store(StoreError::Database(_)) => {
                tracing::error!(%error, "a request failed");
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, NO_DATABASE);
            }
            Error::Store(_) | Error::Internal(_) => return Self::internal(&error),
        };
        Self::new(status, error.to_string())
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        Error::from(error).into()
    }
}

impl From<AuditError> for Problem {
    fn from(error: AuditError) -> Self {
        match error {
            AuditError::Store(_) | AuditError::Io(_) => Self::internal(&error),
            other => Self::new(StatusCode::CONFLICT, other.to_string()),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(self)).into_response();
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
