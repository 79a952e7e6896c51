//! The list page of any section of the configuration.

use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_runtime::Runtime;
use maud::{Markup, html};
use serde_json::{Value, json};

use super::place::{Place, list_address};
use super::shape::{Field, Shape, entries, items, member, text};
use super::{TABS, Viewer, can_edit, page};
use crate::pages::Shown;
use crate::pages::kit::{self, Look};

/// A cell names this many items of a list, and counts the rest.
const MOST_NAMED: usize = 4;

pub(super) async fn show(
    Viewer(visitor): Viewer,
    State(runtime): State<Runtime>,
    place: Place,
) -> Shown<Response> {
    let Some(Field { key, label, shape, .. }) = place.map() else {
        return Ok(Redirect::to(&place.address("card")).into_response());
    };
    let config = json!(runtime.configuration(None).await?.1);
    let columns: Vec<_> = label.columns.iter().filter_map(|key| shape.field(key)).collect();
    let new = |look| {
        let (href, label) = (place.renamed("").address("card"), format!("New {}", place.noun()));
        html! { @if can_edit(&visitor) { (kit::link_button(&href, label, look)) } }
    };
    let about = label.help.clone().unwrap_or_default();
    let is_empty = config[key].is_null();
    let body = html! {
        @if is_empty {
            (kit::empty(&format!("No {} yet", label.caption.to_lowercase()), &about, new(Look::Primary)))
        } @else {
            div.table.list tabindex="0" {
                table {
                    thead { tr {
                        th scope="col" { (label.of_keys().caption) }
                        @for it in &columns { th scope="col" { (it.label.caption) } }
                    } }
                    tbody {
                        @for (name, entry) in entries(&config[key]) { tr {
                            td { a href=(place.renamed(name).address("card")) { (name) } }
                            @for it in &columns { td { (cell(it, entry)) } }
                        } }
                    }
                }
            }
        }
    };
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
