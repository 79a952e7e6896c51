//! No write is sent twice, and one whose reply was lost is settled only by proof.

use countersign_journal::{CallStatus, Change, Remark};
use countersign_sandbox::{Options, Quirk};

use crate::desk::{Desk, act, create, delete, modify, told};
use crate::relay::Answer;

const TOOLS: &str =
    "customers: {WRITES}, salesQuotes: {WRITES, marker_field: externalDocumentNumber}";
const CONFIRMED: &str = "The reply was lost, and a look in Business Central confirmed it.";

/// What reconciling says after BC has committed the change and dropped the connection.
async fn lose(desk: &Desk, change: Change) -> Option<String> {
    let permit = desk.approve(change).await.unwrap();
    let intent = permit.intent.clone();
    let before = desk.writes().len();
    assert_eq!(desk.reconcile(&intent).await, None);
    desk.site.sandbox.set_quirks(&[Quirk::LostReply]);
    assert_eq!(desk.send(permit).await.status, CallStatus::Unknown);
    let settled = desk.reconcile(&intent).await;
    assert_eq!(desk.writes().len(), before + 1);
    settled.as_ref().map(told)
}

#[tokio::test]
async fn a_lost_create_change_and_deletion_are_each_sent_once_and_found() {
    let desk = Desk::direct(Options::default(), TOOLS).await;
    for (change, verb) in [
        (create("customers", "number=NEW;displayName=New"), "Created"),
        (modify("customers", "NEW", "creditLimit=5"), "Modified"),
        (delete("customers", "NEW"), "Deleted"),
    ] {
        assert_eq!(
            lose(&desk, change).await,
            Some(format!("ok: {verb} customers NEW. {CONFIRMED}"))
        );
    }
}

#[tokio::test]
async fn a_create_without_unique_values_and_an_action_are_left_to_a_person() {
    let desk = Desk::direct(Options::default(), TOOLS).await;
    let quote = desk.write(create("salesQuotes", "customerNumber=C10000")).await.stored.remove(0);
    assert_eq!(lose(&desk, create("customers", "displayName=Unnumbered")).await, None);
    assert_eq!(lose(&desk, act("salesQuotes", &quote.key, "send")).await, None);
}

#[tokio::test]
async fn a_write_that_was_dropped_in_flight_is_found_by_its_marker() {
    let desk = Desk::direct(Options::default(), TOOLS).await;
    let permit = desk.approve(create("salesQuotes", "customerNumber=C10000")).await.unwrap();
    let intent = permit.intent.clone();
    let hold = desk.site.sandbox.hold_writes();
    tokio::select! {
        outcome = desk.send(permit) => panic!("{outcome:?}"),
        () = hold.reached() => {}
    }
    let settled = desk.reconcile(&intent).await.unwrap();
    assert_eq!(settled.stored[0].values["externalDocumentNumber"], intent.plan.unique_values[0]);
    assert_eq!(settled.document.as_ref(), Some(&settled.stored[0].values["number"]));
    assert_eq!(settled.remarks, [Remark::ConfirmedByReading]);
    assert_eq!(desk.writes(), ["POST salesQuotes"]);
}

#[tokio::test]
async fn neither_someone_elses_change_nor_an_equal_old_value_proves_a_change() {
    let desk = Desk::new(TOOLS).await;
    let unmoved = desk.approve(modify("customers", "C10000", "city=Portland")).await.unwrap();
    assert_eq!(desk.reconcile(&unmoved.intent).await, None);
    desk.write(modify("customers", "C10000", "city=Salem")).await;
    assert_eq!(desk.reconcile(&unmoved.intent).await, None);
}

#[tokio::test]
async fn a_missing_company_does_not_prove_that_a_line_is_gone() {
    let desk = Desk::new("salesQuoteLines: {WRITES}").await;
    let id = desk.values("salesQuoteLines", "", "id").await.remove(0);
    let permit = desk.approve(delete("salesQuoteLines", &id)).await.unwrap();
    desk.site.relay.intercept(|asked| {
        asked.target.contains("Lines").then(|| Answer::error(404, "Internal_CompanyNotFound", ""))
    });
    assert_eq!(desk.reconcile(&permit.intent).await, None);
}

#[tokio::test]
async fn a_reply_that_proves_nothing_is_unknown_and_is_not_sent_again() {
    let desk = Desk::new(TOOLS).await;
    let page = "<html><title>Gateway</title></html>";
    let replies = [
        (500, ""),
        (502, page),
        (503, ""),
        (504, ""),
        (408, ""),
        (307, ""),
        (200, page),
        (201, "{}"),
    ];
    for (status, body) in replies {
        let permit = desk.approve(create("customers", "displayName=New")).await.unwrap();
        desk.site.relay.intercept(move |asked| {
            let answer = Answer::new(status, body).with("retry-after", "0");
            (asked.method == "POST").then(|| answer.with("location", &asked.target))
        });
        desk.sent();
        assert_eq!(desk.send(permit).await.status, CallStatus::Unknown, "{status}");
        assert_eq!(desk.sent(), ["POST customers"]);
    }
}

#[tokio::test]
async fn a_throttled_write_is_sent_again_and_lands_once() {
    let desk = Desk::direct(Options::default(), TOOLS).await;
    let permit = desk.approve(create("customers", "displayName=New")).await.unwrap();
    desk.site.sandbox.set_quirks(&[Quirk::Throttling]);
    assert_eq!(desk.send(permit).await.status, CallStatus::Ok);
    assert_eq!(desk.writes(), ["POST customers"; 2]);
    assert_eq!(desk.values("customers", "displayName eq 'New'", "displayName").await, ["New"]);
}

#[tokio::test]
async fn a_write_to_a_server_that_is_down_was_not_sent() {
    let mut desk = Desk::new(TOOLS).await;
    let permit = desk.approve(create("customers", "displayName=New")).await.unwrap();
    let (_port, url) = crate::network::closed_port();
    desk.erp = desk.erp.configured(&crate::desk::configuration(&format!("url: '{url}'"), ""));
    let outcome = desk.send(permit).await;
    assert!(matches!(outcome.remarks[..], [Remark::NotSent { .. }]), "{outcome:?}");
    let text = told(&outcome);
    let start = format!("failed: Nothing was sent. Business Central cannot be reached at {url} (");
    assert!(text.starts_with(&start), "{text}");
}
