//! Connecting one's own Business Central account to a delegated connection.

use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_runtime::Callback;
use maud::{Markup, html};

use super::refused;
use crate::pages::Shown;
use crate::pages::kit::{self, Action, Look, Tone};
use crate::session::{Cookie, Session, Site, Trip};

const CALLBACK: &str = "/account/connections/callback";

/// Empty where no connection is delegated.
pub(super) async fn section(Session { visitor, account, .. }: &Session) -> Shown<Markup> {
    let connections = account.connections().await?;
    if connections.is_empty() {
        return Ok(html! {});
    }
    let rows = connections.into_iter().map(|(name, is_connected)| {
        let path = format!("/account/connections/{}", kit::segment(&name));
        let connect = |label, look| kit::link_button(&format!("{path}/connect"), label, look);
        let (status, actions) = if is_connected {
            let disconnect = Action::new(visitor, format!("{path}/disconnect"), "Disconnect");
            let actions = html! { (connect("Renew", Look::Quiet)) " " (disconnect) };
            (kit::badge(Tone::Good, "Connected"), actions)
        } else {
            (kit::badge(Tone::Warning, "Not connected"), connect("Connect", Look::Primary))
        };
        [html! { (name) }, status, actions]
    });
    Ok(kit::section(
        "Business Central",
        html! {
            p.muted { "On these connections agents work as you, so your own permissions in Business Central apply." }
            (kit::list(["Connection", "Status", "_Actions"], rows, html! {}))
        },
    ))
}

/// A link and not a form, since the content security policy keeps forms from leading elsewhere.
/// Nothing changes until the visitor has chosen an account.
pub(super) async fn begin(
    site: Site,
    session: Session,
    Path(name): Path<String>,
) -> Shown<Response> {
    let trip = Trip::start(&site, CALLBACK, &name)?;
    Ok(trip.depart(&site, &session.account.begin_connecting(&name, &trip.flow).await?))
}

pub(super) async fn finish(
    site: Site,
    session: Session,
    headers: HeaderMap,
    Query(callback): Query<Callback>,
) -> Shown<Response> {
    let finished = async {
        let Trip { flow, note } = Trip::resume(&site, &headers, CALLBACK)?;
        session.account.finish_connecting(&note, &flow, callback).await
    };
    Ok(match finished.await {
        Ok(()) => {
            (Cookie::Trip.clear(&site), Redirect::to("/account?done=connected")).into_response()
        }
        Err(error) => refused(&session, error).await?.into_response(),
    })
}

pub(super) async fn disconnect(session: Session, Path(name): Path<String>) -> Shown<Redirect> {
    session.account.disconnect(&name).await?;
    Ok(Redirect::to("/account?done=disconnected"))
}
