//! The page behind a single-use link. Only its form uses the link up, so a mail scanner that
//! fetches it does no harm.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use countersign_runtime::{Class, Error, LinkTarget, Portal};
use maud::html;

use super::{Credentials, enter, new_password};
use crate::pages::kit::{self, Field, Look, Tone};
use crate::pages::{Page, Shown};
use crate::session::{SignedOutForm, Site};

pub(super) async fn show(
    State(portal): State<Portal>,
    site: Site,
    headers: HeaderMap,
    Path(secret): Path<String>,
) -> Shown {
    match portal.sign_in().link_target(&secret).await {
        Ok(LinkTarget::FirstAdministrator) => Ok(first_administrator("", None)),
        Ok(LinkTarget::User(user)) => {
            let page = confirmation(&user);
            // No scanner reaches loopback, and no other site led here: the click can be spared.
            let is_deliberate = headers.get("sec-fetch-site").is_some_and(|it| it == "none");
            Ok(if is_deliberate && site.is_loopback() { page.asset("link.js") } else { page })
        }
        Err(error) => spent(error),
    }
}

pub(super) async fn follow(
    State(portal): State<Portal>,
    site: Site,
    Path(secret): Path<String>,
    SignedOutForm(Credentials { name, password, next }): SignedOutForm<Credentials>,
) -> Shown<Response> {
    let entered = match portal.sign_in().link_target(&secret).await {
        Ok(LinkTarget::User(_)) => portal.sign_in().by_link(&secret).await,
        Ok(LinkTarget::FirstAdministrator) => {
            portal.sign_in().as_first_administrator(&secret, name.trim(), password.into()).await
        }
        Err(error) => Err(error),
    };
    let page = match entered {
        Ok(session) => return Ok(enter(&site, &session, next.path())),
        Err(error) if error.class() == Class::Invalid => {
            first_administrator(&name, Some(&error)).status(StatusCode::UNPROCESSABLE_ENTITY)
        }
        Err(error) => spent(error)?,
    };
    Ok(page.into_response())
}

fn confirmation(user: &str) -> Page {
    Page::bare(format!("Sign in as {user}")).lead("This link works once.").body(html! {
        form.stack method="post" {
            (kit::submit("Sign in", Look::Primary))
            button.button name="next" value="/account" { "Sign in and choose a password" }
        }
    })
}

fn first_administrator(name: &str, refusal: Option<&Error>) -> Page {
    Page::bare("Welcome").lead("Make the first administrator, who sets up the rest.").body(html! {
        @if let Some(refusal) = refusal { (kit::notice(Tone::Bad, kit::prose(&refusal.to_string()))) }
        form.stack method="post" {
            (Field::text("name", "Name").value(name).autocomplete("username").required())
            (new_password("password", "Password"))
            (kit::submit("Create administrator", Look::Primary))
        }
    })
}

fn spent(error: Error) -> Shown {
    if !matches!(error.class(), Class::NotFound | Class::Conflict | Class::Forbidden) {
        return Err(error.into());
    }
    let reason = error.to_string();
    Ok(Page::bare("This link no longer works").status(StatusCode::GONE).body(html! {
        p { (kit::prose(&reason)) }
        p.muted { "An administrator can make you a new one." }
        (kit::link_button("/", "Go to Countersign", Look::Plain))
    }))
}
