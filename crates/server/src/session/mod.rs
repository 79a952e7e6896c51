//! Who is at the browser. A page takes a [`Visitor`], which no forged request can produce.

mod address;
mod cookie;
mod forgery;
mod site;
mod trip;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_runtime::{Account, Approvals, Error, Portal, Principal, Work};
use secrecy::{ExposeSecret, SecretString};

pub(crate) use address::Address;
pub(crate) use cookie::Cookie;
pub(crate) use forgery::{Form, SignedOutForm, lift_token};
pub use site::PublicUrl;
pub(crate) use site::{Next, Site};
pub(crate) use trip::Trip;

use crate::problem::Problem;

/// Someone who is signed in. Anyone else is sent to sign in, and back afterwards.
///
/// On any method but GET and HEAD, the request must also come from our own origin and carry
/// [`Self::csrf`], as the field `csrf` of a urlencoded form or as the header `X-CSRF-Token`.
#[derive(Clone)]
pub(crate) struct Visitor {
    pub user: String,
    pub principal: Principal,
    pub work: Work,
    pub approvals: Approvals,
    pub csrf: String,
}

impl FromRequestParts<Portal> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Response> {
        Session::from_request_parts(parts, portal).await.map(|session| session.visitor)
    }
}

/// A [`Visitor`], for the few pages that act on their account or on the session itself.
#[derive(Clone)]
pub(crate) struct Session {
    pub visitor: Visitor,
    pub account: Account,
    pub secret: SecretString,
}

impl Session {
    async fn of(portal: &Portal, secret: SecretString) -> Result<Option<Self>, Error> {
        let holder = portal.sign_in().session_holder(secret.expose_secret()).await?;
        let Some(principal) = holder else { return Ok(None) };
        let account = portal.account(&principal)?;
        let visitor = Visitor {
            user: principal.name().to_owned(),
            work: portal.work(&principal)?,
            approvals: portal.approvals(&principal)?,
            csrf: forgery::token(&secret),
            principal,
        };
        Ok(Some(Self { visitor, account, secret }))
    }
}

impl FromRequestParts<Portal> for Session {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Response> {
        if let Some(admitted) = parts.extensions.get::<Self>() {
            return Ok(admitted.clone());
        }
        let secret = Cookie::Session.read(&Site::of(parts), &parts.headers);
        let secret = secret.ok_or_else(|| signed_out(parts))?;
        let session =
            Self::of(portal, secret).await.map_err(|it| Problem::from(it).into_response())?;
        let session = session.ok_or_else(|| signed_out(parts))?;
        if !parts.method.is_safe() {
            forgery::check(parts, &session.secret).map_err(IntoResponse::into_response)?;
        }
        parts.extensions.insert(session.clone());
        Ok(session)
    }
}

fn signed_out(parts: &Parts) -> Response {
    // A script would follow the redirect, and take the sign-in page for its answer.
    if parts.headers.get("sec-fetch-mode").is_some_and(|mode| mode != "navigate") {
        let detail = "You are signed out. Reload the page to sign in.";
        return Problem::new(StatusCode::UNAUTHORIZED, detail).into_response();
    }
    let here = parts.uri.path_and_query().filter(|_| parts.method.is_safe());
    let next = here.map(|it| Next::from(it.to_string())).unwrap_or_default();
    Redirect::to(&next.after("/sign-in")).into_response()
}
