//! Text that a spreadsheet would run if it met it in a CSV file.

use crate::parse_decimal;

/// A negative number starts like a formula, and is none.
pub fn is_formula(cell: &str) -> bool {
    let visible = cell.trim_start_matches(|it: char| it.is_whitespace() || it.is_control());
    visible.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && !(cell.starts_with('-') && parse_decimal(cell).is_some())
}
