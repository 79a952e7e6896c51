//! What a service offers: its entity sets, their fields, navigations and actions.

use std::sync::Arc;

use compact_str::CompactString;
use countersign_table::{Kind, Value, unknown};
use indexmap::IndexMap;

use crate::unescape;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Metadata {
    /// `Microsoft.NAV` on API routes and `NAV` on web services; it qualifies bound actions.
    pub namespace: String,
    pub sets: IndexMap<String, Arc<EntitySet>>,
    /// Procedures of published codeunits, named `{Service}_{Procedure}`.
    pub unbound_actions: Vec<Action>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EntitySet {
    pub name: String,
    pub type_name: String,
    /// Scalar fields in metadata order. Records, filters and keys refer to them by position.
    pub fields: Vec<Field>,
    pub key: Vec<usize>,
    /// Names of the `Edm.Stream` properties.
    pub streams: Vec<String>,
    pub navigations: Vec<Navigation>,
    pub actions: Vec<Action>,
    pub insertable: bool,
    pub updatable: bool,
    pub deletable: bool,
}

impl EntitySet {
    pub fn position(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|candidate| candidate.name == field)
    }

    pub fn navigation(&self, name: &str) -> Option<&Navigation> {
        self.navigations.iter().find(|navigation| navigation.name == name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub max_length: Option<usize>,
    /// For an enum, each member as plain text and as it is spelt on the wire, in order.
    pub choices: Option<Arc<[(CompactString, String)]>>,
    pub nullable: bool,
    /// Only web services declare these two; API routes never mark a field read-only.
    pub editable: bool,
    pub editable_on_create: bool,
}

impl Field {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind,
            max_length: None,
            choices: None,
            nullable: true,
            editable: true,
            editable_on_create: true,
        }
    }

    /// An enum field, from its members as they are spelt on the wire.
    pub fn choice<'a>(name: impl Into<String>, members: impl IntoIterator<Item = &'a str>) -> Self {
        let choices = members.into_iter().map(|member| (unescape(member), member.to_owned()));
        Self { choices: Some(choices.collect()), ..Self::new(name, Kind::Text) }
    }

    /// Reads what a person or a model wrote. An enum member may be in any case, or escaped.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let Some(choices) = &self.choices else {
            return Value::parse(self.kind, text)
                .map_err(|error| format!("{}: {error}.", self.name));
        };
        let plain = unescape(text);
        let members = || choices.iter().map(|(member, _)| member.as_str());
        members()
            .find(|member| *member == plain)
            .or_else(|| members().find(|member| member.eq_ignore_ascii_case(&plain)))
            .map(Value::from)
            .ok_or_else(|| unknown(&format!("value of {}", self.name), text, members()))
    }

    /// The position of an enum value among the members, which is how BC sorts it.
    pub fn ordinal(&self, value: &Value) -> Option<usize> {
        let text = value.as_text()?;
        self.choices.as_ref()?.iter().position(|(member, _)| member == text)
    }

    /// `text` as the wire spells it, which differs only for enum members.
    pub fn spelling<'a>(&'a self, text: &'a str) -> &'a str {
        let mut choices = self.choices.iter().flat_map(|choices| choices.iter());
        choices.find(|(member, _)| member == text).map_or(text, |(_, spelling)| spelling)
    }

    /// `value` as a literal in a filter or a key, not yet percent-encoded.
    pub fn literal(&self, value: &Value) -> String {
        match value {
            Value::Text(text) => crate::filter::quote(self.spelling(text)),
            other => other.to_string(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Navigation {
    pub name: String,
    /// The entity set that it leads to.
    pub target: String,
    pub collection: bool,
    /// Pairs of a field here and the field of the target that equals it.
    pub links: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Action {
    pub name: String,
    /// Without the binding parameter.
    pub parameters: Vec<Field>,
    pub returns_value: bool,
}
