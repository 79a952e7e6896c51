//! Published pages, queries and codeunits.

use countersign_journal::{CallStatus, Change, Remark};

use crate::desk::{Desk, act, create, delete, modify, told, values, with_lines};
use crate::relay::{Answer, Asked};

const ORDERS: &str = "orders: {type: web-service, object: SalesOrder, WRITES BOUND},
    lines: {type: web-service, object: SalesOrderSalesLines, parent: orders, WRITES,
            parent_links: {Document_Type: Document_Type, No: Document_No}}";

async fn desk() -> Desk {
    Desk::new(&ORDERS.replace("BOUND", "")).await
}

fn order(number: &str, items: &[&str]) -> Change {
    let header = format!("Document_Type=Order;No={number};Sell_to_Customer_No=C10000");
    let lines: Vec<_> = items.iter().map(|it| format!("Type=Item;No={it};Quantity=2")).collect();
    with_lines(
        create("orders", &header),
        "lines",
        &lines.iter().map(String::as_str).collect::<Vec<_>>(),
    )
}

#[tokio::test]
async fn a_page_with_a_composite_key_is_written_and_acted_on() {
    let desk = desk().await;
    let created = desk.write(order("O'1/A", &["1000", "1001"])).await;
    assert_eq!(told(&created), "ok: Created orders O'1/A with 2 lines.");
    let keys: Vec<_> = created.stored.iter().map(|it| &it.key).collect();
    assert_eq!(keys, ["Order O'1/A", "Order O'1/A 10000", "Order O'1/A 20000"]);
    let line = "Document_Type=Order;Document_No=O'1/A;Line_No=20000";
    for change in [modify("lines", line, "Quantity=3"), delete("lines", line)] {
        assert_eq!(desk.write(change).await.status, CallStatus::Ok);
    }
    let released = desk.write(act("orders", "O'1/A", "Release")).await;
    assert_eq!(released.stored[0].values["Status"], "Released");
    let line = "SalesOrderSalesLines(Document_Type='Order',Document_No='O''1/A',Line_No=20000)";
    assert_eq!(
        desk.writes(),
        [
            "POST ODataV4/$batch".to_owned(),
            format!("PATCH ODataV4/{line}"),
            format!("DELETE ODataV4/{line}"),
            "POST ODataV4/SalesOrder(Document_Type='Order',No='O''1/A')/NAV.Release".to_owned(),
        ]
    );
}

#[tokio::test]
async fn a_batch_that_was_rolled_back_failed_although_its_header_shows_201() {
    let desk = desk().await;
    let outcome = desk.write(order("T-1", &["1000", "NOPE", "1001"])).await;
    let text = told(&outcome);
    assert!(text.starts_with("failed: Nothing was written: lines 2 was refused. "), "{text}");
    assert_eq!(outcome.remarks, [Remark::LineRefused { line: "lines.2".into() }]);
    assert!(
        text.ends_with(" Correlation id: ID. Connection: erp.") && outcome.stored.is_empty(),
        "{text}"
    );
    assert_eq!(desk.values("orders", "No eq 'T-1'", "No").await, [""; 0]);
}

#[tokio::test]
async fn a_header_that_outlives_its_refused_batch_is_reported() {
    let desk = desk().await;
    desk.site.relay.handle(|mut asked: Asked| {
        asked.headers.remove("isolation");
        asked.pass_on()
    });
    let outcome = desk.write(order("T-1", &["NOPE"])).await;
    let text = told(&outcome);
    let start = "failed: Refused, but orders T-1 remains, incomplete: lines 1 was refused.";
    assert!(text.starts_with(start), "{text}");
    assert_eq!(outcome.stored[0].key, "Order T-1");
    assert_eq!(
        outcome.remarks,
        [Remark::LineRefused { line: "lines.1".into() }, Remark::Incomplete]
    );
}

#[tokio::test]
async fn a_batch_whose_successes_left_nothing_is_unknown() {
    let desk = desk().await;
    let permit = desk.approve(order("T-1", &["1000"])).await.unwrap();
    desk.site.relay.handle(|asked: Asked| async {
        if asked.method == "GET" {
            Answer::new(200, r#"{"value":[]}"#)
        } else {
            asked.pass_on().await
        }
    });
    assert_eq!(desk.send(permit).await.status, CallStatus::Unknown);
}

#[tokio::test]
async fn more_lines_than_one_batch_takes_are_refused_before_sending() {
    let desk = desk().await;
    let text = told(&desk.write(order("T-1", &["1000"; 100])).await);
    assert!(
        text.starts_with("failed: Nothing was sent. Business Central takes 100 such"),
        "{text}"
    );
    assert_eq!(desk.writes(), [""; 0]);
}

#[tokio::test]
async fn lines_are_listed_bare_or_for_all_their_bounded_parents_at_once() {
    let desk = desk().await;
    for (number, item) in [("T-1", "1000"), ("T-2", "1001")] {
        desk.write(order(number, &[item])).await;
    }
    desk.sent();
    assert!(desk.values("lines", "", "No").await.len() > 2);
    assert_eq!(desk.sent().len(), 1);

    let tools = ORDERS.replace("BOUND", ", row_filter: \"startswith(No,'T-')\"");
    let bounded = desk.with(&tools).await;
    assert_eq!(bounded.values("lines", "", "No").await, ["1000", "1001"]);
    assert_eq!(desk.sent().len(), 2);
    desk.site.sandbox.set_quirks(&[countersign_sandbox::Quirk::IgnoredFilters]);
    assert_eq!(bounded.values("lines", "", "No").await, ["1000", "1001"]);
}

#[tokio::test]
async fn a_query_is_read_like_a_page() {
    let desk = Desk::new("entries: {type: web-service, object: Cust_LedgerEntries}").await;
    let all = desk.values("entries", "", "Entry_No").await;
    let filter = format!("Entry_No le {} or Amount gt 1000000000", all[1]);
    assert_eq!(desk.values("entries", &filter, "Entry_No").await, all[..2]);
}

#[tokio::test]
async fn a_codeunit_takes_parameters_and_returns_a_value() {
    let desk = Desk::new(
        "credit: {type: web-service, object: CreditControl, WRITES}, customers: {WRITES}",
    )
    .await;
    desk.write(create("customers", "number=NEW;displayName=New")).await;
    let call = |name, parameters| Change {
        key: None,
        values: values(parameters),
        ..act("credit", "", name)
    };
    let set = desk.write(call("SetCreditLimit", "customerNo=NEW;creditLimit=1234.56")).await;
    assert_eq!(told(&set), "ok: Ran SetCreditLimit on credit.");
    let got = desk.write(call("GetAvailableCredit", "customerNo=NEW")).await;
    assert_eq!(told(&got), "ok: Ran GetAvailableCredit on credit. It returned: 1234.56");
    assert_eq!(got.remarks, [Remark::Returned { value: "1234.56".into(), is_cut: false }]);
}

#[tokio::test]
async fn a_tool_that_hides_fields_withholds_what_an_action_returns() {
    let desk = desk().await;
    desk.write(order("T-1", &["1000"])).await;
    desk.site
        .relay
        .rewrite(|xml| xml.replace("</Action>", r#"<ReturnType Type="Edm.String"/></Action>"#));
    let hiding =
        desk.with(&ORDERS.replace("BOUND", ", field_rules: {Amount: {hidden: true}}")).await;
    let showing = desk.with(&ORDERS.replace("BOUND", "")).await;
    let returned = || Answer::new(200, r#"{"value":"Amount 840"}"#);
    desk.site.relay.intercept(move |it| (it.method == "POST").then(returned));
    for (desk, end) in [(hiding, ""), (showing, " It returned: Amount 840")] {
        let outcome = desk.write(act("orders", "T-1", "Release")).await;
        assert_eq!(outcome.text, format!("Ran Release on orders T-1.{end}"));
    }
}
