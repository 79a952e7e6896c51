//! A bill for ordered goods. `PO0901` of `V10060` is for twenty of item `1120` at 240, of which
//! twelve have been received.

use countersign_journal::CallStatus;
use countersign_world::relay::{Fault, Relay};
use countersign_world::shorthand::concerns;
use countersign_world::{Inspect, World, assert_has};
use reqwest::Method;
use serde_json::json;

use super::{PAYABLES, bill, line, stored, text};

#[tokio::test]
async fn a_bill_that_names_its_order_is_not_entered() {
    let world = World::with_tools(PAYABLES).await;
    let goods = || bill("V10060", &[line("Item", "1120", 12, 240)]);
    let mut on_line = goods();
    on_line["children"]["purchaseInvoiceLines"][0]["description"] = "Your order po-0901".into();
    let mut in_reason = goods();
    in_reason["reason"] = "It agrees with PO0901.".into();
    for named in [on_line, in_reason] {
        let run = world.call("create_record", named).await;
        assert_has(run.told(CallStatus::Denied), &["PO0901", "Get Receipt Lines"]);
    }
    let mut linked = goods();
    linked["values"]["orderNumber"] = "PO0901".into();
    let run = world.call("create_record", linked).await;
    assert_has(run.told(CallStatus::Invalid), &["Get Receipt Lines"]);
    assert_eq!(world.writes(), []);
}

#[tokio::test]
async fn ordered_goods_are_recognised_without_the_orders_number() {
    let world = World::with_tools(PAYABLES).await;
    let by_id = world.company.one("items", "number eq '1120'").await["id"].take();
    for disguised in [
        line("Item", "1120", 5, 250),
        json!({"itemId": by_id, "quantity": 1}),
        line("Account", "5100", 12, 240),
        line("Account", "5100", 1, 12 * 240),
    ] {
        let run = world.call("create_record", bill("V10060", &[disguised])).await;
        assert_has(concerns(&run), &["PO0901", "12 received", "again"]);
    }
    for (vendor, item) in [("V10060", "1121"), ("V10050", "1120")] {
        let run = world.call("create_record", bill(vendor, &[line("Item", item, 1, 5)])).await;
        run.last(CallStatus::Ok);
    }
}

#[tokio::test]
async fn a_later_line_and_the_posting_are_checked_until_the_order_is_invoiced() {
    let world = World::with_tools(PAYABLES).await;
    world.call("create_record", bill("V10060", &[])).await;
    let number = stored(&world).await.0["number"].take();
    let goods = line("Item", "1120", 12, 240);
    let added = json!({"tool": "purchaseInvoiceLines", "parent": number, "values": goods});
    let added = world.call("create_record", added).await;
    assert_has(concerns(&added), &["PO0901"]);
    world.approve(&added).await.last(CallStatus::Ok);
    let post = async || world.invoke("purchaseInvoices", text(&number), "post").await;
    assert_has(concerns(&post().await), &["PO0901"]);

    let order = world.company.path("purchaseOrders", "PO0901").await;
    world
        .company
        .send(Method::POST, &format!("{order}/Microsoft.NAV.receiveAndInvoice"), None)
        .await;
    post().await.last(CallStatus::Ok);
}

#[tokio::test]
async fn an_order_that_the_agent_may_not_see_warns_without_its_number() {
    let hidden = "\n    purchaseOrders: {row_filter: \"vendorNumber eq 'V10000'\"}";
    let world = World::with_tools(&format!("{PAYABLES}{hidden}")).await;
    let run = world.call("create_record", bill("V10060", &[line("Item", "1120", 1, 5)])).await;
    let card = json!(run.approval().card).to_string();
    assert_has(&card, &["purchase order"]);
    assert!(!card.contains("PO0901") && !card.contains("12 received"), "{card}");
}

#[tokio::test]
async fn orders_cost_requests_by_the_vendor_and_not_by_the_bill() {
    let world = World::with_tools(PAYABLES).await;
    let rows = (0..30).map(|at| {
        json!({
            "vendorNumber": format!("V100{}0", 5 + at % 2),
            "vendorInvoiceNumber": format!("B-{at}"),
            "children": {"purchaseInvoiceLines": [line("Item", "1120", 1, 5)]},
        })
    });
    let bulk =
        json!({"tool": "purchaseInvoices", "operation": "create", "rows": Vec::from_iter(rows)});
    assert_has(concerns(&world.call("write_many", bulk).await), &["PO0901"]);
    let requests = world.sandbox.requests();
    assert_eq!(requests.iter().filter(|it| it.path_and_query.contains("purchaseOrder")).count(), 2);
}

#[tokio::test]
async fn orders_that_cannot_be_read_call_a_person() {
    let world = World::with_tools(PAYABLES).await;
    Relay::before(&world).await.set(Fault::Withheld("purchaseOrders"));
    let run = world.call("create_record", bill("V10050", &[line("Item", "1121", 1, 5)])).await;
    assert_has(concerns(&run), &["orders could not be read"]);
    world.approve(&run).await.last(CallStatus::Ok);
}
