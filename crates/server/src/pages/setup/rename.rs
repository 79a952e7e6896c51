//! Putting a card's record into the configuration, under a name that may be new.

use serde_json::Value;

use super::place::Place;
use super::shape::{CONFIG, Label, Shape};

/// The configuration with `record` at `to`, in place of what was at `from`.
pub(super) fn put(mut whole: Value, from: &Place, to: &Place, mut record: Value) -> Value {
    let (path, key) = (from.path(), &from.section.key);
    let (Some(map), Some((old, parents))) = (from.map(), path.split_last()) else {
        whole[key] = record[key].take();
        return whole;
    };
    let is_renamed = !from.is_new() && *old != to.entry();
    if is_renamed && from.tool.is_some() {
        // A tool's service name has stood for its object's so far.
        if record["object"].is_null() {
            record["object"] = (*old).into();
        }
        let configuration = &mut whole[key][&from.name][&map.key];
        follow(&map.shape, &map.label, configuration, (&map.key, old, to.entry()));
    } else if is_renamed {
        follow(&CONFIG, &Label::default(), &mut whole, (key, old, to.entry()));
    }
    let entries = parents.iter().fold(&mut whole, |value, key| &mut value[*key]);
    entries[to.entry()] = record;
    if let Some(entries) = entries.as_object_mut().filter(|_| is_renamed) {
        let at = entries.keys().position(|it| it == old).unwrap_or_default();
        entries.shift_remove(*old);
        if let Some((name, record)) = entries.shift_remove_entry(to.entry()) {
            entries.shift_insert(at, name, record);
        }
    }
    whole
}

/// Renames each reference to an entry of a list: every value that is chosen `from` that list.
fn follow(shape: &Shape, label: &Label, value: &mut Value, change: (&str, &str, &str)) {
    let (list, old, new) = change;
    match (shape, value) {
        (Shape::List(entry), Value::Array(items)) => {
            items.iter_mut().for_each(|it| follow(entry, label, it, change));
        }
        (Shape::Map(entry), Value::Object(entries)) => {
            entries.values_mut().for_each(|it| follow(entry, label, it, change));
        }
        (Shape::Record(fields), record) => {
            for field in fields {
                let is_whole = record.is_string() && field.key == "name";
                let inner = if is_whole { Some(&mut *record) } else { record.get_mut(&field.key) };
                inner.into_iter().for_each(|it| follow(&field.shape, &field.label, it, change));
            }
        }
        (_, Value::String(name)) if label.from.as_deref() == Some(list) && name == old => {
            new.clone_into(name);
        }
        _ => {}
    }
}
