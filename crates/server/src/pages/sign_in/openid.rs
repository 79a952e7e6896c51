//! The trip to the OpenID Connect provider and back.

use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Callback, Portal};

use super::{Onward, enter, refused};
use crate::pages::Shown;
use crate::session::{Cookie, Next, Site, Trip};

const CALLBACK: &str = "/sign-in/openid/callback";

pub(super) async fn begin(
    State(portal): State<Portal>,
    site: Site,
    Query(Onward { next }): Query<Onward>,
) -> Shown<Response> {
    let trip = Trip::start(&site, CALLBACK, next.path())?;
    match portal.sign_in().begin_openid(&trip.flow).await {
        Ok(provider) => Ok(trip.depart(&site, &provider)),
        Err(error) => refused(&portal, "", &next, error).await,
    }
}

pub(super) async fn finish(
    State(portal): State<Portal>,
    site: Site,
    headers: HeaderMap,
    Query(callback): Query<Callback>,
) -> Shown<Response> {
    let Trip { flow, note } = match Trip::resume(&site, &headers, CALLBACK) {
        Ok(trip) => trip,
        Err(error) => return refused(&portal, "", &Next::default(), error).await,
    };
    let next = Next::from(note);
    match portal.sign_in().by_openid(&flow, callback).await {
        Ok(session) => {
            Ok((Cookie::Trip.clear(&site), enter(&site, &session, next.path())).into_response())
        }
        Err(error) => refused(&portal, "", &next, error).await,
    }
}
