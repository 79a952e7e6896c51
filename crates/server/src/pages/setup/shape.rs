//! What the configuration looks like to a form: its JSON Schema, with the labels of `captions.yaml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use countersign_config::Config;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::pages::kit;

#[derive(Debug)]
pub(super) enum Shape {
    Switch,
    Number,
    Text,
    /// Some of a permission set's `RIMDX`.
    Letters,
    Choice(Vec<String>),
    List(Box<Shape>),
    Map(Box<Shape>),
    Record(Vec<Field>),
}

#[derive(Debug)]
pub(super) struct Field {
    pub key: String,
    pub group: &'static str,
    pub shape: Shape,
    pub label: Label,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Label {
    pub caption: String,
    pub help: Option<String>,
    /// What leaving it empty means.
    pub blank: String,
    /// The list in [`Choices`](super::choices::Choices) that its value must come from.
    pub from: Option<String>,
    /// The list that its value may come from.
    pub suggest: Option<String>,
    /// It applies only while the key beside it has one of these values.
    pub when: Option<(String, Vec<String>)>,
    /// A switch that is on by default, which the schema does not tell.
    pub on: bool,
    pub required: bool,
    /// Being absent differs from being empty or default.
    pub optional: bool,
    /// It is shown, and not edited.
    pub fixed: bool,
    /// Its entry's name stands in for it.
    pub inherits: bool,
    /// It can be edited only while Allow Write Operations is on.
    pub writes: bool,
    /// It takes the whole width of the card, and is this many lines high.
    pub lines: Option<usize>,
    /// A list whose order means nothing, shown as check boxes.
    pub ticks: bool,
    pub letters: bool,
    /// For a map: its keys, and the caption of its values.
    pub key: Option<Box<Label>>,
    pub value: String,
    /// For a map whose entries have cards: what one is called, and what a list shows of it.
    pub noun: String,
    pub columns: Vec<String>,
}

#[derive(Deserialize)]
struct Captions {
    values: HashMap<String, String>,
    types: HashMap<String, IndexMap<String, IndexMap<String, Label>>>,
}

#[expect(clippy::expect_used, reason = "the file is compiled in, and a test reads it")]
static CAPTIONS: LazyLock<Captions> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("captions.yaml")).expect("captions.yaml is well-formed")
});

pub(super) static CONFIG: LazyLock<Shape> = LazyLock::new(|| {
    let schema = schemars::schema_for!(Config).to_value();
    Shape::of(&schema, "Config", &schema["$defs"])
});

pub(super) const RIGHTS: [(char, &str); 5] =
    [('R', "Read"), ('I', "Insert"), ('M', "Modify"), ('D', "Delete"), ('X', "Execute")];

/// The group of keys that `captions.yaml` does not list.
const UNLISTED: &str = "More~";

impl Shape {
    fn of(schema: &Value, name: &str, definitions: &Value) -> Self {
        if let Some(name) = schema["$ref"].as_str().and_then(|it| it.rsplit('/').next()) {
            return Self::of(&definitions[name], name, definitions);
        }
        // Either null or a value; or either a name alone or its record in full.
        if let Some(full) = items(&schema["anyOf"]).rfind(|it| it["type"] != "null") {
            return Self::of(full, name, definitions);
        }
        let variants = || items(&schema["oneOf"]).chain([schema]);
        let members = variants().flat_map(|it| items(&it["enum"]).chain(it.get("const")));
        let members: Vec<_> = members.map(text).collect();
        let inner = |key| Box::new(Self::of(&schema[key], "", definitions));
        match items(&schema["type"]).next().unwrap_or(&schema["type"]).as_str() {
            _ if !members.is_empty() => Self::Choice(members),
            Some("boolean") => Self::Switch,
            Some("integer") => Self::Number,
            Some("string") => Self::Text,
            Some("array") => Self::List(inner("items")),
            _ if schema["additionalProperties"].is_object() => {
                Self::Map(inner("additionalProperties"))
            }
            _ => Self::Record(fields(variants(), name, definitions)),
        }
    }

    /// Its own fields, or those of its entries.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Record(fields) => fields,
            Self::List(entry) | Self::Map(entry) => entry.fields(),
            _ => &[],
        }
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.key == key)
    }

    /// What a control shows for `stored`, in which a default is left out.
    pub fn shown(&self, label: &Label, stored: &Value) -> String {
        match (self, stored) {
            (Self::Switch, Value::Null) => label.on.to_string(),
            (Self::Choice(members), Value::Null) if !label.optional && !label.required => {
                members.first().cloned().unwrap_or_default()
            }
            _ => text(stored),
        }
    }

    /// What a control shows, in words.
    pub fn said(&self, shown: &str) -> String {
        match self {
            Self::Switch => if shown == "true" { "Yes" } else { "No" }.to_owned(),
            Self::Choice(_) => title(shown),
            Self::Letters => {
                let held = RIGHTS.iter().filter(|(letter, _)| shown.contains(*letter));
                held.map(|(_, word)| *word).collect::<Vec<_>>().join(", ")
            }
            _ => shown.to_owned(),
        }
    }
}

/// A tagged enum becomes one record: its tag is a choice, which says when the other keys apply.
fn fields<'a>(
    variants: impl Iterator<Item = &'a Value>,
    name: &str,
    definitions: &Value,
) -> Vec<Field> {
    let listed = CAPTIONS.types.get(name).into_iter().flatten();
    let listed: IndexMap<_, _> = listed
        .flat_map(|(group, keys)| keys.iter().map(move |(key, it)| (key.as_str(), (group, it))))
        .collect();
    let mut fields = IndexMap::<&str, Field>::new();
    for variant in variants {
        let properties = || entries(&variant["properties"]);
        let tag = properties().find_map(|(key, it)| Some((key, text(it.get("const")?))));
        for (key, schema) in properties() {
            let field = fields.entry(key).or_insert_with(|| {
                let required = items(&variant["required"]).any(|it| it == key);
                Field::new(key, schema, required, listed.get(key.as_str()).copied(), definitions)
            });
            match (&tag, &mut field.shape) {
                (Some((tag, value)), Shape::Choice(members)) if *tag == key => {
                    field.label.required = false;
                    members.extend(Some(value.clone()).filter(|it| !members.contains(it)));
                }
                (Some((tag, value)), _) => {
                    let when = field.label.when.get_or_insert(((*tag).clone(), Vec::new()));
                    when.1.push(value.clone());
                }
                (None, _) => {}
            }
        }
    }
    fields.sort_by_cached_key(|key, _| listed.get_index_of(key).unwrap_or(usize::MAX));
    fields.into_values().collect()
}

impl Field {
    fn new(
        key: &str,
        schema: &Value,
        required: bool,
        listed: Option<(&'static String, &Label)>,
        definitions: &Value,
    ) -> Self {
        let (group, mut label) =
            listed.map_or((UNLISTED, Label::default()), |(group, it)| (group, it.clone()));
        let mut types = items(&schema["anyOf"]).map(|it| &it["type"]).chain(items(&schema["type"]));
        label.optional = types.any(|it| it == "null");
        label.required |= required;
        if label.caption.is_empty() {
            label.caption = title(key);
        }
        if label.blank.is_empty() && schema["default"].is_number() {
            label.blank = text(&schema["default"]);
        }
        let help = label.help.take().or_else(|| schema.get("description").map(text));
        label.help = help.filter(|it| !it.is_empty());
        let shape = match label.letters {
            true => Shape::Map(Box::new(Shape::Letters)),
            false => Shape::of(schema, "", definitions),
        };
        Self { key: key.to_owned(), group, shape, label }
    }

    /// It names a secret.
    pub fn is_secret(&self) -> bool {
        self.key.ends_with("_env")
    }

    /// Whether it applies, given what each of the fields `beside` it holds.
    pub fn applies(&self, beside: &[Self], holds: impl Fn(&Self) -> String) -> bool {
        let Some((key, values)) = &self.label.when else { return true };
        beside.iter().any(|field| field.key == *key && values.contains(&holds(field)))
    }

    pub fn shown(&self, record: &Value) -> String {
        self.shape.shown(&self.label, member(record, &self.key))
    }
}

impl Label {
    pub fn of_keys(&self) -> Self {
        let plain = || Self { caption: "Name".to_owned(), ..Self::default() };
        Self { required: true, ..self.key.as_deref().cloned().unwrap_or_else(plain) }
    }
}

/// A record may be written as its name alone.
pub(super) fn member<'a>(record: &'a Value, key: &str) -> &'a Value {
    if record.is_string() && key == "name" { record } else { &record[key] }
}

pub(super) fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}

pub(super) fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A key or a member of an enum as Business Central would caption it.
pub(super) fn title(name: &str) -> String {
    let words = || name.split(['_', '-']).map(kit::words).collect::<Vec<_>>().join(" ");
    CAPTIONS.values.get(name).cloned().unwrap_or_else(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_caption_belongs_to_a_key_of_the_configuration() {
        let schema = schemars::schema_for!(Config).to_value();
        for (name, groups) in &CAPTIONS.types {
            let own = if name == "Config" { &schema } else { &schema["$defs"][name] };
            let shape = Shape::of(own, name, &schema["$defs"]);
            for key in groups.values().flat_map(IndexMap::keys) {
                assert!(shape.field(key).is_some(), "{name} has no key {key}");
            }
        }
    }

    /// A switch that is written at its default is left out again.
    #[test]
    fn every_switch_is_shown_at_its_real_default() {
        fn at_defaults(shape: &Shape) -> Option<Value> {
            let field = |it: &Field| match it.shape {
                Shape::Switch => Some((it.key.clone(), it.label.on.into())),
                Shape::Text if it.label.required => Some((it.key.clone(), "1".into())),
                _ if it.key == "kind" && it.label.required => Some((it.key.clone(), "json".into())),
                _ => Some((it.key.clone(), at_defaults(&it.shape)?)),
            };
            let record: serde_json::Map<_, _> = shape.fields().iter().filter_map(field).collect();
            let record = Value::from(record);
            record.to_string().contains(":true").max(record.to_string().contains(":false")).then(
                || match shape {
                    Shape::List(_) => serde_json::json!([record]),
                    Shape::Map(_) => serde_json::json!({"entry": record}),
                    _ => record.clone(),
                },
            )
        }
        let written = at_defaults(&CONFIG).unwrap();
        let config: Config = serde_json::from_value(written).unwrap();
        let kept = serde_json::to_string(&config).unwrap();
        assert!(kept.contains("field_rules") && kept.contains("handoffs"), "{kept}");
        assert!(!kept.contains("true") && !kept.contains("false"), "{kept}");
    }
}
