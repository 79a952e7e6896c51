//! Amounts that end in a mark, such as `CR`.

use countersign_table::Value;

use super::words::{is_amount, may_be_statement};
use crate::read::layout::Body;
use crate::read::sheet::{Row, Shape, shape};

/// `900.00 DR` becomes `-900.00`, before the column is typed. Gives the columns that had marks.
pub(in crate::read) fn take_off_marks(body: &mut Body, notes: &mut Vec<String>) -> Vec<usize> {
    let mut signed = Vec::new();
    let Body { names, rows, .. } = body;
    let cells = || rows.iter().map(|row| &row.cells[..]);
    if !rows.first().is_some_and(Row::has_date)
        || !may_be_statement(names.iter().map(|it| &**it), cells())
    {
        return signed;
    }
    for (at, name) in names.iter().enumerate() {
        let filled = || rows.iter().map(|row| &row.cells[at]).filter(|cell| !cell.is_blank());
        let Some(sides) = filled().map(|it| marked(it).map(|it| it.1)).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let [has_credits, has_debits] = [false, true].map(|it| sides.contains(&Some(it)));
        let is_mixed = has_credits && has_debits && sides.contains(&None) && !is_amount(name);
        if !(has_credits || has_debits) || is_mixed {
            continue;
        }
        // A card's statement marks only the few credits, and an account's only its overdrafts.
        let are_others_debits = has_credits && !has_debits;
        for cell in rows.iter_mut().map(|row| &mut row.cells[at]) {
            if let Some((size, is_debit)) = marked(cell) {
                let sign = if is_debit.unwrap_or(are_others_debits) { "-" } else { "" };
                *cell = format!("{sign}{size}").into();
            }
        }
        notes.push(format!("Column `{name}` is signed by its marks: a credit is positive."));
        signed.push(at);
    }
    signed
}

/// An amount with no sign, and whether its mark, if it has one, is a debit's.
fn marked(cell: &Value) -> Option<(String, Option<bool>)> {
    let text = cell.as_text().map_or_else(|| cell.to_string(), str::to_owned);
    let size = text.trim_end_matches(|it: char| it.is_ascii_alphabetic());
    let is_debit = match &text[size.len()..].to_ascii_uppercase()[..] {
        "CR" => Some(false),
        "DR" | "DB" => Some(true),
        // A lone letter is a mark only after cents: `12C` is a seat.
        lone @ ("C" | "H" | "D" | "S") if size.contains(['.', ',']) => Some("DS".contains(lone)),
        _ => None,
    };
    let size = if is_debit.is_some() { size.trim_end() } else { &text };
    let is_unsigned = !size.contains(['-', '+', '(', '−']) && shape(&size.into()) == Shape::Number;
    is_unsigned.then(|| (size.to_owned(), is_debit))
}
