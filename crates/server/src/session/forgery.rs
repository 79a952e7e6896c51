//! Keeps other sites from acting through a visitor's browser.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::hmac;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use countersign_runtime::Portal;
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use url::form_urlencoded;

use super::{Cookie, Session, Site};
use crate::pages::kit::line_feeds;
use crate::problem::Problem;

const FIELD: &str = "csrf";
const HEADER: HeaderName = HeaderName::from_static("x-csrf-token");

/// Only the holder of the cookie can know it, and it does not give the cookie away.
pub(super) fn token(session: &SecretString) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, session.expose_secret().as_bytes());
    hex::encode(hmac::sign(&key, FIELD.as_bytes()))
}

pub(super) fn check(parts: &Parts, session: &SecretString) -> Result<(), Problem> {
    check_origin(parts)?;
    let sent = parts.headers.get(HEADER).map_or(&[][..], HeaderValue::as_bytes);
    verify_slices_are_equal(sent, token(session).as_bytes()).map_err(|_| {
        let detail = "This page is from an earlier session. Reload it, and try again.";
        Problem::new(StatusCode::FORBIDDEN, detail)
    })
}

/// A request with neither header is not a browser's, and so borrows nobody's cookie.
fn check_origin(parts: &Parts) -> Result<(), Problem> {
    let site = Site::of(parts);
    let is_ours = match (parts.headers.get("sec-fetch-site"), parts.headers.get(header::ORIGIN)) {
        (Some(relation), _) => relation == "same-origin",
        (None, origin) => origin.is_none_or(|origin| *origin == *site.origin),
    };
    let detail = || format!("This request came from another site. Open {} instead.", site.origin);
    is_ours.then_some(()).ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, detail()))
}

/// Copies a form's token to the header, where extractors that cannot read the body find it.
pub(crate) async fn lift_token(request: Request, next: Next) -> Result<Response, Response> {
    let (mut parts, mut body) = request.into_parts();
    let kind = parts.headers.get(header::CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
    if kind.starts_with(b"application/x-www-form-urlencoded")
        && !parts.headers.contains_key(HEADER)
        && Cookie::Session.read(&Site::of(&parts), &parts.headers).is_some()
    {
        let bytes = read(Request::new(body)).await?;
        let token = form_urlencoded::parse(&bytes).find(|(name, _)| name == FIELD);
        parts.headers.extend(token.and_then(|(_, token)| Some((HEADER, token.parse().ok()?))));
        body = bytes.into();
    }
    Ok(next.run(Request::from_parts(parts, body)).await)
}

/// The fields of a [`Visitor`](super::Visitor)'s form, less `csrf`. A name that repeats fills a
/// `Vec`. Browsers send each line end as CR LF, which becomes LF.
pub(crate) struct Form<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Portal> for Form<T> {
    type Rejection = Response;

    async fn from_request(request: Request, portal: &Portal) -> Result<Self, Response> {
        let (mut parts, body) = request.into_parts();
        Session::from_request_parts(&mut parts, portal).await?;
        fields(Request::from_parts(parts, body)).await.map(Self)
    }
}

/// A form that starts a session. Its origin is checked, so that no other site can sign a visitor
/// in as someone else.
pub(crate) struct SignedOutForm<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for SignedOutForm<T> {
    type Rejection = Response;

    async fn from_request(request: Request, _: &S) -> Result<Self, Response> {
        let (parts, body) = request.into_parts();
        check_origin(&parts).map_err(IntoResponse::into_response)?;
        fields(Request::from_parts(parts, body)).await.map(Self)
    }
}

async fn read(request: Request) -> Result<Bytes, Response> {
    Bytes::from_request(request, &()).await.map_err(IntoResponse::into_response)
}

async fn fields<T: DeserializeOwned>(request: Request) -> Result<T, Response> {
    let bytes = read(request).await?;
    let own = form_urlencoded::parse(&bytes).filter(|(name, _)| name != FIELD);
    let own = own.map(|(name, value)| (name, line_feeds(&value)));
    let own = form_urlencoded::Serializer::new(String::new()).extend_pairs(own).finish();
    serde_html_form::from_str(&own).map_err(|error| {
        Problem::bad_request(format!("The form is wrong: {error}.")).into_response()
    })
}
