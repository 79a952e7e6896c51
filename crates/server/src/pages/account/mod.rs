//! One's own account: absences, password, Business Central accounts and API tokens.

mod absences;
mod connections;
mod password;
mod tokens;

use axum::Router;
use axum::extract::Query;
use axum::routing::{get, post};
use countersign_runtime::{Error, Portal};
use maud::{Markup, html};
use serde::Deserialize;

use super::kit::{self, Action, Tone};
use super::{Area, Page, Shown};
use crate::session::Session;

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/account", get(show))
        .route("/account/absences", post(absences::add))
        .route("/account/absences/remove", post(absences::remove))
        .route("/account/password", post(password::change))
        .route("/account/tokens", post(tokens::create))
        .route("/account/tokens/{id}/revoke", post(tokens::revoke))
        .route("/account/connections/callback", get(connections::finish))
        .route("/account/connections/{name}/connect", get(connections::begin))
        .route("/account/connections/{name}/disconnect", post(connections::disconnect))
}

#[derive(Deserialize)]
struct Arrival {
    done: Option<Done>,
}

/// What a redirect reports. A link cannot make the page say anything else.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Done {
    Absences,
    Password,
    Revoked,
    Connected,
    Disconnected,
}

async fn show(session: Session, Query(Arrival { done }): Query<Arrival>) -> Shown {
    let news = done.map(|done| match done {
        Done::Absences => "Your absences are saved.",
        Done::Password => "Your password is set, and you are signed out everywhere else.",
        Done::Revoked => "The token is revoked.",
        Done::Connected => "Your Business Central account is connected.",
        Done::Disconnected => "Your Business Central account is disconnected.",
    });
    page(&session, html! { @if let Some(news) = news { (kit::notice(Tone::Good, news)) } }).await
}

async fn page(session: &Session, notice: Markup) -> Shown {
    let visitor = &session.visitor;
    let user = session.account.profile().await?;
    let listed =
        |names: Vec<String>| html! { @if names.is_empty() { "None" } @else { (names.join(", ")) } };
    let sets = user.permission_sets.iter().cloned().map(|set| match set.company {
        Some(company) => format!("{} in {company}", set.name),
        None => set.name,
    });
    let facts = kit::facts([
        ("Name", html! { (user.name.as_ref().unwrap_or(&visitor.user)) }),
        ("Email", html! { @if let Some(email) = &user.email { span.address { (email) } } }),
        ("Groups", html! { (user.groups.join(", ")) }),
        ("Roles", listed(user.roles.iter().map(|role| format!("{role:?}")).collect())),
        ("Permission sets", listed(sets.collect())),
    ]);
    let body = html! {
        div.stack.narrow {
            (notice)
            (kit::section("You", facts))
            (absences::section(session, &user).await?)
            (connections::section(session).await?)
            (password::section(session).await?)
            (tokens::section(session).await?)
        }
    };
    let sign_out = html! { (Action::new(visitor, "/sign-out", "Sign out")) };
    Ok(Page::new(visitor, Area::Account, "Account").actions(sign_out).body(body))
}

/// The page again, with why the request was turned down.
async fn refused(session: &Session, error: Error) -> Shown {
    let (status, reason) = super::sign_in::refusal(error)?;
    Ok(page(session, kit::notice(Tone::Bad, kit::prose(&reason))).await?.status(status))
}
