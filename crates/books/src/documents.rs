//! What the pages of sales and purchase documents in API v2.0 do with the values that they are sent.

use rust_decimal::Decimal;

use crate::effects::Effect;
use crate::{ClientPage, Role, StandardSet, conventions};

pub const BILLS: &str = "purchaseInvoices";
pub const PURCHASE_ORDERS: &str = "purchaseOrders";
/// Under VAT, it lists the product posting groups.
pub const TAX_GROUPS: &str = "taxGroups";
/// The `taxType` of such a group.
pub const VAT: &str = "VAT";

/// Why a bill for ordered goods cannot be entered through the API, and what a person does instead.
pub const USE_RECEIPT_LINES: &str = "The API cannot link a bill to an order, so posting it would \
    receive the goods again and leave the order open. In Business Central, invoice the order \
    itself, or use Get Receipt Lines.";

/// Check Doc. Total Amounts makes posting compare the lines with two totals on the header, which no
/// API page has. Nor does any page show the setting.
pub mod total_check {
    /// Purchases & Payables Setup.
    pub const TABLE: &str = "312";
    /// As the companion extension spells it.
    pub const FIELD: &str = "Check_Doc_Total_Amounts";
    /// How the captions of both totals begin, which BC's refusal quotes if it speaks English.
    pub const CAPTION: &str = "Doc. Amount ";
    pub const ADVICE: &str = "This company has Check Doc. Total Amounts on, and the API cannot \
        enter those totals. Do not try again until a person has entered them on the document in \
        Business Central.";
}

impl StandardSet {
    pub fn is_document(&self) -> bool {
        matches!(self.page, Some(ClientPage::Document(_)))
    }

    pub fn is_document_line(&self) -> bool {
        self.header.and_then(Self::named).is_some_and(Self::is_document)
    }

    /// Whether its documents are written by a vendor, and only copied into the books.
    pub fn is_from_vendor(&self) -> bool {
        matches!(self.name, BILLS | "purchaseCreditMemos")
    }

    pub fn is_credit_memo(&self) -> bool {
        self.name.ends_with("CreditMemos")
    }

    /// The field from which a new document takes its posting date, where that is not the day on
    /// which it is sent.
    pub fn posting_date_source(&self) -> Option<&'static str> {
        self.date_field.filter(|_| self.name == BILLS)
    }

    /// Whether `action` posts on the document's own posting date.
    pub fn posts_document(&self, action: &str) -> bool {
        self.effect_of(action) == Some(Effect::PostsDocument)
            || matches!(action, "shipAndInvoice" | "receiveAndInvoice")
    }
}

/// Whether the field of a line is one that BC looks up anew as it validates the quantity. A price
/// list then wins over the value that the line has, and over one that the page lists earlier.
pub fn is_pricing(field: &str) -> bool {
    [Role::Price, Role::DiscountPercent, Role::DiscountAmount].iter().any(|role| role.is(field))
}

/// Whether a new value in this field of a line is meant to bring another price.
pub fn brings_own_price(field: &str) -> bool {
    conventions::is_source(field, true) || Role::LineType.is(field) || field == "accountId"
}

/// Whether a line can show another value in this field than it was sent. Under VAT, a tax code is
/// sent as a product posting group and shown as that group's VAT identifier.
pub fn may_be_replaced(field: &str) -> bool {
    is_pricing(field) || Role::TaxCode.is(field)
}

/// Whether the page shows the field and refuses a value for it, which `$metadata` does not say.
/// Unlike those that are [derived](conventions::is_derived), these follow from one document to the
/// next.
pub fn is_read_only(set: &StandardSet, field: &str) -> bool {
    let is_address_of = |role| {
        let parts = ["AddressLine1", "AddressLine2", "City", "Country", "State", "PostCode"];
        field.strip_prefix(role).is_some_and(|part| parts.contains(&part))
    };
    match field {
        "customerName" | "billToName" | "vendorName" | "payToName" | "payToContact" | "orderId"
        | "orderNumber" => set.is_document(),
        "discountAppliedBeforeTax" | "invoiceDiscountAllocation" => true,
        "pricesIncludeTax" => {
            matches!(set.name, "salesInvoices" | "salesCreditMemos" | "purchaseCreditMemos")
        }
        _ => match set.name {
            "salesInvoices" | "salesOrders" => is_address_of("billTo"),
            BILLS | PURCHASE_ORDERS => is_address_of("payTo"),
            _ => false,
        },
    }
}

/// Whether the field would link a bill to its order, if it could be set.
pub fn links_to_order(set: &StandardSet, field: &str) -> bool {
    set.name == BILLS && matches!(field, "orderId" | "orderNumber")
}

/// What a line of a bill or of an order is for.
#[derive(Debug, Default)]
pub struct Goods {
    /// The number and the id of its item or account, as far as they are known.
    pub names: Vec<String>,
    pub quantity: Decimal,
    pub price: Decimal,
}

/// A line of a purchase order.
#[derive(Debug)]
pub struct Ordered {
    pub goods: Goods,
    pub received: Decimal,
    pub invoiced: Decimal,
}

impl Ordered {
    /// Whether `billed` could be for what is still to be invoiced. A price or a lump sum gives away
    /// goods that are booked to an account instead of the item.
    pub fn could_be(&self, billed: &Goods) -> bool {
        let Self { goods, received, invoiced } = self;
        let worth = |quantity: Decimal| quantity.checked_sub(*invoiced)?.checked_mul(goods.price);
        let amount = billed.quantity.checked_mul(billed.price).filter(|it| !it.is_zero());
        let is_priced_alike = amount.is_some()
            && (billed.price == goods.price
                || [goods.quantity, *received].map(worth).contains(&amount));
        goods.quantity > *invoiced
            && (is_priced_alike || billed.names.iter().any(|name| goods.names.contains(name)))
    }
}

/// Whether `text` holds `number` as a word, or as two: `po-0901` and `PO 0901` name `PO0901`.
pub fn mentions(text: &str, number: &str) -> bool {
    let words =
        Vec::from_iter(text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()));
    let most = number.split(|it: char| !it.is_alphanumeric()).count() + 1;
    (1..=most)
        .flat_map(|count| words.windows(count))
        .any(|run| run.iter().flat_map(|word| crate::plain(word)).eq(crate::plain(number)))
}
