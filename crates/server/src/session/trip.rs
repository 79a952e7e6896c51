//! What a browser keeps while it is away at an identity provider.

use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_runtime::{Error, Flow};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use secrecy::ExposeSecret;

use super::{Cookie, Site};

pub(crate) struct Trip {
    pub flow: Flow,
    /// What the trip is for. It comes back from the browser, and is no more trusted than a query.
    pub note: String,
}

impl Trip {
    /// `callback` is the path to which the provider sends the browser back.
    pub fn start(site: &Site, callback: &str, note: &str) -> Result<Self, Error> {
        Ok(Self { flow: Flow::new(site.url(callback))?, note: note.to_owned() })
    }

    pub fn depart(&self, site: &Site, provider: &str) -> Response {
        let note = utf8_percent_encode(&self.note, NON_ALPHANUMERIC);
        let kept = format!("{}.{note}", self.flow.secret.expose_secret());
        (Cookie::Trip.set(site, &kept.into()), Redirect::to(provider)).into_response()
    }

    pub fn resume(site: &Site, headers: &HeaderMap, callback: &str) -> Result<Self, Error> {
        let kept = Cookie::Trip.read(site, headers).ok_or_else(Error::other_browser)?;
        let (secret, note) =
            kept.expose_secret().split_once('.').ok_or_else(Error::other_browser)?;
        Ok(Self {
            flow: Flow { secret: secret.into(), redirect_uri: site.url(callback) },
            note: percent_decode_str(note).decode_utf8_lossy().into_owned(),
        })
    }
}
