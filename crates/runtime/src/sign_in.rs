//! Showing who one is. This is all that a front end can do without a principal.

use std::net::IpAddr;
use std::sync::Arc;

use countersign_config::{Role, User};
use secrecy::SecretString;

use crate::{Callback, Error, Flow, LinkTarget, Node, Principal, Result, Revision, Setup};

/// Who the history says has added a user, or changed their groups.
const SIGN_IN_AUTHOR: &str = "sign_in";

/// Each way in returns the secret of a new session.
pub struct SignIn {
    node: Arc<Node>,
}

impl SignIn {
    pub(crate) fn new(node: Arc<Node>) -> Self {
        Self { node }
    }

    /// `None` for a token that is unknown or revoked, or whose user has been removed.
    pub async fn token_holder(&self, token: &str) -> Result<Option<Principal>> {
        self.counted(self.node.access.tokens.holder(token).await?)
    }

    /// `None` for a session that is unknown or over, or whose user has been removed.
    pub async fn session_holder(&self, secret: &str) -> Result<Option<Principal>> {
        self.counted(self.node.access.sessions.holder(secret).await?)
    }

    /// Each request shows its credential, so this is where requests are counted.
    fn counted(&self, principal: Option<Principal>) -> Result<Option<Principal>> {
        if let Some(principal) = &principal {
            self.node.engine.admission.count_request(principal.name())?;
        }
        Ok(principal)
    }

    pub async fn has_users(&self) -> Result<bool> {
        Ok(self.node.access.links.has_users().await?)
    }

    /// `from` is the address that the attempt comes from, where that is known.
    pub async fn by_password(
        &self,
        name: &str,
        password: SecretString,
        from: Option<IpAddr>,
    ) -> Result<SecretString> {
        Ok(self.node.access.passwords.sign_in(name, password, from).await?)
    }

    /// The name of the configured identity provider, if there is one.
    pub async fn identity_provider(&self) -> Result<Option<String>> {
        Ok(self.node.access.openid.provider_name().await?)
    }

    /// The address to which to send the browser.
    pub async fn begin_openid(&self, flow: &Flow) -> Result<String> {
        Ok(self.node.access.openid.begin(flow).await?)
    }

    pub async fn by_openid(&self, flow: &Flow, callback: Callback) -> Result<SecretString> {
        let Node { access, .. } = &*self.node;
        let vouched = access.openid.verify(flow, callback).await?;
        let deployment = self.node.deployment().await?;
        if deployment.config().groups.values().any(|it| it.identity.is_some()) {
            let setup = Setup::new(self.node.clone(), access.operator(SIGN_IN_AUTHOR));
            setup.learn(|config| drop(config.admit(vouched.arrival()))).await?;
            // A newcomer has no rights until then. If it fails, they are read again shortly.
            let is_new = self.node.deployment().await?.config().users.len()
                > deployment.config().users.len();
            if is_new && let Err(error) = setup.read_rights_from_erp().await {
                tracing::warn!(%error, "a new user's rights could not be read");
            }
        }
        Ok(access.openid.sign_in(vouched).await?)
    }

    /// Looks at a link without using it up. The error says why it is no good.
    pub async fn link_target(&self, secret: &str) -> Result<LinkTarget> {
        Ok(self.node.access.links.target(secret).await?)
    }

    pub async fn by_link(&self, secret: &str) -> Result<SecretString> {
        Ok(self.node.access.links.sign_in(secret).await?)
    }

    /// Adds an administrator to a configuration that has no users, and signs them in. A name or
    /// password that is refused leaves the link good.
    pub async fn as_first_administrator(
        &self,
        secret: &str,
        name: &str,
        password: SecretString,
    ) -> Result<SecretString> {
        let Node { access, .. } = &*self.node;
        let current = self.node.deployment().await?;
        if name.is_empty() {
            return Err(Error::NameMissing);
        }
        let mut config = current.config().clone();
        config.users.insert(name.to_owned(), User { roles: vec![Role::Admin], ..User::default() });
        config.validate()?;
        let principal = access.links.claim_first(secret, name, &password).await?;
        let revision = Revision { based_on: Some(current.version), ..Revision::of(config) };
        Setup::new(self.node.clone(), principal.clone()).apply(revision).await?;
        Ok(access.passwords.change(&principal, SecretString::default(), password).await?)
    }
}
