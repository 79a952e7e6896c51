use countersign_sandbox::Quirk;
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{Answer, Client, path, show, text};

fn quote(lines: &Value) -> Value {
    json!({"customerNumber": "C10000", "externalDocumentNumber": "mark-1",
           "salesQuoteLines": lines})
}

const MARKED_QUOTES: &str = "salesQuotes?$filter=externalDocumentNumber eq 'MARK-1'";

#[tokio::test]
async fn a_journal_line_takes_its_defaults_from_its_batch() {
    let client = Client::new().await;
    let lines = format!("{}/journalLines", client.path("journals", "AGENT").await);
    let request =
        client.request(Method::POST, &lines).json(&json!({"accountNumber": "6100", "amount": 500}));
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 201);
    let line = client.get(response.headers()["location"].to_str().unwrap()).await.ok();
    assert_eq!(
        show(&line, "journalDisplayName lineNumber accountType description balancingAccountNumber"),
        "AGENT|10000|G_x002F_L_x0020_Account|Office Supplies|1010"
    );
}

#[tokio::test]
async fn amounts_keep_every_digit() {
    let client = Client::new().await;
    let request =
        client.request(Method::POST, "customers").header("Content-Type", "application/json");
    let request = request.body(r#"{"displayName":"Exact","creditLimit":123456789012345.67}"#);
    let reply = request.send().await.unwrap().text().await.unwrap();
    assert!(
        reply.contains(r#""number":"C10480""#) && reply.contains(":123456789012345.67,"),
        "{reply}"
    );
}

#[tokio::test]
async fn a_change_needs_the_current_etag() {
    let client = Client::new().await;
    let customer = client.path("customers", "C10000").await;
    let etag = text(&client.get(&customer).await.ok()["@odata.etag"]).to_owned();
    let change = |city| client.request(Method::PATCH, &customer).json(&json!({"city": city}));
    assert_eq!(Answer::to(change("A")).await.refusal(), (400, "BadRequest_InvalidToken"));
    assert_eq!(Answer::to(change("B").header("If-Match", &etag)).await.ok()["city"], "B");
    let stale = Answer::to(change("C").header("If-Match", &etag)).await;
    assert_eq!(stale.refusal(), (409, "Request_EntityChanged"));
    assert_eq!(client.get(&customer).await.ok()["city"], "B");
}

#[tokio::test]
async fn bad_records_are_refused_with_business_centrals_codes() {
    let client = Client::new().await;
    let line = |fields: Value| quote(&json!([fields]));
    for (set, body, code) in [
        ("customers", json!({}), "BadRequest"),
        ("customers", json!({"displayName": "A", "colour": 1}), "BadRequest"),
        ("customers", json!({"displayName": "A", "creditLimit": "5"}), "BadRequest"),
        ("customers", json!({"city": "A"}), "BadRequest_RequiredParamNotProvided"),
        ("customers", json!({"displayName": "A", "balanceDue": 1}), "BadRequest_InvalidOperation"),
        ("customers", json!({"displayName": "A".repeat(101)}), "Application_StringExceededLength"),
        ("customers", json!({"displayName": "A", "blocked": "Maybe"}), "Unknown"),
        (
            "customers",
            json!({"displayName": "A", "email": "a b"}),
            "Application_FieldValidationException",
        ),
        (
            "customers",
            json!({"displayName": "A", "number": "c10000"}),
            "Internal_EntityWithSameKeyExists",
        ),
        (
            "customers",
            json!({"displayName": "A", "currencyCode": "XXX"}),
            "Internal_InvalidTableRelation",
        ),
        ("accounts", json!({"number": "1"}), "BadRequest_MethodNotAllowed"),
        ("salesQuotes", json!({"customerNumber": "C1*"}), "Internal_InvalidTableRelation"),
        ("salesQuotes", json!({"customerNumber": "C10230"}), "Application_DialogException"),
        ("salesQuotes", json!({"email": "a@b.example"}), "Application_DialogException"),
        (
            "salesQuotes",
            line(json!({"lineObjectNumber": "1239"})),
            "Application_FieldValidationException",
        ),
        (
            "salesQuotes",
            line(json!({"lineType": "Account", "lineObjectNumber": "1200"})),
            "Application_FieldValidationException",
        ),
        (
            "salesQuotes",
            line(json!({"lineObjectNumber": "1000", "quantity": 9e14, "unitPrice": 9e14})),
            "Application_DialogException",
        ),
        ("journalLines", json!({"accountNumber": "6100"}), "Application_DialogException"),
    ] {
        assert_eq!(client.post(set, body.clone()).await.refusal().1, code, "{body}");
    }
}

#[tokio::test]
async fn a_deep_insert_is_priced_discounted_and_taxed() {
    let client = Client::new().await;
    let mut body = quote(&json!([
        {"lineType": "Item", "lineObjectNumber": "1000", "quantity": 2, "discountPercent": 10},
        {"lineType": "Item", "lineObjectNumber": "1240", "quantity": 1, "unitPrice": 84,
         "dimensionSetLines": [{"code": "AREA", "valueCode": "WEST"}]},
    ]));
    body["discountAmount"] = json!(84);
    let made = client.post("salesQuotes?$expand=salesQuoteLines", body).await.ok();
    assert_eq!(
        show(&made, "customerName sellToCity status totalAmountExcludingTax totalTaxAmount"),
        "Alder Creek Dental|Portland|Draft|756|40.82"
    );
    let fields = "sequence description unitPrice amountExcludingTax taxPercent netAmount";
    assert_eq!(
        [0, 1].map(|at| show(&made["salesQuoteLines"][at], fields)),
        ["10000|Aspen Desk, black|420|756|6|680.4", "20000|Delivery|84|84|0|75.6"]
    );
}

#[tokio::test]
async fn a_refused_second_line_leaves_nothing_behind() {
    let client = Client::new().await;
    let lines = ["1000", "NONE", "1001"].map(|it| json!({"lineObjectNumber": it, "quantity": 1}));
    let answer = client.post("salesQuotes", quote(&json!(lines))).await;
    assert!(text(&answer.body["error"]["message"]).contains("(NONE) that cannot be found"));
    assert!(text(&answer.body["error"]["message"]).contains("  CorrelationId:  "));
    assert_eq!(client.rows(MARKED_QUOTES).await, [] as [Value; 0]);
}

#[tokio::test]
async fn a_change_to_a_line_changes_its_header() {
    let client = Client::new().await;
    let body = quote(&json!([{"lineObjectNumber": "1000", "quantity": 1}]));
    let made = client.post("salesQuotes?$expand=salesQuoteLines", body).await.ok();
    let (header, line) =
        (path("salesQuotes", &made), path("salesQuoteLines", &made["salesQuoteLines"][0]));
    client.patch(&line, json!({"quantity": 3})).await.ok();
    let changed = client.get(&header).await.ok();
    assert_eq!(show(&changed, "totalAmountExcludingTax"), "1260");
    assert_ne!(changed["@odata.etag"], made["@odata.etag"]);
    client.delete(&header).await.ok();
    assert_eq!(client.get(&line).await.status, 404);
}

#[tokio::test]
async fn only_unused_master_records_can_be_deleted() {
    let client = Client::new().await;
    assert_eq!(client.delete(&client.path("customers", "C10000").await).await.status, 400);
    let made = client.post("vendors", json!({"displayName": "New"})).await.ok();
    assert_eq!(client.delete(&path("vendors", &made)).await.status, 204);
}

#[tokio::test]
async fn validation_can_reset_a_price() {
    let client = Client::new().await;
    client.sandbox.set_quirks(&[Quirk::FieldReset]);
    let body = quote(&json!([{"lineObjectNumber": "1000", "quantity": 1, "unitPrice": 20}]));
    assert_eq!(
        show(&client.post("salesQuotes", body).await.ok(), "totalAmountExcludingTax"),
        "420"
    );
}

#[tokio::test]
async fn a_lost_reply_leaves_one_record() {
    let client = Client::new().await;
    client.sandbox.set_quirks(&[Quirk::LostReply]);
    let sent = client.request(Method::POST, "salesQuotes").json(&quote(&json!([]))).send().await;
    assert!(sent.is_err());
    assert_eq!(client.rows(MARKED_QUOTES).await.len(), 1);
    assert_eq!(client.sandbox.requests().iter().filter(|it| it.method == "POST").count(), 1);
}

#[tokio::test]
async fn a_throttled_write_is_not_made() {
    let client = Client::new().await;
    client.sandbox.set_quirks(&[Quirk::Throttling]);
    let answer = client.post("salesQuotes", quote(&json!([]))).await;
    assert_eq!(answer.refusal(), (429, "Application_TooManyRequests"));
    assert_eq!(client.rows(MARKED_QUOTES).await.len(), 0);
}

#[tokio::test]
async fn a_held_write_is_committed_before_its_reply() {
    let client = Client::new().await;
    let hold = client.sandbox.hold_writes();
    let writing =
        tokio::spawn(client.request(Method::POST, "salesQuotes").json(&quote(&json!([]))).send());
    hold.reached().await;
    assert_eq!((client.rows(MARKED_QUOTES).await.len(), writing.is_finished()), (1, false));
    drop(hold);
    assert_eq!(writing.await.unwrap().unwrap().status(), 201);
}

#[tokio::test]
async fn an_attachment_keeps_its_bytes() {
    let client = Client::new().await;
    let invoice = client.rows("purchaseInvoices?$top=1").await.remove(0);
    let body =
        json!({"parentId": invoice["id"], "parentType": "Purchase Invoice", "fileName": "a.pdf"});
    let made = client.post("attachments", body).await.ok();
    let content = text(&made["attachmentContent@odata.mediaReadLink"]);
    let upload =
        client.request(Method::PATCH, content).header("If-Match", text(&made["@odata.etag"]));
    Answer::to(upload.body(vec![0, 255, 10])).await.ok();
    let bytes = client.request(Method::GET, content).send().await.unwrap().bytes().await.unwrap();
    assert_eq!(*bytes, [0, 255, 10]);
    let listed = client.rows(&format!("{}/attachments", path("purchaseInvoices", &invoice))).await;
    assert_eq!(show(&listed[0], "fileName byteSize"), "a.pdf|3");
}

#[tokio::test]
async fn a_document_prints_as_a_pdf_with_every_letter_of_its_customers_name() {
    let client = Client::new().await;
    let line = json!({"lineObjectNumber": "1000", "quantity": 2, "unitPrice": 600});
    let quote = json!({
        "customerNumber": "C10440", "documentDate": "2027-01-02", "salesQuoteLines": [line],
    });
    let quote = client.post("salesQuotes", quote).await.ok();
    let content = format!("{}/pdfDocument/pdfDocumentContent", path("salesQuotes", &quote));
    let pdf = client.request(Method::GET, &content).send().await.unwrap().bytes().await.unwrap();
    let read = countersign_documents::read("a.pdf", &pdf, &Default::default()).unwrap();
    let title = format!("Sales Quote {}", text(&quote["number"]));
    let page = read.text.unwrap();
    let lines = page.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    assert_eq!(
        Vec::from_iter(lines.filter(|line| !line.is_empty()).take(8)),
        [
            "Larkspur Office Supply (fictional)",
            &title,
            "Customer Łąka Studio Sp. z o.o.",
            "Date 2027-01-02",
            "No. Description Quantity Price Amount",
            "1000 Aspen Desk, black 2.00 600.00 1,200.00",
            "Tax (EUR) 0.00",
            "Total (EUR) 1,200.00",
        ]
    );
}

async fn batch(
    client: &Client,
    names: &[&str],
    headers: &[(&str, &str)],
) -> (Vec<u64>, Vec<String>) {
    let request = |(id, name)| {
        json!({"id": format!("r{id}"), "method": "POST", "body": {"displayName": name,
               "city": "Batch"},
               "url": format!("companies({})/customers", client.company),
               "headers": {"Content-Type": "application/json"}})
    };
    let body = json!({"requests": names.iter().enumerate().map(request).collect::<Vec<_>>()});
    let request =
        client.request(Method::POST, "/api/v2.0/$batch").header("Accept", "application/json");
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let reply = Answer::to(request.json(&body)).await.ok();
    let statuses =
        reply["responses"].as_array().unwrap().iter().map(|it| it["status"].as_u64().unwrap());
    (statuses.collect(), client.column("customers?$filter=city eq 'Batch'", "displayName").await)
}

#[tokio::test]
async fn a_batch_stops_goes_on_or_rolls_back_as_asked() {
    for (headers, statuses, kept) in [
        (&[][..], &[201, 400][..], &["A"][..]),
        (&[("Prefer", "odata.continue-on-error")], &[201, 400, 201], &["A", "C"]),
        (&[("Isolation", "snapshot")], &[201, 400], &[]),
    ] {
        let (got, stored) = batch(&Client::new().await, &["A", "", "C"], headers).await;
        assert_eq!((&got[..], stored.join("")), (statuses, kept.join("")), "{headers:?}");
    }
}

#[tokio::test]
async fn posting_a_sale_ends_a_batchs_transaction() {
    let client = Client::new().await;
    let draft =
        path("salesInvoices", &client.rows("salesInvoices?$filter=status eq 'Draft'").await[0]);
    let post = json!({"method": "POST",
                      "url": format!("companies({})/{draft}/Microsoft.NAV.post", client.company)});
    let request = client.request(Method::POST, "/api/v2.0/$batch").header("Isolation", "snapshot");
    let reply = Answer::to(request.json(&json!({"requests": [post, post]}))).await.ok();
    assert!(text(&reply).contains("HTTP/1.1 400"), "without Accept, the reply is multipart");
    assert_eq!(client.get(&draft).await.ok()["status"], "Open");
}
