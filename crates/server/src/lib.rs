//! The HTTP API and the web app. They check who is calling and translate; every rule is the
//! runtime's.

mod api;
mod caller;
mod host;
mod mcp;
mod operations;
mod pages;
mod problem;
mod session;
mod upload;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use axum::{Extension, Router, middleware};
use countersign_runtime::Portal;
use tokio::net::TcpListener;

pub use mcp::serve_stdio;
pub use session::PublicUrl;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Names by which the server is reached, besides `localhost` and its addresses.
    pub hosts: Vec<String>,
    /// Requests that an empty chat offers.
    pub examples: Vec<Example>,
    /// The address that people open, where a proxy stands in front. Its host is answered to.
    pub url: Option<PublicUrl>,
}

#[derive(Debug, Clone, Default)]
pub struct Example {
    pub request: String,
    /// The general agent, if absent.
    pub agent: Option<String>,
    /// The name and the bytes of each file that goes with it.
    pub files: Vec<(String, Vec<u8>)>,
}

pub fn router(portal: Portal, mut options: Options) -> Router {
    options.hosts.extend(options.url.as_ref().map(|url| url.host().to_owned()));
    let api = api::router().route("/api/{*unknown}", any(StatusCode::NOT_FOUND));
    pages::router()
        .merge(mcp::router())
        .merge(api.layer(middleware::map_response(problem::standardise)))
        .route("/metrics", get(operations::metrics))
        .with_state(portal.clone())
        .layer(middleware::from_fn(session::lift_token))
        .layer(middleware::from_fn_with_state(Arc::new(options.hosts.clone()), host::check))
        .layer(Extension(Arc::new(options)))
        .layer(middleware::from_fn_with_state(portal.clone(), operations::attend))
        .route("/healthz", get(operations::health).with_state(portal))
        .layer(middleware::from_fn(pages::explain))
        .layer(middleware::map_response(pages::confine))
}

/// Serves, and tends runs that nobody drives, until the runtime has been shut down and
/// has let go of its last run.
pub async fn serve(listener: TcpListener, portal: Portal, options: Options) -> io::Result<()> {
    let own = format!("http://{}", listener.local_addr()?);
    portal.serves_pages_at(options.url.as_ref().map_or(own, PublicUrl::to_string));
    // Streamed text is many small writes, each of which should leave at once.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    // Given the router itself, axum would copy every route for each connection.
    let service =
        router(portal.clone(), options).into_make_service_with_connect_info::<SocketAddr>();
    let serving = axum::serve(listener, service).with_graceful_shutdown(portal.clone().closed());
    let (served, ()) = tokio::join!(serving.into_future(), portal.tend());
    // A request that was let in just before the end may have begun a run since.
    portal.closed().await;
    served
}
