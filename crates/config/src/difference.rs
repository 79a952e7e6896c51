//! What differs between two configurations, as data and as the text that is kept with a version.

use std::fmt;
use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Map, Value, json};
use similar::{ChangeTag, TextDiff};

use crate::Config;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(Config).to_value());

/// Changes that are independent of each other: no path leads into another.
///
/// It holds no secret, since a configuration holds only their names. The order of named entries
/// does not count.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Difference {
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    /// It never leads into a list, because a position does not identify an item once other items
    /// have come or gone.
    pub path: Vec<String>,
    #[serde(flatten)]
    pub edit: Edit,
}

/// Values are whole, whether entries, lists or long texts, so that an edit can be reversed. A
/// setting that is at its default is absent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Edit {
    Added { new: Value },
    Removed { old: Value },
    Changed { old: Value, new: Value },
}

impl Edit {
    pub fn before(&self) -> Option<&Value> {
        match self {
            Self::Added { .. } => None,
            Self::Removed { old } | Self::Changed { old, .. } => Some(old),
        }
    }

    pub fn after(&self) -> Option<&Value> {
        match self {
            Self::Removed { .. } => None,
            Self::Added { new } | Self::Changed { new, .. } => Some(new),
        }
    }
}

impl Config {
    /// What has changed since `older`.
    pub fn difference(&self, older: &Self) -> Difference {
        let mut difference = Difference::default();
        if self != older {
            difference.compare(&[], &SCHEMA, Some(&json!(older)), Some(&json!(self)));
        }
        difference
    }
}

impl Difference {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    fn compare(&mut self, path: &[&str], schema: &Value, old: Option<&Value>, new: Option<&Value>) {
        if old == new {
            return;
        }
        let sides = [old, new].map(|side| side.and_then(Value::as_object));
        // A map is left out while it is empty, so its first entry is not the addition of a map.
        // So is a section that is all at its defaults.
        let is_section = matches!(path, ["learned" | "notifications" | "business_central_rights"]);
        if sides.iter().all(Option::is_some)
            || schema["additionalProperties"].is_object()
            || is_section
        {
            for key in keys_of_either(sides) {
                let [old, new] = sides.map(|side| side?.get(key));
                self.compare(&[path, &[key]].concat(), schema_of(key, schema), old, new);
            }
            return;
        }
        let edit = match (old.cloned(), new.cloned()) {
            (Some(old), Some(new)) => Edit::Changed { old, new },
            (Some(old), None) => Edit::Removed { old },
            (None, Some(new)) => Edit::Added { new },
            (None, None) => return,
        };
        self.changes.push(Change { path: path.iter().map(|&key| key.to_owned()).collect(), edit });
    }
}

fn keys_of_either([old, new]: [Option<&Map<String, Value>>; 2]) -> impl Iterator<Item = &str> {
    let added = new.into_iter().flat_map(Map::keys);
    let added = added.filter(move |key| old.is_none_or(|old| !old.contains_key(*key)));
    old.into_iter().flat_map(Map::keys).chain(added).map(String::as_str)
}

/// Whether `path` leads to named entries, which are left out while there are none.
pub(crate) fn is_map(path: &[String]) -> bool {
    path.iter().fold(&*SCHEMA, |parent, key| schema_of(key, parent))["additionalProperties"]
        .is_object()
}

/// The schema of what `key` holds in a record or a map.
fn schema_of<'a>(key: &str, parent: &'a Value) -> &'a Value {
    let own = parent["properties"].get(key).unwrap_or(&parent["additionalProperties"]);
    let target = own["$ref"].as_str().and_then(|it| SCHEMA.pointer(it.strip_prefix('#')?));
    target.unwrap_or(own)
}

/// One line for each value that was added (`+`), removed (`-`) or changed (`~`). Values are shown
/// as JSON, and so are odd keys, which keeps each on one line.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Change { path, edit } in &self.changes {
            let path = path.iter().map(|key| label(key)).collect::<Vec<_>>().join(".");
            match edit {
                Edit::Added { new } => write_values(f, '+', &path, new)?,
                Edit::Removed { old } => write_values(f, '-', &path, old)?,
                Edit::Changed { old: Value::String(old), new: Value::String(new) }
                    if old.contains('\n') || new.contains('\n') =>
                {
                    let [old, new] = changed_lines(old, new).map(|lines| json!(lines));
                    writeln!(f, "~ {path}: lines {old} -> {new}")?;
                }
                Edit::Changed { old, new } => writeln!(f, "~ {path}: {old} -> {new}")?,
            }
        }
        Ok(())
    }
}

fn write_values(f: &mut fmt::Formatter<'_>, sign: char, path: &str, value: &Value) -> fmt::Result {
    // An empty definition, such as a tool with no settings, is a value in itself.
    match value.as_object().filter(|entries| !entries.is_empty()) {
        Some(entries) => entries.iter().try_for_each(|(key, value)| {
            write_values(f, sign, &format!("{path}.{}", label(key)), value)
        }),
        None => writeln!(f, "{sign} {path}: {value}"),
    }
}

fn label(key: &str) -> String {
    let is_plain = key.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    if is_plain && !key.is_empty() { key.to_owned() } else { json!(key).to_string() }
}

/// The lines that went and those that came, which is all that a reviewer wants of a long text.
pub fn changed_lines(old: &str, new: &str) -> [Vec<String>; 2] {
    let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
    let difference = TextDiff::from_slices(&old, &new);
    [ChangeTag::Delete, ChangeTag::Insert].map(|tag| {
        let changes = difference.iter_all_changes().filter(|it| it.tag() == tag);
        changes.map(|it| it.value().to_owned()).collect()
    })
}
