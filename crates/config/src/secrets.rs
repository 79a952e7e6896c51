//! Where each secret that a configuration names is sent.

use url::Url;

use crate::problem::KeyPath;
use crate::{Auth, Config, EntraApp};

pub struct SecretUse<'a> {
    pub name: &'a str,
    /// Of the key that names it.
    pub path: KeyPath,
    /// The origin of its server, or the kind of provider that has only one.
    recipient: String,
}

impl SecretUse<'_> {
    /// `None` if `older` does not use the secret.
    pub fn is_redirected_from(&self, older: &Config) -> Option<bool> {
        let mut earlier = older.secret_uses();
        earlier.retain(|it| it.name == self.name);
        (!earlier.is_empty()).then(|| earlier.iter().all(|it| it.recipient != self.recipient))
    }
}

impl Config {
    /// The secrets that would now go to another server than any that they went to in `older`.
    pub fn redirected_secrets(&self, older: &Self) -> Vec<SecretUse<'_>> {
        let mut uses = self.secret_uses();
        uses.retain(|it| it.is_redirected_from(older) == Some(true));
        uses
    }

    pub fn secret_uses(&self) -> Vec<SecretUse<'_>> {
        let mut uses = Uses(Vec::new());
        for (name, it) in &self.providers {
            let address = it.endpoint.clone().unwrap_or_else(|| format!("{:?}", it.kind));
            uses.add(&["providers", name, "api_key_env"], it.api_key_env.as_ref(), &address);
            uses.add_app(&["providers", name, "entra"], it.entra.as_ref());
        }
        for (name, it) in &self.connections {
            match &it.auth {
                Auth::None {} => {}
                Auth::Basic { key_env, .. } => {
                    uses.add(&["connections", name, "auth", "key_env"], Some(key_env), &it.url)
                }
                Auth::ClientCredentials(app) | Auth::Delegated(app) => {
                    uses.add_app(&["connections", name, "auth"], Some(app))
                }
            }
        }
        for (configuration, tools) in &self.tool_configurations {
            for (name, it) in &tools.tools {
                let path = ["tool_configurations", configuration, "tools", name, "token_env"];
                uses.add(&path, it.token_env.as_ref(), it.url.as_deref().unwrap_or_default());
            }
        }
        if let Some(it) = &self.sign_in {
            uses.add(&["sign_in", "client_secret_env"], Some(&it.client_secret_env), &it.issuer);
        }
        if let Some(it) = &self.notifications.mail {
            uses.add(
                &["notifications", "mail", "password_env"],
                it.password_env.as_ref(),
                &it.host,
            );
            uses.add_app(&["notifications", "mail", "entra"], it.entra.as_ref());
        }
        uses.0
    }
}

struct Uses<'a>(Vec<SecretUse<'a>>);

impl<'a> Uses<'a> {
    fn add(&mut self, path: &[&str], name: Option<&'a String>, address: &str) {
        let recipient =
            Url::parse(address).map_or(address.to_owned(), |it| it.origin().ascii_serialization());
        let path = path.iter().map(|it| it.to_string()).collect();
        self.0.extend(name.map(|name| SecretUse { name, path, recipient }));
    }

    fn add_app(&mut self, path: &[&str], app: Option<&'a EntraApp>) {
        let Some(app) = app else { return };
        let path = [path, &["client_secret_env"]].concat();
        self.add(&path, Some(&app.client_secret_env), app.authority());
    }
}
