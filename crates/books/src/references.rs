//! How a record names a record of another standard set.

use crate::Role;

/// Its one record holds the local currency.
pub const COMPANY_INFORMATION: &str = "companyInformation";
/// Its one record holds the dates that are open for posting.
pub const LEDGER_SETUP: &str = "generalLedgerSetup";
pub const EXCHANGE_RATES: &str = "currencyExchangeRates";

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

/// A field that holds the number of a customer, a vendor, an item or an account.
#[derive(Debug, Clone, Copy)]
pub struct NumberField {
    pub number: Role,
    /// The field whose value says which set the number is in.
    pub typed_by: Option<Role>,
    usual_set: &'static str,
}

pub const LINE_OBJECT: NumberField = NumberField {
    number: Role::LineObjectNumber,
    typed_by: Some(Role::LineType),
    usual_set: "items",
};

pub const NUMBER_FIELDS: [NumberField; 4] = [
    NumberField { number: Role::CustomerNumber, typed_by: None, usual_set: "customers" },
    NumberField { number: Role::VendorNumber, typed_by: None, usual_set: "vendors" },
    LINE_OBJECT,
    NumberField {
        number: Role::AccountNumber,
        typed_by: Some(Role::AccountType),
        usual_set: "accounts",
    },
];

impl NumberField {
    /// The set that the number is in, given the line's type where it has one.
    pub fn set(&self, line_type: Option<&str>) -> Option<&'static str> {
        match line_type {
            None => Some(self.usual_set),
            Some("Item") => Some("items"),
            Some("Account" | "G/L Account") => Some("accounts"),
            Some("Customer") => Some("customers"),
            Some("Vendor") => Some("vendors"),
            Some(_) => None,
        }
    }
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
