//! CSV that Excel opens as UTF-8, with no text that it would run.

use countersign_table::{Table, Value, escape_formulas};
use csv::{Terminator, WriterBuilder};

use super::WriteError;

pub(super) fn write(table: &Table) -> Result<Vec<u8>, WriteError> {
    // Without the byte order mark Excel reads the system's code page.
    let mut writer =
        WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::from("\u{feff}"));
    let names = table.columns.iter().map(|column| escape_formulas(&column.name).into_owned());
    writer.write_record(names).map_err(WriteError::failed)?;
    for row in &table.rows {
        for value in row {
            let field = match value {
                blank if blank.is_blank() => "".into(),
                Value::Text(text) => escape_formulas(text),
                Value::Timestamp(time) => time.strftime("%Y-%m-%d %H:%M:%S%.f").to_string().into(),
                other => other.to_string().into(),
            };
            writer.write_field(field.as_bytes()).map_err(WriteError::failed)?;
        }
        writer.write_record(None::<&[u8]>).map_err(WriteError::failed)?;
    }
    writer.into_inner().map_err(WriteError::failed)
}
