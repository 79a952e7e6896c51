//! What one line adds to its document or journal.

use countersign_books::Role;
use countersign_books::references::{COMMENT_LINE, LINE_ITEM, LINE_OBJECT};
use countersign_table::Value;
use rust_decimal::Decimal;

use super::{Figure, decimal};
use crate::write::Case;
use crate::{Object, Stop};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::write) enum LineKind {
    /// A quantity at a price.
    Document,
    /// A signed amount.
    Journal,
}

impl LineKind {
    /// `None` if the object's records carry no amount.
    pub(super) fn of(lines: &Object) -> Option<Self> {
        let priced =
            lines.find(Role::Quantity).and(lines.find(Role::Price)).map(|_| Self::Document);
        priced.or_else(|| lines.find(Role::Amount).map(|_| Self::Journal))
    }
}

impl Case<'_> {
    /// In local currency, of which `rate` buys one unit of the document's.
    pub(super) fn line_amount(
        &self,
        lines: &Object,
        line: &[Value],
        rate: Figure,
    ) -> Result<Figure, Stop> {
        if let Some(amount) = decimal(lines, line, Role::AmountExcludingTax) {
            return Ok(Figure::of(Some(amount)).times(rate));
        }
        let quantity = decimal(lines, line, Role::Quantity);
        // With a quantity it is not taken at its word: naming an item changes a line's type.
        let is_comment = lines.api_value(line, Role::LineType).as_text() == Some(COMMENT_LINE);
        if is_comment && quantity.is_none_or(|quantity| quantity.is_zero()) {
            return Ok(Figure::ZERO);
        }
        let price = match decimal(lines, line, Role::Price) {
            Some(price) => Figure::of(Some(price)).times(rate),
            // An item's price is in local currency already.
            None => Figure { value: self.list_price(lines, line)?, estimated: true },
        };
        let gross = price.times(Figure::of(quantity));
        Ok(gross.minus(discount(lines, line, gross, rate)))
    }

    fn list_price(&self, lines: &Object, line: &[Value]) -> Result<Option<Decimal>, Stop> {
        let is_sale = lines.find(Role::UnitPrice).is_some();
        let price = if is_sale { Role::UnitPrice } else { Role::UnitCost };
        let line_type = lines.api_value(line, Role::LineType).as_text();
        let is_item = LINE_OBJECT.set(line_type) == Some(LINE_ITEM.set);
        let item = self.referenced(lines, line, LINE_ITEM, price)?;
        Ok(item.as_decimal().filter(|_| is_item))
    }
}

/// BC derives a discount's percentage and amount from each other. The smaller is the cautious guess.
fn discount(lines: &Object, line: &[Value], gross: Figure, rate: Figure) -> Figure {
    let percent = decimal(lines, line, Role::DiscountPercent);
    let amount = decimal(lines, line, Role::DiscountAmount);
    let by_percent = percent.map(|it| gross.times(Figure::of(Some(it / Decimal::ONE_HUNDRED))));
    let by_amount = amount.map(|it| Figure::of(Some(it)).times(rate));
    by_percent.into_iter().chain(by_amount).reduce(Figure::min).unwrap_or(Figure::ZERO)
}

/// A line that has a balancing account debits one of its two accounts, whatever its sign.
pub(super) fn debit(lines: &Object, line: &[Value], balanced_by_journal: bool) -> Figure {
    let mut accounts = Role::BalancingAccount.positions(&lines.set).peekable();
    // Payments show no balancing account, though each has one.
    let balanced =
        balanced_by_journal || accounts.peek().is_none() || accounts.any(|at| !line[at].is_blank());
    let amount = decimal(lines, line, Role::Amount);
    Figure::of(amount.map(|amount| if balanced { amount.abs() } else { amount.max(Decimal::ZERO) }))
}
