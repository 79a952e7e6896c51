//! Microsoft Entra ID's token endpoint.

use std::time::{Duration, Instant};

use countersign_config::EntraApp;
use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::{below, client, root_cause};

const TIMEOUT: Duration = Duration::from_secs(30);

/// No message holds the client secret.
#[derive(Debug, Clone, thiserror::Error)]
pub enum EntraError {
    #[error("`authority` is no address ({0})")]
    Address(url::ParseError),
    /// Another try may succeed.
    #[error("{authority} gave no token: {cause}")]
    Silent { authority: String, cause: String },
    #[error("Entra answered {code}: {description}")]
    Refused { code: String, description: String },
}

pub struct Token {
    pub access: SecretString,
    pub refresh: Option<SecretString>,
    issued: Instant,
    lifetime: Duration,
}

impl Token {
    /// A tenth of its lifetime is left unused, for a request on its way.
    pub fn is_fresh(&self) -> bool {
        self.issued.elapsed() < self.lifetime / 10 * 9
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Granted { access_token: String, expires_in: u64, refresh_token: Option<String> },
    Refused { error: String, error_description: Option<String> },
}

/// The address of the tenant's `token` or `authorize` endpoint.
pub fn address(app: &EntraApp, endpoint: &str) -> Result<Url, EntraError> {
    let authority = Url::parse(app.authority());
    Ok(below(&authority.map_err(EntraError::Address)?, &[&app.tenant, "oauth2", "v2.0", endpoint]))
}

/// Where one app gets its tokens.
pub struct Issuer {
    client_id: String,
    url: Url,
    http: Client,
}

impl Issuer {
    pub fn new(app: &EntraApp) -> Result<Self, EntraError> {
        let url = address(app, "token")?;
        let http = client(&url, |it| it.timeout(TIMEOUT)).map_err(|cause| silent(&url, cause))?;
        Ok(Self { client_id: app.client_id.clone(), url, http })
    }

    /// A token for the app itself.
    pub async fn own_token(&self, secret: &SecretString, scope: &str) -> Result<Token, EntraError> {
        self.token(secret, &[("grant_type", "client_credentials"), ("scope", scope)]).await
    }

    pub async fn token(
        &self,
        secret: &SecretString,
        grant: &[(&str, &str)],
    ) -> Result<Token, EntraError> {
        let (issued, secret) = (Instant::now(), secret.expose_secret());
        let form = [grant, &[("client_id", &self.client_id), ("client_secret", secret)]].concat();
        let lost = |error: reqwest::Error| silent(&self.url, root_cause(&error));
        let request = self.http.post(self.url.clone()).form(&form);
        let response = request.send().await.map_err(lost)?;
        let status = response.status();
        let body = response.bytes().await.map_err(lost)?;
        match serde_json::from_slice(&body).ok().filter(|_| !status.is_server_error()) {
            Some(Answer::Granted { access_token, expires_in, refresh_token }) => Ok(Token {
                access: access_token.into(),
                refresh: refresh_token.map(Into::into),
                issued,
                lifetime: Duration::from_secs(expires_in),
            }),
            Some(Answer::Refused { error, error_description }) => {
                // The lines after the first are ids for Microsoft's support.
                let text = error_description.unwrap_or_default().replace(secret, "[secret]");
                let first = text.lines().next().unwrap_or_default().trim_end_matches('.');
                Err(EntraError::Refused { code: error, description: first.to_owned() })
            }
            None => Err(silent(&self.url, format!("HTTP {}", status.as_u16()))),
        }
    }
}

fn silent(url: &Url, cause: String) -> EntraError {
    EntraError::Silent { authority: url.origin().ascii_serialization(), cause }
}
