//! What all agents can draw on: skills, prompts, instructions and names for models.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// What an agent file's `model` label stands for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelAlias {
    /// The agent's own, if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub provider: Option<String>,
    pub model: String,
}

/// The model is told its name and description, and loads the rest on demand.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Skill {
    pub description: String,
    pub body: String,
    /// The text files beside it, by relative path.
    #[serde(skip_serializing_if = "is_default")]
    pub files: IndexMap<String, String>,
}

/// A slash command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prompt {
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    #[serde(skip_serializing_if = "is_default")]
    pub argument_hint: String,
    /// The agent that a new conversation is begun with.
    #[serde(skip_serializing_if = "is_default")]
    pub agent: Option<String>,
    /// In place of the agent's.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// Narrows the agent's `tools`.
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Option<Vec<String>>,
    pub body: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Instruction {
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Globs: it is given when the agent first meets a file that matches. `**` is always.
    #[serde(skip_serializing_if = "is_default")]
    pub apply_to: Vec<String>,
    pub body: String,
}
