//! The traps in sales and purchase documents.

use serde_json::{Value, json};

use crate::client::{Client, amount, days_ago, path, show, text};

async fn second_company() -> Client {
    let mut client = Client::new().await;
    client.company = client.column("/api/v2.0/companies", "id").await.remove(1);
    client
}

/// The path of a new document with this one line, and the line.
async fn with_line(client: &Client, kind: &str, mut header: Value, line: Value) -> (String, Value) {
    header[format!("{kind}Lines")] = json!([line]);
    let set = format!("{kind}s");
    let document = path(&set, &client.post(&set, header).await.ok());
    let line = client.rows(&format!("{document}/{kind}Lines")).await.remove(0);
    (document, line)
}

async fn postings(client: &Client, document: &str) -> Vec<String> {
    let number = client.get(document).await.ok()["number"].take();
    let entries = format!("generalLedgerEntries?$filter=documentNumber eq '{}'", text(&number));
    let entries = client.rows(&entries).await;
    entries.iter().map(|it| show(it, "accountNumber debitAmount creditAmount")).collect()
}

#[tokio::test]
async fn a_released_invoice_is_open_before_it_is_posted() {
    let client = Client::new().await;
    let invoice = client.path("salesInvoices", "SI0901").await;
    let shown = client.get(&invoice).await.ok();
    assert_eq!(
        show(&shown, "status remainingAmount"),
        show(&shown, "status totalAmountIncludingTax")
    );
    assert_eq!((text(&shown["status"]), postings(&client, &invoice).await.len()), ("Open", 0));
    assert_eq!(client.act(&invoice, "cancel").await.status, 400);
    assert_eq!(client.patch(&invoice, json!({"disputeStatus": "PRICE"})).await.status, 400);

    client.patch(&invoice, json!({"postingDate": days_ago(0).to_string()})).await.ok();
    client.act(&invoice, "post").await.ok();
    assert_ne!(postings(&client, &invoice).await.len(), 0);
    assert_eq!(client.patch(&invoice, json!({"disputeStatus": "WHIM"})).await.status, 400);
    let disputed = client.patch(&invoice, json!({"disputeStatus": "PRICE"})).await.ok();
    let status = client.one("disputeStatus", "code eq 'PRICE'").await;
    assert_eq!(disputed["disputeStatusId"], status["id"]);
}

#[tokio::test]
async fn a_listed_price_wins_where_the_quantity_is_validated_last() {
    let client = Client::new().await;
    let vendor = json!({"vendorNumber": "V10020"});
    let line = |price: &str| json!({"lineObjectNumber": "1100", "quantity": 2, price: 200});
    let (_, ordered) =
        with_line(&client, "purchaseOrder", vendor.clone(), line("directUnitCost")).await;
    assert_eq!(show(&ordered, "directUnitCost"), "200");

    let (_, billed) = with_line(&client, "purchaseInvoice", vendor, line("unitCost")).await;
    assert_eq!(show(&billed, "unitCost"), "180");
    let billed = path("purchaseInvoiceLines", &billed);
    for (change, cost) in [(json!({"unitCost": 200}), "200"), (json!({"quantity": 10}), "170")] {
        assert_eq!(show(&client.patch(&billed, change).await.ok(), "unitCost"), cost);
    }
}

#[tokio::test]
async fn an_order_is_received_once_and_a_free_standing_bill_receives_again() {
    let client = Client::new().await;
    let stock = async || amount(&client.one("items", "number eq '1120'").await["inventory"]);
    let before = stock().await;
    let order = client.path("purchaseOrders", "PO0901").await;
    let line = client.rows(&format!("{order}/purchaseOrderLines")).await.remove(0);
    let progress = "receivedQuantity invoicedQuantity receiveQuantity invoiceQuantity";
    assert_eq!(show(&line, progress), "12|0|8|20");

    let line = path("purchaseOrderLines", &line);
    client.patch(&line, json!({"receiveQuantity": 3, "invoiceQuantity": 12})).await.ok();
    client.act(&order, "receiveAndInvoice").await.ok();
    assert_eq!(show(&client.get(&line).await.ok(), progress), "15|12|5|8");
    assert_eq!(stock().await - before, 3.into());
    let receipts = "purchaseReceipts?$filter=orderNumber eq 'PO0901'&$expand=purchaseReceiptLines";
    let receipts = client.rows(receipts).await;
    let received =
        receipts.iter().map(|it| show(&it["purchaseReceiptLines"][0], "quantity unitCost"));
    assert_eq!(Vec::from_iter(received), ["12|240", "3|240"]);

    let header = json!({"vendorNumber": "V10060", "vendorInvoiceNumber": "A-1"});
    let goods = json!({"lineObjectNumber": "1120", "quantity": 3});
    let (bill, _) = with_line(&client, "purchaseInvoice", header, goods).await;
    client.act(&bill, "post").await.ok();
    assert_eq!(stock().await - before, 6.into());
}

#[tokio::test]
async fn a_purchase_credit_memo_is_posted_once_and_only_a_corrective_one_is_cancelled() {
    let client = Client::new().await;
    let line =
        json!({"lineType": "Account", "lineObjectNumber": "6500", "quantity": 1, "unitCost": 30});
    let header = json!({"vendorNumber": "V10160", "vendorCreditMemoNumber": "CN-1"});
    let (memo, _) = with_line(&client, "purchaseCreditMemo", header.clone(), line.clone()).await;
    client.act(&memo, "post").await.ok();
    assert_eq!(postings(&client, &memo).await, ["6500|0|30", "2000|30|0"]);
    assert_eq!(client.act(&memo, "cancel").await.status, 400);
    let (again, _) = with_line(&client, "purchaseCreditMemo", header, line).await;
    assert!(client.act(&again, "post").await.message().contains("already exists"));

    let corrective = client.one("purchaseCreditMemos", "status eq 'Corrective'").await;
    client.act(&path("purchaseCreditMemos", &corrective), "cancel").await.ok();
    let bill = client.one("purchaseInvoices", "vendorInvoiceNumber eq 'F-5520'").await;
    assert_eq!(bill["status"], "Open");
}

#[tokio::test]
async fn under_vat_a_line_takes_a_group_and_shows_its_identifier() {
    let client = second_company().await;
    let header = json!({"vendorNumber": "V10900", "vendorInvoiceNumber": "RE-1"});
    let line = json!({"lineType": "Account", "lineObjectNumber": "6100", "quantity": 1,
                      "unitCost": 100, "taxCode": "REDUCED"});
    let (bill, line) = with_line(&client, "purchaseInvoice", header, line).await;
    assert_eq!(show(&line, "taxCode taxPercent"), "VAT7|7");
    let copied = json!({"taxCode": "VAT19"});
    assert_eq!(client.patch(&path("purchaseInvoiceLines", &line), copied).await.status, 400);
    client.act(&bill, "post").await.ok();
    assert_eq!(postings(&client, &bill).await, ["6100|100|0", "1400|7|0", "2000|0|107"]);
}

#[tokio::test]
async fn only_a_bill_is_posted_on_its_own_date_unless_told() {
    let client = Client::new().await;
    for (set, party, is_own) in [
        ("purchaseInvoices", json!({"vendorNumber": "V10000"}), true),
        ("salesInvoices", json!({"customerNumber": "C10000"}), false),
    ] {
        let mut header = party;
        header["invoiceDate"] = "2020-02-03".into();
        let made = client.post(set, header).await.ok();
        assert_eq!(made["postingDate"] == "2020-02-03", is_own, "{set}");
    }
}
