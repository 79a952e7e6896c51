//! Closing entries, total accounts, aging at another day and the trial balance.

use countersign_journal::CallStatus;
use countersign_sandbox::{Options, Quirk};
use countersign_world::fixtures::made;
use countersign_world::{Inspect, World, assert_has, tools};
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::{figure, notes, plain, query, requests, rows, tenant, world};
use crate::sql::total;

fn last_year() -> i16 {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).year() - 1
}

/// The entries with their source codes, which API v2.0 lacks.
async fn entries(world: &World, filter: &str) -> Vec<Value> {
    rows(world, "api/microsoft/reportsFinance/beta/generalLedgerEntries", filter).await
}

async fn last_years_sales(world: &World) -> Decimal {
    let entries = entries(world, "accountNumber eq '4000' and sourceCode ne 'CLSINCOME'").await;
    let year = last_year().to_string();
    let is_in_year = |entry: &&Value| entry["postingDate"].as_str().unwrap().starts_with(&year);
    -total(entries.iter().filter(is_in_year), "amount")
}

const SALES: &str =
    "select sum(creditAmount - debitAmount) from generalLedgerEntries where accountNumber = '4000'";

#[tokio::test]
async fn a_closed_years_sales_are_the_same_however_the_year_is_written() {
    let (year, next) = (last_year(), last_year() + 1);
    let sold = last_years_sales(&world().await).await;
    assert!(sold > Decimal::ZERO);
    for options in [Options::default(), plain(), Options { denied_tables: vec![50], ..plain() }] {
        let world = tenant(options).await;
        for (condition, meets_closing) in [
            (format!("extract(year from postingDate) = {year}"), true),
            (format!("to_char(postingDate, 'YYYY') = '{year}'"), true),
            (format!("postingDate > '{}-12-31' and postingDate < '{next}-01-01'", year - 1), true),
            (format!("postingDate between '{year}-01-01' and '{year}-12-31'"), false),
        ] {
            let run = query(&world, &format!("{SALES} and {condition}")).await;
            assert_eq!(figure(&run), sold, "{condition}");
            assert_eq!(notes(&run).contains("closing entries are left out"), meets_closing);
        }
    }
}

#[tokio::test]
async fn a_lookup_of_the_largest_debits_has_no_closing_entry() {
    let world = world().await;
    let mut debits = entries(&world, "accountNumber eq '4000' and sourceCode ne 'CLSINCOME'").await;
    debits.sort_by_key(|entry| -total([entry], "debitAmount"));
    let lookup = json!({
        "tool": "generalLedgerEntries", "filter": "accountNumber eq '4000'", "top": 1,
        "select": ["debitAmount"], "order_by": "debitAmount desc",
    });
    let run = world.lookup(lookup).await;
    assert_eq!(figure(&run), total(&debits[..1], "debitAmount"));
    assert_has(notes(&run), &[&format!("{}-12-31", last_year())]);
}

#[tokio::test]
async fn where_filters_are_ignored_no_entry_is_taken_for_a_closing_one() {
    let world = world().await;
    let all = Decimal::from(world.company.list("generalLedgerEntries").await.len());
    world.sandbox.set_quirks(&[Quirk::IgnoredFilters]);
    let run = query(&world, "select count(*) from generalLedgerEntries").await;
    assert_eq!(figure(&run), all);
    assert_has(notes(&run), &["closing entries could not be told"]);
}

#[tokio::test]
async fn total_accounts_do_not_count_twice() {
    let world = world().await;
    let assets = world.company.list("accounts?$filter=category eq 'Assets'").await;
    let numbers: Vec<&Value> = assets.iter().map(|account| &account["number"]).collect();
    let all = entries(&world, "").await;
    let posted = total(all.iter().filter(|it| numbers.contains(&&it["accountNumber"])), "amount");
    assert_ne!(total(&assets, "netChange"), posted);
    let run = query(&world, "select sum(netChange) from accounts where category = 'Assets'").await;
    assert_eq!(figure(&run), posted);
    assert_has(notes(&run), &["total accounts are left out"]);
    let one = world.lookup(json!({"tool": "accounts", "filter": "number eq '6100'"})).await;
    assert_eq!(notes(&one), "");
}

#[tokio::test]
async fn aging_is_given_for_today_and_refused_for_another_day() {
    let world = world().await;
    let sql = "select sum(balanceDue) from agedAccountsReceivables where agedAsOfDate";
    let owed = total(&entries(&world, "accountNumber eq '1200'").await, "amount");
    assert_eq!(figure(&query(&world, &format!("{sql} = current_date")).await), owed);
    for past in ["= current_date - 40", "< current_date"] {
        let run = query(&world, &format!("{sql} {past}")).await;
        assert_has(run.told(CallStatus::Failed), &["of no other day"]);
    }
    let filter = format!("agedAsOfDate eq {}-06-30", last_year());
    let run = world.lookup(json!({"tool": "agedAccountsReceivables", "filter": filter})).await;
    assert_has(run.told(CallStatus::Failed), &["of no other day"]);
}

/// The day of the correction in the fictional books.
async fn corrected_on(world: &World) -> String {
    entries(world, "debitAmount lt 0").await[0]["postingDate"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn debits_and_credits_that_corrections_made_negative_keep_their_sign() {
    let world = world().await;
    let day: jiff::civil::Date = corrected_on(&world).await.parse().unwrap();
    // The correction alone, with at most one month's depreciation, and with many.
    for (days_before, is_negative) in [(0, true), (27, true), (200, false)] {
        let first = day - jiff::Span::new().days(days_before);
        for (account, field, amount) in
            [("6950", "totalDebit", "debitAmount"), ("1510", "totalCredit", "creditAmount")]
        {
            let filter = format!(
                "accountNumber eq '{account}' and postingDate ge {first} and postingDate le {day}"
            );
            let expected = total(&entries(&world, &filter).await, amount);
            assert_eq!(expected.is_sign_negative(), is_negative, "{filter}");
            let sql = format!(
                "select {field}::numeric from trialBalances \
                 where number = '{account}' and dateFilter between '{first}' and '{day}'"
            );
            assert_eq!(figure(&query(&world, &sql).await), expected, "{sql}");
        }
    }
}

#[tokio::test]
async fn the_trial_balance_asks_only_for_corrections_and_equals_the_sum_of_all_entries() {
    let world = world().await;
    world.configure("connections: {erp: {language: de-DE}}").await;
    let (year, corrected) = (last_year(), corrected_on(&world).await);
    let periods = [
        format!("{year}-01-01..{year}-12-31"),
        format!("{}-01-01..", year + 1),
        format!("{year}-07-01.."),
        String::new(),
        format!("{corrected}..{corrected}"),
    ];
    let print = async || {
        let mut printed = Vec::new();
        for period in &periods {
            let call = json!({"tool": "trial", "filters": {"period": period}, "format": "xml"});
            let run = world.call("run_report", call).await;
            printed.push(String::from_utf8(made(&world, &run).await.1).unwrap());
        }
        printed
    };
    let mut quick = Vec::new();
    let printing = async { quick = print().await };
    // Two for each period, and two for the accounts that the last one's correction turns negative.
    assert!(requests(&world, "generalLedgerEntries", printing).await <= 2 * periods.len() + 2);
    world.configure(&tools("trialBalances: null")).await;
    assert_eq!(print().await, quick);
    let retained = total(
        &entries(&world, "sourceCode eq 'CLSINCOME' and accountNumber lt '4000'").await,
        "amount",
    );
    assert_has(&quick[1], &[&format!("\"Opening Balance\">{:.2}<", retained)]);
}

#[tokio::test]
async fn a_date_filter_that_ends_with_the_year_leaves_it_open_however_it_is_written() {
    let world = world().await;
    let (year, sold) = (last_year(), last_years_sales(&world).await);
    for period in [
        format!("extract(year from dateFilter) = {year}"),
        format!("dateFilter > '{}-12-31' and dateFilter <= '{year}-12-31'", year - 1),
    ] {
        let sql = format!(
            "select totalCredit::numeric - totalDebit::numeric from trialBalances \
             where number = '4000' and {period}"
        );
        assert_eq!(figure(&query(&world, &sql).await), sold, "{period}");
    }
}
