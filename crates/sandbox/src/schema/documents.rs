//! Sales and purchase documents and their lines.

use super::finance::{ACCOUNTS, ATTACHMENTS, DIMENSION_SET_LINES, PDF_DOCUMENTS};
use super::master::{CURRENCIES, CUSTOMERS, DIMENSION_VALUES, ITEMS, PAYMENT_TERMS, VENDORS};
use super::trade::DOCUMENT_ATTACHMENTS;
use super::{Access, Choice, Index, MODIFIED, Set, Spec, Type, actions, fields, links};
use crate::business::{document, flow, line, receipt, tax};

const QUOTE_STATUS: Choice =
    Choice { name: "salesQuoteEntityBufferStatus", members: "Draft|Sent|Accepted|Expired " };
const ORDER_STATUS: Choice =
    Choice { name: "salesOrderEntityBufferStatus", members: "Draft|In Review|Open" };
const PURCHASE_ORDER_STATUS: Choice =
    Choice { name: "purchaseOrderEntityBufferStatus", ..ORDER_STATUS };
const INVOICE_STATUS: Choice = Choice {
    name: "invoiceEntityAggregateStatus",
    members: " |Draft|In Review|Open|Paid|Canceled|Corrective",
};
const CREDIT_MEMO_STATUS: Choice = Choice {
    name: "salesCrMemoEntityBufferStatus",
    members: "Draft|In Review|Open|Canceled|Corrective|Paid",
};
const PURCHASE_CREDIT_MEMO_STATUS: Choice =
    Choice { name: "purchCrMemoEntityStatus", ..CREDIT_MEMO_STATUS };
const LINE_TYPE: Choice = Choice {
    name: "invoiceLineAggLineType",
    members: "Comment|Account|Item|Resource|Fixed Asset|Charge|Allocation Account=10",
};

macro_rules! address {
    ($role:literal) => {
        &[
            Spec::new(concat!($role, "AddressLine1"), Type::Text(100)),
            Spec::new(concat!($role, "AddressLine2"), Type::Text(50)),
            Spec::new(concat!($role, "City"), Type::Text(30)),
            Spec::new(concat!($role, "Country"), Type::Code(10)),
            Spec::new(concat!($role, "State"), Type::Text(30)),
            Spec::new(concat!($role, "PostCode"), Type::Code(20)),
        ]
    };
}
pub const SELL_TO: &[Spec] = address!("sellTo");
pub const BILL_TO: &[Spec] = address!("billTo");
pub const SHIP_TO: &[Spec] = address!("shipTo");
pub const BUY_FROM: &[Spec] = address!("buyFrom");
pub const PAY_TO: &[Spec] = address!("payTo");

/// On most pages, the address of the party that is invoiced can only be read.
const FIXED_BILL_TO: &[Spec] = &read_only(BILL_TO);
const FIXED_PAY_TO: &[Spec] = &read_only(PAY_TO);

const fn read_only(address: &[Spec]) -> [Spec; 6] {
    let mut fixed = [address[0]; 6];
    let mut at = 0;
    while at < fixed.len() {
        fixed[at] = address[at].read_only();
        at += 1;
    }
    fixed
}

const NUMBERED: &[Spec] =
    fields! { id: Id, number: Code(20).read_only, documentType: Text(20).internal };
const CUSTOMER: &[Spec] = fields! {
    customerId: Guid, customerNumber: Code(20).required, customerName: Text(100).read_only,
    billToName: Text(100).read_only, billToCustomerId: Guid,
    billToCustomerNumber: Code(20).required,
};
const VENDOR: &[Spec] = fields! {
    vendorId: Guid, vendorNumber: Code(20).required, vendorName: Text(100).read_only,
    payToName: Text(100).read_only,
};
const PAY_TO_VENDOR: &[Spec] =
    fields! { payToVendorId: Guid, payToVendorNumber: Code(20).required };
pub const RECIPIENT: &[Spec] = fields! { shipToName: Text(100), shipToContact: Text(100) };
const SHORTCUTS: &[Spec] =
    fields! { shortcutDimension1Code: Code(20), shortcutDimension2Code: Code(20) };
const CURRENCY: &[Spec] = fields! { currencyId: Guid, currencyCode: Variable };
const FROM_ORDER: &[Spec] = fields! { orderId: Guid.read_only, orderNumber: Code(20).read_only };
const SALES_TERMS: &[Spec] =
    fields! { paymentTermsId: Guid, shipmentMethodId: Guid, salesperson: Code(20) };
const TAX_INCLUDED: &[Spec] = fields! { pricesIncludeTax: Boolean.read_only };
const DISCOUNT: &[Spec] =
    fields! { discountAmount: Decimal, discountAppliedBeforeTax: Boolean.read_only };
const TOTALS: &[Spec] = fields! {
    totalAmountExcludingTax: Decimal.read_only, totalTaxAmount: Decimal.read_only,
    totalAmountIncludingTax: Decimal.read_only,
};
/// Set on an invoice or a credit memo that shows as `Open` although it is not posted.
const RELEASED: &[Spec] = fields! { released: Boolean.internal };
const CONTACT: &[Spec] = fields! { phoneNumber: Text(30), email: Text(80) };

const HEADER: Set = Set {
    access: Access::Full,
    index: Index::Unique("number"),
    save: document::save,
    ..Set::PLAIN
};

pub static QUOTES: Set = Set {
    number: 30,
    name: "salesQuotes",
    type_name: "salesQuote",
    specs: &[
        NUMBERED,
        fields! {
            externalDocumentNumber: Code(35), documentDate: Date, postingDate: Date, dueDate: Date,
        },
        CUSTOMER,
        RECIPIENT,
        SELL_TO,
        BILL_TO,
        SHIP_TO,
        SHORTCUTS,
        CURRENCY,
        SALES_TERMS,
        fields! { discountAmount: Decimal },
        TOTALS,
        fields! {
            status: Choice(&QUOTE_STATUS).read_only, sentDate: Timestamp, validUntilDate: Date,
            acceptedDate: Date,
        },
        MODIFIED,
        CONTACT,
    ],
    links: links! {
        customer: one CUSTOMERS(customerId = id),
        dimensionValue: one DIMENSION_VALUES(shortcutDimension1Code = code),
        currency: one CURRENCIES(currencyId = id),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        salesQuoteLines: many QUOTE_LINES(id = documentId),
        pdfDocument: one PDF_DOCUMENTS(id = parentId),
        attachments: many ATTACHMENTS(id = parentId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    actions: actions! {
        send: flow::send, makeInvoice: flow::make_invoice, makeOrder: flow::make_order,
    },
    calculate: document::calculate_quote_status,
    ..HEADER
};

pub static ORDERS: Set = Set {
    number: 31,
    name: "salesOrders",
    type_name: "salesOrder",
    specs: &[
        NUMBERED,
        fields! { externalDocumentNumber: Code(35), orderDate: Date, postingDate: Date },
        CUSTOMER,
        RECIPIENT,
        SELL_TO,
        FIXED_BILL_TO,
        SHIP_TO,
        SHORTCUTS,
        CURRENCY,
        TAX_INCLUDED,
        SALES_TERMS,
        fields! { partialShipping: Boolean, requestedDeliveryDate: Date },
        DISCOUNT,
        TOTALS,
        fields! { fullyShipped: Boolean.read_only, status: Choice(&ORDER_STATUS).read_only },
        MODIFIED,
        CONTACT,
    ],
    links: links! {
        customer: one CUSTOMERS(customerId = id),
        dimensionValue: one DIMENSION_VALUES(shortcutDimension1Code = code),
        currency: one CURRENCIES(currencyId = id),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        salesOrderLines: many ORDER_LINES(id = documentId),
        pdfDocument: one PDF_DOCUMENTS(id = parentId),
        attachments: many ATTACHMENTS(id = parentId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    actions: actions! { shipAndInvoice: flow::invoice_order },
    ..HEADER
};

pub static INVOICES: Set = Set {
    number: 32,
    name: "salesInvoices",
    type_name: "salesInvoice",
    specs: &[
        NUMBERED,
        fields! {
            externalDocumentNumber: Code(35), invoiceDate: Date, postingDate: Date, dueDate: Date,
            promisedPayDate: Date, customerPurchaseOrderReference: Text(35),
        },
        CUSTOMER,
        RECIPIENT,
        SELL_TO,
        FIXED_BILL_TO,
        SHIP_TO,
        fields! { currencyId: Guid },
        SHORTCUTS,
        fields! { currencyCode: Variable },
        FROM_ORDER,
        SALES_TERMS,
        fields! { disputeStatusId: Guid, disputeStatus: Code(10) },
        TAX_INCLUDED,
        fields! { remainingAmount: Decimal.read_only },
        DISCOUNT,
        TOTALS,
        fields! { status: Choice(&INVOICE_STATUS).read_only },
        RELEASED,
        MODIFIED,
        CONTACT,
    ],
    links: links! {
        customer: one CUSTOMERS(customerId = id),
        currency: one CURRENCIES(currencyId = id),
        dimensionValue: one DIMENSION_VALUES(shortcutDimension1Code = code),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        salesInvoiceLines: many INVOICE_LINES(id = documentId),
        pdfDocument: one PDF_DOCUMENTS(id = parentId),
        attachments: many ATTACHMENTS(id = parentId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    actions: actions! {
        cancel: flow::cancel_invoice,
        cancelAndSend: |company, row| flow::and_send(company, row, flow::cancel_invoice),
        makeCorrectiveCreditMemo: flow::make_corrective_credit_memo,
        post: flow::post,
        postAndSend: |company, row| flow::and_send(company, row, flow::post),
        send: flow::send,
    },
    calculate: document::calculate_remaining,
    ..HEADER
};

pub static CREDIT_MEMOS: Set = Set {
    number: 33,
    name: "salesCreditMemos",
    type_name: "salesCreditMemo",
    specs: &[
        NUMBERED,
        fields! {
            externalDocumentNumber: Code(35), creditMemoDate: Date, postingDate: Date,
            dueDate: Date,
        },
        CUSTOMER,
        SELL_TO,
        BILL_TO,
        SHORTCUTS,
        CURRENCY,
        SALES_TERMS,
        TAX_INCLUDED,
        DISCOUNT,
        TOTALS,
        fields! { status: Choice(&CREDIT_MEMO_STATUS).read_only },
        RELEASED,
        MODIFIED,
        fields! { invoiceId: Guid, invoiceNumber: Code(20) },
        CONTACT,
        fields! { customerReturnReasonId: Guid },
    ],
    links: links! {
        customer: one CUSTOMERS(customerId = id),
        dimensionValue: one DIMENSION_VALUES(shortcutDimension1Code = code),
        currency: one CURRENCIES(currencyId = id),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        salesCreditMemoLines: many CREDIT_MEMO_LINES(id = documentId),
        pdfDocument: one PDF_DOCUMENTS(id = parentId),
        attachments: many ATTACHMENTS(id = parentId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    actions: actions! {
        cancel: flow::cancel_credit_memo,
        cancelAndSend: |company, row| flow::and_send(company, row, flow::cancel_credit_memo),
        post: flow::post,
        postAndSend: |company, row| flow::and_send(company, row, flow::post),
        send: flow::send,
    },
    ..HEADER
};

pub static PURCHASE_ORDERS: Set = Set {
    number: 34,
    name: "purchaseOrders",
    type_name: "purchaseOrder",
    specs: &[
        NUMBERED,
        fields! { orderDate: Date, postingDate: Date },
        VENDOR,
        PAY_TO_VENDOR,
        RECIPIENT,
        BUY_FROM,
        FIXED_PAY_TO,
        SHIP_TO,
        SHORTCUTS,
        CURRENCY,
        TAX_INCLUDED,
        fields! {
            paymentTermsId: Guid, shipmentMethodId: Guid, purchaser: Code(20),
            requestedReceiptDate: Date,
        },
        DISCOUNT,
        TOTALS,
        fields! {
            fullyReceived: Boolean.read_only, status: Choice(&PURCHASE_ORDER_STATUS).read_only,
        },
        MODIFIED,
    ],
    links: links! {
        vendor: one VENDORS(vendorId = id),
        dimensionValue: one DIMENSION_VALUES(shortcutDimension1Code = code),
        currency: one CURRENCIES(currencyId = id),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        purchaseOrderLines: many PURCHASE_ORDER_LINES(id = documentId),
        attachments: many ATTACHMENTS(id = parentId),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    actions: actions! { receiveAndInvoice: receipt::receive_and_invoice },
    ..HEADER
};

pub static PURCHASE_INVOICES: Set = Set {
    number: 35,
    name: "purchaseInvoices",
    type_name: "purchaseInvoice",
    specs: &[
        NUMBERED,
        fields! {
            postingDate: Date, invoiceDate: Date, dueDate: Date, vendorInvoiceNumber: Code(35),
        },
        VENDOR,
        fields! { payToContact: Text(100).read_only },
        PAY_TO_VENDOR,
        RECIPIENT,
        BUY_FROM,
        SHIP_TO,
        FIXED_PAY_TO,
        SHORTCUTS,
        CURRENCY,
        FROM_ORDER,
        fields! { purchaser: Code(20), paymentTermsId: Guid.internal },
        TAX_INCLUDED,
        DISCOUNT,
        TOTALS,
        fields! { status: Choice(&INVOICE_STATUS).read_only },
        MODIFIED,
    ],
    links: links! {
        vendor: one VENDORS(vendorId = id),
        dimensionValue: one DIMENSION_VALUES(shortcutDimension1Code = code),
        currency: one CURRENCIES(currencyId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        purchaseInvoiceLines: many PURCHASE_INVOICE_LINES(id = documentId),
        pdfDocument: one PDF_DOCUMENTS(id = parentId),
        attachments: many ATTACHMENTS(id = parentId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    actions: actions! { post: flow::post },
    ..HEADER
};

pub static PURCHASE_CREDIT_MEMOS: Set = Set {
    number: 140,
    name: "purchaseCreditMemos",
    type_name: "purchaseCreditMemo",
    specs: &[
        NUMBERED,
        fields! {
            creditMemoDate: Date, postingDate: Date, dueDate: Date, vendorId: Guid,
            vendorNumber: Code(20).required, vendorName: Text(100).read_only,
            vendorCreditMemoNumber: Code(35),
        },
        PAY_TO_VENDOR,
        fields! { payToName: Text(100).read_only },
        BUY_FROM,
        PAY_TO,
        SHORTCUTS,
        CURRENCY,
        fields! { paymentTermsId: Guid, shipmentMethodId: Guid, purchaser: Code(20) },
        TAX_INCLUDED,
        DISCOUNT,
        TOTALS,
        fields! { status: Choice(&PURCHASE_CREDIT_MEMO_STATUS).read_only },
        RELEASED,
        MODIFIED,
        fields! { invoiceId: Guid, invoiceNumber: Code(20), vendorReturnReasonId: Guid },
    ],
    links: links! {
        vendor: one VENDORS(vendorId = id),
        dimensionValue: one DIMENSION_VALUES(shortcutDimension1Code = code),
        currency: one CURRENCIES(currencyId = id),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
        purchaseCreditMemoLines: many PURCHASE_CREDIT_MEMO_LINES(id = documentId),
        pdfDocument: one PDF_DOCUMENTS(id = parentId),
        attachments: many ATTACHMENTS(id = parentId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    actions: actions! { cancel: flow::cancel_credit_memo, post: flow::post },
    ..HEADER
};

const LINE_OBJECT: &[Spec] = fields! {
    id: Id, documentId: Guid, sequence: Integer, itemId: Guid, accountId: Guid,
    lineType: Choice(&LINE_TYPE), lineObjectNumber: Code(20), description: Text(100),
    documentType: Text(20).internal, documentNumber: Code(20).internal,
};
const LINE_UNIT: &[Spec] = fields! { unitOfMeasureId: Guid, unitOfMeasureCode: Code(10) };
const LINE_AMOUNTS: &[Spec] = fields! {
    discountAmount: Decimal, discountPercent: Decimal, discountAppliedBeforeTax: Boolean.read_only,
    amountExcludingTax: Decimal.read_only, taxCode: Code(50), taxPercent: Decimal.read_only,
    totalTaxAmount: Decimal.read_only, amountIncludingTax: Decimal.read_only,
};
const ALLOCATION: &[Spec] = fields! { invoiceDiscountAllocation: Decimal.read_only };
const NET_AMOUNTS: &[Spec] = fields! {
    netAmount: Decimal.read_only, netTaxAmount: Decimal.read_only,
    netAmountIncludingTax: Decimal.read_only,
};
const LINE_STOCK: &[Spec] = fields! { itemVariantId: Guid, locationId: Guid };

/// Lines differ in their header, the fields that price them and the fields of their delivery.
macro_rules! lines {
    (
        $number:literal, $header:ident: $target:ident,
        $pricing:expr, $allocation:expr, $delivery:expr
    ) => {
        lines! {
            $number, $header: $target, fields! { description2: Text(50) }, $pricing, $allocation,
            $delivery
        }
    };
    (
        $number:literal, $header:ident: $target:ident,
        $description:expr, $pricing:expr, $allocation:expr, $delivery:expr
    ) => {
        Set {
            number: $number,
            name: concat!(stringify!($header), "Lines"),
            type_name: concat!(stringify!($header), "Line"),
            specs: &[
                LINE_OBJECT,
                $description,
                LINE_UNIT,
                $pricing,
                LINE_AMOUNTS,
                $allocation,
                NET_AMOUNTS,
                $delivery,
                LINE_STOCK,
            ],
            links: links! {
                $header: one $target(documentId = id),
                item: one ITEMS(itemId = id),
                account: one ACCOUNTS(accountId = id),
                dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
            },
            access: Access::Full,
            index: Index::Parent("documentId"),
            save: line::save,
            remove: line::remove,
            calculate: tax::show_code,
            ..Set::PLAIN
        }
    };
}

pub static QUOTE_LINES: Set = lines! {
    36, salesQuote: QUOTES, fields! { unitPrice: Decimal, quantity: Decimal }, &[], &[]
};
pub static ORDER_LINES: Set = lines! {
    37, salesOrder: ORDERS, fields! { quantity: Decimal, unitPrice: Decimal }, ALLOCATION,
    fields! {
        shipmentDate: Date, shippedQuantity: Decimal.read_only, invoicedQuantity: Decimal.read_only,
        invoiceQuantity: Decimal, shipQuantity: Decimal,
    }
};
pub static INVOICE_LINES: Set = lines! {
    38, salesInvoice: INVOICES, fields! { quantity: Decimal, unitPrice: Decimal }, ALLOCATION,
    fields! { shipmentDate: Date }
};
pub static CREDIT_MEMO_LINES: Set = lines! {
    39, salesCreditMemo: CREDIT_MEMOS, fields! { unitPrice: Decimal, quantity: Decimal },
    ALLOCATION, fields! { shipmentDate: Date }
};
pub static PURCHASE_ORDER_LINES: Set = lines! {
    40, purchaseOrder: PURCHASE_ORDERS, fields! { quantity: Decimal, directUnitCost: Decimal },
    ALLOCATION,
    fields! {
        expectedReceiptDate: Date, receivedQuantity: Decimal.read_only,
        invoicedQuantity: Decimal.read_only, invoiceQuantity: Decimal, receiveQuantity: Decimal,
    }
};
pub static PURCHASE_INVOICE_LINES: Set = lines! {
    41, purchaseInvoice: PURCHASE_INVOICES, fields! { unitCost: Decimal, quantity: Decimal },
    ALLOCATION, fields! { expectedReceiptDate: Date }
};
pub static PURCHASE_CREDIT_MEMO_LINES: Set = lines! {
    141, purchaseCreditMemo: PURCHASE_CREDIT_MEMOS, &[],
    fields! { unitCost: Decimal, quantity: Decimal }, ALLOCATION, &[]
};
