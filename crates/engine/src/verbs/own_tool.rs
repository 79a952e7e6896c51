//! A program's own tools, which agents are offered beside the verbs for the ERP.

use countersign_config::Grant;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{Context, Effect, EffectKind, Execution, Failure, Offer, Verb};

/// A tool of your own. One type gives its arguments both their schema and their parser.
pub trait Tool: Send + Sync + 'static {
    /// Its doc comments describe the arguments to the model.
    type Arguments: DeserializeOwned + JsonSchema + Send;

    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    /// It changes something itself, so it runs alone, in the order given, after the turn's reads.
    /// It is never run again after a crash, nor in a trial run, and waits for a person once the
    /// conversation holds text from outside.
    const ORDERED: bool = false;
    /// It changes nothing itself, but may answer with [`Effect::propose`]. It runs alone, in the
    /// order given, after the turn's reads, and may be run again after a crash.
    const PROPOSES: bool = false;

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

pub(super) struct OwnTool<T>(pub T);

impl<T: Tool> Verb for OwnTool<T> {
    type Arguments = T::Arguments;

    const NAME: &'static str = T::NAME;
    const DESCRIPTION: &'static str = T::DESCRIPTION;
    const EXECUTION: Execution = {
        assert!(!(T::ORDERED && T::PROPOSES), "a tool either changes something or proposes to");
        match (T::ORDERED, T::PROPOSES) {
            (true, _) => Execution::Once,
            (_, true) => Execution::Propose,
            _ => Execution::Read,
        }
    };
    const GRANT: Grant = Grant::ByName;

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        self.0.is_offered(offer)
    }

    async fn call(&self, context: Context<'_>, arguments: T::Arguments) -> Result<Effect, Failure> {
        let effect = self.0.call(context, arguments).await?;
        if let EffectKind::Write { changes, .. } = &effect.0 {
            if !T::PROPOSES {
                let name = T::NAME;
                return Err(Failure::new(format!(
                    "{name} proposes a change, so it must set `PROPOSES`."
                )));
            }
            // Any other file could be someone else's.
            let files = context.files_by_name();
            let mut attached = changes.iter().flat_map(|change| &change.attachments);
            if let Some(file) = attached.find(|file| !files.values().any(|own| own == file)) {
                return Err(Failure::new(format!(
                    "{} is no file of this conversation.",
                    file.name
                )));
            }
        }
        Ok(effect)
    }
}
