//! Model providers behind one trait, and the scripted model.
//!
//! [`connect`] gives a [`Model`] for a configured provider. A codec translates between that
//! provider's format and the journal's messages; one client sends, streams and retries for all.

mod client;
mod codec;
mod endpoint;
mod entra;
mod error;
mod fault;
mod replay;
mod reply;
mod retry;
mod scripted;

use countersign_journal::{Message, Prefix, Turn};
use futures::future::BoxFuture;
use rust_decimal::Decimal;

pub use client::{connect, connect_with};
pub use endpoint::secret_name;
pub use error::ModelError;
pub use scripted::{Scenario, ScenarioError, Scripted};

pub trait Model: Send + Sync {
    /// Passes the reply's text to `on_text` as it arrives, and returns the turn only once it has
    /// ended cleanly. Dropping the future cancels the request.
    fn reply<'a>(
        &'a self,
        request: Request<'a>,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Turn, ModelError>>;
}

#[derive(Debug, Clone)]
pub struct Request<'a> {
    /// The provider's name for the model; on Azure, the deployment.
    pub model: &'a str,
    pub prefix: &'a Prefix,
    pub history: &'a [Message<'a>],
    pub settings: Settings,
}

impl Request<'_> {
    /// The choice to send. The default needs none, and providers refuse one without tools.
    fn tool_choice(&self) -> Option<&ToolChoice> {
        let choice = &self.settings.tool_choice;
        (*choice != ToolChoice::Auto && !self.prefix.verbs.is_empty()).then_some(choice)
    }
}

/// What is not set is not sent, since models differ in which settings they refuse.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub temperature: Option<Decimal>,
    pub tool_choice: ToolChoice,
    pub max_output_tokens: Option<u32>,
}

/// Asked of the model, not enforced: local servers may ignore it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum ToolChoice {
    #[default]
    Auto,
    None,
    Required,
    Named(String),
}
