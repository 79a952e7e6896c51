//! The checks that call a person to an Allowed write.

use countersign_journal::SimilarWrites;

use crate::company::guid;
use crate::world::*;

fn world() -> World {
    free(&["vendors", "items", "purchaseInvoices", "journals"].map(|tool| (tool, "")))
}

#[test]
fn a_vendors_invoice_number_that_exists_names_its_invoice() {
    let world = world();
    let invoice = |vendor, number| {
        create("purchaseInvoices", &format!("vendorNumber={vendor} vendorInvoiceNumber={number}"))
    };
    for change in [
        invoice("V1", "INV-7"),
        invoice("v1", "inv~7"),
        modify("purchaseInvoices", "P2", "vendorNumber=V1"),
    ] {
        assert_eq!(world.verdict(change), "confirm check:invoice:P1");
    }
    assert_eq!(
        world.verdict(invoice("V3", "INV-7")),
        "send vendorNumber=V3 vendorInvoiceNumber=INV-7"
    );
    assert_eq!(
        world.verdict(modify("purchaseInvoices", "P2", "vendorInvoiceNumber=INV-7")),
        "send vendorInvoiceNumber=INV-7"
    );
    assert_eq!(
        world.verdict_on(vec![invoice("V1", "INV-8"), invoice("V1", "inv-8")]),
        "confirm check:invoice-twice"
    );
}

#[test]
fn what_happened_before_can_call_a_person() {
    let mut world = world();
    let verdicts = |world: &World| {
        [create("items", "unitPrice=1"), modify("items", "DESK", "unitPrice=1")]
            .map(|it| world.verdict(it))
    };
    world.similar = SimilarWrites { repeated: true, unsettled: false };
    assert_eq!(verdicts(&world), ["confirm check:repeated", "send unitPrice=1"]);
    world.similar = SimilarWrites { repeated: false, unsettled: true };
    assert_eq!(verdicts(&world), ["confirm check:unsettled"; 2]);
    world.similar = SimilarWrites::default();
    world.prior.untrusted = true;
    assert_eq!(verdicts(&world), ["confirm check:untrusted"; 2]);
    world.prior.untrusted = false;
    let plan = world.permit(modify("items", "DESK", "unitPrice=2")).intent.plan.clone();
    world.prior.attempted.add(&plan, None);
    assert_eq!(verdicts(&world), ["send unitPrice=1", "confirm check:attempted"]);
}

#[test]
fn bank_details_stock_and_posted_documents_call_a_person() {
    let world = world();
    assert_eq!(world.verdict(modify("vendors", "V1", "iban=XX00")), "confirm check:bank");
    assert_eq!(world.verdict(modify("items", "DESK", "inventory=4")), "confirm check:inventory");
    assert_eq!(world.verdict(delete("purchaseInvoices", "P1")), "confirm check:posted");
    assert_eq!(world.verdict(delete("purchaseInvoices", "P2")), "send");
    let table = free(&[("Sales_Invoice_Header", "")]);
    assert_eq!(table.verdict(delete("Sales_Invoice_Header", "8")), "confirm check:posted");
}

#[test]
fn only_a_balanced_batch_of_the_runs_own_lines_posts_unasked() {
    let mut world = world();
    let post = |world: &World, journal| world.verdict(action("journals", journal, "post", ""));
    assert_eq!(post(&world, "AGENT"), "confirm check:batch");
    world.prior.created.insert(guid(51));
    assert_eq!(post(&world, "PAYROLL"), "confirm check:batch");
    world.prior.created.insert(guid(52));
    assert_eq!(post(&world, "PAYROLL"), "send");
    world.add("journalLines", "id=53 journalId=42 amount=0.01");
    assert_eq!(
        post(&world, "PAYROLL"),
        "Denied (check): The journal is out of balance: the debits and credits of one document \
         number and date differ."
    );
}
