//! Every version of the configuration: who changed what, and going back.

use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_config::{Config, Difference, Problems};
use countersign_runtime::{Applied, Error, Inspection, Page, Paging};
use indexmap::IndexSet;
use maud::{Markup, html};
use serde::Deserialize;

use super::place::Place;
use super::{Editor, Inspector, TABS, can_edit, changes, page, remarks};
use crate::pages::Shown;
use crate::pages::kit::{self, Action, Pager, Tone};
use crate::session::{Form, Visitor};

/// Each row costs reading and comparing a whole configuration, so the list comes in pages.
const PAGE: usize = 20;
/// The list names this many of the entries that a version changed.
const MOST_NAMED: usize = 3;

#[derive(Deserialize)]
pub(super) struct Older {
    after: Option<String>,
}

pub(super) async fn list(
    Inspector(visitor, setup): Inspector,
    Query(Older { after }): Query<Older>,
) -> Shown {
    let paging = Paging::new(after, PAGE);
    let Page { items: history, next } = setup.history(&paging).await?;
    let latest = history.first().filter(|_| paging.after.is_none()).map(|it| it.version);
    let mut rows = Vec::new();
    // Versions follow each other without a gap, so each is read once and serves two rows.
    let mut newer = None;
    if let Some(first) = history.first() {
        newer = setup.configuration(Some(first.version)).await.ok().map(|(_, config)| config);
    }
    for it in &history {
        // A version that cannot be read must not hide the others, which may be restored.
        let older = setup.preceding(it.version).await.ok();
        let difference = newer.zip(older.as_ref()).map(|(newer, older)| newer.difference(older));
        rows.push([
            html! {
                a href={ "/setup/versions/" (it.version) } { "Version " (it.version) }
                @if Some(it.version) == latest { " " (kit::badge(Tone::Good, "In force")) }
            },
            kit::time(it.at),
            html! { (it.author) },
            summary(&difference.unwrap_or_default(), &it.difference),
        ]);
        newer = older;
    }
    let none = kit::empty("No versions yet", "Every save adds one.", html! {});
    let body = html! {
        (kit::list(["Version", "Saved", "By", "Changed"], rows, none))
        (Pager::latest_first("/setup/versions").links(paging.after.as_deref(), next.as_deref()))
    };
    Ok(page(&visitor, "Version History").tabs(&TABS, "/setup/versions").body(body))
}

/// The entries that changed. Where none did, the `note` that was saved with the version says why
/// there is one, such as that a backup was restored.
fn summary(difference: &Difference, note: &str) -> Markup {
    let places = difference.changes.iter().filter_map(|it| Place::of(&it.path));
    let changed: IndexSet<_> = places.map(|it| Place { tool: None, ..it }.title()).collect();
    let named: Vec<_> = changed.iter().take(MOST_NAMED).map(String::as_str).collect();
    html! {
        @if changed.is_empty() { (note) } @else { (named.join(", ")) }
        @if changed.len() > MOST_NAMED { span.muted { " and " (changed.len() - MOST_NAMED) " more" } }
    }
}

pub(super) async fn show(Inspector(visitor, setup): Inspector, Path(version): Path<u64>) -> Shown {
    draw(&setup, &visitor, version, html! {}).await
}

async fn draw(setup: &Inspection, visitor: &Visitor, version: u64, notice: Markup) -> Shown {
    let saved = setup.version(version).await?;
    let (latest, current) = setup.configuration(None).await?;
    let (_, config) = setup.configuration(Some(version)).await?;
    let changed = config.difference(&setup.preceding(version).await?);
    let address = format!("/setup/versions/{version}");
    let button = |url: &str, label, question: &str| {
        let action = Action::new(visitor, url, label).with("based_on", latest);
        html! { @if can_edit(visitor) { (action.confirm(question)) } }
    };
    let (undo, in_the_way) = match setup.undone(version).await {
        Ok(undone) if without_learned(&undone, &current).is_empty() => (html! {}, html! {}),
        Ok(_) => {
            let question =
                format!("Take back what version {version} changed, and keep all later changes?");
            (button(&format!("{address}/undo"), "Undo This Change", &question), html! {})
        }
        Err(Error::Configuration(Problems(problems))) => {
            let reasons = html! { @for it in &problems { li { (remarks::remark(it, None)) } } };
            (
                html! {},
                kit::notice(
                    Tone::Neutral,
                    html! { "It cannot be undone by itself." ul { (reasons) } },
                ),
            )
        }
        Err(other) => return Err(other.into()),
    };
    let question = format!("Put version {version} in force again, as a new version?");
    let body = html! {
        (notice)
        div.panel { (kit::facts([("Saved", kit::time(saved.at)), ("By", html! { (saved.author) })])) }
        (kit::section_with("What it changed", undo, html! { (in_the_way) (changes::table(&changed, &saved.difference)) }))
        @if version != latest {
            (kit::section_with(
                "What restoring it would change",
                button(&address, "Restore This Version", &question),
                changes::table(&without_learned(&setup.restored(version).await?, &current), "No value differs."),
            ))
        }
    };
    Ok(page(visitor, format!("Version {version}"))
        .crumb("Setup", "/setup")
        .crumb("Version History", "/setup/versions")
        .badge(html! { @if version == latest { (kit::badge(Tone::Good, "In force")) } })
        .body(body))
}

/// Going back never takes back what other systems have said.
fn without_learned(config: &Config, current: &Config) -> Difference {
    Config { learned: current.learned.clone(), ..config.clone() }.difference(current)
}

/// The version that was in force when the page was drawn.
#[derive(Deserialize)]
pub(super) struct Seen {
    based_on: u64,
}

pub(super) async fn restore(
    Editor(visitor, setup): Editor,
    Path(version): Path<u64>,
    Form(Seen { based_on }): Form<Seen>,
) -> Shown<Response> {
    let applied = setup.restore_on(version, Some(based_on)).await;
    went_back(&setup, &visitor, version, "Nothing was restored.", applied).await
}

pub(super) async fn undo(
    Editor(visitor, setup): Editor,
    Path(version): Path<u64>,
    Form(Seen { based_on }): Form<Seen>,
) -> Shown<Response> {
    let applied = setup.undo(version, Some(based_on)).await;
    went_back(&setup, &visitor, version, "Nothing was undone.", applied).await
}

async fn went_back(
    setup: &Inspection,
    visitor: &Visitor,
    version: u64,
    otherwise: &str,
    applied: Result<Applied, Error>,
) -> Shown<Response> {
    Ok(match applied {
        Ok(applied) => {
            Redirect::to(&format!("/setup/versions/{}", applied.version)).into_response()
        }
        Err(error) => {
            let page = draw(setup, visitor, version, remarks::refused(otherwise, error)?).await?;
            page.status(StatusCode::CONFLICT).into_response()
        }
    })
}
