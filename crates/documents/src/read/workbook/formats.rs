//! What only a cell's number format says of it.

use std::collections::HashMap;

use calamine::Style;
use countersign_table::Value;

use crate::read::number::UNITS;
use crate::read::sheet::Row;

fn code(style: &Style) -> &str {
    style.number_format.as_ref().map_or("", |format| &format.format_code)
}

/// A format of `00000` shows 42 as the code 00042.
pub(super) fn padded_width(style: &Style) -> usize {
    let code = code(style);
    if code.bytes().all(|byte| byte == b'0') { code.len().min(32) } else { 0 }
}

/// A format of `0.00" Dr"` is all that says which side an amount is on.
pub(super) fn mark(style: &Style) -> &'static str {
    let code = code(style);
    let ends_in = |mark: &&str| !code.contains(';') && code.trim_end_matches('"').ends_with(mark);
    ["Dr", "Cr"].into_iter().find(ends_in).unwrap_or_default()
}

/// Of `[$€-407]0.00` or `0.00 "kr"`.
pub(super) fn currency(style: &Style) -> Option<String> {
    let code = code(style);
    let named = code.split("[$").skip(1).filter_map(|it| it.split(['-', ']']).next());
    let named = named.map(str::trim).find(|it| !it.is_empty());
    let written = || {
        // Brackets hold colours and locales, and `_€` is a space as wide as the sign.
        let unbracketed = code.split('[').map(|it| it.split_once(']').map_or(it, |it| it.1));
        let mut characters = unbracketed.flat_map(str::chars);
        let mut shown = String::new();
        while let Some(character) = characters.next() {
            match character {
                '_' => drop(characters.next()),
                '\\' | '"' | '%' => {}
                _ => shown.push(character),
            }
        }
        UNITS.iter().copied().find(|it| shown.contains(it))
    };
    let currency = match named.or_else(written)? {
        "EUR" => "€",
        "GBP" => "£",
        other => other,
    };
    Some(currency.chars().take(8).collect())
}

/// By column, the line of each amount whose format has a currency, and that currency.
pub(super) type Currencies<'a> = HashMap<usize, Vec<(u64, &'a str)>>;

/// Writes them into the cells of a column that has several, so that it is not added up. A row that
/// names its currency in a cell has no need of that.
pub(super) fn spell_out(currencies: &Currencies<'_>, rows: &mut [Row]) {
    let place = |rows: &[Row], line| rows.binary_search_by_key(&line, |row| row.line).ok();
    let names_one =
        |row: &Row| row.values().filter_map(Value::as_text).any(|it| UNITS.contains(&it));
    for (column, cells) in currencies {
        if cells.iter().all(|it| it.1 == cells[0].1) {
            continue;
        }
        let is_named = |it: &&(u64, &str)| place(rows, it.0).is_some_and(|at| names_one(&rows[at]));
        let mut unnamed = cells.iter().filter(|it| !is_named(it));
        if unnamed.next().is_none_or(|first| unnamed.all(|it| it.1 == first.1)) {
            continue;
        }
        for (line, currency) in cells {
            let cell = place(rows, *line).and_then(|at| rows[at].cells.get_mut(*column));
            cell.into_iter().for_each(|cell| *cell = format!("{cell} {currency}").into());
        }
    }
}
