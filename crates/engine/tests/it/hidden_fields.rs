//! A hidden field does not exist for the model, nor for the person who reads its run.

use countersign_journal::CallStatus;
use countersign_runtime::{Choice, RunView};
use countersign_world::model::{calls, round, says};
use countersign_world::{ANA, Inspect, World, assert_has};
use serde_json::{Value, json};

#[tokio::test]
async fn a_hidden_field_cannot_be_selected_filtered_sorted_summed_joined_or_written() {
    let world = World::with_tools("customers: {field_rules: {creditLimit: {hidden: true}}}").await;
    let sql = |sql: &str| ("query_data", json!({"sql": sql}));
    for (verb, arguments) in [
        ("lookup_data", json!({"tool": "customers", "select": ["creditLimit"]})),
        ("lookup_data", json!({"tool": "customers", "filter": "creditLimit gt 1"})),
        ("lookup_data", json!({"tool": "customers", "order_by": "creditLimit"})),
        sql("SELECT sum(creditLimit) FROM customers"),
        sql("SELECT i.number FROM items i JOIN customers c ON c.creditLimit = i.unitPrice"),
        (
            "modify_record",
            json!({"tool": "customers", "key": "C10000", "values": {"creditLimit": 1}}),
        ),
    ] {
        let run = world.call(verb, arguments).await;
        assert!(!run.told(CallStatus::Invalid).contains("20000"));
    }
}

#[tokio::test]
async fn the_twin_of_a_hidden_field_is_hidden_too() {
    let rule = "salesQuotes: {field_rules: {customerNumber: {hidden: true, default: C10000}}}";
    let world = World::with_tools(rule).await;
    let other = world.customer("C10010", "id").await;
    world.create("salesQuotes", json!({"customerId": other})).await.last(CallStatus::Invalid);
}

/// Plays each call as a turn, approving whatever is asked. Gives the run, and all that the model
/// and the person were shown.
async fn play(world: &World, turns: Vec<(&'static str, Value)>) -> (RunView, String) {
    world.model.replies(move |request| {
        Ok(turns.get(round(request)).map_or_else(|| says("Done."), |call| calls([call.clone()])))
    });
    let (mut run, mut shown) = (world.ask("Go on").await, String::new());
    while !run.approvals.is_empty() {
        shown += &json!(run).to_string();
        run = world.decide(ANA, &run, Choice::Approve.into()).await.unwrap();
    }
    for file in run.calls.iter().flat_map(|call| &call.files) {
        shown += &String::from_utf8_lossy(
            &world.runtime.work(ANA).download(file.id, None).await.unwrap().bytes,
        );
    }
    shown += &(json!(run).to_string() + &world.model.sent().concat());
    (run, shown.to_lowercase())
}

#[tokio::test]
async fn a_canary_reaches_neither_the_model_nor_a_view() {
    let world = World::with_tools(
        "
        customers:
          allow_create: on-confirmation
          field_rules: {taxRegistrationNumber: {hidden: true, default: CANARY-2}}
        vendors:
          allow_create: on-confirmation
          field_rules: {currencyCode: {hidden: true, default: CANARY-3}}",
    )
    .await;
    world.company.modify("customers", "C10000", json!({"taxRegistrationNumber": "CANARY-1"})).await;
    let rows = json!([{"key": "C10000", "city": "Chur"}, {"key": "C10010", "city": "Chur"}]);
    let (run, shown) = play(
        &world,
        vec![
            ("describe_tool", json!({"tool": "customers"})),
            ("lookup_data", json!({"tool": "customers"})),
            ("lookup_data", json!({"tool": "customers", "search": "anary"})),
            ("query_data", json!({"sql": "SELECT * FROM customers", "download": "csv"})),
            (
                "modify_record",
                json!({"tool": "customers", "key": "C10000", "values": {"city": "Bern"}}),
            ),
            ("write_many", json!({"tool": "customers", "operation": "modify", "rows": rows})),
            ("create_record", json!({"tool": "customers", "values": {"displayName": "New"}})),
            ("create_record", json!({"tool": "vendors", "values": {"displayName": "New"}})),
        ],
    )
    .await;
    assert_eq!(run.statuses(), [&[CallStatus::Ok; 7][..], &[CallStatus::Failed]].concat());
    assert_eq!(json!(run.calls[2].table)["rows"], json!([]), "a search finds no hidden value");
    for secret in ["canary", "taxregistrationnumber"] {
        let around = shown.find(secret).and_then(|at| shown.get(at.saturating_sub(200)..at + 100));
        assert!(!shown.contains(secret), "{around:?}");
    }

    // The auditor gets what was withheld, which also proves that Business Central said it.
    let trail = world.trail().await;
    assert_has(trail.last().unwrap()["detail"].as_str().unwrap(), &["CANARY-3"]);
    assert_has(json!(trail).to_string(), &["CANARY-1", "CANARY-2"]);
}

#[tokio::test]
async fn business_centrals_own_pdf_is_withheld_unless_the_tool_allows_it() {
    let world =
        World::with_tools("salesInvoices: {field_rules: {phoneNumber: {hidden: true}}}").await;
    let pdf = json!({"tool": "salesInvoices", "key": "PSI10001"});
    world.call("get_document", pdf.clone()).await.last(CallStatus::Denied);
    world.configure(&countersign_world::tools("salesInvoices: {allow_documents: true}")).await;
    world.call("get_document", pdf).await.last(CallStatus::Ok);
}
