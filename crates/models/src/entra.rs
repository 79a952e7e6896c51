//! An app's own token from Microsoft Entra ID, which Azure OpenAI takes in place of a key.

use std::time::{Duration, Instant};

use countersign_config::EntraApp;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::Mutex;
use url::Url;

use crate::endpoint::{Key, below, client};
use crate::fault::{Fault, Kind};

const AUTHORITY: &str = "https://login.microsoftonline.com";
const SCOPE: &str = "https://cognitiveservices.azure.com/.default";
const TIMEOUT: Duration = Duration::from_secs(30);
const CHECK_THE_APP: &str = "check `tenant`, `client_id` and the secret under `entra`";

pub struct Entra {
    app: EntraApp,
    secret: Key,
    url: Url,
    http: reqwest::Client,
    /// Held while a token is fetched, so that only one is.
    held: Mutex<Option<Token>>,
}

struct Token {
    value: SecretString,
    issued: Instant,
    usable_for: Duration,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Granted { access_token: String, expires_in: u64 },
    Refused { error: String, error_description: Option<String> },
}

impl Entra {
    pub fn new(app: &EntraApp, secret: Option<&SecretString>) -> Result<Self, String> {
        let authority = Url::parse(app.authority.as_deref().unwrap_or(AUTHORITY))
            .map_err(|_| "the `authority` under `entra` must be a URL")?;
        Ok(Self {
            app: app.clone(),
            secret: Key::new("client_secret_env", &app.client_secret_env, secret)?,
            url: below(&authority, &[&app.tenant, "oauth2", "v2.0", "token"]),
            http: client(&authority, |builder| builder.timeout(TIMEOUT))?,
            held: Mutex::default(),
        })
    }

    pub async fn token(&self) -> Result<SecretString, Fault> {
        let mut held = self.held.lock().await;
        let token = match held.take().filter(|it| it.issued.elapsed() < it.usable_for) {
            Some(token) => token,
            None => self.fetch().await?,
        };
        Ok(held.insert(token).value.clone())
    }

    /// The next request gets a new token, which has any role that the app was given meanwhile.
    pub async fn forget(&self) {
        self.held.lock().await.take();
    }

    async fn fetch(&self) -> Result<Token, Fault> {
        let no_token = |cause: String| {
            let authority = self.url.origin().ascii_serialization();
            Fault::new(Kind::Unreachable, format!("{authority} gave no token: {cause}"))
        };
        let unreachable = |error| no_token(Fault::caused_by(Kind::Unreachable, &error).detail);
        let (issued, secret) = (Instant::now(), self.secret.value.expose_secret());
        let request = self.http.post(self.url.clone()).form(&[
            ("grant_type", "client_credentials"),
            ("scope", self.app.scope.as_deref().unwrap_or(SCOPE)),
            ("client_id", &self.app.client_id),
            ("client_secret", secret),
        ]);
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        let answer = response.json().await.ok().filter(|_| !status.is_server_error());
        match answer.ok_or_else(|| no_token(format!("HTTP {}", status.as_u16())))? {
            Answer::Granted { access_token, expires_in } => {
                let usable_for = Duration::from_secs(expires_in / 10 * 9);
                Ok(Token { value: access_token.into(), issued, usable_for })
            }
            Answer::Refused { error, error_description } => {
                let why = error_description.as_deref().and_then(|it| it.lines().next());
                let detail = format!("Entra answered {error}: {}", why.unwrap_or_default());
                Err(Fault::new(Kind::Setup(CHECK_THE_APP), detail.replace(secret, "[secret]")))
            }
        }
    }
}
