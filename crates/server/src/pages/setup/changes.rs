//! A difference between two configurations, in the captions of the cards.

use countersign_config::{Difference, changed_lines};
use indexmap::IndexSet;
use maud::{Markup, html};
use serde_json::Value;

use super::shape::{CONFIG, Label, Shape, entries, items, member, text};
use crate::pages::kit;

struct Row {
    /// The captions that lead to a value.
    trail: Vec<String>,
    /// What it was, and what it is.
    sides: [String; 2],
}

/// One row for each value that differs, or else the words `if_none`.
pub(super) fn table(difference: &Difference, if_none: &str) -> Markup {
    let mut rows = Vec::new();
    for change in &difference.changes {
        let sides = [change.edit.before(), change.edit.after()];
        let sides = sides.map(|side| side.unwrap_or(&Value::Null));
        describe(&CONFIG, &Label::default(), &[], &change.path, sides, &mut rows);
    }
    let rows = rows.into_iter().map(|Row { trail, sides }| {
        let [before, after] = shortened(sides);
        [
            html! { @for (at, step) in trail.iter().enumerate() {
                @if at + 1 < trail.len() { span.muted { (step) " › " } } @else { (step) }
            } },
            html! { del.written { (before) } },
            html! { ins.written { (after) } },
        ]
    });
    kit::list(["Setting", "Before", "After"], rows, html! { p.muted { (if_none) } })
}

/// Of a long text, only the lines that went and those that came.
fn shortened(sides: [String; 2]) -> [String; 2] {
    let [before, after] = &sides;
    if !before.contains('\n') && !after.contains('\n') {
        return sides;
    }
    changed_lines(before, after).map(|lines| lines.join("\n"))
}

/// Follows `path` down to the two `sides` of a change, and then goes through what they hold.
fn describe(
    shape: &Shape,
    label: &Label,
    trail: &[String],
    path: &[String],
    sides: [&Value; 2],
    to: &mut Vec<Row>,
) {
    let [before, after] = sides;
    if before == after {
        return;
    }
    let next = path.first();
    let rest = path.get(1..).unwrap_or_default();
    let under = |step: &str| [trail, &[step.to_owned()]].concat();
    let mut entry = |shape: &Shape, step: &str, sides: [&Value; 2]| {
        let trail = under(step);
        let is_whole_record = rest.is_empty() && !shape.fields().is_empty();
        match sides {
            [_, Value::Null] if is_whole_record => {
                return to.push(Row { trail, sides: ["Removed".to_owned(), String::new()] });
            }
            [Value::Null, _] if is_whole_record => {
                to.push(Row { trail: trail.clone(), sides: [String::new(), "Added".to_owned()] });
            }
            _ => {}
        }
        describe(shape, &Label { optional: true, ..label.clone() }, &trail, rest, sides, to);
    };
    match shape {
        Shape::Record(fields) => {
            for it in fields.iter().filter(|it| next.is_none_or(|key| *key == it.key)) {
                let sides =
                    if next.is_some() { sides } else { sides.map(|side| member(side, &it.key)) };
                let step = if it.is_secret() {
                    format!("{} Variable", it.label.caption)
                } else {
                    it.label.caption.clone()
                };
                describe(&it.shape, &it.label, &under(&step), rest, sides, to);
            }
        }
        Shape::Map(inner) if let Some(key) = next => entry(inner, key, sides),
        Shape::Map(inner) => {
            let keys: IndexSet<_> = entries(before).chain(entries(after)).map(|it| it.0).collect();
            keys.into_iter().for_each(|key| entry(inner, key, sides.map(|side| &side[key])));
        }
        Shape::List(inner) if sides.into_iter().flat_map(items).any(Value::is_object) => {
            for at in 0..items(before).len().max(items(after).len()) {
                entry(inner, &format!("Line {}", at + 1), sides.map(|side| &side[at]));
            }
        }
        Shape::List(inner) => {
            let said = |side: &Value| match items(side)
                .map(|it| inner.said(&text(it)))
                .collect::<Vec<_>>()
            {
                none if none.is_empty() && side.is_array() => "None".to_owned(),
                all => all.join(", "),
            };
            to.push(Row { trail: trail.to_vec(), sides: sides.map(said) });
        }
        _ => {
            let sides = sides.map(|side| shape.said(&shape.shown(label, side)));
            to.push(Row { trail: trail.to_vec(), sides });
        }
    }
}
