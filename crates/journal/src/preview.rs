//! The table of a call's result.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use countersign_table::Table;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// A [`Table`] that is held as its JSON, and read only when someone looks at its rows. Most
/// holders only pass it on: to the store, to a stream, or through the replay of a conversation.
#[derive(Debug, Clone)]
pub struct Preview(Arc<Forms>);

#[derive(Debug)]
struct Forms {
    json: Box<RawValue>,
    table: OnceLock<Table>,
}

impl Preview {
    fn of_json(json: Box<RawValue>) -> Self {
        Self(Arc::new(Forms { json, table: OnceLock::new() }))
    }
}

impl From<&Table> for Preview {
    #[expect(clippy::expect_used, reason = "a table has no key but text, and no failing value")]
    fn from(table: &Table) -> Self {
        Self::of_json(to_raw_value(table).expect("a table is always JSON"))
    }
}

impl Deref for Preview {
    type Target = Table;

    /// JSON that is no table can only come from an entry that was tampered with, which the audit
    /// chain reports. It shows as a table whose rows are all cut, and never as an empty result.
    fn deref(&self) -> &Table {
        self.0.table.get_or_init(|| {
            serde_json::from_str(self.0.json.get())
                .unwrap_or_else(|_| Table { truncated: true, ..Table::default() })
        })
    }
}

impl PartialEq for Preview {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Preview {}

impl Serialize for Preview {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.json.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Preview {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::deserialize(deserializer).map(Self::of_json)
    }
}

impl JsonSchema for Preview {
    fn schema_name() -> Cow<'static, str> {
        Table::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Table::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use countersign_table::{Column, Kind, Value};

    use super::*;

    #[test]
    fn it_is_stored_as_its_table_and_gives_the_same_rows_back() {
        let cells = [
            (Kind::Text, "15432.50"),
            (Kind::Text, ""),
            (Kind::Decimal, "12345678901234567.10"),
            (Kind::Integer, "7"),
            (Kind::Date, ""),
            (Kind::Timestamp, "2027-01-31T09:30:00.123Z"),
        ];
        let table = Table {
            columns: cells.map(|(kind, _)| Column { name: kind.name().into(), kind }).into(),
            rows: vec![
                cells.map(|(kind, text)| Value::parse(kind, text).unwrap()).into(),
                vec![Value::Null; cells.len()],
            ],
            truncated: false,
        };
        let json = serde_json::to_string(&Preview::from(&table)).unwrap();
        assert_eq!(json, serde_json::to_string(&table).unwrap());
        assert_eq!(*serde_json::from_str::<Preview>(&json).unwrap(), table);
    }
}
