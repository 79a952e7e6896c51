//! The values that are not written the way `serde` would derive.

use std::num::NonZeroU16;

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::{Schema, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Reads and writes a struct as its `name` alone where all else is default. The struct derives
/// its full form with `#[serde(remote = "Self")]`.
macro_rules! name_or_full {
    ($type:ident) => {
        impl Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                if *self == Self::from(self.name.as_str()) {
                    return to.serialize_str(&self.name);
                }
                Self::serialize(self, to)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                use serde::de::{Error, MapAccess, Visitor, value::MapAccessDeserializer};

                struct Either;

                impl<'de> Visitor<'de> for Either {
                    type Value = $type;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str("a name, or keys and values such as `{name: sales}`")
                    }

                    fn visit_str<E: Error>(self, name: &str) -> Result<$type, E> {
                        Ok(name.into())
                    }

                    fn visit_map<A: MapAccess<'de>>(self, full: A) -> Result<$type, A::Error> {
                        $type::deserialize(MapAccessDeserializer::new(full))
                    }
                }

                from.deserialize_any(Either)
            }
        }
    };
}

pub(super) use name_or_full;

pub(super) fn or_name(full: &mut Schema) {
    *full = json_schema!({"anyOf": [{"type": "string"}, full]});
}

pub(super) fn on() -> bool {
    true
}

/// Takes text only: a number from a JSON reader has already been a float.
pub(super) fn decimal<'de, D: Deserializer<'de>>(from: D) -> Result<Decimal, D::Error> {
    exact(&String::deserialize(from)?)
}

pub(super) fn optional_decimal<'de, D>(from: D) -> Result<Option<Decimal>, D::Error>
where
    D: Deserializer<'de>,
{
    Option::<String>::deserialize(from)?.as_deref().map(exact).transpose()
}

fn exact<E: Error>(text: &str) -> Result<Decimal, E> {
    countersign_table::parse_decimal(text)
        .ok_or_else(|| E::custom("Expected a number of at most 28 digits, such as 2.50."))
}

pub(super) fn date<'de, D: Deserializer<'de>>(from: D) -> Result<Date, D::Error> {
    let date = String::deserialize(from)?.parse();
    date.map_err(|_| D::Error::custom("Expected a date, such as 2027-07-31."))
}

pub(super) fn days<'de, D: Deserializer<'de>>(from: D) -> Result<Option<NonZeroU16>, D::Error> {
    let none = || D::Error::custom("Expected at least 1 day. Leave it out to keep everything.");
    Option::<u16>::deserialize(from)?.map(|it| NonZeroU16::new(it).ok_or_else(none)).transpose()
}
