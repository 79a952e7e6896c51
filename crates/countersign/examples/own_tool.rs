//! A typed tool of your own beside the ERP's, on the demo's fictional company.
//!
//! ```sh
//! cargo run --example own_tool -- [automatic|tools-only|manual]
//! ```
//!
//! A real model answers if a provider's key is in the environment, and otherwise a script.

use anyhow::Context as _;
use countersign::demo::{self, ModelChoice};
use countersign::journal::Invocation;
use countersign::models::Scenario;
use countersign::{Ask, Context, Effect, Failure, Options, RunView, Tool};

struct Freight;

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Shipment {
    /// Two letters, such as GB
    country: String,
    pallets: u32,
}

impl Tool for Freight {
    type Arguments = Shipment;

    const NAME: &'static str = "freight_quote";
    const DESCRIPTION: &'static str = "What our carrier charges for a shipment.";

    async fn call(&self, _: Context<'_>, shipment: Shipment) -> Result<Effect, Failure> {
        let rate: u64 = if shipment.country == "US" { 90 } else { 340 };
        Ok(format!("USD {}", rate * u64::from(shipment.pallets)).into())
    }
}

const QUESTION: &str = "What is the freight for three pallets to Foxglove Publishing?";

pub async fn ask(invocation: Invocation, model: &ModelChoice) -> anyhow::Result<RunView> {
    let mut options = Options::default().with_tool(Freight);
    options.scenarios = vec![Scenario::parse("own_tool", include_str!("own_tool.yaml"))?];
    let folder = tempfile::tempdir()?;
    let runtime = countersign::open(folder.path(), options).await?;
    let _company = demo::start(&runtime, None, model).await?;

    let ask = Ask { invocation, ..Ask::new(demo::USER, QUESTION) };
    Ok(runtime.ask(ask).await?.rest().await?)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let name = std::env::args().nth(1).unwrap_or_else(|| "automatic".to_owned());
    let invocation = Invocation::named(&name).context("give automatic, tools-only or manual")?;
    let run = ask(invocation, &ModelChoice::from_environment()).await?;
    for call in &run.calls {
        println!("{} {}: {}", call.verb, call.arguments, call.status);
    }
    println!("{}", run.answer.or(run.error).unwrap_or_default());
    Ok(())
}
