//! A user's own Business Central account, for connections with delegated sign-in.

use countersign_config::Auth;
use countersign_journal::Administration;
use secrecy::SecretString;

use super::flow::{Callback, Flow};
use crate::runtime::sign_in_name;
use crate::{Error, Result, Runtime};

impl Runtime {
    /// Each delegated connection, and whether the user has connected an account to it.
    pub async fn own_connections(&self, user: &str) -> Result<Vec<(String, bool)>> {
        let mut own = Vec::new();
        for (name, connection) in &self.deployment().await?.config().connections {
            if matches!(connection.auth, Auth::Delegated(_)) {
                let token = self.store().secret(&sign_in_name(name, user)).await;
                own.push((name.clone(), matches!(token, Ok(Some(_)))));
            }
        }
        Ok(own)
    }

    /// The address to which to send the browser.
    pub async fn begin_connecting(
        &self,
        connection: &str,
        user: &str,
        flow: &Flow,
    ) -> Result<String> {
        let deployment = self.deployment().await?;
        let page = deployment.erp.consent_page(deployment.connection(Some(connection))?)?;
        Ok(flow.departure(page, &sign_in_name(connection, user)))
    }

    pub async fn finish_connecting(
        &self,
        connection: &str,
        user: &str,
        flow: &Flow,
        callback: Callback,
    ) -> Result<()> {
        let grant = flow.grant(callback, &sign_in_name(connection, user))?;
        let grant: Vec<_> = grant.iter().map(|(name, value)| (*name, value.as_str())).collect();
        let token = self.deployment().await?.erp.redeem(connection, &grant).await?;
        self.connect(connection, user, token).await
    }

    /// Keeps a user's refresh token. One that Business Central does not take leaves their earlier
    /// one in place.
    pub async fn connect(&self, connection: &str, user: &str, token: SecretString) -> Result<()> {
        let deployment = self.deployment().await?;
        deployment.user(user)?;
        deployment.connection(Some(connection))?;
        if !self.own_connections(user).await?.iter().any(|(name, _)| name == connection) {
            let reason = format!(
                "`{connection}` does not use delegated sign-in, so it takes no user's token."
            );
            return Err(Error::Invalid(reason));
        }
        let earlier = self.store().secret(&sign_in_name(connection, user)).await.ok().flatten();
        self.replace_token(connection, user, Some(token)).await?;
        if let Err(error) = deployment.erp.companies(connection, user).await {
            self.replace_token(connection, user, earlier).await?;
            return Err(error.into());
        }
        let event = Administration::Connected { connection: connection.to_owned() };
        Ok(self.store().record(user, event).await?)
    }

    /// Another node may go on with the access token that it holds, until that expires.
    pub async fn disconnect(&self, connection: &str, user: &str) -> Result<()> {
        self.replace_token(connection, user, None).await
    }

    async fn replace_token(
        &self,
        connection: &str,
        user: &str,
        token: Option<SecretString>,
    ) -> Result<()> {
        let name = sign_in_name(connection, user);
        match token {
            Some(token) => self.store().set_secret(&name, token).await?,
            None => self.store().remove_secret(&name).await?,
        }
        self.deployment().await?.erp.forget_token(connection, user);
        Ok(())
    }
}
