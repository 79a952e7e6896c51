//! A scripted call's arguments: from YAML to JSON, with every digit of a number kept.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_saphyr::Spanned;

use super::scenario::{ScenarioError, Source};
use super::template::{Results, Template, Unfilled};

/// JSON text, cut where a string has placeholders to fill.
#[derive(Debug, Clone, Default)]
pub struct Arguments(Vec<Segment>);

#[derive(Debug, Clone)]
enum Segment {
    Json(String),
    String(Template),
}

impl Arguments {
    /// `results` is the number of calls in the step before.
    pub fn new(
        node: &Spanned<Node>,
        source: &Source,
        results: usize,
    ) -> Result<Self, ScenarioError> {
        let mut arguments = Self::default();
        match &node.value {
            Node::Null => arguments.push("{}"),
            Node::Text(raw) => arguments.push(raw),
            Node::Map(_) => arguments.add(node, source, results)?,
            _ => return Err(source.error(node, "arguments must be a mapping, or one raw string")),
        }
        Ok(arguments)
    }

    pub fn fill(&self, results: &Results) -> Result<String, Unfilled> {
        let filled = self.0.iter().map(|segment| match segment {
            Segment::Json(json) => Ok(json.clone()),
            Segment::String(template) => template.fill(results).map(|text| quoted(&text)),
        });
        filled.collect()
    }

    fn push(&mut self, json: &str) {
        self.0.push(Segment::Json(json.to_owned()));
    }

    fn add(
        &mut self,
        node: &Spanned<Node>,
        source: &Source,
        results: usize,
    ) -> Result<(), ScenarioError> {
        let comma = |index| if index == 0 { "" } else { "," };
        match &node.value {
            Node::Null => self.push("null"),
            Node::Boolean(value) => self.push(&value.to_string()),
            Node::Number => match source.spelling(node)? {
                digits if serde_json::from_str::<&RawValue>(digits).is_ok() => self.push(digits),
                // What only YAML takes for a number, such as the account 0100, is a code.
                code => self.push(&quoted(code)),
            },
            Node::Text(text) => self.0.push(Segment::String(source.template(node, text, results)?)),
            Node::List(items) => {
                self.push("[");
                for (index, item) in items.iter().enumerate() {
                    self.push(comma(index));
                    self.add(item, source, results)?;
                }
                self.push("]");
            }
            Node::Map(entries) => {
                self.push("{");
                for (index, (key, value)) in entries.iter().enumerate() {
                    self.push(&format!("{}{}:", comma(index), quoted(key)));
                    self.add(value, source, results)?;
                }
                self.push("}");
            }
        }
        Ok(())
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Any YAML value.
pub enum Node {
    Null,
    Boolean(bool),
    /// The parser offers only a float, so the digits are read from the source.
    Number,
    Text(String),
    List(Vec<Spanned<Node>>),
    Map(Vec<(String, Spanned<Node>)>),
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_numbers {
    ($($method:ident: $number:ty),*) => {$(
        fn $method<E>(self, _: $number) -> Result<Node, E> {
            Ok(Node::Number)
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    visit_numbers!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Boolean(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Node::Map)
    }
}
