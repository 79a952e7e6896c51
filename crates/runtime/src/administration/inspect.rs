//! What a configuration comes to: effective rights, schemas, and the words that a model is sent.

use countersign_config::{PermissionSet, Setting, ToolType};
use countersign_erp::Discovered;
use countersign_journal::{Layer, RunId, VerbSchema};
use countersign_policy::{Access, Stop, smallest_permission_set};
use countersign_table::{Kind, unknown};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Offer, Result, Runtime, describe, prompt};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct EffectiveRight {
    pub tool: String,
    pub object: String,
    pub company: Option<String>,
    /// `read`, `create`, `modify`, `delete` or an action's name.
    pub operation: String,
    /// `allowed`, `confirmation`, `denied`, or `unavailable` where BC lacks it or cannot be asked.
    pub verdict: &'static str,
    /// The layer that decided.
    pub layer: Option<Layer>,
    pub reason: String,
}

/// Exactly what the model is sent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Description {
    /// The tool's line in the prompt, or without a tool the whole system prompt.
    pub prompt: String,
    /// What `describe_tool` answers.
    pub description: Option<String>,
}

/// An object as its connection declares it, whatever the rules hide.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ToolSchema {
    pub object: String,
    pub company: String,
    pub fields: Vec<FieldSchema>,
    pub actions: Vec<String>,
    /// A report's saved request page XML.
    pub report_parameters: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FieldSchema {
    pub name: String,
    pub caption: Option<String>,
    pub kind: Kind,
    pub max_length: Option<usize>,
    pub choices: Vec<String>,
    pub key: bool,
}

impl Runtime {
    /// The verbs that `user` has through an agent.
    pub async fn verbs(&self, agent: Option<&str>, user: &str) -> Result<Vec<VerbSchema>> {
        let deployment = self.deployment().await?;
        let setup = deployment.setup(deployment.agent(agent)?.0, user).await;
        setup.gate(user).check_user()?;
        Ok(self.0.options.verbs.schemas(&Offer::new(&setup, user, None)))
    }

    pub async fn explain(&self, agent: Option<&str>, user: &str) -> Result<Vec<EffectiveRight>> {
        let deployment = self.deployment().await?;
        deployment.user(user)?;
        let setup = deployment.setup(deployment.agent(agent)?.0, user).await;
        let gate = setup.gate(user);
        let mut rights = Vec::new();
        for entry in setup.catalogue.entries() {
            let tool = entry.bound.as_ref().ok();
            for operation in entry.operations() {
                let access = operation.as_ref().map_or(Access::Read, Access::Write);
                let limits = || tool.map(|tool| tool.limits(access).join(" ")).unwrap_or_default();
                let (verdict, layer, reason) = match gate.setting(entry, access) {
                    Ok(Setting::OnConfirmation) => {
                        ("confirmation", Some(Layer::ToolSetting), limits())
                    }
                    Ok(_) => ("allowed", Some(Layer::ToolSetting), limits()),
                    Err(Stop::Denied { layer, reason }) => ("denied", Some(layer), reason),
                    Err(other) => {
                        let reason = entry.fault().map_or(other.to_string(), ToString::to_string);
                        ("unavailable", None, reason)
                    }
                };
                rights.push(EffectiveRight {
                    tool: entry.name.clone(),
                    object: entry.settings.object(&entry.name).to_owned(),
                    company: tool.map(|tool| tool.object.company.name.clone()),
                    operation: access.to_string(),
                    verdict,
                    layer,
                    reason,
                });
            }
        }
        Ok(rights)
    }

    pub async fn describe(
        &self,
        agent: Option<&str>,
        user: &str,
        tool: Option<&str>,
    ) -> Result<Description> {
        let deployment = self.deployment().await?;
        let setup = deployment.setup(deployment.agent(agent)?.0, user).await;
        let gate = setup.gate(user);
        gate.check_user()?;
        Ok(match tool.map(|name| gate.usable_entry(name)).transpose()? {
            None => Description { prompt: prompt::system(&setup, user, None), description: None },
            Some(entry) => Description {
                prompt: describe::in_brief(gate, entry),
                description: Some(describe::in_full(gate, entry)),
            },
        })
    }

    /// From the first tool configuration that has the tool, if none is named.
    pub async fn schema(
        &self,
        configuration: Option<&str>,
        name: &str,
        user: &str,
    ) -> Result<ToolSchema> {
        let deployment = self.deployment().await?;
        let config = deployment.config();
        let candidates = || {
            config
                .tool_configurations
                .iter()
                .filter(|(it, _)| configuration.is_none_or(|name| name == *it))
        };
        let found = candidates().find_map(|(_, it)| Some((it, it.tools.get(name)?)));
        let (configuration, tool) = found.ok_or_else(|| {
            Error::NotFound(unknown(
                "tool",
                name,
                candidates().flat_map(|(_, it)| it.tools.keys()).map(String::as_str),
            ))
        })?;
        let object = if tool.kind == ToolType::Mcp {
            deployment.erp.resolve_foreign(name, tool).await?
        } else {
            let connection = deployment.connection(configuration.connection.as_deref())?;
            let company = configuration.company.as_deref();
            deployment.erp.resolve(connection, company, name, tool, user).await?
        };
        let mut captions = deployment.erp.captions(&object, user).await.unwrap_or_default();
        let fields = object.fields().iter().enumerate().map(|(at, field)| FieldSchema {
            name: field.name.clone(),
            caption: captions.remove(&field.name),
            kind: field.kind,
            max_length: field.max_length,
            choices: field
                .choices
                .iter()
                .flat_map(|it| it.iter())
                .map(|(member, _)| member.to_string())
                .collect(),
            key: object.set.key.contains(&at),
        });
        Ok(ToolSchema {
            object: object.set.name.clone(),
            company: object.company.name.clone(),
            fields: fields.collect(),
            actions: object.set.actions.iter().map(|action| action.name.clone()).collect(),
            report_parameters: tool.report_parameters.clone(),
        })
    }

    /// The objects of one kind that a connection offers.
    pub async fn discover(
        &self,
        connection: Option<&str>,
        company: Option<&str>,
        kind: ToolType,
        user: &str,
    ) -> Result<Vec<Discovered>> {
        let deployment = self.deployment().await?;
        if kind == ToolType::Mcp {
            return crate::foreign::discover(&deployment, connection).await;
        }
        Ok(deployment.erp.discover(deployment.connection(connection)?, company, kind, user).await?)
    }

    /// The names of the companies that a connection sees.
    pub async fn companies(&self, connection: &str, user: &str) -> Result<Vec<String>> {
        let companies = self.deployment().await?.erp.companies(connection, user).await?;
        Ok(companies.into_iter().map(|company| company.name).collect())
    }

    /// Forgets what the connections have declared, on this node.
    pub async fn refresh_metadata(&self) -> Result<()> {
        self.deployment().await.map(|deployment| deployment.refresh_metadata())
    }

    /// The smallest permission set under which these runs could be made again.
    pub async fn permissions_used(&self, runs: &[RunId]) -> Result<PermissionSet> {
        let mut uses = Vec::new();
        for id in runs {
            uses.extend(self.stored(*id).await?.run.uses().cloned());
        }
        Ok(smallest_permission_set(&uses))
    }
}
