//! The HTTP API. It checks who is calling and translates; every rule is the runtime's.

mod api;
mod caller;
mod host;
mod problem;

use std::io;
use std::sync::Arc;

use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use countersign_runtime::Runtime;
use tokio::net::TcpListener;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Names by which the server is reached, besides `localhost` and its addresses.
    pub hosts: Vec<String>,
}

pub fn router(runtime: Runtime, options: Options) -> Router {
    api::router()
        .with_state(runtime)
        .layer(middleware::from_fn_with_state(Arc::new(options.hosts), host::check))
        .route("/healthz", get(async || "ok"))
        .layer(middleware::map_response(problem::standardise))
}

/// Serves, and tends runs that nobody drives, until the future is dropped.
pub async fn serve(listener: TcpListener, runtime: Runtime, options: Options) -> io::Result<()> {
    // Streamed text is many small writes, each of which should leave at once.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, router(runtime.clone(), options)) => served,
        () = runtime.tend() => Ok(()),
    }
}
