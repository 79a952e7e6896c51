//! Every kind of object in Business Central, as a tool.

use countersign_journal::CallStatus;
use countersign_runtime::{DirectCall, RunView};
use countersign_world::fixtures::EVERY_KIND;
use countersign_world::shorthand::{cell, pick, quote};
use countersign_world::{ANA, Inspect, World, assert_has, tools};
use serde_json::json;

async fn download(world: &World, run: &RunView) -> Vec<u8> {
    let file = run.last(CallStatus::Ok).files[0].id;
    world.runtime.work(ANA).download(file, None).await.unwrap().bytes.to_vec()
}

#[tokio::test]
async fn a_custom_route_serves_documents_actions_and_queries() {
    let world = World::with_tools(EVERY_KIND).await;
    let lines = json!({"rentalContractLines": [{"itemNumber": "1000", "quantity": 2}]});
    let contract = json!({"tool": "rentalContracts", "values": {"customerNumber": "C10000"}, "children": lines});
    let number = cell(&world.call("create_record", contract).await, "number");
    world.invoke("rentalContracts", &number, "activate").await.last(CallStatus::Ok);
    let filter = format!("number eq '{number}'");
    let read =
        json!({"tool": "rentalContracts", "filter": filter, "select": ["status", "monthlyAmount"]});
    assert_eq!(world.lookup(read).await.rows(), json!([["Active", "42.00"]]));

    let query = json!({"tool": "itemSales", "order_by": "itemNumber desc", "top": 2, "select": ["itemNumber"]});
    let rows = world.lookup(query).await.rows();
    assert!(rows[0][0].as_str() > rows[1][0].as_str(), "{rows}");
}

#[tokio::test]
async fn a_published_page_is_written_by_its_composite_key() {
    let world = World::with_tools(EVERY_KIND).await;
    let header = json!({"Document_Type": "Order", "Sell_to_Customer_No": "C10000"});
    let number = cell(&world.create("orders", header).await, "No");
    let order = json!({"Document_Type": "Order", "No": number});
    let values = json!({"Type": "Item", "No": "1000", "Quantity": 2});
    let line = world
        .call("create_record", json!({"tool": "orderLines", "parent": order, "values": values}))
        .await;
    let key =
        json!({"Document_Type": "Order", "Document_No": number, "Line_No": cell(&line, "Line_No")});
    let change = json!({"tool": "orderLines", "key": key, "values": {"Quantity": 3}});
    world.call("modify_record", change).await.last(CallStatus::Ok);
    let release = json!({"tool": "orders", "key": order, "action": "Release"});
    world.call("invoke_action", release).await.last(CallStatus::Ok);

    let stored = world.company.one("salesOrders", &format!("number eq '{number}'")).await;
    assert_eq!(pick([stored], &["status", "totalAmountExcludingTax"]), json!([["Open", 1260.0]]));
}

#[tokio::test]
async fn a_published_query_is_read() {
    let world = World::with_tools(EVERY_KIND).await;
    let invoice = json!({"tool": "entries", "filter": "Document_No eq 'PSI10001' and Document_Type eq 'Invoice'", "select": ["Customer_No"]});
    assert_eq!(world.lookup(invoice).await.rows(), json!([["C10170"]]));
}

#[tokio::test]
async fn a_codeunits_procedures_are_actions_with_settings_of_their_own() {
    let world = World::with_tools(EVERY_KIND).await;
    let invoke = async |action, parameters| {
        world
            .call(
                "invoke_action",
                json!({"tool": "credit", "action": action, "parameters": parameters}),
            )
            .await
    };
    let raise =
        invoke("SetCreditLimit", json!({"customerNo": "C10020", "creditLimit": "9667.25"})).await;
    assert_eq!(world.customer("C10020", "creditLimit").await, 5000);
    world.approve(&raise).await.last(CallStatus::Ok);
    let available = invoke("GetAvailableCredit", json!({"customerNo": "C10020"})).await;
    assert_has(available.told(CallStatus::Ok), &["1000.25"]);
}

#[tokio::test]
async fn a_table_with_no_api_page_is_reached_through_the_companion() {
    let world = World::with_tools(EVERY_KIND).await;
    world
        .create("reasons", json!({"Code": "LATE", "Description": "Late"}))
        .await
        .last(CallStatus::Ok);
    world.create("reasons", json!({"Code": "GOODWILL"})).await.last(CallStatus::Failed);
    world.modify("reasons", "LATE", json!({"Description": "Too late"})).await.last(CallStatus::Ok);
    world
        .call("delete_record", json!({"tool": "reasons", "key": "DAMAGED"}))
        .await
        .last(CallStatus::Ok);
    assert_eq!(
        world.lookup(json!({"tool": "reasons", "select": ["Code", "Description"]})).await.rows(),
        json!([["GOODWILL", "Goodwill credit"], ["LATE", "Too late"]])
    );
}

#[tokio::test]
async fn a_report_is_a_file_for_the_person() {
    let world = World::with_tools(EVERY_KIND).await;
    let pdf = world.call("run_report", json!({"tool": "customerList"})).await;
    assert!(download(&world, &pdf).await.starts_with(b"%PDF"));
    let xml = world.call("run_report", json!({"tool": "customerList", "format": "xml"})).await;
    assert_has(String::from_utf8(download(&world, &xml).await).unwrap(), &["Alder Creek Dental"]);

    world.configure(&tools("customerList: {report_format: excel}")).await;
    let saved = world.call("run_report", json!({"tool": "customerList"})).await;
    assert!(saved.last(CallStatus::Ok).files[0].name.ends_with(".xlsx"));
}

#[tokio::test]
async fn an_agent_of_business_central_is_given_a_task_and_waited_for() {
    let world = World::with_tools("checker: {type: bc-agent, object: CREDIT AGENT}").await;
    let run = world.call("delegate", json!({"tool": "checker", "task": "Check C10020"})).await;
    assert_has(world.approve(&run).await.told(CallStatus::Ok), &["Copperfield"]);

    world
        .configure(&tools("checker: {wait_for_result: false, allow_bound_actions: allowed}"))
        .await;
    let run = world.call("delegate", json!({"tool": "checker", "task": "Check C10020"})).await;
    assert_eq!(run.told(CallStatus::Ok), "Ran start on checker.");
}

#[tokio::test]
async fn an_agent_of_business_central_that_is_slow_goes_on_after_the_timeout() {
    let checker = "checker: {type: bc-agent, object: CREDIT AGENT, allow_bound_actions: allowed, agent_task_timeout: 1}";
    let world = World::with_tools(checker).await;
    let task = json!({"tool": "checker", "task": "Check everyone overnight"});
    let run = world.call("delegate", task).await;
    assert_eq!(
        run.told(CallStatus::Ok),
        "Ran start on checker. It has not finished yet, and goes on in Business Central."
    );
}

#[tokio::test]
async fn an_attachment_goes_with_its_header_on_one_card_and_comes_back() {
    let world = World::new().await;
    let order = "Zwölf Stühle, bitte.".as_bytes();
    let file =
        world.runtime.upload(ANA, "order.txt", order.to_vec(), Default::default()).await.unwrap();
    let mut arguments = quote("MAIL", &[("1003", 12)]);
    arguments["attachments"] = json!(["order.txt"]);
    let (user, verb, arguments) = (ANA.into(), "create_record".into(), arguments.to_string());
    let call = DirectCall { user, verb, arguments, files: vec![file.id], ..DirectCall::default() };
    let run = world.runtime.call(call).await.unwrap().rest().await.unwrap();
    assert_has(json!(run.approval().card).to_string(), &["order.txt"]);

    let key = cell(&world.approve(&run).await, "number");
    let back = json!({"tool": "salesQuotes", "key": key, "attachment": "order.txt"});
    assert_eq!(download(&world, &world.call("get_document", back).await).await, order);
}
