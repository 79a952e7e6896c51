//! Refuses a request that names a foreign host, which is how a web page would reach a server on
//! loopback through its own DNS name.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::problem::Problem;

pub(crate) async fn check(
    State(hosts): State<Arc<Vec<String>>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let authority =
        request.headers().get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
    let host = authority.as_ref().map_or("", Authority::host);
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let mut names = hosts.iter().map(String::as_str).chain(["localhost"]);
    if is_address || names.any(|name| name.eq_ignore_ascii_case(host)) {
        return Ok(next.run(request).await);
    }
    let detail = format!(
        "This server does not answer to `{host}`. If it should, start it with `--host {host}`."
    );
    Err(Problem::new(StatusCode::FORBIDDEN, detail))
}
