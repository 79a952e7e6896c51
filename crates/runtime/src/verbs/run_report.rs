//! `run_report`: a report as a file.

use countersign_config::ReportFormat;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Failure, Offer, Output, Tool};

pub(super) struct RunReport;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    tool: String,
    format: Option<ReportFormat>,
}

impl Tool for RunReport {
    type Arguments = Arguments;

    const NAME: &'static str = "run_report";
    const DESCRIPTION: &'static str = "Run a report tool and give the person the file.";

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.reports
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let (permit, uses) = context.gate().report(&arguments.tool, arguments.format, None)?;
        let download = context
            .setup
            .erp
            .report(permit)
            .await
            .map_err(|error| context.failure(&error, &uses))?;
        let file = context.save(&download.name, download.bytes).await?;
        Ok(Output {
            text: format!("The person has {}.", file.name),
            files: vec![file],
            uses,
            table: None,
        }
        .into())
    }
}
