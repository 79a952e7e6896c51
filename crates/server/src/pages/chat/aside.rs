//! Beside the chat: what needs the visitor's attention, and the latest Agent Work.

use countersign_runtime::{Decider, Page, Paging};
use maud::{Markup, html};

use crate::pages::kit::{self, Tone};
use crate::pages::viewer::WorkVisitor;
use crate::pages::{Shown, approvals, live, work};

const MOST: usize = 6;

pub(super) async fn render(viewer: &WorkVisitor) -> Shown<Markup> {
    let first = Paging::new(None, MOST);
    let inbox = viewer.work.inbox();
    let Page { items: open, next } = inbox.approvals_page(Some(Decider::Owner), &first).await?;
    let count = if next.is_some() { inbox.count_approvals().await?.for_owner } else { open.len() };
    let unknown = viewer.work.inbox().count_unknown_writes().await?;
    let latest = viewer.work.agent_work(None, &first).await?.items;
    let attention = html! {
        @if open.is_empty() && unknown == 0 {
            p.muted { "Nothing waits for you." }
        } @else {
            div.entries {
                @if unknown > 0 {
                    a href="/approvals" {
                        span { "Changes whose outcome is unknown" }
                        (kit::badge(Tone::Bad, unknown))
                        span.muted.small { "Check them in Business Central" }
                    }
                }
                @for approval in &open {
                    a href={ "/approvals/" (approval.id) } {
                        span { (approval.card.title) }
                        span.figure { (approvals::total(&approval.card)) }
                        span.muted.small { (viewer.agent_name(&approval.agent)) " for " (viewer.name_of(&approval.requester)) }
                    }
                }
            }
        }
    };
    let work = html! {
        @if latest.is_empty() {
            p.muted { "What agents do for you is listed here." }
        } @else {
            div.entries {
                @for it in &latest {
                    a href={ "/runs/" (it.run) } {
                        span { (work::title(it)) }
                        (kit::status(it.status))
                        span.muted.small { (viewer.agent_name(&it.agent)) " · " (kit::time(it.started)) }
                    }
                }
            }
        }
    };
    let waiting =
        html! { @if !open.is_empty() { a.small href="/approvals" { "See all (" (count) ")" } } };
    let all = html! { a.small href="/work" { "All work" } };
    Ok(html! {
        (live::part("attention", kit::section_with("Needs my attention", waiting, attention)))
        (live::part("work", kit::section_with("Agent Work", all, work)))
    })
}
