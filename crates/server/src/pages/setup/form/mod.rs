//! One form for every type of the configuration.
//!
//! A form lies over the stored value that it was drawn from. Its controls are named by keys and row
//! numbers, such as `field_rules.0.hidden`, and only a control that comes back changed changes the
//! value. So what a form does not show is kept, and a refused form is drawn again as it was typed.

mod controls;
mod read;
mod show;

use std::collections::HashMap;

use serde_json::Value;

pub(super) use self::read::Reader;
pub(super) use self::show::Painter;
use super::shape::{entries, items};

/// Controls that are no key of the configuration.
pub(super) const NAME: &str = "$name";
const ROW: &str = "$row";
const REMOVE: &str = "$remove";
const SECRET: &str = "$secret";
/// Whether an optional list is there at all.
const ONLY: &str = "$only";

/// What a browser sent, by control.
#[derive(Default)]
pub(super) struct Posted(HashMap<String, Vec<String>>);

impl From<Vec<(String, String)>> for Posted {
    fn from(pairs: Vec<(String, String)>) -> Self {
        let mut posted = Self::default();
        for (name, value) in pairs {
            posted.0.entry(name).or_default().push(value);
        }
        posted
    }
}

impl Posted {
    /// The last value, since a ticked box follows a hidden `false`.
    pub fn text(&self, control: &str) -> Option<&str> {
        self.0.get(control)?.last().map(String::as_str)
    }

    fn list(&self, control: &str) -> Option<Vec<String>> {
        Some(self.0.get(control)?.iter().filter(|it| !it.trim().is_empty()).cloned().collect())
    }

    /// The key and value of each row of a grid: those stored, then those added in the browser.
    fn rows<'a>(&self, control: &str, stored: &'a Value) -> Vec<(&'a str, &'a Value)> {
        let mut rows: Vec<_> = entries(stored).map(|(key, it)| (key.as_str(), it)).collect();
        rows.extend(items(stored).map(|it| ("", it)));
        while self.0.contains_key(&under(&under(control, rows.len()), ROW)) {
            rows.push(("", &Value::Null));
        }
        rows
    }
}

fn under(name: &str, part: impl std::fmt::Display) -> String {
    if name.is_empty() { part.to_string() } else { format!("{name}.{part}") }
}
