//! The web app. Pages are rendered on the server from the runtime calls that the API uses, and
//! hold no rule.
//!
//! A handler takes a [`Visitor`](crate::session::Visitor) and returns [`Shown`]:
//!
//! ```text
//! async fn list(visitor: Visitor) -> Shown {
//!     let rows = visitor.work.agents().await?.into_iter().map(|it| [
//!         html! { a href={ "/?agent=" (kit::segment(&it.id)) } { (it.name) } },
//!         kit::badge(Tone::Good, "General"),
//!     ]);
//!     Ok(Page::new(&visitor, Area::Setup, "Agents")
//!         .crumb("Setup", "/setup")
//!         .actions(kit::link_button("/setup/agents/card", "New agent", Look::Primary))
//!         .body(kit::list(["Name", "Kind"], rows, kit::empty("No agents", "Make one.", html! {}))))
//! }
//! ```
//!
//! | For | Use |
//! |---|---|
//! | A list page | [`Page`] around [`kit::list`]; a heading that starts with `#` is a column of figures |
//! | A card page | [`Page`] around [`kit::section`]s of [`kit::facts`], or a [`kit::form`] of [`kit::Field`]s in `div.fields`, with `div.buttons` last |
//! | A page before sign-in | [`Page::bare`] |
//! | Doing something | [`kit::Action`], [`kit::submit`], [`kit::link_button`] |
//! | Saying something | [`kit::notice`], [`kit::badge`], [`kit::empty`], or `Err(Problem)` for the error page |
//! | Values | [`kit::data_table`], [`kit::outline`], [`kit::amount`], [`kit::time`], [`kit::words`] |
//!
//! The server's [`Options`](crate::Options) are at hand as `Extension<Arc<Options>>`.
//!
//! The content security policy allows no inline script, no inline style and no other origin. Styles
//! are in `assets/app.css`, which starts with the colours and the layout helpers. A file for some
//! pages only is listed in [`assets`], and added by [`Page::asset`]. `assets/app.js` says what it
//! does on every page.

mod account;
mod approvals;
mod assets;
mod audit;
mod chat;
mod failure;
mod files;
pub(crate) mod kit;
mod layout;
mod live;
mod markdown;
mod reading;
mod roles;
mod runs;
mod setup;
mod sign_in;
mod viewer;
mod work;
mod workloads;

use axum::Router;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use countersign_runtime::Portal;

pub(crate) use failure::explain;
pub(crate) use layout::{Area, Page};

use crate::problem::Problem;

pub(crate) type Shown<T = Page> = Result<T, Problem>;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub(crate) fn router() -> Router<Portal> {
    Router::new()
        .merge(assets::routes())
        .merge(chat::routes())
        .merge(runs::routes())
        .merge(approvals::routes())
        .merge(workloads::routes())
        .merge(work::routes())
        .merge(files::routes())
        .merge(sign_in::routes())
        .merge(account::routes())
        .merge(setup::routes())
        .merge(audit::routes())
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "There is no page at this address."))
}

/// A response that has a policy of its own, such as a download, keeps it.
pub(crate) async fn confine(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(POLICY));
    headers.entry(header::REFERRER_POLICY).or_insert(HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
