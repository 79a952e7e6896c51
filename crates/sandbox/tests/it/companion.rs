//! The companion extension's contract.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::client::{Client, show, text};

/// The inner reply, or the error's message.
async fn call(client: &Client, procedure: &str, request: Value) -> Result<Value, String> {
    let url = format!("/ODataV4/Countersign_{procedure}?company={}", client.company);
    let answer = client.post(&url, json!({"request": request.to_string()})).await;
    match answer.status {
        200 => Ok(serde_json::from_str(text(&answer.body["value"])).unwrap()),
        _ => Err(answer.message().to_owned()),
    }
}

fn each(list: &Value, fields: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| show(it, fields)).collect()
}

fn values(fields: &Value) -> Value {
    let fields = fields.as_object().unwrap().iter();
    fields.map(|(field, value)| json!({"field": field, "value": value})).collect()
}

#[tokio::test]
async fn every_listed_table_can_be_described_and_read() {
    let client = Client::new().await;
    assert_eq!(call(&client, "Version", json!({})).await, Ok(json!({"contract": 1})));
    let tables = call(&client, "ListObjects", json!({"kind": "table"})).await.unwrap();
    assert_eq!(each(&tables["objects"], "id"), ["18", "21", "23", "27", "36", "37", "231", "312"]);
    for name in each(&tables["objects"], "name") {
        let table = call(&client, "DescribeTable", json!({"table": name})).await.unwrap();
        let page =
            call(&client, "ReadTable", json!({"table": name, "pageSize": "1"})).await.unwrap();
        let read: Vec<_> = page["value"][0].as_object().unwrap().keys().skip(1).cloned().collect();
        assert_eq!(read, each(&table["fields"], "name"));
    }
    let customer = call(&client, "DescribeTable", json!({"table": "18"})).await.unwrap();
    assert_eq!(
        customer["fields"][8],
        json!({"number": 39, "name": "Blocked", "caption": "Blocked", "type": "text",
               "editable": true,
               "members": [" ", "Ship", "Invoice", "All"]})
    );
}

#[tokio::test]
async fn a_table_is_paged_in_key_order_under_its_filters() {
    let client = Client::new().await;
    let either = ["GB", "de"].map(|value| json!({"operator": "eq", "value": value}));
    let mut request = json!({"table": "18", "fields": ["Blocked"], "pageSize": 3,
        "filters": [{"field": "Country_Region_Code", "join": "or", "conditions": either}]});
    let first = call(&client, "ReadTable", request.clone()).await.unwrap();
    assert_eq!(
        each(&first["value"], "No Blocked Name"),
        ["C10050| |null", "C10060| |null", "C10160| |null"]
    );
    request["after"] = first["next"].clone();
    let last = call(&client, "ReadTable", request).await.unwrap();
    assert_eq!(
        (each(&last["value"], "No").join(" "), last.get("next")),
        ("C10200 C10350".into(), None)
    );
}

#[tokio::test]
async fn a_condition_that_cannot_be_quoted_is_lifted_unless_it_is_one_equality() {
    let client = Client::new().await;
    for (operator, value, rows) in
        [("contains", "O'Rourke", 48), ("eq", "O'Rourke's Print Shop", 1), ("eq", "O*", 0)]
    {
        let filter =
            json!({"field": "Name", "conditions": [{"operator": operator, "value": value}]});
        let page =
            call(&client, "ReadTable", json!({"table": "18", "filters": [filter]})).await.unwrap();
        assert_eq!(page["value"].as_array().unwrap().len(), rows, "{operator} {value}");
    }
}

fn quote_with(item: &str) -> Value {
    json!({"operations": [
        {"action": "create", "table": "36",
         "values": values(&json!({"Document_Type": "Quote", "Sell_to_Customer_No": "C10470"}))},
        {"action": "create", "table": "37",
         "copy": [{"field": "Document_Type", "operation": 0, "from": "Document_Type"},
                  {"field": "Document_No", "operation": 0, "from": "No"}],
         "values": values(&json!({"Type": "Item", "No": item, "Quantity": "2"}))},
    ]})
}

#[tokio::test]
async fn a_header_and_its_line_are_written_together_or_not_at_all() {
    let client = Client::new().await;
    let refused = call(&client, "WriteTables", quote_with("NONE")).await.unwrap_err();
    assert!(refused.starts_with("Countersign.Refused: operation 1: "), "{refused}");
    let written = call(&client, "WriteTables", quote_with("1000")).await.unwrap();
    assert_eq!(each(&written["records"], "Line_No Amount"), ["null|840", "10000|840"]);
    assert_eq!(
        client.one("salesQuotes", "customerNumber eq 'C10470'").await["number"],
        written["records"][0]["No"]
    );
}

#[tokio::test]
async fn a_write_names_the_operation_at_fault_and_why() {
    let client = Client::new().await;
    let page = call(&client, "ReadTable", json!({"table": "231"})).await.unwrap();
    let etag = &page["value"][0]["@odata.etag"];
    let write = async |action, key, fields| {
        let operation = json!({"action": action, "table": "231", "key": {"Code": key},
                               "etag": etag, "values": values(&fields)});
        let reply = call(&client, "WriteTables", json!({"operations": [operation]})).await;
        reply
            .map(|it| show(&it["records"][0], "Description"))
            .map_err(|it| it.split(": operation 0: ").next().unwrap().to_owned())
    };
    let refused = |code| Err(format!("Countersign.{code}"));
    assert_eq!(write("modify", "DAMAGED", json!({"Code": "X"})).await, refused("Invalid"));
    assert_eq!(write("modify", "DAMAGED", json!({"Description": null})).await, refused("Invalid"));
    assert_eq!(
        write("modify", "DAMAGED", json!({"Description": "x".repeat(101)})).await,
        refused("Invalid")
    );
    assert_eq!(write("create", "", json!({"Code": "damaged"})).await, refused("Refused"));
    assert_eq!(write("delete", "D*", json!({})).await, refused("NotFound"));
    assert_eq!(
        write("modify", "DAMAGED", json!({"Description": "Dented"})).await,
        Ok("Dented".into())
    );
    assert_eq!(write("delete", "DAMAGED", json!({})).await, refused("Stale"));
}

async fn report(client: &Client, format: &str, filters: &str) -> Result<String, String> {
    let parameters = format!(
        "<ReportParameters id=\"101\"><DataItems><DataItem name=\"Customer\">VERSION(1) \
         SORTING(Field1) WHERE({filters})</DataItem></DataItems></ReportParameters>"
    );
    let reply = call(
        client,
        "RunReport",
        json!({"report": "101", "format": format, "parameters": parameters}),
    )
    .await?;
    Ok(String::from_utf8_lossy(&BASE64_STANDARD.decode(text(&reply["content"])).unwrap()).into())
}

#[tokio::test]
async fn the_customer_list_follows_its_request_page() {
    let client = Client::new().await;
    for (filters, numbers) in [
        ("Field1=1(C10010..C10030|c10470)", "C10010 C10020 C10030 C10470"),
        ("Field1=1(..C10070),Field35=1(&lt;&gt;US&amp;&lt;&gt;GB)", "C10060"),
        ("Field2=1(@*DENTAL|'Dunmore &amp; Pike*')", "C10000 C10030"),
        ("Field1=1((C1001?|C1002?)&amp;&lt;&gt;*10)", "C10020"),
        ("Field39=1(Ship)", "C10180"),
        ("Field39=1(3),Field59=1(&gt;0)", "C10230"),
    ] {
        let xml = report(&client, "xml", filters).await.unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let cells = document.descendants().filter(|it| it.has_tag_name("field"));
        let cells = cells.filter(|it| it.attribute("name") == Some("No."));
        assert_eq!(
            cells.filter_map(|it| it.text()).collect::<Vec<_>>().join(" "),
            numbers,
            "{filters}"
        );
    }
}

#[tokio::test]
async fn a_report_comes_in_five_formats() {
    let client = Client::new().await;
    let print = async |format| report(&client, format, "Field1=0(C10030)").await;
    assert!(print("html").await.unwrap().contains("Dunmore &amp; Pike Insurance"));
    assert!(print("pdf").await.unwrap().starts_with("%PDF"));
    assert!(print("excel").await.unwrap().contains("xl/workbook.xml"));
    assert!(print("word").await.unwrap().contains("word/document.xml"));
    assert!(print("csv").await.unwrap_err().starts_with("Countersign.Invalid: "));
    assert!(
        report(&client, "pdf", "Field999=1(A)")
            .await
            .unwrap_err()
            .starts_with("Countersign.Invalid: ")
    );
}

#[tokio::test]
async fn an_agents_task_is_started_once_and_answered_from_the_books() {
    let client = Client::new().await;
    let task = |message| {
        json!({"agent": "CREDIT AGENT", "externalId": "t1", "title": "Credit",
                                "message": message})
    };
    assert_eq!(call(&client, "GetAgentTask", task("")).await, Ok(json!({"found": false})));
    let started = call(&client, "StartAgentTask", task("How is c10020 doing?")).await.unwrap();
    assert_eq!(show(&started, "completed messages"), "false|[]");
    let again = call(&client, "StartAgentTask", task("Another question")).await.unwrap();
    assert_eq!(call(&client, "GetAgentTask", task("")).await.unwrap(), again);
    let customer = client.one("customers", "number eq 'C10020'").await;
    let answer = text(&again["messages"][0]);
    assert!(answer.starts_with(&format!(
        "C10020 Copperfield Architects owes {}",
        show(&customer, "balanceDue")
    )));
    assert!(
        answer
            .ends_with(&format!("is over its credit limit of {}.", show(&customer, "creditLimit")))
    );
}
