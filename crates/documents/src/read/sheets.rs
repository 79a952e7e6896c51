//! From the sheets of a workbook or a delimited file to its tables.

use super::sheet::{Row, Shape, Sheet, shape};
use super::{Choice, ReadError, ReadOptions, Upload, bank, column, layout, names};

pub(super) fn add_tables(
    upload: &mut Upload,
    file: &str,
    mut sheets: Vec<Sheet>,
    options: &ReadOptions,
) -> Result<(), ReadError> {
    sheets.retain(|sheet| !sheet.rows.is_empty());
    if sheets.is_empty() {
        return Err(ReadError::Empty);
    }
    let are_named = sheets.len() > 1;
    let sheets = Vec::from_iter(sheets.into_iter().flat_map(split));
    let names = names::tables(file, sheets.iter().map(|it| if are_named { &*it.name } else { "" }));
    let several = sheets.len() > 1;
    for (name, sheet) in names.into_iter().zip(sheets) {
        let mut notes = Vec::new();
        let mut body = layout::find(sheet, &mut notes);
        // Without headings, only its name tells one bank's file from another's.
        let maker = file.chars().filter(|it| it.is_alphabetic() && !body.has_header);
        let layout = format!("{}{}", String::from_iter(maker), body.names.join(","));
        let balances = bank::Balances::of(&body);
        let marked = bank::take_off_marks(&mut body, &mut notes);
        let (mut table, mut choices) = column::table(body, options, &mut notes);
        choices.extend(bank::sign(&mut table, &balances, marked, options.debits, &mut notes));
        let place = if several { format!("{name}: ") } else { String::new() };
        upload.notes.extend(notes.iter().map(|note| format!("{place}{note}")));
        let own = |choice: Choice| Choice {
            table: name.clone(),
            layout: format!("{layout}{}", choice.layout),
            ..choice
        };
        upload.choices.extend(choices.into_iter().map(own));
        upload.tables.push((name, table));
    }
    Ok(())
}

/// A sheet for each table. One ends where, after its records and a gap, other headings stand over
/// figures. A summary above a list of dated records comes after that list.
fn split(mut sheet: Sheet) -> Vec<Sheet> {
    let rows = &sheet.rows;
    let is_header = |at: usize| {
        rows[at].filled() > 1
            && rows[at].values().all(|cell| shape(cell) == Shape::Words)
            && rows.get(at + 1).is_some_and(|next| next.filled() > 1 && next.has_figure())
    };
    let mut header = (0..rows.len().min(layout::MARGIN_ROWS)).find(|at| is_header(*at));
    let mut starts = Vec::new();
    for start in (0..rows.len()).filter(|at| rows[*at].follows_gap) {
        let Some(above) = header.filter(|it| it + 2 <= start) else { continue };
        let own = (start..rows.len()).take(3).find(|at| rows[*at].filled() > 1);
        let is_new = |at: &usize| is_header(*at) && rows[*at].values().ne(rows[above].values());
        // Details such as "Account: …" above a table are its titles.
        let is_table = !rows[above].is_caption() && !rows[above + 1].is_caption();
        if let Some(own) = own.filter(is_new) {
            starts.extend(is_table.then_some(start));
            header = Some(own);
        }
    }
    let mut sheets = Vec::from_iter(starts.into_iter().rev().map(|at| sheet.split_off(at)));
    sheets.push(sheet);
    sheets.reverse();
    if let [_, _, ..] = sheets[..] {
        let is_dated = |it: &Sheet| it.rows.iter().take(layout::MARGIN_ROWS).any(Row::has_date);
        sheets.sort_by_cached_key(|it| !is_dated(it));
    }
    sheets
}
