//! The configuration, its versions, and what it comes to.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use countersign_config::{Config, PermissionSet, ToolType};
use countersign_journal::RunId;
use countersign_runtime::{
    Applied, Description, Discovered, EffectiveRight, Error, Finding, ToolSchema,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::extract::Body;
use super::paged::Paged;
use super::{Api, Object, Reply};
use crate::caller::{Administrator, Auditor, Inspector};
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
    .gives_pages::<Object>();
    api.route(
        Method::POST,
        "/versions/{version}/restore",
        "Apply an earlier version again",
        restore,
    )
    .gives::<Applied>();
    api.route(Method::POST, "/versions/{version}/undo", "Take back what one version changed", undo)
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
    .query::<OfTool>()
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
struct OfTool {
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
    Inspector(inspection): Inspector,
    Query(Version { version }): Query<Version>,
) -> Result<Response, Problem> {
    Ok(tagged(inspection.configuration(version).await?))
}

async fn replace(
    Administrator(setup): Administrator,
    BasedOn(version): BasedOn,
    text: String,
) -> Reply<Applied> {
    let loaded = countersign_config::parse(&text).map_err(Error::from)?;
    Ok(Json(setup.submit(loaded, version).await?))
}

async fn entry(
    Inspector(inspection): Inspector,
    Path((section, name)): Path<(String, String)>,
) -> Result<Response, Problem> {
    Ok(tagged(inspection.entry(&section, &name).await?))
}

async fn put_entry(
    Administrator(setup): Administrator,
    Path((section, name)): Path<(String, String)>,
    BasedOn(version): BasedOn,
    Body(entry): Body<Box<RawValue>>,
) -> Reply<Applied> {
    Ok(Json(setup.edit(&section, &name, Some(&entry), version).await?))
}

async fn delete_entry(
    Administrator(setup): Administrator,
    Path((section, name)): Path<(String, String)>,
    BasedOn(version): BasedOn,
) -> Reply<Applied> {
    Ok(Json(setup.edit(&section, &name, None, version).await?))
}

async fn history(Inspector(inspection): Inspector, paged: Paged) -> Result<Response, Problem> {
    Ok(paged.reply(inspection.history(&paged.paging).await?))
}

async fn restore(
    Administrator(setup): Administrator,
    Path(version): Path<u64>,
    BasedOn(base): BasedOn,
) -> Reply<Applied> {
    Ok(Json(setup.restore_on(version, base).await?))
}

async fn undo(
    Administrator(setup): Administrator,
    Path(version): Path<u64>,
    BasedOn(base): BasedOn,
) -> Reply<Applied> {
    Ok(Json(setup.undo(version, base).await?))
}

async fn import(Administrator(setup): Administrator, bytes: Bytes) -> Reply<Applied> {
    Ok(Json(setup.import("the request", &bytes).await?))
}

async fn explain(
    Inspector(inspection): Inspector,
    Path(agent): Path<String>,
    Query(AsUser { user }): Query<AsUser>,
) -> Reply<Vec<EffectiveRight>> {
    Ok(Json(inspection.explain(Some(&agent), user.as_deref().unwrap_or(inspection.user())).await?))
}

async fn describe(
    Inspector(inspection): Inspector,
    Path(agent): Path<String>,
    Query(AsUser { user }): Query<AsUser>,
    Query(OfTool { tool }): Query<OfTool>,
) -> Reply<Description> {
    Ok(Json(
        inspection
            .describe(Some(&agent), user.as_deref().unwrap_or(inspection.user()), tool.as_deref())
            .await?,
    ))
}

async fn schema(
    Administrator(setup): Administrator,
    Path((configuration, tool)): Path<(String, String)>,
) -> Reply<ToolSchema> {
    Ok(Json(setup.schema(Some(&configuration), &tool).await?))
}

async fn discover(
    Administrator(setup): Administrator,
    Path(connection): Path<String>,
    Query(Objects { kind, company }): Query<Objects>,
) -> Reply<Vec<Discovered>> {
    Ok(Json(setup.discover(Some(&connection), company.as_deref(), kind).await?))
}

async fn refresh(Administrator(setup): Administrator) -> Reply<Object> {
    setup.refresh_metadata().await?;
    Ok(Json(Object::new()))
}

async fn permissions(Auditor(audit): Auditor, Path(id): Path<RunId>) -> Reply<PermissionSet> {
    Ok(Json(audit.permissions_used(&[id]).await?))
}

async fn doctor(Administrator(setup): Administrator) -> Reply<Vec<Finding>> {
    Ok(Json(setup.doctor().await?))
}
