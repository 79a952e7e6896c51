//! Records in JSON. Numbers are read from and written as their digits, never through a float.

use std::borrow::Cow;
use std::io::Write;
use std::{fmt, iter};

use compact_str::CompactString;
use countersign_table::{Kind, Value};
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::{Field, unescape};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Record {
    /// One per field of the set; `Null` where the field was not sent.
    pub values: Vec<Value>,
    pub etag: Option<CompactString>,
    /// The records under the expanded navigation, if the shape named one.
    pub expanded: Vec<Record>,
}

#[derive(Debug, Default)]
pub struct Page {
    pub records: Vec<Record>,
    pub next_link: Option<String>,
}

/// What to read from a reply. Other properties are skipped.
#[derive(Debug, Clone, Copy)]
pub struct Shape<'a> {
    pub fields: &'a [Field],
    /// Which fields to decode, by position; `None` is all of them.
    pub wanted: Option<&'a [bool]>,
    /// A collection navigation to read into [`Record::expanded`].
    pub expand: Option<(&'a str, &'a Shape<'a>)>,
}

impl<'a> Shape<'a> {
    pub fn of(fields: &'a [Field]) -> Self {
        Self { fields, wanted: None, expand: None }
    }

    pub fn record(self, json: &str) -> serde_json::Result<Record> {
        whole(json, |reader| reader.deserialize_map(self))
    }

    pub fn page(self, json: &str) -> serde_json::Result<Page> {
        whole(json, |reader| reader.deserialize_map(PageOf(self)))
    }
}

fn whole<'de, T>(
    json: &'de str,
    read: impl FnOnce(
        &mut serde_json::Deserializer<serde_json::de::StrRead<'de>>,
    ) -> serde_json::Result<T>,
) -> serde_json::Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = read(&mut reader)?;
    reader.end().map(|()| value)
}

/// A JSON string's content or a number's or boolean's spelling; `None` for anything else.
pub fn scalar(raw: &RawValue) -> Option<Cow<'_, str>> {
    let json = raw.get();
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if !text.contains('\\') => Some(text.into()),
        Some(_) => serde_json::from_str::<String>(json).ok().map(Cow::Owned),
        None if json.starts_with(['{', '[', 'n']) => None,
        None => Some(json.into()),
    }
}

/// Reads one property. An enum member that the metadata lacks is kept: an extension may have
/// added it since. The error never quotes the value, which may be a hidden field's.
pub fn read_value(field: &Field, raw: &RawValue) -> Result<Value, String> {
    let value = match scalar(raw) {
        Some(text) if field.choices.is_some() => Some(Value::Text(unescape(&text))),
        Some(text) => Value::parse(field.kind, &text).ok(),
        None => (raw.get() == "null").then(|| field.kind.blank()),
    };
    value.ok_or_else(|| format!("a value is not {}", field.kind.expectation()))
}

/// Appends `value` as BC's JSON has it: numbers bare, enum members escaped.
pub fn write_value(field: &Field, value: &Value, out: &mut Vec<u8>) {
    // Writing to a vector cannot fail.
    let _ = match (value, value.kind()) {
        (Value::Text(text), _) => {
            serde_json::to_writer(out, field.spelling(text)).map_err(Into::into)
        }
        (_, None) => out.write_all(b"null"),
        (_, Some(Kind::Boolean | Kind::Integer | Kind::Decimal)) => write!(out, "{value}"),
        _ => write!(out, "\"{value}\""),
    };
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for Shape<'_> {
    type Value = Record;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record, A::Error> {
        let count = self.fields.len();
        // `vec!` would clone a value, which takes several times as long.
        let values = iter::repeat_with(Value::default).take(count).collect();
        let mut record = Record { values, ..Record::default() };
        // BC sends fields in metadata order, so the search starts after the last one found.
        let mut next = 0;
        while let Some(Name(name)) = map.next_key()? {
            if name == "@odata.etag" {
                record.etag = map.next_value()?;
                continue;
            }
            let found = (next..count).chain(0..next).find(|at| self.fields[*at].name == name);
            next = found.map_or(next, |position| position + 1);
            match (found, self.expand) {
                (Some(at), _) if self.wanted.is_none_or(|wanted| wanted[at]) => {
                    record.values[at] = read_value(&self.fields[at], map.next_value()?)
                        .map_err(de::Error::custom)?;
                }
                (None, Some((navigation, shape))) if navigation == name => {
                    record.expanded = map.next_value_seed(ListOf(*shape))?;
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(record)
    }
}

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = Record;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Record, D::Error> {
        deserializer.deserialize_map(self)
    }
}

struct ListOf<'a>(Shape<'a>);

impl<'de> Visitor<'de> for ListOf<'_> {
    type Value = Vec<Record>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Record>, A::Error> {
        iter::from_fn(|| list.next_element_seed(self.0).transpose()).collect()
    }
}

impl<'de> DeserializeSeed<'de> for ListOf<'_> {
    type Value = Vec<Record>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Record>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

struct PageOf<'a>(Shape<'a>);

impl<'de> Visitor<'de> for PageOf<'_> {
    type Value = Page;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a page of records")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Page, A::Error> {
        let (mut records, mut next_link) = (None, None);
        while let Some(Name(name)) = map.next_key()? {
            match &*name {
                "value" => records = Some(map.next_value_seed(ListOf(self.0))?),
                "@odata.nextLink" => next_link = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(Page { records: records.ok_or_else(|| de::Error::missing_field("value"))?, next_link })
    }
}
