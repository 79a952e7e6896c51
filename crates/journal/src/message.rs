//! What passes between a run and its model, in no provider's format.

use std::ops::AddAssign;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{CallId, FileId, is_default};

/// The start of every request in a conversation. It never changes, so that caches hit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prefix {
    pub system: String,
    pub verbs: Vec<VerbSchema>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct VerbSchema {
    pub name: String,
    pub description: String,
    /// JSON Schema of the arguments.
    pub parameters: Box<RawValue>,
}

/// One item of history. Every call of a turn is followed by its result, in the calls' order.
#[derive(Debug, Clone, Copy)]
pub enum Message<'a> {
    /// What a person typed, and what the runtime adds after it, such as today's date.
    User {
        text: &'a str,
        context: &'a str,
    },
    /// Follows the [`Message::User`] that it belongs to, or the last result of a turn.
    Picture(&'a Picture),
    Assistant(&'a Turn),
    Result {
        call: &'a Call,
        text: &'a str,
        ok: bool,
    },
}

impl<'a> Message<'a> {
    pub fn user(text: &'a str) -> Self {
        Self::User { text, context: "" }
    }
}

/// An upload that a model has to look at: a photograph or a scan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    pub name: String,
    /// `image/png`, `image/jpeg` or `application/pdf`.
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Picture {
    /// One of which the model is told only the name.
    pub fn withheld(name: &str) -> Self {
        Self { name: name.to_owned(), media_type: "", bytes: Vec::new() }
    }

    pub fn is_withheld(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn is_pdf(&self) -> bool {
        self.media_type == "application/pdf"
    }
}

/// One complete reply of a model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Turn {
    /// Empty for a direct call, which no model made.
    pub model: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub calls: Vec<Call>,
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw: Option<RawTurn>,
}

/// A turn as its provider spelt it, kept where reasoning or signatures must go back intact.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RawTurn {
    /// The codec that can send it again; any other rebuilds the turn from its text and calls.
    pub codec: String,
    pub json: Box<RawValue>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub id: CallId,
    /// Only for replaying the turn: providers leave ids out or repeat them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provider_id: String,
    pub verb: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// Cached tokens included.
    pub input: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub cached: u64,
    /// Reasoning included.
    pub output: u64,
    /// Zero where the model's price is not configured.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "String")]
    pub cost: Decimal,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.cached = self.cached.saturating_add(other.cached);
        self.output = self.output.saturating_add(other.output);
        self.cost = self.cost.saturating_add(other.cost);
    }
}

/// An upload or a download. Its bytes are in the store.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub id: FileId,
    pub name: String,
    /// SHA-256 of the bytes in hex, which puts them under the audit chain.
    pub digest: String,
}
