//! What a consultant writes. A value that holds its default is left out when written back.

mod agent;
mod library;
mod notifications;
mod people;
mod permission;
mod service;
mod sign_in;
mod spelling;
mod tool;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use agent::{Agent, Budget, Caps, DataConnection, Handoff, State, WorkloadType};
pub use library::{Instruction, ModelAlias, Prompt, Skill};
pub use notifications::{MailServer, MailTls, Notifications, Webhook, WebhookKind};
pub use people::{Absence, ErpRights, Group, Learned, RightsFromErp, Role, User};
pub use permission::{Assignment, PageCustomization, PermissionSet, Profile, Rights};
pub use service::{Auth, Connection, EntraApp, Limits, Price, Provider, ProviderKind, Vision};
pub use sign_in::{Claim, SignIn};
pub use tool::{
    ApprovalRule, FieldRule, Fill, ReportFormat, Setting, ToolConfiguration, ToolSettings, ToolType,
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Given to every agent before its own.
    #[serde(skip_serializing_if = "is_default")]
    pub system_instructions: String,
    #[serde(skip_serializing_if = "is_default")]
    pub providers: IndexMap<String, Provider>,
    #[serde(skip_serializing_if = "is_default")]
    pub connections: IndexMap<String, Connection>,
    #[serde(skip_serializing_if = "is_default")]
    pub tool_configurations: IndexMap<String, ToolConfiguration>,
    #[serde(skip_serializing_if = "is_default")]
    pub permission_sets: IndexMap<String, PermissionSet>,
    #[serde(skip_serializing_if = "is_default")]
    pub profiles: IndexMap<String, Profile>,
    #[serde(skip_serializing_if = "is_default")]
    pub workload_types: IndexMap<String, WorkloadType>,
    #[serde(skip_serializing_if = "is_default")]
    pub users: IndexMap<String, User>,
    #[serde(skip_serializing_if = "is_default")]
    pub groups: IndexMap<String, Group>,
    #[serde(rename = "business_central_rights", skip_serializing_if = "is_default")]
    pub rights_from_erp: RightsFromErp,
    /// By user.
    #[schemars(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub learned: IndexMap<String, Learned>,
    #[serde(skip_serializing_if = "is_default")]
    pub notifications: Notifications,
    /// Lets users who have an `identity` sign in through OpenID Connect.
    #[serde(skip_serializing_if = "is_default")]
    pub sign_in: Option<SignIn>,
    /// Conversations, workloads and files are erased after this many days at rest.
    #[serde(deserialize_with = "spelling::days", skip_serializing_if = "is_default")]
    pub retention_days: Option<std::num::NonZeroU16>,
    /// By id, which in a folder is the file's stem.
    #[serde(skip_serializing_if = "is_default")]
    pub agents: IndexMap<String, Agent>,
    /// By the label that agents use.
    #[serde(skip_serializing_if = "is_default")]
    pub models: IndexMap<String, ModelAlias>,
    #[serde(skip_serializing_if = "is_default")]
    pub skills: IndexMap<String, Skill>,
    /// By the name typed after the slash.
    #[serde(skip_serializing_if = "is_default")]
    pub prompts: IndexMap<String, Prompt>,
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: IndexMap<String, Instruction>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn is_true(value: &bool) -> bool {
    *value
}
