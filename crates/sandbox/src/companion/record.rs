//! Values and records in the companion's JSON.

use countersign_odata::wire::scalar;
use countersign_table::{Kind, Value};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::Code;
use crate::data::Row;
use crate::fault::Outcome;
use crate::schema::{Set, Type};

pub fn position(set: &Set, field: &str) -> Outcome<usize> {
    set.position(field)
        .ok_or_else(|| Code::Invalid.fault(format!("{} has no field {field}.", set.name)))
}

pub fn read_value(set: &Set, at: usize, raw: &RawValue) -> Outcome<Value> {
    let (spec, kind) = (set.layout().specs[at], set.layout().fields[at].kind);
    let is_quoted = raw.get().starts_with('"');
    let text =
        scalar(raw).filter(|_| kind == Kind::Integer || is_quoted != (kind == Kind::Boolean));
    let value = text.and_then(|text| match spec.kind {
        Type::Choice(choice) => choice.members().any(|it| it.0 == text).then(|| text.trim().into()),
        Type::Code(_) => Some(text.to_uppercase().into()),
        _ => Value::parse(kind, &text).ok(),
    });
    value.ok_or_else(|| Code::Invalid.fault(format!("{raw} is not a value of {}.", spec.name)))
}

pub fn etag(row: &Row) -> String {
    format!("W/\"{}-{}\"", row.id.as_fields().0, row.version)
}

/// The fields at the wanted positions.
pub fn write(row: &Row, wanted: impl Fn(usize) -> bool) -> Json {
    let mut record = Map::from_iter([("@odata.etag".to_owned(), etag(row).into())]);
    let fields = row.set.layout().specs.iter().zip(row.values()).enumerate();
    for (_, (spec, value)) in fields.filter(|(at, _)| wanted(*at)) {
        let json = match (spec.kind, value) {
            (Type::Choice(_), blank) if blank.is_blank() => " ".into(),
            (_, Value::Boolean(flag)) => (*flag).into(),
            (_, Value::Integer(number)) => (*number).into(),
            (_, Value::Decimal(number)) => number.normalize().to_string().into(),
            (_, other) => other.to_string().into(),
        };
        record.insert(spec.name.to_owned(), json);
    }
    record.into()
}

/// A whole number, which a request may give bare or quoted.
pub fn count(raw: &RawValue) -> Option<usize> {
    scalar(raw)?.parse().ok()
}
