//! The fields that matter most to a reader, where there is no room for all.

use countersign_odata::EntitySet;

use crate::role::positions;

/// What tells one line from another.
const LINE: &[&str] = &[
    "postingDate",
    "documentNumber",
    "lineType",
    "Type",
    "lineObjectNumber",
    "No.",
    "accountType",
    "accountNumber",
    "customerNumber",
    "vendorNumber",
    "description",
    "quantity",
    "unitPrice",
    "directUnitCost",
    "unitCost",
    "amountExcludingTax",
    "Line Amount",
    "amount",
    "balancingAccountNumber",
];

/// What identifies a header or a master record, beside its number.
const RECORD: &[&str] = &[
    "displayName",
    "name",
    "customerName",
    "vendorName",
    "description",
    "status",
    "currencyCode",
    "totalAmountIncludingTax",
    "amount",
];

/// The fields of API pages that most questions are about, the commonest first.
pub const MOST_ASKED: &[&str] = &[
    "number",
    "code",
    "displayName",
    "customerNumber",
    "vendorNumber",
    "accountNumber",
    "customerName",
    "documentNumber",
    "lineType",
    "lineObjectNumber",
    "description",
    "status",
    "quantity",
    "unitPrice",
    "amount",
    "balanceDue",
    "creditLimit",
    "balance",
    "totalAmountIncludingTax",
    "remainingAmount",
    "debitAmount",
    "creditAmount",
    "postingDate",
    "dueDate",
    "netChange",
    "category",
    "currencyCode",
    "country",
    "city",
];

/// A report's columns of these names, in any case, say which currency a row's amounts are in.
pub const CURRENCY_COLUMNS: [&str; 3] = ["currency", "currencyCode", "Currency Code"];

/// The positions of the fields that tell one line from another, in the order to show them.
pub fn of_line(set: &EntitySet) -> Vec<usize> {
    positions(set, LINE).collect()
}

/// The positions of the fields that identify a header or a master record.
pub fn of_record(set: &EntitySet) -> Vec<usize> {
    positions(set, RECORD).collect()
}

/// Whether the field serves only consolidation or an additional reporting currency.
pub fn is_rare(field: &str) -> bool {
    ["consolidation", "additionalCurrency", "excludeFrom"].iter().any(|it| field.starts_with(it))
}
