//! The Undo button of a receipt, which leads to an ordinary card.

use axum::extract::Path;
use axum::response::Redirect;
use countersign_journal::CallId;
use countersign_runtime::{ChangeView, Code, UndoStatus};
use maud::{Markup, html};

use crate::pages::Shown;
use crate::pages::kit::{self, Look, Tone};
use crate::pages::live::{self, Then};
use crate::pages::viewer::WorkVisitor;
use crate::problem::Problem;
use crate::session::Visitor;

/// For the changes of one call. It is empty if none of them can be undone or has been.
pub(super) fn control(viewer: &WorkVisitor, changes: &[&ChangeView]) -> Markup {
    let count = |status| changes.iter().filter(|change| change.undo == status).count();
    let (possible, done) = (count(UndoStatus::Possible), count(UndoStatus::Done));
    let label = match possible {
        1 if changes.len() == 1 => "Undo".to_owned(),
        _ if possible == changes.len() => format!("Undo all {}", kit::amount(possible)),
        _ if done > 0 => "Undo the rest".to_owned(),
        _ => format!("Undo {} of {}", kit::amount(possible), kit::amount(changes.len())),
    };
    let badge = html! {
        @if done == changes.len() {
            (kit::badge(Tone::Neutral, "Undone"))
        } @else if done > 0 {
            (kit::badge(Tone::Neutral, format!("{} undone", kit::amount(done))))
        }
    };
    html! {
        @if let Some(first) = changes.first().filter(|_| possible > 0) {
            (live::form(&viewer.csrf, &format!("/calls/{}/undo", first.call), Then::Go, html! {
                div.buttons.undo { (badge) (kit::submit(label, Look::Plain)) }
            }))
        } @else if done > 0 {
            div.row.undo { (badge) }
        }
    }
}

/// Where there is no card to lead to, the reason is shown beside the button.
pub(super) async fn propose(visitor: Visitor, Path(call): Path<CallId>) -> Shown<Redirect> {
    let run = visitor.work.undo(call).await?.rest().await?;
    let call = run.calls.first();
    if let Some(approval) = call.and_then(|call| call.approval) {
        return Ok(Redirect::to(&format!("/approvals/{approval}")));
    }
    match call.and_then(|call| call.message.clone().or_else(|| call.text.clone())) {
        Some(reason) => Err(Problem::coded(Code::Conflict, reason)),
        None => Ok(Redirect::to(&format!("/runs/{}", run.id))),
    }
}
