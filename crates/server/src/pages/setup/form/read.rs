//! From a posted form to the value that it asks for. Scalars stay text: the loader types them.

use std::collections::BTreeSet;

use secrecy::SecretString;
use serde_json::{Map, Value};

use super::{NAME, ONLY, Posted, REMOVE, SECRET, under};
use crate::pages::kit::line_feeds;
use crate::pages::setup::shape::{Field, Label, Shape, items, member, text};

/// Gives a secret a name, from the key that is to hold it and the secrets that have been read so far.
type NameSecret<'a> = &'a (dyn Fn(&str, &[(String, SecretString)]) -> String + Sync);

pub(in crate::pages::setup) struct Reader<'a> {
    posted: &'a Posted,
    name_secret: NameSecret<'a>,
    /// Each control, after the keys that lead from the card's record to its value.
    pub places: Vec<(Vec<String>, String)>,
    /// By control.
    pub errors: Vec<(String, String)>,
    pub secrets: Vec<(String, SecretString)>,
}

/// A value's control, and the keys by which a problem would name it.
#[derive(Default)]
struct At {
    control: String,
    path: Vec<String>,
}

impl At {
    fn under(&self, control: impl std::fmt::Display, key: impl std::fmt::Display) -> Self {
        let path = [self.path.as_slice(), &[key.to_string()]].concat();
        Self { control: under(&self.control, control), path }
    }
}

impl<'a> Reader<'a> {
    pub fn new(posted: &'a Posted, name_secret: NameSecret<'a>) -> Self {
        Self { posted, name_secret, places: Vec::new(), errors: Vec::new(), secrets: Vec::new() }
    }

    pub fn card(&mut self, fields: &[Field], stored: &Value) -> Value {
        let at = At::default();
        let record = self.record(fields, &at, stored);
        self.demand(fields, &at, &record);
        or_empty(record)
    }

    /// Null if nothing is left in it.
    fn record(&mut self, fields: &[Field], at: &At, stored: &Value) -> Value {
        let mut record = Value::from(Map::new());
        for field in fields {
            let own = at.under(&field.key, &field.key);
            let old = member(stored, &field.key);
            let applied = field.applies(fields, |it| it.shown(stored));
            let value = match field.applies(fields, |it| it.shown(&record)) {
                false if applied => Value::Null,
                true if field.is_secret() => self.secret(field, &own, old),
                true if !field.label.fixed => self.value(&field.shape, &field.label, &own, old),
                _ => old.clone(),
            };
            if !value.is_null() {
                record[&field.key] = value;
            }
        }
        let is_same = fields.iter().all(|it| record[&it.key] == *member(stored, &it.key));
        if is_same { stored.clone() } else { or_null(record) }
    }

    fn demand(&mut self, fields: &[Field], at: &At, record: &Value) {
        for field in fields.iter().filter(|it| it.label.required) {
            if member(record, &field.key).is_null() && field.applies(fields, |it| it.shown(record))
            {
                let message = format!("{} must have a value.", field.label.caption);
                self.errors.push((under(&at.control, &field.key), message));
            }
        }
    }

    fn secret(&mut self, field: &Field, at: &At, stored: &Value) -> Value {
        let name = self.value(&field.shape, &field.label, at, stored);
        let typed = self.posted.text(&under(&at.control, SECRET));
        let Some(secret) = typed.filter(|it| !it.trim().is_empty()) else { return name };
        let name = name
            .as_str()
            .map_or_else(|| (self.name_secret)(&field.key, &self.secrets), str::to_owned);
        self.secrets.push((name.clone(), secret.into()));
        name.into()
    }

    fn value(&mut self, shape: &Shape, label: &Label, at: &At, stored: &Value) -> Value {
        let is_grid = matches!(shape, Shape::Map(_)) || !shape.fields().is_empty();
        if is_grid || self.posted.text(&at.control).is_some() {
            self.places.push((at.path.clone(), at.control.clone()));
        }
        let typed = match shape {
            Shape::Record(fields) => {
                let record = self.record(fields, at, stored);
                if !record.is_null() {
                    self.demand(fields, at, &record);
                }
                return record;
            }
            Shape::Map(entry) => return self.map(entry, label, at, stored),
            Shape::List(entry) if is_grid => return self.rows(entry, label, at, stored),
            Shape::List(_) => return self.list(label, at, stored),
            Shape::Letters => self.posted.list(&at.control).map(|letters| letters.concat()),
            _ => self.posted.text(&at.control).map(str::to_owned),
        };
        match typed.filter(|it| *it != line_feeds(&shape.shown(label, stored))) {
            None => stored.clone(),
            Some(typed) if typed.trim().is_empty() => Value::Null,
            Some(typed) if typed.contains('\n') => typed.into(),
            Some(typed) => typed.trim().into(),
        }
    }

    fn list(&self, label: &Label, at: &At, stored: &Value) -> Value {
        let Some(typed) = self.posted.list(&at.control) else { return stored.clone() };
        let old: Vec<_> = items(stored).map(text).filter(|it| !it.trim().is_empty()).collect();
        let is_same = match label.ticks {
            true => BTreeSet::from_iter(&typed) == BTreeSet::from_iter(&old),
            false => typed == old,
        };
        match self.posted.text(&under(&at.control, ONLY)) {
            Some("false") => Value::Null,
            _ if is_same && !stored.is_null() => stored.clone(),
            None if typed.is_empty() => Value::Null,
            _ => typed.iter().map(|it| it.trim()).collect(),
        }
    }

    fn is_removed(&self, row: &At) -> bool {
        self.posted.text(&under(&row.control, REMOVE)).is_some()
    }

    fn rows(&mut self, entry: &Shape, label: &Label, at: &At, stored: &Value) -> Value {
        let mut rows = Vec::new();
        for (number, (_, old)) in self.posted.rows(&at.control, stored).into_iter().enumerate() {
            let row = at.under(number, rows.len());
            if self.is_removed(&row) {
                continue;
            }
            let value = self.value(entry, label, &row, old);
            if value.is_null() && old.is_null() {
                self.places.retain(|(_, control)| !is_within(control, &row.control));
                continue;
            }
            if value.is_null() {
                self.demand(entry.fields(), &row, &value);
            }
            rows.push(or_empty(value));
        }
        if rows.is_empty() { Value::Null } else { rows.into() }
    }

    fn map(&mut self, entry: &Shape, label: &Label, at: &At, stored: &Value) -> Value {
        let mut map = Map::new();
        let caption = label.of_keys().caption;
        for (number, (was, old)) in self.posted.rows(&at.control, stored).into_iter().enumerate() {
            let naming = under(&under(&at.control, number), NAME);
            let key = self.posted.text(&naming).filter(|it| *it != was).map_or(was, str::trim);
            let row = at.under(number, key);
            if self.is_removed(&row) {
                continue;
            }
            let value = match self.value(entry, label, &row, old) {
                Value::Null if key.is_empty() && old.is_null() => continue,
                Value::Null if entry.fields().is_empty() => entry.shown(label, &Value::Null).into(),
                Value::Null => {
                    self.demand(entry.fields(), &row, &Value::Null);
                    Map::new().into()
                }
                value => value,
            };
            if key.is_empty() {
                self.errors.push((naming, format!("{caption} must have a value.")));
            } else if map.insert(key.to_owned(), value).is_some() {
                self.errors.push((naming, format!("`{key}` is already on another line.")));
            }
        }
        or_null(map.into())
    }
}

fn is_within(control: &str, row: &str) -> bool {
    control.strip_prefix(row).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn or_null(record: Value) -> Value {
    if record.as_object().is_some_and(Map::is_empty) { Value::Null } else { record }
}

fn or_empty(record: Value) -> Value {
    if record.is_null() { Map::new().into() } else { record }
}
