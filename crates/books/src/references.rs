//! How a record names a record of another standard set.

use crate::journals::JournalLines;
use crate::{Role, StandardSet};

/// Its one record holds the local currency.
pub const COMPANY_INFORMATION: &str = "companyInformation";
/// Its one record holds the dates that are open for posting.
pub const LEDGER_SETUP: &str = "generalLedgerSetup";
pub const EXCHANGE_RATES: &str = "currencyExchangeRates";
pub const ACCOUNTS: &str = "accounts";
pub const BANK_ACCOUNTS: &str = "bankAccounts";
pub const DIMENSIONS: &str = "dimensions";
pub const DIMENSION_VALUES: &str = "dimensionValues";
/// The dimensions of one document or line, each with its value.
pub const DIMENSION_LINES: &str = "dimensionSetLines";
/// The field of those that holds the dimension.
pub const DIMENSION_CODE: &str = "code";
/// A header's values in the two global dimensions.
pub const SHORTCUT_DIMENSIONS: [&str; 2] = ["shortcutDimension1Code", "shortcutDimension2Code"];

/// The two fields by either of which a record names one of `set`.
#[derive(Debug, Clone, Copy)]
pub struct Reference {
    pub set: &'static str,
    pub by_number: &'static str,
    pub by_id: &'static str,
}

pub const CUSTOMER: Reference =
    Reference { set: "customers", by_number: "customerNumber", by_id: "customerId" };
pub const VENDOR: Reference =
    Reference { set: "vendors", by_number: "vendorNumber", by_id: "vendorId" };
pub const BILL_TO: Reference =
    Reference { set: "customers", by_number: "billToCustomerNumber", by_id: "billToCustomerId" };
pub const PAY_TO: Reference =
    Reference { set: "vendors", by_number: "payToVendorNumber", by_id: "payToVendorId" };

/// A new document takes the currency of the first of these that it names.
pub const PARTIES: [Reference; 4] = [BILL_TO, CUSTOMER, PAY_TO, VENDOR];

pub const LINE_ITEM: Reference =
    Reference { set: "items", by_number: Role::LineObjectNumber.api_name(), by_id: "itemId" };

/// The type of a line that holds only text.
pub const COMMENT_LINE: &str = "Comment";

/// The fields that hold the number or the id of a customer, a vendor, an item or an account.
#[derive(Debug, Clone, Copy)]
pub struct NamingFields {
    /// Its set is the one meant where no type is given.
    pub reference: Reference,
    /// The field whose value says which set is meant.
    pub typed_by: Option<Role>,
}

pub const LINE_OBJECT: NamingFields =
    NamingFields { reference: LINE_ITEM, typed_by: Some(Role::LineType) };

pub const NAMING_FIELDS: [NamingFields; 7] = [
    NamingFields { reference: CUSTOMER, typed_by: None },
    NamingFields { reference: VENDOR, typed_by: None },
    NamingFields { reference: BILL_TO, typed_by: None },
    NamingFields { reference: PAY_TO, typed_by: None },
    LINE_OBJECT,
    NamingFields::of_account([Role::AccountNumber, Role::AccountId], Role::AccountType),
    NamingFields::of_account(
        [Role::BalancingAccount, Role::BalancingAccountId],
        Role::BalancingAccountType,
    ),
];

impl NamingFields {
    const fn of_account([number, id]: [Role; 2], typed_by: Role) -> Self {
        let reference =
            Reference { set: ACCOUNTS, by_number: number.api_name(), by_id: id.api_name() };
        Self { reference, typed_by: Some(typed_by) }
    }

    /// The set that is meant, given the line's type where it has one.
    pub fn set(&self, line_type: Option<&str>) -> Option<&'static str> {
        match line_type {
            None => Some(self.reference.set),
            Some("Item") => Some(LINE_ITEM.set),
            Some("Account" | "G/L Account") => Some(ACCOUNTS),
            Some("Customer") => Some(CUSTOMER.set),
            Some("Vendor") => Some(VENDOR.set),
            Some("Bank Account") => Some(BANK_ACCOUNTS),
            Some(_) => None,
        }
    }
}

impl StandardSet {
    /// Whether BC refuses a record of this set for a customer or vendor that is blocked for `what`.
    /// One that is blocked for shipping can still get an invoice that ships nothing.
    pub fn is_stopped_by(&self, what: &str) -> bool {
        let is_offer_or_order = matches!(self.name, "salesQuotes" | "salesOrders");
        let is_general_line = matches!(self.journal_lines, Some(JournalLines::General));
        match what {
            "All" => true,
            "Ship" => is_offer_or_order,
            "Invoice" => is_offer_or_order || is_general_line || self.name == "salesInvoices",
            "Payment" => self.name == "vendorPayments",
            _ => false,
        }
    }
}

/// The set whose `code` a field of this name holds.
pub fn coded_set(field: &str) -> Option<&'static str> {
    Some(match field {
        "currencyCode" => "currencies",
        "unitOfMeasureCode" | "baseUnitOfMeasureCode" => "unitsOfMeasure",
        "itemCategoryCode" => "itemCategories",
        "taxGroupCode" => "taxGroups",
        DIMENSION_CODE => DIMENSIONS,
        "valueCode" => DIMENSION_VALUES,
        _ if SHORTCUT_DIMENSIONS.contains(&field) => DIMENSION_VALUES,
        _ => return None,
    })
}

/// The field by which dimensions and attachments name a parent of any kind.
pub const SHARED_LINK: &str = "parentId";
/// The fields by which a line names its document or its journal.
pub const LINE_LINKS: [&str; 2] = ["documentId", "journalId"];

/// A record's navigations to its files: its card's Attachments pane, which is where people look,
/// and then its incoming documents. Master records have only the first, and journal lines the second.
pub const ATTACHMENT_LISTS: [&str; 2] = ["documentAttachments", "attachments"];

/// The `parentType` of an attachment to a record of this entity type, but for case and spaces.
pub fn attachment_parent_type(entity_type: &str) -> &str {
    match entity_type {
        "journalLine" | "generalLedgerEntry" => "journal",
        "project" => "job",
        document => document,
    }
}
