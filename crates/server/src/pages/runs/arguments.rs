//! A call's arguments in words. They stay raw JSON until they are shown, so no amount is rounded.

use indexmap::IndexMap;
use maud::{Markup, html};
use serde_json::from_str;
use serde_json::value::RawValue;

use crate::pages::kit;

/// Deeper than any document with lines, and shallow enough for the stack.
const MOST_DEPTH: usize = 8;
const MOST_ITEMS: usize = 50;

type Object<'a> = IndexMap<String, &'a RawValue>;

pub(super) struct Arguments<'a>(Object<'a>);

impl<'a> Arguments<'a> {
    /// What is not an object has none, and the call's result says so.
    pub fn parse(json: &'a RawValue) -> Self {
        Self(from_str(json.get()).unwrap_or_default())
    }

    fn text(&self, name: &str) -> String {
        self.0.get(name).and_then(|it| from_str(it.get()).ok()).unwrap_or_default()
    }

    pub fn headline(&self, verb: &str) -> String {
        let tool = kit::noun(&self.text("tool"));
        match verb {
            "lookup_data" => format!("Look up {tool}"),
            "query_data" => "Query the data".to_owned(),
            "describe_tool" => format!("Read about {tool}"),
            "create_record" => format!("Create in {tool}"),
            "modify_record" => format!("Change in {tool}"),
            "delete_record" => format!("Delete from {tool}"),
            "write_many" => format!("{} several {tool}", kit::words(&self.text("operation"))),
            "invoke_action" => format!("{} on {tool}", kit::words(&self.text("action"))),
            "run_report" => format!("Run the report {tool}"),
            "get_document" => format!("Fetch a document of {tool}"),
            "delegate" => format!("Delegate to {tool}"),
            "handoff" => format!("Hand over to {}", kit::words(&self.text("agent"))),
            "ask_user" => format!("Ask: {}", self.text("question")),
            "set_state" => format!("Move on to {}", self.text("state")),
            _ => format!("{} {}", kit::words(verb), self.text("path")),
        }
    }

    pub fn listed(&self) -> Markup {
        html! {
            dl.arguments {
                @for (name, json) in self.0.iter().filter(|(name, json)| *name != "tool" && json.get() != "null") {
                    @match name.as_str() {
                        "sql" => { dt { "SQL" } dd { pre { (self.text(name)) } } }
                        "filter" => { dt { "Where" } dd { (kit::condition(&self.text(name))) } }
                        "order_by" => { dt { "Sorted by" } dd { (kit::condition(&self.text(name))) } }
                        "select" => { dt { "Fields" } dd { (names(json)) } }
                        "top" => { dt { "Rows at most" } dd { (value(json, 0)) } }
                        _ => { dt { (kit::words(name)) } dd { (value(json, 0)) } }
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
        Err(_) => value(json, 0),
    }
}

fn value(json: &RawValue, depth: usize) -> Markup {
    html! {
        @if depth == MOST_DEPTH {
            "…"
        } @else if let Ok(text) = from_str::<String>(json.get()) {
            span.written { (text) }
        } @else if let Ok(object) = from_str::<Object>(json.get()) {
            dl.arguments {
                @for (name, json) in object { dt { (kit::words(&name)) } dd { (value(json, depth + 1)) } }
            }
        } @else if let Ok(items) = from_str::<Vec<&RawValue>>(json.get()) {
            ol { @for item in items.iter().take(MOST_ITEMS) { li { (value(item, depth + 1)) } } }
            @if items.len() > MOST_ITEMS { "and " (items.len() - MOST_ITEMS) " more" }
        } @else {
            (json.get())
        }
    }
}
