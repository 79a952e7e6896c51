//! Workloads: the list, a new one, and its card.

use axum::Router;
use axum::extract::{Path, Query};
use axum::response::Redirect;
use axum::routing::{get, post};
use countersign_journal::{FileId, WorkloadId};
use countersign_runtime::{NewWorkload, Paging, Portal, WorkloadOutcome, WorkloadView};
use maud::{Markup, html};
use serde::Deserialize;

use super::kit::{self, Action, Field, Icon, Look, Pager, Status, Tone};
use super::live::{self, Then};
use super::viewer::WorkVisitor;
use super::{Area, Page, Shown, files, runs};
use crate::problem::Problem;
use crate::session::{Form, Visitor};

const MOST_TITLE_CHARACTERS: usize = 80;
const DROP_HERE: &str = "Drop files here, or choose them";

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/workloads", get(list).post(create))
        .route("/workloads/new", get(new))
        .route("/workloads/{id}", get(show))
        .route("/workloads/{id}/edit", post(edit))
        .route("/workloads/{id}/delete", post(delete))
        .route("/workloads/{id}/files", post(add_files))
        .route("/workloads/{id}/process", post(process))
        .route("/workloads/{id}/stop", post(stop))
}

fn page(visitor: &Visitor, title: impl Into<String>) -> Page {
    Page::new(visitor, Area::Workloads, title).workplace()
}

fn card_of(id: WorkloadId) -> Redirect {
    Redirect::to(&format!("/workloads/{id}"))
}

fn title(workload: &WorkloadView) -> String {
    let line = workload.description.trim().lines().next();
    match line.or(workload.files.first().map(|it| it.name.as_str())) {
        Some(line) => line.chars().take(MOST_TITLE_CHARACTERS).collect(),
        None => kit::words(&workload.kind),
    }
}

fn status(workload: &WorkloadView) -> Markup {
    html! {
        (kit::status(workload.outcome))
        @if workload.trial && workload.outcome != WorkloadOutcome::Trial {
            " " (kit::badge(Tone::Info, "Trial"))
        }
    }
}

fn is_under_way(workload: &WorkloadView) -> bool {
    workload.status.is_some_and(|it| !it.has_ended())
}

#[derive(Deserialize)]
struct Filter {
    /// Empty for all.
    #[serde(default)]
    outcome: String,
    after: Option<String>,
}

fn picker(picked: Option<WorkloadOutcome>) -> Markup {
    html! {
        form.toolbar {
            select name="outcome" aria-label="Status" data-submit {
                option value="" { "Any status" }
                @for it in WorkloadOutcome::ALL {
                    option value=(it) selected[picked == Some(it)] { (it.label()) }
                }
            }
        }
    }
}

async fn list(visitor: Visitor, Query(Filter { outcome, after }): Query<Filter>) -> Shown {
    let picked = Some(&outcome).filter(|it| !it.is_empty()).map(|it| it.parse::<WorkloadOutcome>());
    let picked = picked.transpose().map_err(Problem::bad_request)?;
    let paging = Paging::new(after, kit::PER_PAGE);
    let workloads = visitor.work.workloads(picked, &paging).await?;
    let rows = workloads.items.iter().map(|it| {
        [
            html! { a href={ "/workloads/" (it.id) } { (title(it)) } },
            html! { (status(it)) @if let Some(reason) = &it.reason { div.muted.small { (reason) } } },
            html! { (kit::words(&it.kind)) },
            html! { (it.user) },
            kit::time(it.created),
            html! { (it.files.len()) },
        ]
    });
    let advice = "A workload is a job that an agent does in the background, such as a pile of \
        invoices to enter. It comes back to you only with a question or for approval.";
    let headings = ["Workload", "Status", "Type", "Made by", "Made", "#Files"];
    let empty = match (picked, &workloads.next) {
        (None, _) => kit::empty("No workloads yet", advice, html! {}),
        (Some(_), None) => kit::empty("No workload has this status", "Choose another.", html! {}),
        (Some(_), Some(_)) => kit::empty("None found so far", "Older ones may have it.", html! {}),
    };
    let pager = Pager::latest_first("/workloads").keeping("outcome", &outcome);
    let list = html! {
        @if picked.is_some() || !workloads.items.is_empty() { (picker(picked)) }
        (kit::list(headings, rows, empty))
        (pager.links(paging.after.as_deref(), workloads.next.as_deref()))
    };
    let new =
        kit::link_button("/workloads/new", html! { (Icon::Plus) "New workload" }, Look::Primary);
    Ok(page(&visitor, "Workloads").actions(new).body(list))
}

async fn new(viewer: WorkVisitor) -> Shown {
    let types = viewer.work.workload_types().await?;
    let options = types.iter().map(|it| {
        (&it.name, format!("{} ({})", kit::words(&it.name), viewer.agent_name(&it.agent)))
    });
    let form = html! {
        (Field::select("type", "Type", options))
        (Field::lines("description", "Description", 5).hint("What the agent should know, besides the type's own instructions."))
        (files::chooser("drop", DROP_HERE))
        (files::tray())
        div.buttons {
            (kit::submit("Create", Look::Primary))
            (kit::link_button("/workloads", "Cancel", Look::Quiet))
        }
    };
    let body = if types.is_empty() {
        let fix = html! { p { (viewer.fix("add a workload type", "/setup/workload-types")) } };
        kit::empty(
            "There is no workload type yet",
            "A type says which agent does the work, and how.",
            fix,
        )
    } else {
        html! { div.panel.narrow { (live::form(&viewer.csrf, "/workloads", Then::Go, form)) } }
    };
    Ok(page(&viewer, "New workload").crumb("Workloads", "/workloads").body(body))
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(rename = "type")]
    kind: String,
    description: String,
    #[serde(default)]
    files: Vec<FileId>,
}

async fn create(
    visitor: Visitor,
    Form(Wanted { kind, description, files }): Form<Wanted>,
) -> Shown<Redirect> {
    let new = NewWorkload { kind, description, files, idempotency_key: None };
    Ok(card_of(visitor.work.create_workload(new).await?.id))
}

async fn show(viewer: WorkVisitor, Path(id): Path<WorkloadId>) -> Shown {
    let workload = viewer.work.workload(id).await?;
    let facts = kit::facts([
        ("Type", html! { (kit::words(&workload.kind)) }),
        ("Made by", html! { (workload.user) }),
        ("Made", kit::time(workload.created)),
    ]);
    let details =
        html! { p.written { (workload.description) } (facts) (editor(&viewer, &workload)) };
    let upload = html! { (files::chooser("drop", DROP_HERE)) div data-at-once { (files::tray()) } };
    let attached = html! {
        (files::links(&workload.files))
        (live::form(&viewer.csrf, &format!("/workloads/{id}/files"), Then::Stay, upload))
    };
    let progress = html! {
        div.stack {
            @if let Some(reason) = &workload.reason { (kit::notice(workload.outcome.tone(), reason)) }
            (kit::section("Activity", activity(&viewer, &workload)))
        }
    };
    let body = html! {
        div.split {
            (live::part("activity", progress))
            div.stack {
                (live::part("documents", kit::section("Documents", documents(&workload))))
                (live::part("files", kit::section("Files", attached)))
                (live::part("details", kit::section("Details", details)))
            }
        }
    };
    Ok(page(&viewer, title(&workload))
        .crumb("Workloads", "/workloads")
        .badge(live::part("status", status(&workload)))
        .actions(live::part("actions", actions(&viewer, &workload)))
        .body(body))
}

fn editor(visitor: &Visitor, workload: &WorkloadView) -> Markup {
    let address = |verb| format!("/workloads/{}/{verb}", workload.id);
    let form = html! {
        (Field::lines("description", "Description", 5).value(&workload.description).hint("It holds from the next attempt."))
        @for file in &workload.files {
            (Field::checkbox("removed", &format!("Remove {}", file.name), false).id(format!("remove-{}", file.id)).value(file.id))
        }
        div.buttons { (kit::submit("Save", Look::Primary)) }
    };
    let delete = Action::new(visitor, address("delete"), "Delete").look(Look::Danger);
    html! {
        div.buttons {
            button.button type="button" popovertarget="edit-workload" { "Edit workload" }
            @if workload.runs.is_empty() { (delete.confirm("Delete this workload?")) }
        }
        div.dialog #edit-workload popover {
            h2 { "Edit this workload" }
            (live::form(&visitor.csrf, &address("edit"), Then::Go, form))
        }
    }
}

fn actions(visitor: &Visitor, workload: &WorkloadView) -> Markup {
    let post = |verb, buttons| {
        let action = format!("/workloads/{}/{verb}", workload.id);
        live::form(&visitor.csrf, &action, Then::Stay, html! { div.buttons { (buttons) } })
    };
    if is_under_way(workload) {
        return post("stop", kit::submit("Stop", Look::Danger));
    }
    let is_again = workload.status.is_some() && !workload.trial;
    let buttons = html! {
        button.button name="trial" value="true" title="Shows the changes that it would make, and makes none" {
            "Trial run"
        }
        button.button.primary[!is_again] name="trial" value="false" {
            "Process" @if is_again { " again" }
        }
    };
    post("process", buttons)
}

fn activity(viewer: &WorkVisitor, workload: &WorkloadView) -> Markup {
    // A sub-agent's requests and changes are shown in the run that delegated to it.
    let delegated = || workload.runs.iter().flat_map(|it| &it.delegations);
    let outermost =
        Vec::from_iter(workload.runs.iter().filter(|run| delegated().all(|it| it.run != run.id)));
    html! {
        @if workload.runs.is_empty() {
            (kit::empty(
                "Not processed yet",
                "Process starts the agent. A trial run shows the changes that it would make, and makes none.",
                html! {},
            ))
        } @else {
            div.thread.timeline {
                @for attempt in outermost.chunk_by(|one, next| one.attempt == next.attempt) {
                    h3.muted { "Attempt " (attempt[0].attempt.unwrap_or(1)) }
                    @for run in attempt { (runs::reply(viewer, run)) }
                }
            }
        }
    }
}

fn documents(workload: &WorkloadView) -> Markup {
    html! {
        @if workload.documents.is_empty() {
            p.muted { "Nothing has been written to Business Central." }
        } @else {
            div.entries {
                @for it in &workload.documents {
                    div {
                        strong { (it.document.clone().unwrap_or_else(|| kit::words(&it.tool))) }
                        @if it.unattached.is_empty() { (kit::status(it.status)) } @else { (kit::badge(Tone::Warning, "Check its files")) }
                        @if !it.unattached.is_empty() { span.small { (it.summary) } }
                        span.muted.small { (kit::words(&it.operation.to_string())) " in " (kit::noun(&it.tool)) }
                        @if let Some(link) = &it.link { span.small { (kit::business_central(link)) } }
                    }
                }
            }
        }
    }
}

#[derive(Deserialize)]
struct Added {
    #[serde(default)]
    files: Vec<FileId>,
}

async fn add_files(
    visitor: Visitor,
    Path(id): Path<WorkloadId>,
    Form(Added { files }): Form<Added>,
) -> Shown<Redirect> {
    visitor.work.add_workload_files(id, &files).await?;
    Ok(card_of(id))
}

#[derive(Deserialize)]
struct Edit {
    description: String,
    #[serde(default)]
    removed: Vec<FileId>,
}

async fn edit(
    visitor: Visitor,
    Path(id): Path<WorkloadId>,
    Form(edit): Form<Edit>,
) -> Shown<Redirect> {
    visitor.work.edit_workload(id, &edit.description, &edit.removed).await?;
    Ok(card_of(id))
}

async fn delete(visitor: Visitor, Path(id): Path<WorkloadId>) -> Shown<Redirect> {
    visitor.work.delete_workload(id).await?;
    Ok(Redirect::to("/workloads"))
}

#[derive(Deserialize)]
struct Process {
    trial: bool,
}

async fn process(
    visitor: Visitor,
    Path(id): Path<WorkloadId>,
    Form(Process { trial }): Form<Process>,
) -> Shown<Redirect> {
    visitor.work.process(id, trial, None).await?;
    Ok(card_of(id))
}

async fn stop(visitor: Visitor, Path(id): Path<WorkloadId>) -> Shown<Redirect> {
    visitor.work.stop_workload(id).await?;
    Ok(card_of(id))
}
