//! Fiscal years, and the ledgers as the finance routes show them.

use std::collections::BTreeSet;

use countersign_sandbox::{Optional, Options, Quirk};
use jiff::ToSpan;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::client::{Client, amount, date, days_ago, path, show, total};

/// The first day of the latest closed year, and of the year after it.
async fn closed_year(client: &Client) -> (Date, Date) {
    let closed = client.rows(&client.finance("accountingPeriods?$filter=closed eq true")).await;
    let last = closed.last().unwrap();
    (date(&last["fiscalYearStartDate"]), date(&last["endingDate"]) + 1.day())
}

#[tokio::test]
async fn the_second_companys_year_starts_in_july_and_ended_years_are_closed() {
    let mut client = Client::new().await;
    for (company, month) in client.companies().await.into_iter().zip(["January", "July"]) {
        client.company = company;
        let years = client.rows("accountingPeriods?$filter=newFiscalYear eq true").await;
        let [.., last, this, next] = &years[..] else { panic!("{years:?}") };
        assert_eq!(
            [last, this, next].map(|it| show(it, "name closed dateLocked")),
            ["true|true", "false|true", "false|false"].map(|it| format!("{month}|{it}"))
        );
        assert!((date(&this["startingDate"])..date(&next["startingDate"])).contains(&days_ago(0)));
        let information = client.rows("companyInformation").await.remove(0);
        assert_eq!(information["currentFiscalYearStartDate"], next["startingDate"]);
    }
}

#[tokio::test]
async fn posting_is_refused_outside_the_allowed_dates_but_drafting_is_not() {
    let client = Client::new().await;
    let setup = client.rows("generalLedgerSetup").await.remove(0);
    assert_eq!(show(&setup, "localCurrencyCode shortcutDimension1Code"), "USD|DEPARTMENT");
    let (first, last) = (date(&setup["allowPostingFrom"]), date(&setup["allowPostingTo"]));
    for (day, status) in [(first - 1.day(), 400), (first, 204), (last, 204), (last + 1.day(), 400)]
    {
        let body = json!({"customerNumber": "C10000", "postingDate": day.to_string(),
                          "salesInvoiceLines": [{"lineObjectNumber": "1000", "quantity": 1}]});
        let invoice = path("salesInvoices", &client.post("salesInvoices", body).await.ok());
        assert_eq!(client.act(&invoice, "post").await.status, status, "{day}");
    }
    let journal = client.path("journals", "AGENT").await;
    let line =
        json!({"accountNumber": "6100", "amount": 5, "postingDate": days_ago(70).to_string()});
    client.post(&format!("{journal}/journalLines"), line).await.ok();
    assert_eq!(
        client.act(&journal, "post").await.message(),
        "Posting Date is not within your range of allowed posting dates."
    );
}

#[tokio::test]
async fn closing_entries_show_the_years_last_day_but_lie_after_it() {
    let mut client = Client::with(Options { scale: 3_000, ..Options::default() }).await;
    for company in client.companies().await {
        client.company = company;
        let (first, next) = closed_year(&client).await;
        let last = next - 1.day();
        let income = "accountNumber ge '4000'";
        let entries = |dates: &str| format!("generalLedgerEntries?$filter={income} and {dates}");
        let net = async |dates: String| {
            let rows = client.rows(&entries(&dates)).await;
            total(&rows, "debitAmount") - total(&rows, "creditAmount")
        };
        let result = net(format!("postingDate ge {first} and postingDate le {last}")).await;
        assert_ne!(result, Decimal::ZERO);
        assert_eq!(
            net(format!("postingDate ge {first} and postingDate lt {next}")).await,
            0.into()
        );

        let between = format!("postingDate gt {last} and postingDate lt {next}");
        let closing = client.rows(&client.finance(&entries(&between))).await;
        assert_eq!(total(&closing, "amount"), -result);
        for entry in &closing {
            assert_eq!(show(entry, "postingDate sourceCode"), format!("{last}|CLSINCOME"));
        }
        let on_the_day = client.rows(&entries(&format!("postingDate eq {last}"))).await;
        assert!(on_the_day.iter().all(|it| it["description"] != "Close Income Statement"));
        let latest = entries(&format!("postingDate lt {next}&$orderby=postingDate desc"));
        let latest =
            client.column(&format!("{latest}&$top={}", closing.len()), "description").await;
        assert_eq!(latest, vec!["Close Income Statement"; closing.len()]);

        let balance = async |dates| {
            let sales = client.one("trialBalances", &format!("number eq '4100' and {dates}")).await;
            sales["balanceAtDateCredit"].clone()
        };
        assert_ne!(balance(format!("dateFilter le {last}")).await, "0.00");
        assert_eq!(balance(format!("dateFilter lt {next}")).await, "0.00");
    }
}

#[tokio::test]
async fn every_route_shows_the_same_scaled_ledger() {
    let client = Client::with(Options { scale: 1_000, ..Options::default() }).await;
    let standard = client.rows("generalLedgerEntries").await;
    let signed = |it: &Value| amount(&it["debitAmount"]) - amount(&it["creditAmount"]);
    let expected: Vec<_> =
        standard.iter().map(|it| (it["entryNumber"].as_i64(), signed(it))).collect();
    let amounts = async |set: String, number: &str| -> Vec<_> {
        let rows = client.rows(&set).await;
        rows.iter().map(|it| (it[number].as_i64(), amount(&it["amount"]))).collect()
    };
    assert_eq!(amounts(client.finance("generalLedgerEntries"), "number").await, expected);
    let mut both = amounts(client.analytics("incomeStmtGeneralLedgerEntries"), "entryNo").await;
    both.extend(amounts(client.analytics("balanceSheetGeneralLedgerEntries"), "entryNo").await);
    both.sort();
    assert_eq!(both, expected);
    let last = client.get(&client.finance("generalLedgerEntries(100001000)")).await.ok();
    assert_eq!(last["id"], standard.last().unwrap()["id"]);
}

#[tokio::test]
async fn an_invoice_reaches_the_ledgers_with_its_party_tax_and_dimensions() {
    let client = Client::new().await;
    let body = json!({"customerNumber": "C10000", "externalDocumentNumber": "THEIRS",
                      "shortcutDimension1Code": "ADM", "shortcutDimension2Code": "WEST",
                      "salesInvoiceLines": [{"lineObjectNumber": "1000", "quantity": 1}]});
    let invoice = path("salesInvoices", &client.post("salesInvoices", body).await.ok());
    client.act(&invoice, "post").await.ok();
    let theirs = "externalDocumentNumber eq 'THEIRS'";
    let sale = format!("{theirs} and accountNumber eq '4000'");
    let sale = client.one(&client.finance("generalLedgerEntries"), &sale).await;
    assert_eq!(
        show(&sale, "amount vatAmount sourceCode sourceType sourceNumber globalDimension2Code"),
        "-420|-25.2|SALES|Customer|C10000|WEST"
    );
    let entry = client.one(&client.finance("customerLedgerEntries"), theirs).await;
    assert_eq!(show(&entry, "open amount debitAmount currencyCode"), "true|445.2|445.2|");
    let set = &sale["dimensionSetID"];
    assert_eq!(&entry["dimensionSetID"], set);
    let members = client.finance(&format!("dimensionSetEntries?$filter=setId eq {set}"));
    let mut members = client.column(&members, "dimensionValueDisplayName").await;
    members.sort();
    assert_eq!(members, ["Administration", "West"]);
    let flat = client.get(&client.analytics(&format!("dimensionSetEntries({set})"))).await.ok();
    assert_eq!(show(&flat, "valueCount dimension1ValueCode dimension2ValueCode"), "2|ADM|WEST");
    let number = format!("cleEntryNo eq {}", entry["entryNumber"]);
    let detail = client.one(&client.analytics("customerLedgerEntries"), &number).await;
    assert_eq!(
        show(&detail, "dcleEntryType dcleAmountLCY cleDueDate salesInvHeaderPaymentTermsCode"),
        format!("Initial_x0020_Entry|445.2|{}|30 DAYS", days_ago(-30))
    );
}

#[tokio::test]
async fn both_routes_show_the_same_budget() {
    let client = Client::new().await;
    let name = format!("FY{}", days_ago(0).year());
    assert!(
        client.column(&client.finance("generalLedgerBudgets"), "displayName").await.contains(&name)
    );
    let entries = format!("generalLedgerBudgetEntries?$filter=budgetName eq '{name}'");
    let rent = client.rows(&client.finance(&format!("{entries} and accountNo eq '6200'"))).await;
    let rent: Vec<_> = rent.iter().map(|it| show(it, "amount globalDimension1Code")).collect();
    assert_eq!(rent, ["2400|ADM"; 12]);
    assert_eq!(
        total(&client.rows(&client.finance(&entries)).await, "amount"),
        total(&client.rows(&client.analytics(&entries)).await, "budgetAmount")
    );
}

#[tokio::test]
async fn a_start_date_hides_older_entries_and_replaces_the_callers_filter() {
    let client = Client::new().await;
    let old = format!("customerLedgerEntries?$filter=clePostingDate lt {}", days_ago(365));
    let dates = async || -> Vec<_> {
        let rows = client.rows(&client.analytics(&old)).await;
        rows.iter().map(|it| date(&it["clePostingDate"])).collect()
    };
    assert!(dates().await.iter().max().unwrap() < &days_ago(365));
    client.sandbox.set_quirks(&[Quirk::AnalyticsDates]);
    assert!(dates().await.iter().min().unwrap() >= &days_ago(365));
}

#[tokio::test]
async fn an_optional_route_can_be_switched_off() {
    let client = Client::new().await;
    for (part, route) in Optional::ALL.into_iter().filter_map(|it| Some((it, it.route()?))) {
        let is_listed = async || {
            let routes = client.column("/api/v2.0/apicategoryroutes", "route").await;
            routes.iter().any(|it| route == format!("api/{it}"))
        };
        let metadata = format!("/{route}/$metadata");
        assert_eq!(client.get(&metadata).await.status, 200);
        assert!(is_listed().await);
        client.sandbox.set_without(&[part]);
        assert_eq!(client.get(&metadata).await.status, 404);
        assert!(!is_listed().await);
    }
}

#[tokio::test]
async fn a_past_aging_date_moves_the_periods_but_keeps_later_postings() {
    let client = Client::new().await;
    let day = days_ago(45);
    let aged = async |filter: &str| {
        client.one("agedAccountsReceivables", &format!("name eq 'Total'{filter}")).await
    };
    let (now, then) = (aged("").await, aged(&format!(" and agedAsOfDate eq {day}")).await);
    assert_eq!((date(&then["agedAsOfDate"]), &then["balanceDue"]), (day, &now["balanceDue"]));
    let not_due = format!("customerLedgerEntries?$filter=cleDueDate ge {day}");
    let not_due = total(&client.rows(&client.analytics(&not_due)).await, "dcleAmountLCY");
    assert_eq!(amount(&then["currentAmount"]), not_due);
    assert!(not_due > amount(&now["currentAmount"]));
    let range = format!("agedAccountsPayables?$filter=agedAsOfDate le {day}");
    assert_eq!(client.get(&range).await.status, 400);
}

#[tokio::test]
async fn total_accounts_repeat_their_ranges_and_take_no_postings() {
    let client = Client::with(Options { scale: 100, ..Options::default() }).await;
    let net = async |filter| {
        total(&client.rows(&format!("accounts?$filter={filter}")).await, "netChange")
    };
    let assets = net("category eq 'Assets' and accountType eq 'Posting'").await;
    assert_eq!(net("accountType eq 'End_x002D_Total' and number eq '1990'").await, assets);
    assert_eq!(net("category eq 'Assets'").await, assets + assets);
    let result = net("number ge '4000' and accountType eq 'Posting'").await;
    assert_eq!(net("displayName eq 'Net Income'").await, result);
    assert_eq!(client.one("trialBalances", "number eq '0900'").await["totalDebit"], "");
    let rent =
        client.one(&client.finance("generalLedgerAccounts"), "accountNumber eq '6200'").await;
    assert_eq!(show(&rent, "parentAccountNumber incomeBalance"), "5995|Income_x0020_Statement");
    let line = json!({"journalDisplayName": "AGENT", "accountNumber": "7990", "amount": 1});
    let refusal = client.post("journalLines", line).await;
    assert!(refusal.message().starts_with("Account Type must be equal to 'Posting'"));
}

#[tokio::test]
async fn the_ledgers_of_both_companies_are_untidy() {
    let mut client = Client::new().await;
    for company in client.companies().await {
        client.company = company;
        let open = client.rows(&client.finance("customerLedgerEntries?$filter=open eq true")).await;
        let open: Vec<_> =
            open.iter().map(|it| show(it, "customerNumber documentType amount")).collect();
        for entry in ["C10190|Invoice|2340", "C10220|Payment|-500"] {
            assert!(open.contains(&entry.into()), "{entry}");
        }
        assert_eq!(client.rows("salesInvoices?$filter=number eq 'OB*'").await.len(), 0);

        let details = client.rows(&client.analytics("customerLedgerEntries")).await;
        let settled = details.iter().filter(|it| {
            it["dcleEntryType"] == "Application"
                && it["cleEntryNo"] != it["dcleAppliedCustLedgerEntryNo"]
        });
        let payments: Vec<_> = settled.map(|it| &it["dcleDocumentNo"]).collect();
        assert!(payments.windows(2).any(|pair| pair[0] == pair[1]), "no payment across invoices");
        for kind in ["Realized_x0020_Gain", "Realized_x0020_Loss"] {
            assert!(details.iter().any(|it| it["dcleEntryType"] == kind));
        }

        let entries = client.rows(&client.finance("generalLedgerEntries")).await;
        let names = client.column("customers", "displayName").await;
        let texts = || entries.iter().map(|it| it["description"].as_str().unwrap());
        assert!(!texts().any(|text| names.iter().any(|name| text.contains(name))));
        assert!(texts().any(|text| text == "Tax return"));
        let sales = entries.iter().filter(|it| it["accountNumber"] == "4000");
        let areas: BTreeSet<_> = sales.map(|it| show(it, "globalDimension2Code")).collect();
        assert!(areas.len() > 2 && areas.contains(""), "{areas:?}");
    }
}
