//! A scripted call's arguments: from YAML to JSON, with every digit of a number kept.

use countersign_config::yaml::{Content, Flaw, Node};
use serde_json::value::RawValue;

use super::scenario::flaw;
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
    pub fn new(node: &Node, results: usize) -> Result<Self, Flaw> {
        let mut arguments = Self::default();
        match &node.content {
            Content::Nothing => arguments.push("{}"),
            Content::Text(raw) => arguments.push(raw),
            Content::Map(_) => arguments.add(node, results)?,
            Content::List(_) => {
                return Err(flaw(node, "Arguments are a mapping, or one raw string."));
            }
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

    fn add(&mut self, node: &Node, results: usize) -> Result<(), Flaw> {
        let comma = |index| if index == 0 { "" } else { "," };
        match &node.content {
            Content::Nothing => self.push("null"),
            // What only YAML takes for a number or a flag, such as `0100` or `No`, stays text.
            Content::Text(json)
                if node.is_bare && serde_json::from_str::<&RawValue>(json).is_ok() =>
            {
                self.push(json)
            }
            Content::Text(_) => self.0.push(Segment::String(Template::new(node, results)?)),
            Content::List(items) => {
                self.push("[");
                for (index, item) in items.iter().enumerate() {
                    self.push(comma(index));
                    self.add(item, results)?;
                }
                self.push("]");
            }
            Content::Map(entries) => {
                self.push("{");
                for (index, (key, value)) in entries.iter().enumerate() {
                    self.push(&format!("{}{}:", comma(index), quoted(key)));
                    self.add(value, results)?;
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
