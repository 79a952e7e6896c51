//! The verbs that a model calls: a fixed handful, however many objects are configured.

pub mod arguments;
mod ask_user;
mod caveats;
pub(crate) mod company;
mod context;
mod create_file;
mod create_record;
mod delegate;
mod delete_record;
mod describe_tool;
mod dividers;
mod edit_file;
mod effect;
mod find_tools;
mod get_document;
mod handoff;
mod invoke_action;
mod lookup_data;
mod modify_record;
mod offer;
mod open_items;
mod own_tool;
mod query_data;
mod read_file;
mod registry;
mod remember;
pub(crate) mod run_report;
pub(crate) mod search;
mod search_files;
mod set_state;
mod shared_scans;
mod sign_off;
mod sql;
mod sql_source;
mod sum_warnings;
pub(crate) mod undo;
mod uploads;
mod use_skill;
mod write_many;

use countersign_config::Grant;
use countersign_table::words;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use arguments::Given;
pub use ask_user::ANSWER;
pub(crate) use context::CallScope;
pub use context::Context;
pub use effect::{Effect, Failure};
pub(crate) use effect::{EffectKind, Output, Request};
pub use offer::Offer;
pub use own_tool::Tool;
pub use registry::Verbs;
pub use undo::UNDO;

/// Something that a model can call. All that the product knows of a verb is declared here, and
/// one type gives its arguments both their schema and their parser.
trait Verb: Send + Sync + 'static {
    /// Its doc comments describe the arguments to the model.
    type Arguments: DeserializeOwned + JsonSchema + Send;

    const NAME: &'static str;
    /// For the model.
    const DESCRIPTION: &'static str;
    const EXECUTION: Execution = Execution::Read;
    const MCP_USE: McpUse = match Self::EXECUTION {
        Execution::Read => McpUse::Reads,
        _ => McpUse::Changes,
    };
    /// Whether a call may name one of the agent's several companies. The verb never sees that
    /// argument: its [`Context`] has the agent as it is bound there.
    const TAKES_COMPANY: bool = !matches!(Self::MCP_USE, McpUse::Withheld);
    /// What the `tools` list of an agent file or a prompt file must hold to leave it.
    const GRANT: Grant = Grant::NotNeeded;

    /// What a person reads for one call, whose arguments may be wrong.
    fn title(given: &Given<'_>) -> String {
        default_title(Self::NAME, given)
    }

    /// For a verb that writes: what one call does to its records, whose arguments may be wrong.
    fn operation(_given: &Given<'_>) -> Option<String> {
        None
    }

    /// Whether to put it before the model.
    fn is_offered(&self, _offer: &Offer<'_>) -> bool {
        true
    }

    fn call(
        &self,
        context: Context<'_>,
        arguments: Self::Arguments,
    ) -> impl Future<Output = Result<Effect, Failure>> + Send;
}

fn default_title(verb: &str, given: &Given<'_>) -> String {
    format!("{} {}", words(verb), given.text("path")).trim_end().to_owned()
}

/// When a verb is run, and whether it may be run again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Execution {
    /// Beside the reads next to it.
    Read,
    /// In order. It changes nothing itself, but has the driver do so.
    Propose,
    /// In order. It changes something, in a way that can safely be repeated.
    Repeatable,
    /// In order, and never again after a crash.
    Once,
    /// After all other calls of its turn, since it ends the run.
    Last,
}

/// What an MCP client is told of a verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum McpUse {
    /// Nothing: it serves a conversation of ours, with its questions, states, memory or files.
    Withheld,
    Reads,
    /// It adds records, and changes none that exist.
    Adds,
    Changes,
    /// It may also send an e-mail, or reach another system.
    ReachesOut,
}
