//! The router over HTTP, served from the test's own process. Only the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod errors;
mod lists;
mod mcp_server;
mod workloads;

use countersign_runtime::{Runtime, Scope};
use countersign_server::{Options, router};
use countersign_world::http::Api;
use countersign_world::{ANA, World};
use secrecy::ExposeSecret;

/// Serves until the test ends, and gives the origin.
async fn listen(runtime: &Runtime) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router(runtime.portal(), Options::default())).into_future());
    origin
}

async fn api_of(world: &World, user: &str, scopes: &[Scope]) -> Api {
    let token = world.runtime.maintenance(ANA).issue_token(user, "", scopes).await.unwrap();
    Api { url: listen(&world.runtime).await, token: token.expose_secret().to_owned() }
}
