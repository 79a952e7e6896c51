//! Released drafts, what is open besides invoices, and sets that do not list what is posted.

use countersign_journal::{CallStatus, ConcernKind};
use countersign_sandbox::{Options, Quirk};
use countersign_world::fixtures::amount;
use countersign_world::shorthand::{cell, concerns};
use countersign_world::{Inspect, RITA, World, assert_has, tools};
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::{figure, notes, plain, query, requests, rows, tenant, world};
use crate::sql::{post_invoice, total};

const RELEASED: &str = "SI0901";
const ITS_CUSTOMER: &str = "C10080";

/// The customer ledger's open entries: those of posted invoice documents, and the others.
async fn open_entries(world: &World) -> (Vec<Value>, Vec<Value>) {
    let entries = rows(world, "ODataV4/Cust_LedgerEntries", "Open eq true").await;
    entries.into_iter().partition(|entry| {
        entry["Document_Type"] == "Invoice"
            && entry["Document_No"].as_str().unwrap().starts_with("PSI")
    })
}

fn of<'a>(entries: &'a [Value], customer: &'a str) -> impl Iterator<Item = &'a Value> {
    entries.iter().filter(move |entry| entry["Customer_No"] == customer)
}

#[tokio::test]
async fn a_released_invoice_is_owed_by_no_wording_of_the_question() {
    for options in [Options::default(), plain()] {
        let world = tenant(options).await;
        let (invoices, _) = open_entries(&world).await;
        let owed = total(of(&invoices, ITS_CUSTOMER), "Remaining_Amount");
        for condition in [
            "status = 'Open'",
            "lower(status) = 'open'",
            "status not in ('Draft', 'In Review', 'Paid', 'Canceled')",
            "remainingAmount > 0",
            "(status = 'Open' or dueDate is null)",
            "true",
        ] {
            let sql = format!(
                "select coalesce(sum(remainingAmount), 0) from salesInvoices \
                 where billToCustomerNumber = '{ITS_CUSTOMER}' and {condition}"
            );
            let run = query(&world, &sql).await;
            assert_eq!(figure(&run), owed, "{condition}");
            assert_has(notes(&run), &["not posted", RELEASED]);
        }
        let drafts = world.numbers("salesInvoices", "status eq 'Draft'").await;
        assert!(drafts.contains(&RELEASED.to_owned()), "{drafts:?}");
        for (set, number) in [("salesCreditMemos", "SC0901"), ("purchaseCreditMemos", "PC0902")] {
            let open = world.numbers(set, "status eq 'Open'").await;
            let listed = world.company.list(&format!("{set}?$filter=status eq 'Open'")).await;
            assert_eq!((open.contains(&number.to_owned()), open.len() + 1), (false, listed.len()));
        }
    }
}

#[tokio::test]
async fn a_lookup_that_is_cut_a_statement_and_a_card_agree_that_it_is_not_posted() {
    let world = world().await;
    let (mut invoices, others) = open_entries(&world).await;
    invoices.sort_by_key(|entry| std::cmp::Reverse(entry["Document_No"].to_string()));
    let lookup = json!({
        "tool": "salesInvoices", "filter": "status eq 'Open'", "order_by": "number desc", "top": 1,
    });
    assert_eq!(cell(&world.lookup(lookup).await, "number"), invoices[0]["Document_No"]);

    let call = json!({"tool": "statement", "filters": {"customer": ITS_CUSTOMER}, "format": "xml"});
    let statement = world.call("run_report", call).await;
    let entries = of(&invoices, ITS_CUSTOMER).chain(of(&others, ITS_CUSTOMER));
    let owed = total(entries, "Remaining_Amount");
    assert_has(statement.told(CallStatus::Ok), &[&format!("Remaining {owed:.2}."), RELEASED]);
    let printed = countersign_world::fixtures::made(&world, &statement).await.1;
    assert!(!String::from_utf8(printed).unwrap().contains(RELEASED));

    // Only a posted document waits for a person before it is deleted.
    let deletion = world.call("delete_record", json!({"tool": "salesInvoices", "key": RELEASED}));
    assert!(deletion.await.approvals.is_empty());
}

#[tokio::test]
async fn many_open_invoices_cost_the_ledger_two_requests_and_paid_ones_none() {
    let world = world().await;
    for _ in 0..80 {
        let line = json!({"lineType": "Account", "lineObjectNumber": "4100", "quantity": 1, "unitPrice": 5});
        post_invoice(&world, json!({"customerNumber": "C10000", "salesInvoiceLines": [line]}))
            .await;
    }
    let posted = open_entries(&world).await.0.len();
    let count = async |sql| figure(&query(&world, sql).await);
    let all = async {
        let open = count("select count(*) filter (where status = 'Open') from salesInvoices").await;
        assert_eq!(open, Decimal::from(posted));
    };
    assert_eq!(requests(&world, "LedgerEntries", all).await, 2);
    let paid = count("select count(*) from salesInvoices where status = 'Paid'");
    assert_eq!(requests(&world, "LedgerEntries", paid).await, 0);
}

#[tokio::test]
async fn without_a_ledger_the_figure_comes_with_a_warning() {
    let world = tenant(Options { denied_tables: vec![17, 21], ..Options::default() }).await;
    let open = world.lookup(json!({"tool": "salesInvoices", "filter": "status eq 'Open'"})).await;
    assert_has(notes(&open), &["may be only released"]);
    let paid = world.lookup(json!({"tool": "salesInvoices", "filter": "status eq 'Paid'"})).await;
    assert_eq!(notes(&paid), "");
}

#[tokio::test]
async fn a_note_gives_away_no_hidden_field_and_no_row_outside_a_row_filter() {
    let lookup = json!({"tool": "salesInvoices", "filter": "customerNumber eq 'C10080'"});
    for settings in ["{row_filter: status eq 'Open'}", "{field_rules: {status: {hidden: true}}}"] {
        let world = world().await;
        world.configure(&tools(&format!("salesInvoices: {settings}"))).await;
        assert_eq!(notes(&world.lookup(lookup.clone()).await), "", "{settings}");
    }
}

#[tokio::test]
async fn a_question_about_open_invoices_is_told_what_else_each_customer_owes() {
    let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date().to_string();
    let world = tenant(plain()).await;
    let (_, others) = open_entries(&world).await;
    let (mut with_rest, mut with_overdue) = (0, 0);
    for customer in world.company.list("customers").await {
        let number = customer["number"].as_str().unwrap();
        let filter = format!("customerNumber eq '{number}' and status eq 'Open'");
        let notes = notes(&world.lookup(json!({"tool": "salesInvoices", "filter": filter})).await);
        let rest = total(of(&others, number), "Remaining_Amount");
        if rest.is_zero() {
            assert!(!notes.contains("Also open"), "{notes}");
            continue;
        }
        let currency = customer["currencyCode"].as_str().unwrap();
        let late = of(&others, number).filter(|it| it["Due_Date"].as_str().unwrap() < &*today);
        let late = total(late, "Remaining_Amount");
        let is_late = currency == "USD" && late > Decimal::ZERO;
        let overdue = if is_late { format!(" (overdue {late:.2})") } else { String::new() };
        assert_has(notes, &[&format!(": {number} {rest:.2} {currency}{overdue}.")]);
        with_rest += 1;
        with_overdue += usize::from(is_late);
    }
    assert!(with_overdue > 0 && with_rest > with_overdue, "{with_rest} {with_overdue}");
}

#[tokio::test]
async fn what_else_is_owed_is_told_only_of_the_customers_meant_and_within_the_users_rights() {
    let world = world().await;
    let (_, others) = open_entries(&world).await;
    let mut customers = others.iter().map(|entry| entry["Customer_No"].as_str().unwrap());
    let one = customers.next().unwrap();
    let other = customers.find(|it| *it != one).unwrap();
    let name = world.customer(one, "displayName").await.as_str().unwrap().to_lowercase();
    let sql = format!(
        "select count(*) from salesInvoices i join customers c on c.id = i.customerId \
         where i.status = 'Open' and c.displayName ilike '{name}%'"
    );
    let told = notes(&query(&world, &sql).await);
    assert!(told.contains(one) && !told.contains(other), "{told}");
    let sales = "select count(*) from salesInvoices where status in ('Open', 'Paid')";
    assert!(!notes(&query(&world, sales).await).contains("Also open"));

    let open = json!({"tool": "salesInvoices", "filter": "status eq 'Open'"});
    world.configure(&tools(&format!("customers: {{row_filter: number eq '{other}'}}"))).await;
    let told = notes(&world.lookup(open.clone()).await);
    assert!(told.contains(other) && !told.contains(one), "{told}");
    world
        .configure("permission_sets: {reading: {permissions: {'*': null, salesInvoices: R}}}")
        .await;
    let told = notes(&world.call_as(RITA, "lookup_data", open).await);
    assert!(told.contains("cannot tell") && !told.contains(other), "{told}");
}

#[tokio::test]
async fn a_vendors_balance_is_said_to_be_in_local_currency() {
    let world = world().await;
    let control = world.company.one("accounts", "number eq '2000'").await;
    let sum = query(&world, "select sum(balance) from vendors").await;
    assert_eq!(figure(&sum), -amount(&control["netChange"]));
    assert_has(notes(&sum), &["in local currency"]);
    assert!(!notes(&sum).contains("more than one"), "{}", notes(&sum));
    let local = world.lookup(json!({"tool": "vendors", "filter": "currencyCode eq 'USD'"})).await;
    assert_eq!(notes(&local), "");
}

#[tokio::test]
async fn a_bill_is_not_taken_for_new_where_the_api_lists_no_earlier_bills() {
    for options in [Options::default(), plain()] {
        let world = tenant(Options { quirks: vec![Quirk::NoApiSetup], ..options }).await;
        let bill = json!({"vendorNumber": "V10130", "vendorInvoiceNumber": "INV-20418"});
        let run = world.create("purchaseInvoices", bill).await;
        assert_has(concerns(&run), &["could not be checked for a duplicate"]);
        assert_eq!(run.approval().card.concerns[0].kind, ConcernKind::DuplicatesNotChecked);
        world.approve(&run).await.last(CallStatus::Ok);
    }
}
