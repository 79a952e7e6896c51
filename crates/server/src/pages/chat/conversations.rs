//! The visitor's saved conversations.

use axum::Router;
use axum::extract::{Path, Query};
use axum::response::Redirect;
use axum::routing::{get, post};
use countersign_journal::ConversationId;
use countersign_runtime::{Conversation, Paging, Portal};
use maud::{Markup, html};
use serde::Deserialize;

use crate::pages::kit::{self, Action, Field, Icon, Look, Pager};
use crate::pages::live::{self, Then};
use crate::pages::viewer::WorkVisitor;
use crate::pages::{Area, Page, Shown, runs};
use crate::session::{Form, Visitor};

const LIST: &str = "/conversations";

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route(LIST, get(list))
        .route("/chat/{id}/rename", post(rename))
        .route("/chat/{id}/delete", post(delete))
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    search: String,
    after: Option<String>,
}

async fn list(viewer: WorkVisitor, Query(Search { search, after }): Query<Search>) -> Shown {
    let paging = Paging::new(after, kit::PER_PAGE);
    let found = viewer.work.conversations(&search, &paging).await?;
    let empty = if search.trim().is_empty() {
        kit::empty("No conversations yet", "Each chat is saved here as it goes.", html! {})
    } else {
        let all = kit::link_button(LIST, "Show all", Look::Plain);
        kit::empty("No conversation matches", "Try fewer words.", all)
    };
    let pager = Pager::latest_first(LIST).keeping("search", &search);
    let rows = found.items.iter().map(|it| {
        [
            html! { a href={ "/chat/" (it.id) } { (it.title) } },
            html! { (viewer.agent_name(&it.agent)) },
            runs::model(&it.model),
            kit::time(it.created),
            kit::time(it.updated),
            actions(&viewer, it),
        ]
    });
    let headings = ["Title", "Agent", "Model", "Started", "Last active", "_Actions"];
    let body = html! {
        form.toolbar role="search" {
            input type="search" name="search" value=(search) aria-label="Search conversations"
                placeholder="Search conversations";
            (kit::submit("Search", Look::Plain))
        }
        (live::part("conversations", kit::list(headings, rows, empty)))
        (pager.links(paging.after.as_deref(), found.next.as_deref()))
    };
    let new = kit::link_button("/", html! { (Icon::Plus) "New conversation" }, Look::Primary);
    let page = Page::new(&viewer, Area::Home, "Conversations").crumb("Home", "/");
    Ok(page.workplace().actions(new).body(body))
}

fn actions(visitor: &Visitor, Conversation { id, title, .. }: &Conversation) -> Markup {
    let rename = html! {
        (Field::text("title", "Title").id(format!("title-{id}")).value(title).required())
        div.buttons { (kit::submit("Save", Look::Primary)) }
    };
    let delete = Action::new(visitor, format!("/chat/{id}/delete"), "Delete")
        .look(Look::Quiet)
        .confirm("Delete this conversation from your list? The audit trail keeps it.");
    html! {
        div.buttons {
            button.button.quiet popovertarget={ "rename-" (id) } { "Rename" }
            div.dialog id={ "rename-" (id) } popover {
                h2 { "Rename the conversation" }
                (live::form(&visitor.csrf, &format!("/chat/{id}/rename"), Then::Stay, rename))
            }
            (delete)
        }
    }
}

#[derive(Deserialize)]
struct Renamed {
    title: String,
}

async fn rename(
    visitor: Visitor,
    Path(id): Path<ConversationId>,
    Form(Renamed { title }): Form<Renamed>,
) -> Shown<Redirect> {
    visitor.work.rename_conversation(id, &title).await?;
    Ok(Redirect::to(LIST))
}

async fn delete(visitor: Visitor, Path(id): Path<ConversationId>) -> Shown<Redirect> {
    visitor.work.delete_conversation(id).await?;
    Ok(Redirect::to(LIST))
}
