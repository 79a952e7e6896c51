//! Prices: an item's own, and those of price lists.

use rust_decimal::Decimal;

use super::document::Document;
use super::ledger::exchange_rate;
use super::{Edit, times};
use crate::data::{Company, Row};
use crate::fault::Outcome;
use crate::schema::trade::PRICES;

/// What a line for `item` costs if nobody types a price.
pub fn usual(
    company: &Company,
    document: &Document,
    header: &Row,
    item: &Row,
    line: &Row,
) -> Outcome<Decimal> {
    let own = item.decimal(if document.is_sale() { "unitPrice" } else { "unitCost" });
    in_currency(company, header, listed(company, document, header, line).unwrap_or(own))
}

/// Fields are validated in the page's order, and a quantity looks prices up again. So a listed
/// price replaces the one that the line has, and one that is sent ahead of the quantity.
pub fn follow_quantity(
    company: &Company,
    document: &Document,
    header: &Row,
    edit: &mut Edit,
) -> Outcome {
    let position = |field| document.lines.position(field);
    let is_typed_after =
        edit.sent(document.price) && position(document.price) > position("quantity");
    if edit.sent("quantity")
        && !is_typed_after
        && let Some(price) = listed(company, document, header, &edit.row)
    {
        edit.row.set(document.price, in_currency(company, header, price)?);
    }
    Ok(())
}

/// The lowest that applies.
fn listed(company: &Company, document: &Document, header: &Row, line: &Row) -> Option<Decimal> {
    let party = header.text(document.roles.payer.twins[1]);
    let applies = |price: &&Row| {
        line.text("lineType") == "Item"
            && price.text("side") == document.side.name
            && ["", party].contains(&price.text("partyNumber"))
            && price.decimal("minimumQuantity") <= line.decimal("quantity").abs()
    };
    let prices = company.indexed(&PRICES, line.get("lineObjectNumber"));
    prices.filter(applies).map(|price| price.decimal("price")).min()
}

fn in_currency(company: &Company, header: &Row, price: Decimal) -> Outcome<Decimal> {
    match exchange_rate(company, header.text("currencyCode"), header.date("postingDate"))? {
        rate if rate == Decimal::ONE => Ok(price),
        rate => times(price, Decimal::ONE / rate),
    }
}
