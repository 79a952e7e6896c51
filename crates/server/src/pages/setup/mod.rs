//! Setup: the configuration as list pages and card pages. Administrators change it, and auditors
//! read it.

mod browse;
mod card;
mod changes;
mod choices;
mod cover;
mod description;
mod faults;
mod form;
mod guide;
mod import;
mod link;
mod list;
mod place;
mod remarks;
mod rights;
mod save;
mod schema;
mod shape;
mod trial;
mod versions;
mod whose;

use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use countersign_runtime::{Authority, Error, Portal};

use super::roles::{Editor, Inspector};
use super::{Area, Page};
use crate::session::Visitor;

/// A card opens without Business Central's choices rather than wait longer for them.
const PATIENCE: Duration = Duration::from_secs(4);
const MOST_IMPORT_BYTES: usize = 16 << 20;

const TABS: [(&str, &str); 10] = [
    ("Overview", "/setup"),
    ("Agents", "/setup/agents"),
    ("Tool Configurations", "/setup/tool-configurations"),
    ("Connections", "/setup/connections"),
    ("Providers", "/setup/providers"),
    ("Users", "/setup/users"),
    ("Groups", "/setup/groups"),
    ("Permission Sets", "/setup/permission-sets"),
    ("Effective Rights", "/setup/rights"),
    ("Version History", "/setup/versions"),
];

pub(super) fn routes() -> Router<Portal> {
    let import = post(import::import).layer(DefaultBodyLimit::max(MOST_IMPORT_BYTES));
    Router::new()
        .route("/setup", get(guide::overview))
        .route("/setup/rights", get(rights::show))
        .route("/setup/versions", get(versions::list))
        .route("/setup/versions/{version}", get(versions::show).post(versions::restore))
        .route("/setup/versions/{version}/undo", post(versions::undo))
        .route("/setup/import", import.get(import::show))
        .route("/setup/{section}", get(list::show))
        .route("/setup/{section}/card", get(card::show).post(save::save))
        .route("/setup/{section}/delete", post(save::delete))
        .route("/setup/{section}/add", get(browse::show).post(browse::add))
        .route("/setup/{section}/cover", get(cover::show).post(cover::grant))
        .route("/setup/{section}/schema", get(schema::show))
        .route("/setup/{section}/description", get(description::show))
        .route("/setup/{section}/link", post(link::issue))
}

pub(super) fn agent_card(id: &str) -> String {
    place::address("agents", "card", id, None)
}

fn can_edit(visitor: &Visitor) -> bool {
    visitor.principal.has(Authority::Administer)
}

fn page(visitor: &Visitor, title: impl Into<String>) -> Page {
    Page::new(visitor, Area::Setup, title).asset("setup.css").asset("setup.js")
}

/// Asks Business Central for something that a page can do without.
async fn live<T>(asked: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let late = |_| Error::ErpTooSlow;
    tokio::time::timeout(PATIENCE, asked).await.map_err(late)?
}
