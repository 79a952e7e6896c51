//! CSV that Excel opens as UTF-8, with no text that it would run.

use std::borrow::Cow;

use countersign_table::{Table, Value, is_formula};
use csv::{Terminator, WriterBuilder};

use super::WriteError;

pub(super) fn write(table: &Table) -> Result<Vec<u8>, WriteError> {
    // Without the byte order mark Excel reads the system's code page.
    let mut writer =
        WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::from("\u{feff}"));
    let names = table.columns.iter().map(|column| inert(&column.name).into_owned());
    writer.write_record(names).map_err(WriteError::failed)?;
    for row in &table.rows {
        for value in row {
            let field = match value {
                blank if blank.is_blank() => "".into(),
                Value::Text(text) => inert(text),
                Value::Timestamp(time) => time.strftime("%Y-%m-%d %H:%M:%S%.f").to_string().into(),
                other => other.to_string().into(),
            };
            writer.write_field(field.as_bytes()).map_err(WriteError::failed)?;
        }
        writer.write_record(None::<&[u8]>).map_err(WriteError::failed)?;
    }
    writer.into_inner().map_err(WriteError::failed)
}

/// Puts an apostrophe before what a spreadsheet would take for a formula.
fn inert(text: &str) -> Cow<'_, str> {
    // Where the list separator is a semicolon, Excel starts a cell after each one.
    let parts = || text.split_inclusive([';', '\t', '\n', '\r']);
    if !parts().any(is_formula) {
        return text.into();
    }
    parts()
        .flat_map(|part| [if is_formula(part) { "'" } else { "" }, part])
        .collect::<String>()
        .into()
}
