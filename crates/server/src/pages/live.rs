//! Pages that keep up with a run. `live.js` fetches the page again, and swaps the parts of it that
//! have changed, so that each thing is rendered in one way only.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use maud::{Markup, Render, html};

/// What is typed or opened in a part lasts for as long as the server renders that part the same.
pub(super) fn part(id: impl Render, content: Markup) -> Markup {
    let version = BuildHasherDefault::<DefaultHasher>::default().hash_one(&content.0);
    html! { div.part id=(id) data-version=(version) { (content) } }
}

/// Has the page looked at again every few seconds, for as long as it holds this.
pub(super) fn poll() -> Markup {
    html! { span hidden data-poll {} }
}

/// What a form that is sent by script leads to.
#[derive(Clone, Copy)]
pub(super) enum Then {
    /// This page, brought up to date.
    Stay,
    /// The page that the server names.
    Go,
}

/// A form that shows a refusal in place, and keeps what was typed.
pub(super) fn form(csrf: &str, action: &str, then: Then, body: Markup) -> Markup {
    let then = match then {
        Then::Stay => "stay",
        Then::Go => "go",
    };
    html! {
        form.sent method="post" action=(action) data-send=(then) {
            input type="hidden" name="csrf" value=(csrf);
            (body)
            p.problem role="alert" {}
        }
    }
}
