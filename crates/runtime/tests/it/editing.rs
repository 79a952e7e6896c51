//! An approver adds, splits and removes lines and rows, and picks codes from lists.

use countersign_journal::{CallStatus, Values};
use countersign_runtime::{Choice, Decide, RunView};
use countersign_world::shorthand::{pick, quote};
use countersign_world::{ANA, Inspect, World, assert_has};
use serde_json::{Value, json};

fn values(edits: Value) -> Values {
    serde_json::from_value(edits).unwrap()
}

fn with(edits: Value) -> Decide {
    Decide { values: values(edits), ..Choice::Approve.into() }
}

async fn journal(world: &World, amounts: &[u32]) -> RunView {
    let row = |it| json!({"accountNumber": "6100", "balancingAccountNumber": "1010", "amount": it});
    let rows = Vec::from_iter(amounts.iter().map(row));
    world
        .call("write_many", json!({"tool": "journalLines", "operation": "create", "rows": rows}))
        .await
}

#[tokio::test]
async fn lines_are_split_removed_added_and_priced() {
    let world = World::new().await;
    let run = world.call("create_record", quote("EDIT", &[("1000", 10), ("1010", 1)])).await;
    let edits = json!({
        "salesQuoteLines.1.quantity": "6",
        "salesQuoteLines.1.unitPrice": "100",
        "salesQuoteLines.2": "remove",
        "salesQuoteLines.3": "copy 1",
        "salesQuoteLines.3.quantity": "4",
        "salesQuoteLines.3.unitPrice": "90",
        "salesQuoteLines.4": "new",
        "salesQuoteLines.4.lineType": "Item",
        "salesQuoteLines.4.lineObjectNumber": "1020",
        "salesQuoteLines.4.quantity": "2",
        "salesQuoteLines.4.unitPrice": "5",
    });
    let approvals = world.runtime.approvals(ANA);
    let totals = approvals.totals_with(run.approval().id, &values(edits.clone())).await.unwrap();
    assert_eq!(totals[0].amount, Some(970.into()));

    world.decide(ANA, &run, with(edits)).await.unwrap().last(CallStatus::Ok);
    let filter = "externalDocumentNumber eq 'EDIT'&$expand=salesQuoteLines";
    let lines = &world.company.one("salesQuotes", filter).await["salesQuoteLines"];
    assert_eq!(
        pick(lines, &["lineObjectNumber", "quantity", "unitPrice"]),
        json!([["1000", 6, 100], ["1000", 4, 90], ["1020", 2, 5]])
    );
}

#[tokio::test]
async fn a_row_that_is_unticked_is_not_written_and_the_model_is_told() {
    let world = World::new().await;
    let run = journal(&world, &[10, 20, 30]).await;
    let edits = with(json!({"rows.2": "remove", "rows.3.amount": "31"}));
    assert_has(
        world.decide(ANA, &run, edits).await.unwrap().told(CallStatus::Ok),
        &["left out rows.2"],
    );
    assert_eq!(pick(world.company.journal_lines().await, &["amount"]), json!([[10], [31]]));
}

#[tokio::test]
async fn a_slip_in_an_edit_leaves_the_request_open() {
    let world = World::new().await;
    let lines = world.call("create_record", quote("SLIP", &[("1000", 1)])).await;
    let rows = journal(&world, &[10, 20]).await;
    let slips = [
        (&lines, json!({"salesQuoteLines.1.lineObjectNumber": "NO-SUCH"}), "NO-SUCH"),
        (&lines, json!({"salesQuoteLines.5": "remove"}), "Nothing on this card is called"),
        (&lines, json!({"salesQuoteLines.2": "copy 9"}), "Nothing on this card is called"),
        (&rows, json!({"rows.1": "remove", "rows.2": "remove"}), "No row is left"),
    ];
    for (run, edits, told) in slips {
        assert_has(world.decide(ANA, run, with(edits)).await.unwrap_err().to_string(), &[told]);
    }
    assert!(world.writes().is_empty());
    world.approve(&lines).await.last(CallStatus::Ok);
}

#[tokio::test]
async fn codes_are_suggested_from_what_the_approver_may_read() {
    let world = World::new().await;
    let id = world.call("create_record", quote("CODES", &[("1000", 1)])).await.approval().id;
    let suggested = async |path: &str, text: &str| {
        let approvals = world.runtime.approvals(ANA);
        let found = approvals.suggestions(id, path, text, &Values::new()).await.unwrap();
        Vec::from_iter(found.into_iter().map(|(code, _name)| code))
    };
    assert_eq!(suggested("customerNumber", "c1000").await, ["C10000"]);
    let name = world.company.one("items", "number eq '1010'").await["displayName"].take();
    let item = "salesQuoteLines.1.lineObjectNumber";
    assert!(suggested(item, name.as_str().unwrap()).await.contains(&"1010".to_owned()));
    assert_eq!(suggested(item, "zz')zz").await, [""; 0]);

    let narrow = "{salesQuotes: RI, salesQuoteLines: RI, customers: R}";
    world.configure(&format!("{{permission_sets: {{quotes: {{permissions: {narrow}}}}}, users: {{ana: {{permission_sets: [quotes]}}}}}}")).await;
    assert_eq!(suggested(item, "1010").await, [""; 0]);
}

#[tokio::test]
async fn a_split_accrual_is_reversed_on_the_day_that_was_typed() {
    let world = World::new().await;
    let day = |days: i64| {
        (world.store.now() + jiff::SignedDuration::from_hours(24 * days)).to_string()[..10]
            .to_owned()
    };
    let row = json!({"accountNumber": "6100", "balancingAccountNumber": "2100", "amount": 100, "reverseOn": day(5)});
    let run = world
        .call("write_many", json!({"tool": "journalLines", "operation": "create", "rows": [row]}))
        .await;
    let edits = json!({"rows.1.amount": "60", "rows.3": "copy 1", "rows.3.amount": "40", "rows.2.postingDate": day(9)});
    world.decide(ANA, &run, with(edits)).await.unwrap().last(CallStatus::Ok);
    assert_eq!(
        pick(world.company.journal_lines().await, &["amount", "postingDate"]),
        json!([[60, day(0)], [40, day(0)], [-60, day(9)], [-40, day(9)]])
    );
}
