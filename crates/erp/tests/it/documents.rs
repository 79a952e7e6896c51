//! PDFs and attachments.

use countersign_erp::{Cause, Download};
use countersign_journal::{Change, File, FileId, Outcome, Remark};

use crate::desk::{Desk, create, key};
use crate::relay::Answer;

const BYTES: [u8; 4] = [0, 159, 146, 150];

async fn quote_with_file(desk: &Desk) -> (String, Outcome) {
    let file = File { id: FileId::fresh(), name: "order/1.bin".into(), digest: String::new() };
    let change =
        Change { attachments: vec![file], ..create("salesQuotes", "customerNumber=C10000") };
    let permit = desk.approve(change).await.unwrap();
    let outcome = desk.erp.write(vec![permit], vec![BYTES.into()], &str::to_owned).await.remove(0);
    (outcome.stored[0].number.clone().unwrap(), outcome)
}

async fn download(desk: &Desk, number: &str, name: Option<&str>) -> Result<Download, Cause> {
    let permit = desk.ask(|gate, facts| gate.document("salesQuotes", &key(number), name, facts));
    desk.erp.document(permit.await.unwrap().0).await.map_err(|error| error.cause)
}

#[tokio::test]
async fn an_attachment_comes_back_as_it_went_and_a_wrong_name_lists_the_right_ones() {
    let desk = Desk::new("salesQuotes: {WRITES}").await;
    let (number, outcome) = quote_with_file(&desk).await;
    assert_eq!(outcome.text, format!("Created salesQuotes {number}. Attached order/1.bin."));
    assert_eq!(outcome.remarks, [Remark::Attached { file: "order/1.bin".into() }]);
    assert_eq!(
        download(&desk, &number, Some("order/1.bin")).await,
        Ok(Download { name: "order-1.bin".into(), bytes: BYTES.into() })
    );
    assert_eq!(
        download(&desk, &number, Some("x")).await.unwrap_err().to_string(),
        "Unknown attachment `x`. Valid: order/1.bin."
    );
}

#[tokio::test]
async fn a_failed_attachment_leaves_the_write_ok_and_says_so() {
    let desk = Desk::new("salesQuotes: {WRITES}").await;
    desk.site.relay.intercept(|it| (it.method == "PATCH").then(|| Answer::new(413, "")));
    let (number, outcome) = quote_with_file(&desk).await;
    let cause = "Business Central answered 413. Connection: erp.".to_owned();
    assert_eq!(outcome.remarks, [Remark::NotAttached { file: "order/1.bin".into(), cause }]);
    assert_eq!(
        crate::desk::told(&outcome),
        format!(
            "ok: Created salesQuotes {number}. order/1.bin was not attached. Business Central \
             answered 413. Connection: erp."
        )
    );
}

#[tokio::test]
async fn an_attachment_whose_reply_proves_nothing_may_be_there() {
    let desk = Desk::new("salesQuotes: {WRITES}").await;
    desk.site.relay.intercept(|it| (it.method == "PATCH").then(|| Answer::new(500, "")));
    let (_, outcome) = quote_with_file(&desk).await;
    assert_eq!(outcome.remarks, [Remark::PerhapsAttached { file: "order/1.bin".into() }]);
}

#[tokio::test]
async fn a_pdf_is_named_after_its_document_and_has_a_size_limit() {
    let desk = Desk::new("salesQuotes: {}").await;
    let number = desk.values("salesQuotes", "", "number").await.remove(0);
    let Download { name, bytes } = download(&desk, &number, None).await.unwrap();
    assert_eq!((name, &bytes[..5]), (format!("salesQuote {number}.pdf"), &b"%PDF-"[..]));
    let huge = || Answer::new(200, vec![0; (48 << 20) + 1]);
    desk.site.relay.intercept(move |it| it.target.ends_with("Content").then(huge));
    assert_eq!(download(&desk, &number, None).await, Err(Cause::TooLarge(48)));
}
