//! Setup: the configuration as list pages and card pages. Administrators change it, and auditors
//! read it.

mod browse;
mod card;
mod choices;
mod cover;
mod form;
mod guide;
mod import;
mod inspect;
mod list;
mod place;
mod save;
mod shape;
mod versions;

use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, FromRequestParts};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use countersign_config::Role;
use countersign_runtime::{Error, Runtime};

use super::{Area, Page};
use crate::problem::Problem;
use crate::session::Visitor;

/// A card opens without Business Central's choices rather than wait longer for them.
const PATIENCE: Duration = Duration::from_secs(4);
const MOST_IMPORT_BYTES: usize = 16 << 20;

const TABS: [(&str, &str); 9] = [
    ("Overview", "/setup"),
    ("Agents", "/setup/agents"),
    ("Tool Configurations", "/setup/tool-configurations"),
    ("Connections", "/setup/connections"),
    ("Providers", "/setup/providers"),
    ("Users", "/setup/users"),
    ("Permission Sets", "/setup/permission-sets"),
    ("Effective Rights", "/setup/rights"),
    ("Version History", "/setup/versions"),
];

pub(super) fn routes() -> Router<Runtime> {
    let import = post(import::import).layer(DefaultBodyLimit::max(MOST_IMPORT_BYTES));
    Router::new()
        .route("/setup", get(guide::overview))
        .route("/setup/rights", get(inspect::rights))
        .route("/setup/versions", get(versions::list))
        .route("/setup/versions/{version}", get(versions::show).post(versions::restore))
        .route("/setup/import", import.get(import::show))
        .route("/setup/{section}", get(list::show))
        .route("/setup/{section}/card", get(card::show).post(save::save))
        .route("/setup/{section}/delete", post(save::delete))
        .route("/setup/{section}/add", get(browse::show).post(browse::add))
        .route("/setup/{section}/cover", get(cover::show).post(cover::grant))
        .route("/setup/{section}/schema", get(inspect::schema))
        .route("/setup/{section}/description", get(inspect::description))
        .route("/setup/{section}/link", post(inspect::sign_in_link))
}

/// An administrator or an auditor.
pub(super) struct Viewer(pub Visitor);

/// An administrator.
struct Editor(Visitor);

async fn admit(parts: &mut Parts, runtime: &Runtime, roles: &[Role]) -> Result<Visitor, Response> {
    let visitor = Visitor::from_request_parts(parts, runtime).await?;
    let admitted = runtime.require_role(&visitor.user, roles).await;
    admitted.map(|()| visitor).map_err(|error| Problem::from(error).into_response())
}

impl FromRequestParts<Runtime> for Viewer {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, runtime: &Runtime) -> Result<Self, Response> {
        admit(parts, runtime, &[Role::Admin, Role::Auditor]).await.map(Self)
    }
}

impl FromRequestParts<Runtime> for Editor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, runtime: &Runtime) -> Result<Self, Response> {
        admit(parts, runtime, &[Role::Admin]).await.map(Self)
    }
}

fn can_edit(visitor: &Visitor) -> bool {
    visitor.roles.contains(&Role::Admin)
}

fn page(visitor: &Visitor, title: impl Into<String>) -> Page {
    Page::new(visitor, Area::Setup, title).asset("setup.css").asset("setup.js")
}

/// Asks Business Central for something that a page can do without.
async fn live<T>(asked: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let late = |_| Error::Unavailable("Business Central did not answer in time.".to_owned());
    tokio::time::timeout(PATIENCE, asked).await.map_err(late)?
}
