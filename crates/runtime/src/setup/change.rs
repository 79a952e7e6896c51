//! The one way in which the configuration changes.

use countersign_config::{Code, Config, Loaded, Problem, Role, Warnings};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::Setup;
use crate::account::replace_refresh_token;
use crate::{Error, Result};

/// A whole configuration that is to be put in force.
#[derive(Default)]
pub struct Revision {
    /// With the files and lines that it came from, if it has any.
    pub loaded: Loaded,
    /// It is refused unless this is still the latest version.
    pub based_on: Option<u64>,
    pub tool_check: ToolCheck,
}

/// How a configuration's tools are held to what Business Central declares. If it cannot be asked,
/// that is only ever a warning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ToolCheck {
    /// Any tool that does not fit refuses the change.
    All,
    /// Only a tool that the change stops from fitting refuses it. Otherwise, with two tools that
    /// do not fit, neither could be repaired.
    #[default]
    Changed,
    /// A tool that does not fit is a warning. This is for what its author cannot edit first.
    Warn,
    Skip,
}

impl Revision {
    pub fn of(config: Config) -> Self {
        let mut revision = Self::default();
        revision.loaded.config = config;
        revision
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Applied {
    pub version: u64,
    /// Empty if nothing changed, and then no version was added.
    pub difference: String,
    #[serde(flatten, serialize_with = "worded_and_as_data")]
    #[schemars(with = "Warnings")]
    pub warnings: Vec<Problem>,
}

fn worded_and_as_data<S: Serializer>(
    warnings: &[Problem],
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    Warnings::of(warnings).serialize(to)
}

impl Setup {
    /// Puts a configuration in force, for runs in flight too. Every change comes through here.
    pub async fn apply(&self, revision: Revision) -> Result<Applied> {
        let Revision { loaded, based_on, tool_check } = revision;
        let config = &loaded.config;
        config.validate()?;
        let current = self.node.deployment().await?;
        if based_on.is_some_and(|version| version != current.version) {
            return Err(Error::StaleVersion(current.version));
        }
        let mut warnings = self.verify_offline(&loaded);
        if has_administrator(current.config()) && !has_administrator(config) {
            // Only the operator could undo it, so only the operator may do it.
            if !self.principal.is_operator() {
                return Err(Error::LastAdministrator);
            }
            let warning = "No user is an administrator now, so nobody can open Setup.";
            warnings.push(loaded.problem(Code::Unusable, &["users"], warning.to_owned()));
        }
        warnings.extend(self.verifier(current.clone()).verify(&loaded, tool_check).await?);

        let stored = config.to_stored();
        let mut difference = config.difference(current.config()).to_string();
        if stored == current.config().to_stored() {
            return Ok(Applied { version: current.version, difference, warnings });
        }
        if difference.is_empty() {
            difference.push_str("The order of entries changed.");
        }
        let store = &self.node.store;
        let saving =
            store.save_configuration(self.user(), stored, difference.clone(), current.version);
        let version = saving.await?;
        self.forget_removed_users(current.config(), config).await?;
        Ok(Applied { version, difference, warnings })
    }

    /// Applies the configuration in force as someone has edited it. Switching Allow Write
    /// Operations off then also resets each tool's write settings.
    pub async fn submit(&self, mut loaded: Loaded, based_on: Option<u64>) -> Result<Applied> {
        loaded.config.reset_switched_off(self.node.deployment().await?.config());
        self.apply(Revision { loaded, based_on, tool_check: ToolCheck::Changed }).await
    }

    /// Adds what a file exported from BC defines. The warnings list what could not be mapped.
    pub async fn import(&self, name: &str, bytes: &[u8]) -> Result<Applied> {
        let imported = countersign_config::import::file(name, bytes)?;
        let unmapped = imported.warnings();
        let (version, mut config) = self.configuration(None).await?;
        config.merge(imported.config)?;
        let revision = Revision {
            based_on: Some(version),
            tool_check: ToolCheck::Warn,
            ..Revision::of(config)
        };
        let applied = self.apply(revision).await?;
        Ok(Applied { warnings: [unmapped, applied.warnings].concat(), ..applied })
    }

    /// Applies an earlier version again, as a new one.
    pub async fn restore(&self, version: u64) -> Result<Applied> {
        let (_, earlier) = self.configuration(Some(version)).await?;
        self.apply(Revision { tool_check: ToolCheck::Warn, ..Revision::of(earlier) }).await
    }

    async fn forget_removed_users(&self, before: &Config, after: &Config) -> Result<()> {
        self.node.access.forget_removed(&self.principal, before, after).await?;
        for user in before.users.keys().filter(|user| !after.users.contains_key(*user)) {
            for connection in before.connections.keys() {
                replace_refresh_token(&self.node, connection, user, None).await?;
            }
        }
        Ok(())
    }
}

fn has_administrator(config: &Config) -> bool {
    config.users.values().any(|user| user.roles.contains(&Role::Admin))
}
