//! What a standard action leaves behind, by which a look can tell whether it has run.

use crate::{ClientPage, Posted, StandardSet};

/// What a document that is a copy of another takes over, of the fields that tell documents apart.
const COPIED: &[(&str, &str)] = &[
    ("customerNumber", "customerNumber"),
    ("externalDocumentNumber", "externalDocumentNumber"),
    ("currencyCode", "currencyCode"),
    ("totalAmountExcludingTax", "totalAmountExcludingTax"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It inserts a document into `set`.
    Makes {
        set: &'static str,
        /// Pairs of a field of the source and the new document's field that equals it. API v2.0
        /// does not say which quote an order was made from, so a copy is known by its values.
        sharing: &'static [(&'static str, &'static str)],
        source: Source,
    },
    /// The draft keeps its id, and gets a posted document's status and number.
    PostsDocument,
    /// The journal's lines leave it.
    PostsJournal,
}

/// What becomes of a document from which another is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Deleted,
    /// An order that has nothing left to deliver is deleted as well.
    Changed,
    Untouched,
}

impl StandardSet {
    /// `None` for an action that leaves nothing to read, such as sending a document.
    pub fn effect_of(&self, action: &str) -> Option<Effect> {
        let Some(set) = self.made_by(action) else {
            let is_draft = matches!(self.posted, Posted::ByStatus(_));
            let posts = (is_draft && action.starts_with("post")).then_some(Effect::PostsDocument);
            return posts.or((self.posts_batch == Some(action)).then_some(Effect::PostsJournal));
        };
        let sharing: &[_] = match self.name {
            "salesOrders" | "purchaseOrders" => &[("number", "orderNumber")],
            "salesInvoices" => &[("number", "invoiceNumber")],
            "purchaseCreditMemos" => &[
                ("vendorNumber", "vendorNumber"),
                ("totalAmountExcludingTax", "totalAmountExcludingTax"),
            ],
            _ => COPIED,
        };
        let source = match (self.name, action) {
            ("salesQuotes", _) => Source::Deleted,
            (_, "makeCorrectiveCreditMemo") => Source::Untouched,
            _ => Source::Changed,
        };
        Some(Effect::Makes { set, sharing, source })
    }

    /// Whether a record stays in the set through everyday work. Posting takes a journal's lines
    /// away, and a quote or an order gives way to the document that is made from it.
    pub fn keeps_records(&self) -> bool {
        let is_passing = matches!(self.page, Some(ClientPage::Document(_)));
        self.header.is_none() && (!is_passing || self.posted != Posted::Never)
    }
}

/// Whether the action also mails the document, of which no record tells.
pub fn also_sends(action: &str) -> bool {
    action.ends_with("AndSend")
}
