//! The OpenID Connect provider through which people sign in to the web app.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// For Microsoft Entra ID: `https://login.microsoftonline.com/TENANT_ID/v2.0`.
    pub issuer: String,
    pub client_id: String,
    pub client_secret_env: String,
    /// The claim that a user's `identity` must equal.
    #[serde(default, skip_serializing_if = "is_default")]
    pub claim: Claim,
    /// The provider's name on the sign-in page. `Microsoft` if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
}

/// Only claims that people cannot choose for themselves, as they may an email address.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    /// The object id in Microsoft Entra ID.
    #[default]
    Oid,
    /// The subject, which every provider gives.
    Sub,
    /// The user principal name, which the tenant's administrators set.
    Upn,
}

impl Claim {
    pub fn same(self, one: &str, other: &str) -> bool {
        self.folded(one) == self.folded(other)
    }

    /// Subjects are opaque, so their case counts.
    pub(crate) fn folded(self, identity: &str) -> String {
        if self == Self::Sub { identity.to_owned() } else { identity.to_ascii_lowercase() }
    }
}
