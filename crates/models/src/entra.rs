//! An app's own token from Microsoft Entra ID, which Azure OpenAI takes in place of a key.

use countersign_config::EntraApp;
use countersign_outbound::entra::{EntraError, Issuer, Token};
use secrecy::SecretString;
use tokio::sync::Mutex;

use crate::endpoint::Key;
use crate::fault::{Fault, Kind};

const SCOPE: &str = "https://cognitiveservices.azure.com/.default";
const CHECK_THE_APP: &str = "check `tenant`, `client_id` and the secret under `entra`";

pub struct Entra {
    issuer: Issuer,
    secret: Key,
    scope: String,
    /// Held while a token is fetched, so that only one is.
    held: Mutex<Option<Token>>,
}

impl Entra {
    pub fn new(app: &EntraApp, secret: Option<&SecretString>) -> Result<Self, String> {
        Ok(Self {
            issuer: Issuer::new(app).map_err(|error| error.to_string())?,
            secret: Key::new("client_secret_env", &app.client_secret_env, secret)?,
            scope: app.scope.as_deref().unwrap_or(SCOPE).to_owned(),
            held: Mutex::default(),
        })
    }

    pub async fn token(&self) -> Result<SecretString, Fault> {
        let mut held = self.held.lock().await;
        let token = match held.take().filter(Token::is_fresh) {
            Some(token) => token,
            None => self.issuer.own_token(&self.secret.value, &self.scope).await.map_err(fault)?,
        };
        Ok(held.insert(token).access.clone())
    }

    /// The next request gets a new token, which has any role that the app was given meanwhile.
    pub async fn forget(&self) {
        self.held.lock().await.take();
    }
}

fn fault(error: EntraError) -> Fault {
    let kind = match error {
        EntraError::Silent { .. } => Kind::Unreachable,
        EntraError::Address(_) | EntraError::Refused { .. } => Kind::Setup(CHECK_THE_APP),
    };
    Fault::new(kind, error.to_string())
}
