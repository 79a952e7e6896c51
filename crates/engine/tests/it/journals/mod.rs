//! Journal lines and payments, against what Business Central makes of them unasked.

mod lines;
mod payments;
mod vendors;

use countersign_journal::{CallStatus, ConcernKind};
use countersign_runtime::RunView;
use countersign_world::fixtures::amount;
use countersign_world::{Inspect, World};
use rust_decimal::Decimal;
use serde_json::{Value, json};

async fn create_all(world: &World, tool: &str, rows: Value) -> RunView {
    world.call("write_many", json!({"tool": tool, "operation": "create", "rows": rows})).await
}

/// The path of the batch with this code.
async fn batch(world: &World, set: &str, code: &str) -> String {
    let batch = world.company.one(set, &format!("code eq '{code}'")).await;
    format!("{set}({})", batch["id"].as_str().unwrap())
}

fn notes(run: &RunView) -> String {
    run.approval().card.notes.join("\n")
}

fn concern_kinds(run: &RunView) -> Vec<String> {
    run.approval().card.concerns.iter().map(|it| ConcernKind::key(&it.kind)).collect()
}

fn totals(run: &RunView) -> Vec<(&str, Decimal)> {
    run.approval().card.totals.iter().map(|it| (&*it.label, it.amount.unwrap())).collect()
}

/// What the person reads of the first change.
fn receipt(run: &RunView) -> &str {
    run.last(CallStatus::Ok);
    &run.changes[0].summary
}

/// What a pound is worth today.
async fn pound(world: &World) -> Decimal {
    let rates = world.company.list("currencyExchangeRates?$filter=currencyCode eq 'GBP'").await;
    amount(&rates.last().unwrap()["relationalExchangeRateAmount"])
}
