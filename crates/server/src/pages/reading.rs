//! What was read from a file that a person could not read as it is, such as an electronic invoice.

use axum::extract::{Path, Query};
use countersign_documents::caption;
use countersign_journal::FileId;
use countersign_runtime::ReadingView;
use countersign_table::Table;
use maud::{Markup, html};

use super::Shown;
use super::files::{Through, address};
use super::kit::{self, Look, Tone};
use super::layout::{Area, Page};
use crate::session::Visitor;

pub(super) async fn page(
    visitor: Visitor,
    Path(id): Path<FileId>,
    Query(Through { run }): Query<Through>,
) -> Shown<Page> {
    let ReadingView { file, notes, tables, text } = visitor.work.reading(id, run).await?;
    let body = html! {
        @if !notes.is_empty() {
            (kit::notice(Tone::Warning, html! { @for note in &notes { p { (kit::prose(note)) } } }))
        }
        @for (at, (name, table)) in tables.iter().enumerate() {
            @let title = name.strip_prefix(&format!("{}_", tables[0].0)).unwrap_or(name);
            (kit::section(&caption(title), records(table, at == 0)))
        }
        @if let Some(text) = &text {
            details open[tables.is_empty()] { summary { "As text" } pre { (text) } }
        }
    };
    let download = kit::link_button(address(&file), "Download", Look::Plain);
    Ok(Page::new(&visitor, Area::Home, &file.name).actions(download).body(body))
}

/// A main table of one row, as an invoice's is, reads better as a card.
fn records(table: &Table, is_main: bool) -> Markup {
    if let ([only], true) = (&table.rows[..], is_main) {
        let labels = Vec::from_iter(table.columns.iter().map(|it| caption(&it.name)));
        let filled = labels.iter().zip(only).filter(|(_, value)| !value.is_blank());
        return kit::facts(filled.map(|(label, value)| (&**label, kit::value(value))));
    }
    html! {
        (kit::data_table(table))
        @if table.truncated { p.muted.small { "These are the first " (table.rows.len()) " rows." } }
    }
}
