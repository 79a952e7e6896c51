//! Holds a configuration to what its connections declare.

use std::time::Duration;

use countersign_config::{Agent, Config, DataConnection, Loaded, Problem, Problems};
use countersign_policy::Fault;
use indexmap::IndexSet;

use crate::deployment::Deployment;
use crate::setup::Setup;
use crate::{Error, Result, Runtime};

/// A server that is down must not keep a configuration from being applied.
const PATIENCE: Duration = Duration::from_secs(30);

impl Runtime {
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

    /// A tool that had already ceased to fit is only a warning, or with two such tools neither
    /// could be repaired.
    pub(super) async fn verify_change(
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
}

/// Whether the two agree in all that tools are bound by, so that BC need not be asked.
fn binds_alike(a: &Config, b: &Config) -> bool {
    a.connections == b.connections
        && a.tool_configurations == b.tool_configurations
        && a.profiles == b.profiles
        && a.agents == b.agents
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
