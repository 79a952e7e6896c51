//! Business Central's own tables, as the companion extension shows them.

use super::documents::{
    CREDIT_MEMO_LINES, CREDIT_MEMOS, INVOICE_LINES, INVOICES, ORDER_LINES, ORDERS, QUOTE_LINES,
    QUOTES,
};
use super::finance::{CUSTOMER_ENTRIES, DOCUMENT_TYPE};
use super::master::{CUSTOMER_BLOCKED, CUSTOMERS, ITEM_TYPE, ITEMS, VENDOR_BLOCKED, VENDORS};
use super::services::{
    LINE_TYPE_NAMES, SALES_DOCUMENT_TYPE, SALES_LINE_TYPE, SALES_STATUS, STATUS_NAMES,
};
use super::trade::PURCHASE_SETUP;
use super::{Access, Index, Set, Source, Spec, fields};

pub struct Table {
    pub id: u32,
    /// A page whose name is the table's.
    pub set: Set,
    /// The number and the caption of each field, in order.
    pub captions: &'static [(u32, &'static str)],
}

/// `id, set number, name, key, access, stored sets; number caption name: Type.modifier, ...`
macro_rules! table {
    (
        $id:literal, $number:literal, $table:literal, $key:expr, $access:ident, $bases:expr;
        $($field:literal $caption:literal $name:ident: $kind:ident $(($detail:expr))?
            $(.$modifier:ident $(($with:expr))?)*,)*
    ) => {
        Table {
            id: $id,
            set: Set {
                number: $number,
                name: $table,
                type_name: $table,
                specs: &[
                    fields! { $($name: $kind $(($detail))? $(.$modifier $(($with))?)*),* },
                    SYSTEM_FIELDS,
                ],
                key: &$key,
                access: Access::$access,
                source: Source::Page(&$bases),
                ..Set::PLAIN
            },
            captions: &[
                $(($field, $caption),)*
                (2_000_000_000, "System ID"),
                (2_000_000_003, "Modified At"),
            ],
        }
    };
}

const SYSTEM_FIELDS: &[Spec] = fields! {
    SystemId: Guid.read_only.shows("id"),
    SystemModifiedAt: Timestamp.read_only.shows("lastModifiedDateTime"),
};

pub static TABLES: [Table; 8] = [
    table! {
        18, 51, "Customer", ["No"], Full, [&CUSTOMERS];
        1 "No." No: Code(20).shows("number"),
        2 "Name" Name: Text(100).shows("displayName"),
        5 "Address" Address: Text(100).shows("addressLine1"),
        7 "City" City: Text(30).shows("city"),
        9 "Phone No." Phone_No: Text(30).shows("phoneNumber"),
        20 "Credit Limit (LCY)" Credit_Limit_LCY: Decimal.shows("creditLimit"),
        29 "Salesperson Code" Salesperson_Code: Code(20).shows("salespersonCode"),
        35 "Country/Region Code" Country_Region_Code: Code(10).shows("country"),
        39 "Blocked" Blocked: Choice(&CUSTOMER_BLOCKED).shows("blocked"),
        58 "Balance" Balance: Decimal.read_only.shows("balanceDue"),
        59 "Balance (LCY)" Balance_LCY: Decimal.read_only.shows("balanceLocal"),
        91 "Post Code" Post_Code: Code(20).shows("postalCode"),
        102 "Email" E_Mail: Text(80).shows("email"),
    },
    table! {
        21, 52, "Cust. Ledger Entry", ["Entry_No"], Read, [&CUSTOMER_ENTRIES];
        1 "Entry No." Entry_No: Integer.shows("entryNumber"),
        3 "Customer No." Customer_No: Code(20).shows("partyNumber"),
        4 "Posting Date" Posting_Date: Date.shows("postingDate"),
        5 "Document Type" Document_Type: Choice(&DOCUMENT_TYPE).shows("documentType"),
        6 "Document No." Document_No: Code(20).shows("documentNumber"),
        7 "Description" Description: Text(100).shows("description"),
        11 "Currency Code" Currency_Code: Code(10).shows("currencyCode"),
        13 "Amount" Amount: Decimal.read_only.shows("amount"),
        14 "Remaining Amount" Remaining_Amount: Decimal.read_only.shows("remaining"),
        16 "Remaining Amt. (LCY)" Remaining_Amt_LCY: Decimal.read_only.shows("remainingLocal"),
        17 "Amount (LCY)" Amount_LCY: Decimal.read_only.shows("amountLocal"),
        36 "Open" Open: Boolean.shows("open"),
        37 "Due Date" Due_Date: Date.shows("dueDate"),
    },
    table! {
        23, 53, "Vendor", ["No"], Full, [&VENDORS];
        1 "No." No: Code(20).shows("number"),
        2 "Name" Name: Text(100).shows("displayName"),
        7 "City" City: Text(30).shows("city"),
        35 "Country/Region Code" Country_Region_Code: Code(10).shows("country"),
        39 "Blocked" Blocked: Choice(&VENDOR_BLOCKED).shows("blocked"),
        58 "Balance" Balance: Decimal.read_only.shows("balanceInCurrency"),
    },
    table! {
        27, 54, "Item", ["No"], Full, [&ITEMS];
        1 "No." No: Code(20).shows("number"),
        3 "Description" Description: Text(100).shows("displayName"),
        8 "Base Unit of Measure" Base_Unit_of_Measure: Code(10).shows("baseUnitOfMeasureCode"),
        10 "Type" Type: Choice(&ITEM_TYPE).shows("type"),
        18 "Unit Price" Unit_Price: Decimal.shows("unitPrice"),
        22 "Unit Cost" Unit_Cost: Decimal.shows("unitCost"),
        54 "Blocked" Blocked: Boolean.shows("blocked"),
        68 "Inventory" Inventory: Decimal.read_only.shows("inventory"),
        5702 "Item Category Code" Item_Category_Code: Code(20).shows("itemCategoryCode"),
    },
    table! {
        36, 55, "Sales Header", ["Document_Type", "No"], Full,
        [&QUOTES, &ORDERS, &INVOICES, &CREDIT_MEMOS];
        1 "Document Type" Document_Type: Choice(&SALES_DOCUMENT_TYPE).shows("documentType"),
        2 "Sell-to Customer No." Sell_to_Customer_No: Code(20).shows("customerNumber"),
        3 "No." No: Code(20).shows("number"),
        20 "Posting Date" Posting_Date: Date.shows("postingDate"),
        43 "Salesperson Code" Salesperson_Code: Code(20).shows("salesperson"),
        60 "Amount" Amount: Decimal.read_only.shows("totalAmountExcludingTax"),
        61 "Amount Including VAT" Amount_Including_VAT:
            Decimal.read_only.shows("totalAmountIncludingTax"),
        79 "Sell-to Customer Name" Sell_to_Customer_Name: Text(100).read_only.shows("customerName"),
        100 "External Document No." External_Document_No: Code(35).shows("externalDocumentNumber"),
        120 "Status" Status: Choice(&SALES_STATUS).read_only.shows("status").renaming(STATUS_NAMES),
    },
    table! {
        37, 56, "Sales Line", ["Document_Type", "Document_No", "Line_No"], Full,
        [&QUOTE_LINES, &ORDER_LINES, &INVOICE_LINES, &CREDIT_MEMO_LINES];
        1 "Document Type" Document_Type: Choice(&SALES_DOCUMENT_TYPE).shows("documentType"),
        3 "Document No." Document_No: Code(20).shows("documentNumber"),
        4 "Line No." Line_No: Integer.shows("sequence"),
        5 "Type" Type: Choice(&SALES_LINE_TYPE).shows("lineType").renaming(LINE_TYPE_NAMES),
        6 "No." No: Code(20).shows("lineObjectNumber"),
        11 "Description" Description: Text(100).shows("description"),
        15 "Quantity" Quantity: Decimal.shows("quantity"),
        22 "Unit Price" Unit_Price: Decimal.shows("unitPrice"),
        27 "Line Discount %" Line_Discount_Percent: Decimal.shows("discountPercent"),
        29 "Amount" Amount: Decimal.read_only.shows("netAmount"),
        30 "Amount Including VAT" Amount_Including_VAT:
            Decimal.read_only.shows("netAmountIncludingTax"),
    },
    table! {
        231, 57, "Reason Code", ["Code"], Full, [&REASON_CODES];
        1 "Code" Code: Code(10).shows("code"),
        2 "Description" Description: Text(100).shows("description"),
    },
    table! {
        312, 149, "Purchases & Payables Setup", ["Primary_Key"], Modify, [&PURCHASE_SETUP];
        1 "Primary Key" Primary_Key: Code(10).shows("code"),
        11320 "Check Doc. Total Amounts" Check_Doc_Total_Amounts: Boolean.shows("checksTotals"),
    },
];

pub static REASON_CODES: Set = Set {
    number: 58,
    name: "reasonCodes",
    type_name: "Reason Code",
    specs: &[fields! { code: Code(10), description: Text(100) }],
    index: Index::Unique("code"),
    ..Set::PLAIN
};

pub static AGENT_TASKS: Set = Set {
    number: 59,
    name: "agentTasks",
    specs: &[fields! { externalId: Text(250), title: Text(150), message: Memo, answer: Memo }],
    index: Index::Shared("externalId"),
    ..Set::PLAIN
};
