//! The control for one value: what was typed into it, or else what is stored.

use maud::{Markup, html};
use serde_json::Value;

use super::{ONLY, Painter, under};
use crate::pages::setup::choices::Choice;
use crate::pages::setup::shape::{Label, RIGHTS, Shape, items, text, title};

/// Past this many choices, the lines of a grid share one list of suggestions and do not each
/// repeat them.
const MOST_IN_A_LINE: usize = 50;

#[derive(Clone, Copy)]
pub(super) struct Control<'a> {
    pub shape: &'a Shape,
    pub label: &'a Label,
    pub name: &'a str,
    pub stored: &'a Value,
    /// In a grid, where no label stands beside it: what its line is called, and the line's key.
    pub line: Option<(&'a str, &'a str)>,
}

impl<'a> Control<'a> {
    pub fn draw(self, painter: &Painter<'_>) -> Markup {
        let Self { shape, label, name, stored, .. } = self;
        let typed = |stored: Vec<String>| painter.posted.list(name).unwrap_or(stored);
        match shape {
            Shape::Letters => {
                let rights = RIGHTS.map(|(letter, word)| (letter.to_string(), word.to_owned()));
                self.ticks(&rights, &typed(text(stored).chars().map(String::from).collect()))
            }
            Shape::List(entry) => {
                self.list(entry, painter, typed(items(stored).map(text).collect()))
            }
            _ => {
                let typed = painter.posted.text(name).map(str::to_owned);
                self.one(painter, &typed.unwrap_or_else(|| shape.shown(label, stored)), None)
            }
        }
    }

    fn spoken(self) -> String {
        let caption = &self.label.caption;
        self.line.map_or_else(|| caption.clone(), |(line, _)| format!("{caption}, {line}"))
    }

    /// What it must be one of, with whatever it `holds` that is no longer on offer.
    fn options(self, painter: &Painter<'_>, holds: &[String]) -> Option<Vec<Choice>> {
        let mut options = match self.shape {
            Shape::Choice(members) => members.iter().map(|it| (it.clone(), title(it))).collect(),
            _ => painter.choices.get(self.label.from.as_ref()?)?.to_vec(),
        };
        for held in holds.iter().filter(|it| !it.is_empty()) {
            if !options.iter().any(|(value, _)| value == held) {
                options.push((held.clone(), held.clone()));
            }
        }
        Some(options)
    }

    /// `item` is its place in a list, whose controls share one name.
    fn one(self, painter: &Painter<'_>, value: &str, item: Option<usize>) -> Markup {
        let Self { shape, label, name, line, .. } = self;
        let id = item.is_none().then_some(name);
        let spoken = (line.is_some() || item.is_some()).then(|| self.spoken());
        let help = spoken.is_none().then(|| format!("{name}-help"));
        let invalid = painter.errors_of(name).next().map(|_| "true");
        let required = (label.required && line.is_none()).then_some("true");
        let is_off = label.writes && !painter.writes;
        let lines = label.lines.filter(|it| *it > if line.is_some() { 2 } else { 1 });
        let key = line.map(|(_, key)| key).unwrap_or_default();
        let is_long = |list: &&String| {
            line.is_some() && painter.choices.get(list).is_some_and(|it| it.len() > MOST_IN_A_LINE)
        };
        let long = label.from.as_ref().filter(is_long);
        let suggestions =
            long.or(label.suggest.as_ref()).and_then(|it| painter.choices.datalist(it, key));
        let options = long.is_none().then(|| self.options(painter, &[value.to_owned()])).flatten();
        let is_number = matches!(shape, Shape::Number);
        html! {
            @if let Shape::Switch = shape {
                input type="hidden" name=(name) value="false";
                input type="checkbox" id=[id] name=(name) value="true" checked[value == "true"]
                    aria-label=[spoken] aria-describedby=[help];
            } @else if let Some(options) = options {
                select id=[id] name=(name) disabled[is_off] data-writes[label.writes]
                    aria-label=[spoken] aria-describedby=[help] aria-invalid=[invalid]
                    aria-required=[required] {
                    @if shape.shown(label, &Value::Null).is_empty() || item.is_some() {
                        option value="" { (label.blank) }
                    }
                    @for (it, caption) in options { option value=(it) selected[it == value] { (caption) } }
                }
            } @else if lines.is_some() || value.contains(['\n', '\r']) {
                // A parser drops the first line break of a text area.
                textarea id=[id] name=(name) rows=(lines.unwrap_or(2)) aria-label=[spoken]
                    aria-describedby=[help] aria-invalid=[invalid] aria-required=[required] {
                    "\n" (value)
                }
            } @else {
                input.figure[is_number] type="text" id=[id] name=(name) value=(value)
                    placeholder=[Some(&label.blank).filter(|it| !it.is_empty())] list=[suggestions]
                    inputmode=[is_number.then_some("numeric")] autocomplete="off"
                    aria-label=[spoken] aria-describedby=[help] aria-invalid=[invalid]
                    aria-required=[required];
            }
        }
    }

    fn list(self, entry: &'a Shape, painter: &Painter<'_>, held: Vec<String>) -> Markup {
        let item = Self { shape: entry, ..self };
        let only = under(self.name, ONLY);
        let is_there = painter.posted.text(&only).map_or(!self.stored.is_null(), |it| it == "true");
        let optional = self.label.optional;
        html! {
            @if optional {
                input type="hidden" name=(only) value="false";
                label.option { input type="checkbox" name=(only) value="true" checked[is_there]; "Only those listed" }
            }
            @if let Some(options) = item.options(painter, &held).filter(|_| self.label.ticks) {
                (self.ticks(&options, &held))
            } @else {
                div.items hidden[optional && !is_there] data-when=[optional.then_some(&only)]
                    data-is=[optional.then_some("true")] {
                    @for (at, value) in held.iter().map(String::as_str).chain([""]).enumerate() {
                        (item.one(painter, value, Some(at)))
                    }
                }
            }
        }
    }

    fn ticks(self, options: &[Choice], held: &[String]) -> Markup {
        html! {
            // Tells a list with nothing ticked from one that was not on the page.
            input type="hidden" name=(self.name);
            div.ticks role=[self.line.map(|_| "group")] aria-label=[self.line.map(|_| self.spoken())] {
                @for (value, caption) in options {
                    label.option {
                        input type="checkbox" name=(self.name) value=(value) checked[held.contains(value)];
                        (caption)
                    }
                }
                @if options.is_empty() { span.muted { "There is none to choose yet." } }
            }
        }
    }
}
