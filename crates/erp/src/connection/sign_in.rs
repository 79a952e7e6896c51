//! The `Authorization` header: basic, or an Entra token that is renewed before it expires.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_config::{Auth, EntraApp};
use reqwest::Client;
use reqwest::header::HeaderValue;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::{Connection, client, lock};
use crate::error::root_cause;
use crate::{Cause, Vault, path};

const AUTHORITY: &str = "https://login.microsoftonline.com";
const SCOPE: &str = "https://api.businesscentral.dynamics.com/.default";
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Tokens {
    vault: Arc<dyn Vault>,
    http: OnceLock<Result<Client, String>>,
    /// By identity. The inner lock is held while a token is fetched, so that only one is.
    held: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Option<Token>>>>>,
}

struct Token {
    header: HeaderValue,
    issued: Instant,
    usable_for: Duration,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Granted {
        access_token: String,
        expires_in: u64,
        refresh_token: Option<String>,
    },
    Refused {
        error: String,
        #[serde(default)]
        error_description: String,
    },
}

impl Tokens {
    pub fn new(vault: Arc<dyn Vault>) -> Self {
        Self { vault, http: OnceLock::new(), held: Mutex::default() }
    }
}

impl Connection {
    /// Whom BC takes a request of `user`'s to be from; empty where all share one identity.
    pub fn identity<'a>(&self, user: &'a str) -> &'a str {
        if matches!(self.settings.auth, Auth::Delegated(_)) { user } else { "" }
    }

    pub(super) fn uses_tokens(&self) -> bool {
        matches!(self.settings.auth, Auth::ClientCredentials(_) | Auth::Delegated(_))
    }

    /// Never the `rejected` token, unless Entra issues it again.
    pub(super) async fn authorization(
        &self,
        user: &str,
        rejected: Option<&HeaderValue>,
    ) -> Result<Option<HeaderValue>, Cause> {
        let app = match &self.settings.auth {
            Auth::None {} => return Ok(None),
            Auth::Basic { user, key_env } => {
                let pair = format!("{user}:{}", self.secret(key_env).await?.expose_secret());
                return credential("Basic", &BASE64_STANDARD.encode(pair)).map(Some);
            }
            Auth::ClientCredentials(app) | Auth::Delegated(app) => app,
        };
        let slot = lock(&self.tokens.held).entry(self.identity(user).into()).or_default().clone();
        let mut slot = slot.lock().await;
        slot.take_if(|it| it.issued.elapsed() >= it.usable_for || Some(&it.header) == rejected);
        if slot.is_none() {
            *slot = Some(Box::pin(self.fetch_token(app, user)).await?);
        }
        Ok(slot.as_ref().map(|token| token.header.clone()))
    }

    pub fn forget_token(&self, user: &str) {
        lock(&self.tokens.held).remove(user);
        self.directory.forget_companies();
    }

    pub fn consent_page(&self) -> Result<Url, Cause> {
        let app = self.delegated_app()?;
        let mut page = self.entra_url(app, "authorize")?;
        page.query_pairs_mut()
            .append_pair("client_id", &app.client_id)
            .append_pair("scope", &lasting_scope(app))
            .append_pair("prompt", "select_account");
        Ok(page)
    }

    pub async fn redeem(&self, grant: &[(&str, &str)]) -> Result<SecretString, Cause> {
        let app = self.delegated_app()?;
        match self.ask_entra(app, grant).await? {
            Answer::Granted { refresh_token, .. } => {
                refresh_token.map(Into::into).ok_or_else(|| {
                    Cause::SignIn("Entra gave no refresh token. Grant `offline_access`.".to_owned())
                })
            }
            Answer::Refused { error, error_description } => {
                Err(refusal(app, &error, &error_description))
            }
        }
    }

    fn delegated_app(&self) -> Result<&EntraApp, Cause> {
        match &self.settings.auth {
            Auth::Delegated(app) => Ok(app),
            _ => Err(Cause::SignIn("the connection's `auth.kind` is not `delegated`.".to_owned())),
        }
    }

    async fn fetch_token(&self, app: &EntraApp, user: &str) -> Result<Token, Cause> {
        let (vault, issued) = (&self.tokens.vault, Instant::now());
        let not_connected =
            || Cause::NotConnected { connection: self.name.clone(), user: user.to_owned() };
        let delegated = matches!(self.settings.auth, Auth::Delegated(_));
        let answer = if delegated {
            let stored = vault.refresh_token(&self.name, user).await;
            let stored = stored.map_err(Cause::SignIn)?.ok_or_else(not_connected)?;
            let scope = lasting_scope(app);
            let token = ("refresh_token", stored.expose_secret());
            self.ask_entra(app, &[("grant_type", "refresh_token"), ("scope", &scope), token]).await
        } else {
            self.ask_entra(app, &[("grant_type", "client_credentials"), ("scope", scope(app))])
                .await
        };
        match answer? {
            Answer::Granted { access_token, expires_in, refresh_token } => {
                if let Some(rotated) = refresh_token.filter(|_| delegated) {
                    let saved = vault.save_refresh_token(&self.name, user, rotated.into()).await;
                    saved.map_err(Cause::SignIn)?;
                }
                let usable_for = Duration::from_secs(expires_in - expires_in.div_ceil(10));
                Ok(Token { header: credential("Bearer", &access_token)?, issued, usable_for })
            }
            Answer::Refused { error, .. }
                if delegated && matches!(&*error, "invalid_grant" | "interaction_required") =>
            {
                Err(not_connected())
            }
            Answer::Refused { error, error_description } => {
                Err(refusal(app, &error, &error_description))
            }
        }
    }

    async fn ask_entra(&self, app: &EntraApp, grant: &[(&str, &str)]) -> Result<Answer, Cause> {
        let secret = self.secret(&app.client_secret_env).await?;
        let (authority, url) = (authority(app), self.entra_url(app, "token")?);
        let failure = |cause| {
            Cause::SignIn(format!(
                "{authority} gave no token ({cause}). Check `authority` and the network."
            ))
        };
        let http = self.tokens.http.get_or_init(|| client(&url)).clone().map_err(failure)?;
        let own = [("client_id", &*app.client_id), ("client_secret", secret.expose_secret())];
        let request = http.post(url).timeout(TIMEOUT).form(&[&own, grant].concat());
        let response = request.send().await.map_err(|error| failure(root_cause(error)))?;
        let status = response.status();
        let body = response.text().await.map_err(|error| failure(root_cause(error)))?;
        let mut answer = serde_json::from_str(&body).map_err(|_| failure(status.to_string()))?;
        if let Answer::Refused { error_description: text, .. } = &mut answer {
            *text = text.replace(secret.expose_secret(), "[secret]");
        }
        Ok(answer)
    }

    fn entra_url(&self, app: &EntraApp, endpoint: &str) -> Result<Url, Cause> {
        let (authority, tenant) = (authority(app), path::segment(&app.tenant));
        Url::parse(&format!("{authority}/{tenant}/oauth2/v2.0/{endpoint}"))
            .map_err(|error| Cause::SignIn(format!("`authority` is no address ({error}).")))
    }

    async fn secret(&self, name: &str) -> Result<SecretString, Cause> {
        let secret = self.tokens.vault.secret(name).await.map_err(Cause::SignIn)?;
        secret.ok_or_else(|| {
            Cause::SignIn(format!("the secret {name} is neither stored nor in the environment."))
        })
    }
}

fn authority(app: &EntraApp) -> &str {
    app.authority.as_deref().unwrap_or(AUTHORITY).trim_end_matches('/')
}

fn scope(app: &EntraApp) -> &str {
    app.scope.as_deref().unwrap_or(SCOPE)
}

/// Asks for a refresh token too.
fn lasting_scope(app: &EntraApp) -> String {
    format!("{} offline_access", scope(app))
}

fn refusal(app: &EntraApp, error: &str, description: &str) -> Cause {
    Cause::SignIn(format!(
        "Entra answered {error} ({}). Check `tenant`, `client_id`, and the secret in {}.",
        description.lines().next().unwrap_or_default(),
        app.client_secret_env
    ))
}

fn credential(scheme: &str, value: &str) -> Result<HeaderValue, Cause> {
    let mut header = HeaderValue::try_from(format!("{scheme} {value}"))
        .map_err(|_| Cause::SignIn("the token is not valid in a header.".to_owned()))?;
    header.set_sensitive(true);
    Ok(header)
}
