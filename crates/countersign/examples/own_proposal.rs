//! A tool of your own that reads and proposes through the gate, on the demo's fictional company.
//!
//! ```sh
//! cargo run --example own_proposal
//! ```

use anyhow::Context as _;
use countersign::demo::{self, ModelChoice};
use countersign::journal::{Change, Operation};
use countersign::{Choice, Context, DirectCall, Effect, Failure, Options, RunView, Tool};

struct AccrueRebate;

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Debtor {
    /// The customer's number
    customer: String,
}

impl Tool for AccrueRebate {
    type Arguments = Debtor;

    const NAME: &'static str = "accrue_rebate";
    const DESCRIPTION: &'static str = "Accrue a rebate on what a customer owes.";
    const PROPOSES: bool = true;

    async fn call(&self, context: Context<'_>, debtor: Debtor) -> Result<Effect, Failure> {
        let sql = "SELECT round(balanceDue * 0.01, 2) FROM customers WHERE number = $customer";
        let found = context.query(sql, &[("customer", debtor.customer.as_str().into())]).await?;
        let row = found.rows.first().ok_or(Failure::invalid("There is no such customer."))?;
        let mut line = Change::new("journalLines", Operation::Create);
        line.values.extend([
            ("accountNumber".into(), "4000".into()),
            ("balancingAccountNumber".into(), "2100".into()),
            ("amount".into(), row[0].to_string()),
            ("description".into(), format!("Rebate, {}", debtor.customer)),
        ]);
        Effect::propose(vec![line], Some("One per cent of the balance.".into()))
    }
}

/// The run as it waits for a person, and once they have approved.
pub async fn accrue(customer: &str) -> anyhow::Result<(RunView, RunView)> {
    let folder = tempfile::tempdir()?;
    let options = Options::default().with_tool(AccrueRebate);
    let runtime = countersign::open(folder.path(), options).await?;
    let _company = demo::start(&runtime, None, &ModelChoice::scripted()).await?;

    let call = DirectCall {
        user: demo::USER.into(),
        verb: AccrueRebate::NAME.into(),
        arguments: serde_json::json!({"customer": customer}).to_string(),
        ..DirectCall::default()
    };
    let waiting = runtime.call(call).await?.rest().await?;
    let approval = waiting.approvals.first().context("nothing was proposed")?;
    let decided = runtime.decide(demo::USER, approval.id, Choice::Approve.into()).await?;
    Ok((waiting, decided.rest().await?))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let (waiting, done) = accrue("C10000").await?;
    waiting.approvals.iter().for_each(|approval| println!("Approved: {}", approval.card.title));
    done.calls.iter().flat_map(|call| &call.text).for_each(|text| println!("{text}"));
    Ok(())
}
