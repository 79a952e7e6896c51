//! A call's arguments in words. They stay raw JSON until they are shown, so no amount is rounded.

use indexmap::IndexMap;
use maud::{Markup, html};
use serde_json::from_str;
use serde_json::value::RawValue;

use crate::pages::kit;

const MOST_ITEMS: usize = 50;

pub(super) struct Arguments<'a>(IndexMap<String, &'a RawValue>);

impl<'a> Arguments<'a> {
    /// What is not an object has none, and the call's result says so.
    pub fn parse(json: &'a RawValue) -> Self {
        Self(from_str(json.get()).unwrap_or_default())
    }

    pub fn text(&self, name: &str) -> String {
        self.0.get(name).and_then(|it| from_str(it.get()).ok()).unwrap_or_default()
    }

    pub fn listed(&self) -> Markup {
        html! {
            dl.outline {
                @for (name, json) in self.0.iter().filter(|(name, json)| *name != "tool" && json.get() != "null") {
                    @match name.as_str() {
                        "sql" => { dt { "SQL" } dd { pre { (self.text(name)) } } }
                        "filter" => { dt { "Where" } dd { (kit::condition(&self.text(name))) } }
                        "order_by" => { dt { "Sorted by" } dd { (kit::condition(&self.text(name))) } }
                        "select" => { dt { "Fields" } dd { (names(json)) } }
                        "top" => { dt { "Rows at most" } dd { (value(json)) } }
                        "children" => { dt { "Lines" } dd { (value(json)) } }
                        _ => { dt { (kit::words(name)) } dd { (value(json)) } }
                    }
                }
            }
        }
    }
}

fn names(json: &RawValue) -> Markup {
    match from_str::<Vec<String>>(json.get()) {
        Ok(names) => {
            html! { (names.iter().map(|it| kit::words(it)).collect::<Vec<_>>().join(", ")) }
        }
        Err(_) => value(json),
    }
}

fn value(json: &RawValue) -> Markup {
    kit::outline(json.get(), MOST_ITEMS)
}
