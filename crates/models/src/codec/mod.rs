//! The providers' formats. A codec does no I/O: it writes a body, and reads a reply.

mod chat;

use std::borrow::Cow;
use std::ops::Deref;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use url::Url;

pub use chat::Chat;

use crate::Request;
use crate::fault::{Fault, Kind};
use crate::replay::Item;
use crate::reply::Reply;

pub trait Codec: Send + Sync + 'static {
    /// Stored with each raw turn, so it never changes.
    const NAME: &str;
    type Decoder: Decoder;

    fn url(&self, base: &Url, model: &str) -> Url;
    fn encode(&self, request: &Request, history: &[Item]) -> serde_json::Result<Vec<u8>>;
}

pub trait Decoder: Default + Send {
    /// The data of one event of a stream. Events of an unknown type are skipped.
    fn event(&mut self, data: &str, reply: &mut Reply) -> Result<(), Fault>;
    /// A reply that was not streamed.
    fn whole(&mut self, body: &str, reply: &mut Reply) -> Result<(), Fault>;
    /// Fails unless the reply was complete.
    fn end(self, reply: &mut Reply) -> Result<(), Fault>;
}

/// A string that is borrowed from the event unless it has escapes, inside an `Option` too.
#[derive(Default, Serialize, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Providers use an absent, a null and an empty string alike.
fn given<'a>(text: &'a Option<Text>) -> Option<&'a str> {
    text.as_deref().filter(|text| !text.is_empty())
}

/// A decimal as a JSON number with the same digits.
fn number(value: Option<Decimal>) -> serde_json::Result<Option<Box<RawValue>>> {
    value.map(|value| RawValue::from_string(value.to_string())).transpose()
}

/// A reason to finish that is not known to be a good one.
fn stopped(kind: Kind, reason: &str) -> Fault {
    Fault::new(kind, format!("it ended with `{reason}`"))
}
