//! The custom API route and the published web services.

use countersign_odata::Metadata;
use countersign_sandbox::SECOND_COMPANY;
use serde_json::json;

use crate::client::{Client, path, show, text};

#[tokio::test]
async fn the_custom_route_takes_a_contract_with_its_lines() {
    let client = Client::new().await;
    let contracts =
        format!("/api/larkspur/rentals/v1.0/companies({})/rentalContracts", client.company);
    let lines = json!([{"itemNumber": "1000", "quantity": 2}]);
    let made = client
        .post(&contracts, json!({"customerNumber": "C10000", "rentalContractLines": lines}))
        .await
        .ok();
    let contract = path(&contracts, &made);
    client.act(&contract, "activate").await.ok();
    assert_eq!(
        show(&client.get(&contract).await.ok(), "number monthlyAmount status"),
        "RC1003|42|Active"
    );
}

#[tokio::test]
async fn web_services_declare_composite_keys_and_fields_that_cannot_be_edited() {
    let xml = Client::new().await.get("/ODataV4/$metadata").await.ok();
    let metadata = Metadata::parse(text(&xml)).unwrap();
    let lines = &metadata.sets["SalesOrderSalesLines"];
    let fixed: Vec<_> = lines.fields.iter().filter(|it| !it.editable).map(|it| &it.name).collect();
    assert_eq!((&*metadata.namespace, &lines.key), ("NAV", &vec![0, 1, 2]));
    assert_eq!(fixed, ["Line_Amount", "Quantity_Shipped"]);
    assert_eq!((lines.fields[0].choices.is_none(), metadata.unbound_actions.len()), (true, 12));
}

#[tokio::test]
async fn an_order_is_entered_and_released_through_its_pages() {
    let client = Client::new().await;
    let company = format!("/ODataV4/Company('{SECOND_COMPANY}')");
    let header = json!({"Document_Type": "Order", "No": "W'1", "Sell_to_Customer_No": "C10060"});
    client.post(&format!("{company}/SalesOrder"), header).await.ok();
    let line = json!({"Document_Type": "Order", "Document_No": "W'1", "Type": "G/L Account",
                      "No": "4900",
                      "Quantity": 1, "Unit_Price": 50});
    client.post(&format!("{company}/SalesOrderSalesLines"), line).await.ok();

    let line = format!(
        "{company}/SalesOrderSalesLines(Document_Type='Order',Document_No='W''1',Line_No=10000)"
    );
    let changed = client.patch(&line, json!({"Quantity": 2})).await.ok();
    assert_eq!(show(&changed, "Type Description Line_Amount"), "G/L Account|Other Income|100");
    let order = format!("{company}/SalesOrder(Document_Type='Order',No='W''1')");
    client.post(&format!("{order}/NAV.Release"), json!({})).await.ok();
    assert_eq!(show(&client.get(&order).await.ok(), "Status Amount_Including_VAT"), "Released|100");
    assert_eq!(client.delete(&line).await.status, 400);
    assert_eq!(client.rows(&format!("{order}/SalesOrderSalesLines")).await.len(), 1);
}

#[tokio::test]
async fn a_codeunit_takes_named_parameters_and_may_return_a_value() {
    let client = Client::new().await;
    let call = async |name, body| {
        client
            .post(&format!("/ODataV4/CreditControl_{name}?company={}", client.company), body)
            .await
    };
    client.post("customers", json!({"number": "NEW", "displayName": "New"})).await.ok();
    assert_eq!(
        call("SetCreditLimit", json!({"customerNo": "NEW", "creditLimit": 75})).await.status,
        204
    );
    assert_eq!(call("GetAvailableCredit", json!({"customerNo": "NEW"})).await.ok()["value"], 75);
    assert_eq!(call("GetAvailableCredit", json!({"customer": "NEW"})).await.status, 400);
}
