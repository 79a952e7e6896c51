//! What does not agree within an invoice, or between it and the page that people see.

use std::collections::HashSet;

use countersign_table::Value;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::Invoice;
use crate::read::statement::is_iban;
use crate::read::tabulate::sum;
use crate::read::{DateOrder, DecimalMark, ReadError, date, excerpt, number};

pub(super) fn of_sums(invoice: &Invoice) -> Result<Vec<String>, ReadError> {
    let Invoice { header, lines, charges, .. } = invoice;
    let [net, tax, total, prepaid, rounding, payable] =
        ["net", "tax", "total", "prepaid", "rounding", "payable"]
            .map(|it| header.get(it).as_decimal());
    // The smallest profile of Factur-X has no place for what is prepaid.
    let payable = payable.filter(|_| prepaid.is_some() || !lines.rows.is_empty());
    let [tax, prepaid, rounding] = [tax, prepaid, rounding].map(Option::unwrap_or_default);
    let parts = sum([lines.total("net")?, charges.total("net")?])?;
    let missing =
        ["number", "date", "currency", "total"].into_iter().filter(|it| header.get(it).is_blank());
    let mut notes = Vec::from_iter(missing.map(|it| format!("Warning: the invoice has no {it}.")));
    let mut compare =
        |what: &str, reached: Option<Decimal>, name: &str, stated: Option<Decimal>| {
            if let Some((reached, stated)) = reached.zip(stated).filter(|(a, b)| a != b) {
                notes.push(format!(
                "Warning: {what} come to {reached}, but the invoice states a {name} of {stated}."
            ));
            }
        };
    compare("its lines and charges", (!lines.rows.is_empty()).then_some(parts), "net amount", net);
    compare("net and tax", net.and_then(|it| it.checked_add(tax)), "total", total);
    let left = total.map(|it| sum([it, -prepaid, rounding])).transpose()?;
    compare("total and rounding, less what is prepaid,", left, "payable amount", payable);
    if lines.rows.is_empty() {
        notes.push("The electronic invoice has totals, but no lines.".into());
    }
    Ok(notes)
}

/// It looks for each fact anywhere on the pages, in any usual spelling.
pub(super) fn against_page(invoice: &Invoice, page: &str) -> Option<String> {
    let squeezed = |text: &str| {
        String::from_iter(text.chars().filter(|it| it.is_alphanumeric())).to_uppercase()
    };
    let words = Vec::from_iter(page.split_whitespace());
    // A date or an amount may have spaces in it.
    let phrases = || {
        (1..=3)
            .flat_map(|length| words.windows(length))
            .filter(|it| it.concat().contains(char::is_numeric))
    };
    let trimmed =
        |words: &[&str]| words.join(" ").trim_matches(|it: char| !it.is_alphanumeric()).to_owned();
    let phrases = Vec::from_iter(phrases().map(trimmed));
    let in_both = |phrase: &String| {
        let figure = phrase.trim_matches(|it: char| !it.is_ascii_digit());
        [DecimalMark::Point, DecimalMark::Comma]
            .map(|mark| Some(number::parse(figure, mark)?.value))
    };
    let amounts: HashSet<Decimal> = phrases.iter().flat_map(in_both).flatten().collect();
    let in_both = |it: &String| {
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| date::parse(it, order))
    };
    let days: HashSet<Date> =
        phrases.iter().flat_map(in_both).flatten().map(|it| it.at.date()).collect();
    let letters = squeezed(page);
    let has_iban = (1..=7).flat_map(|length| words.windows(length)).any(|it| is_iban(&it.concat()));

    let is_shown =
        |it: &Value| it.as_decimal().is_some_and(|it| it.is_zero() || amounts.contains(&it.abs()));
    // A page may have the tax only for each rate.
    let is_shown_in_parts =
        |name| invoice.taxes.all(name).nth(1).is_some() && invoice.taxes.all(name).all(is_shown);
    let is_missing = |name: &&'static str| match invoice.header.get(name) {
        amount @ Value::Decimal(_) => !is_shown(amount) && !is_shown_in_parts(*name),
        Value::Date(day) => !days.is_empty() && !days.contains(day),
        Value::Text(text) => (*name != "iban" || has_iban) && !letters.contains(&squeezed(text)),
        _ => false,
    };
    let missing = ["number", "date", "net", "tax", "total", "iban"].into_iter().filter(is_missing);
    let missing = missing
        .map(|name| format!("{name} {}", excerpt(&invoice.header.get(name).to_string(), 40)));
    let missing = Vec::from_iter(missing).join("; ");
    (!missing.is_empty()).then(|| {
        format!(
            "Warning: the page and the XML in this file disagree. The page does not show the XML's {missing}. \
             The tables hold what the XML says."
        )
    })
}
