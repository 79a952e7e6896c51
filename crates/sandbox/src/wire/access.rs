//! What the API keeps from its caller: tables on which it has no permission, and documents from
//! before the API was switched on.

use super::Call;
use crate::data::{Books, Company, Row};
use crate::fault::{Fault, Outcome};
use crate::schema::Set;

/// A table of the base application, with the sets that cannot be used without permission on it.
pub struct Table {
    pub id: u32,
    pub name: &'static str,
    sets: &'static [&'static str],
}

const fn table(id: u32, name: &'static str, sets: &'static [&'static str]) -> Table {
    Table { id, name, sets }
}

const POSTED_SALES_INVOICES: u32 = 112;

pub static TABLES: &[Table] = &[
    table(15, "G/L Account", &["accounts", "trialBalances"]),
    table(17, "G/L Entry", &["generalLedgerEntries", "accounts", "trialBalances"]),
    table(18, "Customer", &["customers", "customerSales", "agedAccountsReceivables"]),
    table(21, "Cust. Ledger Entry", &["customerLedgerEntries", "agedAccountsReceivables"]),
    table(23, "Vendor", &["vendors", "agedAccountsPayables"]),
    table(25, "Vendor Ledger Entry", &["vendorLedgerEntries", "agedAccountsPayables"]),
    table(27, "Item", &["items"]),
    table(32, "Item Ledger Entry", &["itemLedgerEntries"]),
    table(50, "Accounting Period", &["accountingPeriods"]),
    table(81, "Gen. Journal Line", &["journalLines", "customerPayments", "vendorPayments"]),
    table(98, "General Ledger Setup", &["generalLedgerSetup", "customers", "vendors"]),
    table(POSTED_SALES_INVOICES, "Sales Invoice Header", &[]),
    table(130, "Incoming Document", &["attachments"]),
    table(5475, "Sales Invoice Entity Aggregate", &["salesInvoices"]),
    table(5477, "Purch. Inv. Entity Aggregate", &["purchaseInvoices"]),
    table(5495, "Sales Order Entity Buffer", &["salesOrders"]),
    table(5496, "Purchase Order Entity Buffer", &["purchaseOrders"]),
    table(5505, "Sales Quote Entity Buffer", &["salesQuotes"]),
    table(5507, "Sales Cr. Memo Entity Buffer", &["salesCreditMemos"]),
    table(5508, "Purch. Cr. Memo Entity Buffer", &["purchaseCreditMemos"]),
];

/// The tables from this id on hold the API's copies of documents.
const FIRST_BUFFER: u32 = 5475;

impl Call<'_> {
    /// Refuses the request if its caller lacks permission on a table behind `set`.
    pub(super) fn require_permission(&self, set: &Set) -> Outcome {
        let is_behind = |table: &&Table| table.sets.contains(&set.name);
        let is_denied = |table: &&Table| self.setting.denied_tables.contains(&table.id);
        let Some(Table { id, name, .. }) = TABLES.iter().filter(is_behind).find(is_denied) else {
            return Ok(());
        };
        let right = match self.request.method.as_str() {
            "GET" => "Read",
            "POST" => "Insert",
            "DELETE" => "Delete",
            _ => "Modify",
        };
        Err(Fault::forbidden(format!(
            "Sorry, the current permissions prevented the action. (TableData {id} {name} {right}: \
             Base Application)"
        )))
    }

    /// Takes out of a snapshot the documents that the API leaves out without a word.
    pub(super) fn hide_documents(&self, books: &mut Books) {
        let hides_posted = self.setting.denied_tables.contains(&POSTED_SALES_INVOICES);
        if self.route.path != "api/v2.0" || self.setting.before_apis.is_none() && !hides_posted {
            return;
        }
        let buffers = TABLES.iter().filter(|table| table.id >= FIRST_BUFFER);
        let names: Vec<&str> = buffers.flat_map(|table| table.sets).copied().collect();
        for (at, company) in books.companies.iter_mut().enumerate() {
            let before: Option<&Company> = self.setting.before_apis.map(|it| &it.companies[at]);
            let is_hidden = |row: &&Row| {
                before.and_then(|it| it.get(row.id)).is_some_and(|old| old.is_same(row))
                    || hides_posted
                        && row.set.name == "salesInvoices"
                        && !["Draft", "In Review"].contains(&row.text("status"))
            };
            let sets = self.sets().filter(|set| names.contains(&set.name));
            let hidden = sets.flat_map(|set| company.rows(set)).filter(is_hidden);
            for row in Vec::from_iter(hidden.cloned()) {
                company.erase(&row);
            }
        }
    }
}
