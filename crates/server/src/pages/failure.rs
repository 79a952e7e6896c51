//! The page for a request that could not be carried out. Handlers fail as the API's do, with a
//! [`Problem`](crate::problem::Problem), and a browser is shown its words.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::html;
use serde::Deserialize;

use super::Page;
use super::kit::{self, Look};

const MOST_BYTES: usize = 64 << 10;

fn is_html(header: Option<&HeaderValue>) -> bool {
    header.and_then(|it| it.to_str().ok()).is_some_and(|it| it.starts_with("text/html"))
}

pub(crate) async fn explain(request: Request, next: Next) -> Response {
    #[derive(Deserialize)]
    struct Said {
        detail: String,
    }
    let wants_page = is_html(request.headers().get(header::ACCEPT));
    let response = next.run(request).await;
    let status = response.status();
    let has_failed = status.is_client_error() || status.is_server_error();
    if !wants_page || !has_failed || is_html(response.headers().get(header::CONTENT_TYPE)) {
        return response;
    }
    let body = to_bytes(response.into_body(), MOST_BYTES).await.unwrap_or_default();
    // The framework's own refusals are plain text.
    let detail = serde_json::from_slice(&body)
        .map_or_else(|_| String::from_utf8_lossy(&body).into_owned(), |it: Said| it.detail);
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
