//! The prices that an approval covers, which a price list in BC may replace.

use countersign_books::{Role, StandardSet, documents};
use countersign_table::Value;

use crate::Object;

impl Object {
    /// Whether the field is the price or the discount of a standard document's line.
    pub fn is_pricing(&self, position: usize) -> bool {
        self.is_document_line() && documents::is_pricing(&self.fields()[position].name)
    }

    /// Whether a record that BC made as it was asked to may show another value in this field.
    pub fn may_replace(&self, field: &str) -> bool {
        documents::may_be_replaced(field) && self.is_document_line()
    }

    /// The price and the discount that a line had `before`, where `sent` changes its quantity and
    /// is not meant to change them. The card's total rests on them.
    pub fn kept_pricing(&self, sent: &[(usize, Value)], before: &[Value]) -> Vec<(usize, Value)> {
        let name = |at: &usize| &self.fields()[*at].name;
        let sends = |role: Role| sent.iter().any(|(at, _)| role.is(name(at)));
        let is_for_other_goods = sent.iter().any(|(at, value)| {
            documents::brings_own_price(name(at))
                && !value.to_string().trim().eq_ignore_ascii_case(&before[*at].to_string())
        });
        if !self.is_document_line() || !sends(Role::Quantity) || is_for_other_goods {
            return Vec::new();
        }
        let price = (!sends(Role::Price)).then_some(Role::Price);
        let sends_discount = sends(Role::DiscountPercent) || sends(Role::DiscountAmount);
        let kept = price.into_iter().chain((!sends_discount).then_some(Role::DiscountPercent));
        let kept = kept.filter_map(|role| self.find(role)).map(|at| (at, before[at].clone()));
        kept.filter(|(_, value)| *value != Value::Null).collect()
    }

    pub(crate) fn is_document_line(&self) -> bool {
        self.standard().is_some_and(StandardSet::is_document_line)
    }
}
