//! API tokens.

use countersign_store::{Store, Token};
use secrecy::SecretString;

use crate::principal::Credential;
use crate::users::Users;
use crate::{Error, Principal, Result, Scope};

pub(crate) const MOST_LABEL_CHARACTERS: usize = 100;

pub struct Tokens {
    store: Store,
    users: Users,
}

impl Tokens {
    pub(crate) fn new(store: Store, users: Users) -> Self {
        Self { store, users }
    }

    /// Returns the token, which cannot be had again.
    pub async fn issue(
        &self,
        by: &Principal,
        holder: &str,
        label: &str,
        scopes: &[Scope],
    ) -> Result<SecretString> {
        let roles = self.users.roles(holder).await?;
        if label.chars().count() > MOST_LABEL_CHARACTERS || label.contains(char::is_control) {
            return Err(Error::TokenLabel);
        }
        if scopes.is_empty() {
            return Err(Error::NoScope);
        }
        if scopes.contains(&Scope::Mcp) && scopes.iter().any(|scope| *scope != Scope::Mcp) {
            return Err(Error::McpScopeNotAlone);
        }
        scopes.iter().try_for_each(|scope| scope.authority().check_roles(holder, &roles))?;
        let scopes: Vec<String> = scopes.iter().map(Scope::to_string).collect();
        Ok(self.store.issue_token(by.name(), holder, label, &scopes).await?)
    }

    /// Oldest first.
    pub async fn all(&self) -> Result<Vec<Token>> {
        Ok(self.store.tokens().await?)
    }

    pub async fn held_by(&self, user: &str) -> Result<Vec<Token>> {
        Ok(self.all().await?.into_iter().filter(|token| token.holder == user).collect())
    }

    pub async fn revoke(&self, by: &Principal, id: &str) -> Result<()> {
        let was_there = self.store.revoke_token(by.name(), id).await?;
        was_there.then_some(()).ok_or_else(|| Error::NoToken(id.to_owned()))
    }

    pub async fn revoke_own(&self, holder: &Principal, id: &str) -> Result<()> {
        if !self.held_by(holder.name()).await?.iter().any(|token| token.id == id) {
            return Err(Error::NoOwnToken);
        }
        self.revoke(holder, id).await
    }

    /// `None` for a token that is unknown or revoked, or whose user has been removed.
    pub async fn holder(&self, secret: &str) -> Result<Option<Principal>> {
        let Some(token) = self.store.token(secret).await? else { return Ok(None) };
        let scopes = token.scopes.iter().filter_map(|scope| scope.parse().ok()).collect();
        self.users.principal(&token.holder, Credential::Token(scopes)).await
    }
}
