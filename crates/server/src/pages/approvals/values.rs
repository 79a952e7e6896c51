//! The values on a card, and the inputs by which they are edited.

use std::collections::HashMap;

use countersign_journal::{Card, CardField, CardTable, ConcernKind, Values};
use countersign_table::{Kind, Value};
use maud::{Markup, Render, html};

use super::edits::{PREFIX, cell_path, line_path, takes_lines, to_be_sent};
use crate::pages::kit;

/// The customer, vendor or account that the card names first.
pub(super) fn party(card: &Card) -> Option<&str> {
    card.fields.iter().find_map(|field| name_of(card, &field.name, field.new.as_deref()?))
}

/// What the number at `path` stands for.
fn name_of<'a>(card: &'a Card, path: &str, number: &str) -> Option<&'a str> {
    let field = path.rsplit('.').next()?;
    card.names.iter().find(|it| it.field == field && it.number == number).map(|it| &*it.name)
}

pub(super) struct Sheet<'a> {
    pub card: &'a Card,
    /// What its approver typed in place of the card's values.
    pub edits: &'a Values,
    pub may_edit: bool,
}

impl Sheet<'_> {
    /// Whether its values hold what a card's postings do not: old values, edits, something to
    /// enter, or rows that the postings only add up.
    pub fn says_more_than_postings(&self) -> bool {
        let Card { fields, tables, postings, concerns, .. } = self.card;
        let mut columns = tables.iter().flat_map(|it| &it.table.columns);
        !self.edits.is_empty()
            || concerns.iter().any(|it| matches!(it.kind, ConcernKind::AskedValue { .. }))
            || fields.iter().any(|it| it.old.is_some() && it.new.is_some())
            || columns.any(|it| it.name == "key")
            || postings.iter().all(|it| it.row.is_none())
    }

    pub fn fields(&self) -> Markup {
        let fields = &self.card.fields;
        let compares = fields.iter().any(|it| it.old.is_some() && (it.new.is_some() || it.asked));
        html! {
            @if !fields.is_empty() {
                table.values {
                    @if compares {
                        thead { tr { th scope="col" { "Field" } th scope="col" { "Now" } th scope="col" { "After" } } }
                    }
                    tbody { @for field in fields { (self.field(field, compares)) } }
                }
            }
        }
    }

    fn field(&self, field: &CardField, compares: bool) -> Markup {
        let CardField { name, old, new, asked, kind } = field;
        let shown = |text: &str| match Value::parse(*kind, text) {
            Ok(value) if !value.is_blank() => kit::local_value(&value),
            Err(_) if !text.is_empty() => text.render(),
            _ => html! { span.muted { "(blank)" } },
        };
        let is_changed = new.is_some() && old.is_some() && new != old;
        html! {
            tr.changed[is_changed] {
                th scope="row" { (kit::path(name)) }
                @if compares { td { @if let Some(old) = old { span.old { (shown(old)) } } } }
                td {
                    @if *asked && self.may_edit {
                        (input(name, *kind, new.as_deref().unwrap_or_default(), true))
                    } @else if let Some(new) = to_be_sent(field) {
                        (self.value(name, *kind, new, shown(new)))
                    } @else if compares {
                        span.muted { "Unchanged" }
                    } @else {
                        (shown(old.as_deref().unwrap_or_default()))
                    }
                }
            }
        }
    }

    pub fn table(&self, CardTable { title, table }: &CardTable) -> Markup {
        let names: HashMap<_, _> =
            self.card.names.iter().map(|it| ((&*it.field, &*it.number), &it.name)).collect();
        let cell = |row: &[Value], at: usize, shown: Markup| {
            let shown = kit::local(&row[at], shown);
            match (cell_path(table, row, at), line_path(table, row)) {
                (Some(path), _) => {
                    self.value(&path, table.columns[at].kind, &row[at].to_string(), shown)
                }
                (None, Some(line)) if at == 0 => self.line(&line, takes_lines(table)),
                (None, _) => {
                    let name =
                        names.get(&(&*table.columns[at].name, &*row[at].to_string())).copied();
                    html! { (shown) @if let Some(name) = name { " " span.muted.words { (name) } } }
                }
            }
        };
        html! {
            div.lines {
                h3 { (kit::words(title)) }
                (kit::data_table_with(table, cell))
                @if self.may_edit && takes_lines(table) { div.edit { button.button type="button" data-add { "Add a line" } } }
            }
        }
    }

    /// The first cell of a row or a line that is to be sent.
    fn line(&self, path: &str, can_be_split: bool) -> Markup {
        let is_removed = self.edits.contains_key(path);
        let name = kit::path(path);
        html! {
            span.line.removed[is_removed] data-line=[self.may_edit.then_some(path)] {
                @if self.may_edit { input.edit type="checkbox" checked aria-label={ "Include " (name) }; }
                span.place { (line_number(path)) }
                @if self.may_edit && can_be_split {
                    button.button.edit type="button" data-split aria-label={ "Split " (name) } { "Split" }
                }
            }
        }
    }

    fn value(&self, path: &str, kind: Kind, value: &str, shown: Markup) -> Markup {
        let name = name_of(self.card, path, value);
        html! {
            span.value.words[name.is_some() || value.contains(' ')] {
                @if let Some(edit) = self.edits.get(path) {
                    s.muted { (shown) } " " strong { (Value::parse(kind, edit).map_or(edit.render(), |it| kit::local_value(&it))) }
                } @else {
                    (shown)
                    @if let Some(name) = name { " " span.muted { (name) } }
                }
            }
            @if self.may_edit { (input(path, kind, value, false)) }
        }
    }
}

/// `orders.2.lines.1` is line 2.1.
fn line_number(path: &str) -> String {
    path.split('.').filter(|it| it.parse::<usize>().is_ok()).collect::<Vec<_>>().join(".")
}

/// One that is `asked` for is always in sight; the others appear on Edit.
fn input(path: &str, kind: Kind, value: &str, asked: bool) -> Markup {
    let name = format!("{PREFIX}{path}");
    let label = kit::path(path);
    html! {
        @if value.contains('\n') {
            textarea.edit[!asked] name=(name) aria-label=(label) { "\n" (value) }
        } @else {
            input.edit[!asked] name=(name) value=(value) aria-label=(label) autocomplete="off"
                type=[(kind == Kind::Date).then_some("date")] data-number=[kind.is_number().then_some("plain")]
                data-code[kind == Kind::Text]
                required[asked] placeholder=[asked.then_some("Enter a value")];
        }
    }
}
