//! How the actions of API v2.0 are taken back, going by the AL source of their pages.
//!
//! Only a posted sales invoice can be reversed there. Credit memos have `cancel` too, but BC takes
//! it only for one that itself corrected an invoice, and purchase invoices have nothing but `post`.

use crate::StandardSet;

/// The status of a posted document that is neither paid nor cancelled.
pub const OPEN: &str = "Open";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reversal {
    /// Another action on the same record. `caveat` says what that leaves behind.
    Action { name: &'static str, caveat: &'static str },
    /// The API has none. This says what a person can do in Business Central.
    Manual(&'static str),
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
