//! Agents, and the kinds of work that they are given.

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{self, name_or_full};
use super::{Assignment, is_default, is_true};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    /// The id, if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Optional where there is only one provider.
    #[serde(skip_serializing_if = "is_default")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub model: String,
    /// Answers when no agent is named.
    #[serde(skip_serializing_if = "is_default")]
    pub general: bool,
    #[serde(skip_serializing_if = "is_true")]
    pub active: bool,
    /// Who may use it: nobody if empty, everyone if `"*"`.
    #[serde(skip_serializing_if = "is_default")]
    pub users: Vec<String>,
    #[serde(skip_serializing_if = "is_true")]
    pub use_tools: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub tool_configurations: Vec<DataConnection>,
    #[serde(skip_serializing_if = "is_default")]
    pub permission_sets: Vec<Assignment>,
    #[serde(skip_serializing_if = "is_default")]
    pub profile: Option<String>,
    /// Rows of one lookup that the model reads; 50 if 0.
    #[serde(skip_serializing_if = "is_default")]
    pub max_search_results: usize,
    /// Rows of one lookup that the person is shown; as many as the model reads if 0.
    #[serde(skip_serializing_if = "is_default")]
    pub max_preview: usize,
    /// Rows of one download; 10,000 if 0.
    #[serde(skip_serializing_if = "is_default")]
    pub max_download: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub caps: Caps,
    /// Until an open approval expires; 168, a week, if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub approval_hours: Option<u32>,
    /// Once a conversation holds an upload, every write needs confirmation.
    #[serde(skip_serializing_if = "is_true")]
    pub confirm_after_uploads: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub handoffs: Vec<Handoff>,
    /// In a file, the text below the front matter.
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: String,
}

impl Default for Agent {
    fn default() -> Self {
        Self {
            name: None,
            description: String::new(),
            provider: None,
            model: String::new(),
            general: false,
            active: true,
            users: Vec::new(),
            use_tools: true,
            tool_configurations: Vec::new(),
            permission_sets: Vec::new(),
            profile: None,
            max_search_results: 0,
            max_preview: 0,
            max_download: 0,
            caps: Caps::default(),
            approval_hours: None,
            confirm_after_uploads: true,
            handoffs: Vec::new(),
            instructions: String::new(),
        }
    }
}

/// An agent's use of a tool configuration; written as the name alone, or in full.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "DataConnection", transform = spelling::or_name)]
pub struct DataConnection {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub usage: String,
    #[serde(default = "spelling::on", skip_serializing_if = "is_true")]
    pub enabled: bool,
}

name_or_full!(DataConnection);

impl Default for DataConnection {
    fn default() -> Self {
        Self { name: String::new(), usage: String::new(), enabled: true }
    }
}

impl From<&str> for DataConnection {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

/// Where one run is stopped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Caps {
    /// Replies of the model.
    pub rounds: usize,
    pub tokens: u64,
    /// In the currency of the provider's `prices`.
    #[schemars(with = "Option<String>")]
    #[serde(deserialize_with = "spelling::optional_decimal", skip_serializing_if = "is_default")]
    pub cost: Option<Decimal>,
    /// Not counting waits for a person.
    pub seconds: u32,
}

impl Default for Caps {
    fn default() -> Self {
        Self { rounds: 25, tokens: 1_000_000, cost: None, seconds: 900 }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Handoff {
    pub label: String,
    pub agent: String,
    #[serde(skip_serializing_if = "is_default")]
    pub prompt: String,
    #[serde(skip_serializing_if = "is_default")]
    pub send: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorkloadType {
    pub agent: String,
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: String,
    #[serde(skip_serializing_if = "is_default")]
    pub responders: Vec<String>,
}
