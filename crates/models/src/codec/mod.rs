//! The providers' formats. A codec does no I/O: it writes a body, and reads a reply.

mod anthropic;
mod chat;
mod gemini;
mod responses;

use std::borrow::Cow;
use std::ops::Deref;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use countersign_journal::Picture;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

pub use anthropic::Anthropic;
pub use chat::{Chat, Dialect};
pub use gemini::Gemini;
pub use responses::Responses;

use crate::Request;
use crate::fault::{Fault, Kind};
use crate::replay::{Item, UserText};
use crate::reply::{Reply, Tokens};

pub trait Codec: Send + Sync + 'static {
    /// Stored with each raw turn, so it never changes.
    const NAME: &str;
    type Decoder: Decoder;

    fn url(&self, base: &Url, model: &str) -> Url;
    fn encode(&self, request: &Request, history: &[Item]) -> serde_json::Result<String>;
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

/// An entry of a request's history.
#[derive(Serialize)]
#[serde(untagged)]
enum Piece<'a, T> {
    Built(T),
    Verbatim(&'a RawValue),
}

/// A user's message: plain text unless it has pictures, since not every server takes parts.
#[derive(Serialize)]
#[serde(untagged)]
enum UserContent<'a, P> {
    Text(&'a UserText<'a>),
    Parts(Vec<P>),
}

impl<'a, P: From<&'a UserText<'a>> + From<&'a Picture>> UserContent<'a, P> {
    fn new(text: &'a UserText<'a>, pictures: &[&'a Picture]) -> Self {
        if pictures.is_empty() { Self::Text(text) } else { Self::Parts(user_parts(text, pictures)) }
    }
}

/// Models read a picture best when it comes before the question.
fn user_parts<'a, P>(text: &'a UserText<'a>, pictures: &[&'a Picture]) -> Vec<P>
where
    P: From<&'a UserText<'a>> + From<&'a Picture>,
{
    pictures.iter().copied().map(P::from).chain([P::from(text)]).collect()
}

/// A picture's bytes, encoded straight into the body.
enum Encoded<'a> {
    Base64(&'a Picture),
    DataUrl(&'a Picture),
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (Self::Base64(picture) | Self::DataUrl(picture)) = self;
        let (kind, bytes) =
            (picture.media_type, Base64Display::new(&picture.bytes, &BASE64_STANDARD));
        match self {
            Self::Base64(_) => to.collect_str(&bytes),
            Self::DataUrl(_) => to.collect_str(&format_args!("data:{kind};base64,{bytes}")),
        }
    }
}

/// An event or a block, read first for its type alone: an unknown one may have any fields.
#[derive(Deserialize)]
struct Typed<'a> {
    #[serde(borrow, default)]
    r#type: Cow<'a, str>,
    error: Option<Value>,
}

impl<'a> Typed<'a> {
    /// Fails if it is an error.
    fn of(json: &'a str) -> Result<Cow<'a, str>, Fault> {
        let Self { r#type, error } = serde_json::from_str(json)?;
        if r#type == "error" || (r#type.is_empty() && error.is_some()) {
            return Err(Fault::reported(&serde_json::from_str(json)?));
        }
        Ok(r#type)
    }
}

/// Chat Completions and Responses count alike, under two sets of names. Some servers send both.
#[derive(Deserialize)]
struct OpenAiUsage {
    prompt_tokens: Option<u64>,
    prompt_tokens_details: Option<InputDetails>,
    completion_tokens: Option<u64>,
    input_tokens: Option<u64>,
    input_tokens_details: Option<InputDetails>,
    output_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct InputDetails {
    cached_tokens: Option<u64>,
}

impl From<OpenAiUsage> for Tokens {
    fn from(usage: OpenAiUsage) -> Self {
        let details = usage.prompt_tokens_details.or(usage.input_tokens_details);
        Self {
            input: usage.prompt_tokens.or(usage.input_tokens).unwrap_or(0),
            cached: details.and_then(|details| details.cached_tokens).unwrap_or(0),
            surcharged: 0,
            output: usage.completion_tokens.or(usage.output_tokens).unwrap_or(0),
        }
    }
}
