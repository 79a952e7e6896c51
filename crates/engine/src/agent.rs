//! One agent under one configuration: its tools and its gate.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use countersign_config::{Agent, ToolType};
use countersign_erp::{Erp, ErpError};
use countersign_journal::Prefix;
use countersign_policy::{BindError, Catalogue, Company, Gate, Object, Policy, mask};
use countersign_store::Store;
use futures::future::{BoxFuture, join_all};

use crate::Files;
use crate::deployment::Deployment;

pub struct BoundAgent {
    pub version: u64,
    pub policy: Arc<Policy>,
    pub catalogue: Catalogue,
    pub settings: Agent,
    pub erp: Erp,
    /// The one of the agent's several companies that `catalogue` is bound in.
    pub company: Option<Company>,
    /// The tool configurations that list that company. The others are bound in their default.
    pub(crate) configurations: HashSet<String>,
    /// The agent in its other companies. Only the binding in the default company has them.
    pub(crate) others: Vec<Arc<BoundAgent>>,
    pub(crate) store: Store,
    pub(crate) files: Arc<Files>,
    /// By user and workload type.
    pub(crate) prefixes: Mutex<Prefixes>,
}

type Prefixes = HashMap<(String, Option<String>), Arc<tokio::sync::OnceCell<Digested>>>;
pub(crate) type Digested = (Arc<Prefix>, String);

impl BoundAgent {
    pub(crate) fn bind<'a>(
        deployment: &'a Deployment,
        id: &'a str,
        delegated_by: &'a [String],
        user: &'a str,
    ) -> BoxFuture<'a, Self> {
        Box::pin(async move {
            let config = deployment.config();
            // An agent that has been removed has no users, so the gate denies its runs in flight.
            let settings = config.agents.get(id).cloned().unwrap_or_default();
            let down = connections_down(deployment, &settings, user).await;
            let mut binder =
                Binder { deployment, id, settings: &settings, delegated_by, user, down };
            let mut companies = config.companies_of(&settings).into_iter();
            let mut bound = binder.bind(companies.next()).await;
            for company in companies {
                bound.others.push(Arc::new(binder.bind(Some(company)).await));
            }
            bound
        })
    }

    pub fn is_complete(&self) -> bool {
        let mut entries = self.bindings().flat_map(|it| it.catalogue.entries());
        !entries.any(|entry| matches!(entry.bound, Err(BindError::Unreachable(_))))
    }

    pub fn gate<'a>(&'a self, user: &'a str) -> Gate<'a> {
        Gate { policy: &self.policy, catalogue: &self.catalogue, user }
    }

    /// In the time zone of the agent's first connection.
    pub fn today(&self) -> jiff::civil::Date {
        let zone =
            self.catalogue.entries().find_map(|entry| Some(&entry.bound.as_ref().ok()?.zone));
        zone.unwrap_or(&jiff::tz::TimeZone::UTC).to_datetime(self.store.now()).date()
    }

    /// BC's words as the model may read them. `known` is what the model sent.
    pub fn masked(&self, message: &str, known: &str) -> String {
        if self.catalogue.hides_fields() { mask(message, known) } else { message.to_owned() }
    }

    pub fn explain(&self, error: &ErpError) -> String {
        error.for_model(&|message| self.masked(message, ""))
    }
}

struct Binder<'a> {
    deployment: &'a Deployment,
    id: &'a str,
    settings: &'a Agent,
    delegated_by: &'a [String],
    user: &'a str,
    /// By connection.
    down: HashMap<&'a str, BindError>,
}

impl Binder<'_> {
    /// `chosen` is one of the agent's several companies, as it is configured.
    async fn bind(&mut self, chosen: Option<&str>) -> BoundAgent {
        let Self { deployment, id, settings, user, .. } = *self;
        let config = deployment.config();
        let mut objects: HashMap<&str, Result<Object, BindError>> = HashMap::new();
        let mut configurations = HashSet::new();
        for (configuration_name, configuration, name, tool) in config.tools_of(settings) {
            if tool.kind == ToolType::Mcp {
                let object = deployment.erp.resolve_mcp(name, tool).await;
                objects.insert(name, object.map_err(|it| BindError::Unreachable(it.to_string())));
                continue;
            }
            let Some((connection, _)) = config.connection_of(configuration) else { continue };
            if tool.kind == ToolType::Agent {
                continue;
            }
            let listed = chosen.filter(|it| configuration.offers_company(it));
            configurations.extend(listed.map(|_| configuration_name.to_owned()));
            let company = listed.or(configuration.default_company());
            let object = match self.down.get(connection) {
                Some(fault) => Err(fault.clone()),
                None => deployment
                    .erp
                    .resolve(connection, company, name, tool, user)
                    .await
                    .map_err(fault),
            };
            // One wait for a connection that is down is enough.
            if let Err(fault @ BindError::Unreachable(_)) = &object {
                self.down.insert(connection, fault.clone());
            }
            objects.insert(name, crate::verbs::run_report::check(config, tool).and(object));
        }
        let mut catalogue = Catalogue::bind(config, id, |name| {
            let missing = || BindError::Setting {
                key: "type",
                message: format!("{name} is no object of Business Central."),
            };
            objects.get(name).cloned().unwrap_or_else(|| Err(missing()))
        });
        catalogue.delegated_by = self.delegated_by.to_vec();
        BoundAgent {
            version: deployment.version,
            policy: deployment.policy.clone(),
            erp: deployment.erp.clone(),
            store: deployment.store.clone(),
            files: deployment.files.clone(),
            prefixes: Mutex::default(),
            company: chosen.map(|written| company(written, objects.values().flatten())),
            others: Vec::new(),
            settings: settings.clone(),
            configurations,
            catalogue,
        }
    }
}

/// As Business Central spells it. While that cannot be asked, what was written is name and id.
fn company<'a>(written: &str, mut objects: impl Iterator<Item = &'a Object>) -> Company {
    match objects.find(|object| object.company.is(written)) {
        Some(object) => object.company.clone(),
        None => Company { id: written.to_owned(), name: written.to_owned() },
    }
}

/// Asks all of the agent's connections at once, so that the waits for them do not add up.
async fn connections_down<'a>(
    deployment: &'a Deployment,
    agent: &'a Agent,
    user: &str,
) -> HashMap<&'a str, BindError> {
    let config = deployment.config();
    let mut connections = HashSet::new();
    for (_, configuration, _, tool) in config.tools_of(agent) {
        if tool.kind.is_in_a_company() {
            connections.extend(config.connection_of(configuration).map(|(name, _)| name));
        }
    }
    let connections = Vec::from_iter(connections);
    let asking: Vec<_> = connections.iter().map(|it| deployment.erp.companies(it, user)).collect();
    let answers = connections.into_iter().zip(join_all(asking).await);
    let faults = answers.filter_map(|(name, answer)| Some((name, fault(answer.err()?))));
    faults.filter(|(_, fault)| matches!(fault, BindError::Unreachable(_))).collect()
}

fn fault(error: ErpError) -> BindError {
    match error.is_misconfiguration() {
        true => BindError::Setting { key: "object", message: error.to_string() },
        false => BindError::Unreachable(error.to_string()),
    }
}
