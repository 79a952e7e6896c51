//! The role center: a chat, beside what needs the visitor's attention and what agents have done.

mod aside;
mod composer;
mod conversations;
mod trouble;

use std::sync::Arc;

use axum::extract::{Path, Query};
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Extension, Router};
use countersign_documents::ReadOptions;
use countersign_journal::{ConversationId, FileId, Subject};
use countersign_runtime::{AgentView, Decide, NewRun, Portal};
use maud::{Markup, html};
use serde::Deserialize;

pub(super) use trouble::explain_failure;

use super::kit::{self, Icon, Look};
use super::live::{self, Then};
use super::viewer::WorkVisitor;
use super::{Area, Page, Shown, runs};
use crate::problem::Problem;
use crate::session::{Form, Visitor};
use crate::{Example, Options};

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/", get(fresh))
        .route("/chat", post(send))
        .route("/chat/{id}", get(resume))
        .route("/examples/{number}", post(play))
        .merge(conversations::routes())
}

#[derive(Deserialize)]
struct Picked {
    agent: Option<String>,
}

async fn fresh(
    viewer: WorkVisitor,
    Extension(options): Extension<Arc<Options>>,
    Query(picked): Query<Picked>,
) -> Shown {
    let picked = picked.agent.and_then(|id| viewer.agent(&id));
    let agent = picked.or(viewer.general());
    let shown = agent.or(viewer.agents.first());
    let chat = html! {
        @if let Some(shown) = shown {
            div.thread.welcome {
                (greeting(shown))
                @if agent.is_none() { (trouble::no_general_agent(&viewer)) }
                (trouble::without_tools(&viewer, shown))
                (examples(&viewer, &options.examples, picked))
            }
            (composer::fresh(&viewer, &shown.id, &viewer.work.prompts().await?))
        } @else {
            (trouble::no_agent(&viewer))
        }
    };
    let id = shown.map(|it| it.id.as_str());
    role_center(Page::new(&viewer, Area::Home, "Home"), &viewer, id, chat).await
}

async fn resume(viewer: WorkVisitor, Path(id): Path<ConversationId>) -> Shown {
    let runs = viewer.work.conversation(id).await?;
    let title = viewer.work.conversation_title(id).await?;
    let title = title.unwrap_or_else(|| "Conversation".to_owned());
    let agent = runs.first().map(|run| run.agent.as_str()).unwrap_or_default();
    let chat = html! {
        div.thread role="log" aria-label="Conversation" data-follow {
            (live::part("thread", html! { @for run in &runs { (runs::exchange(&viewer, run)) } }))
        }
        (composer::next(&viewer, agent, id, &viewer.work.prompts().await?))
    };
    role_center(Page::new(&viewer, Area::Home, title), &viewer, Some(agent), chat).await
}

async fn role_center(page: Page, viewer: &WorkVisitor, agent: Option<&str>, chat: Markup) -> Shown {
    let actions = html! {
        (kit::link_button("/", html! { (Icon::Plus) span { "New" span.roomy-only { " conversation" } } }, Look::Plain))
        (kit::link_button("/conversations", html! { (Icon::Clock) "Resume" }, Look::Plain))
        @if let Some(agent) = agent { (trouble::help(viewer, agent)) }
    };
    let body = html! {
        div.split.center {
            section.chat aria-label="Chat" { (chat) }
            aside.stack { (aside::render(viewer).await?) }
        }
    };
    Ok(page.workplace().asset("chat.js").actions(actions).body(body))
}

fn greeting(agent: &AgentView) -> Markup {
    html! {
        div.greeting {
            h2 { "Ask " (agent.name) }
            p.muted { (agent.description) }
        }
    }
}

/// Those of the agent that was picked, or else of all that the viewer may use.
fn examples(viewer: &WorkVisitor, examples: &[Example], picked: Option<&AgentView>) -> Markup {
    let offered = examples.iter().enumerate().filter_map(|(number, example)| {
        let agent = example.agent.as_ref().map_or(viewer.general(), |id| viewer.agent(id))?;
        picked.is_none_or(|it| it == agent).then_some((number, example, agent))
    });
    html! {
        div.tiles {
            @for (number, example, agent) in offered {
                (live::form(&viewer.csrf, &format!("/examples/{number}"), Then::Go, html! {
                    button.tile {
                        span { (example.request) }
                        span.muted.small {
                            (agent.name)
                            @for (name, _) in &example.files { " · " (name) }
                        }
                    }
                }))
            }
        }
    }
}

#[derive(Deserialize)]
struct Message {
    message: String,
    agent: Option<String>,
    conversation: Option<ConversationId>,
    #[serde(default)]
    files: Vec<FileId>,
}

async fn send(
    visitor: Visitor,
    Form(Message { message, agent, conversation, files }): Form<Message>,
) -> Shown<Redirect> {
    // What is typed under an agent's question answers it, rather than interrupting.
    if let Some(id) = conversation.filter(|_| files.is_empty() && !message.starts_with('/')) {
        let last = visitor.work.conversation(id).await?.pop();
        let mut open = last.iter().flat_map(|it| &it.approvals);
        if let Some(question) = open.find(|it| it.card.subject == Subject::Question) {
            visitor.approvals.decide(question.id, Decide::answer(message)).await?;
            return Ok(Redirect::to(&format!("/chat/{id}")));
        }
    }
    ask(&visitor, NewRun { agent, conversation, files, ..NewRun::new(message) }).await
}

async fn play(
    visitor: Visitor,
    Extension(options): Extension<Arc<Options>>,
    Path(number): Path<usize>,
) -> Shown<Redirect> {
    let example = options.examples.get(number).cloned();
    let example = example.ok_or_else(|| Problem::bad_request("There is no such example."))?;
    let mut files = Vec::new();
    for (name, bytes) in example.files {
        files.push(visitor.work.upload(&name, bytes, ReadOptions::default()).await?.id);
    }
    ask(&visitor, NewRun { agent: example.agent, files, ..NewRun::new(example.request) }).await
}

async fn ask(visitor: &Visitor, new: NewRun) -> Shown<Redirect> {
    let run = visitor.work.ask(new).await?.now().await?;
    Ok(Redirect::to(&format!("/chat/{}", run.conversation)))
}
