//! Holds a configuration to what its connections declare.

use std::sync::Arc;
use std::time::Duration;

use countersign_config::{Code, Config, Loaded, Problem, Problems};
use countersign_engine::Deployment;
use countersign_policy::BindError;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{Revision, ToolCheck};
use crate::inspection::with_spare_agents;
use crate::{Inspection, Result};

/// A server that is down must not keep a configuration from being applied.
const PATIENCE: Duration = Duration::from_secs(30);

/// A tool that cannot be bound, as one agent has it.
struct Unbound {
    agent: String,
    configuration: String,
    tool: String,
    fault: BindError,
}

/// A tool's setting that does not fit what its connection declares.
struct Misfit {
    problem: Problem,
    /// What was written that does not fit. It tells two faults at one path apart.
    written: Value,
}

impl Misfit {
    fn is_same(&self, other: &Self) -> bool {
        self.problem.path == other.problem.path
            && self.problem.code == other.problem.code
            && self.written == other.written
    }
}

#[derive(Default)]
struct Survey {
    misfits: Vec<Misfit>,
    /// A warning for each reason why Business Central could not be asked.
    unchecked: Vec<Problem>,
}

pub(super) struct Verifier<'a> {
    /// Its connections keep their tokens and metadata.
    pub current: Arc<Deployment>,
    /// Who signs in to a connection that is delegated.
    pub user: &'a str,
}

impl Inspection {
    /// What keeps the tools in force from working, as Business Central tells it now.
    pub async fn faults(&self) -> Result<Vec<Problem>> {
        let current = self.node.deployment().await?;
        let loaded = Revision::of(current.config().clone()).loaded;
        let Survey { misfits, unchecked } =
            Verifier { current, user: self.user() }.survey(&loaded).await;
        Ok([problems(misfits), unchecked].concat())
    }
}

impl Verifier<'_> {
    /// Gives the warnings, or the tools that refuse the configuration.
    pub async fn verify(&self, loaded: &Loaded, check: ToolCheck) -> Result<Vec<Problem>> {
        let older = self.current.config();
        let is_needed = match check {
            ToolCheck::All => true,
            ToolCheck::Changed | ToolCheck::Warn => !binds_alike(&loaded.config, older),
            ToolCheck::Skip => false,
        };
        if !is_needed {
            return Ok(Vec::new());
        }
        let Survey { misfits, unchecked } = self.survey(loaded).await;
        let mut known = Vec::new();
        if check == ToolCheck::Changed && !misfits.is_empty() {
            known = self.survey(&Revision::of(older.clone()).loaded).await.misfits;
        }
        let is_tolerated =
            |it: &Misfit| check == ToolCheck::Warn || known.iter().any(|old| old.is_same(it));
        let (tolerated, refused): (Vec<_>, Vec<_>) = misfits.into_iter().partition(is_tolerated);
        if !refused.is_empty() {
            return Err(Problems(problems(refused)).into());
        }
        Ok([problems(tolerated), unchecked].concat())
    }

    async fn survey(&self, loaded: &Loaded) -> Survey {
        let unchecked = |why: String| loaded.problem(Code::Unchecked, &["connections"], why);
        let Ok(unbound) = tokio::time::timeout(PATIENCE, self.unbound(&loaded.config)).await else {
            let why =
                "Business Central did not answer in time, so tools were not checked against it.";
            return Survey { unchecked: vec![unchecked(why.to_owned())], ..Survey::default() };
        };
        let mut misfits = Vec::new();
        let mut causes = IndexSet::new();
        for it in &unbound {
            match &it.fault {
                BindError::Unreachable(cause) => {
                    causes.insert(format!(
                        "Tools were not checked against Business Central. {cause}"
                    ));
                }
                BindError::Setting { key, message } => {
                    let path = ["tool_configurations", &it.configuration, "tools", &it.tool, key];
                    let message = format!("{}: {message}", it.tool);
                    let problem = loaded.problem(Code::DoesNotFit, &path, message);
                    misfits.push(Misfit { problem, written: it.written(key, &loaded.config) });
                }
            }
        }
        Survey { misfits, unchecked: causes.into_iter().map(unchecked).collect() }
    }

    /// Each tool that cannot be bound, by configuration and service name, once for each fault.
    pub async fn faults(&self, config: &Config) -> Vec<(String, String, BindError)> {
        let unbound = self.unbound(config).await;
        distinct(unbound.into_iter().map(|it| (it.configuration, it.tool, it.fault)))
    }

    /// Tries each tool as every agent has it, and as it stands alone.
    async fn unbound(&self, config: &Config) -> Vec<Unbound> {
        let deployment = self.current.trial(with_spare_agents(config));
        let mut unbound = Vec::new();
        for agent in deployment.config().agents.keys() {
            for (_, entry) in deployment.bind(agent, self.user).await.all_tools() {
                unbound.extend(entry.fault().map(|fault| Unbound {
                    agent: agent.clone(),
                    configuration: entry.configuration.clone(),
                    tool: entry.name.clone(),
                    fault: fault.clone(),
                }));
            }
        }
        unbound
    }
}

impl Unbound {
    /// The setting under `key`, with those that say which object it is held to.
    fn written(&self, key: &str, config: &Config) -> Value {
        let configuration = config.tool_configurations.get(&self.configuration);
        let Some(tool) = configuration.and_then(|it| it.tools.get(&self.tool)) else {
            return Value::Null;
        };
        let object = tool.object(&self.tool);
        let setting = match key {
            // This one is the agent's setting, and not the tool's.
            "profile" => {
                let name = config.agents.get(&self.agent).and_then(|it| it.profile.as_ref());
                json!(name.and_then(|name| config.profiles.get(name)?.objects.get(object)))
            }
            _ => json!(tool)[key].take(),
        };
        json!([setting, tool.kind, tool.route(), object, tool.object_id, tool.parent])
    }
}

/// Agents that share a tool share its faults, which are reported once.
fn problems(misfits: Vec<Misfit>) -> Vec<Problem> {
    distinct(misfits.into_iter().map(|it| it.problem))
}

fn distinct<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in all {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

/// Whether the two agree in all that tools are bound by, so that BC need not be asked.
fn binds_alike(a: &Config, b: &Config) -> bool {
    a.connections == b.connections
        && a.tool_configurations == b.tool_configurations
        && a.profiles == b.profiles
        && a.agents == b.agents
}
