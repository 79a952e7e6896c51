//! Tool configurations: which objects an agent may reach, and what it may do with each.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{is_default, is_true};
use crate::report::{ReportField, SqlReport, StandardReport};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ToolConfiguration {
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Optional where there is only one connection.
    #[serde(skip_serializing_if = "is_default")]
    pub connection: Option<String>,
    /// In place of the connection's company.
    #[serde(skip_serializing_if = "is_default")]
    pub company: Option<String>,
    /// In place of `company`, for tools that serve several. The first is the default.
    #[serde(skip_serializing_if = "is_default")]
    pub companies: Vec<String>,
    #[serde(skip_serializing_if = "is_true")]
    pub active: bool,
    /// The master switch: while it is off, every tool is read-only.
    #[serde(skip_serializing_if = "is_default")]
    pub allow_write_operations: bool,
    /// By service name.
    pub tools: IndexMap<String, ToolSettings>,
}

impl Default for ToolConfiguration {
    fn default() -> Self {
        Self {
            description: String::new(),
            connection: None,
            company: None,
            companies: Vec::new(),
            active: true,
            allow_write_operations: false,
            tools: IndexMap::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Tool")]
pub struct ToolSettings {
    #[serde(rename = "type")]
    #[serde(skip_serializing_if = "is_default")]
    pub kind: ToolType,
    /// `v2.0` if absent, or `publisher/group/version`.
    #[serde(skip_serializing_if = "is_default")]
    pub route: Option<String>,
    /// The entity set, web service, table, report, agent or accounting view. The service name if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub object: Option<String>,
    /// A table's or report's number in BC, which unlike its name is never translated.
    #[serde(skip_serializing_if = "is_default")]
    pub object_id: Option<u32>,
    /// An MCP server's address, for streamable HTTP.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// The environment variable or stored secret that holds an MCP server's bearer token.
    #[serde(skip_serializing_if = "is_default")]
    pub token_env: Option<String>,
    /// Tells the model when to use it.
    #[serde(skip_serializing_if = "is_default")]
    pub usage: String,
    #[serde(skip_serializing_if = "is_true")]
    pub allow_read: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_create: Setting,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_modify: Setting,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_delete: Setting,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_bound_actions: Setting,
    /// In place of `allow_bound_actions`, for the actions named.
    #[serde(skip_serializing_if = "is_default")]
    pub actions: IndexMap<String, Setting>,
    /// Hands out BC's PDFs and attachments even though the tool hides fields.
    #[serde(skip_serializing_if = "is_default")]
    pub allow_documents: bool,
    /// 0 is the agent's limit, here and in the next two.
    #[serde(skip_serializing_if = "is_default")]
    pub max_search_results: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub max_preview: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub max_download: usize,
    /// Bounds reads and writes alike.
    #[serde(skip_serializing_if = "is_default")]
    pub row_filter: Option<String>,
    /// Named filters that the model may pick.
    #[serde(skip_serializing_if = "is_default")]
    pub views: IndexMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub field_rules: IndexMap<String, FieldRule>,
    /// The service name of the header tool, in the same configuration.
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<String>,
    /// Parent field to child field. Taken from `$metadata` if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub parent_links: IndexMap<String, String>,
    /// The key of the one parent that this tool works under.
    #[serde(skip_serializing_if = "is_default")]
    pub default_parent: Option<String>,
    /// A text field that each create fills with a unique value, so that a lost reply can be
    /// settled without a person.
    #[serde(skip_serializing_if = "is_default")]
    pub marker_field: Option<String>,
    /// The fields that a card shows, in this order, besides those being written.
    #[serde(skip_serializing_if = "is_default")]
    pub confirmation_layout: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub approval_rules: Vec<ApprovalRule>,
    #[serde(skip_serializing_if = "is_default")]
    pub report_format: ReportFormat,
    /// The report's saved request page XML.
    #[serde(skip_serializing_if = "is_default")]
    pub report_parameters: Option<String>,
    /// One of Countersign's own reports, which need no extension.
    #[serde(skip_serializing_if = "is_default")]
    pub standard_report: Option<StandardReport>,
    #[serde(skip_serializing_if = "is_default")]
    pub sql_report: Option<SqlReport>,
    /// What a call may set, by the name that it uses.
    #[serde(skip_serializing_if = "is_default")]
    pub report_fields: IndexMap<String, ReportField>,
    /// Defaults for those fields, in Business Central's filter syntax.
    #[serde(skip_serializing_if = "is_default")]
    pub report_filters: IndexMap<String, String>,
    /// Seconds to wait for an agent; 120 if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub agent_task_timeout: Option<u32>,
    #[serde(skip_serializing_if = "is_true")]
    pub wait_for_result: bool,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self {
            kind: ToolType::default(),
            route: None,
            object: None,
            object_id: None,
            url: None,
            token_env: None,
            usage: String::new(),
            allow_read: true,
            allow_create: Setting::NotAllowed,
            allow_modify: Setting::NotAllowed,
            allow_delete: Setting::NotAllowed,
            allow_bound_actions: Setting::NotAllowed,
            actions: IndexMap::new(),
            allow_documents: false,
            max_search_results: 0,
            max_preview: 0,
            max_download: 0,
            row_filter: None,
            views: IndexMap::new(),
            field_rules: IndexMap::new(),
            parent: None,
            parent_links: IndexMap::new(),
            default_parent: None,
            marker_field: None,
            confirmation_layout: Vec::new(),
            approval_rules: Vec::new(),
            report_format: ReportFormat::default(),
            report_parameters: None,
            standard_report: None,
            sql_report: None,
            report_fields: IndexMap::new(),
            report_filters: IndexMap::new(),
            agent_task_timeout: None,
            wait_for_result: true,
        }
    }
}

impl ToolSettings {
    /// The BC object's name, which is what permissions and profiles refer to.
    pub fn object<'a>(&'a self, service_name: &'a str) -> &'a str {
        self.object.as_deref().unwrap_or(service_name)
    }

    pub fn route(&self) -> &str {
        self.route.as_deref().unwrap_or("v2.0")
    }

    /// Whether it is on Microsoft's API v2.0.
    pub fn is_standard(&self) -> bool {
        self.kind == ToolType::ApiPage && self.route() == "v2.0"
    }

    /// Whether it is on this set of API v2.0, or is this accounting view.
    pub fn stands_for(&self, service_name: &str, object: &str) -> bool {
        (self.is_standard() || self.kind == ToolType::Books) && self.object(service_name) == object
    }

    /// Whether its actions are freer than `allow_bound_actions` says, as a BC agent's can be.
    pub fn overrides_bound_actions(&self) -> bool {
        self.action("") != self.allow_bound_actions
    }

    pub fn action(&self, name: &str) -> Setting {
        // Giving it a task is all that a BC agent's tool is for, but that agent may go on to write.
        let least = if self.kind == ToolType::BcAgent {
            Setting::OnConfirmation
        } else {
            Setting::NotAllowed
        };
        self.actions.get(name).copied().unwrap_or(self.allow_bound_actions.max(least))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToolType {
    #[default]
    ApiPage,
    WebService,
    Table,
    Report,
    BcAgent,
    Agent,
    Mcp,
    Books,
}

impl ToolType {
    /// Whether its tools read and write records, and so have fields, filters and parents.
    pub fn holds_records(self) -> bool {
        matches!(self, Self::ApiPage | Self::WebService | Self::Table)
    }
}

/// Ordered from strictest to freest.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Setting {
    #[default]
    NotAllowed,
    OnConfirmation,
    Allowed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FieldRule {
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub mandatory: bool,
    /// For a date, `today` is the day of the proposal.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<String>,
    /// A key in the user's `defaults`, which goes before `default`.
    #[serde(skip_serializing_if = "is_default")]
    pub user_default: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub fill: Option<Fill>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fill {
    /// Always the default.
    Auto,
    /// Never sent; BC derives it.
    Skip,
    /// A person enters or confirms it.
    Ask,
    /// A person is asked if neither the model nor a default supplies it.
    AskIfMissing,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApprovalRule {
    /// A filter over the proposed record and its `total`. Always, if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// Users and groups. Anyone with the right to make the change, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub approvers: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub not_requester: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReportFormat {
    #[default]
    Pdf,
    #[serde(alias = "xlsx")]
    Excel,
    #[serde(alias = "docx")]
    Word,
    Html,
    Xml,
}
