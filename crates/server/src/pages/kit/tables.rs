//! Tables: of a page's own rows, and of typed data.

use countersign_table::{Kind, Table, Value};
use maud::{Markup, html};

use super::{amount, time, words};

/// Rows under headings, or `empty` if there are none. A heading that starts with `#` is over
/// figures, which align right; one that starts with `_` is for screen readers only.
pub(crate) fn list<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
    empty: Markup,
) -> Markup {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return empty;
    }
    let labels = headings.map(|it| it.trim_start_matches(['#', '_']));
    html! {
        div.table.list tabindex="0" {
            table {
                thead { tr {
                    @for (heading, label) in headings.iter().zip(labels) {
                        th.figure[heading.starts_with('#')] scope="col" {
                            span.unseen[heading.starts_with('_')] { (label) }
                        }
                    }
                } }
                tbody {
                    @for row in rows { tr {
                        @for (heading, cell) in headings.iter().zip(row) {
                            td.figure[heading.starts_with('#')].end[heading.starts_with('_')] { (cell) }
                        }
                    } }
                }
            }
        }
    }
}

/// Data as an accountant expects it: headings in words, and figures aligned on the point.
pub(crate) fn data_table(table: &Table) -> Markup {
    let places: Vec<u32> = (0..table.columns.len()).map(|column| places(table, column)).collect();
    html! {
        div.table.data tabindex="0" {
            table {
                thead { tr {
                    @for column in &table.columns {
                        th.figure[column.kind.is_number()] scope="col" { (words(&column.name)) }
                    }
                } }
                tbody {
                    @for row in &table.rows { tr {
                        @for ((value, column), places) in row.iter().zip(&table.columns).zip(&places) {
                            td.figure[column.kind.is_number()] { (cell(value, *places)) }
                        }
                    } }
                }
            }
        }
    }
}

/// As many as its most exact value needs, so that none is rounded, and two at least.
fn places(table: &Table, column: usize) -> u32 {
    let decimals = table.rows.iter().filter_map(|row| row.get(column)?.as_decimal());
    decimals.map(|it| it.normalize().scale()).fold(2, u32::max)
}

/// Whole numbers are years and entry numbers as often as counts, so they get no separators.
fn cell(value: &Value, places: u32) -> Markup {
    match value {
        Value::Decimal(value) => html! { (amount(format!("{value:.0$}", places as usize))) },
        Value::Boolean(value) => html! { @if *value { "Yes" } @else { "No" } },
        _ if value.is_blank() && value.kind() != Some(Kind::Integer) => html! {},
        Value::Timestamp(value) => time(*value),
        _ => html! { (value) },
    }
}
