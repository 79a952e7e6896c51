//! The router over HTTP, served from the test's own process. Only the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod errors;
mod mcp_server;

use countersign_runtime::Runtime;
use countersign_server::{Options, router};

/// Serves until the test ends, and gives the origin.
async fn listen(runtime: &Runtime) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router(runtime.portal(), Options::default())).into_future());
    origin
}
