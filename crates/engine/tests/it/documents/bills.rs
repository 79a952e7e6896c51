//! What Business Central fills in on a bill, and what it would refuse.

use countersign_journal::CallStatus;
use countersign_runtime::RunView;
use countersign_sandbox::SECOND_COMPANY;
use countersign_world::relay::{Fault, Relay};
use countersign_world::shorthand::{cell, concerns};
use countersign_world::{ANA, Inspect, World, assert_has};
use serde_json::{Value, json};

use super::{PAYABLES, bill, line, stored, text};

async fn asking() -> World {
    World::with_tools(&PAYABLES.replace("allowed", "on-confirmation")).await
}

fn notes(run: &RunView) -> String {
    run.approval().card.notes.join("\n")
}

fn expense(vendor: &str) -> Value {
    bill(vendor, &[line("Account", "6100", 1, 100)])
}

#[tokio::test]
async fn the_card_gives_the_currency_date_and_tax_code_that_will_be_used() {
    let world = asking().await;
    let lines = [line("Item", "1000", 1, 5), line("Account", "6100", 1, 5)];
    let run = world.call("create_record", bill("V10040", &lines)).await;
    world.approve(&run).await.last(CallStatus::Ok);
    let (header, lines) = stored(&world).await;
    let used = [&header["currencyCode"], &header["postingDate"], &lines[0]["taxCode"]].map(text);
    assert_eq!((used[0], used[2]), ("GBP", "TAXABLE"));
    assert_has(notes(&run), &used);

    let post = world.invoke("purchaseInvoices", text(&header["number"]), "post").await;
    assert_has(notes(&post), &[used[1]]);
}

#[tokio::test]
async fn the_card_says_when_a_currency_is_not_the_vendors() {
    let (world, mut bill) = (asking().await, expense("V10080"));
    bill["values"]["currencyCode"] = "EUR".into();
    assert_has(notes(&world.call("create_record", bill).await), &["EUR", "usual currency is USD"]);
}

#[tokio::test]
async fn a_late_bill_needs_a_posting_date_in_an_open_period() {
    let (world, mut bill) = (World::with_tools(PAYABLES).await, expense("V10080"));
    let setup = world.company.list("generalLedgerSetup").await.remove(0);
    let first_open = &setup["allowPostingFrom"];
    let last_closed = text(first_open).parse::<jiff::civil::Date>().unwrap().yesterday().unwrap();
    bill["values"]["invoiceDate"] = json!(last_closed);
    let run = world.call("create_record", bill.clone()).await;
    assert_has(run.told(CallStatus::Invalid), &["postingDate", text(first_open)]);

    bill["values"]["postingDate"] = first_open.clone();
    let number = cell(&world.call("create_record", bill).await, "number");
    let closed = json!({"postingDate": last_closed});
    world.modify("purchaseInvoices", &number, closed.clone()).await.last(CallStatus::Invalid);
    world.company.modify("purchaseInvoices", &number, closed).await;
    world.invoke("purchaseInvoices", &number, "post").await.last(CallStatus::Invalid);
}

#[tokio::test]
async fn under_vat_a_group_is_no_difference_and_an_identifier_is_refused_early() {
    let world = World::with_tools(PAYABLES).await;
    world.configure(&format!("connections: {{erp: {{company: {SECOND_COMPANY}}}}}")).await;
    let coded = |code: &str| {
        let mut bill = expense("V10900");
        bill["children"]["purchaseInvoiceLines"][0]["taxCode"] = code.into();
        bill
    };
    let copied = world.call("create_record", coded("VAT19")).await;
    assert_has(copied.told(CallStatus::Invalid), &["VAT identifier", "TAXABLE", "REDUCED"]);
    assert_eq!(world.writes(), []);

    let run = world.call("create_record", coded("reduced")).await;
    assert_eq!(cell(&run, "totalAmountIncludingTax").parse(), Ok(107.0));
    assert_eq!(run.changes[0].differences, []);
}

#[tokio::test]
async fn what_cannot_be_set_is_refused_before_the_card() {
    let world = asking().await;
    world.approve(&world.call("create_record", expense("V10080")).await).await;
    let (header, lines) = stored(&world).await;
    for (field, value) in [
        ("vendorName", json!("X")),
        ("payToName", json!("X")),
        ("payToCity", json!("X")),
        ("discountAppliedBeforeTax", json!(false)),
    ] {
        let run =
            world.modify("purchaseInvoices", text(&header["number"]), json!({field: value})).await;
        assert_has(run.told(CallStatus::Invalid), &[field, "read-only"]);
    }
    let change =
        async |values| world.modify("purchaseInvoiceLines", text(&lines[0]["id"]), values).await;
    let other = change(json!({"lineObjectNumber": "6300"})).await;
    assert_has(other.told(CallStatus::Invalid), &["lineObjectNumber", "Delete the line"]);
    let same = change(json!({"lineObjectNumber": "6100", "quantity": 2})).await;
    assert_has(notes(&same), &["stays at 100"]);
    world.approve(&same).await.last(CallStatus::Ok);
}

#[tokio::test]
async fn a_credit_memo_is_checked_totalled_posted_and_traced_like_a_bill() {
    let world = World::with_tools(
        "
    purchaseCreditMemos: {allow_create: on-confirmation, actions: {post: allowed, cancel: allowed}}
    purchaseCreditMemoLines: {allow_create: allowed, parent: purchaseCreditMemos}",
    )
    .await;
    let memo = |number: &str| {
        json!({
            "tool": "purchaseCreditMemos",
            "values": {"vendorNumber": "V10160", "vendorCreditMemoNumber": number},
            "children": {"purchaseCreditMemoLines": [line("Account", "6500", 3, 20)]},
        })
    };
    let first =
        world.company.one("purchaseCreditMemos", "vendorCreditMemoNumber eq 'CN-3107'").await;
    let again = world.call("create_record", memo("cn 3107")).await;
    assert_has(concerns(&again), &["credit memo number", text(&first["number"])]);

    let run = world.call("create_record", memo("CN-9")).await;
    assert_eq!(run.approval().card.totals[0].amount, Some(60.into()));
    let draft = cell(&world.approve(&run).await, "number");
    let posted = cell(&world.invoke("purchaseCreditMemos", &draft, "post").await, "number");
    let after = world.trail().await.pop().unwrap()["write"]["after"][0].take();
    assert_eq!([&after["former_number"], &after["number"]].map(text), [&draft, &posted]);

    let corrective = world.company.one("purchaseCreditMemos", "status eq 'Corrective'").await;
    let run = world.invoke("purchaseCreditMemos", text(&corrective["number"]), "cancel").await;
    let made = world.company.one("purchaseInvoices", "status eq 'Corrective'").await;
    assert_has(run.told(CallStatus::Ok), &["It made", text(&made["number"])]);
}

#[tokio::test]
async fn check_doc_total_amounts_is_found_by_the_doctor_and_explained_at_posting() {
    let setup = "\n    setup: {type: table, object: '312', allow_modify: allowed}";
    let world = World::with_tools(&format!("{PAYABLES}{setup}")).await;
    let diagnosis = async || {
        let findings = world.runtime.setup(ANA).doctor().await.unwrap();
        let own = findings.iter().filter(|it| it.check == "posting");
        json!(Vec::from_iter(own.map(|it| (&it.subject, it.health))))
    };
    assert_eq!(diagnosis().await, json!([["tool books/purchaseInvoices", "ok"]]));

    let on = json!({"tool": "setup", "key": {"Primary_Key": ""}, "values": {"Check_Doc_Total_Amounts": true}});
    world.call("modify_record", on).await.last(CallStatus::Ok);
    assert_eq!(diagnosis().await, json!([["tool books/purchaseInvoices", "failed"]]));
    let number = cell(&world.call("create_record", expense("V10080")).await, "number");
    let run = world.invoke("purchaseInvoices", &number, "post").await;
    assert_has(run.told(CallStatus::Failed), &["Check Doc. Total Amounts", "Do not try again"]);
}

#[tokio::test]
async fn set_up_that_cannot_be_read_is_said_not_to_have_been_checked() {
    for (set, what) in [("generalLedgerSetup", "posting date was"), ("taxGroups", "tax codes were")]
    {
        let (world, mut bill) = (asking().await, expense("V10080"));
        Relay::before(&world).await.set(Fault::Withheld(set));
        bill["children"]["purchaseInvoiceLines"][0]["taxCode"] = "TAXABLE".into();
        let run = world.call("create_record", bill).await;
        let note = format!("{what} not checked");
        assert_has(notes(&run), &[&note]);
        assert_has(world.approve(&run).await.told(CallStatus::Ok), &[&note]);
    }
}
