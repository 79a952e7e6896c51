//! A reply while it arrives, in no provider's format.

use countersign_config::Price;
use countersign_journal::{Call, CallId, RawTurn, Turn, Usage};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

pub struct Reply<'a> {
    on_text: &'a mut (dyn FnMut(&str) + Send),
    text: String,
    calls: Vec<Call>,
    /// Left empty unless the turn cannot be rebuilt from its text and calls.
    pub kept: Vec<Kept<Box<RawValue>>>,
    pub tokens: Tokens,
}

/// One piece of a [`RawTurn`], in the provider's order.
///
/// A call is only a place in that order. It is always rebuilt from the turn's own, so that its id
/// and arguments are mended like any other's.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kept<Json> {
    /// Goes back byte for byte.
    Item(Json),
    /// With what the provider attached to the call, such as a signature.
    Call(Option<Json>),
}

impl<'a> Reply<'a> {
    pub fn new(on_text: &'a mut (dyn FnMut(&str) + Send)) -> Self {
        let tokens = Tokens::default();
        Self { on_text, text: String::new(), calls: Vec::new(), kept: Vec::new(), tokens }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.push_str(text);
            (self.on_text)(text);
        }
    }

    pub fn call(&mut self, provider_id: String, verb: String, mut arguments: String) {
        if arguments.trim().is_empty() {
            arguments = "{}".to_owned();
        }
        self.calls.push(Call { id: CallId::fresh(), provider_id, verb, arguments });
    }

    pub fn into_turn(self, codec: &str, model: &str, usage: Usage) -> serde_json::Result<Turn> {
        let json = (!self.kept.is_empty()).then(|| to_raw_value(&self.kept)).transpose()?;
        let raw = json.map(|json| RawTurn { codec: codec.to_owned(), json });
        Ok(Turn { model: model.to_owned(), text: self.text, calls: self.calls, usage, raw })
    }
}

#[derive(Default, Clone, Copy)]
pub struct Tokens {
    /// Those read from and written to the cache included.
    pub input: u64,
    pub cached: u64,
    /// Written to a cache that charges a quarter more for it.
    pub surcharged: u64,
    pub output: u64,
}

impl Tokens {
    pub fn priced(self, price: Option<&Price>) -> Usage {
        let cost = price.map_or(Decimal::ZERO, |price| {
            let items = [
                (self.input.saturating_sub(self.cached), price.input),
                (self.cached, price.cached_input.unwrap_or(price.input)),
                (self.surcharged, price.input / Decimal::from(4)),
                (self.output, price.output),
            ];
            let costs = items.map(|(tokens, price)| price.saturating_mul(tokens.into()));
            let total = costs.into_iter().fold(Decimal::ZERO, Decimal::saturating_add);
            (total / Decimal::from(1_000_000)).normalize()
        });
        Usage { input: self.input, cached: self.cached, output: self.output, cost }
    }
}
