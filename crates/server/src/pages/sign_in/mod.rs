//! The ways in, and the way out.

mod link;
mod openid;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use countersign_runtime::{Class, Code, Error, Portal, SHORTEST_PASSWORD};
use maud::html;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::kit::{self, Field, Look, Tone};
use super::{Page, Shown};
use crate::session::{Address, Cookie, Next, Session, SignedOutForm, Site};

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/sign-in", get(show).post(by_password))
        .route("/sign-in/link/{secret}", get(link::show).post(link::follow))
        .route("/sign-in/openid", get(openid::begin))
        .route("/sign-in/openid/callback", get(openid::finish))
        .route("/sign-out", post(sign_out))
}

#[derive(Deserialize)]
struct Onward {
    #[serde(default)]
    next: Next,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Credentials {
    name: String,
    password: String,
    next: Next,
}

async fn show(State(portal): State<Portal>, Query(Onward { next }): Query<Onward>) -> Shown {
    page(&portal, "", &next, None).await
}

async fn page(portal: &Portal, name: &str, next: &Next, refusal: Option<&str>) -> Shown {
    if !portal.sign_in().has_users().await? {
        let advice = "Nobody can sign in yet. Open the link that `countersign serve` printed, \
                      which makes the first administrator.";
        return Ok(Page::bare("Sign in").body(html! { p { (kit::prose(advice)) } }));
    }
    let provider = portal.sign_in().identity_provider().await?;
    Ok(Page::bare("Sign in").body(html! {
        @if let Some(refusal) = refusal { (kit::notice(Tone::Bad, kit::prose(refusal))) }
        @if let Some(provider) = &provider {
            (kit::link_button(&next.after("/sign-in/openid"), html! { "Sign in with " (provider) }, Look::Primary))
            p.muted { "Or with a password:" }
        }
        form.stack method="post" action="/sign-in" {
            input type="hidden" name="next" value=(next.path());
            (Field::text("name", "Name").value(name).autocomplete("username").required())
            (current_password("password", "Password"))
            (kit::submit("Sign in", if provider.is_some() { Look::Plain } else { Look::Primary }))
        }
        p.muted.small { "No password, or forgotten it? Ask your administrator for a sign-in link." }
    }))
}

/// The page again, with why the attempt was turned down.
async fn refused(portal: &Portal, name: &str, next: &Next, error: Error) -> Shown<Response> {
    let (status, reason) = refusal(error)?;
    Ok(page(portal, name, next, Some(&reason)).await?.status(status).into_response())
}

/// What to show beside a form that may be tried again. Anything else is for the error page.
pub(super) fn refusal(error: Error) -> Shown<(StatusCode, String)> {
    let status = match (error.class(), error.code()) {
        (Class::Invalid, _) => StatusCode::UNPROCESSABLE_ENTITY,
        (Class::Forbidden, _) => StatusCode::FORBIDDEN,
        (Class::Upstream, _) | (_, Code::ServerFull) => StatusCode::SERVICE_UNAVAILABLE,
        _ => return Err(error.into()),
    };
    Ok((status, error.to_string()))
}

pub(super) fn current_password(name: &str, label: &str) -> Field {
    Field::input("password", name, label).autocomplete("current-password").required()
}

pub(super) fn new_password(name: &str, label: &str) -> Field {
    let hint = format!("At least {SHORTEST_PASSWORD} characters.");
    current_password(name, label).autocomplete("new-password").hint(hint)
}

async fn by_password(
    State(portal): State<Portal>,
    site: Site,
    Address(from): Address,
    SignedOutForm(Credentials { name, password, next }): SignedOutForm<Credentials>,
) -> Shown<Response> {
    match portal.sign_in().by_password(name.trim(), password.into(), from).await {
        Ok(session) => Ok(enter(&site, &session, next.path())),
        Err(error) => refused(&portal, &name, &next, error).await,
    }
}

/// Gives the browser its session, and sends it to `path`.
pub(super) fn enter(site: &Site, session: &SecretString, path: &str) -> Response {
    (Cookie::Session.set(site, session), Redirect::to(path)).into_response()
}

async fn sign_out(site: Site, session: Session) -> Shown<Response> {
    session.account.sign_out(session.secret.expose_secret()).await?;
    Ok((Cookie::Session.clear(&site), Redirect::to("/sign-in")).into_response())
}
