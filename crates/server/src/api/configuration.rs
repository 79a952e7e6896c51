//! The configuration, its versions, and what it comes to.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use countersign_config::{Config, PermissionSet, ToolType};
use countersign_journal::RunId;
use countersign_runtime::{
    Applied, Description, Discovered, EffectiveRight, Error, Finding, Runtime, ToolSchema,
};
use countersign_store::ConfigurationChange;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::extract::Body;
use super::{Api, Object, Reply};
use crate::caller::{Administrator, Auditor};
use crate::problem::Problem;

const ENTRY: &str = "/configuration/{section}/{name}";
const BASED_ON: &str = "The ETag that was read. The change is refused if there is a later version.";

pub(super) fn routes(api: &mut Api) {
    api.route(Method::GET, "/configuration", "The configuration; its ETag is its version", show)
        .query::<Version>()
        .gives::<Config>();
    api.route(Method::PUT, "/configuration", "Replace the configuration", replace)
        .takes::<Config>()
        .header("If-Match", BASED_ON)
        .gives::<Applied>();
    api.route(Method::GET, ENTRY, "One entry, such as users/ana", entry).gives::<Object>();
    api.route(Method::PUT, ENTRY, "Add or replace one entry", put_entry)
        .takes::<Object>()
        .header("If-Match", BASED_ON)
        .gives::<Applied>();
    api.route(Method::DELETE, ENTRY, "Remove one entry", delete_entry)
        .header("If-Match", BASED_ON)
        .gives::<Applied>();
    api.route(
        Method::GET,
        "/versions",
        "Versions with author and difference, latest first",
        history,
    )
    .gives::<Vec<Object>>();
    api.route(
        Method::POST,
        "/versions/{version}/restore",
        "Apply an earlier version again",
        restore,
    )
    .gives::<Applied>();
    api.route(
        Method::POST,
        "/imports",
        "Import permission set XML or an MCP configuration",
        import,
    )
    .takes_bytes()
    .gives::<Applied>();
    api.route(
        Method::GET,
        "/agents/{agent}/rights",
        "Effective rights, with the layer that decided",
        explain,
    )
    .query::<AsUser>()
    .gives::<Vec<EffectiveRight>>();
    api.route(
        Method::GET,
        "/agents/{agent}/description",
        "Exactly what the model is sent",
        describe,
    )
    .query::<AsUser>()
    .query::<Tool>()
    .gives::<Description>();
    api.route(
        Method::GET,
        "/tool-configurations/{configuration}/tools/{tool}/schema",
        "A tool's live schema",
        schema,
    )
    .gives::<ToolSchema>();
    api.route(
        Method::GET,
        "/connections/{connection}/objects",
        "The objects that a connection offers",
        discover,
    )
    .query::<Objects>()
    .gives::<Vec<Discovered>>();
    api.route(Method::POST, "/metadata/refresh", "Read $metadata again", refresh).gives::<Object>();
    api.route(
        Method::GET,
        "/runs/{id}/permissions",
        "The smallest permission set that covers a run",
        permissions,
    )
    .gives::<PermissionSet>();
    api.route(Method::POST, "/doctor", "Try each connection, tool and provider", doctor)
        .gives::<Vec<Finding>>();
}

#[derive(Deserialize, JsonSchema)]
struct Version {
    /// The one in force, if absent.
    version: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct AsUser {
    /// The caller, if absent.
    user: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Tool {
    /// Without one, the whole system prompt.
    tool: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Objects {
    #[serde(rename = "type", default)]
    kind: ToolType,
    company: Option<String>,
}

struct BasedOn(Option<u64>);

impl<S: Sync> FromRequestParts<S> for BasedOn {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let Some(tag) = parts.headers.get(header::IF_MATCH) else { return Ok(Self(None)) };
        let version = tag.to_str().ok().and_then(|tag| tag.trim_matches('"').parse().ok());
        version
            .map(Some)
            .map(Self)
            .ok_or_else(|| Problem::bad_request("If-Match takes the ETag that was read."))
    }
}

fn tagged((version, body): (u64, impl Serialize)) -> Response {
    ([(header::ETAG, format!("\"{version}\""))], Json(body)).into_response()
}

async fn show(
    _: Auditor,
    State(runtime): State<Runtime>,
    Query(Version { version }): Query<Version>,
) -> Result<Response, Problem> {
    Ok(tagged(runtime.configuration(version).await?))
}

async fn replace(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
    BasedOn(version): BasedOn,
    text: String,
) -> Reply<Applied> {
    let loaded = countersign_config::parse(&text).map_err(Error::from)?;
    Ok(Json(runtime.submit(&user, loaded, version).await?))
}

async fn entry(
    _: Auditor,
    State(runtime): State<Runtime>,
    Path((section, name)): Path<(String, String)>,
) -> Result<Response, Problem> {
    Ok(tagged(runtime.entry(&section, &name).await?))
}

async fn put_entry(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
    Path((section, name)): Path<(String, String)>,
    BasedOn(version): BasedOn,
    Body(entry): Body<Box<RawValue>>,
) -> Reply<Applied> {
    Ok(Json(runtime.edit(&user, &section, &name, Some(&entry), version).await?))
}

async fn delete_entry(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
    Path((section, name)): Path<(String, String)>,
    BasedOn(version): BasedOn,
) -> Reply<Applied> {
    Ok(Json(runtime.edit(&user, &section, &name, None, version).await?))
}

async fn history(_: Auditor, State(runtime): State<Runtime>) -> Reply<Vec<ConfigurationChange>> {
    Ok(Json(runtime.history().await?))
}

async fn restore(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
    Path(version): Path<u64>,
) -> Reply<Applied> {
    Ok(Json(runtime.restore(&user, version).await?))
}

async fn import(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
    bytes: Bytes,
) -> Reply<Applied> {
    Ok(Json(runtime.import(&user, "the request", &bytes).await?))
}

async fn explain(
    Auditor(caller): Auditor,
    State(runtime): State<Runtime>,
    Path(agent): Path<String>,
    Query(AsUser { user }): Query<AsUser>,
) -> Reply<Vec<EffectiveRight>> {
    Ok(Json(runtime.explain(Some(&agent), &user.unwrap_or(caller)).await?))
}

async fn describe(
    Auditor(caller): Auditor,
    State(runtime): State<Runtime>,
    Path(agent): Path<String>,
    Query(AsUser { user }): Query<AsUser>,
    Query(Tool { tool }): Query<Tool>,
) -> Reply<Description> {
    Ok(Json(runtime.describe(Some(&agent), &user.unwrap_or(caller), tool.as_deref()).await?))
}

async fn schema(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
    Path((configuration, tool)): Path<(String, String)>,
) -> Reply<ToolSchema> {
    Ok(Json(runtime.schema(Some(&configuration), &tool, &user).await?))
}

async fn discover(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
    Path(connection): Path<String>,
    Query(Objects { kind, company }): Query<Objects>,
) -> Reply<Vec<Discovered>> {
    Ok(Json(runtime.discover(Some(&connection), company.as_deref(), kind, &user).await?))
}

async fn refresh(_: Administrator, State(runtime): State<Runtime>) -> Reply<Object> {
    runtime.refresh_metadata().await?;
    Ok(Json(Object::new()))
}

async fn permissions(
    _: Auditor,
    State(runtime): State<Runtime>,
    Path(id): Path<RunId>,
) -> Reply<PermissionSet> {
    Ok(Json(runtime.permissions_used(&[id]).await?))
}

async fn doctor(
    Administrator(user): Administrator,
    State(runtime): State<Runtime>,
) -> Reply<Vec<Finding>> {
    Ok(Json(runtime.doctor(&user).await?))
}
