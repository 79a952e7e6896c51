//! How writes to API v2.0 are taken back, going by the AL source of their pages.
//!
//! Only a posted sales invoice can be reversed there. Credit memos have `cancel` too, but BC takes
//! it only for one that itself corrected an invoice, and purchase invoices have nothing but `post`.

use crate::{Role, StandardSet, conventions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reversal {
    /// Another action on the same record. `caveat` says what that leaves behind.
    Action { name: &'static str, caveat: &'static str },
    /// The API has none. This says what a person can do in Business Central.
    Manual(&'static str),
}

/// Whether BC fills this field of API v2.0 from another, and yet takes a value for it. `$metadata`
/// does not tell these from the read-only ones, such as a document's bill-to address. The ship-to
/// address is left out, since sending it clears the document's ship-to code. So is a line's
/// tax code, which under VAT is not shown as it is taken.
pub fn can_be_typed_over(field: &str) -> bool {
    const FIELDS: &str = "description description2 unitOfMeasureCode itemVariantId locationId \
        unitPrice unitCost directUnitCost discountPercent shipQuantity receiveQuantity \
        invoiceQuantity billToCustomerNumber payToVendorNumber currencyCode paymentTermsId \
        shipmentMethodId salesperson purchaser postingDate dueDate shortcutDimension1Code \
        shortcutDimension2Code phoneNumber email city state country postalCode";
    FIELDS.split(' ').any(|name| name == field)
        || ["sellTo", "buyFrom"].iter().any(|address| field.starts_with(address))
}

/// Whether a new value in this field of a header makes BC work the lines out anew.
pub fn remakes_lines(field: &str) -> bool {
    conventions::is_source(field, false)
        || Role::CurrencyCode.is(field)
        || Role::CurrencyId.is(field)
}

impl StandardSet {
    /// `None` for an action that is not known.
    pub fn reversal(&self, action: &str) -> Option<Reversal> {
        let cancel = |caveat| Some(Reversal::Action { name: "cancel", caveat });
        let advice = match (self.name, action) {
            ("salesInvoices", "post") => {
                return cancel(
                    "The invoice does not become a draft again: a credit memo is posted against it.",
                );
            }
            ("salesInvoices", "postAndSend") => {
                return cancel(
                    "The invoice does not become a draft again: a credit memo is posted against \
                     it. The e-mail stays sent, and the customer is not told.",
                );
            }
            ("salesInvoices" | "salesCreditMemos" | "salesQuotes", "send") => {
                "An e-mail cannot be called back. Write to its recipient."
            }
            ("salesInvoices", "cancel" | "cancelAndSend") => {
                "It posts a credit memo. To reverse that, use Cancel on the posted credit memo in \
                 Business Central."
            }
            ("salesInvoices", "makeCorrectiveCreditMemo") => {
                "It makes a draft credit memo, which can be deleted in Business Central."
            }
            (
                "salesCreditMemos" | "purchaseCreditMemos",
                "post" | "postAndSend" | "cancel" | "cancelAndSend",
            ) => "What it posts stays posted. Post a document against it in Business Central.",
            ("purchaseInvoices", "post") => {
                "The API cannot cancel a posted purchase invoice. Use Cancel or Correct on it in \
                 Business Central."
            }
            ("salesOrders", "shipAndInvoice") | ("purchaseOrders", "receiveAndInvoice") => {
                "It posts a delivery and an invoice. To reverse them, use Cancel or Correct on the \
                 posted invoice in Business Central."
            }
            ("salesQuotes", "makeOrder" | "makeInvoice") => {
                "It uses the quote up. What it makes can be deleted in Business Central."
            }
            ("journals", "post") => {
                "The API cannot reverse posted entries. Use Reverse Transaction on them in \
                 Business Central."
            }
            _ => return None,
        };
        Some(Reversal::Manual(advice))
    }
}
