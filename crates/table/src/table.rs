//! Rows under typed columns, and the compact text that a model reads them in.

use std::borrow::Cow;
use std::fmt::Write;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Kind, ParseError, Value};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Value>>,
    /// More rows matched than are held here.
    pub truncated: bool,
}

impl Table {
    /// Keeps the first `rows` rows, and remembers if that lost any.
    pub fn cut(&mut self, rows: usize) {
        self.truncated |= self.rows.len() > rows;
        self.rows.truncate(rows);
    }

    /// Appends a row that need not have the same columns as those before it.
    pub fn push_named(&mut self, cells: impl IntoIterator<Item = (Column, Value)>) {
        let mut row = vec![Value::Null; self.columns.len()];
        for (column, value) in cells {
            if let Some(at) = self.columns.iter().position(|it| *it == column) {
                row[at] = value;
            } else {
                self.columns.push(column);
                self.rows.iter_mut().for_each(|row| row.push(Value::Null));
                row.push(value);
            }
        }
        self.rows.push(row);
    }

    /// Appends a header line and a line per row, separated by tabs: the fewest tokens of the
    /// common encodings. Tabs and line breaks are escaped so that a cell cannot forge a row.
    pub fn write_text(&self, out: &mut String) {
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        out.push_str(&names.join("\t"));
        for row in &self.rows {
            for (index, value) in row.iter().enumerate() {
                out.push(if index == 0 { '\n' } else { '\t' });
                match value {
                    Value::Text(text) => write_escaped(text, out),
                    blank if blank.is_blank() => {}
                    other => drop(write!(out, "{other}")),
                }
            }
        }
    }
}

fn write_escaped(text: &str, out: &mut String) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return out.push_str(text);
    }
    for character in text.chars() {
        if character.is_control() {
            out.extend(character.escape_default());
        } else {
            out.push(character);
        }
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (names, kinds): (Vec<&str>, Vec<Kind>) =
            self.columns.iter().map(|column| (column.name.as_str(), column.kind)).unzip();
        let mut table = serializer.serialize_struct("Table", 4)?;
        table.serialize_field("columns", &names)?;
        table.serialize_field("kinds", &kinds)?;
        table.serialize_field("rows", &self.rows)?;
        table.serialize_field("truncated", &self.truncated)?;
        table.end()
    }
}

#[derive(Deserialize)]
struct Stored {
    columns: Vec<String>,
    kinds: Vec<Kind>,
    rows: Vec<Vec<Value>>,
    truncated: bool,
}

impl TryFrom<Stored> for Table {
    type Error = ParseError;

    fn try_from(
        Stored { columns, kinds, mut rows, truncated }: Stored,
    ) -> Result<Self, ParseError> {
        for (value, kind) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&kinds)) {
            if let Some(text) = value.as_text() {
                *value = Value::parse(*kind, text)?;
            }
        }
        let columns = columns.into_iter().zip(kinds).map(|(name, kind)| Column { name, kind });
        Ok(Self { columns: columns.collect(), rows, truncated })
    }
}

impl JsonSchema for Table {
    fn schema_name() -> Cow<'static, str> {
        "Table".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "description": "Decimals are strings, and dates are ISO 8601.",
            "required": ["columns", "kinds", "rows", "truncated"],
            "properties": {
                "columns": generator.subschema_for::<Vec<String>>(),
                "kinds": generator.subschema_for::<Vec<Kind>>(),
                "rows": {"type": "array", "items": {
                    "type": "array", "items": {"type": ["string", "integer", "boolean", "null"]}
                }},
                "truncated": {"type": "boolean"}
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> Table {
        let cells = [(Kind::Text, "a\tb\nc"), (Kind::Decimal, "15432.50"), (Kind::Date, "")];
        Table {
            columns: cells.map(|(kind, _)| Column { name: kind.name().into(), kind }).into(),
            rows: vec![cells.map(|(kind, text)| Value::parse(kind, text).unwrap()).into()],
            truncated: false,
        }
    }

    #[test]
    fn a_cell_cannot_forge_a_column_or_a_row() {
        let mut text = String::new();
        table().write_text(&mut text);
        assert_eq!(text, "text\tdecimal\tdate\na\\tb\\nc\t15432.50\t");
    }

    #[test]
    fn json_keeps_kinds_and_every_digit() {
        let json = serde_json::to_string(&table()).unwrap();
        assert!(json.contains(r#""15432.50""#));
        assert_eq!(serde_json::from_str::<Table>(&json).unwrap(), table());
    }
}
