//! Tables: of a page's own rows, and of typed data.

use countersign_table::{Table, Value};
use maud::{Markup, html};

use super::{amount, time, words};

/// Rows under headings, or `empty` if there are none. A heading that starts with `#` is over
/// figures, which align right; one that starts with `_` is for screen readers only.
pub(crate) fn list<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
    empty: Markup,
) -> Markup {
    list_of(&headings, rows, empty)
}

/// A [`list`] whose columns are not known beforehand.
pub(crate) fn list_of(
    headings: &[&str],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = Markup>>,
    empty: Markup,
) -> Markup {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return empty;
    }
    let labels = Vec::from_iter(headings.iter().map(|it| it.trim_start_matches(['#', '_'])));
    html! {
        div.table.list tabindex="0" {
            table {
                thead { tr {
                    @for (heading, label) in headings.iter().zip(&labels) {
                        th.figure[heading.starts_with('#')] scope="col" {
                            span.unseen[heading.starts_with('_')] { (label) }
                        }
                    }
                } }
                tbody {
                    @for row in rows { tr {
                        @for ((heading, label), cell) in headings.iter().zip(&labels).zip(row) {
                            td.figure[heading.starts_with('#')].end[heading.starts_with('_')] data-label=(label) { (cell) }
                        }
                    } }
                }
            }
        }
    }
}

/// Data as an accountant expects it: headings in words, and figures aligned on the point.
pub(crate) fn data_table(table: &Table) -> Markup {
    data_table_with(table, |_, _, shown| shown)
}

/// `dress` gets each cell's row, its place in it and its usual look, and gives its content.
pub(crate) fn data_table_with(
    table: &Table,
    dress: impl Fn(&[Value], usize, Markup) -> Markup,
) -> Markup {
    let labels: Vec<String> = table.columns.iter().map(|column| words(&column.name)).collect();
    let places: Vec<u32> = (0..labels.len())
        .map(|at| places(table.rows.iter().filter_map(|row| row.get(at))))
        .collect();
    html! {
        div.table.data tabindex="0" {
            table {
                thead { tr {
                    @for (column, label) in table.columns.iter().zip(&labels) {
                        th.figure[column.kind.is_number()] scope="col" { (label) }
                    }
                } }
                tbody {
                    @for row in &table.rows { tr {
                        @for (at, (value, column)) in row.iter().zip(&table.columns).enumerate() {
                            td.figure[column.kind.is_number()] data-label=(labels[at]) {
                                (dress(row, at, cell(value, places[at])))
                            }
                        }
                    } }
                }
            }
        }
    }
}

/// One value by itself.
pub(crate) fn value(value: &Value) -> Markup {
    cell(value, places([value]))
}

/// The same, with a number or a date as the reader's browser writes it.
pub(crate) fn local_value(own: &Value) -> Markup {
    local(own, value(own))
}

/// Lets `locale.js` write a value that is `shown` so in its own way.
pub(crate) fn local(value: &Value, shown: Markup) -> Markup {
    match value {
        Value::Decimal(_) => html! { data value=(shown.0.replace(',', "")) { (shown) } },
        Value::Date(date) if !value.is_blank() => html! { data.day value=(date) { (shown) } },
        _ => shown,
    }
}

/// As many as its most exact value needs, so that none is rounded, and two at least.
fn places<'a>(values: impl IntoIterator<Item = &'a Value>) -> u32 {
    let decimals = values.into_iter().filter_map(Value::as_decimal);
    decimals.map(|it| it.normalize().scale()).fold(2, u32::max)
}

/// Whole numbers are years and entry numbers as often as counts, so they get no separators.
fn cell(value: &Value, places: u32) -> Markup {
    match value {
        Value::Decimal(value) => {
            // Padded as text, since the widest amounts have no room for more places.
            let value = value.normalize();
            let point = if value.scale() == 0 { "." } else { "" };
            html! { (amount(value)) (point) ("0".repeat((places - value.scale()) as usize)) }
        }
        Value::Boolean(value) => html! { @if *value { "Yes" } @else { "No" } },
        _ if value.is_blank() => html! {},
        Value::Timestamp(value) => time(*value),
        _ => html! { (value) },
    }
}
