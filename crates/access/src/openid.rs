//! Signing in through OpenID Connect. Only a configured user gets a session.

use std::time::Duration;

use countersign_config::{Arrival, SignIn};
use countersign_journal::Administration;
use countersign_outbound::{below, client};
use countersign_store::{Method, Store};
use reqwest::{Client, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use crate::flow::{Callback, Flow, refusal};
use crate::id_token::Keys;
use crate::sessions::place_in_queue;
use crate::users::Users;
use crate::{Error, Result, Secrets, Sessions};

const PURPOSE: &str = "sign-in";
const TIMEOUT: Duration = Duration::from_secs(15);

/// Someone whose ID token has held.
pub struct Vouched(Arrival);

impl Vouched {
    pub fn arrival(&self) -> &Arrival {
        &self.0
    }
}

pub struct OpenId {
    store: Store,
    users: Users,
    sessions: Sessions,
    secrets: Secrets,
}

impl OpenId {
    pub(crate) fn new(store: Store, users: Users, sessions: Sessions, secrets: Secrets) -> Self {
        Self { store, users, sessions, secrets }
    }

    /// The name of the configured identity provider, if there is one.
    pub async fn provider_name(&self) -> Result<Option<String>> {
        let settings = self.users.current().await?.sign_in.clone();
        Ok(settings.map(|it| it.label.unwrap_or_else(|| "Microsoft".to_owned())))
    }

    /// The address to which to send the browser.
    pub async fn begin(&self, flow: &Flow) -> Result<String> {
        let _place = place_in_queue()?;
        let Provider { settings, endpoints, .. } = self.discover_provider().await?;
        let mut page = Url::parse(&endpoints.authorization_endpoint).map_err(unreachable)?;
        // Entra gives `oid` and `upn` only under the `profile` scope.
        page.query_pairs_mut()
            .append_pair("client_id", &settings.client_id)
            .append_pair("scope", "openid profile email")
            .append_pair("nonce", &flow.nonce());
        Ok(flow.departure(page, PURPOSE))
    }

    pub async fn verify(&self, flow: &Flow, callback: Callback) -> Result<Vouched> {
        let grant = flow.grant(callback, PURPOSE)?;
        let _place = place_in_queue()?;
        let Provider { settings, endpoints, http } = self.discover_provider().await?;
        let name = &settings.client_secret_env;
        let secret = self.secrets.get(name).await?;
        let secret = secret.ok_or_else(|| Error::ClientSecretNotSet(name.clone()))?;
        let secret = secret.expose_secret();
        let own = [("client_id", settings.client_id.clone()), ("client_secret", secret.to_owned())];
        let token = match fetch(http.post(endpoints.token_endpoint).form(&[&own, &*grant].concat()))
            .await?
        {
            Answer::Granted { id_token } => id_token,
            Answer::Refused { error, error_description } => {
                let reason = refusal(&error, error_description.as_deref());
                return Err(Error::IdentityProviderRefused(reason.replace(secret, "[secret]")));
            }
        };
        let keys: Keys = fetch(http.get(endpoints.jwks_uri)).await?;
        Ok(Vouched(keys.arrival(&token, &settings, &flow.nonce(), self.store.now())?))
    }

    pub async fn sign_in(
        &self,
        Vouched(Arrival { identity, .. }): Vouched,
    ) -> Result<SecretString> {
        let config = self.users.current().await?;
        let settings = config.sign_in.as_ref().ok_or(Error::NoIdentityProvider)?;
        let found = config.users.iter().find(|(_, user)| {
            user.identity.as_ref().is_some_and(|known| settings.claim.same(known, &identity))
        });
        match found {
            Some((name, user)) if user.active => {
                return self.sessions.start(name, Method::OpenId).await;
            }
            Some((name, _)) => return Err(self.sessions.refuse_inactive(name).await),
            None => {}
        }
        let reason = format!("No user has the identity `{identity}`.");
        self.store.record(&settings.issuer, Administration::SignInRefused { reason }).await?;
        Err(Error::UnknownIdentity(identity))
    }

    /// Asks afresh each time: sign-ins are few, and a key that was replaced is then never stale.
    async fn discover_provider(&self) -> Result<Provider> {
        let settings =
            self.users.current().await?.sign_in.clone().ok_or(Error::NoIdentityProvider)?;
        let issuer = Url::parse(&settings.issuer).map_err(unreachable)?;
        // The configuration allows plain HTTP only on loopback.
        let is_secure = issuer.scheme() == "https";
        let http = client(&issuer, |http| http.timeout(TIMEOUT).https_only(is_secure));
        let http = http.map_err(unreachable)?;
        let url = below(&issuer, &[".well-known", "openid-configuration"]);
        let endpoints: Endpoints = fetch(http.get(url)).await?;
        if endpoints.issuer != settings.issuer {
            return Err(Error::OtherIssuer(endpoints.issuer));
        }
        Ok(Provider { settings, endpoints, http })
    }
}

struct Provider {
    settings: SignIn,
    endpoints: Endpoints,
    http: Client,
}

#[derive(Deserialize)]
struct Endpoints {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Granted { id_token: String },
    Refused { error: String, error_description: Option<String> },
}

async fn fetch<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    let response = request.send().await.map_err(unreachable)?;
    let status = response.status();
    let url = response.url().clone();
    response
        .json()
        .await
        .map_err(|_| unreachable(format!("{url} gave {status} with another body than expected")))
}

fn unreachable(cause: impl std::fmt::Display) -> Error {
    Error::IdentityProviderUnreachable(cause.to_string())
}
