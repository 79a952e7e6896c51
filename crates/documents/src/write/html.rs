//! A document as one page that runs no script and loads nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{Block, Document, Grid, GridRow, Role, Text};
use super::theme::{ACCENT, INK, MUTED, RULE, SHADE};

pub(super) fn write(document: &Document) -> Vec<u8> {
    let colours = format!(
        ":root{{--ink:{INK};--muted:{MUTED};--accent:{ACCENT};--rule:{RULE};--shade:{SHADE}}}\n"
    );
    let page = html! {
        (DOCTYPE)
        html {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (document.title) }
                style { (colours) (PreEscaped(include_str!("print.css"))) }
            }
            body class=[document.is_dense.then_some("dense")] {
                @if !document.company.is_empty() { p.company { (document.company) } }
                @if !document.title.is_empty() { h1 { (document.title) } }
                @if !document.details.is_empty() {
                    dl { @for (label, value) in &document.details { dt { (label) } dd { (value) } } }
                }
                @for it in &document.blocks { (block(it)) "\n" }
            }
        }
    };
    page.into_string().into_bytes()
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(1, text) => h2 { (text.plain) },
            Block::Heading(2, text) => h3 { (text.plain) },
            Block::Heading(_, text) => h4 { (text.plain) },
            Block::Paragraph { depth: 0, text, .. } => p dir="auto" { (spans(text)) },
            Block::Paragraph { depth, marker, text } => p class={ "item depth-" (depth) } {
                @if let Some(marker) = marker { span.marker { (marker.plain) " " } }
                (spans(text))
            },
            Block::Rule => hr;,
            Block::Grid(grid) => table {
                thead { @for it in grid.rows.iter().take(1) { (row(grid, it)) } }
                tbody { @for it in grid.rows.iter().skip(1) { (row(grid, it)) "\n" } }
            },
        }
    }
}

fn row(grid: &Grid, row: &GridRow) -> Markup {
    let role = match row.role {
        Role::Header | Role::Body => None,
        Role::Group => Some("group"),
        Role::Subtotal => Some("subtotal"),
        Role::Total => Some("total"),
    };
    html! {
        tr class=[role] {
            @for (span, text) in grid.cells(row) {
                // A browser would break `PS-INV1001` at its hyphen.
                @let is_code = text.plain.len() <= 24 && text.plain.contains('-') && !text.plain.contains([' ', '\n']);
                @let wraps = span.len() > 1 || (grid.columns[span.start].wraps && !is_code);
                @let class = match (grid.is_right_aligned(row, &span), wraps) {
                    (true, true) => Some("right"),
                    (true, false) => Some("right whole"),
                    (false, false) => Some("whole"),
                    (false, true) => None,
                };
                @if row.role == Role::Header {
                    th scope="col" class=[class] { (text.plain) }
                } @else {
                    td class=[class] colspan=[(span.len() > 1).then_some(span.len())] { (spans(text)) }
                }
            }
        }
    }
}

fn spans(text: &Text) -> Markup {
    html! { @for (span, is_bold) in text.all_spans() { @if is_bold { b { (span) } } @else { (span) } } }
}
