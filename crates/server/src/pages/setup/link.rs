//! Making a user's sign-in link.

use maud::html;
use secrecy::ExposeSecret;

use super::Editor;
use super::place::Place;
use crate::pages::Shown;
use crate::pages::kit::{self, Look};
use crate::session::Site;

pub(super) async fn issue(Editor(visitor, setup): Editor, site: Site, place: Place) -> Shown {
    let secret = setup.issue_link(&place.name).await?;
    let link = format!("{}/sign-in/link/{}", site.origin, secret.expose_secret());
    let body = html! {
        p { "Whoever opens this link is signed in as " strong { (place.name) } ". It works once, within a day, and is not shown again. Their earlier links no longer work." }
        div.field data-reload=(place.address("card")) { label for="link" { "Link" } input #link readonly value=(link); }
        div.buttons {
            button.button.primary type="button" data-copy="link" { "Copy" }
            (kit::link_button(&place.address("card"), "Done", Look::Plain))
        }
    };
    let body = html! { div.narrow { (kit::section("Send it privately", body)) } };
    Ok(place.page_under(&visitor, "Sign-In Link").body(body))
}
