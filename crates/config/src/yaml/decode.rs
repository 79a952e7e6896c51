//! Reads any type from a tree of nodes, and says by which keys a fault is reached.
//! No message repeats a free-text value, since a misplaced one may be a secret.

use std::fmt::Display;

use countersign_table::unknown;
use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Error, Expected, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::{Content, Node};
use crate::Code;
use crate::problem::KeyPath;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub(crate) path: KeyPath,
    pub(crate) message: String,
    pub(crate) cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The last key of the path is none of these.
    UnknownKey(&'static [&'static str]),
    MissingKey,
    WrongType,
    UnknownValue,
    InvalidValue,
}

/// With no space after one of these, YAML takes the value for part of the key.
const SEPARATORS: [char; 2] = [':', '='];

impl Fault {
    pub(crate) fn code(&self) -> Code {
        match self.cause {
            Cause::UnknownKey(_) => Code::UnknownKey,
            Cause::MissingKey => Code::Missing,
            Cause::WrongType => Code::WrongType,
            Cause::UnknownValue => Code::UnknownValue,
            Cause::InvalidValue => Code::InvalidValue,
        }
    }

    /// Its path, without a value that has run into an unknown key and may be a secret.
    pub(crate) fn reported_path(&self) -> KeyPath {
        let mut path = self.path.clone();
        if let (Cause::UnknownKey(_), Some(key)) = (self.cause, path.last_mut()) {
            key.truncate(key.find(SEPARATORS).unwrap_or(key.len()));
        }
        path
    }

    fn under(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }
}

impl Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self { path: Vec::new(), message: message.to_string(), cause: Cause::InvalidValue }
    }

    fn invalid_type(_: Unexpected<'_>, what: &dyn Expected) -> Self {
        expected(&what.to_string())
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        let message = unknown("value", variant, expected.iter().copied());
        Self { cause: Cause::UnknownValue, ..Self::custom(message) }
    }

    fn unknown_field(key: &str, expected: &'static [&'static str]) -> Self {
        let message = match key.split_once(SEPARATORS) {
            Some((key, _)) => format!("Write a colon and a space between `{key}` and its value."),
            None => unknown("key", key, expected.iter().copied()),
        };
        Self { path: vec![key.to_owned()], message, cause: Cause::UnknownKey(expected) }
    }

    fn missing_field(key: &'static str) -> Self {
        Self { cause: Cause::MissingKey, ..Self::custom(format!("The key `{key}` is missing.")) }
    }
}

fn expected(what: &str) -> Fault {
    Fault { cause: Cause::WrongType, ..Fault::custom(format!("Expected {what}.")) }
}

macro_rules! whole_numbers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            let number = self.text().and_then(|text| text.parse::<$type>().ok());
            let fault = || expected("a whole number in digits, not negative and not too large");
            visitor.visit_u64(number.ok_or_else(fault)?.into())
        }
    )*};
}

impl<'de> Deserializer<'de> for &Node {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &self.content {
            Content::Nothing => visitor.visit_unit(),
            Content::Text(text) => visitor.visit_str(text),
            Content::List(_) => self.deserialize_seq(visitor),
            Content::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let flag = self.text().and_then(|text| text.to_ascii_lowercase().parse().ok());
        visitor.visit_bool(flag.ok_or_else(|| expected("`true` or `false`"))?)
    }

    whole_numbers!(deserialize_u8: u8, deserialize_u16: u16, deserialize_u32: u32, deserialize_u64: u64);

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &self.content {
            Content::Nothing => visitor.visit_str(""),
            Content::Text(text) => visitor.visit_str(text),
            Content::List(_) | Content::Map(_) => {
                Err(expected("text. Put it in quotes if it holds brackets or a colon"))
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.content {
            Content::Nothing => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let items = match &self.content {
            Content::Nothing => &[],
            Content::List(items) => items.as_slice(),
            Content::Text(_) | Content::Map(_) => return Err(expected("a list, such as `[a, b]`")),
        };
        visitor.visit_seq(Items(items.iter().enumerate()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if matches!(self.content, Content::Text(_) | Content::List(_)) {
            return Err(expected("keys and values, such as `key: value`"));
        }
        visitor.visit_map(Entries { rest: self.entries(), current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let fault = || expected(&format!("one of: {}", variants.join(", ")));
        visitor.visit_enum(StrDeserializer::new(self.text().ok_or_else(fault)?))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct identifier ignored_any
    }
}

struct Items<I>(I);

impl<'de, 'a, I: Iterator<Item = (usize, &'a Node)>> SeqAccess<'de> for Items<I> {
    type Error = Fault;

    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, Fault>
    where
        S: DeserializeSeed<'de>,
    {
        let Some((position, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(item).map(Some).map_err(|fault| fault.under(position))
    }
}

struct Entries<I: Iterator> {
    rest: I,
    current: Option<I::Item>,
}

impl<'de, 'a, I: Iterator<Item = (&'a String, &'a Node)>> MapAccess<'de> for Entries<I> {
    type Error = Fault;

    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, Fault>
    where
        S: DeserializeSeed<'de>,
    {
        self.current = self.rest.next();
        self.current.map(|(key, _)| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = self.current.ok_or_else(|| expected("a key"))?;
        seed.deserialize(value).map_err(|fault| fault.under(key))
    }
}
