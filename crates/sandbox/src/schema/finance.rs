//! Accounts, journals, ledgers, the views over them, and what hangs on their records.

use super::documents::{
    CREDIT_MEMO_LINES, CREDIT_MEMOS, INVOICE_LINES, INVOICES, ORDER_LINES, ORDERS,
    PURCHASE_CREDIT_MEMO_LINES, PURCHASE_CREDIT_MEMOS, PURCHASE_INVOICE_LINES, PURCHASE_INVOICES,
    PURCHASE_ORDER_LINES, PURCHASE_ORDERS, QUOTE_LINES, QUOTES,
};
use super::ledgers::{DIMENSIONED, ENTRY_SOURCE};
use super::master::{CUSTOMERS, VENDORS};
use super::payments::VENDOR_PAYMENTS;
use super::trade::{RECEIPT_LINES, RECEIPTS};
use super::{Access, Choice, Index, MODIFIED, Set, Source, Spec, actions, fields, links};
use crate::business::{dimension, journal, ledger, media, payment, views};

pub const ACCOUNT_CATEGORY: Choice = Choice {
    name: "glAccountCategory",
    members: " |Assets|Liabilities|Equity|Income|Cost of Goods Sold|Expense",
};
pub const ACCOUNT_TYPE: Choice =
    Choice { name: "glAccountType", members: "Posting|Heading|Total|Begin-Total|End-Total" };
pub const JOURNAL_ACCOUNT_TYPE: Choice = Choice {
    name: "genJournalAccountType",
    members: "G/L Account|Customer|Vendor|Bank Account|Fixed Asset|IC Partner|Employee|\
              Allocation Account=10",
};
pub const DOCUMENT_TYPE: Choice = Choice {
    name: "genJournalDocumentType",
    members: " |Payment|Invoice|Credit Memo|Finance Charge Memo|Reminder|Refund",
};
const ITEM_ENTRY_TYPE: Choice = Choice {
    name: "itemLedgerEntryType",
    members: "Purchase|Sale|Positive Adjmt.|Negative Adjmt.|Transfer|Consumption|Output| |\
              Assembly Consumption|Assembly Output",
};
const SOURCE_TYPE: Choice =
    Choice { name: "analysisSourceType", members: " |Customer|Vendor|Item" };
const ITEM_DOCUMENT_TYPE: Choice = Choice {
    name: "itemLedgerDocumentType",
    members: " |Sales Shipment|Sales Invoice|Sales Return Receipt|Sales Credit Memo|\
              Purchase Receipt|Purchase Invoice|Purchase Return Shipment|Purchase Credit Memo|\
              Transfer Shipment|Transfer Receipt|Service Shipment|Service Invoice|\
              Service Credit Memo|Posted Assembly|Inventory Receipt=19|Inventory Shipment|\
              Direct Transfer",
};
const DIMENSION_PARENT: Choice = Choice {
    name: "dimensionSetEntryBufferParentType",
    members: " |Journal Line|Sales Order|Sales Order Line|Sales Quote|Sales Quote Line|\
              Sales Credit Memo|Sales Credit Memo Line|Sales Invoice|Sales Invoice Line|\
              Purchase Invoice|Purchase Invoice Line|General Ledger Entry|Time Registration Entry|\
              Sales Shipment|Sales Shipment Line|Purchase Receipt|Purchase Receipt Line|\
              Purchase Order|Purchase Order Line|Purchase Credit Memo|Purchase Credit Memo Line",
};
pub const ATTACHMENT_PARENT: Choice = Choice {
    name: "attachmentEntityBufferDocumentType",
    members: " |Journal|Sales Order|Sales Quote|Sales Credit Memo|Sales Invoice|Purchase Invoice|\
              Purchase Order|Employee=9|Job|Item|Customer|Vendor|Purchase Credit Memo|\
              Customer Statement",
};

pub const BATCH: &[Spec] = fields! { id: Id, code: Code(10).required, displayName: Text(100) };
const BALANCING: &[Spec] = fields! { balancingAccountId: Guid, balancingAccountNumber: Code(20) };
/// The id is a G/L account's, and so zero where the batch balances to a bank account.
pub const BATCH_BALANCING: &[Spec] = fields! {
    balancingAccountId: Guid, balancingAccountNumber: Code(20),
    balanceAccountType: Choice(&JOURNAL_ACCOUNT_TYPE).internal,
};
pub const POSTING: &[Spec] = fields! {
    postingDate: Date, documentNumber: Code(20), externalDocumentNumber: Code(35), amount: Decimal,
};
pub const REMARKS: &[Spec] = fields! { description: Text(100), comment: Text(250) };
const AGED: &[Spec] = fields! {
    name: Text(100), currencyCode: Code(10), balanceDue: Decimal, currentAmount: Decimal,
};
const AGED_AS_OF: &[Spec] = fields! { agedAsOfDate: Date.one_day, periodLengthFilter: Text(10) };

/// Debits are positive, so a vendor's invoice is negative. `Local` amounts are in local currency.
const PARTY_ENTRY: &[Spec] = fields! {
    entryNumber: Integer, partyNumber: Code(20), postingDate: Date, dueDate: Date,
    documentType: Choice(&DOCUMENT_TYPE), documentNumber: Code(20), documentId: Guid,
    externalDocumentNumber: Code(35), description: Text(100), currencyCode: Code(10),
    amount: Decimal, amountLocal: Decimal, remaining: Decimal, remainingLocal: Decimal,
    netLocal: Decimal, open: Boolean, closedAt: Date, documentDate: Date,
    balancingAccountType: Choice(&JOURNAL_ACCOUNT_TYPE), balancingAccountNumber: Code(20),
};

pub static ACCOUNTS: Set = Set {
    number: 13,
    name: "accounts",
    type_name: "account",
    specs: &[
        fields! {
            id: Id, number: Code(20).required, displayName: Text(100),
            category: Choice(&ACCOUNT_CATEGORY), subCategory: Text(80), blocked: Boolean,
            accountType: Choice(&ACCOUNT_TYPE), directPosting: Boolean, netChange: Decimal,
            consolidationTranslationMethod: Memo, consolidationDebitAccount: Code(20),
            consolidationCreditAccount: Code(20), excludeFromConsolidation: Boolean,
            vatGroup: Code(20).internal,
            totaling: Text(250).internal, indentation: Integer.internal,
        },
        MODIFIED,
    ],
    links: links! { trialBalance: one TRIAL_BALANCES(id = accountId) },
    index: Index::Unique("number"),
    calculate: ledger::calculate_net_change,
    ..Set::PLAIN
};

pub static JOURNALS: Set = Set {
    number: 14,
    name: "journals",
    type_name: "journal",
    specs: &[
        BATCH,
        fields! { templateDisplayName: Code(10).required, withoutVat: Boolean.internal },
        MODIFIED,
        BATCH_BALANCING,
    ],
    links: links! { journalLines: many JOURNAL_LINES(id = journalId) },
    actions: actions! { post: journal::post },
    access: Access::Full,
    index: Index::Unique("code"),
    save: journal::save_batch,
    ..Set::PLAIN
};

pub static JOURNAL_LINES: Set = Set {
    number: 15,
    name: "journalLines",
    type_name: "journalLine",
    specs: &[
        fields! {
            id: Id, journalId: Guid, journalDisplayName: Variable, lineNumber: Integer,
            accountType: Choice(&JOURNAL_ACCOUNT_TYPE), accountId: Guid, accountNumber: Code(20),
        },
        POSTING,
        REMARKS,
        fields! {
            taxCode: Variable, balanceAccountType: Choice(&JOURNAL_ACCOUNT_TYPE),
            documentType: Choice(&DOCUMENT_TYPE).internal,
        },
        BALANCING,
        MODIFIED,
    ],
    links: links! {
        journal: one JOURNALS(journalId = id),
        customerPaymentJournal: one PAYMENT_JOURNALS(journalId = id),
        account: one ACCOUNTS(accountId = id),
        attachments: many ATTACHMENTS(id = parentId),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
    },
    access: Access::Full,
    index: Index::Parent("journalId"),
    save: journal::save_line,
    shows: |line| line.text("documentType").is_empty(),
    ..Set::PLAIN
};

pub static PAYMENT_JOURNALS: Set = Set {
    number: 16,
    name: "customerPaymentJournals",
    type_name: "customerPaymentJournal",
    specs: &[BATCH, MODIFIED, BATCH_BALANCING],
    links: links! { customerPayments: many PAYMENTS(id = journalId) },
    access: Access::Full,
    index: Index::Unique("code"),
    save: journal::save_batch,
    ..Set::PLAIN
};

pub static PAYMENTS: Set = Set {
    number: 17,
    name: "customerPayments",
    type_name: "customerPayment",
    specs: &[
        fields! {
            id: Id, journalId: Guid, journalDisplayName: Code(10), lineNumber: Integer,
            customerId: Guid, customerNumber: Code(20),
        },
        POSTING,
        fields! {
            appliesToInvoiceId: Guid, appliesToInvoiceNumber: Variable,
            withoutAppliesToType: Boolean.internal,
        },
        REMARKS,
        MODIFIED,
    ],
    links: links! {
        customerPaymentJournal: one PAYMENT_JOURNALS(journalId = id),
        customer: one CUSTOMERS(customerId = id),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
    },
    access: Access::Full,
    index: Index::Parent("journalId"),
    save: payment::save,
    shows: |line| !line.flag("withoutAppliesToType"),
    ..Set::PLAIN
};

pub static LEDGER_ENTRIES: Set = Set {
    number: 18,
    name: "generalLedgerEntries",
    type_name: "generalLedgerEntry",
    specs: &[
        fields! {
            id: Id, entryNumber: Integer, postingDate: Date, documentNumber: Code(20),
            documentType: Choice(&DOCUMENT_TYPE), accountId: Guid, accountNumber: Code(20),
            description: Text(100), debitAmount: Decimal, creditAmount: Decimal,
            additionalCurrencyDebitAmount: Decimal, additionalCurrencyCreditAmount: Decimal,
        },
        MODIFIED,
        ENTRY_SOURCE,
        DIMENSIONED,
    ],
    links: links! {
        account: one ACCOUNTS(accountId = id),
        attachments: many ATTACHMENTS(id = parentId),
        dimensionSetLines: many DIMENSION_SET_LINES(id = parentId),
    },
    index: Index::Shared("accountNumber"),
    ..Set::PLAIN
};

pub static ITEM_ENTRIES: Set = Set {
    number: 19,
    name: "itemLedgerEntries",
    type_name: "itemLedgerEntry",
    specs: &[
        fields! {
            id: Id, entryNumber: Integer, itemNumber: Code(20), postingDate: Date,
            entryType: Choice(&ITEM_ENTRY_TYPE), sourceNumber: Code(20),
            sourceType: Choice(&SOURCE_TYPE), documentNumber: Code(20),
            documentType: Choice(&ITEM_DOCUMENT_TYPE), description: Text(100), quantity: Decimal,
            salesAmountActual: Decimal, costAmountActual: Decimal,
        },
        MODIFIED,
    ],
    index: Index::Shared("itemNumber"),
    ..Set::PLAIN
};

pub static CUSTOMER_ENTRIES: Set = Set {
    number: 20,
    name: "customerLedgerEntries",
    specs: &[PARTY_ENTRY, DIMENSIONED, MODIFIED],
    index: Index::Shared("partyNumber"),
    ..Set::PLAIN
};

pub static VENDOR_ENTRIES: Set = Set {
    number: 21,
    name: "vendorLedgerEntries",
    specs: &[PARTY_ENTRY, DIMENSIONED, MODIFIED],
    index: Index::Shared("partyNumber"),
    ..Set::PLAIN
};

pub static DIMENSION_SET_LINES: Set = Set {
    number: 22,
    name: "dimensionSetLines",
    type_name: "dimensionSetLine",
    // Its `id` is the dimension's, and so unique only under one parent.
    specs: &[fields! {
        id: Guid.required, code: Code(20).required, consolidationCode: Code(20).read_only,
        parentId: Guid, parentType: Choice(&DIMENSION_PARENT), displayName: Text(30).read_only,
        valueId: Guid, valueCode: Variable, valueConsolidationCode: Code(20).read_only,
        valueDisplayName: Text(50).read_only,
    }],
    links: links! {
        salesInvoice: one INVOICES(parentId = id),
        salesInvoiceLine: one INVOICE_LINES(parentId = id),
        customerPayment: one PAYMENTS(parentId = id),
        journalLine: one JOURNAL_LINES(parentId = id),
        generalLedgerEntry: one LEDGER_ENTRIES(parentId = id),
        salesOrder: one ORDERS(parentId = id),
        salesOrderLine: one ORDER_LINES(parentId = id),
        salesQuote: one QUOTES(parentId = id),
        salesQuoteLine: one QUOTE_LINES(parentId = id),
        salesCreditMemo: one CREDIT_MEMOS(parentId = id),
        salesCreditMemoLine: one CREDIT_MEMO_LINES(parentId = id),
        purchaseInvoice: one PURCHASE_INVOICES(parentId = id),
        purchaseInvoiceLine: one PURCHASE_INVOICE_LINES(parentId = id),
        vendorPayment: one VENDOR_PAYMENTS(parentId = id),
        purchaseReceipt: one RECEIPTS(parentId = id),
        purchaseReceiptLine: one RECEIPT_LINES(parentId = id),
        purchaseOrder: one PURCHASE_ORDERS(parentId = id),
        purchaseOrderLine: one PURCHASE_ORDER_LINES(parentId = id),
        purchaseCreditMemo: one PURCHASE_CREDIT_MEMOS(parentId = id),
        purchaseCreditMemoLine: one PURCHASE_CREDIT_MEMO_LINES(parentId = id),
    },
    access: Access::Full,
    index: Index::Parent("parentId"),
    save: dimension::save,
    remove: dimension::remove,
    ..Set::PLAIN
};

pub static ATTACHMENTS: Set = Set {
    number: 23,
    name: "attachments",
    type_name: "attachment",
    specs: &[
        fields! {
            id: Id, parentId: Guid, fileName: Text(250), byteSize: Integer.read_only,
            attachmentContent: Stream, base64: Memo.internal,
        },
        MODIFIED,
        fields! { parentType: Choice(&ATTACHMENT_PARENT) },
    ],
    links: links! {
        salesInvoice: one INVOICES(parentId = id),
        journalLine: one JOURNAL_LINES(parentId = id),
        generalLedgerEntry: one LEDGER_ENTRIES(parentId = id),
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

pub static PDF_DOCUMENTS: Set = Set {
    number: 24,
    name: "pdfDocument",
    type_name: "pdfDocument",
    specs: &[fields! {
        id: Id, parentId: Guid, parentType: Choice(&ATTACHMENT_PARENT), pdfDocumentContent: Stream,
    }],
    links: links! {
        salesInvoice: one INVOICES(parentId = id),
        salesOrder: one ORDERS(parentId = id),
        salesQuote: one QUOTES(parentId = id),
        salesCreditMemo: one CREDIT_MEMOS(parentId = id),
        purchaseInvoice: one PURCHASE_INVOICES(parentId = id),
        purchaseCreditMemo: one PURCHASE_CREDIT_MEMOS(parentId = id),
    },
    source: Source::View(media::printouts),
    index: Index::Parent("parentId"),
    content: media::printout_content,
    ..Set::PLAIN
};

pub static FINANCIAL_DETAILS: Set = Set {
    number: 25,
    name: "customerFinancialDetails",
    type_name: "customerFinancialDetail",
    specs: &[
        fields! {
            id: Id, number: Code(20), balance: Decimal, totalSalesExcludingTax: Decimal,
            overdueAmount: Decimal,
        },
        MODIFIED,
    ],
    links: links! { customer: one CUSTOMERS(id = id) },
    source: Source::View(views::financial_details),
    ..Set::PLAIN
};

pub static AGED_RECEIVABLES: Set = Set {
    number: 26,
    name: "agedAccountsReceivables",
    type_name: "agedAccountsReceivable",
    specs: &[
        fields! { customerId: Guid.required, customerNumber: Code(20) },
        AGED,
        fields! {
            period1Label: Text(30), period1Amount: Decimal, period2Label: Text(30),
            period2Amount: Decimal, period3Label: Text(30), period3Amount: Decimal,
        },
        AGED_AS_OF,
    ],
    key: &["customerId"],
    links: links! { customer: one CUSTOMERS(customerId = id) },
    source: Source::View(views::aged_receivables),
    ..Set::PLAIN
};

pub static AGED_PAYABLES: Set = Set {
    number: 27,
    name: "agedAccountsPayables",
    type_name: "agedAccountsPayable",
    specs: &[
        fields! { vendorId: Guid.required, vendorNumber: Code(20) },
        AGED,
        fields! { period1Amount: Decimal, period2Amount: Decimal, period3Amount: Decimal },
        AGED_AS_OF,
    ],
    key: &["vendorId"],
    links: links! { vendor: one VENDORS(vendorId = id) },
    source: Source::View(views::aged_payables),
    ..Set::PLAIN
};

pub static TRIAL_BALANCES: Set = Set {
    number: 28,
    name: "trialBalances",
    type_name: "trialBalance",
    specs: &[fields! {
        accountId: Guid.required, number: Code(20), accountType: Choice(&ACCOUNT_TYPE),
        display: Text(100), totalDebit: Text(30), totalCredit: Text(30),
        balanceAtDateDebit: Text(30), balanceAtDateCredit: Text(30), dateFilter: Date.flow_filter,
    }],
    key: &["accountId"],
    links: links! { account: one ACCOUNTS(accountId = id) },
    source: Source::View(views::trial_balances),
    ..Set::PLAIN
};

pub static CUSTOMER_SALES: Set = Set {
    number: 29,
    name: "customerSales",
    type_name: "customerSale",
    specs: &[fields! {
        customerId: Guid.required, customerNumber: Code(20).required, name: Text(100).required,
        totalSalesAmount: Decimal, dateFilter_FilterOnly: Date.flow_filter,
    }],
    key: &["customerId", "customerNumber", "name"],
    sortable: false,
    source: Source::View(views::customer_sales),
    ..Set::PLAIN
};
