//! How people are told of what waits for them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EntraApp, is_default};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notifications {
    /// Each user who has an `email` gets their own notices.
    #[serde(skip_serializing_if = "is_default")]
    pub mail: Option<MailServer>,
    /// Each gets everyone's notices.
    #[serde(skip_serializing_if = "is_default")]
    pub webhooks: IndexMap<String, Webhook>,
    /// Between reminders of a request that still waits. 24 if absent, and with 0 there are none.
    #[serde(skip_serializing_if = "is_default")]
    pub remind_hours: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MailServer {
    pub host: String,
    /// 587 if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub port: Option<u32>,
    /// If absent: `implicit` on port 465, `none` on this machine, and otherwise `starttls`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tls: Option<MailTls>,
    /// The sender's address.
    pub from: String,
    /// Who signs in, if not `from`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub password_env: Option<String>,
    /// For Microsoft 365: signs in as an app, in place of a password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entra: Option<EntraApp>,
    /// Notices hold the record, its amount and people's comments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MailTls {
    Starttls,
    Implicit,
    None,
}

impl MailServer {
    pub fn port(&self) -> u16 {
        self.port.and_then(|it| it.try_into().ok()).unwrap_or(587)
    }

    pub fn tls(&self) -> MailTls {
        self.tls.unwrap_or(match self.port() {
            465 => MailTls::Implicit,
            _ if self.is_loopback() => MailTls::None,
            _ => MailTls::Starttls,
        })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.host == "localhost"
            || self.host.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    pub kind: WebhookKind,
    /// Its address is a secret, since whoever has that can post.
    pub url_env: String,
    /// For `json`: the key with which each request is signed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret_env: Option<String>,
    /// Notices hold the record, its amount and people's comments. Its readers may have no right to those.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WebhookKind {
    Teams,
    Slack,
    Json,
}
