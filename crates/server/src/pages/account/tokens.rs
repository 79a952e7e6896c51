//! One's own API tokens.

use axum::extract::Path;
use axum::response::Redirect;
use countersign_runtime::{Code, Scope};
use maud::{Markup, html};
use secrecy::ExposeSecret;
use serde::Deserialize;

use super::{page, refused};
use crate::pages::Shown;
use crate::pages::kit::{self, Action, Field, Look, Tone};
use crate::problem::Problem;
use crate::session::{Form, Session};

const SCOPES: [(Scope, &str, &str); 5] = [
    (Scope::Run, "Run", "Start runs, and read your own."),
    (Scope::Approve, "Approve", "Decide approvals as you."),
    (Scope::Admin, "Admin", "What your roles allow in setup and audit."),
    (Scope::Mcp, "MCP", "For an MCP client. It goes with no other scope."),
    (Scope::Metrics, "Metrics", "Read the server's metrics."),
];

pub(super) async fn section(Session { visitor, account, .. }: &Session) -> Shown<Markup> {
    let question = "Revoke this token? Whatever uses it stops working.";
    let rows = account.tokens().await?.into_iter().map(|token| {
        let revoke = Action::new(visitor, format!("/account/tokens/{}/revoke", token.id), "Revoke");
        [
            html! { (token.label) div.muted.small title=(token.id) { (short(&token.id)) } },
            html! { (token.scopes.join(", ")) },
            kit::time(token.created),
            html! { (revoke.look(Look::Danger).confirm(question)) },
        ]
    });
    let none =
        html! { p.muted { "A token lets a program use the HTTP API as you. You have none." } };
    let offered = SCOPES.iter().filter(|(scope, ..)| visitor.principal.has(scope.authority()));
    let choices = html! {
        div.fields { (Field::text("label", "Label").required().hint("What it is for, so that you know which one to revoke.")) }
        div.fields role="group" aria-label="Scopes" {
            @for (scope, label, hint) in offered {
                (Field::checkbox("scope", label, *scope == Scope::Run).value(scope).id(format!("scope-{scope}")).hint(*hint))
            }
        }
        div.buttons { (kit::submit("Create token", Look::Plain)) }
    };
    Ok(kit::section(
        "API tokens",
        html! {
            (kit::list(["Token", "Scopes", "Created", "_Actions"], rows, none))
            (kit::form(visitor, "/account/tokens", choices))
        },
    ))
}

/// An id starts with the time, so its end is what tells it from the others.
fn short(id: &str) -> &str {
    id.rsplit('-').next().unwrap_or(id)
}

#[derive(Deserialize)]
pub(super) struct Wanted {
    #[serde(default)]
    scope: Vec<String>,
    #[serde(default)]
    label: String,
}

pub(super) async fn create(session: Session, Form(wanted): Form<Wanted>) -> Shown {
    let scopes: Result<Vec<Scope>, _> = wanted.scope.iter().map(|name| name.parse()).collect();
    let scopes = scopes.map_err(|unknown| Problem::coded(Code::InvalidRequest, unknown))?;
    let token = match session.account.issue_token(wanted.label.trim(), &scopes).await {
        Ok(token) => token,
        Err(error) => return refused(&session, error).await,
    };
    let shown = html! {
        p { "Copy your new token now. It is not shown again." }
        div.row data-reload="/account" {
            input #token readonly aria-label="New token" size="50" value=(token.expose_secret());
            button.button type="button" data-copy="token" { "Copy" }
        }
    };
    page(&session, kit::notice(Tone::Good, shown)).await
}

pub(super) async fn revoke(session: Session, Path(id): Path<String>) -> Shown<Redirect> {
    session.account.revoke_token(&id).await?;
    Ok(Redirect::to("/account?done=revoked"))
}
