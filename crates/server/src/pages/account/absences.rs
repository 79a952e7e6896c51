//! One's own absences, and who decides meanwhile.

use axum::response::{IntoResponse, Redirect, Response};
use countersign_config::{Absence, Problems, User};
use countersign_runtime::Error;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;

use super::{page, refused};
use crate::pages::Shown;
use crate::pages::kit::{self, Action, Field, Look, Tone};
use crate::session::{Form, Session};

pub(super) async fn section(
    Session { visitor, account, .. }: &Session,
    user: &User,
) -> Shown<Markup> {
    let names = visitor.work.full_names().await;
    let name = |user: &String| names.get(user).unwrap_or(user).clone();
    let rows = user.absences.iter().map(|it| {
        let remove = Action::new(visitor, "/account/absences/remove", "Remove");
        [
            kit::local_value(&it.from.into()),
            kit::local_value(&it.to.into()),
            html! { (it.substitute.as_ref().or(user.substitute.as_ref()).map_or("Nobody".to_owned(), name)) },
            html! { (remove.with("from", it.from).with("to", it.to)) },
        ]
    });
    let none = html! { p.muted { "While you are away, your substitute gets the requests that wait for you, and signs for you." } };
    let usual = user
        .substitute
        .as_ref()
        .map_or("Nobody".to_owned(), |it| format!("{} (as usual)", name(it)));
    let colleagues = account.colleagues().await?.into_iter().map(|it| (it.clone(), name(&it)));
    let form = html! {
        div.fields {
            (Field::input("date", "from", "First day").required())
            (Field::input("date", "to", "Last day").required())
            (Field::select("substitute", "Substitute", [(String::new(), usual)].into_iter().chain(colleagues)))
        }
        div.buttons { (kit::submit("Add absence", Look::Plain)) }
    };
    Ok(kit::section(
        "Absences",
        html! {
            (kit::list(["From", "To", "Substitute", "_Actions"], rows, none))
            (kit::form(visitor, "/account/absences", form))
        },
    ))
}

#[derive(Deserialize)]
pub(super) struct Days {
    from: Date,
    to: Date,
    #[serde(default)]
    substitute: String,
}

pub(super) async fn add(session: Session, Form(days): Form<Days>) -> Shown<Response> {
    let substitute = Some(days.substitute.clone()).filter(|it| !it.is_empty());
    replace(&session, &days, Some(Absence { from: days.from, to: days.to, substitute })).await
}

pub(super) async fn remove(session: Session, Form(days): Form<Days>) -> Shown<Response> {
    replace(&session, &days, None).await
}

async fn replace(session: &Session, days: &Days, new: Option<Absence>) -> Shown<Response> {
    let mut absences = session.account.profile().await?.absences;
    absences.retain(|it| (it.from, it.to) != (days.from, days.to));
    absences.extend(new);
    absences.sort_by_key(|it| it.from);
    match session.account.set_absences(absences).await {
        Ok(()) => Ok(Redirect::to("/account?done=absences").into_response()),
        Err(Error::Configuration(Problems(problems))) => {
            let reasons = html! { @for it in &problems { p { (kit::prose(&it.message)) } } };
            let page = page(session, kit::notice(Tone::Bad, reasons)).await?;
            Ok(page.status(axum::http::StatusCode::UNPROCESSABLE_ENTITY).into_response())
        }
        Err(error) => Ok(refused(session, error).await?.into_response()),
    }
}
