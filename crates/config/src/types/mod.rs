//! What a consultant writes. A value that holds its default is left out when written back.

mod agent;
mod permission;
mod service;
mod spelling;
mod tool;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use agent::{Agent, Caps, DataConnection, Handoff, WorkloadType};
pub use permission::{Assignment, PageCustomization, PermissionSet, Profile, Rights, Role, User};
pub use service::{Auth, Connection, EntraApp, Limits, Price, Provider, ProviderKind};
pub use tool::{
    ApprovalRule, FieldRule, Fill, ReportFormat, Setting, Tool, ToolConfiguration, ToolType,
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
    /// By id, which in a folder is the file's stem.
    #[serde(skip_serializing_if = "is_default")]
    pub agents: IndexMap<String, Agent>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn is_true(value: &bool) -> bool {
    *value
}
