//! Every version of the configuration: who changed what, and going back.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_config::Config;
use countersign_runtime::Runtime;
use indexmap::IndexSet;
use maud::{Markup, html};
use serde_json::{Value, json};

use super::place::absent;
use super::shape::{CONFIG, Label, Shape, entries, items, member, text};
use super::{Editor, Inspector, TABS, can_edit, page, remarks};
use crate::pages::Shown;
use crate::pages::kit::{self, Action, Tone};
use crate::session::Visitor;

/// The list names this many of the entries that a version changed.
const MOST_NAMED: usize = 3;

pub(super) async fn list(Inspector(visitor): Inspector, State(runtime): State<Runtime>) -> Shown {
    let history = runtime.history().await?;
    let rows = history.iter().enumerate().map(|(at, it)| {
        let changed: IndexSet<_> = it.difference.lines().filter_map(subject).collect();
        let named: Vec<_> = changed.iter().take(MOST_NAMED).map(String::as_str).collect();
        [
            html! {
                a href={ "/setup/versions/" (it.version) } { "Version " (it.version) }
                @if at == 0 { " " (kit::badge(Tone::Good, "In force")) }
            },
            kit::time(it.at),
            html! { (it.author) },
            html! {
                @if changed.is_empty() { (it.difference) } @else { (named.join(", ")) }
                @if changed.len() > MOST_NAMED { span.muted { " and " (changed.len() - MOST_NAMED) " more" } }
            },
        ]
    });
    let none = kit::empty("No versions yet", "Every save adds one.", html! {});
    let body = kit::list(["Version", "Saved", "By", "Changed"], rows, none);
    Ok(page(&visitor, "Version History").tabs(&TABS, "/setup/versions").body(body))
}

/// The entry that a line of a stored difference is about, as in `~ users.ana.roles: …`.
fn subject(line: &str) -> Option<String> {
    let (key, rest) = line.get(2..)?.split_once(['.', ':'])?;
    let label = &CONFIG.field(key)?.label;
    let quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>().next();
    let name =
        quoted.and_then(Result::ok).or_else(|| Some(rest.split_once(['.', ':'])?.0.to_owned()));
    Some(match name.filter(|_| !label.noun.is_empty()) {
        Some(name) => format!("{} {name}", label.noun),
        None => label.caption.clone(),
    })
}

pub(super) async fn show(
    Inspector(visitor): Inspector,
    State(runtime): State<Runtime>,
    Path(version): Path<u64>,
) -> Shown {
    draw(&runtime, &visitor, version, html! {}).await
}

async fn draw(runtime: &Runtime, visitor: &Visitor, version: u64, notice: Markup) -> Shown {
    let saved = runtime.store().configuration(Some(version)).await?;
    let saved = saved.ok_or_else(|| absent(&format!("version {version}")))?;
    let (latest, current) = runtime.configuration(None).await?;
    let (_, config) = runtime.configuration(Some(version)).await?;
    let before = match version {
        0 | 1 => Config::default(),
        _ => runtime.configuration(Some(version - 1)).await?.1,
    };
    let question = format!("Put version {version} in force again, as a new version?");
    let restore =
        Action::new(visitor, format!("/setup/versions/{version}"), "Restore This Version");
    let body = html! {
        (notice)
        div.panel { (kit::facts([("Saved", kit::time(saved.at)), ("By", html! { (saved.author) })])) }
        (kit::section("What it changed", differences(&before, &config)))
        @if version != latest {
            (kit::section_with(
                "What restoring it would change",
                html! { @if can_edit(visitor) { (restore.confirm(&question)) } },
                differences(&current, &config),
            ))
        }
    };
    Ok(page(visitor, format!("Version {version}"))
        .crumb("Setup", "/setup")
        .crumb("Version History", "/setup/versions")
        .badge(html! { @if version == latest { (kit::badge(Tone::Good, "In force")) } })
        .body(body))
}

pub(super) async fn restore(
    Editor(visitor): Editor,
    State(runtime): State<Runtime>,
    Path(version): Path<u64>,
) -> Shown<Response> {
    Ok(match runtime.restore(&visitor.user, version).await {
        Ok(applied) => {
            Redirect::to(&format!("/setup/versions/{}", applied.version)).into_response()
        }
        Err(error) => {
            let notice = remarks::refused("Nothing was restored.", error, &Value::Null)?;
            let page = draw(&runtime, &visitor, version, notice).await?;
            page.status(StatusCode::CONFLICT).into_response()
        }
    })
}

/// The captions that lead to a value, and what it was and is.
type Change = (Vec<String>, [String; 2]);

fn differences(before: &Config, after: &Config) -> Markup {
    let mut changes = Vec::new();
    compare(&CONFIG, &Label::default(), &[], [&json!(before), &json!(after)], &mut changes);
    let rows = changes.iter().map(|(trail, [before, after])| {
        // Of a long text, the lines that went and those that came.
        let own = |text: &str, other: &str| {
            let own: Vec<_> =
                text.lines().filter(|line| !other.lines().any(|it| it == *line)).collect();
            if own.is_empty() { text.to_owned() } else { own.join("\n") }
        };
        [
            html! { @for (at, step) in trail.iter().enumerate() {
                @if at + 1 < trail.len() { span.muted { (step) " › " } } @else { (step) }
            } },
            html! { del.written { (own(before, after)) } },
            html! { ins.written { (own(after, before)) } },
        ]
    });
    kit::list(["Setting", "Before", "After"], rows, html! { p.muted { "No value differs." } })
}

fn compare(
    shape: &Shape,
    label: &Label,
    trail: &[String],
    sides: [&Value; 2],
    to: &mut Vec<Change>,
) {
    let [before, after] = sides;
    if before == after {
        return;
    }
    let under = |step: &str| [trail, &[step.to_owned()]].concat();
    let mut entry = |shape: &Shape, step: &str, sides: [&Value; 2]| match sides {
        [_, Value::Null] if !shape.fields().is_empty() => {
            to.push((under(step), ["Removed".to_owned(), String::new()]));
        }
        [Value::Null, _] if !shape.fields().is_empty() => {
            to.push((under(step), [String::new(), "Added".to_owned()]));
            compare(shape, label, &under(step), sides, to);
        }
        _ => compare(shape, &Label { optional: true, ..label.clone() }, &under(step), sides, to),
    };
    match shape {
        Shape::Record(fields) => {
            for it in fields {
                let sides = sides.map(|side| member(side, &it.key));
                let step = if it.is_secret() {
                    format!("{} Variable", it.label.caption)
                } else {
                    it.label.caption.clone()
                };
                compare(&it.shape, &it.label, &under(&step), sides, to);
            }
        }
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
            to.push((trail.to_vec(), sides.map(said)));
        }
        _ => to.push((trail.to_vec(), sides.map(|side| shape.said(&shape.shown(label, side))))),
    }
}
