//! The route of Microsoft's app "API Reports - Finance". The odd spellings are Microsoft's.

use super::finance::{
    ACCOUNT_CATEGORY, ACCOUNT_TYPE, ACCOUNTS, CUSTOMER_ENTRIES, DOCUMENT_TYPE,
    JOURNAL_ACCOUNT_TYPE, LEDGER_ENTRIES, VENDOR_ENTRIES,
};
use super::ledgers::{self, DETAIL_TYPE, INCOME_BALANCE, SOURCE_TYPE};
use super::master::{self, CONTACT_TYPE, CUSTOMER_BLOCKED, VENDOR_BLOCKED};
use super::routes::Route;
use super::{Choice, MODIFIED, Set, Source, Spec, fields, links};
use crate::business::queries;

pub const ROUTE: Route = Route {
    path: "api/microsoft/reportsFinance/beta",
    companies: &master::COMPANIES,
    sets: &[
        &ACCOUNTING_PERIODS,
        &CHART,
        &GENERAL_LEDGER,
        &CUSTOMERS,
        &CUSTOMER_LEDGER,
        &CUSTOMER_DETAILS,
        &VENDORS,
        &VENDOR_LEDGER,
        &VENDOR_DETAILS,
        &BUDGETS,
        &BUDGET_ENTRIES,
        &DIMENSION_VALUES,
        &DIMENSION_SETS,
    ],
    codeunits: &[],
};

const VALUE_TYPE: Choice =
    Choice { name: "dimensionValueType", members: "Standard|Heading|Total|Begin-Total|End-Total" };

const DIMENSIONS: &[Spec] = fields! {
    dimensionSetID: Integer, globalDimension1Code: Code(20), globalDimension2Code: Code(20),
};
const BUDGET_DIMENSIONS: &[Spec] = fields! {
    budgetDimension1Code: Code(20), budgetDimension2Code: Code(20),
    budgetDimension3Code: Code(20), budgetDimension4Code: Code(20),
};
const PARTY: &[Spec] = fields! { id: Id, number: Code(20), displayName: Text(100) };
const PLACE: &[Spec] =
    fields! { city: Text(30), state: Text(30), country: Code(10), postalCode: Code(20) };
const CUSTOMER: &[Spec] = fields! { customerNumber: Code(20).shows("partyNumber") };
const VENDOR: &[Spec] = fields! { vendorNumber: Code(20).shows("partyNumber") };
const AMOUNTS: &[Spec] = fields! {
    amount: Decimal, debitAmount: Decimal, creditAmount: Decimal,
    amountLocalCurrency: Decimal.shows("amountLocal"),
};
const LOCAL_SIDES: &[Spec] =
    fields! { debitAmountLocalCurrency: Decimal, creditAmountLocalCurrency: Decimal };
const ENTRY: &[Spec] = fields! {
    entryNumber: Integer.required, documentType: Choice(&DOCUMENT_TYPE), description: Text(100),
    postingDate: Date, documentNumber: Code(20), externalDocumentNumber: Code(35),
    balancingAccountNumber: Code(20), balancingAccountType: Choice(&JOURNAL_ACCOUNT_TYPE),
};
const OPEN: &[Spec] = fields! { open: Boolean };
const SET_ID: &[Spec] = fields! { dimensionSetID: Integer };
const CURRENCY: &[Spec] = fields! { currencyCode: Code(10) };
const DETAIL: &[Spec] = fields! { entryNumber: Integer.required, entryType: Choice(&DETAIL_TYPE) };
const DETAIL_END: &[Spec] = fields! {
    initialEntryGLobalDim1: Code(20), initialEntryGLobalDim2: Code(20), postingDate: Date,
};

static ACCOUNTING_PERIODS: Set = Set {
    number: 167,
    name: "accountingPeriods",
    type_name: "accountingPeriod",
    specs: &[
        fields! {
            id: Id, displayName: Text(10).shows("name"), startingDate: Date.required,
            endingDate: Date, newFiscalYear: Boolean, fiscalYearStartDate: Date,
            fiscalYearEndDate: Date, closed: Boolean,
        },
        MODIFIED,
    ],
    source: Source::Query(&ledgers::ACCOUNTING_PERIODS, queries::period),
    ..Set::PLAIN
};

static CHART: Set = Set {
    number: 168,
    name: "generalLedgerAccounts",
    type_name: "generalLedgerAccount",
    specs: &[
        fields! {
            id: Id, accountNumber: Code(20).required.shows("number"),
            accountName: Text(100).shows("displayName"), accountType: Choice(&ACCOUNT_TYPE),
            accountCategory: Choice(&ACCOUNT_CATEGORY).shows("category"),
            accountSubcategoryEntryNumber: Integer.shows("subCategoryNumber"),
            accountSubcategoryDescription: Text(80).shows("subCategory"), indentation: Integer,
            netChange: Decimal, incomeBalance: Choice(&INCOME_BALANCE), budgetFilter: Code(10),
            businessUnitFilter: Code(20), parentAccountNumber: Variable,
        },
        MODIFIED,
    ],
    source: Source::Query(&ACCOUNTS, queries::account),
    ..Set::PLAIN
};

static GENERAL_LEDGER: Set = Set {
    number: 169,
    name: "generalLedgerEntries",
    type_name: "generalLedgerEntry",
    specs: &[
        fields! {
            id: Guid, number: Integer.required.shows("entryNumber"), description: Text(100),
            postingDate: Date, accountNumber: Code(20), businessUnitCode: Code(20),
            reveresd: Boolean, documentNumber: Code(20), externalDocumentNumber: Code(35),
            sourceType: Choice(&SOURCE_TYPE), sourceNumber: Code(20), sourceCode: Code(10),
            amount: Decimal, debitAmount: Decimal, creditAmount: Decimal, vatAmount: Decimal,
            additionalCurrencyAmount: Decimal, closing: Boolean.internal,
        },
        DIMENSIONS,
        MODIFIED,
    ],
    key: &["number"],
    source: Source::Query(&LEDGER_ENTRIES, queries::signed),
    ..Set::QUERY
};

static CUSTOMERS: Set = Set {
    number: 170,
    name: "customers",
    type_name: "customer",
    specs: &[
        PARTY,
        fields! { type: Choice(&CONTACT_TYPE) },
        PLACE,
        fields! { salespersonCode: Code(20), balanceDue: Decimal, creditLimit: Decimal },
        CURRENCY,
        fields! { blocked: Choice(&CUSTOMER_BLOCKED) },
        MODIFIED,
    ],
    source: Source::Query(&master::CUSTOMERS, queries::party),
    ..Set::PLAIN
};

static VENDORS: Set = Set {
    number: 171,
    name: "vendors",
    type_name: "vendor",
    specs: &[
        PARTY,
        PLACE,
        CURRENCY,
        fields! {
            paymentTermsId: Guid, paymentMethodId: Guid, taxLiable: Boolean,
            blocked: Choice(&VENDOR_BLOCKED), balance: Decimal.shows("owedLocal"),
        },
        MODIFIED,
    ],
    source: Source::Query(&master::VENDORS, queries::party),
    ..Set::PLAIN
};

static CUSTOMER_LEDGER: Set = Set {
    number: 172,
    name: "customerLedgerEntries",
    type_name: "customerLedgerEntry",
    specs: &[
        ENTRY,
        CUSTOMER,
        OPEN,
        AMOUNTS,
        SET_ID,
        LOCAL_SIDES,
        CURRENCY,
        fields! { yourReference: Text(35) },
        MODIFIED,
    ],
    key: &["entryNumber"],
    source: Source::Query(&CUSTOMER_ENTRIES, queries::party_entry),
    ..Set::QUERY
};

static VENDOR_LEDGER: Set = Set {
    number: 173,
    name: "vendorLedgerEntries",
    type_name: "vendorLedgerEntry",
    specs: &[ENTRY, VENDOR, OPEN, AMOUNTS, SET_ID, LOCAL_SIDES, CURRENCY, MODIFIED],
    source: Source::Query(&VENDOR_ENTRIES, queries::party_entry),
    ..CUSTOMER_LEDGER
};

static CUSTOMER_DETAILS: Set = Set {
    number: 174,
    name: "detailedCustomerLedgerEntries",
    type_name: "detailedCustomerLedgerEntry",
    specs: &[DETAIL, CUSTOMER, AMOUNTS, LOCAL_SIDES, DETAIL_END, CURRENCY, MODIFIED],
    source: Source::Query(&ledgers::CUSTOMER_DETAILS, queries::detail),
    ..CUSTOMER_LEDGER
};

static VENDOR_DETAILS: Set = Set {
    number: 175,
    name: "detailedVendorLedgerEntries",
    type_name: "detailedVendorLedgerEntry",
    specs: &[DETAIL, VENDOR, AMOUNTS, LOCAL_SIDES, DETAIL_END, CURRENCY, MODIFIED],
    source: Source::Query(&ledgers::VENDOR_DETAILS, queries::detail),
    ..CUSTOMER_LEDGER
};

static BUDGETS: Set = Set {
    number: 176,
    name: "generalLedgerBudgets",
    type_name: "generalLedgerBudgets",
    specs: &[
        fields! {
            id: Id, displayName: Code(10).required.shows("name"), description: Text(80),
            blocked: Boolean,
        },
        BUDGET_DIMENSIONS,
        MODIFIED,
    ],
    source: Source::Query(&ledgers::BUDGETS, queries::as_stored),
    ..Set::PLAIN
};

static BUDGET_ENTRIES: Set = Set {
    number: 177,
    name: "generalLedgerBudgetEntries",
    type_name: "generalLedgerBudgetEntry",
    specs: &[
        fields! {
            id: Guid, number: Integer.required.shows("entryNumber"), description: Text(100),
            budgetName: Code(10), businessUnitCode: Code(20), date: Date,
            accountNo: Code(20).shows("accountNumber"), amount: Decimal,
            generalLedgerAccountNumber: Code(20).shows("accountNumber"),
        },
        DIMENSIONS,
        BUDGET_DIMENSIONS,
        MODIFIED,
    ],
    key: &["number"],
    source: Source::Query(&ledgers::BUDGET_ENTRIES, queries::as_stored),
    ..Set::QUERY
};

static DIMENSION_VALUES: Set = Set {
    number: 178,
    name: "dimensionValues",
    type_name: "dimensionValue",
    specs: &[
        fields! {
            id: Id, dimensionCode: Code(20).required, dimensionValueCode: Code(20).required,
            dimensionValueName: Text(50), dimensionValueId: Integer,
            dimensionValueType: Choice(&VALUE_TYPE), blocked: Boolean, indentation: Integer,
            consolidationCode: Code(20), globalDimensionNumber: Integer,
        },
        MODIFIED,
    ],
    links: links! { dimensionSetEntries: many DIMENSION_SETS(dimensionValueId = dimensionValueId) },
    source: Source::Query(&master::DIMENSION_VALUES, queries::dimension_value),
    ..Set::PLAIN
};

static DIMENSION_SETS: Set = Set {
    number: 179,
    name: "dimensionSetEntries",
    type_name: "dimensionSetEntry",
    specs: &[
        fields! {
            id: Id, setId: Integer, dimensionCode: Code(20).required,
            dimensionDisplayName: Text(30), dimensionValueCode: Code(20).required,
            dimensionValueDisplayName: Text(50).shows("dimensionValueName"),
            dimensionValueId: Integer,
        },
        MODIFIED,
    ],
    source: Source::Query(&ledgers::DIMENSION_SETS, queries::dimension_set_entry),
    ..Set::PLAIN
};
