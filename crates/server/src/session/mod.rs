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
use countersign_config::Role;
use countersign_runtime::{Runtime, SignedIn};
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
#[derive(Debug, Clone)]
pub(crate) struct Visitor {
    pub user: String,
    pub roles: Vec<Role>,
    pub csrf: String,
}

impl FromRequestParts<Runtime> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, runtime: &Runtime) -> Result<Self, Response> {
        Session::from_request_parts(parts, runtime).await.map(|session| session.visitor())
    }
}

/// A [`Visitor`], for the few pages that act on the session itself.
#[derive(Clone)]
pub(crate) struct Session {
    pub signed_in: SignedIn,
    pub secret: SecretString,
}

impl Session {
    pub fn visitor(&self) -> Visitor {
        let SignedIn { user, roles, .. } = self.signed_in.clone();
        Visitor { user, roles, csrf: forgery::token(&self.secret) }
    }
}

impl FromRequestParts<Runtime> for Session {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, runtime: &Runtime) -> Result<Self, Response> {
        if let Some(admitted) = parts.extensions.get::<Self>() {
            return Ok(admitted.clone());
        }
        let secret = Cookie::Session.read(&Site::of(parts), &parts.headers);
        let secret = secret.ok_or_else(|| signed_out(parts))?;
        let signed_in = runtime.session(secret.expose_secret()).await;
        let signed_in = signed_in.map_err(|error| Problem::from(error).into_response())?;
        let session = Self { signed_in: signed_in.ok_or_else(|| signed_out(parts))?, secret };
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
