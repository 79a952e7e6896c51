//! Lays a record out: groups that fold, labelled fields, and grids of lines.

use std::collections::HashMap;

use countersign_runtime::SecretSource;
use maud::{Markup, html};
use serde_json::Value;

use super::controls::Control;
use super::{NAME, Posted, REMOVE, ROW, SECRET, under};
use crate::pages::kit::{self, Tone};
use crate::pages::setup::choices::Choices;
use crate::pages::setup::shape::{Field, Label, Shape, member, text};

pub(in crate::pages::setup) struct Painter<'a> {
    pub posted: &'a Posted,
    /// By control.
    pub errors: &'a [(String, String)],
    pub choices: &'a Choices,
    /// By the secret's name.
    pub secrets: &'a HashMap<String, SecretSource>,
    /// Allow Write Operations, where there is one.
    pub writes: bool,
    /// The name of the card's entry.
    pub name: &'a str,
    /// For a grid whose lines have cards of their own: its buttons, and each line's first cell.
    pub toolbar: Markup,
    pub line: &'a dyn Fn(&str, &Value) -> Markup,
}

impl Painter<'_> {
    /// `naming` labels the entry's own name, where that can be typed.
    pub fn card(&self, naming: Option<&Label>, fields: &[Field], stored: &Value) -> Markup {
        let fields_of =
            |group: &[Field]| html! { @for it in group { (self.field(it, fields, "", stored)) } };
        html! {
            @for (at, group) in fields.chunk_by(|a, b| a.group == b.group).enumerate() {
                @let (inside, title) = (fields_of(group), group[0].group);
                @let is_used = group.iter().any(|it| {
                    !stored[&it.key].is_null() || self.errors.iter().any(|(at, _)| at.starts_with(&it.key))
                });
                @if !inside.0.is_empty() {
                    details.panel.group open[is_used || !title.ends_with('~')] {
                        summary { h2 { @if fields.len() == 1 { "General" } @else { (title.trim_end_matches('~')) } } }
                        div.fields {
                            @if let Some(label) = naming.filter(|_| at == 0) {
                                div.field { (self.labelled(&Shape::Text, label, NAME, &self.name.into())) }
                            }
                            (inside)
                        }
                    }
                }
            }
            (self.choices.datalists())
        }
    }

    fn field(&self, field: &Field, beside: &[Field], at: &str, record: &Value) -> Markup {
        let Field { shape, label, .. } = field;
        let name = under(at, &field.key);
        let stored = member(record, &field.key);
        let holds = |it: &Field| {
            let typed = self.posted.text(&under(at, &it.key));
            typed.map_or_else(|| it.shown(record), str::to_owned)
        };
        let applies = field.applies(beside, holds);
        let is_fixed = |key: &str| beside.iter().any(|it| it.key == key && it.label.fixed);
        let when = label.when.as_ref().filter(|(key, _)| !is_fixed(key));
        let is_void = label.fixed && fixed(field, record, self.name).is_empty();
        if !applies && when.is_none() || is_void {
            return html! {};
        }
        let is_wide =
            label.lines.is_some() || matches!(shape, Shape::Map(_)) || !shape.fields().is_empty();
        // A group's title need not be said again.
        let legend = html! {
            legend.unseen[field.group.trim_end_matches('~') == label.caption && is_wide] { (label.caption) }
        };
        html! {
            div.field.wide[is_wide].tick[matches!(shape, Shape::Switch)] hidden[!applies]
                data-when=[when.map(|it| under(at, &it.0))] data-is=[when.map(|it| it.1.join(" "))] {
                @match shape {
                    _ if label.fixed => (kit::facts([(&*label.caption, html! { (fixed(field, record, self.name)) })])),
                    _ if field.is_secret() => (self.secret(field, &name, stored)),
                    Shape::Record(fields) => fieldset id=(name) {
                        (legend) (self.help(label, &name))
                        div.fields { @for it in fields { (self.field(it, fields, &name, stored)) } }
                    },
                    Shape::List(entry) if entry.fields().is_empty() => fieldset id=(name) {
                        (legend) (self.control(shape, label, &name, stored).draw(self))
                        (self.help(label, &name))
                    },
                    Shape::Map(entry) | Shape::List(entry) => fieldset id=(name) {
                        (legend) (self.help(label, &name)) (self.grid(field, entry, &name, stored))
                    },
                    _ => (self.labelled(shape, label, &name, stored)),
                }
            }
        }
    }

    fn labelled(&self, shape: &Shape, label: &Label, name: &str, stored: &Value) -> Markup {
        html! {
            label.required[label.required] for=(name) { (label.caption) }
            (self.control(shape, label, name, stored).draw(self))
            (self.help(label, name))
        }
    }

    fn control<'c>(
        &self,
        shape: &'c Shape,
        label: &'c Label,
        name: &'c str,
        stored: &'c Value,
    ) -> Control<'c> {
        Control { shape, label, name, stored, line: None }
    }

    pub(super) fn errors_of(&self, name: &str) -> impl Iterator<Item = &String> {
        self.errors.iter().filter(move |(at, _)| at == name).map(|(_, message)| message)
    }

    fn help(&self, label: &Label, name: &str) -> Markup {
        html! {
            div.help id={ (name) "-help" } {
                @for error in self.errors_of(name) { p.error { (kit::prose(error)) } }
                @if let Some(help) = &label.help { p { (kit::prose(help)) } }
            }
        }
    }

    /// The secret can be typed but is never shown. The configuration holds only its name.
    fn secret(&self, field: &Field, name: &str, stored: &Value) -> Markup {
        let typed = under(name, SECRET);
        let variable = Label {
            caption: "Variable Name".to_owned(),
            blank: "Made for you".to_owned(),
            help: Some("If the server's environment has this variable, its value is used.".into()),
            ..Label::default()
        };
        html! {
            label.required[field.label.required] for=(typed) { (field.label.caption) }
            input type="password" id=(typed) name=(typed) autocomplete="new-password"
                aria-describedby={ (typed) "-help" };
            div.help id={ (typed) "-help" } {
                (self.secret_state(&typed, stored)) " It is kept encrypted, and never shown again."
            }
            details open[self.errors_of(name).next().is_some()] {
                summary.help { "Environment variable" }
                div.field { (self.labelled(&Shape::Text, &variable, name, stored)) }
            }
        }
    }

    fn secret_state(&self, control: &str, stored: &Value) -> Markup {
        let (tone, state) = match self.secrets.get(&text(stored)) {
            _ if self.posted.text(control).is_some_and(|it| !it.is_empty()) => {
                (Tone::Warning, "Not saved: type it again")
            }
            Some(SecretSource::Stored) => (Tone::Good, "Stored"),
            Some(SecretSource::Environment) => (Tone::Info, "Set by the environment"),
            Some(SecretSource::Missing) => (Tone::Warning, "Missing"),
            None => (Tone::Neutral, "Not set"),
        };
        kit::badge(tone, state)
    }

    fn grid(&self, field: &Field, entry: &Shape, name: &str, stored: &Value) -> Markup {
        let Field { label, shape, .. } = field;
        let has_cards = !label.columns.is_empty();
        let mut rows = self.posted.rows(name, stored);
        if !has_cards && rows.last().is_none_or(|(_, it)| !it.is_null()) {
            rows.push(("", &Value::Null));
        }
        let applies = |it: &Field, row: &Value| it.applies(entry.fields(), |it| it.shown(row));
        let mut columns: Vec<_> = match has_cards {
            true => label.columns.iter().filter_map(|key| entry.field(key)).collect(),
            false => entry.fields().iter().collect(),
        };
        columns.retain(|it| rows.iter().any(|(_, row)| applies(it, row)));
        let keys = matches!(shape, Shape::Map(_)).then(|| label.of_keys());
        let values = Label { caption: label.value.clone(), ..label.clone() };
        let line = |number: usize, key: &str, row: &Value| {
            let at = under(name, number);
            let naming = under(&at, NAME);
            let removal = under(&at, REMOVE);
            let title = match (key, row) {
                ("", Value::Null) => format!("new line of {}", label.caption),
                ("", _) => format!("line {} of {}", number + 1, label.caption),
                _ => key.to_owned(),
            };
            let cell = |shape: &Shape, label: &Label, name: &str, stored: &Value| {
                Control { shape, label, name, stored, line: Some((&title, key)) }.draw(self)
            };
            let own = columns.iter().map(|it| under(&at, &it.key));
            let controls: Vec<_> = [at.clone(), naming.clone()].into_iter().chain(own).collect();
            let errors = self.errors.iter().filter(|(at, _)| controls.contains(at));
            let errors = html! { @for (_, error) in errors { p.error { (kit::prose(error)) } } };
            html! {
                tr data-new=[row.is_null().then_some(number)] {
                    @if let Some(keys) = &keys {
                        @if has_cards { th scope="row" { ((self.line)(key, row)) } }
                        @else { td { (cell(&Shape::Text, keys, &naming, &key.into())) } }
                    }
                    @if columns.is_empty() { td { (cell(entry, &values, &at, row)) } }
                    @for it in &columns {
                        td {
                            @if !applies(it, row) {}
                            @else if it.label.fixed { span.muted { (fixed(it, row, key)) } }
                            @else if it.is_secret() {
                                @let control = under(&under(&at, &it.key), SECRET);
                                input type="password" name=(control) autocomplete="new-password"
                                    aria-label={ (it.label.caption) ", " (title) };
                                @if !row.is_null() { (self.secret_state(&control, member(row, &it.key))) }
                            }
                            @else { (cell(&it.shape, &it.label, &under(&at, &it.key), member(row, &it.key))) }
                        }
                    }
                    td.remove {
                        input type="hidden" name=(under(&at, ROW));
                        @if !row.is_null() {
                            input type="checkbox" name=(removal) aria-label={ "Remove " (title) }
                                checked[self.posted.text(&removal).is_some()];
                        }
                    }
                }
                @if !errors.0.is_empty() {
                    tr.problem { td colspan=(columns.len() + 3) { (errors) } }
                }
            }
        };
        html! {
            @if has_cards { div.buttons { (self.toolbar) } }
            @if rows.is_empty() {
                (kit::empty("No tools yet", "Add the objects that an agent needs. Each starts read-only.", html! {}))
            } @else {
                div.table.grid.cards[has_cards] tabindex="0" data-lines=(name) {
                    table {
                        thead { tr {
                            @if let Some(keys) = &keys { th scope="col" { (keys.caption) } }
                            @if columns.is_empty() { th scope="col" { (label.value) } }
                            @for it in &columns { th scope="col" { (it.label.caption) } }
                            th.remove scope="col" { "Remove" }
                        } }
                        tbody { @for (number, (key, row)) in rows.iter().enumerate() { (line(number, key, row)) } }
                    }
                }
            }
        }
    }
}

/// The text of a field that is not edited, in the entry of that name.
fn fixed(field: &Field, record: &Value, name: &str) -> String {
    match field.shown(record) {
        shown if !shown.is_empty() => field.shape.said(&shown),
        _ if field.label.inherits => name.to_owned(),
        _ => field.label.blank.clone(),
    }
}
