//! `/mcp/{agent}`. Every request stands alone, in either version of the protocol, so any node can
//! answer it.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use countersign_runtime::{Portal, Scope};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};

use super::{MOST_MESSAGE_BYTES, Server, Written};
use crate::caller::Bearer;
use crate::pages::kit::segment;
use crate::problem::Problem;
use crate::session::Site;

/// Where RFC 9728 puts a resource's description.
const METADATA: &str = "/.well-known/oauth-protected-resource";

pub(crate) fn router() -> Router<Portal> {
    Router::new()
        .route("/mcp/{agent}", any(endpoint))
        .route(&format!("{METADATA}/mcp/{{agent}}"), get(metadata))
        .layer(DefaultBodyLimit::max(MOST_MESSAGE_BYTES))
}

fn path(agent: &str) -> String {
    format!("/mcp/{}", segment(agent))
}

/// The same for any name, so that it tells a stranger of no agent.
async fn metadata(site: Site, Path(agent): Path<String>) -> Json<Value> {
    Json(json!({
        "resource": site.url(&path(&agent)),
        "resource_name": "Countersign",
        "scopes_supported": [Scope::Mcp.name()],
        "bearer_methods_supported": ["header"],
    }))
}

async fn endpoint(
    State(portal): State<Portal>,
    site: Site,
    Path(agent): Path<String>,
    request: Request,
) -> Response {
    let answered = answer(&portal, &site, &agent, request).await;
    let mut response = answered.unwrap_or_else(IntoResponse::into_response);
    if let Some(challenge) = response.headers_mut().get_mut(header::WWW_AUTHENTICATE) {
        let url = site.url(&format!("{METADATA}{}", path(&agent)));
        if let Ok(full) = format!(r#"Bearer resource_metadata="{url}", scope="mcp""#).parse() {
            *challenge = full;
        }
    }
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

async fn answer(
    portal: &Portal,
    site: &Site,
    agent: &str,
    request: Request,
) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    if parts.headers.get_all(header::ORIGIN).iter().any(|origin| *origin != site.origin) {
        return Err(Problem::new(StatusCode::FORBIDDEN, "No other site's page may call this."));
    }
    let Bearer(principal) = Bearer::from_request_parts(&mut parts, portal).await?;
    let client = portal.mcp_client(&principal, agent).await?;
    let body = Bytes::from_request(Request::from_parts(parts.clone(), body), &()).await;
    let body = body.map_err(|refusal| Problem::new(refusal.status(), refusal.body_text()))?;
    if let Some(written) = Written::in_message(&body) {
        parts.extensions.insert(written);
    }
    let server = Server { client, origin: site.origin.clone() };
    let settings = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MOST_MESSAGE_BYTES)
        // The whole server has checked the host.
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, settings);
    Ok(service.handle(Request::from_parts(parts, Body::from(body))).await.map(Body::new))
}
