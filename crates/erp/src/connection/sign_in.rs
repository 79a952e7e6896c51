//! The `Authorization` header: basic, or an Entra token that is renewed before it expires.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_config::{Auth, EntraApp};
use countersign_outbound::entra::{self, EntraError, Issuer, Token};
use reqwest::header::HeaderValue;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::{Connection, lock};
use crate::{Cause, Vault};

const SCOPE: &str = "https://api.businesscentral.dynamics.com/.default";

pub struct Tokens {
    vault: Arc<dyn Vault>,
    issuer: OnceLock<Result<Issuer, EntraError>>,
    /// By identity. The inner lock is held while a token is fetched, so that only one is.
    held: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Option<Bearer>>>>>,
}

struct Bearer {
    header: HeaderValue,
    token: Token,
}

impl Tokens {
    pub fn new(vault: Arc<dyn Vault>) -> Self {
        Self { vault, issuer: OnceLock::new(), held: Mutex::default() }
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
        slot.take_if(|it| !it.token.is_fresh() || Some(&it.header) == rejected);
        if slot.is_none() {
            *slot = Some(Box::pin(self.fetch_token(app, user)).await?);
        }
        Ok(slot.as_ref().map(|bearer| bearer.header.clone()))
    }

    pub fn forget_token(&self, user: &str) {
        lock(&self.tokens.held).remove(user);
        self.directory.forget_companies();
    }

    pub fn consent_page(&self) -> Result<Url, Cause> {
        let app = self.delegated_app()?;
        let mut page = entra::address(app, "authorize").map_err(|it| refusal(app, &it))?;
        page.query_pairs_mut()
            .append_pair("client_id", &app.client_id)
            .append_pair("scope", &lasting_scope(app))
            .append_pair("prompt", "select_account");
        Ok(page)
    }

    pub async fn redeem(&self, grant: &[(&str, &str)]) -> Result<SecretString, Cause> {
        let app = self.delegated_app()?;
        let secret = self.secret(&app.client_secret_env).await?;
        let token = self.issuer(app)?.token(&secret, grant).await;
        token.map_err(|error| refusal(app, &error))?.refresh.ok_or_else(|| {
            Cause::SignIn("Entra gave no refresh token. Grant `offline_access`.".to_owned())
        })
    }

    fn delegated_app(&self) -> Result<&EntraApp, Cause> {
        match &self.settings.auth {
            Auth::Delegated(app) => Ok(app),
            _ => Err(Cause::SignIn("the connection's `auth.kind` is not `delegated`.".to_owned())),
        }
    }

    async fn fetch_token(&self, app: &EntraApp, user: &str) -> Result<Bearer, Cause> {
        let token = if matches!(self.settings.auth, Auth::Delegated(_)) {
            self.users_token(app, user).await?
        } else {
            let secret = self.secret(&app.client_secret_env).await?;
            let token = self.issuer(app)?.own_token(&secret, scope(app)).await;
            token.map_err(|error| refusal(app, &error))?
        };
        Ok(Bearer { header: credential("Bearer", token.access.expose_secret())?, token })
    }

    /// Spends the user's refresh token, and keeps the one that replaces it.
    async fn users_token(&self, app: &EntraApp, user: &str) -> Result<Token, Cause> {
        let (vault, scope) = (&self.tokens.vault, lasting_scope(app));
        let not_connected =
            || Cause::NotConnected { connection: self.name.clone(), user: user.to_owned() };
        let stored = vault.refresh_token(&self.name, user).await;
        let stored = stored.map_err(Cause::SignIn)?.ok_or_else(not_connected)?;
        let secret = self.secret(&app.client_secret_env).await?;
        let grant = [
            ("grant_type", "refresh_token"),
            ("scope", &scope),
            ("refresh_token", stored.expose_secret()),
        ];
        let mut token = match self.issuer(app)?.token(&secret, &grant).await {
            Err(EntraError::Refused { code, .. })
                if matches!(&*code, "invalid_grant" | "interaction_required") =>
            {
                return Err(not_connected());
            }
            answer => answer.map_err(|error| refusal(app, &error))?,
        };
        if let Some(rotated) = token.refresh.take() {
            let saved = vault.save_refresh_token(&self.name, user, rotated).await;
            saved.map_err(Cause::SignIn)?;
        }
        Ok(token)
    }

    fn issuer(&self, app: &EntraApp) -> Result<&Issuer, Cause> {
        let issuer = self.tokens.issuer.get_or_init(|| Issuer::new(app));
        issuer.as_ref().map_err(|error| refusal(app, error))
    }

    async fn secret(&self, name: &str) -> Result<SecretString, Cause> {
        let secret = self.tokens.vault.secret(name).await.map_err(Cause::SignIn)?;
        secret.ok_or_else(|| {
            Cause::SignIn(format!("the secret {name} is neither stored nor in the environment."))
        })
    }
}

fn scope(app: &EntraApp) -> &str {
    app.scope.as_deref().unwrap_or(SCOPE)
}

/// Asks for a refresh token too.
fn lasting_scope(app: &EntraApp) -> String {
    format!("{} offline_access", scope(app))
}

fn refusal(app: &EntraApp, error: &EntraError) -> Cause {
    Cause::SignIn(match error {
        EntraError::Refused { .. } => format!(
            "{error}. Check `tenant`, `client_id`, and the secret in {}.",
            app.client_secret_env
        ),
        _ => format!("{error}. Check `authority` and the network."),
    })
}

fn credential(scheme: &str, value: &str) -> Result<HeaderValue, Cause> {
    let mut header = HeaderValue::try_from(format!("{scheme} {value}"))
        .map_err(|_| Cause::SignIn("the token is not valid in a header.".to_owned()))?;
    header.set_sensitive(true);
    Ok(header)
}
