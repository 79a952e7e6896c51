//! Posting, and the books that follow from it.

use countersign_sandbox::Options;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::client::{Answer, Client, amount, path, show, text, total};

/// Debits equal credits, and each control account equals the ledger that it controls.
pub async fn assert_balanced(client: &Client) {
    let entries = client.rows("generalLedgerEntries?$select=debitAmount,creditAmount").await;
    assert_eq!(total(&entries, "debitAmount"), total(&entries, "creditAmount"));
    let accounts = client.rows("accounts?$filter=accountType eq 'Posting'").await;
    assert_eq!(total(&accounts, "netChange"), Decimal::ZERO);
    let net =
        |number| amount(&accounts.iter().find(|it| it["number"] == number).unwrap()["netChange"]);
    let sum =
        async |set, field| total(&client.rows(&format!("{set}?$select={field}")).await, field);
    for rows in ["name ne 'Total'", "name eq 'Total'"] {
        let aged =
            async |set| total(&client.rows(&format!("{set}?$filter={rows}")).await, "balanceDue");
        assert_eq!(aged("agedAccountsReceivables").await, net("1200"));
        assert_eq!(aged("agedAccountsPayables").await, -net("2000"));
    }
    assert_eq!(sum("customerFinancialDetails", "balance").await, net("1200"));
    assert_eq!(sum("itemLedgerEntries", "costAmountActual").await, net("1300"));
}

pub async fn postings(client: &Client, document: &Value) -> Vec<String> {
    let entries = format!("generalLedgerEntries?$filter=documentNumber eq '{}'", text(document));
    client
        .rows(&entries)
        .await
        .iter()
        .map(|it| show(it, "accountNumber debitAmount creditAmount"))
        .collect()
}

pub async fn post_receipts(client: &Client) -> Answer {
    let procedure = format!("/ODataV4/CashReceipts_Post?company={}", client.company);
    client.post(&procedure, json!({"journalCode": "GENERAL"})).await
}

async fn posted_invoice(client: &Client, customer: &str) -> String {
    let lines = json!([{"lineObjectNumber": "1000", "quantity": 1}]);
    let body = json!({"customerNumber": customer, "salesInvoiceLines": lines});
    let invoice = path("salesInvoices", &client.post("salesInvoices", body).await.ok());
    client.act(&invoice, "post").await.ok();
    invoice
}

#[tokio::test]
async fn both_seeded_companies_balance() {
    let mut client = Client::new().await;
    for company in client.column("/api/v2.0/companies", "id").await {
        client.company = company;
        assert_balanced(&client).await;
    }
}

#[tokio::test]
async fn the_history_holds_what_an_accountant_looks_for() {
    let client = Client::new().await;
    let statuses = async |set| {
        let mut statuses = client.column(set, "status").await;
        statuses.sort();
        statuses.dedup();
        statuses.join(" ")
    };
    assert_eq!(statuses("salesInvoices").await, "Canceled Draft Open Paid");
    assert_eq!(statuses("salesQuotes").await, "Draft Expired_x0020_ Sent");
    let twice = "purchaseInvoices?$filter=vendorInvoiceNumber eq 'INV*20418'";
    let twice: Vec<_> = client
        .rows(twice)
        .await
        .iter()
        .map(|it| show(it, "vendorNumber totalAmountIncludingTax status"))
        .collect();
    assert_eq!(twice, ["V10130|1842.5|Open"; 2]);
    assert!(total(&client.rows("agedAccountsReceivables").await, "period3Amount") > Decimal::ZERO);
    assert_eq!(client.rows("items?$filter=inventory lt 0").await, [] as [Value; 0]);
}

#[tokio::test]
async fn a_quote_becomes_an_order_and_is_invoiced_in_two_parts() {
    let client = Client::new().await;
    let lines = json!([{"lineObjectNumber": "1000", "quantity": 3}]);
    let body = json!({"customerNumber": "C10470", "externalDocumentNumber": "Q",
                      "salesQuoteLines": lines});
    let quote = path("salesQuotes", &client.post("salesQuotes", body).await.ok());
    client.act(&quote, "makeOrder").await.ok();
    assert_eq!(client.get(&quote).await.status, 404);

    let order =
        path("salesOrders", &client.one("salesOrders", "externalDocumentNumber eq 'Q'").await);
    let line = client.rows(&format!("{order}/salesOrderLines")).await.remove(0);
    client.patch(&path("salesOrderLines", &line), json!({"shipQuantity": 1})).await.ok();
    client.act(&order, "shipAndInvoice").await.ok();
    client.act(&order, "shipAndInvoice").await.ok();
    assert_eq!(client.get(&order).await.status, 404);

    let invoices = client.rows("salesInvoices?$filter=externalDocumentNumber eq 'Q'").await;
    let shown: Vec<_> = invoices.iter().map(|it| show(it, "status remainingAmount")).collect();
    assert_eq!(shown, ["Open|445.2", "Open|890.4"]);
    assert_eq!(
        postings(&client, &invoices[0]["number"]).await,
        ["4000|0|420", "5000|231|0", "1300|0|231", "2200|0|25.2", "1200|445.2|0"]
    );
}

#[tokio::test]
async fn a_posted_invoice_keeps_its_id_and_takes_only_a_few_changes() {
    let client = Client::new().await;
    let invoice = posted_invoice(&client, "C10000").await;
    assert_eq!(client.act(&invoice, "post").await.status, 400);
    assert_eq!(client.patch(&invoice, json!({"shipToName": "X"})).await.status, 400);
    assert_eq!(
        client
            .post(&format!("{invoice}/salesInvoiceLines"), json!({"description": "X"}))
            .await
            .status,
        400
    );
    assert_eq!(
        client.patch(&invoice, json!({"dueDate": "2099-01-01"})).await.ok()["dueDate"],
        "2099-01-01"
    );
}

#[tokio::test]
async fn cancelling_an_invoice_and_then_its_credit_memo_restores_the_debt() {
    let client = Client::new().await;
    let invoice = posted_invoice(&client, "C10000").await;
    client.act(&invoice, "cancel").await.ok();
    let canceled = client.get(&invoice).await.ok();
    assert_eq!(show(&canceled, "status remainingAmount"), "Canceled|0");
    let memo =
        client.one("salesCreditMemos", &format!("invoiceId eq {}", text(&canceled["id"]))).await;
    assert_eq!(show(&memo, "status totalAmountIncludingTax"), "Corrective|445.2");
    client.act(&path("salesCreditMemos", &memo), "cancel").await.ok();
    assert_eq!(show(&client.get(&invoice).await.ok(), "status remainingAmount"), "Open|445.2");
}

#[tokio::test]
async fn a_posted_receipt_pays_its_invoice() {
    let client = Client::new().await;
    let invoice = posted_invoice(&client, "C10060").await;
    let posted = client.get(&invoice).await.ok();
    let payments =
        format!("{}/customerPayments", client.path("customerPaymentJournals", "GENERAL").await);
    let received = format!("-{}", posted["totalAmountIncludingTax"]).parse::<Value>().unwrap();
    let payment = json!({"appliesToInvoiceNumber": posted["number"], "amount": received});
    let payment = client.post(&payments, payment).await.ok();
    assert_eq!(
        (&posted["currencyCode"], &payment["customerNumber"]),
        (&json!("EUR"), &json!("C10060"))
    );
    assert_eq!(post_receipts(&client).await.ok()["value"], 1);
    assert_eq!(show(&client.get(&invoice).await.ok(), "status remainingAmount"), "Paid|0");
    assert_eq!(client.act(&invoice, "cancel").await.status, 400);
}

#[tokio::test]
async fn a_vendors_invoice_number_can_be_drafted_twice_but_posted_once() {
    let client = Client::new().await;
    let lines =
        json!([{"lineType": "Account", "lineObjectNumber": "6400", "quantity": 1, "unitCost": 9}]);
    let body = json!({"vendorNumber": "V10130", "vendorInvoiceNumber": "inv-20418",
                      "shortcutDimension1Code": "ADM", "purchaseInvoiceLines": lines});
    let draft = path("purchaseInvoices", &client.post("purchaseInvoices", body).await.ok());
    let refused = client.act(&draft, "post").await;
    assert_eq!(refused.message(), "Purchase Invoice INV-20418 already exists for this vendor.");

    client.patch(&draft, json!({"vendorInvoiceNumber": "INV-1"})).await.ok();
    client.act(&draft, "post").await.ok();
    let number = client.get(&draft).await.ok()["number"].clone();
    assert_eq!(postings(&client, &number).await, ["6400|9|0", "2000|0|9"]);
    let filter = format!("accountNumber eq '6400' and documentNumber eq '{}'", text(&number));
    let entry = path("generalLedgerEntries", &client.one("generalLedgerEntries", &filter).await);
    assert_eq!(client.column(&format!("{entry}/dimensionSetLines"), "valueCode").await, ["ADM"]);
}

#[tokio::test]
async fn a_journal_posts_only_in_balance() {
    let client = Client::new().await;
    let journal = client.path("journals", "DEFAULT").await;
    let lines = format!("{journal}/journalLines");
    let first = client.post(&lines, json!({"accountNumber": "6100", "amount": 500})).await.ok();
    assert!(client.act(&journal, "post").await.message().contains("is out of balance by 500"));
    let bank = json!({"accountType": "Bank Account", "accountNumber": "SAVINGS", "amount": -500});
    client.post(&lines, bank).await.ok();
    client.act(&journal, "post").await.ok();
    assert_eq!(postings(&client, &first["documentNumber"]).await, ["6100|500|0", "1020|0|500"]);
    assert_eq!(client.act(&journal, "post").await.message(), "There is nothing to post.");
}

#[tokio::test]
async fn a_journal_posts_the_lines_that_the_api_does_not_show() {
    let client = Client::new().await;
    let journal = client.path("journals", "MONTHEND").await;
    assert_eq!(client.rows(&format!("{journal}/journalLines")).await.len(), 2);
    client.act(&journal, "post").await.ok();
    assert_eq!(
        client.rows("generalLedgerEntries?$filter=description eq 'Loan instalment'").await.len(),
        2
    );
}

#[tokio::test]
async fn changing_an_items_inventory_posts_an_adjustment() {
    let client = Client::new().await;
    let item = client.post("items", json!({"displayName": "Stool", "unitCost": 7})).await.ok();
    assert_eq!(
        client.patch(&path("items", &item), json!({"inventory": 3})).await.ok()["inventory"],
        3
    );
    let entry = client.one("itemLedgerEntries", "itemNumber eq '1244'").await;
    assert_eq!(postings(&client, &entry["documentNumber"]).await, ["1300|21|0", "5200|0|21"]);
}

#[tokio::test]
async fn the_trial_balance_is_text_and_follows_its_date_filter() {
    let client = Client::new().await;
    let opening = client.rows("generalLedgerEntries?$top=1").await.remove(0);
    let fields = "totalDebit totalCredit balanceAtDateDebit";
    let equipment = async |how| {
        let filter =
            format!("number eq '1500' and dateFilter {how} {}", text(&opening["postingDate"]));
        show(&client.one("trialBalances", &filter).await, fields)
    };
    assert_eq!(equipment("le").await, "48,000.00|0.00|48,000.00");
    assert_eq!(equipment("gt").await, "0.00|0.00|48,000.00");
}

#[tokio::test]
async fn a_scaled_ledger_has_every_entry_once_and_balances() {
    let client = Client::with(Options { scale: 25_001, ..Options::default() }).await;
    assert_balanced(&client).await;
    let sorted =
        client.rows("generalLedgerEntries?$select=entryNumber&$orderby=entryNumber desc").await;
    assert!(sorted.len() > 25_001);
    assert!(sorted.is_sorted_by(|a, b| a["entryNumber"].as_i64() > b["entryNumber"].as_i64()));
    let retail = client.rows("generalLedgerEntries?$filter=accountNumber eq '4200'").await;
    let account = client.one("accounts", "number eq '4200'").await;
    assert_eq!(
        total(&retail, "debitAmount") - total(&retail, "creditAmount"),
        amount(&account["netChange"])
    );
    assert_eq!(
        client.get(&path("generalLedgerEntries", &retail[9])).await.ok()["id"],
        retail[9]["id"]
    );
}
