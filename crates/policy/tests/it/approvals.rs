//! Who approves, what an edit does, and what voids an approval.

use countersign_journal::{Approvers, Signature};
use countersign_policy::{Judgement, MOST_ROWS};

use crate::world::*;

const CONFLICT: &str = "Not sent: the record or its lines changed after the card was made. Read it \
    again and, if the change is still wanted, propose it again.";

fn confirming(rules: &str) -> World {
    World::new(&format!(
        "customers: {{allow_modify: on-confirmation, row_filter: country eq 'US', approval_rules: [{rules}]}},
         salesQuotes: {{allow_create: on-confirmation, allow_bound_actions: on-confirmation}},
         salesQuoteLines: {{allow_create: allowed}}"
    ))
}

fn limit(amount: u32) -> Vec<countersign_journal::Change> {
    vec![modify("customers", "C1", &format!("creditLimit={amount}"))]
}

#[test]
fn by_default_only_the_requester_confirms() {
    let world = confirming("");
    let approval = world.approval(limit(100));
    assert_eq!(
        summary(world.approve(&approval, "maria", "")),
        "Denied (approval-rule): Only ana may approve this."
    );
    assert_eq!(summary(world.approve(&approval, "ana", "")), "send creditLimit=100");
}

#[test]
fn a_second_person_needs_the_right_and_the_write_is_sent_as_them() {
    let mut world = confirming("{not_requester: true}");
    world.grant("omar", "customers: R");
    let approval = world.approval(limit(100));
    assert_eq!(
        ["ana", "omar"].map(|by| summary(world.approve(&approval, by, ""))),
        [
            "Denied (approval-rule): ana requested or edited this, and a second person must approve it.",
            "Denied (user-permissions): The user omar has no permission set that grants M on customers in Practice."
        ]
    );
    let Ok(Judgement::Send(permits)) = world.approve(&approval, "maria", "") else { panic!() };
    let permit = permits[0].as_ref().unwrap();
    assert_eq!(permit.user, "maria");
    assert_eq!(permit.intent.approvers, ["maria"]);
}

#[test]
fn a_signature_is_void_once_its_giver_could_not_give_it() {
    let mut world = confirming("{not_requester: true}");
    let approval = world.approval(limit(100));
    let signed = approval.signed(Signature::new("omar", None), &values("")).proposal;
    let judged = |world: &World| summary(world.judge(&signed, Some(&approval.plans)));
    assert_eq!(judged(&world), "send creditLimit=100");
    world.grant("omar", "customers: R");
    assert!(judged(&world).starts_with("confirm"), "{}", judged(&world));
}

#[test]
fn whoever_edits_counts_as_a_requester() {
    let world = confirming("{approvers: [maria, omar], not_requester: true}");
    let first = world.approval(limit(100));
    let second = opened(
        world.approve(&first, "maria", "creditLimit=50"),
        first.signed(Signature::new("maria", None), &values("creditLimit=50")).proposal,
    );
    let names = |names: [&str; 2]| names.map(String::from).into();
    assert_eq!(
        second.approvers,
        Approvers { users: names(["maria", "omar"]), except: names(["ana", "maria"]) }
    );
    assert_eq!(summary(world.approve(&second, "omar", "")), "send creditLimit=50");
}

#[test]
fn each_rule_that_applies_needs_its_own_signature() {
    let world = confirming("{approvers: [maria]}, {when: creditLimit gt 500, approvers: [omar]}");
    assert_eq!(
        summary(world.approve(&world.approval(limit(500)), "maria", "")),
        "send creditLimit=500"
    );
    let first = world.approval(limit(501));
    let second = opened(
        world.approve(&first, "maria", ""),
        first.signed(Signature::new("maria", None), &values("")).proposal,
    );
    assert_eq!(summary(world.approve(&second, "omar", "")), "send creditLimit=501");
}

#[test]
fn a_code_in_lower_case_does_not_slip_past_a_rule() {
    let world = free(&[("salesQuotes", "approval_rules: [{when: customerNumber eq 'C1'}]")]);
    let verdict = |customer| world.verdict(modify("salesQuotes", "Q2", customer));
    assert_eq!(verdict("customerNumber=c2"), "send customerNumber=c2");
    for customer in ["customerNumber=c1", "customerNumber=~C1", "customerId=#1"] {
        assert_eq!(
            verdict(customer),
            "confirm rule:salesQuotes:customerNumber eq 'C1':confirmation"
        );
    }
}

#[test]
fn an_edit_passes_the_gate_again() {
    let world = confirming("{when: creditLimit gt 500, approvers: [maria]}");
    let approval = world.approval(limit(100));
    let edit = |edits| summary(world.approve(&approval, "ana", edits));
    assert_eq!(edit("creditLimit=5"), "send creditLimit=5");
    assert_eq!(
        edit("creditLimit=501"),
        "confirm setting:customers:modify, rule:customers:creditLimit gt 500:maria"
    );
    assert_eq!(
        edit("country=DE"),
        "Denied (row-filter): The record would be outside the rows that customers may reach."
    );
    assert!(
        edit("lines.1.quantity=1")
            .starts_with("Nothing on this card is called `lines.1.quantity`.")
    );
}

#[test]
fn an_edit_of_a_line_is_sent_and_the_model_is_told() {
    let world = confirming("");
    let approval = world.approval(vec![quote("", &["quantity=1", "quantity=10"])]);
    let judgement = world.approve(&approval, "ana", "salesQuoteLines.2.quantity=5");
    let Ok(Judgement::Send(permits)) = &judgement else { panic!() };
    assert_eq!(
        permits[0].as_ref().unwrap().notes,
        [countersign_table::Worded {
            for_model: "The approver set salesQuoteLines.2.quantity to 5.".into(),
            for_people: "The approver set sales quote lines 2, quantity to 5.".into()
        }]
    );
    assert_eq!(summary(judgement), "send documentDate=2027-03-02 [quantity=1] [quantity=5]");
}

#[test]
fn a_change_to_the_record_or_its_lines_voids_the_approval() {
    let mut world = confirming("");
    let record = world.approval(limit(100));
    let header = world.approval(vec![action("salesQuotes", "Q1", "send", "")]);
    world.replace("customers", "id=1 number=C1 country=US creditLimit=1");
    world.add("salesQuoteLines", "id=24 documentId=11");
    for (approval, edits) in [(&record, ""), (&record, "creditLimit=5"), (&header, "")] {
        assert_eq!(summary(world.approve(approval, "ana", edits)), CONFLICT);
    }
}

#[test]
fn a_right_withdrawn_while_the_card_was_open_stops_the_write() {
    let mut world = confirming("{approvers: [maria]}");
    let approval = world.approval(limit(100));
    world.grant("ana", "customers: R");
    assert_eq!(
        summary(world.approve(&approval, "maria", "")),
        "Denied (user-permissions): The user ana has no permission set that grants M on customers in Practice."
    );
}

#[test]
fn a_rejected_change_is_not_offered_again_in_another_spelling() {
    let mut world = confirming("");
    world.prior.rejected.push(vec![world.approval(limit(100)).plans[0].effect.clone()]);
    assert_eq!(
        world.verdict(modify("customers", "#1", "creditLimit=100.00")),
        "A person already rejected this change. Do not offer it again."
    );
    assert_eq!(world.verdict_on(limit(90)), "confirm setting:customers:modify");
}

#[test]
fn one_bad_row_refuses_a_bulk_write_but_after_approval_only_itself() {
    let mut world = confirming("");
    let rows = |keys: [&str; 2]| keys.map(|key| modify("customers", key, "creditLimit=1")).into();
    assert_eq!(
        world.verdict_on(rows(["C1", "C2"])),
        "Row 2: No such record: customers has none with the key `C2`."
    );
    assert_eq!(world.verdict_on(rows(["C1", "#1"])), "Row 2 names a record a second time.");
    let approval = world.approval(rows(["C1", "C10"]));
    world.replace("customers", "id=1 number=C1 country=US");
    assert_eq!(
        summary(world.approve(&approval, "ana", "rows.2.creditLimit=2")),
        format!("{CONFLICT} | send creditLimit=2")
    );
}

#[test]
fn a_call_past_the_limit_is_refused_before_any_row_is_read() {
    let change = quote("", &vec![""; MOST_ROWS]);
    assert_eq!(confirming("").verdict(change), "One call writes 1 to 5000 records, not 5001.");
}

#[test]
fn each_write_of_an_earlier_attempt_stands_for_one_row() {
    let mut world = free(&[("customers", "")]);
    let new = |name| create("customers", &format!("displayName={name}"));
    let plan = world.permit(new("A")).intent.plan.clone();
    world.prior.attempted.add(&plan, None);
    assert_eq!(world.verdict_on(vec![new("B"), new("A"), new("A")]), "repeats [1]");
}

#[test]
fn an_edit_that_would_leave_nobody_to_approve_is_refused() {
    let mut world = confirming("{approvers: [maria, omar], not_requester: true}");
    world.grant("omar", "items: R");
    assert_eq!(
        summary(world.approve(&world.approval(limit(100)), "maria", "creditLimit=50")),
        "The approval rule “always” on customers needs maria or omar, as a second person. Whoever \
         edits counts as a requester, so nobody would be left to approve. Reject it with a reason \
         instead."
    );
}

#[test]
fn a_card_whose_tool_is_out_of_reach_is_still_only_for_those_with_the_right() {
    let mut world = confirming("{not_requester: true}");
    let approval = world.approval(limit(100));
    world.grant("omar", "items: R");
    world.unreachable = "customers";
    let may_decide =
        |by| world.consult(|gate, _| gate.check_rights_of(by, &approval, false)).is_ok();
    assert_eq!(["maria", "omar"].map(may_decide), [true, false]);
}
