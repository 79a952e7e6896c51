//! What Business Central does to journal lines and payments without being asked.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::books::{assert_balanced, postings};
use crate::client::{Answer, Client, amount, path, show, text};

async fn lines_of(client: &Client, batches: &str, code: &str, lines: &str) -> String {
    format!("{}/{lines}", client.path(batches, code).await)
}

async fn add(client: &Client, code: &str, line: Value) -> Value {
    client.post(&lines_of(client, "journals", code, "journalLines").await, line).await.ok()
}

async fn post(client: &Client, codeunit: &str, code: &str) -> Answer {
    let procedure = format!("/ODataV4/{codeunit}_Post?company={}", client.company);
    client.post(&procedure, json!({"journalCode": code})).await
}

/// A posted bill.
async fn bill(client: &Client, vendor: &Value, cost: u32) -> Value {
    let line =
        json!({"lineType": "Account", "lineObjectNumber": "6400", "quantity": 1, "unitCost": cost});
    let bill = json!({"vendorNumber": vendor, "vendorInvoiceNumber": format!("B-{cost}"), "purchaseInvoiceLines": [line]});
    let bill = path("purchaseInvoices", &client.post("purchaseInvoices", bill).await.ok());
    client.act(&bill, "post").await.ok();
    client.get(&bill).await.ok()
}

async fn new_vendor(client: &Client) -> Value {
    client.post("vendors", json!({"displayName": "Quill"})).await.ok()["number"].take()
}

#[tokio::test]
async fn a_new_line_keeps_its_batchs_balancing_account_only_if_the_types_agree() {
    let client = Client::new().await;
    for (batch, sent, expected) in [
        ("BANK", json!({}), ""),
        ("BANK", json!({"balanceAccountType": "Bank Account"}), "CHECKING"),
        ("AGENT", json!({"balancingAccountNumber": ""}), "1010"),
        ("AGENT", json!({"balancingAccountNumber": "2100"}), "2100"),
        ("AGENT", json!({"balanceAccountType": "Bank Account"}), ""),
    ] {
        let mut line = sent.clone();
        line["accountNumber"] = "6100".into();
        assert_eq!(add(&client, batch, line).await["balancingAccountNumber"], expected, "{sent}");
    }
}

#[tokio::test]
async fn another_external_number_starts_another_document_which_cannot_be_posted() {
    let client = Client::new().await;
    let mut numbers = Vec::new();
    for (amount, external) in [(5, "A"), (-2, "A"), (-3, "B")] {
        let line =
            json!({"accountNumber": "6100", "amount": amount, "externalDocumentNumber": external});
        numbers.push(add(&client, "DEFAULT", line).await["documentNumber"].take());
    }
    assert!(numbers[0] == numbers[1] && numbers[1] != numbers[2], "{numbers:?}");
    let refused = client.act(&client.path("journals", "DEFAULT").await, "post").await;
    assert!(refused.message().contains("is out of balance by 3"));
}

#[tokio::test]
async fn an_amount_includes_vat_unless_the_batch_does_not_copy_the_set_up() {
    let mut client = Client::new().await;
    client.company = text(&client.rows("/api/v2.0/companies").await[1]["id"]).to_owned();
    let accruals = client.one("journals", "templateDisplayName eq 'PERIODIC'").await;
    for (journal, code, expected) in [
        (
            client.path("journals", "DEFAULT").await,
            "TAXABLE",
            &["1400|19|0", "6100|100|0", "2100|0|119"][..],
        ),
        (path("journals", &accruals), "", &["6100|119|0", "2100|0|119"]),
    ] {
        let line =
            json!({"accountNumber": "6100", "amount": 119, "balancingAccountNumber": "2100"});
        let line = client.post(&format!("{journal}/journalLines"), line).await.ok();
        assert_eq!(line["taxCode"], code);
        client.act(&journal, "post").await.ok();
        assert_eq!(postings(&client, &line["documentNumber"]).await, expected);
    }
}

#[tokio::test]
async fn a_batch_of_a_second_template_is_listed_only_by_its_template_or_its_id() {
    let client = Client::new().await;
    assert!(!client.column("journals", "code").await.contains(&"ACCRUALS".to_owned()));
    assert_eq!(client.rows("journals?$filter=code eq 'ACCRUALS'").await.len(), 0);
    let batch =
        client.one("journals", "code eq 'ACCRUALS' and templateDisplayName eq 'PERIODIC'").await;
    assert_eq!(client.one("journals", &format!("id eq {}", text(&batch["id"]))).await, batch);
}

#[tokio::test]
async fn a_payment_is_in_the_currency_of_a_foreign_bank_account_or_else_of_its_customer() {
    let client = Client::new().await;
    let rates = client.rows("currencyExchangeRates?$filter=currencyCode eq 'GBP'").await;
    let rate = amount(&rates.last().unwrap()["relationalExchangeRateAmount"]);
    let pounds = (rate * Decimal::ONE_HUNDRED).normalize();
    for (batch, customer, bank, local) in [
        ("GENERAL", "C10000", "1010", Decimal::ONE_HUNDRED),
        ("GENERAL", "C10050", "1010", pounds),
        ("STERLING", "C10000", "1020", pounds),
    ] {
        let lines = lines_of(&client, "customerPaymentJournals", batch, "customerPayments").await;
        let payment =
            client.post(&lines, json!({"customerNumber": customer, "amount": -100})).await.ok();
        post(&client, "CashReceipts", batch).await.ok();
        let expected = [format!("{bank}|{local}|0"), format!("1200|0|{local}")];
        assert_eq!(postings(&client, &payment["documentNumber"]).await, expected);
    }
    assert_balanced(&client).await;
}

#[tokio::test]
async fn a_wrong_invoice_number_is_stored_and_fails_only_when_it_is_posted() {
    let client = Client::new().await;
    let lines = lines_of(&client, "customerPaymentJournals", "GENERAL", "customerPayments").await;
    let others = client.one("salesInvoices", "number eq 'PSI10202'").await;
    let nil = json!("00000000-0000-0000-0000-000000000000");
    for (number, id) in [("NOPE", &nil), ("PSI10202", &others["id"])] {
        let payment =
            json!({"customerNumber": "C10470", "amount": -1, "appliesToInvoiceNumber": number});
        let payment = client.post(&lines, payment).await.ok();
        assert_eq!(
            (text(&payment["appliesToInvoiceNumber"]), &payment["appliesToInvoiceId"]),
            (number, id)
        );
        let refused = post(&client, "CashReceipts", "GENERAL").await;
        assert!(refused.message().starts_with("There is no Customer Ledger Entry"));
        client.delete(&path("customerPayments", &payment)).await.ok();
    }
}

#[tokio::test]
async fn a_receipt_entered_by_hand_on_account_is_posted_but_not_shown() {
    let client = Client::new().await;
    let lines = lines_of(&client, "customerPaymentJournals", "BANK", "customerPayments").await;
    assert_eq!(client.rows(&lines).await.len(), 0);
    assert_eq!(post(&client, "CashReceipts", "BANK").await.ok()["value"], 1);
}

#[tokio::test]
async fn vendor_payments_pay_the_invoice_that_they_name_or_stay_on_account() {
    let client = Client::new().await;
    let vendor = new_vendor(&client).await;
    let bill = bill(&client, &vendor, 40).await;
    let lines = lines_of(&client, "vendorPaymentJournals", "GENERAL", "vendorPayments").await;
    let named = json!({"appliesToInvoiceNumber": bill["number"], "amount": 40});
    assert_eq!(client.post(&lines, named).await.ok()["vendorNumber"], vendor);
    let on_account = client.post(&lines, json!({"vendorNumber": vendor, "amount": 7})).await.ok();
    assert_eq!(post(&client, "VendorPayments", "GENERAL").await.ok()["value"], 2);

    assert_eq!(client.get(&path("purchaseInvoices", &bill)).await.ok()["status"], "Paid");
    assert_eq!(postings(&client, &on_account["documentNumber"]).await, ["1010|0|7", "2000|7|0"]);
    let vendor = client.get(&client.path("vendors", text(&vendor)).await).await.ok();
    assert_eq!(show(&vendor, "balance"), "-7");
    assert_balanced(&client).await;
}

#[tokio::test]
async fn any_change_of_an_open_entry_toggles_whether_the_payment_is_applied_to_it() {
    let client = Client::new().await;
    let vendor = new_vendor(&client).await;
    let bills = [bill(&client, &vendor, 40).await, bill(&client, &vendor, 60).await];
    let lines = lines_of(&client, "vendorPaymentJournals", "GENERAL", "vendorPayments").await;
    let payment =
        path("vendorPayments", &client.post(&lines, json!({"vendorNumber": vendor})).await.ok());
    let entries = format!("{payment}/applyVendorEntries");
    let open = client.rows(&entries).await;
    let shown = open.iter().map(|it| show(it, "externalDocumentNumber remainingAmount applied"));
    assert_eq!(Vec::from_iter(shown), ["B-40|-40|false", "B-60|-60|false"]);
    assert_eq!(client.get("applyVendorEntries").await.status, 400);

    for (entry, applied) in [(0, true), (1, true), (0, false), (0, true)] {
        let changed =
            client.patch(&path(&entries, &open[entry]), json!({"applied": true})).await.ok();
        assert_eq!(changed["applied"], applied);
    }
    assert_eq!(show(&client.get(&payment).await.ok(), "amount"), "40");
    client.patch(&payment, json!({"amount": 100})).await.ok();
    post(&client, "VendorPayments", "GENERAL").await.ok();
    for bill in &bills {
        assert_eq!(client.get(&path("purchaseInvoices", bill)).await.ok()["status"], "Paid");
    }
}
