//! The trip to the OpenID Connect provider and back.

use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Callback, Runtime};

use super::{Onward, enter, refused};
use crate::pages::Shown;
use crate::session::{Cookie, Next, Site, Trip};

const CALLBACK: &str = "/sign-in/openid/callback";

pub(super) async fn begin(
    State(runtime): State<Runtime>,
    site: Site,
    Query(Onward { next }): Query<Onward>,
) -> Shown<Response> {
    let trip = Trip::start(&site, CALLBACK, next.path())?;
    match runtime.begin_openid(&trip.flow).await {
        Ok(provider) => Ok(trip.depart(&site, &provider)),
        Err(error) => refused(&runtime, "", &next, error).await,
    }
}

pub(super) async fn finish(
    State(runtime): State<Runtime>,
    site: Site,
    headers: HeaderMap,
    Query(callback): Query<Callback>,
) -> Shown<Response> {
    let Trip { flow, note } = match Trip::resume(&site, &headers, CALLBACK) {
        Ok(trip) => trip,
        Err(error) => return refused(&runtime, "", &Next::default(), error).await,
    };
    let next = Next::from(note);
    match runtime.sign_in_by_openid(&flow, callback).await {
        Ok(session) => {
            Ok((Cookie::Trip.clear(&site), enter(&site, &session, next.path())).into_response())
        }
        Err(error) => refused(&runtime, "", &next, error).await,
    }
}
