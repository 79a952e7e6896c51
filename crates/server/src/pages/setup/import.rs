//! Importing what Business Central exports.

use axum::body::Bytes;
use axum::response::Html;
use maud::html;

use super::{Editor, page, remarks};
use crate::pages::Shown;
use crate::pages::kit::{self, Field, Look, Tone};

pub(super) async fn show(Editor(visitor, _): Editor) -> Shown {
    let file = Field::input("file", "file", "File").required().hint(
        "Permission sets from Export Permission Sets, or the export of an MCP configuration.",
    );
    let form = html! {
        form.stack action="/setup/import" data-upload {
            (file) div.buttons { (kit::submit("Import", Look::Primary)) } div role="status" {}
        }
    };
    let lead =
        "An import adds what is new, replaces nothing, and gives its permission sets to nobody.";
    let body = html! { div.narrow { (kit::section("From Business Central", form)) } };
    Ok(page(&visitor, "Import").asset("upload.js").crumb("Setup", "/setup").lead(lead).body(body))
}

/// Takes the file's bytes, and answers with a part of the page.
pub(super) async fn import(Editor(_, setup): Editor, file: Bytes) -> Shown<Html<String>> {
    let said = match setup.import("The file", &file).await {
        Err(error) => remarks::refused("Nothing was imported.", error)?,
        Ok(applied) => html! {
            div.stack {
                (kit::notice(Tone::Good, html! {
                    @if applied.difference.is_empty() { "There is nothing new in this file." } @else {
                        "Imported as " a href={ "/setup/versions/" (applied.version) } { "version " (applied.version) } "."
                    }
                }))
                @if !applied.warnings.is_empty() {
                    (kit::notice(Tone::Warning, html! {
                        strong { "Left out" } ul { @for it in &applied.warnings { li { (kit::prose(&it.message)) } } }
                    }))
                }
            }
        },
    };
    Ok(Html(said.into_string()))
}
