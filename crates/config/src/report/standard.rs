//! The reports that come with Countersign, on the standard v2.0 sets.

use super::{FieldType, Report, ReportField, SqlReport, StandardReport};

/// A way to the same figures that adds up the ledger's entries, closing entries included.
#[derive(Debug, Clone, Copy)]
pub struct FromEntries {
    pub reads: &'static [&'static str],
    pub sql: &'static str,
}

impl StandardReport {
    /// The sets that its SQL names. Any tool on one will do, whatever its service name.
    pub fn reads(self) -> &'static [&'static str] {
        match self {
            Self::AgedReceivables => &["agedAccountsReceivables"],
            Self::TrialBalance => &["trialBalances"],
            Self::CustomerStatement => &["customers", "salesInvoices"],
            Self::SalesByCustomer => &["customerSales"],
        }
    }

    /// For an agent that lacks a set of [`Self::reads`].
    pub fn by_entries(self) -> Option<FromEntries> {
        (self == Self::TrialBalance).then_some(FromEntries {
            reads: &["generalLedgerEntries", "accounts"],
            sql: include_str!("standard/trial_balance_from_entries.sql"),
        })
    }

    pub(super) fn report(self) -> Report {
        use FieldType::{Code, Decimal, Text};
        let period = ReportField { kind: FieldType::Period, ..ReportField::default() };
        let (usage, sql, fields) = match self {
            Self::AgedReceivables => (
                "What each customer owes today, by days overdue",
                SqlReport {
                    heading: names(&["As of"]),
                    totals: names(&[
                        "Not Due",
                        "1-30 Days",
                        "31-60 Days",
                        "Over 60 Days",
                        "Balance",
                    ]),
                    ..sql("Aged Receivables", include_str!("standard/aged_receivables.sql"))
                },
                vec![
                    ("customer", on("Customer", Code)),
                    ("name", on("Name", Text)),
                    ("balance", on("Balance", Decimal)),
                ],
            ),
            Self::TrialBalance => (
                "Each account's opening balance, debits, credits and closing balance",
                SqlReport {
                    totals: names(&["Opening Balance", "Debit", "Credit", "Closing Balance"]),
                    ..sql("Trial Balance", include_str!("standard/trial_balance.sql"))
                },
                vec![("period", period), ("account", on("Account", Code))],
            ),
            Self::CustomerStatement => (
                "One customer's open invoices and balance today",
                SqlReport {
                    note: "Open items. Amounts include tax.".to_owned(),
                    heading: names(&["Account", "Address"]),
                    totals: names(&["Remaining"]),
                    ..sql("Customer Statement", include_str!("standard/customer_statement.sql"))
                },
                vec![(
                    "customer",
                    ReportField {
                        kind: Code,
                        description: "The customer's number".to_owned(),
                        mandatory: true,
                        ..ReportField::default()
                    },
                )],
            ),
            Self::SalesByCustomer => (
                "Each customer's posted sales in a period, largest first",
                SqlReport {
                    note: "Posted invoices less credit memos, without tax, in local currency."
                        .to_owned(),
                    totals: names(&["Sales"]),
                    ..sql("Sales by Customer", include_str!("standard/sales_by_customer.sql"))
                },
                vec![
                    ("period", period),
                    ("customer", on("Customer", Code)),
                    ("name", on("Name", Text)),
                    ("sales", on("Sales", Decimal)),
                ],
            ),
        };
        let periods = fields.iter().filter(|(_, field)| field.kind == FieldType::Period);
        Report {
            saved: periods.map(|(name, _)| ((*name).to_owned(), "-CY..t".to_owned())).collect(),
            fields: fields.into_iter().map(|(name, field)| (name.to_owned(), field)).collect(),
            sql: Some(sql),
            usage,
            ..Report::default()
        }
    }
}

fn sql(title: &str, sql: &str) -> SqlReport {
    let note = "Amounts are in local currency.".to_owned();
    SqlReport { title: title.to_owned(), note, sql: sql.to_owned(), ..SqlReport::default() }
}

fn on(column: &str, kind: FieldType) -> ReportField {
    ReportField { kind, column: Some(column.to_owned()), ..ReportField::default() }
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}
