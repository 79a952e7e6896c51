//! Links from cards and changes to records in Business Central's web client.

use countersign_runtime::RunView;
use countersign_world::{Inspect, World};
use serde_json::{Value, json};

const CONFIGURATION: &str = "
    connections: {erp: {web_client_url: 'https://erp.example.com/BC'}}
    tool_configurations:
      books:
        tools:
          salesQuotes: {allow_bound_actions: on-confirmation}
          salesInvoices: {allow_modify: on-confirmation}";

const GENERAL: &str = "%20AND%20%27Template%20Type%27%20IS%20%270%27";

fn link(page: u32, field: &str, number: &str) -> Option<String> {
    Some(format!(
        "https://erp.example.com/BC/?company=Larkspur%20Office%20Supply&page={page}\
         &filter=%27{field}%27%20IS%20%27{number}%27"
    ))
}

/// The link on the open card, and the run once that is approved.
async fn approved(world: &World, verb: &str, arguments: Value) -> (Option<String>, RunView) {
    let run = world.call(verb, arguments).await;
    (run.approval().link.clone(), world.approve(&run).await)
}

#[tokio::test]
async fn a_record_and_a_journal_are_linked_before_and_after_a_change() {
    let world = World::with(CONFIGURATION).await;
    let change = json!({"tool": "customers", "key": "C10000", "values": {"city": "Salem"}});
    let line = json!({"tool": "journalLines", "values": {"accountNumber": "6100", "amount": 7}});
    for (verb, arguments, expected) in [
        ("modify_record", change, link(21, "No.", "C10000")),
        ("create_record", line, link(251, "Name", "AGENT").map(|it| it + GENERAL)),
    ] {
        let (before, run) = approved(&world, verb, arguments).await;
        assert_eq!([&before, &run.changes[0].link], [&expected; 2]);
    }
}

#[tokio::test]
async fn a_document_is_linked_only_while_it_exists() {
    let world = World::with(CONFIGURATION).await;
    let lines = json!([{"lineType": "Item", "lineObjectNumber": "1000", "quantity": 1}]);
    let quote = json!({
        "tool": "salesQuotes",
        "values": {"customerNumber": "C10000"},
        "children": {"salesQuoteLines": lines},
    });
    let (before, run) = approved(&world, "create_record", quote).await;
    let number = run.changes[0].document.as_deref().unwrap();
    assert_eq!([&before, &run.changes[0].link], [&None, &link(41, "No.", number)]);

    let order = json!({"tool": "salesQuotes", "key": number, "action": "makeOrder"});
    let (before, run) = approved(&world, "invoke_action", order).await;
    let decided = world.runtime.inbox().approval(run.calls[0].approval.unwrap()).await.unwrap();
    assert_eq!(
        [&before, &run.changes[0].link, &decided.link],
        [&link(41, "No.", number), &None, &None]
    );
}

#[tokio::test]
async fn a_posted_invoice_is_linked_on_the_page_of_posted_invoices() {
    let world = World::with(CONFIGURATION).await;
    for (status, page) in [("Draft", 43), ("Paid", 132)] {
        let invoices =
            world.company.list(&format!("salesInvoices?$filter=status eq '{status}'")).await;
        let number = invoices[0]["number"].as_str().unwrap();
        let change =
            json!({"tool": "salesInvoices", "key": number, "values": {"dueDate": "2040-01-31"}});
        let (before, run) = approved(&world, "modify_record", change).await;
        assert_eq!([&before, &run.changes[0].link], [&link(page, "No.", number); 2]);
    }
}
