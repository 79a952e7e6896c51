//! Versions of the configuration.

use countersign_config::{Config, Loaded, Problem, Role, Warnings};
use countersign_store::ConfigurationChange;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::{Error, Result, Runtime};

const MOST_VERSIONS_LISTED: usize = 200;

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

impl Runtime {
    /// That version, or the one in force, with its number.
    pub async fn configuration(&self, version: Option<u64>) -> Result<(u64, Config)> {
        match version {
            Some(version) => Ok((version, self.stored_configuration(version).await?)),
            None => self.deployment().await.map(|it| (it.version, it.config().clone())),
        }
    }

    pub(crate) async fn stored_configuration(&self, version: u64) -> Result<Config> {
        let stored = self.store().configuration(Some(version)).await?;
        let stored = stored.ok_or_else(|| {
            Error::NotFound(format!("The configuration has no version {version}."))
        })?;
        Config::from_stored(&stored.body).map_err(|error| Error::Internal(error.to_string()))
    }

    /// Latest first.
    pub async fn history(&self) -> Result<Vec<ConfigurationChange>> {
        Ok(self.store().configuration_history(MOST_VERSIONS_LISTED).await?)
    }

    /// Makes `config` the one in force, for runs in flight too. With `based_on`, it conflicts
    /// unless that is still the latest version.
    pub async fn apply(
        &self,
        author: &str,
        config: &Config,
        based_on: Option<u64>,
    ) -> Result<Applied> {
        config.validate()?;
        let current = self.deployment().await?;
        if based_on.is_some_and(|version| version != current.version) {
            return Err(Error::Conflict(format!(
                "The configuration has changed: version {} is in force.",
                current.version
            )));
        }
        let stored = config.to_stored();
        let mut difference = config.difference(current.config()).to_string();
        if stored == current.config().to_stored() {
            return Ok(Applied { version: current.version, difference, warnings: Vec::new() });
        }
        if difference.is_empty() {
            difference.push_str("The order of entries changed.");
        }
        let version = self
            .store()
            .save_configuration(author, stored, difference.clone(), current.version)
            .await?;
        self.forget_removed(author, current.config(), config).await?;
        Ok(Applied { version, difference, warnings: Vec::new() })
    }

    /// Verifies and applies a configuration that was edited by the API or on a page, where
    /// switching Allow Write Operations off also resets each tool's write settings.
    pub async fn submit(
        &self,
        author: &str,
        mut loaded: Loaded,
        based_on: Option<u64>,
    ) -> Result<Applied> {
        let current = self.deployment().await?;
        loaded.config.reset_switched_off(current.config());
        keep_an_administrator(&loaded.config, current.config())?;
        let warnings = self.verify_change(&loaded, current.config(), author).await?;
        Ok(Applied { warnings, ..self.apply(author, &loaded.config, based_on).await? })
    }

    /// Adds what a file exported from BC defines. The warnings list what could not be mapped.
    pub async fn import(&self, author: &str, name: &str, bytes: &[u8]) -> Result<Applied> {
        let imported = countersign_config::import::file(name, bytes)?;
        let warnings = imported.warnings();
        let (version, mut config) = self.configuration(None).await?;
        config.merge(imported.config)?;
        Ok(Applied { warnings, ..self.apply(author, &config, Some(version)).await? })
    }

    /// Applies an earlier version again, as a new one.
    pub async fn restore(&self, author: &str, version: u64) -> Result<Applied> {
        let earlier = self.stored_configuration(version).await?;
        let current = self.deployment().await?;
        keep_an_administrator(&earlier, current.config())?;
        self.apply(author, &earlier, Some(current.version)).await
    }
}

fn keep_an_administrator(config: &Config, older: &Config) -> Result<()> {
    let has_one = |it: &Config| it.users.values().any(|user| user.roles.contains(&Role::Admin));
    if has_one(older) && !has_one(config) {
        let message = "This would leave no administrator. Give another user that role first.";
        return Err(Error::Invalid(message.to_owned()));
    }
    Ok(())
}
