//! Someone who has shown who they are, and the one table of what that lets them ask for.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use countersign_config::Role;
use countersign_store::Store;
use countersign_table::unknown;

use crate::{Error, Result};

/// It holds the roles that its user had when it was made, so make one for each request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Principal {
    /// The node that made it. In another store, the same name may be someone else.
    node: Arc<str>,
    name: Arc<str>,
    roles: Vec<Role>,
    credential: Credential,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Credential {
    Session {
        /// It was begun by a link a short while ago, and so may set a password without the old one.
        may_reset_password: bool,
    },
    Token(Vec<Scope>),
    Operator,
}

/// A part of the product that a principal may or may not open. What they can do with Business
/// Central once inside is for the gate to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Authority {
    /// See the runs, requests and files that they have a part in.
    View,
    /// Start and stop runs.
    Work,
    /// Decide approvals and settle unknown writes.
    Approve,
    /// Have an outside model call an agent's verbs.
    Mcp,
    /// Their own password, tokens and Business Central account.
    Account,
    /// Read the metrics.
    Monitor,
    /// Read the audit trail and the configuration.
    Audit,
    /// Change the configuration and its secrets.
    Administer,
}

impl Authority {
    /// A token needs one of these. With none, no token will do.
    pub fn scopes(self) -> &'static [Scope] {
        match self {
            Self::View => &[Scope::Run, Scope::Approve],
            Self::Work => &[Scope::Run],
            Self::Approve => &[Scope::Approve],
            Self::Mcp => &[Scope::Mcp],
            Self::Account => &[],
            Self::Monitor => &[Scope::Metrics, Scope::Admin],
            Self::Audit | Self::Administer => &[Scope::Admin],
        }
    }

    /// The user needs one of these. With none, any user will do.
    fn roles(self) -> &'static [Role] {
        match self {
            Self::View | Self::Work | Self::Approve | Self::Mcp | Self::Account => &[],
            Self::Monitor | Self::Audit => &[Role::Auditor, Role::Admin],
            Self::Administer => &[Role::Admin],
        }
    }

    pub(crate) fn check_roles(self, user: &str, held: &[Role]) -> Result<()> {
        let roles = self.roles();
        if roles.is_empty() || roles.iter().any(|role| held.contains(role)) {
            return Ok(());
        }
        Err(Error::MissingRole { user: user.to_owned(), roles })
    }
}

impl Principal {
    pub(crate) fn new(store: &Store, name: &str, roles: Vec<Role>, credential: Credential) -> Self {
        Self { node: store.node().into(), name: name.into(), roles, credential }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_from(&self, store: &Store) -> bool {
        *self.node == *store.node()
    }

    pub(crate) fn require(&self, authority: Authority) -> Result<()> {
        match &self.credential {
            Credential::Operator => return Ok(()),
            Credential::Session { .. } => {}
            Credential::Token(held) => {
                let wanted = authority.scopes();
                if !wanted.iter().any(|scope| held.contains(scope)) {
                    return Err(wanted
                        .first()
                        .map_or(Error::NeedsSession, |it| Error::MissingScope(*it)));
                }
            }
        }
        authority.check_roles(&self.name, &self.roles)
    }

    pub fn has(&self, authority: Authority) -> bool {
        self.require(authority).is_ok()
    }

    pub fn is_operator(&self) -> bool {
        self.credential == Credential::Operator
    }

    /// Whether a program holds it, which may pass on what anyone has written.
    pub fn is_token(&self) -> bool {
        matches!(self.credential, Credential::Token(_))
    }

    /// Whether they may set a password without giving the current one.
    pub fn may_reset_password(&self) -> bool {
        self.credential == Credential::Session { may_reset_password: true }
    }
}

/// What a token may be used for.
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

    /// What its holder must be able to do by their roles, for the scope to be of any use.
    pub fn authority(self) -> Authority {
        match self {
            Self::Run => Authority::Work,
            Self::Approve => Authority::Approve,
            Self::Admin => Authority::Audit,
            Self::Mcp => Authority::Mcp,
            Self::Metrics => Authority::Monitor,
        }
    }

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
