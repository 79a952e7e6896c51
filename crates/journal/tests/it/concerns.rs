//! Concerns and signatures are stored as format 1 spells them, whatever their types and wording.

use countersign_journal::{Approval, Concern, ConcernKind, Signature, Values};
use serde_json::json;

fn rule(when: Option<&str>, approvers: &[&str], second_person: bool) -> ConcernKind {
    ConcernKind::ApprovalRule {
        object: "salesQuotes".into(),
        when: when.map(Into::into),
        approvers: approvers.iter().map(|user| (*user).into()).collect(),
        second_person,
    }
}

fn read(key: &str) -> serde_json::Result<ConcernKind> {
    serde_json::from_value(json!({"key": key, "text": ""})).map(|it: Concern| it.kind)
}

#[test]
fn every_kind_keeps_its_stored_spelling() {
    use ConcernKind::*;
    let timed = "at gt 2027-01-01T08:00:00Z";
    let spellings = [
        (
            "setting:items:create",
            OnConfirmation { tool: "items".into(), operation: "create".into() },
        ),
        ("setting:mail:a:b", OnConfirmation { tool: "mail".into(), operation: "a:b".into() }),
        ("rule:salesQuotes:always:confirmation", rule(None, &[], false)),
        ("rule:salesQuotes:total gt 5:a second person", rule(Some("total gt 5"), &[], true)),
        ("rule:salesQuotes:always:maria or omar", rule(None, &["maria", "omar"], false)),
        (
            "rule:salesQuotes:at gt 2027-01-01T08:00:00Z:maria, as a second person",
            rule(Some(timed), &["maria"], true),
        ),
        ("ask:quantity", AskedValue { field: "quantity".into() }),
        ("order:PO:1", OrderedGoods { order: Some("PO:1".into()) }),
        ("order:", OrderedGoods { order: None }),
        ("check:orders-unread", OrdersUnread),
        ("check:untrusted", OutsideText),
        ("check:repeated", RepeatedCreate),
        ("check:unsettled", UnsettledWrite),
        ("check:attempted", EarlierAttempt),
        ("check:bank", BankDetails),
        ("check:inventory", StockAdjustment),
        ("check:posted", PostedDocument),
        ("check:undo", Undo),
        ("check:applies-to:P:1", UnknownInvoice { number: "P:1".into() }),
        ("check:currency:P:1", PaymentCurrency { invoice: "P:1".into() }),
        ("check:payment-sign", PaymentSign),
        ("check:overpaid:P:1", Overpayment { invoice: "P:1".into() }),
        ("check:reference:tr1", RepeatedReference { reference: "tr1".into() }),
        ("check:silent-bank", SilentBankAccount),
        ("check:payment-unchecked", PaymentUnchecked),
        ("check:batch", OtherLinesInBatch),
        ("check:invoice:P:1", DuplicateInvoice { existing: Some("P:1".into()) }),
        ("check:invoice:an invoice outside the agent's rows", DuplicateInvoice { existing: None }),
        ("near:P:1", NearDuplicate { existing: Some("P:1".into()) }),
        ("near:", NearDuplicate { existing: None }),
        ("file:2:due date", DiffersFromFile { row: 2, part: "due date".into() }),
        ("file-unread:1", NotComparedWithFile { row: 1 }),
        ("check:invoice-twice", DuplicateInvoiceInCall),
        ("check:invoices-unlisted", DuplicatesNotChecked),
    ];
    for (key, kind) in spellings {
        assert_eq!(kind.key(), key);
        assert_eq!(read(key).unwrap(), kind);
    }
    assert_eq!(read("check:moon").unwrap_err().to_string(), "unknown concern `check:moon`");
}

pub const APPROVAL: &str = concat!(
    r#"{"id":"01900000-0000-7000-8000-000000000001","#,
    r#""proposal":{"call":"01900000-0000-7000-8000-000000000002","changes":[],"#,
    r#""made":"2027-01-01T00:00:00Z","signatures":["ana"],"accepted":["check:bank"]},"plans":[],"#,
    r#""card":{"subject":"write","title":"Modify","choices":["a"],"company":"Practice","#,
    r#""document":"Q1","reason":null,"#,
    r#""concerns":[{"key":"rule:salesQuotes:always:a second person","text":"Old words."}],"#,
    r#""fields":[],"tables":[],"totals":[],"names":[{"field":"f","number":"1","name":"n"}],"#,
    r#""notes":[]},"approvers":{"users":[],"except":["ana"]},"is_for_responders":false,"#,
    r#""expires":"2027-01-02T00:00:00Z"}"#
);

#[test]
fn a_stored_approval_is_written_again_as_it_was() {
    let approval: Approval = serde_json::from_str(APPROVAL).unwrap();
    assert_eq!(approval.proposal.signatures, [Signature::Person("ana".into())]);
    assert_eq!(approval.proposal.accepted, [ConcernKind::BankDetails]);
    assert_eq!(serde_json::to_string(&approval).unwrap(), APPROVAL);
}

#[test]
fn a_signature_accepts_a_concern_in_any_wording_and_no_other() {
    let mut approval: Approval = serde_json::from_str(APPROVAL).unwrap();
    approval.card.concerns = vec![Concern::new(ConcernKind::PaymentSign, "Old words.")];
    let reworded = [Concern::new(ConcernKind::PaymentSign, "New words.")];
    assert!(!approval.proposal.accepts(&reworded));
    let signed = approval.signed(Signature::new("maria", None), &Values::new()).proposal;
    assert!(signed.accepts(&reworded));
    assert!(!signed.accepts(&[Concern::new(ConcernKind::OutsideText, "Old words.")]));
}
