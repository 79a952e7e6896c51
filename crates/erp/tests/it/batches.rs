//! Many rows in few requests, each with its own truthful outcome.

use countersign_erp::joins;
use countersign_journal::{CallStatus, Change, Outcome};
use countersign_policy::{Facts, Gate, Question, ScanPermit, Stop, WritePermit};
use countersign_sandbox::{Options, Quirk};

use crate::desk::{Desk, act, create, delete, key, modify, told, with_lines};
use crate::relay::Answer;

const TOOLS: &str = "customers: {WRITES}, items: {WRITES}, salesQuoteLines: {WRITES}, \
    salesQuotes: {WRITES, marker_field: externalDocumentNumber}";

async fn permits(desk: &Desk, changes: impl IntoIterator<Item = Change>) -> Vec<WritePermit> {
    let mut permits = Vec::new();
    for change in changes {
        permits.push(desk.approve(change).await.unwrap());
    }
    permits
}

async fn send(desk: &Desk, permits: Vec<WritePermit>) -> Vec<Outcome> {
    desk.erp.write(permits, Vec::new(), &str::to_owned).await
}

fn statuses(outcomes: &[Outcome]) -> Vec<CallStatus> {
    outcomes.iter().map(|outcome| outcome.status).collect()
}

fn moves() -> [Change; 2] {
    ["C10000", "C10010"].map(|number| modify("customers", number, "city=Salem"))
}

#[tokio::test]
async fn each_row_of_a_batch_has_its_own_outcome() {
    let desk = Desk::new(TOOLS).await;
    desk.write(create("customers", "number=OLD;displayName=Old")).await;
    let changes = [
        modify("customers", "C10000", "creditLimit=123456789012345.67"),
        modify("customers", "C10010", "city=Salem"),
        modify("customers", "C10020", "currencyCode=XXX"),
        create("customers", "number=NEW;displayName=New"),
        delete("customers", "OLD"),
    ];
    let permits = permits(&desk, changes).await;
    desk.write(modify("customers", "C10010", "city=Boise")).await;
    desk.sent();
    let outcomes = send(&desk, permits).await;
    use CallStatus::{Conflict, Failed, Ok};
    assert_eq!(statuses(&outcomes), [Ok, Conflict, Failed, Ok, Ok]);
    assert_eq!(told(&outcomes[0]), "ok: Modified customers C10000.");
    assert_eq!(outcomes[0].stored[0].values["creditLimit"], "123456789012345.67");
    assert_eq!(desk.site.relay.take().len(), 1);
    assert_eq!(desk.values("customers", "number in ('NEW','OLD')", "number").await, ["NEW"]);
}

#[tokio::test]
async fn only_rows_that_can_be_settled_without_a_person_join() {
    let table = "reasons: {type: table, object: Reason Code, WRITES}";
    let desk = Desk::new(&format!("{TOOLS}, {table}")).await;
    let batch = permits(&desk, moves()).await;
    let quote = desk.values("salesQuotes", "", "number").await.remove(0);
    let header = || create("salesQuotes", "customerNumber=C10000");
    for (change, expected) in [
        (modify("items", "1000", "unitPrice=1"), true),
        (header(), true),
        (create("customers", "displayName=Unnumbered"), false),
        (with_lines(header(), "salesQuoteLines", &["lineObjectNumber=1000"]), false),
        (act("salesQuotes", &quote, "send"), false),
        (modify("reasons", "DAMAGED", "Description=Broken"), false),
    ] {
        let next = permits(&desk, [change.clone()]).await;
        assert!(joins(&[], &next[0]));
        assert_eq!([joins(&batch, &next[0]), joins(&next, &batch[0])], [expected; 2], "{change:?}");
    }
}

#[tokio::test]
async fn a_long_list_goes_fifty_at_a_time() {
    let desk = Desk::new(TOOLS).await;
    let changes = (1000..1051).map(|number| modify("items", &number.to_string(), "unitPrice=1"));
    let mut batch = permits(&desk, changes).await;
    let last = batch.pop().unwrap();
    assert!(joins(&batch[1..], &last) && !joins(&batch, &last));
    assert_eq!(statuses(&send(&desk, batch).await), [CallStatus::Ok; 50]);
    assert_eq!(desk.writes().len(), 1);
}

#[tokio::test]
async fn a_lost_reply_leaves_every_row_unknown_until_it_is_found() {
    let desk = Desk::direct(Options::default(), TOOLS).await;
    let permits = permits(&desk, moves()).await;
    let intents: Vec<_> = permits.iter().map(|permit| permit.intent.clone()).collect();
    desk.site.sandbox.set_quirks(&[Quirk::LostReply]);
    assert_eq!(statuses(&send(&desk, permits).await), [CallStatus::Unknown; 2]);
    for intent in &intents {
        assert_eq!(desk.reconcile(intent).await.unwrap().status, CallStatus::Ok);
    }
    assert_eq!(desk.writes().len(), 1);
}

#[tokio::test]
async fn a_row_that_the_reply_does_not_account_for_is_unknown() {
    use CallStatus::{Failed, Unknown};
    let desk = Desk::new(TOOLS).await;
    for (status, body, expected) in [
        (200, "<html></html>", [Unknown; 2]),
        (502, "", [Unknown; 2]),
        (400, "", [Failed; 2]),
        (200, r#"{"responses":[{"id":"0","status":400}]}"#, [Failed, Unknown]),
        (
            200,
            r#"{"responses":[{"id":"1","status":400},{"id":"0","status":500}]}"#,
            [Unknown, Failed],
        ),
    ] {
        desk.site
            .relay
            .intercept(move |it| (it.method == "POST").then(|| Answer::new(status, body)));
        let outcomes = send(&desk, permits(&desk, moves()).await).await;
        assert_eq!(statuses(&outcomes), expected, "{status} {body}");
    }
}

/// What the gate would ask in order to find each record.
async fn lookups(desk: &Desk, tool: &str, keys: &[String]) -> Vec<ScanPermit> {
    let ask = |gate: Gate, facts: &Facts| {
        let permit = |text: &String| match gate.document(tool, &key(text), None, facts) {
            Err(Stop::Need(mut questions)) => match questions.remove(0) {
                Question::Records { permit, .. } => *permit,
                other => panic!("{other:?}"),
            },
            other => panic!("{other:?}"),
        };
        Ok(keys.iter().map(permit).collect())
    };
    desk.ask(ask).await.unwrap()
}

#[tokio::test]
async fn lookups_by_key_share_requests_and_each_gets_its_own_rows() {
    let desk = Desk::new("salesInvoices: {}").await;
    let numbers = desk.values("salesInvoices", "", "number").await;
    let ids = desk.values("salesInvoices", "", "id").await;
    let keys = [&numbers[..150], &["*".to_owned()], &ids[..20]].concat();
    let expected = [&numbers[..150], &[String::new()], &numbers[..20]].concat();
    for quirks in [&[][..], &[Quirk::IgnoredFilters]] {
        desk.site.sandbox.set_quirks(quirks);
        desk.sent();
        let answers = desk.erp.select_all(lookups(&desk, "salesInvoices", &keys).await).await;
        let found = answers
            .into_iter()
            .map(|rows| desk.column("salesInvoices", "number", &rows.unwrap().records).join(" "));
        assert_eq!(found.collect::<Vec<_>>(), expected);
        assert!(desk.sent().len() <= 4);
    }
}

#[tokio::test]
async fn a_key_that_is_refused_fails_only_its_own_lookup() {
    let desk = Desk::new("salesInvoices: {}").await;
    let keys = [desk.values("salesInvoices", "", "number").await.remove(0), "BAD".to_owned()];
    desk.site.relay.intercept(|asked| {
        asked
            .target
            .contains("BAD")
            .then(|| Answer::error(400, "Application_StringExceededLength", ""))
    });
    let answers = desk.erp.select_all(lookups(&desk, "salesInvoices", &keys).await).await;
    let counts = answers.into_iter().map(|rows| rows.ok().map(|rows| rows.records.len()));
    assert_eq!(counts.collect::<Vec<_>>(), [Some(1), None]);
}
