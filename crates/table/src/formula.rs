//! Text that a spreadsheet would run if it met it in a CSV file.

use std::borrow::Cow;

use crate::parse_decimal;

/// A CSV cell with an apostrophe before whatever a spreadsheet would take for a formula.
pub fn escape_formulas(cell: &str) -> Cow<'_, str> {
    // Where the list separator is a semicolon, Excel starts a cell after each one.
    let parts = || cell.split_inclusive([';', '\t', '\n', '\r']);
    if !parts().any(is_formula) {
        return cell.into();
    }
    parts().flat_map(|part| [if is_formula(part) { "'" } else { "" }, part]).collect()
}

/// A negative number starts like a formula, and is none.
fn is_formula(cell: &str) -> bool {
    let visible = cell.trim_start_matches(|it: char| it.is_whitespace() || it.is_control());
    visible.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && !(cell.starts_with('-') && parse_decimal(cell).is_some())
}
