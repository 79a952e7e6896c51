//! A change whose reply was lost, and a person's finding on it.

use axum::extract::Path;
use axum::response::Redirect;
use countersign_journal::WriteId;
use countersign_runtime::UnknownWrite;
use maud::{Markup, html};
use serde::Deserialize;

use crate::pages::Shown;
use crate::pages::kit::{self, Tone};
use crate::pages::live::{self, Then};
use crate::session::{Form, Visitor};

pub(super) fn card(visitor: &Visitor, write: &UnknownWrite) -> Markup {
    let is_early = visitor.work.now() < write.deniable_from;
    let finding = html! {
        p {
            "Business Central's reply was lost, so the change may or may not have been made. "
            "It will not be sent again. Look in Business Central, and say what you find."
        }
        @match &write.matches {
            None => p.muted { "Business Central cannot be asked for records like it just now." },
            Some(table) if table.rows.is_empty() => p.muted { "No record there looks like it." },
            Some(table) => div.lines { h3 { "Records that look like it" } (kit::data_table(table)) },
        }
        footer {
            button.button name="happened" value="true" { "It happened" }
            button.button name="happened" value="false" disabled[is_early] { "It did not happen" }
            @if is_early {
                p.muted.small { "It may still be under way until " (kit::time(write.deniable_from)) "." }
            }
        }
    };
    html! {
        section.request.open {
            header {
                h2 { (kit::words(&write.operation)) " " (kit::noun(&write.tool)) }
                (kit::badge(Tone::Bad, "Outcome unknown"))
                p.muted.small {
                    (write.company) " · for " (write.user) " · sent " (kit::time(write.sent))
                }
            }
            (live::form(&visitor.csrf, &format!("/writes/{}", write.id), Then::Stay, finding))
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Finding {
    happened: bool,
}

pub(super) async fn settle(
    visitor: Visitor,
    Path(id): Path<WriteId>,
    Form(Finding { happened }): Form<Finding>,
) -> Shown<Redirect> {
    visitor.approvals.settle(id, happened).await?;
    Ok(Redirect::to("/approvals"))
}
