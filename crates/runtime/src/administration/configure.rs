//! Versions of the configuration.

use std::time::Duration;

use countersign_config::{Agent, Config, DataConnection, Loaded, Problem, Problems, Role};
use countersign_policy::Fault;
use countersign_store::ConfigurationChange;
use countersign_table::unknown;
use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::deployment::Deployment;
use crate::setup::Setup;
use crate::{Error, Result, Runtime};

const MOST_VERSIONS_LISTED: usize = 200;
/// A server that is down must not keep a configuration from being applied.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Applied {
    pub version: u64,
    /// Empty if nothing changed, and then no version was added.
    pub difference: String,
    pub warnings: Vec<String>,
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
        let (stored, mut difference) = (config.to_stored(), config.difference(current.config()));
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
        let warnings = warnings.into_iter().map(|it| it.message).collect();
        Ok(Applied { warnings, ..self.apply(author, &loaded.config, based_on).await? })
    }

    /// A tool that had already ceased to fit is only a warning, or with two such tools neither
    /// could be repaired.
    async fn verify_change(
        &self,
        loaded: &Loaded,
        older: &Config,
        user: &str,
    ) -> Result<Vec<Problem>> {
        if binds_alike(&loaded.config, older) {
            return Ok(loaded.warnings.clone());
        }
        let problems = match self.verify(loaded, user).await {
            Err(Error::Configuration(Problems(problems))) => problems,
            other => return other,
        };
        let mut before = Loaded::default();
        before.config = older.clone();
        let Err(Error::Configuration(Problems(known))) = self.verify(&before, user).await else {
            return Err(Problems(problems).into());
        };
        let is_known = |it: &Problem| known.iter().any(|old| old.message == it.message);
        let (old, new): (Vec<_>, Vec<_>) = problems.into_iter().partition(is_known);
        if new.is_empty() {
            return Ok([loaded.warnings.clone(), old].concat());
        }
        Err(Problems(new).into())
    }

    /// Replaces one named entry of a section, such as `users` and `ana`, or removes it.
    pub async fn edit(
        &self,
        author: &str,
        section: &str,
        name: &str,
        entry: Option<&RawValue>,
        based_on: Option<u64>,
    ) -> Result<Applied> {
        let (version, config) = self.configuration(None).await?;
        let (mut sections, mut entries) = split(&config, section)?;
        match entry {
            Some(entry) => drop(entries.insert(name.to_owned(), entry.to_owned())),
            None => {
                drop(entries.shift_remove(name).ok_or_else(|| no_entry(section, name, &entries))?)
            }
        }
        sections.insert(section.to_owned(), to_raw_value(&entries)?);
        // Lines of the text put together here would mean nothing to the caller.
        let unplaced = |Problems(problems)| {
            Problems(problems.into_iter().map(|it| Problem { line: None, ..it }).collect())
        };
        let loaded =
            countersign_config::parse(&serde_json::to_string(&sections)?).map_err(unplaced)?;
        self.submit(author, loaded, based_on.or(Some(version))).await.map_err(|error| match error {
            Error::Configuration(problems) => unplaced(problems).into(),
            other => other,
        })
    }

    /// One named entry of a section, with the version in force.
    pub async fn entry(&self, section: &str, name: &str) -> Result<(u64, Box<RawValue>)> {
        let (version, config) = self.configuration(None).await?;
        let (_, entries) = split(&config, section)?;
        Ok((version, entries.get(name).ok_or_else(|| no_entry(section, name, &entries))?.clone()))
    }

    /// Adds what a file exported from BC defines. The warnings list what could not be mapped.
    pub async fn import(&self, author: &str, name: &str, bytes: &[u8]) -> Result<Applied> {
        let imported = countersign_config::import::file(name, bytes)?;
        let (version, mut config) = self.configuration(None).await?;
        config.merge(imported.config)?;
        Ok(Applied {
            warnings: imported.unmapped,
            ..self.apply(author, &config, Some(version)).await?
        })
    }

    /// Applies an earlier version again, as a new one.
    pub async fn restore(&self, author: &str, version: u64) -> Result<Applied> {
        let (earlier, current) =
            (self.stored_configuration(version).await?, self.deployment().await?);
        keep_an_administrator(&earlier, current.config())?;
        self.apply(author, &earlier, Some(current.version)).await
    }

    /// Holds a configuration to what its connections declare. A tool that does not fit is an
    /// error; a connection that cannot be asked is among the warnings returned.
    pub async fn verify(&self, loaded: &Loaded, user: &str) -> Result<Vec<Problem>> {
        let (mut errors, mut warnings) = (Vec::new(), loaded.warnings.clone());
        let Ok(faults) = tokio::time::timeout(PATIENCE, self.faults(&loaded.config, user)).await
        else {
            let message =
                "Business Central did not answer in time, so tools were not checked against it.";
            warnings.push(loaded.problem(&["connections"], message.to_owned()));
            return Ok(warnings);
        };
        let mut unreachable = IndexSet::new();
        for (configuration, tool, fault) in faults? {
            match fault {
                Fault::Unreachable(cause) => drop(unreachable.insert(cause)),
                Fault::Setting { key, message } => {
                    let path = ["tool_configurations", &configuration, "tools", &tool, key];
                    errors.push(loaded.problem(&path, format!("{tool}: {message}")));
                }
            }
        }
        let unchecked = |cause| {
            loaded.problem(
                &["connections"],
                format!("Tools were not checked against Business Central. {cause}"),
            )
        };
        warnings.extend(unreachable.into_iter().map(unchecked));
        if errors.is_empty() { Ok(warnings) } else { Err(Problems(errors).into()) }
    }

    /// Each tool that cannot be bound, by configuration and service name: as every agent has it,
    /// and as it stands alone if no agent does.
    pub(super) async fn faults(
        &self,
        config: &Config,
        user: &str,
    ) -> Result<Vec<(String, String, Fault)>> {
        let deployment = Deployment::new(
            0,
            with_spare_agents(config),
            &self.deployment().await?.erp,
            self.store(),
        );
        let mut faults = Vec::new();
        for agent in deployment.config().agents.keys() {
            for entry in Setup::bind(&deployment, agent, user).await.catalogue.entries() {
                let Some(fault) = entry.fault() else { continue };
                let found = (entry.configuration.clone(), entry.name.clone(), fault.clone());
                if !faults.contains(&found) {
                    faults.push(found);
                }
            }
        }
        Ok(faults)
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

/// Whether the two agree in all that tools are bound by, so that BC need not be asked.
fn binds_alike(a: &Config, b: &Config) -> bool {
    a.connections == b.connections
        && a.tool_configurations == b.tool_configurations
        && a.profiles == b.profiles
        && a.agents == b.agents
}

/// JSON whose values keep their digits.
type Entries = IndexMap<String, Box<RawValue>>;

/// The configuration's sections, and the entries of one of them.
fn split(config: &Config, section: &str) -> Result<(Entries, Entries)> {
    let schema = schemars::schema_for!(Config);
    let properties = schema.get("properties").and_then(|it| it.as_object()).into_iter().flatten();
    let names: Vec<&str> =
        properties.filter(|(_, it)| it["type"] == "object").map(|(name, _)| &**name).collect();
    if !names.contains(&section) {
        return Err(Error::NotFound(unknown("section", section, names)));
    }
    let sections: Entries = serde_json::from_str(&serde_json::to_string(config)?)?;
    let entries = serde_json::from_str(sections.get(section).map_or("{}", |it| it.get()))?;
    Ok((sections, entries))
}

fn no_entry(section: &str, name: &str, entries: &Entries) -> Error {
    Error::NotFound(unknown(
        &format!("entry of {section}"),
        name,
        entries.keys().map(String::as_str),
    ))
}

/// The id of the agent that [`with_spare_agents`] adds for a tool configuration.
pub(super) fn spare_agent(configuration: &str) -> String {
    format!("/{configuration}")
}

/// Adds an agent for each active tool configuration, which has that alone and no rights, so that
/// its tools can be bound whether or not a real agent uses them.
pub(super) fn with_spare_agents(config: &Config) -> Config {
    let mut config = config.clone();
    for name in config.tool_configurations.keys() {
        let tool_configurations = vec![DataConnection::from(name.as_str())];
        config.agents.insert(spare_agent(name), Agent { tool_configurations, ..Agent::default() });
    }
    config
}
