//! Where Business Central makes something else of a document than what was asked for.

mod bills;
mod files;
mod orders;
mod papers;
mod prices;

use countersign_world::World;
use serde_json::{Value, json};

const PAYABLES: &str = "
    purchaseInvoices: {allow_create: allowed, allow_modify: allowed, actions: {post: allowed}}
    purchaseInvoiceLines: {allow_create: allowed, allow_modify: allowed, parent: purchaseInvoices}";

/// The arguments that create the vendor's bill `B-1`.
fn bill(vendor: &str, lines: &[Value]) -> Value {
    json!({
        "tool": "purchaseInvoices",
        "values": {"vendorNumber": vendor, "vendorInvoiceNumber": "B-1"},
        "children": {"purchaseInvoiceLines": lines},
    })
}

fn line(kind: &str, number: &str, quantity: u32, cost: u32) -> Value {
    json!({"lineType": kind, "lineObjectNumber": number, "quantity": quantity, "unitCost": cost})
}

/// `B-1` as Business Central has it, and its lines.
async fn stored(world: &World) -> (Value, Vec<Value>) {
    let header = world.company.one("purchaseInvoices", "vendorInvoiceNumber eq 'B-1'").await;
    let lines = format!("purchaseInvoices({})/purchaseInvoiceLines", text(&header["id"]));
    (header, world.company.list(&lines).await)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
