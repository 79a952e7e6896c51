//! What surrounds sales and purchase documents: receipts, attached files and set-up.

use super::documents::{
    BUY_FROM, CREDIT_MEMOS, INVOICES, ORDERS, PAY_TO, PURCHASE_CREDIT_MEMOS, PURCHASE_INVOICES,
    PURCHASE_ORDERS, QUOTES, RECIPIENT, SHIP_TO,
};
use super::finance::{ATTACHMENT_PARENT, DIMENSION_SET_LINES};
use super::master::{CUSTOMERS, ITEMS, VENDORS};
use super::{Access, Choice, Index, MODIFIED, Set, fields, links};
use crate::business::{master, media};

const RECEIPT_LINE_TYPE: Choice = Choice {
    name: "purchaseLineType",
    members: " |G/L Account|Item|Resource|Fixed Asset|Charge (Item)|Allocation Account=10",
};
const TAX_TYPE: Choice = Choice { name: "taxBufferType", members: "Sales Tax|VAT" };

pub static RECEIPTS: Set = Set {
    number: 142,
    name: "purchaseReceipts",
    type_name: "purchaseReceipt",
    specs: &[
        fields! {
            id: Id, number: Code(20), invoiceDate: Date, postingDate: Date, dueDate: Date,
            vendorNumber: Code(20).required, vendorName: Text(100), payToName: Text(100),
            payToContact: Text(100), payToVendorNumber: Code(20).required,
        },
        RECIPIENT,
        BUY_FROM,
        SHIP_TO,
        PAY_TO,
        fields! { currencyCode: Variable, orderNumber: Code(20) },
        MODIFIED,
    ],
    links: links! {
        purchaseReceiptLines: many RECEIPT_LINES(id = documentId),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
    },
    index: Index::Unique("number"),
    ..Set::PLAIN
};

pub static RECEIPT_LINES: Set = Set {
    number: 143,
    name: "purchaseReceiptLines",
    type_name: "purchaseReceiptLine",
    specs: &[fields! {
        id: Id, documentId: Guid, sequence: Integer, lineType: Choice(&RECEIPT_LINE_TYPE),
        lineObjectNumber: Code(20), description: Text(100), description2: Text(50),
        unitOfMeasureCode: Code(10), unitCost: Decimal, quantity: Decimal,
        discountPercent: Decimal, taxPercent: Decimal, expectedReceiptDate: Date,
    }],
    links: links! {
        purchaseReceipt: one RECEIPTS(documentId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
    },
    index: Index::Parent("documentId"),
    ..Set::PLAIN
};

/// The files of a card's Attachments pane. Those of `attachments` are incoming documents.
pub static DOCUMENT_ATTACHMENTS: Set = Set {
    number: 144,
    name: "documentAttachments",
    type_name: "documentAttachment",
    specs: &[
        fields! {
            id: Id, fileName: Text(250), byteSize: Integer.read_only, attachmentContent: Stream,
            parentType: Choice(&ATTACHMENT_PARENT), parentId: Guid.required, lineNumber: Integer,
            documentFlowSales: Boolean, documentFlowPurchase: Boolean, base64: Memo.internal,
        },
        MODIFIED,
    ],
    links: links! {
        item: one ITEMS(parentId = id),
        customer: one CUSTOMERS(parentId = id),
        vendor: one VENDORS(parentId = id),
        salesInvoice: one INVOICES(parentId = id),
        salesOrder: one ORDERS(parentId = id),
        salesQuote: one QUOTES(parentId = id),
        salesCreditMemo: one CREDIT_MEMOS(parentId = id),
        purchaseInvoice: one PURCHASE_INVOICES(parentId = id),
        purchaseOrder: one PURCHASE_ORDERS(parentId = id),
        purchaseCreditMemo: one PURCHASE_CREDIT_MEMOS(parentId = id),
    },
    access: Access::Full,
    index: Index::Parent("parentId"),
    save: media::save_attachment,
    content: media::attachment_content,
    ..Set::PLAIN
};

pub static DISPUTE_STATUSES: Set = Set {
    number: 145,
    name: "disputeStatus",
    type_name: "disputeStatus",
    specs: &[fields! { id: Id, code: Code(10).required, displayName: Text(100) }],
    access: Access::Full,
    index: Index::Unique("code"),
    remove: master::remove_unused,
    ..Set::PLAIN
};

/// Under VAT these are the product posting groups, and a line shows its group's `identifier`.
pub static TAX_GROUPS: Set = Set {
    number: 146,
    name: "taxGroups",
    type_name: "taxGroup",
    specs: &[
        fields! {
            id: Id, code: Code(20).required, displayName: Text(100), taxType: Choice(&TAX_TYPE),
            identifier: Code(20).internal, percent: Decimal.internal,
        },
        MODIFIED,
    ],
    access: Access::Full,
    index: Index::Unique("code"),
    ..Set::PLAIN
};

/// `side` is `Customer` or `Vendor`, and a blank `partyNumber` is all of them. Prices are in local
/// currency.
pub static PRICES: Set = Set {
    number: 147,
    name: "priceListLines",
    specs: &[fields! {
        itemNumber: Code(20), side: Text(10), partyNumber: Code(20), minimumQuantity: Decimal,
        price: Decimal,
    }],
    index: Index::Shared("itemNumber"),
    ..Set::PLAIN
};

pub static PURCHASE_SETUP: Set = Set {
    number: 148,
    name: "purchaseSetup",
    type_name: "Purchases & Payables Setup",
    specs: &[fields! { code: Code(10), checksTotals: Boolean }],
    ..Set::PLAIN
};
