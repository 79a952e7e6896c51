//! Vendor payments, and the open entries that one can be applied to.

use super::finance::{
    BATCH, BATCH_BALANCING, DIMENSION_SET_LINES, DOCUMENT_TYPE, PAYMENT_JOURNALS, POSTING, REMARKS,
};
use super::master::VENDORS;
use super::{Access, Index, MODIFIED, Set, Source, fields, links};
use crate::business::{application, journal, payment};

pub static VENDOR_PAYMENT_JOURNALS: Set = Set {
    number: 77,
    name: "vendorPaymentJournals",
    type_name: "vendorPaymentJournal",
    specs: &[BATCH, BATCH_BALANCING, MODIFIED],
    links: links! { vendorPayments: many VENDOR_PAYMENTS(id = journalId) },
    access: Access::Full,
    index: Index::Unique("code"),
    save: journal::save_batch,
    ..Set::PLAIN
};

pub static VENDOR_PAYMENTS: Set = Set {
    number: 78,
    name: "vendorPayments",
    type_name: "vendorPayment",
    specs: &[
        fields! {
            id: Id, journalId: Guid, journalDisplayName: Code(10), lineNumber: Integer,
            vendorId: Guid, vendorNumber: Code(20),
        },
        POSTING,
        fields! { appliesToInvoiceId: Guid, appliesToInvoiceNumber: Variable },
        // The entry numbers that it is applied to, separated by spaces.
        fields! { appliedEntries: Memo.internal },
        REMARKS,
        MODIFIED,
    ],
    links: links! {
        customerPaymentJournal: one PAYMENT_JOURNALS(journalId = id),
        vendor: one VENDORS(vendorId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        applyVendorEntries: many APPLY_VENDOR_ENTRIES(id = paymentId),
        vendorPaymentJournal: one VENDOR_PAYMENT_JOURNALS(journalId = id),
    },
    access: Access::Full,
    index: Index::Parent("journalId"),
    save: payment::save,
    ..Set::PLAIN
};

pub static APPLY_VENDOR_ENTRIES: Set = Set {
    number: 79,
    name: "applyVendorEntries",
    type_name: "applyVendorEntry",
    specs: &[
        fields! {
            id: Id, paymentId: Guid.internal, applied: Boolean, appliesToId: Code(50).read_only,
            postingDate: Date.read_only, documentType: Choice(&DOCUMENT_TYPE).read_only,
            documentNumber: Code(20).read_only, externalDocumentNumber: Code(35).read_only,
            vendorNumber: Code(20).read_only, vendorName: Text(100).read_only,
            description: Text(100).read_only, remainingAmount: Decimal.read_only,
        },
        MODIFIED,
    ],
    access: Access::Modify,
    source: Source::View(application::open_entries),
    index: Index::Parent("paymentId"),
    save: application::toggle,
    ..Set::PLAIN
};
