//! Journal lines as an accountant reads them: accounts, debits and credits, and their totals.

use countersign_journal::Posting;
use countersign_table::{Kind, Value};
use maud::{Markup, html};
use rust_decimal::Decimal;

use crate::pages::kit;

/// `caveat` follows the heading.
pub(super) fn table(postings: &[Posting], caveat: &str) -> Markup {
    let totals = Posting::totals(postings);
    let only = totals.keys().next().filter(|_| totals.len() == 1);
    let has_rows = postings.iter().any(|it| it.row.is_some_and(|row| row > 1));
    let is_added_up = postings.iter().all(|it| it.row.is_none());
    let columns = 3 + usize::from(has_rows);
    let figure = |amount: Option<Decimal>, currency: &str| {
        html! {
            td.figure {
                @if let Some(amount) = amount {
                    (kit::local_value(&Value::Decimal(amount)))
                    @if only.is_none() { " " span.muted.small { (currency) } }
                }
            }
        }
    };
    html! {
        div.postings {
            h3 { "What posting will book" @if is_added_up { ", by account" } (caveat) }
            div.table tabindex="0" {
                table {
                    thead { tr {
                        @if has_rows { th.number scope="col" { "Row" } }
                        th scope="col" { "Account" }
                        @for side in ["Debit", "Credit"] {
                            th.figure scope="col" { (side) @if let Some(currency) = only { " (" (currency) ")" } }
                        }
                    } }
                    @for day in postings.chunk_by(|one, next| one.date == next.date) {
                        tbody {
                            @if !day[0].date.is_empty() {
                                tr.day { th colspan=(columns) scope="rowgroup" { "Posting date " (date(&day[0].date)) } }
                            }
                            @for posting in day {
                                tr {
                                    @if has_rows { td.number.muted { @if let Some(row) = posting.row { (row) } } }
                                    td { (account(posting)) }
                                    (figure(posting.debit, &posting.currency))
                                    (figure(posting.credit, &posting.currency))
                                }
                            }
                        }
                    }
                    tfoot {
                        @for (currency, [debits, credits]) in &totals {
                            tr {
                                th colspan=(columns - 2) scope="row" { "Total" }
                                (figure(Some(*debits), currency))
                                (figure(Some(*credits), currency))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn date(text: &str) -> Markup {
    kit::local_value(&Value::parse(Kind::Date, text).unwrap_or_else(|_| text.into()))
}

fn account(Posting { account, name, details, .. }: &Posting) -> Markup {
    html! {
        @if account.is_empty() { span.muted { "(not shown)" } } @else { strong { (account) } }
        @if let Some(name) = name { " " (name) }
        @if !details.is_empty() { p.muted.small.written { (details.join(" · ")) } }
    }
}
