//! The list page of any section of the configuration.

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::place::{Place, list_address};
use super::shape::{Field, Shape, entries, items, member, text};
use super::{Inspector, TABS, can_edit, page};
use crate::pages::Shown;
use crate::pages::kit::{self, Look};

/// A cell names this many items of a list, and counts the rest.
const MOST_NAMED: usize = 4;

pub(super) async fn show(Inspector(visitor, setup): Inspector, place: Place) -> Shown<Response> {
    let Some(Field { key, label, shape, .. }) = place.map() else {
        return Ok(Redirect::to(&place.address("card")).into_response());
    };
    let config = json!(setup.configuration(None).await?.1);
    let columns: Vec<_> = label.columns.iter().filter_map(|key| shape.field(key)).collect();
    let new = |look| {
        let href = place.renamed("").address("card");
        let label = format!("New {}", place.noun());
        html! { @if can_edit(&visitor) { (kit::link_button(&href, label, look)) } }
    };
    let about = label.help.clone().unwrap_or_default();
    let is_empty = config[key].is_null();
    let keys = label.of_keys();
    let labels = [&keys].into_iter().chain(columns.iter().map(|it| &it.label));
    let rows = entries(&config[key]).map(|(name, entry)| {
        let link = html! { a href=(place.renamed(name).address("card")) { (name) } };
        [link].into_iter().chain(columns.iter().map(|it| cell(it, entry)))
    });
    let none = format!("No {} yet", label.caption.to_lowercase());
    let none = kit::empty(&none, &about, new(Look::Primary));
    let body = kit::list_of(&Vec::from_iter(labels.map(|it| &*it.caption)), rows, none);
    let imports = place.is_in("permission_sets") || place.is_in("tool_configurations");
    let actions = html! {
        @if imports && can_edit(&visitor) { (kit::link_button("/setup/import", "Import", Look::Plain)) }
        @if !is_empty { (new(Look::Primary)) }
    };
    let page = page(&visitor, &label.caption).actions(actions).body(body);
    let address = list_address(key);
    Ok(match TABS.iter().any(|(_, it)| *it == address) {
        true => page.tabs(&TABS, &address),
        false => page.crumb("Setup", "/setup"),
    }
    .into_response())
}

fn cell(field: &Field, entry: &Value) -> Markup {
    let value = member(entry, &field.key);
    let names: Vec<String> = match &field.shape {
        Shape::Map(_) => entries(value).map(|(name, _)| name.clone()).collect(),
        Shape::List(item) => items(value).map(|it| item.said(&text(member(it, "name")))).collect(),
        shape => vec![shape.said(&field.shown(entry))],
    };
    let (named, more) = names.split_at(names.len().min(MOST_NAMED));
    html! { (named.join(", ")) @if !more.is_empty() { span.muted { " and " (more.len()) " more" } } }
}
