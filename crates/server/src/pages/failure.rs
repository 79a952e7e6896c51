//! The page for a request that could not be carried out. Handlers fail as the API's do, with a
//! [`Problem`], and a browser is shown its words.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::html;

use super::Page;
use super::kit::{self, Look};

use crate::problem::Problem;

const MOST_BYTES: usize = 64 << 10;

fn is_html(header: Option<&HeaderValue>) -> bool {
    header.and_then(|it| it.to_str().ok()).is_some_and(|it| it.starts_with("text/html"))
}

pub(crate) async fn explain(request: Request, next: Next) -> Response {
    let wants_page = is_html(request.headers().get(header::ACCEPT));
    let response = next.run(request).await;
    let status = response.status();
    let has_failed = status.is_client_error() || status.is_server_error();
    if !wants_page || !has_failed || is_html(response.headers().get(header::CONTENT_TYPE)) {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let detail = match parts.extensions.remove::<Problem>() {
        Some(problem) => problem.detail,
        // The framework's own refusals are plain text.
        None => {
            String::from_utf8_lossy(&to_bytes(body, MOST_BYTES).await.unwrap_or_default()).into()
        }
    };
    let title = match status {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::FORBIDDEN | StatusCode::UNAUTHORIZED => "Not allowed",
        _ if status.is_client_error() => "That cannot be done",
        _ => "Something went wrong",
    };
    let body = html! {
        p role="alert" { (kit::prose(&detail)) }
        div.buttons {
            button.button type="button" data-back { "Go back" }
            (kit::link_button("/", "Home", Look::Quiet))
        }
    };
    Page::bare(title).status(status).body(body).into_response()
}
