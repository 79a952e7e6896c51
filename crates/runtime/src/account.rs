//! What users look after themselves: their absences, their password, their tokens, and their own Business Central
//! account for connections with delegated sign-in.

use std::sync::Arc;

use countersign_config::{Absence, Auth, Config, User};
use countersign_journal::Administration;
use jiff::civil::Date;
use secrecy::SecretString;

use crate::{Callback, Error, Flow, Node, Principal, Result, Scope, Setup, Token};

pub(crate) const MOST_ABSENCES: usize = 50;

#[derive(Clone)]
pub struct Account {
    node: Arc<Node>,
    principal: Principal,
}

impl Account {
    pub(crate) fn new(node: Arc<Node>, principal: Principal) -> Self {
        Self { node, principal }
    }

    /// Their entry in the configuration, with all their groups and what those give them, and
    /// without the absences that are over.
    pub async fn profile(&self) -> Result<User> {
        let (deployment, user) = (self.node.deployment().await?, self.principal.name());
        let config = deployment.config();
        let mut own = deployment.user(user)?.clone();
        let today = config.day_at(self.node.store.now());
        own.absences.retain(|it| it.to >= today);
        Ok(User {
            groups: config.groups_of(user).map(str::to_owned).collect(),
            roles: config.roles_of(user),
            permission_sets: config.permission_sets_of(user),
            substitute: config.substitute_of(user, "", Date::MIN).map(str::to_owned),
            ..own
        })
    }

    /// The other active users, of whom any can be their substitute.
    pub async fn colleagues(&self) -> Result<Vec<String>> {
        let deployment = self.node.deployment().await?;
        let others = deployment
            .config()
            .users
            .iter()
            .filter(|(name, it)| it.active && *name != self.principal.name());
        Ok(others.map(|(name, _)| name.clone()).collect())
    }

    /// Replaces their absences, in a new version of the configuration.
    pub async fn set_absences(&self, absences: Vec<Absence>) -> Result<()> {
        let user = self.principal.name();
        self.node.deployment().await?.user(user)?;
        if absences.len() > MOST_ABSENCES {
            return Err(Error::TooManyAbsences);
        }
        let setup = Setup::new(self.node.clone(), self.principal.clone());
        let set = |config: &mut Config| {
            config.users.get_mut(user).into_iter().for_each(|it| it.absences.clone_from(&absences));
        };
        setup.learn(set).await.map(drop)
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        Ok(self.node.access.sessions.end(self.principal.name(), session).await?)
    }

    pub async fn has_password(&self) -> Result<bool> {
        Ok(self.node.access.passwords.is_set(self.principal.name()).await?)
    }

    /// Ends all their sessions, and returns the secret of a new one.
    pub async fn change_password(
        &self,
        current: SecretString,
        new: SecretString,
    ) -> Result<SecretString> {
        Ok(self.node.access.passwords.change(&self.principal, current, new).await?)
    }

    /// Oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        Ok(self.node.access.tokens.held_by(self.principal.name()).await?)
    }

    /// Returns the token, which cannot be had again.
    pub async fn issue_token(&self, label: &str, scopes: &[Scope]) -> Result<SecretString> {
        let Self { node, principal } = self;
        Ok(node.access.tokens.issue(principal, principal.name(), label, scopes).await?)
    }

    pub async fn revoke_token(&self, id: &str) -> Result<()> {
        Ok(self.node.access.tokens.revoke_own(&self.principal, id).await?)
    }

    /// Each delegated connection, and whether they have connected an account to it.
    pub async fn connections(&self) -> Result<Vec<(String, bool)>> {
        let mut own = Vec::new();
        for (name, connection) in &self.node.deployment().await?.config().connections {
            if matches!(connection.auth, Auth::Delegated(_)) {
                own.push((name.clone(), self.refresh_token(name).await.is_some()));
            }
        }
        Ok(own)
    }

    /// The address to which to send the browser.
    pub async fn begin_connecting(&self, connection: &str, flow: &Flow) -> Result<String> {
        let deployment = self.node.deployment().await?;
        let page = deployment.erp.consent_page(deployment.connection(Some(connection))?)?;
        Ok(flow.departure(page, &refresh_token_name(connection, self.principal.name())))
    }

    pub async fn finish_connecting(
        &self,
        connection: &str,
        flow: &Flow,
        callback: Callback,
    ) -> Result<()> {
        let grant = flow.grant(callback, &refresh_token_name(connection, self.principal.name()))?;
        let grant: Vec<_> = grant.iter().map(|(name, value)| (*name, value.as_str())).collect();
        let token = self.node.deployment().await?.erp.redeem(connection, &grant).await?;
        self.connect(connection, token).await
    }

    /// Keeps their refresh token. One that Business Central does not take leaves their earlier one
    /// in place.
    pub async fn connect(&self, connection: &str, token: SecretString) -> Result<()> {
        let user = self.principal.name();
        let deployment = self.node.deployment().await?;
        deployment.user(user)?;
        deployment.connection(Some(connection))?;
        if !self.connections().await?.iter().any(|(name, _)| name == connection) {
            return Err(Error::NotDelegated(connection.to_owned()));
        }
        let earlier = self.refresh_token(connection).await;
        replace_refresh_token(&self.node, connection, user, Some(token)).await?;
        if let Err(error) = deployment.erp.companies(connection, user).await {
            replace_refresh_token(&self.node, connection, user, earlier).await?;
            return Err(error.into());
        }
        let event = Administration::Connected { connection: connection.to_owned() };
        Ok(self.node.store.record(user, event).await?)
    }

    /// Another node may go on with the access token that it holds, until that expires.
    pub async fn disconnect(&self, connection: &str) -> Result<()> {
        replace_refresh_token(&self.node, connection, self.principal.name(), None).await
    }

    /// One that was stored under another secret key counts as none.
    async fn refresh_token(&self, connection: &str) -> Option<SecretString> {
        let name = refresh_token_name(connection, self.principal.name());
        self.node.store.secret(&name).await.ok().flatten()
    }
}

/// The name under which it is stored, which therefore cannot change.
pub(crate) fn refresh_token_name(connection: &str, user: &str) -> String {
    format!("refresh token of {user:?} for {connection:?}")
}

pub(crate) async fn replace_refresh_token(
    node: &Node,
    connection: &str,
    user: &str,
    token: Option<SecretString>,
) -> Result<()> {
    let name = refresh_token_name(connection, user);
    match token {
        Some(token) => node.store.set_secret(&name, token).await?,
        None => node.store.remove_secret(&name).await?,
    }
    node.deployment().await?.erp.forget_token(connection, user);
    Ok(())
}
