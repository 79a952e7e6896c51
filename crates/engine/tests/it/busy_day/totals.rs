//! What a rule counts, and what a card says that it comes to.

use countersign_runtime::Choice;
use countersign_world::fixtures::{amount, line};
use countersign_world::shorthand::item_line;
use countersign_world::{Inspect, MARIA, World};
use serde_json::json;

use super::{RULES, bill, needs_second_person};

#[tokio::test]
async fn a_negative_line_offsets_nothing_and_a_negative_bill_counts_by_its_size() {
    let world = World::with(RULES).await;
    for (costs, expected) in
        [(&[250_000, -246_000][..], true), (&[-90_000], true), (&[4000, -500], false)]
    {
        let run = world.call("create_record", bill("V10000", "G1", costs)).await;
        assert_eq!(needs_second_person(run.approval()), expected, "{costs:?}");
    }
    let run = world.call("create_record", bill("V10000", "G1", &[250_000, -246_000])).await;
    let made = world.decide(MARIA, &run, Choice::Approve.into()).await.unwrap();
    let number = made.changes[0].document.as_deref().unwrap();
    assert!(needs_second_person(world.invoke("purchaseInvoices", number, "post").await.approval()));
}

#[tokio::test]
async fn a_line_in_a_full_journal_is_listed_by_its_own_amount() {
    let world = World::with(RULES).await;
    let journal = world.company.path("journals", "AGENT").await;
    world.company.create(&format!("{journal}/journalLines"), line(15_310)).await;
    let run = world.create("journalLines", line(77)).await;
    let totals = run.approval().card.totals.iter().map(|it| (it.is_of_change, it.amount.unwrap()));
    assert_eq!(Vec::from_iter(totals), [(false, 15_387.into()), (true, 77.into())]);
}

#[tokio::test]
async fn an_unpriced_foreign_quote_is_estimated_at_the_items_local_price() {
    let world = World::with(RULES).await;
    let price = amount(&world.company.one("items", "number eq '1000'").await["unitPrice"]);
    let quote = json!({
        "tool": "salesQuotes",
        "values": {"customerNumber": "C10050"},
        "children": {"salesQuoteLines": [item_line("1000", 100)]},
    });
    let run = world.call("create_record", quote).await;
    let totals = &run.approval().card.totals;
    let local = totals.iter().find(|it| it.label.contains("USD"));
    let local = local.unwrap_or_else(|| panic!("{totals:?}"));
    assert_eq!(
        (local.amount, local.estimated),
        (Some(price * rust_decimal::Decimal::ONE_HUNDRED), true)
    );
}
