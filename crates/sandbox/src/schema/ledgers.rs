//! What lies behind the ledgers: their calendar and setup, detailed entries, dimension sets and
//! budgets.

use super::finance::DOCUMENT_TYPE;
use super::{Choice, Index, MODIFIED, Set, Spec, fields};

pub const SOURCE_TYPE: Choice = Choice {
    name: "genJournalSourceType",
    members: " |Customer|Vendor|Bank Account|Fixed Asset|IC Partner|Employee",
};
pub const INCOME_BALANCE: Choice =
    Choice { name: "glAccountReportType", members: "Income Statement|Balance Sheet" };
pub const DETAIL_TYPE: Choice = Choice {
    name: "detailedCVLedgerEntryType",
    members: " |Initial Entry|Application|Unrealized Loss|Unrealized Gain|Realized Loss|\
              Realized Gain|Payment Discount|Payment Discount (VAT Excl.)|\
              Payment Discount (VAT Adjustment)|Appln. Rounding|Correction of Remaining Amount|\
              Payment Tolerance|Payment Discount Tolerance|Payment Tolerance (VAT Excl.)|\
              Payment Tolerance (VAT Adjustment)|Payment Discount Tolerance (VAT Excl.)|\
              Payment Discount Tolerance (VAT Adjustment)",
};

/// What a general ledger entry holds and the standard API does not show.
pub const ENTRY_SOURCE: &[Spec] = fields! {
    sourceCode: Code(10).internal, sourceType: Choice(&SOURCE_TYPE).internal,
    sourceNumber: Code(20).internal, externalDocumentNumber: Code(35).internal,
    vatAmount: Decimal.internal, closing: Boolean.internal,
};
pub const DIMENSIONED: &[Spec] = fields! {
    dimensionSetID: Integer.internal, globalDimension1Code: Code(20).internal,
    globalDimension2Code: Code(20).internal,
};

/// One change to a customer's or vendor's entry, which is the sum of its changes.
const DETAIL: &[Spec] = fields! {
    entryNumber: Integer, ledgerEntry: Integer, partyNumber: Code(20), postingDate: Date,
    entryType: Choice(&DETAIL_TYPE), documentType: Choice(&DOCUMENT_TYPE), documentNumber: Code(20),
    amount: Decimal, amountLocal: Decimal, applyingEntry: Integer,
};

pub static ACCOUNTING_PERIODS: Set = Set {
    number: 160,
    name: "accountingPeriods",
    type_name: "accountingPeriod",
    specs: &[
        fields! {
            id: Id, startingDate: Date.required, name: Text(10), newFiscalYear: Boolean,
            closed: Boolean, dateLocked: Boolean,
        },
        MODIFIED,
    ],
    ..Set::PLAIN
};

pub static LEDGER_SETUP: Set = Set {
    number: 161,
    name: "generalLedgerSetup",
    type_name: "generalLedgerSetup",
    specs: &[
        fields! {
            id: Id, allowPostingFrom: Date, allowPostingTo: Date,
            additionalReportingCurrency: Code(10), localCurrencyCode: Code(10),
            localCurrencySymbol: Text(10),
        },
        MODIFIED,
        fields! {
            allowQueryFromConsolidation: Boolean,
            shortcutDimension1Code: Code(20), shortcutDimension2Code: Code(20),
            shortcutDimension3Code: Code(20), shortcutDimension4Code: Code(20),
            shortcutDimension5Code: Code(20), shortcutDimension6Code: Code(20),
            shortcutDimension7Code: Code(20), shortcutDimension8Code: Code(20),
        },
    ],
    ..Set::PLAIN
};

pub static CUSTOMER_DETAILS: Set = Set {
    number: 162,
    name: "detailedCustomerLedgerEntries",
    specs: &[DETAIL, MODIFIED],
    index: Index::Shared("ledgerEntry"),
    ..Set::PLAIN
};

pub static VENDOR_DETAILS: Set =
    Set { number: 163, name: "detailedVendorLedgerEntries", ..CUSTOMER_DETAILS };

/// A row for each value in each set. `members` lists the codes of all the set's values.
pub static DIMENSION_SETS: Set = Set {
    number: 164,
    name: "dimensionSetEntries",
    specs: &[fields! { setId: Integer, members: Memo, valueId: Guid }, MODIFIED],
    index: Index::Shared("members"),
    ..Set::PLAIN
};

pub static BUDGETS: Set = Set {
    number: 165,
    name: "generalLedgerBudgets",
    specs: &[fields! { name: Code(10), description: Text(80) }, MODIFIED],
    ..Set::PLAIN
};

pub static BUDGET_ENTRIES: Set = Set {
    number: 166,
    name: "generalLedgerBudgetEntries",
    specs: &[
        fields! {
            entryNumber: Integer, budgetName: Code(10), date: Date, accountNumber: Code(20),
            amount: Decimal, description: Text(100),
        },
        DIMENSIONED,
        MODIFIED,
    ],
    ..Set::PLAIN
};
