//! Setting and changing one's password.

use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;

use super::refused;
use crate::pages::Shown;
use crate::pages::kit::{self, Look};
use crate::pages::sign_in::{current_password, enter, new_password};
use crate::session::{Form, Session, Site};

pub(super) async fn section(session: &Session) -> Shown<Markup> {
    let visitor = &session.visitor;
    let may_reset = visitor.principal.may_reset_password();
    let has_one = session.account.has_password().await?;
    if !has_one && !may_reset {
        let advice =
            "You have no password. To choose one, ask your administrator for a sign-in link.";
        return Ok(kit::section("Password", html! { p.muted { (advice) } }));
    }
    let fields = html! {
        // Tells a password manager whose password this is.
        input hidden autocomplete="username" value=(visitor.user);
        div.fields {
            @if !may_reset { (current_password("current", "Current password")) }
            (new_password("new", "New password"))
        }
        div.buttons { (kit::submit(if has_one { "Change password" } else { "Set password" }, Look::Plain)) }
    };
    Ok(kit::section("Password", kit::form(visitor, "/account/password", fields)))
}

#[derive(Deserialize)]
pub(super) struct Change {
    #[serde(default)]
    current: String,
    new: String,
}

pub(super) async fn change(
    site: Site,
    session: Session,
    Form(Change { current, new }): Form<Change>,
) -> Shown<Response> {
    match session.account.change_password(current.into(), new.into()).await {
        Ok(renewed) => Ok(enter(&site, &renewed, "/account?done=password")),
        Err(error) => Ok(refused(&session, error).await?.into_response()),
    }
}
