//! A bill is held to its file, and to the vendor's other bills.

use countersign_journal::{CallStatus, FileId};
use countersign_runtime::{Ask, DirectCall, RunView};
use countersign_world::shorthand::edit;
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use serde_json::{Value, json};

use super::{PAYABLES, line};

const VENDOR: &str = "V10140";

fn today(world: &World) -> String {
    world.store.now().to_string()[..10].to_owned()
}

async fn upload(world: &World, name: &str, bytes: impl Into<Vec<u8>>) -> FileId {
    world.runtime.upload(ANA, name, bytes.into(), Default::default()).await.unwrap().id
}

fn page(world: &World, number: &str) -> String {
    format!(
        "Poster & Pixel\nInvoice  {number}\nDate  {}\nDue  2099-01-31\n\
         Subtotal  1,890.00\nSales tax 10%  189.00\nTotal  $2,079.00",
        today(world)
    )
}

fn electronic(world: &World, number: &str) -> String {
    let amount = |name, it| format!(r#"<{name} currencyID="USD">{it}</{name}>"#);
    format!(
        r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
        <ID>{number}</ID><IssueDate>{}</IssueDate><DueDate>2099-01-31</DueDate>
        <InvoiceTypeCode>380</InvoiceTypeCode><DocumentCurrencyCode>USD</DocumentCurrencyCode>
        <AccountingSupplierParty><Party><PartyName><Name>Poster and Pixel Ltd</Name></PartyName></Party></AccountingSupplierParty>
        <TaxTotal>{}</TaxTotal><LegalMonetaryTotal>{}{}</LegalMonetaryTotal></Invoice>"#,
        today(world),
        amount("TaxAmount", 189),
        amount("TaxExclusiveAmount", 1890),
        amount("TaxInclusiveAmount", 2079),
    )
}

fn entry(world: &World, number: &str, cost: u32) -> Value {
    json!({
        "tool": "purchaseInvoices",
        "values": {
            "vendorNumber": VENDOR, "vendorInvoiceNumber": number, "invoiceDate": today(world),
            "dueDate": "2099-01-31", "currencyCode": "USD",
        },
        "children": {"purchaseInvoiceLines": [line("Account", "6400", 1, cost)]},
    })
}

async fn call(world: &World, verb: &str, arguments: Value, files: &[FileId]) -> RunView {
    let (user, verb, arguments) = (ANA.into(), verb.into(), arguments.to_string());
    let call = DirectCall { user, verb, arguments, files: files.into(), ..DirectCall::default() };
    soon(world.runtime.call(call).await.unwrap().rest()).await.unwrap()
}

fn warnings(run: &RunView) -> Vec<&str> {
    run.approval().card.warnings().map(|it| &*it.summary).collect()
}

#[tokio::test]
async fn each_slip_is_a_warning_on_a_page_and_in_an_electronic_invoice() {
    let world = World::with_tools(PAYABLES).await;
    let files = [("bill.txt", page(&world, "PP-88")), ("bill.xml", electronic(&world, "PP-88"))];
    for (name, text) in files {
        let file = [upload(&world, name, text).await];
        let right = call(&world, "create_record", entry(&world, "PP-88", 1890), &file).await;
        assert_eq!(warnings(&right), [""; 0]);
        let agreeing =
            format!("Agrees with {name}: number, vendor, kind, date, due date, currency, amount.");
        assert!(
            right.approval().card.notes.contains(&agreeing),
            "{:?}",
            right.approval().card.notes
        );

        let mut with_tax = entry(&world, "PP-88", 1890);
        let lines = [line("Account", "6400", 1, 1890), line("Account", "6400", 1, 189)];
        with_tax["children"]["purchaseInvoiceLines"] = json!(lines);
        assert_eq!(warnings(&call(&world, "create_record", with_tax, &file).await), [""; 0]);

        let with = |field: &str, value: &str| {
            let mut entry = entry(&world, "PP-88", 1890);
            entry["values"][field] = value.into();
            entry
        };
        let slips = [
            (entry(&world, "PP-88", 189), "comes to 1,890"),
            (entry(&world, "PP-88", 2079), "may add tax again"),
            (entry(&world, "PP-86", 1890), "The number differs"),
            (with("vendorNumber", "V10050"), "The vendor differs"),
            (with("dueDate", "2099-01-13"), "is due on 2099-01-31"),
            (with("currencyCode", "EUR"), "The currency differs"),
        ];
        for (slip, warning) in slips {
            let run = call(&world, "create_record", slip, &file).await;
            assert_eq!(warnings(&run).len(), 1, "{name}: {:?}", warnings(&run));
            assert_has(warnings(&run)[0], &[name, warning]);
        }
    }
}

#[tokio::test]
async fn a_wrong_amount_calls_a_person_where_a_right_one_needs_nobody() {
    let world = World::with_tools(PAYABLES).await;
    world.configure("agents: {assistant: {confirm_after_uploads: false}}").await;
    let files = [
        upload(&world, "other.txt", page(&world, "PP-77").replace("890", "111")).await,
        upload(&world, "bill.txt", page(&world, "PP-88")).await,
    ];
    let unknown = call(&world, "create_record", entry(&world, "PP-99", 1890), &files).await;
    assert_eq!(warnings(&unknown), ["None of the files shows this number."]);
    call(&world, "create_record", entry(&world, "PP-88", 189), &files)
        .await
        .last(CallStatus::Pending);
    call(&world, "create_record", entry(&world, "PP-88", 1890), &files).await.last(CallStatus::Ok);
}

#[tokio::test]
async fn an_approvers_own_slip_is_put_to_them_again() {
    let world = World::with_tools(PAYABLES).await;
    let file = [upload(&world, "bill.txt", page(&world, "PP-88")).await];
    let run = call(&world, "create_record", entry(&world, "PP-88", 1890), &file).await;
    let run = world.decide(ANA, &run, edit("purchaseInvoiceLines.1.unitCost", "18900")).await;
    assert_has(warnings(&run.unwrap())[0], &["The amount differs"]);
    assert_eq!(world.writes(), []);
}

#[tokio::test]
async fn a_file_from_earlier_in_the_conversation_is_compared_after_tax_at_posting() {
    let world = World::with_tools(PAYABLES).await;
    let create =
        format!("- calls: [create_record: {}]\n- say: Entered.", entry(&world, "PP-88", 1890));
    world.script("Enter it", &create);
    let files = vec![upload(&world, "bill.txt", page(&world, "PP-88")).await];
    let run = world.send(Ask { files, ..Ask::new(ANA, "Enter it") }).await;
    world.approve(&run).await.last(CallStatus::Ok);
    let draft = world.company.one("purchaseInvoices", "vendorInvoiceNumber eq 'PP-88'").await;
    assert_ne!(draft["totalAmountIncludingTax"], 2079);

    let post = json!({"tool": "purchaseInvoices", "key": draft["number"], "action": "post"});
    world.script("Post it", &format!("- calls: [invoke_action: {post}]"));
    let run =
        world.send(Ask { conversation: Some(run.conversation), ..Ask::new(ANA, "Post it") }).await;
    assert_eq!(warnings(&run), ["The amount differs: bill.txt comes to 2,079.00 with tax."]);
}

#[tokio::test]
async fn what_cannot_be_compared_says_so_and_a_list_is_no_bill() {
    let world = World::with_tools(PAYABLES).await;
    let mut letter = entry(&world, "PP-88", 1890);
    letter["attachments"] = json!(["letter.txt"]);
    let file = [upload(&world, "letter.txt", "Poster & Pixel send you PP-88.").await];
    let run = call(&world, "create_record", letter, &file).await;
    assert_has(warnings(&run)[0], &["The amount was not compared", "it shows no total"]);

    let list = [upload(&world, "bills.csv", "number,total\nPP-1,5\nPP-2,7\n").await];
    assert_eq!(
        warnings(&call(&world, "create_record", entry(&world, "PP-2", 7), &list).await),
        [""; 0]
    );
}

#[tokio::test]
async fn a_bill_whose_file_names_the_order_is_not_entered() {
    let world = World::with_tools(PAYABLES).await;
    let file =
        [upload(&world, "bill.txt", "Invoice B-1\nYour order PO0901\nTotal  2,880.00").await];
    let goods = super::bill("V10060", &[line("Item", "1120", 12, 240)]);
    let run = call(&world, "create_record", goods, &file).await;
    assert_has(run.told(CallStatus::Denied), &["PO0901", "Get Receipt Lines"]);
}

#[tokio::test]
async fn a_near_duplicate_is_a_warning() {
    let world = World::with_tools(PAYABLES).await;
    world.call("create_record", entry(&world, "INV-20418", 500)).await.last(CallStatus::Ok);
    let near = [
        ("20418", 7, "nearly the same number"),
        ("INV-020418", 7, "nearly the same number"),
        ("INV 20418 A", 7, "nearly the same number"),
        ("INV-31000", 500, "the same date and amount"),
    ];
    for (number, cost, sign) in near {
        let run = world.call("create_record", entry(&world, number, cost)).await;
        assert_has(warnings(&run)[0], &["may be a duplicate of PI", sign]);
    }
    for (number, cost) in [("INV-20419", 1), ("INV-24018", 2), ("CN-20418", 3)] {
        world.call("create_record", entry(&world, number, cost)).await.last(CallStatus::Ok);
    }
}
