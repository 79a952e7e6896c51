//! The finance queries of Microsoft's app for Power BI.

use super::finance::{ACCOUNT_TYPE, ACCOUNTS, DOCUMENT_TYPE, LEDGER_ENTRIES};
use super::ledgers::{self, DETAIL_TYPE, INCOME_BALANCE, SOURCE_TYPE};
use super::routes::Route;
use super::{Set, Source, Spec, fields, master};
use crate::business::queries;

pub const ROUTE: Route = Route {
    path: "api/microsoft/analytics/v1.0",
    companies: &master::COMPANIES,
    sets: &[
        &CHART,
        &INCOME_STATEMENT,
        &BALANCE_SHEET,
        &CLOSING_CODES,
        &CUSTOMER_LEDGER,
        &VENDOR_LEDGER,
        &BUDGETS,
        &BUDGET_ENTRIES,
        &DIMENSION_SETS,
    ],
    codeunits: &[],
};

const STATEMENT: &[Spec] = fields! { incomeBalance: Choice(&INCOME_BALANCE) };
const ENTRY: &[Spec] = fields! {
    postingDate: Date.report_date, amount: Decimal, dimensionSetID: Integer, sourceCode: Code(10),
    entryNo: Integer.required.shows("entryNumber"),
    systemModifiedAt: Timestamp.shows("lastModifiedDateTime"), description: Text(100),
    sourceType: Choice(&SOURCE_TYPE), sourceNo: Code(20).shows("sourceNumber"),
    closing: Boolean.internal,
};

static CHART: Set = Set {
    number: 180,
    name: "generalLedgerAccounts",
    type_name: "generalLedgerAccount",
    specs: &[fields! {
        accountNo: Code(20).required.shows("number"), accountName: Text(100).shows("displayName"),
        accountType: Choice(&ACCOUNT_TYPE), incomeBalance: Choice(&INCOME_BALANCE),
        accountSubcategoryEntryNo: Integer.shows("subCategoryNumber"), indentation: Integer,
        totaling: Text(250),
    }],
    key: &["accountNo"],
    source: Source::Query(&ACCOUNTS, queries::account),
    ..Set::QUERY
};

static INCOME_STATEMENT: Set = Set {
    number: 181,
    name: "incomeStmtGeneralLedgerEntries",
    type_name: "incomeStmtGeneralLedgerEntry",
    specs: &[STATEMENT, fields! { accountNo: Code(20).required.shows("accountNumber") }, ENTRY],
    key: &["accountNo", "entryNo"],
    source: Source::Query(&LEDGER_ENTRIES, |company, entry| {
        queries::in_statement(company, entry, "Income Statement")
    }),
    ..Set::QUERY
};

static BALANCE_SHEET: Set = Set {
    number: 182,
    name: "balanceSheetGeneralLedgerEntries",
    type_name: "balanceSheetGeneralLedgerEntry",
    specs: &[STATEMENT, fields! { glAccountNo: Code(20).required.shows("accountNumber") }, ENTRY],
    key: &["glAccountNo", "entryNo"],
    source: Source::Query(&LEDGER_ENTRIES, |company, entry| {
        queries::in_statement(company, entry, "Balance Sheet")
    }),
    ..Set::QUERY
};

static CLOSING_CODES: Set = Set {
    number: 183,
    name: "closeIncomeStmtSourceCodes",
    type_name: "closeIncomeStmtSourceCode",
    specs: &[fields! { sourceCode: Code(10).required }],
    key: &["sourceCode"],
    source: Source::Query(&ledgers::LEDGER_SETUP, queries::closing_code),
    ..Set::QUERY
};

/// A row for each detailed entry, joined to its entry and to the invoice of its document number.
static CUSTOMER_LEDGER: Set = Set {
    number: 184,
    name: "customerLedgerEntries",
    type_name: "customerLedgerEntry",
    specs: &[fields! {
        cleEntryNo: Integer.required.shows("ledgerEntry"), cleDueDate: Date.shows("dueDate"),
        cleOpen: Boolean.shows("open"), clePostingDate: Date.report_date.shows("entryDate"),
        cleDocumentDate: Date.shows("documentDate"),
        cleDimensionSetID: Integer.shows("dimensionSetID"),
        cleClosedAtDate: Date.shows("closedAt"), cleReasonCode: Code(10),
        dcleEntryNo: Integer.required.shows("entryNumber"),
        dclePostingDate: Date.shows("postingDate"),
        dcleLedgerEntryAmount: Boolean.shows("inAmount"),
        dcleEntryType: Choice(&DETAIL_TYPE).shows("entryType"),
        dcleDocumentType: Choice(&DOCUMENT_TYPE).shows("documentType"),
        dcleDocumentNo: Code(20).shows("documentNumber"),
        dcleInitialEntryDueDate: Date.shows("dueDate"), dcleAmountLCY: Decimal.shows("amountLocal"),
        dcleCustomerNo: Code(20).shows("partyNumber"), dcleApplicationNo: Integer,
        dcleAppliedCustLedgerEntryNo: Integer.shows("appliedEntry"),
        salesInvHeaderDocumentNo: Code(20).shows("invoiceNumber"),
        salesInvHeaderPaymentTermsCode: Code(10).shows("paymentTerms"),
        salesInvHeaderPmtDiscountDate: Date.shows("discountDate"),
    }],
    key: &["cleEntryNo", "dcleEntryNo"],
    source: Source::Query(&ledgers::CUSTOMER_DETAILS, queries::joined_detail),
    ..Set::QUERY
};

static VENDOR_LEDGER: Set = Set {
    number: 185,
    name: "vendorLedgerEntries",
    type_name: "vendorLedgerEntry",
    specs: &[fields! {
        vleEntryNo: Integer.required.shows("ledgerEntry"), vleDueDate: Date.shows("dueDate"),
        vleOpen: Boolean.shows("open"), vlePostingDate: Date.report_date.shows("entryDate"),
        vleDocumentDate: Date.shows("documentDate"),
        vleDimensionSetID: Integer.shows("dimensionSetID"),
        vleClosedAtDate: Date.shows("closedAt"), vleReasonCode: Code(10),
        dvleEntryNo: Integer.required.shows("entryNumber"),
        dvlePostingDate: Date.shows("postingDate"),
        dvleLedgerEntryAmount: Boolean.shows("inAmount"),
        dvleEntryType: Choice(&DETAIL_TYPE).shows("entryType"),
        dvleDocumentType: Choice(&DOCUMENT_TYPE).shows("documentType"),
        dvleDocumentNo: Code(20).shows("documentNumber"),
        dvleInitialEntryDueDate: Date.shows("dueDate"), dvleAmountLCY: Decimal.shows("amountLocal"),
        dvleVendorNo: Code(20).shows("partyNumber"), dvleApplicationNo: Integer,
        dvleAppliedVendLedgerEntryNo: Integer.shows("appliedEntry"),
        purchInvHeaderDocumentNo: Code(20).shows("invoiceNumber"),
        purchInvHeaderPaymentTermsCode: Code(10).shows("paymentTerms"),
        purchInvHeaderPmtDiscountDate: Date.shows("discountDate"),
    }],
    key: &["vleEntryNo", "dvleEntryNo"],
    source: Source::Query(&ledgers::VENDOR_DETAILS, queries::joined_detail),
    ..Set::QUERY
};

static BUDGETS: Set = Set {
    number: 186,
    name: "generalLedgerBudgets",
    type_name: "generalLedgerBudget",
    specs: &[fields! {
        budgetName: Code(10).required.shows("name"),
        budgetDescription: Text(80).shows("description"),
    }],
    key: &["budgetName"],
    source: Source::Query(&ledgers::BUDGETS, queries::as_stored),
    ..Set::QUERY
};

static BUDGET_ENTRIES: Set = Set {
    number: 187,
    name: "generalLedgerBudgetEntries",
    type_name: "generalLedgerBudgetEntry",
    specs: &[fields! {
        budgetName: Code(10), glAccountNo: Code(20).shows("accountNumber"),
        budgetDate: Date.report_date.shows("date"), budgetAmount: Decimal.shows("amount"),
        dimensionSetID: Integer, entryNo: Integer.required.shows("entryNumber"),
    }],
    key: &["entryNo"],
    source: Source::Query(&ledgers::BUDGET_ENTRIES, queries::as_stored),
    ..Set::QUERY
};

static DIMENSION_SETS: Set = Set {
    number: 188,
    name: "dimensionSetEntries",
    type_name: "dimensionSetEntry",
    specs: &[fields! {
        id: Guid, dimensionSetID: Integer.required.shows("setId"), valueCount: Integer,
        dimension1ValueCode: Code(20), dimension1ValueName: Text(50),
        dimension2ValueCode: Code(20), dimension2ValueName: Text(50),
        dimension3ValueCode: Code(20), dimension3ValueName: Text(50),
        dimension4ValueCode: Code(20), dimension4ValueName: Text(50),
        dimension5ValueCode: Code(20), dimension5ValueName: Text(50),
        dimension6ValueCode: Code(20), dimension6ValueName: Text(50),
        dimension7ValueCode: Code(20), dimension7ValueName: Text(50),
        dimension8ValueCode: Code(20), dimension8ValueName: Text(50),
    }],
    key: &["dimensionSetID"],
    source: Source::Query(&ledgers::DIMENSION_SETS, queries::flat_dimension_set),
    ..Set::QUERY
};
