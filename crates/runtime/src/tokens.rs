//! API tokens and their scopes.

use std::fmt;
use std::str::FromStr;

use countersign_config::Role;
use countersign_store::Token;
use countersign_table::unknown;
use secrecy::SecretString;

use crate::{Error, Result, Runtime};

const MOST_LABEL_CHARACTERS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Start runs, and read one's own.
    Run,
    /// Decide approvals and settle unknown writes.
    Approve,
    /// What the user's roles allow: the configuration and the audit trail.
    Admin,
    /// For MCP clients. It goes with no other, so that a client's model cannot approve its own call.
    Mcp,
    /// Read `/metrics`, and nothing else.
    Metrics,
}

impl Scope {
    const ALL: [Self; 5] = [Self::Run, Self::Approve, Self::Admin, Self::Mcp, Self::Metrics];

    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Approve => "approve",
            Self::Admin => "admin",
            Self::Mcp => "mcp",
            Self::Metrics => "metrics",
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|scope| scope.name() == name);
        found.ok_or_else(|| unknown("scope", name, Self::ALL.map(Self::name)))
    }
}

/// Whoever holds a token.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bearer {
    pub user: String,
    pub scopes: Vec<Scope>,
}

impl Runtime {
    /// Returns the token, which cannot be had again.
    pub async fn issue_token(
        &self,
        by: &str,
        user: &str,
        label: &str,
        scopes: &[Scope],
    ) -> Result<SecretString> {
        self.user(user).await?;
        if label.chars().count() > MOST_LABEL_CHARACTERS || label.contains(char::is_control) {
            return Err(Error::Invalid(format!(
                "A token's label is one line of at most {MOST_LABEL_CHARACTERS} characters."
            )));
        }
        if scopes.is_empty() {
            return Err(Error::Invalid("A token needs at least one scope.".to_owned()));
        }
        if scopes.contains(&Scope::Mcp) && scopes.iter().any(|scope| *scope != Scope::Mcp) {
            let reason = "An mcp token can hold no other scope, so that a client's model cannot approve its own call.";
            return Err(Error::Invalid(reason.to_owned()));
        }
        if scopes.contains(&Scope::Admin) || scopes.contains(&Scope::Metrics) {
            self.require_role(user, &[Role::Admin, Role::Auditor]).await?;
        }
        let scopes: Vec<String> = scopes.iter().map(Scope::to_string).collect();
        Ok(self.store().issue_token(by, user, label, &scopes).await?)
    }

    /// Oldest first.
    pub async fn tokens_of(&self, user: &str) -> Result<Vec<Token>> {
        Ok(self.store().tokens().await?.into_iter().filter(|token| token.holder == user).collect())
    }

    pub async fn revoke_own_token(&self, user: &str, id: &str) -> Result<()> {
        if !self.tokens_of(user).await?.iter().any(|token| token.id == id) {
            return Err(Error::NotFound("You have no such token.".to_owned()));
        }
        Ok(self.store().revoke_token(user, id).await.map(drop)?)
    }

    /// `None` for a token that is unknown or revoked, or whose user has been removed.
    pub async fn authenticate(&self, token: &str) -> Result<Option<Bearer>> {
        let Some(token) = self.store().token(token).await? else { return Ok(None) };
        let scopes = token.scopes.iter().filter_map(|scope| scope.parse().ok()).collect();
        let exists = self.deployment().await?.config().users.contains_key(&token.holder);
        if exists {
            self.pace(&token.holder)?;
        }
        Ok(exists.then_some(Bearer { user: token.holder, scopes }))
    }
}
