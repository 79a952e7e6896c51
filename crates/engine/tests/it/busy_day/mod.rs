//! Writes that meet each other, or an outage, under rules like the shipped ones.

mod outages;
mod side_by_side;
mod size;
mod totals;
mod turns;

use countersign_runtime::{ApprovalView, Choice, RunView, Runtime};
use countersign_world::fixtures::amount;
use countersign_world::{ANA, World, soon};
use rust_decimal::Decimal;
use serde_json::{Value, json};

const RULES: &str = "
workload_types:
  bills: {agent: assistant}
tool_configurations:
  books:
    tools:
      journalLines:
        allow_modify: on-confirmation
        approval_rules: [{when: total gt 10000, approvers: [maria], not_requester: true}]
      purchaseInvoices:
        allow_create: on-confirmation
        actions: {post: on-confirmation}
        approval_rules: [{when: total gt 5000, approvers: [maria], not_requester: true}]
      purchaseInvoiceLines: {parent: purchaseInvoices, allow_create: on-confirmation}
";

fn bill_line(cost: i32) -> Value {
    json!({"lineType": "Account", "lineObjectNumber": "6100", "quantity": 1, "unitCost": cost})
}

fn bill(vendor: &str, number: &str, costs: &[i32]) -> Value {
    json!({
        "tool": "purchaseInvoices",
        "values": {"vendorNumber": vendor, "vendorInvoiceNumber": number},
        "children": {"purchaseInvoiceLines": Vec::from_iter(costs.iter().copied().map(bill_line))},
    })
}

fn lines(amounts: impl IntoIterator<Item = u32>) -> Value {
    let rows = Vec::from_iter(amounts.into_iter().map(countersign_world::fixtures::line));
    json!({"tool": "journalLines", "operation": "create", "rows": rows})
}

/// The amounts in the agent's journal, in its order.
async fn booked(world: &World) -> Vec<Decimal> {
    world.company.journal_lines().await.iter().map(|line| amount(&line["amount"])).collect()
}

fn amounts(amounts: impl IntoIterator<Item = u32>) -> Vec<Decimal> {
    amounts.into_iter().map(Decimal::from).collect()
}

fn needs_second_person(card: &ApprovalView) -> bool {
    !card.approvers.admits(ANA)
}

async fn decide(node: &Runtime, card: &ApprovalView, choice: Choice) -> RunView {
    soon(node.decide(ANA, card.id, choice.into()).await.unwrap().rest()).await.unwrap()
}

async fn again(world: &World, run: &RunView) -> RunView {
    world.runtime.work(ANA).run(run.id).await.unwrap()
}
