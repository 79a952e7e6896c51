//! One trip to an identity provider and back: the authorization code flow, with PKCE.
//!
//! The browser keeps one random secret, from which state, nonce and verifier are derived. Nothing
//! is stored for a trip that is never finished, and any node can finish one.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::{digest, hmac};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use countersign_store::random_text;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::{Error, Result};

pub struct Flow {
    /// For the browser to keep, where no script or other site can read it.
    pub secret: SecretString,
    /// The page to which the provider sends the browser back.
    pub redirect_uri: String,
}

/// The query with which the browser comes back.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callback {
    state: String,
    code: Option<String>,
    error: String,
    error_description: Option<String>,
}

impl Flow {
    pub fn new(redirect_uri: String) -> Result<Self> {
        Ok(Self { secret: random_text()?.into(), redirect_uri })
    }

    fn derive(&self, name: &str) -> String {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.secret.expose_secret().as_bytes());
        BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(&key, name.as_bytes()))
    }

    fn state(&self, purpose: &str) -> String {
        self.derive(&format!("state for {purpose}"))
    }

    pub(super) fn nonce(&self) -> String {
        self.derive("nonce")
    }

    /// Completes the address of a provider's page. The trip then serves only this `purpose`.
    pub fn departure(&self, mut page: Url, purpose: &str) -> String {
        let challenge = digest::digest(&digest::SHA256, self.derive("verifier").as_bytes());
        page.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("redirect_uri", &self.redirect_uri)
            .append_pair("state", &self.state(purpose))
            .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(challenge))
            .append_pair("code_challenge_method", "S256");
        page.into()
    }

    /// The fields for the token endpoint, if `callback` ends this trip and brings a code.
    pub fn grant(&self, callback: Callback, purpose: &str) -> Result<Vec<(&str, String)>> {
        verify_slices_are_equal(callback.state.as_bytes(), self.state(purpose).as_bytes())
            .map_err(|_| Error::OtherBrowser)?;
        let code = callback.code.ok_or_else(|| {
            Error::IdentityProviderRefused(refusal(
                &callback.error,
                callback.error_description.as_deref(),
            ))
        })?;
        Ok(vec![
            ("grant_type", "authorization_code".to_owned()),
            ("code", code),
            ("redirect_uri", self.redirect_uri.clone()),
            ("code_verifier", self.derive("verifier")),
        ])
    }
}

pub(super) fn refusal(error: &str, description: Option<&str>) -> String {
    match description.and_then(|it| it.lines().next()) {
        Some(description) => format!("{error} ({description})"),
        None => error.to_owned(),
    }
}
