//! Lookups and scans: what is sent, what is checked again, and what leaves the crate.

use countersign_erp::Cause;
use countersign_policy::Lookup;
use countersign_sandbox::{Options, Quirk};
use countersign_table::Value;
use futures::{StreamExt, TryStreamExt};

use crate::desk::{Desk, lookup};
use crate::relay::Answer;

async fn first(desk: &Desk, filter: &str, order: Option<&str>, top: usize) -> (Vec<String>, bool) {
    let select = ["number".to_owned()];
    let lookup =
        Lookup { select: &select, order_by: order, top: Some(top), ..lookup("customers", filter) };
    let rows = desk.select(lookup).await.unwrap();
    (desk.column("customers", "number", &rows.records), rows.truncated)
}

#[tokio::test]
async fn a_lookup_that_business_central_can_evaluate_is_one_request() {
    let desk = Desk::new("customers: {}").await;
    let found = first(&desk, "country eq 'GB'", Some("displayName desc"), 2).await;
    assert_eq!(found, (vec!["C10160".into(), "C10350".into()], true));
    assert_eq!(
        desk.sent(),
        ["GET customers?$filter=country eq 'GB'&$select=number,displayName,country\
          &$orderby=displayName desc&$top=3"]
    );
}

#[tokio::test]
async fn a_field_is_compared_with_a_field_here_and_no_limit_is_no_excess() {
    let desk = Desk::new("customers: {}").await;
    let all = desk.scan(lookup("customers", "")).await;
    let at = |name| desk.tool("customers").object.set.position(name).unwrap();
    let amounts = |it: &&countersign_odata::Record| {
        ["balanceDue", "creditLimit"].map(|name| it.values[at(name)].as_decimal().unwrap())
    };
    let owing: Vec<_> = all.iter().filter(|it| amounts(it)[0] > amounts(it)[1]).collect();
    let over: Vec<_> =
        owing.iter().filter(|it| !amounts(it)[1].is_zero()).map(|it| (*it).clone()).collect();
    assert!(!over.is_empty() && over.len() < owing.len());
    desk.sent();

    let found = first(&desk, "balanceDue gt creditLimit and creditLimit gt 0", None, 50).await;
    assert_eq!(found, (desk.column("customers", "number", &over), false));
    assert_eq!(
        desk.sent(),
        ["GET customers?$filter=creditLimit gt 0&$select=number,balanceDue,creditLimit"]
    );
}

#[tokio::test]
async fn two_items_are_two_rows_on_a_server_that_ignores_the_filter() {
    let desk = Desk::new("items: {}").await;
    desk.site.sandbox.set_quirks(&[Quirk::IgnoredFilters]);
    let rows = desk.select(lookup("items", "number in ('1003','1200')")).await.unwrap();
    assert_eq!(desk.column("items", "number", &rows.records), ["1003", "1200"]);
    assert!(!rows.truncated);
}

#[tokio::test]
async fn a_cut_list_says_so_and_a_scan_covers_every_row() {
    let desk = Desk::new("generalLedgerEntries: {}").await;
    desk.site.sandbox.set_quirks(&[Quirk::SmallPages]);
    let limited =
        |top| Lookup { top: Some(top), ..lookup("generalLedgerEntries", "entryNumber le 25") };
    for (top, shown, truncated) in [(10, 10, true), (24, 24, true), (25, 25, false), (0, 0, true)] {
        let rows = desk.select(limited(top)).await.unwrap();
        assert_eq!((rows.records.len(), rows.truncated), (shown, truncated));
    }
    assert_eq!(desk.scan(limited(10)).await.len(), 25);
}

#[tokio::test]
async fn an_ignored_order_or_top_still_gives_the_right_rows() {
    let desk = Desk::new("customers: {}").await;
    let right = first(&desk, "", Some("balanceDue desc"), 5).await;
    for (option, requests) in [("$orderby", 2), ("$top", 1)] {
        desk.site.relay.ignore(option);
        desk.sent();
        assert_eq!(first(&desk, "", Some("balanceDue desc"), 5).await, right);
        assert_eq!(desk.sent().len(), requests);
    }
}

#[tokio::test]
async fn a_condition_that_the_page_refuses_is_evaluated_here_and_the_others_stay() {
    let desk = Desk::new("customers: {}").await;
    let found = first(&desk, "currencyCode eq 'EUR' and country eq 'DE'", None, 1).await;
    assert_eq!(found, (vec!["C10060".into()], true));
    assert_eq!(
        desk.sent()[1..],
        ["GET customers?$filter=country eq 'DE'&$select=number,country,currencyCode"]
    );
}

#[tokio::test]
async fn a_query_that_cannot_be_sorted_is_sorted_here() {
    let desk = Desk::new("itemSales: {route: larkspur/rentals/v1.0}").await;
    let all = desk.values("itemSales", "", "salesAmount").await;
    let largest = all.iter().max_by_key(|it| countersign_table::parse_decimal(it)).unwrap();
    let best =
        Lookup { order_by: Some("salesAmount desc"), top: Some(1), ..lookup("itemSales", "") };
    let rows = desk.select(best).await.unwrap();
    assert_eq!(desk.column("itemSales", "salesAmount", &rows.records), [largest.as_str()]);
}

#[tokio::test]
async fn a_flow_filter_changes_amounts_and_drops_no_row() {
    let desk = Desk::new("trialBalances: {}").await;
    let always = desk.values("trialBalances", "dateFilter ge 2001-01-01", "totalDebit").await;
    let long_ago = "dateFilter ge 2001-01-01 and dateFilter lt 2002-01-01";
    let then = desk.values("trialBalances", long_ago, "totalDebit").await;
    assert_eq!(then.len(), always.len());
    assert_ne!(then, always);
    let numbers = (1000..1400).map(|it| format!("'{it}'")).collect::<Vec<_>>().join(",");
    let split = format!("{long_ago} and number in ({numbers})");
    assert_eq!(desk.values("trialBalances", &split, "number").await[..3], ["1000", "1010", "1020"]);
    let unsendable = desk.select(lookup("trialBalances", "year(dateFilter) eq 2001")).await;
    assert!(unsendable.unwrap_err().to_string().starts_with("A FlowFilter"));
}

#[tokio::test]
async fn a_long_chain_is_split_and_gives_each_row_once() {
    let desk = Desk::new("items: {}").await;
    let all = desk.values("items", "", "number").await;
    let wanted = (0..450).map(|it| format!("'{}'", 1000 + it % 300)).collect::<Vec<_>>().join(",");
    for quirks in [&[][..], &[Quirk::IgnoredFilters]] {
        desk.site.sandbox.set_quirks(quirks);
        desk.sent();
        assert_eq!(desk.values("items", &format!("number in ({wanted})"), "number").await, all);
        assert_eq!(desk.sent().len(), 4);
    }
}

#[tokio::test]
async fn text_stays_text_in_a_filter() {
    let desk = Desk::new("customers: {}").await;
    for (name, found) in [
        ("O''Rourke''s Print Shop", 1),
        ("Dunmore & Pike Insurance", 1),
        ("青葉デザイン株式会社", 1),
        ("A*", 0),
        ("a#b+c%20&$top=1", 0),
    ] {
        let rows =
            desk.values("customers", &format!("displayName eq '{name}'"), "displayName").await;
        assert_eq!(rows, vec![name.replace("''", "'"); found]);
    }
}

#[tokio::test]
async fn only_the_permitted_columns_leave() {
    let tool =
        "customers: {row_filter: creditLimit gt 0, field_rules: {creditLimit: {hidden: true}}}";
    let desk = Desk::new(tool).await;
    let select = ["number".to_owned()];
    let lookup = Lookup {
        select: &select,
        order_by: Some("city"),
        ..lookup("customers", "country eq 'US'")
    };
    for record in [desk.scan(lookup).await, desk.select(lookup).await.unwrap().records].concat() {
        let known = desk.tool("customers").object.known_values(&record.values);
        assert_eq!(known.keys().collect::<Vec<_>>(), ["number"]);
        assert!(record.etag.is_some());
    }
}

#[tokio::test]
async fn a_field_missing_from_the_reply_is_an_error() {
    let desk = Desk::new("customers: {row_filter: creditLimit gt 0}").await;
    desk.site.relay.rewrite(|json| json.replace("\"creditLimit\"", "\"renamed\""));
    let error = desk.erp.select(desk.permit(lookup("customers", "")).await).await.unwrap_err();
    assert_eq!(
        error.cause,
        Cause::MissingField { set: "customers".into(), field: "creditLimit".into() }
    );
    assert!(!error.for_model(&str::to_owned).contains("creditLimit"));
}

#[tokio::test]
async fn amounts_keep_every_digit() {
    let desk = Desk::new("customers: {}").await;
    let page = r#"{"value":[{"creditLimit":12345678901234567890.10}]}"#;
    desk.site.relay.intercept(move |_| Some(Answer::new(200, page)));
    assert_eq!(desk.values("customers", "", "creditLimit").await, ["12345678901234567890.10"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_large_scan_comes_in_pages_each_fetched_once() {
    let options = Options { scale: 23_000, ..Options::default() };
    let desk = Desk::direct(options, "generalLedgerEntries: {}").await;
    let (select, before) = (["entryNumber".to_owned()], desk.site.sandbox.requests().len());
    let permit =
        desk.permit(Lookup { select: &select, ..lookup("generalLedgerEntries", "") }).await;
    let permit = permit.with_totals_and_closing_entries();
    let pages: Vec<_> = desk.erp.scan(permit).map_ok(|it| it.records).try_collect().await.unwrap();
    assert_eq!((pages.len(), desk.site.sandbox.requests().len() - before), (6, 6));
    let at = desk.tool("generalLedgerEntries").object.set.position("entryNumber").unwrap();
    let numbers: Vec<Value> = pages.concat().into_iter().map(|it| it.values[at].clone()).collect();
    assert!(numbers.len() >= 23_000);
    assert!(numbers.is_sorted_by(|a, b| a.as_decimal() < b.as_decimal()));
}

#[tokio::test]
async fn a_failure_after_the_first_page_ends_the_scan_in_an_error() {
    let desk = Desk::new("customers: {}").await;
    desk.site.sandbox.set_quirks(&[Quirk::SmallPages]);
    let fail = || Answer::error(500, "Internal_ServerError", "Failed.");
    desk.site.relay.intercept(move |asked| asked.target.contains("skiptoken").then(fail));
    let pages = desk.erp.scan(desk.permit(lookup("customers", "")).await);
    let pages = pages.map(|page| page.map(|it| it.records.len()).map_err(|it| it.to_string()));
    assert_eq!(
        pages.collect::<Vec<_>>().await,
        [
            Ok(7),
            Err("Business Central answered 500 Internal_ServerError: Failed. Connection: erp."
                .into())
        ]
    );
}
