//! `get_document`: BC's PDF of a record, or one of its attachments.

use countersign_policy::Part;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::RecordKey;
use super::{Context, Effect, Failure, Given, Offer, Output, Verb};

pub(super) struct GetDocument;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    tool: String,
    key: RecordKey,
    /// Its file name
    attachment: Option<String>,
}

impl Verb for GetDocument {
    type Arguments = Arguments;

    const NAME: &'static str = "get_document";
    const DESCRIPTION: &'static str =
        "Give the person Business Central's PDF of a record, or one of its attachments.";

    fn title(given: &Given<'_>) -> String {
        format!("Fetch a document of {}", given.noun("tool"))
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.documents
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let Arguments { tool, key, attachment } = &arguments;
        let permitted = context
            .consult(|gate, facts| gate.document(tool, &key.0, attachment.as_deref(), facts));
        let (permit, uses) = permitted.await?;
        // Anyone may have written what BC only stores, as they may an upload.
        let untrusted = permit.part != Part::Pdf;
        let download = context
            .agent
            .erp
            .document(permit)
            .await
            .map_err(|error| context.failure(&error, &uses))?;
        let file = context.save(&download.name, download.bytes).await?;
        let text = format!("The person has {}.", file.name);
        Ok(Output { text, files: vec![file], uses, untrusted, ..Output::default() }.into())
    }
}
