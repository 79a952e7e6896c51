//! Tries each connection, tool and provider for real, and writes nothing to Business Central.

mod books;
mod causes;
mod failed;
mod notices;
mod posting;
mod tools;

use countersign_config::{Config, ProviderKind, ToolType};
use countersign_engine::{Deployment, arguments};
use countersign_journal::{Message, Prefix, VerbSchema};
use countersign_models::{Request, Settings};
use countersign_table::Unknown;
use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use self::causes::explain;
pub(crate) use self::failed::FailedTests;
use self::tools::{check_servers, check_tools};
use super::Setup;
use crate::inspection::with_spare_agents;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Nothing that is configured needs it.
    Skipped,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    pub subject: String,
    pub check: String,
    pub health: Health,
    pub detail: String,
}

impl Finding {
    fn of(subject: &str, check: &str, result: Result<String, impl ToString>) -> Self {
        let (health, detail) =
            result.map_or_else(|error| (Health::Failed, error.to_string()), |it| (Health::Ok, it));
        Self { subject: subject.to_owned(), check: check.to_owned(), health, detail }
    }

    fn skipped(subject: &str, check: &str, why: &str) -> Self {
        Self {
            health: Health::Skipped,
            ..Self::of(subject, check, Ok::<_, String>(why.to_owned()))
        }
    }
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Echo {
    word: String,
}

impl Setup {
    pub async fn doctor(&self) -> Result<Vec<Finding>> {
        let user = self.user();
        let current = self.node.deployment().await?;
        current.require_configured()?;
        current.refresh_metadata();
        let config = current.config();
        let deployment = current.trial(with_spare_agents(config));
        let faults = self.verifier(current.clone()).faults(config).await;
        let mut findings = Vec::new();
        for connection in config.connections.keys() {
            if check_connection(&deployment, connection, user, &mut findings).await {
                check_tools(&deployment, connection, &faults, user, &mut findings).await;
            }
        }
        check_servers(&deployment, &faults, &mut findings).await;
        for name in config.providers.keys() {
            findings.extend(check_provider(&current, name, None).await);
        }
        if config.rights_from_erp != Default::default() {
            let read =
                self.read_rights_from_erp().await.map(|()| "They are up to date.".to_owned());
            findings.push(Finding::of("users", "rights from Business Central", read));
        }
        findings.extend(self.undelivered_notices().await?);
        Ok(findings)
    }

    /// Signs in to one connection, and reads what it declares afresh.
    pub async fn test_connection(&self, name: &str) -> Result<Vec<Finding>> {
        let deployment = self.node.deployment().await?;
        let mut findings = Vec::new();
        deployment.refresh_metadata();
        check_connection(
            &deployment,
            deployment.connection(Some(name))?,
            self.user(),
            &mut findings,
        )
        .await;
        self.node.failed_tests.note(deployment.config(), "connections", name, &findings);
        Ok(findings)
    }

    /// Has `model`, or else each model that agents use of this provider, call a tool.
    pub async fn test_provider(&self, name: &str, model: Option<&str>) -> Result<Vec<Finding>> {
        let deployment = self.node.deployment().await?;
        if !deployment.config().providers.contains_key(name) {
            return Err(Error::NoEntry(Unknown::new(
                "provider",
                name,
                deployment.config().providers.keys(),
            )));
        }
        let findings = check_provider(&deployment, name, model).await;
        self.node.failed_tests.note(deployment.config(), "providers", name, &findings);
        Ok(findings)
    }
}

async fn check_provider(deployment: &Deployment, name: &str, model: Option<&str>) -> Vec<Finding> {
    let config = deployment.config();
    let subject = format!("provider {name}");
    let check = "tool call";
    let provider = &config.providers[name];
    let used = config.agents.values().flat_map(|agent| config.models_of(agent, None));
    let used = used.filter(|(used, ..)| *used == name).map(|(.., model)| model);
    let models: IndexSet<&str> = model.map_or_else(|| used.collect(), |it| [it].into());
    if provider.kind == ProviderKind::Scripted {
        return vec![Finding::skipped(&subject, check, "It is scripted: no model is connected.")];
    }
    if models.is_empty() {
        return vec![Finding::skipped(&subject, check, "No agent uses it.")];
    }
    let echo = VerbSchema {
        name: "echo".into(),
        description: "Repeat a word.".into(),
        parameters: arguments::schema::<Echo>(),
    };
    let prefix = Prefix {
        system: "You test a connection. Answer only by calling the tool.".into(),
        verbs: vec![echo],
    };
    let history = [Message::user("Call echo with the word: ready")];
    let mut findings = Vec::new();
    for model in models {
        let called = async {
            let client = deployment.model(name, provider).await?;
            let request = Request {
                model,
                prefix: &prefix,
                history: &history,
                settings: Settings::default(),
            };
            let turn =
                client.reply(request, &mut |_| ()).await.map_err(|error| error.to_string())?;
            match turn.calls.iter().any(|call| call.verb == "echo") {
                true => Ok(format!("{model} made the call.")),
                false => Err(format!(
                    "{model} answered without calling the tool. Choose a model, and a chat template, that can call tools."
                )),
            }
        };
        findings.push(Finding::of(&subject, check, called.await));
    }
    findings
}

fn configurations<'a>(
    config: &'a Config,
    connection: &'a str,
) -> impl Iterator<Item = (&'a String, &'a countersign_config::ToolConfiguration)> {
    let on_it = move |it| config.connection_of(it).is_some_and(|(name, _)| name == connection);
    config.tool_configurations.iter().filter(move |(_, it)| it.active && on_it(it))
}

/// Whether it is worth going on to its tools.
async fn check_connection(
    deployment: &Deployment,
    name: &str,
    user: &str,
    findings: &mut Vec<Finding>,
) -> bool {
    let erp = &deployment.erp;
    let subject = format!("connection {name}");
    let explained = |error| explain(&error, &deployment.config().connections[name], None);
    let companies = erp.companies(name, user).await.map_err(explained);
    let signed_in = companies.is_ok();
    findings.push(Finding::of(
        &subject,
        "sign-in",
        companies.map(|all| format!("It sees {} companies.", all.len())),
    ));
    if !signed_in {
        return false;
    }
    let configurations = || configurations(deployment.config(), name).map(|(_, it)| it);
    let mut companies: IndexSet<Option<&str>> =
        configurations().flat_map(|it| it.all_companies()).collect();
    companies.extend(companies.is_empty().then_some(None));
    for company in &companies {
        findings.push(Finding::of(
            &subject,
            "company",
            erp.company(name, *company, user).await.map(|it| it.name),
        ));
    }
    let company = companies.first().copied().flatten();
    let pages = erp.discover(name, company, ToolType::ApiPage, user).await.map_err(explained);
    findings.push(Finding::of(
        &subject,
        "metadata",
        pages.map(|all| format!("{} API pages and queries.", all.len())),
    ));
    let mut tools = configurations().flat_map(|it| it.tools.values());
    let needed = tools.any(countersign_config::ToolSettings::needs_companion);
    findings.push(match erp.companion_version(name, company, user).await {
        Ok(Some(version)) => {
            Finding::of(&subject, "companion", Ok::<_, String>(format!("Contract {version}.")))
        }
        _ if !needed => {
            Finding::skipped(&subject, "companion", "It does not answer, and no tool needs it.")
        }
        Ok(None) => {
            Finding::of(&subject, "companion", Err("It is not installed: see companion/README.md."))
        }
        Err(error) => Finding::of(&subject, "companion", Err(error)),
    });
    true
}
